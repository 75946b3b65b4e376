/**
 * Finds the static allocas that can share a stack slot, because their lifetime markers show that they are never alive
 * together. A smaller frame keeps more offsets within reach of the narrow forms.
 *
 *     start a; use a; end a; start b; use b; end b      =>      one slot for a and b
 */
import type { Block } from "../ir/block.js";
import { callAttribute } from "../ir/effects.js";
import { type Instruction, isLocal } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { int32s } from "../support/slab.js";
import { staticSizeBytes } from "./allocas.js";

/** Conflicts take room in proportion to the square of the number of allocas, so any beyond this keep their own slots. */
const MAX_SHARED_ALLOCAS = 1024;

interface Event {
  readonly bit: bigint;
  readonly index: number;
  readonly starts: boolean;
}

function markerKind({ op, operands }: Instruction): "start" | "end" | null {
  const callee = operands[0];
  if (op !== "call" || callee.kind !== "function" || !callee.name.startsWith("llvm.lifetime.")) return null;
  return callee.name.startsWith("llvm.lifetime.start") ? "start" : "end";
}

function returnsTwice(call: Instruction): boolean {
  const callee = call.operands[0];
  return (
    callAttribute(call, "returns_twice") !== undefined ||
    (callee.kind === "function" && callee.name === "llvm.eh.sjlj.setjmp")
  );
}

/** By id: the index of the alloca that an address is computed from, or -1. */
function findOwners(source: IrFunction, allocas: readonly Instruction[]): Int32Array {
  const owners = int32s(source.valueCount).fill(-1);
  for (const [index, alloca] of allocas.entries()) {
    const pending = [alloca];
    for (const address of pending) {
      owners[address.id] = index;
      for (const user of address.users) if (user.op === "getelementptr" || user.op === "bitcast") pending.push(user);
    }
  }
  return owners;
}

/** By block index; null if the markers cannot be trusted. A write counts as a start, in case its marker was lost. */
function findEvents(source: IrFunction, order: readonly Block[], allocas: readonly Instruction[]): Event[][] | null {
  const owners = findOwners(source, allocas);
  const events: Event[][] = source.blocks.map(() => []);
  for (const block of order) {
    for (let at = block.first; at !== null; at = at.next) {
      if (at.op !== "call" && at.op !== "store") continue;
      if (at.op === "call" && returnsTwice(at)) return null;
      const marker = markerKind(at);
      for (let position = 0; position < at.operands.length; position++) {
        const operand = at.operands[position];
        if (!isLocal(operand)) continue;
        const index = owners[operand.id];
        if (index >= 0) events[block.index].push({ bit: 1n << BigInt(index), index, starts: marker !== "end" });
        else if (marker !== null && operand.kind === "instruction" && (operand.op === "phi" || operand.op === "select"))
          return null;
      }
    }
  }
  return events;
}

/** For each alloca, the set of those that may be alive when it starts. */
function findConflicts(order: readonly Block[], events: readonly (readonly Event[])[], count: number): bigint[] {
  const conflicts = new Array<bigint>(count).fill(0n);
  const aliveAtEnd = events.map(() => 0n);
  for (let changed = true; changed; ) {
    changed = false;
    for (let rank = 0; rank < order.length; rank++) {
      const block = order[rank];
      const { predecessors } = block;
      let alive = rank === 0 ? 0n : aliveAtEnd[predecessors[0].index];
      for (let at = 1; at < predecessors.length; at++) alive |= aliveAtEnd[predecessors[at].index];
      for (let at = 0; at < events[block.index].length; at++) {
        const { bit, index, starts } = events[block.index][at];
        if (starts) conflicts[index] |= alive;
        alive = starts ? alive | bit : alive & ~bit;
      }
      if (alive !== aliveAtEnd[block.index]) changed = true;
      aliveAtEnd[block.index] = alive;
    }
  }
  return conflicts;
}

function hasStartMarker(address: Instruction): boolean {
  const isStart = (user: Instruction): boolean => markerKind(user) === "start";
  // With typed pointers, a marker takes a cast of the alloca.
  const isCast = ({ op }: Instruction): boolean => op === "bitcast" || op === "getelementptr";
  return address.users.some((user) => isStart(user) || (isCast(user) && user.users.some(isStart)));
}

/** Every static alloca, in groups that share a slot, each with its largest first. `order` is the reachable blocks. */
export function groupAllocas(source: IrFunction, order: readonly Block[], mayShare: boolean): Instruction[][] {
  const all = source.blocks[0].instructions().filter((instruction) => staticSizeBytes(instruction) !== null);
  const marked = mayShare ? all.filter(hasStartMarker).slice(0, MAX_SHARED_ALLOCAS) : [];
  marked.sort((first, second) => (staticSizeBytes(second) ?? 0) - (staticSizeBytes(first) ?? 0));
  const events = marked.length > 1 ? findEvents(source, order, marked) : null;
  if (events === null) return all.map((alloca) => [alloca]);
  const conflicts = findConflicts(order, events, marked.length);
  const slots: { sharers: Instruction[]; members: bigint; conflicts: bigint }[] = [];
  const groups = new Map(all.map((alloca) => [alloca, [alloca]]));
  for (const [index, alloca] of marked.entries()) {
    const bit = 1n << BigInt(index);
    const slot = slots.find((each) => (each.conflicts & bit) === 0n && (each.members & conflicts[index]) === 0n);
    if (slot === undefined) {
      slots.push({ sharers: groups.get(alloca) ?? [], members: bit, conflicts: conflicts[index] });
      continue;
    }
    slot.sharers.push(alloca);
    slot.members |= bit;
    slot.conflicts |= conflicts[index];
    groups.delete(alloca);
  }
  return [...groups.values()];
}
