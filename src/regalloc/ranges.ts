/**
 * Live ranges, cut into *pieces*: stretches within one block between a variable's occurrences and the block's ends.
 * A piece is the unit of spilling: over each, the value is either kept in a register or not.
 *
 * A variable is one virtual register, or several that copies join and that would share a stack slot.
 */
import { ANYWHERE } from "../machine/instruction.js";
import type { Source } from "../machine/source.js";
import { Groups } from "../support/groups.js";
import { int32s, uint8s } from "../support/slab.js";
import { S0 } from "../target/registers.js";
import { type Numbering, Role, roleOfUse, unitsOf } from "./numbering.js";
import type { DisjointSets } from "./sets.js";

/** A piece's origin when it continues from its block's predecessors. */
const FROM_PREDECESSORS = -1;
/** A piece's origin when no register can hold the value before it. */
export const FROM_NOWHERE = -2;
/** How many blocks back, per use, a constant may be carried in a register. */
const CONSTANT_REACH_BLOCKS = 12;

export class Ranges {
  readonly variableCount: number;
  /** By variable. */
  readonly banks: readonly number[];
  readonly sources: readonly (Source | null)[];
  /** By occurrence. */
  readonly variables: Int32Array;
  readonly roles: Uint8Array;
  /** By occurrence: the one that stands for it, since an instruction may read a variable twice. */
  readonly leaders: Int32Array;
  /** By occurrence: the piece that ends at it, or -1. */
  readonly pieceAt: Int32Array;
  /** By variable, in order of execution within each block. */
  readonly occurrences: Groups;
  /** By variable, with one more at the end: its first piece. */
  readonly firstPieces: Int32Array;

  /** By piece: its first and last points, and its block. */
  readonly froms: number[] = [];
  readonly tos: number[] = [];
  readonly blocks: number[] = [];
  /** By piece: the occurrence that it starts at, or one of the two constants above. */
  readonly origins: number[] = [];
  /** By piece: the occurrence that it ends at, or -1 at the end of its block. */
  readonly ends: number[] = [];
  /** By piece, with one more at the end: where its predecessors' pieces start in `links`, if it continues from them. */
  readonly firstLinks: number[] = [0];
  readonly links: number[] = [];

  /** By block, for the variable in hand; valid where the stamp is that variable. */
  private readonly lastOccurrences: Int32Array;
  private readonly occurrenceStamps: Int32Array;
  private readonly exitPieces: Int32Array;
  private readonly exitStamps: Int32Array;

  constructor(
    readonly numbering: Numbering,
    joined: DisjointSets | null,
    /** A constant with fewer uses is loaded in each block that needs it. */
    readonly leastCarriedUses: number,
  ) {
    const { registers, machine } = numbering;
    this.banks = machine.values.banks;
    this.sources = machine.values.rematerialised;
    this.variableCount = this.banks.length;
    this.variables = joined === null ? registers : registers.map((each) => (each < 0 ? each : joined.find(each)));
    this.roles = uint8s(registers.length);
    this.leaders = int32s(registers.length);
    this.pieceAt = int32s(registers.length).fill(-1);
    this.occurrences = new Groups(this.variableCount, this.classify());
    this.firstPieces = int32s(this.variableCount + 1);
    this.lastOccurrences = int32s(machine.blocks.length);
    this.occurrenceStamps = int32s(machine.blocks.length).fill(-1);
    this.exitPieces = int32s(machine.blocks.length);
    this.exitStamps = int32s(machine.blocks.length).fill(-1);
    const { variableCount, occurrences, firstPieces, froms } = this;
    const { starts } = occurrences;
    for (let variable = 0; variable < variableCount; variable++) {
      if (starts[variable + 1] - starts[variable] > 1) this.cut(variable);
      firstPieces[variable + 1] = froms.length;
    }
  }

  /** Whether the occurrence leaves the value in a register whatever came before. */
  isSupply(occurrence: number): boolean {
    return this.roles[occurrence] <= Role.lateUse;
  }

  /** Whether a call leaves this argument where it was passed. */
  staysInPlace(occurrence: number): boolean {
    const location = this.numbering.locationOf(occurrence);
    const { boundary, opcode } = this.numbering.code[this.numbering.instructionOf[occurrence]];
    if (location === ANYWHERE || boundary === null || opcode.kind !== "call") return false;
    return (unitsOf(location) & (location < S0 ? boundary.clobbers : boundary.floatClobbers)) === 0;
  }

