/**
 * A whole program can reach the back end in several ways: as the files that clang made, or through LLVM's link-time
 * optimiser, which usually shrinks a program and sometimes bloats it. The more effort, the more of them are tried.
 */

import { entryPoints } from "../image/runtime.js";
import { internalize } from "../ir/internalize.js";
import { isDefinition, namesInAssembly } from "../ir/references.js";
import type { Effort } from "../opt/pass.js";
import { InputError } from "../support/errors.js";
import { boardDefaults } from "./build.js";
import { isIr } from "./compile.js";
import { openModule } from "./optimize.js";
import type { BuildOptions, Input, TextInput } from "./options.js";

const llvmLevels: Readonly<Record<Effort, readonly number[]>> = { quick: [], normal: [2], max: [2, 1] };

/** Each is the whole of the IR. The first is `inputs` itself. */
export async function programVariants(
  inputs: readonly TextInput[],
  exports: Iterable<string>,
  effort: Effort,
  jobs: number,
): Promise<(readonly TextInput[])[]> {
  if (llvmLevels[effort].length === 0) return [inputs];
  const { matchingLld, optimizeWithLlvm } = await import("./llvm-optimizer.js");
  const lld = matchingLld();
  const optimized = lld ? await optimizeWithLlvm(lld, inputs, exports, llvmLevels[effort], jobs) : [];
  return [inputs, ...optimized.map((input) => [input])];
}

/**
 * For sources that are a whole program. LLVM would inline across named sections and rename what assembly text names,
 * so programs with those, or with inputs that are not IR, have one variant.
 */
export async function sourceVariants(
  inputs: readonly Input[],
  options: BuildOptions,
  jobs: number,
): Promise<(readonly Input[])[]> {
  const board = options.format === "object" || options.format === "assembly" ? undefined : options.board;
  if (!inputs.every(isIr) || !(options.exports || board)) return [inputs];
  const { module } = openModule(inputs, { ...boardDefaults(options.board), ...options });
  const globals = [...module.globals.values()].filter(({ linkage }) => linkage !== "appending");
  const named = namesInAssembly(module);
  if (module.assembly || globals.some(({ section, name }) => section !== null || named.has(name))) return [inputs];
  internalize(module, [...(options.exports ?? []), ...(board ? entryPoints(board, module) : [])]);
  const exports = globals.filter((global) => isDefinition(global) && !global.isLocal).map(({ name }) => name);
  return programVariants(inputs, exports, options.effort ?? "normal", jobs);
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
