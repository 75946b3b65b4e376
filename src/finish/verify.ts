/** The machine verifier: every instruction exists on this CPU, and the flags that each reads were made for it. */
import { Values } from "../machine/function.js";
import { FIRST_VIRTUAL } from "../machine/instruction.js";
import { printMachineInstruction } from "../machine/print.js";
import { ALL_FLAGS, flagsAtRisk, flagsWritten } from "../machine/register-set.js";
import { bytesOf } from "../machine/size.js";
import { fail } from "../support/errors.js";
import type { Target } from "../target/target.js";
import type { Line } from "./listing.js";

function faultOf({ instruction, liveAfter }: Line, target: Target): string | null {
  const { operands, registerCount, slot, flags, boundary } = instruction;
  const registers = operands.slice(0, registerCount);
  if (registers.some((register) => register < 0 || register >= FIRST_VIRTUAL) || slot !== null)
    return "is not allocated";
  if (boundary === null && registers.some((register) => register < 16 && (target.reservedRegisters >> register) & 1)) {
    return "uses a reserved register";
  }
  if (bytesOf(instruction, target) === Infinity) return `has no form on ${target.cpu}`;
  const mayDestroy = flags === "either" && flagsWritten(instruction) === 0 ? flagsAtRisk(instruction) : 0;
  return liveAfter !== -1 && mayDestroy & liveAfter & ALL_FLAGS ? "may destroy live flags" : null;
}

export function verifyListing(lines: readonly Line[], target: Target): void {
  for (const line of lines) {
    const fault = faultOf(line, target);
    if (fault !== null) fail(`'${printMachineInstruction(line.instruction, new Values())}' ${fault}`);
  }
}
