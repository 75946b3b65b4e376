/** Turns a section's pieces into lines of assembly text, for reading or for assembling again. */
import type { ObjectSymbol, Relocation, Span } from "../../elf/object.js";
import { readInstruction } from "../../isa/decode.js";
import { noNarrowForm, type Obstacle } from "../../isa/explain.js";
import type { Line, LineRelocation, LineSource, LineStream } from "./inspection.js";
import { areFlagsLive } from "./live-flags.js";
import type { SectionMap } from "./object-map.js";
import { halfwordsText, hex, none, type Reader, type Reading } from "./reading.js";
import { instructionOperand, quoted, relocationTypeName, symbolName, wordOperand } from "./references.js";
import { type Piece, sweep } from "./sweep.js";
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

const directives: Readonly<Record<number, string>> = { 1: ".byte", 2: ".short", 4: ".word" };
const linkerDecides: readonly Obstacle[] = [{ reason: "distance", operand: "unknown until link time", allowed: "" }];

interface Content {
  readonly bytes: string;
  readonly text: string;
  readonly note: string;
  /** Whether the text stands for the piece's first relocation. */
  readonly namesRelocation: boolean;
}

function content(bytes: string, text: string, note = "", namesRelocation = false): Content {
  return { bytes, text, note, namesRelocation };
}

function rawInstruction(bits: number, note: string): Content {
  return content(halfwordsText(bits), `.inst.${bits > 0xffff ? "w" : "n"} 0x${hex(bits, 4)}`, note);
}

class LineMaker {
  /** By offset: null where data starts, and nothing where no piece does. */
  private readonly readings: (Reading | null)[];

  constructor(
    private readonly map: SectionMap,
    private readonly style: LineStyle,
    pieces: readonly Piece[],
  ) {
    this.readings = new Array(map.bytes.length);
    for (const { offset, reading } of pieces) this.readings[offset] = reading;
  }

  line(piece: Piece): Line {
    const { offset, sizeBytes, kind, reading } = piece;
    const relocations = this.relocationsIn(piece);
    const first = relocations[0]?.offsetBytes === offset ? relocations[0] : null;
    const { bytes, text, note, namesRelocation } = reading
      ? this.instruction(reading, offset, first)
      : this.data(piece, first);
    return {
      address: this.map.address + offset,
      sizeBytes,
      kind,
      labels: this.labelsAt(offset),
      bytes,
      text,
      encoding: reading?.decoded.encoding.name ?? "",
      fields: reading && this.style.withFields ? reading.fields() : none,
      whyWide: reading && sizeBytes === 4 && !this.style.isExact ? this.whyWide(reading, offset, first) : none,
      relocations:
        relocations.length === 0
          ? none
          : relocations.map((each) => this.describe(each, offset, namesRelocation && each === first)),
      note,
      source: this.sourceOf(piece.span),
    };
  }

  private whyWide(reading: Reading, offset: number, relocation: Relocation | null): readonly Obstacle[] {
    const obstacles = reading.whyWide();
    // A relocated operand is not the real one, so the table's answer does not apply.
    if (relocation) return reading.reaches && obstacles[0].reason !== "no narrow form" ? linkerDecides : noNarrowForm;
    const flags = reading.flagsInTheWay();
    return flags === 0 || areFlagsLive(this.map, this.readings, offset + 4, flags)
      ? obstacles
      : reading.whyWideWithDeadFlags();
  }

  private relocationsIn({ offset, sizeBytes }: Piece): readonly Relocation[] {
    let found: readonly Relocation[] = none;
    for (let at = offset; at < offset + sizeBytes; at++) {
      const here = this.map.relocations.get(at);
      if (here) found = found.concat(here);
    }
    return found;
  }

  private describe({ offsetBytes, type, symbol }: Relocation, lineOffset: number, isInText: boolean): LineRelocation {
    return {
      offsetBytes: offsetBytes - lineOffset,
      type: relocationTypeName(type),
      symbol: this.style.nameOf(symbol),
      isInText,
    };
  }

  private sourceOf(span: Span | null): LineSource | null {
    if (!span?.provenance) return null;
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
    return this.readings[offset] !== undefined ? (this.labelsAt(offset)[0] ?? "") : "";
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

  private instruction(reading: Reading, offset: number, relocation: Relocation | null): Content {
    if (!this.style.isExact) return this.symbolic(reading, offset, relocation);
    if (!reading.reassembles()) return rawInstruction(reading.bits, reading.text);
    const found = this.symbolic(reading, offset, relocation);
    const { bytes, operation } = reading.decoded.encoding;
    // An assembler may widen what is near the limit of its reach.
    const mightWiden = reading.reaches && bytes === 2 && operation.encodings.length > 1;
    return mightWiden ? { ...found, text: found.text.replace(" ", ".n ") } : found;
  }

  private symbolic(reading: Reading, offset: number, relocation: Relocation | null): Content {
    const { bytes } = reading;
    if (relocation && !this.map.object.isLinked) {
      const name = this.nameInText(relocation, reading.reaches !== null);
      const operand = name && instructionOperand(relocation, name, reading);
      return operand ? content(bytes, reading.textWith(operand), "", true) : content(bytes, reading.text);
    }
    if (!reading.reaches) return content(bytes, reading.text);
    const destination = this.map.destinationOf(reading, offset);
    const label = this.labelFor(destination);
    if (label) return content(bytes, reading.textWith(label), this.literalNote(reading, destination));
    const name = this.map.nameAt(destination);
    return content(bytes, reading.text, `to ${name ? quoted(name) : `0x${hex(this.map.address + destination)}`}`);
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

  private word(offset: number, relocation: Relocation | null): Content {
    const word = this.map.bytes.readUInt32LE(offset);
    const name = relocation && this.nameInText(relocation, false);
    const operand = name && wordOperand(relocation, name, word);
    if (operand) return content(hex(word, 8), `.word ${operand}`, "", true);
    const { object } = this.map;
    const target = word === 0 ? "" : object.nameAtAddress(word) || (word & 1 ? object.nameAtAddress(word - 1) : "");
    return content(hex(word, 8), `.word 0x${hex(word, 8)}`, target && quoted(target));
  }

  private data({ kind, offset, sizeBytes, table }: Piece, relocation: Relocation | null): Content {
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
    const values = destination && base ? `(${destination}-${base})/2` : units.map((unit) => `0x${unit}`).join(", ");
    return content(
      units.join(" "),
      `${directives[unitBytes]} ${values}`,
      destination && !base ? `to ${destination}` : "",
    );
  }
}

/** `isWanted` takes an offset in the section. */
export function linesOf(
  map: SectionMap,
  reader: Reader,
  style: LineStyle,
  isWanted = (_offset: number) => true,
): LineStream {
  return {
    forEach(visit) {
      const pieces = sweep(map, reader);
      const maker = new LineMaker(map, style, pieces);
      for (const piece of pieces) if (isWanted(piece.offset)) visit(maker.line(piece));
    },
  };
}