  /** Gives each occurrence its role, and returns pairs of variable and occurrence. */
  private classify(): number[] {
    const { variables, roles, leaders } = this;
    const { code, firstOccurrences } = this.numbering;
    const pairs: number[] = [];
    for (let index = 0; index < code.length; index++) {
      const instruction = code[index];
      const first = firstOccurrences[index];
      const firstUse = first + instruction.defCount;
      const isSeam = instruction.opcode.kind === "copy" && variables[first] === variables[firstUse];
      for (let use = firstUse; use < firstOccurrences[index + 1]; use++) {
        let leader = firstUse;
        while (variables[leader] !== variables[use]) leader++;
        leaders[use] = leader;
        if (variables[use] < 0) continue;
        const role = isSeam ? Role.seam : roleOfUse(instruction, use - first);
        if (leader === use) pairs.push(variables[use], use);
        if (leader === use || role === Role.lateUse || roles[leader] === Role.optionalUse) roles[leader] = role;
      }
      for (let definition = first; definition < firstUse; definition++) {
        leaders[definition] = definition;
        if (variables[definition] < 0 || isSeam) continue;
        roles[definition] = Role.definition;
        pairs.push(variables[definition], definition);
      }
    }
    return pairs;
  }

  private addPiece(block: number, origin: number, end: number): number {
    const { instructionOf, blockStarts } = this.numbering;
    this.froms.push(origin < 0 ? 2 * blockStarts[block] : 2 * instructionOf[origin] + 1);
    this.tos.push(end < 0 ? 2 * blockStarts[block + 1] - 1 : 2 * instructionOf[end]);
    this.origins.push(origin);
    this.blocks.push(block);
    return this.ends.push(end) - 1;
  }

  private cut(variable: number): void {
    const { lastOccurrences, occurrenceStamps, roles } = this;
    const { blockOf, instructionOf, machine } = this.numbering;
    const { starts, items } = this.occurrences;
    const isConstant = this.sources[variable] !== null;
    if (isConstant && !this.occurrences.of(variable).some((each) => this.isSupply(each))) return;
    const firstPiece = this.froms.length;
    for (let at = starts[variable]; at < starts[variable + 1]; at++) {
      const occurrence = items[at];
      const block = blockOf[instructionOf[occurrence]];
      const origin = occurrenceStamps[block] === variable ? lastOccurrences[block] : FROM_PREDECESSORS;
      if (roles[occurrence] !== Role.definition) this.pieceAt[occurrence] = this.addPiece(block, origin, occurrence);
      occurrenceStamps[block] = variable;
      lastOccurrences[block] = occurrence;
    }
    const useCount = this.froms.length - firstPiece;
    const isCarried = useCount >= this.leastCarriedUses;
    const top = isConstant && isCarried ? this.commonDominator(variable) : 0;
    const limit = !isConstant ? Infinity : isCarried ? firstPiece + CONSTANT_REACH_BLOCKS * useCount : -1;
    const { origins, links, firstLinks, exitStamps, exitPieces } = this;
    for (let piece = firstPiece; piece < origins.length; piece++) {
      if (origins[piece] === FROM_PREDECESSORS) {
        const { index, predecessors } = machine.blocks[this.blocks[piece]];
        if (index === top || piece > limit) origins[piece] = FROM_NOWHERE;
        else {
          for (let at = 0; at < predecessors.length; at++) {
            const from = predecessors[at].index;
            if (exitStamps[from] !== variable) {
              exitStamps[from] = variable;
              const origin = occurrenceStamps[from] === variable ? lastOccurrences[from] : FROM_PREDECESSORS;
              exitPieces[from] = this.addPiece(from, origin, -1);
            }
            links.push(exitPieces[from]);
          }
        }
      }
      firstLinks.push(links.length);
    }
  }

  private commonDominator(variable: number): number {
    const { blockOf, instructionOf, machine } = this.numbering;
    const { starts, items } = this.occurrences;
    let top = machine.blocks[blockOf[instructionOf[items[starts[variable]]]]];
    for (let at = starts[variable] + 1; at < starts[variable + 1]; at++) {
      const block = machine.blocks[blockOf[instructionOf[items[at]]]];
      if (block !== top) top = this.numbering.dominators.commonDominator(top, block);
    }
    return top.index;
  }
}
