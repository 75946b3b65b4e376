/** Firmware may test at run time whether the FPU is on. No floating point may move ahead of such a test. */
import type { Block } from "../ir/block.js";
import { hasSideEffects } from "../ir/effects.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { Type } from "../ir/types.js";
import { Feature, has, type Target } from "../target/target.js";

const arithmetic = /^(f(add|sub|mul|div|cmp)|fpto[su]i)$/;

function isFloat({ type }: Value): boolean {
  return type.kind === "float";
}

export function touchesFloats(instruction: Instruction): boolean {
  return isFloat(instruction) || instruction.operands.some(isFloat);
}

/** Unlike doubles, which are mostly calls. */
export function runsOnFpu({ type, operands }: Instruction, target: Target): boolean {
  const isSingle = (each: Type): boolean => each.kind === "float" && each.bits === 32;
  return has(target, Feature.singleFloat) && (isSingle(type) || operands.some((operand) => isSingle(operand.type)));
}

/** False if there is no FPU, or if the block has computed with it since anything could have turned it off. */
export function mayEndWithFpuOff({ terminator }: Block, target: Target): boolean {
  if (!has(target, Feature.singleFloat)) return false;
  for (let at = terminator.previous; at !== null && !hasSideEffects(at); at = at.previous) {
    if (arithmetic.test(at.op) && at.operands[0].type.bits === 32) return false;
  }
  return true;
}
