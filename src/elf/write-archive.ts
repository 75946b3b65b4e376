/** Writes an `ar` archive of objects, with GNU's symbol index and long names. */
import { isElf, readElf } from "./read.js";
import type { ArchiveMember } from "./read-archive.js";

const MAGIC = Buffer.from("!<arch>\n");

function entry(name: string, bytes: Uint8Array): Buffer {
  const header = `${name.padEnd(16)}${"0".padEnd(12)}${"0".padEnd(6).repeat(2)}${"644".padEnd(8)}${String(bytes.length).padEnd(10)}\`\n`;
  return Buffer.concat([Buffer.from(header), bytes, Buffer.from("\n".repeat(bytes.length % 2))]);
}

function definedNames({ name, bytes }: ArchiveMember): string[] {
  if (!isElf(bytes)) return [];
  const { symbols } = readElf(bytes, name);
  return symbols
    .filter(({ binding, section }) => binding !== "local" && section !== "undefined")
    .map(({ name }) => name);
}

export function writeArchive(members: readonly ArchiveMember[]): Buffer {
  let nameOffset = 0;
  const entries = members.map(({ name, bytes }) => {
    const reference = `/${nameOffset}`;
    nameOffset += Buffer.byteLength(name) + 2;
    return entry(reference, bytes);
  });
  const longNames = entry("//", Buffer.from(members.map(({ name }) => `${name}/\n`).join("")));

  const definitions = members.map(definedNames);
  const symbols = definitions.flat();
  const offsets = Buffer.alloc(4 + 4 * symbols.length);
  const index = (): Buffer =>
    entry("/", Buffer.concat([offsets, Buffer.from(symbols.map((name) => `${name}\0`).join(""))]));
  let memberOffset = MAGIC.length + index().length + longNames.length;
  let position = offsets.writeUInt32BE(symbols.length);
  for (const [at, names] of definitions.entries()) {
    for (const _ of names) position = offsets.writeUInt32BE(memberOffset, position);
    memberOffset += entries[at].length;
  }
  return Buffer.concat([MAGIC, index(), longNames, ...entries]);
}
