/**
 * Decides where values stay in registers, by bytes: a load or a store costs the same whether or not it is in a loop.
 *
 * It starts with nothing kept and adds stretches while there is room, those that save most bytes per contested point
 * first. A use that is left out reloads its value, or remakes its constant. Constants that are worth little only get
 * what is left of the low registers.
 */
import { reloadBytes } from "../machine/constants.js";
import { Bank } from "../machine/function.js";
import { Groups } from "../support/groups.js";
import { int32s, uint8s } from "../support/slab.js";
import { Role } from "./numbering.js";
import type { Pressure } from "./pressure.js";
import type { Ranges } from "./ranges.js";

/** A constant that saves this much competes with the variables for any register. */
const WORTHY_CONSTANT_BYTES = 16;

interface Candidate {
  readonly variable: number;
  /** -1 for all of the variable's uses together. */
  readonly piece: number;
  readonly bytesPerPoint: number;
}

export class Spiller {
  readonly isContested: boolean;
  private readonly ranges: Ranges;
  /** By point: how many points before it want more registers than there are. */
  private readonly contestedBefore: Int32Array;
  private readonly worthyConstants = new Set<number>();
  private readonly lesserConstants: number[] = [];
  private treePositions: Int32Array | null = null;

  constructor(private readonly pressure: Pressure) {
    this.ranges = pressure.ranges;
    this.contestedBefore = int32s(pressure.room.length + 1);
    this.findContestedPoints();
    this.isContested = this.contestedBefore[pressure.room.length] > 0;
  }

  keepVariables(): void {
    const { ranges } = this;
    const candidates: Candidate[] = [];
    const wanting: number[] = [];
    for (let variable = 0; variable < ranges.variableCount; variable++) {
      if (ranges.firstPieces[variable] === ranges.firstPieces[variable + 1]) continue;
      if (ranges.sources[variable] !== null && !this.worthyConstants.has(variable)) this.lesserConstants.push(variable);
      else if (this.propose(variable, candidates)) wanting.push(variable);
    }
    candidates.sort((a, b) => b.bytesPerPoint - a.bytesPerPoint);
    for (const { variable, piece } of candidates) {
      if (piece >= 0) this.pressure.keep(variable, [piece], false);
      else this.keepWhole(variable, false);
    }
    for (const variable of wanting) this.shareLoads(variable, ranges.sources[variable] !== null);
  }

  /** Takes pieces out of registers for good, and keeps whatever else of their variable can still be kept. */
  evict(variable: number, pieces: readonly number[]): void {
    const { pressure } = this;
    const roots = this.rootsOf(variable).filter((root) => pressure.isKept[root]);
    for (const piece of pieces) pressure.isBlocked[piece] = 1;
    pressure.release(variable);
    for (const root of roots) pressure.keep(variable, [root], false);
  }

  /** The pieces that end at the variable's uses. A constant is not worth keeping just to be moved. */
  private rootsOf(variable: number): number[] {
    const { ranges } = this;
    const isConstant = ranges.sources[variable] !== null;
    const { firstPieces, ends, roles } = ranges;
    const roots: number[] = [];
    for (let piece = firstPieces[variable]; piece < firstPieces[variable + 1] && ends[piece] >= 0; piece++) {
      const role = roles[ends[piece]];
      if (role <= Role.lateUse || (role === Role.optionalUse && (!isConstant || ranges.staysInPlace(ends[piece]))))
        roots.push(piece);
    }
    return roots;
  }

  private loadBytes(variable: number): number {
    const source = this.ranges.sources[variable];
    const isFloat = this.ranges.banks[variable] !== Bank.core;
    return source === null ? (isFloat ? 4 : 2) : reloadBytes(source, isFloat, this.ranges.numbering.machine.target);
  }

  /** What having the value in a register saves at the end of the piece. A move's input saves only if it coalesces. */
  private savedBytes(variable: number, root: number): number {
    const end = this.ranges.ends[root];
    return this.loadBytes(variable) * (this.ranges.isSupply(end) || this.ranges.staysInPlace(end) ? 1 : 0.3);
  }

