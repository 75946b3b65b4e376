/**
 * The last step of refinement, which always runs. Afterwards every `switch` is a jump table: its cases are 0 to n - 1
 * in order, its value is in that range, and its default repeats the first destination. The rest become branches. This
 * file tries the ways of looking at a switch, switch-plan.ts prices each, and the smallest is built.
 *
 *     switch %i [5: a, 9: b, 13: c, 17: d], else e    =>    %k = rotr (%i - 5), 2;  if %k > 3 goto e;  table a b c d
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { type IntegerConstant, wordConstant } from "../ir/constants.js";
import { distinctSuccessors, removeUnreachableBlocks, splitEdge } from "../ir/edit.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { voidType } from "../ir/types.js";
import { isDeadEnd } from "../opt/simplify-cfg.js";
import { Feature, has } from "../target/target.js";
import type { RefineContext } from "./choices.js";
import { KnownBits } from "./known-bits.js";
import { type Dispatch, planDispatch, type Rules, type Run, type Step, stepsBytes } from "./switch-plan.js";

/** Disabling it leaves a plain chain of compares. */
export const SWITCH_PASS = "switches";

const TABLE_BYTES = { thumb1: 8, thumb2: 4 };
const LONGEST_CHAIN = { hot: 4, other: 24 };
/** A value with fewer possibilities than this has them all listed, so that no range check is needed. */
const MAX_LISTED_VALUES = 256;

interface Case {
  /** Unsigned. */
  readonly value: number;
  readonly target: Block;
}

/** One way of looking at a switch: what is done to the value first, and the dispatch on the result. */
interface View extends Dispatch {
  readonly prefix: readonly Step[];
}

/** Joins cases, sorted by value, into runs. They start after the widest gap, so that -1 comes just before 0. */
function toRuns(cases: readonly Case[], hasNoOthers: boolean): Run[] {
  let start = 0;
  let widestGap = cases[0].value + 2 ** 32 - cases[cases.length - 1].value;
  for (let position = 1; position < cases.length; position++) {
    const gap = cases[position].value - cases[position - 1].value;
    if (gap > widestGap) [start, widestGap] = [position, gap];
  }
  const runs: Run[] = [];
  for (let count = 0; count < cases.length; count++) {
    const position = (start + count) % cases.length;
    const { value, target } = cases[position];
    const low = start > 0 && position >= start ? value - 2 ** 32 : value;
    const last = runs.at(-1);
    if (last?.target === target && (hasNoOthers || last.high + 1 === low)) last.high = low;
    else runs.push({ low, high: low, target });
  }
  return runs;
}

/** Where every possible value is listed, the destination with the most runs can be left to the default instead. */
function completeViews(prefix: readonly Step[], cases: readonly Case[]): View[] {
  const runs = toRuns(cases, true);
  const counts = new Map<Block, number>();
  for (const { target } of runs) counts.set(target, (counts.get(target) ?? 0) + 1);
  const [commonest] = [...counts].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
  const others = cases.filter(({ target }) => target !== commonest);
  const views: View[] = [{ prefix, runs, otherwise: null }];
  if (others.length > 0) views.push({ prefix, runs: toRuns(others, false), otherwise: commonest });
  return views;
}

function viewsOf(prefix: readonly Step[], cases: readonly Case[], otherwise: Block | null, maximum: number): View[] {
  if (otherwise === null) return completeViews(prefix, cases);
  const plain = { prefix, runs: toRuns(cases, false), otherwise };
  if (maximum >= Math.min(MAX_LISTED_VALUES, cases[cases.length - 1].value + 8)) return [plain];
  const listed = Array.from({ length: maximum + 1 }, (_, value) => ({ value, target: otherwise }));
  for (const entry of cases) listed[entry.value] = entry;
  return [plain, ...completeViews(prefix, listed)];
}

/** Cases a power of two apart become neighbours when rotated; any other value then gets high bits and misses. */
function rotatedViews(cases: readonly Case[], otherwise: Block | null, possibleBits: number): View[] {
  const first = toRuns(cases, false)[0].low;
  const differences = cases.reduce((bits, { value }) => bits | (value - first), 0);
  const amount = 31 - Math.clz32(differences & -differences);
  if (amount <= 0) return [];
  const lowBits = 2 ** amount - 1;
  const isShift = otherwise === null || (possibleBits & lowBits) === 0;
  const bases = first !== 0 && ((first & lowBits) === 0 || isShift) ? [0, first] : [first];
  return bases.flatMap((base) => {
    const prefix: Step[] = base === 0 ? [] : [{ kind: "subtract", amount: base | 0 }];
    prefix.push({ kind: "rotate", amount, isShift });
    const rotated = cases.map(({ value, target }) => ({ value: (value - base) >>> amount, target })).sort(byValue);
    return viewsOf(prefix, rotated, otherwise, isShift && base === 0 ? possibleBits >>> amount : 2 ** 32);
  });
}

function byValue(first: Case, second: Case): number {
  return first.value - second.value;
}

function smallestSteps(views: readonly View[], rules: Rules): readonly Step[] {
  const plans = views.map((view) => [...view.prefix, ...planDispatch(view, rules)]);
  return plans.reduce((best, plan) => (stepsBytes(plan, rules) < stepsBytes(best, rules) ? plan : best));
}

