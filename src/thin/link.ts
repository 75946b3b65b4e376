/** The second step: from the summaries alone, a plan for each module. */
import { present } from "../support/errors.js";
import { addTo } from "../support/lists.js";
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
    .split("\n")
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

/** Where a winner's text comes from: a host that has the very same needs no import. */
function sourceOf(winner: Definition): Definition {
  const { symbol, place, home, facts, references } = winner;
  if (place === home || references.some(({ to }) => to.isLocal)) return winner;
  return symbol.definitions.find((each) => each.home === place && each.facts.digest === facts.digest) ?? winner;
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

class Planner {
  readonly plans: Map<Unit, Plan>;
  private readonly imports = new Map<Unit, Definition[]>();

  constructor(
    units: readonly Unit[],
    private readonly members: ReadonlySet<Definition>,
    private readonly exported: ReadonlySet<string>,
  ) {
    this.plans = new Map(units.map((unit) => [unit, emptyPlan(unit)]));
  }

  add(definition: Definition): void {
    const { symbol, home, facts } = definition;
    const { name, winner } = symbol;
    const plan = this.planOf(home);
    const source = winner && sourceOf(winner);
    const isCopy = winner ? definition !== source : facts.linkage === "copy";
    if (!symbol.isLive) plan.drop.push(name);
    else if (isCopy) plan[definition.isInlined && winner?.place !== home ? "copies" : "drop"].push(name);
    else if (winner) this.addWinner(winner, definition);
    else if (this.isReliedOn(symbol)) plan.retained.push(name);
    if (symbol.isLive && symbol.isHot && !isCopy && !facts.traits.includes("hot")) plan.hot.push(name);
  }

  finish(): void {
    for (const [host, imported] of this.imports) {
      const byHome = new Map<Unit, Definition[]>();
      for (const definition of imported) addTo(byHome, definition.home, definition);
      this.planOf(host).imports = Array.from(byHome, ([home, definitions]) => importOf(home, definitions));
    }
  }

  private planOf(unit: Unit): Plan {
    return present(this.plans.get(unit));
  }

  private addWinner(winner: Definition, source: Definition): void {
    const { symbol, place } = winner;
    const plan = this.planOf(place);
    if (source.home !== place) {
      this.planOf(source.home).drop.push(symbol.name);
      addTo(this.imports, place, source);
    }
    const linkage = linkageOf(winner, this.exported);
    if (linkage) plan[linkage].push(symbol.name);
    if (symbol.isOutOfLine) plan.outOfLine.push(symbol.name);
    if (!this.members.has(winner)) return;
    plan.members.push(symbol.name);
    if (symbol.isAddressIdle) plan.idleAddresses.push(symbol.name);
  }

  /** Of a symbol that the linker settles: whether a module with no copy of its own names it. */
  private isReliedOn({ definitions, uses, isLocal }: ProgramSymbol): boolean {
    if (isLocal || !definitions.some(({ facts }) => facts.linkage === "once")) return false;
    const homes = new Set(definitions.map(({ home }) => home));
    return uses.some(({ from }) => !homes.has(from.place));
  }
}

function importOf({ name, summary }: Unit, definitions: readonly Definition[]): Source {
  const digest = digestOf(definitions.map(({ facts }) => facts.digest).join());
  return {
    module: name,
    path: summary.path,
    sourceName: summary.sourceName,
    names: definitions.map(({ symbol }) => symbol.name),
    digest,
  };
}

/** The plans are in the order of `units`, which makes no other difference. Their paths are those of the summaries. */
export function linkSummaries(units: readonly Unit[], options: LinkOptions): Plan[] {
  const { exports, minBytes = defaultLimits.minBytes, maxDissimilarity = defaultLimits.maxDissimilarity } = options;
  const sorted = units.toSorted((first, second) => (first.name < second.name ? -1 : 1));
  const program = new Program(sorted, exports, new Set(options.hot));
  const groups = options.disable?.includes("merge-functions")
    ? []
    : findGroups(program, { minBytes, maxDissimilarity });
  const planner = new Planner(units, placeGroups(program, groups), new Set(exports));
  for (const definition of program.definitions) planner.add(definition);
  planner.finish();
  return [...planner.plans.values()];
}
