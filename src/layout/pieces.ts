/**
 * A section during layout is a row of pieces. Labels name the starts of pieces, and a literal pool may follow any piece
 * that allows one, so placing pools never changes the row.
 */
import { alignUp } from "../ir/types.js";
import { Condition, type Instruction } from "../isa/instruction.js";
import type { Target } from "../target/target.js";
import type { Passage, PlacedUse } from "./passages.js";
import type {
  CodeItem,
  Expression,
  Label,
  PooledObject,
  Provenance,
  Reference,
  Section,
  SourceItem,
} from "./program.js";

export interface Position {
  readonly row: Row;
  readonly offsetBytes: number;
}

/** The room that an instruction has. */
export interface Site extends Position {
  readonly sizeBytes: number;
}

const noBranches: readonly Branch[] = [];

/** Holds a branch, a table, a load or a source item, or else a run of instructions or source items of fixed size. */
export class Piece implements Site {
  offsetBytes = 0;
  sizeBytes = 0;
  isLabelled = false;
  /** Starts a unit whose address must differ from that of every other such unit. */
  isSignificant = false;
  /** Control never runs off its end, so a pool after it needs no jump round it. */
  isBarrier = false;
  allowsPool = false;
  /** Gets nothing that trades time for bytes. */
  isHot = false;
  pool: Pool | null = null;
  branch: Branch | null = null;
  table: Table | null = null;
  load: Load | null = null;
  source: SourceItem | null = null;
  /** Its source aligns or advances, so its size depends on its offset. */
  isPadding = false;
  /** Its source, if that is one. */
  passage: Passage | null = null;
  /** The branches that lead here, in order. */
  arrivals: readonly Branch[] = noBranches;
  /** A run, as a range of the row's `instructions`. */
  firstInstruction = 0;
  instructionCount = 0;
  /** A run, as the next so many of the row's `fixedSources`. */
  sourceCount = 0;
  /** `.org` pads at least to here. */
  leastEndBytes = 0;

  constructor(
    readonly row: Row,
    readonly index: number,
    readonly provenance: Provenance | null,
  ) {}

  /** Its size if it starts at `offsetBytes`. */
  sizeAt(offsetBytes: number): number {
    const { source } = this;
    if (source === null) return this.sizeBytes;
    if (source.kind === "advance") return Math.max(0, this.leastEndBytes - offsetBytes);
    if (source.kind !== "align") return this.sizeBytes;
    // In integer arithmetic: one float here would make V8 box the offset and size of every piece.
    const paddingBytes = -offsetBytes & (source.alignBytes - 1);
    return paddingBytes > source.limitBytes ? 0 : paddingBytes;
  }

  /** Where a pool's first entry would be if the piece ended at `endBytes`. */
  poolOffsetAfter(endBytes: number): number {
    return (endBytes + (this.isBarrier ? 3 : 5)) & ~3;
  }

  /** Past its pool too. */
  get endBytes(): number {
    return this.pool === null ? this.offsetBytes + this.sizeBytes : this.pool.endBytes;
  }
}

/** How Armv6-M, which has no `b.w`, gets beyond the reach of `b`. A tail call has its spare register instead. */
export const FarWay = { call: -1, keepingLink: -2 } as const;

/** Where a branch goes. */
export interface Goal {
  readonly label: Label;
  /** Null if only the linker knows. */
  destination: Piece | null;
  readonly isTailCall: boolean;
  farWay: number;
}

/**
 * A jump or tail call. The instruction that leaves for the goal is its leap. A conditional branch whose leap cannot
 * reach gets a guard, which skips an unconditional leap when the condition fails.
 */
export class Branch {
  guardBytes = 0;
  leapBytes = 2;
  /** The branch whose leap this one hops through. */
  via: Branch | null = null;
  /** Hops on the way to the goal, or -1 while there is no way. */
  hopCount = 0;
  /** Every branch to the same place, in order, and this one's position there. */
  group: readonly Branch[] = [];
  rank = 0;
  isHoppedThrough = false;

  constructor(
    readonly piece: Piece,
    public condition: number,
    /** For cbz (condition `eq`) and cbnz; otherwise -1. */
    readonly register: number,
    public goal: Goal,
    readonly mayHop: boolean,
  ) {}

  get leapOffsetBytes(): number {
    return this.piece.offsetBytes + this.guardBytes;
  }

  get leapsAlways(): boolean {
    return this.guardBytes > 0 || this.condition === Condition.al;
  }
}

export class Table {
  destinations: readonly Piece[] = [];
  /** The section's dispatch routine for this register, if it has one. */
  dispatcher: Piece | null = null;

  constructor(
    readonly piece: Piece,
    readonly register: number,
    readonly targets: readonly Label[],
  ) {}
}

export interface PoolWord {
  readonly value: Expression;
  readonly sizeBytes: number;
  readonly relocationType: number;
}

/** A value that the section loads, with every load of it and every pool entry that holds it, both in order. */
export class Constant {
  readonly loads: Load[] = [];
  entries: Entry[] = [];
  /** The object whose address this is, if the first entry holds the object itself. */
  object: { readonly contents: PooledObject; readonly place: Piece } | null = null;
  /** Marks it as counted in one search for a pool's site. */
  stamp = -1;

  constructor(
    readonly words: readonly PoolWord[],
    readonly sizeBytes: number,
    /** Set if it is an address that `adr` could make. */
    readonly address: Reference | null,
  ) {}

