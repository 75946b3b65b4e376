/** `thimble thin`: the three steps on files. A path inside a summary or plan is relative to that file's folder. */
import { mkdirSync } from "node:fs";
import { basename, dirname, extname, join, relative, resolve } from "node:path";
import { formatOfPath } from "../driver/build.js";
import { isIr } from "../driver/compile.js";
import type { TextInput } from "../driver/options.js";
import { checkPassOptions } from "../driver/pass-names.js";
import { readInputs, sourceLanguage } from "../driver/read-inputs.js";
import { compileByPlan, summarize } from "../driver/thin.js";
import { writeElf } from "../elf/write.js";
import { printAssembly } from "../layout/print.js";
import { UsageError } from "../support/errors.js";
import { attempt, isFile, readText, writeOutput } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import { depfileText, ninjaFile } from "../thin/build-files.js";
import { linkSummaries, parseProfile, readUnits } from "../thin/link.js";
import { type Plan, planFormat } from "../thin/plan.js";
import type { Unit } from "../thin/program.js";
import { summaryFormat } from "../thin/summary.js";
import { type CompileFlags, compileOptionsOf } from "./compile-options.js";
import type { TargetFlags } from "./options.js";

export interface StepFlags extends TargetFlags {
  readonly output?: string;
  readonly depfile?: string;
}

export interface LinkFlags extends StepFlags, CompileFlags {
  readonly output: string;
  readonly minSize?: number;
  readonly maxDissimilarity?: number;
  readonly profile?: string;
  readonly ninja?: boolean;
}

export interface ThinCompileFlags extends StepFlags, CompileFlags {
  readonly plan: string;
}

const NINJA_FILE = "build.ninja";

/** A step's inputs are all declared, so a source file, with its headers, cannot be one. */
async function readIr(paths: readonly string[]): Promise<TextInput[]> {
  const refusal = (path: string): UsageError => new UsageError(`thin works on files of IR, which '${path}' is not`);
  const source = paths.find((path) => path === "-" || sourceLanguage(path) !== null || extname(path) === ".S");
  if (source !== undefined) throw refusal(source);
  return (await readInputs(paths, {})).map((input) => {
    if (!isIr(input)) throw refusal(input.name);
    return input;
  });
}

function outputPath(input: string, { output }: StepFlags, extension: string): string {
  return output ?? basename(input, extname(input)) + extension;
}

function finishStep(output: string, content: string | Uint8Array, inputs: readonly string[], flags: StepFlags): void {
  if (inputs.some((path) => resolve(path) === resolve(output)))
    throw new UsageError(`'${output}' is both an input and the output`);
  if (flags.depfile) writeOutput(flags.depfile, depfileText([output], inputs));
  writeOutput(output, content);
}

export async function summarizeFile(path: string, flags: StepFlags): Promise<void> {
  const output = outputPath(path, flags, ".summary");
  const [input] = await readIr([path]);
  finishStep(output, summaryFormat.write(summarize(input, relative(dirname(output), path), flags)), [path], flags);
}

export async function compileFile(path: string, flags: ThinCompileFlags): Promise<void> {
  const output = outputPath(path, flags, ".o");
  const format = formatOfPath(output) ?? "object";
  if (format !== "object" && format !== "assembly") throw new UsageError("thin compile writes a .o or a .s file");
  const plan = planFormat.read(readText(flags.plan), flags.plan);
  const sources = plan.imports.map((source) => join(dirname(flags.plan), source.path));
  const [input, ...imported] = await readIr([path, ...sources]);
  const { object, target } = compileByPlan(input, plan, imported, compileOptionsOf(flags));
  const content = format === "object" ? writeElf(object) : printAssembly(object, target);
  finishStep(output, content, [path, flags.plan, ...sources], flags);
}

/** A build system goes by the file's time. */
function writeIfChanged(path: string, text: string): void {
  attempt(`make the folder '${dirname(path)}'`, () => mkdirSync(dirname(path), { recursive: true }));
  if (!isFile(path) || readText(path) !== text) writeOutput(path, text);
}

/** As the words of a command line. */
function optionWords(
  values: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>,
): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : value === true ? `--${name}` : `--${name}=${value}`,
  );
}

const outputOf = (module: string, { output }: LinkFlags, extension: string): string => join(output, module + extension);

function ninjaText(paths: readonly string[], units: readonly Unit[], plans: readonly Plan[], flags: LinkFlags): string {
  const { output, profile, effort, disable, force, verify, functionSections } = flags;
  const spell = (path: string): string => relative(output, path) || ".";
  const modules = units.map(({ name, summary: { path, target } }, at) => ({
    source: spell(path),
    summary: spell(paths[at]),
    plan: spell(outputOf(name, flags, ".plan")),
    object: spell(outputOf(name, flags, ".o")),
    imports: plans[at].imports.map((source) => spell(source.path)),
    summarizeFlags: optionWords({ cpu: target.cpu, fpu: target.fpu, "float-abi": target.floatAbi }),
  }));
  const limits = { "min-size": flags.minSize, "max-dissimilarity": flags.maxDissimilarity };
  return ninjaFile({
    command: [process.execPath, packagePath("dist/src/cli/thimble.cjs")],
    file: NINJA_FILE,
    modules,
    linkFlags: optionWords({
      output: ".",
      ninja: true,
      export: flags.export,
      profile: profile && spell(profile),
      ...limits,
    }),
    linkInputs: profile ? [spell(profile)] : [],
    compileFlags: optionWords({ effort, disable, force, verify, "function-sections": functionSections }),
  });
}

export function linkFiles(given: readonly string[], flags: LinkFlags): void {
  checkPassOptions(flags);
  const { profile, minSize: minBytes, maxDissimilarity, disable } = flags;
  const paths = [...new Map(given.map((path) => [resolve(path), path])).values()];
  const units = readUnits(paths.map((path) => ({ name: path, text: readText(path) }))).map(({ name, summary }, at) => ({
    name,
    summary: { ...summary, path: resolve(dirname(paths[at]), summary.path) },
  }));
  const hot = profile ? parseProfile(readText(profile)) : [];
  const plans = linkSummaries(units, { exports: flags.export, minBytes, maxDissimilarity, hot, disable });
  const files = new Map<string, string>();
  for (const plan of plans) {
    const path = outputOf(plan.module, flags, ".plan");
    const imports = plan.imports.map((source) => ({ ...source, path: relative(dirname(path), source.path) }));
    files.set(path, planFormat.write({ ...plan, imports }));
  }
  if (flags.ninja) files.set(join(flags.output, NINJA_FILE), ninjaText(paths, units, plans, flags));
  for (const [path, text] of files) writeIfChanged(path, text);
  if (flags.depfile) writeOutput(flags.depfile, depfileText([...files.keys()], profile ? [...paths, profile] : paths));
}
