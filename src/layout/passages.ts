/**
 * Most of an assembly file is known bytes, with labels and instructions that name a label among them. Such a passage is
 * one piece, and each of those is only a mark in it.
 */
import { chooseEncoding, encodeAs } from "../isa/encode.js";
import type { Encoding } from "../isa/encoding.js";
import type { Instruction } from "../isa/instruction.js";
import { InputError } from "../support/errors.js";
import type { Target } from "../target/target.js";
import type { Addresses } from "./addresses.js";
import { type Position, type Row, type Site, withOperand } from "./pieces.js";
import { type Expression, Label, type Provenance, type SourceItem } from "./program.js";
import {
  baseOf,
  encodeStatement,
  isBranchOperand,
  labelOperand,
  needsWidening,
  oddAddress,
  type Statement,
} from "./statements.js";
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
  /** Where a branch leads, and how far on that was when the 16-bit form was last seen to reach. */
  destination: Position | null = null;
  reachedBytes = 0;

  constructor(
    /** It comes before this one of the passage's `bytes`, which have no room for it. */
    readonly index: number,
    public expression: Expression,
    public use: LabelUse | null,
    readonly origins: Origins | null,
    readonly textOffset: number,
  ) {}

  get provenance(): Provenance | null {
    return this.origins?.provenanceAt(this.textOffset) ?? null;
  }
}

/** What `startPassage` makes of every mark. */
export type PlacedMark = Mark & Site;

/** Defines its labels, and gives its instructions their least sizes. */
export function startPassage({ marks }: Passage, row: Row, addresses: Addresses): void {
  const { narrowUses } = row;
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index] as PlacedMark;
    mark.row = row;
    const { use } = mark;
    if (use === null) addresses.place(mark.expression as Label, mark);
    else {
      mark.sizeBytes = use.leastBytes;
      mark.destination = null;
      if (use.mayWiden) narrowUses.push(mark);
    }
  }
}

/** The short way, for a local label of the same section, perhaps plus a number; otherwise null. */
function nearDistance(mark: PlacedMark, use: LabelUse, addresses: Addresses): number | null {
  let label = mark.expression;
  let addend = 0;
  if (!(label instanceof Label)) {
    if (typeof label === "bigint" || label.operator !== "+" || typeof label.right !== "bigint") return null;
    addend = Number(label.right);
    label = label.left;
    if (!(label instanceof Label)) return null;
  }
  const place = addresses.placeOf(label);
  if (place === null || place.row !== mark.row || label.binding !== "local") return null;
  return place.offsetBytes + addend - baseOf(mark.offsetBytes, use.isBranch);
}

function mustWiden(mark: PlacedMark, use: LabelUse, addresses: Addresses): boolean {
  const distanceBytes = nearDistance(mark, use, addresses);
  if (distanceBytes !== null) {
    const destination = use.isBranch && mark.expression instanceof Label ? mark.expression.place : null;
    mark.destination = destination;
    mark.reachedBytes = destination === null ? 0 : destination.offsetBytes - mark.offsetBytes;
    return !use.reachesNarrowly(distanceBytes);
  }
  try {
    if (needsWidening(use.statement(mark.expression, null), mark, addresses)) return true;
  } catch (error) {
    // Faults wait until it is written.
    if (!(error instanceof InputError)) throw error;
  }
  mark.row.hasStretchyMarks = true;
  return false;
}

/** Returns whether any instruction had to widen. */
export function widenMarks({ narrowUses }: Row, addresses: Addresses): boolean {
  const count = narrowUses.length;
  let keptCount = 0;
  for (let index = 0; index < count; index++) {
    const mark = narrowUses[index];
    const { destination, use } = mark;
    const isAsBefore = destination !== null && destination.offsetBytes - mark.offsetBytes === mark.reachedBytes;
    if (!isAsBefore && use !== null && mustWiden(mark, use, addresses)) mark.sizeBytes = 4;
    else narrowUses[keptCount++] = mark;
  }
  narrowUses.length = keptCount;
  return keptCount < count;
}

function bitsOf(mark: PlacedMark, use: LabelUse, writer: Writer): number {
  const { expression, sizeBytes, offsetBytes, destination } = mark;
  if (offsetBytes & 1) throw oddAddress();
  const distanceBytes =
    destination !== null
      ? destination.offsetBytes - baseOf(offsetBytes, true)
      : (nearDistance(mark, use, writer.addresses) ??
        labelOperand(use.instruction, use.position, expression, mark, writer));
  const bits = use.bitsFor(distanceBytes, sizeBytes);
  return bits < 0 ? encodeStatement(use.statement(expression, null), distanceBytes, sizeBytes) : bits;
}

export function writePassage({ bytes, start, end, isCode, marks }: Passage, writer: Writer): void {
  const content = isCode ? "code" : "data";
  let done = start;
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index] as PlacedMark;
    const { use } = mark;
    if (use === null) continue;
    if (done < mark.index) {
      writer.begin(content, mark.index - done, null);
      writer.raw(bytes, done, mark.index);
      done = mark.index;
    }
    try {
      writer.bits(bitsOf(mark, use, writer), null);
    } catch (error) {
      writer.addresses.record(mark.provenance, error);
      writer.offsetBytes += mark.sizeBytes;
    }
  }
  writer.begin(content, end - done, null);
  writer.raw(bytes, done, end);
}
