/** Where a jump or call through a table can land. */
import { Condition } from "../../isa/instruction.js";
import { entryDestination } from "../inspect/tables.js";
import type { AddressSpace, Region } from "../size/address-space.js";

/** The table of distances that starts at an offset, perhaps after a `nop`. Empty if there is none. */
export function relativeTargets({ start, map, cuts }: Region, tableOffset: number): number[] {
  const targets: number[] = [];
  let offset = cuts?.readings[tableOffset] ? tableOffset + 2 : tableOffset;
  for (let piece = cuts?.pieces.get(offset); piece?.table; piece = cuts?.pieces.get(offset)) {
    targets.push(start + entryDestination(piece.table, map.bytes, offset));
    offset += piece.sizeBytes;
  }
  return targets;
}

/** `add pc, rN` can also lead into a row of narrow branches. `offset` is that of the halfword which it skips. */
export function branchRow({ start, cuts }: Region, offset: number): number[] {
  const targets: number[] = [];
  for (let at = offset + 2; ; at += 2) {
    const instruction = cuts?.readings[at]?.decoded.instruction;
    if (instruction?.operation !== "b" || instruction.widthBytes !== 2 || instruction.condition !== Condition.al) break;
    targets.push(start + at);
  }
  return targets;
}

/** A table of addresses ends with the last that is inside the function which jumps; so one of functions is empty. */
export function absoluteTargets(space: AddressSpace, table: number, jumpAddress: number): number[] {
  const { start = 0, end = 0, row } = space.runAt(jumpAddress) ?? {};
  const targets: number[] = [];
  for (let at = table; row?.kind !== "unnamed"; at += 4) {
    const word = space.wordAt(at) ?? 0;
    const target = word - (word & 1);
    if (target <= start || target >= end) break;
    targets.push(target);
  }
  return targets;
}

const listsByRunner = new Map([
  ["__libc_init_array", ["preinit", "init"]],
  ["__libc_fini_array", ["fini"]],
]);

/** What the C library's runner of constructors, or of destructors, calls through pointers. Null for other functions. */
export function listedCallees(space: AddressSpace, caller: string): number[] | null {
  const lists = listsByRunner.get(caller);
  if (!lists) return null;
  const callees: number[] = [];
  for (const list of lists) {
    const [start, end] = ["start", "end"].map((bound) => space.linkedValue(`__${list}_array_${bound}`));
    if (start === null || end === null) return null;
    for (let at = start; at < end; at += 4) {
      const word = space.wordAt(at);
      if (word === null) return null;
      callees.push(word - (word & 1));
    }
  }
  return callees;
}
