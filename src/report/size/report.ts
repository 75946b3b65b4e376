/** What `thimble size` finds. It is plain data: `--json` prints it as it is. */

/** Initialised variables, and functions that are copied to RAM, count in both. */
export interface Bytes {
  readonly flashBytes: number;
  readonly ramBytes: number;
}

export type Content = "code" | "pool" | "table" | "padding" | "data";

/** "shared" is code that a compiler took out of several functions; "unnamed" is what lies outside every symbol. */
export type SymbolKind = "function" | "object" | "shared" | "veneer" | "unnamed";

export interface SymbolSize extends Bytes {
  /** Demangled. Unnamed bytes have a description in square brackets. */
  readonly name: string;
  /** As in the symbol table. */
  readonly symbol: string;
  /** Other symbols for the same bytes. */
  readonly aliases: readonly string[];
  readonly kind: SymbolKind;
  readonly section: string;
  readonly file: string;
  readonly contents: Readonly<Partial<Record<Content, number>>>;
}

export interface SizeReport extends Bytes {
  readonly name: string;
  /** The three columns of `arm-none-eabi-size`. */
  readonly textBytes: number;
  readonly dataBytes: number;
  readonly bssBytes: number;
  /** Largest first. Every byte is in exactly one. */
  readonly symbols: readonly SymbolSize[];
}

export interface Row extends Bytes {
  readonly name: string;
}

export type Grouping = "symbol" | "section" | "file" | "kind";

export const memories = [
  { label: "flash", key: "flashBytes" },
  { label: "RAM", key: "ramBytes" },
] as const;

/** By code unit, so that the order is the same in every locale. */
export function compareText(first: string, second: string): number {
  return first < second ? -1 : Number(first > second);
}

export function largestFirst(first: Row, second: Row): number {
  return (
    second.flashBytes - first.flashBytes || second.ramBytes - first.ramBytes || compareText(first.name, second.name)
  );
}

export function total(rows: Iterable<Bytes>): Bytes {
  const sum = { flashBytes: 0, ramBytes: 0 };
  for (const { flashBytes, ramBytes } of rows) {
    sum.flashBytes += flashBytes;
    sum.ramBytes += ramBytes;
  }
  return sum;
}

/** Adds up the items that have the same name. */
export function sumBy<Item extends Bytes>(items: Iterable<Item>, nameOf: (item: Item) => string): Map<string, Row> {
  const rows = new Map<string, Row>();
  for (const item of items) {
    const name = nameOf(item);
    const { flashBytes = 0, ramBytes = 0 } = rows.get(name) ?? {};
    rows.set(name, { name, flashBytes: flashBytes + item.flashBytes, ramBytes: ramBytes + item.ramBytes });
  }
  return rows;
}

function rowsByKind({ kind, contents, flashBytes, ramBytes }: SymbolSize): Row[] {
  return Object.entries(contents).map(([content, bytes]) => ({
    name: kind === "veneer" ? kind : kind === "shared" && content === "code" ? "shared code" : content,
    flashBytes: flashBytes && bytes,
    ramBytes: ramBytes && bytes,
  }));
}

/** Largest first; they add up to the report's totals. */
export function rowsBy({ symbols }: SizeReport, grouping: Grouping): Row[] {
  const sums = (rows: readonly Row[]): Row[] => [...sumBy(rows, ({ name }) => name).values()];
  if (grouping === "kind") return sums(symbols.flatMap(rowsByKind)).sort(largestFirst);
  if (grouping !== "symbol") return [...sumBy(symbols, (symbol) => symbol[grouping]).values()].sort(largestFirst);
  const named = symbols.filter(({ kind }) => kind !== "unnamed");
  return [
    ...named.map(({ name, flashBytes, ramBytes }) => ({ name, flashBytes, ramBytes })),
    ...sums(symbols.filter(({ kind }) => kind === "unnamed")),
  ].sort(largestFirst);
}
