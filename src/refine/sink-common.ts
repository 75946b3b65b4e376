/**
 * Where several blocks do the same thing before they jump to one place, does it once there, with phis for the operands
 * that differ. Loads, stores and calls are included. Any subset of the predecessors will do: it gets a join of its
 * own, which costs no jump, since only one predecessor could fall through before.
 *
 *     a: store %x, %p; br join;   b: store %y, %p; br join     =>     join: %v = phi [%x, a], [%y, b]; store %v, %p
 */
import type { Block } from "../ir/block.js";
import { insertPhi, jumpTarget, splitPredecessors } from "../ir/edit.js";
import { hasSideEffects, isSameOperation, mergeProperties } from "../ir/effects.js";
import { type Instruction, isLocal, type Value } from "../ir/instruction.js";
import { addressOperand, splitAddress } from "../ir/memory.js";
import type { IrFunction } from "../ir/module.js";
import { canDelay, isDeferrable, SCAN_LIMIT } from "../ir/motion.js";
import { i1 } from "../ir/types.js";
import type { Target } from "../target/target.js";
import type { RefineContext, RefinePass } from "./choices.js";
import { instructionBytes, moveBytes } from "./costs.js";

/** One instruction from each of some predecessors. */
type Row = readonly Instruction[];

/** How many levels of operands the estimate looks through. */
const LOOK_AHEAD = 3;

function isRow(values: readonly Value[], sources: readonly Block[]): values is Row {
  const [first] = values;
  if (first.kind !== "instruction") return false;
  return values.every((value, at) => isDeferrable(value, sources[at].terminator) && isSameOperation(first, value));
}

function findPhi(join: Block, values: readonly Value[], sources: readonly Block[]): Instruction | undefined {
  return join.phis().find((phi) => values.every((value, at) => phi.incoming(sources[at]) === value));
}

/** Whether a constant in that place is part of the instruction, so that a phi would have to load it. */
function isImmediate({ op }: Instruction, position: number): boolean {
  return position === 1 && op !== "store" && op !== "call" && op !== "select" && op !== "mul";
}

/** What it costs to bring the differing operands at one position together in a register. */
function phiBytes(row: Row, position: number, target: Target): number {
  let bytes = 0;
  for (const instruction of row) {
    const value = instruction.operands[position];
    if (!isLocal(value)) bytes += moveBytes(target, value) - (isImmediate(instruction, position) ? 0 : 2);
    else if (value.kind === "instruction" && value.block === instruction.block && value.users.length === 1) {
      // An addition that the access folded into its address becomes an instruction.
      if (value.op === "add" && instructionBytes(target, value) === 0) bytes += 2;
    } else if (instruction.op !== "call") bytes += value.users.length === 1 ? 1 : 2;
  }
  return bytes;
}

function savedBytes(row: Row, join: Block, target: Target, depth: number): number {
  const [first] = row;
  const sources = row.map(({ block }) => block);
  let bytes = (row.length - 1) * instructionBytes(target, first);
  for (const [position, operand] of first.operands.entries()) {
    const values = row.map(({ operands }) => operands[position]);
    if (values.every((value) => value === operand)) continue;
    if (first.op === "target" || (first.op === "call" && position === 0)) return Number.NEGATIVE_INFINITY;
    if (!isLocal(operand) && !isImmediate(first, position)) bytes -= (row.length - 1) * moveBytes(target, operand);
    if (findPhi(join, values, sources) !== undefined) continue;
    const joinedBytes = operand.type === i1 ? Number.NEGATIVE_INFINITY : -phiBytes(row, position, target);
    const canFollow = depth < LOOK_AHEAD && isRow(values, sources);
    bytes += canFollow ? Math.max(joinedBytes, savedBytes(values, join, target, depth + 1)) : joinedBytes;
  }
  return bytes;
}

