/**
 * Chooses the shortest way to dispatch one switch. Cases are joined into runs, the runs are cut into segments by
 * dynamic programming (a run alone, bit tests or a jump table), and the segments are tested one after another. The
 * value is moved down as the tests go, wherever that keeps the immediates narrow.
 */
import type { Block } from "../ir/block.js";
import { Feature, has, type Target } from "../target/target.js";
import { addBytes, compareBytes, constantBytes } from "./costs.js";

/** Each step acts on the value as the steps before it left it. A list of steps ends in a jump or a table. */
export type Step =
  | { readonly kind: "subtract"; readonly amount: number }
  /** Right. A plain shift will do if the bits that fall off are known to be zero. */
  | { readonly kind: "rotate"; readonly amount: number; readonly isShift: boolean }
  | { readonly kind: "equal"; readonly value: number; readonly target: Block }
  /** Taken if `mask << value` is negative. */
  | { readonly kind: "bits"; readonly mask: number; readonly target: Block }
  /** Values up to `limit`, unsigned, go on with `inner`. */
  | { readonly kind: "within"; readonly limit: number; readonly inner: readonly Step[] }
  | { readonly kind: "table"; readonly targets: readonly Block[] }
  | { readonly kind: "jump"; readonly target: Block };

/** Consecutive values with one destination. They count modulo 2^32, and rise from each run to the next. */
export interface Run {
  readonly low: number;
  high: number;
  readonly target: Block;
}

export interface Dispatch {
  /** Not empty. */
  readonly runs: readonly Run[];
  /** Where other values go; null if there are none. */
  readonly otherwise: Block | null;
}

export interface Rules {
  readonly target: Target;
  /** Besides its entries and range check; infinite where tables are not allowed. */
  readonly tableBytes: number;
  /** Longer chains of tests are halved first. */
  readonly longestChain: number;
  /** Whether the value is needed after the switch, so that the first subtraction cannot overwrite it. */
  readonly keepsValue: boolean;
}

interface Segment {
  readonly kind: "run" | "bits" | "table";
  readonly runs: readonly Run[];
  readonly low: number;
  readonly high: number;
}

const BRANCH_BYTES = 2;
const TEST_BYTES = 4;
const BIT_TEST_BYTES = 10;
const MAX_BIT_TESTS = 3;
const WORD_VALUES = 2 ** 32;

export function stepsBytes(steps: readonly Step[], rules: Rules): number {
  const { target } = rules;
  let bytes = 0;
  for (const [position, step] of steps.entries()) {
    const before = steps[position - 1]?.kind;
    if (step.kind === "subtract") bytes += addBytes(target, step.amount, rules.keepsValue && position === 0);
    else if (step.kind === "rotate") bytes += step.isShift ? 2 : 4;
    else if (step.kind === "bits") bytes += constantBytes(target, step.mask) + TEST_BYTES;
    else if (step.kind === "table") bytes += rules.tableBytes + step.targets.length + (step.targets.length & 1);
    else if (step.kind === "within") {
      bytes += compareBytes(target, step.limit) + BRANCH_BYTES + stepsBytes(step.inner, rules);
    } else if (step.kind === "equal") {
      const needsNoCompare = before === "subtract" || before === "rotate" || has(target, Feature.baseline);
      bytes += BRANCH_BYTES + (step.value === 0 && needsNoCompare ? 0 : compareBytes(target, step.value));
    }
  }
  return bytes;
}

/** What it takes, beyond a narrow compare, to get from the run before to this one. */
function reachBytes(runs: readonly Run[], position: number, target: Target): number {
  const { low } = runs[position];
  const direct = compareBytes(target, low);
  return (position === 0 ? direct : Math.min(direct, addBytes(target, low - runs[position - 1].low))) - 2;
}

function runBytes(runs: readonly Run[], position: number): number {
  const { low, high } = runs[position];
  return low === high || low === (position === 0 ? 0 : runs[position - 1].high + 1) ? TEST_BYTES : TEST_BYTES + 2;
}

function cutIntoSegments({ runs, otherwise }: Dispatch, rules: Rules): Segment[] {
  const best = [0];
  const cuts: [Segment["kind"], number][] = [];
  let tableStart = 0;
  let tableBaseBytes = Number.POSITIVE_INFINITY;
  for (let last = 0; last < runs.length; last++) {
    const { low, high } = runs[last];
    const enterBytes = (first: number): number => best[first] + reachBytes(runs, first, rules.target);
    const checkBytes = otherwise === null && last === runs.length - 1 ? 0 : TEST_BYTES;
    const offer = (kind: Segment["kind"], first: number, bytes: number): void => {
      if (bytes >= (best[last + 1] ?? Number.POSITIVE_INFINITY)) return;
      best[last + 1] = bytes;
      cuts[last] = [kind, first];
    };
    offer("run", last, checkBytes === 0 ? best[last] : enterBytes(last) + runBytes(runs, last));
    // A table costs a byte for each value that it spans, so its best start does not depend on its end.
    offer("table", tableStart, tableBaseBytes + high + 1 + rules.tableBytes + checkBytes);
    const baseBytes = enterBytes(last) + Math.min(2, low >>> 0) - low;
    if (baseBytes < tableBaseBytes) [tableStart, tableBaseBytes] = [last, baseBytes];
    const counts = new Map<Block, number>();
    for (let first = last; first >= 0 && high - runs[first].low < 32 && counts.size <= MAX_BIT_TESTS; first--) {
      const run = runs[first];
      counts.set(run.target, (counts.get(run.target) ?? 0) + run.high - run.low + 1);
      let bytes = enterBytes(first) + checkBytes + (run.low >= 0 && high < 32 ? 0 : 2);
      for (const count of counts.values()) bytes += Math.min(BIT_TEST_BYTES, count * TEST_BYTES);
      if (first < last) offer("bits", first, bytes);
    }
  }
  const segments: Segment[] = [];
  for (let last = runs.length - 1; last >= 0; last = cuts[last][1] - 1) {
    const [kind, first] = cuts[last];
    segments.push({ kind, runs: runs.slice(first, last + 1), low: runs[first].low, high: runs[last].high });
  }
  return segments.reverse();
}

