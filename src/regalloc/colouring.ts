/** An assignment of registers to webs, with priced changes that can be taken back. */
import { Bank } from "../machine/function.js";
import { FIRST_VIRTUAL } from "../machine/instruction.js";
import { UNITS_PER_BYTE } from "../machine/pricing.js";
import { countOnes, positionsOf } from "../support/bits.js";
import { int32s } from "../support/slab.js";
import { D0, LOW_REGISTERS, REGISTER_COUNT, S0 } from "../target/registers.js";
import type { Costs } from "./costs.js";
import { unitsOf } from "./numbering.js";
import type { RegisterFile } from "./pressure.js";
import type { Webs } from "./webs.js";

/** It prices as a low register that no other web has. */
export const UNCOLOURED = REGISTER_COUNT;
const FIRST_SAVED_FLOAT = 16;
const numbers = (first: number, count: number): number[] => Array.from({ length: count }, (_, at) => first + at);
const floatColours = [numbers(S0, 32), numbers(D0, 16)];

export class Colouring {
  readonly colours: Int32Array;
  /** By web: the units that it holds, or 0 while its colour is only a hope. */
  readonly held: Int32Array;
  private readonly palettes: readonly (readonly number[])[];
  /** By register: the webs that write it. */
  private readonly holderCounts = int32s(UNCOLOURED + 1);
  private usedRegisters = 0;
  /** Triples of a web, its old colour and its old units, since `begin`. */
  private readonly trail: number[] = [];
  /** Until every web has a colour, any change that finds one will do, so changes are not priced. */
  isImproving = false;
  /** What the changes since `begin` have added to the cost. */
  changeUnits = 0;

  constructor(
    readonly webs: Webs,
    readonly costs: Costs,
    private readonly file: RegisterFile,
    /** Whether the function has a push and a pop whatever registers it uses. */
    private readonly pushesAnyway: boolean,
  ) {
    this.colours = int32s(webs.count).fill(UNCOLOURED);
    for (let register = 0; register < FIRST_VIRTUAL; register++) this.colours[register] = register;
    this.held = int32s(webs.count);
    this.palettes = [positionsOf(file.allocatable), ...floatColours];
  }

  paletteOf(web: number): readonly number[] {
    return this.palettes[this.webs.banks[web]];
  }

  isAllowed(web: number, colour: number): boolean {
    const bank = colour < S0 ? Bank.core : colour < D0 ? Bank.single : Bank.double;
    return bank === this.webs.banks[web] && (unitsOf(colour) & ~this.webs.allowed[web]) === 0;
  }

  /** The units that the web may take and no neighbour holds. */
  freeUnits(web: number): number {
    const { starts, items } = this.webs.neighbours;
    let free = this.webs.allowed[web];
    for (let at = starts[web], end = starts[web + 1]; at < end; at++) free &= ~this.held[items[at]];
    return free;
  }

  /** What the web would cost in that register, with every other web as it is. */
  unitsAs(web: number, colour: number): number {
    const old = this.colours[web];
    this.colours[web] = colour;
    const units = this.costs.unitsAround(web, this.colours);
    this.colours[web] = old;
    if (this.webs.arrivals[web] === colour) return units;
    const isSoleHolder = this.holderCounts[colour] === (old === colour && this.held[web] !== 0 ? 1 : 0);
    return units + biasUnits(colour) + (isSoleHolder ? this.openingUnits(colour) : 0);
  }

  /** The cheapest colour among `units`, or -1. */
  cheapest(web: number, units: number): number {
    let best = -1;
    let bestUnits = Infinity;
    for (const colour of units === 0 ? [] : this.paletteOf(web)) {
      if ((unitsOf(colour) & ~units) !== 0) continue;
      const price = this.unitsAs(web, colour);
      if (price >= bestUnits) continue;
      best = colour;
      bestUnits = price;
    }
    return best;
  }

  begin(): void {
    this.trail.length = 0;
    this.changeUnits = 0;
  }

  assign(web: number, colour: number): void {
    const old = this.colours[web];
    this.trail.push(web, old, this.held[web]);
    if (this.isImproving) this.changeUnits -= this.unitsAs(web, old);
    this.place(web, colour, unitsOf(colour));
    if (this.isImproving) this.changeUnits += this.unitsAs(web, colour);
  }

  undo(): void {
    const { trail } = this;
    for (let at = trail.length - 3; at >= 0; at -= 3) this.place(trail[at], trail[at + 1], trail[at + 2]);
    this.begin();
  }

  place(web: number, colour: number, units: number): void {
    const old = this.colours[web];
    const arrival = this.webs.arrivals[web];
    if (this.held[web] !== 0 && old !== arrival && --this.holderCounts[old] === 0 && old < S0)
      this.usedRegisters &= ~(1 << old);
    if (units !== 0 && colour !== arrival && this.holderCounts[colour]++ === 0 && colour < S0)
      this.usedRegisters |= 1 << colour;
    this.colours[web] = colour;
    this.held[web] = units;
  }

  /** What it costs to start using a register: saving it, and perhaps a push where there was none. */
  private openingUnits(colour: number): number {
    if (colour >= S0)
      return colour < UNCOLOURED && unitsOf(colour) >>> FIRST_SAVED_FLOAT !== 0 ? 4 * UNITS_PER_BYTE : 0;
    const others = this.usedRegisters & ~(1 << colour);
    return this.savingUnits(others | (1 << colour)) - this.savingUnits(others);
  }

  private savingUnits(used: number): number {
    const saved = used & this.file.preserved;
    if (saved === 0) return 0;
    return ((this.pushesAnyway ? 0 : 2.5) + (saved & ~LOW_REGISTERS ? 4 : 0)) * UNITS_PER_BYTE + 3 * countOnes(saved);
  }
}

/** Breaks ties toward the first registers, so that like code gets like registers and few are disturbed. */
function biasUnits(colour: number): number {
  return colour >= UNCOLOURED ? 0 : colour >= S0 ? (unitsOf(colour) >>> FIRST_SAVED_FLOAT !== 0 ? 2 : 0) : colour >> 2;
}
