/** Which instructions may be moved, copied or merged, and the moves that several passes make. */
import type { Block } from "./block.js";
import { callAttribute, hasSideEffects, isInlineAssembly, isPure, mayReadMemory, mayWriteMemory } from "./effects.js";
import { Flag, type Instruction, type Value } from "./instruction.js";

/** How far any search along a block goes, which keeps the passes linear. */
export const SCAN_LIMIT = 32;
/** Without a limit, each select in a chain would move all the ones before it. */
const MAX_DEFERRED = 64;

const PINNING_ATTRIBUTES = ["nomerge", "noduplicate", "convergent", "returns_twice"];

/** Whether it may be copied, or made one with its like. What changes sp or hangs on it stays where it is. */
export function isShareable(instruction: Instruction): boolean {
  const { op, detail } = instruction;
  if (op === "call") {
    if (isInlineAssembly(instruction) || instruction.flags & Flag.musttail) return false;
    if (detail?.kind !== "call" || (detail.signature?.stackBytes ?? 0) > 0) return false;
    return PINNING_ATTRIBUTES.every((name) => callAttribute(instruction, name) === undefined);
  }
  return op === "load" || op === "store" || op === "phi" || isPure(instruction);
}

/** An operation with several results and the `extractvalue`s after it cannot be parted. */
export function isInBundle({ op, type }: Instruction): boolean {
  return op === "extractvalue" || type.kind === "struct";
}

export function conflicts(first: Instruction, second: Instruction): boolean {
  if (hasSideEffects(first) && hasSideEffects(second)) return true;
  return (mayWriteMemory(first) && mayReadMemory(second)) || (mayReadMemory(first) && mayWriteMemory(second));
}

/** Whether effects allow it to move down its block to just before `point`. Its users are the caller's concern. */
export function canDelay(instruction: Instruction, point: Instruction): boolean {
  if (instruction.op === "phi" || isInBundle(instruction) || !isShareable(instruction)) return false;
  if (isPure(instruction)) return true;
  let at = instruction.next;
  for (let count = 0; at !== point; count++, at = at.next) {
    if (at === null || count === SCAN_LIMIT || conflicts(instruction, at)) return false;
  }
  return true;
}

/** Whether a value is made in the block of `point` for one user alone, and could be made later or not at all. */
export function isDeferrable(value: Value, point: Instruction): value is Instruction {
  if (value.kind !== "instruction" || value.block !== point.block || value.users.length !== 1) return false;
  return !hasSideEffects(value) && canDelay(value, point);
}

/** Moves whatever is computed before `point` only to give `value` to the top of `into`, a new block after `point`. */
export function deferInto(value: Value, point: Instruction, into: Block): void {
  const pending = [value];
  for (let at = pending.pop(), left = MAX_DEFERRED; at !== undefined && left > 0; at = pending.pop()) {
    if (!isDeferrable(at, point)) continue;
    left--;
    into.insert(at, into.first);
    for (const operand of at.operands) pending.push(operand);
  }
}
