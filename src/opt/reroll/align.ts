/**
 * Lines up the rounds of a run. Starting from one instruction in each round, it follows operands, and explains each
 * column of corresponding values: as one value, as constants, as a further operation, or as what an earlier round
 * computed. The idea of aligning from seeds is that of Rocha et al., "Loop Rolling for Code Size Reduction", CGO 2022.
 */
import { type Constant, integerConstant, wordConstant } from "../../ir/constants.js";
import { hasSideEffects, isPure } from "../../ir/effects.js";
import type { Instruction, Value } from "../../ir/instruction.js";
import { isShareable } from "../../ir/motion.js";
import { pointerType } from "../../ir/types.js";
import { isTabular } from "../tables.js";
import { type BlockView, isAssociative, likeness, splitPointer } from "./terms.js";

const MAX_LANES = 64;

/** One operation of the loop's body. */
export interface Lane {
  readonly kind: "lane";
  /** By round. */
  readonly members: readonly Instruction[];
  readonly operands: Column[];
  /** What stands for it in the rounds before the first: `history[0]` in the one just before. */
  readonly history: Value[];
  /** For an effect, or a read that effects could disturb: how many of its round's effects come before it. */
  readonly slot: number | null;
}

export type Meaning =
  | Lane
  | { readonly kind: "same"; readonly value: Value }
  | { readonly kind: "constants"; readonly values: readonly Constant[] }
  | { readonly kind: "offset"; readonly base: Column; readonly offsetBytes: Column }
  | { readonly kind: "negated"; readonly source: Column }
  | { readonly kind: "earlier"; readonly lane: Lane; readonly distance: number };

export interface Column {
  /** By round. */
  readonly values: readonly Value[];
  meaning: Meaning | null;
}

/** Rounds that follow one another in a block. Each ends at its seed, and has `effectCount` effects. */
export interface Run {
  readonly seeds: readonly Instruction[];
  readonly effectCount: number;
}

/** The rounds before which the run must be cut, since they do not go with the round before. None means give up. */
export type Cuts = readonly number[];

function cutsWhere<T>(list: readonly T[], differs = (previous: T, current: T) => previous !== current): number[] {
  return [...list.keys()].filter((round) => round > 0 && differs(list[round - 1], list[round]));
}

/** Rounds before the first count down from -1. */
function valueIn(lane: Lane, round: number): Value | undefined {
  return round < 0 ? lane.history[-1 - round] : lane.members[round];
}

function isRotation({ op, operands: [callee, first, second] }: Instruction, name = "llvm.fsh"): boolean {
  return op === "call" && callee.kind === "function" && callee.name.startsWith(name) && first === second;
}

/** Whether constants that differ may become a variable there. */
function mayVary(instruction: Instruction, position: number): boolean {
  const { op, operands } = instruction;
  const [callee] = operands;
  if (op === "call" && callee.kind === "function" && callee.name.startsWith("llvm.")) {
    return isRotation(instruction) || (/^llvm\.mem\w+\.p0/.test(callee.name) && position < 4);
  }
  return op === "getelementptr" ? position < 2 : op !== "shufflevector";
}

export class Alignment {
  readonly lanes: Lane[] = [];
  readonly columns: Column[] = [];
  /** The first of the run's effects, as a position in the view's list. */
  readonly firstEffect: number;
  readonly endEffect: number;
  /** Null if every column has a meaning. */
  readonly cuts: Cuts | null;
  private readonly pending: Column[] = [];
  private readonly places = new Map<Value, { lane: Lane; round: number }>();
  /** From a value to the one that has its part in the round before. */
  private readonly predecessors = new Map<Value, Value>();

  constructor(
    readonly view: BlockView,
    readonly run: Run,
  ) {
    const last = run.seeds[run.seeds.length - 1];
    this.endEffect = view.epochOf(last) + (hasSideEffects(last) ? 1 : 0);
    this.firstEffect = this.endEffect - run.seeds.length * run.effectCount;
    this.cuts = this.firstEffect < 0 ? [1] : this.align();
  }

  private align(): Cuts | null {
    const { view, pending } = this;
    const { seeds, effectCount } = this.run;
    for (let slot = 0; slot < effectCount; slot++) {
      const members = seeds.map((_, round) => view.effects[this.firstEffect + round * effectCount + slot]);
      const cuts = this.addLane(this.column(members), slot);
      if (cuts !== null) return cuts;
    }
    this.column(seeds);
    // Latest first, so that an operation is met before the columns that hold its earlier results.
    const lateness = ({ values }: Column): number => view.positionOf(values[values.length - 1]);
    while (pending.length > 0) {
      const [column] = pending.sort((first, second) => lateness(first) - lateness(second)).splice(-1);
      const cuts = column.meaning === null ? this.explain(column) : null;
      if (cuts !== null) return cuts;
    }
    return null;
  }

  private column(values: readonly Value[]): Column {
    const known = this.columns.find((column) => column.values.every((value, round) => value === values[round]));
    if (known !== undefined) return known;
    const column = { values, meaning: null };
    this.columns.push(column);
    this.pending.push(column);
    return column;
  }

  private explain(column: Column): Cuts | null {
    const { values } = column;
    const place = this.places.get(values[values.length - 1]);
    if (values.every((value) => value === values[0])) column.meaning = { kind: "same", value: values[0] };
    else if (place !== undefined && values[values.length - 2] === valueIn(place.lane, place.round - 1)) {
      return this.addEarlier(column, place.lane, values.length - 1 - place.round);
    } else if (values[0].type === pointerType && this.addOffset(column)) return null;
    else if (values.every(isTabular)) column.meaning = { kind: "constants", values };
    else return this.addLane(column, null);
    return null;
  }

