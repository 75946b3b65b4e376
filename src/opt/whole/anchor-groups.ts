/** Chooses which variables share an anchor, and their order behind it. */
import type { GlobalVariable, IrFunction } from "../../ir/module.js";
import { alignUp } from "../../ir/types.js";
import { sum } from "../similar/estimate.js";

export interface Member {
  readonly variable: GlobalVariable;
  readonly sizeBytes: number;
  readonly alignBytes: number;
  /** Of its loads and stores. A 16-bit one reaches 32 times its width. */
  readonly narrowestBytes: number;
  readonly functions: ReadonlySet<IrFunction>;
  readonly useCount: number;
  readonly isZero: boolean;
}

export interface Group {
  readonly members: Member[];
  readonly functions: Set<IrFunction>;
  /** Without padding. */
  sizeBytes: number;
}

/** Every member starts within this of the anchor; the last may end anywhere. */
const REACH_BYTES = 128;
/** What a function saves for each address that it no longer needs. */
const LITERAL_BYTES = 4;
/** How many of one function's variables are considered at a time. */
const MAX_NEIGHBOURS = 64;

/** Those with the shortest reach come first, then those with most uses for their size; a later one may fill a hole. */
export function placeMembers(members: readonly Member[]): Map<Member, number> {
  const rank = ({ sizeBytes, narrowestBytes }: Member): number => (sizeBytes <= 4 ? narrowestBytes : 4);
  const largest = members.reduce((best, member) => (member.sizeBytes > best.sizeBytes ? member : best));
  const isLast = (member: Member): number => Number(member === largest && member.sizeBytes > REACH_BYTES / 4);
  const waiting = members.toSorted(
    (a, b) => isLast(a) - isLast(b) || rank(a) - rank(b) || b.useCount / b.sizeBytes - a.useCount / a.sizeBytes,
  );
  const placed = new Map<Member, number>();
  for (let endBytes = 0; waiting.length > 0; ) {
    const fitting = waiting.findIndex((member) => endBytes % member.alignBytes === 0 && !isLast(member));
    const [member] = waiting.splice(Math.max(0, fitting), 1);
    endBytes = alignUp(endBytes, member.alignBytes);
    placed.set(member, endBytes);
    endBytes += member.sizeBytes;
  }
  return placed;
}

function hasRoom({ members, sizeBytes }: Group, added: Member): boolean {
  return (
    sizeBytes + added.sizeBytes - Math.max(added.sizeBytes, ...members.map((each) => each.sizeBytes)) < REACH_BYTES
  );
}

/** Grows each group from the most widely used variable left, by the one that shares most functions for its size. */
function growGroups(members: readonly Member[]): Group[] {
  const waiting = new Set(members.toSorted((a, b) => b.functions.size - a.functions.size || a.sizeBytes - b.sizeBytes));
  const waitingIn = new Map<IrFunction, Set<Member>>();
  for (const member of waiting) {
    for (const user of member.functions) waitingIn.set(user, (waitingIn.get(user) ?? new Set()).add(member));
  }

  function add(member: Member, group: Group, shared: Map<Member, number>): void {
    group.members.push(member);
    group.sizeBytes += member.sizeBytes;
    waiting.delete(member);
    shared.delete(member);
    for (const user of member.functions) {
      const neighbours = waitingIn.get(user) ?? new Set();
      neighbours.delete(member);
      if (group.functions.has(user)) continue;
      group.functions.add(user);
      let count = 0;
      for (const neighbour of neighbours) {
        if (++count > MAX_NEIGHBOURS) break;
        shared.set(neighbour, (shared.get(neighbour) ?? 0) + 1);
      }
    }
  }

  function next(group: Group, shared: Map<Member, number>): Member | undefined {
    // A stranger still shares the literal, where its functions lie near the same pool.
    let best = waiting.values().next().value;
    let bestScore = 0;
    for (const [member, count] of shared) {
      const score = count / Math.min(member.sizeBytes + 4, REACH_BYTES);
      if (!hasRoom(group, member)) shared.delete(member);
      else if (score > bestScore) [best, bestScore] = [member, score];
    }
    if (bestScore > 0 || best === undefined) return best;
    return group.sizeBytes + best.sizeBytes <= REACH_BYTES / 2 ? best : undefined;
  }

  const groups: Group[] = [];
  for (const seed of waiting) {
    const group: Group = { members: [], functions: new Set(), sizeBytes: 0 };
    const shared = new Map<Member, number>();
    for (let member: Member | undefined = seed; member; member = next(group, shared)) add(member, group, shared);
    groups.push(group);
  }
  return groups;
}

/** Zeros cost flash beside initialised variables, so they go there only if more is saved in literals. */
export function groupMembers(members: readonly Member[]): Group[] {
  const initialised = growGroups(members.filter(({ isZero }) => !isZero));
  const groupIn = new Map(
    initialised.toReversed().flatMap((group) => [...group.functions].map((user) => [user, group])),
  );
  const apart = growGroups(members.filter(({ isZero }) => isZero)).filter((zeros) => {
    const hosts = [...zeros.functions].flatMap((user) => groupIn.get(user) ?? []);
    const [host] = hosts;
    if (!host || host.sizeBytes + zeros.sizeBytes > REACH_BYTES) return true;
    if (sum(hosts, (each) => (each === host ? LITERAL_BYTES : 0)) <= alignUp(zeros.sizeBytes, 4)) return true;
    host.members.push(...zeros.members);
    host.sizeBytes += zeros.sizeBytes;
    return false;
  });
  return [...initialised, ...apart];
}
