/** What one instruction does to the flags and to control flow, and how IT blocks are packed. */
import { PC } from "../target/registers.js";
import { modifiedImmediate } from "./immediates.js";
import { type Instruction, ShiftKind } from "./instruction.js";
import { operandsOf } from "./operations.js";
import { Flag } from "./row.js";

const { N, Z, C, V } = Flag;
const flagsByConditionPair = [Z, C, N, V, C | Z, N | V, N | Z | V, 0];

/** Their two sources may change places, unless the second is shifted. */
export const commutative: ReadonlySet<string> = new Set(["add.r", "adc.r", "and.r", "orr.r", "eor.r", "mul"]);

export function flagsReadByCondition(condition: number): number {
  return flagsByConditionPair[condition >> 1];
}

/** Includes the condition's flags, and the carry for an `rrx` shift. */
export function flagsReadBy({ operation, operands, condition }: Instruction): number {
  const described = operandsOf(operation);
  const last = operands.length - 1;
  const shiftsCarryIn = last >= 0 && described.operands[last].kind === "shift" && operands[last] >> 8 === ShiftKind.rrx;
  return described.flagsRead | flagsReadByCondition(condition) | (shiftsCarryIn ? C : 0);
}

/**
 * The flags that may change if the instruction sets flags. A logical operation changes the carry only if its operand is
 * shifted or is a rotated constant; a shift by a register changes it unless the amount is 0.
 */
export function flagsChangedBy({ operation, operands }: Pick<Instruction, "operation" | "operands">): number {
  const { flagsWritten, flagsMaybeWritten, operands: described } = operandsOf(operation);
  if (flagsMaybeWritten === 0) return flagsWritten;
  const last = operands.length - 1;
  const { kind } = described[last];
  const keepsCarry =
    kind === "shift" ? operands[last] === 0 : kind === "immediate" && modifiedImmediate(operands[last]) < 0x400;
  return keepsCarry ? flagsWritten : flagsWritten | flagsMaybeWritten;
}

/** Such an instruction must be the last of its IT block. */
export function writesPc({ operation, operands }: Instruction): boolean {
  const described = operandsOf(operation);
  return (
    described.branches ||
    described.operands.some(
      ({ kind, isWritten }, position) =>
        isWritten &&
        (kind === "core" ? operands[position] === PC : kind === "core-list" && operands[position] >> PC === 1),
    )
  );
}

/** The mask operand of an `it` whose one to four instructions have these conditions. */
export function itMask(conditions: readonly number[]): number {
  let mask = 16 >> conditions.length;
  for (let index = 1; index < conditions.length; index++) mask |= (conditions[index] & 1) << (4 - index);
  return mask;
}

export function itConditions(firstCondition: number, mask: number): number[] {
  const conditions = [firstCondition];
  for (let rest = mask; (rest & 7) !== 0; rest <<= 1) conditions.push((firstCondition & ~1) | ((rest >> 3) & 1));
  return conditions;
}
