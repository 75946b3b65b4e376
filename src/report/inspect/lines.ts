/** Turns a section's pieces into lines of assembly text, for reading or for assembling again. */
import type { ObjectSymbol, Relocation, Span } from "../../elf/object.js";
import { readInstruction } from "../../isa/decode.js";
import { narrowFormFits, noNarrowForm, type Obstacle } from "../../isa/explain.js";
import { InputError, present } from "../../support/errors.js";
import type { Contents, LineRelocation, LineSource, LineStream, LineVisitor } from "./inspection.js";
import { areFlagsLive } from "./live-flags.js";
import { type SectionMap, Use } from "./object-map.js";
import { halfwordsText, hex, none, type Reader, type Reading } from "./reading.js";
import { instructionOperand, quoted, relocationTypeName, symbolName, wordOperand } from "./references.js";
import { type Cuts, type Piece, sweep } from "./sweep.js";
import { entryDestination } from "./tables.js";

export interface LineStyle {
  /** Text must assemble to the same bytes and relocations, at some cost in readability. Labels are then local ones only. */
  readonly isExact: boolean;
  readonly withFields: boolean;
  /** As assembly text. */
  nameOf(symbol: ObjectSymbol | null): string;
  sourceText(file: string, line: number): string;
}

export const readableNames = (symbol: ObjectSymbol | null): string => (symbol ? quoted(symbolName(symbol)) : "");

/** More than any Cortex-M has of flash. */
const MOST_SECTION_BYTES = 16 << 20;
const directives: Readonly<Record<number, string>> = { 1: ".byte", 2: ".short", 4: ".word" };
const linkerDecides: readonly Obstacle[] = [{ reason: "distance", operand: "unknown until link time", allowed: "" }];

/** How a line is written. */
interface Wording {
  readonly bytes: string;
  readonly text: string;
  readonly note: string;
  /** Whether the text stands for the line's first relocation. */
  readonly namesRelocation: boolean;
}

function wording(bytes: string, text: string, note = "", namesRelocation = false): Wording {
  return { bytes, text, note, namesRelocation };
}

function rawInstruction(bits: number, note: string): Wording {
  return wording(halfwordsText(bits), `.inst.${bits > 0xffff ? "w" : "n"} 0x${hex(bits, 4)}`, note);
}

class LineMaker {
  constructor(
    private readonly map: SectionMap,
    private readonly style: LineStyle,
    private readonly cuts: Cuts,
  ) {}

  visit(visitor: LineVisitor, start: number, end: number): void {
    const { address, uses } = this.map;
    const { readings } = this.cuts;
    const spanAt = this.map.section.spans.length > 0 ? this.map.spanCursor() : null;
    for (let offset = start; offset < end; ) {
      const labels = uses[offset] === 0 ? none : this.labelsAt(offset);
      if (labels.length > 0) visitor.labels(labels);
      const span = spanAt === null ? null : spanAt(offset);
      const reading = readings[offset];
      const contents = reading ? this.instructionContents(reading, offset, span) : this.dataContents(offset);
      const repeatKey = reading?.plainContents === contents ? reading.index : -1;
      visitor.line(address + offset, contents, repeatKey, span && this.sourceOf(span));
      offset += contents.sizeBytes;
    }
  }

  private instructionContents(reading: Reading, offset: number, span: Span | null): Contents {
    const kind = span?.content === "padding" ? "padding" : "instruction";
    const sizeBytes = reading.bits > 0xffff ? 4 : 2;
    const relocations = this.relocationsIn(offset, sizeBytes);
    const isPlain = reading.isRepeated && !reading.reaches && relocations.length === 0 && kind === "instruction";
    if (isPlain && reading.plainContents) return reading.plainContents;
    const first = relocations.length > 0 && relocations[0].offsetBytes === offset ? relocations[0] : null;
    const { bytes, text, note, namesRelocation } = this.instruction(reading, offset, first);
    const explains = sizeBytes === 4 && kind === "instruction" && !this.style.isExact;
    const contents: Contents = {
      kind,
      sizeBytes,
      bytes,
      text,
      encoding: reading.decoded.encoding.name,
      fields: this.style.withFields ? reading.fields() : none,
      whyWide: explains ? this.whyWide(reading, offset, first) : none,
      relocations: this.describe(relocations, offset, namesRelocation),
      note,
    };
    if (isPlain && !(explains && reading.flagsInTheWay() !== 0)) reading.plainContents = contents;
    return contents;
  }

