/**
 * Search over whole builds. What a front-end pipeline or a pass is worth shows only in the final size, after sharing, so
 * `--effort max` builds the program in each way at normal effort and spends the full effort on the smallest. Ties go to
 * the earlier attempt, so the result is the same for any number of jobs.
 */
import type { Pool } from "workerpool";
import { packagePath } from "../support/package-files.js";
import { type Build, build } from "./build.js";
import type { BuildOptions, Input } from "./options.js";
import { type Attempt, builtBytes, type Score, score } from "./score.js";

/** Passes that judge an edit by a few functions' sizes, and so can spoil a repeat that would have been shared later. */
const doubtedPasses = ["inline", "merge-functions", "fuse-branches", "extract", "reroll", "predicate", "anchors"];

function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

class Search {
  best: Attempt & Score;
  private pool: Pool | null = null;
  private plannedCount = 0;
  private doneCount = 0;

  constructor(
    given: Attempt,
    private readonly jobs: number,
  ) {
    this.best = { ...given, bytes: Infinity, fired: [] };
  }

  /** Gives each one's bytes. */
  async tryAll(attempts: readonly Attempt[]): Promise<number[]> {
    if (this.jobs > 1 && attempts.length > 1 && this.pool === null) {
      const { default: workerpool } = await import("workerpool");
      const script = packagePath("dist/src/driver/score-worker.js");
      this.pool = workerpool.pool(script, { maxWorkers: this.jobs, workerType: "thread" });
    }
    this.plannedCount += attempts.length;
    this.showProgress();
    const scores = await Promise.all(attempts.map((attempt) => this.tryOne(attempt)));
    for (const [at, each] of scores.entries())
      if (each.bytes < this.best.bytes) this.best = { ...attempts[at], ...each };
    return scores.map(({ bytes }) => bytes);
  }

  async close(): Promise<void> {
    showStatus("");
    await this.pool?.terminate(true);
  }

  private async tryOne({ inputs, options }: Attempt): Promise<Score> {
    const quiet = { verify: false, log: undefined, bisect: undefined, printAfter: undefined };
    const attempt: Attempt = { inputs, options: { ...options, ...quiet, effort: "normal" } };
    const result: Score = this.pool ? await this.pool.exec("score", [attempt]) : score(attempt);
    this.doneCount++;
    this.showProgress();
    return result;
  }

  private showProgress(): void {
    showStatus(`thimble: tried ${this.doneCount} of ${this.plannedCount} builds`);
  }
}

function without({ inputs, options }: Attempt, names: readonly string[]): Attempt {
  return { inputs, options: { ...options, disable: [...(options.disable ?? []), ...names] } };
}

/** The first variant, if every attempt is refused. */
async function bestAttempt(
  variants: readonly (readonly Input[])[],
  options: BuildOptions,
  jobs: number,
): Promise<Attempt & Score> {
  const search = new Search({ inputs: variants[0], options }, jobs);
  try {
    await search.tryAll(variants.map((inputs) => ({ inputs, options })));
    const base = search.best;
    const names = doubtedPasses.filter((name) => base.fired.includes(name) && !options.force?.includes(name));
    const sizes = await search.tryAll(names.map((name) => without(base, [name])));
    const harmful = names.filter((_, at) => sizes[at] < base.bytes);
    if (harmful.length > 1) await search.tryAll([without(base, harmful)]);
    return search.best;
  } finally {
    await search.close();
  }
}

/** Each variant is the whole of the inputs. The last build has the options as given, and reports any refusal. */
export async function smallestBuild(
  variants: readonly (readonly Input[])[],
  options: BuildOptions,
  jobs: number,
): Promise<Attempt & { readonly result: Build }> {
  const make = (attempt: Attempt): Attempt & { readonly result: Build } => ({
    ...attempt,
    result: build(attempt.inputs, attempt.options),
  });
  if (options.effort !== "max") return make({ inputs: variants[0], options });
  const best = await bestAttempt(variants, options, jobs);
  const made = make(best);
  if (options.bisect !== undefined || builtBytes(made.result) <= best.bytes) return made;
  return make({ inputs: best.inputs, options: { ...best.options, effort: "normal" } });
}
