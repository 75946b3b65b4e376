/** A relocatable object in memory: what layout makes, and what the ELF writer and the image linker take. */
import type { Origin } from "../ir/instruction.js";
import { SectionType } from "./constants.js";

export interface ObjectSymbol {
  /** Empty for a section's own symbol. */
  readonly name: string;
  readonly binding: "local" | "global" | "weak";
  readonly type: "none" | "function" | "object" | "tls" | "section" | "file";
  readonly visibility: "default" | "hidden" | "protected";
  readonly section: ObjectSection | "undefined" | "absolute" | "common";
  /** The offset in the section, with the Thumb bit for a function; a common symbol's alignment. */
  readonly value: number;
  readonly sizeBytes: number;
}

/** The addend is in the section's bytes. */
export interface Relocation {
  readonly offsetBytes: number;
  /** A `RelocationType`. */
  readonly type: number;
  readonly symbol: ObjectSymbol | null;
}

/** Says where a run of bytes came from. */
export interface Span {
  readonly offsetBytes: number;
  readonly sizeBytes: number;
  readonly content: "code" | "literal" | "table" | "padding" | "data";
  readonly provenance: { readonly origin: Origin; readonly madeBy: string } | null;
}

export interface ObjectGroup {
  readonly signature: ObjectSymbol;
  readonly isComdat: boolean;
  readonly sections: readonly ObjectSection[];
}

export interface ObjectSection {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly alignBytes: number;
  readonly entryBytes: number;
  readonly sizeBytes: number;
  /** Empty in a `nobits` section. */
  readonly bytes: Uint8Array;
  linkedTo: ObjectSection | null;
  /** In order of offset. */
  readonly relocations: Relocation[];
  /** In order of offset; for executable sections only. */
  readonly spans: Span[];
}

export interface ObjectFile {
  /** `.ARM.attributes` is among them. */
  readonly sections: readonly ObjectSection[];
  /** Mapping symbols (`$t`, `$d`) included. */
  readonly symbols: readonly ObjectSymbol[];
  readonly groups: readonly ObjectGroup[];
}

/** Filled with zeros. */
export function emptySection(
  name: string,
  type: number,
  flags: number,
  alignBytes: number,
  sizeBytes: number,
): ObjectSection {
  const bytes = new Uint8Array(type === SectionType.nobits ? 0 : sizeBytes);
  return { name, type, flags, alignBytes, entryBytes: 0, sizeBytes, bytes, linkedTo: null, relocations: [], spans: [] };
}
