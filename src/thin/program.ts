/** The program as its summaries show it: which definition of each symbol counts, and which symbols are live. */
import { checkExports, helpersAmong } from "../ir/internalize.js";
import { CALL_BYTES, sum } from "../opt/similar/estimate.js";
import { InputError } from "../support/errors.js";
import { stronglyConnected } from "../support/graph.js";
import { localSuffix } from "./names.js";
import type { DefinitionSummary, Summary } from "./summary.js";

/** A call, and a move for one of its arguments. */
const SITE_BYTES = CALL_BYTES + 2;
const RETURN_BYTES = 2;

export interface Unit {
  /** Unique in the program. */
  readonly name: string;
  readonly summary: Summary;
}

export interface Reference {
  readonly from: Definition;
  readonly to: ProgramSymbol;
  readonly callCount: number;
  readonly addressCount: number;
}

export class Definition {
  readonly references: Reference[] = [];
  /** The module whose object will hold it. */
  place: Unit;

  constructor(
    readonly symbol: ProgramSymbol,
    readonly home: Unit,
    readonly facts: DefinitionSummary,
  ) {
    this.place = home;
  }

  /** Other modules may have an equivalent. */
  get isOneOfMany(): boolean {
    return this.facts.linkage === "once" || this.facts.linkage === "kept-once";
  }

  /** Whether its callers want its body beside them. */
  get isInlined(): boolean {
    return !this.symbol.isOutOfLine && this.facts.traits.some((trait) => trait === "tiny" || trait === "always-inline");
  }
}

export class ProgramSymbol {
  /** In the order of their modules. */
  readonly definitions: Definition[] = [];
  /** The one that the program uses. Null if that is the linker's choice, or lies outside the program. */
  winner: Definition | null = null;
  /** From the live definitions that stay. */
  readonly uses: Reference[] = [];
  isLive = false;
  /** Something other than the modules' IR may name it. */
  isVisible = false;
  /** Assembly text somewhere has this word, perhaps for a label of its own. */
  isInAssembly = false;
  isHot = false;
  isOutOfLine = false;
  isMovable = false;

  constructor(
    readonly name: string,
    readonly index: number,
  ) {}

  get isLocal(): boolean {
    return this.definitions[0]?.facts.linkage === "local";
  }

  get isInlined(): boolean {
    return this.definitions.some(({ isInlined }) => isInlined);
  }

  /** The definitions that some module will compile or inline. */
  get kept(): readonly Definition[] {
    const { winner } = this;
    return this.definitions.filter(
      (each) => each.isInlined || (winner ? each === winner : each.facts.linkage !== "copy"),
    );
  }

  get isAddressIdle(): boolean {
    if (this.winner?.facts.traits.includes("idle-address")) return true;
    return !this.isVisible && this.uses.every(({ addressCount }) => addressCount === 0);
  }
}

function chooseWinner({ definitions, name }: ProgramSymbol): Definition | null {
  const real = definitions.filter(({ facts }) => facts.linkage !== "copy");
  const [strong, rival] = real.filter(({ facts }) => facts.linkage === "strong");
  if (rival) throw new InputError(`@${name} is defined twice, in '${strong.home.name}' and in '${rival.home.name}'`);
  const isLeftAlone = ({ facts, home }: Definition): boolean =>
    facts.fixes === "linkage" || facts.fixes === "all" || home.summary.settings !== real[0].home.summary.settings;
  if (real.some(isLeftAlone) || (!strong && real.some(({ facts }) => facts.linkage === "weak"))) return null;
  return strong ?? real.find(({ facts }) => facts.linkage === "kept-once") ?? real[0] ?? null;
}

/** Whether the calls of a function marked for inlining would be smaller than the copies. */
function isSmallerOutOfLine({ winner, uses }: ProgramSymbol): boolean {
  if (!winner?.facts.traits.includes("always-inline") || winner.facts.fixes !== "nothing") return false;
  if (winner.symbol.isHot || uses.some(({ from }) => from.symbol.isHot)) return false;
  const { bytes } = winner.facts;
  return sum(uses, ({ callCount }) => callCount) * (bytes - RETURN_BYTES - SITE_BYTES) > bytes;
}

export class Program {
  readonly symbols = new Map<string, ProgramSymbol>();
  readonly definitions: Definition[] = [];

