/** Finds the branches and switches of a function whose arms look alike. */
import type { Block } from "../../ir/block.js";
import { distinctSuccessors } from "../../ir/edit.js";
import type { Instruction } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { Dominators } from "../../support/graph.js";
import { PostDominators } from "../../support/post-dominators.js";
import type { Target } from "../../target/target.js";
import { sum } from "../similar/estimate.js";
import { commonBytes, type Fingerprint, fingerprintOf, nearestPairs } from "../similar/fingerprint.js";
import { marginBytes } from "../similar/margin.js";
import { Matcher } from "../similar/matcher.js";
import type { Fusion } from "./fusion.js";
import type { Strategy, Survey } from "./strategies.js";

/** Nested branches share their blocks, so without a limit the search would be quadratic. */
const MAX_SIDE_ENTRIES = 400;
const LEAST_COMMON_BYTES = 10;
const MAX_ARM_DISSIMILARITY = 0.5;
/** Telling two cases apart again. */
const SWITCH_BYTES = 4;

/** The rival fusions of two arms, one for each strategy that promises a saving, the most promising first. */
export interface Candidate {
  readonly fusions: readonly Fusion[];
  readonly savedBytes: number;
  readonly entryCount: number;
}

export class Candidates implements Survey {
  readonly matcher: Matcher;
  private readonly dominators: Dominators<Block>;
  private readonly order: Block[];
  private readonly positions: Int32Array;
  private readonly fingerprints = new Map<Block, Fingerprint>();
  private knownPostDominators: PostDominators<Block> | null = null;

  constructor(
    private readonly subject: IrFunction,
    private readonly target: Target,
    private readonly strategies: readonly Strategy[],
    private readonly leastSavedBytes: number,
  ) {
    this.matcher = new Matcher(target, () => false);
    this.dominators = new Dominators(subject.blocks);
    this.order = this.dominators.treeOrder();
    this.positions = new Int32Array(subject.blocks.length);
    for (const [position, block] of this.order.entries()) this.positions[block.index] = position;
  }

  get postDominators(): PostDominators<Block> {
    this.knownPostDominators ??= new PostDominators(this.subject.blocks);
    return this.knownPostDominators;
  }

  fingerprint(block: Block): Fingerprint {
    const print = this.fingerprints.get(block) ?? fingerprintOf(this.matcher.entriesOf(block));
    this.fingerprints.set(block, print);
    return print;
  }

  all(): Candidate[] {
    return this.order.flatMap((block) => {
      const { terminator } = block;
      if (terminator.op !== "switch" && terminator.op !== "br") return [];
      const arms = distinctSuccessors(block).filter((arm) => this.isArm(arm, block));
      const sides = arms.length < 2 ? [] : arms.map((arm) => this.sideOf(arm)).filter((side) => this.isSizeable(side));
      if (sides.length < 2) return [];
      const prints = sides.map((side) => fingerprintOf(side.flatMap((each) => this.matcher.entriesOf(each))));
      if (terminator.op === "br") {
        return commonBytes(prints[0], prints[1]) > LEAST_COMMON_BYTES + this.leastSavedBytes
          ? this.consider(terminator, sides, 0)
          : [];
      }
      const hasOneCase = ([arm]: readonly Block[]): boolean =>
        terminator.targets.indexOf(arm) > 0 && terminator.targets.indexOf(arm) === terminator.targets.lastIndexOf(arm);
      return nearestPairs(prints, 1, MAX_ARM_DISSIMILARITY).flatMap(({ first, second }) => {
        const both = hasOneCase(sides[first]) ? [sides[first], sides[second]] : [sides[second], sides[first]];
        return hasOneCase(both[0]) ? this.consider(terminator, both, SWITCH_BYTES) : [];
      });
    });
  }

  private isSizeable(side: readonly Block[]): boolean {
    const bytes = sum(side, (block) => sum(this.matcher.entriesOf(block), (entry) => entry.bytes));
    return side.length > 0 && bytes > LEAST_COMMON_BYTES + this.leastSavedBytes;
  }

  /** Whether the edge to it is the only way in. */
  private isArm(arm: Block, head: Block): boolean {
    const { dominators } = this;
    return (
      dominators.parent(arm) === head &&
      arm.predecessors.every((from) => from === head || dominators.dominates(arm, from))
    );
  }

  /** The blocks that it dominates; none if they are too many. */
  private sideOf(arm: Block): Block[] {
    const { order, dominators } = this;
    const start = this.positions[arm.index];
    let end = start;
    for (let count = 0; end < order.length && dominators.dominates(arm, order[end]); end++) {
      count += this.matcher.entriesOf(order[end]).length;
      if (count > MAX_SIDE_ENTRIES) return [];
    }
    return order.slice(start, end);
  }

  private consider(terminator: Instruction, sides: readonly Block[][], extraBytes: number): Candidate[] {
    const { matcher, dominators } = this;
    const [first, second] = sides;
    matcher.isInside = (value) =>
      value.kind === "instruction" && sides.some(([arm]) => dominators.dominates(arm, value.block));
    const rivals = this.strategies
      .map((strategy) => strategy(first, second, this))
      .filter((pairs, at, [earlier]) => pairs.length > 0 && (at === 0 || !areEqual(pairs.flat(), earlier.flat())))
      .map((pairs) => ({ terminator, sides, pairs, marginBytes: marginBytes(pairs, this.target) }))
      .map((fusion) => ({ fusion, savedBytes: matcher.savedBytes(fusion.pairs) - extraBytes - fusion.marginBytes }))
      .filter(({ savedBytes }) => savedBytes > this.leastSavedBytes)
      .sort((a, b) => b.savedBytes - a.savedBytes);
    if (rivals.length === 0) return [];
    const entryCount = sum(sides.flat(), (block) => matcher.entriesOf(block).length);
    return [
      {
        fusions: rivals.map(({ fusion }) => fusion),
        savedBytes: rivals[0].savedBytes,
        entryCount,
      },
    ];
  }
}

function areEqual<T>(first: readonly T[], second: readonly T[]): boolean {
  return first.length === second.length && first.every((item, at) => item === second[at]);
}
