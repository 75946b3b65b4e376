/** Bounds on a word, read both as signed and as unsigned. */
import type { IntegerPredicate, Value } from "../ir/instruction.js";
import { isEquality, isSigned, Order, ordersOf } from "../ir/predicates.js";
import type { KnownBits } from "./known-bits.js";

/** All four bounds are inclusive. A minimum above its maximum means that the code cannot run. */
export interface Range {
  readonly minimum: number;
  readonly maximum: number;
  readonly signedMinimum: number;
  readonly signedMaximum: number;
}

const SIGN = 2 ** 31;
const WORD = 2 ** 32;

export function rangeOfBits(value: Value, known: KnownBits): Range {
  const ones = known.ones(value);
  const possible = ~known.zeros(value);
  const unknownSign = (possible ^ ones) & SIGN;
  const limit = 2 ** (32 - known.signBits(value));
  return {
    minimum: ones >>> 0,
    maximum: possible >>> 0,
    signedMinimum: Math.max(ones | unknownSign, -limit),
    signedMaximum: Math.min(possible & ~unknownSign, limit - 1),
  };
}

function possibleOrders(minimum: number, maximum: number, otherMinimum: number, otherMaximum: number): number {
  return (
    (minimum < otherMaximum ? Order.less : 0) |
    (minimum <= otherMaximum && otherMinimum <= maximum ? Order.equal : 0) |
    (maximum > otherMinimum ? Order.greater : 0)
  );
}

/** The outcome of a compare, if the bounds settle it. */
export function decide(predicate: IntegerPredicate, left: Range, right: Range): boolean | null {
  const signed = possibleOrders(left.signedMinimum, left.signedMaximum, right.signedMinimum, right.signedMaximum);
  let possible = isSigned(predicate)
    ? signed
    : possibleOrders(left.minimum, left.maximum, right.minimum, right.maximum);
  if (isEquality(predicate) && !(signed & Order.equal)) possible &= ~Order.equal;
  const accepted = possible & ordersOf(predicate);
  return accepted === 0 ? false : accepted === possible ? true : null;
}

/** Each reading tightens the other where it stays on one side of the sign. */
function reconcile(minimum: number, maximum: number, signedMinimum: number, signedMaximum: number): Range {
  const isLow = maximum < SIGN || signedMinimum >= 0;
  if (!isLow && minimum < SIGN && signedMaximum >= 0) return { minimum, maximum, signedMinimum, signedMaximum };
  const shift = isLow ? 0 : WORD;
  const low = Math.max(minimum, signedMinimum + shift);
  const high = Math.min(maximum, signedMaximum + shift);
  return { minimum: low, maximum: high, signedMinimum: low - shift, signedMaximum: high - shift };
}

/** What is left of `range` once `value predicate other` is known to hold. */
export function constrain(range: Range, predicate: IntegerPredicate, other: Range): Range {
  let { minimum, maximum, signedMinimum, signedMaximum } = range;
  const orders = ordersOf(predicate);
  const gap = orders & Order.equal ? 0 : 1;
  if (predicate === "ne" && other.minimum === other.maximum) {
    if (minimum === other.minimum) minimum++;
    if (maximum === other.minimum) maximum--;
    if (signedMinimum === other.signedMinimum) signedMinimum++;
    if (signedMaximum === other.signedMinimum) signedMaximum--;
  }
  if (!isSigned(predicate)) {
    if (!(orders & Order.less)) minimum = Math.max(minimum, other.minimum + gap);
    if (!(orders & Order.greater)) maximum = Math.min(maximum, other.maximum - gap);
  }
  if (isSigned(predicate) || predicate === "eq") {
    if (!(orders & Order.less)) signedMinimum = Math.max(signedMinimum, other.signedMinimum + gap);
    if (!(orders & Order.greater)) signedMaximum = Math.min(signedMaximum, other.signedMaximum - gap);
  }
  return reconcile(minimum, maximum, signedMinimum, signedMaximum);
}

/** The bounds of `value + word`. A reading that wraps part of the way says nothing. */
export function shiftRange(range: Range, word: number): Range {
  const minimum = (range.minimum + word) >>> 0;
  const maximum = (range.maximum + word) >>> 0;
  const signedMinimum = (range.signedMinimum + word) | 0;
  const signedMaximum = (range.signedMaximum + word) | 0;
  const isWhole = minimum <= maximum;
  const isSignedWhole = signedMinimum <= signedMaximum;
  return reconcile(
    isWhole ? minimum : 0,
    isWhole ? maximum : WORD - 1,
    isSignedWhole ? signedMinimum : -SIGN,
    isSignedWhole ? signedMaximum : SIGN - 1,
  );
}

export function intersect(first: Range, second: Range): Range {
  return constrain(first, "eq", second);
}
