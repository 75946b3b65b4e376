/**
 * Inlines calls where that makes the module smaller: bodies that are no larger than their calls, and local functions
 * that go once all their calls have. Clear cases are settled by an estimate. For the rest, cheapest first and while the
 * budget lasts, the callers are compiled both ways, which shows when the joined function would run out of registers.
 *
 *     define internal i32 @get(ptr %p) { ret (load %p) };  %v = call i32 @get(ptr %s)      =>      %v = load %s
 */
import { cloneFunction } from "../../ir/clone.js";
import { type Instruction, isLocal, replaceAllUses, type Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { addTo } from "../../support/lists.js";
import { Feature, has } from "../../target/target.js";
import { isWanted, type ModulePass, type PassContext } from "../pass.js";
import { CallLevels } from "../similar/call-levels.js";
import { estimateBytes, instructionsOf, sum } from "../similar/estimate.js";
import { intrinsicName } from "../similar/operations.js";
import { canRearrange } from "../similar/safety.js";
import { cleanUp } from "./clean-up.js";
import { deadGlobals } from "./dead-globals.js";
import { canInline, canInlineAt, inlineCall, mustStaySingle, slotBytes, usesFloats } from "./inline-call.js";
import { directCallee, Survey } from "./survey.js";

// Sizes are in instructions.
/** What trials may compile: so much for each instruction of the module, within these bounds. */
const budgets = { quick: 0, normal: 0.5, max: 20 } as const;
const LEAST_BUDGET = 300;
const MOST_BUDGET = 200_000;
/** A candidate gets a trial unless its estimate loses more than this. */
const slacksBytes = { quick: 0, normal: 4, max: 24 } as const;
/** A body this small needs no more registers than its call. */
const TINY_SIZE = 12;
/** Of a body that is copied, and of all the copies of one that is not tiny. */
const MAX_COPIED_SIZE = 60;
const MAX_COPIES_SIZE = 240;
/** Without a trial: the largest callee and caller, and what the estimate must promise for each call. */
const MAX_UNTRIED_SIZE = 130;
const MAX_CALLER_SIZE = 3000;
const SURE_BYTES = 4;
/** A trial overprices a call, since the callee will get a convention of its own. */
const CONVENTION_BYTES = 1;
/** What inlining may add to a frame that is live during other calls. */
const MAX_ADDED_SLOT_BYTES = 32;

interface Candidate {
  readonly callee: IrFunction;
  readonly calls: readonly Instruction[];
  readonly removesCallee: boolean;
  readonly savedBytes: number;
  /** No copy is larger than the call that it replaces. */
  readonly isClear: boolean;
}

const callerOf = ({ block }: Instruction): IrFunction => block.parent;
const isRealCall = (at: Instruction): boolean => at.op === "call" && intrinsicName(at) === "";

class Inliner {
  private readonly survey: Survey;
  private readonly calls = new Map<IrFunction, Instruction[]>();
  private readonly sizes = new Map<IrFunction, number>();
  private readonly measuredBytes = new Map<IrFunction, number>();
  /** For each function that has taken in another. */
  private readonly addedSlotBytes = new Map<IrFunction, number>();
  private readonly traits = new Map<IrFunction, { readonly isOpen: boolean; readonly usesFloats: boolean }>();
  private readonly untidy = new Set<IrFunction>();
  private levels: CallLevels | null = null;
  private budget: number;

  constructor(private readonly context: PassContext) {
    this.survey = new Survey(context.module);
    for (const subject of context.module.functions()) {
      this.calls.set(subject, this.survey.callsOf(subject));
      this.sizes.set(subject, instructionsOf(subject).length);
    }
    const allowance = budgets[context.effort] * sum([...this.sizes.values()], (size) => size);
    this.budget = Math.min(Math.max(LEAST_BUDGET, allowance), MOST_BUDGET);
  }

  run(): void {
    const doubtful: [IrFunction, number][] = [];
    const isForced = this.context.isForced(inline.name);
    for (const callee of [...this.sizes.keys()].sort((first, second) => this.sizeOf(first) - this.sizeOf(second))) {
      const candidate = this.candidateFor(callee);
      if (candidate === null) continue;
      if (candidate.isClear || isForced || callee.hasAttribute("alwaysinline")) this.commit(candidate);
      else doubtful.push([callee, this.trialCost(candidate)]);
    }
    for (const [callee] of doubtful.sort(([, first], [, second]) => first - second)) {
      const candidate = this.candidateFor(callee);
      if (candidate !== null) this.decide(candidate);
    }
    for (const subject of this.untidy) this.tidy(subject);
    if (this.addedSlotBytes.size > 0 && isWanted(deadGlobals, this.context)) deadGlobals.run(this.context);
  }

  private sizeOf(subject: IrFunction): number {
    return this.sizes.get(subject) ?? 0;
  }

  private tidy(subject: IrFunction): void {
    if (!this.untidy.delete(subject)) return;
    cleanUp(subject, this.context);
    this.sizes.set(subject, instructionsOf(subject).length);
  }

  /** Of its body where `call` is, with the constants that the call passes. */
  private copyBytes(callee: IrFunction, call: Instruction | null): number {
    let body = callee;
    const passed = callee.parameters.map(({ position }) => call?.operands[position + 1]);
    if (passed.some((value) => value && !isLocal(value)) && this.sizeOf(callee) <= MAX_COPIED_SIZE) {
      body = cloneFunction(callee);
      for (const [at, value] of passed.entries())
        if (value && !isLocal(value)) replaceAllUses(body.parameters[at], value);
      cleanUp(body, this.context);
    }
    return sum(instructionsOf(body), (at) => estimateBytes(at, this.context.target)) - 2;
  }

  /** A frame in a recursive cycle is there many times over, so it takes in nothing from outside but tiny bodies. */
  private keepsStackShallow(caller: IrFunction, callee: IrFunction): boolean {
    const addedBytes = slotBytes(callee);
    if (addedBytes === 0 && this.sizeOf(callee) <= TINY_SIZE) return true;
    this.levels ??= new CallLevels(this.context.module);
    if (this.levels.isRecursive(caller)) return addedBytes === 0 && this.levels.isRecursive(callee);
    if (addedBytes === 0 || addedBytes + (this.addedSlotBytes.get(caller) ?? 0) <= MAX_ADDED_SLOT_BYTES) return true;
    return this.sizeOf(caller) <= MAX_COPIED_SIZE && instructionsOf(caller).filter(isRealCall).length === 1;
  }

  /** A caller with no floating point may be the one that turns the FPU on, so its prologue must not come to use it. */
  private mayGrow(caller: IrFunction, addsFloats: boolean): boolean {
    const traits = this.traits.get(caller) ?? { isOpen: canRearrange(caller), usesFloats: usesFloats(caller) };
    this.traits.set(caller, traits);
    return traits.isOpen && (traits.usesFloats || !addsFloats);
  }

  private candidateFor(callee: IrFunction): Candidate | null {
    const { context } = this;
    this.tidy(callee);
    const all = (this.calls.get(callee) ?? []).filter((call) => call.placed && this.sizes.has(callerOf(call)));
    const isOnlyCalled = this.survey.isOnlyCalled(callee) && callee.section === null;
    const isSingle = isOnlyCalled && all.length === 1;
    const isAsked = callee.hasAttribute("alwaysinline") || context.isForced(inline.name);
    const size = this.sizeOf(callee);
    const isSmall = size <= TINY_SIZE || (size <= MAX_COPIED_SIZE && size * all.length <= MAX_COPIES_SIZE);
    if (all.length === 0 || !(isSingle || isSmall || callee.hasAttribute("alwaysinline"))) return null;
    if (!canInline(callee) || (!isSingle && mustStaySingle(callee))) return null;
    const addsFloats = has(context.target, Feature.singleFloat) && usesFloats(callee);
    const allowed = all.filter(
      (call) =>
        canInlineAt(call, callee) &&
        this.mayGrow(callerOf(call), addsFloats) &&
        (isAsked || this.keepsStackShallow(callerOf(call), callee)),
    );
    const bodyBytes = this.copyBytes(callee, null);
    const gains = allowed.map((call) => estimateBytes(call, context.target) - this.copyBytes(callee, call));
    const canRemove = isOnlyCalled && allowed.length === all.length;
    const entryBytes = instructionsOf(callee).some(isRealCall) ? 4 : 2;
    const wholeBytes = sum(gains, (gain) => gain) + bodyBytes + entryBytes;
    const isClear = gains.every((gain) => gain >= 1) || (isSingle && this.sizeOf(callee) <= TINY_SIZE);
    if (isAsked || (canRemove && wholeBytes >= -slacksBytes[context.effort])) {
      return { callee, calls: allowed, removesCallee: canRemove, savedBytes: wholeBytes, isClear };
    }
    const calls = allowed.filter((_, at) => gains[at] >= 1);
    return calls.length === 0 ? null : { callee, calls, removesCallee: false, savedBytes: 0, isClear: true };
  }

  private trialCost({ callee, calls }: Candidate): number {
    const callers = [...new Set(calls.map(callerOf))];
    const unknown = [callee, ...callers].filter((subject) => !this.measuredBytes.has(subject));
    return sum([...unknown, ...callers], (subject) => this.sizeOf(subject)) + calls.length * this.sizeOf(callee);
  }

  private bytesOf(subject: IrFunction): number {
    const bytes = this.measuredBytes.get(subject) ?? this.context.measureBytes(subject);
    this.measuredBytes.set(subject, bytes);
    return bytes;
  }

  private decide(candidate: Candidate): void {
    const { callee, calls, savedBytes, isClear } = candidate;
    const cost = this.trialCost(candidate);
    if (isClear || cost > this.budget) {
      const isModest =
        this.sizeOf(callee) <= MAX_UNTRIED_SIZE &&
        calls.every((call) => this.sizeOf(callerOf(call)) <= MAX_CALLER_SIZE);
      if (isClear || (isModest && savedBytes >= SURE_BYTES * calls.length)) this.commit(candidate);
      return;
    }
    this.budget -= cost;
    const callers = new Set(calls.map(callerOf));
    for (const caller of callers) this.tidy(caller);
    const live = calls.filter(({ placed }) => placed);
    const after = new Map<IrFunction, number>();
    for (const caller of callers) {
      const copies: (Value | undefined)[] = new Array(caller.valueCount);
      const copy = cloneFunction(caller, copies);
      for (const call of live) if (callerOf(call) === caller) inlineCall(copies[call.id] as Instruction, callee);
      cleanUp(copy, this.context);
      after.set(caller, this.context.measureBytes(copy));
    }
    const gainBytes = this.bytesOf(callee) + sum([...after], ([caller, bytes]) => this.bytesOf(caller) - bytes);
    if (gainBytes <= CONVENTION_BYTES * live.length || !this.commit({ ...candidate, calls: live })) return;
    for (const [caller, bytes] of after) this.measuredBytes.set(caller, bytes);
  }

  private commit({ callee, calls, removesCallee }: Candidate): boolean {
    if (calls.length === 0 || !this.context.permit(inline.name, callee)) return false;
    for (const call of calls) {
      const caller = callerOf(call);
      for (const copy of inlineCall(call, callee)) {
        const inner = copy.placed ? directCallee(copy) : null;
        if (inner !== null) addTo(this.calls, inner, copy);
      }
      this.sizes.set(caller, this.sizeOf(caller) + this.sizeOf(callee));
      this.addedSlotBytes.set(caller, (this.addedSlotBytes.get(caller) ?? 0) + slotBytes(callee));
      this.measuredBytes.delete(caller);
      this.untidy.add(caller);
    }
    if (removesCallee) {
      this.context.module.globals.delete(callee.name);
      this.sizes.delete(callee);
    }
    return true;
  }
}

export const inline: ModulePass = { name: "inline", effort: "normal", run: (context) => new Inliner(context).run() };
