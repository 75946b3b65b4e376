/** Which of a repeat's regions should share a helper, and what that saves. */
import { isSameValue } from "../../ir/constants.js";
import { type Instruction, isLocal, type Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { i1 } from "../../ir/types.js";
import { addTo } from "../../support/lists.js";
import { Feature, has, type Target } from "../../target/target.js";
import {
  estimateBytes,
  isConstantOffset,
  LITERAL_BYTES,
  loadingBytes,
  MOVE_BYTES,
  operandBytes,
  sum,
  wordsOf,
} from "../similar/estimate.js";
import { savedMoveBytes } from "../similar/margin.js";
import { isRealCall } from "../similar/operations.js";
import type { Scale } from "../similar/scale.js";
import { MAX_INPUT_WORDS, MAX_OUTPUT_WORDS, MIN_SAVED_BYTES, overheadBytes, siteBytes } from "./costs.js";
import { Helper } from "./helper.js";
import type { Region } from "./region.js";

/** In a loop, a region must be this many times the size of its call, which bounds the instructions added. */
const LOOP_RATIO = 2;
const MAX_NARROWINGS = 4;
/** For each input word of a helper that calls: it moves to a saved register, where the caller had it already. */
const SHUFFLE_BYTES = 1;
/** A helper that compiles to much more than its estimate has lost something that its callers knew. */
const MAX_SURPRISE = 1.5;
/** For each word of a literal that every copy has: the copies would mostly have shared its pool entry. */
const POOL_BYTES = 2;
/** In the FPU, a move or a load is this much longer than among the core registers. */
const FPU_BYTES = 2;
const ROW_ADDRESS_BYTES = 3;
/** A small function that made no call must now save lr. */
const PUSH_BYTES = 2;
const SMALL_FUNCTION_VALUES = 80;

export interface Choice {
  readonly helper: Helper;
  /** Of the code that moves into the helper, and of what the helper adds to that. */
  readonly bodyBytes: number;
  readonly overheadBytes: number;
  /** What a measure of the helper counts that the copies would not take: pool entries, and what later passes remove. */
  readonly unrealBytes: number;
  /** By region: what its call costs. */
  readonly callBytes: readonly number[];
  readonly savedBytes: number;
}

/** An address that its accesses had as an offset from another register now needs one of its own. */
function isFoldedAddress(value: Value): boolean {
  return isConstantOffset(value) || (value.kind === "instruction" && value.op === "alloca");
}

/** Operands, as the instruction's row and the operand's position. */
type Place = readonly [row: number, position: number];

/** The operands in which the regions differ, and those that are one constant. */
function placesOf(regions: readonly Region[]): [varying: Place[], uniform: Place[]] {
  const [varying, uniform]: Place[][] = [[], []];
  for (const [row, { operands }] of regions[0].instructions.entries()) {
    for (const [position, operand] of operands.entries()) {
      const isUniform = regions.every(({ instructions }) => isSameValue(instructions[row].operands[position], operand));
      (isUniform ? uniform : varying).push([row, position]);
    }
  }
  return [varying, uniform];
}

function constantBytes({ instructions }: Region, places: readonly Place[]): number {
  return sum(places, ([row, position]) => operandBytes(instructions[row], position));
}

function unrealBytesOf({ instructions }: Region, uniform: readonly Place[]): number {
  const literals = uniform.filter(([row, position]) => operandBytes(instructions[row], position) >= LITERAL_BYTES);
  const literalWords = sum(literals, ([row, position]) => wordsOf(instructions[row].operands[position].type));
  return POOL_BYTES * literalWords + sum(instructions, savedMoveBytes);
}

function pushBytes(region: Region): number {
  return region.isInLeaf && region.home.valueCount < SMALL_FUNCTION_VALUES ? PUSH_BYTES : 0;
}

function price(regions: readonly Region[], target: Target): Choice {
  const helper = new Helper(regions);
  const [model] = regions;
  const { exitCount } = model;
  const outputWords = helper.resultWords - (exitCount > 1 ? 1 : 0);
  const results = helper.escapes.map((position) => model.items[position] as Instruction);
  const booleans = [...results, ...helper.passed.map(([value]) => value)].filter(({ type }) => type === i1);
  const [varying, uniform] = placesOf(regions);
  const fpuBytes = has(target, Feature.singleFloat) ? FPU_BYTES : 0;
  const floatBytes = ({ type }: Value): number => (type.kind === "float" ? fpuBytes * wordsOf(type) : 0);
  // The loads of a row's constants move from the sites to the helper.
  const rowLoadBytes = (MOVE_BYTES + fpuBytes) * helper.tabled.length;
  const rowBytes = rowLoadBytes > 0 ? ROW_ADDRESS_BYTES - rowLoadBytes : 0;
  const fixedBytes =
    3 * booleans.length + results.filter(isConstantOffset).length + sum(results, floatBytes) + rowBytes;
  const callBytes = regions.map((region, at) => {
    const values = helper.inputs.varying.map((column) => column[at]);
    const locals = values.filter(isLocal);
    const inputWords = sum(locals, ({ type }) => wordsOf(type));
    const passingBytes = sum(values, (value) => (isFoldedAddress(value) ? 1 : loadingBytes(value)));
    const ownBytes = Math.max(0, passingBytes - constantBytes(region, varying)) + sum(locals, floatBytes);
    return siteBytes({ inputWords, outputWords, exitCount }) + fixedBytes + ownBytes + pushBytes(region);
  });
  const unrealBytes = unrealBytesOf(model, uniform);
  const bodyBytes =
    sum(model.instructions, (at) => estimateBytes(at, target)) - constantBytes(model, varying) - unrealBytes;
  const overhead = overheadBytes({ inputWords: 0, outputWords, exitCount }) + 4 * booleans.length + rowLoadBytes;
  const savedBytes = sum(callBytes, (bytes) => bodyBytes - bytes) - bodyBytes - overhead;
  return { helper, bodyBytes, overheadBytes: overhead, unrealBytes, callBytes, savedBytes };
}

function largestGroup<Key>(regions: readonly Region[], keyOf: (region: Region, at: number) => Key): Region[] {
  const groups = new Map<Key, Region[]>();
  for (const [at, region] of regions.entries()) addTo(groups, keyOf(region, at), region);
  return [...groups.values()].reduce((best, group) => (group.length > best.length ? group : best));
}

/** Subsets that need a smaller interface: those that agree on an input, or on their results. */
function narrowings({ helper: { regions, inputs } }: Choice): Region[][] {
  const byInput = inputs.varying
    .filter((column) => !column.every(isLocal))
    .map((column) => largestGroup(regions, (region, at) => (isLocal(column[at]) ? region : column[at])));
  const byResults = largestGroup(regions, (region) => `${region.escapes([])}`);
  return [...byInput, byResults].filter(({ length }) => length > 1 && length < regions.length);
}

function fits({ helper }: Choice): boolean {
  return helper.inputWords <= MAX_INPUT_WORDS && helper.resultWords <= MAX_OUTPUT_WORDS;
}

function hasCall({ instructions }: Region): boolean {
  return instructions.some(isRealCall);
}

export function choose(
  regions: readonly Region[],
  target: Target,
  isInLoop: (region: Region) => boolean,
  isForced: boolean,
): Choice | null {
  if (regions.length < 2) return null;
  const worth = (choice: Choice): number => (fits(choice) ? choice.savedBytes : choice.savedBytes / 1000 - 1000);
  let best = price(regions, target);
  if (isForced && fits(best)) return best;
  for (let step = 0; step < MAX_NARROWINGS && best.helper.regions.length > 2; step++) {
    const before = best;
    for (const subset of narrowings(before)) {
      const choice = price(subset, target);
      if (worth(choice) > worth(best)) best = choice;
    }
    if (best === before) break;
  }
  const { bodyBytes, callBytes, helper } = best;
  const paying = helper.regions.filter(
    (region, at) => bodyBytes > callBytes[at] * (isInLoop(region) && !hasCall(region) ? LOOP_RATIO : 1),
  );
  if (paying.length < 2) return null;
  if (paying.length < helper.regions.length) best = price(paying, target);
  return fits(best) && best.savedBytes > MIN_SAVED_BYTES ? best : null;
}

/** The saving, with the estimate of the body replaced by what the helper compiles to. */
export function measureSavedBytes(choice: Choice, made: IrFunction, scale: Scale): number {
  const { helper, callBytes } = choice;
  const helperBytes = scale.measure(made) - choice.unrealBytes;
  const shuffleBytes = hasCall(helper.regions[0]) ? 1 + SHUFFLE_BYTES * helper.inputWords : 0;
  const bodyBytes = helperBytes - choice.overheadBytes - shuffleBytes;
  const believedBytes = Math.min(bodyBytes, choice.bodyBytes * MAX_SURPRISE);
  return sum(callBytes, (bytes) => believedBytes - bytes) - helperBytes;
}
