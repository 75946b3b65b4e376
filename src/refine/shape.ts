/**
 * Trades the canonical forms of LLVM and of simplify.ts for those with the shortest Thumb code. Needs legal IR, and
 * nothing may simplify after it.
 *
 *     icmp ult %x, 256            =>       icmp ule %x, 255
 *     or (shl %i, 1), 1           =>       add (shl %i, 1), 1
 */
import { Flag, type Instruction, type IntegerPredicate, type Value } from "../ir/instruction.js";
import { asNode, constantOperand, inputOf } from "../ir/match.js";
import type { IrFunction } from "../ir/module.js";
import { isEquality } from "../ir/predicates.js";
import { i32 } from "../ir/types.js";
import { foldInstruction } from "../opt/fold.js";
import type { PassContext } from "../opt/pass.js";
import { isLowMask, isPowerOfTwo, isRun, lowMask, trailingZeros } from "../support/bits.js";
import { Feature, has } from "../target/target.js";
import { addBytes, compareBytes, operationBytes } from "./costs.js";
import { cheapestWord } from "./demanded-bits.js";
import { hasOneUse, Rewriter } from "./words/rewriter.js";

// biome-ignore format: a table
const looser: Readonly<Partial<Record<IntegerPredicate, readonly [IntegerPredicate, number, number]>>> = {
  // The other predicate, what it adds to the constant, and the constant for which that would wrap.
  ult: ["ule", -1, 0], ugt: ["uge", 1, -1], slt: ["sle", -1, 1 << 31], sgt: ["sge", 1, ~(1 << 31)],
};

function shapeCompare(compare: Instruction, rewriter: Rewriter): Value | null {
  const [value, bound] = compare.operands;
  const other = looser[compare.predicate as IntegerPredicate];
  if (bound.kind !== "integer" || other === undefined) return null;
  const { target } = rewriter;
  const [predicate, step, end] = other;
  const { word } = bound;
  const moved = (word + step) | 0;
  if (word === end) return null;
  const isCheaper = moved === 0 || compareBytes(target, moved) < compareBytes(target, word);
  return isCheaper ? rewriter.compare(predicate, value, moved) : null;
}

/** A value that is zero exactly when this one is, with a shift in place of each mask; or null if there is none. */
function shiftedForZeroTest(value: Value, rewriter: Rewriter, depth: number): Value | null {
  if (!hasOneUse(value)) return null;
  const mask = constantOperand(value, "and");
  if (mask !== null && operationBytes(rewriter.target, "and", mask) > 2) {
    if (isLowMask(mask)) return rewriter.binary("shl", inputOf(value), Math.clz32(mask));
    return isLowMask(~mask) ? rewriter.binary("lshr", inputOf(value), trailingZeros(mask)) : null;
  }
  const union = depth > 0 ? asNode(value, "or") : null;
  if (union === null) return null;
  const [left, right] = union.operands.map((part) => shiftedForZeroTest(part, rewriter, depth - 1));
  return (left ?? right) && rewriter.binary("or", left ?? union.operands[0], right ?? union.operands[1]);
}

/** Bits that a compare ignores can be shifted out instead of masked. */
function shapeEquality(compare: Instruction, rewriter: Rewriter): Value | null {
  const [value, other] = compare.operands;
  const predicate = compare.predicate as IntegerPredicate;
  if (other.kind !== "integer") return null;
  const mask = constantOperand(value, "and");
  if (other.word === 0) {
    // Selection does better with a lone mask under a branch, and with a lone bit.
    const isBranch = compare.users.every(({ op }) => op === "br" || op === "select");
    const shifted = mask !== null && (isBranch || isPowerOfTwo(mask)) ? null : shiftedForZeroTest(value, rewriter, 2);
    return shifted && rewriter.compare(predicate, shifted, 0);
  }
  if (mask === null || !hasOneUse(value) || (other.word & ~mask) !== 0) return null;
  const { target, known } = rewriter;
  const source = inputOf(value);
  const amount = trailingZeros(mask);
  const maskedBytes = operationBytes(target, "and", mask) + compareBytes(target, other.word);
  const word = other.word >>> amount;
  if (
    amount > 0 &&
    (mask | known.zeros(source) | lowMask(amount)) === -1 &&
    2 + compareBytes(target, word) < maskedBytes
  ) {
    return rewriter.compare(predicate, rewriter.binary("lshr", source, amount), word);
  }
  if (!isRun(mask) || amount === 0 || 4 + compareBytes(target, word) >= maskedBytes) return null;
  return rewriter.compare(
    predicate,
    rewriter.binary("and", rewriter.binary("lshr", source, amount), mask >>> amount),
    word,
  );
}

/** What `value op word` adds to the value, if the bits involved are known; otherwise null. */
function addedBy(instruction: Instruction, word: number, { known }: Rewriter): number | null {
  const [value] = instruction.operands;
  const changed = instruction.op === "and" ? ~word : word;
  if ((changed & ~(known.zeros(value) | known.ones(value))) !== 0) return null;
  const set = instruction.op === "and" ? 0 : changed & known.zeros(value);
  const cleared = instruction.op === "or" ? 0 : changed & known.ones(value);
  return (set - cleared) | 0;
}

function shapeLogic(instruction: Instruction, rewriter: Rewriter): Value | null {
  const { op, operands } = instruction;
  const [left, right] = operands;
  const { known, target } = rewriter;
  if (right.kind !== "integer") {
    // Only add has a 16-bit form that keeps both operands. A masked operand may make a bfi, which is better still.
    const isDisjoint = (instruction.flags & Flag.disjoint) !== 0;
    const mayInsert =
      has(target, Feature.thumb2) && (constantOperand(left, "and") ?? constantOperand(right, "and")) !== null;
    return op === "or" && isDisjoint && !mayInsert ? rewriter.binary("add", left, right) : null;
  }
  const added = addedBy(instruction, right.word, rewriter);
  if (added !== null && addBytes(target, added) < operationBytes(target, op, right.word)) {
    return rewriter.binary("add", left, added);
  }
  if (op === "xor") return null;
  const matters = ~(op === "and" ? known.zeros(left) : known.ones(left));
  const word = cheapestWord(right.word, matters, (candidate) => operationBytes(target, op, candidate));
  return word === right.word ? null : rewriter.binary(op, left, word);
}

function shapeInstruction(instruction: Instruction, rewriter: Rewriter): Value | null {
  const { op } = instruction;
  const folded = foldInstruction(instruction);
  if (folded !== null) return folded;
  if (op === "icmp") return (isEquality(instruction.predicate) ? shapeEquality : shapeCompare)(instruction, rewriter);
  return instruction.type === i32 && (op === "and" || op === "or" || op === "xor")
    ? shapeLogic(instruction, rewriter)
    : null;
}

export function shapeForThumb(subject: IrFunction, { target }: PassContext): boolean {
  return new Rewriter(subject, target, shapeInstruction).run();
}
