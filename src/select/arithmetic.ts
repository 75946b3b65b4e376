/** Rules for sums, products, logic and shifts. Constants are on the right. */
import type { Instruction, Opcode, Value } from "../ir/instruction.js";
import { asNode, constantOperand, inputOf, wordOf } from "../ir/match.js";
import { ShiftKind, shiftOperand } from "../isa/instruction.js";
import { isPowerOfTwo, trailingZeros } from "../support/bits.js";
import { type Draft, TIE_BREAK_BYTES } from "./draft.js";
import { eitherWay, matched, type Rule } from "./rule.js";

const mnemonics: Partial<Record<Opcode, { readonly register: string; readonly immediate: string }>> = {
  add: { register: "add.r", immediate: "add.i" },
  sub: { register: "sub.r", immediate: "sub.i" },
  and: { register: "and.r", immediate: "and.i" },
  or: { register: "orr.r", immediate: "orr.i" },
  xor: { register: "eor.r", immediate: "eor.i" },
  shl: { register: "lsl.r", immediate: "lsl.i" },
  lshr: { register: "lsr.r", immediate: "lsr.i" },
  ashr: { register: "asr.r", immediate: "asr.i" },
  rotr: { register: "ror.r", immediate: "ror.i" },
};
const shiftKinds: Partial<Record<Opcode, number>> = {
  shl: ShiftKind.lsl,
  lshr: ShiftKind.lsr,
  ashr: ShiftKind.asr,
  rotr: ShiftKind.ror,
};
const twoOperand: readonly Opcode[] = ["add", "sub", "and", "or", "xor"];
const shifts: readonly Opcode[] = ["shl", "lshr", "ashr", "rotr"];
const registerForm = (node: Instruction): string => mnemonics[node.op]?.register ?? "";
const immediateForm = (node: Instruction): string => mnemonics[node.op]?.immediate ?? "";

/** The shift operand that applies `value`'s constant shift to its input, or 0 if it is no such shift. */
export function shiftOf(value: Value): number {
  if (value.kind !== "instruction") return 0;
  const kind = shiftKinds[value.op];
  const amount = kind === undefined ? null : wordOf(value.operands[1]);
  return kind !== undefined && amount !== null && amount > 0 && amount < 32 ? shiftOperand(kind, amount) : 0;
}

/** The register and shift operand for a value, looking through its shift where the CPU can. */
function useShifted(draft: Draft, value: Value): [number, number] {
  const shift = draft.dag.isThumb2 ? shiftOf(value) : 0;
  return [draft.use(shift === 0 ? value : inputOf(value)), shift];
}

/** `x` if the value is `~x`. */
function complementedValue(value: Value): Value | null {
  return constantOperand(value, "xor") === -1 ? inputOf(value) : null;
}

export function emitAddConstant(draft: Draft, result: number, input: number, amount: number): void {
  if (amount < 0 && amount !== -0x80000000) draft.emit("sub.i", result, input, -amount);
  else draft.emit("add.i", result, input, amount);
}

/** x + 3  =>  adds #3; also x | 3 where those bits are clear, since Thumb-1 has no `orrs #3`. */
const addConstant: Rule = {
  name: "add-constant",
  isDecisive: true,
  roots: ["add", "sub", "or", "xor"],
  propose(node, draft, result) {
    const amount = draft.dag.constantAddend(node);
    return amount !== null && matched(emitAddConstant(draft, result, draft.use(node.operands[0]), amount));
  },
};

const withImmediate: Rule = {
  name: "with-immediate",
  roots: twoOperand,
  propose(node, draft, result) {
    const word = wordOf(node.operands[1]);
    if (word === null || !draft.dag.isThumb2) return false;
    return matched(draft.emit(immediateForm(node), result, draft.use(node.operands[0]), word));
  },
};

