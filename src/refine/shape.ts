/**
 * Trades the canonical forms of LLVM and of simplify.ts for those with the shortest Thumb code. Needs legal IR, and
 * nothing may simplify after it.
 *
 *     icmp ult %x, 256            =>       icmp ule %x, 255
 *     or (shl %i, 1), 1           =>       add (shl %i, 1), 1
 */
import { Flag, type Instruction, type IntegerPredicate, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { i32 } from "../ir/types.js";
import { foldInstruction } from "../opt/fold.js";
import type { PassContext } from "../opt/pass.js";
import { isPowerOfTwo, trailingZeros } from "../support/bits.js";
import { Feature, has } from "../target/target.js";
import { addBytes, compareBytes, constantBytes, operationBytes } from "./costs.js";
import { cheapestWord } from "./demanded-bits.js";
import { constantOf, Rewriter } from "./words/rewriter.js";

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
  const bytes = compareBytes(target, word);
  const movedBytes = compareBytes(target, moved);
  const limit = step < 0 ? word : moved;
  if (predicate[0] === "u" && isPowerOfTwo(limit) && Math.min(bytes, movedBytes) > 2) {
    return rewriter.compare(step < 0 ? "eq" : "ne", rewriter.binary("lshr", value, trailingZeros(limit)), 0);
  }
  return movedBytes < bytes || moved === 0 ? rewriter.compare(predicate, value, moved) : null;
}

/** What `value op word` adds to the value, if the bits involved are known; otherwise null. */
function addedBy(instruction: Instruction, word: number, { known }: Rewriter): number | null {
  const [value] = instruction.operands;
  const changed = instruction.op === "and" ? ~word : word;
  if (instruction.op === "or" && instruction.flags & Flag.disjoint) return word;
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
    const isDisjoint = instruction.flags & Flag.disjoint || (known.zeros(left) | known.zeros(right)) === -1;
    const mayInsert = has(target, Feature.thumb2) && (constantOf(left, "and") ?? constantOf(right, "and")) !== null;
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

/** A multiplication by a byte takes four bytes, as do a shift and an add; but only Thumb-2 needs no spare register. */
function shapeProduct({ operands: [value, factor], users }: Instruction, rewriter: Rewriter): Value | null {
  if (factor.kind !== "integer") return null;
  const { word } = factor;
  const { target } = rewriter;
  const mayAccumulate = users.length === 1 && (users[0].op === "add" || users[0].op === "sub");
  if (constantBytes(target, word) === 2 && (mayAccumulate || !has(target, Feature.thumb2))) return null;
  const shifted = (power: number): Value => rewriter.binary("shl", value, trailingZeros(power));
  if (isPowerOfTwo((word - 1) | 0)) return rewriter.binary("add", value, shifted(word - 1));
  if (isPowerOfTwo((word + 1) | 0)) return rewriter.binary("sub", shifted(word + 1), value);
  if (isPowerOfTwo((1 - word) | 0)) return rewriter.binary("sub", value, shifted(1 - word));
  return isPowerOfTwo(-word | 0) ? rewriter.binary("sub", 0, shifted(-word)) : null;
}

function shapeInstruction(instruction: Instruction, rewriter: Rewriter): Value | null {
  const { op } = instruction;
  const folded = foldInstruction(instruction);
  if (folded !== null) return folded;
  if (op === "icmp") return shapeCompare(instruction, rewriter);
  if (op === "mul") return shapeProduct(instruction, rewriter);
  return instruction.type === i32 && (op === "and" || op === "or" || op === "xor")
    ? shapeLogic(instruction, rewriter)
    : null;
}

export function shapeForThumb(subject: IrFunction, { target }: PassContext): boolean {
  return new Rewriter(subject, target, shapeInstruction).run();
}
