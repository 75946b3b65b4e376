/** A whole object as assembly source that gives the same section contents, relocations and symbols again. */
import { SectionFlag, SectionType } from "../../elf/constants.js";
import type { ObjectGroup, ObjectSection, ObjectSymbol } from "../../elf/object.js";
import { readAttributes } from "../../elf/read-attributes.js";
import { UsageError } from "../../support/errors.js";
import { richestTarget, type Subject } from "./inspect-object.js";
import type { Contents } from "./inspection.js";
import { type LineStyle, linesOf } from "./lines.js";
import { isOrdinary, ObjectMap, offsetOf, type SectionMap } from "./object-map.js";
import { hex, Reader } from "./reading.js";
import { quoted, symbolName } from "./references.js";

const { alloc, write, execute, merge, strings, linkOrder, tls, retain, pureCode, exclude } = SectionFlag;
const flagLetters = Object.entries({
  a: alloc,
  e: exclude,
  w: write,
  x: execute,
  y: pureCode,
  o: linkOrder,
  M: merge,
  S: strings,
  T: tls,
  R: retain,
});

const typeNames: Readonly<Record<number, string>> = {
  [SectionType.progbits]: "progbits",
  [SectionType.nobits]: "nobits",
  [SectionType.note]: "note",
  [SectionType.initArray]: "init_array",
  [SectionType.finiArray]: "fini_array",
  [SectionType.preinitArray]: "preinit_array",
};
const symbolTypes: Readonly<Record<string, string>> = { function: "function", object: "object", tls: "tls_object" };

/** Left out of the listing: it holds symbol numbers, which would be stale. */
const LLVM_ADDRESS_SIGNIFICANCE = 0x6fff4c03;

/** Local symbols may share a name, which in source they cannot. Labels that the listing makes up start with `.L`. */
function distinctNames(symbols: readonly ObjectSymbol[]): Map<ObjectSymbol, string> {
  const names = new Map<ObjectSymbol, string>();
  const taken = new Set(symbols.filter(({ binding }) => binding !== "local").map(({ name }) => name));
  symbols.forEach((symbol, index) => {
    if (symbol.binding !== "local" || !isOrdinary(symbol)) return;
    if (taken.has(symbol.name) || /^\.L[\da-f_]+$/.test(symbol.name)) names.set(symbol, `${symbol.name}.${index}`);
    taken.add(symbol.name);
  });
  return names;
}

class AssemblyWriter {
  private readonly rows: string[] = [];
  private readonly object: ObjectMap;
  private readonly reader: Reader;
  private readonly style: LineStyle;
  private readonly groups: ReadonlyMap<ObjectSection, ObjectGroup>;
  private readonly sectionNames = new Set<string>();

  constructor(private readonly subject: Subject) {
    const { file } = subject;
    const renamed = distinctNames(file.symbols);
    this.object = new ObjectMap(file, subject.isLinked);
    this.reader = new Reader(subject.target ?? richestTarget());
    this.groups = new Map(file.groups.flatMap((group) => group.sections.map((section) => [section, group])));
    const nameOf = (symbol: ObjectSymbol | null) => (symbol ? quoted(renamed.get(symbol) ?? symbolName(symbol)) : "");
    this.style = { isExact: true, withFields: false, nameOf, sourceText: () => "" };
    for (const { linkedTo } of file.sections) if (linkedTo) this.object.sections.get(linkedTo)?.markDestination(0);
  }

  text(): string {
    this.addHeader();
    for (const symbol of this.subject.file.symbols) if (typeof symbol.section === "string") this.addSectionless(symbol);
    for (const map of this.object.sections.values()) {
      const { type } = map.section;
      if (type !== SectionType.armAttributes && type !== LLVM_ADDRESS_SIGNIFICANCE) this.addSection(map);
    }
    return `${this.rows.join("\n")}\n`;
  }

  private add(text: string): void {
    this.rows.push(`\t${text}`);
  }

  private addHeader(): void {
    const { cpu, fpu } = this.reader.target;
    this.rows.push("@ Assemble with --no-pad-sections to get the same bytes.");
    for (const directive of [".syntax unified", `.cpu ${cpu}`, `.fpu ${fpu === "none" ? "softvfp" : fpu}`, ".thumb"])
      this.add(directive);
    for (const [tag, value] of readAttributes(this.subject.file, this.subject.name)) {
      if (typeof value === "number") this.add(`.eabi_attribute ${tag}, ${value}`);
    }
  }

