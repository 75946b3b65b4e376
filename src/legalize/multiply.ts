/** Multiplication of any width. */
import type { Value } from "../ir/instruction.js";
import { i64 } from "../ir/types.js";
import { Feature } from "../target/target.js";
import { type Emitter, zeroWord } from "./emitter.js";
import { addWords, arithmeticOperands, isSignOf, wordFlags } from "./integers.js";
import { callRuntime, mayCall, prefersSwapped } from "./runtime.js";
import { constantOf, Scalar } from "./scalar.js";
import { shift } from "./shifts.js";

const HELPER = "__aeabi_lmul";

/** The exponent of a power of two, or -1. */
export function exactLog2(value: bigint | null): number {
  return value !== null && value > 0n && (value & (value - 1n)) === 0n ? value.toString(2).length - 1 : -1;
}

function callHelper(emitter: Emitter, left: readonly Value[], right: readonly Value[]): readonly Value[] {
  const operands = [new Scalar(i64, left), new Scalar(i64, right)];
  return callRuntime(emitter, HELPER, i64, prefersSwapped(operands[0], operands[1]) ? operands.reverse() : operands)[0]
    .parts;
}

function multiplyByHalves(emitter: Emitter, left: Value, right: Value): readonly Value[] {
  const halves = (word: Value): Value[] => [emitter.word("and", word, 0xffff), emitter.word("lshr", word, 16)];
  const [leftLow, leftHigh] = halves(left);
  const [rightLow, rightHigh] = halves(right);
  let product = [emitter.word("mul", leftLow, rightLow), emitter.word("mul", leftHigh, rightHigh)];
  for (const cross of [emitter.word("mul", leftLow, rightHigh), emitter.word("mul", leftHigh, rightLow)]) {
    product = addWords(emitter, "add", product, [emitter.word("shl", cross, 16), emitter.word("lshr", cross, 16)]);
  }
  return product;
}

/** The unsigned product of two words, as two. */
function fullProduct(emitter: Emitter, left: Value, right: Value): readonly Value[] {
  if (left === zeroWord || right === zeroWord) return [zeroWord, zeroWord];
  if (emitter.has(Feature.thumb2)) return emitter.pair("umulwide", [left, right]);
  if (mayCall(emitter, HELPER)) return callHelper(emitter, [left, zeroWord], [right, zeroWord]);
  return multiplyByHalves(emitter, left, right);
}

function multiplyPairs(emitter: Emitter, left: readonly Value[], right: readonly Value[]): readonly Value[] {
  if (emitter.has(Feature.thumb2)) {
    if (isSignOf(left[1], left[0]) && isSignOf(right[1], right[0]))
      return emitter.pair("smulwide", [left[0], right[0]]);
  } else if (mayCall(emitter, HELPER) && right[0] !== zeroWord) return callHelper(emitter, left, right);
  const [low, high] = fullProduct(emitter, left[0], right[0]);
  const partial = emitter.word("add", high, emitter.word("mul", left[0], right[1]));
  return [low, emitter.word("add", partial, emitter.word("mul", left[1], right[0]))];
}

/** Long multiplication. A product plus two words always fits in two words. */
function multiplyWords(emitter: Emitter, left: readonly Value[], right: readonly Value[]): readonly Value[] {
  const total: Value[] = left.map(() => zeroWord);
  const last = total.length - 1;
  for (const [row, factor] of right.entries()) {
    let carry: Value = zeroWord;
    for (let column = row; column < last; column++) {
      const product = fullProduct(emitter, left[column - row], factor);
      const sum = addWords(emitter, "add", product, [total[column], zeroWord]);
      [total[column], carry] = addWords(emitter, "add", sum, [carry, zeroWord]);
    }
    const top = emitter.word("add", emitter.word("mul", left[last - row], factor), carry);
    total[last] = emitter.word("add", total[last], top);
  }
  return total;
}

export function multiply(emitter: Emitter, left: Scalar, right: Scalar, flags = 0): Scalar {
  const { type } = left;
  const exponent = type.bits > 32 ? exactLog2(constantOf(right)) : -1;
  if (exponent >= 0) return shift(emitter, "shl", left, exponent);
  const [first, second, upper] = arithmeticOperands(emitter, left, right, flags);
  if (first.length > 1)
    return new Scalar(type, (first.length === 2 ? multiplyPairs : multiplyWords)(emitter, first, second), upper);
  return new Scalar(type, [emitter.word("mul", first[0], second[0], wordFlags(type, flags))], upper);
}
