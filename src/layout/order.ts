/**
 * Orders the units of a section. First, a unit that ends by jumping to another goes right before it, so the jump
 * vanishes. Then the resulting chains are placed one by one, each time taking the one that gains most from what was
 * just placed: literals that it can share, and branches that come within 16-bit reach.
 */
import { Condition } from "../isa/instruction.js";
import { Feature, has, type Target } from "../target/target.js";
import { type CodeItem, Label, type PlacedUnit, type SourceItem } from "./program.js";

/** Something that is cheaper when its uses lie close together. */
class Bond {
  readonly uses: Use[] = [];
  /** Those before this one are placed. */
  firstWaiting = 0;
  /** A use before this offset gains. */
  liveUntilBytes = -1;

  constructor(
    /** A pool entry serves from its first load on; a branch can also hop through the latest one. */
    readonly isLiteral: boolean,
    public reachBytes: number,
    public gainBytes: number,
  ) {}
}

interface Use {
  readonly bond: Bond;
  readonly chain: Chain;
  readonly offsetBytes: number;
}

class Chain {
  readonly units: PlacedUnit[] = [];
  readonly uses: Use[] = [];
  sizeBytes = 0;
  isPlaced = false;
  gainBytes = 0;
}

const LITERAL_REACH_BYTES = 850;
const JUMP_REACH_BYTES = 1800;
const CONDITIONAL_REACH_BYTES = 230;
/** A 16-bit branch in assembly text has no longer form. */
const WRITTEN_BRANCH_GAIN = 100;
const CANDIDATES_PER_BOND = 24;
/** Keeps the tiniest chains from always winning on gain per byte. */
const SIZE_BIAS_BYTES = 60;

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

/** Finds each chain's rough size and its uses of bonds. */
class Survey {
  private readonly literals = new Map<Label | null, Map<number, Bond>>();
  private readonly branches = new Map<Label, Bond>();
  private readonly instructionBytes: number;
  private readonly farTailCallBytes: number;

  constructor(
    private readonly expansions: ReadonlyMap<CodeItem, readonly SourceItem[]>,
    private readonly target: Target,
  ) {
    this.instructionBytes = has(target, Feature.thumb2) ? 2.6 : 2;
    this.farTailCallBytes = has(target, Feature.baseline) ? 4 : 8;
  }

  /** Call for every unit before making chains. */
  noteCrossings({ unit }: PlacedUnit): void {
    const own = new Set<Label>([unit.label]);
    for (const item of unit.items) if (item.kind === "label") own.add(item.label);
    for (const item of unit.items) {
      if (item.kind === "tail-call") this.addBranch(item.target, JUMP_REACH_BYTES, this.farTailCallBytes - 2);
      else if ((item.kind === "jump" || item.kind === "jump-if-zero") && !own.has(item.target)) {
        const isPlain = item.kind === "jump" && item.condition === Condition.al;
        this.addBranch(item.target, isPlain ? JUMP_REACH_BYTES : CONDITIONAL_REACH_BYTES, 2);
      } else if (item.kind === "assembly") {
        for (const label of this.writtenBranches(item)) this.addBranch(label, JUMP_REACH_BYTES, WRITTEN_BRANCH_GAIN);
      }
    }
  }

  chainOf(units: readonly PlacedUnit[]): Chain {
    const chain = new Chain();
    const use = (bond: Bond | undefined): void => {
      if (!bond) return;
      const entry = { bond, chain, offsetBytes: chain.sizeBytes };
      if (bond.uses.at(-1)?.chain !== chain) bond.uses.push(entry);
      chain.uses.push(entry);
    };
    for (const placed of units) {
      chain.units.push(placed);
      use(this.branches.get(placed.unit.label));
      for (const item of placed.unit.items) {
        if (item.kind === "instruction") {
          chain.sizeBytes += item.reference ? 4 : this.instructionBytes;
          continue;
        }
        if (item.kind === "label") use(this.branches.get(item.label));
        else if (item.kind === "literal") use(this.literal(item));
        else if (item.kind === "assembly")
          for (const label of this.writtenBranches(item)) use(this.branches.get(label));
        else if ("target" in item) use(this.branches.get(item.target));
        chain.sizeBytes += this.roughBytes(item);
      }
    }
    return chain;
  }

