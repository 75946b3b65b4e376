/** Turns slots into offsets from sp, or from the frame pointer, and mends the accesses that then do not reach. */
import { FRAME_POINTER } from "../machine/convention.js";
import type { MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { computeLiveness, liveAfterEach } from "../machine/liveness.js";
import { ALL_FLAGS, liveBefore, setOf } from "../machine/register-set.js";
import { plainBytes } from "../machine/size.js";
import type { Slot } from "../machine/source.js";
import { trailingZeros } from "../support/bits.js";
import { present } from "../support/errors.js";
import { LOW_REGISTERS, S0, SP } from "../target/registers.js";

const NARROW_REACH_BYTES = 1020;

export class StackAccess {
  constructor(
    private readonly machine: MachineFunction,
    private readonly offsets: ReadonlyMap<Slot, number>,
  ) {}

  /** Needs the prologue and epilogues in place, so that liveness shows which registers are free. */
  resolve(): void {
    computeLiveness(this.machine);
    for (const block of this.machine.blocks) {
      if (!block.instructions.some(({ slot, source }) => slot !== null || source?.slot)) continue;
      const liveAfter = liveAfterEach(block);
      const resolved: MachineInstruction[] = [];
      block.instructions.forEach((instruction, at) => {
        const { slot, source, operands } = instruction;
        if (slot !== null) resolved.push(...this.access(instruction, slot, liveAfter[at]));
        else if (!source?.slot) resolved.push(instruction);
        else {
          const offsetBytes = this.offsetOf(source.slot) + source.value;
          resolved.push(
            ...this.address(instruction, operands[0], this.baseOf(source.slot), offsetBytes, liveAfter[at]),
          );
        }
      });
      block.instructions = resolved;
    }
  }

  private baseOf(slot: Slot): number {
    return this.machine.hasDynamicStack && slot.kind !== "outgoing" ? FRAME_POINTER : SP;
  }

  private offsetOf(slot: Slot): number {
    return present(this.offsets.get(slot), "a slot's offset");
  }

  private fits(instruction: MachineInstruction, live: number): boolean {
    return plainBytes(instruction, this.machine.target, live & ALL_FLAGS ? "keep" : "either") < Infinity;
  }

  private address(
    model: MachineInstruction,
    register: number,
    base: number,
    offsetBytes: number,
    live: number,
  ): MachineInstruction[] {
    const direct =
      offsetBytes === 0
        ? model.beside("mov.r", [register, base])
        : model.beside("add.i", [register, base, offsetBytes]);
    if (this.fits(direct, live)) return [direct];
    const near = Math.min(offsetBytes & ~3, NARROW_REACH_BYTES);
    const steps = [
      model.beside("add.i", [register, base, near]),
      model.beside("add.i", [register, register, offsetBytes - near]),
    ];
    if (steps.every((step) => this.fits(step, live))) return steps;
    const offset = model.beside("constant", [register]);
    offset.source = this.machine.values.sources.number(offsetBytes);
    return [offset, model.beside("add.r", base === SP ? [register, SP, register, 0] : [register, register, base, 0])];
  }

  private access(instruction: MachineInstruction, slot: Slot, liveAfter: number): MachineInstruction[] {
    const [data, , within] = instruction.operands;
    const base = this.baseOf(slot);
    const offsetBytes = this.offsetOf(slot) + within;
    const through = (register: number, rest: number): MachineInstruction => {
      const resolved = instruction.with([data, register, rest]);
      resolved.slot = null;
      return resolved;
    };
    const direct = through(base, offsetBytes);
    if (this.fits(direct, liveAfter)) return [direct];
    const live = liveBefore(instruction, liveAfter);
    const reserved = (this.machine.hasDynamicStack ? 1 << FRAME_POINTER : 0) | this.machine.target.reservedRegisters;
    const free = instruction.opcode.loads && data < S0 ? setOf(data) : LOW_REGISTERS & ~live & ~reserved;
    const scratch = free !== 0 ? trailingZeros(free) : data === 0 ? 1 : 0;
    const distance = offsetBytes + (free === 0 && base === SP ? 4 : 0);
    const lastStep = through(scratch, distance - NARROW_REACH_BYTES);
    const rest =
      base === SP && distance > NARROW_REACH_BYTES && plainBytes(lastStep, this.machine.target) === 2
        ? lastStep.operands[2]
        : 0;
    const sequence = [...this.address(instruction, scratch, base, distance - rest, live), through(scratch, rest)];
    return free !== 0
      ? sequence
      : [instruction.beside("push", [1 << scratch]), ...sequence, instruction.beside("pop", [1 << scratch])];
  }
}