function casesOf({ operands, targets }: Instruction): Case[] {
  return targets.slice(1).map((target, at) => ({ value: (operands[at + 1] as IntegerConstant).word >>> 0, target }));
}

function plainSteps(terminator: Instruction): Step[] {
  const tests = casesOf(terminator).map(({ value, target }): Step => ({ kind: "equal", value, target }));
  return [...tests, { kind: "jump", target: terminator.targets[0] }];
}

function chooseSteps(terminator: Instruction, possibleBits: number, context: RefineContext): readonly Step[] {
  const [value] = terminator.operands;
  const [fallback] = terminator.targets;
  const cases = casesOf(terminator)
    .filter((entry) => (entry.value & ~possibleBits) === 0 && entry.target !== fallback)
    .sort(byValue);
  if (cases.length === 0) return [{ kind: "jump", target: fallback }];
  const otherwise = isDeadEnd(fallback) ? null : fallback;
  const views = [...viewsOf([], cases, otherwise, possibleBits), ...rotatedViews(cases, otherwise, possibleBits)];
  const { parent } = terminator.block;
  const tableBytes = has(context.target, Feature.thumb2) ? TABLE_BYTES.thumb2 : TABLE_BYTES.thumb1;
  const rules: Rules = {
    target: context.target,
    tableBytes: parent.prototype.attributes.get("no-jump-tables") === "true" ? Number.POSITIVE_INFINITY : tableBytes,
    longestChain: parent.hasAttribute("hot") ? LONGEST_CHAIN.hot : LONGEST_CHAIN.other,
    keepsValue: value.kind === "instruction" || value.kind === "argument" ? value.users.length > 1 : false,
  };
  return smallestSteps(views, rules);
}

/** Builds a list of steps. Edges into a block with phis share one landing block, so that its copies are made once. */
class Emitter {
  constructor(
    private readonly terminator: Instruction,
    private readonly landings: ReadonlyMap<Block, Block>,
  ) {}

  emit(steps: readonly Step[], start: Block, input: Value): void {
    const builder = new Builder(start);
    builder.origin = this.terminator.origin;
    let value = input;
    for (const [position, step] of steps.entries()) {
      if (step.kind === "subtract") value = builder.binary("add", value, wordConstant(-step.amount));
      else if (step.kind === "rotate") {
        value = builder.binary(step.isShift ? "lshr" : "rotr", value, wordConstant(step.amount));
      } else if (step.kind === "jump") builder.jump(this.landing(step.target));
      else if (step.kind === "table") {
        const cases = step.targets.map((_, index) => wordConstant(index));
        const targets = [step.targets[0], ...step.targets].map((target) => this.landing(target));
        builder.emit("switch", voidType, [value, ...cases], targets);
      } else {
        const following = steps[position + 1];
        const taken = step.kind === "within" ? this.blockFor(step.inner, value) : this.landing(step.target);
        const rest = following.kind === "jump" ? this.landing(following.target) : start.parent.addBlock();
        if (taken === rest) builder.jump(rest);
        else builder.branch(this.test(builder, step, value), taken, rest);
        if (following.kind === "jump") return;
        builder.block = rest;
      }
    }
  }

  private test(builder: Builder, step: Step & { kind: "equal" | "bits" | "within" }, value: Value): Value {
    if (step.kind === "equal") return builder.compare("eq", value, wordConstant(step.value));
    if (step.kind === "within") return builder.compare("ule", value, wordConstant(step.limit));
    return builder.compare("slt", builder.binary("shl", wordConstant(step.mask), value), wordConstant(0));
  }

  private blockFor(steps: readonly Step[], value: Value): Block {
    if (steps[0].kind === "jump") return this.landing(steps[0].target);
    const block = this.terminator.block.parent.addBlock();
    this.emit(steps, block, value);
    return block;
  }

  private landing(target: Block): Block {
    return this.landings.get(target) ?? target;
  }
}

function replaceSwitch(terminator: Instruction, steps: readonly Step[]): void {
  const { block } = terminator;
  const [value] = terminator.operands;
  const joins = distinctSuccessors(block).filter((target) => target.first?.op === "phi");
  const landings = new Map(joins.map((target) => [target, splitEdge(block, target)]));
  terminator.erase();
  new Emitter(terminator, landings).emit(steps, block, value);
  for (const [target, landing] of landings) {
    const [source] = landing.predecessors;
    if (landing.predecessors.length !== 1 || source.terminator.op !== "br") continue;
    source.retarget(landing, target);
    target.renameIncoming(landing, source);
  }
}

export function lowerSwitches(subject: IrFunction, context: RefineContext): void {
  const switches = subject.blocks.map((block) => block.terminator).filter(({ op }) => op === "switch");
  if (switches.length === 0) return;
  const optimises = context.isEnabled(SWITCH_PASS) && context.permit(SWITCH_PASS, subject);
  const known = optimises ? new KnownBits(subject, false) : null;
  for (const terminator of switches) {
    const possibleBits = known ? ~known.nearZeros(terminator.operands[0]) >>> 0 : undefined;
    const steps = possibleBits === undefined ? plainSteps(terminator) : chooseSteps(terminator, possibleBits, context);
    replaceSwitch(terminator, steps);
  }
  removeUnreachableBlocks(subject);
}
