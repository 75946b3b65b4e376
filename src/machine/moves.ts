/** Moves between registers and to and from stack slots. */
import { D0, S0, SP } from "../target/registers.js";
import type { MachineInstruction } from "./instruction.js";
import { floatSuffix } from "./size.js";
import type { Slot } from "./source.js";

export function stackAccessName(loads: boolean, register: number): string {
  return register < S0 ? (loads ? "ldr.i" : "str.i") : (loads ? "vldr" : "vstr") + floatSuffix(register);
}

export function accessSlot(
  model: MachineInstruction,
  loads: boolean,
  register: number,
  slot: Slot,
  offsetBytes = 0,
): MachineInstruction {
  const access = model.beside(stackAccessName(loads, register), [register, SP, offsetBytes], "spill");
  access.slot = slot;
  access.alignBytes = 4;
  return access;
}

/** The operation that an allocated `copy` stands for. */
export function copyName(to: number, from: number): string {
  if (to < S0) return from < S0 ? "mov.r" : "vmov.to-core";
  return from < S0 ? "vmov.from-core" : `vmov${floatSuffix(to)}`;
}

/** The s registers of a double register, or else the register itself. */
export function halvesOf(register: number): number[] {
  return register < D0 ? [register] : [0, 1].map((half) => S0 + 2 * (register - D0) + half);
}
