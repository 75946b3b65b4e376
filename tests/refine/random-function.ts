/** Builds functions in legal IR from a tape of numbers, leaning towards what legalisation and LLVM produce. */
import { Builder } from "../../src/ir/builder.js";
import { addressConstant, integerConstant, wordConstant } from "../../src/ir/constants.js";
import { insertPhi } from "../../src/ir/edit.js";
import { Flag } from "../../src/ir/instruction.js";
import { GlobalVariable, IrFunction, plainPrototype } from "../../src/ir/module.js";
import { arrayType, functionType, i1, i8, i16, i32, structType, voidType } from "../../src/ir/types.js";

// biome-ignore format: a table
export const edgeWords = [
  0, 1, -1, 2, 3, 7, 8, 10, 15, 16, 31, 48, 127, 128, 208, 255, 256, 257, -48, -128, -256, 0xff00, 0x7fff, 0x8000,
  0xffff, 0x10000, 0x12345, 0x12349, 0xffffff, 0x7fffffff, -0x80000000, -0x10000,
];
export const predicates = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const pair = structType([i32, i32]);
const callee = new IrFunction("observe", plainPrototype(functionType(i32, [i32])));
const signature = (count) => ({
  parameters: [0, 1, 2, 3].slice(0, count),
  results: [0],
  stackBytes: 0,
  pushedRegisters: 0,
});

/** The first of the four parameters is an aligned address. */
export function emptyFunction() {
  const subject = new IrFunction("f", plainPrototype(functionType(i32, [i32, i32, i32, i32])));
  subject.signature = signature(4);
  return subject;
}

export const callObserver = (builder, value) => builder.call(callee, callee.prototype, [value], signature(1));

