/** Counting and reordering bits. Without Thumb-2 a count is a call, which is far smaller than any expansion. */
import type { Value } from "../ir/instruction.js";
import { i32, integerType, type Type } from "../ir/types.js";
import { Feature } from "../target/target.js";
import { type Emitter, type Operand, zeroWord } from "./emitter.js";
import { resize } from "./integers.js";
import { callRuntime, mayCall } from "./runtime.js";
import { fromWord, Scalar, spareBits, Upper, wordsOf } from "./scalar.js";
import { shift } from "./shifts.js";

/** By distance: the bits that move up when neighbouring groups of that size are exchanged. */
const groupMasks = [
  [1, 0x55555555],
  [2, 0x33333333],
  [4, 0x0f0f0f0f],
] as const;

function callCounter(emitter: Emitter, name: string, word: Value): Value | null {
  return mayCall(emitter, name) ? callRuntime(emitter, name, i32, [fromWord(word)])[0].top : null;
}

function sumBits(emitter: Emitter, word: Value): Value {
  let sums = word;
  for (const [distance, mask] of groupMasks) {
    const moved = emitter.word("and", emitter.word("lshr", sums, distance), mask);
    sums = emitter.word("add", emitter.word("and", sums, mask), moved);
  }
  return emitter.word("lshr", emitter.word("mul", sums, 0x01010101), 24);
}

/** Without Thumb-2, the word must not be zero. */
function leadingZeros(emitter: Emitter, word: Value): Value {
  if (emitter.has(Feature.thumb2)) return emitter.emit("clz", i32, [word]);
  const count = callCounter(emitter, "__clzsi2", word);
  if (count !== null) return count;
  let smeared = word;
  for (let distance = 1; distance < 32; distance *= 2) {
    smeared = emitter.word("or", smeared, emitter.word("lshr", smeared, distance));
  }
  return sumBits(emitter, emitter.word("xor", smeared, -1));
}

function trailingZeros(emitter: Emitter, word: Value): Value {
  if (emitter.has(Feature.thumb2)) return leadingZeros(emitter, emitter.machine("rbit", i32, [word]));
  const below = (): Value => emitter.word("and", emitter.word("add", word, -1), emitter.word("xor", word, -1));
  return callCounter(emitter, "__ctzsi2", word) ?? sumBits(emitter, below());
}

/** Counts in the first of the words that is not zero. */
function countZeros(emitter: Emitter, words: readonly Value[], count: typeof leadingZeros, mayBeZero: boolean): Value {
  let chosen = words[words.length - 1];
  let skipped: Operand = 32 * (words.length - 1);
  for (let position = words.length - 2; position >= 0; position--) {
    const isSet = emitter.test("ne", words[position], 0);
    chosen = emitter.choose(isSet, words[position], chosen);
    skipped = emitter.choose(isSet, 32 * position, skipped);
  }
  let zeros = count(emitter, chosen);
  if (mayBeZero && !emitter.has(Feature.thumb2)) zeros = emitter.choose(emitter.test("eq", chosen, 0), 32, zeros);
  return emitter.word("add", zeros, skipped);
}

function countAs(emitter: Emitter, count: Value, type: Type): Scalar {
  if (type.bits >= 32) return resize(emitter, fromWord(count), type, Upper.zeros);
  return new Scalar(type, [count], type.bits > 2 ? Upper.both : Upper.zeros);
}

export function countLeadingZeros(emitter: Emitter, value: Scalar, mayBeZero: boolean): Scalar {
  const count = countZeros(emitter, wordsOf(emitter, value, Upper.zeros).toReversed(), leadingZeros, mayBeZero);
  return countAs(emitter, emitter.word("sub", count, spareBits(value.type)), value.type);
}

export function countTrailingZeros(emitter: Emitter, value: Scalar, mayBeZero: boolean): Scalar {
  const words = wordsOf(emitter, value);
  const isStopped = mayBeZero && spareBits(value.type) > 0;
  const stopped = words.with(-1, emitter.word("or", words[words.length - 1], isStopped ? 1 << value.type.bits : 0));
  return countAs(emitter, countZeros(emitter, stopped, trailingZeros, mayBeZero && !isStopped), value.type);
}

export function countOnes(emitter: Emitter, value: Scalar): Scalar {
  let count: Value = zeroWord;
  for (const word of wordsOf(emitter, value, Upper.zeros)) {
    if (word === zeroWord) continue;
    count = emitter.word("add", count, callCounter(emitter, "__popcountsi2", word) ?? sumBits(emitter, word));
  }
  return countAs(emitter, count, value.type);
}

function reverseWords(emitter: Emitter, value: Scalar, reverse: (word: Value) => Value): Scalar {
  const words = wordsOf(emitter, value).toReversed().map(reverse);
  const whole = new Scalar(integerType(32 * words.length), words);
  return new Scalar(value.type, shift(emitter, "lshr", whole, spareBits(value.type)).parts, Upper.zeros);
}

export function swapBytes(emitter: Emitter, value: Scalar): Scalar {
  return reverseWords(emitter, value, (word) => emitter.emit("bswap", i32, [word]));
}

/** Reverses each byte that the mask covers. */
function reverseWithinBytes(emitter: Emitter, word: Value, covered: number): Value {
  let current = word;
  for (const [distance, mask] of groupMasks) {
    const up = emitter.word("shl", emitter.word("and", current, mask & covered), distance);
    current = emitter.word("or", up, emitter.word("and", emitter.word("lshr", current, distance), mask & covered));
  }
  return current;
}

export function reverseBits(emitter: Emitter, value: Scalar): Scalar {
  if (emitter.has(Feature.thumb2)) return reverseWords(emitter, value, (word) => emitter.machine("rbit", i32, [word]));
  // A byte's masks fit `movs`.
  if (value.type.bits === 8) return new Scalar(value.type, [reverseWithinBytes(emitter, value.top, 0xff)], Upper.zeros);
  return reverseWords(emitter, value, (word) => reverseWithinBytes(emitter, emitter.emit("bswap", i32, [word]), -1));
}
