/** What a target triple says. */

export interface Triple {
  /** As targets/cpus.json names it; null for plain `arm` or `thumb`, and for no triple. */
  readonly architecture: string | null;
  readonly isHardFloat: boolean;
}

const architectures: ReadonlyMap<string, string | null> = new Map([
  ["", null],
  ["v6m", "armv6-m"],
  ["v6sm", "armv6-m"],
  ["v7m", "armv7-m"],
  ["v7em", "armv7e-m"],
  ["v8m.base", "armv8-m.base"],
  ["v8m.main", "armv8-m.main"],
  ["v8.1m.main", "armv8.1-m.main"],
]);

/** Null unless it can mean a little-endian Cortex-M with ELF objects. */
export function parseTriple(triple: string): Triple | null {
  if (triple === "") return { architecture: null, isHardFloat: false };
  const version = /^(?:arm|thumb)([^-]*)/.exec(triple)?.[1];
  const architecture = version === undefined ? undefined : architectures.get(version);
  if (architecture === undefined || /-(apple|macho|windows|coff)/.test(triple)) return null;
  return { architecture, isHardFloat: /eabihf/.test(triple) };
}