export function randomFunction(tape, isThumb2) {
  const subject = emptyFunction();
  const global = new GlobalVariable("g", arrayType(i8, 8192));
  const builder = new Builder(subject.addBlock());
  let position = 0;
  let words = subject.parameters.slice(1);
  const next = (count) => (tape[position++] ?? 0) % count;
  const pick = (items) => items[next(items.length)];
  const constant = () => wordConstant(pick(edgeWords));
  const amount = () => wordConstant(pick([1, 2, 4, 7, 8, 16, 16, 24, 24, 31]));
  const old = () => words[next(2) ? words.length - 1 - next(Math.min(3, words.length)) : next(words.length)];
  const word = (depth) => (depth <= 0 || next(4) === 0 ? old() : pick(makers)(depth - 1));
  const operand = (depth) => (next(2) ? constant() : word(depth));
  const binary = (op, left, right) => builder.binary(op, left, right);

  function condition(depth) {
    const kind = depth <= 0 ? 0 : next(12);
    if (kind < 7) return builder.compare(pick(predicates), word(depth), operand(depth - 1));
    if (kind === 7) return binary(pick(["and", "or", "xor"]), condition(depth - 1), condition(depth - 1));
    if (kind === 8) return binary("xor", condition(depth - 1), integerConstant(i1, 1));
    if (kind === 9) {
      const arms = [condition(depth - 1), integerConstant(i1, next(2))];
      return builder.select(condition(depth - 1), ...(next(2) ? arms : arms.reverse()));
    }
    if (kind === 10) return builder.emit(pick(["addoverflows", "suboverflows"]), i1, [word(depth - 1), operand(0)]);
    const compare = builder.emit("cmpwide", i1, [operand(0), operand(1), operand(0), operand(1)]);
    compare.predicate = pick(predicates.slice(2));
    return compare;
  }

  function access(value) {
    const type = pick([i8, i8, i16, i32]);
    const offset = pick([0, 0, 0, 160, 4400]) + next(4) * type.sizeBytes;
    const root = next(4);
    let address = root === 0 ? wordConstant(0x40013400 + offset) : addressConstant(global, offset, i32);
    if (root > 1) address = binary("add", subject.parameters[0], wordConstant(offset));
    if (next(6) === 0)
      address = binary(
        "add",
        address,
        binary("shl", binary("add", binary("and", old(), wordConstant(3)), wordConstant(next(3))), wordConstant(2)),
      );
    const alignBytes = offset % 4 === 0 ? 4 : type.sizeBytes;
    const made = value ? builder.store(value, address, alignBytes, type) : builder.load(i32, address, alignBytes, type);
    if (next(8) === 0) made.flags |= Flag.volatile;
    if (!value && type !== i32 && next(3) === 0) made.flags |= Flag.signed;
    return made;
  }

  function wide(depth) {
    const op = pick(isThumb2 ? ["addwide", "subwide", "umulwide", "smulwide"] : ["addwide", "subwide"]);
    const results = builder.emit(
      op,
      pair,
      Array.from({ length: op.includes("mul") ? 2 : 4 }, () => operand(depth - 1)),
    );
    const low = builder.extract(results, 0, i32);
    words.push(low);
    return next(4) ? builder.extract(results, 1, i32) : low;
  }

  const makers = [
    (depth) => binary(pick(["add", "add", "sub", "mul", "and", "or", "xor"]), word(depth), operand(depth)),
    (depth) => binary(pick(["add", "sub", "and", "or", "xor"]), word(depth), constant()),
    (depth) => binary(pick(["sub", "sub", "add", "and"]), next(2) ? wordConstant(0) : constant(), word(depth)),
    (depth) => binary("and", word(depth), wordConstant(pick([1, 255, 255, 0xffff]))),
    (depth) =>
      binary("and", binary("add", binary("and", word(depth), wordConstant(255)), constant()), wordConstant(255)),
    (depth) => binary(pick(["shl", "lshr", "ashr", "rotr"]), word(depth), amount()),
    (depth) => binary(pick(["shl", "lshr", "ashr"]), word(depth), binary("and", old(), wordConstant(pick([7, 31])))),
    (depth, by = amount()) => binary(pick(["ashr", "ashr", "lshr"]), binary("shl", word(depth), by), by),
    (depth) => builder.emit(pick(["zext", "sext"]), i32, [condition(depth)]),
    (depth) => {
      const union = binary(
        "or",
        binary("mul", word(depth), wordConstant(24)),
        binary("and", operand(0), wordConstant(7)),
      );
      union.flags |= Flag.disjoint;
      return union;
    },
    (depth) => builder.select(condition(depth), operand(depth), operand(depth)),
    (depth) => builder.emit(isThumb2 ? pick(["bswap", "clz"]) : "bswap", i32, [word(depth)]),
    (depth) => binary(isThumb2 ? pick(["udiv", "sdiv"]) : "mul", word(depth), wordConstant(pick([2, 3, 16, 257, -4]))),
    () => access(null),
    () => access(null),
    wide,
  ];

  function diamond(depth) {
    const [left, right, join] = [subject.addBlock(), subject.addBlock(), subject.addBlock()];
    const field = next(3) ? null : binary("add", subject.parameters[0], wordConstant(4 * next(3)));
    const test = condition(1);
    builder.branch(test, left, right);
    const outer = words;
    const ends = [];
    const results = [left, right].map((arm) => {
      builder.block = arm;
      words = outer.slice();
      statements(depth - 1, next(3));
      const result = field === null ? operand(1) : builder.load(i32, field, 4);
      if (field !== null) statements(depth - 1, next(2));
      ends.push(builder.jump(join).block);
      return result;
    });
    builder.block = join;
    words = [...outer, insertPhi(join, results, ends)];
    if (next(4) === 0) words.push(builder.emit("zext", i32, [test]));
  }

  function loop(depth) {
    const [start, body, exit] = [operand(1), subject.addBlock(), subject.addBlock()];
    const before = builder.jump(body).block;
    const [counter, carried] = [wordConstant(0), start].map((value) => insertPhi(body, [value], [before]));
    builder.block = body;
    words.push(counter, carried);
    statements(depth - 1, next(3));
    carried.addIncoming(word(2), builder.block);
    const stepped = binary("add", counter, wordConstant(1));
    counter.addIncoming(stepped, builder.block);
    builder.branch(builder.compare("ult", stepped, wordConstant(2 + next(3))), body, exit);
    builder.block = exit;
  }

  function statements(depth, count) {
    for (let made = 0; made < count; made++) {
      const kind = next(depth > 0 ? 9 : 6);
      if (kind < 2) words.push(word(3));
      else if (kind < 5) access(operand(2));
      else if (kind === 5) words.push(callObserver(builder, operand(3)));
      else (kind === 8 ? loop : diamond)(depth);
    }
  }

  statements(3, 1 + next(8));
  builder.emit("ret", voidType, [word(3)]);
  return subject;
}