  private addEarlier(column: Column, lane: Lane, distance: number): Cuts | null {
    const { values } = column;
    const agreements = values.map((value, round) => value === (valueIn(lane, round - distance) ?? value));
    if (agreements.includes(false)) return cutsWhere(agreements);
    for (const [round, value] of values.slice(0, distance).entries()) {
      lane.history[distance - 1 - round] = value;
      if (this.view.positionOf(value) >= 0 && !this.places.has(value))
        this.places.set(value, { lane, round: round - distance });
    }
    column.meaning = { kind: "earlier", lane, distance };
    return null;
  }

  private addOffset(column: Column): boolean {
    const parts = column.values.map(splitPointer);
    const isOneBase = parts.every(({ base }) => base === parts[0].base);
    const isOneOffset =
      parts[0].offsetBytes !== 0 && parts.every(({ offsetBytes }) => offsetBytes === parts[0].offsetBytes);
    if (!isOneBase && (!isOneOffset || column.values.some(({ kind }) => kind !== "instruction"))) return false;
    const base = this.column(parts.map((part) => part.base));
    column.meaning = {
      kind: "offset",
      base,
      offsetBytes: this.column(parts.map((part) => wordConstant(part.offsetBytes))),
    };
    return true;
  }

  private isMember(value: Value): boolean {
    return value.kind === "instruction" && this.view.positionOf(value) >= 0 && isShareable(value);
  }

  private addLane(column: Column, effectSlot: number | null): Cuts | null {
    const { values } = column;
    const areMembers = values.map((value) => this.isMember(value));
    if (areMembers.includes(false)) return areMembers.includes(true) ? cutsWhere(areMembers) : cutsWhere(values);
    const members = values as readonly Instruction[];
    const cuts = cutsWhere(members, (previous, current) => !this.view.areAlike(previous, current));
    if (cuts.length > 0 || this.lanes.length === MAX_LANES) return cuts;
    if (effectSlot === null && members.some(hasSideEffects)) return [1];
    const slot = effectSlot ?? this.slotOf(members);
    if (typeof slot === "object" && slot !== null) return slot;
    const lane: Lane = { kind: "lane", members, operands: [], history: [], slot };
    this.lanes.push(lane);
    column.meaning = lane;
    for (const [round, member] of members.entries()) {
      this.places.set(member, { lane, round });
      if (round > 0) this.predecessors.set(member, members[round - 1]);
    }
    const rows = isAssociative(members[0]) ? this.matchTerms(members) : members.map(({ operands }) => operands);
    for (const position of rows[0].keys()) {
      const operands = rows.map((row) => row[position]);
      const varies = !mayVary(members[0], position) && operands.some((operand) => operand.kind === "integer");
      const changes = varies ? cutsWhere(operands) : [];
      if (changes.length > 0) return changes;
      const isAngle = position === 3 && isRotation(members[0], "llvm.fshl.i32") && cutsWhere(operands).length > 0;
      lane.operands.push(isAngle ? this.leftAngle(operands) : this.column(operands));
    }
    return null;
  }

  /** The processor only rotates right, so a table holds the opposite amounts, and the two negations cancel. */
  private leftAngle(values: readonly Value[]): Column {
    if (!values.every((value) => value.kind === "integer")) return this.column(values);
    return {
      values,
      meaning: { kind: "negated", source: this.column(values.map(({ word }) => wordConstant(-word & 31))) },
    };
  }

  /** Where in the body a read must be; null if anywhere. */
  private slotOf(reads: readonly Instruction[]): number | null | Cuts {
    const { view, firstEffect, endEffect } = this;
    const isFree = (read: Instruction): boolean =>
      isPure(read) ||
      view.isUndisturbed(read, Math.min(view.epochOf(read), firstEffect), Math.max(view.epochOf(read), endEffect));
    if (reads.every(isFree)) return null;
    const { effectCount } = this.run;
    const slots = reads.map((read, round) => view.epochOf(read) - firstEffect - round * effectCount);
    const cuts = cutsWhere(slots);
    return cuts.length === 0 && slots[0] >= 0 && slots[0] <= effectCount ? slots[0] : cuts;
  }

  /** Puts the leaves of each round's tree in corresponding order, working back from the last round. */
  private matchTerms(members: readonly Instruction[]): Value[][] {
    const { op, type } = members[0];
    const trees = members.map((member) => this.view.termsOf(member).slice());
    const width = Math.max(...trees.map(({ length }) => length));
    const identity = integerConstant(type, op === "and" ? -1 : op === "mul" ? 1 : 0);
    for (const terms of trees) {
      while (terms.length < width) terms.push(identity);
      terms.sort((first, second) => this.view.positionOf(second) - this.view.positionOf(first));
    }
    for (let round = trees.length - 2; round >= 0; round--)
      trees[round] = this.matchRound(trees[round], trees[round + 1]);
    return trees;
  }

  private matchRound(terms: readonly Value[], following: readonly Value[]): Value[] {
    const pairs = following.flatMap((model, position) =>
      terms.map((term, source) => {
        const score = this.predecessors.get(model) === term ? Number.MAX_VALUE : likeness(model, term);
        return { position, source, score };
      }),
    );
    const matched: Value[] = [];
    const taken = new Set<number>();
    for (const { position, source } of pairs.sort((first, second) => second.score - first.score)) {
      if (matched[position] !== undefined || taken.has(source)) continue;
      matched[position] = terms[source];
      taken.add(source);
      if (terms[source].kind === "instruction") this.predecessors.set(following[position], terms[source]);
    }
    return matched;
  }
}
