/** Reads any little-endian 32-bit Arm ELF file. A truncated, damaged or foreign one is an `InputError`. */
import { Parser } from "binary-parser/dist/binary_parser.js";
import { InputError } from "../support/errors.js";
import { SectionFlag, SectionType } from "./constants.js";
import type { ObjectFile, ObjectGroup, ObjectSection, ObjectSymbol } from "./object.js";

export interface ElfSection extends ObjectSection {
  /** Where it runs; 0 in a relocatable object. */
  readonly address: number;
  /** Where it is stored, which for initialised data is in flash. */
  readonly loadAddress: number;
}

/** In executables too, `value` is an offset in the section. */
export interface ElfSymbol extends ObjectSymbol {
  readonly section: ElfSection | "undefined" | "absolute" | "common";
}

/** A loadable segment. */
export interface Segment {
  readonly address: number;
  readonly loadAddress: number;
  readonly fileOffset: number;
  readonly fileBytes: number;
  readonly memoryBytes: number;
  readonly isWritable: boolean;
  readonly bytes: Uint8Array;
}

/** Symbol tables, their strings, relocations and groups are in their own fields rather than among the sections. */
export interface ElfFile extends ObjectFile {
  readonly isRelocatable: boolean;
  readonly entryAddress: number;
  readonly sections: readonly ElfSection[];
  readonly symbols: readonly ElfSymbol[];
  readonly segments: readonly Segment[];
}

/** A record's fields in order, each with its size in bytes. */
type Layout = Readonly<Record<string, 1 | 2 | 4>>;
type Parsed<Fields extends Layout> = { readonly [Name in keyof Fields]: number };

// biome-ignore format: a table
const headerLayout = {
  type: 2, machine: 2, version: 4, entry: 4, segmentsOffset: 4, sectionsOffset: 4, flags: 4, headerBytes: 2,
  segmentBytes: 2, segmentCount: 2, sectionBytes: 2, sectionCount: 2, namesIndex: 2,
} as const;
// biome-ignore format: a table
const sectionLayout = {
  name: 4, type: 4, flags: 4, address: 4, offset: 4, size: 4, link: 4, info: 4, align: 4, entryBytes: 4,
} as const;
// biome-ignore format: a table
const segmentLayout = {
  type: 4, fileOffset: 4, address: 4, loadAddress: 4, fileBytes: 4, memoryBytes: 4, flags: 4, align: 4,
} as const;
const symbolLayout = { name: 4, value: 4, size: 4, info: 1, other: 1, sectionIndex: 2 } as const;
const relocationLayout = { offset: 4, info: 4 } as const;
const wordLayout = { word: 4 } as const;

type SectionHeader = Parsed<typeof sectionLayout>;

const IDENTIFICATION_BYTES = 16;
const MACHINE_ARM = 40;
const TYPE_RELOCATABLE = 1;
const SEGMENT_LOAD = 1;
const SEGMENT_WRITABLE = 2;
const EXTENDED_INDEX = 0xffff;
const specialSections: Readonly<Partial<Record<number, "undefined" | "absolute" | "common">>> = {
  0: "undefined",
  65521: "absolute",
  65522: "common",
};
const symbolTypes = ["none", "object", "function", "section", "file", "object", "tls"] as const;
const visibilities = ["default", "hidden", "hidden", "protected"] as const;
const bookkeeping = new Set<number>([
  SectionType.null,
  SectionType.symtab,
  SectionType.strtab,
  SectionType.rel,
  SectionType.group,
  SectionType.symtabIndices,
]);

const parsers = new Map<Layout, Parser>();

function tableParser(layout: Layout): Parser {
  let parser = parsers.get(layout);
  if (!parser) {
    const record = new Parser().endianness("little");
    for (const [name, size] of Object.entries(layout))
      record[size === 1 ? "uint8" : size === 2 ? "uint16" : "uint32"](name);
    parser = new Parser().array("records", { type: record, readUntil: "eof" });
    parsers.set(layout, parser);
  }
  return parser;
}

function recordBytes(layout: Layout): number {
  return Object.values(layout).reduce((sum: number, size) => sum + size, 0);
}

