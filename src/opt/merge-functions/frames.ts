/** Only one member of a merged function runs in any call, so they share their stack objects: largest with largest. */
import type { Block } from "../../ir/block.js";
import { wordConstant } from "../../ir/constants.js";
import type { Instruction } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { arrayType, i8 } from "../../ir/types.js";
import { sum } from "../similar/estimate.js";
import { intrinsicName } from "../similar/operations.js";

function sizeBytes({ accessType, operands: [count] }: Instruction): number {
  return accessType.sizeBytes * (count.kind === "integer" ? Number(count.value) : 0);
}

function objectsOf(entry: Block): Instruction[] {
  return entry
    .instructions()
    .filter(({ op }) => op === "alloca")
    .sort((first, second) => sizeBytes(second) - sizeBytes(first));
}

function markersOf({ users }: Instruction): Instruction[] {
  return users.filter((user) => intrinsicName(user).startsWith("llvm.lifetime."));
}

/** The bytes of the shared objects, then those of each member's own. */
export function objectBytes(members: readonly IrFunction[]): number[] {
  const [first, second] = members.map(({ blocks }) => objectsOf(blocks[0]).map(sizeBytes));
  const shared = (first.length > second.length ? first : second).map((_, at) =>
    Math.max(first[at] ?? 0, second[at] ?? 0),
  );
  return [shared, first, second].map((sizes) => sum(sizes, (bytes) => bytes));
}

/** Moves both sides' objects to the end of `head`, which is the entry. */
export function shareFrame(head: Block, sides: readonly (readonly Block[])[]): void {
  const [first, second] = sides.map(([entry]) => objectsOf(entry));
  for (const object of [...first, ...second]) head.insert(object);
  for (const [at, kept] of first.slice(0, second.length).entries()) {
    const other = second[at];
    const markers = [kept, other].map(markersOf);
    // An object with no markers is alive throughout.
    if (markers.some(({ length }) => length === 0)) for (const marker of markers.flat()) marker.erase();
    if (kept.accessType !== other.accessType || kept.operands[0] !== other.operands[0]) {
      kept.accessType = arrayType(i8, Math.max(sizeBytes(kept), sizeBytes(other)));
      kept.setOperand(0, wordConstant(1));
    }
    kept.alignBytes = Math.max(kept.alignBytes, other.alignBytes);
    other.replaceWith(kept);
  }
}
