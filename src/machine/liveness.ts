/** Liveness of physical registers and of each flag, after allocation. */
import type { MachineBlock, MachineFunction } from "./function.js";
import type { MachineInstruction } from "./instruction.js";
import {
  ALL_FLAGS,
  flagsAtRisk,
  flagsRead,
  flagsWritten,
  killedSet,
  liveBefore,
  OTHER_FLOATS,
  readSet,
  STACK,
} from "./register-set.js";

const ALWAYS_LIVE = STACK | OTHER_FLOATS;

/** Fills in each block's `liveIn` and `liveOut`. Blocks in reverse postorder converge soonest. */
export function computeLiveness({ blocks }: MachineFunction): void {
  const exposed: number[] = [];
  const passed: number[] = [];
  for (const block of blocks) {
    const { instructions } = block;
    let read = 0;
    let killed = 0;
    for (let at = instructions.length - 1; at >= 0; at--) {
      const killedHere = killedSet(instructions[at]);
      read = (read & ~killedHere) | readSet(instructions[at]);
      killed |= killedHere;
    }
    exposed.push(read);
    passed.push(~killed);
    block.liveIn = read;
  }
  for (let changed = true; changed; ) {
    changed = false;
    for (let index = blocks.length - 1; index >= 0; index--) {
      const block = blocks[index];
      let live = ALWAYS_LIVE;
      for (const next of block.successors) live |= next.liveIn;
      block.liveOut = live;
      live = exposed[index] | (live & passed[index]);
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
    const isNeeded = live !== 0 && (live & flagsAtRisk(instruction)) !== 0;
    if (!isNeeded) instruction.flags = "either";
    else if (instruction.flags !== "set") instruction.flags = "keep";
    live = (live & ~flagsWritten(instruction)) | flagsRead(instruction);
  }
}
