/**
 * Cuts a section into instructions, literals, table entries and data, in one pass. Mapping symbols say which bytes are
 * code. Without them everything is, except what an earlier instruction loads or uses as a table.
 */
import type { Span } from "../../elf/object.js";
import { isWide, readInstruction } from "../../isa/decode.js";
import { itConditions, writesPc } from "../../isa/effects.js";
import { PC } from "../../target/registers.js";
import type { LineKind } from "./inspection.js";
import type { SectionMap } from "./object-map.js";
import type { Reader, Reading } from "./reading.js";
import { entryDestination, type TableShape, tableAfterCall, tableAfterJump } from "./tables.js";

/** Anything but an instruction that decodes. */
export interface Piece {
  readonly kind: LineKind;
  readonly sizeBytes: number;
  /** For a table entry that is relative. */
  readonly table: TableShape | null;
}

/** Both by offset. Each byte is in exactly one instruction or piece. */
export interface Cuts {
  readonly readings: readonly (Reading | undefined)[];
  readonly pieces: ReadonlyMap<number, Piece>;
}

const LONGEST_DATA_BYTES = 16;

function loadBytesOf(operation: string): number {
  if (/^(ldrd|vldr\.f64)/.test(operation)) return 8;
  return /^ldrs?b/.test(operation) ? 1 : /^ldrs?h/.test(operation) ? 2 : 4;
}

class Sweep implements Cuts {
  readonly readings: (Reading | undefined)[];
  readonly pieces = new Map<number, Piece>();
  private readonly bytes: Buffer;
  private readonly spanAt: (offset: number) => Span | null;
  /** How many bytes an instruction loads from each offset. */
  private readonly literalBytes: Uint8Array;
  private offset = 0;
  private conditions: number[] = [];
  private table: TableShape | null = null;

  constructor(
    private readonly map: SectionMap,
    private readonly reader: Reader,
  ) {
    this.readings = new Array(map.bytes.length);
    this.spanAt = map.spanCursor();
    this.bytes = map.bytes;
    this.literalBytes = new Uint8Array(map.bytes.length);
  }

  run(): void {
    const { marks } = this.map;
    for (let index = 0; index < marks.length; index++) {
      const end = marks[index + 1]?.offset ?? this.bytes.length;
      const { isCode } = marks[index];
      while (this.offset < end) this.step(isCode, end);
    }
  }

  private step(isCode: boolean, end: number): void {
    const isGuessing = !this.map.hasMappingSymbols;
    const literalBytes = this.literalBytes[this.offset];
    const mayBeData = !isCode || isGuessing;
    if (this.table && literalBytes === 0 && (!isCode || (isGuessing && !this.table.isAbsolute)))
      this.addTable(this.table, end);
    else if (literalBytes > 0 && mayBeData) this.addLiteral(Math.min(literalBytes, end - this.offset));
    else if (isCode && this.offset % 2 === 0 && end - this.offset >= 2) this.addInstruction(end);
    else this.addData(isCode ? this.offset + 1 : end);
  }

  private add(kind: LineKind, sizeBytes: number, table: TableShape | null = null): void {
    this.pieces.set(this.offset, { kind, sizeBytes, table });
    this.offset += sizeBytes;
  }

  private addInstruction(end: number): void {
    const bits = readInstruction(this.bytes, this.offset);
    const sizeBytes = bits > 0xffff ? 4 : 2;
    const isCutShort = this.offset + sizeBytes > end || (sizeBytes === 4 && this.literalBytes[this.offset + 2] > 0);
    if (isCutShort || (sizeBytes === 2 && isWide(bits))) {
      this.add("data", 2);
      return;
    }
    const reading = this.reader.read(bits, this.conditions.length > 0 ? (this.conditions.shift() ?? -1) : -1);
    // A branch is unpredictable unless it ends its IT block.
    if (!reading || (this.conditions.length > 0 && writesPc(reading.decoded.instruction))) {
      this.add("unknown", sizeBytes);
      return;
    }
    if (!reading.isSelfContained || this.table) this.follow(reading, sizeBytes);
    this.readings[this.offset] = reading;
    this.offset += sizeBytes;
  }

