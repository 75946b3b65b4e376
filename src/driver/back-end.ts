/** From a module's IR to its code units. */
import { finishPassNames } from "../finish/finish.js";
import type { IrFunction } from "../ir/module.js";
import { ItemWriter } from "../layout/code-items.js";
import type { ModuleLabels } from "../layout/labels.js";
import type { CodeUnit } from "../layout/program.js";
import { alwaysStandard, standardConvention } from "../machine/convention.js";
import { present } from "../support/errors.js";
import { compileLegal, lowerFunction } from "./compile-function.js";
import type { BackEndContext } from "./context.js";

export interface OwnedUnit {
  readonly unit: CodeUnit;
  readonly owner: IrFunction;
  /** The frame's fixed size. */
  readonly stackBytes: number;
}

export const backEndPassNames: readonly string[] = [...finishPassNames, "conventions", "outline"];

function compileAlone(subject: IrFunction, context: BackEndContext): ReturnType<typeof compileLegal> {
  const legal = lowerFunction(subject, context);
  return compileLegal(legal, context, standardConvention(present(legal.signature)), alwaysStandard);
}

export function measureBytes(subject: IrFunction, context: BackEndContext): number {
  return compileAlone(subject, context).bytes;
}

export function generateCode(context: BackEndContext, labels: ModuleLabels): OwnedUnit[] {
  const writer = new ItemWriter(labels);
  const emitted = context.module.functions().filter(({ linkage }) => linkage !== "available_externally");
  return emitted.map((owner) => {
    const { lines, frame } = compileAlone(owner, context);
    return { unit: { label: labels.ofGlobal(owner), items: writer.write(lines) }, owner, stackBytes: frame.stackBytes };
  });
}
