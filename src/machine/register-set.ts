/**
 * Sets of physical registers and flags in one integer: bits 0-15 are r0-r15, 16-19 are V, C, Z and N, and 20-29 are
 * s0-s9. Bit 30 stands for all the other float registers; writing one of them never ends its life.
 */
import { flagsChangedBy, flagsReadByCondition } from "../isa/effects.js";
import { Condition } from "../isa/instruction.js";
import { D0, LR, S0, SP } from "../target/registers.js";
import type { MachineInstruction } from "./instruction.js";

export const FLAG_SHIFT = 16;
export const V = 1 << FLAG_SHIFT;
export const C = V << 1;
export const Z = V << 2;
export const N = V << 3;
export const ALL_FLAGS = N | Z | C | V;
export const CORE_REGISTERS = 0xffff;
const { al } = Condition;
const FLOAT_SHIFT = 20;
const TRACKED_FLOATS = 10;
export const OTHER_FLOATS = 1 << 30;
export const FLOAT_REGISTERS = -1 << FLOAT_SHIFT;

/** The s registers that a float register covers, as a mask. */
export function floatUnits(register: number): number {
  return register >= D0 ? 3 << (2 * (register - D0)) : 1 << (register - S0);
}

function setOfFloats(units: number): number {
  return ((units & ((1 << TRACKED_FLOATS) - 1)) << FLOAT_SHIFT) | (units >>> TRACKED_FLOATS ? OTHER_FLOATS : 0);
}

export function setOf(register: number): number {
  return register < S0 ? 1 << register : setOfFloats(floatUnits(register));
}

export function flagsRead({ opcode, operands, condition }: MachineInstruction): number {
  if (opcode.kind === "return") return operands[operands.length - 1] & ALL_FLAGS;
  return condition === al || opcode.kind === "branch-zero"
    ? opcode.readsFlags
    : opcode.readsFlags | (flagsReadByCondition(condition) << FLAG_SHIFT);
}

/** The flags that change if it takes a form that sets them. */
export function flagsAtRisk({ opcode, operands }: MachineInstruction): number {
  if (!opcode.mayKeepCarry) return opcode.writesFlags;
  return flagsChangedBy({ operation: opcode.name, operands }) << FLAG_SHIFT;
}

/** The flags that it is required to write, or that it destroys in every form. */
export function flagsWritten(instruction: MachineInstruction): number {
  return instruction.flags === "set" || instruction.opcode.alwaysWritesFlags ? flagsAtRisk(instruction) : 0;
}

function findRegisters(instruction: MachineInstruction): void {
  const { operands, opcode, defCount, boundary, source } = instruction;
  let read = opcode.implicitReads | opcode.readsFlags | (source?.slot ? 1 << SP : 0);
  let written = opcode.implicitWrites | (opcode.alwaysWritesFlags ? flagsAtRisk(instruction) : 0);
  for (let at = defCount + instruction.useCount - 1; at >= 0; at--) {
    const set = operands[at] < S0 ? 1 << operands[at] : setOf(operands[at]);
    if (at < defCount) written |= set;
    else read |= set;
  }
  if (opcode.list === "read") read |= operands[operands.length - 1];
  else if (opcode.list === "written") written |= operands[operands.length - 1];
  // Only the first of a list matters: the longer ones are the frame's, of registers that are always live.
  if (opcode.name === "vpush") read |= setOf(operands[0] & 0xff);
  if (boundary !== null) {
    written |= boundary.clobbers | setOfFloats(boundary.floatClobbers);
    if (boundary.readsLink) read |= 1 << LR;
  }
  instruction.alwaysRead = read;
  instruction.alwaysWritten = written;
}

/** Everything that an allocated instruction reads. */
export function readSet(instruction: MachineInstruction): number {
  if (instruction.alwaysRead < 0) findRegisters(instruction);
  return instruction.condition === al ? instruction.alwaysRead : instruction.alwaysRead | flagsRead(instruction);
}

/** Everything that an allocated instruction may write. */
export function writeSet(instruction: MachineInstruction): number {
  if (instruction.alwaysRead < 0) findRegisters(instruction);
  return instruction.flags === "set" ? instruction.alwaysWritten | flagsAtRisk(instruction) : instruction.alwaysWritten;
}

/** What it is sure to overwrite. */
export function killedSet(instruction: MachineInstruction): number {
  return instruction.condition === al ? writeSet(instruction) & ~OTHER_FLOATS : 0;
}

/** What is live before an allocated instruction, given what is live after it. */
export function liveBefore(instruction: MachineInstruction, liveAfter: number): number {
  if (instruction.condition !== al) return liveAfter | readSet(instruction);
  const isKnown = instruction.alwaysRead >= 0 && instruction.flags !== "set";
  const written = isKnown ? instruction.alwaysWritten : writeSet(instruction);
  return (liveAfter & (~written | OTHER_FLOATS)) | instruction.alwaysRead;
}

export const LINK = 1 << LR;
export const STACK = 1 << SP;
