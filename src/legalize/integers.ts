/** Addition, logic, comparison and changes of width, for integers of any width. */
import { Flag, type IntegerPredicate, type Value } from "../ir/instruction.js";
import { isEquality, isSigned, swapPredicate } from "../ir/predicates.js";
import { i1, i32, type Type } from "../ir/types.js";
import { type Emitter, isOperation, type LogicOpcode, onesWord, zeroWord } from "./emitter.js";
import {
  cheapestUpper,
  conditionOf,
  constantOf,
  constantScalar,
  fromCondition,
  Scalar,
  selectScalar,
  spareBits,
  Upper,
  wordCount,
  wordsOf,
} from "./scalar.js";

/** The extensions that survive an operation whose flags promise that it does not wrap. */
export function keptUpper(flags: number): number {
  return (flags & Flag.nuw ? Upper.zeros : 0) | (flags & Flag.nsw ? Upper.sign : 0);
}

/** A narrow operation's flags say nothing of the word that holds it. */
export function wordFlags(type: Type, flags: number): number {
  return type.bits === 32 ? flags : 0;
}

/** For arithmetic that ignores the upper bits: a constant is sign-extended, since -1 is cheaper than 255. */
export function arithmeticOperands(
  emitter: Emitter,
  left: Scalar,
  right: Scalar,
  flags: number,
): [left: readonly Value[], right: readonly Value[], upper: number] {
  if (spareBits(left.type) === 0) return [left.parts, right.parts, Upper.both];
  let upper = keptUpper(flags) & left.upper & right.upper;
  const form = (value: Scalar): number => (upper === Upper.garbage && value.top.kind === "integer" ? Upper.sign : 0);
  const operands = [wordsOf(emitter, left, form(left)), wordsOf(emitter, right, form(right))];
  if (upper === Upper.garbage && left.isExtended(Upper.sign) && right.isExtended(Upper.sign)) {
    upper = keptUpper(flags) & Upper.sign;
  }
  return [operands[0], operands[1], upper];
}

function addPairs(emitter: Emitter, op: "add" | "sub", left: readonly Value[], right: readonly Value[]): Value[] {
  if (right[0] === zeroWord) return [left[0], emitter.word(op, left[1], right[1])];
  if (op === "add" && left[0].kind === "integer" && right[0].kind !== "integer")
    return addPairs(emitter, op, right, left);
  return emitter.pair(op === "add" ? "addwide" : "subwide", [...left, ...right]);
}

export function addWords(
  emitter: Emitter,
  op: "add" | "sub",
  left: readonly Value[],
  right: readonly Value[],
): Value[] {
  if (left.length === 2) return addPairs(emitter, op, left, right);
  const sum: Value[] = [];
  // 0 or 1 when adding, and 0 or -1 when subtracting.
  let carry: Value = zeroWord;
  for (let position = 0; position < left.length - 1; position++) {
    const own = addPairs(emitter, op, [left[position], zeroWord], [right[position], zeroWord]);
    const total = addPairs(emitter, "add", own, [carry, op === "add" ? zeroWord : carry]);
    sum.push(total[0]);
    carry = total[1];
  }
  sum.push(emitter.word("add", emitter.word(op, left[sum.length], right[sum.length]), carry));
  return sum;
}

export function addOrSubtract(emitter: Emitter, op: "add" | "sub", left: Scalar, right: Scalar, flags = 0): Scalar {
  const [first, second, upper] = arithmeticOperands(emitter, left, right, flags);
  if (first.length > 1) return new Scalar(left.type, addWords(emitter, op, first, second), upper);
  return new Scalar(left.type, [emitter.word(op, first[0], second[0], wordFlags(left.type, flags))], upper);
}

export function negate(emitter: Emitter, value: Scalar): Scalar {
  return addOrSubtract(emitter, "sub", constantScalar(value.type, 0), value);
}

function logicUpper(op: LogicOpcode, left: number, right: number): number {
  if (op !== "and") return left & right;
  return left === Upper.both || right === Upper.both ? Upper.both : ((left | right) & Upper.zeros) | (left & right);
}

