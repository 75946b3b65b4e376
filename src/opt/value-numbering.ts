/**
 * Replaces a pure instruction by an equal one that dominates it, and a phi by an equal one in its block. Serves
 * ordinary and legal IR. It lengthens live ranges; refine/recompute.ts shortens those that cost more than they save.
 *
 *     %a = add %x, %y                 %a = add %x, %y
 *     %b = add %y, %x        =>       use %a
 *     use %b
 */
import { callAttribute, isCommutative, isPure, isSameOperation, mergeProperties } from "../ir/effects.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { Dominators } from "../support/graph.js";
import { int32s } from "../support/slab.js";

function hashName(name: string): number {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = (Math.imul(hash, 31) + name.charCodeAt(at)) | 0;
  return hash;
}

function hashValue(value: Value): number {
  switch (value.kind) {
    case "instruction":
    case "argument":
      return value.id;
    case "integer":
      return ~value.word;
    case "address":
      return hashName(value.global.name) + value.offsetBytes;
    case "variable":
    case "function":
      return hashName(value.name);
    case "float":
      return Number(value.bits % 0x7fffffffn);
    default:
      return 0;
  }
}

/** The order of the operands does not count. */
function hashInstruction({ op, operands, block }: Instruction): number {
  let hash = op === "phi" ? block.index : op.charCodeAt(1) + op.length;
  for (const operand of operands) {
    const mixed = Math.imul(hashValue(operand), 0x9e3779b1);
    hash = (hash + (mixed ^ (mixed >>> 15))) | 0;
  }
  return hash;
}

function isEqual(first: Instruction, second: Instruction): boolean {
  if (!isSameOperation(first, second)) return false;
  const { operands } = first;
  if (first.op === "phi") {
    return first.block === second.block && operands.every((value, at) => value === second.incoming(first.targets[at]));
  }
  if (operands.every((value, at) => value === second.operands[at])) return true;
  return isCommutative(first) && operands[0] === second.operands[1] && operands[1] === second.operands[0];
}

function isCandidate(instruction: Instruction): boolean {
  if (instruction.op === "phi") return true;
  return isPure(instruction) && (instruction.op !== "call" || callAttribute(instruction, "nomerge") === undefined);
}

export function numberValues(subject: IrFunction): boolean {
  const dominators = new Dominators(subject.blocks);
  const mask = 2 ** (33 - Math.clz32(subject.valueCount)) - 1;
  /** Open addressing; each entry is a position in `leaders`, plus one. */
  const slots = int32s(mask + 1);
  const leaders: Instruction[] = [];
  const moved: Instruction[] = [];
  let changed = false;

  function number(instruction: Instruction): void {
    let slot = hashInstruction(instruction) & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const leader = leaders[slots[slot] - 1];
      if (!isEqual(leader, instruction)) continue;
      // In tree order, a leader that does not dominate this block dominates no later one.
      if (!dominators.dominates(leader.block, instruction.block)) break;
      mergeProperties(leader, instruction);
      if (subject.signature !== null && leader.type.kind === "struct") moved.push(leader);
      instruction.replaceWith(leader);
      changed = true;
      return;
    }
    slots[slot] = leaders.push(instruction);
  }

  for (const block of dominators.treeOrder()) {
    for (let at = block.first; at !== null; ) {
      const { next } = at;
      if (isCandidate(at)) number(at);
      at = next;
    }
  }
  for (const producer of moved) gatherResults(producer);
  return changed;
}

/** Legal IR wants the results of an operation that has several taken directly after it, each once. */
function gatherResults(producer: Instruction): void {
  const kept: Instruction[] = [];
  for (const user of [...producer.users]) {
    const twin = kept.find((other) => isSameOperation(other, user));
    if (twin) user.replaceWith(twin);
    else kept.push(user);
  }
  for (const user of kept) user.block.unlink(user);
  for (const user of kept.reverse()) producer.block.insert(user, producer.next);
}
