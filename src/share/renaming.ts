/**
 * Renames low registers in finished code, at no cost in bytes. The one move is to exchange two registers over a
 * connected stretch in which either is live (a Kempe chain); it fails if that reaches an operand that is pinned.
 *
 * Line L has two points: 2L, where it reads, and 2L + 1, where it has written.
 */
import type { Line } from "../finish/listing.js";
import { killedSet, readSet, writeSet } from "../machine/register-set.js";
import { plainBytes } from "../machine/size.js";
import { Groups } from "../support/groups.js";
import { LOW_REGISTERS } from "../target/registers.js";
import type { Target } from "../target/target.js";
import { isRenamable, MAX_REGISTERS, type Text } from "./repeats.js";

const LOW_COUNT = 8;
/** An exchange that would reach further is given up. */
const MAX_POINTS = 1500;
const Bond = { unknown: 0, free: 1, tied: 2 } as const;

function exchanged(set: number, both: number): number {
  const inside = set & both;
  return inside === 0 || inside === both ? set : set ^ both;
}

export class Renamer {
  /** By line, `MAX_REGISTERS` each. */
  private readonly registers: Uint8Array;
  /** By point, as sets of low registers: those that hold something, those that the line names, those that must stay. */
  private readonly held: Uint8Array;
  private readonly live: Uint8Array;
  private readonly pinned: Uint8Array;
  /** By line: whether its results must be renamed along with its inputs. */
  private readonly bonds: Uint8Array;
  private readonly isChanged: Uint8Array;
  /** By point: the points that control passes to or from. */
  private readonly links: Groups;
  private readonly stamps: Int32Array;
  private stamp = 0;
  /** Since `keep`: pairs of a point and the two registers exchanged there, or the complement of its old pins. */
  private readonly trail: number[] = [];
  private readonly region: number[] = [];
  /** Points visited so far. */
  work = 0;

  /** `fixedOf` gives, by body, the low registers that it must leave as they are. */
  constructor(
    private readonly text: Text,
    private readonly target: Target,
    fixedOf: readonly number[],
  ) {
    const { lines, bodies } = text;
    this.registers = new Uint8Array(lines.length * MAX_REGISTERS);
    this.held = new Uint8Array(2 * lines.length);
    this.live = new Uint8Array(2 * lines.length);
    this.pinned = new Uint8Array(2 * lines.length);
    this.bonds = new Uint8Array(lines.length);
    this.isChanged = new Uint8Array(lines.length);
    this.stamps = new Int32Array(2 * lines.length);
    const pairs: number[] = [];
    for (let at = 0; at < lines.length; at++) {
      this.readLine(at, lines[at], fixedOf[bodies[at]]);
      if (bodies[at - 1] !== bodies[at]) this.pinned[2 * at] |= lines[at].liveBefore;
      for (const next of text.successorsOf(at)) pairs.push(2 * at + 1, 2 * next, 2 * next, 2 * at + 1);
    }
    this.links = new Groups(2 * lines.length, pairs);
  }

  /** Equal for stretches of like lines that have the same registers. */
  keyOf(start: number, length: number): number {
    let key = 0;
    for (let at = start * MAX_REGISTERS; at < (start + length) * MAX_REGISTERS; at++)
      key = (Math.imul(key, 31) + this.registers[at]) | 0;
    return key >> 1;
  }

  /**
   * Gives two stretches of like lines the same registers and pins them, or changes nothing. The one at `model` gives way
   * only where the other cannot, and only until it is pinned.
   */
  conform(start: number, model: number, length: number): boolean {
    const { registers, trail } = this;
    const undoTo = trail.length;
    for (let offset = 0; offset < length; offset++) {
      const { instruction } = this.text.lines[start + offset];
      for (let position = isRenamable(instruction) ? instruction.registerCount - 1 : -1; position >= 0; position--) {
        const slot = (start + offset) * MAX_REGISTERS + position;
        const [own, wanted] = [registers[slot], registers[slot + (model - start) * MAX_REGISTERS]];
        const point = 2 * (start + offset) + (position < instruction.defCount ? 1 : 0);
        const modelPoint = point + 2 * (model - start);
        const both = (1 << own) | (1 << wanted);
        const isEqual =
          own === wanted || this.exchange(point, both, modelPoint) || this.exchange(modelPoint, both, point);
        if (!isEqual) {
          this.undo(undoTo);
          return false;
        }
        this.pin(point, registers[slot]);
        this.pin(modelPoint, registers[slot]);
      }
    }
    return true;
  }

  keep(): void {
    this.trail.length = 0;
  }

  undo(length = 0): void {
    const { trail } = this;
    for (let at = trail.length - 2; at >= length; at -= 2) {
      if (trail[at + 1] < 0) this.pinned[trail[at]] = ~trail[at + 1];
      else this.exchangeAt(trail[at], trail[at + 1]);
    }
    trail.length = length;
  }

