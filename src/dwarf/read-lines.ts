/** Finds the source file of an address in a linked file, from `.debug_line` (DWARF 2 to 5, section 6.2). */
import { posix } from "node:path";
import type { ObjectFile } from "../elf/object.js";
import { InputError } from "../support/errors.js";
import { Form } from "./entries.js";
import { Content, Extended, Opcode } from "./line-program.js";

const COMPRESSED = 0x800;
const bytesByForm: Readonly<Partial<Record<number, number>>> = { 5: 2, 6: 4, 7: 8, 11: 1, 30: 16 };

class Cursor {
  constructor(
    private readonly bytes: Buffer,
    public offset = 0,
  ) {}

  /** Only the low four bytes count. */
  fixed(sizeBytes: number): number {
    this.offset += sizeBytes;
    return this.bytes.readUIntLE(this.offset - sizeBytes, Math.min(sizeBytes, 4));
  }

  unsigned(): number {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.fixed(1);
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  text(): string {
    const start = this.offset;
    while (this.fixed(1) !== 0);
    return this.bytes.toString("utf8", start, this.offset - 1);
  }
}

function inFolder(folder: string, path: string): string {
  return posix.isAbsolute(path) ? path : posix.join(folder, path);
}

function pathsBeforeVersion5(cursor: Cursor): string[] {
  const folders = [""];
  for (let folder = cursor.text(); folder !== ""; folder = cursor.text()) folders.push(folder);
  const paths = [""];
  for (let path = cursor.text(); path !== ""; path = cursor.text()) {
    const [folder] = [cursor.unsigned(), cursor.unsigned(), cursor.unsigned()];
    paths.push(inFolder(folders[folder] ?? "", path));
  }
  return paths;
}

class LineTables {
  /** Each row's address, and its file. */
  readonly files = new Map<number, string>();
  private readonly cursor: Cursor;

  constructor(private readonly object: ObjectFile) {
    const bytes = this.section(".debug_line");
    this.cursor = new Cursor(bytes);
    while (this.cursor.offset < bytes.length) this.readUnit();
  }

  private section(wanted: string): Buffer {
    const bytes = this.object.sections.find(({ name, flags }) => name === wanted && !(flags & COMPRESSED))?.bytes;
    return bytes ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) : Buffer.alloc(0);
  }

  private value(form: number): string | number {
    const { cursor } = this;
    if (form === Form.string) return cursor.text();
    if (form === Form.unsigned) return cursor.unsigned();
    if (form !== Form.stringOffset && form !== Form.lineStringOffset) return cursor.fixed(bytesByForm[form] ?? 0);
    const strings = this.section(form === Form.stringOffset ? ".debug_str" : ".debug_line_str");
    return new Cursor(strings, cursor.fixed(4)).text();
  }

  private entries(folders: readonly string[]): string[] {
    const { cursor } = this;
    const formats = Array.from({ length: cursor.fixed(1) }, () => [cursor.unsigned(), cursor.unsigned()]);
    const count = cursor.unsigned();
    return Array.from({ length: formats.length && count }, () => {
      const fields = new Map(formats.map(([field, form]) => [field, this.value(form)]));
      return inFolder(folders[Number(fields.get(Content.directoryIndex))] ?? "", `${fields.get(Content.path)}`);
    });
  }

  private readUnit(): void {
    const { cursor } = this;
    const end = cursor.fixed(4) + cursor.offset;
    const version = cursor.fixed(2);
    if (version >= 5) cursor.offset += 2;
    const programStart = cursor.fixed(4) + cursor.offset;
    const stepBytes = cursor.fixed(1);
    cursor.offset += version >= 4 ? 3 : 2;
    const lineRange = cursor.fixed(1);
    const operandCounts = Array.from({ length: cursor.fixed(1) }, (_, opcode) => opcode && cursor.fixed(1));
    // Folder 0 is where the compiler ran; paths are kept relative to it.
    const paths = version >= 5 ? this.entries(["", ...this.entries([]).slice(1)]) : pathsBeforeVersion5(cursor);
    cursor.offset = programStart;
    while (cursor.offset < end) this.readSequence(end, paths, stepBytes, lineRange, operandCounts);
  }

  private readSequence(end: number, paths: string[], stepBytes: number, lineRange: number, counts: number[]): void {
    const { cursor } = this;
    const advance = (opcode: number): number => Math.floor((opcode - counts.length) / lineRange) * stepBytes;
    let [address, file, isDiscarded] = [0, 1, false];
    while (cursor.offset < end) {
      const opcode = cursor.fixed(1);
      if (opcode >= counts.length || opcode === Opcode.copy) {
        if (opcode !== Opcode.copy) address += advance(opcode);
        if (!isDiscarded && !this.files.has(address) && paths[file]) this.files.set(address, paths[file]);
      } else if (opcode === Opcode.extended) {
        const next = cursor.unsigned() + cursor.offset;
        const extended = cursor.fixed(1);
        if (extended === Extended.setAddress) address = cursor.fixed(4);
        // Linkers leave the rows of dropped code at address 0, where a Cortex-M has its vectors if anything.
        isDiscarded ||= extended === Extended.setAddress && address === 0;
        cursor.offset = next;
        if (extended === Extended.endSequence) return;
      } else if (opcode === Opcode.advancePc) address += cursor.unsigned() * stepBytes;
      else if (opcode === Opcode.constantAddPc) address += advance(255);
      else if (opcode === Opcode.fixedAdvancePc) address += cursor.fixed(2);
      else if (opcode === Opcode.setFile) file = cursor.unsigned();
      else for (let count = counts[opcode]; count > 0; count--) cursor.unsigned();
    }
  }
}

/** By the address of each row, which every function's first instruction has. Empty without debug information. */
export function sourceFilesByAddress(object: ObjectFile, name: string): ReadonlyMap<number, string> {
  try {
    return new LineTables(object).files;
  } catch (error) {
    throw error instanceof RangeError ? new InputError(`'${name}' is damaged: its line table cannot be read`) : error;
  }
}
