/**
 * Follows which registers and spill slots hold the same value, or a known constant, and drops or shortens the moves,
 * loads and stores that allocation could not see were needless. Runs before the frame is laid out.
 *
 *     mov r4, r0; mov r0, r4; bl f        =>  mov r4, r0; bl f
 *     ldr r0, =0x40013404 ... =0x40013408 =>  ldr r0, =0x40013404 ... adds r1, r0, #4
 *     cmp r0, #0; bne ...; movs r0, #0    =>  cmp r0, #0; bne ...
 */
import { Condition } from "../isa/instruction.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { liveAfterEach } from "../machine/liveness.js";
import { ALL_FLAGS, CORE_REGISTERS, writeSet } from "../machine/register-set.js";
import { bytesOf, narrowest } from "../machine/size.js";
import { distanceBetween, type Slot, type Source } from "../machine/source.js";
import { trailingZeros } from "../support/bits.js";
import { Dominators } from "../support/graph.js";
import { int32s } from "../support/slab.js";
import { S0, SP } from "../target/registers.js";
import { Feature, has } from "../target/target.js";

const MAX_SLOTS = 32;
/** Places are the 16 core registers, then the spill slots that are followed. */
const FIRST_SLOT = 16;
const registerForms: Readonly<Record<string, string>> = {
  "add.i": "add.r",
  "sub.i": "sub.r",
  "and.i": "and.r",
  "orr.i": "orr.r",
  "eor.i": "eor.r",
  "bic.i": "bic.r",
  "adc.i": "adc.r",
  "sbc.i": "sbc.r",
  "cmp.i": "cmp.r",
  "tst.i": "tst.r",
  "cmn.i": "cmn.r",
};

/** By place: a number for the value there. Negative numbers stand for sources. */
type State = number[];

class ValueTracker {
  private readonly places = new Map<Slot, number>();
  private readonly sources: Source[] = [];
  private readonly sourceNumbers = new Map<Source, number>();
  private readonly exitStates: (State | undefined)[] = [];
  private dominators: Dominators<MachineBlock> | null = null;
  private valueCount = 0;
  private state: State = [];
  /** By register: the one that this block last copied it from. It counts only while the two hold the same value. */
  private readonly copiedFrom = int32s(SP);

  constructor(private readonly machine: MachineFunction) {
    for (const { instructions } of machine.blocks) {
      for (const { slot } of instructions) {
        const isFollowed =
          slot?.kind === "spill" && slot.sizeBytes === 4 && !machine.returnsTwice && this.places.size < MAX_SLOTS;
        if (isFollowed && !this.places.has(slot)) this.places.set(slot, FIRST_SLOT + this.places.size);
      }
    }
  }

  run(): boolean {
    let changed = false;
    for (const block of this.machine.blocks) {
      this.enter(block);
      this.copiedFrom.fill(-1);
      const liveAfter = liveAfterEach(block);
      const kept: MachineInstruction[] = [];
      block.instructions.forEach((instruction, at) => {
        const improved = this.visit(this.bypassCopies(instruction, liveAfter[at]), liveAfter[at]);
        if (improved !== null) kept.push(improved);
        changed ||= improved !== instruction;
      });
      block.instructions = kept;
      this.exitStates[block.index] = this.state;
    }
    return changed;
  }

  private numberOf(source: Source): number {
    let number = this.sourceNumbers.get(source);
    if (number === undefined) {
      number = -this.sources.push(source);
      this.sourceNumbers.set(source, number);
    }
    return number;
  }

  private placeOf({ slot }: MachineInstruction): number {
    return slot === null ? -1 : (this.places.get(slot) ?? -1);
  }

  /** On the side of a branch where a register equals a constant, so do all that hold its value. */
  private stateOnEdge(from: MachineBlock, to: MachineBlock, exit: State): State {
    const { terminator, instructions, successors } = from;
    const compare = instructions[instructions.length - 2];
    if (terminator.opcode.kind !== "branch" || terminator.condition > Condition.ne || compare?.name !== "cmp.i")
      return exit;
    if (successors[terminator.condition] !== to || successors[0] === successors[1]) return exit;
    const tested = exit[compare.operands[0]];
    const constant = this.numberOf(this.machine.values.sources.number(compare.operands[1]));
    return tested < 0 ? exit : exit.map((value) => (value === tested ? constant : value));
  }

