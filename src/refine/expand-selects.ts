/**
 * Turns selects into a branch and phis where that is smaller: several on one condition then share a compare, an arm
 * is computed straight into the result's register, a compound condition can be split, and a later test of the result
 * can be threaded. Short branches become IT blocks again after allocation.
 *
 *     %n = add %x, 1;  %y = select %c, %n, %x     =>     br %c, more, join;   more: %n = add %x, 1;   join: phi
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { wordConstant } from "../ir/constants.js";
import { insertPhi, moveTail } from "../ir/edit.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { deferInto, isDeferrable, SCAN_LIMIT } from "../ir/motion.js";
import { i1 } from "../ir/types.js";
import { tidyControlFlow } from "../opt/simplify-cfg.js";
import { present } from "../support/errors.js";
import type { RefineContext, RefinePass } from "./choices.js";
import { isSplittable } from "./split-conditions.js";

/** The values for a true and a false condition, if the instruction chooses between two. */
function armsOf({ op, operands }: Instruction): readonly Value[] | null {
  if (op === "select") return operands.slice(1);
  return op === "zext" || op === "sext" ? [wordConstant(op === "zext" ? 1 : -1), wordConstant(0)] : null;
}

function isChoice({ op, type }: Instruction): boolean {
  return (op === "select" || op === "zext" || op === "sext") && type !== i1;
}

/** `last` and the choices on its condition above it whose results nothing else needs before it, in order. */
function gather(last: Instruction): Instruction[] {
  const group = [last];
  const [condition] = last.operands;
  if (condition.kind === "instruction" && condition.users.length === 1) return group;
  const passed: Instruction[] = [];
  for (let at = last.previous; at !== null && at !== condition && passed.length < SCAN_LIMIT; at = at.previous) {
    if (isChoice(at) && at.operands[0] === condition && !at.users.some((user) => passed.includes(user))) group.push(at);
    else passed.push(at);
  }
  return group.reverse();
}

/** Whether a block's branch tests the value against a constant. */
function isTested(value: Instruction): boolean {
  const { op, operands } = value.block.terminator;
  const [test] = operands;
  if (op === "switch") return test === value;
  if (op !== "br" || test?.kind !== "instruction" || test.op !== "icmp") return false;
  return test.operands[0] === value && test.operands[1].kind === "integer";
}

function opensThreading(choice: Instruction): boolean {
  const { block, next, users } = choice;
  const { terminator } = block;
  if (next === terminator && terminator.op === "br" && terminator.operands[0] === choice.operands[0]) return true;
  if (!present(armsOf(choice)).some((arm) => arm.kind === "integer")) return false;
  if (next === terminator) return users.some((user) => user.op === "phi" && isTested(user));
  return next?.next === terminator && isTested(choice);
}

function isWorthExpanding(group: readonly Instruction[], context: RefineContext): boolean {
  const last = group[group.length - 1];
  if (group.length > 1 || isSplittable(last.operands[0]) || opensThreading(last)) return true;
  if (last.op !== "select") return false;
  const hasOwnArm = last.operands.slice(1).some((arm) => isDeferrable(arm, last));
  return hasOwnArm !== context.isFlipped(hasOwnArm ? "keep-selects" : "expand-selects");
}

function expand(group: readonly Instruction[]): Block[] {
  const last = group[group.length - 1];
  const { block } = last;
  const sides = [block.parent.addBlock(), block.parent.addBlock()];
  const join = block.parent.addBlock();
  moveTail(present(last.next), join);
  const builder = new Builder(block);
  builder.origin = last.origin;
  const branch = builder.branch(last.operands[0], sides[0], sides[1]);
  for (const side of sides) new Builder(side).jump(join).origin = last.origin;
  for (const choice of group) {
    // An arm may be an earlier member of the group, which is a phi by now.
    const values = present(armsOf(choice)).map((arm, side) =>
      arm.kind === "instruction" && arm.block === join ? arm.operands[side] : arm,
    );
    choice.replaceWith(insertPhi(join, values, sides));
  }
  for (const phi of join.phis()) for (const side of [0, 1]) deferInto(phi.operands[side], branch, sides[side]);
  return sides;
}

function run(subject: IrFunction, context: RefineContext): boolean {
  if (context.isForced("predicate")) return false;
  const pending = subject.blocks.slice();
  let changed = false;
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    // Bottom up, so that each instruction moves to a new block only once.
    for (let at = block.last; at !== null; at = at.previous) {
      if (!isChoice(at)) continue;
      const group = gather(at);
      if (!isWorthExpanding(group, context) || !context.permit(expandSelects.name, subject)) continue;
      pending.push(...expand(group));
      at = block.terminator;
      changed = true;
    }
  }
  // A join that only passes its phi on would hide the constants from threading.
  if (changed) tidyControlFlow(subject);
  return changed;
}

export const expandSelects: RefinePass = { name: "expand-selects", effort: "normal", run };
