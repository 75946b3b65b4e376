/** Stack homes for spilled variables: which definitions must be stored, and which variables can share a slot. */
import { Bank } from "../machine/function.js";
import type { Slot } from "../machine/source.js";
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
    if (ranges.ends[piece] < 0 ? loadedAt[piece] >= 0 : webs.isReloaded(ranges.ends[piece])) visit(piece);
  }
  if (found.length === 0) return null;
  for (const piece of found) {
    const origin = ranges.origins[piece];
    if (origin >= 0 && ranges.roles[origin] === Role.definition) isStored[origin] = 1;
    else if (origin >= 0) visit(ranges.pieceAt[origin]);
    for (let link = ranges.linkCount(piece) - 1; link >= 0; link--)
      visit(ranges.links[ranges.firstLinks[piece] + link]);
  }
  const extent = new RangeSet();
  for (const piece of found.sort((a, b) => ranges.froms[a] - ranges.froms[b]))
    extent.add(ranges.froms[piece], ranges.tos[piece]);
  return extent;
}

export function assignHomes(webs: Webs): Homes {
  const { ranges } = webs.pressure;
  const { machine } = ranges.numbering;
  const isStored = new Uint8Array(ranges.roles.length);
  const isSeen = new Uint8Array(ranges.froms.length);
  const slots = new Map<number, Slot>();
  const occupied: { slot: Slot; extent: RangeSet }[] = [];
  for (let variable = 0; variable < ranges.variableCount; variable++) {
    if (ranges.firstPieces[variable] === ranges.firstPieces[variable + 1] || ranges.sourceOf(variable) !== null)
      continue;
    const extent = extentInMemory(webs, variable, isStored, isSeen);
    if (extent === null) continue;
    const sizeBytes = ranges.bankOf(variable) === Bank.double ? 8 : 4;
    const tried = machine.returnsTwice ? [] : occupied.slice(-MAX_SLOTS_TRIED);
    const shared = tried.find((home) => home.slot.sizeBytes === sizeBytes && !home.extent.overlaps(extent));
    const slot = shared?.slot ?? machine.values.addSlot("spill", sizeBytes, 4);
    if (shared) shared.extent.addAll(extent);
    else occupied.push({ slot, extent });
    slots.set(variable, slot);
  }
  return { slots, isStored };
}
