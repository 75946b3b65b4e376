/** The summary format: all that the thin link knows of a module. docs/thin.md describes each field. */
import * as schema from "valibot";
import type { Fingerprint } from "../opt/similar/fingerprint.js";
import { count, Format, names, targetRequest } from "./document.js";

const hash = schema.pipe(schema.number(), schema.safeInteger());

const shape = schema.object({
  /** Of block count, convention, varargs, and parameter and result types. */
  signature: hash,
  /** Of that and every instruction, without the constants that a parameter could replace. */
  structure: hash,
  /** Of each of those constants. */
  constants: schema.array(hash),
  /** The fingerprint's frequencies with commas between them and zeros left out, and its sketch. */
  frequencies: schema.pipe(schema.string(), schema.regex(/^[\d,]*$/)),
  sketch: schema.array(hash),
  /** Of the attributes that say which instructions it may use. */
  processor: hash,
  /** An estimate of the literals and outlined code that it shares with the rest of its module. */
  sharedBytes: count,
});

const definition = schema.object({
  name: schema.string(),
  kind: schema.picklist(["function", "variable", "alias"]),
  /** "once" is `linkonce_odr`, "kept-once" is `weak_odr`, and "copy" is `available_externally`. */
  linkage: schema.picklist(["local", "strong", "once", "kept-once", "weak", "copy"]),
  /** What a plan must leave alone: nothing; its module; that and its linkage; or its very existence too. */
  fixes: schema.picklist(["nothing", "module", "linkage", "all"]),
  bytes: count,
  /** Each is a name, how often it is called, and how often it is mentioned in any other way. */
  references: schema.array(schema.strictTuple([schema.string(), count, count])),
  traits: schema.array(schema.picklist(["idle-address", "hot", "tiny", "always-inline"])),
  /** Of all that an import of it brings. Only if it may move. */
  digest: schema.optional(schema.string()),
  /** Only if it may be merged. */
  shape: schema.optional(shape),
});

const summary = schema.object({
  /** The IR's file, relative to the summary's folder. */
  path: schema.string(),
  /** Its `source_filename`. */
  sourceName: schema.string(),
  digest: schema.string(),
  target: targetRequest,
  /** Code moves only between modules that agree in this. */
  settings: schema.string(),
  thunkBytes: count,
  /** Every word of its assembly text that could name a symbol of another module. */
  assemblyNames: names,
  /** The intrinsics that it declares, some of which become calls of run-time helpers. */
  intrinsics: names,
  definitions: schema.array(definition),
});

export type Shape = schema.InferOutput<typeof shape>;
export type DefinitionSummary = schema.InferOutput<typeof definition>;
export type Summary = schema.InferOutput<typeof summary>;

export const summaryFormat = new Format<Summary>("summary", 1, "summarize", summary);

export function packFingerprint({ frequencies, sketch }: Fingerprint): Pick<Shape, "frequencies" | "sketch"> {
  return { frequencies: Array.from(frequencies, (bytes) => bytes || "").join(), sketch: [...sketch] };
}

export function unpackFingerprint({ frequencies: text, sketch }: Shape): Fingerprint {
  const frequencies = text.split(",").map(Number);
  return { bytes: frequencies.reduce((total, bytes) => total + bytes), frequencies, sketch };
}
