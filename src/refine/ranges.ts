/** Bounds on a word, read both as signed and as unsigned. */
import type { IntegerPredicate, Value } from "../ir/instruction.js";
import { isEquality, isSigned, Order, ordersOf } from "../ir/predicates.js";
import type { KnownBits } from "./known-bits.js";

/** All four bounds are inclusive. */
export interface Range {
  readonly minimum: number;
  readonly maximum: number;
  readonly signedMinimum: number;
  readonly signedMaximum: number;
}

const SIGN = 2 ** 31;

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
