/** Stack homes for spilled variables: which definitions must be stored, and which variables can share a slot. */
import { Bank } from "../machine/function.js";
import type { Slot } from "../machine/source.js";
import { uint8s } from "../support/slab.js";
import { Role } from "./numbering.js";
import { RangeSet } from "./sets.js";
import type { Webs } from "./webs.js";

/** How many of the latest slots a variable tries before taking a new one, which keeps the search linear. */
const MAX_SLOTS_TRIED = 64;

export interface Homes {
  /** By variable. */
  readonly slots: ReadonlyMap<number, Slot>;
  /** By occurrence. */
  readonly isStored: Uint8Array;
}

/** The points over which memory must hold the variable; marks the definitions that put it there. */
function extentInMemory(webs: Webs, variable: number, isStored: Uint8Array, isSeen: Uint8Array): RangeSet | null {
  const { ranges, loadedAt } = webs.pressure;
  const found: number[] = [];
  const visit = (piece: number): void => {
    if (!isSeen[piece]) found.push(piece);
    isSeen[piece] = 1;
  };
  for (let piece = ranges.firstPieces[variable]; piece < ranges.firstPieces[variable + 1]; piece++) {
    if (ranges.ends[piece] < 0 ? loadedAt[piece] >= 0 : webs.isReloaded[ranges.ends[piece]]) visit(piece);
  }
  if (found.length === 0) return null;
  for (const piece of found) {
    const origin = ranges.origins[piece];
    if (origin >= 0 && ranges.roles[origin] === Role.definition) isStored[origin] = 1;
    else if (origin >= 0) visit(ranges.pieceAt[origin]);
    for (let link = ranges.firstLinks[piece + 1] - 1; link >= ranges.firstLinks[piece]; link--)
      visit(ranges.links[link]);
  }
  const extent = new RangeSet();
  for (const piece of found.sort((a, b) => ranges.froms[a] - ranges.froms[b]))
    extent.add(ranges.froms[piece], ranges.tos[piece]);
  return extent;
}

export function assignHomes(webs: Webs): Homes {
  const { ranges } = webs.pressure;
  const { machine } = ranges.numbering;
  const isStored = uint8s(ranges.roles.length);
  const isSeen = uint8s(ranges.froms.length);
  const slots = new Map<number, Slot>();
  const occupied: { slot: Slot; extent: RangeSet }[] = [];
  const { firstPieces, sources } = ranges;
  const { isKept, loadedAt } = webs.pressure;
  for (let variable = 0; variable < ranges.variableCount; variable++) {
    let piece = firstPieces[variable];
    while (piece < firstPieces[variable + 1] && isKept[piece] && loadedAt[piece] < 0) piece++;
    if (piece === firstPieces[variable + 1] || sources[variable] !== null) continue;
    const extent = extentInMemory(webs, variable, isStored, isSeen);
    if (extent === null) continue;
    const sizeBytes = ranges.banks[variable] === Bank.double ? 8 : 4;
    const tried = machine.returnsTwice ? [] : occupied.slice(-MAX_SLOTS_TRIED);
    const shared = tried.find((home) => home.slot.sizeBytes === sizeBytes && !home.extent.overlaps(extent));
    const slot = shared?.slot ?? machine.values.addSlot("spill", sizeBytes, 4);
    if (shared) shared.extent.addAll(extent);
    else occupied.push({ slot, extent });
    slots.set(variable, slot);
  }
  return { slots, isStored };
}