/** x & ~3  =>  bic #3 */
const withComplementedImmediate: Rule = {
  name: "with-complemented-immediate",
  roots: ["and", "or"],
  propose(node, draft, result) {
    const word = wordOf(node.operands[1]);
    if (word === null || !draft.dag.isThumb2) return false;
    return matched(draft.emit(node.op === "and" ? "bic.i" : "orn.i", result, draft.use(node.operands[0]), ~word));
  },
};

/** x + 389  =>  adds #255; adds #134: four bytes, against eight with a literal. */
const addInTwoSteps: Rule = {
  name: "add-in-two-steps",
  roots: ["add", "sub"],
  propose(node, draft, result) {
    const amount = draft.dag.constantAddend(node);
    if (amount === null || Math.abs(amount) <= 255) return false;
    const size = Math.abs(amount);
    const last = Math.sign(amount) * (!draft.dag.isThumb2 ? 255 : size > 0xffff ? size & 0xfff : size & 0xff);
    const partial = draft.temporary();
    emitAddConstant(draft, partial, draft.use(node.operands[0]), amount - last);
    return matched(emitAddConstant(draft, result, partial, last));
  },
};

const withRegisters: Rule = {
  name: "with-registers",
  roots: twoOperand,
  propose: (node, draft, result) =>
    matched(draft.emit(registerForm(node), result, draft.use(node.operands[0]), draft.use(node.operands[1]), 0)),
};

/** The opposite operation on the negated or complemented constant, which may be cheaper to load. */
const withOppositeConstant: Rule = {
  name: "with-opposite-constant",
  roots: ["add", "and"],
  propose(node, draft, result) {
    const word = wordOf(node.operands[1]);
    if (word === null || word >= 0) return false;
    const [name, opposite] = node.op === "add" ? ["sub.r", -word] : ["bic.r", ~word];
    return matched(draft.emit(name, result, draft.use(node.operands[0]), draft.number(opposite), 0));
  },
};

const subtractFromConstant: Rule = {
  name: "subtract-from-constant",
  roots: ["sub"],
  propose({ operands }, draft, result) {
    const word = wordOf(operands[0]);
    return word !== null && matched(draft.emit("rsb.i", result, draft.use(operands[1]), word));
  },
};

/** 32 - x  =>  negs; adds #32, which needs no second register. */
const negateThenAdd: Rule = {
  name: "negate-then-add",
  roots: ["sub"],
  propose({ operands }, draft, result) {
    const word = wordOf(operands[0]);
    if (word === null || word === 0 || draft.dag.isThumb2) return false;
    draft.bytes += TIE_BREAK_BYTES;
    return matched(emitAddConstant(draft, result, draft.compute("rsb.i", draft.use(operands[1]), 0), word));
  },
};

function shiftedOperandRule(name: string, position: number): Rule {
  return {
    name,
    roots: twoOperand,
    propose(node, draft, result) {
      const shifted = node.operands[position];
      if (!draft.dag.isThumb2 || shiftOf(shifted) === 0) return false;
      const operation = node.op === "sub" && position === 0 ? "rsb.r" : registerForm(node);
      draft.bytes -= TIE_BREAK_BYTES;
      return matched(
        draft.emit(operation, result, draft.use(node.operands[1 - position]), ...useShifted(draft, shifted)),
      );
    },
  };
}

const complement: Rule = {
  name: "complement",
  roots: ["xor"],
  propose(node, draft, result) {
    const input = complementedValue(node);
    return input !== null && matched(draft.emit("mvn.r", result, draft.use(input), 0));
  },
};

/** x & ~y  =>  bics */
const withComplement: Rule = {
  name: "with-complement",
  roots: ["and", "or"],
  propose: (node, draft, result) =>
    eitherWay(node, (other, complemented) => {
      const input = complementedValue(complemented);
      if (input === null) return false;
      return matched(draft.emit(node.op === "and" ? "bic.r" : "orn.r", result, draft.use(other), draft.use(input), 0));
    }),
};

const shiftByConstant: Rule = {
  name: "shift-by-constant",
  roots: shifts,
  propose(node, draft, result) {
    const word = wordOf(node.operands[1]);
    if (word === null) return false;
    const input = draft.use(node.operands[0]);
    return matched(
      word & 31 ? draft.emit(immediateForm(node), result, input, word & 31) : draft.emit("copy", result, input),
    );
  },
};

