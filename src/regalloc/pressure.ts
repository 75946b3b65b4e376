/** How many registers are free at each program point, and which pieces hold one. */
import { Bank } from "../machine/function.js";
import { ANYWHERE } from "../machine/instruction.js";
import { countOnes } from "../support/bits.js";
import { int32s, uint8s } from "../support/slab.js";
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
/** By bank: the units that a value takes. */
const WIDTHS = [1, 1, 2];

/**
 * Points are counted once for the core registers and, if the function has floats, once more for those. An operand
 * that must be in a register is charged from the start, so a piece pays only for the points between its ends.
 */
export class Pressure {
  readonly room: Int32Array;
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
  private readonly found: Int32Array;

  constructor(
    readonly ranges: Ranges,
    { allocatable }: RegisterFile,
  ) {
    const { code } = ranges.numbering;
    const pieceCount = ranges.froms.length;
    this.pointCount = 2 * code.length;
    const hasFloats = ranges.banks.includes(Bank.single) || ranges.banks.includes(Bank.double);
    this.room = int32s(this.pointCount * (hasFloats ? 2 : 1)).fill(FLOAT_UNITS);
    this.room.fill(countOnes(allocatable), 0, this.pointCount);
    this.costlyRoom = uint8s(this.room.length).fill(countOnes(allocatable & ~LOW_REGISTERS), 0, this.pointCount);
    this.isKept = uint8s(pieceCount);
    this.isBlocked = uint8s(pieceCount);
    this.loadedAt = int32s(pieceCount).fill(-1);
    this.firstCharged = int32s(pieceCount);
    this.lastCharged = int32s(pieceCount);
    this.stamps = int32s(pieceCount);
    this.found = int32s(pieceCount);
    this.chargeBoundaries(allocatable, hasFloats);
    this.chargeOperands();
    this.measurePieces();
  }

  baseOf(variable: number): number {
    return this.ranges.banks[variable] === Bank.core ? 0 : this.pointCount;
  }

  widthOf(variable: number): number {
    return WIDTHS[this.ranges.banks[variable]];
  }

  /**
   * Keeps the value in a register all the way to each of `roots`, or changes nothing and returns false. If `loaded`
   * is a piece, the value is loaded near its end. `isThrifty` leaves the costly room alone.
   */
  keep(variable: number, roots: ArrayLike<number>, isThrifty: boolean, loaded = -1): boolean {
    const { ranges, found, stamps, isKept, isBlocked, firstCharged, lastCharged, room } = this;
    const { origins, roles, pieceAt, links, firstLinks } = ranges;
    const stamp = ++this.stamp;
    const width = this.widthOf(variable);
    const loadIndex = loaded < 0 ? -1 : ranges.numbering.exitOf(ranges.blocks[loaded]);
    const loadedPiece = loaded >= 0 && ranges.froms[loaded] <= 2 * loadIndex ? loaded : -1;
    const loadPoint = loadedPiece < 0 ? 0 : this.baseOf(variable) + 2 * loadIndex;
    let count = 0;
    const visit = (piece: number): void => {
      if (isKept[piece] || stamps[piece] === stamp) return;
      stamps[piece] = stamp;
      found[count++] = piece;
    };
    for (let at = 0; at < roots.length; at++) visit(roots[at]);
    for (let at = 0; at < count; at++) {
      const piece = found[at];
      const origin = origins[piece];
      const isLoaded = piece === loadedPiece;
      if (isBlocked[piece] || (origin === FROM_NOWHERE && !isLoaded)) return false;
      if (!this.hasRoom(isLoaded ? loadPoint : firstCharged[piece], lastCharged[piece], width, isThrifty)) return false;
      if (isLoaded) continue;
      if (origin >= 0 && roles[origin] > Role.lateUse) visit(pieceAt[origin]);
      for (let link = firstLinks[piece + 1] - 1; link >= firstLinks[piece]; link--) visit(links[link]);
    }
    for (let at = 0; at < count; at++) {
      const piece = found[at];
      const first = piece === loadedPiece ? loadPoint : firstCharged[piece];
      isKept[piece] = 1;
      if (piece === loadedPiece) this.loadedAt[piece] = loadIndex;
      for (let point = lastCharged[piece]; point >= first; point--) room[point] -= width;
    }
    return true;
  }

