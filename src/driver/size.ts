/** `thimble size` for the library. */
import { sizePageOf } from "../report/html/write-page.js";
import { checkSizes, type Limits, type SizeCheck } from "../report/size/check.js";
import { diffReports, type SizeDiff } from "../report/size/diff.js";
import { parseGolden, printGolden, updatedGolden } from "../report/size/golden.js";
import { type Measurement, measure } from "../report/size/measure.js";
import type { Bytes, Grouping, SizeReport } from "../report/size/report.js";
import { type StackDepth, stackDepths } from "../report/stack/depths.js";
import { binarySubjects } from "./inspect-binary.js";

/** An ELF file or an archive, such as the `output` of `compile`. In a golden file, `name` names its entry. */
export interface SizeInput {
  readonly name: string;
  readonly bytes: Uint8Array;
}

const GOLDEN_NAME = "<golden>";

function measured({ name, bytes }: SizeInput): Measurement {
  return measure(name, binarySubjects(name, bytes, {}));
}

export function size(input: SizeInput): SizeReport {
  return measured(input).report;
}

export function sizeDiff(before: SizeInput, after: SizeInput, options: { readonly by?: Grouping } = {}): SizeDiff {
  return diffReports(size(before), size(after), options.by);
}

/** `thimble size update`: the new text of a golden file, given its old text if it has one. */
export function sizeUpdate(inputs: readonly SizeInput[], golden?: string): string {
  const earlier = golden === undefined ? new Map() : parseGolden(golden, GOLDEN_NAME);
  return printGolden(updatedGolden(earlier, inputs.map(measured)));
}

/** `thimble size check`, against the text of a golden file. */
export function sizeCheck(inputs: readonly SizeInput[], golden: string, limits: Limits = {}): SizeCheck {
  return checkSizes(parseGolden(golden, GOLDEN_NAME), inputs.map(measured), limits);
}

/** `thimble size --stack`, for the named functions or for every entry point. */
export function stackDepth(input: SizeInput, options: { readonly entries?: readonly string[] } = {}): StackDepth[] {
  return stackDepths(measured(input), options.entries);
}

/** `thimble size --html`. With two inputs it shows their difference too. */
export function sizePage(inputs: readonly SizeInput[], options: { readonly capacity?: Partial<Bytes> } = {}): string {
  const builds = inputs.map((input) => ({ measurement: measured(input), passes: [] }));
  return sizePageOf(builds, options.capacity ?? {});
}