/** Writes the steps for segments in order, tracking what has been subtracted and what has been ruled out. */
class Chain {
  readonly steps: Step[] = [];

  constructor(
    private readonly rules: Rules,
    private readonly otherwise: Block | null,
    /** The sum of the subtractions so far. */
    private bias = 0,
    /** The value, as it is now, is at least this. */
    private floor = 0,
  ) {}

  add(segments: readonly Segment[]): readonly Step[] {
    if (segments.length > this.rules.longestChain) return this.halve(segments);
    const end = segments[segments.length - 1].high;
    for (const [position, segment] of segments.entries()) {
      const next = segments[position + 1];
      const isCertain = this.otherwise === null && next === undefined;
      if (segment.kind === "run" && isCertain) this.steps.push({ kind: "jump", target: segment.runs[0].target });
      else if (segment.low === segment.high) this.addEqual(segment.runs[0], next);
      else {
        if (this.needsSubtraction(segment, end)) this.subtractUpTo(segment.low);
        if (isCertain) this.steps.push(...this.inside(segment));
        else this.addWithin(segment.high, this.inside(segment));
      }
    }
    if (this.otherwise !== null) this.steps.push({ kind: "jump", target: this.otherwise });
    return this.steps;
  }

  private halve(segments: readonly Segment[]): readonly Step[] {
    const lower = segments.slice(0, segments.length >> 1);
    if (this.wraps(segments[0].low, segments[segments.length - 1].high)) this.subtractUpTo(segments[0].low);
    this.addWithin(
      lower[lower.length - 1].high,
      new Chain(this.rules, this.otherwise, this.bias, this.floor).add(lower),
    );
    return this.add(segments.slice(lower.length));
  }

  private now(original: number): number {
    return (original - this.bias) >>> 0;
  }

  private wraps(low: number, high: number): boolean {
    return this.now(low) + (high - low) >= WORD_VALUES;
  }

  private subtractUpTo(low: number): void {
    this.steps.push({ kind: "subtract", amount: this.now(low) | 0 });
    this.bias = low;
    this.floor = 0;
  }

  private addWithin(high: number, inner: readonly Step[]): void {
    this.steps.push({ kind: "within", limit: this.now(high), inner });
    this.floor = this.now(high) + 1;
  }

  private addEqual({ low, target: destination }: Run, next: Segment | undefined): void {
    const { target, keepsValue } = this.rules;
    const onwardBytes = (from: number): number => (next === undefined ? 0 : compareBytes(target, next.low - from));
    const subtractedBytes = addBytes(target, this.now(low), keepsValue && this.bias === 0) + onwardBytes(low);
    if (this.now(low) !== 0 && subtractedBytes < compareBytes(target, this.now(low)) + onwardBytes(this.bias)) {
      this.subtractUpTo(low);
    }
    this.steps.push({ kind: "equal", value: this.now(low) | 0, target: destination });
    if (this.now(low) === this.floor) this.floor++;
  }

  private needsSubtraction({ kind, low, high }: Segment, end: number): boolean {
    if (this.now(low) === 0) return false;
    if (this.wraps(low, end)) return true;
    if (kind === "bits") return this.now(high) >= 32;
    const { target, keepsValue } = this.rules;
    const subtractBytes = addBytes(target, this.now(low), keepsValue && this.bias === 0);
    if (kind === "table") return this.now(low) > subtractBytes;
    if (this.otherwise !== null && this.now(low) !== this.floor) return true;
    return subtractBytes + compareBytes(target, high - low) <= compareBytes(target, this.now(high));
  }

  /** The steps for values that are known to be no higher than the segment's last. */
  private inside({ kind, runs, high }: Segment): Step[] {
    if (kind === "run") return [{ kind: "jump", target: runs[0].target }];
    if (kind === "bits") return this.bitTests(runs);
    const targets: Block[] = new Array(this.now(high) + 1).fill(this.otherwise ?? runs[0].target);
    for (const run of runs) targets.fill(run.target, this.now(run.low), this.now(run.high) + 1);
    return [{ kind: "table", targets }];
  }

  private bitTests(runs: readonly Run[]): Step[] {
    const values = new Map<Block, number[]>();
    for (const { low, high, target } of runs) {
      const list = values.get(target) ?? [];
      for (let value = low; value <= high; value++) list.push(this.now(value));
      values.set(target, list);
    }
    const groups = [...values].sort(([, first], [, second]) => first.length - second.length);
    const rest = this.otherwise ?? groups[groups.length - 1][0];
    const steps = groups.flatMap(([target, list]): Step[] => {
      if (target === rest) return [];
      if (list.length * TEST_BYTES < BIT_TEST_BYTES) return list.map((value) => ({ kind: "equal", value, target }));
      return [{ kind: "bits", mask: list.reduce((mask, value) => mask | (1 << (31 - value)), 0), target }];
    });
    return [...steps, { kind: "jump", target: rest }];
  }
}

export function planDispatch(dispatch: Dispatch, rules: Rules): readonly Step[] {
  return new Chain(rules, dispatch.otherwise).add(cutIntoSegments(dispatch, rules));
}
