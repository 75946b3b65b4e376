/** Turns source items into pieces, with literal pools where `.ltorg` puts them. */
import { SectionFlag } from "../elf/constants.js";
import type { Addresses } from "./addresses.js";
import { Piece, type Row } from "./pieces.js";
import { type Expression, Label, type Provenance, type SourceItem } from "./program.js";
import { fixedBytes, startSource } from "./source-items.js";

interface WrittenLiteral {
  readonly label: Label;
  readonly value: Expression;
  readonly sizeBytes: number;
  readonly provenance: Provenance | null;
}

export class RowBuilder {
  private readonly waitingLabels: Label[] = [];
  private waitingCount = 0;
  /** The run that the next item of fixed size may join. */
  private run: Piece | null = null;
  private readonly literals = new Map<string | WrittenLiteral, WrittenLiteral>();
  private readonly labelNumbers = new Map<Label, number>();

  constructor(
    readonly row: Row,
    readonly addresses: Addresses,
  ) {}

  get hasWaitingLabels(): boolean {
    return this.waitingCount > 0;
  }

  addLabel(label: Label): void {
    this.waitingLabels[this.waitingCount++] = label;
    this.run = null;
  }

  addPiece(provenance: Provenance | null): Piece {
    const { row, waitingLabels } = this;
    const piece = new Piece(row, row.pieces.length, provenance);
    row.pieces.push(piece);
    this.run = null;
    for (let index = 0; index < this.waitingCount; index++) this.addresses.define(waitingLabels[index], piece);
    this.waitingCount = 0;
    return piece;
  }

  /** The last piece, after giving any waiting labels an empty one. */
  close(): Piece {
    const last = this.row.pieces.at(-1);
    return last && !this.hasWaitingLabels ? last : this.addPiece(null);
  }

  align(alignBytes: number, fillByte: number | null): void {
    this.addSource({ kind: "align", alignBytes, fillByte, limitBytes: alignBytes, provenance: null });
  }

  addSource(item: SourceItem): void {
    const { kind } = item;
    if (kind === "label") this.addLabel(item.label);
    else if (kind === "pool") this.flushLiterals();
    else if (kind === "pool-load") this.addPoolLoad(item);
    else {
      const { row } = this;
      const piece = this.addPiece(item.provenance);
      piece.source = item;
      piece.isPadding = kind === "align" || kind === "advance";
      if (startSource(item, piece, this.addresses)) row.stretchy.push(piece);
      if (kind === "align" || row.alignBytes < 2) this.raiseAlignment(item);
    }
  }

  /** For a section's own items, which no pool comes between: those of fixed size share a piece. */
  addOrJoin(item: SourceItem): void {
    const sizeBytes = fixedBytes(item);
    if (sizeBytes < 0) {
      this.addSource(item);
      return;
    }
    const run = this.run ?? this.addPiece(item.provenance);
    this.run = run;
    run.sizeBytes += sizeBytes;
    run.sourceCount++;
    this.row.fixedSources.push(item);
    if (this.row.alignBytes < 2) this.raiseAlignment(item);
  }

  flushLiterals(): void {
    for (const { label, value, sizeBytes, provenance } of this.literals.values()) {
      this.align(sizeBytes, 0);
      this.addLabel(label);
      this.addSource({ kind: "value", value, sizeBytes, relocationType: 0, provenance });
    }
    this.literals.clear();
  }

  private raiseAlignment(item: SourceItem): void {
    const { row } = this;
    const isCode = item.kind === "statement" || ((item.kind === "bytes" || item.kind === "passage") && item.isCode);
    const isAlignable = isCode && (row.section.flags & SectionFlag.alloc) !== 0;
    row.alignBytes = Math.max(row.alignBytes, item.kind === "align" ? item.alignBytes : isAlignable ? 2 : 1);
  }

  private addPoolLoad(item: Extract<SourceItem, { kind: "pool-load" }>): void {
    const { instruction, value, sizeBytes, target, provenance } = item;
    const fresh = { label: new Label(), value, sizeBytes, provenance };
    const text = this.keyOf(value, sizeBytes);
    const key = text === null ? fresh : `${sizeBytes} ${text}`;
    const literal = this.literals.get(key) ?? fresh;
    this.literals.set(key, literal);
    const operand = { position: instruction.operands.length - 1, expression: literal.label, use: "label" } as const;
    this.addSource({ kind: "statement", instruction, operand, target, provenance });
  }

  /** The same for equal numbers, and for the same label with the same offset; null for anything more involved. */
  private keyOf(value: Expression, sizeBytes: number): string | null {
    if (typeof value === "bigint") return `${BigInt.asUintN(sizeBytes * 8, value)}`;
    if (value instanceof Label) return this.keyOf({ operator: "+", left: value, right: 0n }, sizeBytes);
    const { operator, left, right } = value;
    if (!(left instanceof Label) || typeof right !== "bigint" || (operator !== "+" && operator !== "-")) return null;
    const number = this.labelNumbers.get(left) ?? this.labelNumbers.size;
    this.labelNumbers.set(left, number);
    return `${number} ${operator === "+" ? right : -right}`;
  }
}
