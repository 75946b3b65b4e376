/**
 * Tells whether the flags that a narrow form would set are still needed, by following the code from the instruction on.
 * As under the procedure call standard, a return ends their life. When in doubt they count as live.
 */
import type { Decoded } from "../../isa/decode.js";
import { flagsReadBy, writesPc } from "../../isa/effects.js";
import { Condition } from "../../isa/instruction.js";
import { LR } from "../../target/registers.js";
import type { SectionMap } from "./object-map.js";
import type { Reading } from "./reading.js";

/** Keeps the whole search linear in the size of the code. */
const MOST_INSTRUCTIONS_FOLLOWED = 64;

/** What an instruction means for the search. */
export interface Flow {
  readonly flagsRead: number;
  readonly flagsOverwritten: number;
  readonly goesOn: boolean;
  readonly jumpsToUnknownPlace: boolean;
}

function flowOf({ instruction, encoding }: Decoded): Flow {
  const { operation, operands, condition, flags, insideIt } = instruction;
  const jumps = writesPc(instruction);
  const isCallOrReturn = operation === "pop" || operation === "blx" || (operation === "bx" && operands[0] === LR);
  return {
    flagsRead: flagsReadBy(instruction),
    flagsOverwritten: flags === "set" && !insideIt ? encoding.operation.flagsWritten : 0,
    goesOn: !jumps || condition !== Condition.al || operation.startsWith("bl") || operation.startsWith("cb"),
    jumpsToUnknownPlace: jumps && !isCallOrReturn && !/^(bl?|cbn?z)$/.test(operation),
  };
}

/** `readings` holds the section's instructions by offset. */
export function areFlagsLive(
  map: SectionMap,
  readings: readonly (Reading | undefined)[],
  start: number,
  flags: number,
): boolean {
  // A path is an offset and, in the low four bits, the flags that it has not overwritten yet.
  const paths = [start * 16 + flags];
  let budget = MOST_INSTRUCTIONS_FOLLOWED;
  for (let index = 0; index < paths.length; index++) {
    let offset = Math.floor(paths[index] / 16);
    for (let remaining = paths[index] & 15; remaining !== 0; ) {
      const reading = readings[offset];
      if (!reading || budget-- === 0) return true;
      reading.flow ??= flowOf(reading.decoded);
      const { flagsRead, flagsOverwritten, goesOn, jumpsToUnknownPlace } = reading.flow;
      if (flagsRead & remaining || jumpsToUnknownPlace) return true;
      remaining &= ~flagsOverwritten;
      if (reading.reaches === "branch-target" && !map.isRelocated(offset)) {
        const taken = map.destinationOf(reading, offset) * 16 + remaining;
        if (!paths.includes(taken)) paths.push(taken);
      }
      if (!goesOn) break;
      offset += reading.decoded.encoding.bytes;
    }
  }
  return false;
}
