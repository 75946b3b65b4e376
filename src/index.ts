/** thimble as a library. Everything here works in memory, and starts no other program. */
import { build } from "./driver/build.js";
import { flashBytes } from "./driver/compile.js";
import { optimizeToText } from "./driver/optimize.js";
import type { BuildOptions, CompileOptions, TextInput } from "./driver/options.js";
import { type PassStatistics, passStatistics } from "./driver/statistics.js";
import { compileByPlan, summarize, type ThinCompileOptions } from "./driver/thin.js";
import { writeElf } from "./elf/write.js";
import { type BoardDescription, builtInBoard, makeBoard } from "./image/board.js";
import { UsageError } from "./support/errors.js";
import type { Target } from "./target/target.js";
import { type LinkOptions, linkSummaries, readUnits } from "./thin/link.js";
import { planFormat } from "./thin/plan.js";
import { summaryFormat } from "./thin/summary.js";

export { type InspectInput, type InspectOptions, inspect, listing } from "./driver/inspect.js";
export type { Format } from "./driver/options.js";
export { type SizeInput, size, sizeCheck, sizeDiff, sizePage, sizeUpdate, stackDepth } from "./driver/size.js";
export type { Effort } from "./opt/pass.js";
export type { Inspection, Line } from "./report/inspect/inspection.js";
export type { Limits, SizeCheck } from "./report/size/check.js";
export type { Change, SizeDiff } from "./report/size/diff.js";
export type { SizeReport, SymbolSize } from "./report/size/report.js";
export type { StackDepth } from "./report/stack/depths.js";
export { InputError, InternalError, type Place, UsageError } from "./support/errors.js";
export type { FloatAbi } from "./target/target.js";
export type {
  BoardDescription,
  LinkOptions as ThinLinkOptions,
  PassStatistics,
  Target,
  TextInput as Input,
  ThinCompileOptions,
};

export interface Options extends Omit<BuildOptions, "board" | "defaultTarget"> {
  /** A built-in board's name, or a memory map. */
  readonly board?: string | BoardDescription;
}

export interface Result {
  /** The bytes of the file that `format` asks for. */
  readonly output: Uint8Array;
  /** Code, constants and the first values of variables; in an image, start-up code too. */
  readonly flashBytes: number;
  readonly target: Target;
  /** Without `savedBytes`: compile again with `disable` to find those. */
  readonly passes: readonly PassStatistics[];
}

function inputsOf(input: string | readonly TextInput[]): readonly TextInput[] {
  const inputs = typeof input === "string" ? [{ name: "<input>", text: input }] : input;
  return inputs.map((each) => ({ ...each, text: each.text.replace(/^\ufeff/, "") }));
}

/**
 * `thimble compile`. A string is one module of IR.
 * @throws InputError, or an AggregateError of them from assembly; UsageError for bad options.
 */
export function compile(input: string | readonly TextInput[], options: Options = {}): Result {
  const { board: wanted } = options;
  const board = typeof wanted === "string" ? builtInBoard(wanted) : wanted && makeBoard("<board>", wanted);
  const { compilation, image, output } = build(inputsOf(input), { ...options, board });
  const size = image?.flash.length ?? flashBytes(compilation.object);
  return { output, flashBytes: size, target: compilation.target, passes: passStatistics(compilation.accounts) };
}

/** `thimble as`: an object file from assembly text. */
export function assemble(text: string, options: Pick<Options, "cpu" | "fpu" | "floatAbi">): Uint8Array {
  return compile([{ name: "<input>", text, language: "assembly" }], options).output;
}

/** `thimble opt`: LLVM IR after the named passes, or after those that `compile` runs. */
export function optimize(
  input: string | readonly TextInput[],
  options: CompileOptions & { readonly passes?: readonly string[] } = {},
): string {
  return optimizeToText(inputsOf(input), options, options.passes);
}

/** `thimble thin summarize`: the text of a module's summary. Plans will call the module's IR by `input.name`. */
export function thinSummarize(input: TextInput, options: Pick<Options, "cpu" | "fpu" | "floatAbi"> = {}): string {
  return summaryFormat.write(summarize(input, input.name, options));
}

export interface ThinPlan extends TextInput {
  /** The names of the other modules' IR that `thinCompile` needs with this plan. */
  readonly imports: readonly string[];
}

/** `thimble thin link`: a plan for each summary, in the same order. */
export function thinLink(summaries: readonly TextInput[], options: LinkOptions = {}): ThinPlan[] {
  return linkSummaries(readUnits(summaries), options).map((plan) => ({
    name: `${plan.module}.plan`,
    text: planFormat.write(plan),
    imports: plan.imports.map(({ path }) => path),
  }));
}

/** `thimble thin compile`. `modules` has at least the IR that the plan imports from. */
export function thinCompile(
  input: TextInput,
  planFile: TextInput,
  modules: readonly TextInput[],
  options: ThinCompileOptions = {},
): Result {
  const plan = planFormat.read(planFile.text, planFile.name);
  const byName = new Map(modules.map((module) => [module.name, module]));
  const imported = plan.imports.map(({ path }) => {
    const module = byName.get(path);
    if (!module) throw new UsageError(`'${planFile.name}' imports from '${path}', which is not among the modules`);
    return module;
  });
  const { object, target, accounts } = compileByPlan(input, plan, imported, options);
  return { output: writeElf(object), flashBytes: flashBytes(object), target, passes: passStatistics(accounts) };
}