  private findContestedPoints(): void {
    const { pressure, ranges, contestedBefore } = this;
    const { room, firstCharged, lastCharged } = pressure;
    const { firstPieces, sources } = ranges;
    const changes = int32s(room.length + 2);
    for (let variable = 0; variable < ranges.variableCount; variable++) {
      if (firstPieces[variable] === firstPieces[variable + 1]) continue;
      if (sources[variable] !== null) {
        if ((this.rootsOf(variable).length - 1) * this.loadBytes(variable) < WORTHY_CONSTANT_BYTES) continue;
        this.worthyConstants.add(variable);
      }
      const width = pressure.widthOf(variable);
      for (let piece = firstPieces[variable]; piece < firstPieces[variable + 1]; piece++) {
        if (firstCharged[piece] > lastCharged[piece]) continue;
        changes[firstCharged[piece]] += width;
        changes[lastCharged[piece] + 1] -= width;
      }
    }
    for (let point = 0, demand = 0; point < room.length; point++) {
      demand += changes[point];
      contestedBefore[point + 1] = contestedBefore[point] + (demand > room[point] ? 1 : 0);
    }
  }

  private contestedPoints(piece: number): number {
    const { firstCharged, lastCharged } = this.pressure;
    return Math.max(0, this.contestedBefore[lastCharged[piece] + 1] - this.contestedBefore[firstCharged[piece]]);
  }

  /** Keeps what nothing competes for, and adds candidates for the rest. Returns whether there is any rest. */
  private propose(variable: number, candidates: Candidate[]): boolean {
    const { ranges, pressure } = this;
    const end = this.isContested ? ranges.firstPieces[variable + 1] : 0;
    let totalPoints = 0;
    for (let piece = ranges.firstPieces[variable]; piece < end; piece++) totalPoints += this.contestedPoints(piece);
    if (totalPoints === 0 && this.keepWhole(variable, false)) return false;
    const isTainted = this.findTainted(variable);
    const roots = this.rootsOf(variable).filter(
      (root) => isTainted[root - ranges.firstPieces[variable]] || !pressure.keep(variable, [root], false),
    );
    const farRoots = roots.filter((root) => ranges.origins[root] < 0 || !ranges.isSupply(ranges.origins[root]));
    const nearPoints = roots.reduce((sum, root) => sum + this.contestedPoints(root), 0);
    let totalBytes = ranges.sources[variable] === null ? this.storeBytes(variable) : -this.loadBytes(variable);
    const far = new Set(farRoots);
    for (const piece of roots) {
      const bytes = this.savedBytes(variable, piece);
      const points = this.contestedPoints(piece) + (far.has(piece) ? (totalPoints - nearPoints) / far.size : 0);
      candidates.push({ variable, piece, bytesPerPoint: bytes / (points + 0.5) });
      totalBytes += bytes;
    }
    candidates.push({ variable, piece: -1, bytesPerPoint: totalBytes / (totalPoints + 0.5) });
    return true;
  }

  /** A value that arrives in a fixed register would mostly need a move in place of its store. */
  private storeBytes(variable: number): number {
    const { ranges } = this;
    let bytes = 0;
    for (const occurrence of ranges.occurrences.of(variable)) {
      if (ranges.roles[occurrence] === Role.definition) bytes += ranges.numbering.locationOf(occurrence) < 0 ? 1 : 0.4;
    }
    return bytes * this.loadBytes(variable);
  }

  /** By piece, counting from the variable's first: whether keeping it means keeping a contested point. */
  private findTainted(variable: number): Uint8Array {
    const { firstPieces, origins, roles, pieceAt, links, firstLinks } = this.ranges;
    const first = firstPieces[variable];
    const isTainted = uint8s(firstPieces[variable + 1] - first);
    // Pairs of a piece and one that continues it.
    const pairs: number[] = [];
    const pending: number[] = [];
    for (let piece = first; piece < firstPieces[variable + 1]; piece++) {
      const origin = origins[piece];
      if (origin >= 0 && roles[origin] > Role.lateUse) pairs.push(pieceAt[origin] - first, piece - first);
      for (let link = firstLinks[piece]; link < firstLinks[piece + 1]; link++)
        pairs.push(links[link] - first, piece - first);
      if (this.contestedPoints(piece) > 0) pending.push(piece - first);
    }
    const { starts, items } = new Groups(isTainted.length, pairs);
    for (let piece = pending.pop(); piece !== undefined; piece = pending.pop()) {
      if (isTainted[piece]) continue;
      isTainted[piece] = 1;
      for (let at = starts[piece]; at < starts[piece + 1]; at++) pending.push(items[at]);
    }
    return isTainted;
  }

