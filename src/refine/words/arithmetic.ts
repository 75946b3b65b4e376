/** Rules for sums, products and quotients. A constant ends up on the right of the last addition. */
import { addressConstant, isRelocatable, wordConstant } from "../../ir/constants.js";
import type { Instruction, Value } from "../../ir/instruction.js";
import { asNode, constantOperand, inputOf, wordOf } from "../../ir/match.js";
import { i32 } from "../../ir/types.js";
import { isPowerOfTwo, trailingZeros } from "../../support/bits.js";
import { siteBytes } from "../choose-bases.js";
import { isAddressOf } from "../costs.js";
import { hasOneUse, matchSole, type Rewriter } from "./rewriter.js";

/** The x of `0 - x`. */
export function negated(value: Value): Value | null {
  const difference = asNode(value, "sub");
  return difference !== null && wordOf(difference.operands[0]) === 0 ? difference.operands[1] : null;
}

function addConstant(left: Value, word: number, rewriter: Rewriter): Value | null {
  const inner = constantOperand(left, "add");
  if (inner !== null) return rewriter.binary("add", inputOf(left), inner + word);
  if (!hasOneUse(left)) return null;
  const difference = asNode(left, "sub");
  if (difference?.operands[0].kind === "integer") {
    return rewriter.binary("sub", difference.operands[0].word + word, difference.operands[1]);
  }
  const subtracted =
    difference !== null && hasOneUse(difference.operands[1]) ? constantOperand(difference.operands[1], "add") : null;
  if (difference !== null && subtracted !== null) {
    const rest = rewriter.binary("sub", difference.operands[0], inputOf(difference.operands[1]));
    return rewriter.binary("add", rest, word - subtracted);
  }
  const terms = asNode(left, "add")?.operands ?? difference?.operands ?? [];
  for (let position = 0; position < (difference === null ? terms.length : 1); position++) {
    const added = hasOneUse(terms[position]) ? constantOperand(terms[position], "add") : null;
    if (added === null) continue;
    const rest = rewriter.binary(difference === null ? "add" : "sub", inputOf(terms[position]), terms[1 - position]);
    return rewriter.binary("add", rest, word + added);
  }
  return word === 1 && constantOperand(left, "xor") === -1 ? rewriter.binary("sub", 0, inputOf(left)) : null;
}

/** `kept + other`, where that cancels or absorbs something in `other`. */
function absorbTerm(kept: Value, other: Value, rewriter: Rewriter): Value | null {
  const difference = asNode(other, "sub");
  if (difference?.operands[1] === kept) return difference.operands[0];
  const subtrahend = negated(other);
  if (subtrahend !== null && hasOneUse(other)) return rewriter.binary("sub", kept, subtrahend);
  const word = constantOperand(other, "add");
  if (word === null || !hasOneUse(other)) return null;
  const keptWord = hasOneUse(kept) ? constantOperand(kept, "add") : null;
  if (keptWord !== null) {
    return rewriter.binary("add", rewriter.binary("add", inputOf(kept), inputOf(other)), word + keptWord);
  }
  if (kept.kind !== "address" || !isRelocatable(kept.global, word)) return null;
  return rewriter.binary("add", inputOf(other), addressConstant(kept.global, kept.offsetBytes + word, i32));
}

export function simplifyAdd({ operands: [left, right] }: Instruction, rewriter: Rewriter): Value | null {
  if (right.kind === "integer") return addConstant(left, right.word, rewriter);
  if (left === right) return rewriter.binary("shl", left, 1);
  return absorbTerm(left, right, rewriter) ?? absorbTerm(right, left, rewriter);
}

export function simplifySub({ operands: [left, right] }: Instruction, rewriter: Rewriter): Value | null {
  if (right.kind === "integer") return rewriter.binary("add", left, -right.word);
  if (wordOf(left) === -1) return rewriter.binary("xor", right, -1);
  const subtrahend = negated(right);
  if (subtrahend !== null) return rewriter.binary("add", left, subtrahend);
  const leftSum = asNode(left, "add");
  if (leftSum?.operands[0] === right) return leftSum.operands[1];
  if (leftSum?.operands[1] === right) return leftSum.operands[0];
  const rightSum = asNode(right, "add");
  if (rightSum?.operands[0] === left) return rewriter.binary("sub", 0, rightSum.operands[1]);
  if (leftSum !== null && leftSum.operands[0] === rightSum?.operands[0]) {
    return rewriter.binary("sub", leftSum.operands[1], rightSum.operands[1]);
  }
  const difference = asNode(right, "sub");
  if (difference?.operands[0] === left) return difference.operands[1];
  if (left.kind !== "integer" || !hasOneUse(right)) return null;
  const word = constantOperand(right, "add");
  if (word !== null) return rewriter.binary("sub", left.word - word, inputOf(right));
  if (left.word !== 0) return null;
  if (difference !== null) return rewriter.binary("sub", difference.operands[1], difference.operands[0]);
  if (asNode(right, "zext")) return rewriter.emit("sext", i32, [inputOf(right)]);
  return constantOperand(right, "lshr") === 31 ? rewriter.binary("ashr", inputOf(right), 31) : null;
}

/** `p + (i + 1) * 4` is `p + i * 4 + 4`, and the access takes the 4 for nothing. */
export function exposeOffset(sum: Instruction, rewriter: Rewriter): Value | null {
  if (sum.operands[1].kind === "integer") return null;
  for (let position = 0; position < 2; position++) {
    const term = sum.operands[position];
    const amount = hasOneUse(term) ? constantOperand(term, "shl") : null;
    const inner = amount === null ? term : inputOf(term);
    const added = constantOperand(inner, "add");
    if (added === null) continue;
    const isOnlyForAddresses = (inner as Instruction).users.every(({ op }) => op === "add" || op === "load");
    if (!hasOneUse(inner) && !isOnlyForAddresses) continue;
    const offsetBytes = added << (amount ?? 0);
    const fits = (user: Instruction): boolean =>
      isAddressOf(user, sum) && siteBytes(rewriter.target, user, offsetBytes) === 2;
    if (sum.users.length === 0 || !sum.users.every(fits)) continue;
    const index = rewriter.binary("shl", inputOf(inner), amount ?? 0);
    return rewriter.binary("add", rewriter.binary("add", sum.operands[1 - position], index), offsetBytes);
  }
  return null;
}

export function simplifyMul({ operands: [left, right] }: Instruction, rewriter: Rewriter): Value | null {
  if (right.kind !== "integer") return null;
  const { word } = right;
  if (isPowerOfTwo(word)) return rewriter.binary("shl", left, trailingZeros(word));
  if (word === -1) return rewriter.binary("sub", 0, left);
  const inner = matchSole(left, "mul");
  const factor = inner && wordOf(inner.operands[1]);
  return factor === null ? null : rewriter.binary("mul", inputOf(left), Math.imul(factor, word));
}

export function simplifyDivision({ op, operands: [left, right] }: Instruction, rewriter: Rewriter): Value | null {
  const { known } = rewriter;
  if (op === "sdiv") {
    return known.isNonNegative(left) && known.isNonNegative(right) ? rewriter.binary("udiv", left, right) : null;
  }
  const word = wordOf(right) ?? 0;
  return isPowerOfTwo(word) ? rewriter.binary("lshr", left, wordConstant(trailingZeros(word))) : null;
}