  /** Gives up all of a variable's registers. */
  release(variable: number): void {
    const { firstPieces } = this.ranges;
    for (let piece = firstPieces[variable]; piece < firstPieces[variable + 1]; piece++) {
      if (!this.isKept[piece]) continue;
      const first =
        this.loadedAt[piece] < 0 ? this.firstCharged[piece] : this.baseOf(variable) + 2 * this.loadedAt[piece];
      for (let point = this.lastCharged[piece]; point >= first; point--) this.room[point] += this.widthOf(variable);
      this.isKept[piece] = 0;
      this.loadedAt[piece] = -1;
    }
  }

  /** The first point at which a kept piece holds a register. */
  startOf(piece: number): number {
    return this.loadedAt[piece] < 0 ? this.ranges.froms[piece] : 2 * this.loadedAt[piece];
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
    const { room, costlyRoom, pointCount } = this;
    for (let at = 0; at < boundaries.length; at++) {
      const index = boundaries[at];
      const { kind } = code[index].opcode;
      const left = allocatable & ~takenAt(code[index], false);
      for (let point = 2 * index + (kind === "assembly" ? 0 : 1); point <= 2 * index + 1; point++) {
        room[point] = countOnes(left);
        costlyRoom[point] = countOnes(left & ~LOW_REGISTERS);
        if (!hasFloats) continue;
        room[pointCount + point] = countOnes(~takenAt(code[index], true));
        costlyRoom[pointCount + point] = kind === "call" ? FLOAT_UNITS : 0;
      }
    }
  }

  private chargeOperands(): void {
    const { roles, variables, banks, numbering } = this.ranges;
    const { code, instructionOf } = numbering;
    const { room, pointCount } = this;
    const { none, definition, lateUse } = Role;
    for (let occurrence = 0; occurrence < roles.length; occurrence++) {
      const role = roles[occurrence];
      if (role === none || role > lateUse) continue;
      const { boundary, opcode } = code[instructionOf[occurrence]];
      const bank = banks[variables[occurrence]];
      const point = (bank === Bank.core ? 0 : pointCount) + 2 * instructionOf[occurrence];
      const width = WIDTHS[bank];
      if (role !== definition) room[point] -= width;
      // A result that arrives in a fixed register is in one that the boundary has taken already.
      const isTaken = boundary !== null && opcode.kind !== "entry" && numbering.locationOf(occurrence) !== ANYWHERE;
      if (role === lateUse || (role === definition && !isTaken)) room[point + 1] -= width;
    }
  }

  private measurePieces(): void {
    const { ranges, firstCharged, lastCharged } = this;
    const { roles, origins, ends, froms, tos, firstPieces, banks } = ranges;
    const { code, instructionOf } = ranges.numbering;
    const { none, definition, lateUse, optionalUse } = Role;
    for (let piece = 0, variable = 0; piece < origins.length; piece++) {
      while (firstPieces[variable + 1] <= piece) variable++;
      const base = banks[variable] === Bank.core ? 0 : this.pointCount;
      const origin = origins[piece];
      const end = ends[piece];
      const role = origin < 0 ? none : roles[origin];
      const startsPaid =
        role === definition || role === lateUse || (role === optionalUse && ranges.staysInPlace(origin));
      const endsPaid = end >= 0 && (roles[end] <= lateUse || code[instructionOf[end]].opcode.kind === "assembly");
      firstCharged[piece] = base + froms[piece] + (startsPaid ? 1 : 0);
      lastCharged[piece] = base + tos[piece] - (endsPaid ? 1 : 0);
    }
  }
}
