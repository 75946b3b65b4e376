/**
 * Colours the webs greedily, then improves the colouring by local search on its true byte count. The moves are: a web
 * takes a register and its occupants step aside; the same for a web together with the partners that share its
 * register; and a swap of two registers over everything connected (a Kempe chain that follows partners too).
 */
import { FIRST_VIRTUAL } from "../machine/instruction.js";
import { UNITS_PER_BYTE } from "../machine/pricing.js";
import { int32s } from "../support/slab.js";
import { S0 } from "../target/registers.js";
import { type Colouring, UNCOLOURED } from "./colouring.js";
import { unitsOf } from "./numbering.js";

const MAX_GROUP = 24;
const MAX_CHAIN = 48;
const MAX_EVICTIONS = 12;
const MAX_COLOURS_TRIED = 4;
/** Pricing a web takes time for each term and neighbour, so one with more is not moved for the sake of each neighbour. */
const MAX_FOLLOWER_WEIGHT = 1500;
/** What it is thought to cost to take the register that a neighbour hopes for. */
const DASHED_HOPE_UNITS = 0.75 * UNITS_PER_BYTE;

export class Search {
  /** By web: the last attempt that moved it. */
  private readonly movedIn: Int32Array;
  private attempt = 0;
  private readonly moved: number[] = [];
  private readonly penalties = int32s(UNCOLOURED + 1);

  constructor(private readonly colouring: Colouring) {
    this.movedIn = int32s(colouring.webs.count);
  }

  /** `seeds` are colours to keep where possible, by web. Returns the webs that found no register. */
  colour(seeds: Int32Array | null): number[] {
    const { colouring } = this;
    const { webs, costs } = colouring;
    for (const web of seeds === null ? [] : webs.inOrder) {
      const seed = seeds?.[web] ?? UNCOLOURED;
      if (seed !== UNCOLOURED && (unitsOf(seed) & ~colouring.freeUnits(web)) === 0)
        colouring.place(web, seed, unitsOf(seed));
    }
    for (let register = 0; register < FIRST_VIRTUAL; register++) this.spreadHope(register);
    const restricted = webs.inOrder.filter((web) => webs.isRestricted[web]);
    restricted.sort((a, b) => costs.termCount(b) - costs.termCount(a));
    // In order of appearance, straight-line code always colours.
    const order = [...restricted, ...webs.inOrder.filter((web) => !webs.isRestricted[web])];
    return order.filter((web) => colouring.held[web] === 0 && !this.colourOne(web) && !this.makeRoomFor(web));
  }

  /** Sweeps until nothing improves, or `rounds` times. */
  improve(rounds: number): void {
    this.colouring.isImproving = true;
    for (let round = 0, improved = true; improved && round < rounds; round++) {
      improved = false;
      for (const web of this.colouring.webs.inOrder) if (this.improveOne(web)) improved = true;
    }
  }

  /** Lets uncoloured partners, and theirs, hope for the web's colour. */
  private spreadHope(start: number): void {
    const { colouring } = this;
    const { starts, items } = colouring.costs.partners;
    if (starts[start] === starts[start + 1]) return;
    const colour = colouring.colours[start];
    const pending = [start];
    for (let web = pending.pop(); web !== undefined; web = pending.pop()) {
      for (let at = starts[web]; at < starts[web + 1]; at++) {
        const partner = items[at];
        if (colouring.colours[partner] !== UNCOLOURED || !colouring.isAllowed(partner, colour)) continue;
        if ((unitsOf(colour) & ~colouring.freeUnits(partner)) !== 0) continue;
        colouring.colours[partner] = colour;
        pending.push(partner);
      }
    }
  }

  private colourOne(web: number): boolean {
    const { colouring, penalties } = this;
    const { held, colours, webs, costs } = colouring;
    const { starts, items } = webs.neighbours;
    let free = webs.allowed[web];
    penalties.fill(0);
    for (let at = starts[web]; at < starts[web + 1]; at++) {
      const other = items[at];
      if (held[other] !== 0) free &= ~held[other];
      else penalties[colours[other]] += DASHED_HOPE_UNITS;
    }
    const palette = colouring.paletteOf(web);
    let best = -1;
    let bestUnits = Infinity;
    // No colour costs less than the web's least, and an equal one would not be taken.
    for (let at = 0; at < palette.length && bestUnits > costs.leastUnits[web]; at++) {
      const colour = palette[at];
      if (((colour < S0 ? 1 << colour : unitsOf(colour)) & ~free) !== 0) continue;
      const penalty = Math.min(penalties[colour], 2 * DASHED_HOPE_UNITS);
      const units = colouring.unitsAs(web, colour) + penalty;
      if (units >= bestUnits) continue;
      best = colour;
      bestUnits = units;
    }
    if (best < 0) return false;
    colouring.place(web, best, unitsOf(best));
    this.spreadHope(web);
    return true;
  }

  private makeRoomFor(web: number): boolean {
    const { colouring } = this;
    const palette = colouring.paletteOf(web).filter((colour) => colouring.isAllowed(web, colour));
    for (const colour of palette) {
      if (this.displace(web, colour, false, -1)) return true;
      colouring.undo();
    }
    for (const colour of palette) {
      for (const refuge of palette) {
        if (refuge !== colour && this.displace(web, colour, false, refuge)) return true;
        colouring.undo();
      }
    }
    return false;
  }

