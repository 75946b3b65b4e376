/**
 * Register allocation that minimises bytes. It leaves its input unchanged, so that variants can be tried.
 *
 * First spill.ts decides where each value is in a register at all, so that pressure never exceeds the supply. Then
 * search.ts colours the resulting webs against the prices in costs.ts. Where a web still finds no register, the
 * stretch that is in the way is spilled and the colouring resumes.
 */
import type { MachineFunction } from "../machine/function.js";
import { countOnes } from "../support/bits.js";
import { fail, InputError } from "../support/errors.js";
import { int32s } from "../support/slab.js";
import { LOW_REGISTERS, S0 } from "../target/registers.js";
import { checkAllocation } from "./check.js";
import { Colouring, UNCOLOURED } from "./colouring.js";
import { Costs } from "./costs.js";
import { takenAt, unitsOf } from "./numbering.js";
import { Pressure, type RegisterFile } from "./pressure.js";
import { rewrite } from "./rewrite.js";
import { Search } from "./search.js";
import { RangeSet } from "./sets.js";
import { Spiller } from "./spill.js";
import type { Lifetimes } from "./variables.js";
import { Webs } from "./webs.js";

export interface AllocationOptions extends RegisterFile {
  readonly searchRounds: number;
  /** Whether the registers of a phi spill as one, which takes a second set of live ranges. */
  readonly joinsVariables: boolean;
  readonly verifies: boolean;
}

function keptPieces({ pressure, ofPiece, variables }: Webs, web: number): number[] {
  const { firstPieces } = pressure.ranges;
  const pieces: number[] = [];
  for (let piece = firstPieces[variables[web]]; piece < firstPieces[variables[web] + 1]; piece++) {
    if (ofPiece[piece] === web) pieces.push(piece);
  }
  return pieces;
}

/** Every point at which the web holds a register. */
function extentOf(webs: Webs, web: number, into: RangeSet): RangeSet {
  const { ranges } = webs.pressure;
  for (const piece of keptPieces(webs, web)) into.add(webs.pressure.startOf(piece), ranges.tos[piece]);
  for (const occurrence of ranges.occurrences.of(webs.variables[web])) {
    const point = 2 * ranges.numbering.instructionOf[occurrence];
    if (webs.ofOccurrence[occurrence] === web) into.add(point, point + 1);
  }
  return into;
}

/** The points at which a call or inline assembly takes the register. */
function callsTaking({ pressure }: Webs, colour: number): RangeSet {
  const { code, boundaries } = pressure.ranges.numbering;
  const points = new RangeSet();
  for (const index of boundaries)
    if (takenAt(code[index], colour >= S0) & unitsOf(colour)) points.add(2 * index + 1, 2 * index + 1);
  return points;
}

function piecesTouching(webs: Webs, web: number, extent: RangeSet): number[] {
  return keptPieces(webs, web).filter((piece) =>
    extent.touches(webs.pressure.startOf(piece), webs.pressure.ranges.tos[piece]),
  );
}

/** Spills as little as lets the web have some colour, and returns that colour if the rest of the web can keep it. */
function clearTheWay(colouring: Colouring, spiller: Spiller, web: number): number {
  const { webs } = colouring;
  const own = extentOf(webs, web, new RangeSet());
  let best: { colour: number; victims: [number, number[]][]; count: number } | null = null;
  for (const colour of colouring.paletteOf(web)) {
    const isAllowed = colouring.isAllowed(web, colour);
    const occupants = [...webs.neighbours.of(web)].filter((other) => (colouring.held[other] & unitsOf(colour)) !== 0);
    const occupied = occupants.reduce(
      (extent, other) => extentOf(webs, other, extent),
      isAllowed ? new RangeSet() : callsTaking(webs, colour),
    );
    const mine = piecesTouching(webs, web, occupied);
    const victims: [number, number[]][] =
      mine.length > 0 ? [[web, mine]] : occupants.map((other) => [other, piecesTouching(webs, other, own)]);
    if (!isAllowed && mine.length === 0) continue;
    const count = victims.reduce((sum, [, pieces]) => sum + pieces.length, 0);
    if (count > 0 && count < (best?.count ?? Infinity)) best = { colour, victims, count };
  }
  const victims = best?.victims ?? [[web, keptPieces(webs, web)]];
  if (best === null && victims[0][1].length === 0) {
    const { numbering } = webs.pressure.ranges;
    const culprit = numbering.code[numbering.instructionOf[webs.ofOccurrence.indexOf(web)]];
    if (culprit.opcode.kind !== "assembly") fail(`no register is left for '${culprit.name}'`);
    throw new InputError("inline assembly needs more registers than there are", culprit.origin);
  }
  for (const [victim, pieces] of victims) spiller.evict(webs.variables[victim], pieces);
  return best?.colour ?? UNCOLOURED;
}

/** In a function that would otherwise save nothing, a constant is not worth a push and a pop. */
function spareThePush({ room, costlyRoom, pointCount }: Pressure, { allocatable, preserved }: RegisterFile): void {
  const costly = countOnes(allocatable & (preserved | ~LOW_REGISTERS));
  if (room.subarray(0, pointCount).every((left) => left >= costly)) costlyRoom.fill(costly, 0, pointCount);
}

function chooseSpills(lifetimes: Lifetimes, file: AllocationOptions, pushesAnyway: boolean): [Pressure, Spiller] {
  let pressure = new Pressure(lifetimes.separate, file);
  let spiller = new Spiller(pressure);
  if (spiller.isContested && file.joinsVariables && lifetimes.joined !== lifetimes.separate) {
    pressure = new Pressure(lifetimes.joined, file);
    spiller = new Spiller(pressure);
  }
  spiller.keepVariables();
  if (!pushesAnyway) spareThePush(pressure, file);
  spiller.keepConstants();
  return [pressure, spiller];
}

export function allocateRegisters(lifetimes: Lifetimes, options: AllocationOptions): MachineFunction {
  const { numbering } = lifetimes;
  const { code, boundaries } = numbering;
  const pushesAnyway = boundaries.some(
    (index) => code[index].opcode.kind === "call" && code[index + 1].opcode.kind !== "return",
  );
  const [pressure, spiller] = chooseSpills(lifetimes, options, pushesAnyway);
  for (let previous: Colouring | null = null; ; ) {
    const webs = new Webs(pressure, options.allocatable);
    const colouring: Colouring = new Colouring(webs, new Costs(webs), options, pushesAnyway);
    const search = new Search(colouring);
    const failures = search.colour(previous && seedsFrom(previous, webs));
    if (failures.length === 0) {
      search.improve(options.searchRounds);
      const rewritten = rewrite(webs, colouring.colours);
      if (options.verifies) checkAllocation(numbering, rewritten);
      return rewritten.machine;
    }
    for (const web of failures) colouring.colours[web] = clearTheWay(colouring, spiller, web);
    previous = colouring;
  }
}

/** The colours that the new webs had as parts of the old ones. */
function seedsFrom({ webs: old, colours }: Colouring, webs: Webs): Int32Array {
  const seeds = int32s(webs.count).fill(UNCOLOURED);
  const { ofPiece } = webs;
  for (let piece = 0; piece < ofPiece.length; piece++)
    if (ofPiece[piece] >= 0 && old.ofPiece[piece] >= 0) seeds[ofPiece[piece]] = colours[old.ofPiece[piece]];
  return seeds;
}
