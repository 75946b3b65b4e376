/** Chooses base addresses so that the accesses around them, and the bases themselves, take the fewest bytes. */
import type { Instruction } from "../ir/instruction.js";
import { Feature, has, type Target } from "../target/target.js";
import { addBytes } from "./costs.js";

/** A load or store at an offset from some root, or an `add` that computes that address. */
export interface Site {
  readonly instruction: Instruction;
  readonly offsetBytes: number;
  /** What it costs as things stand. */
  bytes: number;
  /** The offset of the base that serves it; null for none. */
  baseBytes: number | null;
}

export interface BasePrices {
  /** Offsets that are worth trying as a base for this site, besides its own. */
  alternatives(offsetBytes: number): readonly number[];
  /** Of having that base in a register. */
  baseBytes(offsetBytes: number): number;
  /** Whether a base for these sites takes over the root's register, so that keeping it costs nothing. */
  replacesRoot(served: readonly Site[]): boolean;
  /** Of keeping it there between two sites that follow each other. */
  gapBytes(earlier: Site, later: Site): number;
}

/** The search is cubic in the number of distinct offsets, so it takes this many neighbours at a time. */
const MAX_OFFSETS = 24;

/** Of a site that is this far from a low register; Infinity if one instruction cannot reach it. */
export function siteBytes(target: Target, instruction: Instruction, distanceBytes: number): number {
  if (instruction.op === "add") return addBytes(target, distanceBytes, true);
  const { kind, sizeBytes } = instruction.accessType;
  if (kind === "float") return distanceBytes % 4 === 0 && Math.abs(distanceBytes) <= 1020 ? 4 : Infinity;
  if (distanceBytes >= 0 && distanceBytes < 32 * sizeBytes && distanceBytes % sizeBytes === 0) return 2;
  return has(target, Feature.thumb2) && distanceBytes >= -255 && distanceBytes <= 4095 ? 4 : Infinity;
}

/** `sites` are in program order. */
function savedBytes(target: Target, sites: readonly Site[], base: number, prices: BasePrices): number {
  let saved = 0;
  let keepBytes = 0;
  const served: Site[] = [];
  for (const site of sites) {
    const gain = site.bytes - siteBytes(target, site.instruction, (site.offsetBytes - base) | 0);
    if (gain <= 0) continue;
    saved += gain;
    if (served.length > 0) keepBytes += prices.gapBytes(served[served.length - 1], site);
    served.push(site);
  }
  const usual = saved - keepBytes - prices.baseBytes(base);
  const inPlace = saved - addBytes(target, base);
  return usual <= 0 && inPlace > 0 && prices.replacesRoot(served) ? inPlace : usual;
}

/** Opens the base that saves most, again and again. */
function chooseAmong(target: Target, sites: readonly Site[], offsets: readonly number[], prices: BasePrices): void {
  const candidates = new Set([...offsets.flatMap(prices.alternatives), ...offsets]);
  for (;;) {
    let best = 0;
    let bestSaved = 0;
    for (const base of candidates) {
      const saved = savedBytes(target, sites, base, prices);
      if (saved <= 0) candidates.delete(base);
      if (saved <= bestSaved) continue;
      best = base;
      bestSaved = saved;
    }
    if (bestSaved === 0) return;
    for (const site of sites) {
      const bytes = siteBytes(target, site.instruction, (site.offsetBytes - best) | 0);
      if (bytes >= site.bytes) continue;
      site.bytes = bytes;
      site.baseBytes = best;
    }
  }
}

/** Sets `baseBytes` on the sites, all of one root and in program order, that gain by it. */
export function chooseBases(target: Target, sites: readonly Site[], prices: BasePrices): void {
  const offsets = [...new Set(sites.map(({ offsetBytes }) => offsetBytes))].sort((first, second) => first - second);
  const groups: { offsets: number[]; sites: Site[] }[] = [];
  const groupOf = new Map<number, Site[]>();
  for (const offset of offsets) {
    let group = groups.at(-1);
    // A full group ends where a narrow offset would stop reaching anyway.
    if (!group || (group.offsets.length >= MAX_OFFSETS && offset - group.offsets[0] >= 128)) {
      group = { offsets: [], sites: [] };
      groups.push(group);
    }
    group.offsets.push(offset);
    groupOf.set(offset, group.sites);
  }
  for (const site of sites) groupOf.get(site.offsetBytes)?.push(site);
  for (const group of groups) chooseAmong(target, group.sites, group.offsets, prices);
}
