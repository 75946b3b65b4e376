/** Reads `ar` archives, with GNU's or BSD's long names. */
import { Parser } from "binary-parser/dist/binary_parser.js";
import { InputError } from "../support/errors.js";
import { decodeText } from "../support/files.js";
import { type ElfFile, readElf, startsWith } from "./read.js";

export interface ArchiveMember {
  readonly name: string;
  readonly bytes: Uint8Array;
}

const MAGIC = "!<arch>\n";
const THIN_MAGIC = "!<thin>\n";
const HEADER_BYTES = 60;
let headerParser: Parser | undefined;

export function isArchive(bytes: Uint8Array): boolean {
  return startsWith(bytes, MAGIC) || startsWith(bytes, THIN_MAGIC);
}

/** As stored: with the symbol index and the table of long names, and names not yet looked up. */
function rawMembers(bytes: Uint8Array, file: string): ArchiveMember[] {
  headerParser ??= new Parser()
    .string("name", { length: 16 })
    .seek(32)
    .string("size", { length: 10 })
    .string("end", { length: 2 });
  const members: ArchiveMember[] = [];
  for (let offset = MAGIC.length; offset < bytes.length; ) {
    const start = offset + HEADER_BYTES;
    if (start > bytes.length) throw new InputError(`'${file}' is truncated: it ends inside a member's header`);
    const header: { name: string; size: string; end: string } = headerParser.parse(bytes.subarray(offset, start));
    if (header.end !== "`\n" || !/^\d+ *$/.test(header.size)) {
      throw new InputError(`'${file}' is damaged: there is no member's header at offset ${offset}`);
    }
    const end = start + Number(header.size);
    if (end > bytes.length) throw new InputError(`'${file}' is truncated: its last member is incomplete`);
    members.push({ name: header.name.trimEnd(), bytes: bytes.subarray(start, end) });
    offset = end + (end & 1);
  }
  return members;
}

export function readArchive(bytes: Uint8Array, file: string): ArchiveMember[] {
  if (startsWith(bytes, THIN_MAGIC)) throw new InputError(`'${file}' is a thin archive; name its members instead`);
  if (!isArchive(bytes)) throw new InputError(`'${file}' is not an archive`);
  const members = rawMembers(bytes, file);
  const longNames = members.find(({ name }) => name === "//")?.bytes ?? new Uint8Array(0);
  const withFullName = (member: ArchiveMember): ArchiveMember => {
    const [, style, number] = /^(\/|#1\/)(\d+)$/.exec(member.name) ?? [];
    if (style === "#1/") {
      const name = decodeText(member.bytes.subarray(0, Number(number))).replace(/\0+$/, "");
      return { name, bytes: member.bytes.subarray(Number(number)) };
    }
    const name = style
      ? decodeText(longNames.subarray(Number(number), longNames.indexOf(10, Number(number))))
      : member.name;
    return { name: name.replace(/\/$/, ""), bytes: member.bytes };
  };
  return members
    .filter(({ name }) => name !== "/" && name !== "//" && name !== "/SYM64/")
    .map(withFullName)
    .filter(({ name }) => !name.startsWith("__.SYMDEF"));
}

/** An ELF file alone, or each member of an archive, named as `lib.a(member.o)`. */
export function readObjects(bytes: Uint8Array, file: string): { name: string; elf: ElfFile }[] {
  if (!isArchive(bytes)) return [{ name: file, elf: readElf(bytes, file) }];
  return readArchive(bytes, file).map((member) => {
    const name = `${file}(${member.name})`;
    return { name, elf: readElf(member.bytes, name) };
  });
}