  private roughBytes(item: CodeItem): number {
    if (item.kind === "table-jump") return 6 + item.targets.length;
    if (item.kind === "assembly") return 3 * (this.expansions.get(item)?.length ?? 0);
    return item.kind === "label" || item.kind === "barrier" ? 0 : item.kind === "literal" ? 4 : 2.4;
  }

  private writtenBranches(item: CodeItem): Label[] {
    if (has(this.target, Feature.baseline)) return [];
    return (this.expansions.get(item) ?? []).flatMap((part) => {
      const goal = part.kind === "statement" && part.instruction.operation === "b" ? part.operand?.expression : null;
      return goal instanceof Label ? [goal] : [];
    });
  }

  private addBranch(label: Label, reachBytes: number, gainBytes: number): void {
    const bond = this.branches.get(label) ?? new Bond(false, reachBytes, gainBytes);
    bond.reachBytes = Math.min(bond.reachBytes, reachBytes);
    bond.gainBytes = Math.max(bond.gainBytes, gainBytes);
    this.branches.set(label, bond);
  }

  private literal({ words }: Extract<CodeItem, { kind: "literal" }>): Bond {
    const { label, addend } = words[words.length - 1];
    const bonds = this.literals.get(label) ?? new Map<number, Bond>();
    // With wide loads, an entry too far for a 16-bit one is still worth half as much.
    const bond = bonds.get(addend) ?? new Bond(true, LITERAL_REACH_BYTES, has(this.target, Feature.thumb2) ? 3 : 4);
    this.literals.set(label, bonds.set(addend, bond));
    return bond;
  }
}

/** The waiting chain that would gain most per byte at `offsetBytes`. */
function bestNext(live: Set<Bond>, offsetBytes: number): Chain | null {
  const candidates: Chain[] = [];
  for (const bond of live) {
    const { uses } = bond;
    while (bond.firstWaiting < uses.length && uses[bond.firstWaiting].chain.isPlaced) bond.firstWaiting++;
    if (bond.liveUntilBytes < offsetBytes || bond.firstWaiting === uses.length) live.delete(bond);
    const end = Math.min(uses.length, bond.firstWaiting + CANDIDATES_PER_BOND);
    for (let index = bond.firstWaiting; index < end; index++) {
      const { chain } = uses[index];
      if (chain.isPlaced || offsetBytes + uses[index].offsetBytes > bond.liveUntilBytes) continue;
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

export function orderUnits(
  units: readonly PlacedUnit[],
  expansions: ReadonlyMap<CodeItem, readonly SourceItem[]>,
  target: Target,
): readonly PlacedUnit[] {
  if (units.length < 2) return units;
  const survey = new Survey(expansions, target);
  for (const placed of units) survey.noteCrossings(placed);
  const chains = fallThroughRuns(units).map((run) => survey.chainOf(run));
  const ordered: Chain[] = [];
  const live = new Set<Bond>();
  let offsetBytes = 0;
  let firstWaiting = 0;
  while (ordered.length < chains.length) {
    while (chains[firstWaiting].isPlaced) firstWaiting++;
    const chain = bestNext(live, offsetBytes) ?? chains[firstWaiting];
    chain.isPlaced = true;
    ordered.push(chain);
    for (const use of chain.uses) {
      const { bond } = use;
      const atBytes = offsetBytes + use.offsetBytes;
      if (!bond.isLiteral || atBytes > bond.liveUntilBytes) bond.liveUntilBytes = atBytes + bond.reachBytes;
      live.add(bond);
    }
    offsetBytes += chain.sizeBytes;
  }
  return ordered.flatMap((chain) => chain.units);
}
