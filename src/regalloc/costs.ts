/**
 * The bytes of a colouring, as a sum of *terms*. A term looks up the colours of up to three webs in a price table,
 * so narrow forms, two-address ties, moves and argument registers are all the same thing to the search.
 */
import { Bank } from "../machine/function.js";
import { ANYWHERE, FIRST_VIRTUAL } from "../machine/instruction.js";
import { CASE_COUNT, caseOf, MOVE_BYTES, UNITS_PER_BYTE } from "../machine/pricing.js";
import { Groups } from "../support/groups.js";
import { int32s, uint8s } from "../support/slab.js";
import { PC } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { tiesOf } from "./numbering.js";
import { NO_WEB, type Webs } from "./webs.js";

function table(bytesFor: (isHigh: boolean, isSame: boolean) => number): Uint8Array {
  const cases = uint8s(CASE_COUNT);
  return cases.map((_, at) => bytesFor((at & caseOf(8, 0, 0)) !== 0, (at & caseOf(0, 0, 1)) !== 0) * UNITS_PER_BYTE);
}

const coreMove = table((_, isSame) => (isSame ? 0 : MOVE_BYTES));
const floatMove = table((_, isSame) => (isSame ? 0 : 2 * MOVE_BYTES));
/** An edge's move also costs the jump that takes it, unless it can be hoisted. */
const edgeMove = table((_, isSame) => (isSame ? 0 : MOVE_BYTES + 0.5));
const wideIfHigh = table((isHigh) => (isHigh ? 2 : 0));
const moveIfSame = table((_, isSame) => (isSame ? MOVE_BYTES : 0));
const jumpIfSame = table((_, isSame) => (isSame ? 1.25 : 0));
/** Stands in for a missing operand: no web ever has this colour. */
const NOBODY = PC;

export class Costs {
  /** Three webs per term. */
  private readonly operands: number[] = [];
  private readonly tables: Uint8Array[] = [];
  private readonly termsOf: Groups;
  /** By web: those that it saves bytes by sharing a register with. */
  readonly partners: Groups;
  /** By web: the least that its terms can come to. */
  readonly leastUnits: Int32Array;
  private readonly termPairs: number[] = [];
  private readonly partnerPairs: number[] = [];
  private readonly hasHighRegisters: boolean;

  constructor(private readonly webs: Webs) {
    const { numbering } = webs.pressure.ranges;
    this.hasHighRegisters = has(numbering.machine.target, Feature.thumb2);
    this.leastUnits = int32s(webs.count);
    for (let index = 0; index < numbering.code.length; index++) this.addInstruction(index);
    this.termsOf = new Groups(webs.count, this.termPairs);
    this.partners = new Groups(webs.count, this.partnerPairs, true);
  }

  termCount(web: number): number {
    return this.termsOf.starts[web + 1] - this.termsOf.starts[web];
  }

  /** The sum of the terms that mention the web. */
  unitsAround(web: number, colours: Int32Array): number {
    const { operands, tables } = this;
    const { starts, items } = this.termsOf;
    let units = 0;
    for (let at = starts[web], end = starts[web + 1]; at < end; at++) {
      const first = 3 * items[at];
      units +=
        tables[items[at]][caseOf(colours[operands[first]], colours[operands[first + 1]], colours[operands[first + 2]])];
    }
    return units;
  }

  private add(prices: Uint8Array, first: number, second = NOBODY, third = NOBODY, leastUnits = 0): void {
    const term = this.tables.push(prices) - 1;
    this.operands.push(first, second, third);
    if (first >= FIRST_VIRTUAL) this.mention(first, term, leastUnits);
    if (second >= FIRST_VIRTUAL && second !== first) this.mention(second, term, leastUnits);
    if (third >= FIRST_VIRTUAL && third !== first && third !== second) this.mention(third, term, leastUnits);
  }

  private mention(web: number, term: number, leastUnits: number): void {
    this.termPairs.push(web, term);
    this.leastUnits[web] += leastUnits;
  }

  private pair(first: number, second: number): void {
    if (first !== second) this.partnerPairs.push(first, second);
  }

  private addMove(web: number, other: number, isOnEdge = false): void {
    if (web === other) return;
    this.add(this.webs.banks[web] !== Bank.core ? floatMove : isOnEdge ? edgeMove : coreMove, web, other);
    this.pair(web, other);
  }

  private addAccess(web: number): void {
    if (this.hasHighRegisters && web >= FIRST_VIRTUAL && this.webs.banks[web] === Bank.core) this.add(wideIfHigh, web);
  }

  private addInstruction(index: number): void {
    const { ofOccurrence, isReloaded, pressure } = this.webs;
    const { numbering, variables, sources } = pressure.ranges;
    const base = numbering.firstOccurrences[index];
    const count = numbering.firstOccurrences[index + 1] - base;
    if (count === 0) return;
    const instruction = numbering.code[index];
    const { pricing, boundary, opcode } = instruction;
    for (let position = 0; position < count; position++) {
      const web = ofOccurrence[base + position];
      if (web === NO_WEB) continue;
      if (isReloaded[base + position] && sources[variables[base + position]]?.kind !== "undefined") this.addAccess(web);
      if (boundary !== null && boundary.locations[position] !== ANYWHERE)
        this.addMove(web, boundary.locations[position]);
    }
    const ties = tiesOf(instruction);
    for (let at = 0; at < ties.length; at++) {
      const [result, use] = ties[at];
      if (boundary !== null || result > 0 || use > 2)
        this.addMove(ofOccurrence[base + result], ofOccurrence[base + use]);
    }
    const first = ofOccurrence[base];
    const second = count > 1 ? ofOccurrence[base + 1] : NOBODY;
    const third = count > 2 ? ofOccurrence[base + 2] : NOBODY;
    if (pricing !== null) {
      const isTied = pricing.tiedBytes !== pricing.untiedBytes;
      if (isTied || (this.hasHighRegisters && pricing.tiedBytes === 2))
        this.add(pricing.units, first, second, third, pricing.tiedBytes * UNITS_PER_BYTE);
      if (isTied) this.pair(first, second);
      if (isTied && opcode.commutes) this.pair(first, third);
    } else if (opcode.kind === "copy" && first !== NO_WEB) this.addCopy(index, first, second);
    else if (opcode.kind === "table" && count === 2) this.addMove(first, second);
    else if (opcode.kind === "call" && boundary?.callee === null) {
      for (const location of boundary.locations.slice(instruction.defCount, -1))
        this.add(moveIfSame, ofOccurrence[base + count - 1], location);
    }
  }

  private addCopy(index: number, result: number, input: number): void {
    const { numbering } = this.webs.pressure.ranges;
    const { predecessors, instructions } = numbering.machine.blocks[numbering.blockOf[index]];
    const isShort = predecessors.length === 1 && instructions.length <= 4 && instructions[0].opcode.kind === "copy";
    const bystanders = isShort ? this.webs.liveAtExit[predecessors[0].index] : undefined;
    if (input === NO_WEB) this.addAccess(result);
    else this.addMove(result, input, bystanders !== undefined);
    for (let at = 0; bystanders !== undefined && at < bystanders.length; at++)
      if (bystanders[at] !== input && bystanders[at] !== result) this.add(jumpIfSame, result, bystanders[at]);
  }
}
