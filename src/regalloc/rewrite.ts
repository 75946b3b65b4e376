/** Writes the allocated function: physical registers, with the loads, stores and moves that the colouring implies. */
import type { MachineFunction } from "../machine/function.js";
import { ANYWHERE, FIRST_VIRTUAL, type MachineInstruction } from "../machine/instruction.js";
import { accessSlot } from "../machine/moves.js";
import { setOf } from "../machine/register-set.js";
import { narrowest, plainBytes } from "../machine/size.js";
import { trailingZeros } from "../support/bits.js";
import { present } from "../support/errors.js";
import { addTo } from "../support/lists.js";
import { int32s } from "../support/slab.js";
import { IP, LR, S0 } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { assignHomes, type Homes } from "./homes.js";
import { type Numbering, tiesOf } from "./numbering.js";
import { isRealMove, type Move, sequenceMoves } from "./parallel-move.js";
import type { Ranges } from "./ranges.js";
import { NO_WEB, type Webs } from "./webs.js";

export interface Rewritten {
  readonly machine: MachineFunction;
  /** By instruction number: its allocated twin. A copy has none. */
  readonly twins: readonly (MachineInstruction | null)[];
  /** By instruction number: how many instructions its block has once everything for it is written. */
  readonly ends: Int32Array;
}

/** Thumb-1 cannot store such a register. */
function isHigh(register: number): boolean {
  return register >= 8 && register < S0;
}

class Rewriter {
  readonly twins: (MachineInstruction | null)[] = [];
  private readonly ranges: Ranges;
  private readonly numbering: Numbering;
  private readonly homes: Homes;
  /** By instruction: the pieces that are loaded ahead of it. */
  private readonly earlyLoads = new Map<number, number[]>();
  private output: MachineInstruction[] = [];

  constructor(
    private readonly webs: Webs,
    private readonly colours: Int32Array,
  ) {
    this.ranges = webs.pressure.ranges;
    this.numbering = this.ranges.numbering;
    this.homes = assignHomes(webs);
    const { loadedAt } = webs.pressure;
    for (let piece = 0; piece < loadedAt.length; piece++)
      if (loadedAt[piece] >= 0) addTo(this.earlyLoads, loadedAt[piece], webs.ofPiece[piece]);
  }

  run(): Rewritten {
    const { machine: source, blockStarts, code } = this.numbering;
    const machine = source.emptyCopy();
    const ends = int32s(code.length);
    for (let block = 0; block < machine.blocks.length; block++) {
      this.output = machine.blocks[block].instructions;
      for (let index = blockStarts[block]; index < blockStarts[block + 1]; index++) {
        this.twins.push(this.rewrite(index));
        ends[index] = this.output.length;
      }
    }
    return { machine, twins: this.twins, ends };
  }

  private load(variable: number, register: number, model: MachineInstruction): void {
    const source = this.ranges.sources[variable];
    if (source === null)
      this.output.push(accessSlot(model, true, register, present(this.homes.slots.get(variable), "a home")));
    else if (source.kind === "slot-value")
      this.output.push(accessSlot(model, true, register, present(source.slot), source.value));
    else {
      const constant = model.beside("constant", [register], "constant");
      constant.source = source;
      this.output.push(constant);
    }
  }

  private rewrite(index: number): MachineInstruction | null {
    const { webs, colours, ranges, numbering } = this;
    const { ofOccurrence, isReloaded } = webs;
    const instruction = numbering.code[index];
    const base = numbering.firstOccurrences[index];
    const early = this.earlyLoads.size > 0 ? this.earlyLoads.get(index) : undefined;
    if (early !== undefined) for (const web of early) this.load(webs.variables[web], colours[web], instruction);
    const operands = instruction.operands.slice();
    for (let occurrence = base, end = numbering.firstOccurrences[index + 1]; occurrence < end; occurrence++) {
      const web = ofOccurrence[occurrence];
      operands[occurrence - base] = web === NO_WEB ? NO_WEB : colours[web];
      if (web >= FIRST_VIRTUAL && isReloaded[occurrence])
        this.load(ranges.variables[occurrence], colours[web], instruction);
    }
    let twin: MachineInstruction | null = null;
    if (instruction.boundary !== null) return this.rewriteBoundary(instruction, operands, base);
    if (instruction.opcode.kind !== "copy") twin = this.rewritePlain(instruction, operands);
    else if (operands[0] === NO_WEB) return null;
    else if (operands[1] === NO_WEB) this.load(ranges.variables[base + 1], operands[0], instruction);
    else if (operands[0] !== operands[1]) this.output.push(instruction.with(operands));
    for (let position = 0; position < instruction.defCount; position++)
      this.store(base + position, operands[position], instruction);
    return twin;
  }

  private store(occurrence: number, register: number, model: MachineInstruction): void {
    if (!this.homes.isStored[occurrence]) return;
    this.output.push(
      accessSlot(model, false, register, present(this.homes.slots.get(this.ranges.variables[occurrence]))),
    );
  }

