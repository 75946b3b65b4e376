/** The bytes of allocated instructions. Branches count as narrow: only layout knows their distances. */
import { sizeBytes } from "../isa/encode.js";
import { Condition, type FlagEffect } from "../isa/instruction.js";
import { present } from "../support/errors.js";
import { D0, S0 } from "../target/registers.js";
import { Feature, has, type Target } from "../target/target.js";
import { LITERAL_BYTES, numberBytes, reloadBytes } from "./constants.js";
import type { MachineInstruction } from "./instruction.js";
import { canCommute, tableOperands } from "./pricing.js";

export const CALL_BYTES = 4;
/** r8-r12, which only a wide `pop` can list. */
const HIGH_REGISTERS = 0x1f00;

const probe = {
  operation: "",
  operands: [] as readonly number[],
  condition: Condition.al as number,
  insideIt: false,
  flags: "either" as FlagEffect,
  widthBytes: 0,
};

/** Infinity if the CPU has no form for it. */
export function plainBytes(instruction: MachineInstruction, target: Target, flags = instruction.flags): number {
  const { opcode, operands, condition } = instruction;
  const { ties } = opcode;
  for (let at = 0; at < ties.length; at++) if (operands[ties[at][0]] !== operands[ties[at][1]]) return Infinity;
  probe.operation = opcode.name;
  probe.operands = opcode.order === null ? operands : tableOperands(instruction);
  probe.condition = condition;
  probe.insideIt = condition !== Condition.al;
  probe.flags = flags;
  return sizeBytes(probe, target);
}

function constantBytes({ source: given, operands: [register], flags }: MachineInstruction, target: Target): number {
  const source = present(given);
  if (source.kind === "undefined") return 0;
  const isWide = register >= 8 || flags === "keep";
  if (source.kind === "number" && register < S0) return Math.max(numberBytes(source.value, target), isWide ? 4 : 2);
  if (source.slot) return register >= 8 ? 4 : reloadBytes(source, false, target);
  return LITERAL_BYTES + (register >= 8 ? 2 : 0);
}

/** A `constant` includes its pool entry; a `literal` does not, since literals share them. */
export function bytesOf(instruction: MachineInstruction, target: Target): number {
  const { operands } = instruction;
  switch (instruction.opcode.kind) {
    case "plain":
      return plainBytes(instruction, target);
    case "copy":
      return operands[0] >= S0 || operands[1] >= S0 ? 4 : 2;
    case "constant":
      return constantBytes(instruction, target);
    case "literal":
      return operands[0] >= 8 ? 4 : 2;
    case "call":
      return instruction.boundary?.callee ? CALL_BYTES : 2;
    case "tail-call":
      return instruction.boundary?.callee ? (has(target, Feature.baseline) ? 4 : 6) : 2;
    case "return":
      return operands[operands.length - 2] & HIGH_REGISTERS ? 4 : 2;
    case "assembly":
      return present(instruction.boundary).estimatedBytes;
    case "table":
      return has(target, Feature.thumb2) ? 4 : 8;
    case "indirect":
      return instruction.useCount * 2;
    case "entry":
    case "unreachable":
      return 0;
    default:
      return 2;
  }
}

/** The instruction, or its twin with the inputs swapped if that is smaller. */
export function narrowest(instruction: MachineInstruction, target: Target): MachineInstruction {
  if (!canCommute(instruction)) return instruction;
  const bytes = plainBytes(instruction, target);
  if (bytes === 2) return instruction;
  const { operands } = instruction;
  const swapped = instruction.with(operands.with(1, operands[2]).with(2, operands[1]));
  return plainBytes(swapped, target) < bytes ? swapped : instruction;
}

/** The suffix that names a float register's width in an operation. */
export function floatSuffix(register: number): string {
  return register >= D0 ? ".f64" : ".f32";
}
