/**
 * Most of an assembly file is known bytes, with labels and instructions that name a label among them. Such a passage is
 * one piece, and each of those is only a mark in it.
 */
import { chooseEncoding, encodeAs, writeInstruction } from "../isa/encode.js";
import type { Encoding } from "../isa/encoding.js";
import type { Instruction } from "../isa/instruction.js";
import { InputError } from "../support/errors.js";
import type { Target } from "../target/target.js";
import type { Addresses } from "./addresses.js";
import { type Position, type Row, type Site, withOperand } from "./pieces.js";
import { type Expression, Label, type Provenance, type SourceItem } from "./program.js";
import { baseOf, isBranchOperand, needsWidening, type Statement, statementBits } from "./statements.js";
import type { Writer } from "./writer.js";

export type Passage = Extract<SourceItem, { kind: "passage" }>;

/** A distance that every form can hold. */
const SHORT_DISTANCE_BYTES = 4;

/** What instructions that differ only in their label have in common. */
export class LabelUse {
  readonly isBranch: boolean;
  readonly leastBytes: number;
  readonly mayWiden: boolean;
  private readonly narrow: Encoding | null;
  private readonly wide: Encoding | null;
  private readonly narrowBits: number;
  private readonly wideBits: number;
  /** With the distance last asked about. */
  private readonly operands: number[];
  private wider: LabelUse | null = null;

  constructor(
    readonly instruction: Instruction,
    /** Of the label among the operands. */
    readonly position: number,
    readonly target: Target,
  ) {
    const [narrow, wide] = [2, 4].map((bytes) => withOperand(instruction, position, SHORT_DISTANCE_BYTES, bytes));
    this.isBranch = isBranchOperand(instruction, position);
    this.narrow = instruction.widthBytes === 4 ? null : chooseEncoding(narrow, target);
    this.wide = instruction.widthBytes === 2 ? null : chooseEncoding(wide, target);
    this.narrowBits = this.narrow ? encodeAs(this.narrow, narrow) | 0 : 0;
    this.wideBits = this.wide ? encodeAs(this.wide, wide) | 0 : 0;
    this.leastBytes = instruction.widthBytes || (this.narrow ? 2 : 4);
    this.mayWiden = this.narrow !== null && this.wide !== null;
    this.operands = instruction.operands.slice();
  }

  /** With only its 32-bit form, if it has one. */
  widened(): LabelUse {
    if (!this.wide) return this;
    this.wider ??= new LabelUse({ ...this.instruction, widthBytes: 4 }, this.position, this.target);
    return this.wider;
  }

  reachesNarrowly(distanceBytes: number): boolean {
    return this.narrow !== null && this.narrow.codecs[this.position].encode(distanceBytes, this.operands) >= 0;
  }

  /** -1 if the usual form of that size does not reach. */
  bitsFor(distanceBytes: number, sizeBytes: number): number {
    const form = sizeBytes === 2 ? this.narrow : this.wide;
    if (form === null) return -1;
    this.operands[this.position] = distanceBytes;
    return form.repack(sizeBytes === 2 ? this.narrowBits : this.wideBits, this.position, this.operands);
  }

  statement(expression: Expression, provenance: Provenance | null): Statement {
    const { instruction, position, target } = this;
    return { kind: "statement", instruction, operand: { position, expression, use: "label" }, target, provenance };
  }
}

/** The text that marks come from. */
export interface Origins {
  provenanceAt(textOffset: number): Provenance;
}

/** Defines the label in `expression` if it has no `use`; otherwise it is an instruction. */
export class Mark {
  // Notes of the last layout.
  row: Row | null = null;
  offsetBytes = 0;
  sizeBytes = 0;
  /** Set if the operand is a local label of the same section, plus `addend`, as most are. */
  destination: Position | null = null;
  addend = 0;

  constructor(
    /** It comes before this one of the passage's `bytes`, which have no room for it. */
    readonly index: number,
    public expression: Expression,
    public use: LabelUse | null,
    readonly origins: Origins | null,
    readonly textOffset: number,
  ) {}

  putIn(row: Row): PlacedMark {
    this.row = row;
    return this as PlacedMark;
  }

  get provenance(): Provenance | null {
    return this.origins?.provenanceAt(this.textOffset) ?? null;
  }
}

export type PlacedMark = Mark & Site;

/** Defines its labels, and gives its instructions their least sizes. */
export function startPassage({ marks }: Passage, row: Row, addresses: Addresses): void {
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index].putIn(row);
    const { use, expression } = mark;
    if (use !== null) {
      mark.sizeBytes = use.leastBytes;
      row.labelUses.push(mark);
    } else if (expression instanceof Label) addresses.place(expression, mark);
  }
}

/** Call once every section's labels are defined. */
export function findDestinations(row: Row, addresses: Addresses): void {
  const { labelUses } = row;
  for (let index = 0; index < labelUses.length; index++) {
    const mark = labelUses[index];
    const { expression, use } = mark;
    let label = expression;
    if (typeof label === "object" && !(label instanceof Label)) {
      if (label.operator === "+" && typeof label.right === "bigint") {
        mark.addend = Number(label.right);
        label = label.left;
      }
    }
    const place = label instanceof Label && label.binding === "local" ? addresses.placeOf(label) : null;
    mark.destination = place !== null && place.row === row ? place : null;
    if (use?.mayWiden) row.narrowUses.push(mark);
  }
}

function mustWiden(mark: PlacedMark, use: LabelUse, addresses: Addresses): boolean {
  const { destination } = mark;
  if (destination !== null)
    return !use.reachesNarrowly(destination.offsetBytes + mark.addend - baseOf(mark.offsetBytes, use.isBranch));
  try {
    return needsWidening(use.statement(mark.expression, null), mark, addresses);
  } catch (error) {
    // Faults wait until it is written.
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** Returns whether any instruction had to widen. */
export function widenMarks({ narrowUses }: Row, addresses: Addresses): boolean {
  let hasWidened = false;
  for (let index = 0; index < narrowUses.length; index++) {
    const mark = narrowUses[index];
    if (mark.sizeBytes === 4 || mark.use === null || !mustWiden(mark, mark.use, addresses)) continue;
    mark.sizeBytes = 4;
    hasWidened = true;
  }
  return hasWidened;
}

function writeUse(mark: PlacedMark, use: LabelUse, writer: Writer): void {
  const { destination, offsetBytes, sizeBytes } = mark;
  const bits =
    destination === null || offsetBytes & 1
      ? -1
      : use.bitsFor(destination.offsetBytes + mark.addend - baseOf(offsetBytes, use.isBranch), sizeBytes);
  try {
    const known = bits < 0 ? statementBits(use.statement(mark.expression, null), mark, writer) : bits;
    writeInstruction(writer.section.bytes, offsetBytes, known);
  } catch (error) {
    writer.addresses.record(mark.provenance, error);
  }
  writer.offsetBytes = offsetBytes + sizeBytes;
}

export function writePassage({ bytes, start, end, isCode, marks }: Passage, piece: Site, writer: Writer): void {
  writer.begin(isCode ? "code" : "data", piece.sizeBytes, null);
  let done = start;
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index];
    if (mark.use === null) continue;
    writer.raw(bytes, done, mark.index);
    done = mark.index;
    writeUse(mark.putIn(piece.row), mark.use, writer);
  }
  writer.raw(bytes, done, end);
}