  /** Notes what an instruction says about the bytes after it. */
  private follow(reading: Reading, sizeBytes: number): void {
    const { instruction, encoding } = reading.decoded;
    const { operation, operands } = instruction;
    if (operation === "it") this.conditions = itConditions(operands[0], operands[1]);
    if (reading.reaches && !this.map.isRelocated(this.offset)) {
      const destination = this.map.destinationOf(reading, this.offset);
      this.map.markDestination(destination);
      if (encoding.operation.loads) this.literalBytes[destination] = loadBytesOf(operation);
    }
    const isAlignment = this.table && (reading.bits === 0xbf00 || reading.bits === 0x46c0);
    if (isAlignment) return;
    this.table = null;
    if (operation === "bl") {
      if (this.map.object.namesCaseHelper)
        this.table = tableAfterCall(this.map.calleeName(reading, this.offset), this.offset + sizeBytes);
    } else if (operands[0] === PC)
      this.table = tableAfterJump(operation, this.offset + sizeBytes, this.earlierOperations());
  }

  /** The names of the two narrow instructions before this one, nearest first. */
  private earlierOperations(): string[] {
    return [2, 4].map((back) => this.readings[this.offset - back]?.decoded.instruction.operation ?? "");
  }

  private addLiteral(sizeBytes: number): void {
    this.table = null;
    for (const end = this.offset + sizeBytes; this.offset < end; ) {
      this.add("literal", end - this.offset >= 4 ? 4 : Math.min(end - this.offset, 2));
    }
  }

  /** A table ends where its data does, or at the nearest code that it leads to. */
  private addTable(shape: TableShape, dataEnd: number): void {
    this.table = null;
    const { entryBytes, isAbsolute } = shape;
    if (isAbsolute && this.offset % 4 !== 0)
      this.add("padding", Math.min(4 - (this.offset % 4), dataEnd - this.offset));
    const start = this.offset;
    for (let end = dataEnd; this.offset + entryBytes <= end && this.literalBytes[this.offset] === 0; ) {
      if (isAbsolute) {
        this.add("table", entryBytes);
        continue;
      }
      const destination = entryDestination(shape, this.bytes, this.offset);
      if (destination >= start && destination <= this.offset) return;
      if (destination > this.offset) end = Math.min(end, destination);
      this.map.markDestination(destination);
      this.map.markDestination(shape.baseOffset);
      this.add("table", entryBytes, shape);
    }
  }

  /** A relocated word stands alone; other data runs up to the next thing that has a name or a use. */
  private addData(end: number): void {
    this.table = null;
    const { offset, map } = this;
    const content = this.spanAt(offset)?.content ?? "code";
    let sizeBytes = 1;
    const isRelocated = map.isRelocated(offset);
    const limit = Math.min(end - offset, isRelocated || content === "literal" ? 4 : LONGEST_DATA_BYTES);
    while (sizeBytes < limit && map.uses[offset + sizeBytes] === 0 && this.literalBytes[offset + sizeBytes] === 0)
      sizeBytes++;
    this.add(content === "code" ? this.kindOfData(sizeBytes) : content, sizeBytes);
  }

  /** Among code, a few zeros are padding, and an address inside the same section's functions is a table's entry. */
  private kindOfData(sizeBytes: number): LineKind {
    const { offset, map } = this;
    if (!map.isExecutable) return "data";
    const symbol = map.relocations.get(offset)?.[0].symbol;
    if (symbol)
      return symbol.section === map.section && symbol.type === "section" && this.bytes[offset] & 1 ? "table" : "data";
    return sizeBytes < 4 && this.bytes.readUIntLE(offset, sizeBytes) === 0 ? "padding" : "data";
  }
}

export function sweep(map: SectionMap, reader: Reader): Cuts {
  const cutter = new Sweep(map, reader);
  cutter.run();
  return cutter;
}
