/** Build attributes, which let a linker refuse objects that do not fit together ("Addenda to the ABI for Arm"). */
import { present } from "../support/errors.js";
import { encodeLeb128 } from "../support/leb128.js";
import { Feature, has, type Target } from "../target/target.js";

export type BuildAttributes = ReadonlyMap<number, number | string>;

// biome-ignore format: a table
export const Tag = {
  cpuName: 5, architecture: 6, profile: 7, thumbUse: 9, floatArchitecture: 10, wideCharacterBytes: 18,
  floatDenormals: 20, floatNumberModel: 23, alignmentNeeded: 24, alignmentPreserved: 25, enumSize: 26,
  hardFloatUse: 27, floatArguments: 28, compatibility: 32, unalignedAccess: 34, halfFormat: 38, dspExtension: 46,
  conformance: 67,
} as const;

// biome-ignore format: a table
const architectures: Readonly<Record<string, number>> = {
  "armv6-m": 12, "armv7-m": 10, "armv7e-m": 13, "armv8-m.base": 16, "armv8-m.main": 17, "armv8.1-m.main": 21,
};
const VFPV4_D16 = 6;
const FPV5_D16 = 8;

export function targetAttributes(target: Target): Map<number, number | string> {
  const attributes = new Map<number, number | string>([
    [Tag.cpuName, target.cpu],
    [Tag.architecture, present(architectures[target.architecture], `the number of ${target.architecture}`)],
    [Tag.profile, "M".charCodeAt(0)],
    [Tag.thumbUse, has(target, Feature.v8) ? 3 : has(target, Feature.thumb2) ? 2 : 1],
  ]);
  if (has(target, Feature.singleFloat)) {
    attributes.set(Tag.floatArchitecture, has(target, Feature.fpv5) ? FPV5_D16 : VFPV4_D16);
    if (!has(target, Feature.doubleFloat)) attributes.set(Tag.hardFloatUse, 1);
  }
  if (target.floatAbi === "hard") attributes.set(Tag.floatArguments, 1);
  if (has(target, Feature.v8 | Feature.dsp)) attributes.set(Tag.dspExtension, 1);
  return attributes;
}

/** What compiled C code promises, given the module's flags. */
export function compiledAttributes(target: Target, flags: ReadonlyMap<string, number>): BuildAttributes {
  const attributes = new Map<number, number>([
    [Tag.floatDenormals, 1],
    [Tag.floatNumberModel, 3],
    [Tag.alignmentNeeded, 1],
    [Tag.alignmentPreserved, 1],
    [Tag.unalignedAccess, target.allowsUnaligned ? 1 : 0],
    [Tag.halfFormat, 1],
    [Tag.wideCharacterBytes, flags.get("wchar_size") ?? 0],
  ]);
  const enumBytes = flags.get("min_enum_size");
  if (enumBytes !== undefined) attributes.set(Tag.enumSize, enumBytes === 1 ? 1 : 2);
  return attributes;
}

/** In the order of the section, without those that have the default value. */
export function statedAttributes(attributes: BuildAttributes): [number, number | string][] {
  const rank = (tag: number): number => (tag === Tag.conformance ? -1 : tag);
  return [...attributes].filter(([, value]) => value !== 0).sort(([left], [right]) => rank(left) - rank(right));
}

/** The contents of `.ARM.attributes`. */
export function encodeAttributes(attributes: BuildAttributes): Uint8Array {
  const number = (value: number): number[] => encodeLeb128(BigInt(value), false);
  const body = statedAttributes(attributes).flatMap(([tag, value]) => [
    ...number(tag),
    ...(typeof value === "string" ? Buffer.from(`${value}\0`) : number(value)),
  ]);
  const bytes = Buffer.concat([Buffer.from("A\0\0\0\0aeabi\0\x01\0\0\0\0"), Buffer.from(body)]);
  bytes.writeUInt32LE(bytes.length - 1, 1);
  bytes.writeUInt32LE(body.length + 5, 12);
  return bytes;
}
