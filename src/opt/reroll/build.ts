/** Writes the loop for an aligned run. */
import type { Block } from "../../ir/block.js";
import { Builder } from "../../ir/builder.js";
import { type Constant, integerConstant, undefinedConstant, wordConstant } from "../../ir/constants.js";
import { insertPhi, splitBlock } from "../../ir/edit.js";
import { hasSideEffects, mergeProperties } from "../../ir/effects.js";
import { type Instruction, replaceAllUses, type Value } from "../../ir/instruction.js";
import type { GlobalVariable } from "../../ir/module.js";
import { arrayType, i8, i32, pointerType } from "../../ir/types.js";
import { present } from "../../support/errors.js";
import { ColumnTable, elementAddress } from "../tables.js";
import type { Alignment, Column, Lane } from "./align.js";
import type { Placement } from "./placement.js";
import { isAssociative, splitPointer } from "./terms.js";

/** A result that is needed for more rounds than this is kept in an array, not passed along a chain of phis. */
export const MAX_PHI_CHAIN = 4;

/** How many rounds back the loop or the code after it looks at a lane. */
export function depthOf(lane: Lane, { results }: Placement): number {
  const first = results.find((result) => result.lane === lane);
  return Math.max(lane.history.length, first === undefined ? 0 : lane.members.length - 1 - first.round);
}

/** The step between constants, if they are evenly spaced. */
export function stepOf(values: readonly Constant[]): bigint | null {
  if (!values.every((value) => value.kind === "integer")) return null;
  const step = values[1].value - values[0].value;
  const isEven = values.every(
    (value, round) => value === integerConstant(value.type, values[0].value + step * BigInt(round)),
  );
  return isEven ? step : null;
}

/** Gives the users that a load has in `block` a copy at its top. */
function repeatIn(block: Block, load: Instruction): void {
  const copy = new Builder(block, block.first).emit("load", load.type, [...load.operands]).copyProperties(load);
  for (const user of load.users.filter((other) => other.block === block))
    user.setOperand(user.operands.indexOf(load), copy);
}

/** Where a lane's results are kept: round 0 is at `start`. */
interface History {
  readonly array: Instruction;
  readonly start: number;
}

export class LoopWriter {
  private readonly before: Builder;
  private readonly body: Builder;
  private readonly after: Builder;
  private readonly round: Instruction;
  private readonly tabled: Column[];
  private readonly table: ColumnTable;
  private readonly values = new Map<Column | Lane, Value>();
  private readonly chains = new Map<Lane, Instruction[]>();
  private readonly histories = new Map<Lane, History>();

  /** `arrays` holds the history arrays of earlier runs in the function, and gains those of this one. */
  constructor(
    private readonly alignment: Alignment,
    private readonly placement: Placement,
    private readonly arrays: Set<Instruction>,
  ) {
    const { block } = alignment.view;
    const tail = splitBlock(placement.point);
    const loop = splitBlock(block.terminator);
    loop.terminator.erase();
    this.before = Builder.before(block.terminator);
    this.body = new Builder(loop);
    this.body.origin = alignment.run.seeds[0].origin;
    this.after = Builder.before(present(tail.first));
    this.round = insertPhi(loop, [wordConstant(0)], [block]);
    this.tabled = alignment.columns.filter(
      ({ meaning }) => meaning?.kind === "constants" && stepOf(meaning.values) === null,
    );
    this.table = new ColumnTable(
      block.parent,
      this.tabled.map(({ values }) => values as Constant[]),
    );
  }

  write(): GlobalVariable[] {
    const { alignment, placement, body, after } = this;
    const { lanes, run } = alignment;
    for (const lane of lanes) this.prepare(lane);
    const order = (lane: Lane): number =>
      2 * (lane.slot ?? run.effectCount + 1) + (hasSideEffects(lane.members[0]) ? 1 : 0);
    for (const lane of lanes.toSorted((first, second) => order(first) - order(second))) this.laneValue(lane);
    for (const [lane, chain] of this.chains) {
      for (const [link, phi] of chain.entries()) phi.addIncoming(chain[link - 1] ?? this.laneValue(lane), body.block);
    }
    const next = body.binary("add", this.round, wordConstant(1));
    this.round.addIncoming(next, body.block);
    body.branch(body.compare("ne", next, wordConstant(run.seeds.length)), body.block, after.block);
    for (const { lane, round } of placement.results) replaceAllUses(lane.members[round], this.result(lane, round));
    for (const instruction of placement.delayed) after.block.insert(instruction, after.before);
    for (const load of placement.repeated.toReversed()) repeatIn(after.block, load);
    for (const instruction of placement.dropped) instruction.erase();
    return this.tabled.length > 0 ? [this.table.variable] : [];
  }

