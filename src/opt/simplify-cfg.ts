/**
 * Tidies the control-flow graph, on both levels of IR: decides constant branches, drops edges that lead only to
 * `unreachable`, steps over empty blocks, joins straight lines, and removes phis of one value and unreachable blocks.
 * Each of those saves a branch or a compare, and lets the passes that work within a block see further.
 *
 *     a: br i1 true, label %b, label %c;   b: br label %d;   d: ret void     =>     a: ret void
 */
import type { Block } from "../ir/block.js";
import {
  canRetarget,
  clearBlock,
  dropIncoming,
  jumpTarget,
  keepOnlyEdge,
  mergeIntoPredecessor,
  removeUnreachableBlocks,
  valueOnEdge,
} from "../ir/edit.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { reversePostorder } from "../support/graph.js";
import type { FunctionPass } from "./pass.js";

/** In a deep nest of joins, each would otherwise hand on the edges of all those inside it. */
const MAX_BYPASSING_EDGES = 64;

export function isDeadEnd(block: Block): boolean {
  return block.firstAfterPhis?.op === "unreachable";
}

/** Where a br or switch goes when its operand is `value`; null if that is no known integer. */
export function destinationFor(terminator: Instruction, value: Value): Block | null {
  if (value.kind !== "integer") return null;
  const { targets, operands } = terminator;
  if (terminator.op === "br") return targets[value.word === 0 ? 1 : 0];
  return targets[Math.max(0, operands.indexOf(value, 1))];
}

/** The one block that the terminator can go to in a defined run, if there is only one. */
function onlyDestination(terminator: Instruction): Block | null {
  const [operand] = terminator.operands;
  const { targets } = terminator;
  if (operand.kind === "integer") return destinationFor(terminator, operand);
  let live: Block | null = null;
  for (const target of targets) {
    if (target === live || isDeadEnd(target)) continue;
    if (live !== null) return operand.kind === "undef" || operand.kind === "poison" ? live : null;
    live = target;
  }
  return live ?? targets[0];
}

function dropNeedlessCases(block: Block): boolean {
  const { terminator } = block;
  const { operands, targets } = terminator;
  const isKept = (position: number): boolean =>
    position === 0 || (targets[position] !== targets[0] && !isDeadEnd(targets[position]));
  if (targets.every((_, position) => isKept(position))) return false;
  const kept = targets.filter((_, position) => isKept(position));
  for (const target of targets) if (target !== targets[0] && isDeadEnd(target)) dropIncoming(target, block);
  terminator.setOperands(operands.filter((_, position) => isKept(position)));
  block.setTargets(kept);
  return true;
}

function foldTerminator(block: Block): boolean {
  const { terminator } = block;
  if (!canRetarget(block) || terminator.operands.length === 0) return false;
  const destination = onlyDestination(terminator);
  if (destination === null) return terminator.op === "switch" && dropNeedlessCases(block);
  keepOnlyEdge(block, destination);
  return true;
}

function foldPhis(block: Block): boolean {
  let changed = false;
  for (let phi = block.first; phi !== null && phi.op === "phi"; ) {
    const next: Instruction | null = phi.next;
    const only = onlyIncoming(phi);
    if (only !== null) {
      phi.replaceWith(only);
      changed = true;
    }
    phi = next;
  }
  return changed;
}

function onlyIncoming(phi: Instruction): Value | null {
  let only: Value | null = null;
  for (const operand of phi.operands) {
    if (operand === phi || operand === only) continue;
    if (only !== null) return null;
    only = operand;
  }
  return only;
}

/** Whether the phis of `block` feed only those of `target`, on the edge between them. */
function phisOnlyPassThrough(block: Block, target: Block): boolean {
  for (let phi = block.first; phi !== null && phi.op === "phi"; phi = phi.next) {
    for (const user of phi.users) {
      if (user.op !== "phi" || user.block !== target) return false;
      if (user.operands.some((operand, position) => operand === phi && user.targets[position] !== block)) return false;
    }
  }
  return true;
}

/** Sends the predecessors of a block that only jumps straight to its target, where the target's phis allow. */
function bypass(block: Block, target: Block): boolean {
  if (target === block || block.firstAfterPhis !== block.last) return false;
  if (block.predecessors.length > MAX_BYPASSING_EDGES || !phisOnlyPassThrough(block, target)) return false;
  const phis = target.phis();
  let changed = false;
  for (const source of block.predecessors.slice()) {
    if (!canRetarget(source)) continue;
    const values = phis.map((phi) => valueOnEdge(phi.incoming(block), source, block));
    if (!source.successors.includes(target)) {
      for (const [position, phi] of phis.entries()) phi.addIncoming(values[position], source);
    } else if (phis.some((phi, position) => phi.incoming(source) !== values[position])) continue;
    dropIncoming(block, source);
    source.retarget(block, target);
    changed = true;
  }
  return changed;
}

function simplifyBlock(block: Block): boolean {
  if (block.index > 0 && block.predecessors.length === 0) {
    if (block.first?.op === "unreachable") return false;
    clearBlock(block);
    return true;
  }
  let changed = block.predecessors[0] !== block && foldPhis(block);
  for (;;) {
    if (foldTerminator(block)) changed = true;
    const target = jumpTarget(block);
    if (target === null || target === block) return changed;
    if (target.predecessors.length > 1 || target.addressTaken) return bypass(block, target) || changed;
    mergeIntoPredecessor(target);
    changed = true;
  }
}

/** The pass without its name, for other passes to tidy up after themselves. Returns whether it changed anything. */
export function tidyControlFlow(subject: IrFunction): boolean {
  let changed = removeUnreachableBlocks(subject);
  for (;;) {
    let progressed = false;
    for (const block of reversePostorder(subject.blocks)) if (simplifyBlock(block)) progressed = true;
    if (!progressed) return changed;
    removeUnreachableBlocks(subject);
    changed = true;
  }
}

export const simplifyCfg: FunctionPass = {
  name: "simplify-cfg",
  effort: "normal",
  run: (subject, context) => context.permit(simplifyCfg.name, subject) && tidyControlFlow(subject),
};
