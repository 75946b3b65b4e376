/**
 * A program can reach the back end in several ways: as the files that clang made, or through LLVM's link-time optimiser,
 * which usually shrinks a program and sometimes bloats it; and with or without LLVM's passes that trade bytes for time.
 */
import { entryPoints } from "../image/runtime.js";
import { internalize } from "../ir/internalize.js";
import type { Module } from "../ir/module.js";
import { isDefinition, namesInAssembly } from "../ir/references.js";
import type { Effort } from "../opt/pass.js";
import { InputError } from "../support/errors.js";
import { boardDefaults } from "./build.js";
import { isIr } from "./compile.js";
import { openModule } from "./optimize.js";
import type { BuildOptions, Input, TextInput } from "./options.js";

/** They lengthen live ranges or copy code, and the back end does what part of their work saves bytes. */
const LEAN_FLAGS = ["-mllvm", "-opt-disable=licm,indvars,reassociate,slp-vectorizer,loop-unroll-full,loop-unroll"];
/** The first release that has `-opt-disable`. */
const LEAN_CLANG_VERSION = 22;

/** Each is the whole of the IR. The first is `inputs` itself. */
export async function programVariants(
  inputs: readonly TextInput[],
  exports: Iterable<string>,
  effort: Effort,
  jobs: number,
  llvmFlags: readonly string[] = [],
): Promise<(readonly TextInput[])[]> {
  if (effort === "quick") return [inputs];
  const { matchingLld, optimizeWithLlvm } = await import("./llvm-optimizer.js");
  const lld = matchingLld();
  return lld ? [inputs, [await optimizeWithLlvm(lld, inputs, exports, llvmFlags, jobs)]] : [inputs];
}

/**
 * What the link-time optimiser must keep; null if this is no whole program. LLVM would inline across named sections and
 * rename what assembly text names, so programs with those do not go through it either.
 */
function linkTimeExports(module: Module, options: BuildOptions): string[] | null {
  const board = options.format === "object" || options.format === "assembly" ? undefined : options.board;
  if (!options.exports && !board) return null;
  const globals = [...module.globals.values()].filter(({ linkage }) => linkage !== "appending");
  const named = namesInAssembly(module);
  if (module.assembly || globals.some(({ section, name }) => section !== null || named.has(name))) return null;
  internalize(module, [...(options.exports ?? []), ...(board ? entryPoints(board, module) : [])]);
  return globals.filter((global) => isDefinition(global) && !global.isLocal).map(({ name }) => name);
}

async function mayBeLean(module: Module): Promise<boolean> {
  const isForSize = module.functions().every((each) => each.hasAttribute("optsize") && !each.hasAttribute("hot"));
  return isForSize && (await (await import("./clang.js")).clangVersion()) >= LEAN_CLANG_VERSION;
}

/**
 * For inputs that all came from sources, which `translate` compiles again with more flags. Below `--effort max` there
 * is one variant: the one that is most often the smallest.
 */
export async function sourceVariants(
  inputs: readonly Input[],
  translate: (flags: readonly string[]) => Promise<readonly Input[]>,
  options: BuildOptions,
  jobs: number,
): Promise<(readonly Input[])[]> {
  const { effort = "normal" } = options;
  if (effort === "quick" || (effort === "normal" && !options.exports && !options.board)) return [inputs];
  const { module } = openModule(inputs.filter(isIr), { ...boardDefaults(options.board), ...options });
  const exports = linkTimeExports(module, options);
  if (exports === null && effort === "normal") return [inputs];
  const flagSets = (await mayBeLean(module)) ? [LEAN_FLAGS, []] : [[]];
  const variants: (readonly Input[])[] = [];
  for (const flags of effort === "max" ? flagSets : flagSets.slice(0, 1)) {
    // The first translation has shown the warnings.
    const files = (flags.length > 0 ? await translate([...flags, "-w"]) : inputs).filter(isIr);
    variants.push(...(exports ? await programVariants(files, exports, effort, jobs, flags) : [files]).reverse());
  }
  return effort === "max" ? variants : variants.slice(0, 1);
}

/** The first of the smallest results. A variant may be refused, as one that overflows the flash is, if another is not. */
export function smallestOf<Variant, Result>(
  variants: readonly Variant[],
  compile: (variant: Variant) => Result,
  sizeOf: (result: Result) => number,
): Result {
  let best: Result | undefined;
  let refusal: unknown;
  for (const variant of variants) {
    try {
      const result = compile(variant);
      if (best === undefined || sizeOf(result) < sizeOf(best)) best = result;
    } catch (error) {
      if (!(error instanceof InputError || error instanceof AggregateError)) throw error;
      refusal ??= error;
    }
  }
  if (best === undefined) throw refusal;
  return best;
}
