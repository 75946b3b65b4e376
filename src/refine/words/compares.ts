/** Rules for icmp. Against a constant, the predicate ends up strict or an equality, as in LLVM. */
import { Flag, type Instruction, type IntegerPredicate, type Value } from "../../ir/instruction.js";
import { asNode, constantOperand, inputOf, wordOf } from "../../ir/match.js";
import { holdsForWords, invertInteger, isEquality, isSigned, swapPredicate } from "../../ir/predicates.js";
import { booleanConstant } from "../../opt/fold.js";
import { isLowMask, isPowerOfTwo, lowMask } from "../../support/bits.js";
import { compareBytes, operationBytes } from "../costs.js";
import { decide, rangeOfBits } from "../ranges.js";
import { negated } from "./arithmetic.js";
import { hasOneUse, matchSole, type Rewriter } from "./rewriter.js";

/** A value that is one of two constants, by a condition. */
function compareChoice(predicate: IntegerPredicate, value: Value, word: number, rewriter: Rewriter): Value | null {
  if (value.kind !== "instruction") return null;
  const { op, operands } = value;
  const whenTrue = op === "zext" ? 1 : op === "sext" ? -1 : op === "select" ? wordOf(operands[1]) : null;
  const whenFalse = op === "select" ? wordOf(operands[2]) : 0;
  if (whenTrue === null || whenFalse === null) return null;
  const holdsWhenTrue = holdsForWords(predicate, whenTrue, word);
  if (holdsWhenTrue === holdsForWords(predicate, whenFalse, word)) return booleanConstant(holdsWhenTrue);
  return holdsWhenTrue ? operands[0] : rewriter.not(operands[0]);
}

/** The width that a value was sign-extended from, by a load or by two shifts that nothing else uses; or 0. */
function soleSignExtensionBits(value: Value): number {
  const load = matchSole(value, "load");
  if (load !== null) return load.flags & Flag.signed ? load.accessType.bits : 0;
  const amount = hasOneUse(value) ? constantOperand(value, "ashr") : null;
  return amount !== null && hasOneUse(inputOf(value)) && constantOperand(inputOf(value), "shl") === amount
    ? 32 - amount
    : 0;
}

function simplifyEquality(predicate: IntegerPredicate, value: Value, word: number, rewriter: Rewriter): Value | null {
  const { known, target } = rewriter;
  if (isPowerOfTwo(word) && known.zeros(value) === ~word) return rewriter.compare(invertInteger(predicate), value, 0);
  if (value.kind !== "instruction" || value.users.length > 1) return null;
  const { op, operands } = value;
  if (word === 0 && (op === "sub" || op === "xor")) return rewriter.compare(predicate, operands[0], operands[1]);
  const constant = constantOperand(value, "add") ?? constantOperand(value, "xor");
  if (constant !== null) {
    const moved = op === "add" ? (word - constant) | 0 : word ^ constant;
    const isCheaper = compareBytes(target, moved) <= compareBytes(target, word) + operationBytes(target, op, constant);
    return isCheaper ? rewriter.compare(predicate, operands[0], moved) : null;
  }
  const source = negated(value);
  if (source !== null && word <= 0) return rewriter.compare(predicate, source, -word);
  const bits = soleSignExtensionBits(value);
  if (bits === 0 || (bits !== 8 && bits !== 16)) return null;
  const unsigned = word & lowMask(bits);
  if (compareBytes(target, unsigned) > compareBytes(target, word)) return null;
  if (op !== "load") {
    return rewriter.compare(predicate, rewriter.binary("and", inputOf(operands[0]), lowMask(bits)), unsigned);
  }
  value.flags &= ~Flag.signed;
  known.update(value);
  return rewriter.compare(predicate, value, unsigned);
}

/**
 * `((x - k) & mask) < bound` needs no mask when x is within it: what wraps round lands at or above the bound
 * either way. This is how C's range checks on bytes arrive.
 */
