/** The second step: from the summaries alone, a plan for each module. */
import { present } from "../support/errors.js";
import { partition } from "../support/lists.js";
import { digestOf } from "./document.js";
import { defaultLimits, findGroups, type GroupLimits } from "./groups.js";
import { moduleNames } from "./names.js";
import { placeGroups } from "./placement.js";
import type { Plan, Source } from "./plan.js";
import { type Definition, Program, type ProgramSymbol, type Unit } from "./program.js";
import { summaryFormat } from "./summary.js";

export interface LinkOptions extends Partial<GroupLimits> {
  /** The symbols that the outside may refer to. */
  readonly exports?: readonly string[];
  /** Functions that stay unmerged, and beside their callees. */
  readonly hot?: readonly string[];
  /** With "merge-functions" among these passes, nothing moves. */
  readonly disable?: readonly string[];
}

/** One function's name to a line; `#` starts a comment. */
export function parseProfile(text: string): string[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.replace(/#.*/s, "").trim())
    .filter(Boolean);
}

/** Each module is called after its summary's file. */
export function readUnits(files: readonly { readonly name: string; readonly text: string }[]): Unit[] {
  const names = moduleNames(files.map(({ name }) => name.replace(/(?<=[^/])\.\w+$/, "")));
  return files.map(({ name, text }, at) => ({ name: names[at], summary: summaryFormat.read(text, name) }));
}

function emptyPlan({ name, summary: { digest, target } }: Unit): Plan {
  const linkages = { internal: [], hidden: [], retained: [] };
  const advice = { members: [], idleAddresses: [], outOfLine: [], hot: [] };
  return { module: name, digest, target, drop: [], copies: [], imports: [], ...linkages, ...advice };
}

function linkageOf(winner: Definition, exported: ReadonlySet<string>): "internal" | "hidden" | "retained" | null {
  const { symbol, place, home, isOneOfMany } = winner;
  const isShared = symbol.uses.some(({ from }) => from.place !== place);
  // In a comdat, the linker can drop it if every call is inlined or another object has it too.
  if (isOneOfMany && (symbol.isVisible || (isShared && symbol.isInlined)))
    return isShared || exported.has(symbol.name) ? "retained" : null;
  if (symbol.isVisible) return null;
  if (isShared) return symbol.isLocal || isOneOfMany ? "hidden" : null;
  return symbol.isLocal && place === home ? null : "internal";
}

/** Whether the linker settles a `linkonce` symbol that some module names without having a copy. */
function isReliedOn({ winner, definitions, uses }: ProgramSymbol): boolean {
  if (winner || !definitions.some(({ facts }) => facts.linkage === "once")) return false;
  const homes = new Set(definitions.filter(({ facts }) => facts.linkage !== "copy").map(({ home }) => home));
  return uses.some(({ from }) => !homes.has(from.place));
}

class Planner {
  readonly plans: Map<Unit, Plan>;
  private readonly reliedOn: ReadonlySet<ProgramSymbol>;

  constructor(
    units: readonly Unit[],
    { symbols, definitions }: Program,
    private readonly members: ReadonlySet<ProgramSymbol>,
    private readonly exported: ReadonlySet<string>,
  ) {
    this.plans = new Map(units.map((unit) => [unit, emptyPlan(unit)]));
    this.reliedOn = new Set([...symbols.values()].filter(isReliedOn));
    for (const definition of definitions) this.add(definition);
    const moved = definitions.filter((each) => each.symbol.winner === each && each.place !== each.home);
    for (const arrivals of partition(moved, ({ place }) => place))
      this.planOf(arrivals[0].place).imports = partition(arrivals, ({ home }) => home).map(importOf);
  }

  private planOf(unit: Unit): Plan {
    return present(this.plans.get(unit));
  }

  private add(definition: Definition): void {
    const { symbol, home, facts } = definition;
    const { name, winner } = symbol;
    const plan = this.planOf(home);
    const isCopy = winner ? definition !== winner : facts.linkage === "copy";
    if (!symbol.isLive) plan.drop.push(name);
    else if (isCopy) plan[definition.isInlined && winner?.place !== home ? "copies" : "drop"].push(name);
    else if (winner) this.addWinner(winner);
    else if (this.reliedOn.has(symbol)) plan.retained.push(name);
    if (symbol.isLive && symbol.isHot && !isCopy && !facts.traits.includes("hot")) plan.hot.push(name);
  }

  private addWinner(winner: Definition): void {
    const { symbol, home, place } = winner;
    const plan = this.planOf(place);
    if (home !== place) this.planOf(home).drop.push(symbol.name);
    const linkage = linkageOf(winner, this.exported);
    if (linkage) plan[linkage].push(symbol.name);
    if (symbol.isOutOfLine) plan.outOfLine.push(symbol.name);
    if (!this.members.has(symbol)) return;
    plan.members.push(symbol.name);
    if (symbol.isAddressIdle) plan.idleAddresses.push(symbol.name);
  }
}

/** The definitions are all from one module. */
function importOf(definitions: readonly Definition[]): Source {
  const {
    name: module,
    summary: { path, sourceName },
  } = definitions[0].home;
  const digest = digestOf(definitions.map(({ facts }) => facts.digest).join());
  return { module, path, sourceName, names: definitions.map(({ symbol }) => symbol.name), digest };
}

/** The plans are in the order of `units`, which makes no other difference. Their paths are those of the summaries. */
export function linkSummaries(units: readonly Unit[], options: LinkOptions): Plan[] {
  const { exports, minBytes = defaultLimits.minBytes, maxDissimilarity = defaultLimits.maxDissimilarity } = options;
  const sorted = units.toSorted((first, second) => (first.name < second.name ? -1 : 1));
  const program = new Program(sorted, exports, new Set(options.hot));
  const groups = options.disable?.includes("merge-functions")
    ? []
    : findGroups(program, { minBytes, maxDissimilarity });
  return [...new Planner(units, program, placeGroups(program, groups), new Set(exports)).plans.values()];
}
