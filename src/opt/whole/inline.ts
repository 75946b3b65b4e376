/**
 * Inlines calls where that makes the module smaller: bodies that are no larger than their calls, and local functions
 * that go once all their calls have. Clear cases are settled by an estimate. For the rest, cheapest first and while the
 * budget lasts, the callers are compiled both ways, which shows when the joined function would run out of registers.
 *
 *     define internal i32 @get(ptr %p) { ret (load %p) };  %v = call i32 @get(ptr %s)      =>      %v = load %s
 */
import { cloneFunction } from "../../ir/clone.js";
import {
  type Argument,
  type Instruction,
  isLocal,
  type Opcode,
  replaceAllUses,
  type Value,
} from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { addTo } from "../../support/lists.js";
import { Feature, has } from "../../target/target.js";
import { isWanted, type ModulePass, type PassContext } from "../pass.js";
import { CallLevels } from "../similar/call-levels.js";
import { estimateBytes, instructionsOf, loadingBytes, sum } from "../similar/estimate.js";
import { intrinsicName } from "../similar/operations.js";
import { canRearrange, usesFloats } from "../similar/safety.js";
import { cleanUp } from "./clean-up.js";
import { deadGlobals } from "./dead-globals.js";
import { canInline, canInlineAt, inlineCall, mustStaySingle, slotBytes } from "./inline-call.js";
import { directCallee, Survey } from "./survey.js";

// Sizes are in instructions.
/** What trials may compile: so much for each instruction of the module, up to a limit. */
const budgets = {
  quick: { share: 0, most: 0 },
  normal: { share: 0.15, most: 1500 },
  max: { share: 20, most: 200_000 },
} as const;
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

const RETURN_BYTES = 2;
const decidingOperations: ReadonlySet<Opcode> = new Set(["icmp", "br", "switch", "select", "and"]);

interface Candidate {
  readonly callee: IrFunction;
  readonly calls: readonly Instruction[];
  readonly removesCallee: boolean;
  readonly savedBytes: number;
  /** It is asked for, or no copy is larger than the call that it replaces. */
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
    const { share, most } = budgets[context.effort];
    this.budget = Math.min(share * sum([...this.sizes.values()], (size) => size), most);
  }

  run(): void {
    const doubtful: [IrFunction, number][] = [];
    for (const callee of [...this.sizes.keys()].sort((first, second) => this.sizeOf(first) - this.sizeOf(second))) {
      const candidate = this.candidateFor(callee);
      if (candidate === null) continue;
      if (candidate.isClear) this.commit(candidate);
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

  private bodyBytes(subject: IrFunction): number {
    return sum(instructionsOf(subject), (at) => estimateBytes(at, this.context.target)) - RETURN_BYTES;
  }

  /** What a copy of the body saves where `call` is. It is specialised only for constants that may settle a branch. */
  private gainBytes(call: Instruction, callee: IrFunction, bodyBytes: number): number {
    const passed = ({ position }: Argument): Value => call.operands[position + 1];
    const constant = callee.parameters.filter((each) => each.users.length > 0 && !isLocal(passed(each)));
    const callBytes = estimateBytes(call, this.context.target);
    const decides = ({ users }: Argument): boolean => users.some(({ op }) => decidingOperations.has(op));
    if (this.sizeOf(callee) > MAX_COPIED_SIZE || !constant.some(decides)) {
      return callBytes - bodyBytes - sum(constant, (parameter) => loadingBytes(passed(parameter)));
    }
    const copy = cloneFunction(callee);
    for (const parameter of constant) replaceAllUses(copy.parameters[parameter.position], passed(parameter));
    cleanUp(copy, this.context);
    return callBytes - this.bodyBytes(copy);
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

  /** Those of the calls that may be inlined. */
  private allowed(calls: readonly Instruction[], callee: IrFunction, isSingle: boolean): readonly Instruction[] {
    if (calls.length === 0 || !canInline(callee) || (!isSingle && mustStaySingle(callee))) return [];
    const addsFloats = has(this.context.target, Feature.singleFloat) && usesFloats(callee);
    return calls.filter(
      (call) =>
        canInlineAt(call, callee) &&
        this.mayGrow(callerOf(call), addsFloats) &&
        (this.isAsked(callee) || this.keepsStackShallow(callerOf(call), callee)),
    );
  }

  private isAsked(callee: IrFunction): boolean {
    return callee.hasAttribute("alwaysinline") || this.context.isForced(inline.name);
  }

  private candidateFor(callee: IrFunction): Candidate | null {
    this.tidy(callee);
    const all = (this.calls.get(callee) ?? []).filter((call) => call.placed && this.sizes.has(callerOf(call)));
    const isOnlyCalled = this.survey.isOnlyCalled(callee) && callee.section === null;
    const isSingle = isOnlyCalled && all.length === 1;
    const size = this.sizeOf(callee);
    const isSmall = size <= TINY_SIZE || (size <= MAX_COPIED_SIZE && size * all.length <= MAX_COPIES_SIZE);
    if (all.length === 0 || !(isSingle || isSmall || callee.hasAttribute("alwaysinline"))) return null;
    if (callee.hasAttribute("noinline")) return null;
    const bodyBytes = this.bodyBytes(callee);
    const gains = all.map((call) => this.gainBytes(call, callee, bodyBytes));
    const entryBytes = RETURN_BYTES * (instructionsOf(callee).some(isRealCall) ? 2 : 1);
    const savedBytes = sum(gains, (gain) => gain) + bodyBytes + entryBytes;
    const mayGo = isOnlyCalled && savedBytes >= -slacksBytes[this.context.effort];
    const paying = new Set(this.isAsked(callee) ? all : all.filter((_, at) => gains[at] >= 1));
    const allowed = this.allowed(mayGo ? all : [...paying], callee, isSingle);
    if (isOnlyCalled && allowed.length === all.length) {
      const isClear = paying.size === all.length || (isSingle && size <= TINY_SIZE);
      return { callee, calls: all, removesCallee: true, savedBytes, isClear };
    }
    const calls = allowed.filter((call) => paying.has(call));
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
    const isModest =
      this.sizeOf(callee) <= MAX_UNTRIED_SIZE && calls.every((call) => this.sizeOf(callerOf(call)) <= MAX_CALLER_SIZE);
    const isLikely = isModest && savedBytes >= SURE_BYTES * calls.length;
    // Below the greatest effort, trials are kept for what the estimate leaves in doubt.
    if (isClear || (isLikely && (cost > this.budget || this.context.effort !== "max"))) this.commit(candidate);
    else if (cost <= this.budget) this.tryOut(candidate, cost);
  }

  private tryOut(candidate: Candidate, cost: number): void {
    const { callee, calls } = candidate;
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