/** Whether a constant with its top bit set makes a cheaper immediate with ones above it: for `mvn` and `bic`. */
function prefersOnes(op: LogicOpcode, left: Scalar, { top, type, upper }: Scalar): boolean {
  if (top.kind !== "integer" || upper !== Upper.zeros || type === i1) return false;
  const inverse = ~top.word & (-1 >>> spareBits(type));
  return op === "xor" ? inverse === 0 : op === "and" && type.bits > 8 && inverse < 256 && left.upper === Upper.zeros;
}

export function bitwise(emitter: Emitter, op: LogicOpcode, left: Scalar, right: Scalar, flags = 0): Scalar {
  const { type } = left;
  if (type === i1 && (left.top.type === i1 || right.top.type === i1)) {
    return fromCondition(emitter.logic(op, conditionOf(emitter, left), conditionOf(emitter, right)));
  }
  const withOnes = prefersOnes(op, left, right);
  const second = wordsOf(emitter, right, withOnes ? Upper.sign : Upper.garbage);
  const upper = logicUpper(op, left.upper, withOnes ? Upper.sign : right.upper);
  // Garbage above a narrow value's bits need not be disjoint.
  const kept = (left.upper & right.upper & Upper.zeros) === 0 ? 0 : flags;
  const parts = wordsOf(emitter, left).map((word, position) => emitter.word(op, word, second[position], kept));
  return new Scalar(type, parts, upper);
}

/** zext, sext or trunc: `upper` says how to extend, and `flags` are a trunc's or a zext's. */
export function resize(emitter: Emitter, value: Scalar, type: Type, upper: number, flags = 0): Scalar {
  const count = wordCount(type);
  if (type.bits === value.type.bits) return new Scalar(type, value.parts, value.upper);
  if (type.bits < value.type.bits) {
    const known = count < value.parts.length ? Upper.both : value.upper;
    return new Scalar(type, value.parts.slice(0, count), known & keptUpper(flags));
  }
  const isNonNegative = upper === Upper.zeros || (value.upper === Upper.both && spareBits(value.type) > 0);
  const form = flags & Flag.nneg && value.upper === Upper.sign ? Upper.sign : upper;
  const parts = wordsOf(emitter, value, form).slice();
  const fill = isNonNegative || parts.length === count ? zeroWord : emitter.word("ashr", parts[parts.length - 1], 31);
  while (parts.length < count) parts.push(fill);
  return new Scalar(type, parts, isNonNegative ? Upper.both : Upper.sign);
}

/** An index, length or shift amount as one word. */
export function toWord(emitter: Emitter, value: Scalar, upper: number): Value {
  return value.type.bits >= 32 ? value.parts[0] : resize(emitter, value, i32, upper).parts[0];
}

/** Whether `high` only repeats the sign of `low`. */
export function isSignOf(high: Value, low: Value): boolean {
  if (high.kind === "integer") return low.kind === "integer" && high.word === low.word >> 31;
  if (!isOperation(high, "ashr")) return false;
  const [shifted, amount] = high.operands;
  return shifted === low && amount.kind === "integer" && amount.word === 31;
}

function wordsEqual(emitter: Emitter, predicate: "eq" | "ne", left: readonly Value[], right: readonly Value[]): Value {
  if (right.every((word) => word === onesWord)) {
    const common = left.reduce((all, word) => emitter.word("and", all, word));
    return emitter.test(predicate, common, onesWord);
  }
  const differences = left.map((word, position) => emitter.word("xor", word, right[position]));
  const different = differences.reduce((any, word) => emitter.word("or", any, word));
  return emitter.test(predicate, different, 0);
}

function unsignedPredicate(predicate: IntegerPredicate): IntegerPredicate {
  return predicate.replace("s", "u") as IntegerPredicate;
}

