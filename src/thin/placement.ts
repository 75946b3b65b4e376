/**
 * Gives each group a host, and moves there the members that gain more than the move costs. A function that leaves its
 * module loses the private conventions, anchors and outlined code that it shared with its neighbours. What only moved
 * functions use follows them.
 */
import { sum } from "../opt/similar/estimate.js";
import { stronglyConnected } from "../support/graph.js";
import { hashText } from "../support/hash.js";
import { partition } from "../support/lists.js";
import type { Bond, Group } from "./groups.js";
import type { Definition, Program, ProgramSymbol, Reference, Unit } from "./program.js";

/** A call whose callee's true clobbers are no longer known. */
const CUT_CALL_BYTES = 1.5;
/** A call that would have been inlined. */
const CUT_INLINING_BYTES = 4;
/** A variable that needs a literal of its own. */
const CUT_ADDRESS_BYTES = 4;
/** For each mention of a local that is promoted: it loses its own convention, and what was known of its uses. */
const PROMOTION_BYTES = 2;
/** What a merge that may not happen must promise besides. Large functions have much in common by chance. */
const DOUBT_BYTES = 10;
const DOUBT_SHARE = 0.1;
/** Outweighs any bytes. */
const HOT_CALL_WEIGHT = 1e6;

/** What it loses if the two ends of a reference within one module are parted. */
function cutBytes({ to, callCount, addressCount }: Reference): number {
  const { winner } = to;
  if (to.isInlined) return CUT_INLINING_BYTES * callCount;
  // It has a section of its own and obeys AAPCS, wherever it is.
  if (winner?.isOneOfMany) return 0;
  const mentionCount = to.isLocal ? sum(to.uses, (use) => use.callCount + use.addressCount) : 0;
  const isData = to.definitions[0].facts.kind !== "function" && addressCount > 0;
  return CUT_CALL_BYTES * callCount + (isData ? CUT_ADDRESS_BYTES : 0) + PROMOTION_BYTES * mentionCount;
}

const isDefinedIn = ({ definitions }: ProgramSymbol, unit: Unit): boolean =>
  definitions.some(({ home }) => home === unit);

class Placer {
  /** Local and `odr` symbols that lose nothing by moving, each before what it mentions. */
  private readonly portable: Set<ProgramSymbol>;
  private readonly cuts = new Map<Reference, number>();

  constructor({ symbols }: Program) {
    const all = [...symbols.values()];
    const mentions = all.map(({ winner }) => winner?.references.map(({ to }) => to.index) ?? []);
    const portable = new Set<ProgramSymbol>();
    for (const symbol of stronglyConnected(mentions).flatMap((cycle) => cycle.map((index) => all[index]))) {
      const { winner, isMovable, isLocal, uses } = symbol;
      if (!winner || !isMovable || !(isLocal || winner.isOneOfMany) || uses.length === 0) continue;
      const comesAlong = ({ to }: Reference): boolean => to === symbol || (portable.has(to) && to.uses.length === 1);
      if (winner.references.every((reference) => comesAlong(reference) || this.cutBytes(reference) === 0))
        portable.add(symbol);
    }
    this.portable = new Set([...portable].reverse());
  }

  /** Returns the members that end in the host. */
  place(group: Group): Definition[] {
    const together = new Set(group.keys());
    const host = this.chooseHost(together);
    const savedBytes = (member: Definition, isCounted: (bond: Bond) => boolean): number => {
      const isMet = (partner: Definition): boolean => partner.home !== member.home && together.has(partner);
      const met = (group.get(member) ?? []).filter((bond) => isCounted(bond) && bond.partners.some(isMet));
      return Math.max(0, ...met.map((bond) => bond.savedBytes));
    };
    const pays = (member: Definition): boolean => {
      if (member.symbol.uses.some(({ from }) => from.symbol.isHot && from.home === member.home)) return false;
      const cutBytes = this.partingBytes(member, together);
      const lostBytes = cutBytes + (member.facts.shape?.sharedBytes ?? 0);
      if (savedBytes(member, ({ isSure }) => isSure) > lostBytes) return true;
      // If the merge does not happen, the move must have cost next to nothing.
      const doubtBytes = member.isOneOfMany ? 0 : DOUBT_BYTES + DOUBT_SHARE * member.facts.bytes;
      return cutBytes === 0 && savedBytes(member, () => true) > lostBytes + doubtBytes;
    };
    for (let count = 0; count !== together.size; ) {
      count = together.size;
      for (const member of together) if (member.home !== host && !pays(member)) together.delete(member);
    }
    for (const member of together) member.place = host;
    return [...together].filter((member) => savedBytes(member, () => true) > 0);
  }

  /** Call it when every group is placed. */
  moveFollowers(members: ReadonlySet<ProgramSymbol>): void {
    for (const { winner, uses } of this.portable) {
      const users = uses.map(({ from }) => from).filter((user) => user !== winner);
      if (!winner || members.has(winner.symbol) || !users.some(({ place, home }) => place !== home)) continue;
      const [{ place }] = users;
      if (users.every((user) => user.place === place) && place.summary.settings === winner.home.summary.settings)
        winner.place = place;
    }
  }

  private cutBytes(reference: Reference): number {
    const bytes =
      this.cuts.get(reference) ?? (isDefinedIn(reference.to, reference.from.home) ? cutBytes(reference) : 0);
    this.cuts.set(reference, bytes);
    return bytes;
  }

  /** What a member loses, and its module, if it leaves with the others. */
  private partingBytes({ references, symbol }: Definition, together: ReadonlySet<Definition>): number {
    const comesAlong = (to: ProgramSymbol): boolean =>
      (to.winner !== null && together.has(to.winner)) ||
      (this.portable.has(to) && to.uses.every(({ from }) => together.has(from) || from === to.winner));
    const parted = [
      ...references.filter(({ to }) => !comesAlong(to)),
      ...symbol.uses.filter(({ from }) => !together.has(from)),
    ];
    return sum(parted, (reference) => this.cutBytes(reference));
  }

  /** The module that has most to lose. A hash of names breaks ties, which spreads the work and is unmoved by edits. */
  private chooseHost(members: ReadonlySet<Definition>): Unit {
    const hotCallCount = ({ symbol, home }: Definition): number =>
      sum(symbol.uses, ({ from, callCount }) => (from.symbol.isHot && from.home === home ? callCount : 0));
    const bids = partition(members, ({ home }) => home).map((own) => ({
      unit: own[0].home,
      stake: sum(own, (member) => this.partingBytes(member, members) + HOT_CALL_WEIGHT * hotCallCount(member)),
      lot: own.reduce((least, { symbol }) => Math.min(least, hashText(symbol.name)), Infinity),
    }));
    return bids.reduce((best, bid) => ((bid.stake - best.stake || best.lot - bid.lot) > 0 ? bid : best)).unit;
  }
}

/** A host that has the very same definition needs no import. */
function nearestCopy(winner: Definition): Definition {
  const { symbol, place, home, facts, references } = winner;
  if (place === home || references.some(({ to }) => to.isLocal)) return winner;
  return symbol.definitions.find((each) => each.home === place && each.facts.digest === facts.digest) ?? winner;
}

/** Sets the `place` of what moves. Returns the functions that meet a partner. */
export function placeGroups(program: Program, groups: readonly Group[]): Set<ProgramSymbol> {
  const placer = new Placer(program);
  const members = new Set(groups.flatMap((group) => placer.place(group).map(({ symbol }) => symbol)));
  placer.moveFollowers(members);
  for (const symbol of program.symbols.values()) symbol.winner &&= nearestCopy(symbol.winner);
  return members;
}