/** Moves the row to `join`, whose predecessors are exactly its blocks. */
function sink(row: Row, join: Block): void {
  const [kept, ...others] = row;
  const sources = row.map(({ block }) => block);
  const [result] = kept.users;
  for (const [position, operand] of kept.operands.slice().entries()) {
    const values = row.map(({ operands }) => operands[position]);
    if (values.every((value) => value === operand)) continue;
    kept.setOperand(position, findPhi(join, values, sources) ?? insertPhi(join, values, sources));
  }
  result?.replaceWith(kept);
  join.insert(kept, join.firstAfterPhis);
  for (const other of others) {
    mergeProperties(kept, other);
    other.erase();
  }
}

/** The last instruction that acts, if its result is unused. */
function lastAction(block: Block): Instruction | null {
  let at = block.terminator.previous;
  for (let count = 0; at !== null && count < SCAN_LIMIT; count++, at = at.previous) {
    if (hasSideEffects(at)) return at.users.length === 0 && canDelay(at, block.terminator) ? at : null;
  }
  return null;
}

/** What members of a row most likely must share for it to pay. */
function likeness(instruction: Instruction): unknown {
  const { op, operands } = instruction;
  if (op === "call") return operands[0];
  if (op === "load" || op === "store") return splitAddress(addressOperand(instruction)).offsetBytes;
  return operands[1]?.kind === "integer" ? operands[1] : op;
}

function rowsAmong(candidates: readonly Instruction[]): Row[] {
  const rows = new Map<unknown, Instruction[][]>();
  for (const candidate of candidates) {
    const key = likeness(candidate);
    const alike = rows.get(key) ?? [];
    rows.set(key, alike);
    const row = alike.find(([first]) => isSameOperation(first, candidate));
    if (row === undefined) alike.push([candidate]);
    else row.push(candidate);
  }
  const found = [...rows.values()].flat();
  const isOneKind = found.length > 1 && candidates.every((other) => isSameOperation(candidates[0], other));
  return [...found.filter((row) => row.length > 1), ...(isOneKind ? [candidates] : [])];
}

/** Sinks the rows that pay from one column of candidates, and returns the joins that received any. */
function sinkColumn(join: Block, candidates: readonly Instruction[], context: RefineContext): Block[] {
  const joins: Block[] = [];
  if (candidates.length < 2) return joins;
  for (const row of rowsAmong(candidates)) {
    if (row.some(({ placed, block }) => !placed || jumpTarget(block) !== join || joins.includes(block))) continue;
    if (savedBytes(row, join, context.target, 0) <= 0 || context.isFlipped("keep-tails")) continue;
    if (!context.permit(sinkCommon.name, join.parent)) break;
    const sources = row.map(({ block }) => block);
    const into = row.length === join.predecessors.length ? join : splitPredecessors(join, sources);
    sink(row, into);
    joins.push(into);
  }
  return joins;
}

function sinkAt(join: Block, context: RefineContext): Block[] {
  const sources = join.predecessors.filter((source) => source !== join && jumpTarget(source) === join);
  if (sources.length < 2) return [];
  const actions = sources.flatMap((source) => lastAction(source) ?? []);
  let joins = sinkColumn(join, actions, context);
  for (let phi = join.first; joins.length === 0 && phi?.op === "phi"; phi = phi.next) {
    const { operands, targets } = phi;
    const results = operands.filter(
      (value, at): value is Instruction =>
        value.kind === "instruction" &&
        value.block === targets[at] &&
        value.block !== join &&
        value.users.length === 1 &&
        jumpTarget(value.block) === join &&
        canDelay(value, value.block.terminator),
    );
    joins = sinkColumn(join, results, context);
  }
  return joins;
}

function run(subject: IrFunction, context: RefineContext): boolean {
  const pending = subject.blocks.filter((block) => block.predecessors.length > 1);
  let changed = false;
  for (let join = pending.pop(); join !== undefined; join = pending.pop()) {
    const joins = sinkAt(join, context);
    if (joins.length === 0) continue;
    changed = true;
    pending.push(...new Set([join, ...joins]));
  }
  return changed;
}

export const sinkCommon: RefinePass = { name: "sink-common", effort: "normal", run };
