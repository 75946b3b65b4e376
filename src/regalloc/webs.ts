/**
 * Webs: the stretches over which a value stays in one register. Each gets one colour. Webs 0 to 63 are the physical
 * registers, so that a wish for a register is just an affinity with its web.
 */
import { Bank } from "../machine/function.js";
import { ANYWHERE, FIRST_VIRTUAL } from "../machine/instruction.js";
import { Groups } from "../support/groups.js";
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
  /** By kept piece. */
  readonly ofPiece: Int32Array;
  /** By web. */
  readonly variables: number[] = new Array(FIRST_VIRTUAL).fill(-1);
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
  readonly liveAtExit: (number[] | undefined)[];
  private readonly ranges: Ranges;

  constructor(
    readonly pressure: Pressure,
    private readonly allocatable: number,
  ) {
    this.ranges = pressure.ranges;
    this.ofOccurrence = new Int32Array(this.ranges.roles.length).fill(NO_WEB);
    this.ofPiece = new Int32Array(this.ranges.froms.length).fill(NO_WEB);
    this.liveAtExit = new Array(this.ranges.numbering.machine.blocks.length);
    this.connect();
    this.arrivals = new Int8Array(this.count).fill(-1);
    this.neighbours = this.sweep();
  }

  bankOf(web: number): number {
    return this.ranges.bankOf(this.variables[web]);
  }

  /** Whether the occurrence's value must be loaded just before its instruction. */
  isReloaded(occurrence: number): boolean {
    const { roles, pieceAt } = this.ranges;
    const isUse = roles[occurrence] > Role.definition && roles[occurrence] < Role.seam;
    return isUse && (pieceAt[occurrence] < 0 || !this.pressure.isKept[pieceAt[occurrence]]);
  }

  private connect(): void {
    const { ranges, pressure, ofOccurrence, ofPiece } = this;
    const { roles, origins, ends, variables, leaders } = ranges;
    const occurrenceCount = roles.length;
    const sets = new DisjointSets(occurrenceCount + origins.length);
    const isHeld = roles.map((role) => (role !== Role.none && role <= Role.lateUse ? 1 : 0));
    for (let piece = 0; piece < origins.length; piece++) {
      if (!pressure.isKept[piece]) continue;
      const node = occurrenceCount + piece;
      if (ends[piece] >= 0) {
        sets.join(ends[piece], node);
        isHeld[ends[piece]] = 1;
      }
      if (pressure.loadedAt[piece] >= 0) continue;
      if (origins[piece] >= 0) {
        // After a seam the value is in the copy's result, the occurrence before its input.
        const origin = origins[piece] - (roles[origins[piece]] === Role.seam ? 1 : 0);
        sets.join(origin, node);
        isHeld[origin] = 1;
      }
      for (let link = ranges.linkCount(piece) - 1; link >= 0; link--)
        sets.join(node, occurrenceCount + ranges.links[ranges.firstLinks[piece] + link]);
    }
    const webOfRoot = new Int32Array(occurrenceCount + origins.length);
    for (let occurrence = 0; occurrence < occurrenceCount; occurrence++) {
      const variable = variables[occurrence];
      if (variable < 0) ofOccurrence[occurrence] = variable + FIRST_VIRTUAL;
      else if (leaders[occurrence] !== occurrence) ofOccurrence[occurrence] = ofOccurrence[leaders[occurrence]];
      else if (isHeld[occurrence]) {
        const root = sets.find(occurrence);
        if (webOfRoot[root] === 0) webOfRoot[root] = this.add(variable);
        ofOccurrence[occurrence] = webOfRoot[root];
      }
    }
    for (let piece = 0; piece < origins.length; piece++) {
      if (pressure.isKept[piece]) ofPiece[piece] = webOfRoot[sets.find(occurrenceCount + piece)];
    }
  }

  private add(variable: number): number {
    this.variables.push(variable);
    this.allowed.push(this.ranges.bankOf(variable) === Bank.core ? this.allocatable : -1);
    this.isRestricted.push(false);
    this.inOrder.push(this.count);
    return this.count++;
  }

  /** Walks the points in order with the set of live webs. Two webs interfere if one is written while the other lives. */
  private sweep(): Groups {
    const { ranges, pressure, ofOccurrence } = this;
    const { code, firstOccurrences, blockOf, blockStarts } = ranges.numbering;
    const starts: number[] = [];
    for (let piece = 0; piece < this.ofPiece.length; piece++)
      if (pressure.isKept[piece]) starts.push(pressure.startOf(piece), piece);
    const piecesByStart = new Groups(pressure.pointCount, starts);
    const liveUntil = new Int32Array(this.count).fill(-1);
    const isListed = new Uint8Array(this.count);
    const live: number[] = [];
    const written: number[] = [];
    const edges: number[] = [];
    const enliven = (web: number, until: number): void => {
      if (until > liveUntil[web]) liveUntil[web] = until;
      if (!isListed[web]) live.push(web);
      isListed[web] = 1;
    };
    let exit = -1;
    for (let point = 0; point < pressure.pointCount; point++) {
      const index = point >> 1;
      const instruction = code[index];
      const isAfter = (point & 1) === 1;
      let keptCount = 0;
      for (let at = 0; at < live.length; at++) {
        if (liveUntil[live[at]] >= point) live[keptCount++] = live[at];
        else isListed[live[at]] = 0;
      }
      live.length = keptCount;
      written.length = 0;
      for (let at = piecesByStart.starts[point]; at < piecesByStart.starts[point + 1]; at++) {
        const piece = piecesByStart.items[at];
        enliven(this.ofPiece[piece], ranges.tos[piece]);
        if (pressure.loadedAt[piece] >= 0) written.push(this.ofPiece[piece]);
      }
      const firstUse = firstOccurrences[index] + instruction.defCount;
      const end = isAfter ? firstUse : firstOccurrences[index + 1];
      for (let occurrence = isAfter ? firstOccurrences[index] : firstUse; occurrence < end; occurrence++) {
        const web = ofOccurrence[occurrence];
        if (web < FIRST_VIRTUAL) continue;
        enliven(web, point + (ranges.roles[occurrence] === Role.lateUse ? 1 : 0));
        if (isAfter || this.isReloaded(occurrence)) written.push(web);
      }
      // A copy's result may share its input's register: they hold the same value.
      const twin = isAfter && instruction.opcode.kind === "copy" ? ofOccurrence[firstUse] : NO_WEB;
      for (const web of written) {
        this.arrivals[web] = index === 0 ? ranges.numbering.locationOf(ofOccurrence.indexOf(web)) : -1;
        const isCore = this.bankOf(web) === Bank.core;
        for (const other of live) {
          if (other !== web && other !== twin && (this.bankOf(other) === Bank.core) === isCore)
            edges.push(web, other, other, web);
        }
      }
      if (isAfter && instruction.boundary !== null) this.restrict(index, live);
      if (point === 2 * blockStarts[blockOf[index]]) {
        const isBranch = code[blockStarts[blockOf[index] + 1] - 1].opcode.kind === "branch";
        exit = isBranch ? 2 * ranges.numbering.exitOf(blockOf[index]) : -1;
      }
      if (point === exit) this.liveAtExit[blockOf[index]] = live.slice();
    }
    return withoutRepeats(new Groups(this.count, edges));
  }

  /** Keeps the webs that outlive a boundary, and inline assembly's free operands, out of the registers that it takes. */
  private restrict(index: number, live: readonly number[]): void {
    const { numbering } = this.ranges;
    const instruction = numbering.code[index];
    const { boundary, defCount } = instruction;
    const taken = [takenAt(instruction, false), takenAt(instruction, true)];
    const first = numbering.firstOccurrences[index];
    const operands = this.ofOccurrence.subarray(first, numbering.firstOccurrences[index + 1]);
    const forbid = (web: number, spared: number): void => {
      const units = taken[this.bankOf(web) === Bank.core ? 0 : 1] & ~spared;
      this.allowed[web] &= ~units;
      this.isRestricted[web] ||= units !== 0;
    };
    for (const web of live) {
      let spared = 0;
      for (let position = operands.indexOf(web); position >= 0; position = operands.indexOf(web, position + 1)) {
        const location = numbering.locationOf(first + position);
        const isSameBank = location < S0 === (this.bankOf(web) === Bank.core);
        if (position < defCount) spared = location === ANYWHERE ? 0 : -1;
        else if (isSameBank && this.ranges.staysInPlace(first + position)) spared |= unitsOf(location);
      }
      forbid(web, spared);
    }
    if (boundary === null || instruction.opcode.kind !== "assembly") return;
    operands.forEach((web, position) => {
      if (boundary.locations[position] !== ANYWHERE) return;
      forbid(web, 0);
      if ((boundary.lowOperands >> position) & 1) this.allowed[web] &= LOW_REGISTERS;
    });
  }
}

function withoutRepeats(groups: Groups): Groups {
  const { starts, items } = groups;
  const lastSeenBy = new Int32Array(starts.length).fill(-1);
  let next = 0;
  for (let key = 0, from = 0; key + 2 < starts.length; key++) {
    for (const end = starts[key + 1]; from < end; from++) {
      if (lastSeenBy[items[from]] === key) continue;
      lastSeenBy[items[from]] = key;
      items[next++] = items[from];
    }
    starts[key + 1] = next;
  }
  return groups;
}
