/** Liveness of physical registers and of each flag, after allocation. */
import { Condition } from "../isa/instruction.js";
import { int32s } from "../support/slab.js";
import type { MachineBlock, MachineFunction } from "./function.js";
import type { MachineInstruction } from "./instruction.js";
import { ALL_FLAGS, flagsAtRisk, flagsRead, flagsWritten, liveBefore, OTHER_FLOATS, STACK } from "./register-set.js";

const { al } = Condition;
const ALWAYS_LIVE = STACK | OTHER_FLOATS;

/** Fills in each block's `liveIn` and `liveOut`. Blocks in reverse postorder converge soonest. */
export function computeLiveness({ blocks }: MachineFunction): void {
  // By block: what is live on entry if nothing is live on exit, and if everything is.
  const least = int32s(blocks.length);
  const most = int32s(blocks.length);
  for (let index = 0; index < blocks.length; index++) {
    const { instructions } = blocks[index];
    let fewest = 0;
    let all = ~(1 << 31);
    for (let at = instructions.length - 1; at >= 0; at--) {
      fewest = liveBefore(instructions[at], fewest);
      all = liveBefore(instructions[at], all);
    }
    least[index] = fewest;
    most[index] = all;
    blocks[index].liveIn = fewest;
  }
  for (let changed = true; changed; ) {
    changed = false;
    for (let index = blocks.length - 1; index >= 0; index--) {
      const block = blocks[index];
      const { successors } = block;
      let live = ALWAYS_LIVE;
      for (let at = 0; at < successors.length; at++) live |= successors[at].liveIn;
      block.liveOut = live;
      live = least[index] | (live & most[index]);
      if (live !== block.liveIn) changed = true;
      block.liveIn = live;
    }
  }
}

/** What is live after each instruction of the block. */
export function liveAfterEach({ instructions, liveOut }: Pick<MachineBlock, "instructions" | "liveOut">): number[] {
  const liveAfter = new Array<number>(instructions.length);
  let live = liveOut;
  for (let at = instructions.length - 1; at >= 0; at--) {
    liveAfter[at] = live;
    live = liveBefore(instructions[at], live) | ALWAYS_LIVE;
  }
  return liveAfter;
}

/**
 * Marks each instruction that must leave the flags alone, and frees those whose flags nothing reads any more.
 * It looks at flags only, so it also serves before allocation.
 */
export function assignFlagEffects(instructions: readonly MachineInstruction[], liveOut: number): void {
  let live = liveOut & ALL_FLAGS;
  for (let at = instructions.length - 1; at >= 0; at--) {
    const instruction = instructions[at];
    const { opcode } = instruction;
    const isNeeded = live !== 0 && (live & flagsAtRisk(instruction)) !== 0;
    if (!isNeeded) instruction.flags = "either";
    else if (instruction.flags !== "set") instruction.flags = "keep";
    if (isNeeded) live &= ~flagsWritten(instruction);
    if (instruction.condition !== al || opcode.readsFlags !== 0 || opcode.kind === "return")
      live |= flagsRead(instruction);
  }
}
