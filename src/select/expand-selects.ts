/**
 * Turns selects into branches and phis, in place, just before selection.
 *
 * A skip over a move is as short as an IT block and works on Thumb-1; as ordinary control flow it gets the allocator's
 * coalescing, and if-conversion restores the IT block where that is smaller. Comparisons that only a branch can turn
 * into 0 or 1 go the same way.
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { falseConstant, trueConstant, wordConstant } from "../ir/constants.js";
import { insertPhi, splitBlock } from "../ir/edit.js";
import { isSafeToSpeculate } from "../ir/effects.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { i1 } from "../ir/types.js";
import { concatenated } from "../support/lists.js";
import { Feature, has, type Target } from "../target/target.js";
import { hasBranchlessValue } from "./carries.js";
import { selectsCoveredWith } from "./clamps.js";
import { isComparison, isOnlyBranchedOn } from "./conditions.js";

/** An IT block holds four instructions. */
const MAX_SUNK = 3;

/** Makes every use of the comparison as a number go through a select. */
function routeThroughSelect(test: Instruction): void {
  let boolean: Instruction | null = null;
  for (const user of test.users.slice()) {
    if (user.op === "zext" || user.op === "sext") {
      const whenTrue = wordConstant(user.op === "zext" ? 1 : -1);
      user.replaceWith(Builder.before(user).select(test, whenTrue, wordConstant(0)));
      continue;
    }
    const first = user.op === "br" || user.op === "select" ? 1 : 0;
    for (let position = first; position < user.operands.length; position++) {
      if (user.operands[position] !== test) continue;
      boolean ??= Builder.before(test.next ?? test).select(test, trueConstant, falseConstant);
      user.setOperand(position, boolean);
    }
  }
}

/** The computations that only `value` needs and that can wait until its arm is taken, last first. */
function privateChain(value: Value, block: Block): Instruction[] {
  const chain: Instruction[] = [];
  const pending = [value];
  for (let next = pending.pop(); next !== undefined && chain.length < MAX_SUNK; next = pending.pop()) {
    if (next.kind !== "instruction" || next.block !== block || next.users.length > 1) continue;
    if (next.op === "load" || next.op === "select" || next.op === "extractvalue" || !isSafeToSpeculate(next)) continue;
    if (next.type.bits === 1) continue;
    chain.push(next);
    pending.push(...next.operands);
  }
  return chain;
}

/** `group` is a run of selects on one condition, in order. */
function expandGroup(group: readonly Instruction[]): void {
  const [first] = group;
  const head = first.block;
  const condition = first.operands[0];
  const join = splitBlock(first);
  const arm = head.parent.addBlock();
  const chains = [1, 2].map((side) => concatenated(group.map((choice) => privateChain(choice.operands[side], head))));
  // Computing a value in its arm saves the move there, unless the other side needs a move or a load of its own.
  const weights = [1, 2].map(
    (side) => (first.operands[3 - side].kind === "integer" ? 0.5 : 1) * Math.min(1, chains[side - 1].length),
  );
  const armSide = weights[0] >= weights[1] ? 1 : 2;
  for (const sunk of chains[armSide - 1]) arm.insert(sunk, arm.first);
  head.terminator.erase();
  const builder = new Builder(head);
  builder.origin = first.origin;
  builder.branch(condition, armSide === 1 ? arm : join, armSide === 1 ? join : arm);
  builder.block = arm;
  builder.jump(join);
  const sides = new Map<Value, readonly Value[]>();
  for (const choice of group) {
    const values = [armSide, 3 - armSide].map(
      (side, edge) => sides.get(choice.operands[side])?.[edge] ?? choice.operands[side],
    );
    const phi = insertPhi(join, values.slice(), [arm, head]);
    phi.origin = choice.origin;
    sides.set(phi, values);
    choice.replaceWith(phi);
  }
}

export function expandSelects(subject: IrFunction, target: Target): void {
  const isThumb2 = has(target, Feature.thumb2);
  const covered = new Set<Value>();
  const selects: Instruction[] = [];
  const { blocks } = subject;
  for (let index = 0; index < blocks.length; index++) {
    for (let node = blocks[index].first; node !== null; node = node.next) {
      if (node.type === i1 && isComparison(node) && !isOnlyBranchedOn(node) && !hasBranchlessValue(node))
        routeThroughSelect(node);
    }
  }
  for (let index = 0; index < blocks.length; index++) {
    // Last first, so that each split moves only the instructions since the select before.
    for (let node = blocks[index].last; node !== null; node = node.previous) {
      if (node.op !== "select") continue;
      selects.push(node);
      if (!covered.has(node)) for (const part of selectsCoveredWith(node, isThumb2)) covered.add(part);
    }
  }
  for (const last of selects) {
    if (!last.placed || covered.has(last)) continue;
    const group = [last];
    for (let node = last.previous; node?.op === "select" && !covered.has(node); node = node.previous) {
      if (node.operands[0] !== last.operands[0]) break;
      group.unshift(node);
    }
    expandGroup(group);
  }
}