  private dataContents(offset: number): Contents {
    const piece = present(this.cuts.pieces.get(offset), "a piece of data");
    const { kind, sizeBytes } = piece;
    const found = this.relocationsIn(offset, sizeBytes);
    const { bytes, text, note, namesRelocation } = this.data(
      piece,
      offset,
      found[0]?.offsetBytes === offset ? found[0] : null,
    );
    const relocations = this.describe(found, offset, namesRelocation);
    return { kind, sizeBytes, bytes, text, encoding: "", fields: none, whyWide: none, relocations, note };
  }

  private whyWide(reading: Reading, offset: number, relocation: Relocation | null): readonly Obstacle[] {
    const obstacles = reading.whyWide();
    // A relocated operand is not the real one, so the table's answer does not apply.
    if (relocation) return reading.reaches && obstacles[0].reason !== "no narrow form" ? linkerDecides : noNarrowForm;
    const flags = reading.flagsInTheWay();
    if (flags === 0 || areFlagsLive(this.map, this.cuts.readings, offset + 4, flags)) return obstacles;
    return obstacles.length > 1 ? obstacles.slice(0, -1) : narrowFormFits;
  }

  private relocationsIn(offset: number, sizeBytes: number): readonly Relocation[] {
    const { uses, relocations } = this.map;
    let found: readonly Relocation[] = none;
    for (let at = offset; at < offset + sizeBytes; at++) {
      if (!(uses[at] & Use.relocation)) continue;
      const here = relocations.get(at) ?? none;
      found = found.length === 0 ? here : found.concat(here);
    }
    return found;
  }

  private describe(
    relocations: readonly Relocation[],
    lineOffset: number,
    namesFirst: boolean,
  ): readonly LineRelocation[] {
    if (relocations.length === 0) return none;
    return relocations.map(({ offsetBytes, type, symbol }, index) => ({
      offsetBytes: offsetBytes - lineOffset,
      type: relocationTypeName(type),
      symbol: this.style.nameOf(symbol),
      isInText: namesFirst && index === 0,
    }));
  }

  private sourceOf(span: Span): LineSource | null {
    if (!span.provenance) return null;
    const { origin, madeBy } = span.provenance;
    return { file: origin.file, line: origin.line, text: this.style.sourceText(origin.file, origin.line), madeBy };
  }

  private labelsAt(offset: number): readonly string[] {
    const symbols = this.style.isExact ? none : this.map.symbolsAt(offset);
    if (symbols.length > 0) return symbols.map(this.style.nameOf);
    return this.map.isDestination(offset) ? [this.map.localLabel(offset)] : none;
  }

  /** Empty if no line starts there. */
  private labelFor(offset: number): string {
    if (!this.cuts.readings[offset] && !this.cuts.pieces.has(offset)) return "";
    return this.map.uses[offset] === Use.destination ? this.map.localLabel(offset) : (this.labelsAt(offset)[0] ?? "");
  }

  /**
   * An assembler resolves a local symbol or rebases it on its section, and a linked file's bytes hold no addends; so in
   * those cases the text keeps the bytes, and the relocation is given apart.
   */
  private nameInText({ symbol }: Relocation, isBranch: boolean): string {
    if (this.map.object.isLinked || !symbol) return "";
    const isKept = symbol.binding !== "local" || (symbol.type === "section" && !isBranch);
    return isKept || !this.style.isExact ? this.style.nameOf(symbol) : "";
  }

  private instruction(reading: Reading, offset: number, relocation: Relocation | null): Wording {
    if (!this.style.isExact) return this.symbolic(reading, offset, relocation);
    if (!reading.reassembles()) return rawInstruction(reading.bits, reading.text());
    const found = this.symbolic(reading, offset, relocation);
    const { bytes, operation } = reading.decoded.encoding;
    // An assembler may widen what is near the limit of its reach.
    const mightWiden = reading.reaches && bytes === 2 && operation.encodings.length > 1;
    return mightWiden ? { ...found, text: found.text.replace(" ", ".n ") } : found;
  }

