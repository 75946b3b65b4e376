/**
 * Measured alone, two copies look larger than they end up: if they stay apart, the machine outliner shares their
 * straight runs, conventions shorten their calls, and other passes share some of the rest. Merging them must save that
 * much more to be a gain.
 */
import { isSameValue } from "../../ir/constants.js";
import { type Instruction, isLocal } from "../../ir/instruction.js";
import { Feature, has, type Target } from "../../target/target.js";
import { isCostly } from "../share-costly-operations.js";
import { CALL_BYTES, estimateBytes, PASSING_BYTES, sum, wordsOf } from "./estimate.js";
import type { Pair } from "./matcher.js";

/** Two calls and a return: the outliner gains nothing from two copies of less. */
const UNSHARED_BYTES = 10;
/** A run is outlined only as far as its copies get the same registers. */
const RUN_SHARE = 0.5;
/** What extraction and tail merging take from a larger whole. */
const WHOLE_SHARE = 0.4;
const SMALL_WHOLE_BYTES = 60;
/** For each word that a call passes or gets back. */
const CONVENTION_BYTES = 0.7;

function haveSameConstants({ operands }: Instruction, other: Instruction): boolean {
  return operands.every((value, at) => {
    const twin = other.operands[at];
    return isLocal(value) ? isLocal(twin) : isSameValue(value, twin);
  });
}

function passedWords({ type, operands }: Instruction): number {
  return wordsOf(type) + sum(operands, (value) => (isLocal(value) ? wordsOf(value.type) : 0));
}

/** A call is measured under AAPCS, but a local callee will take its arguments where they are. */
export function savedMoveBytes(instruction: Instruction): number {
  const [callee] = instruction.operands;
  const isLocalCall = instruction.op === "call" && callee.kind === "function" && callee.isLocal;
  return isLocalCall ? CONVENTION_BYTES * passedWords(instruction) : 0;
}

/** A costly operation is measured in full, but will become a call of one shared copy. */
function savedExpansionBytes(instruction: Instruction, target: Target): number {
  if (!isCostly(instruction, target)) return 0;
  return Math.max(0, estimateBytes(instruction, target) - CALL_BYTES - PASSING_BYTES * passedWords(instruction));
}

/** The pairs are in order within each block. */
export function marginBytes(pairs: readonly Pair[], target: Target, mayShareRuns = true): number {
  const runsBytes = [0];
  let wholeBytes = 0;
  let previous: Pair | null = null;
  for (const pair of pairs) {
    const [own, other] = pair;
    const bytes = estimateBytes(other, target);
    // Copies of FPU code seldom get the same registers.
    const usesFpu = own.type.kind === "float" && own.type.bits === 32 && has(target, Feature.singleFloat);
    const isRepeat = mayShareRuns && !usesFpu && own.targets.length === 0 && haveSameConstants(own, other);
    if (!isRepeat || previous?.[0] !== own.previous || previous[1] !== other.previous) runsBytes.push(0);
    if (isRepeat) runsBytes[runsBytes.length - 1] += bytes;
    wholeBytes += bytes;
    previous = pair;
  }
  const outlinedBytes = sum(runsBytes, (bytes) => Math.max(0, bytes - UNSHARED_BYTES));
  const shrunkBytes = sum(pairs, ([own]) => savedMoveBytes(own) + savedExpansionBytes(own, target));
  return shrunkBytes + RUN_SHARE * outlinedBytes + WHOLE_SHARE * Math.max(0, wholeBytes - SMALL_WHOLE_BYTES);
}
