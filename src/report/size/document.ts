/** Reports as headings, sentences and tables, printed for a terminal or as Markdown. Users' names stay text in both. */
import { printable } from "../inspect/listing.js";

/** Words of ours, or a name from the user's files. */
export type Phrase = string | { readonly name: string };

export type Block =
  | { readonly heading: readonly Phrase[] }
  | { readonly sentence: readonly Phrase[] }
  /** The first row is the header. Every column but the last is aligned to the right. */
  | { readonly table: readonly (readonly Phrase[])[] };

function plain(phrase: Phrase): string {
  return typeof phrase === "string" ? phrase : printable(phrase.name);
}

function alignedRows(table: readonly (readonly Phrase[])[]): string[] {
  const rows = table.map((row) => row.map(plain));
  const last = rows[0].length - 1;
  const widths = rows[0].map((_, at) => rows.reduce((most, row) => Math.max(most, row[at].length), 0));
  return rows.map((row) => row.map((cell, at) => `  ${at < last ? cell.padStart(widths[at]) : cell}`).join(""));
}

export function asText(blocks: readonly Block[]): string {
  const lines = blocks.flatMap((block, at) => {
    if ("table" in block) return ["", ...alignedRows(block.table)];
    const isApart = at > 0 && ("heading" in block || "table" in blocks[at - 1]);
    return [...(isApart ? [""] : []), ("heading" in block ? block.heading : block.sentence).map(plain).join("")];
  });
  return lines.map((line) => `${line.trimEnd()}\n`).join("");
}

/** A code span, in which nothing is markup, a link or a mention. Its fence is longer than any run of backticks inside. */
function marked(phrase: Phrase): string {
  if (typeof phrase === "string") return phrase;
  const text = printable(phrase.name);
  const fence = fenceFor(text, 1);
  return /^[ `]|[ `]$|^$/.test(text) ? `${fence} ${text} ${fence}` : fence + text + fence;
}

export function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** A bar ends a cell even inside a code span, unless an odd number of backslashes comes before it. */
function markedRow(row: readonly Phrase[]): string {
  return `| ${row.map((cell) => marked(cell).replace(/(\\*)\|/g, "$1$1\\|")).join(" | ")} |`;
}

export function asMarkdown(blocks: readonly Block[]): string {
  const paragraphs = blocks.map((block) => {
    if ("heading" in block) return `### ${block.heading.map(marked).join("")}`;
    if ("sentence" in block) return block.sentence.map(marked).join("");
    const [header, ...rows] = block.table;
    return [markedRow(header), `|${"-:|".repeat(header.length - 1)}-|`, ...rows.map(markedRow)].join("\n");
  });
  return `${paragraphs.join("\n\n")}\n`;
}
