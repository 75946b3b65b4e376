/** The size of one way to build a program. It runs in the main thread or, through score-worker.ts, in another. */
import { InputError, UsageError } from "../support/errors.js";
import { type Build, build } from "./build.js";
import { compileInputs, flashBytes } from "./compile.js";
import type { BuildOptions, Input } from "./options.js";

/** Plain data, so that it can cross to a thread. */
export interface Attempt {
  readonly inputs: readonly Input[];
  readonly options: BuildOptions;
  /** Further exports, which need not exist. */
  readonly entryPoints?: readonly string[];
}

export function builtBytes({ image, compilation }: Build): number {
  return image?.flash.length ?? flashBytes(compilation.object);
}

/** Infinity if it is refused, as one that overflows the flash is. */
export function score({ inputs, options, entryPoints }: Attempt): number {
  try {
    if (entryPoints) return flashBytes(compileInputs(inputs, options, () => entryPoints).object);
    return builtBytes(build(inputs, options));
  } catch (error) {
    if (error instanceof InputError || error instanceof UsageError || error instanceof AggregateError) return Infinity;
    throw error;
  }
}