  /** The size of the object, if the next entry is to hold it, or else 0. */
  get waitingObjectBytes(): number {
    return this.object && this.entries.length === 0 ? this.object.contents.bytes.length : 0;
  }

  get nextEntryBytes(): number {
    return alignUp(this.waitingObjectBytes, 4) || this.sizeBytes;
  }
}

/**
 * A leader gets an entry within the forward reach of a 16-bit load. Any other load is 32 bits wide, and makes do with an
 * immediate, `adr` or an entry that is there for others.
 */
export class Load {
  isLeader = true;
  entry: Entry | null = null;
  nextLeader: Load | null = null;
  /** Roughly how many entries this leader and those after it need. */
  entryCount = 0;

  constructor(
    readonly piece: Piece,
    readonly constant: Constant,
    /** The `.lit` load, with a placeholder last. */
    readonly instruction: Instruction,
    /** The size and reach that it has as a leader, and the reach, either way, of its 32-bit form (0 if none). */
    readonly leastBytes: number,
    readonly wideReachBytes: number,
    /** A 32-bit instruction that makes the value with no load. */
    readonly immediate: Instruction | null,
  ) {}
}

export class Entry {
  innerOffsetBytes = 0;

  constructor(
    readonly pool: Pool,
    readonly constant: Constant,
    readonly holdsObject: boolean,
    /** A multiple of 4. */
    readonly sizeBytes: number,
    /** The farthest offset that its first load reaches. */
    readonly limitBytes: number,
  ) {}

  get offsetBytes(): number {
    return this.pool.offsetBytes + this.innerOffsetBytes;
  }
}

export class Pool {
  entries: Entry[] = [];
  /** Of all the entries. */
  sizeBytes = 0;
  /** An object that ends in a halfword of padding, and goes last so that code can have that halfword. */
  tail: Entry | null = null;

  constructor(
    readonly piece: Piece,
    /** Of the first entry. */
    public offsetBytes: number,
  ) {}

  get endBytes(): number {
    return this.offsetBytes + this.sizeBytes - (this.tail ? 2 : 0);
  }
}

export type InstructionItem = Extract<CodeItem, { kind: "instruction" }>;

/** Gives every mark its offset, and returns the size of the whole. */
function measurePassage({ start, end, marks }: Passage, offsetBytes: number): number {
  let shiftBytes = offsetBytes - start;
  for (let index = 0; index < marks.length; index++) {
    const mark = marks[index];
    mark.offsetBytes = mark.index + shiftBytes;
    shiftBytes += mark.sizeBytes;
  }
  return end + shiftBytes - offsetBytes;
}

export class Row {
  readonly pieces: Piece[] = [];
  readonly instructions: InstructionItem[] = [];
  /** The bits of each of `instructions`. */
  readonly encodings: number[] = [];
  readonly fixedSources: SourceItem[] = [];
  branches: Branch[] = [];
  readonly tables: Table[] = [];
  readonly constants: Constant[] = [];
  /** Source pieces whose size depends on an expression. */
  readonly stretchy: Piece[] = [];
  /** The marks of passages that are 16-bit instructions and could widen. */
  readonly narrowUses: PlacedUse[] = [];
  /** Whether any of those has an operand that must be evaluated, and so may depend on other sections. */
  hasStretchyMarks = false;
  pools: Pool[] = [];
  sizeBytes = 0;
  alignBytes: number;

  constructor(
    readonly section: Section,
    readonly target: Target,
  ) {
    this.alignBytes = section.alignBytes;
  }

  /** Gives every piece and pool its offset. */
  measure(): void {
    const { pieces } = this;
    let offsetBytes = 0;
    for (let index = 0; index < pieces.length; index++) {
      const piece = pieces[index];
      piece.offsetBytes = offsetBytes;
      if (piece.isPadding) piece.sizeBytes = piece.sizeAt(offsetBytes);
      else if (piece.passage !== null) piece.sizeBytes = measurePassage(piece.passage, offsetBytes);
      offsetBytes += piece.sizeBytes;
      const { pool } = piece;
      if (pool === null) continue;
      pool.offsetBytes = piece.poolOffsetAfter(offsetBytes);
      offsetBytes = pool.endBytes;
    }
    this.sizeBytes = offsetBytes;
    for (const { object, entries } of this.constants) {
      if (object && entries.length > 0) object.place.offsetBytes = entries[0].offsetBytes;
    }
  }
}

/** The address from which a literal load or `adr` at `offsetBytes` counts. */
export function literalBase(offsetBytes: number): number {
  return (offsetBytes + 4) & ~3;
}

export function instructionOf(
  operation: string,
  operands: readonly number[],
  widthBytes = 0,
  condition: number = Condition.al,
): Instruction {
  return { operation, operands, condition, insideIt: false, flags: "keep", widthBytes };
}

export function settingFlags(operation: string, operands: readonly number[]): Instruction {
  return { operation, operands, condition: Condition.al, insideIt: false, flags: "set", widthBytes: 0 };
}

export function withOperand(
  instruction: Instruction,
  position: number,
  value: number,
  widthBytes: number,
): Instruction {
  const { operation, operands, condition, insideIt, flags } = instruction;
  const changed = operands.slice();
  changed[position] = value;
  return { operation, operands: changed, condition, insideIt, flags, widthBytes };
}