  private enter(block: MachineBlock): void {
    const earlier = block.isPinned ? [] : block.predecessors.filter(({ index }) => index < block.index);
    const states = earlier.map((from) => this.stateOnEdge(from, block, this.exitStates[from.index] as State));
    this.state = states.length > 0 ? states[0].slice() : new Array<number>(FIRST_SLOT + this.places.size).fill(0);
    const { state } = this;
    for (let place = 0; place < state.length && states.length !== 1; place++) {
      if (states.length > 0 && states.every((other) => other[place] === states[0][place])) continue;
      // Places that agree with each other on every path still do.
      let twin = states.length > 0 ? states[0].indexOf(states[0][place]) : place;
      if (!states.every((other) => other[twin] === other[place])) twin = place;
      state[place] = twin < place ? state[twin] : ++this.valueCount;
    }
    if (earlier.length < block.predecessors.length && states.length > 0) this.forgetLoopWrites(block);
  }

  private forgetLoopWrites(header: MachineBlock): void {
    this.dominators ??= new Dominators(this.machine.blocks);
    const body = new Set(header.predecessors.filter(({ index }) => index >= header.index));
    let registers = 0;
    for (const block of body) {
      if (!this.dominators.dominates(header, block)) {
        this.state = this.state.map(() => ++this.valueCount);
        return;
      }
      for (const instruction of block.instructions) {
        registers |= writeSet(instruction);
        if (instruction.opcode.stores && this.placeOf(instruction) >= 0)
          this.state[this.placeOf(instruction)] = ++this.valueCount;
      }
      if (block !== header) for (const from of block.predecessors) body.add(from);
    }
    this.forget(registers);
  }

  private forget(registers: number): void {
    for (let rest = registers & CORE_REGISTERS; rest !== 0; rest &= rest - 1)
      this.state[trailingZeros(rest)] = ++this.valueCount;
  }

  private holderOf(value: number): number {
    const place = this.state.indexOf(value);
    return place < SP ? place : -1;
  }

  /** The value that the instruction merely moves into a core register, or 0. */
  private movedValue(instruction: MachineInstruction): number {
    const { opcode, operands, source } = instruction;
    if (operands[0] >= SP) return 0;
    if (opcode.kind === "copy") return operands[1] < S0 ? this.state[operands[1]] : 0;
    if (opcode.kind === "constant" && source !== null)
      return source.slot?.kind === "outgoing" ? 0 : this.numberOf(source);
    return opcode.loads && this.placeOf(instruction) >= 0 ? this.state[this.placeOf(instruction)] : 0;
  }

  /** Reads the original in place of a copy that dies here, so that the copy may go. */
  private bypassCopies(instruction: MachineInstruction, liveAfter: number): MachineInstruction {
    const { state, copiedFrom } = this;
    const { operands, defCount, registerCount } = instruction;
    let best = instruction;
    for (let at = defCount; at < registerCount && instruction.boundary === null && instruction.name !== "table"; at++) {
      const register = operands[at];
      const original = register < SP ? copiedFrom[register] : -1;
      if (original < 0 || state[original] !== state[register]) continue;
      if ((liveAfter >> register) & 1 && (defCount === 0 || operands[0] !== register)) continue;
      const candidate = narrowest(best.with(best.operands.with(at, original)), this.machine.target);
      if (
        candidate.operands[at] === original &&
        bytesOf(candidate, this.machine.target) <= bytesOf(best, this.machine.target)
      )
        best = candidate;
    }
    return best;
  }

  private visit(instruction: MachineInstruction, liveAfter: number): MachineInstruction | null {
    const { state } = this;
    const [first] = instruction.operands;
    const moved = instruction.defCount === 1 ? this.movedValue(instruction) : 0;
    if (moved !== 0) {
      if (state[first] === moved) return null;
      const improved = this.cheaperMove(instruction, moved, liveAfter);
      state[first] = moved;
      this.copiedFrom[first] = improved.opcode.kind === "copy" ? improved.operands[1] : -1;
      return improved;
    }
    const place = instruction.opcode.stores ? this.placeOf(instruction) : -1;
    if (place >= 0) {
      if (first < S0 && state[place] === state[first]) return null;
      state[place] = first < S0 ? state[first] : ++this.valueCount;
    }
    const improved = this.mayBeWide(instruction) ? this.narrowed(instruction) : instruction;
    this.forget(writeSet(instruction));
    return improved;
  }

