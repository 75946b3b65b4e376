/** Each symbol's listing, and the difference between two builds' listings of one function. */
import { diffArrays } from "diff";
import { InputError } from "../../support/errors.js";
import { addTo, lastStartingBy } from "../../support/lists.js";
import type { Contents } from "../inspect/inspection.js";
import { linesOf, readableNames } from "../inspect/lines.js";
import { printable } from "../inspect/listing.js";
import { Reader } from "../inspect/reading.js";
import { type Measurement, sharedReader } from "./measure.js";
import { isCalled, isOutlined, stableName } from "./names.js";
import type { SymbolSize } from "./report.js";

export interface ListedLine {
  readonly address: number;
  readonly labels: readonly string[];
  readonly contents: Contents;
}

export type Listings = ReadonlyMap<SymbolSize, readonly ListedLine[]>;

/** Past this, finding the least difference takes seconds and helps nobody. */
const MOST_EDITS = 2000;
const CONTEXT_LINES = 3;

/** Of the wanted rows that hold code. */
export function listingsOf({ sections }: Measurement, isWanted: (row: SymbolSize) => boolean = () => true): Listings {
  const listings = new Map<SymbolSize, ListedLine[]>();
  const readers = new Map<number, Reader>();
  for (const { subject, map, runs } of sections) {
    if (!runs.some(({ row }) => row.contents.code && isWanted(row))) continue;
    // Why an instruction is wide depends on the CPU.
    const { target, sourceText } = subject;
    const reader = target ? (readers.get(target.features) ?? new Reader(target)) : sharedReader();
    if (target) readers.set(target.features, reader);
    let labels: readonly string[] = [];
    linesOf(map, reader, { isExact: false, withFields: false, nameOf: readableNames, sourceText })({
      labels(found) {
        labels = found;
      },
      line(address, contents) {
        const row = lastStartingBy(runs, address - map.address)?.row;
        if (row?.contents.code && isWanted(row)) addTo(listings, row, { address, labels, contents });
        labels = [];
      },
    });
  }
  return listings;
}

/** Without what moving the code changes: addresses, and the numbers in labels and generated names. */
function comparable(lines: readonly ListedLine[]): string[] {
  const settled = (text: string): string =>
    text.replace(/\.L[\da-f_]+\b|[A-Za-z_][\w.$]*/g, (word) =>
      word.startsWith(".L") ? ".L" : isOutlined(word) ? "outlined" : stableName(word),
    );
  return lines.flatMap(({ labels, contents: { text, note } }) => [
    ...labels.map((label) => `${settled(label)}:`),
    `    ${settled(text)}${note && `  @ ${settled(note)}`}`,
  ]);
}

export function linesByStableName(listings: Listings): Map<string, string[]> {
  const lines = new Map<string, string[]>();
  for (const [{ symbol }, listing] of listings) {
    const name = stableName(symbol);
    lines.set(name, (lines.get(name) ?? []).concat(comparable(listing)));
  }
  return lines;
}

/** Lines that start with "+", "-" or " ", and "..." for long stretches that are the same. Empty if all is the same. */
export function diffLines(before: string[], after: string[]): string[] {
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  if (parts.every(({ added, removed }) => !added && !removed)) return [];
  return parts.flatMap(({ value, added, removed }) => {
    const lines = value.map((line) => (added ? "+" : removed ? "-" : " ") + printable(line));
    const isShown = added || removed || lines.length <= 2 * CONTEXT_LINES + 1;
    return isShown ? lines : [...lines.slice(0, CONTEXT_LINES), "...", ...lines.slice(-CONTEXT_LINES)];
  });
}

export function diffFunction(before: Measurement, after: Measurement, name: string): string[] {
  const isWanted = ({ symbol, aliases }: SymbolSize): boolean =>
    [symbol, ...aliases].some((each) => isCalled(each, name));
  const [old, now] = [before, after].map((measurement) =>
    [...linesByStableName(listingsOf(measurement, isWanted)).values()].flat(),
  );
  if (old.length + now.length === 0) throw new InputError(`there is no function '${name}' in either file`);
  return diffLines(old, now);
}
