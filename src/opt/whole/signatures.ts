/**
 * Carries facts across direct calls. An argument or result that is always one constant becomes that constant; one that
 * nobody uses is no longer passed; and what follows a call to a function that cannot return goes.
 *
 *     define internal i32 @f(i32 %a, i32 %b) { store %a, @v; ret i32 0 }      define internal void @f() { store 1, @v }
 *     %r = call i32 @f(i32 1, i32 %x)                                    =>   call void @f()
 */
import { isSameValue } from "../../ir/constants.js";
import { keepOnlyEdge, splitBlock } from "../../ir/edit.js";
import {
  type Argument,
  type Attributes,
  Flag,
  type Instruction,
  isLocal,
  noAttributes,
  type Prototype,
  replaceAllUses,
  type Value,
} from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { functionType, pointerType, voidType } from "../../ir/types.js";
import { present } from "../../support/errors.js";
import { isUndefined } from "../fold.js";
import type { PassContext } from "../pass.js";
import { prototypeOf } from "../similar/operations.js";
import { isTabular } from "../tables.js";
import { isTrusted, type Survey } from "./survey.js";

export const SIGNATURES_PART = "signatures";

type Edit = (() => void) | null;

/** The constant that all the values are, or may be taken to be. */
function commonConstant(values: readonly Value[]): Value | null {
  const defined = values.filter((value) => !isUndefined(value));
  const [first] = defined;
  return first && !isLocal(first) && isTabular(first) && defined.every((value) => isSameValue(value, first))
    ? first
    : null;
}

function returnsOf({ blocks }: IrFunction): Instruction[] {
  return blocks.map(({ terminator }) => terminator).filter(({ op }) => op === "ret");
}

function endPathsAtCalls(subject: IrFunction, calls: readonly Instruction[]): Edit {
  const continuing = calls.filter(({ next }) => next?.op !== "unreachable");
  if (returnsOf(subject).length > 0 || (subject.hasAttribute("noreturn") && continuing.length === 0)) return null;
  return () => {
    subject.prototype = { ...subject.prototype, attributes: new Map(subject.prototype.attributes).set("noreturn", "") };
    for (const call of continuing) {
      splitBlock(present(call.next));
      keepOnlyEdge(call.block, null);
    }
  };
}

function propagateResult(subject: IrFunction, calls: readonly Instruction[]): Edit {
  if (!calls.some(({ users }) => users.length > 0)) return null;
  const result = commonConstant(returnsOf(subject).map(({ operands }) => operands[0]));
  if (result === null) return null;
  // A call whose result is returned at once is a tail call, which is shorter than a call and a constant.
  const used = calls.filter(({ users, next }) => users.some((user) => user !== next || user.op !== "ret"));
  if (used.length === 0) return null;
  return () => {
    for (const call of used) replaceAllUses(call, result);
  };
}

/** For a function that now names memory which it used to reach through an argument. */
function beyondArguments(prototype: Prototype): Prototype {
  const memory = prototype.attributes.get("memory");
  if (typeof memory !== "string" || !memory.includes("argmem")) return prototype;
  return {
    ...prototype,
    attributes: new Map(prototype.attributes).set("memory", memory.includes("write") ? "readwrite" : "read"),
  };
}

function propagateArguments(subject: IrFunction, calls: readonly Instruction[]): Edit {
  const constants = subject.parameters.flatMap((parameter) => {
    if (parameter.users.length === 0 || subject.prototype.parameterAttributes[parameter.position].has("byval"))
      return [];
    const passed = calls.map(({ operands }) => operands[parameter.position + 1]);
    const value = commonConstant(passed.filter((each) => each !== parameter));
    return value === null ? [] : [{ parameter, value }];
  });
  if (constants.length === 0) return null;
  return () => {
    for (const { parameter, value } of constants) replaceAllUses(parameter, value);
    if (!constants.some(({ value }) => value.type === pointerType)) return;
    subject.prototype = beyondArguments(subject.prototype);
    for (const call of calls)
      call.detail = { kind: "call", prototype: beyondArguments(present(prototypeOf(call))), signature: null };
  };
}

