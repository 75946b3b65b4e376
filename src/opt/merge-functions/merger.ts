/** What all kinds of merging share: who may be merged, what reaching a merged function costs, and sending callers there. */
import { Builder } from "../../ir/builder.js";
import type { Constant } from "../../ir/constants.js";
import { Flag, type Instruction, noAttributes, type Value } from "../../ir/instruction.js";
import { runTimeHelpers } from "../../ir/internalize.js";
import type { IrFunction } from "../../ir/module.js";
import { voidType } from "../../ir/types.js";
import { Feature, has } from "../../target/target.js";
import type { PassContext } from "../pass.js";
import { CallLevels } from "../similar/call-levels.js";
import { convert } from "../similar/convert.js";
import { CALL_BYTES, instructionsOf, loadingBytes, MOVE_BYTES, sum, wordsOf } from "../similar/estimate.js";
import { canBeShared, intrinsicName } from "../similar/operations.js";
import { canGiveCode, HELPER_ATTRIBUTE, reachesIntoComdat } from "../similar/safety.js";
import { Scale } from "../similar/scale.js";
import { Callers } from "./callers.js";

export const MERGE_PASS = "merge-functions";
const ARGUMENT_WORDS = 4;
/** A push and a pop around a thunk's call. */
const FRAME_BYTES = 4;
const FIXING_ATTRIBUTES = ["hot", "nomerge", "interrupt", "alignstack", "returns_twice", "noduplicate", "convergent"];

/** How a call to `original` becomes one to the merged function: each argument is a constant or an old argument's position. */
export interface Route {
  readonly original: IrFunction;
  readonly sources: readonly (number | Constant)[];
}

/** As much of a merged function as the price of a route depends on. */
export type Destination = Pick<IrFunction["prototype"], "type">;

function forward(
  builder: Builder,
  route: Route,
  merged: IrFunction,
  values: readonly Value[],
): [Instruction, Value | null] {
  const { prototype } = merged;
  const { result } = route.original.prototype.type;
  const passed = route.sources.map((source, at) =>
    typeof source === "number" ? convert(builder, values[source], prototype.type.parameters[at]) : source,
  );
  const call = builder.call(merged, { ...prototype, attributes: noAttributes }, passed);
  return [call, result === voidType ? null : convert(builder, call, result)];
}

export class Merger {
  readonly isForced: boolean;
  private readonly isRunTimeHelper: (name: string) => boolean;
  private knownCallers: Callers | null = null;
  private knownLevels: CallLevels | null = null;
  private knownScale: Scale | null = null;

  constructor(readonly context: PassContext) {
    this.isForced = context.isForced(MERGE_PASS);
    this.isRunTimeHelper = runTimeHelpers(context.module);
  }

  // Most modules have nothing to merge at quick effort, so these are made when first needed.
  get callers(): Callers {
    this.knownCallers ??= new Callers(this.context.module);
    return this.knownCallers;
  }

  get levels(): CallLevels {
    this.knownLevels ??= new CallLevels(this.context.module);
    return this.knownLevels;
  }

  get scale(): Scale {
    this.knownScale ??= new Scale(this.context);
    return this.knownScale;
  }

  /** Call it when functions have been made that may be merged in their turn. */
  forgetLevels(): void {
    this.knownLevels = null;
  }

  readonly canMerge = (subject: IrFunction): boolean =>
    subject.alignBytes <= 4 &&
    !FIXING_ATTRIBUTES.some((name) => subject.hasAttribute(name)) &&
    canGiveCode(subject, this.isRunTimeHelper) &&
    instructionsOf(subject).every((instruction) => canBeShared(instruction) && !reachesIntoComdat(instruction));

  /** Whether another function can take its arguments and pass them on. */
  canForward(subject: IrFunction): boolean {
    const { type, parameterAttributes } = subject.prototype;
    if (type.variadic || parameterAttributes.some((attributes) => attributes.has("byval"))) return false;
    return !instructionsOf(subject).some((instruction) => intrinsicName(instruction).startsWith("llvm.va_start"));
  }

