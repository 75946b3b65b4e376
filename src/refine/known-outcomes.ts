/**
 * Replaces a compare's value at a join by a phi of constants, where the branches on the way have settled it on every
 * edge. Needs legal IR. LLVM does the opposite, which makes 0 or 1 from the flags and holds it all the way down.
 *
 *     br %c, work, done                        br %c, work, done
 *     work: ...; br done              =>       work: ...; br done
 *     done: ret (zext %c)                      done: ret (phi [1, work], [0, entry])
 */
import type { Block } from "../ir/block.js";
import { wordConstant } from "../ir/constants.js";
import { insertPhi } from "../ir/edit.js";
import type { Instruction, IntegerPredicate, Value } from "../ir/instruction.js";
import { asNode } from "../ir/match.js";
import type { IrFunction } from "../ir/module.js";
import { impliedBy, invertInteger, swapPredicate } from "../ir/predicates.js";
import { eraseIfDead } from "../opt/dead-code.js";
import { Dominators } from "../support/graph.js";

/** How far up the dominator tree a deciding branch is looked for. */
const MAX_DEPTH = 24;

/** What taking this one edge says of the condition. */
function outcomeOfBranch(condition: Instruction, from: Block, to: Block): boolean | null {
  const { op, operands, targets } = from.terminator;
  if (op !== "br" || targets.length < 2 || targets[0] === targets[1]) return null;
  const isTaken = targets[0] === to;
  if (operands[0] === condition) return isTaken;
  const tested = asNode(operands[0], "icmp");
  if (tested === null || condition.op !== "icmp") return null;
  const predicate = tested.predicate as IntegerPredicate;
  const known = isTaken ? predicate : invertInteger(predicate);
  const asked = condition.predicate as IntegerPredicate;
  const [left, right] = condition.operands;
  if (tested.operands[0] === left && tested.operands[1] === right) return impliedBy(known, asked);
  return tested.operands[0] === right && tested.operands[1] === left ? impliedBy(swapPredicate(known), asked) : null;
}

function outcomeOnEdge(condition: Instruction, from: Block, to: Block, dominators: Dominators<Block>): boolean | null {
  let outcome = outcomeOfBranch(condition, from, to);
  let block: Block | null = from;
  for (let depth = 0; outcome === null && block !== null && depth < MAX_DEPTH; depth++) {
    if (block.predecessors.length === 1) outcome = outcomeOfBranch(condition, block.predecessors[0], block);
    block = dominators.parent(block);
  }
  return outcome;
}

/** The constants that the instruction gives for a true and a false condition, or null. */
function constantsOf({ op, operands }: Instruction): readonly Value[] | null {
  if (op === "zext" || op === "sext") return [wordConstant(op === "zext" ? 1 : -1), wordConstant(0)];
  return op === "select" && operands[1].kind === "integer" && operands[2].kind === "integer" ? operands.slice(1) : null;
}

function settle(instruction: Instruction, constants: readonly Value[], dominators: Dominators<Block>): boolean {
  const { block } = instruction;
  const [condition] = instruction.operands;
  if (condition.kind !== "instruction") return false;
  // What this block defines has a new value by now, of which the edges know nothing.
  const inputs = condition.op === "icmp" ? condition.operands : [condition];
  if (inputs.some((input) => input.kind === "instruction" && input.block === block)) return false;
  const values: Value[] = [];
  for (const from of block.predecessors) {
    const outcome = outcomeOnEdge(condition, from, block, dominators);
    if (outcome === null) return false;
    values.push(constants[outcome ? 0 : 1]);
  }
  instruction.replaceWith(values.length === 1 ? values[0] : insertPhi(block, values, block.predecessors));
  eraseIfDead(condition);
  return true;
}

export function useKnownOutcomes(subject: IrFunction): boolean {
  let dominators: Dominators<Block> | null = null;
  let changed = false;
  for (const block of subject.blocks) {
    for (let at = block.predecessors.length === 0 ? null : block.first; at !== null; ) {
      const { next } = at;
      const constants = constantsOf(at);
      if (constants !== null) {
        dominators ??= new Dominators(subject.blocks);
        if (settle(at, constants, dominators)) changed = true;
      }
      at = next;
    }
  }
  return changed;
}
