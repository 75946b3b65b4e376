/** The names that options may give to passes. */
import { levers } from "../layout/program.js";
import { OVERLAY_SLOTS } from "../legalize/legalize.js";
import { refinePassNames } from "../refine/refine.js";
import { UsageError } from "../support/errors.js";
import { backEndPassNames } from "./back-end.js";
import type { CompileOptions } from "./options.js";
import { irPasses, irPassParts } from "./passes.js";

/** Steps that always run, which only `--print-after` can name. */
const fixedSteps = ["all", "link", "legalize", "refine", "select", "allocate"];

export function optionalPassNames(): string[] {
  const irNames = irPasses.map(({ name }) => name);
  const promised = ["merge-functions", "fuse-branches", "predicate", "extract", "outline", "conventions"];
  return [
    ...new Set([
      ...irNames,
      ...irPassParts,
      OVERLAY_SLOTS,
      ...refinePassNames,
      ...backEndPassNames,
      ...levers,
      ...promised,
    ]),
  ];
}

export function checkNames(option: string, given: readonly string[] | undefined, known: readonly string[]): void {
  const stranger = given?.find((name) => !known.includes(name));
  if (stranger === undefined) return;
  throw new UsageError(`${option} does not know the pass '${stranger}'; choose from ${[...new Set(known)].join(", ")}`);
}

export function checkPassOptions({ disable, force, printAfter }: CompileOptions): void {
  const optional = optionalPassNames();
  checkNames("--disable", disable, optional);
  checkNames("--force", force, optional);
  checkNames("--print-after", printAfter, [...fixedSteps, ...optional]);
  const both = force?.find((name) => disable?.includes(name));
  if (both) throw new UsageError(`'${both}' is both disabled and forced`);
}
