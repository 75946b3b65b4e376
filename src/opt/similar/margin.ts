/**
 * Measured alone, two copies look larger than they end up: if they stay apart, the machine outliner shares their
 * straight runs, and other passes some of the rest. Merging them must save that much more to be a gain.
 */
import { isSameValue } from "../../ir/constants.js";
import { type Instruction, isLocal } from "../../ir/instruction.js";
import type { Target } from "../../target/target.js";
import { estimateBytes } from "./estimate.js";
import type { Pair } from "./matcher.js";

/** Two calls and a return: the outliner gains nothing from two copies of less. */
const UNSHARED_BYTES = 10;
/** A run is outlined only as far as its copies get the same registers. */
const RUN_SHARE = 0.5;
/** What extraction and tail merging take from a larger whole. */
const WHOLE_SHARE = 0.4;
const SMALL_WHOLE_BYTES = 60;

function haveSameConstants({ operands }: Instruction, other: Instruction): boolean {
  return operands.every((value, at) => {
    const twin = other.operands[at];
    return isLocal(value) ? isLocal(twin) : isSameValue(value, twin);
  });
}

/** The pairs are in order within each block. */
export function marginBytes(pairs: readonly Pair[], target: Target): number {
  const runsBytes = [0];
  let wholeBytes = 0;
  let previous: Pair | null = null;
  for (const pair of pairs) {
    const [own, other] = pair;
    const bytes = estimateBytes(other, target);
    const isRepeat = own.targets.length === 0 && haveSameConstants(own, other);
    if (!isRepeat || previous?.[0] !== own.previous || previous[1] !== other.previous) runsBytes.push(0);
    if (isRepeat) runsBytes[runsBytes.length - 1] += bytes;
    wholeBytes += bytes;
    previous = pair;
  }
  const outlinedBytes = runsBytes.reduce((total, bytes) => total + Math.max(0, bytes - UNSHARED_BYTES), 0);
  return RUN_SHARE * outlinedBytes + WHOLE_SHARE * Math.max(0, wholeBytes - SMALL_WHOLE_BYTES);
}
