/** How many registers are free at each program point, and which pieces hold one. */
import { Bank } from "../machine/function.js";
import { ANYWHERE } from "../machine/instruction.js";
import { countOnes } from "../support/bits.js";
import { LOW_REGISTERS } from "../target/registers.js";
import { Role, takenAt } from "./numbering.js";
import { FROM_NOWHERE, type Ranges } from "./ranges.js";

/** What an allocation may use, as masks of core registers. */
export interface RegisterFile {
  readonly allocatable: number;
  /** Those that the function must save if it writes them. */
  readonly preserved: number;
}

const FLOAT_UNITS = 32;

/**
 * Points are counted once for the core registers and, if the function has floats, once more for those. An operand
 * that must be in a register is charged from the start, so a piece pays only for the points between its ends.
 */
export class Pressure {
  readonly room: Int16Array;
  /** By point: how much of the room is in high registers, which a mere constant is not worth. */
  readonly costlyRoom: Uint8Array;
  readonly pointCount: number;
  /** By piece. */
  readonly isKept: Uint8Array;
  readonly isBlocked: Uint8Array;
  /** By piece: the instruction before which a load starts it in place of its origin, or -1. */
  readonly loadedAt: Int32Array;
  readonly firstCharged: Int32Array;
  readonly lastCharged: Int32Array;
  private readonly stamps: Int32Array;
  private stamp = 0;
  /** The point that last stopped a piece, which is likely to stop the next too. */
  private lastFull = -1;
  private readonly found: number[] = [];

  constructor(
    readonly ranges: Ranges,
    { allocatable }: RegisterFile,
  ) {
    const { code, machine } = ranges.numbering;
    const pieceCount = ranges.froms.length;
    this.pointCount = 2 * code.length;
    const hasFloats = machine.values.banks.some((bank) => bank !== Bank.core);
    this.room = new Int16Array(this.pointCount * (hasFloats ? 2 : 1)).fill(FLOAT_UNITS);
    this.room.fill(countOnes(allocatable), 0, this.pointCount);
    this.costlyRoom = new Uint8Array(this.room.length).fill(
      countOnes(allocatable & ~LOW_REGISTERS),
      0,
      this.pointCount,
    );
    this.isKept = new Uint8Array(pieceCount);
    this.isBlocked = new Uint8Array(pieceCount);
    this.loadedAt = new Int32Array(pieceCount).fill(-1);
    this.firstCharged = new Int32Array(pieceCount);
    this.lastCharged = new Int32Array(pieceCount);
    this.stamps = new Int32Array(pieceCount);
    this.chargeBoundaries(allocatable, hasFloats);
    this.chargeOperands();
    for (let variable = 0; variable < ranges.variableCount; variable++) this.measurePieces(variable);
  }

  baseOf(variable: number): number {
    return this.ranges.bankOf(variable) === Bank.core ? 0 : this.pointCount;
  }

  widthOf(variable: number): number {
    return this.ranges.bankOf(variable) === Bank.double ? 2 : 1;
  }

  /**
   * Keeps the value in a register all the way to each of `roots`, or changes nothing and returns false. If `loaded`
   * is a piece, the value is loaded near its end. `isThrifty` leaves the costly room alone.
   */
  keep(variable: number, roots: ArrayLike<number>, isThrifty: boolean, loaded = -1): boolean {
    const { ranges, found, stamps, isKept } = this;
    const stamp = ++this.stamp;
    const width = this.widthOf(variable);
    const loadIndex = loaded < 0 ? -1 : ranges.numbering.exitOf(ranges.blockOf(loaded));
    const loadsThere = loaded >= 0 && ranges.froms[loaded] <= 2 * loadIndex;
    const visit = (piece: number): void => {
      if (isKept[piece] || stamps[piece] === stamp) return;
      stamps[piece] = stamp;
      found.push(piece);
    };
    found.length = 0;
    for (let at = 0; at < roots.length; at++) visit(roots[at]);
    for (let at = 0; at < found.length; at++) {
      const piece = found[at];
      const origin = ranges.origins[piece];
      const isLoaded = loadsThere && piece === loaded;
      if (this.isBlocked[piece] || (origin === FROM_NOWHERE && !isLoaded)) return false;
      const first = isLoaded ? this.baseOf(variable) + 2 * loadIndex : this.firstCharged[piece];
      if (!this.hasRoom(first, this.lastCharged[piece], width, isThrifty)) return false;
      if (isLoaded) continue;
      if (origin >= 0 && !ranges.isSupply(origin)) visit(ranges.pieceAt[origin]);
      for (let link = ranges.linkCount(piece) - 1; link >= 0; link--)
        visit(ranges.links[ranges.firstLinks[piece] + link]);
    }
    for (const piece of found) {
      isKept[piece] = 1;
      if (loadsThere && piece === loaded) this.loadedAt[piece] = loadIndex;
      this.charge(variable, piece, width);
    }
    return true;
  }

