/** Finds the branches and switches of a function whose arms look alike. */
import type { Block } from "../../ir/block.js";
import { distinctSuccessors } from "../../ir/edit.js";
import type { Instruction } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { Dominators } from "../../support/graph.js";
import { PostDominators } from "../../support/post-dominators.js";
import { int32s } from "../../support/slab.js";
import { mayEndWithFpuOff, runsOnFpu, touchesFloats } from "../float-unit.js";
import type { PassContext } from "../pass.js";
import { instructionsOf, sum } from "../similar/estimate.js";
import { commonBytes, type Fingerprint, fingerprintOf, nearestPairs } from "../similar/fingerprint.js";
import { marginBytes } from "../similar/margin.js";
import { Matcher, type Pair } from "../similar/matcher.js";
import type { Fusion } from "./fusion.js";
import type { Strategy, Survey } from "./strategies.js";

/** Nested branches share their blocks, so without a limit the search would be quadratic. */
const MAX_SIDE_ENTRIES = 400;
const LEAST_COMMON_BYTES = 10;
const MAX_ARM_DISSIMILARITY = 0.5;
/** Fitted to compiled fusions: the share of the matcher's estimate that comes true. */
const TRUE_SHARE = 0.55;
/** The condition and the shared values must outlive what is not paired. */
const UNPAIRED_BYTES = 0.05;
/** In the FPU, moves are wide and a compare takes two instructions. */
const FLOAT_PAIR_BYTES = 2.5;
/** A second strategy that promises less than this share of the first is not worth compiling. */
const RIVAL_SHARE = 0.8;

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
    private readonly context: PassContext,
    private readonly strategies: readonly Strategy[],
    private readonly leastSavedBytes: number,
  ) {
    this.matcher = new Matcher(context.target, () => false);
    this.dominators = new Dominators(subject.blocks);
    this.order = this.dominators.treeOrder();
    this.positions = int32s(subject.blocks.length);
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

  /** Among the branches and switches that pass `isOpen`. */
  find(isOpen: (terminator: Instruction) => boolean): Candidate[] {
    return this.order.flatMap((block) => {
      const { terminator } = block;
      if ((terminator.op !== "switch" && terminator.op !== "br") || !isOpen(terminator)) return [];
      const arms = distinctSuccessors(block).filter((arm) => this.isArm(arm, block));
      const sides = arms.length < 2 ? [] : arms.map((arm) => this.sideOf(arm)).filter((side) => this.isSizeable(side));
      if (sides.length < 2) return [];
      const prints = sides.map((side) => fingerprintOf(side.flatMap((each) => this.matcher.entriesOf(each))));
      if (terminator.op === "br") {
        return commonBytes(prints[0], prints[1]) > LEAST_COMMON_BYTES + this.leastSavedBytes
          ? this.consider(terminator, sides)
          : [];
      }
      const hasOneCase = ([arm]: readonly Block[]): boolean =>
        terminator.targets.indexOf(arm) > 0 && terminator.targets.indexOf(arm) === terminator.targets.lastIndexOf(arm);
      return nearestPairs(prints, 1, MAX_ARM_DISSIMILARITY).flatMap(({ first, second }) => {
        const both = hasOneCase(sides[first]) ? [sides[first], sides[second]] : [sides[second], sides[first]];
        return hasOneCase(both[0]) ? this.consider(terminator, both) : [];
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

  private consider(terminator: Instruction, sides: readonly Block[][]): Candidate[] {
    const { matcher, dominators } = this;
    const [first, second] = sides;
    const usesFloats = (blocks: Block[]): boolean => instructionsOf({ blocks }).some(touchesFloats);
    if (mayEndWithFpuOff(terminator.block, this.context.target) && usesFloats(first) !== usesFloats(second)) return [];
    matcher.isInside = (value) =>
      value.kind === "instruction" && sides.some(([arm]) => dominators.dominates(arm, value.block));
    const entryCount = sum(sides.flat(), (block) => matcher.entriesOf(block).length);
    // Extraction is over, so only the outliner can still share a run.
    const mayShareRuns = this.context.isEnabled("outline");
    const rivals = this.strategies
      .map((strategy) => strategy(first, second, this))
      .filter((pairs, at, [earlier]) => pairs.length > 0 && (at === 0 || !areEqual(pairs.flat(), earlier.flat())))
      .map((pairs) => ({
        terminator,
        sides,
        pairs,
        marginBytes: marginBytes(pairs, this.context.target, mayShareRuns),
      }))
      .map((fusion) => ({ fusion, savedBytes: this.expectedBytes(fusion, entryCount) }))
      .filter(({ savedBytes }) => savedBytes > this.leastSavedBytes)
      .sort((a, b) => b.savedBytes - a.savedBytes);
    if (rivals.length === 0) return [];
    const [{ savedBytes }] = rivals;
    const share = this.context.effort === "max" ? Number.NEGATIVE_INFINITY : RIVAL_SHARE * savedBytes;
    const fusions = rivals.filter((rival, at) => at === 0 || rival.savedBytes >= share).map(({ fusion }) => fusion);
    return [{ fusions, savedBytes, entryCount }];
  }

  private expectedBytes({ pairs, marginBytes }: Fusion, entryCount: number): number {
    const { matcher } = this;
    const newBytes = matcher.savedBytes(pairs) - Math.max(0, matcher.savedBytes(commonTails(pairs)));
    const floatCount = pairs.filter(([own]) => runsOnFpu(own, this.context.target)).length;
    const lostBytes = UNPAIRED_BYTES * (entryCount - 2 * pairs.length) + FLOAT_PAIR_BYTES * floatCount;
    return TRUE_SHARE * (newBytes - marginBytes) - lostBytes;
  }
}

/** The pairs that end two blocks with one destination. Later passes make those one without any fusion. */
function commonTails(pairs: readonly Pair[]): Pair[] {
  const tails = new Map<Instruction | null, Instruction>();
  for (const [own, other] of pairs.toReversed()) {
    const meet = own.next === null && own.targets.length < 2 && own.targets[0] === other.targets[0];
    if (meet || tails.get(own.next) === other.next) tails.set(own, other);
  }
  return pairs.filter(([own]) => tails.has(own));
}

function areEqual<T>(first: readonly T[], second: readonly T[]): boolean {
  return first.length === second.length && first.every((item, at) => item === second[at]);
}
