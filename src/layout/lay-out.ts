/** The one engine behind the compiler and the assembler: places a program's items, encodes them and relocates. */
import { encodeAttributes, targetAttributes } from "../elf/attributes.js";
import { SectionType } from "../elf/constants.js";
import type { ObjectFile, ObjectGroup, ObjectSection } from "../elf/object.js";
import { MAX_OBJECT_BYTES, MAX_STORED_BYTES } from "../ir/limits.js";
import { InputError } from "../support/errors.js";
import { Addresses, describe } from "./addresses.js";
import { writeBranch } from "./branches.js";
import { writeLoad, writePool } from "./loads.js";
import { FarWay, Piece, Row } from "./pieces.js";
import type { CompiledCode, Group, Program } from "./program.js";
import { planCompiled, settle, unsettled } from "./relax.js";
import { RowBuilder } from "./row-builder.js";
import { fixedBytes, writeSource } from "./source-items.js";
import { SymbolTable } from "./symbols.js";
import { writeTable } from "./tables.js";
import { UnitBuilder } from "./unit-builder.js";
import { Writer } from "./writer.js";

const MAX_ROUNDS_ACROSS_SECTIONS = 100;

function addCompiled(code: CompiledCode, builder: RowBuilder): () => void {
  builder.flushLiterals();
  builder.align(2, 0);
  const units = new UnitBuilder(builder, code);
  for (const unit of code.units) units.addUnit(unit);
  units.finish();
  return () => planCompiled(builder.row, code, units, builder.addresses);
}

/** Returns what is left to do once every section has its pieces. */
function buildRow(row: Row, addresses: Addresses): (() => void)[] {
  const builder = new RowBuilder(row, addresses);
  const plans: (() => void)[] = [];
  const { items } = row.section;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    if (item.kind === "compiled") plans.push(addCompiled(item, builder));
    else builder.addOrJoin(item);
  }
  builder.flushLiterals();
  builder.close();
  row.measure();
  return plans;
}

function settleAll(rows: readonly Row[], addresses: Addresses): void {
  for (const row of rows) settle(row, addresses);
  // A size in one section may depend on distances in another.
  const dependent = rows.length > 1 ? rows.filter((row) => row.stretchy.length > 0 || row.hasStretchyMarks) : [];
  for (let round = 0; ; round++) {
    const [changed] = dependent.filter((row) => settle(row, addresses));
    if (!changed) return;
    if (round === MAX_ROUNDS_ACROSS_SECTIONS) throw unsettled(changed);
  }
}

/** Loads and adr count from a word boundary, so the linker must keep the section on one. */
function countsFromWords({ constants, branches }: Row): boolean {
  return (
    constants.some(({ loads }) => loads.some((load) => load.entry || !load.immediate)) ||
    branches.some((branch) => branch.leapBytes > 2 && branch.goal.farWay === FarWay.keepingLink)
  );
}

function checkSizes(rows: readonly Row[]): void {
  let storedBytes = 0;
  for (const { section, sizeBytes } of rows) {
    if (sizeBytes > MAX_OBJECT_BYTES)
      throw new InputError(`section '${section.name}' has ${sizeBytes} bytes; the limit is ${MAX_OBJECT_BYTES}`);
    if (section.type !== SectionType.nobits) storedBytes += sizeBytes;
    if (storedBytes > MAX_STORED_BYTES)
      throw new InputError(
        `with section '${section.name}', the object stores ${storedBytes} bytes; the limit is ${MAX_STORED_BYTES}`,
      );
  }
}

function emptySection(row: Row): ObjectSection {
  const { section, sizeBytes } = row;
  const { name, type, flags, entryBytes } = section;
  const alignBytes = Math.max(row.alignBytes, countsFromWords(row) ? 4 : 1);
  const bytes = new Uint8Array(type === SectionType.nobits ? 0 : sizeBytes);
  return { name, type, flags, alignBytes, entryBytes, sizeBytes, bytes, linkedTo: null, relocations: [], spans: [] };
}

function writeRun({ row, firstInstruction, instructionCount }: Piece, writer: Writer): void {
  for (let index = firstInstruction; index < firstInstruction + instructionCount; index++) {
    const { reference, provenance } = row.instructions[index];
    if (reference) writer.call(reference.label, reference.addend, provenance);
    else writer.bits(row.encodings[index], provenance);
  }
}

