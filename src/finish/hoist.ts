/**
 * Moves instructions above a branch: those that both sides start with, and whole short blocks that do no harm on the
 * other side, whose jump then goes.
 *
 *     cmp r1, #0; bne 1f; movs r0, #0; b 2f; 1:   =>   movs r0, #0; cmp r1, #0; beq 2f
 */
import { areIndependent, isHarmless, sparesFlags } from "../machine/dependence.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { ALL_FLAGS, flagsRead, flagsWritten, liveBefore, readSet, writeSet } from "../machine/register-set.js";
import type { Target } from "../target/target.js";

const MAX_SPECULATED = 3;
const MAX_LIFT_DISTANCE = 4;

/** Puts the instruction as late in the forking block as the flags allow. Returns false if there is no such place. */
function insertAboveBranch(
  instructions: MachineInstruction[],
  liveOut: number,
  moved: MachineInstruction,
  target: Target,
): boolean {
  let at = instructions.length - 1;
  if (flagsRead(moved) | flagsWritten(moved) || writeSet(moved) & readSet(instructions[at])) return false;
  for (let live = liveBefore(instructions[at], liveOut); !sparesFlags(moved, live, target); at--) {
    if (at === 0 || !areIndependent(instructions[at - 1], moved)) return false;
    live = liveBefore(instructions[at - 1], live);
  }
  instructions.splice(at, 0, moved);
  return true;
}

function liftable({ instructions }: MachineBlock): MachineInstruction[] {
  return instructions
    .slice(0, Math.min(MAX_LIFT_DISTANCE, instructions.length - 1))
    .filter(
      (each, at) =>
        !each.opcode.hasSideEffects && instructions.slice(0, at).every((earlier) => areIndependent(earlier, each)),
    );
}

function hoistCommonHead(fork: MachineBlock, target: Target): boolean {
  const [first, second] = fork.successors;
  const others = liftable(second);
  for (const instruction of liftable(first)) {
    const twin = others.find((other) => other.equals(instruction));
    if (!twin || !insertAboveBranch(fork.instructions, fork.liveOut, instruction, target)) continue;
    instruction.absorb(twin);
    first.instructions.splice(first.instructions.indexOf(instruction), 1);
    second.instructions.splice(second.instructions.indexOf(twin), 1);
    first.liveIn |= writeSet(instruction);
    second.liveIn |= writeSet(instruction);
    return true;
  }
  return false;
}

const isPrivate = ({ predecessors, isPinned }: MachineBlock): boolean => predecessors.length === 1 && !isPinned;

function speculate(fork: MachineBlock, arm: MachineBlock, other: MachineBlock, target: Target): boolean {
  const body = arm.instructions.slice(0, -1);
  if (!isPrivate(arm) || arm.terminator.opcode.kind !== "jump" || body.length > MAX_SPECULATED) return false;
  if (arm.successors[0] === other || arm.liveIn & ALL_FLAGS) return false;
  if (!body.every((each) => isHarmless(each) && (writeSet(each) & other.liveIn) === 0)) return false;
  const trial = fork.instructions.slice();
  if (!body.every((each) => insertAboveBranch(trial, fork.liveOut, each, target))) return false;
  fork.instructions = trial;
  arm.instructions = [arm.terminator];
  return true;
}

/** Needs liveness, and leaves blocks for `tidyBlocks`. */
export function hoistAboveBranches({ blocks, target }: MachineFunction): boolean {
  let changed = false;
  for (let index = blocks.length - 1; index >= 0; index--) {
    const fork = blocks[index];
    if (fork.terminator.opcode.kind !== "branch") continue;
    const [first, second] = fork.successors;
    if (isPrivate(first) && isPrivate(second)) while (hoistCommonHead(fork, target)) changed = true;
    const [shorter, longer] =
      first.instructions.length <= second.instructions.length ? [first, second] : [second, first];
    if (speculate(fork, shorter, longer, target) || speculate(fork, longer, shorter, target)) changed = true;
  }
  return changed;
}