  private mayBeWide({ pricing, operands, name }: MachineInstruction): boolean {
    if (pricing === null || !has(this.machine.target, Feature.thumb2)) return false;
    const isNarrow = pricing.untiedBytes === 2 && operands.every((operand, at) => operand < 8 || at > 2);
    return !isNarrow && (pricing.tiedBytes === 2 || name in registerForms);
  }

  private cheaperMove(instruction: MachineInstruction, value: number, liveAfter: number): MachineInstruction {
    const { target } = this.machine;
    const {
      source,
      slot,
      operands: [register],
    } = instruction;
    if (slot === null && (source === null || bytesOf(instruction, target) === 2)) {
      const byte = value < 0 && instruction.opcode.kind === "copy" ? this.asByte(instruction, value, liveAfter) : null;
      return byte ?? instruction;
    }
    const holder = this.holderOf(value);
    if (holder >= 0) return instruction.beside("copy", [register, holder], "known-values");
    if (source === null || register >= 8 || liveAfter & ALL_FLAGS) return instruction;
    for (let other = 0; other < 8; other++) {
      const step =
        this.state[other] < 0 ? stepBetween(this.sources[~this.state[other]], source, other === register) : null;
      if (step !== null) return instruction.beside(step[0], [register, other, step[1]], "known-values");
    }
    return instruction;
  }

  /** A copy of a byte is as short made afresh, and may leave its input dead. */
  private asByte(copy: MachineInstruction, value: number, liveAfter: number): MachineInstruction | null {
    const [register, input] = copy.operands;
    if (register >= 8 || liveAfter & (ALL_FLAGS | (1 << input))) return null;
    const constant = copy.beside("constant", [register]);
    constant.source = this.sources[~value];
    return bytesOf(constant, this.machine.target) === 2 ? constant : null;
  }

  /** The instruction on registers that hold the same values, if that gives it a narrow form. */
  private narrowed(instruction: MachineInstruction): MachineInstruction {
    const { target, values } = this.machine;
    if (bytesOf(instruction, target) === 2 || instruction.opcode.ties.length > 0) return instruction;
    const { defCount, registerCount, operands } = instruction;
    const result = defCount > 0 ? operands[0] : -1;
    const swapped = operands.map((operand, at) => {
      if (at < defCount || at >= registerCount || operand >= SP) return operand;
      return result >= 0 && this.state[result] === this.state[operand] ? result : this.holderOf(this.state[operand]);
    });
    let candidate = instruction.with(swapped);
    if (instruction.name in registerForms && bytesOf(candidate, target) > 2) {
      const holder = this.holderOf(this.numberOf(values.sources.number(operands[registerCount])));
      if (holder >= 0)
        candidate = instruction.become(registerForms[instruction.name], [
          ...swapped.slice(0, registerCount),
          holder,
          0,
        ]);
    }
    candidate = narrowest(candidate, target);
    return bytesOf(candidate, target) === 2 ? candidate : instruction;
  }
}

/** The narrow operation, and its immediate, that turns one constant into another. */
function stepBetween(from: Source, to: Source, isInPlace: boolean): [string, number] | null {
  const distance = distanceBetween(from, to);
  if (distance !== null && Math.abs(distance) <= (isInPlace ? 255 : 7))
    return [distance < 0 ? "sub.i" : "add.i", Math.abs(distance)];
  if (from.kind !== "number" || to.kind !== "number") return null;
  if (to.value === ~from.value) return ["mvn.r", 0];
  if (to.value === (-from.value | 0)) return ["rsb.i", 0];
  const left = trailingZeros(to.value) - trailingZeros(from.value);
  if (left > 0 && left < 32 && from.value << left === to.value) return ["lsl.i", left];
  const right = Math.clz32(to.value) - Math.clz32(from.value);
  return right > 0 && right < 32 && from.value >>> right === to.value ? ["lsr.i", right] : null;
}

function removeUnreadSpills({ blocks }: MachineFunction): void {
  const read = new Set<Slot | null>();
  for (const { instructions } of blocks)
    for (const { slot, opcode } of instructions) if (slot && opcode.loads) read.add(slot);
  const isUnread = ({ slot }: MachineInstruction): boolean => slot?.kind === "spill" && !read.has(slot);
  for (const block of blocks) {
    if (block.instructions.some(isUnread)) block.instructions = block.instructions.filter((each) => !isUnread(each));
  }
}

/** Needs liveness, and the blocks in reverse postorder. */
export function useKnownValues(machine: MachineFunction): boolean {
  const changed = new ValueTracker(machine).run();
  if (changed) removeUnreadSpills(machine);
  return changed;
}
