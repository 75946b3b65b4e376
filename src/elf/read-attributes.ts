/** Reads `.ARM.attributes` ("Addenda to the ABI for the Arm Architecture", section 3) and finds the CPU that it describes. */
import { InputError } from "../support/errors.js";
import { decodeText } from "../support/files.js";
import { knownCpus, makeTarget, type Target } from "../target/target.js";
import { type BuildAttributes, Tag } from "./attributes.js";
import { SectionType } from "./constants.js";
import type { ObjectFile } from "./object.js";

const FILE_SCOPE = 1;
const RAW_CPU_NAME = 4;

// biome-ignore format: a table
const cpusByArchitecture: Readonly<Record<number, string>> = {
  10: "cortex-m3", 11: "cortex-m0", 12: "cortex-m0", 13: "cortex-m4", 16: "cortex-m23", 17: "cortex-m33", 21: "cortex-m55",
};

class Cursor {
  offset = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly file: string,
  ) {}

  get isAtEnd(): boolean {
    return this.offset >= this.bytes.length;
  }

  byte(): number {
    return this.take(1)[0];
  }

  unsignedLeb128(): number {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 128) {
      byte = this.byte();
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  text(): string {
    const text = decodeText(this.take(this.bytes.indexOf(0, this.offset) - this.offset));
    this.offset++;
    return text;
  }

  /** A part whose length, which comes next, also counts itself and `bytesBefore`. */
  part(bytesBefore: number): Cursor {
    const length = Buffer.from(this.take(4)).readUInt32LE();
    return new Cursor(this.take(length - 4 - bytesBefore), this.file);
  }

  private take(count: number): Uint8Array {
    if (count < 0 || this.offset + count > this.bytes.length) {
      throw new InputError(`'${this.file}' is damaged: its build attributes are cut short`);
    }
    this.offset += count;
    return this.bytes.subarray(this.offset - count, this.offset);
  }
}

function readPairs(cursor: Cursor, attributes: Map<number, number | string>): void {
  while (!cursor.isAtEnd) {
    const tag = cursor.unsignedLeb128();
    if (tag === Tag.compatibility) cursor.unsignedLeb128();
    const isText =
      tag === RAW_CPU_NAME || tag === Tag.cpuName || tag === Tag.compatibility || (tag > 32 && tag % 2 === 1);
    attributes.set(tag, isText ? cursor.text() : cursor.unsignedLeb128());
  }
}

/** The public attributes of the whole file, by tag. */
export function readAttributes(object: ObjectFile, file: string): BuildAttributes {
  const attributes = new Map<number, number | string>();
  const section = object.sections.find(({ type }) => type === SectionType.armAttributes);
  const cursor = new Cursor(section?.bytes.subarray(1) ?? new Uint8Array(0), file);
  while (!cursor.isAtEnd) {
    const vendor = cursor.part(0);
    if (vendor.text() !== "aeabi") continue;
    while (!vendor.isAtEnd) {
      const scope = vendor.byte();
      const pairs = vendor.part(1);
      if (scope === FILE_SCOPE) readPairs(pairs, attributes);
    }
  }
  return attributes;
}

/** Null if the attributes name no M-profile architecture. */
export function targetFromAttributes(attributes: BuildAttributes): Target | null {
  const name = String(attributes.get(Tag.cpuName)).toLowerCase();
  const floatArchitecture = Number(attributes.get(Tag.floatArchitecture) ?? 0);
  const isFpv5 = floatArchitecture >= 7;
  const typical = cpusByArchitecture[Number(attributes.get(Tag.architecture))];
  const cpu = knownCpus.has(name) ? name : typical === "cortex-m4" && isFpv5 ? "cortex-m7" : typical;
  if (!cpu) return null;
  if (floatArchitecture === 0 || knownCpus.get(cpu)?.fpus.length === 0) return makeTarget({ cpu });
  const fpu = !isFpv5 ? "fpv4-sp-d16" : attributes.get(Tag.hardFloatUse) === 1 ? "fpv5-sp-d16" : "fpv5-d16";
  return makeTarget({ cpu, fpu, floatAbi: attributes.get(Tag.floatArguments) === 1 ? "hard" : "softfp" });
}
