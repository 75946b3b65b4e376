/** The region picker of predicate.ts, and the reshaping that lets a whole loop body be one region. */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { duplicateBlock } from "../ir/duplicate.js";
import { canRetarget, copyIncoming, dropIncoming, jumpTarget, splitBlock } from "../ir/edit.js";
import { isOrdered, isSafeToSpeculate } from "../ir/effects.js";
import type { Instruction } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { isShareable } from "../ir/motion.js";
import { Dominators } from "../support/graph.js";
import { type Loop, Loops } from "../support/loops.js";
import type { PostDominators } from "../support/post-dominators.js";
import type { Target } from "../target/target.js";
import { mayEndWithFpuOff, touchesFloats } from "./float-unit.js";

const MAX_BLOCKS = 64;
const MAX_CASES = 16;
const MAX_PROMISING_WEIGHT = 8;
/** Intrinsics that can neither trap nor touch memory. */
const HARMLESS_INTRINSIC = /^llvm\.([su](min|max|add\.sat|sub\.sat)|fsh[lr]|bswap|abs|fabs)\./;

/** An acyclic region that is entered only at its head and left only for `exit`, which may have other predecessors. */
export interface Region {
  /** In topological order; the head is first. */
  readonly blocks: readonly Block[];
  readonly exit: Block;
  /** Lower is better: it grows with the instructions, the selects, and the difference between the paths. */
  readonly weight: number;
  /** Whether it has a chance of being smaller without its branches. */
  readonly isPromising: boolean;
}

function isPredicable(instruction: Instruction): boolean {
  const { op, operands, accessType, detail } = instruction;
  if (op === "phi" || op === "br") return true;
  if (op === "switch") return operands.length <= MAX_CASES;
  if (op === "call") {
    const isPlain = detail?.kind === "call" && detail.prototype.parameterAttributes.every(({ size }) => size === 0);
    const isHarmless = operands[0].kind === "function" && HARMLESS_INTRINSIC.test(operands[0].name);
    return isPlain && isHarmless && detail.prototype.resultAttributes.size === 0;
  }
  if (op !== "load" && op !== "store") return isSafeToSpeculate(instruction);
  return (
    !isOrdered(instruction) &&
    accessType.kind !== "vector" &&
    accessType.bits === accessType.sizeBytes * 8 &&
    accessType.bits > 0
  );
}

function weigh(blocks: readonly Block[], exit: Block): Region {
  const bodies = blocks.slice(1).map((block) => block.instructions().slice(0, -1));
  const lengths = bodies.map(({ length }) => length);
  const inside = (phi: Instruction) => new Set(phi.operands.filter((_, at) => blocks.includes(phi.targets[at])));
  const phis = [...blocks.slice(1), exit].flatMap((block) => block.phis());
  const selectCount = phis.reduce((count, phi) => count + inside(phi).size - 1, 0);
  const imbalance = Math.max(...lengths) - (blocks.length > 2 ? Math.min(...lengths) : 0);
  const weight = lengths.reduce((sum, length) => sum + length + 1, 2 * selectCount + imbalance);
  const needsGuard = bodies.flat().some((at) => at.op === "store" || (at.op === "load" && !isSafeToSpeculate(at)));
  return { blocks, exit, weight, isPromising: !needsGuard && weight <= MAX_PROMISING_WEIGHT };
}

/** The region from a branch to where its paths meet, if all of it can be predicated. */
export function regionAt(
  head: Block,
  dominators: Dominators<Block>,
  postDominators: PostDominators<Block>,
  target: Target,
): Region | null {
  const exit = postDominators.parent(head);
  if (exit === null || !isPredicable(head.terminator) || jumpTarget(head) !== null) return null;
  const found = new Set([head]);
  for (const block of found) {
    for (const next of block.successors) {
      if (next === exit) continue;
      if (dominators.rank[next.index] <= dominators.rank[block.index] || found.size > MAX_BLOCKS) return null;
      if (found.has(next)) continue;
      if (next.addressTaken || !dominators.dominates(head, next) || !next.instructions().every(isPredicable))
        return null;
      found.add(next);
    }
  }
  const blocks = [...found].sort((first, second) => dominators.rank[first.index] - dominators.rank[second.index]);
  const isSealed = blocks.every((block) => block === head || block.predecessors.every((from) => found.has(from)));
  if (!isSealed || blocks.length === 1) return null;
  const flattened = [...blocks.slice(1).flatMap((block) => block.instructions()), ...exit.phis()];
  return mayEndWithFpuOff(head, target) && flattened.some(touchesFloats) ? null : weigh(blocks, exit);
}

/** Outer regions come before those inside them. */
export function findRegions(
  dominators: Dominators<Block>,
  postDominators: PostDominators<Block>,
  target: Target,
): Region[] {
  return dominators.order.flatMap((head) => regionAt(head, dominators, postDominators, target) ?? []);
}

/** Makes each case that leaves the loop a branch of its own, ahead of the switch. */
function peelExits(terminator: Instruction, isInside: (block: Block) => boolean): void {
  for (let position = terminator.targets.length - 1; position > 0; position--) {
    const { block, operands, targets } = terminator;
    const target = targets[position];
    if (isInside(target)) continue;
    const rest = splitBlock(terminator);
    block.terminator.erase();
    const builder = new Builder(block);
    builder.origin = terminator.origin;
    builder.branch(builder.compare("eq", operands[0], operands[position]), target, rest);
    copyIncoming(target, rest, block);
    terminator.setOperands(operands.toSpliced(position, 1));
    rest.setTargets(targets.toSpliced(position, 1));
    if (!rest.successors.includes(target)) dropIncoming(target, rest);
  }
}

function canCopy(block: Block): boolean {
  return block.instructions().every((instruction) => instruction === block.last || isShareable(instruction));
}

function innermostLoops(subject: IrFunction): [Loop<Block>, (block: Block) => boolean][] {
  const loops = new Loops(new Dominators(subject.blocks));
  return loops.all
    .filter(({ children }) => children.length === 0)
    .map((loop) => [loop, (block) => loops.contains(loop, block)]);
}

/** LLVM makes a nest of a loop with several back edges. This makes it one loop again. */
export function joinNestedLoops(subject: IrFunction): void {
  for (const { header, children } of new Loops(new Dominators(subject.blocks)).all.toReversed()) {
    const isShell = children.some((inner) => inner.header === jumpTarget(header));
    if (!isShell || header.addressTaken || !header.predecessors.every(canRetarget) || !canCopy(header)) continue;
    for (const source of header.predecessors.slice(1)) duplicateBlock(header, [source], null);
  }
}

/** Separates the exits of each innermost loop from the switches in its body. */
export function separateLoopExits(subject: IrFunction): void {
  for (const [{ ownBlocks }, isInside] of innermostLoops(subject)) {
    for (const { terminator } of ownBlocks) {
      if (terminator.op === "switch" && isInside(terminator.targets[0])) peelExits(terminator, isInside);
    }
  }
}

/** Where a loop is a test and then one block, copies the test to the bottom, so that one branch is left. */
export function testLoopsAtBottom(subject: IrFunction): void {
  for (const [{ header, ownBlocks }] of innermostLoops(subject)) {
    const [, body] = ownBlocks;
    if (ownBlocks.length !== 2 || jumpTarget(body) !== header || header.addressTaken || !canRetarget(header)) continue;
    if (canCopy(header)) duplicateBlock(header, [body], null);
  }
}
