/**
 * Keeps a loop variable and its next value from being needed at the same time, which would cost a register and a move
 * on every trip. Runs after scheduling. Needs legal IR.
 *
 *     %next = add %p, 1;  %c = load %p     =>     %c = load %p;  %next = add %p, 1
 */
import { Builder } from "../../ir/builder.js";
import { isPure } from "../../ir/effects.js";
import type { Instruction, Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { isInBundle, SCAN_LIMIT } from "../../ir/motion.js";
import type { RefineContext, RefinePass } from "../choices.js";
import { isAddressOf } from "../costs.js";
import { isFolded, registersReadBy } from "../liveness.js";

/** The last instruction after `next` that reads `phi`, if nothing needs `next` before it. */
function lastReader(phi: Instruction, next: Instruction): Instruction | null {
  let reader: Instruction | null = null;
  let at = next.next;
  for (let count = 0; at !== null && at !== at.block.last && count < SCAN_LIMIT; count++, at = at.next) {
    if (at.operands.includes(next)) break;
    if (!isFolded(at) && at.type.kind !== "struct" && registersReadBy(at).includes(phi)) reader = at;
  }
  return reader;
}

/** Selection would fold the step into these accesses, and so keep the old value too. */
function pinAddresses(next: Instruction): boolean {
  const accesses = next.users.filter((user) => isAddressOf(user, next));
  if (next.op !== "add" || next.operands[1].kind !== "integer" || accesses.length === 0) return false;
  const pinned = new Builder(next.block, next.next).emit("freeze", next.type, [next]);
  for (const access of accesses) access.setOperand(access.operands.length - 1, pinned);
  return true;
}

function isStepOf(phi: Instruction, value: Value): value is Instruction {
  return (
    value.kind === "instruction" &&
    value.operands.includes(phi) &&
    isPure(value) &&
    !isInBundle(value) &&
    value.op !== "call"
  );
}

function run(subject: IrFunction, context: RefineContext): boolean {
  let changed = false;
  for (const block of subject.blocks) {
    for (let phi = block.first; phi?.op === "phi"; phi = phi.next) {
      for (const next of phi.operands) {
        if (!isStepOf(phi, next) || !context.permit(advanceLast.name, subject)) continue;
        const reader = lastReader(phi, next);
        if (reader !== null) next.block.insert(next, reader.next);
        if (pinAddresses(next) || reader !== null) changed = true;
      }
    }
  }
  return changed;
}

export const advanceLast: RefinePass = { name: "advance-last", effort: "normal", run };
