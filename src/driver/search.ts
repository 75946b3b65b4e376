/**
 * Search over whole builds. What a front-end pipeline or a pass is worth shows only in the final size, after sharing, so
 * `--effort max` builds the program in each way at normal effort and spends the full effort on the smallest. Ties go to
 * the earlier attempt, so the result is the same for any number of jobs.
 */
import { packagePath } from "../support/package-files.js";
import type { Input } from "./options.js";
import { type Attempt, score } from "./score.js";

/** Passes that judge an edit by one function's size, and so can spoil a repeat that would have been shared later. */
const doubtedPasses = ["inline", "merge-functions", "fuse-branches", "extract", "reroll", "predicate", "anchors"];

class Scorer {
  private pool: ReturnType<typeof import("workerpool").pool> | null = null;
  private doneCount = 0;

  constructor(
    private readonly jobs: number,
    private readonly plannedCount: number,
  ) {}

  async scoreAll(attempts: readonly Attempt[]): Promise<number[]> {
    if (this.jobs > 1 && attempts.length > 1) {
      const { default: workerpool } = await import("workerpool");
      const script = packagePath("dist/src/driver/score-worker.js");
      this.pool ??= workerpool.pool(script, { maxWorkers: this.jobs, workerType: "thread" });
    }
    this.showProgress();
    return Promise.all(attempts.map((attempt) => this.scoreOne(attempt)));
  }

  async close(): Promise<void> {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
    await this.pool?.terminate(true);
  }

  private async scoreOne({ options, ...rest }: Attempt): Promise<number> {
    const quiet = { verify: false, log: undefined, bisect: undefined, printAfter: undefined };
    const attempt: Attempt = { ...rest, options: { ...options, ...quiet, effort: "normal" } };
    const bytes: number = this.pool ? await this.pool.exec("score", [attempt]) : score(attempt);
    this.doneCount++;
    this.showProgress();
    return bytes;
  }

  private showProgress(): void {
    if (process.stderr.isTTY) process.stderr.write(`\rthimble: tried ${this.doneCount} of ${this.plannedCount} builds`);
  }
}

function withDisabled(attempt: Attempt, names: readonly string[]): Attempt {
  return { ...attempt, options: { ...attempt.options, disable: [...(attempt.options.disable ?? []), ...names] } };
}

interface Scored {
  readonly attempt: Attempt;
  readonly bytes: number;
}

/** It gives `given` if every attempt is refused. */
async function search(given: Attempt, variants: readonly (readonly Input[])[], jobs: number): Promise<Scored> {
  const { effort, disable = [], force = [] } = given.options;
  const names = effort === "max" ? doubtedPasses.filter((name) => ![...disable, ...force].includes(name)) : [];
  const scorer = new Scorer(jobs, variants.length + names.length);
  let best: Scored = { attempt: given, bytes: Infinity };
  const tryAll = async (attempts: readonly Attempt[]): Promise<number[]> => {
    const sizes = await scorer.scoreAll(attempts);
    for (const [at, bytes] of sizes.entries()) if (bytes < best.bytes) best = { attempt: attempts[at], bytes };
    return sizes;
  };
  try {
    await tryAll(variants.map((inputs) => ({ ...given, inputs })));
    const base = best;
    const sizes = await tryAll(names.map((name) => withDisabled(base.attempt, [name])));
    const harmful = names.filter((_, at) => sizes[at] < base.bytes);
    if (harmful.length > 1) await tryAll([withDisabled(base.attempt, harmful)]);
    return best;
  } finally {
    await scorer.close();
  }
}

/**
 * Each variant is the whole of the inputs. `make` builds in earnest, with the options as given, and so is the one that
 * reports a refusal. The result is never larger than that of the best trial.
 */
export async function smallestBuild<Result>(
  variants: readonly (readonly Input[])[],
  settings: Omit<Attempt, "inputs">,
  jobs: number,
  make: (attempt: Attempt) => Result,
  sizeOf: (result: Result) => number,
): Promise<Result> {
  const given = { ...settings, inputs: variants[0] };
  const { effort, bisect } = given.options;
  if (variants.length === 1 && effort !== "max") return make(given);
  const { attempt, bytes } = await search(given, variants, jobs);
  const result = make(attempt);
  if (effort !== "max" || bisect !== undefined || sizeOf(result) <= bytes) return result;
  return make({ ...attempt, options: { ...attempt.options, effort: "normal" } });
}
