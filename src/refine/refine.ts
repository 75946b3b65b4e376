/** The passes that run on each function in legal IR, just before selection. */
import type { IrFunction } from "../ir/module.js";
import { removeDeadCode } from "../opt/dead-code.js";
import { type FunctionPass, isWanted, type PassContext } from "../opt/pass.js";

/** A pass may have several rows, under one name. */
export const refinePasses: readonly FunctionPass[] = [{ name: "dead-code", effort: "quick", run: removeDeadCode }];

export function refine(subject: IrFunction, context: PassContext): void {
  if (subject.hasAttribute("optnone") || subject.hasAttribute("naked")) return;
  for (const pass of refinePasses) if (isWanted(pass, context)) pass.run(subject, context);
}