  /** Of all that must change for it, the thunk included. Infinite if it would need a thunk that it may not have. */
  routeBytes(route: Route, destination: Destination): number {
    return Math.min(...this.options(route, destination));
  }

  /** Rewrites the calls and removes the original, or leaves a thunk where that is needed or smaller. */
  redirect(route: Route, merged: IrFunction): void {
    const { callers } = this;
    const { original } = route;
    const [rewrittenBytes, thunkBytes] = this.options(route, merged.prototype);
    const needsSymbol = callers.needsSymbol(original);
    callers.emptyOut(original);
    if (rewrittenBytes <= thunkBytes) {
      for (const call of callers.callsTo(original)) callers.addCall(merged, this.rewrite(call, route, merged));
    }
    if (needsSymbol || rewrittenBytes > thunkBytes) this.makeThunk(route, merged);
    else callers.remove(original);
  }

  /** Sends all the members' callers to `merged`, which is in the module and has been scanned. */
  install(routes: readonly Route[], merged: IrFunction): void {
    for (const route of routes) this.redirect(route, merged);
    this.levels.noteMerged(routes.map(({ original }) => original));
  }

  /** Returns the call that takes its place. */
  rewrite(call: Instruction, route: Route, merged: IrFunction): Instruction {
    const [made, result] = forward(Builder.before(call), route, merged, call.operands.slice(1));
    made.flags |= call.flags & (Flag.tail | Flag.notail);
    if (result === null) call.erase();
    else call.replaceWith(result);
    return made;
  }

  /** Whether a thunk would end in a jump, and so add no level to the stack. */
  private isTail({ original, sources }: Route, { type }: Destination): boolean {
    const { result } = original.prototype.type;
    const isUnchanged = type === original.prototype.type && sources.every((source, at) => source === at);
    const fits = sum(type.parameters, (each) => Math.max(wordsOf(each), each.alignBytes > 4 ? 3 : 0)) <= ARGUMENT_WORDS;
    return isUnchanged || (fits && (result === voidType || result === type.result));
  }

  /** The bytes with every call rewritten, and with every call left to go through a thunk. */
  private options(route: Route, destination: Destination): [rewritten: number, throughThunk: number] {
    const { original, sources } = route;
    const { parameters } = destination.type;
    const spilledWords = (types: typeof parameters): number => Math.max(0, sum(types, wordsOf) - ARGUMENT_WORDS);
    const addedWords = spilledWords(parameters) - spilledWords(original.prototype.type.parameters);
    const loadBytes = sum(sources, (source) => (typeof source === "number" ? 0 : loadingBytes(source)));
    const siteBytes = loadBytes + addedWords;
    const moveBytes = MOVE_BYTES * sources.filter((source, at) => typeof source === "number" && source !== at).length;
    const isTail = this.isTail(route, destination);
    const jumpBytes =
      isTail && has(this.context.target, Feature.baseline) ? CALL_BYTES - 1 : CALL_BYTES + (isTail ? 0 : FRAME_BYTES);
    const isAllowed = this.canForward(original) && (isTail || this.levels.canLower(original));
    const thunkBytes = isAllowed ? jumpBytes + siteBytes + moveBytes : Number.POSITIVE_INFINITY;
    const callBytes = this.callers.callsTo(original).length * (siteBytes + moveBytes / 2);
    return [callBytes + (this.callers.needsSymbol(original) ? thunkBytes : 0), thunkBytes];
  }

  private makeThunk(route: Route, merged: IrFunction): void {
    const { original } = route;
    const builder = new Builder(original.addBlock());
    builder.origin = original.origin;
    const [call, result] = forward(builder, route, merged, original.parameters);
    call.flags |= Flag.tail;
    this.callers.addCall(merged, call);
    builder.emit("ret", voidType, result === null ? [] : [result]);
    if (this.isTail(route, merged.prototype)) return;
    this.levels.noteLowered(original);
    original.prototype = {
      ...original.prototype,
      attributes: new Map([...original.prototype.attributes, [HELPER_ATTRIBUTE, ""]]),
    };
  }
}