  private prepare(lane: Lane): void {
    const depth = depthOf(lane, this.placement);
    const { type } = lane.members[0];
    if (depth <= MAX_PHI_CHAIN) {
      const start = (link: number): Value => lane.history[link] ?? undefinedConstant(type);
      this.chains.set(
        lane,
        Array.from({ length: depth }, (_, link) => insertPhi(this.body.block, [start(link)], [this.before.block])),
      );
      return;
    }
    const history = this.continuedHistory(lane) ?? { array: this.newArray(lane), start: lane.history.length };
    const filled = history.array.accessType.sizeBytes / type.sizeBytes;
    for (let index = Math.max(filled, history.start - lane.history.length); index < history.start; index++) {
      const address = elementAddress(this.before, history.array, type, wordConstant(index));
      this.before.store(lane.history[history.start - 1 - index], address, type.alignBytes);
    }
    history.array.accessType = arrayType(type, history.start + lane.members.length);
    this.histories.set(lane, history);
  }

  private newArray({ members: [{ type }] }: Lane): Instruction {
    const [entry] = this.body.block.parent.blocks;
    const array = new Builder(entry, entry.first).emit("alloca", pointerType, [wordConstant(1)]);
    array.accessType = arrayType(type, 0);
    array.alignBytes = type.alignBytes;
    this.arrays.add(array);
    return array;
  }

  /** An earlier run's array, if this lane's history starts with the end of it. */
  private continuedHistory({ history, members: [{ type }] }: Lane): History | null {
    const places = history.map((value) =>
      value.kind === "instruction" && value.op === "load" ? splitPointer(value.operands[0]) : null,
    );
    const oldest = places.at(-1);
    if (oldest?.base.kind !== "instruction" || !this.arrays.has(oldest.base)) return null;
    const { base: array } = oldest;
    const start = oldest.offsetBytes / type.sizeBytes + history.length;
    const filled = array.accessType.sizeBytes / type.sizeBytes;
    const isInPlace = places.every((place, back) => {
      const index = start - 1 - back;
      return index >= filled || (place?.base === array && place.offsetBytes === index * type.sizeBytes);
    });
    return isInPlace && start >= filled ? { array, start } : null;
  }

  private historyAddress({ array, start }: History, lane: Lane, distance: number): Value {
    const { type } = lane.members[0];
    const row = elementAddress(this.body, array, type, this.round);
    return elementAddress(this.body, row, type, wordConstant(start - distance));
  }

  private result(lane: Lane, round: number): Value {
    const history = this.histories.get(lane);
    const { type } = lane.members[0];
    if (history === undefined) return this.chains.get(lane)?.[lane.members.length - 2 - round] ?? this.laneValue(lane);
    const address = elementAddress(this.after, history.array, type, wordConstant(history.start + round));
    return this.after.load(type, address, type.alignBytes);
  }

  private columnValue(column: Column): Value {
    const value = this.values.get(column) ?? this.compute(column);
    this.values.set(column, value);
    return value;
  }

  private compute(column: Column): Value {
    const { body } = this;
    const meaning = present(column.meaning);
    if (meaning.kind === "same") return meaning.value;
    if (meaning.kind === "lane") return this.laneValue(meaning);
    if (meaning.kind === "constants") return this.constant(column, meaning.values);
    if (meaning.kind === "negated") return body.binary("sub", wordConstant(0), this.columnValue(meaning.source));
    if (meaning.kind === "offset") {
      const [base, offsetBytes] = [this.columnValue(meaning.base), this.columnValue(meaning.offsetBytes)];
      return base.kind === "zero"
        ? body.emit("inttoptr", pointerType, [offsetBytes])
        : elementAddress(body, base, i8, offsetBytes);
    }
    const { lane, distance } = meaning;
    const history = this.histories.get(lane);
    const { type } = lane.members[0];
    if (history === undefined) return present(this.chains.get(lane))[distance - 1];
    return body.load(type, this.historyAddress(history, lane, distance), type.alignBytes);
  }

  private constant(column: Column, values: readonly Constant[]): Value {
    const { body, round } = this;
    const step = stepOf(values);
    if (step === null) return this.table.load(body, this.tabled.indexOf(column), round);
    const [first] = values;
    const { type } = first;
    const count = type === i32 ? round : body.emit(type.bits < 32 ? "trunc" : "zext", type, [round]);
    return body.binary("add", body.binary("mul", count, integerConstant(type, step)), first);
  }

  private laneValue(lane: Lane): Value {
    const known = this.values.get(lane);
    if (known !== undefined) return known;
    const value = this.operation(lane);
    this.values.set(lane, value);
    const history = this.histories.get(lane);
    if (history !== undefined) this.body.store(value, this.historyAddress(history, lane, 0), value.type.alignBytes);
    return value;
  }

  private operation({ members, operands }: Lane): Value {
    const { body } = this;
    const [model] = members;
    if (isAssociative(model)) {
      return operands
        .slice(1)
        .reduce((sum, column) => body.binary(model.op, sum, this.columnValue(column)), this.columnValue(operands[0]));
    }
    const copy = body
      .emit(
        model.op,
        model.type,
        operands.map((column) => this.columnValue(column)),
      )
      .copyProperties(model);
    for (const member of members) mergeProperties(copy, member);
    return copy;
  }
}
