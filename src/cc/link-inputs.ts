/** The objects and archives on a link line, and the same line without some of them. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isBitcode } from "../driver/bitcode.js";
import { disassembleBitcode } from "../driver/clang.js";
import type { ObjectFile } from "../elf/object.js";
import { isElf, readElf, startsWith } from "../elf/read.js";
import { type ArchiveMember, readArchive } from "../elf/read-archive.js";
import { writeArchive } from "../elf/write-archive.js";
import { isFile, readBytes } from "../support/files.js";
import type { Invocation } from "./arguments.js";
import { type Carried, cargoOf, MARKER_PREFIX } from "./carrier.js";
import { compileIr } from "./compile-step.js";

/** An object file, alone or in an archive. */
export interface Member extends ArchiveMember {
  /** Null if it is no ELF file. */
  readonly object: ObjectFile | null;
  readonly cargo: Carried | null;
}

export interface LinkFile {
  readonly path: string;
  readonly isArchive: boolean;
  readonly members: readonly Member[];
  /** False if the file on disk is missing or holds bitcode, so that the linker must be given a new one. */
  readonly isUsable: boolean;
}

/** The spellings by which a linker script could pick out a member, were its file at `path`. */
export function scriptNames({ isArchive }: LinkFile, { name }: Member, path: string): string[] {
  return isArchive ? [path, name, `${path}:`, `${path}:${name}`] : [path, `:${path}`];
}

/** Files that hold none of thimble's work stay words. */
export type LinkLine = readonly (string | LinkFile)[];

export type Replacements = ReadonlyMap<string, Uint8Array | null>;

const takesNextWord =
  /^(-[oTmeulLyz]|--?(script|Map|entry|wrap|defsym|undefined|require-defined|just-symbols|R|in-implib|out-implib))$/;

/** The file that a word names: itself, or for `-lNAME` the first match in the `-L` folders. */
function fileNamedBy(word: string, folders: readonly string[]): string | undefined {
  if (!word.startsWith("-")) return isFile(word) ? word : undefined;
  if (!word.startsWith("-l")) return undefined;
  const name = word.startsWith("-l:") ? word.slice(3) : `lib${word.slice(2)}.a`;
  return folders.map((folder) => join(folder, name)).find(isFile);
}

export function searchFolders(words: readonly string[]): string[] {
  return words.flatMap((word, at) => (word === "-L" ? words[at + 1] : word.startsWith("-L") ? word.slice(2) : []));
}

/** Bitcode from another compiler, full or thin, becomes an object like those of a compile step. */
async function readMember(
  member: ArchiveMember,
  path: string,
  isArchive: boolean,
  invocation: Invocation,
): Promise<Member> {
  const { name } = member;
  const title = isArchive ? `${path}(${name})` : path;
  const bytes = isBitcode(member.bytes)
    ? (await compileIr(await disassembleBitcode(title, member.bytes), title, invocation)).bytes
    : member.bytes;
  const object = isElf(bytes) ? readElf(bytes, title) : null;
  return { name, bytes, object, cargo: object && cargoOf(object, title) };
}

async function readFile(path: string, bytes: Buffer, invocation: Invocation): Promise<LinkFile | null> {
  const isArchive = startsWith(bytes, "!<arch>\n");
  const raw = isArchive ? readArchive(bytes, path) : [{ name: basename(path), bytes }];
  const hasBitcode = raw.some((member) => isBitcode(member.bytes));
  if (!hasBitcode && !bytes.includes(MARKER_PREFIX)) return null;
  const members: Member[] = [];
  for (const member of raw) members.push(await readMember(member, path, isArchive, invocation));
  return { path, isArchive, members, isUsable: !hasBitcode };
}

/** `compiled` holds the objects made from sources on the same command line, under names that no file has. */
export async function readLinkLine(
  words: readonly string[],
  compiled: ReadonlyMap<string, Uint8Array>,
  invocation: Invocation,
): Promise<LinkLine> {
  const folders = searchFolders(words);
  const files = new Map<string, LinkFile | null>();
  const line: (string | LinkFile)[] = [];
  for (const [at, word] of words.entries()) {
    const fresh = compiled.get(word);
    const path = takesNextWord.test(words[at - 1] ?? "") ? undefined : fileNamedBy(word, folders);
    if (fresh) {
      const members = [await readMember({ name: basename(word), bytes: fresh }, word, false, invocation)];
      line.push({ path: word, isArchive: false, members, isUsable: false });
      continue;
    }
    if (path && !files.has(path)) files.set(path, await readFile(path, readBytes(path), invocation));
    line.push((path && files.get(path)) || word);
  }
  return line;
}

/**
 * The linker's words. `replacements` are by marker, and null leaves an object out. Changed files go in `folder` under
 * their own names, for scripts to match.
 */
export function writeLinkLine(line: LinkLine, folder: string, replacements: Replacements = new Map()): string[] {
  const replaced = (member: Member): ArchiveMember[] => {
    const bytes = member.cargo ? replacements.get(member.cargo.marker) : undefined;
    return bytes === undefined ? [member] : bytes === null ? [] : [{ name: member.name, bytes }];
  };
  const written = new Map<LinkFile, string>();
  return line.flatMap((file) => {
    if (typeof file === "string") return file;
    const members = file.members.flatMap(replaced);
    if (members.length === 0) return [];
    if (file.isUsable && file.members.every((member, at) => member === members[at])) return file.path;
    const path = written.get(file) ?? join(mkdtempSync(join(folder, "input-")), basename(file.path));
    if (!written.has(file)) writeFileSync(path, file.isArchive ? writeArchive(members) : members[0].bytes);
    written.set(file, path);
    return path;
  });
}

/** A file that exists only in memory. */
export function memoryFile(path: string, bytes: Uint8Array): LinkFile {
  const members = [{ name: basename(path), bytes, object: null, cargo: null }];
  return { path, isArchive: false, members, isUsable: false };
}
