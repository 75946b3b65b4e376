/** The size of one way to build a program. It runs in the main thread or, through score-worker.ts, in another. */
import { InputError, UsageError } from "../support/errors.js";
import { type Build, build } from "./build.js";
import { flashBytes } from "./compile.js";
import type { BuildOptions, Input } from "./options.js";

/** Plain data, so that it can cross to a thread. */
export interface Attempt {
  readonly inputs: readonly Input[];
  readonly options: BuildOptions;
}

export interface Score {
  /** Infinity if the build is refused, as one that overflows the flash is. */
  readonly bytes: number;
  /** The passes that changed something. */
  readonly fired: readonly string[];
}

export function builtBytes({ image, compilation }: Build): number {
  return image?.flash.length ?? flashBytes(compilation.object);
}

export function score({ inputs, options }: Attempt): Score {
  try {
    const result = build(inputs, options);
    const fired = [...result.compilation.accounts].flatMap(([name, account]) => (account.fired > 0 ? [name] : []));
    return { bytes: builtBytes(result), fired };
  } catch (error) {
    if (!(error instanceof InputError || error instanceof UsageError || error instanceof AggregateError)) throw error;
    return { bytes: Infinity, fired: [] };
  }
}