/** It is used for nothing but to be passed on, in the same place, when the function calls itself. */
function isIdle(parameter: Argument, subject: IrFunction, calls: ReadonlySet<Instruction>): boolean {
  const isPassedOn = (user: Instruction): boolean =>
    calls.has(user) && user.operands.every((operand, at) => operand !== parameter || at === parameter.position + 1);
  return parameter.users.every(isPassedOn) && !subject.prototype.parameterAttributes[parameter.position].has("nest");
}

function without(attributes: Attributes, names: readonly string[]): Attributes {
  return new Map([...attributes].filter(([name]) => !names.includes(name)));
}

function narrowPrototype(old: Prototype, isKept: readonly boolean[], keepsResult: boolean): Prototype {
  const kept = <T>(list: readonly T[]): T[] => list.filter((_, at) => isKept[at]);
  return {
    type: functionType(keepsResult ? old.type.result : voidType, kept(old.type.parameters)),
    callingConvention: old.callingConvention,
    attributes: without(old.attributes, ["allocsize", "allockind"]),
    resultAttributes: keepsResult ? old.resultAttributes : noAttributes,
    parameterAttributes: kept(old.parameterAttributes).map((each) =>
      keepsResult ? each : without(each, ["returned"]),
    ),
  };
}

function dropUnused(subject: IrFunction, calls: readonly Instruction[]): Edit {
  const callSet = new Set(calls);
  const isKept = subject.parameters.map((parameter) => !isIdle(parameter, subject, callSet));
  const keepsResult = calls.some(({ users }) =>
    users.some(({ op, block }) => op !== "ret" || block.parent !== subject),
  );
  if (isKept.every(Boolean) && (keepsResult || subject.prototype.type.result === voidType)) return null;
  return () => {
    subject.prototype = narrowPrototype(subject.prototype, isKept, keepsResult);
    subject.parameters = subject.parameters.filter((_, at) => isKept[at]);
    for (const [position, parameter] of subject.parameters.entries()) parameter.position = position;
    if (!keepsResult) for (const exit of returnsOf(subject)) exit.setOperands([]);
    for (const call of calls) {
      const prototype = narrowPrototype(present(prototypeOf(call)), isKept, keepsResult);
      call.setOperands(call.operands.filter((_, at) => at === 0 || isKept[at - 1]));
      call.detail = { kind: "call", prototype, signature: null };
      call.type = prototype.type.result;
      if (!keepsResult) call.flags &= Flag.tail | Flag.notail;
    }
  };
}

/** A `musttail` call needs both its ends to keep their prototypes, and its result to be returned. */
const isMustTail = ({ flags }: Instruction): boolean => (flags & Flag.musttail) !== 0;

/** Returns the functions that it changed. */
export function simplifySignatures(survey: Survey, context: PassContext): Set<IrFunction> {
  const changed = new Set<IrFunction>();
  for (const subject of context.module.functions()) {
    const calls = survey.callsOf(subject);
    if (!isTrusted(subject) || calls.length === 0 || calls.some(isMustTail)) continue;
    const rules = [endPathsAtCalls, propagateResult];
    if (survey.isOnlyCalled(subject)) {
      subject.unnamedAddress = "global";
      const isFixed = subject.prototype.type.variadic || subject.hasAttribute("interrupt");
      if (!isFixed && !subject.blocks.some(({ terminator: { previous } }) => previous && isMustTail(previous)))
        rules.push(propagateArguments, dropUnused);
    }
    for (const rule of rules) {
      const edit = rule(subject, calls);
      if (edit === null || !context.permit(SIGNATURES_PART, subject)) continue;
      edit();
      changed.add(subject);
      for (const { block } of calls) changed.add(block.parent);
    }
  }
  return changed;
}
