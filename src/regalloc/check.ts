/**
 * The allocation checker. It runs the allocated function symbolically, tracking which virtual registers each physical
 * register and spill slot holds on every path, and fails if an instruction would read anything but its own operand.
 * It knows nothing of how the allocation was made (after Fallin's checker for regalloc2).
 */
import type { MachineBlock } from "../machine/function.js";
import { FIRST_VIRTUAL, type MachineInstruction } from "../machine/instruction.js";
import { halvesOf } from "../machine/moves.js";
import { canCommute } from "../machine/pricing.js";
import { printMachineInstruction } from "../machine/print.js";
import type { Slot, Source } from "../machine/source.js";
import { positionsOf } from "../support/bits.js";
import { fail, present } from "../support/errors.js";
import { uint8s } from "../support/slab.js";
import { S0 } from "../target/registers.js";
import type { Numbering } from "./numbering.js";
import type { Rewritten } from "./rewrite.js";

/** A register, with doubles as two halves; a slot's word; or a word that a move put on the stack. */
type Place = number | string;
/** Half of a virtual register (twice its number, plus 1 for the upper half), or of a source's value. */
type Fact = number | string;
type State = Map<Place, ReadonlySet<Fact>>;

const nothing: ReadonlySet<Fact> = new Set();
const slotWord = (slot: Slot, offsetBytes: number): string => `${slot.id}+${offsetBytes}`;

class Checker {
  private readonly sourceNumbers = new Map<Source, number>();
  private state: State = new Map();
  private stacked: ReadonlySet<Fact>[] = [];

  constructor(
    private readonly numbering: Numbering,
    private readonly rewritten: Rewritten,
  ) {}

  run(): void {
    const { blocks } = this.rewritten.machine;
    const entryStates: (State | undefined)[] = [new Map()];
    const isStale = uint8s(blocks.length).fill(1, 0, 1);
    while (isStale.includes(1)) {
      for (const block of blocks) {
        if (!isStale[block.index]) continue;
        isStale[block.index] = 0;
        this.state = new Map(entryStates[block.index]);
        this.runBlock(block);
        for (const { index } of block.successors) {
          const known = entryStates[index];
          if (known === undefined) entryStates[index] = new Map(this.state);
          if (known === undefined || narrow(known, this.state)) isStale[index] = 1;
        }
      }
    }
  }

  private factOf(register: number, half: number): Fact {
    const source = this.rewritten.machine.values.sourceOf(register);
    return source === null ? 2 * register + half : this.sourceFact(source, half);
  }

  private sourceFact(source: Source, half: number): Fact {
    if (source.kind === "slot-value") return slotWord(present(source.slot), source.value + 4 * half);
    if (!this.sourceNumbers.has(source)) this.sourceNumbers.set(source, this.sourceNumbers.size);
    return `source ${this.sourceNumbers.get(source)}.${half}`;
  }

  private runBlock({ index: block, instructions }: MachineBlock): void {
    const { code, blockStarts } = this.numbering;
    let at = 0;
    for (let index = blockStarts[block]; index < blockStarts[block + 1]; index++) {
      for (; at < this.rewritten.ends[index]; at++) {
        if (instructions[at] === this.rewritten.twins[index]) this.runOriginal(code[index], instructions[at]);
        else this.runAdded(instructions[at]);
      }
      if (code[index].opcode.kind === "copy") this.rename(code[index].operands[0], code[index].operands[1]);
    }
  }

  private forget(register: number): void {
    for (const [place, facts] of this.state) {
      if (!facts.has(2 * register) && !facts.has(2 * register + 1)) continue;
      this.state.set(place, new Set([...facts].filter((fact) => typeof fact !== "number" || fact >> 1 !== register)));
    }
  }

  /** After a copy, whatever holds the input holds the result too. */
  private rename(to: number, from: number): void {
    this.forget(to);
    for (const [place, facts] of this.state) {
      for (const half of [0, 1])
        if (facts.has(this.factOf(from, half))) this.state.set(place, new Set(facts).add(2 * to + half));
    }
  }

  private runAdded({ opcode, operands, slot, source, name }: MachineInstruction): void {
    const { state } = this;
    if (/push|pop/.test(name)) {
      const register = name[0] === "v" ? operands[0] & 0xff : positionsOf(operands[0])[0];
      if (name.endsWith("push")) this.stacked.push(state.get(register) ?? nothing);
      else state.set(register, present(this.stacked.pop()));
      return;
    }
    halvesOf(operands[0]).forEach((place, half) => {
      if (opcode.kind === "copy") state.set(place, state.get(halvesOf(operands[1])[half]) ?? nothing);
      else if (source !== null) state.set(place, new Set([this.sourceFact(source, half)]));
      else {
        const word = slotWord(present(slot), operands[2] + 4 * half);
        if (opcode.stores) state.set(word, state.get(place) ?? nothing);
        else state.set(place, slot?.kind === "incoming" ? new Set([word]) : (state.get(word) ?? nothing));
      }
    });
  }

  private holds(physical: number, register: number): boolean {
    if (register < FIRST_VIRTUAL) return physical === register;
    return halvesOf(physical).every((place, half) => this.state.get(place)?.has(this.factOf(register, half)));
  }

  private runOriginal(original: MachineInstruction, twin: MachineInstruction): void {
    const { defCount, registerCount, boundary } = original;
    const reads = (operands: readonly number[]): boolean =>
      operands
        .slice(defCount, registerCount)
        .every((physical, at) => this.holds(physical, original.operands[defCount + at]));
    const isPlaced =
      boundary?.locations.every(
        (location, at) => at >= registerCount || location < 0 || twin.operands[at] === location,
      ) ?? true;
    const [result, left, right] = twin.operands;
    if (!isPlaced || (!reads(twin.operands) && !(canCommute(twin) && reads([result, right, left])))) {
      const [was, is] = [original, twin].map((each) => printMachineInstruction(each, this.rewritten.machine.values));
      fail(`allocation gives '${was}' the wrong inputs in '${is}'`);
    }
    for (const register of positionsOf(boundary?.clobbers ?? 0)) this.state.delete(register);
    for (const unit of positionsOf(boundary?.floatClobbers ?? 0)) this.state.delete(S0 + unit);
    for (let position = 0; position < defCount; position++) {
      const register = original.operands[position];
      if (register < FIRST_VIRTUAL) continue;
      this.forget(register);
      for (const [half, place] of halvesOf(twin.operands[position]).entries())
        this.state.set(place, new Set([2 * register + half]));
    }
  }
}

/** Keeps only what `other` agrees with. Returns whether anything was lost. */
function narrow(known: State, other: State): boolean {
  let lost = false;
  for (const [place, facts] of known) {
    const theirs = other.get(place) ?? nothing;
    if (theirs === facts) continue;
    const common = [...facts].filter((fact) => theirs.has(fact));
    if (common.length === facts.size) continue;
    lost = true;
    if (common.length === 0) known.delete(place);
    else known.set(place, new Set(common));
  }
  return lost;
}

export function checkAllocation(numbering: Numbering, rewritten: Rewritten): void {
  new Checker(numbering, rewritten).run();
}
