/**
 * Tells whether the flags that a narrow form would set are still needed, by following the code from the instruction on.
 * As under the procedure call standard, a return ends their life. When in doubt they count as live.
 */
import { flagsReadBy, writesPc } from "../../isa/effects.js";
import { Condition } from "../../isa/instruction.js";
import { LR } from "../../target/registers.js";
import type { SectionMap } from "./object-map.js";
import type { Reading } from "./reading.js";

/** Keeps the whole search linear in the size of the code. */
const MOST_INSTRUCTIONS_FOLLOWED = 64;

/** The offsets in this section that may run next, or null if that is not known. */
function successors(map: SectionMap, reading: Reading, offset: number): number[] | null {
  const { instruction, encoding } = reading.decoded;
  const { operation, operands, condition } = instruction;
  const next = offset + encoding.bytes;
  if (!writesPc(instruction)) return [next];
  const goesOn = condition !== Condition.al || /^(bl|cb)/.test(operation) ? [next] : [];
  if (reading.reaches === "branch-target") {
    return map.isRelocated(offset) ? goesOn : [...goesOn, map.destinationOf(reading, offset)];
  }
  return operation === "pop" || operation === "blx" || (operation === "bx" && operands[0] === LR) ? goesOn : null;
}

/** `readings` holds the section's instructions by offset. */
export function areFlagsLive(
  map: SectionMap,
  readings: readonly (Reading | undefined)[],
  start: number,
  flags: number,
): boolean {
  const pending = [{ offset: start, flags }];
  const seen = new Set<number>();
  for (let path = pending.pop(); path; path = pending.pop()) {
    const reading = readings[path.offset];
    if (!reading || seen.size > MOST_INSTRUCTIONS_FOLLOWED) return true;
    const { instruction, encoding } = reading.decoded;
    if (flagsReadBy(instruction) & path.flags) return true;
    const isOverwriting = instruction.flags === "set" && !instruction.insideIt;
    const remaining = path.flags & ~(isOverwriting ? encoding.operation.flagsWritten : 0);
    const key = path.offset * 16 + remaining;
    if (remaining === 0 || seen.has(key)) continue;
    seen.add(key);
    const next = successors(map, reading, path.offset);
    if (!next) return true;
    for (const offset of next) pending.push({ offset, flags: remaining });
  }
  return false;
}
