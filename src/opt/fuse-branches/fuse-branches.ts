/**
 * Hybrid branch fusion (Rocha et al., CC 2023): similar code on two arms of a branch or switch is kept once. Two
 * strategies compete on each branch, measured on the branch alone; a function's winners are then measured together in
 * the whole function. Where trials run short, a clear estimate stands in for them. Needs ordinary IR.
 *
 *     if (c) { trace("last", s); done(); } else trace("more", s);     =>     trace(c ? "last" : "more", s); if (c) done();
 */
import type { Block } from "../../ir/block.js";
import { cloneFunction } from "../../ir/clone.js";
import { removeUnreachableBlocks } from "../../ir/edit.js";
import type { Instruction, Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { addTo } from "../../support/lists.js";
import { removeDeadCode } from "../dead-code.js";
import type { ModulePass, PassContext } from "../pass.js";
import { instructionsOf, sum } from "../similar/estimate.js";
import { canRearrange } from "../similar/safety.js";
import { Scale } from "../similar/scale.js";
import { tidyControlFlow } from "../simplify-cfg.js";
import { type Candidate, Candidates } from "./candidates.js";
import { type Fusion, fuse, inCopy, setApart } from "./fusion.js";
import { pairBlocks, pairRegions, type Strategy } from "./strategies.js";

const NAME = "fuse-branches";
const strategies: Readonly<Record<string, Strategy>> = { "fuse-regions": pairRegions, "fuse-blocks": pairBlocks };
/** What `--disable` can name besides the pass. */
export const fusionParts = Object.keys(strategies);

const ROUNDS = { quick: 1, normal: 3, max: 4 };
const LEAST_ESTIMATE_BYTES = { quick: 0, normal: 1, max: -4 };
/** Any change reshuffles a function's registers and blocks, which moves its size by about this times the root of its length. */
const NOISE_BYTES = 0.6;
/** In however large a function, a fusion that saves this much is more likely to gain than to lose. */
const CLEAR_BYTES = 6;
/** An estimate above this is right nine times in ten. */
const SURE_BYTES = 8;

interface Winner {
  readonly fusion: Fusion;
  readonly savedBytes: number;
}

function fuseAll(subject: IrFunction, fusions: readonly Fusion[]): IrFunction {
  for (const fusion of fusions) fuse(fusion);
  tidyControlFlow(subject);
  removeDeadCode(subject);
  return subject;
}

function trialSize({ fusions, entryCount }: Candidate): number {
  return entryCount * (fusions.length + 1);
}

function measureRivals({ fusions }: Candidate, scale: Scale): Winner | null {
  const beforeBytes = scale.measure(fuseAll(setApart(fusions[0])[0], []));
  let best: Winner | null = null;
  for (const fusion of fusions) {
    const [model, copy] = setApart(fusion);
    const savedBytes = beforeBytes - scale.measure(fuseAll(model, [copy])) - fusion.marginBytes;
    if (savedBytes > (best?.savedBytes ?? 0)) best = { fusion, savedBytes };
  }
  return best;
}

/** Where not all that are waiting can be compiled, the trials go to those in doubt. */
function judge(candidate: Candidate, waitingSize: number, scale: Scale): Winner | null {
  const { fusions, savedBytes } = candidate;
  if (savedBytes > SURE_BYTES && !scale.canAfford(waitingSize)) return { fusion: fusions[0], savedBytes };
  return scale.canAfford(trialSize(candidate)) ? measureRivals(candidate, scale) : null;
}

/**
 * The best fusion of each candidate that shares no block with a better one, by function. Adds to `open` the branches
 * that are worth another look once those are made.
 */
function findWinners(
  candidates: Candidate[],
  scale: Scale,
  isForced: boolean,
  open: Set<Instruction>,
): Map<IrFunction, Winner[]> {
  const winners = new Map<IrFunction, Winner[]>();
  const [taken, heads] = [new Set<Block>(), new Set<Block>()];
  let waitingSize = sum(candidates, trialSize);
  for (const candidate of candidates.sort((first, second) => second.savedBytes - first.savedBytes)) {
    const [fusion] = candidate.fusions;
    const head = fusion.terminator.block;
    const blocks = fusion.sides.flat();
    const isBlocked = taken.has(head) || blocks.some((block) => taken.has(block) || heads.has(block));
    const winner = isBlocked ? null : isForced ? { fusion, savedBytes: 0 } : judge(candidate, waitingSize, scale);
    waitingSize -= trialSize(candidate);
    if (isBlocked || (winner !== null && fusion.terminator.op === "switch")) open.add(fusion.terminator);
    if (winner === null) continue;
    for (const block of blocks) taken.add(block);
    heads.add(head);
    addTo(winners, head.parent, winner);
  }
  return winners;
}

/** Those of a function's winners that stand out from its noise, and together still win among the rest of its code. */
function confirm(subject: IrFunction, winners: readonly Winner[], scale: Scale): readonly Winner[] {
  const count = instructionsOf(subject).length;
  const noiseBytes = NOISE_BYTES * Math.sqrt(count);
  const clear = winners.filter(({ savedBytes }) => savedBytes > Math.min(noiseBytes / 2, CLEAR_BYTES));
  if (sum(clear, ({ savedBytes }) => savedBytes) <= noiseBytes) return [];
  if (!scale.canAfford(2 * count)) return clear;
  const copies: (Value | undefined)[] = new Array(subject.valueCount);
  const copy = cloneFunction(subject, copies);
  const fusions = clear.map(({ fusion }) => inCopy(fusion, copies));
  const savedBytes = scale.measure(subject) - scale.measure(fuseAll(copy, fusions));
  return savedBytes > sum(fusions, ({ marginBytes }) => marginBytes) ? clear : [];
}

function run(context: PassContext): void {
  const isForced = context.isForced(NAME);
  const enabled = fusionParts.filter((name) => context.isEnabled(name)).map((name) => strategies[name]);
  const leastBytes = isForced ? Number.NEGATIVE_INFINITY : LEAST_ESTIMATE_BYTES[context.effort];
  const scale = new Scale(context);
  let subjects = context.module.functions().filter((each) => !each.hasAttribute("hot") && canRearrange(each));
  for (const subject of subjects) removeUnreachableBlocks(subject);
  const open = new Set<Instruction>();
  for (let round = 0; round < ROUNDS[context.effort]; round++) {
    const isOpen = (terminator: Instruction): boolean => round === 0 || open.has(terminator);
    const candidates = subjects.flatMap((subject) =>
      new Candidates(subject, context, enabled, leastBytes).find(isOpen),
    );
    open.clear();
    subjects = [];
    for (const [subject, winners] of findWinners(candidates, scale, isForced, open)) {
      const fusions = (isForced ? winners : confirm(subject, winners, scale))
        .filter(() => context.permit(NAME, subject))
        .map(({ fusion }) => fusion);
      if (fusions.length > 0) subjects.push(fuseAll(subject, fusions));
    }
  }
}

export const fuseBranches: ModulePass = { name: NAME, effort: "normal", run };