  private keepWhole(variable: number, isThrifty: boolean): boolean {
    const roots = this.rootsOf(variable);
    if (this.ranges.sources[variable] === null) return this.pressure.keep(variable, roots, isThrifty);
    // A constant has no definition: the use that comes first loads it, or else the end of the common dominator.
    const top = this.commonBlock(roots);
    const isFirst = (root: number): boolean => root === roots[0] && this.ranges.blocks[root] === top;
    if (isFirst(roots[0])) return this.pressure.keep(variable, roots.slice(1), isThrifty);
    return this.keepFromCommonLoad(variable, roots, isThrifty);
  }

  private commonBlock(roots: readonly number[]): number {
    const { numbering } = this.ranges;
    const blocks = roots.map((root) => numbering.machine.blocks[this.ranges.blocks[root]]);
    return blocks.reduce((top, block) => (top === block ? top : numbering.dominators.commonDominator(top, block)))
      .index;
  }

  private keepFromCommonLoad(variable: number, roots: readonly number[], isThrifty: boolean): boolean {
    const { ranges } = this;
    const top = this.commonBlock(roots);
    for (
      let piece = ranges.firstPieces[variable + 1] - 1;
      piece >= ranges.firstPieces[variable] && ranges.ends[piece] < 0;
      piece--
    ) {
      if (ranges.blocks[piece] === top) return this.pressure.keep(variable, roots, isThrifty, piece);
    }
    return false;
  }

  /** Replaces loads in several blocks by one in a block that dominates them. */
  private shareLoads(variable: number, isThrifty: boolean): void {
    const { ranges, pressure } = this;
    const loads = this.rootsOf(variable).filter(
      (root) => !pressure.isKept[root] && ranges.origins[root] < 0 && ranges.isSupply(ranges.ends[root]),
    );
    if (loads.length < 2 || this.keepFromCommonLoad(variable, loads, isThrifty)) return;
    const positions = this.positionsInTree();
    loads.sort((a, b) => positions[ranges.blocks[a]] - positions[ranges.blocks[b]]);
    // Halving keeps neighbours in the dominator tree together, and bounds the attempts.
    const pending = [loads];
    for (let group = pending.pop(); group !== undefined; group = pending.pop()) {
      const half = 2 * Math.ceil(group.length / 4);
      for (const part of [group.slice(0, half), group.slice(half)]) {
        if (part.length < 2 || part.length === group.length) continue;
        if (!this.keepFromCommonLoad(variable, part, isThrifty)) pending.push(part);
      }
    }
    for (const root of loads) pressure.keep(variable, [root], isThrifty);
  }

  private positionsInTree(): Int32Array {
    if (this.treePositions === null) {
      const { dominators, machine } = this.ranges.numbering;
      this.treePositions = int32s(machine.blocks.length);
      for (const [position, block] of dominators.treeOrder().entries()) this.treePositions[block.index] = position;
    }
    return this.treePositions;
  }

  /** After the variables, short stretches first. */
  keepConstants(): void {
    const { ranges, pressure, lesserConstants: constants } = this;
    const candidates: Candidate[] = [];
    for (const variable of constants) {
      for (const piece of this.rootsOf(variable)) {
        const points = ranges.tos[piece] - ranges.froms[piece] + (ranges.origins[piece] < 0 ? 20 : 1);
        candidates.push({ variable, piece, bytesPerPoint: this.loadBytes(variable) / points });
      }
    }
    candidates.sort((a, b) => b.bytesPerPoint - a.bytesPerPoint);
    for (const { variable, piece } of candidates) pressure.keep(variable, [piece], true);
    for (const variable of constants)
      if (ranges.ends[ranges.firstPieces[variable + 1] - 1] < 0) this.shareLoads(variable, true);
  }
}
