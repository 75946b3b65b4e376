/**
 * Replaces the cases of a switch that only choose constants by a look-up. Clang does so only for a whole switch that is
 * dense enough at full width; at the packed width, and for a stretch of the cases, it pays more often. Needs ordinary IR.
 *
 *     switch %i [0: a, 1: b, 2: c, 9: d];  join: phi [7, a], [3, b], [5, c]  =>  if %i < 3 goto join with table[%i]
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import {
  type Constant,
  type IntegerConstant,
  integerConstant,
  signedValue,
  undefinedConstant,
} from "../ir/constants.js";
import { distinctSuccessors, dropIncoming, jumpTarget, splitBlock } from "../ir/edit.js";
import type { Instruction } from "../ir/instruction.js";
import type { GlobalVariable, IrFunction } from "../ir/module.js";
import { i32 } from "../ir/types.js";
import type { FunctionPass, PassContext } from "./pass.js";
import { isDeadEnd, tidyControlFlow } from "./simplify-cfg.js";
import { ColumnTable, choosePacking, isTabular } from "./tables.js";
import { Trials } from "./trials.js";

const BUDGETS = { quick: 0, normal: 1000, max: 100_000 };
/** The most values in a row that a table may span without a case. */
const MAX_HOLE = 6;
/** A constant, a jump and a share of the dispatch. */
const ARM_BYTES = 6;
const LOOK_UP_BYTES = 8;

/** What an edge of the switch comes to: the join and the constants that its phis get. */
interface Outcome {
  readonly join: Block;
  readonly constants: readonly Constant[];
}

interface Stretch {
  readonly join: Block;
  readonly first: number;
  /** By phi of the join, then by value. */
  readonly columns: Constant[][];
  readonly savedBytes: number;
}

function outcomeOf(source: Block, target: Block): Outcome | null {
  const onward = target.first === target.last ? jumpTarget(target) : null;
  const join = onward ?? target;
  const constants = join.phis().map((phi) => phi.incoming(onward === null ? source : target));
  return constants.length > 0 && constants.every(isTabular) ? { join, constants } : null;
}

const isUniform = (column: readonly Constant[]): boolean => column.every((value) => value === column[0]);

function stretchOf(first: number, rows: readonly Outcome[], armCount: number): Stretch {
  const { join, constants } = rows[0];
  const columns = constants.map((_, position) => rows.map((row) => row.constants[position]));
  const varied = columns.filter((column) => !isUniform(column));
  const rowBytes = varied.reduce((sum, column) => sum + choosePacking(column, 1).entryType.sizeBytes, 0);
  const savedBytes =
    varied.length === 0 ? 0 : armCount * (ARM_BYTES + 2 * (varied.length - 1)) - rows.length * rowBytes - LOOK_UP_BYTES;
  return { join, first, columns, savedBytes };
}

/** What a value without a case comes to, as a row of a table for `join`. */
function holeFor(join: Block, { block, targets }: Instruction): Outcome | null {
  if (isDeadEnd(targets[0])) return { join, constants: join.phis().map(({ type }) => undefinedConstant(type)) };
  const outcome = outcomeOf(block, targets[0]);
  return outcome?.join === join ? outcome : null;
}

function bestStretch(terminator: Instruction): Stretch | null {
  const { block, operands, targets } = terminator;
  const cases = targets
    .slice(1)
    .map((target, at) => ({
      value: Number(signedValue(operands[at + 1] as IntegerConstant)),
      target,
      outcome: outcomeOf(block, target),
    }))
    .sort((first, second) => first.value - second.value);
  let best: Stretch | null = null;
  for (let start = 0, end = 0; start < cases.length; start = Math.max(end, start + 1)) {
    const { value: first, outcome } = cases[start];
    if (outcome === null) continue;
    const hole = holeFor(outcome.join, terminator);
    const rows: Outcome[] = [];
    for (end = start; end < cases.length; end++) {
      const next = cases[end].outcome;
      const gap = cases[end].value - first - rows.length;
      if (next?.join !== outcome.join || gap > (hole === null ? 0 : MAX_HOLE)) break;
      rows.push(...new Array(gap).fill(hole), next);
    }
    const stretch = stretchOf(first, rows, new Set(cases.slice(start, end).map(({ target }) => target)).size);
    if (stretch.savedBytes > (best?.savedBytes ?? 0)) best = stretch;
  }
  return best;
}

function dropCases(terminator: Instruction, first: number, count: number): void {
  const { block, operands, targets } = terminator;
  const isKept = (_: unknown, position: number): boolean => {
    const offset = position === 0 ? -1 : Number(signedValue(operands[position] as IntegerConstant)) - first;
    return offset < 0 || offset >= count;
  };
  const kept = new Set(targets.filter(isKept));
  for (const target of distinctSuccessors(block)) if (!kept.has(target)) dropIncoming(target, block);
  block.setTargets(targets.filter(isKept));
  terminator.setOperands(operands.filter(isKept));
}

function lookUp(terminator: Instruction): GlobalVariable[] {
  const stretch = bestStretch(terminator);
  if (stretch === null) return [];
  const { join, first, columns } = stretch;
  const { block, origin } = terminator;
  const [value] = terminator.operands;
  const rest = splitBlock(terminator);
  dropCases(terminator, first, columns[0].length);
  block.terminator.erase();
  const builder = new Builder(block);
  builder.origin = origin;
  const offset = builder.binary("sub", value, integerConstant(value.type, first));
  const hit = block.parent.addBlock();
  builder.branch(builder.compare("ule", offset, integerConstant(value.type, columns[0].length - 1)), hit, rest);
  builder.block = hit;
  const index = value.type === i32 ? offset : builder.emit("zext", i32, [offset]);
  const varied = columns.filter((column) => !isUniform(column));
  const table = new ColumnTable(block.parent, varied);
  for (const [position, phi] of join.phis().entries()) {
    const column = columns[position];
    phi.addIncoming(isUniform(column) ? column[0] : table.load(builder, varied.indexOf(column), index), hit);
  }
  builder.jump(join);
  return [table.variable];
}

function run(subject: IrFunction, context: PassContext): boolean {
  if (subject.prototype.attributes.get("no-jump-tables") === "true") return false;
  const trials = new Trials(valueTables.name, subject, context, BUDGETS);
  let changed = false;
  for (const { terminator } of subject.blocks.slice()) {
    if (terminator.op !== "switch" || terminator.operands[0].type.bits > 32 || bestStretch(terminator) === null)
      continue;
    if (trials.attempt((find) => lookUp(find(terminator)))) changed = true;
  }
  if (changed) tidyControlFlow(subject);
  return changed;
}

export const valueTables: FunctionPass = { name: "value-tables", effort: "normal", run };
