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
const MAX_ADDEND_BYTES = 1n << 24n;

/** What instructions that differ only in their label have in common. */
export class LabelUse {
  readonly isBranch: boolean;
  readonly leastBytes: number;
  readonly mayWiden: boolean;
  /** What any 16-bit form asks a distance to be a multiple of. */
  readonly stepBytes: number;
  /** Every such multiple between these is known to suit the 16-bit form. */
  leastReachBytes = SHORT_DISTANCE_BYTES;
  mostReachBytes = SHORT_DISTANCE_BYTES;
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
    this.stepBytes = this.isBranch ? 2 : 4;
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
    if (this.narrow === null || this.narrow.codecs[this.position].encode(distanceBytes, this.operands) < 0)
      return false;
    this.leastReachBytes = Math.min(this.leastReachBytes, distanceBytes);
    this.mostReachBytes = Math.max(this.mostReachBytes, distanceBytes);
    return true;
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
  /** Where its label is, if that is local and in the same section, and the number added to it. Undefined until asked. */
  destination: Position | null | undefined = undefined;
  addendBytes = 0;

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
type PlacedMark = Mark & Site;
export type PlacedUse = PlacedMark & { readonly use: LabelUse };

/** Defines its labels, and gives its instructions their least sizes. */
export function startPassage({ marks }: Passage, row: Row, addresses: Addresses): void {
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index] as PlacedMark;
    mark.row = row;
    const { use } = mark;
    if (use === null) addresses.place(mark.expression as Label, mark);
    else {
      mark.sizeBytes = use.leastBytes;
      mark.destination = undefined;
      if (use.mayWiden) row.narrowUses.push(mark as PlacedUse);
    }
  }
}

/** Once every label has its place. */
function findDestination(mark: PlacedUse, addresses: Addresses): Position | null {
  let label = mark.expression;
  mark.addendBytes = 0;
  if (typeof label === "object" && !(label instanceof Label) && label.operator === "+") {
    const { left, right } = label;
    if (typeof right === "bigint" && right >= 0n && right < MAX_ADDEND_BYTES) {
      mark.addendBytes = Number(right);
      label = left;
    }
  }
  const place = label instanceof Label && label.binding === "local" ? addresses.placeOf(label) : null;
  mark.destination = place !== null && place.row === mark.row ? place : null;
  return mark.destination;
}

/** For a mark with no destination. */
function needsWideForm(mark: PlacedUse, addresses: Addresses): boolean {
  try {
    if (needsWidening(mark.use.statement(mark.expression, null), mark, addresses)) return true;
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
    const { use, destination = findDestination(mark, addresses) } = mark;
    let reaches: boolean;
    if (destination === null) reaches = !needsWideForm(mark, addresses);
    else {
      const distanceBytes = destination.offsetBytes + mark.addendBytes - baseOf(mark.offsetBytes, use.isBranch);
      reaches =
        (distanceBytes >= use.leastReachBytes &&
          distanceBytes <= use.mostReachBytes &&
          (distanceBytes & (use.stepBytes - 1)) === 0) ||
        use.reachesNarrowly(distanceBytes);
    }
    if (reaches) narrowUses[keptCount++] = mark;
    else mark.sizeBytes = 4;
  }
  narrowUses.length = keptCount;
  return keptCount < count;
}

function bitsOf(mark: PlacedUse, writer: Writer): number {
  const { use, expression, sizeBytes, offsetBytes, destination = findDestination(mark, writer.addresses) } = mark;
  if (offsetBytes & 1) throw oddAddress();
  writer.offsetBytes = offsetBytes;
  const distanceBytes =
    destination !== null
      ? destination.offsetBytes + mark.addendBytes - baseOf(offsetBytes, use.isBranch)
      : labelOperand(use.instruction, use.position, expression, mark, writer);
  const bits = use.bitsFor(distanceBytes, sizeBytes);
  return bits < 0 ? encodeStatement(use.statement(expression, null), distanceBytes, sizeBytes) : bits;
}

export function writePassage({ bytes, start, end, isCode, marks }: Passage, sizeBytes: number, writer: Writer): void {
  writer.begin(isCode ? "code" : "data", sizeBytes, null);
  const output = writer.section.bytes;
  let at = writer.offsetBytes;
  let done = start;
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index];
    if (mark.use === null) continue;
    for (const next = mark.index; done < next; ) output[at++] = bytes[done++];
    try {
      writeInstruction(output, at, bitsOf(mark as PlacedUse, writer));
    } catch (error) {
      writer.addresses.record(mark.provenance, error);
    }
    at += mark.sizeBytes;
  }
  while (done < end) output[at++] = bytes[done++];
  writer.offsetBytes = at;
}