function dropWrappingMask(predicate: IntegerPredicate, value: Value, word: number, rewriter: Rewriter): Value | null {
  const mask = constantOperand(value, "and");
  if (mask === null || mask < 0 || !isLowMask(mask) || !hasOneUse(value) || word < 0) return null;
  const sum = inputOf(value);
  const added = constantOperand(sum, "add");
  if (added === null || rewriter.known.maximum(inputOf(sum)) > mask) return null;
  const subtracted = -added & mask;
  const bound = predicate === "ult" ? word : word + 1;
  if (mask + 1 - subtracted >= bound) {
    return rewriter.compare(predicate, rewriter.binary("add", inputOf(sum), -subtracted), word);
  }
  if (isEquality(predicate)) return rewriter.compare(predicate, inputOf(sum), (word + subtracted) & mask);
  // The values that fail are then the ones that do not wrap.
  const failing = rewriter.binary("add", inputOf(sum), -((subtracted + bound) & mask));
  return rewriter.compare(predicate === "ult" ? "uge" : "ult", failing, mask + 1 - bound);
}

const stricter: Readonly<Partial<Record<IntegerPredicate, IntegerPredicate>>> = {
  ule: "ult",
  sle: "slt",
  uge: "ugt",
  sge: "sgt",
};

function compareWithConstant(test: IntegerPredicate, value: Value, word: number, rewriter: Rewriter): Value | null {
  // The ends of the range were decided already, so the constant does not wrap.
  const strict = stricter[test];
  if (strict) return rewriter.compare(strict, value, strict === "ult" || strict === "slt" ? word + 1 : word - 1);
  if (test === "ult" && word === 1) return rewriter.compare("eq", value, 0);
  if (test === "ugt" && word === 0) return rewriter.compare("ne", value, 0);
  if (isSigned(test) && word >= 0 && rewriter.known.isNonNegative(value)) {
    return rewriter.compare(test === "slt" ? "ult" : "ugt", value, word);
  }
  const isSignTest = (test === "slt" && word === 0) || (test === "sgt" && word === -1);
  if (isSignTest && matchSole(value, "ashr")) return rewriter.compare(test, inputOf(value), word);
  return (
    compareChoice(test, value, word, rewriter) ??
    (isSigned(test) ? null : dropWrappingMask(test, value, word, rewriter)) ??
    (isEquality(test) ? simplifyEquality(test, value, word, rewriter) : null)
  );
}

export function simplifyCompare(compare: Instruction, rewriter: Rewriter): Value | null {
  const predicate = compare.predicate as IntegerPredicate;
  const [left, right] = compare.operands;
  const { known } = rewriter;
  if (left.kind === "integer") return rewriter.compare(swapPredicate(predicate), right, left);
  const outcome = decide(predicate, rangeOfBits(left, known), rangeOfBits(right, known));
  if (outcome !== null) return booleanConstant(outcome);
  if (isEquality(predicate) && (known.zeros(left) & known.ones(right)) | (known.ones(left) & known.zeros(right))) {
    return booleanConstant(predicate === "ne");
  }
  if (right.kind === "integer") return compareWithConstant(predicate, left, right.word, rewriter);
  if (!isEquality(predicate)) return null;
  const masked = matchSole(left, "and");
  if (masked?.operands.includes(right)) {
    const missing = rewriter.binary("xor", masked.operands[masked.operands[0] === right ? 1 : 0], -1);
    return rewriter.compare(predicate, rewriter.binary("and", right, missing), 0);
  }
  const leftSum = matchSole(left, "add");
  if (leftSum !== null && leftSum.operands[0] === right) return rewriter.compare(predicate, leftSum.operands[1], 0);
  if (leftSum === null || leftSum.operands[0] !== asNode(right, "add")?.operands[0]) return null;
  return rewriter.compare(predicate, leftSum.operands[1], (right as Instruction).operands[1]);
}
