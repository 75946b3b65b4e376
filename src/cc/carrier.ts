/**
 * What a compile step writes: an ordinary object that also carries its IR. `ar`, `size` and any linker treat it as they
 * would GCC's, and the link step takes the IR out to compile the program as a whole.
 */
import { createHash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { SectionFlag, SectionType } from "../elf/constants.js";
import { emptySection, type ObjectFile, type ObjectSymbol } from "../elf/object.js";
import { readElf } from "../elf/read.js";
import { writeElf } from "../elf/write.js";
import { InputError } from "../support/errors.js";
import { MAX_INPUT_BYTES } from "../support/files.js";
import type { FrameLimit } from "./frames.js";

/** The number is the format's. An object in another format is linked as the machine code that it also is. */
const SECTION_NAME = ".thimble.ir.1";
export const MARKER_PREFIX = "__thimble_ir_";

export interface Cargo {
  readonly sourcePath: string;
  /** Null under `-fno-lto`. */
  readonly ir: string | null;
  readonly functionSections: boolean;
  /** Lines for `-fstack-usage` about the object's own code, if it was asked for. */
  readonly stackUsage: string | null;
  /** For the link step to check again, but for the functions that have been warned of. */
  readonly frameLimits?: readonly FrameLimit[];
  readonly warnedNames?: readonly string[];
}

export interface Carried extends Cargo {
  /** A symbol that only this object defines, by which the linker's reports show whether it takes part. */
  readonly marker: string;
}

const digest = (text: string | Uint8Array): string => createHash("sha256").update(text).digest("hex").slice(0, 24);
const markerOf = (cargo: Cargo): string => MARKER_PREFIX + digest(JSON.stringify(cargo));

/** Changes if objcopy or a partial link has altered the object, after which the IR no longer describes it. */
function fingerprint({ sections, symbols }: ObjectFile): string {
  const facts = [
    ...sections
      .filter(({ flags }) => flags & SectionFlag.alloc)
      .map(
        ({ name, sizeBytes, alignBytes, flags, bytes }) =>
          `${name} ${sizeBytes} ${alignBytes} ${flags} ${digest(bytes)}`,
      ),
    ...symbols
      .filter(({ binding, name }) => binding !== "local" && !name.startsWith(MARKER_PREFIX))
      .map(({ name, binding }) => `${name} ${binding}`),
  ];
  return digest(facts.sort().join("\n"));
}

export function withCargo(object: ObjectFile, cargo: Cargo): ObjectFile {
  const marker = markerOf(cargo);
  const bytes = deflateRawSync(
    JSON.stringify({ ...cargo, marker, fingerprint: fingerprint(readElf(writeElf(object), cargo.sourcePath)) }),
  );
  const section = { ...emptySection(SECTION_NAME, SectionType.progbits, SectionFlag.exclude, 1, bytes.length), bytes };
  const symbol: ObjectSymbol = {
    name: marker,
    binding: "weak",
    type: "none",
    visibility: "default",
    section: "absolute",
    value: 0,
    sizeBytes: 0,
  };
  return { ...object, sections: [...object.sections, section], symbols: [...object.symbols, symbol] };
}

/** The marker is a digest of the cargo, so only what a compile step wrote gets through. */
function unpack(bytes: Uint8Array, marker: string): (Carried & { fingerprint: string }) | null {
  try {
    const carried = JSON.parse(inflateRawSync(bytes, { maxOutputLength: MAX_INPUT_BYTES }).toString());
    return markerOf({ ...carried, marker: undefined, fingerprint: undefined }) === marker
      ? { ...carried, marker }
      : null;
  } catch {
    return null;
  }
}

/** `file` is what messages call the object. */
export function cargoOf(object: ObjectFile, file: string): Carried | null {
  const section = object.sections.find(({ name }) => name === SECTION_NAME);
  const markers = object.symbols.filter(({ name }) => name.startsWith(MARKER_PREFIX));
  if (!section || markers.length !== 1) return null;
  const carried = unpack(section.bytes, markers[0].name);
  if (!carried) throw new InputError(`'${file}' is damaged: the IR that it carries cannot be read`);
  return carried.fingerprint === fingerprint(object) ? carried : null;
}
