/**
 * Two ways in which a compare spares another instruction. Both undo canonical forms, so they run after the last
 * simplification. Needs legal IR.
 *
 * A phi takes the tested value in place of the constant that it has just been found equal to, and may share its register:
 *
 *     br (%p == 0), exit, more;   exit: phi [0, here], ...     =>     exit: phi [%p, here], ...
 *
 * A subtraction moves up to the compare of the same values, whose flags it then sets:
 *
 *     br (%n == 0), exit, body;   body: %m = add %n, -1     =>     %m = sub %n, 1;  br (%n < 1), exit, body
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { wordConstant } from "../ir/constants.js";
import { type Instruction, type IntegerPredicate, isLocal, type Local, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { SCAN_LIMIT } from "../ir/motion.js";
import { isEquality } from "../ir/predicates.js";
import { present } from "../support/errors.js";
import { Dominators } from "../support/graph.js";
import { addTo } from "../support/lists.js";
import { Feature, has } from "../target/target.js";
import type { RefineContext, RefinePass } from "./choices.js";
import { isFolded } from "./liveness.js";

function compareOf({ terminator: { op, operands } }: Block): Instruction | null {
  const [condition] = operands;
  return op === "br" && condition?.kind === "instruction" && condition.op === "icmp" ? condition : null;
}

/** The value that is known to equal `constant` on the edge. */
function equalOnEdge(source: Block, join: Block, constant: Value): Local | null {
  const compare = compareOf(source);
  if (compare === null || !isEquality(compare.predicate) || compare.operands[1] !== constant) return null;
  const [equal, different] = compare.predicate === "eq" ? source.successors : source.successors.toReversed();
  const [value] = compare.operands;
  // A mask that is only tested is never computed.
  const isOnlyTested = value.kind === "instruction" && value.op === "and" && value.users.length === 1;
  return equal === join && different !== join && isLocal(value) && !isOnlyTested ? value : null;
}

function reuseInPhi(phi: Instruction, context: RefineContext): boolean {
  let changed = false;
  const positionsOf = new Map<Value, number[]>();
  for (const [position, operand] of phi.operands.entries())
    if (operand.kind === "integer") addTo(positionsOf, operand, position);
  for (const [constant, positions] of positionsOf) {
    const values = positions.flatMap((position) => equalOnEdge(phi.targets[position], phi.block, constant) ?? []);
    // Edges with one constant share the block that loads it, so it must go from all of them or none.
    if (values.length < positions.length) continue;
    if (!context.permit(reuseTestedValues.name, phi.block.parent)) break;
    for (const [at, value] of values.entries()) phi.setOperand(positions[at], value);
    changed = true;
  }
  return changed;
}

export const reuseTestedValues: RefinePass = {
  name: "tested-values",
  effort: "normal",
  run(subject, context) {
    let changed = false;
    for (const block of subject.blocks) {
      for (let phi = block.first; phi?.op === "phi"; phi = phi.next) if (reuseInPhi(phi, context)) changed = true;
    }
    return changed;
  },
};

// biome-ignore format: a table
const raised: Readonly<Partial<Record<IntegerPredicate, IntegerPredicate>>> = { ugt: "uge", ule: "ult", sgt: "sge", sle: "slt" };
// biome-ignore format: a table
const lowered: Readonly<Partial<Record<IntegerPredicate, IntegerPredicate>>> = { uge: "ugt", ult: "ule", sge: "sgt", slt: "sle" };

/** The predicate that gives the compare's answer against what `user` subtracts, if there is one. */
function predicateAgainst(compare: Instruction, user: Instruction): IntegerPredicate | null {
  const predicate = compare.predicate as IntegerPredicate;
  const [value, bound] = compare.operands;
  const [source, amount] = user.operands;
  if (source !== value) return null;
  if (user.op === "sub") return amount === bound ? predicate : null;
  if (user.op !== "add" || amount.kind !== "integer" || bound.kind !== "integer" || bound.word >>> 8 !== 0) return null;
  const subtracted = -amount.word;
  if (subtracted < 1 || subtracted > 255) return null;
  if (subtracted === bound.word) return predicate;
  if (bound.word === 0 && subtracted === 1 && isEquality(predicate)) return predicate === "eq" ? "ult" : "uge";
  return (
    (subtracted === bound.word + 1 ? raised[predicate] : subtracted === bound.word - 1 ? lowered[predicate] : null) ??
    null
  );
}

function run(subject: IrFunction, context: RefineContext): boolean {
  let dominators: Dominators<Block> | null = null;
  let changed = false;
  for (const block of subject.blocks) {
    const compare = compareOf(block);
    if (compare === null || compare.users.length > 1) continue;
    const [value, bound] = compare.operands;
    if (!isLocal(value) || value.users.length > SCAN_LIMIT) continue;
    const twin = value.users.find((user) => predicateAgainst(compare, user) !== null && !isFolded(user));
    if (twin === undefined) continue;
    dominators ??= new Dominators(subject.blocks);
    const tree = dominators;
    const isLater = (user: Instruction): boolean =>
      user.op === "phi" || (user.block !== block && tree.dominates(block, user.block));
    if (twin.block === block ? !twin.users.every(isLater) : !isLater(twin)) continue;
    const outlives = value.users.some((user) => user !== twin && isLater(user));
    if (outlives && bound.kind !== "integer" && !has(context.target, Feature.thumb2)) continue;
    if (!context.permit(fuseSubtractions.name, subject)) break;
    const [, added] = twin.operands;
    const amount = twin.op === "add" && added.kind === "integer" ? wordConstant(-added.word) : added;
    const builder = Builder.before(block.terminator);
    const predicate = present(predicateAgainst(compare, twin));
    twin.replaceWith(builder.binary("sub", value, amount));
    compare.replaceWith(builder.compare(predicate, value, amount));
    changed = true;
  }
  return changed;
}

export const fuseSubtractions: RefinePass = { name: "fuse-subtractions", effort: "normal", run };
