/**
 * Uses what the dominating branches have established: it settles compares, and drops masks and extensions that a range
 * check has made idle. Needs legal IR; simplify.ts tidies up after it.
 *
 *     br (icmp ult %x, 10), %digit, %other         br (icmp ult %x, 10), %digit, %other
 *   digit:                                  =>   digit:
 *     %b = and %x, 255                             use %x
 *     use %b
 */
import type { Block } from "../ir/block.js";
import { type Instruction, type IntegerPredicate, isLocal, type Local, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { impliedBy, invertInteger, swapPredicate } from "../ir/predicates.js";
import { i1 } from "../ir/types.js";
import { booleanConstant } from "../opt/fold.js";
import { lowMask } from "../support/bits.js";
import { Dominators } from "../support/graph.js";
import { KnownBits } from "./known-bits.js";
import { constrain, decide, intersect, type Range, rangeOfBits, shiftRange } from "./ranges.js";
import { constantOf, sourceOf } from "./words/rewriter.js";

/** `value predicate other` holds in the blocks that `scope` dominates. */
interface Fact {
  readonly scope: Block;
  readonly predicate: IntegerPredicate;
  readonly other: Value;
  /** Of the value, given this fact and the older ones. */
  readonly range: Range;
  readonly older: Fact | null;
}

/** How many of a value's facts, and how many levels of `and` and `or` in a condition, are looked at. */
const MAX_STEPS = 4;

class Facts {
  /** The newest for each value, by id. Those out of scope are dropped when met. */
  private readonly newest: (Fact | null)[];
  private readonly known: KnownBits;
  block: Block;

  constructor(
    subject: IrFunction,
    private readonly dominators: Dominators<Block>,
  ) {
    this.newest = new Array(subject.valueCount).fill(null);
    this.known = new KnownBits(subject);
    this.block = subject.blocks[0];
  }

  /** Blocks must come in depth-first order of the dominator tree. */
  enter(block: Block): void {
    this.block = block;
    if (block.predecessors.length !== 1) return;
    const { op, operands, targets } = block.predecessors[0].terminator;
    if (op === "br" && targets.length === 2 && targets[0] !== targets[1]) {
      this.assume(operands[0], targets[0] === block, MAX_STEPS);
    }
  }

  /** Null if the branches say nothing about it. */
  rangeOf(value: Value): Range | null {
    const own = this.factsOf(value)?.range ?? null;
    const added = constantOf(value, "add");
    const source = added === null ? null : this.factsOf(sourceOf(value));
    if (added === null || source === null) return own;
    const shifted = shiftRange(source.range, added);
    return own === null ? shifted : intersect(own, shifted);
  }

  outcomeOf({ predicate, operands: [left, right] }: Instruction): boolean | null {
    const test = predicate as IntegerPredicate;
    let fact = this.factsOf(left);
    for (let step = 0; fact !== null && step < MAX_STEPS; step++, fact = fact.older) {
      const outcome = fact.other === right ? impliedBy(fact.predicate, test) : null;
      if (outcome !== null) return outcome;
    }
    if (this.rangeOf(left) === null && this.rangeOf(right) === null) return null;
    return decide(test, this.boundsOf(left), this.boundsOf(right));
  }

  private boundsOf(value: Value): Range {
    return this.rangeOf(value) ?? rangeOfBits(value, this.known);
  }

  private factsOf(value: Value): Fact | null {
    if (!isLocal(value)) return null;
    let fact = this.newest[value.id];
    while (fact !== null && !this.dominators.dominates(fact.scope, this.block)) fact = fact.older;
    this.newest[value.id] = fact;
    return fact;
  }

  private assume(condition: Value, isTrue: boolean, stepsLeft: number): void {
    if (condition.kind !== "instruction" || stepsLeft === 0) return;
    const { op, operands } = condition;
    if (op === (isTrue ? "and" : "or")) for (const part of operands) this.assume(part, isTrue, stepsLeft - 1);
    if (op !== "icmp") return;
    const test = condition.predicate as IntegerPredicate;
    const predicate = isTrue ? test : invertInteger(test);
    const [left, right] = operands;
    if (isLocal(left)) this.add(left, predicate, right);
    if (isLocal(right)) this.add(right, swapPredicate(predicate), left);
  }

  private add(value: Local, predicate: IntegerPredicate, other: Value): void {
    if (other.kind === "undef") return;
    const range = constrain(this.boundsOf(value), predicate, this.boundsOf(other));
    this.newest[value.id] = { scope: this.block, predicate, other, range, older: this.factsOf(value) };
    const added = constantOf(value, "add");
    const source = added === null ? null : sourceOf(value);
    if (added === null || source === null || !isLocal(source)) return;
    const sourceRange = intersect(this.boundsOf(source), shiftRange(range, -added));
    const older = this.factsOf(source);
    this.newest[source.id] = { scope: this.block, predicate: "eq", other: source, range: sourceRange, older };
  }
}

function simplerValue(instruction: Instruction, facts: Facts): Value | null {
  const { op, operands } = instruction;
  if (op === "icmp") {
    const outcome = facts.outcomeOf(instruction);
    return outcome === null ? null : booleanConstant(outcome);
  }
  if ((op !== "and" && op !== "ashr") || instruction.type === i1 || operands[1].kind !== "integer") return null;
  const { word } = operands[1];
  if (op === "and") {
    const range = facts.rangeOf(operands[0]);
    return range !== null && (lowMask(32 - Math.clz32(range.maximum)) & ~word) === 0 ? operands[0] : null;
  }
  const range = constantOf(operands[0], "shl") === word ? facts.rangeOf(sourceOf(operands[0])) : null;
  const limit = 2 ** (31 - word);
  return range !== null && range.signedMinimum >= -limit && range.signedMaximum < limit ? sourceOf(operands[0]) : null;
}

export function useBranchFacts(subject: IrFunction): boolean {
  if (subject.blocks.length === 1) return false;
  const dominators = new Dominators(subject.blocks);
  const facts = new Facts(subject, dominators);
  let changed = false;
  for (const block of dominators.treeOrder()) {
    facts.enter(block);
    for (let at = block.first; at !== null; ) {
      const { next } = at;
      const simpler = simplerValue(at, facts);
      if (simpler !== null) {
        at.replaceWith(simpler);
        changed = true;
      }
      at = next;
    }
  }
  return changed;
}
