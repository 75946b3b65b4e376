/**
 * Where every way out of a branch starts by doing the same thing, does it once before the branch.
 *
 *     br %c, a, b;   a: %x = load %p;   b: %y = load %p     =>     %x = load %p; br %c, a, b
 */
import type { Block } from "../ir/block.js";
import { canRetarget, distinctSuccessors } from "../ir/edit.js";
import { isOrdered, isPure, isSameOperation, mergeProperties } from "../ir/effects.js";
import type { Instruction } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { conflicts, isInBundle, isShareable } from "../ir/motion.js";
import { i1 } from "../ir/types.js";
import { touchesFloats } from "../opt/float-unit.js";
import type { RefineContext, RefinePass } from "./choices.js";

/** How far into each successor it looks. Further down, the longer live range tends to cost more than the copy. */
const WINDOW = 6;

function window(block: Block): Instruction[] {
  const found: Instruction[] = [];
  for (let at = block.first; at !== null && at !== block.last && found.length < WINDOW; at = at.next) found.push(at);
  return found;
}

function canComeFirst(instruction: Instruction): boolean {
  const { block, operands, op, type } = instruction;
  if (op === "phi" || type === i1 || isInBundle(instruction) || !isShareable(instruction)) return false;
  if (operands.some((operand) => operand.kind === "instruction" && operand.block === block)) return false;
  for (let at = instruction.previous; at !== null; at = at.previous) {
    // A volatile store may be what turns the FPU on.
    if (isOrdered(at) && touchesFloats(instruction)) return false;
    // A value that waits across a call needs a saved register.
    if (at.op === "call" || (!isPure(instruction) && conflicts(at, instruction))) return false;
  }
  return true;
}

function twinIn(block: Block, model: Instruction): Instruction | undefined {
  return window(block).find(
    (other) =>
      other.operands.every((operand, position) => operand === model.operands[position]) &&
      isSameOperation(model, other) &&
      canComeFirst(other),
  );
}

function hoistInto(block: Block, context: RefineContext): boolean {
  const [first, ...others] = distinctSuccessors(block);
  if (others.length === 0 || first.predecessors.length > 1 || !canRetarget(block)) return false;
  if (others.some(({ predecessors }) => predecessors.length > 1)) return false;
  let changed = false;
  for (const model of window(first)) {
    if (twinIn(others[0], model) === undefined || !canComeFirst(model)) continue;
    const twins = others.flatMap((other) => twinIn(other, model) ?? []);
    if (twins.length < others.length || !context.permit(hoistCommon.name, block.parent)) continue;
    block.insert(model, block.terminator);
    for (const twin of twins) {
      mergeProperties(model, twin);
      twin.replaceWith(model);
    }
    changed = true;
  }
  return changed;
}

function run(subject: IrFunction, context: RefineContext): boolean {
  let changed = false;
  for (const block of subject.blocks.toReversed()) {
    if (block.successors.length > 1) while (hoistInto(block, context)) changed = true;
  }
  return changed;
}

export const hoistCommon: RefinePass = { name: "hoist-common", effort: "normal", run };
