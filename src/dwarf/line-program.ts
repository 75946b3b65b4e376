/** The contents of `.debug_line`: which source line each address comes from. DWARF 5, section 6.2, and versions 2-4. */
import type { Label, SourceItem } from "../layout/program.js";
import { encodeLeb128 } from "../support/leb128.js";
import { Form } from "./entries.js";
import { between, type Distance, DwarfWriter } from "./writer.js";

export interface SourceFile {
  /** Empty for the folder of the compilation, which is that of file 0. */
  readonly directory: string;
  readonly name: string;
  readonly md5: bigint | null;
}

export const RowFlag = { statement: 1, basicBlock: 2, prologueEnd: 4, epilogueBegin: 8 } as const;

export interface LineRow {
  readonly label: Label;
  /** An index into the table's files. */
  readonly file: number;
  readonly line: number;
  readonly column: number;
  /** A set of `RowFlag` bits. */
  readonly flags: number;
  readonly discriminator: number;
}

/** The rows of one stretch of code, in order of address. */
export interface LineSequence {
  readonly rows: readonly LineRow[];
  readonly end: Label;
}

export interface LineTable {
  readonly version: number;
  /** File 0 is the main source file. Rows can name it only from version 5 on. */
  readonly files: readonly SourceFile[];
  readonly sequences: readonly LineSequence[];
}

// biome-ignore format: a table
export const Opcode = {
  extended: 0, copy: 1, advancePc: 2, advanceLine: 3, setFile: 4, setColumn: 5, negateStatement: 6, setBasicBlock: 7,
  constantAddPc: 8, fixedAdvancePc: 9, setPrologueEnd: 10, setEpilogueBegin: 11,
} as const;
export const Extended = { endSequence: 1, setAddress: 2, setDiscriminator: 4 } as const;
export const Content = { path: 1, directoryIndex: 2, md5: 5 } as const;
const OPERAND_COUNTS = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL = OPERAND_COUNTS.length + 1;
const LINE_BASE = -5;
const LINE_RANGE = 14;

function writeFiles(writer: DwarfWriter, { version, files }: LineTable): void {
  const directories = new Map([[files[0].directory, 0]]);
  for (const { directory } of files)
    if (directory && !directories.has(directory)) directories.set(directory, directories.size);
  const hasMd5 = version >= 5 && files.every(({ md5 }) => md5 !== null);
  const first = version >= 5 ? 0 : 1;
  if (version >= 5) {
    writer.bytes(1, Content.path, Form.string);
    writer.unsigned(directories.size);
  }
  for (const directory of [...directories.keys()].slice(first)) writer.string(directory);
  if (version >= 5) {
    writer.bytes(hasMd5 ? 3 : 2, Content.path, Form.string, Content.directoryIndex, Form.unsigned);
    if (hasMd5) writer.bytes(Content.md5, Form.data16);
    writer.unsigned(files.length);
  } else writer.bytes(0);
  for (const { directory, name, md5 } of files.slice(first)) {
    writer.string(name);
    writer.unsigned(directories.get(directory) ?? 0);
    if (hasMd5)
      writer.bytes(
        ...Buffer.from(
          BigInt.asUintN(128, md5 ?? 0n)
            .toString(16)
            .padStart(32, "0"),
          "hex",
        ),
      );
    // Its time and size are unknown.
    if (version < 5) writer.bytes(0, 0);
  }
  if (version < 5) writer.bytes(0);
}

function writeSettings(writer: DwarfWriter, row: LineRow, last: LineRow): void {
  if (row.file !== last.file) writer.bytes(Opcode.setFile, ...encodeLeb128(BigInt(row.file), false));
  if (row.column !== last.column) writer.bytes(Opcode.setColumn, ...encodeLeb128(BigInt(row.column), false));
  if ((row.flags ^ last.flags) & RowFlag.statement) writer.bytes(Opcode.negateStatement);
  if (row.flags & RowFlag.basicBlock) writer.bytes(Opcode.setBasicBlock);
  if (row.flags & RowFlag.prologueEnd) writer.bytes(Opcode.setPrologueEnd);
  if (row.flags & RowFlag.epilogueBegin) writer.bytes(Opcode.setEpilogueBegin);
  if (row.discriminator === 0) return;
  const discriminator = encodeLeb128(BigInt(row.discriminator), false);
  writer.bytes(0, discriminator.length + 1, Extended.setDiscriminator, ...discriminator);
}

/** A special opcode adds the row, and moves the line and the address as far as it can. */
function writeRow(writer: DwarfWriter, row: LineRow, last: LineRow, distance: Distance): void {
  let lines = row.line - last.line;
  if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
    writer.bytes(Opcode.advanceLine, ...encodeLeb128(BigInt(lines), true));
    lines = 0;
  }
  const special = FIRST_SPECIAL + lines - LINE_BASE;
  const bytes = row.label === last.label ? 0 : distance(last.label, row.label);
  if (bytes !== null && special + bytes * LINE_RANGE <= 0xff) {
    writer.bytes(special + bytes * LINE_RANGE);
    return;
  }
  writer.bytes(Opcode.advancePc);
  writer.unsigned(bytes ?? between(last.label, row.label));
  writer.bytes(special);
}

function writeSequence(writer: DwarfWriter, { rows, end }: LineSequence, distance: Distance): void {
  let last: LineRow = { label: rows[0].label, file: 1, line: 1, column: 0, flags: RowFlag.statement, discriminator: 0 };
  writer.bytes(0, 5, Extended.setAddress);
  writer.address(last.label);
  for (const row of rows) {
    writeSettings(writer, row, last);
    writeRow(writer, row, last, distance);
    last = row;
  }
  writer.bytes(Opcode.advancePc);
  writer.unsigned(between(last.label, end));
  writer.bytes(0, 1, Extended.endSequence);
}

export function writeLineProgram(table: LineTable, distance: Distance = () => null): SourceItem[] {
  const writer = new DwarfWriter();
  const { version } = table;
  writer.withLength(() => {
    writer.value(version, 2);
    // The sizes of an address and of a segment selector.
    if (version >= 5) writer.bytes(4, 0);
    writer.withLength(() => {
      // Addresses advance by bytes, with one operation to an instruction, and rows start as statements.
      writer.bytes(1, ...(version >= 4 ? [1] : []), 1, LINE_BASE & 0xff, LINE_RANGE, FIRST_SPECIAL, ...OPERAND_COUNTS);
      writeFiles(writer, table);
    });
    for (const sequence of table.sequences) if (sequence.rows.length > 0) writeSequence(writer, sequence, distance);
  });
  return writer.finish();
}
