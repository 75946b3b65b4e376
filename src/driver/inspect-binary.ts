/** What `inspect` makes of bytes: an ELF file, an archive, a raw image or instructions in hexadecimal. */
import { extname } from "node:path";
import { isElf } from "../elf/read.js";
import { isArchive, readObjects } from "../elf/read-archive.js";
import { readAttributes, targetFromAttributes } from "../elf/read-attributes.js";
import { isWide } from "../isa/decode.js";
import type { Subject } from "../report/inspect/inspect-object.js";
import { rawImage } from "../report/inspect/raw-image.js";
import { InputError } from "../support/errors.js";
import { makeTarget, type Target } from "../target/target.js";
import type { TargetRequest } from "./choose-target.js";

export interface BinaryOptions extends TargetRequest {
  /** Where a raw image is loaded; 0 by default. */
  readonly address?: number;
}

const noSource = (): string => "";

/** Null if no CPU is given. Unless the options say otherwise, it has the FPU that it can have. */
export function requestedTarget({ cpu, fpu, floatAbi = "softfp" }: TargetRequest): Target | null {
  return cpu === undefined ? null : makeTarget({ cpu, fpu, floatAbi });
}

/** A damaged object is still reported as one, rather than as bad IR. */
export function isBinaryInput(name: string, bytes: Uint8Array): boolean {
  return isElf(bytes) || isArchive(bytes) || /^\.(bin|o|obj|a|elf|axf)$/i.test(extname(name));
}

function rawSubject(name: string, bytes: Uint8Array, options: BinaryOptions): Subject {
  const { address = 0 } = options;
  if (bytes.length === 0) throw new InputError(`'${name}' is empty`);
  if (address + bytes.length > 2 ** 32) throw new InputError(`'${name}' runs past the end of the address space`);
  return {
    name,
    file: rawImage(bytes, address),
    isLinked: true,
    target: requestedTarget(options),
    sourceText: noSource,
  };
}

export function binarySubjects(name: string, bytes: Uint8Array, options: BinaryOptions): Subject[] {
  if (extname(name).toLowerCase() === ".bin" && !isElf(bytes)) return [rawSubject(name, bytes, options)];
  return readObjects(bytes, name).map(({ name: member, elf }) => ({
    name: member,
    file: elf,
    isLinked: !elf.isRelocatable,
    target: requestedTarget(options) ?? targetFromAttributes(readAttributes(elf, member)),
    sourceText: noSource,
  }));
}

/** Halfwords in the order of a listing, as in "f000 0003" or "0xf0000003"; null for any other text. */
export function hexadecimalSubject(text: string, options: BinaryOptions): Subject | null {
  const words = text.trim().split(/\s+/);
  // `b 100` is a branch.
  if (!words.every((word) => /^(0x)?[\da-f]+$/i.test(word)) || /^[a-f]{1,3}$/i.test(words[0])) return null;
  const digits = text.replace(/0x|\s/gi, "");
  if (digits.length % 4 !== 0)
    throw new InputError(`'${text}' is not whole halfwords: each has four hexadecimal digits`);
  const bytes = Buffer.from(digits, "hex").swap16();
  let offset = 0;
  while (offset < bytes.length) offset += isWide(bytes.readUInt16LE(offset)) ? 4 : 2;
  if (offset > bytes.length) throw new InputError(`'${text}' ends with the first half of a 32-bit instruction`);
  return rawSubject("", bytes, options);
}
