/**
 * Turns straight-line rounds that differ only by a step or a table entry back into a loop: unrolled hash rounds,
 * register initialisation, sequences of calls. A loop is kept where it measures smaller, with its table, and does not
 * run much slower. `hot` functions are left alone. Needs ordinary IR.
 *
 *     call @put(3); call @put(9); call @put(4); ...     =>     for i in 0..n: call @put(table[i])
 */
import type { Block } from "../../ir/block.js";
import { hasSideEffects } from "../../ir/effects.js";
import type { Instruction } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { present } from "../../support/errors.js";
import { removeDeadCode } from "../dead-code.js";
import type { FunctionPass, PassContext } from "../pass.js";
import { Trials } from "../trials.js";
import { Alignment, type Run } from "./align.js";
import { LoopWriter } from "./build.js";
import { estimateSavedBytes } from "./estimate.js";
import { place } from "./placement.js";
import { BlockView, isAssociative, isInterior } from "./terms.js";

const BUDGETS = { quick: 0, normal: 20_000, max: 400_000 };
const MIN_ROUNDS = 3;
const MAX_EFFECTS_PER_ROUND = 8;
/** A shorter block is not searched for rounds without effects. */
const MIN_CALCULATION_LENGTH = 24;
/** Rounds are also taken two and four at a time, which passes fewer values from one trip to the next. */
const STRIDES = [1, 2, 4];
/** How many rounds the search may align, for each instruction of the function. */
const ROUNDS_PER_INSTRUCTION = 200;
const MAX_FAMILIES_TRIED = 2;

interface Candidate {
  readonly run: Run;
  readonly savedBytes: number;
}

function everyNth<T>(list: readonly T[], stride: number): T[] {
  return list.filter((_, position) => position % stride === stride - 1);
}

/** Stretches in which the effects repeat with some period. */
function effectRuns(view: BlockView): Run[][] {
  const { effects } = view;
  const families: Run[][] = [];
  for (let period = 1; period <= Math.min(MAX_EFFECTS_PER_ROUND, effects.length / MIN_ROUNDS); period++) {
    const runs: Run[] = [];
    for (let start = 0, at = period; at <= effects.length; at++) {
      if (at < effects.length && view.areAlike(effects[at - period], effects[at])) continue;
      if (at - start >= MIN_ROUNDS * period)
        runs.push({ seeds: everyNth(effects.slice(start, at), period), effectCount: period });
      start = at - period + 1;
    }
    families.push(runs);
  }
  return families;
}

/** Cuts a list of seeds wherever the number of effects between them changes. */
function withEvenEffects(view: BlockView, seeds: readonly Instruction[]): Run[] {
  const runs: Run[] = [];
  const countBefore = (at: number): number => view.epochOf(seeds[at]) - view.epochOf(seeds[at - 1]);
  for (let start = 0, at = 2; at <= seeds.length; at++) {
    if (at < seeds.length && countBefore(at) === countBefore(at - 1)) continue;
    const effectCount = countBefore(at - 1);
    if (effectCount <= MAX_EFFECTS_PER_ROUND) runs.push({ seeds: seeds.slice(start, at), effectCount });
    start = at - 1;
  }
  return runs;
}

/** Runs seeded by the sums, and other commutative trees, that have the same number of terms. */
function calculationRuns(view: BlockView): Run[][] {
  const classes = new Map<string, Instruction[]>();
  for (const root of view.instructions.length < MIN_CALCULATION_LENGTH ? [] : view.instructions) {
    if (!isAssociative(root) || isInterior(root) || hasSideEffects(root)) continue;
    const key = `${root.op} ${root.type.bits} ${view.termsOf(root).length}`;
    if (!classes.get(key)?.push(root)) classes.set(key, [root]);
  }
  return [...classes.values()].flatMap((seeds) =>
    STRIDES.map((stride) => withEvenEffects(view, everyNth(seeds, stride))),
  );
}

