/** What the branches just taken say about a test at the start of a block, for one way into it. */
import type { Block } from "../ir/block.js";
import { valueOnEdge } from "../ir/edit.js";
import type { Instruction, IntegerPredicate, Value } from "../ir/instruction.js";
import { holdsForWords, impliedBy, invertInteger, isEquality, swapPredicate } from "../ir/predicates.js";
import { destinationFor } from "../opt/simplify-cfg.js";

/** How many blocks up a straight line the search goes. */
const MAX_STEPS = 4;

interface Comparison {
  readonly predicate: IntegerPredicate;
  readonly left: Value;
  readonly right: Value;
}

/** The answer of `x asked limit` for every x with `x known bound`, if it is the same for all. */
function impliedForConstants(known: IntegerPredicate, bound: number, asked: IntegerPredicate, limit: number) {
  let answer: boolean | null = null;
  // Both tests are constant between these points.
  for (const edge of [bound, limit, 0, 0x80000000]) {
    for (let sample = edge - 1; sample <= edge + 1; sample++) {
      if (!holdsForWords(known, sample | 0, bound)) continue;
      const here = holdsForWords(asked, sample | 0, limit);
      if (here !== (answer ?? here)) return null;
      answer = here;
    }
  }
  return answer;
}

function implied(fact: Instruction, isTrue: boolean, { predicate, left, right }: Comparison): boolean | null {
  const known = isTrue ? (fact.predicate as IntegerPredicate) : invertInteger(fact.predicate as IntegerPredicate);
  const [first, second] = fact.operands;
  if (first === right && second === left) return impliedBy(swapPredicate(known), predicate);
  if (first !== left) return null;
  if (second === right) return impliedBy(known, predicate);
  if (second.kind !== "integer" || right.kind !== "integer") return null;
  return impliedForConstants(known, second.word, predicate, right.word);
}

function isNeverNull(value: Value): boolean {
  if (value.kind === "instruction") return value.op === "alloca";
  // Code and named sections, such as a vector table, can lie at address 0.
  if (value.kind !== "address" || value.global.kind !== "variable") return false;
  return value.global.isLocal && value.global.section === null && value.offsetBytes === 0 && !value.global.isConstant;
}

function decide({ predicate, left, right }: Comparison): boolean | null {
  if (right.kind !== "integer") return null;
  if (left.kind === "integer") return holdsForWords(predicate, left.word, right.word);
  return right.word === 0 && isEquality(predicate) && isNeverNull(left) ? predicate === "ne" : null;
}

function truthOnEdge(condition: Value | null, comparison: Comparison | null, source: Block, block: Block) {
  let [from, to] = [source, block];
  for (let step = 0; step < MAX_STEPS; step++) {
    const { op, operands, targets } = from.terminator;
    const [fact] = operands;
    if (op === "br" && targets.length === 2 && targets[0] !== targets[1]) {
      if (fact === condition) return targets[0] === to;
      const isCompare = comparison !== null && fact.kind === "instruction" && fact.op === "icmp";
      const answer = isCompare ? implied(fact, targets[0] === to, comparison) : null;
      if (answer !== null) return answer;
    }
    if (from.predecessors.length !== 1) break;
    [from, to] = [from.predecessors[0], from];
  }
  return null;
}

function isComputedIn(value: Value, block: Block): boolean {
  return value.kind === "instruction" && value.block === block && value.op !== "phi";
}

/** The compare that `condition` is, in terms of values that exist on the edge. */
function comparisonOnEdge(condition: Value, source: Block, block: Block, isFresh: boolean): Comparison | null {
  if (condition.kind !== "instruction" || condition.op !== "icmp") return null;
  const predicate = condition.predicate as IntegerPredicate;
  const [left, right] = condition.operands;
  if (!isFresh) return { predicate, left, right };
  if (isComputedIn(left, block) || isComputedIn(right, block)) return null;
  return { predicate, left: valueOnEdge(left, source, block), right: valueOnEdge(right, source, block) };
}

/** Where the br or switch that ends `block` goes when the block is entered from `source`, if that is certain. */
export function destinationFrom(source: Block, block: Block): Block | null {
  const { terminator } = block;
  const isFresh = isComputedIn(terminator.operands[0], block);
  const condition = valueOnEdge(terminator.operands[0], source, block);
  if (condition.kind === "integer" || terminator.op === "switch") return destinationFor(terminator, condition);
  const comparison = comparisonOnEdge(condition, source, block, isFresh);
  const truth =
    (comparison && decide(comparison)) ?? truthOnEdge(isFresh ? null : condition, comparison, source, block);
  return truth === null ? null : terminator.targets[truth ? 0 : 1];
}
