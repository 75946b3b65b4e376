/** Nothing may come between an exclusive load in inline assembly and its store. */
import { isInlineAssembly, isPure } from "../../ir/effects.js";
import type { Instruction } from "../../ir/instruction.js";

/** Enough to clear some bits and set others. */
const MAX_STEPS = 3;
const exclusiveLoad = /\b(ldr|lda)ex/i;
const exclusiveStore = /\b(str|stl)ex/i;

function hasAssembly(instruction: Instruction | null, pattern: RegExp): boolean {
  if (instruction === null || !isInlineAssembly(instruction)) return false;
  const [callee] = instruction.operands;
  return callee.kind === "assembly" && pattern.test(callee.text);
}

/** The first instruction in that direction that is not plain arithmetic, if it is near. */
function pastArithmetic(start: Instruction, direction: "next" | "previous"): Instruction | null {
  let at = start[direction];
  for (let steps = 0; at !== null && at.op !== "call" && isPure(at); at = at[direction]) {
    if (++steps > MAX_STEPS) return null;
  }
  return at;
}

/** An exclusive load whose store does not follow after a little arithmetic, so that any code may lie between. */
export function isOpenExclusiveLoad(instruction: Instruction): boolean {
  return hasAssembly(instruction, exclusiveLoad) && !hasAssembly(pastArithmetic(instruction, "next"), exclusiveStore);
}

/** It may be part of that arithmetic, and so stays where it is. */
export function followsExclusiveLoad(instruction: Instruction): boolean {
  return hasAssembly(pastArithmetic(instruction, "previous"), exclusiveLoad);
}
