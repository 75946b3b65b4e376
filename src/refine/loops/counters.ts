/** The counters of a loop in legal IR, the values that are linear in them, and the test that ends the loop. */
import type { Block } from "../../ir/block.js";
import { Flag, type Instruction, type IntegerPredicate, type Value } from "../../ir/instruction.js";
import { invertInteger, isSigned, Order, ordersOf, swapPredicate } from "../../ir/predicates.js";
import type { Dominators } from "../../support/graph.js";
import type { Loop, Loops } from "../../support/loops.js";

const MAX_LINEAR_VALUES = 48;

/** A loop with one latch. */
export class LoopView {
  readonly header: Block;
  readonly latch: Block;

  constructor(
    readonly loop: Loop<Block>,
    readonly loops: Loops<Block>,
    readonly dominators: Dominators<Block>,
  ) {
    this.header = loop.header;
    [this.latch] = loop.latches;
  }

  holds(value: Value): boolean {
    return value.kind === "instruction" && this.loops.contains(this.loop, value.block);
  }

  runsOnceEachTrip(block: Block): boolean {
    return this.loops.loopOf(block) === this.loop && this.dominators.dominates(block, this.latch);
  }
}

export interface Counter {
  readonly phi: Instruction;
  readonly next: Instruction;
  readonly start: Value;
  readonly step: number;
}

/** A multiple of something that the loop does not change. */
export interface Term {
  readonly value: Value;
  readonly factor: number;
}

/** `scale * counter + terms + offset`, modulo 2^32. */
export interface Linear {
  readonly scale: number;
  readonly terms: readonly Term[];
  readonly offset: number;
}

/** The loop goes on while `counter + offset predicate bound`. */
export interface ExitTest {
  readonly compare: Instruction;
  readonly predicate: IntegerPredicate;
  readonly offset: number;
  readonly bound: Value;
  /** Whether the branch goes on with the loop when its condition is true. */
  readonly staysIfTrue: boolean;
  /** How many times the test lets the loop go on, if that is a constant. */
  readonly passes: number | null;
}

export function findCounters({ header, latch }: LoopView): Counter[] {
  return header.phis().flatMap((phi) => {
    const next = phi.incoming(latch);
    const [start, ...others] = phi.operands.filter((_, at) => phi.targets[at] !== latch);
    if (next.kind !== "instruction" || next.op !== "add" || others.some((other) => other !== start)) return [];
    const [source, step] = next.operands;
    return source === phi && step.kind === "integer" && step.word !== 0 ? [{ phi, next, start, step: step.word }] : [];
  });
}

function scaled({ scale, terms, offset }: Linear, by: number): Linear {
  const scaledTerms = terms.map(({ value, factor }) => ({ value, factor: Math.imul(factor, by) }));
  return { scale: Math.imul(scale, by), terms: scaledTerms, offset: Math.imul(offset, by) };
}

function plus(linear: Linear, value: Value, factor: number): Linear {
  if (value.kind === "integer") return { ...linear, offset: (linear.offset + factor * value.word) | 0 };
  return { ...linear, terms: [...linear.terms, { value, factor }] };
}

function linearUse(user: Instruction, source: Instruction, linear: Linear, view: LoopView): Linear | null {
  const { op, operands } = user;
  if (operands.length !== 2 || !view.holds(user)) return null;
  const isLeft = operands[0] === source;
  const other = operands[isLeft ? 1 : 0];
  if (view.holds(other)) return null;
  if (op === "add" || (op === "or" && user.flags & Flag.disjoint)) return plus(linear, other, 1);
  if (op === "sub") return isLeft ? plus(linear, other, -1) : plus(scaled(linear, -1), other, 1);
  if (other.kind !== "integer" || !isLeft) return null;
  if (op === "shl") return other.word >>> 0 < 16 ? scaled(linear, 1 << other.word) : null;
  return op === "mul" ? scaled(linear, other.word) : null;
}

/** The counter and what the loop computes from it by steps that keep it linear; each comes after its source. */
export function linearValues({ phi }: Counter, view: LoopView): Map<Instruction, Linear> {
  const values = new Map<Instruction, Linear>([[phi, { scale: 1, terms: [], offset: 0 }]]);
  for (const [source, linear] of values) {
    for (const user of source.users) {
      const derived = values.size < MAX_LINEAR_VALUES ? linearUse(user, source, linear, view) : null;
      if (derived !== null) values.set(user, derived);
    }
  }
  return values;
}

/** Null if the count is huge, or the counter would wrap first. */
function countPasses(first: number, step: number, predicate: IntegerPredicate, bound: number): number | null {
  const read = (word: number): number => (isSigned(predicate) ? word | 0 : word >>> 0);
  let passes = ((bound - first) | 0) / step;
  if (predicate !== "ne") {
    const orders = ordersOf(predicate);
    if ((orders & ~Order.equal) !== (step > 0 ? Order.less : Order.greater)) return null;
    const gap = (read(bound) - read(first)) / step;
    passes = orders & Order.equal ? Math.floor(gap) + 1 : Math.ceil(gap);
    if (read(first + passes * step) !== read(first) + passes * step) return null;
  }
  return Number.isInteger(passes) && passes > 0 && passes < 2 ** 24 ? passes : null;
}

function asExitTest(
  compare: Instruction,
  value: Instruction,
  offset: number,
  counter: Counter,
  view: LoopView,
): ExitTest | null {
  const [branch] = compare.users;
  if (compare.op !== "icmp" || compare.users.length !== 1 || branch.op !== "br") return null;
  const [staysIfTrue, staysIfFalse] = branch.targets.map((target) => view.loops.contains(view.loop, target));
  const isLeft = compare.operands[0] === value;
  const bound = compare.operands[isLeft ? 1 : 0];
  if (staysIfTrue === staysIfFalse || view.holds(bound) || !view.runsOnceEachTrip(branch.block)) return null;
  const written = compare.predicate as IntegerPredicate;
  const facing = isLeft ? written : swapPredicate(written);
  const predicate = staysIfTrue ? facing : invertInteger(facing);
  const { start, step } = counter;
  const isConstant = start.kind === "integer" && bound.kind === "integer";
  const passes = isConstant ? countPasses((start.word + offset) | 0, step, predicate, bound.word) : null;
  return { compare, predicate, offset, bound, staysIfTrue, passes };
}

export function findExitTest(
  counter: Counter,
  values: ReadonlyMap<Instruction, Linear>,
  view: LoopView,
): ExitTest | null {
  for (const [value, { scale, terms, offset }] of values) {
    for (const user of scale === 1 && terms.length === 0 ? value.users : []) {
      const test = asExitTest(user, value, offset, counter, view);
      if (test !== null) return test;
    }
  }
  return null;
}