  private improveOne(web: number): boolean {
    const { colouring } = this;
    const old = colouring.colours[web];
    const current = colouring.unitsAs(web, old);
    if (current < UNITS_PER_BYTE / 2 || (old < 8 && current <= colouring.costs.leastUnits[web] + 4)) return false;
    const better: [number, number][] = [];
    for (const colour of colouring.paletteOf(web)) {
      if (colour === old || !colouring.isAllowed(web, colour)) continue;
      const units = colouring.unitsAs(web, colour);
      if (units < current || this.isPartnerColour(web, colour)) better.push([colour, units]);
    }
    better.sort((a, b) => a[1] - b[1]);
    const free = colouring.freeUnits(web);
    for (const [at, [colour, units]] of better.entries()) {
      const isFree = (unitsOf(colour) & ~free) === 0;
      if (at >= MAX_COLOURS_TRIED && !isFree) continue;
      if (units < current && this.keptIfBetter(this.displace(web, colour, false, old))) return true;
      if (this.isPartnerColour(web, old) && this.keptIfBetter(this.displace(web, colour, true, old))) return true;
      if (!isFree && this.keptIfBetter(this.swap(web, colour))) return true;
    }
    return false;
  }

  private isPartnerColour(web: number, colour: number): boolean {
    const { starts, items } = this.colouring.costs.partners;
    for (let at = starts[web]; at < starts[web + 1]; at++)
      if (this.colouring.colours[items[at]] === colour) return true;
    return false;
  }

  private keptIfBetter(isValid: boolean): boolean {
    if (isValid && this.colouring.changeUnits < 0) return true;
    this.colouring.undo();
    return false;
  }

  private start(): void {
    this.attempt++;
    this.moved.length = 0;
    this.colouring.begin();
  }

  /** Whether the web is too heavy to move for another's sake, unless that one has no register at all. */
  private isTooHeavy(web: number, instigator: number): boolean {
    if (web === instigator || !this.colouring.isImproving) return false;
    const { starts } = this.colouring.webs.neighbours;
    return this.colouring.costs.termCount(web) + starts[web + 1] - starts[web] > MAX_FOLLOWER_WEIGHT;
  }

  private enlist(web: number): void {
    this.movedIn[web] = this.attempt;
    this.moved.push(web);
  }

  /** Gives the web the colour and moves its occupants to free registers, or failing that into `refuge`. */
  private displace(web: number, colour: number, bringsPartners: boolean, refuge: number): boolean {
    const { colouring, moved, movedIn } = this;
    const { neighbours } = colouring.webs;
    const { partners } = colouring.costs;
    const old = colouring.colours[web];
    this.start();
    this.enlist(web);
    for (let next = 0; bringsPartners && next < moved.length && moved.length < MAX_GROUP; next++) {
      for (let at = partners.starts[moved[next]]; at < partners.starts[moved[next] + 1]; at++) {
        const partner = partners.items[at];
        const isFellow =
          partner >= FIRST_VIRTUAL && movedIn[partner] !== this.attempt && colouring.colours[partner] === old;
        if (isFellow && colouring.isAllowed(partner, colour) && !this.isTooHeavy(partner, web)) this.enlist(partner);
      }
    }
    for (const member of moved) colouring.assign(member, colour);
    let evictions = 0;
    for (let next = 0; next < moved.length; next++) {
      const mover = moved[next];
      for (let at = neighbours.starts[mover]; at < neighbours.starts[mover + 1]; at++) {
        const occupant = neighbours.items[at];
        if ((colouring.held[occupant] & colouring.held[mover]) === 0) continue;
        if (movedIn[occupant] === this.attempt || ++evictions > MAX_EVICTIONS || this.isTooHeavy(occupant, web))
          return false;
        let home = colouring.cheapest(occupant, colouring.freeUnits(occupant));
        if (home < 0) {
          home = colouring.colours[mover] === colour ? refuge : colour;
          if (home < 0 || !colouring.isAllowed(occupant, home)) return false;
          this.enlist(occupant);
        }
        colouring.assign(occupant, home);
      }
    }
    return true;
  }

  private swap(web: number, colour: number): boolean {
    const { colouring, moved, movedIn } = this;
    const { colours, held } = colouring;
    const { neighbours } = colouring.webs;
    const { partners } = colouring.costs;
    const old = colours[web];
    const both = unitsOf(old) | unitsOf(colour);
    const otherOf = (member: number): number => (colours[member] === old ? colour : old);
    this.start();
    this.enlist(web);
    for (let next = 0; next < moved.length; next++) {
      const member = moved[next];
      if (moved.length > MAX_CHAIN || !colouring.isAllowed(member, otherOf(member))) return false;
      if (this.isTooHeavy(member, web)) return false;
      for (let at = neighbours.starts[member]; at < neighbours.starts[member + 1]; at++) {
        const other = neighbours.items[at];
        if ((held[other] & both) !== 0 && movedIn[other] !== this.attempt) this.enlist(other);
      }
      for (let at = partners.starts[member]; at < partners.starts[member + 1]; at++) {
        const partner = partners.items[at];
        const isFellow =
          partner >= FIRST_VIRTUAL && movedIn[partner] !== this.attempt && colours[partner] === colours[member];
        if (isFellow && colouring.isAllowed(partner, otherOf(partner))) this.enlist(partner);
      }
    }
    for (const member of moved) colouring.assign(member, otherOf(member));
    return true;
  }
}