/** `member` stands for each item in turn. */
function writeSources(run: Piece, firstSource: number, member: Piece, writer: Writer): void {
  member.offsetBytes = run.offsetBytes;
  for (let index = firstSource; index < firstSource + run.sourceCount; index++) {
    const item = run.row.fixedSources[index];
    member.sizeBytes = run.sourceCount === 1 ? run.sizeBytes : fixedBytes(item);
    writer.offsetBytes = member.offsetBytes;
    writeSource(item, member, writer);
    member.offsetBytes += member.sizeBytes;
  }
}

function writePieces(writer: Writer): void {
  const { row } = writer;
  const { pieces } = row;
  const member = new Piece(row, -1, null);
  for (let index = 0, sourcesDone = 0; index < pieces.length; index++) {
    const piece = pieces[index];
    writer.offsetBytes = piece.offsetBytes;
    if (piece.source) writeSource(piece.source, piece, writer);
    else if (piece.sourceCount > 0) writeSources(piece, sourcesDone, member, writer);
    else if (piece.branch) writeBranch(piece.branch, writer);
    else if (piece.load) writeLoad(piece.load, writer);
    else if (piece.table) writeTable(piece.table, writer);
    else writeRun(piece, writer);
    sourcesDone += piece.sourceCount;
    writer.offsetBytes = piece.offsetBytes + piece.sizeBytes;
    if (piece.pool) writePool(piece.pool, writer);
  }
}

function writeRow(writer: Writer): void {
  const { row, addresses } = writer;
  for (const { via } of row.branches) if (via) via.isHoppedThrough = true;
  writePieces(writer);
  if (!writer.relocatesInOrder) writer.section.relocations.sort((left, right) => left.offsetBytes - right.offsetBytes);
  const { linkedTo } = row.section;
  if (!linkedTo) return;
  const position = addresses.positionOf(addresses.canonical(linkedTo));
  if (!position)
    throw new InputError(`section '${row.section.name}' is linked to ${describe(linkedTo)}, which is not defined`);
  writer.section.linkedTo = writer.symbols.sectionOf(position.row);
}

function makeGroups(rows: readonly Row[], addresses: Addresses, symbols: SymbolTable): ObjectGroup[] {
  const members = new Map<Group, ObjectSection[]>();
  for (const row of rows) {
    const { group } = row.section;
    if (group) members.set(group, [...(members.get(group) ?? []), symbols.sectionOf(row)]);
  }
  return Array.from(members, ([group, sections]) => {
    const label = addresses.canonical(group.signature);
    const signature = addresses.isDefined(label)
      ? symbols.of(label)
      : symbols.addLocal(label.name, "none", sections[0], 0);
    return { signature, isComdat: group.isComdat, sections };
  });
}

function attributeSection(program: Program): ObjectSection {
  const bytes = encodeAttributes(new Map([...targetAttributes(program.target), ...program.attributes]));
  const header = { name: ".ARM.attributes", type: SectionType.armAttributes, flags: 0, alignBytes: 1, entryBytes: 0 };
  return { ...header, sizeBytes: bytes.length, bytes, linkedTo: null, relocations: [], spans: [] };
}

/** Throws an `InputError`, or an `AggregateError` of them if there are several. */
export function layOut(program: Program): ObjectFile {
  const addresses = new Addresses(program);
  const rows = program.sections.map((section) => new Row(section, program.target));
  const plans = rows.flatMap((row) => buildRow(row, addresses));
  for (const plan of plans) plan();
  settleAll(rows, addresses);
  checkSizes(rows);
  addresses.forgetValues();

  const sections = new Map(rows.map((row) => [row, emptySection(row)]));
  const symbols = new SymbolTable(addresses, sections);
  if (program.sourceName !== "") symbols.addLocal(program.sourceName, "file", "absolute", 0);
  symbols.addNamed();
  for (const row of rows) writeRow(new Writer(row, addresses, symbols));
  const groups = makeGroups(rows, addresses, symbols);
  const { errors } = addresses;
  if (errors.length > 0) throw errors.length === 1 ? errors[0] : new AggregateError(errors);
  return { sections: [...sections.values(), attributeSection(program)], symbols: symbols.all, groups };
}
