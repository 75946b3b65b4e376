/** Sizes and writes what assembly text and data are made of. */
import { SectionFlag, SectionType } from "../elf/constants.js";
import { encode, writeInstruction } from "../isa/encode.js";
import { fail, InputError } from "../support/errors.js";
import { encodeLeb128 } from "../support/leb128.js";
import { Feature, has } from "../target/target.js";
import type { Addresses } from "./addresses.js";
import { startPassage, writePassage } from "./passages.js";
import { instructionOf, type Piece, type Row } from "./pieces.js";
import type { Expression, SourceItem } from "./program.js";
import { leastStatementBytes, mayWiden, needsWidening, writeStatement } from "./statements.js";
import type { Writer } from "./writer.js";

type ItemOf<Kind> = Extract<SourceItem, { kind: Kind }>;

const MAX_SECTION_BYTES = 2n ** 32n - 1n;

function fillBytes({ count, unitBytes }: ItemOf<"fill">, addresses: Addresses): number {
  const totalBytes = addresses.constantOf(count, "the size") * BigInt(unitBytes);
  if (totalBytes < 0n || totalBytes > MAX_SECTION_BYTES) throw new InputError(`${totalBytes} is not a possible size`);
  return Number(totalBytes);
}

function offsetIn(row: Row, expression: Expression, addresses: Addresses): number {
  const { label, minus, constant } = addresses.evaluate(expression);
  const position = label && addresses.positionOf(label);
  if (minus || (label && position?.row !== row)) throw new InputError("the offset must be in this section");
  return (position?.offsetBytes ?? 0) + Number(constant);
}

/** The size of bytes, a value or a statement that cannot widen; otherwise -1. */
export function fixedBytes(item: SourceItem): number {
  switch (item.kind) {
    case "bytes":
      return item.end - item.start;
    case "statement": {
      const leastBytes = leastStatementBytes(item);
      return mayWiden(item, leastBytes) ? -1 : leastBytes;
    }
    case "value":
      return item.sizeBytes;
    default:
      return -1;
  }
}

/** Gives a new piece its least size. Returns whether that may change with the values of labels. */
export function startSource(item: SourceItem, piece: Piece, addresses: Addresses): boolean {
  switch (item.kind) {
    case "statement":
      piece.sizeBytes = leastStatementBytes(item);
      return mayWiden(item, piece.sizeBytes);
    case "bytes":
    case "value":
      piece.sizeBytes = fixedBytes(item);
      return false;
    case "passage":
      piece.passage = item;
      startPassage(item, piece.row, addresses);
      return false;
    case "fill":
      if (typeof item.count !== "bigint") return true;
      stretch(piece, addresses);
      return false;
    case "leb128":
      piece.sizeBytes = 1;
      if (typeof item.value !== "bigint") return true;
      stretch(piece, addresses);
      return false;
    default:
      return item.kind === "advance";
  }
}

