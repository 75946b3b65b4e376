/**
 * Jump tables: picks the smallest dispatch whose entries reach, and writes it. A target that an entry cannot reach gets
 * a trampoline after the table, unless some jump to it is within reach already.
 */
import { Condition, type Instruction } from "../isa/instruction.js";
import { InputError, present } from "../support/errors.js";
import { LR, PC } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { JUMP_REACH_BYTES } from "./branches.js";
import { instructionOf, type Piece, type Row, settingFlags, type Table } from "./pieces.js";
import type { Writer } from "./writer.js";

interface Dispatch {
  readonly headBytes: number;
  readonly entryBytes: number;
  /** Entries count from this far into the table, in units of `scaleBytes`; a scale of 0 makes each entry a `b`. */
  readonly biasBytes: number;
  readonly scaleBytes: number;
  readonly leastBytes: number;
  readonly mostBytes: number;
  head(register: number): Instruction[];
}

function dispatch(
  headBytes: number,
  entryBytes: number,
  biasBytes: number,
  scaleBytes: number,
  head: Dispatch["head"],
): Dispatch {
  return {
    headBytes,
    entryBytes,
    biasBytes,
    scaleBytes,
    leastBytes: 0,
    mostBytes: (256 ** entryBytes - 1) * scaleBytes,
    head,
  };
}

const add = (to: number, from: number): Instruction => instructionOf("add.r", [to, to, from, 0]);
const double = (index: number): Instruction => settingFlags("lsl.i", [index, index, 1]);
const loadByte = (index: number, offset: number): Instruction => instructionOf("ldrb.i", [index, index, offset]);
const loadHalf = (index: number, offset: number): Instruction => instructionOf("ldrh.i", [index, index, offset]);

const wideDispatches: readonly Dispatch[] = [
  dispatch(4, 1, 0, 2, (index) => [instructionOf("tbb", [PC, index])]),
  dispatch(4, 2, 0, 2, (index) => [instructionOf("tbh", [PC, index])]),
];

/** `add` reads the pc unrounded, so none of these needs its table aligned to a word. */
const narrowDispatches: readonly Dispatch[] = [
  dispatch(6, 1, 2, 1, (index) => [add(index, PC), loadByte(index, 2), add(PC, index)]),
  dispatch(8, 1, 2, 2, (index) => [add(index, PC), loadByte(index, 4), double(index), add(PC, index)]),
  dispatch(6, 2, 0, 0, (index) => [double(index), add(PC, index), instructionOf("nop", [])]),
  dispatch(8, 2, 2, 1, (index) => [double(index), add(index, PC), loadHalf(index, 2), add(PC, index)]),
  {
    ...dispatch(10, 2, 2, 1, (index) => [
      double(index),
      add(index, PC),
      loadHalf(index, 4),
      instructionOf("sxth", [index, index, 0]),
      add(PC, index),
    ]),
    leastBytes: -0x8000,
    mostBytes: 0x7fff,
  },
];

/** Its head is a call of the section's dispatcher. */
const sharedDispatch = dispatch(4, 1, 0, 2, () => []);

/** lr points at the table, with the Thumb bit set. */
export function dispatcherBody(index: number): Instruction[] {
  const dropThumbBit = settingFlags("sub.i", [index, index, 1]);
  return [
    add(index, LR),
    dropThumbBit,
    loadByte(index, 0),
    double(index),
    add(index, LR),
    instructionOf("bx", [index]),
  ];
}

interface Plan {
  readonly form: Dispatch;
  readonly sizeBytes: number;
  /** Where each entry leads. */
  readonly landings: readonly number[];
  /** By destination, in order, each trampoline's offset. */
  readonly trampolines: ReadonlyMap<Piece, number>;
}

function isNear(fromBytes: number, toBytes: number): boolean {
  const distanceBytes = toBytes - fromBytes - 4;
  return distanceBytes >= -JUMP_REACH_BYTES && distanceBytes < JUMP_REACH_BYTES;
}

/** The first unconditional jump to `destination` that follows the table. */
function jumpAfter({ piece }: Table, destination: Piece): number | undefined {
  if (piece.isHot) return undefined;
  const jump = destination.arrivals.find(
    (branch) =>
      branch.goal.destination === destination &&
      branch.piece.index > piece.index &&
      branch.condition === Condition.al &&
      branch.mayHop &&
      !branch.goal.isTailCall,
  );
  return jump?.piece.offsetBytes;
}

