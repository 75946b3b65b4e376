/** What `thimble size` and its subcommands do. */
import { existsSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { checkSizes, type Limits } from "../report/size/check.js";
import { describeCheck, describeDiff, describeSizes, describeStack, type Layout } from "../report/size/describe.js";
import { diffReports } from "../report/size/diff.js";
import { asMarkdown, asText, type Block, fenceFor } from "../report/size/document.js";
import { parseGolden, printGolden, updatedGolden } from "../report/size/golden.js";
import type { Measurement } from "../report/size/measure.js";
import { type Bytes, type Grouping, rowsBy } from "../report/size/report.js";
import { UsageError } from "../support/errors.js";
import { displayName, readText, writeOutput } from "../support/files.js";
import { boardOf } from "./board-option.js";
import type { CompileFlags, Operands } from "./compile-options.js";
import { ExitStatus } from "./diagnostics.js";
import { type MeasuredInput, measureInputs } from "./size-inputs.js";

/** Each command has some of them. */
export interface SizeFlags extends CompileFlags, Limits {
  readonly top: number;
  readonly by?: Grouping;
  readonly flash?: number;
  readonly ram?: number;
  readonly markdown?: boolean;
  readonly html?: string;
  readonly savings?: boolean;
  readonly stack?: boolean;
  readonly entry?: readonly string[];
  readonly function?: string;
  readonly golden: string;
}

function layoutOf(flags: SizeFlags): Layout {
  const board = boardOf(flags);
  const capacity = { flashBytes: flags.flash ?? board?.flash.sizeBytes, ramBytes: flags.ram ?? board?.ram.sizeBytes };
  return { grouping: flags.by ?? "symbol", mostRows: flags.top || Infinity, capacity };
}

function print(flags: SizeFlags, data: object, blocks: readonly Block[]): void {
  if (flags.html === "-") return;
  writeOutput("-", flags.json ? `${JSON.stringify(data)}\n` : (flags.markdown ? asMarkdown : asText)(blocks));
}

function refuseOverwriting(output: string | undefined, { paths }: Operands): void {
  if (output !== undefined && output !== "-" && paths.some((path) => resolve(path) === resolve(output)))
    throw new UsageError(`'${output}' is both an input and the output`);
}

function isOneProgram(flags: SizeFlags): boolean {
  return flags.export !== undefined || flags.board !== undefined;
}

async function writePage(inputs: readonly MeasuredInput[], flags: SizeFlags, capacity: Partial<Bytes>): Promise<void> {
  if (flags.html === undefined) return;
  const { sizePageOf } = await import("../report/html/write-page.js");
  const builds = inputs.map(({ measurement, savings }) => ({ measurement, passes: flags.savings ? savings() : [] }));
  writeOutput(flags.html, sizePageOf(builds, capacity));
}

export async function showSizes(operands: Operands, flags: SizeFlags): Promise<void> {
  refuseOverwriting(flags.html, operands);
  const layout = layoutOf(flags);
  const inputs = await measureInputs(operands, flags, { joinsSources: isOneProgram(flags) });
  const analysis = flags.stack || flags.entry ? await import("../report/stack/depths.js") : null;
  const results = inputs.map(({ measurement }) => ({
    ...measurement.report,
    capacity: layout.capacity,
    rows: rowsBy(measurement.report, layout.grouping),
    stack: analysis?.stackDepths(measurement, flags.entry),
  }));
  const blocks = results.flatMap((result) => [
    ...describeSizes(result, layout),
    ...(result.stack ? describeStack(result.stack, layout.mostRows) : []),
  ]);
  await writePage(inputs, flags, layout.capacity);
  print(flags, { inputs: results }, blocks);
}

async function showFunctionDiff(
  before: Measurement,
  after: Measurement,
  name: string,
  flags: SizeFlags,
): Promise<void> {
  const { diffFunction } = await import("../report/size/listings.js");
  const lines = diffFunction(before, after, name);
  const text = lines.map((line) => `${line}\n`).join("");
  const fence = fenceFor(text, 3);
  if (flags.json || lines.length === 0) print(flags, { lines }, [{ sentence: [{ name }, " has the same listing"] }]);
  else writeOutput("-", flags.markdown ? `${fence}diff\n${text}${fence}\n` : text);
}

export async function showDiff(operands: Operands, flags: SizeFlags): Promise<void> {
  if (operands.paths.length !== 2) throw new UsageError("give two files: the earlier build, then the later");
  refuseOverwriting(flags.html, operands);
  const layout = layoutOf(flags);
  const inputs = await measureInputs(operands, flags, { joinsSources: false });
  const [before, after] = inputs.map(({ measurement }) => measurement);
  await writePage(inputs, flags, layout.capacity);
  if (flags.function !== undefined) return showFunctionDiff(before, after, flags.function, flags);
  const diff = diffReports(before.report, after.report, layout.grouping);
  print(flags, diff, describeDiff(before.report.name, after.report.name, diff, layout));
}

/** Entries are named from the golden file's folder, so that the commands work from any other. */
async function measureEntries(operands: Operands, flags: SizeFlags): Promise<Measurement[]> {
  const nameOf = (path: string): string =>
    path === "-" ? displayName(path) : relative(dirname(flags.golden), path).replaceAll(sep, "/");
  const inputs = await measureInputs(operands, flags, { joinsSources: isOneProgram(flags), nameOf });
  return inputs.map(({ measurement }) => measurement);
}

export async function updateGolden(operands: Operands, flags: SizeFlags): Promise<void> {
  const { golden: path } = flags;
  refuseOverwriting(path, operands);
  const earlier = existsSync(path) ? parseGolden(readText(path), path) : new Map();
  const measurements = await measureEntries(operands, flags);
  writeOutput(path, printGolden(updatedGolden(earlier, measurements)));
  const notes = measurements.map(({ report }) => ({
    sentence: ["recorded ", report, `: flash ${report.flashBytes}, RAM ${report.ramBytes}`],
  }));
  if (path !== "-") writeOutput("-", asText(notes));
}

export async function checkGolden(operands: Operands, flags: SizeFlags): Promise<void> {
  const layout = layoutOf(flags);
  const golden = parseGolden(readText(flags.golden), flags.golden);
  const check = checkSizes(golden, await measureEntries(operands, flags), { ...flags, capacity: layout.capacity });
  if (!check.passed) process.exitCode = ExitStatus.badInput;
  print(flags, check, describeCheck(check, layout));
}
