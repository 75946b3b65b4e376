/** The steps of `-flto=thin` that run for each file. They take and give plain data, for threads and the cache. */
import type { TextInput } from "../driver/options.js";
import { sourceOf } from "../driver/source-files.js";
import { compileByPlan, sourceFilesByPlan, summarize, type ThinCompileOptions } from "../driver/thin.js";
import { writeElf } from "../elf/write.js";
import type { Plan } from "../thin/plan.js";
import type { Summary } from "../thin/summary.js";
import { type Frame, framesOf } from "./frames.js";

export interface SummaryJob {
  readonly step: "summarize";
  readonly input: TextInput;
}

export interface CompileJob {
  readonly step: "compile";
  readonly input: TextInput;
  readonly plan: Plan;
  readonly options: ThinCompileOptions;
  /** The plan has the hash of all that matters in these. */
  readonly imported: readonly TextInput[];
}

export interface Compiled {
  readonly objectBase64: string;
  readonly frames: readonly Frame[];
}

export type Job = SummaryJob | CompileJob;
export type ResultOf<Kind extends Job> = Kind extends SummaryJob ? Summary : Compiled;

/** Everything that the result depends on. */
export function keyOf(job: Job): string {
  return JSON.stringify({ ...job, imported: undefined });
}

function compile({ input, plan, imported, options }: CompileJob): Compiled {
  const compilation = compileByPlan(input, plan, imported, options);
  const files = sourceFilesByPlan(input, plan);
  const frames = framesOf(compilation, (symbol) => sourceOf(files, symbol));
  return { objectBase64: Buffer.from(writeElf(compilation.object)).toString("base64"), frames };
}

/** Gives the result as JSON. */
export function runJob(job: Job): string {
  return JSON.stringify(job.step === "summarize" ? summarize(job.input, job.input.name, {}) : compile(job));
}
