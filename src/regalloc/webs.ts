/**
 * Webs: the stretches over which a value stays in one register. Each gets one colour. Webs 0 to 63 are the physical
 * registers, so that a wish for a register is just an affinity with its web.
 */
import { Bank } from "../machine/function.js";
import { ANYWHERE, FIRST_VIRTUAL } from "../machine/instruction.js";
import { Groups } from "../support/groups.js";
import { int32s, uint8s } from "../support/slab.js";
import { LOW_REGISTERS, S0 } from "../target/registers.js";
import { Role, takenAt, unitsOf } from "./numbering.js";
import type { Pressure } from "./pressure.js";
import type { Ranges } from "./ranges.js";
import { DisjointSets } from "./sets.js";

export const NO_WEB = -1;

export class Webs {
  count = FIRST_VIRTUAL;
  /** By occurrence; `NO_WEB` for the input of a move that is loaded straight into place, and for an idle seam. */
  readonly ofOccurrence: Int32Array;
  /** By occurrence: whether its value must be loaded just before its instruction. */
  readonly isReloaded: Uint8Array;
  /** By kept piece. */
  readonly ofPiece: Int32Array;
  /** By web. */
  readonly variables: number[] = new Array(FIRST_VIRTUAL).fill(-1);
  readonly banks: number[] = new Array(FIRST_VIRTUAL).fill(Bank.core);
  /** By web: the core registers, or the s registers, that it may take. */
  readonly allowed: number[] = new Array(FIRST_VIRTUAL).fill(0);
  /** By web: whether something that it outlives takes registers away from it. */
  readonly isRestricted: boolean[] = new Array(FIRST_VIRTUAL).fill(false);
  /** The virtual webs, by their first point. */
  readonly inOrder: number[] = [];
  /** By web: the register that it arrives in, if it is a parameter that nothing writes again; otherwise -1. */
  readonly arrivals: Int8Array;
  readonly neighbours: Groups;
  /** By block that ends in a branch: the webs that are live where the branch's compare starts. */
  readonly liveAtExit: (Int32Array | undefined)[];
  private readonly ranges: Ranges;

  constructor(
    readonly pressure: Pressure,
    private readonly allocatable: number,
  ) {
    this.ranges = pressure.ranges;
    this.ofOccurrence = int32s(this.ranges.roles.length).fill(NO_WEB);
    this.isReloaded = uint8s(this.ranges.roles.length);
    this.ofPiece = int32s(this.ranges.froms.length).fill(NO_WEB);
    this.liveAtExit = new Array(this.ranges.numbering.machine.blocks.length);
    this.connect();
    this.arrivals = new Int8Array(this.count).fill(-1);
    this.neighbours = this.sweep();
  }

  private connect(): void {
    const { ranges, ofOccurrence, ofPiece, isReloaded } = this;
    const { isKept, loadedAt } = this.pressure;
    const { roles, origins, ends, variables, leaders, pieceAt, links, firstLinks } = ranges;
    const { none, definition, lateUse, seam } = Role;
    const occurrenceCount = roles.length;
    const sets = new DisjointSets(occurrenceCount + origins.length);
    const touchesKept = uint8s(occurrenceCount);
    for (let piece = 0; piece < origins.length; piece++) {
      if (!isKept[piece]) continue;
      const node = occurrenceCount + piece;
      if (ends[piece] >= 0) {
        sets.join(node, ends[piece]);
        touchesKept[ends[piece]] = 1;
      }
      if (loadedAt[piece] >= 0) continue;
      if (origins[piece] >= 0) {
        // After a seam the value is in the copy's result, the occurrence before its input.
        const origin = origins[piece] - (roles[origins[piece]] === seam ? 1 : 0);
        sets.join(origin, node);
        touchesKept[origin] = 1;
      }
      for (let link = firstLinks[piece]; link < firstLinks[piece + 1]; link++)
        sets.join(node, occurrenceCount + links[link]);
    }
    const webOfRoot = int32s(occurrenceCount + origins.length);
    for (let occurrence = 0; occurrence < occurrenceCount; occurrence++) {
      const variable = variables[occurrence];
      const role = roles[occurrence];
      if (role > definition && role < seam && (pieceAt[occurrence] < 0 || !isKept[pieceAt[occurrence]]))
        isReloaded[occurrence] = 1;
      if (variable < 0) ofOccurrence[occurrence] = variable + FIRST_VIRTUAL;
      else if (leaders[occurrence] !== occurrence) ofOccurrence[occurrence] = ofOccurrence[leaders[occurrence]];
      else if (touchesKept[occurrence] || (role !== none && role <= lateUse)) {
        const root = sets.find(occurrence);
        if (webOfRoot[root] === 0) webOfRoot[root] = this.add(variable);
        ofOccurrence[occurrence] = webOfRoot[root];
      }
    }
    for (let piece = 0; piece < origins.length; piece++) {
      if (isKept[piece]) ofPiece[piece] = webOfRoot[sets.find(occurrenceCount + piece)];
    }
  }

  private add(variable: number): number {
    const bank = this.ranges.banks[variable];
    this.variables.push(variable);
    this.banks.push(bank);
    this.allowed.push(bank === Bank.core ? this.allocatable : -1);
    this.isRestricted.push(false);
    this.inOrder.push(this.count);
    return this.count++;
  }

