/** Sorts the instructions among and around a run's rounds into those that go before the loop, after it, or away. */
import { hasSideEffects, isPure, isSafeToSpeculate } from "../../ir/effects.js";
import type { Instruction, Value } from "../../ir/instruction.js";
import { present } from "../../support/errors.js";
import type { Alignment, Column, Lane } from "./align.js";

export interface Placement {
  /** The loop goes just before this. */
  readonly point: Instruction;
  /** What moves from before the point to after the loop, in order. */
  readonly delayed: readonly Instruction[];
  /** Loads that stay before the loop, and are better made again for what follows it. */
  readonly repeated: readonly Instruction[];
  /** What nothing will need, last first. */
  readonly dropped: readonly Instruction[];
  /** The members that later code reads, which the loop must hand out. */
  readonly results: readonly { readonly lane: Lane; readonly round: number }[];
}

/** The lanes whose members could not simply be computed again outside the loop. */
function statefulLanes(lanes: readonly Lane[]): Set<Lane> {
  const known = new Map<Lane, boolean>();
  const isStatefulLane = (lane: Lane): boolean => {
    if (!known.has(lane)) known.set(lane, lane.slot !== null || lane.operands.some(isStateful));
    return known.get(lane) === true;
  };
  const isStateful = (column: Column): boolean => {
    const meaning = present(column.meaning);
    if (meaning.kind === "lane") return isStatefulLane(meaning);
    return meaning.kind === "offset" ? isStateful(meaning.base) : meaning.kind === "earlier";
  };
  return new Set(lanes.filter(isStatefulLane));
}

/** Null if something that the loop needs comes from one of its own effects, or a read would change. */
export function place(alignment: Alignment): Placement | null {
  const { view, lanes, columns, firstEffect, endEffect } = alignment;
  const members = new Map<Instruction, Placement["results"][number]>();
  for (const lane of statefulLanes(lanes))
    for (const [round, member] of lane.members.entries()) members.set(member, { lane, round });
  const positions = lanes.flatMap((lane) => lane.members.map((member) => view.positionOf(member)));
  const start = positions.reduce((first, second) => Math.min(first, second));
  const end = positions.reduce((first, second) => Math.max(first, second)) + 1;
  const early = new Set<Value>(lanes.flatMap(({ history }) => history));
  for (const { meaning } of columns) if (meaning?.kind === "same") early.add(meaning.value);
  if ([...early].some((value) => view.positionOf(value) >= end)) return null;
  if (view.instructions.slice(start).some(({ op }) => op === "alloca")) return null;
  const late = new Set<Instruction>();
  const isLate = (user: Instruction): boolean =>
    late.has(user) || view.positionOf(user) < 0 || view.positionOf(user) >= end;
  const [dropped, results]: [Instruction[], Placement["results"][number][]] = [[], []];
  for (const instruction of view.instructions.slice(start, end).reverse()) {
    const epoch = view.epochOf(instruction);
    const acts = hasSideEffects(instruction);
    if (acts && epoch >= endEffect) return null;
    const result = members.get(instruction);
    const isWanted = instruction.users.some(isLate);
    const canWait =
      result !== undefined ||
      isPure(instruction) ||
      (instruction.op === "load" && view.isUndisturbed(instruction, epoch, endEffect));
    if (early.has(instruction) || (acts && epoch < firstEffect) || (isWanted && !canWait)) {
      const canLead = isSafeToSpeculate(instruction) || instruction.op === "load";
      const isSteady = isPure(instruction) || view.isUndisturbed(instruction, firstEffect, epoch);
      if (acts ? epoch >= firstEffect : epoch > firstEffect && !(canLead && isSteady)) return null;
      for (const operand of instruction.operands) early.add(operand);
    } else if (isWanted && result === undefined) late.add(instruction);
    else {
      if (isWanted && result !== undefined) results.push(result);
      dropped.push(instruction);
    }
  }
  const point = view.instructions[end] ?? view.block.terminator;
  const repeated = view.instructions.slice(0, end).filter((load, position) => {
    if (load.op !== "load" || hasSideEffects(load) || (position >= start && !early.has(load))) return false;
    return load.users.some(isLate) && view.isUndisturbed(load, view.epochOf(load), endEffect);
  });
  return { point, repeated, delayed: [...late].reverse(), dropped, results: results.reverse() };
}
