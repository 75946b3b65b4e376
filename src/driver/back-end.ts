/** From a module's IR to its code units. */
import { finishPassNames } from "../finish/finish.js";
import type { IrFunction } from "../ir/module.js";
import { ItemWriter } from "../layout/code-items.js";
import type { ModuleLabels } from "../layout/labels.js";
import type { CodeUnit } from "../layout/program.js";
import { namedSectionOfFunction } from "../layout/sections.js";
import { alwaysStandard, standardConvention } from "../machine/convention.js";
import { CallGraph } from "../share/call-graph.js";
import { CONVENTIONS_PASS } from "../share/conventions.js";
import { type Body, OUTLINE_PASS, Outliner } from "../share/outline.js";
import { present } from "../support/errors.js";
import { compileSelected, lowerFunction, selectFunction } from "./compile-function.js";
import type { BackEndContext } from "./context.js";
import { compileModule, isApart } from "./whole-module.js";

export interface OwnedUnit {
  readonly unit: CodeUnit;
  readonly owner: IrFunction;
  /** The frame's fixed size. */
  readonly stackBytes: number;
}

export const backEndPassNames: readonly string[] = [...finishPassNames, CONVENTIONS_PASS, OUTLINE_PASS];

export function measureBytes(subject: IrFunction, context: BackEndContext): number {
  const legal = lowerFunction(subject, context);
  const selected = selectFunction(legal, context, standardConvention(present(legal.signature)), alwaysStandard);
  return compileSelected(selected, context, "measure").bytes;
}

export function generateCode(context: BackEndContext, labels: ModuleLabels): OwnedUnit[] {
  const { module } = context;
  const emitted = module.functions().filter(({ linkage }) => linkage !== "available_externally");
  const graph = new CallGraph(
    module,
    emitted.map((subject) => [subject, lowerFunction(subject, context)]),
  );
  const { functions, budget } = compileModule(graph, context);
  const bodies = graph.nodes.map(
    ({ index, subject: owner, component }): Body => ({
      owner,
      lines: functions[index].lines,
      namedSection: namedSectionOfFunction(owner),
      isApart: isApart(owner, context),
      components: new Set([component]),
    }),
  );
  const outliner = new Outliner(context, graph, budget);
  if (context.isEnabled(OUTLINE_PASS))
    context.runPass(
      OUTLINE_PASS,
      null,
      () => outliner.run(bodies),
      () => "",
    );
  const writer = new ItemWriter(labels);
  return [...bodies, ...outliner.fragments].map(({ owner, lines }, index) => ({
    unit: { label: labels.ofGlobal(owner), items: writer.write(lines) },
    owner,
    stackBytes: functions[index]?.frame.stackBytes ?? 0,
  }));
}
