/** From a module's IR to its code units. */
import { finishPassNames } from "../finish/finish.js";
import type { Frame } from "../finish/frame.js";
import type { Line } from "../finish/listing.js";
import { MORE_REGISTERS } from "../ir/legal.js";
import type { IrFunction } from "../ir/module.js";
import { ItemWriter } from "../layout/code-items.js";
import type { ModuleLabels } from "../layout/labels.js";
import type { CodeUnit } from "../layout/program.js";
import { namedSectionOfFunction } from "../layout/sections.js";
import { CallGraph } from "../share/call-graph.js";
import { type CheckedFunction, checkCalls } from "../share/check-calls.js";
import { CONVENTIONS_PASS } from "../share/conventions.js";
import { dissolveDeepHelpers } from "../share/deep-helpers.js";
import { OUTLINE_PASS, Outliner, outlinePassNames } from "../share/outline.js";
import type { Body } from "../share/outline-plan.js";
import { isPrivate } from "../share/privacy.js";
import { addPrivateEntries, PRIVATE_ENTRIES_PASS } from "../share/private-entries.js";
import { compileAsStandard, lowerFunction, measureLegal } from "./compile-function.js";
import type { BackEndContext } from "./context.js";
import { type CompiledModule, compileModule, isApart } from "./whole-module.js";

export interface OwnedUnit {
  readonly unit: CodeUnit;
  readonly owner: IrFunction;
  /** The frame's fixed size. */
  readonly stackBytes: number;
  /** The core registers that a call of a function changes. */
  readonly clobbers: number;
  /** Outlined code. */
  readonly isFragment: boolean;
}

const CHOICES_PASS = "try-choices";
const CHECK_CALLS = "check-calls";

export const backEndPassNames: readonly string[] = [
  CHOICES_PASS,
  ...finishPassNames,
  PRIVATE_ENTRIES_PASS,
  CONVENTIONS_PASS,
  ...outlinePassNames,
];

export function measureBytes(subject: IrFunction, context: BackEndContext): number {
  return measureLegal(lowerFunction(subject, context).legal, context);
}

/** How many instructions' worth of trial compilations a module gets, and the largest function worth them. */
const trialLimits = { normal: { total: 800, each: 160 }, max: { total: 1_000_000, each: 20_000 } } as const;

/** Where no rule of thumb is right every time, lowers a function both ways and keeps the smaller. */
function lowerAll(functions: readonly IrFunction[], context: BackEndContext): [IrFunction, IrFunction][] {
  const { total, each } = trialLimits[context.effort === "max" ? "max" : "normal"];
  let left: number = context.isEnabled(CHOICES_PASS) ? total : 0;
  return functions.map((subject) => {
    let { legal, choices } = lowerFunction(subject, context);
    let flipped: string[] = [];
    let bytes = 0;
    for (const choice of choices) {
      if (legal.valueCount > Math.min(each, left)) break;
      left -= legal.valueCount * (bytes === 0 ? 2 : 1);
      bytes ||= context.quietly(() => measureLegal(legal, context));
      const other = context.quietly(() => lowerFunction(subject, context, new Set([...flipped, choice])).legal);
      const otherBytes = context.quietly(() => measureLegal(other, context));
      if (otherBytes < bytes && context.permit(CHOICES_PASS, subject))
        [legal, bytes, flipped] = [other, otherBytes, [...flipped, choice]];
    }
    return [subject, legal];
  });
}

function emittedFunctions({ module }: BackEndContext): IrFunction[] {
  return module.functions().filter(({ linkage }) => linkage !== "available_externally");
}

function compileWithinStack(context: BackEndContext): [CallGraph, CompiledModule] {
  const isForced = ["extract", "merge-functions"].some(context.isForced);
  for (;;) {
    const graph = new CallGraph(context.module, lowerAll(emittedFunctions(context), context));
    const compiled = compileModule(graph, context);
    const frameBytes = compiled.functions.map(({ frame }) => frame.stackBytes);
    if (isForced || !dissolveDeepHelpers(graph, frameBytes, compiled.budget, context)) return [graph, compiled];
  }
}

function runStep(context: BackEndContext, name: string, work: () => void): void {
  context.runPass(name, null, work, () => "");
}

/** Outlined code has no frame. */
type UnitMaker = (owner: IrFunction, lines: readonly Line[], frame?: Frame) => OwnedUnit;

/** Under AAPCS throughout, so nothing of one function need be kept while the next is compiled. */
function compileApart(context: BackEndContext, unitOf: UnitMaker): OwnedUnit[] {
  const checked: CheckedFunction[] = [];
  const units = emittedFunctions(context).map((owner) => {
    const { lines, frame, convention } = compileAsStandard(lowerFunction(owner, context).legal, context, "final");
    if (context.verifies) checked.push({ owner, lines, convention, isPublic: !owner.hasAttribute(MORE_REGISTERS) });
    return unitOf(owner, lines, frame);
  });
  if (context.verifies) runStep(context, CHECK_CALLS, () => checkCalls(checked));
  return units;
}

function compileTogether(context: BackEndContext, unitOf: UnitMaker): OwnedUnit[] {
  const step = (name: string, work: () => void): void => {
    if (context.isEnabled(name)) runStep(context, name, work);
  };
  if (context.isEnabled(CONVENTIONS_PASS)) step(PRIVATE_ENTRIES_PASS, () => addPrivateEntries(context));
  const [graph, { functions, budget }] = compileWithinStack(context);
  const bodies = graph.nodes.map(
    ({ index, subject: owner, component }): Body => ({
      owner,
      lines: functions[index].lines,
      namedSection: namedSectionOfFunction(owner),
      isApart: isApart(owner, context),
      components: new Set([component]),
    }),
  );
  const outliner = new Outliner(context, graph, budget, bodies);
  step(OUTLINE_PASS, () => outliner.steer());
  if (context.verifies) {
    const checked = graph.nodes.map(
      (node): CheckedFunction => ({ ...bodies[node.index], ...functions[node.index], isPublic: !isPrivate(node) }),
    );
    runStep(context, CHECK_CALLS, () => checkCalls(checked));
  }
  step(OUTLINE_PASS, () => outliner.run());
  return [...bodies, ...outliner.fragments].map(({ owner, lines }, at) => unitOf(owner, lines, functions[at]?.frame));
}

export function generateCode(context: BackEndContext, labels: ModuleLabels): OwnedUnit[] {
  const writer = new ItemWriter(labels, context.target.reservedRegisters);
  const unitOf: UnitMaker = (owner, lines, frame) => ({
    unit: { label: labels.ofGlobal(owner), items: writer.write(lines) },
    owner,
    stackBytes: frame?.stackBytes ?? 0,
    clobbers: frame?.clobbers ?? 0,
    isFragment: frame === undefined,
  });
  return (context.effort === "quick" ? compileApart : compileTogether)(context, unitOf);
}
