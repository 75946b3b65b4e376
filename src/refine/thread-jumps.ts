/**
 * Sends a predecessor past a test whose outcome it already knows, copying the little that lies before the test. The
 * constant that carried the outcome goes, and so does the test once no predecessor needs it. A predecessor that hands
 * over a condition branches on it itself. Done at the entry of a loop, this moves the test to the bottom.
 *
 *     a: br join;   join: %f = phi [0, a], [%x, b]; br (%f == 0), zero, other     =>     a: br zero
 */
import type { Block } from "../ir/block.js";
import { duplicateBlock } from "../ir/duplicate.js";
import { canRetarget, jumpTarget, keepOnlyEdge } from "../ir/edit.js";
import type { Instruction } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { isShareable } from "../ir/motion.js";
import { i1 } from "../ir/types.js";
import { eraseIfDead } from "../opt/dead-code.js";
import { reversePostorder } from "../support/graph.js";
import type { RefineContext, RefinePass } from "./choices.js";
import { instructionBytes } from "./costs.js";
import { destinationFrom } from "./edge-facts.js";

const MAX_COPIED_INSTRUCTIONS = 8;
const TEST_BYTES = 4;
/** To turn a compare into 0 or 1. */
const BOOLEAN_BYTES = 6;

/** What a copy of the block takes without its test; infinite if there may be none. */
function copyBytes(block: Block, context: RefineContext): number {
  const { terminator } = block;
  let bytes = 0;
  let count = 0;
  for (let at = terminator.previous; at !== null && at.op !== "phi"; at = at.previous) {
    if (++count > MAX_COPIED_INSTRUCTIONS || !isShareable(at)) return Number.POSITIVE_INFINITY;
    if (at.type !== i1) bytes += instructionBytes(context.target, at);
    else if (at.users.some((user) => user.block !== block || user.op === "phi")) bytes += BOOLEAN_BYTES;
  }
  return bytes;
}

/** Whether the block's test is all that reads the phi behind it, so that threading drops its constants. */
function isOnlyTested(terminator: Instruction): boolean {
  const [condition] = terminator.operands;
  if (condition.kind !== "instruction" || condition.users.length > 1) return false;
  const tested = condition.op === "icmp" ? condition.operands[0] : condition;
  return tested.kind === "instruction" && tested.op === "phi" && tested.users.length === 1;
}

/** The predecessors that know where the block goes, by destination. */
function groupSources(block: Block): Map<Block, Block[]> {
  const groups = new Map<Block, Block[]>();
  for (const source of block.predecessors) {
    const destination = canRetarget(source) && source !== block ? destinationFrom(source, block) : null;
    if (destination === null || destination === block) continue;
    const group = groups.get(destination);
    if (group === undefined) groups.set(destination, [source]);
    else group.push(source);
  }
  return groups;
}

function threadKnown(block: Block, context: RefineContext): boolean {
  const groups = [...groupSources(block)];
  if (groups.length === 0) return false;
  const [condition] = block.terminator.operands;
  const costBytes = copyBytes(block, context);
  const eachBytes = isOnlyTested(block.terminator) ? 2 : 0;
  const count = groups.reduce((sum, [, sources]) => sum + sources.length, 0);
  const takesAll =
    count === block.predecessors.length &&
    (groups.length === 1 || (groups.length - 1) * costBytes <= TEST_BYTES + count * eachBytes);
  let changed = false;
  for (const [position, [destination, sources]] of groups.entries()) {
    if (!takesAll && costBytes > Math.max(0, sources.length * eachBytes - 1)) continue;
    if (!context.permit(threadJumps.name, block.parent)) break;
    changed = true;
    if (takesAll && position === groups.length - 1) {
      keepOnlyEdge(block, destination);
      eraseIfDead(condition);
    } else duplicateBlock(block, sources, destination);
  }
  return changed;
}

/** Where the branch is on a phi of conditions, each predecessor that computes one gets its own branch. */
function threadConditions(block: Block, context: RefineContext): boolean {
  const [condition] = block.terminator.operands;
  if (condition?.kind !== "instruction" || condition.type !== i1) return false;
  if (condition.op !== "phi" || condition.block !== block || condition.users.length > 1) return false;
  if (copyBytes(block, context) + TEST_BYTES > 2 * BOOLEAN_BYTES) return false;
  let changed = false;
  for (const source of block.predecessors.slice()) {
    const incoming = condition.incoming(source);
    const isCompare = incoming.kind === "instruction" && incoming.op !== "phi";
    if (block.predecessors.length === 1 || !canRetarget(source) || source === block) continue;
    if (!isCompare && (jumpTarget(source) === null || incoming.kind !== "instruction" || incoming.block !== source))
      continue;
    if (!context.permit(threadJumps.name, block.parent)) break;
    duplicateBlock(block, [source], null);
    changed = true;
  }
  return changed;
}

function run(subject: IrFunction, context: RefineContext): boolean {
  let changed = false;
  for (const block of reversePostorder(subject.blocks)) {
    if (block.addressTaken || !canRetarget(block) || jumpTarget(block) !== null) continue;
    if (threadKnown(block, context)) changed = true;
    if (threadConditions(block, context)) changed = true;
  }
  return changed;
}

export const threadJumps: RefinePass = { name: "thread-jumps", effort: "normal", run };
