/** The wording of the size commands' reports. */
import type { StackDepth } from "../stack/depths.js";
import type { SizeCheck } from "./check.js";
import type { Change, SizeDiff } from "./diff.js";
import type { Block, Phrase } from "./document.js";
import { demangle } from "./names.js";
import { type Bytes, type Grouping, memories, rowsBy, type SizeReport, total } from "./report.js";
import { causeText, depthText, pathText, percent, signed } from "./wording.js";

export interface Layout {
  readonly grouping: Grouping;
  /** Rows beyond this many are added up in one. */
  readonly mostRows: number;
  readonly capacity: Partial<Bytes>;
}

const MOST_ALIASES_SHOWN = 2;

function aliasText(aliases: readonly string[] = []): string {
  const more = aliases.length > MOST_ALIASES_SHOWN ? ` and ${aliases.length - MOST_ALIASES_SHOWN} more` : "";
  return aliases.length === 0 ? "" : ` (also ${aliases.slice(0, MOST_ALIASES_SHOWN).map(demangle).join(", ")}${more})`;
}

export function describeSizes(report: SizeReport, { grouping, mostRows, capacity }: Layout): Block[] {
  const used = memories.map(({ label, key }) => {
    const room = capacity[key];
    return `${label} ${report[key]}${room === undefined ? "" : ` of ${room} (${percent(report[key], room)})`}`;
  });
  const columns = `text ${report.textBytes}, data ${report.dataBytes}, bss ${report.bssBytes}`;
  const rows = rowsBy(report, grouping);
  const aliases = new Map(report.symbols.map((row) => [row.name, grouping === "symbol" ? row.aliases : []]));
  const rest = rows.slice(mostRows);
  const cells = ({ flashBytes, ramBytes }: Bytes, name: Phrase): Phrase[] => [
    `${flashBytes}`,
    percent(flashBytes, report.flashBytes),
    `${ramBytes}`,
    name,
  ];
  const table = [
    ["flash", "share", "RAM", grouping],
    ...rows.slice(0, mostRows).map((row) => cells(row, { name: row.name + aliasText(aliases.get(row.name)) })),
    ...(rest.length > 0 ? [cells(total(rest), `(${rest.length} more)`)] : []),
    cells(report, "total"),
  ];
  return [{ heading: [report] }, { sentence: [`${used.join(", ")}; ${columns}`] }, { table }];
}

export function describeStack(depths: readonly StackDepth[], mostRows: number): Block[] {
  const rows = depths.slice(0, mostRows).flatMap((depth): Phrase[][] => {
    const causes = depth.unbounded.length > 0 ? [["", { name: `  ${causeText(depth)}` }]] : [];
    return [[depthText(depth), { name: pathText(depth) }], ...causes];
  });
  const rest = depths.slice(mostRows);
  const open = rest.filter(({ unbounded }) => unbounded.length > 0).length;
  const more = rest.length > 0 ? [["", `(${rest.length} more, ${open} of them unbounded)`]] : [];
  return [{ table: [["stack", "entry point and deepest path"], ...rows, ...more] }];
}

function totalsSentence({ before, after, ...growth }: SizeDiff): Block {
  const parts = memories.map(({ label, key }) => {
    if (growth[key] === 0) return `${label} ${after[key]} (no change)`;
    const share = before[key] > 0 ? `, ${growth[key] > 0 ? "+" : ""}${percent(growth[key], before[key])}` : "";
    return `${label} ${before[key]} -> ${after[key]} (${signed(growth[key])}${share})`;
  });
  return { sentence: [parts.join(", ")] };
}

function changeTable({ changes }: SizeDiff, { grouping, mostRows }: Layout): Block[] {
  const growth = ({ flashBytes, ramBytes }: Bytes): string[] => [signed(flashBytes), signed(ramBytes)];
  const row = (change: Change): Phrase[] => {
    const key = change.before.flashBytes + change.after.flashBytes > 0 ? "flashBytes" : "ramBytes";
    return [...growth(change), `${change.before[key]}`, `${change.after[key]}`, change.status, change];
  };
  const rest = changes.slice(mostRows);
  const table = [
    ["flash", "RAM", "before", "after", "status", grouping],
    ...changes.slice(0, mostRows).map(row),
    ...(rest.length > 0 ? [[...growth(total(rest)), "", "", "", `(${rest.length} more)`]] : []),
  ];
  return changes.length > 0 ? [{ table }] : [];
}

export function describeDiff(before: string, after: string, diff: SizeDiff, layout: Layout): Block[] {
  return [{ heading: [{ name: before }, " -> ", { name: after }] }, totalsSentence(diff), ...changeTable(diff, layout)];
}

export function describeCheck({ passed, inputs }: SizeCheck, layout: Layout): Block[] {
  const blocks = inputs.flatMap(({ name, failures, diff }): Block[] => [
    { heading: [{ name }, failures.length > 0 ? `: failed: ${failures.join("; ")}` : ": passed"] },
    ...(diff ? [totalsSentence(diff), ...changeTable(diff, layout)] : []),
  ]);
  const hasShrunk = inputs.some(({ diff }) => diff && (diff.flashBytes < 0 || diff.ramBytes < 0));
  const isOutdated = inputs.some(({ failures, diff }) => failures.length > 0 && diff?.changes.length !== 0);
  if (passed ? !hasShrunk : !isOutdated) return blocks;
  const purpose = passed ? "To lock in the saving" : "If this is meant";
  return [...blocks, { sentence: [`${purpose}, run `, { name: "thimble size update" }, " on the same files."] }];
}
