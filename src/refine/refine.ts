/** The passes that run on each function in legal IR, just before selection. */
import type { IrFunction } from "../ir/module.js";
import { removeDeadCode } from "../opt/dead-code.js";
import { isWanted, type PassContext } from "../opt/pass.js";
import { simplifyCfg } from "../opt/simplify-cfg.js";
import { type Choice, type RefinePass, withChoices } from "./choices.js";
import { lowerSwitches, SWITCH_PASS } from "./lower-switches.js";

/** A pass may have several rows, under one name. */
export const refinePasses: readonly RefinePass[] = [
  simplifyCfg,
  { name: "dead-code", effort: "quick", run: removeDeadCode },
];

/** What `--disable` can name here. */
export const refinePassNames: readonly string[] = [...new Set(refinePasses.map(({ name }) => name)), SWITCH_PASS];

const noChoices: ReadonlySet<string> = new Set();

/** Returns the choices that mattered: flipping any other one would give the same code. */
export function refine(subject: IrFunction, outer: PassContext, flipped = noChoices): ReadonlySet<Choice> {
  const consulted = new Set<Choice>();
  const context = withChoices(outer, flipped, consulted);
  if (!subject.hasAttribute("optnone") && !subject.hasAttribute("naked")) {
    for (const pass of refinePasses) if (isWanted(pass, context)) pass.run(subject, context);
  }
  lowerSwitches(subject, context);
  return consulted;
}
