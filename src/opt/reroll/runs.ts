/** Guesses where a block's rounds are. Alignment then confirms each guess, or cuts it down. */
import type { Instruction } from "../../ir/instruction.js";
import type { Run } from "./align.js";
import { type BlockView, isAssociative } from "./terms.js";

export const MIN_ROUNDS = 3;
const MAX_EFFECTS_PER_ROUND = 8;
/** A shorter block is not searched for rounds without effects. */
const MIN_CALCULATION_LENGTH = 24;
/** Rounds are also taken two and four at a time, which passes fewer values from one trip to the next. */
const STRIDES = [1, 2, 4];

function everyNth<T>(list: readonly T[], stride: number): T[] {
  return list.filter((_, position) => (list.length - 1 - position) % stride === 0 && position >= stride - 1);
}

/** Stretches in which the effects repeat with some period. */
function* effectRuns(view: BlockView, taken: ReadonlySet<Instruction>): Generator<Run> {
  const { effects } = view;
  for (let period = 1; period <= Math.min(MAX_EFFECTS_PER_ROUND, effects.length / MIN_ROUNDS); period++) {
    for (let start = 0, at = period; at <= effects.length; at++) {
      const isFree = !taken.has(effects[at]) && !taken.has(effects[at - period]);
      if (at < effects.length && isFree && view.areAlike(effects[at - period], effects[at])) continue;
      if (at - start >= MIN_ROUNDS * period)
        yield { seeds: everyNth(effects.slice(start, at), period), effectCount: period };
      start = at - period + 1;
    }
  }
}

/** Cuts a list of seeds wherever the number of effects between them changes. */
function* withEvenEffects(view: BlockView, seeds: readonly Instruction[]): Generator<Run> {
  const countBefore = (at: number): number => view.epochOf(seeds[at]) - view.epochOf(seeds[at - 1]);
  for (let start = 0, at = 2; at <= seeds.length; at++) {
    if (at < seeds.length && countBefore(at) === countBefore(at - 1)) continue;
    const effectCount = countBefore(at - 1);
    if (effectCount <= MAX_EFFECTS_PER_ROUND) yield { seeds: seeds.slice(start, at), effectCount };
    start = effectCount === 0 ? at : at - 1;
  }
}

function stretchesWithout(seeds: readonly Instruction[], taken: ReadonlySet<Instruction>): Instruction[][] {
  const stretches: Instruction[][] = [[]];
  for (const seed of seeds) {
    if (taken.has(seed)) stretches.push([]);
    else stretches[stretches.length - 1].push(seed);
  }
  return stretches;
}

/** Runs seeded by sums, or other commutative trees, with the same number of terms. The largest trees go first. */
function* calculationRuns(view: BlockView, taken: ReadonlySet<Instruction>): Generator<Run> {
  const classes = new Map<string, Instruction[]>();
  for (const root of view.instructions.length < MIN_CALCULATION_LENGTH ? [] : view.instructions) {
    if (!isAssociative(root) || view.isInterior(root)) continue;
    const key = `${root.op} ${root.type.bits} ${view.termsOf(root).length}`;
    if (!classes.get(key)?.push(root)) classes.set(key, [root]);
  }
  const termCount = ([root]: readonly Instruction[]): number => view.termsOf(root).length;
  for (const seeds of [...classes.values()].sort((first, second) => termCount(second) - termCount(first))) {
    for (const stride of STRIDES) {
      for (const stretch of stretchesWithout(seeds, taken)) yield* withEvenEffects(view, everyNth(stretch, stride));
    }
  }
}

/** The caller adds to `taken` what each run that it accepts covers, and later runs keep clear of that. */
export function* guessRuns(view: BlockView, taken: ReadonlySet<Instruction>): Generator<Run> {
  yield* calculationRuns(view, taken);
  yield* effectRuns(view, taken);
}
