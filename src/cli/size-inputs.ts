/** Reads or compiles the operands of the size commands, and measures them. */
import { binarySubjects, isBinaryInput } from "../driver/inspect-binary.js";
import type { PassStatistics } from "../driver/statistics.js";
import { type Measurement, measure } from "../report/size/measure.js";
import { displayName, readBytes } from "../support/files.js";
import type { CompileFlags, Operands } from "./compile-options.js";

export interface MeasuredInput {
  readonly measurement: Measurement;
  /** Compiles again once for each pass. Empty for a file that was compiled already. */
  savings(): PassStatistics[];
}

const SOURCE = /\.(ll|bc|s|sx|c|i|cc|cpp|cxx|c\+\+|ii)$|^-$/i;

async function compiled(
  name: string,
  operands: Operands,
  flags: CompileFlags,
  read: typeof readBytes,
): Promise<MeasuredInput> {
  const { buildFiles } = await import("./build-files.js");
  const { output, statistics } = await buildFiles(operands, flags, undefined, read);
  return { measurement: measure(name, binarySubjects(name, output, {})), savings: () => statistics(true) };
}

export interface InputOptions {
  /** Whether sources, with any objects beside them, make one program. */
  readonly joinsSources: boolean;
  readonly nameOf?: (path: string) => string;
}

export async function measureInputs(
  { paths, clangFlags }: Operands,
  flags: CompileFlags,
  { joinsSources, nameOf = displayName }: InputOptions,
): Promise<MeasuredInput[]> {
  const contents = new Map(paths.map((path) => [path, readBytes(path)]));
  const read = (path: string): Buffer => contents.get(path) ?? readBytes(path);
  const isSource = (path: string): boolean => SOURCE.test(path) && !isBinaryInput(path, read(path));
  const inputs: MeasuredInput[] = [];
  for (const group of joinsSources && paths.some(isSource) ? [paths] : paths.map((path) => [path])) {
    const name = group.map(nameOf).join(" + ");
    if (group.some(isSource)) inputs.push(await compiled(name, { paths: group, clangFlags }, flags, read));
    else {
      const subjects = binarySubjects(displayName(group[0]), read(group[0]), flags);
      inputs.push({ measurement: measure(name, subjects), savings: () => [] });
    }
  }
  return inputs;
}
