/** The passes that run on each function in legal IR, just before selection. */
import type { IrFunction } from "../ir/module.js";
import { printFunction } from "../ir/print/print.js";
import { removeDeadCode } from "../opt/dead-code.js";
import { isWanted, type PassContext } from "../opt/pass.js";
import { promoteAllocas } from "../opt/promote-allocas.js";
import { simplifyCfg } from "../opt/simplify-cfg.js";
import { numberValues } from "../opt/value-numbering.js";
import { type Choice, type RefinePass, withChoices } from "./choices.js";
import { dropUndemandedBits } from "./demanded-bits.js";
import { deriveConstants } from "./derive-constants.js";
import { expandSelects } from "./expand-selects.js";
import { moveFloatsAsWords } from "./float-moves.js";
import { forwardMemory } from "./forward-memory.js";
import { hoistCommon } from "./hoist-common.js";
import { useKnownOutcomes } from "./known-outcomes.js";
import { advanceLast } from "./loops/advance-last.js";
import { chooseCounters } from "./loops/choose-counters.js";
import { lowerSwitches, SWITCH_PASS } from "./lower-switches.js";
import { mergeBlocks } from "./merge-blocks.js";
import { mergeStores } from "./merge-stores.js";
import { REBASE_PASS, rebaseAddresses } from "./rebase.js";
import { recomputeCheapValues } from "./recompute.js";
import { reloadPhis } from "./reload.js";
import { scheduleBlocks } from "./schedule.js";
import { shapeForThumb } from "./shape.js";
import { simplifyWords } from "./simplify.js";
import { sinkToUses } from "./sink.js";
import { sinkCommon } from "./sink-common.js";
import { splitConditions } from "./split-conditions.js";
import { fuseSubtractions, reuseTestedValues } from "./tested-values.js";
import { threadJumps } from "./thread-jumps.js";

const deadCode: RefinePass = { name: "dead-code", effort: "normal", run: removeDeadCode };
const simplify: RefinePass = { name: "simplify", effort: "normal", run: simplifyWords };

/** A pass may have several rows, under one name. */
const refinePasses: readonly RefinePass[] = [
  promoteAllocas,
  { name: "float-moves", effort: "normal", run: moveFloatsAsWords },
  simplify,
  { name: "value-numbering", effort: "normal", run: numberValues },
  { name: "forward-memory", effort: "normal", run: forwardMemory },
  { name: "demanded-bits", effort: "normal", run: dropUndemandedBits },
  simplify,
  simplifyCfg,
  deadCode,
  { name: "known-outcomes", effort: "normal", run: useKnownOutcomes },
  { name: "reload", effort: "normal", run: reloadPhis },
  sinkCommon,
  chooseCounters,
  expandSelects,
  hoistCommon,
  splitConditions,
  threadJumps,
  deadCode,
  mergeBlocks,
  simplifyCfg,
  simplify,
  { name: "merge-stores", effort: "normal", run: mergeStores },
  // From here on the forms are chosen for the selector, and simplifying would undo them.
  { name: "shape", effort: "normal", run: shapeForThumb },
  { name: REBASE_PASS, effort: "normal", run: rebaseAddresses },
  { name: "recompute", effort: "normal", run: recomputeCheapValues },
  deadCode,
  { name: "sink", effort: "normal", run: sinkToUses },
  { name: "schedule", effort: "normal", run: scheduleBlocks },
  { name: "derive-constants", effort: "normal", run: deriveConstants },
  advanceLast,
  reuseTestedValues,
  fuseSubtractions,
];

/** What `--disable` can name here. */
export const refinePassNames: readonly string[] = [...new Set(refinePasses.map(({ name }) => name)), SWITCH_PASS];

const noChoices: ReadonlySet<string> = new Set();

const wantedByContext = new WeakMap<PassContext, readonly RefinePass[]>();

function wantedPasses(context: PassContext): readonly RefinePass[] {
  const wanted = wantedByContext.get(context) ?? refinePasses.filter((pass) => isWanted(pass, context));
  wantedByContext.set(context, wanted);
  return wanted;
}

/** Returns the choices that mattered: flipping any other one would give the same code. */
export function refine(subject: IrFunction, outer: PassContext, flipped = noChoices): ReadonlySet<Choice> {
  const consulted = new Set<Choice>();
  const context = withChoices(outer, flipped, consulted);
  if (!subject.hasAttribute("optnone") && !subject.hasAttribute("naked")) {
    for (const pass of wantedPasses(outer)) {
      const work = (): boolean => pass.run(subject, context);
      if (outer.runPass) outer.runPass(pass.name, subject, work, () => printFunction(subject));
      else work();
    }
  }
  lowerSwitches(subject, context);
  return consulted;
}
