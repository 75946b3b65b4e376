/** What changed between two builds. */
import { demangle, stableName } from "./names.js";
import { type Bytes, compareText, type Grouping, rowsBy, type SizeReport, sumBy, total } from "./report.js";

/** `flashBytes` and `ramBytes` are the growth. */
export interface Difference extends Bytes {
  readonly before: Bytes;
  readonly after: Bytes;
}

export interface Change extends Difference {
  /** Demangled. */
  readonly name: string;
  /** The name that the two builds were matched by. */
  readonly key: string;
  /** "rewritten" is other bytes of the same size, which only an exact check sees. */
  readonly status: "added" | "removed" | "changed" | "rewritten";
}

export interface SizeDiff extends Difference {
  /** Largest first, up or down. They add up to the whole. */
  readonly changes: readonly Change[];
}

export type Sizes = ReadonlyMap<string, Bytes & { readonly digest?: string }>;

function difference(before: Bytes, after: Bytes): Difference {
  return {
    flashBytes: after.flashBytes - before.flashBytes,
    ramBytes: after.ramBytes - before.ramBytes,
    before,
    after,
  };
}

export function sizesOf(report: SizeReport, grouping: Grouping = "symbol"): Sizes {
  if (grouping === "symbol") return sumBy(report.symbols, ({ symbol }) => stableName(symbol));
  return sumBy(rowsBy(report, grouping), ({ name }) => name);
}

export function compareSizes(before: Sizes, after: Sizes, isExact = false): SizeDiff {
  const changes: Change[] = [];
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    const [old, now] = [before.get(key), after.get(key)];
    const growth = difference(total(old ? [old] : []), total(now ? [now] : []));
    const isResized = growth.flashBytes !== 0 || growth.ramBytes !== 0;
    if (!isResized && !(isExact && old?.digest !== now?.digest)) continue;
    const status = !old ? "added" : !now ? "removed" : isResized ? "changed" : "rewritten";
    changes.push({ name: demangle(key), key, status, ...growth });
  }
  changes.sort(
    (first, second) =>
      Math.abs(second.flashBytes) - Math.abs(first.flashBytes) ||
      Math.abs(second.ramBytes) - Math.abs(first.ramBytes) ||
      compareText(first.key, second.key),
  );
  return { ...difference(total(before.values()), total(after.values())), changes };
}

export function diffReports(before: SizeReport, after: SizeReport, grouping: Grouping = "symbol"): SizeDiff {
  return compareSizes(sizesOf(before, grouping), sizesOf(after, grouping));
}