/** Null if not even a trampoline is within reach of some entry, and may be null if the plan is too large. */
function planAs(form: Dispatch, table: Table, bytesToBeat: number): Plan | null {
  const { piece, destinations } = table;
  const tableBytes = piece.offsetBytes + form.headBytes;
  const trampolines = new Map<Piece, number>();
  const landings: number[] = [];
  let endBytes = tableBytes + ((destinations.length * form.entryBytes + 1) & ~1);
  const reaches = (toBytes: number): boolean => {
    if (form.scaleBytes === 0) return isNear(tableBytes + landings.length * 2, toBytes);
    const distanceBytes = toBytes - tableBytes - form.biasBytes;
    return distanceBytes >= form.leastBytes && distanceBytes <= form.mostBytes;
  };
  const detours = new Map<Piece, number>();
  for (const destination of destinations) {
    // Until the piece has grown to hold the plan, what follows it seems to lie inside it.
    const ownBytes =
      destination.index > piece.index ? Math.max(destination.offsetBytes, endBytes) : destination.offsetBytes;
    let landing = reaches(ownBytes) ? ownBytes : (detours.get(destination) ?? jumpAfter(table, destination));
    if (landing === undefined || !reaches(landing)) {
      if (trampolines.has(destination) || endBytes - piece.offsetBytes >= bytesToBeat) return null;
      landing = endBytes;
      trampolines.set(destination, endBytes);
      endBytes += isNear(endBytes, ownBytes) ? 2 : 4;
    }
    if (!reaches(landing)) return null;
    if (landing !== ownBytes) detours.set(destination, landing);
    landings.push(landing);
  }
  return { form, sizeBytes: endBytes - piece.offsetBytes, landings, trampolines };
}

function bestPlan(table: Table, sharesDispatch = table.dispatcher !== null): Plan {
  const forms = has(table.piece.row.target, Feature.thumb2) ? wideDispatches : narrowDispatches;
  let best: Plan | null = null;
  for (const form of sharesDispatch ? [...forms, sharedDispatch] : forms) {
    if (best && best.sizeBytes <= form.headBytes + table.destinations.length * form.entryBytes) continue;
    const plan = planAs(form, table, best?.sizeBytes ?? Number.POSITIVE_INFINITY);
    if (plan && (!best || plan.sizeBytes < best.sizeBytes)) best = plan;
  }
  if (!best) throw new InputError(`a jump table of ${table.destinations.length} entries is too large`);
  return best;
}

/** Returns whether any table had to grow. */
export function fitTables(row: Row): boolean {
  let hasGrown = false;
  for (const table of row.tables) {
    const { sizeBytes } = bestPlan(table);
    if (sizeBytes <= table.piece.sizeBytes) continue;
    table.piece.sizeBytes = sizeBytes;
    hasGrown = true;
  }
  return hasGrown;
}

export function resetTables(row: Row): void {
  for (const table of row.tables) table.piece.sizeBytes = (4 + table.destinations.length + 1) & ~1;
}

/** For each place that the table's entries reach directly, how much farther it could be. */
export function tableSlacks(table: Table): [Piece, number][] {
  const { form, landings } = bestPlan(table);
  const reachBytes = form.scaleBytes === 0 ? JUMP_REACH_BYTES : form.biasBytes + form.mostBytes;
  const limitBytes = table.piece.offsetBytes + form.headBytes + reachBytes;
  const direct = table.destinations.filter((destination, entry) => landings[entry] === destination.offsetBytes);
  return [...new Set(direct)].map((destination) => [destination, limitBytes - destination.offsetBytes]);
}

/** The tables, by index register, that together save more than a dispatcher costs. */
export function tablesWorthADispatcher(row: Row): Table[][] {
  if (has(row.target, Feature.thumb2) || row.tables.length < 2) return [];
  const saving = (table: Table): number => bestPlan(table).sizeBytes - bestPlan(table, true).sizeBytes;
  return Array.from({ length: 8 }, (_, register) =>
    row.tables.filter((table) => table.register === register && !table.piece.isHot),
  ).filter((tables) => tables.reduce((sum, table) => sum + saving(table), 0) > dispatcherBody(0).length * 2);
}

export function writeTable(table: Table, writer: Writer): void {
  const { piece } = table;
  const { provenance } = piece;
  const { form, landings, trampolines } = bestPlan(table);
  if (form === sharedDispatch) writer.branch("bl", present(table.dispatcher).offsetBytes, 4, provenance);
  for (const instruction of form.head(table.register)) writer.instruction(instruction, provenance);
  if (form.scaleBytes === 0) {
    for (const landing of landings) writer.branch("b", landing, 2, provenance);
  } else {
    const baseBytes = writer.offsetBytes + form.biasBytes;
    writer.begin("table", landings.length * form.entryBytes, provenance);
    for (const landing of landings) writer.integer(BigInt((landing - baseBytes) / form.scaleBytes), form.entryBytes);
    writer.padTo((writer.offsetBytes + 1) & ~1);
  }
  for (const { offsetBytes } of trampolines.keys()) {
    if (isNear(writer.offsetBytes, offsetBytes)) writer.branch("b", offsetBytes, 2, provenance);
    else writer.branch(has(piece.row.target, Feature.baseline) ? "b" : "bl", offsetBytes, 4, provenance);
  }
  writer.padTo(piece.offsetBytes + piece.sizeBytes);
}