class Search {
  private roundsLeft: number;
  private readonly refused = new Set<string>();
  private readonly arrays = new Set<Instruction>();
  private readonly trials: Trials;

  constructor(
    subject: IrFunction,
    private readonly context: PassContext,
  ) {
    this.roundsLeft = subject.valueCount * ROUNDS_PER_INSTRUCTION;
    this.trials = new Trials(reroll.name, subject, context, BUDGETS);
  }

  /** Rolls the runs of the best family that has any to roll, in order, and returns the blocks that are left between. */
  rollFamily(block: Block): Block[] {
    const view = new BlockView(block);
    const total = (family: readonly Candidate[]): number => family.reduce((sum, { savedBytes }) => sum + savedBytes, 0);
    const families = [...effectRuns(view), ...calculationRuns(view)].map((runs) => this.candidates(view, runs));
    const pieces = [block];
    for (const family of families.sort((first, second) => total(second) - total(first)).slice(0, MAX_FAMILIES_TRIED)) {
      for (const { run } of family) {
        const piece = pieces[pieces.length - 1];
        const seeds = run.seeds.filter((seed) => seed.placed && seed.block === piece);
        // The loop before may have taken over some of this run's instructions.
        const [fresh] = piece === block ? [{ run }] : this.candidates(new BlockView(piece), [{ ...run, seeds }]);
        if (fresh !== undefined && this.attempt(fresh.run)) pieces.push(piece.successors[0].successors[1]);
      }
      if (pieces.length > 1) return pieces;
    }
    return [];
  }

  private candidates(view: BlockView, runs: readonly Run[]): Candidate[] {
    const found: Candidate[] = [];
    const pending = runs.toReversed();
    for (let run = pending.pop(); run !== undefined && this.roundsLeft > 0; run = pending.pop()) {
      const { seeds, effectCount } = run;
      if (seeds.length < MIN_ROUNDS) continue;
      const alignment = new Alignment(view, run);
      this.roundsLeft -= seeds.length * (1 + alignment.lanes.length);
      if (alignment.cuts === null) {
        const placement = place(alignment);
        const savedBytes = placement === null ? null : estimateSavedBytes(alignment, placement, this.context);
        if (savedBytes !== null) found.push({ run, savedBytes });
      } else if (alignment.cuts.length > 0) {
        // Alignment goes by the last round, so only the last cuts can be trusted; what lies before is aligned afresh.
        const ends = [0, ...alignment.cuts, seeds.length];
        const at = ends.findLastIndex((end, position) => end - ends[position - 1] >= MIN_ROUNDS);
        if (at < 0) continue;
        pending.push({ seeds: seeds.slice(ends[at - 1], ends[at]), effectCount });
        pending.push({ seeds: seeds.slice(0, ends[at - 1]), effectCount });
      }
    }
    return found;
  }

  private attempt({ seeds, effectCount }: Run): boolean {
    const key = seeds.map(({ id }) => id).join();
    if (this.refused.has(key)) return false;
    this.refused.add(key);
    return this.trials.attempt((find) => {
      const alignment = new Alignment(new BlockView(find(seeds[0]).block), { seeds: seeds.map(find), effectCount });
      const arrays = find(seeds[0]) === seeds[0] ? this.arrays : new Set([...this.arrays].map(find));
      return new LoopWriter(alignment, present(place(alignment)), arrays).write();
    });
  }
}

function run(subject: IrFunction, context: PassContext): boolean {
  if (subject.hasAttribute("hot")) return false;
  const search = new Search(subject, context);
  const pending = subject.blocks.toReversed();
  let changed = false;
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    const pieces = search.rollFamily(block);
    pending.push(...pieces);
    changed ||= pieces.length > 0;
  }
  if (changed) removeDeadCode(subject);
  return changed;
}

export const reroll: FunctionPass = { name: "reroll", effort: "normal", run };
