/** Writes an object as a 32-bit little-endian Arm ELF file: relocatable, or executable once it has addresses. */
import { alignUp } from "../ir/types.js";
import { InputError, present } from "../support/errors.js";
import { SectionFlag, SectionType } from "./constants.js";
import type { ObjectFile, ObjectSection, ObjectSymbol } from "./object.js";

const HEADER_BYTES = 52;
const SECTION_HEADER_BYTES = 40;
const PROGRAM_HEADER_BYTES = 32;
const SYMBOL_BYTES = 16;
const RELOCATION_BYTES = 8;
const FIRST_RESERVED_INDEX = 0xff00;
const EABI_VERSION_5 = 0x05000000;
const OS_ABI_GNU = 3;
const MACHINE_ARM = 40;

const specialIndices = { undefined: 0, absolute: 0xfff1, common: 0xfff2 };
const bindings = { local: 0, global: 1, weak: 2 };
const types = { none: 0, object: 1, function: 2, section: 3, file: 4, tls: 6 };
const visibilities = { default: 0, hidden: 2, protected: 3 };

export interface Placement {
  readonly address: number;
  readonly loadAddress: number;
}

/** What makes an object with no relocations an executable. Each placed section is a segment. */
export interface Image {
  readonly entry: number;
  readonly placements: ReadonlyMap<ObjectSection, Placement>;
}

interface Header {
  readonly placement?: Placement;
  readonly name: string;
  readonly type: number;
  readonly bytes: Uint8Array;
  readonly alignBytes: number;
  readonly sizeBytes?: number;
  readonly flags?: number;
  readonly link?: number;
  readonly info?: number;
  readonly entryBytes?: number;
}

class StringTable {
  private readonly offsets = new Map([["", 0]]);
  private sizeBytes = 1;

  offsetOf(text: string): number {
    let offset = this.offsets.get(text);
    if (offset === undefined) {
      offset = this.sizeBytes;
      this.offsets.set(text, offset);
      this.sizeBytes += Buffer.byteLength(text) + 1;
    }
    return offset;
  }

  bytes(): Uint8Array {
    return Buffer.from(`${[...this.offsets.keys()].join("\0")}\0`);
  }
}

function wordBytes(words: readonly number[]): Uint8Array {
  return new Uint8Array(new Uint32Array(words).buffer);
}

/** The file's order is: groups, each section followed by its relocations, symbols, strings. */
class Tables {
  readonly strings = new StringTable();
  private readonly sectionIndices = new Map<ObjectSection, number>();
  private readonly symbols: readonly ObjectSymbol[];
  private readonly symbolIndices = new Map<ObjectSymbol, number>();
  private readonly symbolTableIndex: number;
  private readonly localCount: number;

  constructor(
    private readonly object: ObjectFile,
    private readonly image: Image | null,
  ) {
    let index = 1 + object.groups.length;
    for (const section of object.sections) {
      this.sectionIndices.set(section, index);
      index += section.relocations.length > 0 ? 2 : 1;
    }
    this.symbolTableIndex = index;
    if (index + 2 > FIRST_RESERVED_INDEX) {
      throw new InputError(`the object needs ${index + 2} sections; the limit is ${FIRST_RESERVED_INDEX}`);
    }
    const locals = object.symbols.filter((symbol) => symbol.binding === "local");
    this.symbols = locals.concat(object.symbols.filter((symbol) => symbol.binding !== "local"));
    for (let at = 0; at < this.symbols.length; at++) this.symbolIndices.set(this.symbols[at], at + 1);
    this.localCount = locals.length + 1;
  }

  /** All but the string table. */
  headers(): Header[] {
    const grouped = new Set(this.object.groups.flatMap((group) => group.sections));
    return [
      ...this.groupHeaders(),
      ...this.object.sections.flatMap((section) => this.sectionHeaders(section, grouped.has(section))),
      this.symbolHeader(),
    ];
  }

  private sectionIndex(section: ObjectSection): number {
    return present(this.sectionIndices.get(section), "a section");
  }

  private symbolIndex(symbol: ObjectSymbol | null): number {
    return symbol ? present(this.symbolIndices.get(symbol), "a symbol") : 0;
  }

  private groupHeaders(): Header[] {
    return this.object.groups.map((group) => {
      const members = group.sections.flatMap((section) => {
        const index = this.sectionIndex(section);
        return section.relocations.length > 0 ? [index, index + 1] : [index];
      });
      return {
        name: ".group",
        type: SectionType.group,
        bytes: wordBytes([group.isComdat ? 1 : 0, ...members]),
        alignBytes: 4,
        link: this.symbolTableIndex,
        info: this.symbolIndex(group.signature),
        entryBytes: 4,
      };
    });
  }

