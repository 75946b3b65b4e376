/**
 * A whole program can reach the back end in several ways: as the files that clang made, or through LLVM's link-time
 * optimiser, which usually shrinks a program and sometimes bloats it. The more effort, the more of them are tried.
 */
import type { Effort } from "../opt/pass.js";
import { matchingLld, optimizeWithLlvm } from "./llvm-optimizer.js";
import type { TextInput } from "./options.js";

const llvmLevels: Readonly<Record<Effort, readonly number[]>> = { quick: [], normal: [2], max: [2, 1] };

/** Each is the whole of the IR. The first is `inputs` itself. */
export async function programVariants(
  inputs: readonly TextInput[],
  exports: Iterable<string>,
  effort: Effort,
  jobs: number,
): Promise<(readonly TextInput[])[]> {
  const lld = llvmLevels[effort].length > 0 ? matchingLld() : null;
  const optimized = lld ? await optimizeWithLlvm(lld, inputs, exports, llvmLevels[effort], jobs) : [];
  return [inputs, ...optimized.map((input) => [input])];
}

/** The first of the smallest. */
export function smallest<T>(candidates: readonly T[], sizeOf: (candidate: T) => number): T {
  return candidates.reduce((best, candidate) => (sizeOf(candidate) < sizeOf(best) ? candidate : best));
}
