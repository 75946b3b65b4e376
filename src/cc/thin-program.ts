/** `-flto=thin`: compiles the parts that a plan joins to an object each, in parallel and through a cache. */
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import type { Pool } from "workerpool";
import { chooseTarget } from "../driver/choose-target.js";
import type { TextInput } from "../driver/options.js";
import { readElf } from "../elf/read.js";
import { quote } from "../ir/print/speller.js";
import { present } from "../support/errors.js";
import { isFile, readText } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import { linkSummaries, parseProfile } from "../thin/link.js";
import { moduleNames } from "../thin/names.js";
import type { Invocation } from "./arguments.js";
import type { Part, Plan } from "./plan.js";
import type { Program } from "./reports.js";
import type { Survey } from "./survey.js";
import { Cache } from "./thin-cache.js";
import { type CompileJob, type Job, keyOf, type ResultOf, runJob, type SummaryJob } from "./thin-jobs.js";
import { guardedInputs, withFormerReferences } from "./whole-program.js";

const DEFAULT_CACHE = ".thimble-cache";
/** For less text than this, starting threads takes longer than they save. */
const MIN_PARALLEL_CHARACTERS = { summarize: 2_000_000, compile: 50_000 };

class Scheduler {
  private pool: Pool | null = null;
  private readonly cache: Cache;

  constructor(private readonly invocation: Invocation) {
    const { thin, output = "a.out" } = invocation;
    const isDevice = existsSync(output) && !isFile(output);
    this.cache = new Cache(thin.cacheFolder ?? join(isDevice ? "." : dirname(output), DEFAULT_CACHE));
  }

  async run<Kind extends Job>(jobs: readonly Kind[]): Promise<ResultOf<Kind>[]> {
    const { cache, invocation } = this;
    const entries = jobs.map((job) => ({ job, result: cache.read(keyOf(job)) }));
    const missing = entries.filter(({ result }) => result === null);
    const threadCount = Math.min(missing.length, invocation.thin.jobs ?? availableParallelism());
    const work = missing.reduce(
      (total, { job }) => total + job.input.text.length / MIN_PARALLEL_CHARACTERS[job.step],
      0,
    );
    if (threadCount > 1 && work >= 1 && this.pool === null) {
      const { default: workerpool } = await import("workerpool");
      const script = packagePath("dist/src/cc/thin-worker.js");
      this.pool = workerpool.pool(script, {
        maxWorkers: invocation.thin.jobs ?? availableParallelism(),
        workerType: "thread",
      });
    }
    const finish = async (entry: (typeof entries)[number]): Promise<void> => {
      const { job } = entry;
      if (invocation.isVerbose) process.stderr.write(`thimble: note: thin ${job.step} '${job.input.name}'\n`);
      // An error loses its class and place between threads, so a job that fails runs again here.
      const result: string = this.pool ? await this.pool.exec("runJob", [job]).catch(() => runJob(job)) : runJob(job);
      cache.write(keyOf(job), result);
      entry.result = result;
    };
    await Promise.all(missing.map(finish));
    return entries.map(({ result }) => JSON.parse(present(result)));
  }

  async close(): Promise<void> {
    await this.pool?.terminate(true);
    this.cache.prune();
  }
}

/** Only dead code named these functions in the trial link. In sections of their own, the linker can drop them again. */
function withDeadExportsApart(
  { name, text }: TextInput,
  { module }: Part,
  plan: Plan,
  { liveNames }: Survey,
): TextInput {
  const lines = text.split("\n");
  for (const { name, section, origin } of module.functions()) {
    if (section !== null || !plan.exports.has(name) || liveNames?.has(name) !== false) continue;
    const placed = (start: string): string => `${start}section ${quote(`.text.${name}`)} `;
    lines[origin.line - 1] = lines[origin.line - 1].replace(/^define .* #\d+ /, placed);
  }
  return { name, text: lines.join("\n") };
}

async function compileParts(
  plan: Plan,
  survey: Survey,
  invocation: Invocation,
  scheduler: Scheduler,
): Promise<Program> {
  const { joined } = plan;
  const { options, thin } = invocation;
  const inputs = guardedInputs(plan).map((input, at) => withDeadExportsApart(input, joined[at], plan, survey));
  const summaries = await scheduler.run(inputs.map((input): SummaryJob => ({ step: "summarize", input })));
  const names = moduleNames(joined.map(({ sourcePath }) => sourcePath));
  const units = summaries.map((summary, at) => ({ name: names[at], summary }));
  const hot = thin.profilePath ? parseProfile(readText(thin.profilePath)) : [];
  const byName = new Map(names.map((name, at) => [name, inputs[at]]));
  const jobs = linkSummaries(units, { exports: [...plan.exports], hot, disable: options.disable }).map(
    (own, at): CompileJob => {
      const imported = own.imports.map(({ module }) => present(byName.get(module)));
      return { step: "compile", input: inputs[at], plan: own, options, imported };
    },
  );
  const results = await scheduler.run(jobs);
  const [first, ...others] = results.map(({ objectBase64 }, at) =>
    readElf(Buffer.from(objectBase64, "base64"), names[at]),
  );
  return {
    objects: [withFormerReferences(first, plan), ...others],
    target: chooseTarget([joined[0].module], options),
    frames: () => results.flatMap(({ frames }) => frames),
  };
}

export async function compileThinProgram(plan: Plan, survey: Survey, invocation: Invocation): Promise<Program> {
  const scheduler = new Scheduler(invocation);
  try {
    return await compileParts(plan, survey, invocation, scheduler);
  } finally {
    await scheduler.close();
  }
}
