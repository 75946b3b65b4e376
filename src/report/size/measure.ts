/** Attributes every byte of an object, an archive or a linked file to a symbol, or to a kind of unnamed bytes. */
import { SectionFlag, SectionType } from "../../elf/constants.js";
import { emptySection, type ObjectFile, type ObjectSymbol } from "../../elf/object.js";
import type { ElfFile, ElfSection } from "../../elf/read.js";
import { richestTarget, type Subject } from "../inspect/inspect-object.js";
import { checkSectionSize } from "../inspect/lines.js";
import { ObjectMap, type PlacedSection, type SectionMap } from "../inspect/object-map.js";
import { Reader } from "../inspect/reading.js";
import { type Cuts, sweep } from "../inspect/sweep.js";
import { claimsOf } from "./claims.js";
import { type Stretch, stretchesOf } from "./contents.js";
import { demangle, kindOfFunction } from "./names.js";
import { type Content, largestFirst, type SizeReport, type SymbolSize, total } from "./report.js";
import { type SourceFinder, sourcesIn } from "./sources.js";

/** Offsets in a section that belong to one row. */
export interface Run {
  readonly start: number;
  readonly end: number;
  readonly row: SymbolSize;
}

export interface MeasuredSection {
  readonly subject: Subject;
  readonly map: SectionMap;
  /** Null if it holds no code. */
  readonly cuts: Cuts | null;
  /** In order, and covering the section. */
  readonly runs: readonly Run[];
}

export interface Measurement {
  readonly report: SizeReport;
  readonly sections: readonly MeasuredSection[];
}

interface GrowingRow extends SymbolSize {
  flashBytes: number;
  ramBytes: number;
  readonly contents: Partial<Record<Content, number>>;
}

const { alloc, write, execute } = SectionFlag;
const SECTION_FAMILY = /^\.(text|rodata|data|bss|ARM\.exidx|ARM\.extab)(?=\.|$)/;
const unnamedRows: Readonly<Partial<Record<Content, string>>> = {
  pool: "[pools]",
  table: "[tables]",
  padding: "[padding]",
};

let reader: Reader | undefined;

/** Reads every instruction of every CPU, and remembers them from one file to the next. */
export function sharedReader(): Reader {
  reader ??= new Reader(richestTarget());
  return reader;
}

/** Gives sections to the bytes that have none: common symbols, and the segments of a file with no section table. */
function withAllSections(file: ObjectFile & Partial<Pick<ElfFile, "segments">>): ObjectFile {
  const zeros = (name: string, sizeBytes: number): PlacedSection =>
    emptySection(name, SectionType.nobits, alloc | write, 1, sizeBytes);
  const added = (file.sections.length > 0 ? [] : (file.segments ?? [])).flatMap((segment, index): PlacedSection[] => {
    const { address, loadAddress, fileBytes, memoryBytes, isWritable, bytes } = segment;
    const stored = emptySection(`segment ${index}`, SectionType.progbits, isWritable ? alloc | write : alloc, 1, 0);
    const placed: ElfSection = { ...stored, sizeBytes: fileBytes, bytes, address, loadAddress };
    return [placed, zeros(stored.name, Math.max(0, memoryBytes - fileBytes))];
  });
  const symbols = file.symbols.map((symbol: ObjectSymbol) => {
    if (symbol.section !== "common") return symbol;
    added.push(zeros("COMMON", symbol.sizeBytes));
    return { ...symbol, section: added[added.length - 1], value: 0 };
  });
  return { ...file, sections: [...file.sections, ...added], symbols };
}

function measureSection(subject: Subject, map: SectionMap, sourceOf: SourceFinder): MeasuredSection {
  const section: PlacedSection & Partial<ElfSection> = map.section;
  const isStored = section.type !== SectionType.nobits;
  const isInRam = !isStored || (section.flags & write) !== 0 || section.loadAddress !== section.address;
  const hasCode = isStored && map.isExecutable;
  if (hasCode) checkSectionSize(map);
  const cuts = hasCode ? sweep(map, sharedReader()) : null;
  const newRow = (name: string, symbol: ObjectSymbol | null, aliases: string[], start: number): GrowingRow => ({
    name: demangle(name),
    symbol: name,
    aliases,
    kind: !symbol ? "unnamed" : hasCode && symbol.type !== "object" ? kindOfFunction(name) : "object",
    section: section.name,
    file: sourceOf(symbol, map.address + start) ?? name,
    flashBytes: 0,
    ramBytes: 0,
    contents: {},
  });
  const credit = (row: GrowingRow, { start, end, content }: Stretch): void => {
    row.contents[content] = (row.contents[content] ?? 0) + end - start;
    if (isStored) row.flashBytes += end - start;
    if (isInRam) row.ramBytes += end - start;
  };
  const unnamed = new Map<string, GrowingRow>();
  const runs = claimsOf(section, [...map.symbols.values()].flat()).flatMap((claim): Run[] => {
    const { start, end, symbol, aliases } = claim;
    const owner = symbol && newRow(symbol.name, symbol, aliases, start);
    const stretches = stretchesOf(map, cuts, claim);
    if (owner) for (const stretch of stretches) credit(owner, stretch);
    if (owner) return [{ start, end, row: owner }];
    return stretches.map((stretch) => {
      const name = unnamedRows[stretch.content] ?? `[${SECTION_FAMILY.exec(section.name)?.[0] ?? section.name}]`;
      const row = unnamed.get(name) ?? newRow(name, null, [], start);
      unnamed.set(name, row);
      credit(row, stretch);
      return { start: stretch.start, end: stretch.end, row };
    });
  });
  return { subject, map, cuts, runs };
}

/** As `arm-none-eabi-size` sorts sections. */
function columnOf({ type, flags }: PlacedSection): "textBytes" | "dataBytes" | "bssBytes" {
  return flags & execute || !(flags & write) ? "textBytes" : type === SectionType.nobits ? "bssBytes" : "dataBytes";
}

/** `subjects` are an archive's members, or one file. */
export function measure(name: string, subjects: readonly Subject[]): Measurement {
  const sections = subjects.flatMap((subject) => {
    const sourceOf = sourcesIn(subject);
    return [...new ObjectMap(withAllSections(subject.file), subject.isLinked).sections.values()]
      .filter(({ section }) => section.flags & alloc && section.sizeBytes > 0)
      .map((map) => measureSection(subject, map, sourceOf));
  });
  const columns = { textBytes: 0, dataBytes: 0, bssBytes: 0 };
  for (const { map } of sections) columns[columnOf(map.section)] += map.section.sizeBytes;
  const symbols = [...new Set(sections.flatMap(({ runs }) => runs.map(({ row }) => row)))].sort(largestFirst);
  return { report: { name, ...total(symbols), ...columns, symbols }, sections };
}
