/**
 * Decides which loads get a pool entry of their own, and writes loads and pools. A 16-bit load and its entry take six
 * bytes, so where 32-bit forms exist an entry with one user is dropped for `mov.w`, `adr.w` or a farther entry:
 *
 *     ldr r0, 1f ... 1: .word x ... ldr r1, 2f ... 2: .word x     =>     ldr r0, 1f ... 1: .word x ... ldr.w r1, 1b
 */
import { present } from "../support/errors.js";
import type { Addresses } from "./addresses.js";
import { type Constant, type Entry, type Load, literalBase, type Pool, type Row, withOperand } from "./pieces.js";
import { LOAD_REACH_BYTES } from "./pool-sites.js";
import type { PooledObject, Provenance } from "./program.js";
import type { Writer } from "./writer.js";

export const WIDE_LOAD_REACH_BYTES = 4095;
/** The share of its reach that a load may plan on while pools can still move. */
const PLANNED_SHARE = 0.92;

export function setLeader(load: Load, isLeader: boolean): void {
  load.isLeader = isLeader;
  load.piece.sizeBytes = isLeader ? load.leastBytes : 4;
}

function reachesWide(load: Load, toBytes: number, share: number): boolean {
  return (
    Math.abs(toBytes - literalBase(load.piece.offsetBytes)) <= load.wideReachBytes * share && load.wideReachBytes > 0
  );
}

/** The value, if it is an address in this section that no linker can change. */
function ownAddress({ constant, piece }: Load, addresses: Addresses): number | null {
  const { address } = constant;
  const place = address && address.label.binding !== "weak" ? addresses.pieceOf(address.label) : undefined;
  if (!address || place?.row !== piece.row) return null;
  return (place.offsetBytes + address.addend) | (address.label.type === "function" ? 1 : 0);
}

function needsNoEntry(load: Load, addresses: Addresses, share: number): boolean {
  if (load.immediate) return true;
  const address = ownAddress(load, addresses);
  return address !== null && reachesWide(load, address, share);
}

function pruneEntries(constant: Constant, addresses: Addresses): boolean {
  const { entries } = constant;
  const users = new Map<Entry | null, Load[]>(entries.map((entry) => [entry, []]));
  for (const load of constant.loads) if (load.isLeader) users.get(load.entry)?.push(load);
  const kept = entries.map((entry) => {
    const loads = present(users.get(entry));
    const narrowCount = loads.filter((load) => load.leastBytes === 2).length;
    // On a tie the entry may yet serve a farther load, unless an immediate serves them all.
    return entry.holdsObject || 2 * narrowCount >= constant.sizeBytes + (loads[0].immediate ? 1 : 0);
  });
  let lastKept: Entry | null = null;
  entries.forEach((entry, rank) => {
    const loads = present(users.get(entry));
    const needy = loads.filter((load) => !needsNoEntry(load, addresses, PLANNED_SHARE));
    const serves = (other: Entry): boolean =>
      needy.every((load) => reachesWide(load, other.offsetBytes, PLANNED_SHARE));
    if (!kept[rank] && needy.length > 0 && !(lastKept && serves(lastKept))) {
      // The farthest entry that will do also serves the most loads after these.
      let host = rank;
      while (!kept[host] && host + 1 < entries.length && serves(entries[host + 1])) host++;
      kept[host] = true;
    }
    if (kept[rank]) lastKept = entry;
    else for (const load of loads) setLeader(load, false);
  });
  return kept.includes(false);
}

/** Returns whether any entry is no longer wanted; pools must then be placed again. */
export function prunePools(row: Row, addresses: Addresses): boolean {
  return row.constants.filter((constant) => pruneEntries(constant, addresses)).length > 0;
}

/** Stops loads from relying on the entries of others, for when moving those keeps stranding some. */
export function leadAllLoads(row: Row): void {
  for (const { loads } of row.constants) for (const load of loads) if (!load.immediate) setLeader(load, true);
}

function leaderReaches({ entry, piece, wideReachBytes }: Load): boolean {
  const distanceBytes = present(entry).offsetBytes - literalBase(piece.offsetBytes);
  return distanceBytes <= (piece.sizeBytes === 2 ? LOAD_REACH_BYTES : wideReachBytes);
}

/** Finds an entry for each load that needs one. Returns those that have none in reach, which are leaders from now on. */
export function bindLoads(row: Row, addresses: Addresses): Load[] {
  const stranded: Load[] = [];
  for (const { loads, entries } of row.constants) {
    let rank = 0;
    for (const load of loads) {
      if (load.isLeader) {
        if (!leaderReaches(load)) stranded.push(load);
        continue;
      }
      load.entry = null;
      if (needsNoEntry(load, addresses, 1)) continue;
      while (rank < entries.length && entries[rank].offsetBytes < load.piece.offsetBytes) rank++;
      const near = entries.slice(Math.max(0, rank - 1), rank + 1);
      load.entry = near.find((entry) => reachesWide(load, entry.offsetBytes, 1)) ?? null;
      if (!load.entry) stranded.push(load);
    }
  }
  for (const load of stranded) setLeader(load, true);
  return stranded;
}

export function writeLoad(load: Load, writer: Writer): void {
  const { piece, entry, immediate } = load;
  if (!entry && immediate) {
    writer.instruction(immediate, piece.provenance);
    return;
  }
  const toBytes = entry?.offsetBytes ?? present(ownAddress(load, writer.addresses));
  const instruction = entry && !entry.holdsObject ? load.instruction : { ...load.instruction, operation: "adr" };
  const distanceBytes = toBytes - literalBase(piece.offsetBytes);
  writer.instruction(withOperand(instruction, 1, distanceBytes, piece.sizeBytes), piece.provenance);
}

function writeObject({ bytes, fixups }: PooledObject, provenance: Provenance | null, writer: Writer): void {
  const startBytes = writer.offsetBytes;
  writer.begin("data", bytes.length, provenance);
  writer.raw(bytes);
  for (const { offsetBytes, value, sizeBytes } of fixups) {
    writer.offsetBytes = startBytes + offsetBytes;
    writer.value(value, sizeBytes, 0);
  }
  writer.offsetBytes = startBytes + bytes.length;
}

export function writePool(pool: Pool, writer: Writer): void {
  if (!pool.piece.isBarrier) writer.branch("b", pool.endBytes, 2, null);
  for (const { constant, holdsObject, offsetBytes } of pool.entries) {
    writer.padTo(offsetBytes);
    const { provenance } = constant.loads[0].piece;
    if (holdsObject) {
      writer.addresses.attempt(provenance, () => writeObject(present(constant.object).contents, provenance, writer));
      continue;
    }
    writer.begin("literal", constant.sizeBytes, provenance);
    writer.addresses.attempt(provenance, () => {
      for (const { value, sizeBytes, relocationType } of constant.words) writer.value(value, sizeBytes, relocationType);
    });
  }
  writer.padTo(pool.endBytes);
}
