/** Removes instructions whose results nothing reads, and brings liveness and flag effects up to date. */
import type { MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { assignFlagEffects, computeLiveness } from "../machine/liveness.js";
import { liveBefore, STACK, writeSet } from "../machine/register-set.js";

function isRemovable({ opcode, isVolatile }: MachineInstruction): boolean {
  return !opcode.hasSideEffects && !opcode.stores && !isVolatile;
}

export function removeDeadInstructions(machine: MachineFunction): void {
  for (let isStale = true; isStale; ) {
    computeLiveness(machine);
    isStale = false;
    const { blocks } = machine;
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      const { instructions } = block;
      let live = block.liveOut;
      let kept = instructions.length;
      for (let at = instructions.length - 1; at >= 0; at--) {
        const instruction = instructions[at];
        const isDead = (writeSet(instruction) & (live | STACK)) === 0 && isRemovable(instruction);
        if (isDead || instruction.source?.kind === "undefined") continue;
        live = liveBefore(instruction, live);
        instructions[--kept] = instruction;
      }
      if (kept > 0) instructions.splice(0, kept);
      isStale ||= (block.liveIn & ~live & ~STACK) !== 0 && kept > 0 && index > 0;
      assignFlagEffects(instructions, block.liveOut);
    }
  }
}
