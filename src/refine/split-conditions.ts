/**
 * Turns a branch on and, or, not or select of conditions into one branch for each compare. A compare that feeds a
 * branch lives in the flags for nothing; one that feeds logic takes six bytes or more to become 0 or 1.
 *
 *     %c = and i1 %a, %b; br %c, yes, no     =>     br %a, next, no;   next: br %b, yes, no
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { falseConstant, trueConstant } from "../ir/constants.js";
import { copyIncoming, dropIncoming } from "../ir/edit.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { deferInto } from "../ir/motion.js";
import { eraseIfDead } from "../opt/dead-code.js";
import type { FunctionPass, PassContext } from "../opt/pass.js";

/** A condition as the operands of a select. */
function asSelect(condition: Value): readonly Value[] | null {
  if (condition.kind !== "instruction") return null;
  const { op, operands } = condition;
  if (op === "select") return operands;
  if (op === "and") return [operands[0], operands[1], falseConstant];
  if (op === "or") return [operands[0], trueConstant, operands[1]];
  return op === "xor" && operands[1] === trueConstant ? [operands[0], falseConstant, trueConstant] : null;
}

/** Each user of a condition repeats its compares, so one with several users is split only if it is flat. */
export function isSplittable(condition: Value): condition is Instruction {
  const parts = asSelect(condition);
  if (parts === null) return false;
  return (condition as Instruction).users.length === 1 || parts.every((part) => asSelect(part) === null);
}

function split(branch: Instruction, condition: Instruction, pending: Instruction[]): void {
  const { block, targets } = branch;
  const [first, ...arms] = asSelect(condition) ?? [];
  const tests: Instruction[] = [];
  const destinations = arms.map((arm): Block => {
    if (arm.kind === "integer") return targets[arm === trueConstant ? 0 : 1];
    const builder = new Builder(block.parent.addBlock());
    builder.origin = branch.origin;
    tests.push(builder.branch(arm, targets[0], targets[1]));
    for (const target of targets) copyIncoming(target, block, builder.block);
    return builder.block;
  });
  for (const target of targets) if (!destinations.includes(target)) dropIncoming(target, block);
  block.setTargets(destinations);
  branch.setOperand(0, first);
  eraseIfDead(condition);
  for (const test of tests) deferInto(test.operands[0], branch, test.block);
  pending.push(branch, ...tests);
}

function run(subject: IrFunction, context: PassContext): boolean {
  const pending = subject.blocks.map((block) => block.terminator);
  let changed = false;
  for (let branch = pending.pop(); branch !== undefined; branch = pending.pop()) {
    const { op, operands, targets } = branch;
    if (op !== "br" || targets.length === 1 || targets[0] === targets[1] || !isSplittable(operands[0])) continue;
    if (!context.permit(splitConditions.name, subject)) break;
    split(branch, operands[0], pending);
    changed = true;
  }
  return changed;
}

export const splitConditions: FunctionPass = { name: "split-conditions", effort: "quick", run };
