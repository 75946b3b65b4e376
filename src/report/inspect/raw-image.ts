/** Gives bare bytes the shape of an object. */
import { SectionFlag, SectionType } from "../../elf/constants.js";
import type { ObjectFile, ObjectSymbol } from "../../elf/object.js";
import type { PlacedSection } from "./object-map.js";

/** After the stack pointer and the reset handler come words that are 0 or a Thumb address in the image. */
function vectorTableBytes(image: Uint8Array, address: number): number {
  const bytes = Buffer.from(image.buffer, image.byteOffset, image.length);
  const isHandler = (word: number): boolean => word % 2 === 1 && word > address && word < address + bytes.length;
  if (bytes.length < 8 || !isHandler(bytes.readUInt32LE(4))) return 0;
  let end = 8;
  while (end + 4 <= bytes.length && (bytes.readUInt32LE(end) === 0 || isHandler(bytes.readUInt32LE(end)))) end += 4;
  return end;
}

/** A vector table if the bytes start with one, and then code. */
export function rawImage(bytes: Uint8Array, address: number): ObjectFile {
  const section: PlacedSection = {
    name: ".text",
    type: SectionType.progbits,
    flags: SectionFlag.alloc | SectionFlag.execute,
    alignBytes: 4,
    entryBytes: 0,
    sizeBytes: bytes.length,
    bytes,
    linkedTo: null,
    relocations: [],
    spans: [],
    address,
    isRaw: true,
  };
  const mark = (name: string, value: number): ObjectSymbol => ({
    name,
    binding: "local",
    type: "none",
    visibility: "default",
    section,
    value,
    sizeBytes: 0,
  });
  return { sections: [section], symbols: [mark("$d", 0), mark("$t", vectorTableBytes(bytes, address))], groups: [] };
}
