/** What follows a change across functions: constants flow on, and the branches and code that they settle go. */
import { isOrdered } from "../../ir/effects.js";
import type { Instruction, Value } from "../../ir/instruction.js";
import { isInNamedSection } from "../../ir/internalize.js";
import { splitAddress } from "../../ir/memory.js";
import type { IrFunction } from "../../ir/module.js";
import { removeDeadCode } from "../dead-code.js";
import { foldConstants } from "../fold.js";
import { isWanted, type PassContext } from "../pass.js";
import { promoteAllocas } from "../promote-allocas.js";
import { instructionsOf } from "../similar/estimate.js";
import { isInsideComdat } from "../similar/safety.js";
import { tidyControlFlow } from "../simplify-cfg.js";
import { constantAt } from "./contents.js";

const MAX_ROUNDS = 4;

/** What a load is sure to give. A constant in a named section may be patched after linking, as a serial number is. */
export function loadedConstant(load: Instruction): Value | null {
  if (load.op !== "load" || isOrdered(load)) return null;
  const { base, offsetBytes } = splitAddress(load.operands[0]);
  if (base?.kind !== "variable" || !base.isConstant || base.initializer === null) return null;
  if (base.isReplaceable || base.externallyInitialized || isInNamedSection(base)) return null;
  const value = constantAt(base.initializer, offsetBytes, load.type);
  return value !== null && isInsideComdat(value) ? null : value;
}

function foldLoads(subject: IrFunction): boolean {
  let changed = false;
  for (const instruction of instructionsOf(subject)) {
    const value = loadedConstant(instruction);
    if (value === null) continue;
    instruction.replaceWith(value);
    changed = true;
  }
  return changed;
}

export function cleanUp(subject: IrFunction, context: PassContext): void {
  // The function may be a trial copy, which `--bisect` must not count.
  if (isWanted(promoteAllocas, context)) promoteAllocas.run(subject, { ...context, permit: () => true });
  for (let round = 0; round < MAX_ROUNDS; round++) {
    foldConstants(subject);
    const hasLoaded = foldLoads(subject);
    const hasTidied = tidyControlFlow(subject);
    if (!removeDeadCode(subject) && !hasLoaded && !hasTidied) return;
  }
}
