/**
 * Orders the units of a section. First, a unit that ends by jumping to another goes right before it, so the jump
 * vanishes. The resulting chains are placed one by one, each time taking the one that gains most from what was just
 * placed: literals that it can share, and branches that come within 16-bit reach. A local search does the rest.
 */
import { Condition } from "../isa/instruction.js";
import type { Effort } from "../opt/pass.js";
import type { Target } from "../target/target.js";
import { type Bond, type Chain, JUMP_REACH_BYTES, LITERAL_REACH_BYTES, surveyChains } from "./order-bonds.js";
import { OrderSearch } from "./order-search.js";
import type { CodeItem, Label, PlacedUnit, SourceItem } from "./program.js";

const CANDIDATES_PER_BOND = 24;
/** Keeps the tiniest chains from always winning on gain per byte. */
const SIZE_BIAS_BYTES = 60;
const GREEDY_STAMP = 1;
const visitBudgets: Readonly<Record<Effort, number>> = { quick: 0, normal: 2e6, max: 1e8 };

function exitOf({ unit }: PlacedUnit): Label | null {
  const last = unit.items.findLast((item) => item.kind !== "label");
  const leaves = last?.kind === "tail-call" || (last?.kind === "jump" && last.condition === Condition.al);
  return leaves && !(last.kind === "tail-call" && last.target.binding === "weak") ? last.target : null;
}

/** In the order of their first units. */
function fallThroughRuns(units: readonly PlacedUnit[]): PlacedUnit[][] {
  const byStart = new Map<Label, PlacedUnit>();
  for (const placed of units) {
    if (placed.alignBytes > 2) continue;
    byStart.set(placed.unit.label, placed);
    for (const item of placed.unit.items) {
      if (item.kind !== "label") break;
      byStart.set(item.label, placed);
    }
  }
  const next = new Map<PlacedUnit, PlacedUnit>();
  const entered = new Set<PlacedUnit>();
  // For each end of a run, the other end.
  const otherEnd = new Map<PlacedUnit, PlacedUnit>();
  const isBare = (placed: PlacedUnit): boolean => placed.hasSignificantAddress && placed.unit.items.length === 1;
  for (const placed of [...units.filter((one) => !isBare(one)), ...units.filter(isBare)]) {
    const exit = exitOf(placed);
    const callee = exit && byStart.get(exit);
    const head = otherEnd.get(placed) ?? placed;
    if (!callee || entered.has(callee) || callee === head) continue;
    const tail = otherEnd.get(callee) ?? callee;
    next.set(placed, callee);
    entered.add(callee);
    otherEnd.set(head, tail).set(tail, head);
  }
  return units
    .filter((placed) => !entered.has(placed))
    .map((head) => {
      const run: PlacedUnit[] = [];
      for (let placed: PlacedUnit | undefined = head; placed; placed = next.get(placed)) run.push(placed);
      return run;
    });
}

/** The waiting chain that would gain most per byte at `offsetBytes`. */
function bestNext(live: Set<Bond>, firstWaiting: Map<Bond, number>, offsetBytes: number): Chain | null {
  const candidates: Chain[] = [];
  for (const bond of live) {
    const { uses } = bond;
    let first = firstWaiting.get(bond) ?? 0;
    while (first < uses.length && uses[first].chain.position >= 0) first++;
    firstWaiting.set(bond, first);
    if (first === uses.length || !bond.isWithinReach(offsetBytes, JUMP_REACH_BYTES, GREEDY_STAMP)) live.delete(bond);
    for (let index = first; index < Math.min(uses.length, first + CANDIDATES_PER_BOND); index++) {
      const use = uses[index];
      const { chain } = use;
      if (chain.position >= 0 || !bond.isWithinReach(offsetBytes + use.offsetBytes, use.reachBytes, GREEDY_STAMP))
        continue;
      if (chain.gainBytes === 0) candidates.push(chain);
      chain.gainBytes += bond.gainBytes;
    }
  }
  let best: Chain | null = null;
  let bestWorth = 0;
  for (const chain of candidates) {
    const worth = chain.gainBytes / (Math.min(chain.sizeBytes, LITERAL_REACH_BYTES) + SIZE_BIAS_BYTES);
    chain.gainBytes = 0;
    if (worth <= bestWorth) continue;
    best = chain;
    bestWorth = worth;
  }
  return best;
}

function orderGreedily(chains: readonly Chain[]): Chain[] {
  const ordered: Chain[] = [];
  const live = new Set<Bond>();
  const firstWaiting = new Map<Bond, number>();
  let offsetBytes = 0;
  let next = 0;
  while (ordered.length < chains.length) {
    while (chains[next].position >= 0) next++;
    const chain = bestNext(live, firstWaiting, offsetBytes) ?? chains[next];
    chain.position = ordered.push(chain) - 1;
    for (const use of chain.uses) {
      use.bond.visit(offsetBytes + use.offsetBytes, use.reachBytes, GREEDY_STAMP);
      live.add(use.bond);
    }
    offsetBytes += chain.sizeBytes;
  }
  return ordered;
}

export function orderUnits(
  units: readonly PlacedUnit[],
  expansions: ReadonlyMap<CodeItem, readonly SourceItem[]>,
  target: Target,
  effort: Effort,
): readonly PlacedUnit[] {
  if (units.length < 2) return units;
  const ordered = orderGreedily(surveyChains(fallThroughRuns(units), expansions, target));
  const isAllWithinReach = ordered.reduce((sum, chain) => sum + chain.sizeBytes, 0) < LITERAL_REACH_BYTES;
  if (!isAllWithinReach) new OrderSearch(ordered, visitBudgets[effort]).run();
  return ordered.flatMap((chain) => chain.units);
}
