/** The passes on ordinary IR, in the order that they run. */
import { alignPacked } from "../opt/align-packed.js";
import { combineBytes } from "../opt/combine-bytes.js";
import { extract } from "../opt/extract/extract.js";
import { fuseBranches, fusionParts } from "../opt/fuse-branches/fuse-branches.js";
import { mergeFunctions, mergingParts } from "../opt/merge-functions/merge-functions.js";
import { narrowTables } from "../opt/narrow-tables.js";
import type { FunctionPass, ModulePass } from "../opt/pass.js";
import { predicate } from "../opt/predicate.js";
import { reroll } from "../opt/reroll/reroll.js";
import { shareCostlyOperations } from "../opt/share-costly-operations.js";
import { valueTables } from "../opt/value-tables.js";
import { anchors } from "../opt/whole/anchors.js";
import { deadGlobals } from "../opt/whole/dead-globals.js";
import { inline } from "../opt/whole/inline.js";
import { packTables } from "../opt/whole/pack-tables.js";
import { propagate, propagateParts } from "../opt/whole/propagate.js";

export type IrPass = (ModulePass & { readonly scope: "module" }) | (FunctionPass & { readonly scope: "function" });

const onModule = (pass: ModulePass): IrPass => ({ ...pass, scope: "module" });
/** It is run on every definition that is neither `optnone` nor `naked`. */
const onFunctions = (pass: FunctionPass): IrPass => ({ ...pass, scope: "function" });

/** A pass may have several rows, under one name. */
export const irPasses: readonly IrPass[] = [
  // One row for each pass.
  onModule(deadGlobals),
  onModule(propagate),
  onModule(inline),
  onModule(propagate),
  onFunctions(combineBytes),
  onModule(packTables),
  onModule(narrowTables),
  onFunctions(valueTables),
  // Whole functions first: the passes after this could make copies differ.
  onModule(mergeFunctions),
  onFunctions(reroll),
  onModule(extract),
  // After extraction, which needs no test to share code; before predication, which removes the branches.
  onModule(fuseBranches),
  onFunctions(predicate),
  onModule(alignPacked),
  // After all that tells variables apart.
  onModule(anchors),
  // Last: it counts uses, which every other pass may change.
  onModule(shareCostlyOperations),
];

/** Parts of the passes above that `--disable` and `--force` can name on their own. */
export const irPassParts: readonly string[] = [...mergingParts, ...fusionParts, ...propagateParts];
