/**
 * Finds the functions that would gain from being compiled together. Equal structure makes a family, fingerprints join
 * families that are nearly alike, and groups that call each other in step are joined too, since callers can merge only
 * once their callees have.
 */
import { CALL_BYTES, sum } from "../opt/similar/estimate.js";
import { nearestPairs } from "../opt/similar/fingerprint.js";
import { present } from "../support/errors.js";
import { addTo, partition } from "../support/lists.js";
import type { Definition, Program } from "./program.js";
import { type Shape, unpackFingerprint } from "./summary.js";

export interface GroupLimits {
  /** The least estimated size of a function that is merged. */
  readonly minBytes: number;
  /** From 0, for equal fingerprints, to 1. */
  readonly maxDissimilarity: number;
}

export const defaultLimits: GroupLimits = { minBytes: 8, maxDissimilarity: 0.5 };

/** With more, chains of similar functions grow into huge groups. */
const PARTNER_COUNT = 1;
/** The share of a group's members that must call another group for the two to join. */
const IN_STEP_SHARE = 0.25;
/** No more families join a group of this size, which bounds the work of one host. */
const MAX_GROUP_BYTES = 64 * 1024;
/** To pass one constant that differs. */
const COLUMN_BYTES = 4;
/** A family that needs more parameters than this may well not merge. */
const MAX_SURE_COLUMNS = 3;
/** How much of similar code is saved on average, by merging or else by outlining. */
const SIMILAR_SHARE = 0.35;

/** What a function saves by being in one module with any of `partners`. */
export interface Bond {
  readonly partners: readonly Definition[];
  readonly savedBytes: number;
  /** False if it rests on fingerprints alone. */
  readonly isSure: boolean;
}

/** The members, with their bonds. */
export type Group = Map<Definition, Bond[]>;

const shapeOf = ({ facts }: Definition): Shape => present(facts.shape, "a shape");

/** Equal for constants that are equal. Locals of one name are not, if they belong to different modules. */
function constantsOf(member: Definition): (number | string)[] {
  const hasLocals = member.references.some(({ to }) => to.isLocal && to !== member.symbol);
  return [...shapeOf(member).constants, hasLocals ? member.home.name : ""];
}

/** How many parameters it would take to tell the members apart. */
function columnCount(members: readonly Definition[]): number {
  const rows = members.map(constantsOf);
  const columns = rows[0].map((_, at) => rows.map((row) => row[at]));
  return new Set(columns.filter((column) => column.some((value) => value !== column[0])).map(String)).size;
}

class Family {
  /** The family that stands for its group, or one nearer to that. */
  private leader: Family = this;
  private groupBytes: number;

  constructor(readonly members: readonly Definition[]) {
    this.groupBytes = sum(members, ({ facts }) => facts.bytes);
  }

  get group(): Family {
    while (this.leader !== this.leader.leader) this.leader = this.leader.leader;
    return this.leader;
  }

  /** Returns whether they are in one group now. */
  join(other: Family): boolean {
    const [small, large] = [this.group, other.group].sort((first, second) => first.groupBytes - second.groupBytes);
    if (small === large) return true;
    if (small.groupBytes + large.groupBytes > MAX_GROUP_BYTES) return false;
    large.groupBytes += small.groupBytes;
    small.leader = large;
    return true;
  }
}

class Grouper {
  private readonly bonds: Group = new Map();
  private readonly families = new Map<Definition, Family>();

  /** The candidates may all be compiled under the same settings. */
  constructor(candidates: readonly Definition[], maxDissimilarity: number) {
    const keyOf = (member: Definition): string => `${shapeOf(member).signature} ${shapeOf(member).structure}`;
    const families = partition(candidates, keyOf).map((members) => new Family(members));
    for (const family of families) {
      for (const member of family.members) this.families.set(member, family);
      this.bindFamily(family.members);
    }
    this.bindSimilar(families, maxDissimilarity);
    this.joinCallers();
  }

  get groups(): Group[] {
    const members = [...this.families.keys()].filter((member) => this.bonds.has(member));
    return partition(members, (member) => this.families.get(member)?.group).map(
      (group) => new Map(group.map((member) => [member, present(this.bonds.get(member))])),
    );
  }

