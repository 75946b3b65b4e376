/** An inspection as text for people. */
import colours from "picocolors";
import type { Obstacle } from "../../isa/explain.js";
import {
  type BitField,
  type Contents,
  type InspectedObject,
  type LineSource,
  type LineStream,
  type LineVisitor,
  Tally,
  type Totals,
} from "./inspection.js";
import { hex } from "./reading.js";

type Palette = ReturnType<typeof colours.createColors>;

const BYTES_COLUMNS = 9;
const ENCODING_COLUMNS = 7;
const TEXT_COLUMNS = 30;
/** Rows that are written soon die young, which costs the collector nothing. */
const ROWS_PER_CHUNK = 1024;
const spaces = Array.from({ length: TEXT_COLUMNS + 1 }, (_, count) => " ".repeat(count));

const kindNames: Readonly<Record<string, string>> = {
  instruction: "instructions",
  unknown: "unknown instructions",
  literal: "literals",
  table: "jump tables",
  padding: "padding",
  data: "data",
};

function padding(text: string, columns: number): string {
  return spaces[Math.max(0, columns - text.length)];
}

/** Names come from the file, and must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => (character === "\t" ? " " : `\\x${hex(character.charCodeAt(0), 2)}`));
}

export function obstacleText({ reason, operand, allowed }: Obstacle): string {
  if (operand === "") return reason;
  const isRange = reason === "immediate range" || reason === "distance";
  return `${reason} (${operand}${isRange && allowed ? `, not ${allowed}` : ""})`;
}

function commentOf({ whyWide, relocations, note }: Contents, madeBy: string, palette: Palette): string {
  let comment = note === "" ? "" : `; ${note}`;
  for (let index = 0; index < relocations.length; index++) {
    const { type, symbol, isInText } = relocations[index];
    comment += `; ${palette.cyan(isInText || symbol === "" ? type : `${type} ${symbol}`)}`;
  }
  for (let index = 0; index < whyWide.length; index++) {
    comment +=
      (index === 0 ? "; " : ", ") + palette.yellow((index === 0 ? "wide: " : "") + obstacleText(whyWide[index]));
  }
  if (madeBy !== "") comment += `; ${palette.green(`by ${madeBy}`)}`;
  return comment && ` @${comment.slice(1)}`;
}

/** The bits, and under each field its name and value. */
function fieldRows(fields: readonly BitField[]): string[] {
  const cells = fields.map(({ name, bits }) => [bits, name && `${name}=${Number.parseInt(bits, 2)}`]);
  const widths = cells.map(([bits, label]) => Math.max(bits.length, label.length));
  return [0, 1].map((row) => `|${cells.map((cell, index) => cell[row].padEnd(widths[index])).join("|")}|`);
}

function totalRows({ narrowInstructions, wideInstructions, bytesByKind, wideByReason }: Totals): string[] {
  const row = (name: string, count: number): string => `${`${count}`.padStart(8)}  ${name}`;
  return [
    `Bytes: ${Object.values(bytesByKind).reduce((sum, count) => sum + count, 0)}`,
    ...Object.entries(bytesByKind).map(([kind, count]) => row(kindNames[kind], count)),
    `Instructions: ${narrowInstructions} of 16 bits, ${wideInstructions} of 32${wideInstructions > 0 ? ", because of" : ""}`,
    ...Object.entries(wideByReason).map(([reason, count]) => row(reason, count)),
  ];
}

class Listing implements LineVisitor {
  private rows: string[] = [];
  private readonly tally = new Tally();
  private readonly repeatedRows: (string | undefined)[] = [];
  private addressColumns = 0;
  private shownSource: LineSource | null = null;

  constructor(
    private readonly palette: Palette,
    private readonly write: (text: string) => void,
  ) {}

  addObject({ name, cpu, sections }: InspectedObject<LineStream>): void {
    if (name !== "") this.rows.push(this.palette.bold(printable(cpu ? `${name}: ${cpu}` : name)), "");
    for (const section of sections) {
      if (name !== "") this.rows.push(`section ${printable(section.name)}`);
      this.addressColumns = Math.max(4, hex(section.address + section.sizeBytes - 1).length) + 2;
      section.lines(this);
      if (name !== "") this.rows.push("");
    }
  }

  addTotals(): void {
    this.rows.push(...totalRows(this.tally.totals()));
  }

  flush(): void {
    this.rows.push("");
    this.write(this.rows.join("\n"));
    this.rows = [];
  }

  private addIndented(text: string): void {
    this.rows.push(" ".repeat(this.addressColumns + 2) + this.palette.dim(text));
  }

  labels(labels: readonly string[]): void {
    if (!labels[0].startsWith(".L")) this.rows.push("");
    for (const label of labels) this.rows.push(this.palette.bold(`${label}:`));
  }

  private addSource(source: LineSource): void {
    if (source.line === 0 || (source.line === this.shownSource?.line && source.file === this.shownSource.file)) return;
    this.shownSource = source;
    this.addIndented(printable(`@ ${source.file}:${source.line}: ${source.text.trim()}`));
  }

  line(address: number, contents: Contents, repeatKey: number, source: LineSource | null): void {
    this.tally.add(contents);
    if (source) this.addSource(source);
    const isRepeatable = repeatKey >= 0 && !source;
    let rest = isRepeatable ? this.repeatedRows[repeatKey] : undefined;
    if (rest === undefined) {
      rest = this.afterAddress(contents, source?.madeBy ?? "");
      if (isRepeatable) this.repeatedRows[repeatKey] = rest;
    }
    const digits = hex(address);
    this.rows.push(padding(digits, this.addressColumns) + digits + rest);
    if (contents.fields.length > 0) for (const row of fieldRows(contents.fields)) this.addIndented(row);
    if (this.rows.length >= ROWS_PER_CHUNK) this.flush();
  }

  private afterAddress(contents: Contents, madeBy: string): string {
    const { kind, text } = contents;
    const comment = commentOf(contents, madeBy, this.palette);
    const bytes = contents.bytes.length > BYTES_COLUMNS ? "" : contents.bytes;
    const form = kind === "instruction" ? contents.encoding : kind;
    const gap = comment === "" ? "" : padding(text, TEXT_COLUMNS);
    // Unlike `+`, this gives one flat string, which is quick to copy each time that the row repeats.
    // biome-ignore format: in columns
    return [
      "  ", this.palette.dim(bytes), padding(bytes, BYTES_COLUMNS + 2), form, padding(form, ENCODING_COLUMNS + 2), text, gap, comment,
    ].join("");
  }
}

/** An instruction given on its own gets no headings or totals. */
export function writeListing(
  objects: readonly InspectedObject<LineStream>[],
  colour: boolean,
  write: (text: string) => void,
): void {
  const listing = new Listing(colours.createColors(colour), write);
  for (const object of objects) listing.addObject(object);
  if (objects[0]?.name !== "") listing.addTotals();
  listing.flush();
}

export function formatListing(objects: readonly InspectedObject<LineStream>[], { colour = false } = {}): string {
  let text = "";
  writeListing(objects, colour, (chunk) => {
    text += chunk;
  });
  return text;
}
