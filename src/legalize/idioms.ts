/** Canonical forms of LLVM's that span several instructions and that are smaller as what the programmer wrote. */
import { type Instruction, isLocal, type Value } from "../ir/instruction.js";
import { divide } from "./divide.js";
import { isOperation } from "./emitter.js";
import { addOrSubtract, bitwise, compare, compareWith } from "./integers.js";
import { constantScalar, fromCondition, type Scalar } from "./scalar.js";
import type { Translation } from "./translation.js";

/** How many of a value's users are looked at. */
const MAX_USERS = 32;

function someUsers(value: Value): readonly Instruction[] {
  return isLocal(value) ? value.users.slice(0, MAX_USERS) : [];
}

function otherOperand({ operands: [left, right] }: Instruction, operand: Value): Value {
  return left === operand ? right : left;
}

/** The instructions that compute `a - q * b`, or `a + q * -b` for a constant b, from the quotient q of a and b. */
function recomputedRemainders(quotient: Instruction): Instruction[] {
  const [dividend, divisor] = quotient.operands;
  return someUsers(quotient).flatMap((product) => {
    if (product.op !== "mul") return [];
    const factor = otherOperand(product, quotient);
    const isNegated =
      factor.kind === "integer" &&
      divisor.kind === "integer" &&
      BigInt.asUintN(factor.type.bits, factor.value + divisor.value) === 0n;
    return someUsers(product).filter((user) =>
      user.op === "sub"
        ? factor === divisor && user.operands[0] === dividend
        : user.op === "add" && isNegated && otherOperand(user, product) === dividend,
    );
  });
}

/** A udiv or sdiv. Where it is a call that also gives the remainder, whatever needs the remainder takes it from there. */
export function translateQuotient({ emitter, values }: Translation, quotient: Instruction): Scalar {
  const [dividend, divisor] = quotient.operands;
  const signed = quotient.op === "sdiv";
  const remainders = recomputedRemainders(quotient);
  // The two calls are then the same, and value numbering leaves one.
  const hasTwin = someUsers(isLocal(dividend) ? dividend : divisor).some(
    ({ op, operands }) => op === (signed ? "srem" : "urem") && operands[0] === dividend && operands[1] === divisor,
  );
  const wantsRemainder = hasTwin || remainders.length > 0;
  const division = divide(
    emitter,
    signed,
    values.scalar(dividend),
    values.scalar(divisor),
    wantsRemainder,
    quotient.flags,
  );
  if (division.hasRemainder) for (const remainder of remainders) values.define(remainder, division.remainder());
  return division.quotient();
}

/** `ctpop(x) < 2` and `ctpop(x) == 1`, or their opposites, by clearing the lowest bit; null for any other icmp. */
export function translatePowerTest(
  { emitter, values }: Translation,
  { operands, predicate }: Instruction,
): Scalar | null {
  const count = operands[0];
  const limit = operands[1];
  if (!isOperation(count, "call") || limit.kind !== "integer" || count.users.length > 1) return null;
  const [callee, counted] = count.operands;
  if (callee.kind !== "function" || !callee.name.startsWith("llvm.ctpop.")) return null;
  const test = `${predicate} ${limit.value}`;
  if (!["ult 2", "ugt 1", "eq 1", "ne 1"].includes(test)) return null;
  const value = values.scalar(counted);
  const below = addOrSubtract(emitter, "sub", value, constantScalar(value.type, 1));
  if (predicate === "ult" || predicate === "ugt") {
    return fromCondition(
      compareWith(emitter, predicate === "ult" ? "eq" : "ne", bitwise(emitter, "and", value, below), 0),
    );
  }
  return fromCondition(
    compare(emitter, predicate === "eq" ? "ugt" : "ule", bitwise(emitter, "xor", value, below), below),
  );
}
