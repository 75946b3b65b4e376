/** What the page is given. Its script is built apart, for the browser, and shares only types and pure functions. */
import type { Change, Difference } from "../size/diff.js";
import type { Bytes, SizeReport, SymbolSize } from "../size/report.js";
import type { StackDepth } from "../stack/depths.js";

/** A tuple, since a page can hold a hundred thousand. */
export type PageLine = readonly [
  address: number,
  labels: string,
  bytes: string,
  encoding: string,
  text: string,
  note: string,
  whyWide: string,
];

export interface PageSymbol extends SymbolSize {
  readonly lines: readonly PageLine[];
}

export interface PageBuild extends SizeReport {
  readonly symbols: readonly PageSymbol[];
  readonly stack: readonly StackDepth[];
  readonly passes: readonly { readonly name: string; readonly fired: number; readonly savedBytes: number | null }[];
}

export interface PageChange extends Change {
  /** As `diffLines` gives them. */
  readonly lines: readonly string[];
}

export interface PageData {
  readonly builds: readonly PageBuild[];
  readonly capacity: Partial<Bytes>;
  /** If there are two builds. */
  readonly diff: (Difference & { readonly changes: readonly PageChange[] }) | null;
}
