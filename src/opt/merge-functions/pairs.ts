/**
 * Merges two functions of any signature and control flow by aligning them (Rocha et al., "Function Merging by Sequence
 * Alignment", CGO 2019). Their bodies become the two sides of a branch on a new parameter, and those are woven.
 */
import type { Block } from "../../ir/block.js";
import { Builder } from "../../ir/builder.js";
import { cloneBlocks } from "../../ir/clone.js";
import { undefinedConstant } from "../../ir/constants.js";
import { isLocal, type Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { voidType } from "../../ir/types.js";
import { Feature, has, type Target } from "../../target/target.js";
import { removeDeadCode } from "../dead-code.js";
import { convert } from "../similar/convert.js";
import { instructionsOf, sum } from "../similar/estimate.js";
import { type Fingerprint, fingerprintOf, nearestPairs } from "../similar/fingerprint.js";
import { marginBytes } from "../similar/margin.js";
import { Matcher } from "../similar/matcher.js";
import { isStaticAlloca, normalCopy } from "../similar/normal-form.js";
import { internalFunction, usesFloats } from "../similar/safety.js";
import { weave } from "../similar/weave.js";
import { tidyControlFlow } from "../simplify-cfg.js";
import { canRewrite } from "./callers.js";
import { objectBytes, shareFrame } from "./frames.js";
import { MERGE_PASS, type Merger } from "./merger.js";
import { Signature } from "./signature.js";

/** A pair that is too large to compile must promise this many times the least saving. */
const UNMEASURED_FACTOR = 1.3;
const ROUNDS = { quick: 0, normal: 2, max: 3 };
const MIN_BYTES = 24;
const MAX_DISSIMILARITY = { quick: 0, normal: 0.35, max: 0.5 };
const PARTNER_COUNT = { quick: 0, normal: 2, max: 5 };
/** The identifier needs a register of its own. */
const IDENTIFIER_BYTES = 6;
/** How much larger than its own a member's stack objects may become. */
const MAX_FRAME_GROWTH_BYTES = 16;
/** Entries that may be aligned, for each entry of the functions on offer. */
const ALIGNMENTS_PER_ENTRY = { quick: 0, normal: 1, max: 12 };

const isMadeInside = (value: Value): boolean => isLocal(value);

export function functionFingerprint({ blocks }: IrFunction, target: Target): Fingerprint {
  const matcher = new Matcher(target, isMadeInside);
  return fingerprintOf(blocks.flatMap((block) => matcher.entriesOf(block)));
}

/** Copies a member into the merged function, with its parameters and result converted. */
function addSide(source: IrFunction, merged: IrFunction, positions: readonly number[]): Block[] {
  const builder = new Builder(merged.blocks[0]);
  const copies: (Value | undefined)[] = [];
  for (const { id, position, type } of source.parameters)
    copies[id] = convert(builder, merged.parameters[positions[position]], type);
  const blocks = [...cloneBlocks(source.blocks, merged, copies).values()];
  const { result } = merged.prototype.type;
  for (const { terminator } of blocks) {
    if (terminator.op !== "ret" || result === voidType) continue;
    terminator.setOperands([
      convert(Builder.before(terminator), terminator.operands[0] ?? undefinedConstant(result), result),
    ]);
  }
  return blocks;
}

function build(
  members: readonly IrFunction[],
  copies: readonly IrFunction[],
  signature: Signature,
  merger: Merger,
): IrFunction {
  const [first] = members;
  const merged = internalFunction(`${first.name}.merged`, signature.prototype, first);
  const head = merged.addBlock();
  const sides = copies.map((copy, side) => addSide(copy, merged, signature.positions[side]));
  const builder = new Builder(head);
  builder.origin = first.origin;
  shareFrame(head, sides);
  builder.branch(merged.parameters[merged.parameters.length - 1], sides[0][0], sides[1][0]);
  // Calls to either member are calls to the merged function, which can then be matched.
  for (const call of instructionsOf(merged)) {
    const side = call.op === "call" ? members.indexOf(call.operands[0] as IrFunction) : -1;
    if (side >= 0 && canRewrite(call)) merger.rewrite(call, signature.routes[side], merged);
  }
  const isInside = (value: Value): boolean => value.kind === "instruction" && value.block !== head;
  weave(head, sides, new Matcher(merger.context.target, isInside).align(sides[0], sides[1]));
  tidyControlFlow(merged);
  removeDeadCode(merged);
  return merged;
}

function canShareFrame(members: readonly IrFunction[], merger: Merger): boolean {
  const [larger, ...sizes] = objectBytes(members);
  // One with no floating point may run while the FPU is off, so its prologue and its accesses must not come to use it.
  if (has(merger.context.target, Feature.singleFloat) && usesFloats(members[0]) !== usesFloats(members[1]))
    return false;
  const isRecursive = members.some((member) => merger.levels.isRecursive(member));
  return sizes.every((bytes) => larger - bytes <= (isRecursive ? 0 : MAX_FRAME_GROWTH_BYTES));
}

/** Merges them if it can and that pays, and returns the merged function. */
function mergePair(members: readonly IrFunction[], merger: Merger): IrFunction | null {
  const { context, isForced } = merger;
  if (members[0].section !== members[1].section || !Signature.canUnite(members)) return null;
  const copies = members.map(normalCopy);
  const matcher = new Matcher(context.target, isMadeInside);
  const pairs = matcher.align(copies[0].blocks, copies[1].blocks);
  const leastBytes = marginBytes(pairs, context.target);
  const sharedBytes = matcher.savedBytes(pairs) - IDENTIFIER_BYTES;
  if (!(isForced || sharedBytes > leastBytes) || !canShareFrame(members, merger)) return null;
  const signature = new Signature(members, pairs);
  const routeBytes = sum(signature.routes, (route) => merger.routeBytes(route, signature.prototype));
  const estimateBytes = sharedBytes - routeBytes;
  if (!Number.isFinite(routeBytes) || !(isForced || estimateBytes > leastBytes)) return null;
  if (merger.levels.wouldFormCycle(members)) return null;
  const count = sum(members, (member) => instructionsOf(member).length);
  const isMeasured = !isForced && merger.scale.canAfford(2 * count);
  if (!isForced && !isMeasured && estimateBytes <= UNMEASURED_FACTOR * (leastBytes + IDENTIFIER_BYTES)) return null;
  const merged = build(members, copies, signature, merger);
  if (isMeasured) {
    const savedBytes =
      sum(members, (member) => merger.scale.measure(member)) - merger.scale.measure(merged) - routeBytes;
    if (savedBytes <= leastBytes) return null;
  }
  if (!context.permit(MERGE_PASS, members[0])) return null;
  merged.name = context.module.unusedName(merged.name);
  merger.callers.scan(context.module.add(merged));
  merger.install(signature.routes, merged);
  return merged;
}

function hasFixedFrame(subject: IrFunction): boolean {
  return instructionsOf(subject).every((each) => each.op !== "alloca" || isStaticAlloca(each));
}

interface Offer {
  readonly subject: IrFunction;
  readonly print: Fingerprint;
  readonly count: number;
  readonly round: number;
}

/** Tries the most similar pairs, in rounds: a merged function is on offer in the next. */
export function mergePairs(subjects: readonly IrFunction[], merger: Merger): void {
  const { target, effort } = merger.context;
  const level = merger.isForced ? "max" : effort;
  const offersOf = (list: readonly IrFunction[], round: number): Offer[] =>
    list
      .filter((subject) => merger.canMerge(subject) && merger.canForward(subject) && hasFixedFrame(subject))
      .map((subject) => ({ subject, print: functionFingerprint(subject, target), count: subject.valueCount, round }))
      .filter(({ print }) => print.bytes >= MIN_BYTES);
  let offers = offersOf(subjects, 0);
  for (let round = 0; round < ROUNDS[level] && offers.at(-1)?.round === round; round++) {
    merger.forgetLevels();
    let entriesLeft = ALIGNMENTS_PER_ENTRY[level] * sum(offers, ({ count }) => count);
    const prints = offers.map(({ print }) => print);
    const firstNew = offers.findIndex((offer) => offer.round === round);
    const taken = new Set<Offer>();
    const made = nearestPairs(prints, PARTNER_COUNT[level], MAX_DISSIMILARITY[level], firstNew).flatMap(
      ({ first, second }) => {
        const pair = [offers[first], offers[second]];
        if (entriesLeft < 0 || pair.some((each) => taken.has(each))) return [];
        entriesLeft -= sum(pair, ({ count }) => count);
        const merged = mergePair(
          pair.map(({ subject }) => subject),
          merger,
        );
        if (merged !== null) for (const offer of pair) taken.add(offer);
        return merged ?? [];
      },
    );
    offers = [...offers.filter((offer) => !taken.has(offer)), ...offersOf(made, round + 1)];
  }
}