  private declare(symbol: ObjectSymbol): string {
    const name = this.style.nameOf(symbol);
    if (symbol.binding !== "local") this.add(`.${symbol.binding} ${name}`);
    if (symbol.visibility !== "default") this.add(`.${symbol.visibility} ${name}`);
    if (symbol.type in symbolTypes) this.add(`.type ${name}, %${symbolTypes[symbol.type]}`);
    if (symbol.sizeBytes > 0) this.add(`.size ${name}, ${symbol.sizeBytes}`);
    return name;
  }

  private addSectionless(symbol: ObjectSymbol): void {
    if (!isOrdinary(symbol)) return;
    const name = this.declare(symbol);
    if (symbol.section === "absolute") this.add(`.set ${name}, 0x${hex(symbol.value)}`);
    if (symbol.section === "common") this.add(`.comm ${name}, ${symbol.sizeBytes}, ${symbol.value}`);
  }

  private sectionDirective(section: ObjectSection): string {
    const { name, type, linkedTo } = section;
    // A linker may leave these flags on a section that has no entries.
    const flags = section.entryBytes === 0 ? section.flags & ~(merge | strings) : section.flags;
    const group = this.groups.get(section);
    const linkedLabel = linkedTo && this.object.sections.get(linkedTo)?.localLabel(0);
    const letters = flagLetters
      .filter(([, flag]) => flags & flag && (flag !== linkOrder || linkedLabel))
      .map(([letter]) => letter);
    const parts = [quoted(name), `"${letters.join("")}${group ? "G" : ""}"`, `%${typeNames[type] ?? `0x${hex(type)}`}`];
    if (flags & merge) parts.push(`${section.entryBytes}`);
    if (linkedLabel) parts.push(linkedLabel);
    if (group) parts.push(this.style.nameOf(group.signature), ...(group.isComdat ? ["comdat"] : []));
    if (this.sectionNames.has(name)) parts.push("unique", `${this.rows.length}`);
    this.sectionNames.add(name);
    return `.section ${parts.join(", ")}`;
  }

  private addSection(map: SectionMap): void {
    const { section } = map;
    this.rows.push("");
    this.add(this.sectionDirective(section));
    if (section.alignBytes > 1) this.add(`.balign ${section.alignBytes}`);
    linesOf(
      map,
      this.reader,
      this.style,
    )({
      labels: (labels) => this.rows.push(`${labels[0]}:`),
      line: (address, contents) => this.addLine(map, address, contents),
    });
    if (map.bytes.length === 0 && map.isDestination(0)) this.rows.push(`${map.localLabel(0)}:`);
    // What has no bytes in the file, and the symbols there or at the very end.
    let offset = map.bytes.length;
    for (const next of [...new Set([...map.symbols.keys(), section.sizeBytes])].sort(
      (first, second) => first - second,
    )) {
      if (next < offset || next > section.sizeBytes) continue;
      if (next > offset) this.add(`.zero ${next - offset}`);
      offset = next;
      this.addSymbols(map, offset);
    }
    this.addOutlyingSymbols(map);
  }

  /** A symbol may be set to an address outside its section. */
  private addOutlyingSymbols(map: SectionMap): void {
    const { sizeBytes } = map.section;
    for (const symbol of [...map.symbols.values()].flat()) {
      const offset = offsetOf(symbol);
      if (offset < 0 || offset > sizeBytes) this.add(`.set ${this.declare(symbol)}, . + ${(offset - sizeBytes) | 0}`);
    }
  }

  private addSymbols(map: SectionMap, offset: number): void {
    for (const symbol of map.symbolsAt(offset)) this.rows.push(`${this.declare(symbol)}:`);
  }

  private addLine(map: SectionMap, address: number, { relocations, text, note }: Contents): void {
    this.addSymbols(map, address - map.address);
    for (const { offsetBytes, type, symbol, isInText } of this.subject.isLinked ? [] : relocations) {
      if (!isInText)
        this.add(`.reloc ${offsetBytes === 0 ? "." : `.+${offsetBytes}`}, ${type}${symbol && `, ${symbol}`}`);
    }
    this.add(note === "" ? text : `${text} @ ${note}`);
  }
}

export function assemblyOf(subjects: readonly Subject[]): string {
  if (subjects.length !== 1) throw new UsageError(`--assembly lists one object, and the input has ${subjects.length}`);
  return new AssemblyWriter(subjects[0]).text();
}
