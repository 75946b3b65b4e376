/** What `thimble inspect` does with its operands. */
import { type BinaryOptions, binarySubjects, hexadecimalSubject } from "../driver/inspect-binary.js";
import { assemblyOf } from "../report/inspect/assembly.js";
import { inspectAll, type Subject } from "../report/inspect/inspect-object.js";
import { collect } from "../report/inspect/inspection.js";
import { formatListing } from "../report/inspect/listing.js";
import { UsageError } from "../support/errors.js";
import { displayName, readBytes } from "../support/files.js";

export interface InspectFlags extends BinaryOptions {
  readonly instruction?: string;
  readonly function?: string;
  readonly fields?: boolean;
  readonly json?: boolean;
  readonly assembly?: boolean;
}

async function subjectsOf(paths: readonly string[], flags: InspectFlags): Promise<Subject[]> {
  if ((flags.instruction === undefined) === (paths.length === 0)) throw new UsageError("give either files or -e");
  const subject = flags.instruction === undefined ? null : hexadecimalSubject(flags.instruction, flags);
  if (subject) return [subject];
  return paths.flatMap((path) => binarySubjects(displayName(path), readBytes(path), flags));
}

export async function inspectFiles(paths: readonly string[], flags: InspectFlags): Promise<string> {
  const subjects = await subjectsOf(paths, flags);
  if (flags.assembly) {
    if (subjects.length !== 1)
      throw new UsageError(`--assembly lists one object, and the input has ${subjects.length}`);
    return assemblyOf(subjects[0]);
  }
  const objects = inspectAll(subjects, {
    functionName: flags.function,
    fields: flags.fields || flags.instruction !== undefined,
  });
  if (flags.json) return `${JSON.stringify(collect(objects))}\n`;
  return formatListing(objects, { colour: process.stdout.isTTY && process.stdout.hasColors() });
}
