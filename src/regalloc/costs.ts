/**
 * The bytes of a colouring, as a sum of *terms*. A term looks up the colours of up to three webs in a price table,
 * so narrow forms, two-address ties, moves and argument registers are all the same thing to the search.
 */
import { Bank } from "../machine/function.js";
import { ANYWHERE, FIRST_VIRTUAL } from "../machine/instruction.js";
import { CASE_COUNT, caseOf, MOVE_BYTES, UNITS_PER_BYTE } from "../machine/pricing.js";
import { Groups } from "../support/groups.js";
import { PC } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { Role, tiesOf } from "./numbering.js";
import { NO_WEB, type Webs } from "./webs.js";

function table(bytesFor: (isHigh: boolean, isSame: boolean) => number): Uint8Array {
  const cases = new Uint8Array(CASE_COUNT);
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
    this.leastUnits = new Int32Array(webs.count);
    for (let index = 0; index < numbering.code.length; index++) this.addInstruction(index);
    this.termsOf = new Groups(webs.count, this.termPairs);
    this.partners = new Groups(webs.count, this.partnerPairs);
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
    this.mention(first, term, leastUnits);
    if (second !== first) this.mention(second, term, leastUnits);
    if (third !== first && third !== second) this.mention(third, term, leastUnits);
  }

  private mention(web: number, term: number, leastUnits: number): void {
    if (web < FIRST_VIRTUAL) return;
    this.termPairs.push(web, term);
    this.leastUnits[web] += leastUnits;
  }

  private pair(first: number, second: number): void {
    if (first !== second) this.partnerPairs.push(first, second, second, first);
  }

  private addMove(web: number, other: number, isOnEdge = false): void {
    if (web === other) return;
    this.add(this.webs.bankOf(web) !== Bank.core ? floatMove : isOnEdge ? edgeMove : coreMove, web, other);
    this.pair(web, other);
  }

  private addAccess(web: number): void {
    if (this.hasHighRegisters && web >= FIRST_VIRTUAL && this.webs.bankOf(web) === Bank.core) this.add(wideIfHigh, web);
  }

  private addInstruction(index: number): void {
    const { webs } = this;
    const { numbering, roles, variables } = webs.pressure.ranges;
    const instruction = numbering.code[index];
    const { pricing, registerCount, boundary, opcode } = instruction;
    const base = numbering.firstOccurrences[index];
    const webAt = (position: number): number =>
      position < registerCount ? webs.ofOccurrence[base + position] : NOBODY;
    for (let position = 0; position < registerCount; position++) {
      const occurrence = base + position;
      if (webAt(position) === NO_WEB) continue;
      const isFree = webs.pressure.ranges.sourceOf(variables[occurrence])?.kind === "undefined";
      if (roles[occurrence] !== Role.definition && !isFree && webs.isReloaded(occurrence))
        this.addAccess(webAt(position));
      if (boundary !== null && boundary.locations[position] !== ANYWHERE)
        this.addMove(webAt(position), boundary.locations[position]);
    }
    for (const [result, use] of tiesOf(instruction)) {
      if (boundary !== null || result > 0 || use > 2) this.addMove(webAt(result), webAt(use));
    }
    if (pricing !== null && registerCount > 0) {
      const isTied = pricing.tiedBytes !== pricing.untiedBytes;
      if (isTied || (this.hasHighRegisters && pricing.tiedBytes === 2))
        this.add(pricing.units, webAt(0), webAt(1), webAt(2), pricing.tiedBytes * UNITS_PER_BYTE);
      if (isTied) this.pair(webAt(0), webAt(1));
      if (isTied && opcode.commutes) this.pair(webAt(0), webAt(2));
    } else if (opcode.kind === "copy" && webAt(0) !== NO_WEB) this.addCopy(index, webAt(0), webAt(1));
    else if (opcode.kind === "table" && registerCount === 2) this.addMove(webAt(0), webAt(1));
    else if (opcode.kind === "call" && boundary?.callee === null) {
      for (const location of boundary.locations.slice(instruction.defCount, -1))
        this.add(moveIfSame, webAt(registerCount - 1), location);
    }
  }

  private addCopy(index: number, result: number, input: number): void {
    const { numbering } = this.webs.pressure.ranges;
    const { predecessors, instructions } = numbering.machine.blocks[numbering.blockOf[index]];
    const isShort = predecessors.length === 1 && instructions.length <= 4 && instructions[0].opcode.kind === "copy";
    const bystanders = isShort ? this.webs.liveAtExit[predecessors[0].index] : undefined;
    if (input === NO_WEB) this.addAccess(result);
    else this.addMove(result, input, bystanders !== undefined);
    for (const other of bystanders ?? []) if (other !== input && other !== result) this.add(jumpIfSame, result, other);
  }
}
