/**
 * Removes instructions that no side effect depends on, cycles of phis included. Serves ordinary and legal IR.
 *
 *     %i = phi [0, %entry], [%next, %loop]      =>      (nothing)
 *     %next = add %i, 1
 */
import { hasSideEffects } from "../ir/effects.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";

export function removeDeadCode(subject: IrFunction): boolean {
  const live = new Uint8Array(subject.valueCount);
  const pending: Instruction[] = [];
  for (const block of subject.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if (!hasSideEffects(at)) continue;
      live[at.id] = 1;
      pending.push(at);
    }
  }
  for (let user = pending.pop(); user !== undefined; user = pending.pop()) {
    for (const operand of user.operands) {
      if (operand.kind !== "instruction" || live[operand.id] === 1) continue;
      live[operand.id] = 1;
      pending.push(operand);
    }
  }
  let changed = false;
  for (const block of subject.blocks) {
    for (let at = block.last; at !== null; ) {
      const { previous } = at;
      if (live[at.id] === 0) {
        at.erase();
        changed = true;
      }
      at = previous;
    }
  }
  return changed;
}

/** Erases a value if nothing needs it, then whatever only it needed. */
export function eraseIfDead(value: Value): void {
  if (value.kind !== "instruction" || value.users.length > 0) return;
  const pending: Value[] = [value];
  for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
    if (at.kind !== "instruction" || !at.placed || at.users.length > 0 || hasSideEffects(at)) continue;
    for (const operand of at.operands) pending.push(operand);
    at.erase();
  }
}
