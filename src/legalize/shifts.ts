/** Shifts and rotations of any width. */
import type { Value } from "../ir/instruction.js";
import { i32, i64, type Type } from "../ir/types.js";
import { type Emitter, type ShiftOpcode, zeroWord } from "./emitter.js";
import { addWords, bitwise, keptUpper, toWord, wordFlags } from "./integers.js";
import { callRuntime, mayCall } from "./runtime.js";
import { fromWord, Scalar, Upper, wordsOf } from "./scalar.js";

const neededUpper = { shl: Upper.garbage, lshr: Upper.zeros, ashr: Upper.sign } as const;
const helpers = { shl: "__aeabi_llsl", lshr: "__aeabi_llsr", ashr: "__aeabi_lasr" } as const;

function moveWords(emitter: Emitter, op: ShiftOpcode, words: readonly Value[], distance: number): readonly Value[] {
  if (distance === 0) return words;
  const fill = op === "ashr" ? emitter.word(op, words[words.length - 1], 31) : zeroWord;
  return words.map((_, position) => words[op === "shl" ? position - distance : position + distance] ?? fill);
}

/** Shifts by less than a word; `spill` moves a neighbour's bits the other way, by the rest of a word. */
function moveBits(
  emitter: Emitter,
  op: ShiftOpcode,
  words: readonly Value[],
  amount: Value | number,
  spill: (op: ShiftOpcode, word: Value) => Value,
): Value[] {
  return words.map((word, position) => {
    const neighbour = words[op === "shl" ? position - 1 : position + 1];
    if (neighbour === undefined) return emitter.word(op, word, amount);
    const own = emitter.word(op === "shl" ? "shl" : "lshr", word, amount);
    return emitter.word("or", own, spill(op === "shl" ? "lshr" : "shl", neighbour));
  });
}

function shiftByConstant(emitter: Emitter, op: ShiftOpcode, words: readonly Value[], amount: number): readonly Value[] {
  const isDoubling = op === "shl" && amount === 1 && words.length === 2;
  if (isDoubling && words.every(({ kind }) => kind !== "integer")) return addWords(emitter, "add", words, words);
  const bits = amount & 31;
  const spill = (back: ShiftOpcode, word: Value): Value => emitter.word(back, word, 32 - bits);
  return moveWords(emitter, op, bits === 0 ? words : moveBits(emitter, op, words, bits, spill), amount >>> 5);
}

function shiftByVariable(emitter: Emitter, op: ShiftOpcode, words: readonly Value[], amount: Value): readonly Value[] {
  if (words.length === 2 && mayCall(emitter, helpers[op])) {
    return callRuntime(emitter, helpers[op], i64, [new Scalar(i64, words), fromWord(amount)])[0].parts;
  }
  let current = words;
  for (let distance = 1; distance < words.length; distance *= 2) {
    const moves = emitter.test("ne", emitter.word("and", amount, distance * 32), 0);
    const before = current;
    current = moveWords(emitter, op, before, distance).map((word, at) => emitter.choose(moves, word, before[at]));
  }
  const bits = emitter.word("and", amount, 31);
  const rest = emitter.word("xor", bits, 31);
  return moveBits(emitter, op, current, bits, (back, word) => emitter.word(back, emitter.word(back, word, 1), rest));
}

/** `amount` is a word or a number. */
export function shift(emitter: Emitter, op: ShiftOpcode, value: Scalar, amount: Value | number, flags = 0): Scalar {
  const { type } = value;
  const constant = typeof amount === "number" ? amount : amount.kind === "integer" ? amount.word : null;
  if (constant !== null && constant >>> 0 >= type.bits) return value;
  const words = wordsOf(emitter, value, neededUpper[op]);
  let upper: number = op === "shl" ? value.upper & keptUpper(flags) : neededUpper[op];
  if (op === "lshr" && constant !== null && constant > 0) upper = Upper.both;
  if (words.length === 1) return new Scalar(type, [emitter.word(op, words[0], amount, wordFlags(type, flags))], upper);
  if (constant !== null) return new Scalar(type, shiftByConstant(emitter, op, words, constant), upper);
  return new Scalar(type, shiftByVariable(emitter, op, words, amount as Value), upper);
}

/** fshl or fshr; `amount` is already below the width, except for a 32-bit rotation. */
export function funnelShift(emitter: Emitter, toLeft: boolean, high: Scalar, low: Scalar, amount: Scalar): Scalar {
  const { bits } = high.type;
  const count = toWord(emitter, amount, Upper.zeros);
  if (count === zeroWord) return toLeft ? high : low;
  if (isWordRotation(high.type, high, low)) {
    const rightwards = toLeft ? emitter.word("sub", count.kind === "integer" ? 32 : 0, count) : count;
    return fromWord(emitter.emit("rotr", i32, [high.top, rightwards]));
  }
  if (count.kind === "integer") {
    const leftwards = toLeft ? count.word : bits - count.word;
    return bitwise(
      emitter,
      "or",
      shift(emitter, "shl", high, leftwards),
      shift(emitter, "lshr", low, bits - leftwards),
    );
  }
  // The other half moves in two steps, since its whole distance is the full width when the amount is zero.
  const rest = emitter.word("sub", bits - 1, count);
  const first = shift(emitter, "shl", toLeft ? high : shift(emitter, "shl", high, 1), toLeft ? count : rest);
  const second = shift(emitter, "lshr", toLeft ? shift(emitter, "lshr", low, 1) : low, toLeft ? rest : count);
  return bitwise(emitter, "or", first, second);
}

export function isWordRotation(type: Type, high: Scalar, low: Scalar): boolean {
  return type === i32 && high.top === low.top;
}