  /** Gives up all of a variable's registers. */
  release(variable: number): void {
    for (let piece = this.ranges.firstPieces[variable]; piece < this.ranges.firstPieces[variable + 1]; piece++) {
      if (this.isKept[piece]) this.charge(variable, piece, -this.widthOf(variable));
      this.isKept[piece] = 0;
      this.loadedAt[piece] = -1;
    }
  }

  /** The first point at which a kept piece holds a register. */
  startOf(piece: number): number {
    return this.loadedAt[piece] < 0 ? this.ranges.froms[piece] : 2 * this.loadedAt[piece];
  }

  private charge(variable: number, piece: number, amount: number): void {
    const first =
      this.loadedAt[piece] < 0 ? this.firstCharged[piece] : this.baseOf(variable) + 2 * this.loadedAt[piece];
    for (let point = this.lastCharged[piece]; point >= first; point--) this.room[point] -= amount;
  }

  private hasRoom(first: number, last: number, width: number, isThrifty: boolean): boolean {
    const { room, costlyRoom } = this;
    if (first <= this.lastFull && this.lastFull <= last && room[this.lastFull] < width) return false;
    for (let point = first; point <= last; point++) {
      if (room[point] >= (isThrifty ? width + costlyRoom[point] : width)) continue;
      this.lastFull = point;
      return false;
    }
    return true;
  }

  private chargeBoundaries(allocatable: number, hasFloats: boolean): void {
    const { code, boundaries } = this.ranges.numbering;
    for (const index of boundaries) {
      const left = allocatable & ~takenAt(code[index], false);
      for (let point = 2 * index + (code[index].opcode.kind === "assembly" ? 0 : 1); point <= 2 * index + 1; point++) {
        this.room[point] = countOnes(left);
        this.costlyRoom[point] = countOnes(left & ~LOW_REGISTERS);
        if (!hasFloats) continue;
        this.room[this.pointCount + point] = countOnes(~takenAt(code[index], true));
        this.costlyRoom[this.pointCount + point] = code[index].opcode.kind === "call" ? FLOAT_UNITS : 0;
      }
    }
  }

  private chargeOperands(): void {
    const { roles, variables, numbering } = this.ranges;
    for (let occurrence = 0; occurrence < roles.length; occurrence++) {
      const role = roles[occurrence];
      if (role === Role.none || role > Role.lateUse) continue;
      const index = numbering.instructionOf[occurrence];
      const point = this.baseOf(variables[occurrence]) + 2 * index;
      const width = this.widthOf(variables[occurrence]);
      if (role !== Role.definition) this.room[point] -= width;
      // A result that arrives in a fixed register is in one that the boundary has taken already.
      const isTaken = numbering.code[index].opcode.kind !== "entry" && numbering.locationOf(occurrence) !== ANYWHERE;
      if (role === Role.lateUse || (role === Role.definition && !isTaken)) this.room[point + 1] -= width;
    }
  }

  private measurePieces(variable: number): void {
    const { ranges } = this;
    const { roles, origins, ends, numbering } = ranges;
    const base = this.baseOf(variable);
    for (let piece = ranges.firstPieces[variable]; piece < ranges.firstPieces[variable + 1]; piece++) {
      const origin = origins[piece];
      const end = ends[piece];
      const role = origin < 0 ? Role.none : roles[origin];
      const startsPaid =
        role === Role.definition || role === Role.lateUse || (role === Role.optionalUse && ranges.staysInPlace(origin));
      const endsPaid =
        end >= 0 && (ranges.isSupply(end) || numbering.code[numbering.instructionOf[end]].opcode.kind === "assembly");
      this.firstCharged[piece] = base + ranges.froms[piece] + (startsPaid ? 1 : 0);
      this.lastCharged[piece] = base + ranges.tos[piece] - (endsPaid ? 1 : 0);
    }
  }
}
