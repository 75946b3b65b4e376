/** What the commands that compile do with their operands. */
import { availableParallelism } from "node:os";
import { type Build, boardDefaults, build } from "../driver/build.js";
import { type Compilation, flashBytes } from "../driver/compile.js";
import type { BuildOptions, Format, Input } from "../driver/options.js";
import { checkPassOptions } from "../driver/pass-names.js";
import { readInputs, sourceLanguage } from "../driver/read-inputs.js";
import { smallestBuild } from "../driver/search.js";
import { formatStatistics, passStatistics } from "../driver/statistics.js";
import { sourceVariants } from "../driver/variants.js";
import { type Board, builtInBoard, parseBoard } from "../image/board.js";
import { UsageError } from "../support/errors.js";
import { readBytes, readText } from "../support/files.js";
import { type CompileFlags, compileOptionsOf, type Operands } from "./compile-options.js";
import { rememberSource } from "./diagnostics.js";

export function boardOf({ board }: CompileFlags): Board | undefined {
  if (board === undefined) return undefined;
  return /\.json$|[\\/]/i.test(board) ? parseBoard(board, readText(board)) : builtInBoard(board);
}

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

function reportStatistics(
  inputs: readonly Input[],
  options: BuildOptions,
  compilation: Compilation,
  flags: CompileFlags,
): void {
  const without = (name: string): Compilation => {
    const disable = [...(options.disable ?? []), name];
    const force = options.force?.filter((forced) => forced !== name);
    // The larger program might not fit the board.
    const board = options.board && { ...options.board, flash: { ...options.board.flash, sizeBytes: Infinity } };
    return build(inputs, { ...options, board, disable, force, verify: false, log: undefined }).compilation;
  };
  const bytes = flashBytes(compilation.object);
  const passes = passStatistics(
    compilation.accounts,
    flags.stats ? (name) => flashBytes(without(name).object) - bytes : undefined,
  );
  process.stderr.write(
    flags.json ? `${JSON.stringify({ flashBytes: bytes, passes }, null, 2)}\n` : formatStatistics(passes, bytes),
  );
}

export async function buildFiles(operands: Operands, flags: CompileFlags, format?: Format): Promise<Build> {
  const options = { ...compileOptionsOf(flags), board: boardOf(flags), format };
  const loaded = await loadInputs(operands, flags);
  const isFromSources = operands.paths.every((path) => sourceLanguage(path) !== null);
  const { jobs = availableParallelism() } = flags;
  const translate = (more: readonly string[]): Promise<Input[]> =>
    loadInputs({ ...operands, clangFlags: [...operands.clangFlags, ...more] }, flags);
  const variants = isFromSources ? await sourceVariants(loaded, translate, options, jobs) : [loaded];
  const { result, ...chosen } = await smallestBuild(variants, options, jobs);
  if (flags.stats || flags.timePasses) reportStatistics(chosen.inputs, chosen.options, result.compilation, flags);
  return result;
}
