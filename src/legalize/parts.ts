/** Converts between scalars and the parts in which a call passes them. */
import type { Attributes, Instruction, Prototype, Value } from "../ir/instruction.js";
import type { Location, Signature } from "../ir/legal.js";
import { floatType, i32, type Type } from "../ir/types.js";
import { D0, S0 } from "../target/registers.js";
import type { Emitter } from "./emitter.js";
import { isScalarType, leavesOf } from "./leaves.js";
import { enterFpu, fpuValueOf, Scalar, Upper, wordCount, wordsOf } from "./scalar.js";

/** The extension that `zeroext` or `signext` promises. */
export function promisedUpper(attributes: Attributes | undefined): number {
  if (attributes === undefined || attributes.size === 0) return Upper.garbage;
  return attributes.has("zeroext") ? Upper.zeros : attributes.has("signext") ? Upper.sign : Upper.garbage;
}

/** Appends the leaves' parts, each in the type that its location takes. */
export function appendParts(
  emitter: Emitter,
  parts: Value[],
  locations: readonly Location[],
  leaves: readonly Scalar[],
  upper: number,
): void {
  for (let at = 0; at < leaves.length; at++) {
    const leaf = leaves[at];
    const location = locations[parts.length];
    if (location >= D0 || (location >= S0 && leaf.type === floatType)) parts.push(fpuValueOf(emitter, leaf));
    else {
      const words = wordsOf(emitter, leaf, upper);
      for (let word = 0; word < words.length; word++)
        parts.push(location >= S0 ? enterFpu(emitter, [words[word]]) : words[word]);
    }
  }
}

/** The leaves of a value that arrived in these parts. */
export function takeLeaves(emitter: Emitter, parts: readonly Value[], type: Type, upper: number): Scalar[] {
  if (isScalarType(type) && parts.length === wordCount(type) && parts[0].type === i32)
    return [new Scalar(type, parts, upper)];
  let position = 0;
  return leavesOf(type).map((leaf) => {
    const { type: arrived } = parts[position];
    const own = parts.slice(position, position + (arrived === leaf.type ? 1 : wordCount(leaf.type)));
    position += own.length;
    const isUsable = arrived === i32 || arrived === leaf.type;
    return new Scalar(leaf.type, isUsable ? own : own.map((single) => emitter.emit("bitcast", i32, [single])), upper);
  });
}

export function emitCall(
  emitter: Emitter,
  callee: Value,
  { prototype, signature }: { readonly prototype: Prototype; readonly signature: Signature },
  parts: readonly Value[],
  flags: number,
): Instruction {
  const call = emitter.call(callee, prototype, parts, signature);
  call.flags = flags;
  return call;
}
