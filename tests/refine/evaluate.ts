/** An interpreter for the integer part of legal IR, written apart from the compiler's own folding. */

const unsigned = (low, high) => (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
const halves = (value) => [Number(BigInt.asIntN(32, value)), Number(BigInt.asIntN(32, value >> 32n))];

function compare(predicate, left, right, bits) {
  const read = predicate[0] === "s" ? BigInt.asIntN : BigInt.asUintN;
  const [a, b] = [read(bits, BigInt(left)), read(bits, BigInt(right))];
  return +{ eq: a === b, ne: a !== b, lt: a < b, le: a <= b, gt: a > b, ge: a >= b }[predicate.slice(-2)];
}

const operations = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  udiv: (a, b) => (b ? (a >>> 0) / (b >>> 0) : 0),
  sdiv: (a, b) => (b ? a / b : 0),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => (b >>> 0 < 32 ? a << b : 0),
  lshr: (a, b) => (b >>> 0 < 32 ? a >>> b : 0),
  ashr: (a, b) => a >> Math.min(b >>> 0, 31),
  rotr: (a, b) => (a >>> b) | (a << -b),
  clz: Math.clz32,
  bswap: (a) => Buffer.from(Int32Array.of(a).buffer).readInt32BE(),
  zext: (a) => a,
  sext: (a) => -a,
  freeze: (a) => a,
  select: (a, b, c) => (a ? b : c),
  addoverflows: (a, b) => a + b !== ((a + b) | 0),
  suboverflows: (a, b) => a - b !== ((a - b) | 0),
  addwide: (a, b, c, d) => halves(unsigned(a, b) + unsigned(c, d)),
  subwide: (a, b, c, d) => halves(unsigned(a, b) - unsigned(c, d)),
  umulwide: (a, b) => halves(BigInt(a >>> 0) * BigInt(b >>> 0)),
  smulwide: (a, b) => halves(BigInt(a) * BigInt(b)),
};

const VOLATILE = 1 << 15;
const SIGNED = 1 << 20;

/** Returns all that can be observed. `onValue` sees each word as it is computed. */
export function evaluate(subject, inputs, onValue = (_instruction, _word) => {}) {
  const values = new Map(subject.parameters.map((parameter, position) => [parameter, inputs[position] | 0]));
  const memory = new Map();
  const events = [];
  const initial = (address) => Math.imul(address + inputs[0], 0x9e3779b1) >>> 24;
  const read = (value) => {
    if (value.kind === "integer") return value.word;
    if (value.kind === "undef") return value.type.bits === 1 ? 1 : 0x5eed5eed;
    if (value.kind === "address") return 0x20000000 + value.offsetBytes;
    if (value.kind === "function") return 0;
    if (!values.has(value)) throw new Error(`${value.op} is used before it is defined`);
    return values.get(value);
  };
  const contents = () => [...memory].filter(([at, byte]) => byte !== initial(at)).sort((a, b) => a[0] - b[0]);

  function execute(instruction) {
    const { op, flags, predicate, accessType } = instruction;
    const [a, b, c, d] = instruction.operands.map(read);
    if (op === "icmp") return compare(predicate, a, b, 32);
    if (op === "cmpwide") return compare(predicate, unsigned(a, b), unsigned(c, d), 64);
    if (op === "extractvalue") return a[instruction.detail.indices[0]];
    if (op === "call") {
      events.push(["call", b, contents()]);
      memory.set(inputs[0] + 4, events.length & 255);
      return b * 3 + 1;
    }
    if (op !== "load" && op !== "store") return operations[op](a, b, c, d);
    const address = op === "load" ? a : b;
    if (address % instruction.alignBytes !== 0) throw new Error("an access is less aligned than it says");
    let word = 0;
    for (let at = 0; at < accessType.sizeBytes; at++) {
      if (op === "store") memory.set(address + at, (a >>> (8 * at)) & 255);
      word |= (memory.get(address + at) ?? initial(address + at)) << (8 * at);
    }
    if (flags & VOLATILE) events.push([op, address, accessType.bits, word]);
    return flags & SIGNED ? (word << -accessType.bits) >> -accessType.bits : word;
  }

  function define(instruction, value) {
    values.set(instruction, Array.isArray(value) ? value : value | 0);
    if (instruction.type.kind === "integer") onValue(instruction, value | 0);
  }

  for (let block = subject.blocks[0], previous = null; ; ) {
    for (const [phi, value] of block.phis().map((phi) => [phi, read(phi.incoming(previous))])) define(phi, value);
    for (let at = block.firstAfterPhis; at !== block.last; at = at.next) define(at, execute(at));
    const { op, operands, targets } = block.last;
    const words = operands.map(read);
    if (op === "ret") return { result: words, events, memory: contents() };
    previous = block;
    block = targets[op === "switch" ? Math.max(0, words.indexOf(words[0], 1)) : words[0] === 0 ? 1 : 0];
  }
}
