/**
 * Turns stack slots that are only ever loaded and stored whole into SSA values, which saves the slot and every access.
 * Clang has done this already unless the IR is written by hand or left by inlining. It works on both levels of IR.
 *
 *     %slot = alloca i32;  store i32 %a, ptr %slot;  %b = load i32, ptr %slot;  ret i32 %b     =>     ret i32 %a
 */
import type { Block } from "../ir/block.js";
import { removeUnreachableBlocks } from "../ir/edit.js";
import { Flag, type Instruction, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { SsaVariable } from "../ir/ssa.js";
import type { Type } from "../ir/types.js";
import { reversePostorder } from "../support/graph.js";
import type { FunctionPass, PassContext } from "./pass.js";

interface Slot {
  readonly alloca: Instruction;
  readonly variable: SsaVariable;
  /** The last store seen so far. */
  store: Instruction | null;
}

function calleeOf(instruction: Instruction): IrFunction | null {
  const [callee] = instruction.operands;
  return instruction.op === "call" && callee.kind === "function" ? callee : null;
}

function isLifetimeMarker(instruction: Instruction): boolean {
  return calleeOf(instruction)?.name.startsWith("llvm.lifetime.") === true;
}

/** After a second return from setjmp, a slot holds its latest value, which no SSA value does. */
export function callsReturnsTwice(subject: IrFunction): boolean {
  for (const block of subject.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if (at.detail?.kind !== "call") continue;
      if (at.detail.prototype.attributes.has("returns_twice") || calleeOf(at)?.hasAttribute("returns_twice"))
        return true;
    }
  }
  return false;
}

/** The one type that all accesses move, if they are the slot's only uses. */
function promotedType(alloca: Instruction): Type | null {
  let type: Type | null = null;
  for (const user of alloca.users) {
    if (isLifetimeMarker(user)) continue;
    const isAccess = user.op === "load" || (user.op === "store" && user.operands[0] !== alloca);
    if (!isAccess || user.flags & Flag.volatile || user.detail !== null) return null;
    const moved = user.op === "load" ? user.type : user.operands[0].type;
    if (moved !== user.accessType || moved !== (type ?? moved)) return null;
    type = moved;
  }
  return type;
}

function findSlots(subject: IrFunction): Map<Value, Slot> {
  const slots = new Map<Value, Slot>();
  for (let alloca = subject.blocks[0].first; alloca !== null; alloca = alloca.next) {
    const type = alloca.op === "alloca" ? promotedType(alloca) : null;
    if (type !== null) slots.set(alloca, { alloca, variable: new SsaVariable(type), store: null });
  }
  return slots;
}

/** Forwards stores to the loads after them, notes what the block leaves in each slot, and lists its other loads. */
function scanBlock(block: Block, slots: ReadonlyMap<Value, Slot>, exposed: [Instruction, Slot][]): void {
  for (const access of block.instructions()) {
    if (access.op !== "load" && access.op !== "store") continue;
    const slot = slots.get(access.operands[access.operands.length - 1]);
    if (slot === undefined) continue;
    if (access.op === "store") {
      slot.store = access;
      slot.variable.define(block, access.operands[0]);
    } else if (slot.store?.block === block) access.replaceWith(slot.store.operands[0]);
    else exposed.push([access, slot]);
  }
}

function run(subject: IrFunction, context: PassContext): boolean {
  const slots = findSlots(subject);
  if (slots.size === 0 || subject.hasAttribute("optnone") || callsReturnsTwice(subject)) return false;
  if (!context.permit(promoteAllocas.name, subject)) return false;
  removeUnreachableBlocks(subject);
  const exposed: [Instruction, Slot][] = [];
  for (const block of reversePostorder(subject.blocks)) scanBlock(block, slots, exposed);
  // A stored value may be one of these loads, so none is erased until all know their value.
  for (const [load, slot] of exposed) load.setOperand(0, slot.variable.valueAtStart(load.block));
  for (const [load] of exposed) load.replaceWith(load.operands[0]);
  for (const { alloca } of slots.values()) {
    for (const user of alloca.users.slice()) user.erase();
    alloca.erase();
  }
  return true;
}

export const promoteAllocas: FunctionPass = { name: "promote-allocas", effort: "quick", run };
