/** What `thimble inspect` does with its operands. */
import { type BinaryOptions, binarySubjects, hexadecimalSubject, isBinaryInput } from "../driver/inspect-binary.js";
import { assemblyOf } from "../report/inspect/assembly.js";
import { inspectAll, type Subject } from "../report/inspect/inspect-object.js";
import { collect } from "../report/inspect/inspection.js";
import { writeListing } from "../report/inspect/listing.js";
import { present, UsageError } from "../support/errors.js";
import { displayName, readBytes, writeOutput } from "../support/files.js";
import { type CompileFlags, compileOptionsOf, type Operands } from "./compile-options.js";
import { rememberSource } from "./diagnostics.js";

export interface InspectFlags extends CompileFlags, BinaryOptions {
  readonly instruction?: string;
  readonly function?: string;
  readonly fields?: boolean;
  readonly assembly?: boolean;
}

/** Binary input needs neither the compiler nor the assembler, and should not wait for them. */
const loadSourceInspector = (): Promise<typeof import("../driver/inspect-source.js")> =>
  import("../driver/inspect-source.js");

async function loneSubject(text: string, flags: InspectFlags): Promise<Subject> {
  const { instructionSubject, LONE_INSTRUCTION } = await loadSourceInspector();
  rememberSource(LONE_INSTRUCTION, text);
  return instructionSubject(text, flags);
}

async function fileSubjects({ paths, clangFlags }: Operands, flags: InspectFlags): Promise<Subject[]> {
  const contents = new Map(paths.map((path) => [path, readBytes(path)]));
  const read = (path: string): Buffer => present(contents.get(path));
  const isBinary = (path: string): boolean => isBinaryInput(path, read(path));
  const binaries = paths.filter(isBinary).flatMap((path) => binarySubjects(displayName(path), read(path), flags));
  if (paths.every(isBinary)) return binaries;
  const { loadInputs } = await import("./build-files.js");
  const { textSubjects } = await loadSourceInspector();
  const inputs = await loadInputs({ paths: paths.filter((path) => !isBinary(path)), clangFlags }, flags, read);
  return [
    ...textSubjects(
      inputs.filter((input) => input.language !== "object"),
      compileOptionsOf(flags),
    ),
    ...binaries,
  ];
}

export async function inspectFiles(operands: Operands, flags: InspectFlags): Promise<void> {
  const write = (text: string): void => writeOutput("-", text);
  const { instruction } = flags;
  if ((instruction === undefined) === (operands.paths.length === 0)) throw new UsageError("give either files or -e");
  const subjects =
    instruction === undefined
      ? await fileSubjects(operands, flags)
      : [hexadecimalSubject(instruction, flags) ?? (await loneSubject(instruction, flags))];
  if (flags.assembly) return write(assemblyOf(subjects));
  const objects = inspectAll(subjects, {
    functionName: flags.function,
    fields: flags.fields || instruction !== undefined,
  });
  if (flags.json) return write(`${JSON.stringify(collect(objects))}\n`);
  writeListing(objects, process.stdout.isTTY === true && process.stdout.hasColors(), write);
}
