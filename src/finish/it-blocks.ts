/**
 * Turns short branches into IT blocks where that is smaller, which is mostly where it saves the jump over an else.
 *
 *     bne 1f; adds r0, #1; b 2f; 1: subs r0, #1; 2:   =>   ite eq; addeq r0, #1; subne r0, #1
 */
import { Condition } from "../isa/instruction.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { ALL_FLAGS, flagsWritten, STACK, writeSet } from "../machine/register-set.js";
import { bytesOf } from "../machine/size.js";
import { concatenated } from "../support/lists.js";
import { SP } from "../target/registers.js";
import { Feature, has, type Target } from "../target/target.js";
import { endWithJump } from "./tidy.js";

const IT_LENGTH = 4;
const MAX_FORCED = 16;

/** The arm's instructions under the condition, or null if one cannot be predicated. */
function predicated(arm: MachineBlock, condition: number, liveOtherwise: number): MachineInstruction[] | null {
  if (arm.predecessors.length > 1 || arm.isPinned || arm.terminator.opcode.kind !== "jump") return null;
  const body = arm.instructions.slice(0, -1);
  // Layout may rewrite a literal's load, so it runs either way, if its register is free.
  const runsAlways = (each: MachineInstruction): boolean =>
    each.opcode.kind === "literal" && each.operands[0] < SP && !(writeSet(each) & liveOtherwise);
  const isFit = (each: MachineInstruction): boolean =>
    each.opcode.kind === "plain" &&
    each.condition === Condition.al &&
    !each.opcode.hasSideEffects &&
    !flagsWritten(each) &&
    !(writeSet(each) & STACK);
  if (!body.every((each) => isFit(each) || runsAlways(each))) return null;
  return body.map((each) =>
    runsAlways(each) ? each : Object.assign(each.with(each.operands), { condition, flags: "keep" as const }),
  );
}

function totalBytes(instructions: readonly MachineInstruction[], target: Target): number {
  return instructions.reduce((sum, each) => sum + bytesOf(each, target), 0);
}

/** Whether the fork's compare would vanish into a cbz. */
function testsZero({ instructions, terminator, liveOut }: MachineBlock): boolean {
  const compare = instructions.at(-2);
  const isEquality = terminator.condition <= Condition.ne && !(liveOut & ALL_FLAGS);
  return isEquality && compare?.name === "cmp.i" && compare.operands[0] < 8 && compare.operands[1] === 0;
}

function convert(fork: MachineBlock, isForced: boolean, target: Target): boolean {
  const first = fork.successors[0];
  const second = fork.successors[1];
  const join = first.successors[0] === second ? second : second.successors[0] === first ? first : first.successors[0];
  const arms = fork.successors.filter((arm) => arm !== join);
  if (join === undefined || arms.some((arm) => arm.successors[0] !== join || arm.instructions.length > MAX_FORCED))
    return false;
  const bodies = arms.map((arm) =>
    predicated(
      arm,
      fork.terminator.condition ^ (arm === first ? 0 : 1),
      (arm === first ? second : first).liveIn | join.liveIn,
    ),
  );
  if (bodies.includes(null)) return false;
  const body = concatenated(bodies.filter((each) => each !== null));
  const before = arms.reduce((sum, arm) => sum + totalBytes(arm.instructions, target), testsZero(fork) ? -2 : 0);
  const after =
    totalBytes(body, target) +
    2 * (Math.ceil(body.length / IT_LENGTH) + body.filter(({ condition }) => condition === Condition.al).length);
  if (after === Infinity || (after >= before && !isForced)) return false;
  fork.instructions.splice(-1, 0, ...body);
  endWithJump(fork, join);
  return true;
}

/** Needs liveness and real instructions. Returns whether it left blocks for `tidyBlocks`. */
export function formItBlocks({ blocks, target }: MachineFunction, isForced: boolean): boolean {
  if (!has(target, Feature.thumb2)) return false;
  return (
    blocks.filter((fork) => fork.terminator.opcode.kind === "branch" && convert(fork, isForced, target)).length > 0
  );
}
