/**
 * A copy of a function in which code that does the same looks the same, wherever LLVM left its pieces: each user has
 * its own constant offset or wide extension, and what is computed for one user comes just before it, the deepest operand first.
 *
 *     %p = gep %s, 4; %a = load %s; ...; store %a, %p     =>     ...; %a = load %s; %p.1 = gep %s, 4; store %a, %p.1
 */
import type { Block } from "../../ir/block.js";
import { cloneFunction } from "../../ir/clone.js";
import { removeUnreachableBlocks } from "../../ir/edit.js";
import { hasSideEffects, isCommutative, isPure, mayWriteMemory } from "../../ir/effects.js";
import type { Instruction, Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { reversePostorder } from "../../support/graph.js";
import { int32s } from "../../support/slab.js";
import { instructionsOf, isConstantOffset } from "./estimate.js";
import { intrinsicName } from "./operations.js";

export function isStaticAlloca({ op, block, operands }: Instruction): boolean {
  return op === "alloca" && block.index === 0 && operands[0].kind === "integer";
}

/** Whether the operand costs nothing there: the user takes it as an offset, or as a known high word. */
function isFolded({ op, operands }: Instruction, position: number): boolean {
  const operand = operands[position];
  if (operand.kind !== "instruction" || op === "phi") return false;
  if (operand.op === "zext") return operand.type.bits > 32 && operand.users.length > 1;
  return position === (op === "store" ? 1 : op === "load" ? 0 : -1) && isConstantOffset(operand);
}

function localise(user: Instruction, position: number): void {
  const shared = user.operands[position] as Instruction;
  const copy = user.block.parent.create(shared.op, shared.type, shared.operands.slice()).copyProperties(shared);
  user.setOperand(position, user.block.insert(copy, user));
  if (shared.users.length === 0) shared.erase();
}

/** By id: how deep its tree is, and how many writes and calls come before it. */
interface Places {
  readonly depths: Int32Array;
  readonly writes: Int32Array;
  readonly calls: Int32Array;
}

function survey(block: Block, { depths, writes, calls }: Places): void {
  let writeCount = 0;
  let callCount = 0;
  for (let at = block.firstAfterPhis; at !== null; at = at.next) {
    writes[at.id] = writeCount;
    calls[at.id] = callCount;
    if (hasSideEffects(at) || mayWriteMemory(at)) writeCount++;
    if (at.op === "call" && !(isPure(at) && intrinsicName(at) !== "")) callCount++;
    else if (at.users.length === 1 && at.users[0].block === block && (isPure(at) || at.op === "load")) {
      if (hasSideEffects(at) || mayWriteMemory(at)) continue;
      for (const operand of at.operands) {
        if (operand.kind === "instruction" && operand.block === block) {
          depths[at.id] = Math.max(depths[at.id], depths[operand.id]);
        }
      }
      depths[at.id]++;
    }
  }
}

/** Gathers the tree of `root` just before it, and returns the tree's first instruction. */
function gather(root: Instruction, { depths, writes, calls }: Places): Instruction {
  const depthOf = (value: Value): number => {
    if (value.kind !== "instruction" || value.block !== root.block || calls[value.id] !== calls[root.id]) return 0;
    return value.op === "load" && writes[value.id] !== writes[root.id] ? 0 : depths[value.id];
  };
  let first = root;
  const pending = [root];
  for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
    if (at !== root) first = root.block.insert(at, first);
    const { operands } = at;
    if (isCommutative(at) && depthOf(operands[1]) > depthOf(operands[0])) at.setOperands(operands.toReversed());
    const branches = at.operands.filter((value): value is Instruction => depthOf(value) > 0);
    for (const branch of branches.sort((left, right) => depthOf(right) - depthOf(left))) pending.push(branch);
  }
  return first;
}

/**
 * The blocks in their present order, except that each follows its predecessors, back edges aside. That keeps a piece of
 * source together, and an alignment of two such orders makes no cycle that neither function had.
 */
function forwardOrder({ blocks }: IrFunction): Block[] {
  const ranks = int32s(blocks.length);
  for (const [rank, block] of reversePostorder(blocks).entries()) ranks[block.index] = rank;
  const order = new Set<Block>();
  const pending = blocks.toReversed();
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    if (order.has(block)) continue;
    const rank = ranks[block.index];
    const missing = block.predecessors.filter((from) => ranks[from.index] < rank && !order.has(from));
    if (missing.length === 0) order.add(block);
    else for (const each of [block, ...missing.sort((first, second) => second.index - first.index)]) pending.push(each);
  }
  return [...order];
}

export function normalCopy(subject: IrFunction): IrFunction {
  const copy = cloneFunction(subject);
  removeUnreachableBlocks(copy);
  copy.setBlocks(forwardOrder(copy));
  const [entry] = copy.blocks;
  for (const alloca of entry.instructions().filter(isStaticAlloca).reverse()) {
    if (alloca !== entry.first) entry.insert(alloca, entry.first);
  }
  for (const at of instructionsOf(copy)) {
    for (let position = 0; position < at.operands.length; position++)
      if (isFolded(at, position)) localise(at, position);
  }
  const [depths, writes, calls] = [0, 1, 2].map(() => int32s(copy.valueCount));
  const places = { depths, writes, calls };
  for (const block of copy.blocks) {
    survey(block, places);
    for (let at = block.last; at !== null && at.op !== "phi"; ) at = gather(at, places).previous;
  }
  return copy;
}

/** Gives `subject` the body of `donor`, which has the same parameter types. */
export function adoptBody(subject: IrFunction, donor: IrFunction): void {
  subject.parameters = donor.parameters;
  subject.valueCount = donor.valueCount;
  subject.setBlocks(donor.blocks);
  for (const block of donor.blocks) block.parent = subject;
}
