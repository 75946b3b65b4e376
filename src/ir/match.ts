/** The questions that patterns over instructions are made of. */
import type { Instruction, Opcode, Value } from "./instruction.js";

/** The value as an instruction with that operation, or null. */
export function asNode(value: Value, op: Opcode): Instruction | null {
  return value.kind === "instruction" && value.op === op ? value : null;
}

export function wordOf(value: Value): number | null {
  return value.kind === "integer" ? value.word : null;
}

/** The constant second operand of an instruction with that operation, or null. */
export function constantOperand(value: Value, op: Opcode): number | null {
  return value.kind === "instruction" && value.op === op ? wordOf(value.operands[1]) : null;
}

/** The first operand of a value that is known to be an instruction. */
export function inputOf(value: Value): Value {
  return (value as Instruction).operands[0];
}
