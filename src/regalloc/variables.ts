/** Joins the registers of each phi into one variable where their lives do not overlap, so that they spill as one. */

import type { MachineFunction } from "../machine/function.js";
import { Numbering, Role } from "./numbering.js";
import { Ranges } from "./ranges.js";
import { DisjointSets, RangeSet } from "./sets.js";

/** Following a constant through the blocks takes time, and with few uses saves little. */
const HURRIED_LEAST_CARRIED_USES = 8;

function extentOf(ranges: Ranges, variable: number): RangeSet {
  const extent = new RangeSet();
  const bounds: [number, number][] = [];
  for (let piece = ranges.firstPieces[variable]; piece < ranges.firstPieces[variable + 1]; piece++) {
    bounds.push([ranges.froms[piece], ranges.tos[piece]]);
  }
  for (const occurrence of ranges.occurrences.of(variable)) {
    const point = 2 * ranges.numbering.instructionOf[occurrence] + 1;
    if (ranges.roles[occurrence] === Role.definition) bounds.push([point, point]);
  }
  for (const [from, to] of bounds.sort((a, b) => a[0] - b[0])) extent.add(from, to);
  return extent;
}

/** Null if no copy joins anything. */
function joinVariables(ranges: Ranges): DisjointSets | null {
  const { code, firstOccurrences, registers } = ranges.numbering;
  const joined = new DisjointSets(ranges.variableCount);
  const extents = new Map<number, RangeSet>();
  const extent = (variable: number): RangeSet => {
    if (!extents.has(variable)) extents.set(variable, extentOf(ranges, variable));
    return extents.get(variable) as RangeSet;
  };
  let joinedAny = false;
  // Last first, so that a loop's back edge is joined before its entry.
  for (let index = code.length - 1; index >= 0; index--) {
    if (code[index].opcode.kind !== "copy") continue;
    const pair = [0, 1].map((position) => joined.find(registers[firstOccurrences[index] + position]));
    if (pair[0] === pair[1] || ranges.sources[pair[1]] !== null || ranges.banks[pair[0]] !== ranges.banks[pair[1]])
      continue;
    if (extent(pair[0]).overlaps(extent(pair[1]))) continue;
    const [larger, smaller] = pair.sort((a, b) => extent(b).count - extent(a).count);
    extent(larger).addAll(extent(smaller));
    joined.join(larger, smaller);
    joinedAny = true;
  }
  return joinedAny ? joined : null;
}

/** A function's live ranges. They depend on no convention and no choice of registers, so every attempt shares them. */
export class Lifetimes {
  readonly numbering: Numbering;
  readonly separate: Ranges;
  private together: Ranges | null = null;

  constructor(machine: MachineFunction, isHurried = false) {
    this.numbering = new Numbering(machine);
    this.separate = new Ranges(this.numbering, null, isHurried ? HURRIED_LEAST_CARRIED_USES : 0);
  }

  /** After a second return from `setjmp` a shared slot could hold the wrong one of its values. */
  get joined(): Ranges {
    if (this.together === null) {
      const joined = this.numbering.machine.returnsTwice ? null : joinVariables(this.separate);
      this.together =
        joined === null ? this.separate : new Ranges(this.numbering, joined, this.separate.leastCarriedUses);
    }
    return this.together;
  }
}
