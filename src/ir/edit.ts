/** Edits of the control-flow graph that keep phis right. New blocks go at the end of the function's list. */
import { reversePostorder } from "../support/graph.js";
import type { Block } from "./block.js";
import { Builder } from "./builder.js";
import { undefinedConstant } from "./constants.js";
import { type Instruction, replaceAllUses, type Value } from "./instruction.js";
import type { IrFunction } from "./module.js";
import { voidType } from "./types.js";

/** False after indirectbr and callbr, whose destinations are named elsewhere too. */
export function canRetarget(block: Block): boolean {
  const { op } = block.terminator;
  return op === "br" || op === "switch";
}

/** Where the block goes if it ends in an unconditional branch. */
export function jumpTarget(block: Block): Block | null {
  const { op, targets } = block.terminator;
  return op === "br" && targets.length === 1 ? targets[0] : null;
}

export function distinctSuccessors(block: Block): readonly Block[] {
  const { successors } = block;
  if (successors.length > 2) return [...new Set(successors)];
  return successors[0] === successors[1] ? successors.slice(1) : successors;
}

/** What `value`, as seen in `block`, is on the edge from `predecessor`: phis of `block` are resolved. */
export function valueOnEdge(value: Value, predecessor: Block, block: Block): Value {
  const isPhiHere = value.kind === "instruction" && value.op === "phi" && value.block === block;
  return isPhiHere ? value.incoming(predecessor) : value;
}

/** Makes the phis of `block` forget `predecessor`. */
export function dropIncoming(block: Block, predecessor: Block): void {
  for (let phi = block.first; phi !== null && phi.op === "phi"; phi = phi.next) phi.removeIncoming(predecessor);
}

/** Gives the phis of `block`, for a new edge from `added`, the values that they have from `model`. */
export function copyIncoming(block: Block, model: Block, added: Block): void {
  for (let phi = block.first; phi !== null && phi.op === "phi"; phi = phi.next) {
    phi.addIncoming(phi.incoming(model), added);
  }
}

/** A phi at the top of `block`. It takes ownership of `values`, which go with `sources` by position. */
export function insertPhi(block: Block, values: Value[], sources: readonly Block[]): Instruction {
  const phi = block.parent.create("phi", values[0].type, values);
  phi.targets = sources.slice();
  return block.insert(phi, block.first);
}

/** The value in `block` that is `values[i]` when entered from `sources[i]`: their common value, or else a phi. */
export function joinValues(block: Block, values: Value[], sources: readonly Block[]): Value {
  return values.every((value) => value === values[0]) ? values[0] : insertPhi(block, values, sources);
}

/** Replaces the terminator by a jump to one of its own targets, or by `unreachable` if `target` is null. */
export function keepOnlyEdge(block: Block, target: Block | null): void {
  const old = block.terminator;
  for (const successor of distinctSuccessors(block)) if (successor !== target) dropIncoming(successor, block);
  old.erase();
  const builder = new Builder(block);
  builder.origin = old.origin;
  if (target === null) builder.emit("unreachable", voidType, []);
  else builder.jump(target);
}

/** Moves `first` and all that follows it to the end of `into`, which takes over the outgoing edges. */
export function moveTail(first: Instruction, into: Block): void {
  const { block } = first;
  for (const successor of distinctSuccessors(block)) successor.renameIncoming(block, into);
  for (let at: Instruction | null = first; at !== null; ) {
    const next: Instruction | null = at.next;
    into.insert(at);
    at = next;
  }
}

/** Moves `first`, which is no phi, and all that follows it to a new block. The old block jumps to the new one. */
export function splitBlock(first: Instruction): Block {
  const { block } = first;
  const tail = block.parent.addBlock();
  moveTail(first, tail);
  new Builder(block).jump(tail).origin = first.origin;
  return tail;
}

/** Routes the edges from `sources` (distinct, each `canRetarget`) to `block` through a new block, which it returns. */
export function splitPredecessors(block: Block, sources: readonly Block[]): Block {
  const middle = block.parent.addBlock();
  const moved = sources.slice();
  new Builder(middle).jump(block).origin = moved[0].terminator.origin;
  for (const phi of block.phis()) {
    const values = moved.map((source) => phi.incoming(source));
    for (const source of moved) phi.removeIncoming(source);
    phi.addIncoming(joinValues(middle, values, moved), middle);
  }
  for (const source of moved) source.retarget(block, middle);
  return middle;
}

/** Puts a new, empty block on the edge (on all of them, if a switch has several). */
export function splitEdge(from: Block, to: Block): Block {
  return splitPredecessors(to, [from]);
}

/**
 * Empties a block that nothing reaches, leaving only `unreachable`; `removeUnreachableBlocks` drops it later. Whatever
 * else used its values gets undef.
 */
export function clearBlock(block: Block): void {
  for (const successor of distinctSuccessors(block)) dropIncoming(successor, block);
  for (let at = block.last; at !== null; at = block.last) {
    if (at.users.length > 0) replaceAllUses(at, undefinedConstant(at.type));
    at.erase();
  }
  new Builder(block).emit("unreachable", voidType, []);
}

/** Appends a block to its only predecessor, which must jump to it, and leaves it cleared. */
export function mergeIntoPredecessor(block: Block): void {
  const [predecessor] = block.predecessors;
  for (const phi of block.phis()) phi.replaceWith(phi.operands[0]);
  predecessor.terminator.erase();
  moveTail(block.first as Instruction, predecessor);
  clearBlock(block);
}

/** Returns whether it dropped any. One whose address is taken stays, holding only `unreachable`. */
export function removeUnreachableBlocks(subject: IrFunction): boolean {
  const { blocks } = subject;
  const reached = reversePostorder(blocks);
  if (reached.length === blocks.length) return false;
  const isReached = new Uint8Array(blocks.length);
  for (const block of reached) isReached[block.index] = 1;
  for (const block of blocks) {
    if (!isReached[block.index] && block.first?.op !== "unreachable") clearBlock(block);
  }
  subject.setBlocks(blocks.filter((block) => isReached[block.index] || block.addressTaken));
  return subject.blocks.length < blocks.length;
}
