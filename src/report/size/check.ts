/** Judges builds against a golden file and against budgets. */
import { UsageError } from "../../support/errors.js";
import { compareSizes, type SizeDiff, sizesOf } from "./diff.js";
import { type Golden, recordOf } from "./golden.js";
import type { Measurement } from "./measure.js";
import { type Bytes, memories } from "./report.js";

/** Bytes, or per cent. */
export type Amount = number | { readonly percent: number };

export interface Limits {
  /** How much flash, and RAM, may each grow; a percentage is of the recorded size. */
  readonly tolerance?: Amount;
  /** The most that each input may take; a percentage is of the capacity. */
  readonly flashBudget?: Amount;
  readonly ramBudget?: Amount;
  readonly capacity?: Partial<Bytes>;
  /** Any change fails, even one that keeps the size. */
  readonly exact?: boolean;
}

export interface Verdict {
  readonly name: string;
  /** Empty if it passes. */
  readonly failures: readonly string[];
  /** Null if the golden file has no entry for it. */
  readonly diff: SizeDiff | null;
}

export interface SizeCheck {
  readonly passed: boolean;
  readonly inputs: readonly Verdict[];
}

export function countOfBytes(count: number): string {
  return count === 1 ? "1 byte" : `${count} bytes`;
}

function bytesOf(amount: Amount, wholeBytes: number): number {
  return typeof amount === "number" ? amount : Math.floor((wholeBytes * amount.percent) / 100);
}

function growthFailures(diff: SizeDiff, { tolerance = 0, exact }: Limits): string[] {
  const failures = memories.flatMap(({ label, key }) => {
    const allowed = exact ? 0 : bytesOf(tolerance, diff.before[key]);
    const remark = allowed > 0 ? `, and the tolerance is ${allowed}` : "";
    return diff[key] <= allowed ? [] : [`${label} grew by ${countOfBytes(diff[key])}${remark}`];
  });
  return exact && diff.changes.length > 0 && failures.length === 0 ? ["it differs from the record"] : failures;
}

/** The capacity is a budget too. */
function budgetFailures(used: Bytes, { flashBudget, ramBudget, capacity = {} }: Limits): string[] {
  return memories.flatMap(({ label, key }) => {
    const budget = key === "flashBytes" ? flashBudget : ramBudget;
    if (typeof budget === "object" && capacity[key] === undefined) {
      throw new UsageError(`a ${label} budget in per cent needs a capacity: give --board or --${label.toLowerCase()}`);
    }
    const room = capacity[key] ?? Infinity;
    const most = Math.min(bytesOf(budget ?? room, room), room);
    const limit = most === room ? "capacity" : "budget";
    return used[key] <= most ? [] : [`${label} is ${countOfBytes(used[key] - most)} over the ${limit} of ${most}`];
  });
}

export function checkSizes(golden: Golden, measurements: readonly Measurement[], limits: Limits): SizeCheck {
  const inputs = measurements.map((measurement): Verdict => {
    const { report } = measurement;
    const recorded = golden.get(report.name);
    const now = limits.exact ? recordOf(measurement) : sizesOf(report);
    const diff = recorded ? compareSizes(recorded, now, limits.exact) : null;
    const growth = diff ? growthFailures(diff, limits) : ["the golden file has no entry for it"];
    return { name: report.name, failures: [...growth, ...budgetFailures(report, limits)], diff };
  });
  return { passed: inputs.every(({ failures }) => failures.length === 0), inputs };
}
