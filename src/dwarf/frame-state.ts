/** What is known of the registers and the stack at one point of a function, in terms of how they were on entry. */
import type { Instruction } from "../isa/instruction.js";
import { operandsOf } from "../isa/operations.js";
import { positionsOf } from "../support/bits.js";
import { D0, LR, S0, SP } from "../target/registers.js";

/** The value that register `number` had on entry, the entry's sp plus `number`, or `number` itself. */
interface Known {
  readonly kind: "entry" | "stack" | "constant";
  readonly number: number;
}

const constant = (number: number): Known => ({ kind: "constant", number: number | 0 });

function sum(left: Known | null, right: Known | null): Known | null {
  if (!left || left.kind === "entry" || right?.kind !== "constant") return null;
  return { kind: left.kind, number: (left.number + right.number) | 0 };
}

/** r4-r11, lr and d8-d15. */
export const describedRegisters = [4, 5, 6, 7, 8, 9, 10, 11, LR, ...Array.from({ length: 8 }, (_, at) => D0 + 8 + at)];

/** Its methods that change it are for fresh copies only. */
export class FrameState {
  private constructor(
    /** By core register. */
    private readonly values: (Known | null)[],
    /** By register: where its entry value was pushed, from the entry's sp. */
    private slots: ReadonlyMap<number, number>,
  ) {}

  /** Callers expect nothing of `clobbers`, so those count as lost from the start. */
  static onEntry(clobbers: number): FrameState {
    const values = new Array<Known | null>(S0).fill(null);
    for (const number of describedRegisters)
      if (number === LR || (number < S0 && !((clobbers >> number) & 1))) values[number] = { kind: "entry", number };
    values[SP] = { kind: "stack", number: 0 };
    return new FrameState(values, new Map());
  }

  /** How far above the entry's sp the register points, or null if that is not fixed. */
  stackOffset(register: number): number | null {
    const value = this.values[register];
    return value?.kind === "stack" ? value.number : null;
  }

  /** Whether `holder` has the value that `register` had on entry. */
  holds(holder: number, register: number): boolean {
    const value = this.values[holder];
    return value?.kind === "entry" && value.number === register;
  }

  /** A register that has the entry value of `register`, for preference itself; or -1. */
  holderOf(register: number): number {
    return this.holds(register, register) ? register : this.values.findIndex((_, at) => this.holds(at, register));
  }

  slotOf(register: number): number | undefined {
    return this.slots.get(register);
  }

  /** What holds in both; this very state if that is all of it. */
  meet(other: FrameState): FrameState {
    const values = this.values.map((value, at) => {
      const rival = other.values[at];
      return value?.kind === rival?.kind && value?.number === rival?.number ? value : null;
    });
    const slots = new Map([...this.slots].filter(([register, offset]) => other.slots.get(register) === offset));
    const isSame = slots.size === this.slots.size && values.every((value, at) => value === this.values[at]);
    return isSame ? this : new FrameState(values, slots);
  }

  /** With a set of core registers overwritten. */
  without(registers: number): FrameState {
    return new FrameState(
      this.values.map((value, at) => ((registers >> at) & 1 ? null : value)),
      this.slots,
    );
  }

  /** Inline assembly may overwrite whatever the prologue has saved, except a frame pointer. */
  inAssembly(): FrameState {
    const saved = [...this.slots.keys()].filter((register) => this.holds(register, register));
    return this.without(saved.reduce((set, register) => set | (1 << register), 0xf));
  }

  withConstant(register: number, number: number): FrameState {
    return new FrameState(this.values.with(register, constant(number)), this.slots);
  }

  /** The effect of a call's callee is not included. */
  after(instruction: Instruction): FrameState {
    const { operation, operands } = instruction;
    let written = 0;
    operandsOf(operation).operands.forEach(({ kind, isWritten }, at) => {
      if (isWritten) written |= kind === "core" ? 1 << operands[at] : kind === "core-list" ? operands[at] : 0;
    });
    const next = this.without(written);
    const [list] = operands;
    if (operation === "push" || operation === "pop") next.transfer(positionsOf(list), operation === "push");
    else if (operation === "vpush" || operation === "vpop") {
      const registers = Array.from({ length: list >> 8 }, (_, at) => (list & 0xff) + at);
      next.transfer(registers, operation === "vpush");
    } else if (written !== 0 && list < S0 && (written >> list) & 1) next.values[list] = this.resultOf(instruction);
    const topBytes = next.stackOffset(SP);
    if (topBytes !== null && topBytes > (this.stackOffset(SP) ?? Number.NEGATIVE_INFINITY))
      next.slots = new Map([...next.slots].filter(([, offset]) => offset >= topBytes));
    return next;
  }

  private storedAt(address: Known | null): Known | null {
    const slot = address?.kind === "stack" && [...this.slots].find(([, offset]) => offset === address.number);
    return slot ? { kind: "entry", number: slot[0] } : null;
  }

  private transfer(registers: readonly number[], isPush: boolean): void {
    const unitBytes = registers[0] >= D0 ? 8 : 4;
    const sizeBytes = registers.length * unitBytes;
    const lowest = sum(this.values[SP], constant(isPush ? -sizeBytes : 0));
    const slots = new Map(this.slots);
    registers.forEach((register, at) => {
      const address = sum(lowest, constant(at * unitBytes));
      const value = register < S0 ? this.values[register] : { kind: "entry", number: register };
      if (!isPush && register < S0) this.values[register] = this.storedAt(address);
      else if (isPush && address && value?.kind === "entry" && !slots.has(value.number))
        slots.set(value.number, address.number);
    });
    this.slots = slots;
    this.values[SP] = sum(lowest, constant(isPush ? 0 : sizeBytes));
  }

  /** Covers what prologues and epilogues use, including the ways to make the size of a large frame. */
  private resultOf({ operation, operands: [destination, first, second, shift] }: Instruction): Known | null {
    const { values } = this;
    const mapped = (register: number, compute: (number: number) => number): Known | null => {
      const value = values[register];
      return value?.kind === "constant" ? constant(compute(value.number)) : null;
    };
    switch (operation) {
      case "mov.r":
        return values[first];
      case "mov.i":
      case "movw":
        return constant(first);
      case "movt":
        return mapped(destination, (low) => (low & 0xffff) | (first << 16));
      case "add.i":
      case "addw":
        return sum(values[first], constant(second));
      case "sub.i":
      case "subw":
        return sum(values[first], constant(-second));
      case "add.r":
        return shift === 0 ? sum(values[first], values[second]) : null;
      case "rsb.i":
        return mapped(first, (number) => second - number);
      case "lsl.i":
        return mapped(first, (number) => number << second);
      case "mvn.r":
        return second === 0 ? mapped(first, (number) => ~number) : null;
      case "ldr.i":
        return this.storedAt(sum(values[first], constant(second)));
      default:
        return null;
    }
  }
}