  private symbolic(reading: Reading, offset: number, relocation: Relocation | null): Wording {
    const bytes = halfwordsText(reading.bits);
    if (relocation && !this.map.object.isLinked) {
      const name = this.nameInText(relocation, reading.reaches !== null);
      const operand = name && instructionOperand(relocation, name, reading);
      return operand ? wording(bytes, reading.text(operand), "", true) : wording(bytes, reading.text());
    }
    if (!reading.reaches) return wording(bytes, reading.text());
    const destination = this.map.destinationOf(reading, offset);
    const label = this.labelFor(destination);
    const isLiteral = reading.reaches === "literal-target";
    if (label) return wording(bytes, reading.text(label), isLiteral ? this.literalNote(reading, destination) : "");
    const name = this.map.nameAt(destination);
    return wording(bytes, reading.text(), `to ${name ? quoted(name) : `0x${hex(this.map.address + destination)}`}`);
  }

  private literalNote(reading: Reading, offset: number): string {
    const { bytes } = this.map;
    const { operation } = reading.decoded.instruction;
    if (operation === "vldr.f64.lit" && offset + 8 <= bytes.length) return `= ${bytes.readDoubleLE(offset)}`;
    if (offset + 4 > bytes.length) return "";
    if (operation === "vldr.f32.lit") return `= ${Number(bytes.readFloatLE(offset).toPrecision(8))}`;
    if (operation !== "ldr.lit") return "";
    const word = this.word(offset, this.map.relocations.get(offset)?.[0] ?? null);
    return `= ${word.note || word.text.slice(".word ".length)}`;
  }

  private word(offset: number, relocation: Relocation | null): Wording {
    const word = this.map.bytes.readUInt32LE(offset);
    const name = relocation && this.nameInText(relocation, false);
    const operand = name && wordOperand(relocation, name, word);
    if (operand) return wording(hex(word, 8), `.word ${operand}`, "", true);
    const { object } = this.map;
    const target = word === 0 ? "" : object.nameAtAddress(word) || (word & 1 ? object.nameAtAddress(word - 1) : "");
    return wording(hex(word, 8), `.word 0x${hex(word, 8)}`, target && quoted(target));
  }

  private data({ kind, sizeBytes, table }: Piece, offset: number, relocation: Relocation | null): Wording {
    const { bytes } = this.map;
    if (kind === "unknown")
      return rawInstruction(readInstruction(bytes, offset), "undefined or unpredictable on this CPU");
    if (sizeBytes === 4) return this.word(offset, relocation);
    const unitBytes = table?.entryBytes ?? [4, 2, 1].find((unit) => (offset | sizeBytes) % unit === 0) ?? 1;
    const units = Array.from({ length: sizeBytes / unitBytes }, (_, index) =>
      hex(bytes.readUIntLE(offset + index * unitBytes, unitBytes), unitBytes * 2),
    );
    const [destination, base] = table
      ? [entryDestination(table, bytes, offset), table.baseOffset].map((at) => this.labelFor(at))
      : [];
    const values =
      destination && base
        ? `(${destination}-${base})${table?.scaleBytes === 2 ? "/2" : ""}`
        : units.map((unit) => `0x${unit}`).join(", ");
    return wording(
      units.join(" "),
      `${directives[unitBytes]} ${values}`,
      destination && !base ? `to ${destination}` : "",
    );
  }
}

export function checkSectionSize(map: SectionMap): void {
  if (map.bytes.length > MOST_SECTION_BYTES) {
    throw new InputError(
      `section ${quoted(map.section.name)} is larger than the limit of ${MOST_SECTION_BYTES >> 20} MiB`,
    );
  }
}

/** Each range of offsets must start at a symbol or at 0. */
export function linesOf(
  map: SectionMap,
  reader: Reader,
  style: LineStyle,
  ranges = [[0, map.bytes.length]],
): LineStream {
  checkSectionSize(map);
  return (visitor) => {
    const maker = new LineMaker(map, style, sweep(map, reader));
    for (const [start, end] of ranges) maker.visit(visitor, start, Math.min(end, map.bytes.length));
  };
}
