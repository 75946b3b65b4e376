/** What the order of units decides: the literals that they could share, and the branches between them. */
import { Condition } from "../isa/instruction.js";
import { Feature, has, type Target } from "../target/target.js";
import { type CodeItem, Label, type PlacedUnit, type SourceItem } from "./program.js";

/** Short of the true reaches, since sizes are estimates and pools come in between. */
export const LITERAL_REACH_BYTES = 850;
export const JUMP_REACH_BYTES = 1800;
const CONDITIONAL_REACH_BYTES = 230;
/** A 16-bit branch in assembly text has no longer form. */
const WRITTEN_BRANCH_GAIN = 100;

/** A literal, or a branch's goal: something that is cheaper when its uses lie close together. */
export class Bond {
  /** The first in each chain. */
  readonly uses: Use[] = [];
  /** What a use saves by being near the one before. */
  gainBytes = 0;
  /** Scratch for a sweep: which sweep, and the use that later ones must be near. */
  stamp = 0;
  anchorBytes = 0;
  anchorReachBytes = 0;

  constructor(readonly isLiteral: boolean) {}

  isWithinReach(atBytes: number, reachBytes: number, stamp: number): boolean {
    return this.stamp === stamp && atBytes - this.anchorBytes <= Math.min(reachBytes, this.anchorReachBytes);
  }

  /**
   * Notes a use, and returns what it costs. A pool entry serves from its first load on, whereas a branch can also hop
   * through the latest one.
   */
  visit(atBytes: number, reachBytes: number, stamp: number): number {
    const isNear = this.isWithinReach(atBytes, reachBytes, stamp);
    if (!isNear || !this.isLiteral) {
      this.stamp = stamp;
      this.anchorBytes = atBytes;
      this.anchorReachBytes = reachBytes;
    }
    return isNear ? 0 : this.gainBytes;
  }
}

export interface Use {
  readonly bond: Bond;
  readonly chain: Chain;
  readonly offsetBytes: number;
  readonly reachBytes: number;
}

/** Units that fall through from one to the next. */
export class Chain {
  /** Of bonds that other chains use too. */
  uses: Use[] = [];
  sizeBytes = 0;
  /** In the order being built; -1 until placed. */
  position = -1;
  gainBytes = 0;

  constructor(readonly units: readonly PlacedUnit[]) {}
}

class Survey {
  private readonly literals = new Map<Label | null, Map<number, Bond>>();
  private readonly goals = new Map<Label, Bond>();
  private readonly instructionBytes: number;

  constructor(
    private readonly expansions: ReadonlyMap<CodeItem, readonly SourceItem[]>,
    private readonly target: Target,
  ) {
    this.instructionBytes = has(target, Feature.thumb2) ? 2.45 : 2;
  }

  chainOf(units: readonly PlacedUnit[]): Chain {
    const chain = new Chain(units);
    let offsetBytes = 0;
    for (const { unit } of units) {
      this.addGoal(chain, offsetBytes, unit.label, JUMP_REACH_BYTES, 0);
      for (const item of unit.items) {
        if (item.kind === "instruction") offsetBytes += item.reference ? 4 : this.instructionBytes;
        else offsetBytes += this.addItem(chain, offsetBytes, item);
      }
    }
    chain.sizeBytes = Math.round(offsetBytes);
    return chain;
  }

  /** Returns its rough size. */
  private addItem(chain: Chain, offsetBytes: number, item: Exclude<CodeItem, { kind: "instruction" }>): number {
    switch (item.kind) {
      case "label":
        this.addGoal(chain, offsetBytes, item.label, JUMP_REACH_BYTES, 0);
        return 0;
      case "barrier":
        return 0;
      case "table-jump":
        return 6 + item.targets.length;
      case "literal": {
        const { label, addend } = item.words[item.words.length - 1];
        const bonds = this.literals.get(label) ?? new Map<number, Bond>();
        const bond = bonds.get(addend) ?? new Bond(true);
        this.literals.set(label, bonds.set(addend, bond));
        // With wide loads, an entry too far for a 16-bit one may still be worth half as much.
        this.addUse(chain, offsetBytes, bond, LITERAL_REACH_BYTES, has(this.target, Feature.thumb2) ? 3 : 4);
        return 4;
      }
      case "assembly":
        return this.addAssembly(chain, offsetBytes, this.expansions.get(item) ?? []);
      default: {
        const isConditional = item.kind === "jump-if-zero" || (item.kind === "jump" && item.condition !== Condition.al);
        const gainBytes = item.kind === "tail-call" && !has(this.target, Feature.baseline) ? 6 : 2;
        this.addGoal(
          chain,
          offsetBytes,
          item.target,
          isConditional ? CONDITIONAL_REACH_BYTES : JUMP_REACH_BYTES,
          gainBytes,
        );
        return 2;
      }
    }
  }

  private addAssembly(chain: Chain, offsetBytes: number, items: readonly SourceItem[]): number {
    for (const item of has(this.target, Feature.baseline) ? [] : items) {
      const goal = item.kind === "statement" && item.instruction.operation === "b" ? item.operand?.expression : null;
      if (goal instanceof Label) this.addGoal(chain, offsetBytes, goal, JUMP_REACH_BYTES, WRITTEN_BRANCH_GAIN);
    }
    return 3 * items.length;
  }

  private addGoal(chain: Chain, offsetBytes: number, label: Label, reachBytes: number, gainBytes: number): void {
    let bond = this.goals.get(label);
    if (!bond) {
      bond = new Bond(false);
      this.goals.set(label, bond);
    }
    this.addUse(chain, offsetBytes, bond, reachBytes, gainBytes);
  }

  private addUse(chain: Chain, offsetBytes: number, bond: Bond, reachBytes: number, gainBytes: number): void {
    const use = { bond, chain, offsetBytes: Math.round(offsetBytes), reachBytes };
    bond.gainBytes = Math.max(bond.gainBytes, gainBytes);
    if (bond.uses.at(-1)?.chain !== chain) bond.uses.push(use);
    chain.uses.push(use);
  }
}

export function surveyChains(
  runs: readonly (readonly PlacedUnit[])[],
  expansions: ReadonlyMap<CodeItem, readonly SourceItem[]>,
  target: Target,
): Chain[] {
  const survey = new Survey(expansions, target);
  const chains = runs.map((run) => survey.chainOf(run));
  for (const chain of chains) chain.uses = chain.uses.filter(({ bond }) => bond.uses.length > 1);
  return chains;
}