export function startsWith(bytes: Uint8Array, magic: string): boolean {
  return String.fromCharCode(...bytes.subarray(0, magic.length)) === magic;
}

export function isElf(bytes: Uint8Array): boolean {
  return startsWith(bytes, "\x7fELF");
}

class ElfReader {
  private readonly bytes: Buffer;
  private headers: readonly SectionHeader[] = [];
  private sections: readonly ElfSection[] = [];

  constructor(
    bytes: Uint8Array,
    private readonly file: string,
  ) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  read(): ElfFile {
    const header = this.header();
    const segments = this.table(segmentLayout, header.segmentsOffset, header.segmentCount, "the segment table")
      .filter((segment) => segment.type === SEGMENT_LOAD)
      .map((segment) => ({
        ...segment,
        isWritable: (segment.flags & SEGMENT_WRITABLE) !== 0,
        bytes: this.slice(segment.fileBytes && segment.fileOffset, segment.fileBytes, "a segment"),
      }));
    if (header.sectionsOffset !== 0) this.readSections(header, segments);
    const isRelocatable = header.type === TYPE_RELOCATABLE;
    const symbols = this.symbols();
    this.attachRelocations(symbols);
    return {
      isRelocatable,
      entryAddress: header.entry,
      sections: this.sections.filter((section) => !bookkeeping.has(section.type)),
      symbols: symbols.slice(1),
      groups: this.groups(symbols),
      segments,
    };
  }

  private refuse(problem: string): never {
    throw new InputError(`'${this.file}' ${problem}`);
  }

  private slice(offset: number, sizeBytes: number, what: string): Buffer {
    if (offset + sizeBytes > this.bytes.length) this.refuse(`is truncated: ${what} runs past the end of the file`);
    return this.bytes.subarray(offset, offset + sizeBytes);
  }

  private table<Fields extends Layout>(layout: Fields, offset: number, count: number, what: string): Parsed<Fields>[] {
    if (!Number.isInteger(count)) this.refuse(`is damaged: ${what} ends in the middle of an entry`);
    return count === 0 ? [] : tableParser(layout).parse(this.slice(offset, count * recordBytes(layout), what)).records;
  }

  private entries<Fields extends Layout>(
    layout: Fields,
    { offset, size }: SectionHeader,
    what: string,
  ): Parsed<Fields>[] {
    return this.table(layout, offset, size / recordBytes(layout), what);
  }

  private at<Item>(items: readonly Item[], index: number, what: string): Item {
    return items[index] ?? this.refuse(`is damaged: there is no ${what} ${index}`);
  }

  /** The tables that describe the other sections can have no global symbols or companions. */
  private contentSection(index: number): ElfSection {
    const section = this.at(this.sections, index, "section");
    if (bookkeeping.has(section.type)) this.refuse(`is damaged: section ${index} is used as if it held code or data`);
    return section;
  }

  private text(strings: Buffer, offset: number): string {
    const end = strings.indexOf(0, offset);
    if (end < 0) this.refuse("is damaged: a name lies outside its string table");
    return strings.toString("utf8", offset, end);
  }

  private strings(sectionIndex: number): Buffer {
    const { offset, size } = this.at(this.headers, sectionIndex, "section");
    return this.slice(offset, size, "a string table");
  }

  private header(): Parsed<typeof headerLayout> {
    if (!isElf(this.bytes)) this.refuse(this.bytes.length === 0 ? "is empty" : "is not an ELF file");
    const [header] = this.table(headerLayout, IDENTIFICATION_BYTES, 1, "the ELF header");
    if (this.bytes[4] !== 1) this.refuse("is a 64-bit ELF file, not one for 32-bit Arm");
    if (this.bytes[5] !== 1) this.refuse("is big-endian; only little-endian files are supported");
    if (header.machine !== MACHINE_ARM) this.refuse(`is an ELF file for machine ${header.machine}, not for Arm`);
    return header;
  }