  /** Writes the new names and liveness into the lines. */
  finish(): void {
    this.text.lines.forEach((line, at) => {
      if (!this.isChanged[at]) return;
      line.liveBefore = (line.liveBefore & ~LOW_REGISTERS) | this.live[2 * at];
      line.liveAfter = (line.liveAfter & ~LOW_REGISTERS) | this.live[2 * at + 1];
      if (isRenamable(line.instruction)) line.instruction = line.instruction.with(this.operandsAt(at));
    });
  }

  private pin(point: number, register: number): void {
    if (register >= LOW_COUNT || (this.pinned[point] >> register) & 1) return;
    this.trail.push(point, ~this.pinned[point]);
    this.pinned[point] |= 1 << register;
  }

  private operandsAt(at: number): number[] {
    const { operands, registerCount } = this.text.lines[at].instruction;
    return operands.map((operand, position) =>
      position < registerCount ? this.registers[at * MAX_REGISTERS + position] : operand,
    );
  }

  private readLine(at: number, { instruction, liveBefore, liveAfter }: Line, fixed: number): void {
    const isFree = isRenamable(instruction);
    this.live[2 * at] = liveBefore;
    this.live[2 * at + 1] = liveAfter;
    this.held[2 * at] = liveBefore;
    this.held[2 * at + 1] = liveAfter | writeSet(instruction);
    this.pinned[2 * at] = fixed | (isFree ? 0 : readSet(instruction));
    this.pinned[2 * at + 1] = fixed | (isFree ? 0 : writeSet(instruction));
    for (let position = isFree ? instruction.registerCount - 1 : -1; position >= 0; position--)
      this.registers[at * MAX_REGISTERS + position] = instruction.operands[position];
  }

  /** It also fails if it would reach the point `spared`. */
  private exchange(start: number, both: number, spared: number): boolean {
    const { region, stamps, held, pinned } = this;
    const { starts, items } = this.links;
    const stamp = ++this.stamp;
    region.length = 0;
    region.push(start);
    stamps[start] = stamp;
    for (let next = 0; next < region.length; next++) {
      const point = region[next];
      this.work++;
      if (pinned[point] & both || point === spared || next > MAX_POINTS) return false;
      if (stamps[point ^ 1] !== stamp && held[point ^ 1] & both && this.isJoined(point >> 1, both)) {
        stamps[point ^ 1] = stamp;
        region.push(point ^ 1);
      }
      for (let at = starts[point]; at < starts[point + 1]; at++) {
        const other = items[at];
        if (stamps[other] === stamp || (held[point & 1 ? other : point] & both) === 0) continue;
        stamps[other] = stamp;
        region.push(other);
      }
    }
    for (const point of region) {
      this.exchangeAt(point, both);
      this.trail.push(point, both);
    }
    return true;
  }

  /** Whether the exchange must be made on both sides of the line, or on neither. */
  private isJoined(at: number, both: number): boolean {
    const { instruction } = this.text.lines[at];
    const { defCount, registerCount } = instruction;
    const passing = this.held[2 * at] & this.held[2 * at + 1] & both;
    if (!isRenamable(instruction)) return (passing & ~killedSet(instruction)) !== 0;
    if (defCount === 0) return passing !== 0;
    const result = 1 << this.registers[at * MAX_REGISTERS];
    if (defCount > 1 || instruction.opcode.stores || this.text.lines[at].isGlued)
      return (this.held[2 * at] & both) !== 0 && (this.held[2 * at + 1] & both) !== 0;
    if (instruction.operands[0] >= LOW_COUNT) return passing !== 0;
    if (passing & ~result) return true;
    return passing !== 0 && registerCount > 1 && this.isTied(at);
  }

  /** Whether the result shares an input's register because its form has no room for another. */
  private isTied(at: number): boolean {
    if (this.bonds[at] === Bond.unknown) {
      const { instruction, bytes } = this.text.lines[at];
      const { operands, registerCount } = instruction;
      let other = 0;
      while (operands.slice(0, registerCount).includes(other)) other++;
      const isFree = plainBytes(instruction.with(operands.with(0, other)), this.target) <= bytes;
      this.bonds[at] = isFree ? Bond.free : Bond.tied;
    }
    return this.bonds[at] === Bond.tied;
  }

  private exchangeAt(point: number, both: number): void {
    const { registers } = this;
    const at = point >> 1;
    const { instruction } = this.text.lines[at];
    this.isChanged[at] = 1;
    this.held[point] = exchanged(this.held[point], both);
    this.live[point] = exchanged(this.live[point], both);
    if (!isRenamable(instruction)) return;
    const end = point & 1 ? instruction.defCount : instruction.registerCount;
    for (let position = point & 1 ? 0 : instruction.defCount; position < end; position++) {
      const register = registers[at * MAX_REGISTERS + position];
      if (register < LOW_COUNT && (both >> register) & 1)
        registers[at * MAX_REGISTERS + position] = 31 - Math.clz32(both ^ (1 << register));
    }
  }
}