  private sectionHeaders(section: ObjectSection, isGrouped: boolean): Header[] {
    const groupFlag = isGrouped ? SectionFlag.group : 0;
    const link = section.linkedTo ? this.sectionIndex(section.linkedTo) : 0;
    const own = { ...section, flags: section.flags | groupFlag, link, placement: this.image?.placements.get(section) };
    if (section.relocations.length === 0) return [own];
    const words = new Uint32Array(section.relocations.length * 2);
    section.relocations.forEach(({ offsetBytes, symbol, type }, index) => {
      words[index * 2] = offsetBytes;
      words[index * 2 + 1] = (this.symbolIndex(symbol) << 8) | type;
    });
    const relocations = {
      name: `.rel${section.name}`,
      type: SectionType.rel,
      flags: SectionFlag.infoLink | groupFlag,
      bytes: new Uint8Array(words.buffer),
      alignBytes: 4,
      link: this.symbolTableIndex,
      info: this.sectionIndex(section),
      entryBytes: RELOCATION_BYTES,
    };
    return [own, relocations];
  }

  private symbolHeader(): Header {
    const words = new Uint32Array((this.symbols.length + 1) * 4);
    for (let at = 4; at < words.length; at += 4) {
      const symbol = this.symbols[at / 4 - 1];
      const { section } = symbol;
      const index = typeof section === "string" ? specialIndices[section] : this.sectionIndex(section);
      const info = (bindings[symbol.binding] << 4) | types[symbol.type];
      const packed = info | (visibilities[symbol.visibility] << 8) | (index << 16);
      const address = typeof section === "string" ? 0 : (this.image?.placements.get(section)?.address ?? 0);
      words[at] = this.strings.offsetOf(symbol.name);
      words[at + 1] = address + symbol.value;
      words[at + 2] = symbol.sizeBytes;
      words[at + 3] = packed;
    }
    return {
      name: ".symtab",
      type: SectionType.symtab,
      bytes: new Uint8Array(words.buffer),
      alignBytes: 4,
      link: this.symbolTableIndex + 1,
      info: this.localCount,
      entryBytes: SYMBOL_BYTES,
    };
  }
}

function fileHeader(headers: readonly Header[], image: Image | null, tableOffsetBytes: number): Uint8Array {
  // GNU ld honours the retain flag only in files marked as GNU's.
  const osAbi = headers.some(({ flags = 0 }) => flags & SectionFlag.retain) ? OS_ABI_GNU : 0;
  const halves = (low: number, high: number): number => low | (high << 16);
  // biome-ignore format: identity; type and machine; addresses; sizes and counts
  return wordBytes([
    0x464c457f, 0x010101 | (osAbi << 24), 0, 0,
    halves(image ? 2 : 1, MACHINE_ARM), 1,
    image?.entry ?? 0, image ? HEADER_BYTES : 0, tableOffsetBytes, EABI_VERSION_5,
    halves(HEADER_BYTES, image ? PROGRAM_HEADER_BYTES : 0), halves(image?.placements.size ?? 0, SECTION_HEADER_BYTES),
    halves(headers.length + 1, headers.length),
  ]);
}

function programHeaders(headers: readonly Header[], offsets: readonly number[]): Uint8Array {
  const segments = headers.flatMap(({ placement, bytes, sizeBytes = 0, flags = 0 }, index) => {
    if (!placement) return [];
    const permissions = 4 | (flags & SectionFlag.write ? 2 : 0) | (flags & SectionFlag.execute ? 1 : 0);
    return [[1, offsets[index], placement.address, placement.loadAddress, bytes.length, sizeBytes, permissions, 4]];
  });
  return wordBytes(segments.sort((left, right) => left[2] - right[2]).flat());
}

export function writeElf(object: ObjectFile, image: Image | null = null): Uint8Array {
  const tables = new Tables(object, image);
  const { strings } = tables;
  const headers = tables.headers();
  for (const { name } of [...headers, { name: ".strtab" }]) strings.offsetOf(name);
  headers.push({ name: ".strtab", type: SectionType.strtab, bytes: strings.bytes(), alignBytes: 1 });

  let endBytes = HEADER_BYTES + (image?.placements.size ?? 0) * PROGRAM_HEADER_BYTES;
  const offsets = headers.map(({ bytes, placement }) => {
    // A segment's offset and address must agree modulo its alignment.
    const offsetBytes = endBytes + ((placement?.address ?? 0) & 3);
    endBytes = alignUp(offsetBytes + bytes.length, 4);
    return offsetBytes;
  });
  const file = new Uint8Array(endBytes + (headers.length + 1) * SECTION_HEADER_BYTES);
  file.set(fileHeader(headers, image, endBytes));
  file.set(programHeaders(headers, offsets), HEADER_BYTES);
  headers.forEach((header, index) => {
    const { bytes, type, flags = 0, sizeBytes = bytes.length, link = 0, info = 0, entryBytes = 0 } = header;
    const name = strings.offsetOf(header.name);
    const address = header.placement?.address ?? 0;
    const words = [name, type, flags, address, offsets[index], sizeBytes, link, info, header.alignBytes, entryBytes];
    file.set(bytes, offsets[index]);
    file.set(wordBytes(words), endBytes + (index + 1) * SECTION_HEADER_BYTES);
  });
  return file;
}