  /** With no `exports`, every symbol that is not local may be named from outside. */
  constructor(units: readonly Unit[], exports: readonly string[] | undefined, hotNames: ReadonlySet<string>) {
    for (const unit of units) this.add(unit, hotNames);
    const assemblyNames = new Set(units.flatMap(({ summary }) => summary.assemblyNames));
    const isHelper = helpersAmong(new Set(units.flatMap(({ summary }) => summary.intrinsics)));
    checkExports(exports, (name) => this.symbols.has(name) || assemblyNames.has(name));
    const exported = new Set(exports);
    for (const symbol of this.symbols.values()) {
      const { name, definitions, isLocal } = symbol;
      symbol.isInAssembly = assemblyNames.has(name);
      const isPinned = symbol.isInAssembly || isHelper(name) || definitions.some(({ facts }) => facts.fixes === "all");
      symbol.isVisible = isPinned || (!isLocal && (!exports || exported.has(name)));
      const winner = chooseWinner(symbol);
      symbol.winner = isPinned ? null : winner;
    }
    this.markLive();
    const outOfLine = [...this.symbols.values()].filter(isSmallerOutOfLine);
    for (const symbol of outOfLine) symbol.isOutOfLine = true;
    // Their duplicates no longer count.
    if (outOfLine.length > 0) this.markLive();
    this.markMovable(exports ? null : this.neededByMain());
  }

  private symbolNamed(name: string): ProgramSymbol {
    const symbol = this.symbols.get(name) ?? new ProgramSymbol(name, this.symbols.size);
    this.symbols.set(name, symbol);
    return symbol;
  }

  private add(unit: Unit, hotNames: ReadonlySet<string>): void {
    const { definitions } = unit.summary;
    const suffix = localSuffix(unit.name);
    const locals = new Set(definitions.filter(({ linkage }) => linkage === "local").map(({ name }) => name));
    const symbolOf = (name: string): ProgramSymbol => this.symbolNamed(locals.has(name) ? name + suffix : name);
    for (const facts of definitions) {
      const symbol = symbolOf(facts.name);
      const from = new Definition(symbol, unit, facts);
      for (const [name, callCount, addressCount] of facts.references)
        from.references.push({ from, to: symbolOf(name), callCount, addressCount });
      symbol.definitions.push(from);
      symbol.isHot ||= facts.traits.includes("hot") || (facts.kind === "function" && hotNames.has(facts.name));
      this.definitions.push(from);
    }
  }

  private markLive(): void {
    const symbols = [...this.symbols.values()];
    for (const { uses } of symbols) uses.length = 0;
    const live = new Set(symbols.filter(({ isVisible }) => isVisible));
    for (const { kept } of live) {
      for (const reference of kept.flatMap(({ references }) => references)) {
        reference.to.uses.push(reference);
        live.add(reference.to);
      }
    }
    for (const symbol of symbols) symbol.isLive = live.has(symbol);
  }

  /** What `--gc-sections` is sure to keep; null if there is no `main`. Code that moves to a live host would stay too. */
  private neededByMain(): Set<ProgramSymbol> | null {
    const main = this.symbols.get("main");
    if (!main?.definitions.length) return null;
    const isPinned = ({ definitions }: ProgramSymbol): boolean =>
      definitions.some(({ facts }) => facts.fixes === "all");
    const needed = new Set([main, ...[...this.symbols.values()].filter(isPinned)]);
    for (const { kept } of needed) for (const { references } of kept) for (const { to } of references) needed.add(to);
    return needed;
  }

  /** A module that sees only part of a recursive cycle would not know to keep that part's frames small. */
  private markMovable(needed: ReadonlySet<ProgramSymbol> | null): void {
    const symbols = [...this.symbols.values()];
    const callees = symbols.map(({ winner }) =>
      (winner?.references ?? []).filter(({ callCount }) => callCount > 0).map(({ to }) => to.index),
    );
    const needsItsModule = ({ to }: Reference): boolean =>
      to.isInAssembly || (!to.isOutOfLine && to.definitions[0]?.facts.traits.includes("always-inline"));
    for (const cycle of stronglyConnected(callees)) {
      const symbol = symbols[cycle[0]];
      const { winner } = symbol;
      if (needed?.has(symbol) === false) continue;
      if (cycle.length > 1 || !winner || !symbol.isLive || symbol.isHot || winner.facts.fixes !== "nothing") continue;
      symbol.isMovable =
        !winner.references.some(needsItsModule) && !(symbol.isInlined && symbol.definitions.length > 1);
    }
  }
}
