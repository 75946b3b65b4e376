/**
 * Gives each call that is followed only by a jump to the return a `ret` of its own, so that it can be a tail call. That
 * pays when the function makes no other call, for then it need not save lr at all.
 *
 *     a: %r = call @f(); br exit;   exit: %v = phi [%r, a], [0, b]; ret %v     =>     a: %r = call @f(); ret %r
 */
import type { Block } from "../ir/block.js";
import { duplicateBlock } from "../ir/duplicate.js";
import { jumpTarget, mergeIntoPredecessor, removeUnreachableBlocks, valueOnEdge } from "../ir/edit.js";
import { isInlineAssembly } from "../ir/effects.js";
import { Flag, type Instruction } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import type { RefineContext, RefinePass } from "./choices.js";

/** The block whose `ret` directly follows the call and returns the call's results, if anything. */
function exitAfter(call: Instruction): Block | null {
  const { block } = call;
  const results: Instruction[] = [];
  let next = call.next;
  for (; next?.op === "extractvalue"; next = next.next) results.push(next);
  const exit = jumpTarget(block) ?? block;
  const { terminator } = exit;
  if (next !== block.last || terminator.op !== "ret" || (exit !== block && exit.firstAfterPhis !== terminator))
    return null;
  const returnsResults = terminator.operands.every((operand, position) => {
    const value = exit === block ? operand : valueOnEdge(operand, block, exit);
    return value === (results[position] ?? call) || value.kind === "undef";
  });
  return returnsResults ? exit : null;
}

function run(subject: IrFunction, context: RefineContext): boolean {
  const jumps: [Block, Block][] = [];
  for (const block of subject.blocks) {
    for (let call = block.first; call !== null; call = call.next) {
      if (call.op !== "call" || isInlineAssembly(call) || block.terminator.op === "unreachable") continue;
      const exit = call.flags & Flag.notail ? null : exitAfter(call);
      if (exit === null) return false;
      if (exit !== block) jumps.push([block, exit]);
    }
  }
  if (jumps.length === 0 || context.isFlipped("shared-return") || !context.permit(tailReturns.name, subject))
    return false;
  for (const [block, exit] of jumps) mergeIntoPredecessor(duplicateBlock(exit, [block], null));
  removeUnreachableBlocks(subject);
  return true;
}

export const tailReturns: RefinePass = { name: "tail-returns", effort: "quick", run };