function compareWords(
  emitter: Emitter,
  predicate: IntegerPredicate,
  left: readonly Value[],
  right: readonly Value[],
): Value {
  const last = left.length - 1;
  if (last === 0) return emitter.test(predicate, left[0], right[0]);
  const lower = (as: IntegerPredicate): Value => compareWords(emitter, as, left.slice(0, -1), right.slice(0, -1));
  if (left[last] === right[last]) return lower(unsignedPredicate(predicate));
  if (isSignOf(left[last], left[last - 1]) && isSignOf(right[last], right[last - 1])) return lower(predicate);
  if (predicate === "eq" || predicate === "ne") return wordsEqual(emitter, predicate, left, right);
  // Against the least or greatest low word, the low words cannot change the answer.
  if (right[0] === (predicate.endsWith("lt") || predicate.endsWith("ge") ? zeroWord : onesWord)) {
    return compareWords(emitter, predicate, left.slice(1), right.slice(1));
  }
  if (last === 1) {
    const compare = emitter.emit("cmpwide", i1, [...left, ...right]);
    compare.predicate = predicate;
    return compare;
  }
  const half = left.length >> 1;
  const highs = [left.slice(half), right.slice(half)];
  return emitter.choose(
    compareWords(emitter, "eq", highs[0], highs[1]),
    compareWords(emitter, unsignedPredicate(predicate), left.slice(0, half), right.slice(0, half)),
    compareWords(emitter, predicate, highs[0], highs[1]),
  );
}

/** Reads only the sign bit, so the value needs no extension. */
export function isNegative(emitter: Emitter, value: Scalar, predicate: "slt" | "sge" = "slt"): Value {
  const top = wordsOf(emitter, value)[wordCount(value.type) - 1];
  const shifted = value.upper & Upper.sign ? top : emitter.word("shl", top, spareBits(value.type));
  return predicate === "slt" ? emitter.test("slt", shifted, 0) : emitter.test("sgt", shifted, -1);
}

export function compare(emitter: Emitter, predicate: IntegerPredicate, left: Scalar, right: Scalar): Value {
  if (left.type.bits === 32) return emitter.test(predicate, left.parts[0], right.parts[0]);
  if (left.parts[0].kind === "integer" && right.parts[0].kind !== "integer") {
    return compare(emitter, swapPredicate(predicate), right, left);
  }
  if (left.type === i1 && isEquality(predicate)) {
    const differ = emitter.logic("xor", conditionOf(emitter, left), conditionOf(emitter, right));
    return predicate === "ne" ? differ : emitter.not(differ);
  }
  if (predicate === "slt" && constantOf(right) === 0n) return isNegative(emitter, left);
  if (predicate === "sgt" && constantOf(right) === BigInt.asUintN(left.type.bits, -1n)) {
    return isNegative(emitter, left, "sge");
  }
  // Sign extension keeps the unsigned order too.
  const upper = isSigned(predicate) ? Upper.sign : cheapestUpper(left, right);
  return compareWords(emitter, predicate, wordsOf(emitter, left, upper), wordsOf(emitter, right, upper));
}

export function compareWith(
  emitter: Emitter,
  predicate: IntegerPredicate,
  value: Scalar,
  constant: bigint | number,
): Value {
  return compare(emitter, predicate, value, constantScalar(value.type, constant));
}

/** `left` if the predicate holds between the two, else `right`. */
export function extreme(emitter: Emitter, predicate: IntegerPredicate, left: Scalar, right: Scalar): Scalar {
  const upper = isSigned(predicate) ? Upper.sign : cheapestUpper(left, right);
  const [first, second] = [left, right].map((value) => new Scalar(value.type, wordsOf(emitter, value, upper), upper));
  return selectScalar(emitter, compare(emitter, predicate, first, second), first, second);
}

export function absolute(emitter: Emitter, value: Scalar): Scalar {
  const signed = new Scalar(value.type, wordsOf(emitter, value, Upper.sign), Upper.sign);
  if (signed.parts.length > 1) {
    // (x ^ s) - s works in place, where a choice would need both values.
    const sign = emitter.word("ashr", signed.top, 31);
    const flipped = signed.parts.map((word) => emitter.word("xor", word, sign));
    return new Scalar(
      value.type,
      addWords(
        emitter,
        "sub",
        flipped,
        flipped.map(() => sign),
      ),
      Upper.zeros,
    );
  }
  const { parts } = selectScalar(emitter, isNegative(emitter, signed), negate(emitter, signed), signed);
  return new Scalar(value.type, parts, Upper.zeros);
}