  /** Functions of one module would be merged there anyway, so they share what their module saves. */
  private bind(
    members: readonly Definition[],
    partners: readonly Definition[],
    savedBytes: number,
    isSure: boolean,
  ): void {
    if (savedBytes <= 0) return;
    for (const neighbours of partition(members, ({ home }) => home)) {
      if (partners.every(({ home }) => home === neighbours[0].home)) continue;
      const bond = { partners, savedBytes: savedBytes / neighbours.length, isSure };
      for (const member of neighbours) addTo(this.bonds, member, bond);
    }
  }

  private bindFamily(members: readonly Definition[]): void {
    if (members.length < 2) return;
    const [{ facts, home }] = members;
    const { thunkBytes } = home.summary;
    const variants = partition(members, (member) => constantsOf(member).join());
    for (const twins of variants) {
      // A jump will do, unless each has a section of its own.
      const jumpBytes = twins.some(({ symbol, isOneOfMany }) => symbol.isVisible && isOneOfMany)
        ? thunkBytes
        : CALL_BYTES;
      const needsThunk = twins.some(({ symbol }) => symbol.isVisible || !symbol.isAddressIdle);
      this.bind(twins, twins, facts.bytes - (needsThunk ? jumpBytes : 0), true);
    }
    if (variants.length < 2) return;
    const count = columnCount(members);
    // The member that stays needs a thunk too.
    const routeBytes = ((thunkBytes + COLUMN_BYTES * count) * members.length) / (members.length - 1);
    this.bind(members, members, facts.bytes - routeBytes, count <= MAX_SURE_COLUMNS);
    this.bind(members, members, SIMILAR_SHARE * facts.bytes, false);
  }

  private bindSimilar(families: readonly Family[], maxDissimilarity: number): void {
    const prints = families.map(({ members }) => unpackFingerprint(shapeOf(members[0])));
    for (const { first, second, dissimilarity } of nearestPairs(prints, PARTNER_COUNT, maxDissimilarity)) {
      const [own, other] = [families[first].members, families[second].members];
      // What they have in common, less what they do not.
      const savedBytes = (SIMILAR_SHARE * (1 - 2 * dissimilarity) * (prints[first].bytes + prints[second].bytes)) / 2;
      const isOneModule = [...own, ...other].every(({ home }) => home === own[0].home);
      if (savedBytes <= 0 || isOneModule || !families[first].join(families[second])) continue;
      this.bind(own, other, savedBytes, false);
      this.bind(other, own, savedBytes, false);
    }
  }

  /** Two groups call in step if many members of one call different members of the other. */
  private joinCallers(): void {
    const groupOf = (member: Definition): Family => present(this.families.get(member)).group;
    const isBonded = (callee: Definition | null): callee is Definition => callee !== null && this.bonds.has(callee);
    const inStep = partition([...this.bonds.keys()], groupOf).flatMap((callers) => {
      const callees = new Set(
        callers.flatMap(({ references }) => references.map(({ to }) => to.winner).filter(isBonded)),
      );
      return partition([...callees], groupOf)
        .filter(({ length }) => length >= Math.max(2, IN_STEP_SHARE * callers.length))
        .map(([callee]) => [groupOf(callers[0]), groupOf(callee)]);
    });
    for (const [caller, callee] of inStep) caller.join(callee);
  }
}

export function findGroups({ definitions }: Program, { minBytes, maxDissimilarity }: GroupLimits): Group[] {
  const isCandidate = (definition: Definition): boolean => {
    const { symbol, facts } = definition;
    const isWanted = facts.shape !== undefined && facts.bytes >= minBytes && !symbol.isInlined;
    return isWanted && symbol.isMovable && symbol.winner === definition;
  };
  const processorOf = (member: Definition): string => member.home.summary.settings + shapeOf(member).processor;
  return partition(definitions.filter(isCandidate), processorOf).flatMap(
    (candidates) => new Grouper(candidates, maxDissimilarity).groups,
  );
}
