/** Divides a section among its symbols, so that each byte has one owner or none. */
import { SectionFlag } from "../../elf/constants.js";
import type { ObjectSection, ObjectSymbol } from "../../elf/object.js";
import { isOrdinary, offsetOf } from "../inspect/object-map.js";
import { compareText } from "./report.js";

export interface Claim {
  readonly start: number;
  readonly end: number;
  /** Null between symbols. */
  readonly symbol: ObjectSymbol | null;
  readonly aliases: string[];
}

const bindingRanks = { global: 0, local: 1, weak: 2 };

/**
 * Of several names for the same bytes, the weak ones are the likeliest aliases. Local symbols stay in the order of their
 * file, where a definition comes before its aliases. Linkers reorder the others, so there the shorter name is taken.
 */
function ownerFirst(first: ObjectSymbol, second: ObjectSymbol): number {
  return (
    offsetOf(first) - offsetOf(second) ||
    second.sizeBytes - first.sizeBytes ||
    bindingRanks[first.binding] - bindingRanks[second.binding] ||
    Number(first.type === "none") - Number(second.type === "none") ||
    (first.binding === "local" ? 0 : first.name.length - second.name.length || compareText(first.name, second.name))
  );
}

/** Assembly often leaves sizes out. Among data, a symbol with no size is a boundary such as `__bss_start`. */
function ownsBytes(symbol: ObjectSymbol, section: ObjectSection): boolean {
  const isEntry = symbol.binding !== "local" && symbol.type === "none" && (section.flags & SectionFlag.execute) !== 0;
  const offset = offsetOf(symbol);
  const isInside = offset >= 0 && offset < section.sizeBytes;
  return isInside && isOrdinary(symbol) && (symbol.sizeBytes > 0 || symbol.type === "function" || isEntry);
}

/** In order, and covering the section. A symbol keeps the bytes of those within it; one with no size runs to the next. */
export function claimsOf(section: ObjectSection, symbols: readonly ObjectSymbol[]): Claim[] {
  const owners = symbols.filter((symbol) => ownsBytes(symbol, section)).sort(ownerFirst);
  const claims: Claim[] = [];
  let covered = 0;
  let next = 0;
  const claim = (end: number, symbol: ObjectSymbol | null): void => {
    if (end > covered) claims.push({ start: covered, end, symbol, aliases: [] });
    covered = Math.max(covered, end);
  };
  for (const symbol of owners) {
    const start = offsetOf(symbol);
    while (next < owners.length && offsetOf(owners[next]) <= start) next++;
    const following = next < owners.length ? offsetOf(owners[next]) : section.sizeBytes;
    const stated = start + symbol.sizeBytes;
    // Hand-written routines run on into one another, and each states the size to their common end.
    const runsOn =
      owners[next]?.type === "function" && following < stated && following + owners[next].sizeBytes >= stated;
    const end = Math.min(symbol.sizeBytes > 0 && !runsOn ? stated : following, section.sizeBytes);
    claim(start, null);
    if (end <= covered || (symbol.sizeBytes === 0 && start < covered)) claims.at(-1)?.aliases.push(symbol.name);
    else claim(end, symbol);
  }
  claim(section.sizeBytes, null);
  return claims;
}
