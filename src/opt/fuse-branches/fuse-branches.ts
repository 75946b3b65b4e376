/**
 * Hybrid branch fusion (Rocha et al., CC 2023): similar code on two arms of a branch or switch is kept once. Two
 * strategies compete on each branch, measured on the branch alone; a function's winners are then measured together in
 * the whole function. Needs ordinary IR.
 *
 *     if (c) { trace("last", s); done(); } else trace("more", s);     =>     trace(c ? "last" : "more", s); if (c) done();
 */
import type { Block } from "../../ir/block.js";
import { cloneFunction } from "../../ir/clone.js";
import { removeUnreachableBlocks } from "../../ir/edit.js";
import type { Value } from "../../ir/instruction.js";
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

const ROUNDS = { quick: 1, normal: 1, max: 3 };
const LEAST_ESTIMATE_BYTES = { quick: 0, normal: 1, max: -4 };
/** Where the whole function is too large to measure, a smaller saving is within the noise of the code around it. */
const LEAST_UNCHECKED_BYTES = 8;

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

function measureRivals({ fusions, entryCount }: Candidate, scale: Scale): Winner | null {
  if (!scale.canAfford(entryCount * (fusions.length + 1))) return null;
  const beforeBytes = scale.measure(fuseAll(setApart(fusions[0])[0], []));
  let best: Winner | null = null;
  for (const fusion of fusions) {
    const [model, copy] = setApart(fusion);
    const savedBytes = beforeBytes - scale.measure(fuseAll(model, [copy])) - fusion.marginBytes;
    if (savedBytes > (best?.savedBytes ?? 0)) best = { fusion, savedBytes };
  }
  return best;
}

/** The best fusion of each candidate that shares no block with a better one, by function. */
function findWinners(candidates: Candidate[], scale: Scale, isForced: boolean): Map<IrFunction, Winner[]> {
  const winners = new Map<IrFunction, Winner[]>();
  const [taken, heads] = [new Set<Block>(), new Set<Block>()];
  for (const candidate of candidates.sort((first, second) => second.savedBytes - first.savedBytes)) {
    const [fusion] = candidate.fusions;
    const head = fusion.terminator.block;
    const blocks = fusion.sides.flat();
    if (taken.has(head) || blocks.some((block) => taken.has(block) || heads.has(block))) continue;
    const winner = isForced ? { fusion, savedBytes: 0 } : measureRivals(candidate, scale);
    if (winner === null) continue;
    for (const block of blocks) taken.add(block);
    heads.add(head);
    addTo(winners, head.parent, winner);
  }
  return winners;
}

/** Those of a function's winners that still win among the rest of its code. */
function confirm(subject: IrFunction, winners: readonly Winner[], scale: Scale): readonly Winner[] {
  const count = instructionsOf(subject).length;
  const clearWinners = winners.filter(({ savedBytes }) => savedBytes > LEAST_UNCHECKED_BYTES);
  if (!scale.canAfford(2 * count)) return clearWinners;
  const bytesWith = (batch: readonly Winner[]): number => {
    const copies: (Value | undefined)[] = new Array(subject.valueCount);
    const copy = cloneFunction(subject, copies);
    return (
      sum(batch, ({ fusion }) => fusion.marginBytes) +
      scale.measure(
        fuseAll(
          copy,
          batch.map(({ fusion }) => inCopy(fusion, copies)),
        ),
      )
    );
  };
  const beforeBytes = scale.measure(subject);
  if (bytesWith(winners) < beforeBytes) return winners;
  const isWorthRetrying = clearWinners.length > 0 && clearWinners.length < winners.length && scale.canAfford(count);
  return isWorthRetrying && bytesWith(clearWinners) < beforeBytes ? clearWinners : [];
}

function run(context: PassContext): void {
  const isForced = context.isForced(NAME);
  const enabled = fusionParts.filter((name) => context.isEnabled(name)).map((name) => strategies[name]);
  const leastBytes = isForced ? Number.NEGATIVE_INFINITY : LEAST_ESTIMATE_BYTES[context.effort];
  const scale = new Scale(context);
  let subjects = context.module.functions().filter((each) => !each.hasAttribute("hot") && canRearrange(each));
  for (const subject of subjects) removeUnreachableBlocks(subject);
  for (let round = 0; round < ROUNDS[context.effort]; round++) {
    const candidates = subjects.flatMap((subject) =>
      new Candidates(subject, context.target, enabled, leastBytes).all(),
    );
    subjects = [];
    for (const [subject, winners] of findWinners(candidates, scale, isForced)) {
      const permitted = (isForced ? winners : confirm(subject, winners, scale)).filter(() =>
        context.permit(NAME, subject),
      );
      if (permitted.length > 0)
        subjects.push(
          fuseAll(
            subject,
            permitted.map(({ fusion }) => fusion),
          ),
        );
    }
  }
}

export const fuseBranches: ModulePass = { name: NAME, effort: "normal", run };