  /** Walks the points in order with the set of live webs. Two webs interfere if one is written while the other lives. */
  private sweep(): Groups {
    const { ranges, ofOccurrence, ofPiece, isReloaded, banks, arrivals } = this;
    const { isKept, loadedAt, pointCount } = this.pressure;
    const { numbering, roles, froms, tos } = ranges;
    const { code, firstOccurrences, blockOf, blockStarts } = numbering;
    const { lateUse } = Role;
    const { core } = Bank;
    const pairs: number[] = [];
    for (let piece = 0; piece < ofPiece.length; piece++)
      if (isKept[piece]) pairs.push(loadedAt[piece] < 0 ? froms[piece] : 2 * loadedAt[piece], piece);
    const { starts, items: pieces } = new Groups(pointCount, pairs);
    /** By web: one more than the last point at which it is known to live, or 0 if it is not in `live`. */
    const liveUntil = int32s(this.count);
    const live = int32s(this.count);
    const written: number[] = [];
    const edges: number[] = [];
    for (let point = 0, liveCount = 0, exit = -1; point < pointCount; point++) {
      const index = point >> 1;
      const instruction = code[index];
      const isAfter = (point & 1) === 1;
      let count = 0;
      let writtenCount = 0;
      for (let at = 0; at < liveCount; at++) {
        if (liveUntil[live[at]] > point) live[count++] = live[at];
        else liveUntil[live[at]] = 0;
      }
      for (let at = starts[point]; at < starts[point + 1]; at++) {
        const web = ofPiece[pieces[at]];
        if (liveUntil[web] === 0) live[count++] = web;
        if (tos[pieces[at]] >= liveUntil[web]) liveUntil[web] = tos[pieces[at]] + 1;
        if (loadedAt[pieces[at]] >= 0) written[writtenCount++] = web;
      }
      const firstUse = firstOccurrences[index] + instruction.defCount;
      const end = isAfter ? firstUse : firstOccurrences[index + 1];
      for (let occurrence = isAfter ? firstOccurrences[index] : firstUse; occurrence < end; occurrence++) {
        const web = ofOccurrence[occurrence];
        if (web < FIRST_VIRTUAL) continue;
        const until = point + (roles[occurrence] === lateUse ? 2 : 1);
        if (liveUntil[web] === 0) live[count++] = web;
        if (until > liveUntil[web]) liveUntil[web] = until;
        if (isAfter || isReloaded[occurrence]) written[writtenCount++] = web;
      }
      liveCount = count;
      // A copy's result may share its input's register: they hold the same value.
      const twin = isAfter && instruction.opcode.kind === "copy" ? ofOccurrence[firstUse] : NO_WEB;
      for (let next = 0; next < writtenCount; next++) {
        const web = written[next];
        arrivals[web] = index === 0 ? numbering.locationOf(ofOccurrence.indexOf(web)) : -1;
        const isCore = banks[web] === core;
        for (let at = 0; at < liveCount; at++) {
          const other = live[at];
          if (other !== web && other !== twin && (banks[other] === core) === isCore) edges.push(web, other);
        }
      }
      if (isAfter && instruction.boundary !== null) this.restrict(index, live, liveCount);
      const block = blockOf[index];
      if (point === 2 * blockStarts[block])
        exit = code[blockStarts[block + 1] - 1].opcode.kind === "branch" ? 2 * numbering.exitOf(block) : -1;
      if (point === exit) this.liveAtExit[block] = live.slice(0, liveCount);
    }
    return withoutRepeats(new Groups(this.count, edges, true));
  }

  private forbid(web: number, units: number): void {
    this.allowed[web] &= ~units;
    if (units !== 0) this.isRestricted[web] = true;
  }

  /** Keeps the webs that outlive a boundary, and inline assembly's free operands, out of the registers that it takes. */
  private restrict(index: number, live: Int32Array, liveCount: number): void {
    const { ofOccurrence, banks, ranges } = this;
    const { numbering } = ranges;
    const instruction = numbering.code[index];
    const { boundary, defCount } = instruction;
    const takenCore = takenAt(instruction, false);
    const takenFloats = takenAt(instruction, true);
    const first = numbering.firstOccurrences[index];
    const end = numbering.firstOccurrences[index + 1];
    for (let at = 0; at < liveCount; at++) {
      const web = live[at];
      const isCore = banks[web] === Bank.core;
      let spared = 0;
      for (let occurrence = first; occurrence < end; occurrence++) {
        if (ofOccurrence[occurrence] !== web) continue;
        const location = numbering.locationOf(occurrence);
        if (occurrence < first + defCount) spared = location === ANYWHERE ? 0 : -1;
        else if (location < S0 === isCore && ranges.staysInPlace(occurrence)) spared |= unitsOf(location);
      }
      this.forbid(web, (isCore ? takenCore : takenFloats) & ~spared);
    }
    if (boundary === null || instruction.opcode.kind !== "assembly") return;
    ofOccurrence.subarray(first, end).forEach((web, position) => {
      if (boundary.locations[position] !== ANYWHERE) return;
      this.forbid(web, banks[web] === Bank.core ? takenCore : takenFloats);
      if ((boundary.lowOperands >> position) & 1) this.allowed[web] &= LOW_REGISTERS;
    });
  }
}

function withoutRepeats(groups: Groups): Groups {
  const { starts, items } = groups;
  const lastSeenBy = int32s(starts.length);
  let next = 0;
  for (let key = 0, from = 0; key + 2 < starts.length; key++) {
    for (const end = starts[key + 1]; from < end; from++) {
      if (lastSeenBy[items[from]] === key + 1) continue;
      lastSeenBy[items[from]] = key + 1;
      items[next++] = items[from];
    }
    starts[key + 1] = next;
  }
  return groups;
}