/** Fits a piece to the current values of labels, and returns whether it changed. Faults wait until it is written. */
export function stretch(piece: Piece, addresses: Addresses): boolean {
  const { source: item, sizeBytes, leastEndBytes } = piece;
  try {
    if (item?.kind === "statement" && needsWidening(item, piece, addresses)) piece.sizeBytes = 4;
    else if (item?.kind === "fill") piece.sizeBytes = fillBytes(item, addresses);
    else if (item?.kind === "leb128") piece.sizeBytes = lebBytes(item, piece, addresses).length;
    else if (item?.kind === "advance") piece.leastEndBytes = offsetIn(piece.row, item.offset, addresses);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return piece.sizeBytes !== sizeBytes || piece.leastEndBytes !== leastEndBytes;
}

/** Never shorter than before, so that layout settles. */
function lebBytes(item: ItemOf<"leb128">, piece: Piece, addresses: Addresses): number[] {
  return encodeLeb128(addresses.constantOf(item.value, "a LEB128 number"), item.signed, piece.sizeBytes);
}

function writeNops(item: ItemOf<"align">, piece: Piece, writer: Writer): void {
  if (piece.sizeBytes === 0) return;
  const { target } = piece.row;
  const endBytes = piece.offsetBytes + piece.sizeBytes;
  const hasHints = has(target, Feature.thumb2);
  writer.padTo(piece.offsetBytes + (piece.sizeBytes % 2));
  writer.begin("padding", endBytes - writer.offsetBytes, null, true);
  while (writer.offsetBytes < endBytes) {
    const widthBytes = item.wideNops && (endBytes - writer.offsetBytes) % 4 === 0 ? 4 : 2;
    const bits = encode(hasHints ? instructionOf("nop", [], widthBytes) : instructionOf("mov.r", [8, 8]), target);
    writer.offsetBytes += writeInstruction(writer.section.bytes, writer.offsetBytes, bits);
  }
}

function writeFill(value: bigint, unitBytes: number, piece: Piece, writer: Writer): void {
  if (value === 0n || piece.sizeBytes === 0) return;
  const { bytes } = writer.section;
  const { offsetBytes, sizeBytes } = piece;
  writer.integer(value, unitBytes);
  Buffer.from(bytes.buffer, offsetBytes, sizeBytes).fill(bytes.slice(offsetBytes, offsetBytes + unitBytes));
}

/** With REL relocations the addend is whatever the bytes hold, so the target can have none of its own. */
function writeRelocation(item: ItemOf<"relocation">, piece: Piece, writer: Writer): void {
  const value = writer.addresses.evaluate(item.target ?? 0n);
  if (value.minus || value.constant !== 0n) throw new InputError("the target of a relocation must be a plain symbol");
  const offsetBytes = offsetIn(piece.row, item.at, writer.addresses);
  if (offsetBytes < 0 || offsetBytes > piece.row.sizeBytes) throw new InputError("the offset is outside this section");
  writer.relocate(item.type, value.label && writer.symbols.of(value.label), offsetBytes);
}

function isZero(item: SourceItem, addresses: Addresses): boolean {
  if (item.kind === "bytes" || item.kind === "passage")
    return item.bytes.subarray(item.start, item.end).every((byte) => byte === 0);
  if (item.kind === "value" || item.kind === "leb128") return addresses.constantOf(item.value, "the value") === 0n;
  if (item.kind === "fill") return item.value === 0n;
  return (item.kind === "align" || item.kind === "advance") && !item.fillByte;
}

/** Records a fault, and goes on. */
export function writeSource(item: SourceItem, piece: Piece, writer: Writer): void {
  try {
    writeItem(item, piece, writer);
  } catch (error) {
    writer.addresses.record(item.provenance, error);
  }
}

function writeItem(item: SourceItem, piece: Piece, writer: Writer): void {
  const { addresses, section } = writer;
  // Read once, since items have many shapes.
  const { kind } = item;
  if (kind === "fill") fillBytes(item, addresses);
  if (kind === "advance" && offsetIn(piece.row, item.offset, addresses) < piece.offsetBytes) {
    throw new InputError(`the section is already ${piece.offsetBytes} bytes long, and cannot move backwards`);
  }
  if (section.type === SectionType.nobits) {
    if (!isZero(item, addresses)) throw new InputError(`section '${section.name}' can hold only zeros`);
  } else if (kind === "bytes") {
    writer.begin(item.isCode ? "code" : "data", piece.sizeBytes, item.provenance);
    writer.raw(item.bytes, item.start, item.end);
  } else if (kind === "statement") {
    writeStatement(item, piece, writer);
  } else if (kind === "passage") {
    writePassage(item, piece.sizeBytes, writer);
  } else if (kind === "align" && item.fillByte === null && section.flags & SectionFlag.execute) {
    writeNops(item, piece, writer);
  } else {
    writeData(item, piece, writer);
  }
}

function writeData(item: SourceItem, piece: Piece, writer: Writer): void {
  const { kind } = item;
  writer.begin(kind === "align" ? "padding" : "data", piece.sizeBytes, item.provenance);
  if (kind === "value") writer.value(item.value, item.sizeBytes, item.relocationType);
  else if (kind === "leb128") writer.raw(lebBytes(item, piece, writer.addresses));
  else if (kind === "fill") writeFill(item.value, item.unitBytes, piece, writer);
  else if (kind === "align" || kind === "advance") writeFill(BigInt(item.fillByte ?? 0), 1, piece, writer);
  else if (kind === "relocation") writeRelocation(item, piece, writer);
  else fail(`a '${kind}' item has no bytes`);
}
