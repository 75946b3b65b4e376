/** One block as re-rolling sees it: sums and other commutative trees are flat, and addresses are a base and an offset. */
import type { Block } from "../../ir/block.js";
import { zeroConstant } from "../../ir/constants.js";
import { hasSideEffects, isSameOperation, mayWriteMemory } from "../../ir/effects.js";
import { type Instruction, isLocal, type Value } from "../../ir/instruction.js";
import { mayAlias, splitAddress } from "../../ir/memory.js";
import { pointerType } from "../../ir/types.js";

const MAX_TERMS = 8;
/** A load is not moved over more effects than this. */
const MAX_EFFECTS_CROSSED = 200;

export function isAssociative({ op, type }: Instruction): boolean {
  return type.kind === "integer" && (op === "add" || op === "xor" || op === "and" || op === "or" || op === "mul");
}

/** Whether it only feeds its own operation. A sum that is used twice is a running total, not a shared part. */
function feedsOwnKind(instruction: Instruction): boolean {
  const { op, users, block } = instruction;
  const isInside = users.length > 0 && users.every((user) => user.op === op && user.block === block);
  return isAssociative(instruction) && isInside && (op !== "add" || users.length === 1);
}

/** The parts of small commutative trees. A large one is a reduction, in which each step belongs to a round. */
function findInterior(instructions: readonly Instruction[]): Set<Value> {
  const interior = new Set<Value>(instructions.filter(feedsOwnKind));
  const termCounts = new Map<Value, number>();
  const partsOf = ({ operands }: Instruction): Value[] => operands.filter((operand) => interior.has(operand));
  const trees = instructions.filter(isAssociative);
  for (const node of trees) {
    termCounts.set(
      node,
      partsOf(node).reduce((count, part) => count + (termCounts.get(part) ?? 1) - 1, 2),
    );
  }
  const large = new Set<Value>(trees.filter((node) => (termCounts.get(node) ?? 0) > MAX_TERMS));
  for (const node of trees.toReversed()) {
    if (large.has(node))
      for (const part of partsOf(node)) if (part.kind === "instruction" && part.users.length === 1) large.add(part);
  }
  for (const node of large) interior.delete(node);
  return interior;
}

/** An absolute address has the null pointer as its base. */
export function splitPointer(pointer: Value): { base: Value; offsetBytes: number } {
  const { base, offsetBytes } = splitAddress(pointer);
  const number = base?.kind === "expression" && base.op === "inttoptr" ? base.operands[0] : null;
  const start = number?.kind === "integer" ? number.word : null;
  if (base !== null && start === null) return { base, offsetBytes };
  return { base: zeroConstant(pointerType), offsetBytes: (offsetBytes + (start ?? 0)) | 0 };
}

/** How alike two values are, from 0 up, looking `depth` levels down. */
export function likeness(first: Value, second: Value, depth = 2): number {
  if (first === second) return 4;
  if (first.kind !== "instruction" || second.kind !== "instruction") return isLocal(first) || isLocal(second) ? 0 : 2;
  if (first.op !== second.op) return 0;
  let score = 2;
  for (
    let at = 0;
    depth > 0 && first.op !== "phi" && at < Math.min(first.operands.length, second.operands.length);
    at++
  ) {
    score += likeness(first.operands[at], second.operands[at], depth - 1) / 2;
  }
  return score;
}

export class BlockView {
  /** Without the phis and the terminator. */
  readonly instructions: Instruction[];
  readonly effects: Instruction[] = [];
  private readonly positions = new Map<Value, number>();
  private readonly terms = new Map<Instruction, readonly Value[]>();
  private interior: Set<Value> | null = null;
  private readonly effectsBefore: number[] = [];

  constructor(readonly block: Block) {
    this.instructions = block.instructions().filter((at) => at.op !== "phi" && at !== block.last);
    for (const [position, instruction] of this.instructions.entries()) {
      this.positions.set(instruction, position);
      this.effectsBefore.push(this.effects.length);
      if (hasSideEffects(instruction)) this.effects.push(instruction);
    }
  }

  /** Whether it is only a part of larger trees of its own operation. */
  isInterior(value: Value): boolean {
    this.interior ??= findInterior(this.instructions);
    return this.interior.has(value);
  }

  /** The leaves of a commutative tree. LLVM shapes each copy of a tree differently. */
  termsOf(root: Instruction): readonly Value[] {
    const leaves = (value: Value): readonly Value[] =>
      value.kind === "instruction" && this.isInterior(value) ? this.termsOf(value) : [value];
    const terms = this.terms.get(root) ?? root.operands.flatMap(leaves);
    this.terms.set(root, terms);
    return terms;
  }

  /** Constants in a tree do not count, since a round may lack one that is zero. */
  areAlike(first: Instruction, second: Instruction): boolean {
    if (first.op === "call" && first.operands[0] !== second.operands[0]) return false;
    if (!isAssociative(first)) return isSameOperation(first, second);
    const count = (root: Instruction): number => this.termsOf(root).filter(({ kind }) => kind !== "integer").length;
    return first.op === second.op && first.type === second.type && count(first) === count(second);
  }

  /** -1 for a value from elsewhere. */
  positionOf(value: Value): number {
    return this.positions.get(value) ?? -1;
  }

  /** How many effects come before it. */
  epochOf(instruction: Instruction): number {
    return this.effectsBefore[this.positionOf(instruction)];
  }

  /** Whether a read gives the same wherever it is among the effects from `first` up to `end`. */
  isUndisturbed(read: Instruction, first: number, end: number): boolean {
    if (end - first > MAX_EFFECTS_CROSSED) return false;
    const disturbs = (effect: Instruction): boolean =>
      mayWriteMemory(effect) &&
      (effect.op !== "store" || effect.detail !== null || read.op !== "load" || mayAlias(read, effect));
    return !this.effects.slice(first, end).some(disturbs);
  }
}