  /** Moves tied inputs into their results' registers. */
  private satisfyTies(instruction: MachineInstruction, operands: number[]): Move[] {
    return tiesOf(instruction).map(([result, use]) => {
      const move = { to: operands[result], from: operands[use] };
      operands[use] = operands[result];
      return move;
    });
  }

  private rewritePlain(instruction: MachineInstruction, operands: number[]): MachineInstruction {
    const { target } = this.numbering.machine;
    const { pricing, opcode } = instruction;
    if (opcode.ties.length > 0) sequenceMoves(this.satisfyTies(instruction, operands), -1, instruction, this.output);
    let twin = instruction.with(operands);
    if (opcode.kind === "table" && instruction.defCount > 0) {
      sequenceMoves([{ to: operands[0], from: operands[1] }], -1, instruction, this.output);
      twin.operands = [operands[0], operands[0]];
    } else if (pricing !== null && pricing.tiedBytes !== pricing.untiedBytes) {
      twin = narrowest(twin, target);
      if (plainBytes(twin, target) === Infinity) {
        this.output.push(instruction.beside("copy", [operands[0], operands[1]], "move"));
        twin = narrowest(instruction.with(operands.with(1, operands[0])), target);
      }
    }
    this.output.push(twin);
    return twin;
  }

  private rewriteBoundary(instruction: MachineInstruction, operands: number[], base: number): MachineInstruction {
    const { locations, clobbers, callee } = present(instruction.boundary);
    const { defCount, registerCount, opcode } = instruction;
    const inputs = this.satisfyTies(instruction, operands);
    for (let position = defCount; position < registerCount; position++) {
      if (locations[position] === ANYWHERE) continue;
      if (operands[position] !== NO_WEB) inputs.push({ to: locations[position], from: operands[position] });
      operands[position] = locations[position];
    }
    if (opcode.kind === "call" && callee === null && locations.includes(operands[registerCount - 1], defCount)) {
      inputs.push({ to: IP, from: operands[registerCount - 1] });
      operands[registerCount - 1] = IP;
    }
    const spare = opcode.kind === "call" ? clobbers : opcode.kind === "assembly" ? 0 : this.spareAtEdges();
    if (inputs.some(isRealMove)) {
      const scratch = this.scratchAmong(spare, inputs, operands.slice(defCount, registerCount));
      sequenceMoves(inputs, scratch, instruction, this.output);
    }
    for (let position = defCount; position < registerCount; position++) {
      if (locations[position] !== ANYWHERE && this.webs.ofOccurrence[base + position] === NO_WEB)
        this.loadInto(this.ranges.variables[base + position], locations[position], instruction);
    }
    const twin = instruction.with(operands);
    this.output.push(twin);
    if (defCount > 0) this.takeResults(twin, base, opcode.kind === "entry" && base > 0 ? 0 : spare);
    return twin;
  }

  /** Moves a boundary's results from where they arrive to their colours and their homes. */
  private takeResults(twin: MachineInstruction, base: number, spare: number): void {
    const { operands, defCount } = twin;
    const { locations } = present(twin.boundary);
    const outputs: Move[] = [];
    for (let position = 0; position < defCount; position++) {
      const colour = operands[position];
      if (locations[position] !== ANYWHERE) operands[position] = locations[position];
      outputs.push({ to: colour, from: operands[position] });
    }
    for (let at = 0; at < defCount; at++) if (!isHigh(operands[at])) this.store(base + at, operands[at], twin);
    if (outputs.some(isRealMove)) sequenceMoves(outputs, this.scratchAmong(spare, outputs, []), twin, this.output);
    for (let at = 0; at < defCount; at++) if (isHigh(operands[at])) this.store(base + at, outputs[at].to, twin);
  }

  /** Thumb-1 cannot load a high register, so a low one is borrowed. */
  private loadInto(variable: number, register: number, model: MachineInstruction): void {
    const { machine } = this.numbering;
    if (register < 8 || has(machine.target, Feature.thumb2)) {
      this.load(variable, register, model);
      return;
    }
    const borrowed = machine.values.addSlot("spill", 4, 4);
    this.output.push(accessSlot(model, false, 0, borrowed));
    this.load(variable, 0, model);
    this.output.push(model.beside("copy", [register, 0], "move"), accessSlot(model, true, 0, borrowed));
  }

  /** At the function's entry and returns, any register that it may destroy. */
  private spareAtEdges(): number {
    return this.numbering.machine.convention.clobbers;
  }

  private scratchAmong(candidates: number, moves: readonly Move[], occupied: readonly number[]): number {
    let free = candidates & ~(1 << LR) & ~this.numbering.machine.target.reservedRegisters;
    for (let at = 0; at < occupied.length; at++) free &= ~setOf(occupied[at]);
    for (let at = 0; at < moves.length; at++) free &= ~setOf(moves[at].to) & ~setOf(moves[at].from);
    return free === 0 ? -1 : trailingZeros(free);
  }
}

export function rewrite(webs: Webs, colours: Int32Array): Rewritten {
  return new Rewriter(webs, colours).run();
}
