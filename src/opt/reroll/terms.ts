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

/** Whether it is only a part of larger trees of its own operation. */
export function isInterior(instruction: Instruction): boolean {
  const { op, users, block } = instruction;
  return (
    isAssociative(instruction) && users.length > 0 && users.every((user) => user.op === op && user.block === block)
  );
}

/** The operands; for a commutative tree, its leaves. LLVM shapes each copy of a tree differently. */
function flatten(root: Instruction): Value[] {
  const terms = root.operands.slice();
  for (let at = 0; isAssociative(root) && at < terms.length && terms.length < MAX_TERMS; ) {
    const term = terms[at];
    if (term.kind === "instruction" && term.op === root.op && term.block === root.block && isInterior(term)) {
      terms.splice(at, 1, ...term.operands);
    } else at++;
  }
  return terms;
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
  private readonly effectsBefore: number[] = [];

  constructor(readonly block: Block) {
    this.instructions = block.instructions().filter((at) => at.op !== "phi" && at !== block.last);
    for (const [position, instruction] of this.instructions.entries()) {
      this.positions.set(instruction, position);
      this.effectsBefore.push(this.effects.length);
      if (hasSideEffects(instruction)) this.effects.push(instruction);
    }
  }

  termsOf(root: Instruction): readonly Value[] {
    const terms = this.terms.get(root) ?? flatten(root);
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