/** The instruction reads only the amount's low byte, and a rotation only its low five bits. */
const shiftByRegister: Rule = {
  name: "shift-by-register",
  roots: shifts,
  propose(node, draft, result) {
    const [value, amount] = node.operands;
    const read = node.op === "rotr" ? 31 : 255;
    const isMaskIdle = ((constantOperand(amount, "and") ?? 0) & read) === read;
    return matched(
      draft.emit(registerForm(node), result, draft.use(value), draft.use(isMaskIdle ? inputOf(amount) : amount)),
    );
  },
};

const plainNames: Partial<Record<Opcode, string>> = { bswap: "rev" };

const oneToOne: Rule = {
  name: "one-to-one",
  roots: ["mul", "udiv", "sdiv", "bswap", "clz"],
  propose: ({ op, operands }, draft, result) =>
    matched(draft.emit(plainNames[op] ?? op, result, ...operands.map((operand) => draft.use(operand)))),
};

/** x * 5  =>  x + (x << 2); x * 7  =>  (x << 3) - x; then a shift for any factor of two. */
const multiplyByShifts: Rule = {
  name: "multiply-by-shifts",
  roots: ["mul"],
  propose({ operands }, draft, result) {
    const word = wordOf(operands[1]);
    if (word === null || word <= 1) return false;
    const twos = trailingZeros(word);
    const odd = word >>> twos;
    if (odd === 1) return matched(draft.emit("lsl.i", result, draft.use(operands[0]), twos));
    const adds = isPowerOfTwo(odd - 1);
    const amount = trailingZeros(adds ? odd - 1 : odd + 1);
    if (!adds && !isPowerOfTwo(odd + 1)) return false;
    const input = draft.use(operands[0]);
    const product = twos === 0 ? result : draft.temporary();
    if (draft.dag.isThumb2)
      draft.emit(adds ? "add.r" : "rsb.r", product, input, input, shiftOperand(ShiftKind.lsl, amount));
    else draft.emit(adds ? "add.r" : "sub.r", product, draft.compute("lsl.i", input, amount), input, 0);
    return twos === 0 || matched(draft.emit("lsl.i", result, product, twos));
  },
};

const multiplyAccumulate: Rule = {
  name: "multiply-accumulate",
  roots: ["add", "sub"],
  propose: (node, draft, result) =>
    draft.dag.isThumb2 &&
    eitherWay(node, (total, term) => {
      const product = asNode(term, "mul");
      if (product === null || (node.op === "sub" && term !== node.operands[1])) return false;
      const [left, right] = product.operands;
      return matched(
        draft.emit(node.op === "add" ? "mla" : "mls", result, draft.use(left), draft.use(right), draft.use(total)),
      );
    }),
};

/** bswap(x) >> 16  =>  rev16, if x has only a low half. */
const reverseHalf: Rule = {
  name: "reverse-half",
  roots: ["lshr"],
  propose(node, draft, result) {
    const swap = constantOperand(node, "lshr") === 16 ? asNode(node.operands[0], "bswap") : null;
    if (swap === null || draft.dag.known.nearZeros(swap.operands[0]) >>> 16 !== 0xffff) return false;
    return matched(draft.emit("rev16", result, draft.use(swap.operands[0])));
  },
};

export const arithmeticRules: readonly Rule[] = [
  addConstant,
  complement,
  withImmediate,
  withComplementedImmediate,
  subtractFromConstant,
  addInTwoSteps,
  withRegisters,
  withOppositeConstant,
  negateThenAdd,
  shiftedOperandRule("shifted-right-operand", 1),
  shiftedOperandRule("shifted-left-operand", 0),
  withComplement,
  shiftByConstant,
  shiftByRegister,
  multiplyByShifts,
  oneToOne,
  multiplyAccumulate,
  reverseHalf,
];
