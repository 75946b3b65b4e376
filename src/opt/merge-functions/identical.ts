/**
 * Keeps one of each set of identical functions. Callees count as equal until shown to differ, so mutually recursive
 * copies are found too.
 */
import { emptyCopy } from "../../ir/clone.js";
import { type Constant, isSameValue } from "../../ir/constants.js";
import type { Value } from "../../ir/instruction.js";
import { GlobalAlias, type GlobalValue, type IrFunction } from "../../ir/module.js";
import { replaceReferences } from "../../ir/references.js";
import { mix } from "../../support/hash.js";
import { addTo } from "../../support/lists.js";
import { estimateBytes, sum } from "../similar/estimate.js";
import { adoptBody } from "../similar/normal-form.js";
import { commonPrototype, hashConstant, reconcile } from "../similar/operations.js";
import { internalFunction, restrictionsOf } from "../similar/safety.js";
import { type Body, classesOf, congruentBodies } from "./body.js";
import { MERGE_PASS, type Merger, type Route } from "./merger.js";

/** Splits classes of congruent bodies until the members of each have equal constants, and callees of one class. */
function identicalClasses(congruent: readonly Body[][]): Body[][] {
  const candidates = new Set<Value>(congruent.flat().map(({ subject }) => subject));
  const calleesOf = new Map<Body, Value[]>();
  const constantsOf = new Map<Body, Value[]>();
  const callersOf = new Map<Value, Body[]>();
  for (const body of congruent.flat()) {
    const isOpen = body.constantPlaces.map((place) => body.isCallee(place) && candidates.has(body.constantAt(place)));
    const values = body.constantPlaces.map((place) => body.constantAt(place));
    calleesOf.set(
      body,
      values.filter((_, at) => isOpen[at]),
    );
    constantsOf.set(
      body,
      values.map((value, at) => (isOpen[at] ? congruent[0][0].subject : value)),
    );
    for (const callee of calleesOf.get(body) ?? []) addTo(callersOf, callee, body);
  }
  const constants = (body: Body): Value[] => constantsOf.get(body) ?? [];
  const classes = congruent
    .flatMap((bodies) =>
      classesOf(
        bodies,
        (body) => constants(body).map(hashConstant).reduce(mix, 0),
        (first, second) => constants(first).every((value, at) => isSameValue(value, constants(second)[at])),
      ),
    )
    .map((bodies) => new Set(bodies));
  const numbers = new Map<Value, number>([...candidates].map((subject, at) => [subject, ~at]));
  for (const [number, bodies] of classes.entries()) for (const { subject } of bodies) numbers.set(subject, number);
  // Only the callers of what has changed class are looked at again. Each then differs from all that were not.
  for (let stale = new Set(congruent.flat()); stale.size > 0; ) {
    const groups = new Map<string, Body[]>();
    for (const body of stale) {
      const values = [body.subject, ...(calleesOf.get(body) ?? [])];
      if ((numbers.get(body.subject) ?? -1) >= 0) addTo(groups, values.map((value) => numbers.get(value)).join(), body);
    }
    stale = new Set();
    for (const group of [...groups.values()].sort((first, second) => first.length - second.length)) {
      const old = classes[numbers.get(group[0].subject) ?? -1];
      if (old.size === group.length) continue;
      for (const body of group) {
        old.delete(body);
        numbers.set(body.subject, classes.length);
        for (const caller of callersOf.get(body.subject) ?? []) stale.add(caller);
      }
      classes.push(new Set(group));
    }
  }
  return classes.filter(({ size }) => size > 1).map((bodies) => [...bodies]);
}

/** The linker will not put another copy, compiled differently, in its place. */
function isFinal({ linkage, comdat, isLocal }: IrFunction): boolean {
  return comdat === null && (isLocal || linkage === "external");
}

export function isAddressIdle({ unnamedAddress, isLocal }: IrFunction): boolean {
  return unnamedAddress === "global" || (unnamedAddress === "local" && isLocal);
}

function aliasOf(subject: IrFunction, kept: IrFunction): GlobalAlias {
  const alias = new GlobalAlias(subject.name, subject.prototype.type, kept);
  alias.linkage = subject.linkage;
  alias.visibility = subject.visibility;
  alias.unnamedAddress = subject.unnamedAddress;
  alias.origin = subject.origin;
  return alias;
}

/** Moves the body to a new internal function, which it returns. */
function makeFinal(subject: IrFunction, merger: Merger): IrFunction {
  const { module } = merger.context;
  const made = module.add(internalFunction(module.unusedName(`${subject.name}.merged`), subject.prototype, subject));
  adoptBody(made, subject);
  adoptBody(subject, emptyCopy(subject));
  return made;
}

function mergeClass(bodies: readonly Body[], merger: Merger, replacements: Map<GlobalValue, Constant>): void {
  const { context, callers } = merger;
  const rank = ({ subject }: Body): number =>
    2 * Number(isFinal(subject)) + Number(!isAddressIdle(subject) && callers.needsSymbol(subject));
  const model = bodies.reduce((best, body) => (rank(body) > rank(best) ? body : best));
  const { prototype } = model.subject;
  const routeOf = (original: IrFunction): Route => ({ original, sources: [...prototype.type.parameters.keys()] });
  const canVanish = (subject: IrFunction): boolean =>
    !callers.needsSymbol(subject) || (isAddressIdle(subject) && (callers.isDiscardable(subject) || isFinal(subject)));
  const costBytes = (subject: IrFunction): number =>
    canVanish(subject) ? 0 : merger.routeBytes(routeOf(subject), prototype);
  const bodyBytes = merger.isForced ? 2 ** 30 : sum(model.instructions, (each) => estimateBytes(each, context.target));
  const others = bodies.filter((body) => body !== model && 2 * costBytes(body.subject) < bodyBytes);
  const ownBytes = isFinal(model.subject) ? 0 : costBytes(model.subject);
  if (sum(others, ({ subject }) => bodyBytes - costBytes(subject)) <= ownBytes) return;
  if (!context.permit(MERGE_PASS, model.subject)) return;
  const kept = isFinal(model.subject) ? model.subject : makeFinal(model.subject, merger);
  for (const { subject, instructions } of others) {
    const common = commonPrototype(kept.prototype, subject.prototype);
    kept.prototype = { ...common, attributes: new Map([...common.attributes, ...restrictionsOf([kept, subject])]) };
    for (const [row, instruction] of model.instructions.entries()) reconcile(instruction, instructions[row]);
  }
  for (const { subject } of kept === model.subject ? others : [model, ...others]) {
    if (!canVanish(subject)) {
      merger.redirect(routeOf(subject), kept);
      continue;
    }
    for (const call of callers.callsTo(subject)) {
      call.setOperand(0, kept);
      callers.addCall(kept, call);
    }
    kept.alignBytes = Math.max(kept.alignBytes, subject.alignBytes);
    callers.bequeath(subject, kept);
    callers.remove(subject);
    if (callers.isDiscardable(subject)) replacements.set(subject, kept);
    else {
      replacements.set(subject, context.module.add(aliasOf(subject, kept)));
      callers.noteEscape(kept);
    }
  }
}

export function mergeIdentical(subjects: readonly IrFunction[], merger: Merger): void {
  const replacements = new Map<GlobalValue, Constant>();
  for (const bodies of identicalClasses(congruentBodies(subjects, merger.canMerge)))
    mergeClass(bodies, merger, replacements);
  replaceReferences(merger.context.module.globals.values(), replacements);
}
