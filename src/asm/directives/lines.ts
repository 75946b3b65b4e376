/** `.file` and `.loc`, or with -g the assembly's own lines, which become `.debug_line`. */
import { writeAssemblyUnit } from "../../dwarf/assembly-unit.js";
import { type LineRow, RowFlag, type SourceFile, writeLineProgram } from "../../dwarf/line-program.js";
import { Label, type Section } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import type { Assembler } from "../assembler.js";
import type { Parsed } from "../syntax.js";
import { type Directives, MAX_WORD } from "./arguments.js";

const MAX_FILE_NUMBER = 0xffff;
// biome-ignore format: a table
const flagsByOption = new Map(Object.entries({
  is_stmt: RowFlag.statement, basic_block: RowFlag.basicBlock, prologue_end: RowFlag.prologueEnd,
  epilogue_begin: RowFlag.epilogueBegin, isa: 0, discriminator: 0,
}));

export class Lines {
  /** Whether `beforeInstruction` has anything to do. */
  isWatching: boolean;
  private readonly files: (SourceFile | undefined)[] = [];
  private readonly rows = new Map<Section, LineRow[]>();
  /** The numbers of the assembly's own files; null once the text brings its own. */
  private ownFiles: Map<string, number> | null;
  /** A `.loc` that waits for its instruction. */
  private pending: Omit<LineRow, "label"> | null = null;
  private statementFlag: number = RowFlag.statement;
  /** How many rows before the last have its address. */
  private view = 0;

  constructor(
    private readonly assembler: Assembler,
    private readonly version: number | undefined,
  ) {
    this.isWatching = version !== undefined;
    this.ownFiles = this.isWatching ? new Map() : null;
  }

  addFile(number: number, file: SourceFile): void {
    if (number > MAX_FILE_NUMBER) throw new InputError(`a file's number can be at most ${MAX_FILE_NUMBER}`);
    if (this.ownFiles) {
      this.ownFiles = null;
      this.files.length = 0;
      this.rows.clear();
    }
    const old = this.files[number];
    if (old && old.name !== file.name) throw new InputError(`file ${number} is already '${old.name}'`);
    this.files[number] = file;
  }

  locate({ file, line, column, options }: Parsed["LocationArguments"]): void {
    const { symbols } = this.assembler;
    if (this.ownFiles || !this.files[file]) throw new InputError(`there is no \`.file ${file}\` before this`);
    if (line > MAX_WORD || column > MAX_WORD) throw new InputError("a line or column must fit in 32 bits");
    this.beforeInstruction();
    let flags = this.statementFlag;
    let discriminator = 0;
    let viewName: string | null = null;
    for (const { name, value } of options) {
      if (typeof value === "string") {
        viewName = value;
        continue;
      }
      const flag = flagsByOption.get(name);
      if (flag === undefined) throw new InputError(`unknown option \`${name}\` of \`.loc\``);
      const number = Number(BigInt.asUintN(32, symbols.requireConstant(value, `\`${name}\``)));
      flags = number === 0 ? flags & ~flag : flags | flag;
      if (name === "discriminator") discriminator = number;
    }
    this.statementFlag = flags & RowFlag.statement;
    this.pending = { file, line, column, flags, discriminator };
    this.isWatching = true;
    if (viewName === null) return;
    this.beforeInstruction();
    if (viewName === "0") this.view = 0;
    else symbols.assign(viewName, BigInt(this.view));
  }

  beforeInstruction(): void {
    const row = this.ownFiles ? this.ownRow(this.ownFiles) : this.pending;
    this.pending = null;
    this.isWatching = this.ownFiles !== null;
    if (!row) return;
    const { symbols, output } = this.assembler;
    const rows = this.rows.get(output.part.section) ?? [];
    // Rows must be in order of address, which those of later subsections would not be.
    if (output.part.subsection !== 0) return;
    const label = symbols.here();
    const last = rows.at(-1);
    this.view = last && symbols.distance(last.label, label) === 0 ? this.view + 1 : 0;
    rows.push({ label, ...row });
    this.rows.set(output.part.section, rows);
  }

  /** After all other output, so that each sequence ends with its section. */
  finish(): void {
    const { program, output, symbols, options } = this.assembler;
    const named = this.files.find((file) => file !== undefined);
    if (!named) return;
    const sequences = Array.from(this.rows, ([section, rows]) => {
      const end = new Label();
      section.items.push({ kind: "label", label: end, provenance: null });
      return { rows, end };
    });
    const version = this.files[0] ? 5 : Math.max(3, this.version ?? 3);
    const main = { ...named, directory: named.directory || (options.workingFolder ?? "") };
    const files = Array.from(this.files, (file, number) => file ?? (number === 0 ? main : named));
    const table = { version, files, sequences };
    const start = new Label();
    const items = writeLineProgram(table, (from, to) => symbols.distance(from, to));
    output.addAll(program.section(".debug_line"), [{ kind: "label", label: start, provenance: null }, ...items]);
    if (sequences.length === 0 || program.sections.some(({ name }) => name === ".debug_info")) return;
    for (const [name, items] of writeAssemblyUnit(table, start)) output.addAll(program.section(name), items);
  }

  private ownRow(numbers: Map<string, number>): Omit<LineRow, "label"> | null {
    const { file: name, line } = this.assembler.place;
    const file = numbers.get(name) ?? numbers.size + 1;
    numbers.set(name, file);
    this.files[file] ??= { directory: "", name, md5: null };
    const last = this.rows.get(this.assembler.output.part.section)?.at(-1);
    return last?.line === line && last.file === file
      ? null
      : { file, line, column: 0, flags: RowFlag.statement, discriminator: 0 };
  }
}

export const lineDirectives: Directives = {
  ".file": (assembler) => {
    const { number, ...file } = assembler.read("FileArguments");
    if (number !== null) assembler.lines.addFile(number, file);
    else assembler.program.sourceName ||= file.name;
  },
  ".loc": (assembler) => void assembler.lines.locate(assembler.read("LocationArguments")),
};
