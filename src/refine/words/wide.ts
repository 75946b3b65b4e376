/** Rules for operations on pairs of words, where a half is constant or unused. */
import { wordConstant } from "../../ir/constants.js";
import type { Instruction, IntegerPredicate, Value } from "../../ir/instruction.js";
import { wordOf } from "../../ir/match.js";
import { isSigned, swapPredicate } from "../../ir/predicates.js";
import { i1 } from "../../ir/types.js";
import { booleanConstant } from "../../opt/fold.js";
import { isPowerOfTwo, trailingZeros } from "../../support/bits.js";
import { decide, rangeOfBits } from "../ranges.js";
import type { Rewriter } from "./rewriter.js";

function isHighResult({ detail }: Instruction): boolean {
  return detail?.kind === "indices" && detail.indices[0] === 1;
}

/** Replaces both results. The operation is then unused, and the rewriter erases it. */
function split(pair: Instruction, low: Value, high: Value, rewriter: Rewriter): Value {
  for (const user of [...pair.users]) rewriter.replace(user, isHighResult(user) ? high : low);
  return low;
}

export function simplifyWideSum(pair: Instruction, rewriter: Rewriter): Value | null {
  const [leftLow, leftHigh, rightLow, rightHigh] = pair.operands;
  const { known } = rewriter;
  const op = pair.op === "addwide" ? "add" : "sub";
  const neverCarries =
    op === "add"
      ? known.maximum(leftLow) + known.maximum(rightLow) <= 0xffffffff
      : known.ones(leftLow) >>> 0 >= known.maximum(rightLow);
  const alwaysCarries = !neverCarries && leftLow.kind === "integer" && rightLow.kind === "integer";
  if (neverCarries || alwaysCarries || !pair.users.some(isHighResult)) {
    const high = rewriter.binary(op, rewriter.binary(op, leftHigh, rightHigh), alwaysCarries ? 1 : 0);
    return split(pair, rewriter.binary(op, leftLow, rightLow), high, rewriter);
  }
  if (op === "sub" || leftLow.kind !== "integer") return null;
  pair.setOperands([rightLow, rightHigh, leftLow, leftHigh]);
  return pair;
}

export function simplifyWideProduct(pair: Instruction, rewriter: Rewriter): Value | null {
  const [left, right] = pair.operands;
  const { known } = rewriter;
  const isUnsigned = pair.op === "umulwide";
  const fits = isUnsigned
    ? known.maximum(left) * known.maximum(right) <= 0xffffffff
    : known.signBits(left) + known.signBits(right) >= 34;
  if (fits || !pair.users.some(isHighResult)) {
    const low = rewriter.binary("mul", left, right);
    return split(pair, low, isUnsigned ? wordConstant(0) : rewriter.binary("ashr", low, 31), rewriter);
  }
  const word = wordOf(right) ?? 0;
  if (word <= 1 || !isPowerOfTwo(word)) return null;
  const amount = trailingZeros(word);
  const high = rewriter.binary(isUnsigned ? "lshr" : "ashr", left, 32 - amount);
  return split(pair, rewriter.binary("shl", left, amount), high, rewriter);
}

export function simplifyWideCompare(compare: Instruction, rewriter: Rewriter): Value | null {
  const [leftLow, leftHigh, rightLow, rightHigh] = compare.operands;
  const predicate = compare.predicate as IntegerPredicate;
  const { known } = rewriter;
  const unsigned = (isSigned(predicate) ? `u${predicate.slice(1)}` : predicate) as IntegerPredicate;
  if (leftHigh === rightHigh) return rewriter.compare(unsigned, leftLow, rightLow);
  // If the low words cannot turn the outcome, the high words decide it alone.
  const whenHighsTie = decide(unsigned, rangeOfBits(leftLow, known), rangeOfBits(rightLow, known));
  if (whenHighsTie !== null) {
    const onHighs = `${predicate.slice(0, 2)}${whenHighsTie ? "e" : "t"}` as IntegerPredicate;
    return rewriter.compare(onHighs, leftHigh, rightHigh);
  }
  const leftRange = rangeOfBits(leftHigh, known);
  const rightRange = rangeOfBits(rightHigh, known);
  if (decide("eq", leftRange, rightRange) === false) return rewriter.compare(predicate, leftHigh, rightHigh);
  if (leftLow.kind !== "integer" || leftHigh.kind !== "integer" || rightLow.kind === "integer") return null;
  return rewriter.emit("cmpwide", i1, [rightLow, rightHigh, leftLow, leftHigh], swapPredicate(predicate));
}

export function simplifyOverflowTest({ operands: [left, right] }: Instruction, { known }: Rewriter): Value | null {
  const cannotOverflow = wordOf(right) === 0 || (known.signBits(left) > 1 && known.signBits(right) > 1);
  return cannotOverflow ? booleanConstant(false) : null;
}
