/**
 * Removes a compare when an earlier instruction, in its block or on the one path to it, can leave the same flags.
 *
 *     ands r0, r1; cmp r0, #0; beq    =>  ands r0, r1; beq
 *     mov r4, r0; cmp r0, #0; beq     =>  movs r4, r0; beq
 *     cmp r0, #5; beq; cmp r0, #4; bhi  =>  cmp r0, #5; beq; bhs
 *
 * Only N and Z describe a result: an addition may overflow, and logic leaves an old V.
 */
import { Condition } from "../isa/instruction.js";
import { areIndependent, sparesFlags } from "../machine/dependence.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import {
  ALL_FLAGS,
  C,
  flagsRead,
  flagsWritten,
  liveBefore,
  N,
  readSet,
  V,
  writeSet,
  Z,
} from "../machine/register-set.js";
import { bytesOf } from "../machine/size.js";
import { Feature, has, type Target } from "../target/target.js";

const MAX_LOOKBACK = 12;
const { eq, ne, hs, lo, hi, ls, ge, lt, gt, le } = Condition;
/** The condition that says the same after comparing with one more, and with one less. */
const againstNext: Readonly<Record<number, number>> = { [hi]: hs, [ls]: lo, [gt]: ge, [le]: lt };
const againstPrevious: Readonly<Record<number, number>> = { [hs]: hi, [lo]: ls, [ge]: gt, [lt]: le };

/** The instruction made to set the `needed` flags as `compare` would, or null if it cannot at its present size. */
function asSetter(
  earlier: MachineInstruction,
  compare: MachineInstruction,
  needed: number,
  target: Target,
): MachineInstruction | null {
  const { operands, opcode, name } = earlier;
  const tested = compare.operands[0];
  if (earlier.equals(compare)) return earlier;
  if (earlier.condition !== Condition.al || earlier.defCount !== 1) return null;
  const isZeroTest = compare.name === "cmp.i" && compare.operands[1] === 0 && (needed & (C | V)) === 0;
  if (earlier.boundary !== null) {
    return isZeroTest && operands[0] === tested && earlier.boundary.convention?.testsResult ? earlier : null;
  }
  const isSameDifference =
    name === (compare.name === "cmp.i" ? "sub.i" : "sub.r") &&
    compare.operands.every(
      (operand, at) => operand === operands[at + 1] && (at >= compare.useCount || operand !== operands[0]),
    );
  let setter: MachineInstruction;
  if (isZeroTest && opcode.kind === "copy" && operands.includes(tested)) setter = earlier.become("mov.r", operands);
  else if (
    isSameDifference ||
    (isZeroTest && operands[0] === tested && opcode.kind === "plain" && opcode.writesFlags & N)
  ) {
    setter = earlier.with(operands);
  } else return null;
  setter.flags = "set";
  return Math.max(...operands.slice(0, earlier.registerCount)) < 13 &&
    bytesOf(setter, target) <= bytesOf(earlier, target)
    ? setter
    : null;
}

/** The branch's condition if `earlier`, a compare with the next or previous number, can stand in for `compare`. */
function adjustedCondition(
  earlier: MachineInstruction,
  compare: MachineInstruction,
  condition: number,
): number | undefined {
  if (earlier.name !== "cmp.i" || compare.name !== "cmp.i" || earlier.operands[0] !== compare.operands[0])
    return undefined;
  const [theirs, ours] = [earlier.operands[1], compare.operands[1]];
  if (theirs < 0 || ours < 0) return undefined;
  return theirs === ours + 1 ? againstNext[condition] : theirs === ours - 1 ? againstPrevious[condition] : undefined;
}

function reuseFlags(block: MachineBlock, position: number, needed: number, target: Target): boolean {
  const compare = block.instructions[position];
  const inputs = readSet(compare);
  const isOnlyForBranch = position === block.instructions.length - 2 && (block.liveOut & ALL_FLAGS) === 0;
  const passed: MachineInstruction[] = [];
  let current = block;
  for (let at = position - 1, isClear = true; passed.length < MAX_LOOKBACK; at--) {
    if (at < 0) {
      if (current.predecessors.length !== 1 || current.isPinned || !isClear) return false;
      current = current.predecessors[0];
      at = current.instructions.length - 1;
    }
    const earlier = current.instructions[at];
    const setter = asSetter(earlier, compare, needed, target);
    if (setter !== null && isClear && (earlier.flags === "set" || (current === block && earlier.flags === "either"))) {
      current.instructions[at] = Object.assign(setter, { flags: "set" });
      for (const between of passed) between.flags = "keep";
      block.instructions.splice(position, 1);
      return true;
    }
    // The producer can also come down to take the compare's place.
    if (setter !== null && current === block && earlier.flags === "either" && flagsRead(earlier) === 0) {
      if (!passed.every((between) => areIndependent(earlier, between))) return false;
      block.instructions[position] = setter;
      block.instructions.splice(at, 1);
      return true;
    }
    const condition =
      isClear && isOnlyForBranch ? adjustedCondition(earlier, compare, block.terminator.condition) : undefined;
    if (condition !== undefined) {
      block.terminator.condition = condition;
      for (const between of passed) between.flags = "keep";
      block.instructions.splice(position, 1);
      return true;
    }
    if (writeSet(earlier) & inputs || flagsWritten(earlier) !== 0 || earlier.opcode.kind === "entry") return false;
    isClear &&= sparesFlags(earlier, ALL_FLAGS, target);
    passed.push(earlier);
  }
  return false;
}

/** For a convention that returns with the result tested. The compare often merges with what made the result. */
export function testResults({ blocks }: MachineFunction): void {
  for (const { instructions, terminator } of blocks) {
    if (terminator.opcode.kind !== "return" || terminator.useCount === 0) continue;
    const test = terminator.beside("cmp.i", [terminator.operands[0], 0], "conventions");
    test.flags = "set";
    instructions.splice(-1, 1, test, terminator.with(terminator.operands.with(-1, N | Z)));
  }
}

/** Needs liveness, and leaves it stale. */
export function removeCompares({ blocks, target }: MachineFunction): boolean {
  let changed = false;
  for (const block of blocks) {
    const { instructions } = block;
    let live = liveBefore(block.terminator, block.liveOut);
    for (let position = instructions.length - 2; position >= 0; position--) {
      const { name } = instructions[position].opcode;
      if ((name === "cmp.i" || name === "cmp.r") && reuseFlags(block, position, live & ALL_FLAGS, target))
        changed = true;
      else live = liveBefore(instructions[position], live);
    }
  }
  return changed;
}

/** cmp r0, #0; beq  =>  cbz. Needs liveness. */
export function branchOnZero({ blocks, target }: MachineFunction): void {
  if (!has(target, Feature.baseline)) return;
  for (const { instructions, terminator, liveOut } of blocks) {
    if (terminator.opcode.kind !== "branch" || (terminator.condition !== eq && terminator.condition !== ne)) continue;
    const at = instructions.findLastIndex((instruction) => flagsWritten(instruction) & Z);
    if (at < 0 || instructions[at].name !== "cmp.i") continue;
    const register = instructions[at].operands[0];
    if (instructions[at].operands[1] !== 0 || register >= 8 || liveOut & ALL_FLAGS) continue;
    const between = instructions.slice(at + 1, -1);
    if (
      instructions[at].condition !== Condition.al ||
      between.some((each) => writeSet(each) & (1 << register) || flagsRead(each))
    )
      continue;
    const branch = terminator.beside("branch-zero", [register]);
    branch.condition = terminator.condition;
    instructions.splice(at, instructions.length, ...between, branch);
  }
}
