/**
 * Replaces similar functions by one: identical ones, then families that differ only in constants, then pairs that
 * align. Direct calls are rewritten; a symbol or address that is needed stays, as an alias or a thunk. Needs ordinary IR.
 *
 *     f(p) { p->a = 1; log(p); }   g(p) { log(p); }     =>     merged(p, isF) { if (isF) p->a = 1; log(p); }
 */
import type { IrFunction } from "../../ir/module.js";
import { isWanted, type ModulePass, type PassContext } from "../pass.js";
import { mergeFamilies } from "./families.js";
import { mergeIdentical } from "./identical.js";
import { MERGE_PASS, Merger } from "./merger.js";
import { mergePairs } from "./pairs.js";

const FAMILIES = "merge-families";
const PAIRS = "merge-pairs";
/** What `--disable` can name besides the pass. */
export const mergingParts = [FAMILIES, PAIRS];

/** Merges what it can among some of the module's functions, and leaves the rest alone but for their calls. */
export function mergeGroup(group: readonly IrFunction[], context: PassContext): void {
  const { module } = context;
  const merger = new Merger(context);
  const members = new Set(group);
  const outsiders = new Set(module.functions().filter((subject) => !members.has(subject)));
  const current = (): IrFunction[] => module.functions().filter((subject) => !outsiders.has(subject));
  const wants = (name: string): boolean =>
    merger.isForced ? context.isEnabled(name) : isWanted({ name, effort: "normal" }, context);
  mergeIdentical(group, merger);
  merger.forgetLevels();
  if (wants(FAMILIES)) mergeFamilies(current(), merger);
  if (wants(PAIRS)) mergePairs(current(), merger);
}

export const mergeFunctions: ModulePass = {
  name: MERGE_PASS,
  effort: "normal",
  run: (context) => mergeGroup(context.module.functions(), context),
};
