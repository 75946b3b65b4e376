/**
 * Makes code that differs only in its registers equal, so that the outliner can share it. It goes through the repeats
 * as the outliner would, the most saving first, and renames each site after the commonest form.
 *
 *     f: ldr r1, [r4]; adds r1, #1; str r1, [r4]        f: ldr r1, [r4]; adds r1, #1; str r1, [r4]
 *     g: ldr r2, [r5]; adds r2, #1; str r2, [r5]   =>   g: ldr r1, [r4]; adds r1, #1; str r1, [r4]
 */
import { addTo } from "../support/lists.js";
import type { Planner } from "./outline-plan.js";
import type { Renamer } from "./renaming.js";

/** For each line of the module, how many points the renamer may visit. */
const WORK_PER_LINE = 400;
/** Where no two sites are equal, each takes a turn as the model only if they are fewer than this. */
const MAX_STRAYS = 8;

function commonestForm(renamer: Renamer, starts: readonly number[], length: number): number[] {
  const byForm = new Map<number, number[]>();
  for (const start of starts) addTo(byForm, renamer.keyOf(start, length), start);
  let commonest: number[] = [];
  for (const sites of byForm.values()) if (sites.length > commonest.length) commonest = sites;
  return commonest;
}

/** The sites that now equal the first of `equals`. */
function gather(renamer: Renamer, equals: readonly number[], starts: readonly number[], length: number): number[] {
  const [model] = equals;
  const joined = new Set([model]);
  for (const start of [...equals, ...starts])
    if (!joined.has(start) && renamer.conform(start, model, length)) joined.add(start);
  return starts.filter((start) => joined.has(start));
}

export function steerRegisters(planner: Planner, renamer: Renamer, permit: (start: number) => boolean): void {
  const workLimit = WORK_PER_LINE * planner.text.lines.length;
  planner.forEachBest(({ starts, length }) => {
    const equals = commonestForm(renamer, starts, length);
    const sites = gather(renamer, equals, renamer.work < workLimit ? starts : equals, length);
    const plan = planner.plan({ starts: sites, length });
    const isWorthy = plan !== null && plan.savedBytes > 0;
    if (isWorthy && plan.savedBytes >= planner.bestLeftBytes && permit(sites[0])) {
      renamer.keep();
      planner.take(plan);
    } else {
      renamer.undo();
      if (isWorthy && sites.length < starts.length) planner.offer(plan);
    }
    const joined = new Set(sites);
    const others = starts.filter((start) => !joined.has(start));
    if (equals.length > 1 || others.length < MAX_STRAYS) planner.offer({ starts: others, length });
  });
  renamer.finish();
}
