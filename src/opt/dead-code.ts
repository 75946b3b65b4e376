/**
 * Removes instructions that no side effect depends on, cycles of phis included. Serves ordinary and legal IR.
 *
 *     %i = phi [0, %entry], [%next, %loop]      =>      (nothing)
 *     %next = add %i, 1
 */
import { hasSideEffects } from "../ir/effects.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { uint8s } from "../support/slab.js";

export function removeDeadCode(subject: IrFunction): boolean {
  const { blocks } = subject;
  const live = uint8s(subject.valueCount);
  const pending: Instruction[] = [];
  const doubtful: Instruction[] = [];
  for (let index = 0; index < blocks.length; index++) {
    for (let at = blocks[index].last; at !== null; at = at.previous) {
      if (hasSideEffects(at)) {
        live[at.id] = 1;
        pending.push(at);
      } else doubtful.push(at);
    }
  }
  for (let user = pending.pop(); user !== undefined; user = pending.pop()) {
    const { operands } = user;
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      if (operand.kind !== "instruction" || live[operand.id] === 1) continue;
      live[operand.id] = 1;
      pending.push(operand);
    }
  }
  const dead = doubtful.filter(({ id }) => live[id] === 0);
  for (const instruction of dead) instruction.erase();
  return dead.length > 0;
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
