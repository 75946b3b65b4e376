/**
 * Keeps one of each set of blocks that do the same and go to the same places. Before allocation this also catches the
 * copies that would get different registers.
 *
 *     a: call @fail(3); unreachable;   b: call @fail(3); unreachable     =>     a alone, with b's predecessors
 */
import type { Block } from "../ir/block.js";
import { canRetarget, clearBlock, removeUnreachableBlocks } from "../ir/edit.js";
import { isSameOperation, mergeProperties } from "../ir/effects.js";
import { type Instruction, isLocal, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { isShareable } from "../ir/motion.js";
import { reversePostorder } from "../support/graph.js";
import type { RefineContext, RefinePass } from "./choices.js";

/** Merging two blocks can make their predecessors equivalent; this many of them are looked at again. */
const MAX_REVISITS = 8;
/** Each merge rewrites the edge lists of its neighbours, so longer lists would make the pass quadratic. */
const MAX_EDGES = 512;

/** Numbers values by first appearance, so that lists of them make keys. */
class Numbering {
  private readonly numbers = new Map<Value, number>();

  of(value: Value): number {
    if (isLocal(value)) return value.id;
    const number = this.numbers.get(value) ?? ~this.numbers.size;
    this.numbers.set(value, number);
    return number;
  }
}

function isMergeable(block: Block): boolean {
  if (block.index === 0 || block.addressTaken || block.first?.op === "phi") return false;
  const { op } = block.terminator;
  if (block.successors.some(({ predecessors }) => predecessors.length > MAX_EDGES)) return false;
  const canRedirect = (source: Block): boolean => canRetarget(source) && source.successors.length <= MAX_EDGES;
  return (op === "br" || op === "ret" || op === "unreachable") && block.predecessors.every(canRedirect);
}

/** Equal for equivalent blocks. A value of the block's own counts only as such. */
function hashBlock(block: Block, numbering: Numbering): number {
  let hash = 0;
  const mix = (number: number): void => {
    hash = (Math.imul(hash, 0x01000193) + number) | 0;
  };
  const mixValue = (value: Value): void =>
    mix(value.kind === "instruction" && value.block === block ? 0 : numbering.of(value));
  for (let at = block.first; at !== null; at = at.next) for (const operand of at.operands) mixValue(operand);
  for (const successor of block.successors) {
    mix(successor === block ? -1 : successor.index);
    for (let phi = successor.first; phi?.op === "phi"; phi = phi.next) mixValue(phi.incoming(block));
  }
  return hash;
}

/** Then its block dominates those uses, and neither can stand in for another. */
function isUsedFurtherDown(value: Instruction): boolean {
  const { block } = value;
  return value.users.some(({ op, operands, targets, block: home }) =>
    op === "phi" ? operands.some((operand, at) => operand === value && targets[at] !== block) : home !== block,
  );
}

/** Pairs each instruction of `other` with that of `model`, if the blocks are equivalent. */
function pairUp(model: Block, other: Block): Map<Value, Instruction> | null {
  const pairs = new Map<Value, Instruction>();
  const isSame = (first: Value, second: Value): boolean => first === (pairs.get(second) ?? second);
  let first = model.first;
  for (let second = other.first; second !== null; second = second.next, first = first.next) {
    if (first === null || !isSameOperation(first, second) || (second !== other.last && !isShareable(second)))
      return null;
    if (!first.operands.every((operand, position) => isSame(operand, second.operands[position]))) return null;
    if (isUsedFurtherDown(first) || isUsedFurtherDown(second)) return null;
    pairs.set(second, first);
  }
  const { successors } = model;
  if (successors.length !== other.successors.length) return null;
  const agrees = (successor: Block, position: number): boolean =>
    (successor === model ? other : successor) === other.successors[position] &&
    successor.phis().every((phi) => isSame(phi.incoming(model), phi.incoming(other)));
  return successors.every(agrees) ? pairs : null;
}

/** The blocks that might have a twin: those that end the function, and those that share a successor. */
function candidates(subject: IrFunction): Block[] {
  const sharesAll = (block: Block): boolean => block.successors.every(({ predecessors }) => predecessors.length > 1);
  return reversePostorder(subject.blocks).filter((block) => sharesAll(block) && isMergeable(block));
}

function run(subject: IrFunction, context: RefineContext): boolean {
  const numbering = new Numbering();
  const seen = new Map<number, Block>();
  const pending = candidates(subject);
  let changed = false;
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    if (block.predecessors.length === 0) continue;
    const hash = hashBlock(block, numbering);
    const model = seen.get(hash);
    const pairs =
      model === undefined || model === block || model.predecessors.length === 0 ? null : pairUp(model, block);
    if (model === undefined || pairs === null || !context.permit(mergeBlocks.name, subject)) {
      seen.set(hash, block);
      continue;
    }
    for (const [twin, kept] of pairs) mergeProperties(kept, twin as Instruction);
    for (const source of block.predecessors.slice()) source.retarget(block, model);
    clearBlock(block);
    for (const source of model.predecessors.slice(0, MAX_REVISITS)) if (isMergeable(source)) pending.push(source);
    changed = true;
  }
  if (changed) removeUnreachableBlocks(subject);
  return changed;
}

export const mergeBlocks: RefinePass = { name: "merge-blocks", effort: "normal", run };
