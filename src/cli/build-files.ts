/** What the commands that compile do with their operands. */
import { availableParallelism } from "node:os";
import { type Build, boardDefaults, build } from "../driver/build.js";
import { type Compilation, flashBytes } from "../driver/compile.js";
import type { BuildOptions, Format, Input } from "../driver/options.js";
import { checkPassOptions } from "../driver/pass-names.js";
import { readInputs, sourceLanguage } from "../driver/read-inputs.js";
import { smallestBuild } from "../driver/search.js";
import { formatStatistics, type PassStatistics, passStatistics } from "../driver/statistics.js";
import { sourceVariants } from "../driver/variants.js";
import { UsageError } from "../support/errors.js";
import { readBytes } from "../support/files.js";
import { boardOf } from "./board-option.js";
import { type CompileFlags, compileOptionsOf, type Operands } from "./compile-options.js";
import { rememberSource } from "./diagnostics.js";

export async function loadInputs(
  { paths, clangFlags }: Operands,
  flags: CompileFlags,
  read = readBytes,
): Promise<Input[]> {
  if (paths.length === 0) throw new UsageError("no input files before '--'");
  checkPassOptions(flags);
  const { defaultTarget } = boardDefaults(boardOf(flags));
  const { cpu = defaultTarget?.cpu, fpu, jobs = availableParallelism() } = flags;
  const floatAbi = flags.floatAbi ?? (cpu === defaultTarget?.cpu ? defaultTarget?.floatAbi : undefined);
  const inputs = await readInputs(paths, { cpu, fpu, floatAbi, clangFlags, jobs, read });
  for (const input of inputs) if (input.language !== "object") rememberSource(input.name, input.text);
  return inputs;
}

function statisticsOf(
  inputs: readonly Input[],
  options: BuildOptions,
  compilation: Compilation,
  withSavings: boolean,
): PassStatistics[] {
  const without = (name: string): Compilation => {
    const disable = [...(options.disable ?? []), name];
    const force = options.force?.filter((forced) => forced !== name);
    // The larger program might not fit the board.
    const board = options.board && { ...options.board, flash: { ...options.board.flash, sizeBytes: Infinity } };
    return build(inputs, { ...options, board, disable, force, verify: false, log: undefined }).compilation;
  };
  const bytes = flashBytes(compilation.object);
  return passStatistics(
    compilation.accounts,
    withSavings ? (name) => flashBytes(without(name).object) - bytes : undefined,
  );
}

function reportStatistics(passes: readonly PassStatistics[], bytes: number, flags: CompileFlags): void {
  process.stderr.write(
    flags.json ? `${JSON.stringify({ flashBytes: bytes, passes }, null, 2)}\n` : formatStatistics(passes, bytes),
  );
}

export interface FileBuild extends Build {
  /** Savings take a compile for each optional pass. */
  statistics(withSavings: boolean): PassStatistics[];
}

export async function buildFiles(
  operands: Operands,
  flags: CompileFlags,
  format?: Format,
  read = readBytes,
): Promise<FileBuild> {
  const options = { ...compileOptionsOf(flags), board: boardOf(flags), format };
  const loaded = await loadInputs(operands, flags, read);
  const isFromSources = operands.paths.every((path) => sourceLanguage(path) !== null);
  const { jobs = availableParallelism() } = flags;
  const translate = (more: readonly string[]): Promise<Input[]> =>
    loadInputs({ ...operands, clangFlags: [...operands.clangFlags, ...more] }, flags);
  const variants = isFromSources ? await sourceVariants(loaded, translate, options, jobs) : [loaded];
  const { result, ...chosen } = await smallestBuild(variants, options, jobs);
  const statistics = (withSavings: boolean): PassStatistics[] =>
    statisticsOf(chosen.inputs, chosen.options, result.compilation, withSavings);
  if (flags.stats || flags.timePasses)
    reportStatistics(statistics(flags.stats === true), flashBytes(result.compilation.object), flags);
  return { ...result, statistics };
}
