/** The clean-up that a whole module allows. Each part uncovers work for the others, so they take turns. */
import type { IrFunction } from "../../ir/module.js";
import { isWanted, type ModulePass, type PassContext } from "../pass.js";
import { cleanUp, loadedConstant } from "./clean-up.js";
import { deadGlobals } from "./dead-globals.js";
import { SIGNATURES_PART, simplifySignatures } from "./signatures.js";
import { Survey } from "./survey.js";
import { simplifyVariables, VARIABLES_PART } from "./variables.js";

const MAX_ROUNDS = 6;
const LOADS_PART = "constant-loads";

/** Linking brings loads together with the constants of other files. */
function findConstantLoads(survey: Survey, context: PassContext): Set<IrFunction> {
  const users = context.module.variables().flatMap((variable) => (variable.isConstant ? survey.usersOf(variable) : []));
  const found = new Set(users.filter((user) => loadedConstant(user) !== null).map(({ block }) => block.parent));
  return new Set([...found].filter((subject) => context.permit(LOADS_PART, subject)));
}

const parts = new Map([
  [LOADS_PART, findConstantLoads],
  [VARIABLES_PART, simplifyVariables],
  [SIGNATURES_PART, simplifySignatures],
]);

export const propagateParts: readonly string[] = [...parts.keys()];

function run(context: PassContext): void {
  let survey = new Survey(context.module);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const surveyBefore = survey;
    for (const [name, part] of parts) {
      const changed = context.isEnabled(name) ? part(survey, context) : null;
      if (!changed?.size) continue;
      for (const subject of changed) cleanUp(subject, context);
      if (isWanted(deadGlobals, context)) deadGlobals.run(context);
      survey = new Survey(context.module);
    }
    if (survey === surveyBefore) return;
  }
}

export const propagate: ModulePass = { name: "propagate", effort: "normal", run };
