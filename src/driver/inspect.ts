/** `thimble inspect` for the library. */
import { assemblyOf } from "../report/inspect/assembly.js";
import { inspectAll, type Subject, type View } from "../report/inspect/inspect-object.js";
import { collect, type Inspection } from "../report/inspect/inspection.js";
import { formatListing } from "../report/inspect/listing.js";
import { type BinaryOptions, binarySubjects } from "./inspect-binary.js";
import { instructionSubject, textSubjects } from "./inspect-source.js";
import type { CompileOptions, TextInput } from "./options.js";

/** IR or assembly; an ELF file, an archive or, if named `.bin`, a raw image; or one instruction as text or hexadecimal. */
export type InspectInput =
  TextInput | { readonly name: string; readonly bytes: Uint8Array } | { readonly instruction: string };

export interface InspectOptions extends CompileOptions, BinaryOptions, View {}

function subjectsOf(input: InspectInput, options: InspectOptions): Subject[] {
  if ("instruction" in input) return [instructionSubject(input.instruction, options)];
  if ("bytes" in input) return binarySubjects(input.name, input.bytes, options);
  return textSubjects([{ ...input, text: input.text.replace(/^\ufeff/, "") }], options);
}

/** What `thimble inspect --json` prints. */
export function inspect(input: InspectInput, options: InspectOptions = {}): Inspection {
  return collect(inspectAll(subjectsOf(input, options), options));
}

/** What `thimble inspect` prints, or with `assembly` what `thimble inspect --assembly` does. */
export function listing(input: InspectInput, options: InspectOptions & { readonly assembly?: boolean } = {}): string {
  const subjects = subjectsOf(input, options);
  return options.assembly ? assemblyOf(subjects) : formatListing(inspectAll(subjects, options));
}