  /** Past 65,279 sections, their count and the index of their names are in the first header. */
  private readSections(header: Parsed<typeof headerLayout>, segments: readonly Segment[]): void {
    const [first] = this.table(sectionLayout, header.sectionsOffset, 1, "the section table");
    this.headers = this.table(
      sectionLayout,
      header.sectionsOffset,
      header.sectionCount || first.size,
      "the section table",
    );
    const names = this.strings(header.namesIndex === EXTENDED_INDEX ? first.link : header.namesIndex);
    this.sections = this.headers.map((section) => this.section(section, this.text(names, section.name), segments));
    this.headers.forEach(({ flags, link }, index) => {
      if (flags & SectionFlag.linkOrder && link !== 0) this.sections[index].linkedTo = this.contentSection(link);
    });
  }

  private section(header: SectionHeader, name: string, segments: readonly Segment[]): ElfSection {
    const { type, flags, address, offset, size } = header;
    if (type === SectionType.rela)
      this.refuse(`has relocations with explicit addends (${name}), which are not supported`);
    const isStored = type !== SectionType.nobits && type !== SectionType.null;
    const segment = segments.find(
      ({ fileOffset, fileBytes }) => offset >= fileOffset && offset < fileOffset + fileBytes,
    );
    return {
      name,
      type,
      flags,
      alignBytes: Math.max(header.align, 1),
      entryBytes: header.entryBytes,
      sizeBytes: size,
      bytes: isStored ? this.slice(offset, size, `section ${name}`) : new Uint8Array(0),
      linkedTo: null,
      relocations: [],
      spans: [],
      address,
      loadAddress:
        isStored && segment && flags & SectionFlag.alloc ? segment.loadAddress + offset - segment.fileOffset : address,
    };
  }

  /** With the null symbol at index 0. */
  private symbols(): ElfSymbol[] {
    const table = this.headers.find(({ type }) => type === SectionType.symtab);
    if (!table) return [];
    const names = this.strings(table.link);
    const indices = this.headers.find(({ type }) => type === SectionType.symtabIndices);
    const extended = indices ? this.entries(wordLayout, indices, "the section index table") : [];
    return this.entries(symbolLayout, table, "the symbol table").map(
      ({ name, value, size, info, other, sectionIndex }, index) => {
        const realIndex =
          sectionIndex === EXTENDED_INDEX ? this.at(extended, index, "section index").word : sectionIndex;
        // GNU as puts a group's signature in the group's own section.
        const isPlaceless = info >> 4 === 0 && bookkeeping.has(this.sections[realIndex]?.type);
        const section = specialSections[sectionIndex] ?? (isPlaceless ? "absolute" : this.contentSection(realIndex));
        const type = symbolTypes[info & 15] ?? "none";
        return {
          name: type === "section" ? "" : this.text(names, name),
          binding: info >> 4 === 0 ? "local" : info >> 4 === 2 ? "weak" : "global",
          type,
          visibility: visibilities[other & 3],
          section,
          value: typeof section === "string" || type === "tls" ? value : value - section.address,
          sizeBytes: size,
        };
      },
    );
  }

  /** Dynamic relocations, which belong to no one section, are left out. */
  private attachRelocations(symbols: readonly ElfSymbol[]): void {
    for (const header of this.headers) {
      if (header.type !== SectionType.rel || header.flags & SectionFlag.alloc) continue;
      const section = this.at(this.sections, header.info, "section");
      for (const { offset, info } of this.entries(relocationLayout, header, `the relocations of ${section.name}`)) {
        const symbol = info >>> 8 === 0 ? null : this.at(symbols, info >>> 8, "symbol");
        section.relocations.push({ offsetBytes: offset - section.address, type: info & 0xff, symbol });
      }
      section.relocations.sort((first, second) => first.offsetBytes - second.offsetBytes);
    }
  }

  private groups(symbols: readonly ElfSymbol[]): ObjectGroup[] {
    return this.headers
      .filter(({ type }) => type === SectionType.group)
      .map((header) => {
        const words = this.entries(wordLayout, header, "a section group");
        return {
          signature: this.at(symbols, header.info, "symbol"),
          isComdat: (this.at(words, 0, "group entry").word & 1) === 1,
          sections: words
            .slice(1)
            .map(({ word }) => this.at(this.sections, word, "section"))
            .filter(({ type }) => !bookkeeping.has(type)),
        };
      });
  }
}

/** `file` is what messages call it. The result shares memory with `bytes`. */
export function readElf(bytes: Uint8Array, file: string): ElfFile {
  return new ElfReader(bytes, file).read();
}
