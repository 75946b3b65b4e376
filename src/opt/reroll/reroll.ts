/**
 * Turns straight-line rounds that differ only by a step or a table entry back into a loop: unrolled hash rounds,
 * register initialisation, sequences of calls. A loop is kept where it measures smaller, with its table, and does not
 * run much slower. `hot` functions are left alone. Needs ordinary IR.
 *
 *     call @put(3); call @put(9); call @put(4); ...     =>     for i in 0..n: call @put(table[i])
 */
import type { Block } from "../../ir/block.js";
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
import { guessRuns, MIN_ROUNDS } from "./runs.js";
import { BlockView } from "./terms.js";

const BUDGETS = { quick: 0, normal: 5000, max: 400_000 };
/** How many members of lanes the search may align, for each instruction of the function. */
const MEMBERS_PER_INSTRUCTION = 40;

/** An estimated saving this large is not measured: such functions are the slowest to compile. */
const CERTAIN_BYTES = 200;
/** How many of a function's instructions a trial may compile for each byte that it hopes to save. */
const INSTRUCTIONS_PER_BYTE = { quick: 0, normal: 20, max: 200 };
/** A block with fewer instructions has no room for rounds that would pay for a loop. */
const MIN_BLOCK_LENGTH = 6;

interface Candidate extends Run {
  readonly savedBytes: number;
}

class Search {
  private instructionCount: number;
  private membersLeft: number;
  private readonly refused = new Set<string>();
  private readonly arrays = new Set<Instruction>();
  private readonly trials: Trials;

  constructor(
    subject: IrFunction,
    private readonly context: PassContext,
  ) {
    this.instructionCount = subject.valueCount;
    this.membersLeft = subject.valueCount * MEMBERS_PER_INSTRUCTION;
    this.trials = new Trials(reroll.name, subject, context, BUDGETS);
  }

  /** Rolls a block's runs in order, for later ones to build on, and returns the blocks that are left between loops. */
  rollBlock(block: Block): Block[] {
    if (block.instructions().length < MIN_BLOCK_LENGTH) return [];
    const view = new BlockView(block);
    const taken = new Set<Instruction>();
    const runs: Candidate[] = [];
    for (const guess of guessRuns(view, taken)) runs.push(...this.confirm(view, guess, taken));
    const pieces = [block];
    for (const run of runs.sort(
      (first, second) => view.positionOf(first.seeds[0]) - view.positionOf(second.seeds[0]),
    )) {
      const piece = pieces[pieces.length - 1];
      const seeds = run.seeds.filter((seed) => seed.placed && seed.block === piece);
      // The loop before may have taken over some of this run's instructions.
      const [fresh] = piece === block ? [run] : this.confirm(new BlockView(piece), { ...run, seeds }, taken);
      if (fresh !== undefined && this.attempt(fresh)) pieces.push(piece.successors[0].successors[1]);
    }
    if (pieces.length === 1) return [];
    this.instructionCount = block.parent.blocks.reduce((count, each) => count + each.instructions().length, 0);
    return pieces;
  }

  /** The parts of a guess that align and look worth a loop. Their members are added to `taken`. */
  private confirm(view: BlockView, guess: Run, taken: Set<Instruction>): Candidate[] {
    const found: Candidate[] = [];
    const pending = [guess];
    for (let run = pending.pop(); run !== undefined && this.membersLeft > 0; run = pending.pop()) {
      const { seeds, effectCount } = run;
      if (seeds.length < MIN_ROUNDS) continue;
      const alignment = new Alignment(view, run);
      this.membersLeft -= seeds.length * (1 + alignment.lanes.length);
      if (alignment.cuts === null) {
        const placement = place(alignment);
        const savedBytes = placement === null ? null : estimateSavedBytes(alignment, placement, this.context);
        if (savedBytes === null) continue;
        found.push({ ...run, savedBytes });
        for (const { members } of alignment.lanes) for (const member of members) taken.add(member);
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

  private attempt({ seeds, effectCount, savedBytes }: Candidate): boolean {
    const key = seeds.map(({ id }) => id).join();
    const isCertain = savedBytes >= CERTAIN_BYTES || this.context.isForced(reroll.name);
    const isAffordable = this.instructionCount <= savedBytes * INSTRUCTIONS_PER_BYTE[this.context.effort];
    if (this.refused.has(key) || !(isCertain || isAffordable)) return false;
    this.refused.add(key);
    return this.trials.attempt((find) => {
      const alignment = new Alignment(new BlockView(find(seeds[0]).block), { seeds: seeds.map(find), effectCount });
      const arrays = find(seeds[0]) === seeds[0] ? this.arrays : new Set([...this.arrays].map(find));
      return new LoopWriter(alignment, present(place(alignment)), arrays).write();
    }, isCertain);
  }
}

function run(subject: IrFunction, context: PassContext): boolean {
  if (subject.hasAttribute("hot")) return false;
  const search = new Search(subject, context);
  const pending = subject.blocks.toReversed();
  let changed = false;
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    const pieces = search.rollBlock(block);
    pending.push(...pieces);
    changed ||= pieces.length > 0;
  }
  if (changed) removeDeadCode(subject);
  return changed;
}

export const reroll: FunctionPass = { name: "reroll", effort: "normal", run };
