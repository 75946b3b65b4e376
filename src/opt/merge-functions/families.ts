/**
 * Merges any number of functions that differ only in constants or callees. Those become parameters, or the columns of
 * a table whose row each caller names.
 *
 *     f(x) { put(x, 3); }   g(x) { put(x, 7); }     =>     merged(x, k) { put(x, k); }
 */
import { Builder } from "../../ir/builder.js";
import { cloneBlocks } from "../../ir/clone.js";
import { type Constant, wordConstant } from "../../ir/constants.js";
import { type Instruction, noAttributes, type Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { functionType, i32 } from "../../ir/types.js";
import { addTo } from "../../support/lists.js";
import { Columns } from "../similar/columns.js";
import { estimateBytes, instructionsOf, operandBytes, sum, wordsOf } from "../similar/estimate.js";
import { marginBytes } from "../similar/margin.js";
import { commonPrototype, reconcile } from "../similar/operations.js";
import { codeAttributes, internalFunction } from "../similar/safety.js";
import { ColumnTable, choosePacking, isTabular } from "../tables.js";
import { type Body, congruentBodies, type Place } from "./body.js";
import { type Destination, MERGE_PASS, type Merger, type Route } from "./merger.js";

/** Each is a register held, or a word of stack, for as long as the function runs. */
const MAX_ADDED_WORDS = 3;
const MAX_RECURSIVE_ADDED_WORDS = 1;
const MAX_SPLITS = 6;
const TABLE_ADDRESS_BYTES = 6;
const TABLE_LOAD_BYTES = 5;
/** A function called through a pointer loses its own convention, and each of its callers pays. */
const INDIRECT_BYTES = 4;

class Family {
  readonly columns = new Columns();
  /** By place that differs: its column, or null where each member calls itself. */
  readonly places = new Map<Place, number | null>();
  readonly destination: Destination;

  constructor(
    readonly members: readonly Body[],
    candidates: readonly Place[],
    readonly hasTable: boolean,
  ) {
    const [model] = members;
    for (const place of candidates) {
      const values = members.map((member) => member.constantAt(place));
      const isSelf = model.isCallee(place) && members.every((member, at) => callsItself(member, place, values[at]));
      const column = isSelf ? null : this.columns.add(values);
      if (column === null || typeof column === "number") this.places.set(place, column);
    }
    const { result, parameters } = model.subject.prototype.type;
    const added = hasTable ? [i32] : this.columns.varying.map(([value]) => value.type);
    this.destination = { type: functionType(result, [...parameters, ...added]) };
  }

  get constants(): readonly (readonly Constant[])[] {
    return this.columns.varying as Constant[][];
  }

  routeOf(at: number): Route {
    const { subject } = this.members[at];
    const added = this.hasTable ? [wordConstant(at)] : this.constants.map((column) => column[at]);
    return { original: subject, sources: [...subject.parameters.keys(), ...added] };
  }

  /** The bytes of a member's own differing constants. */
  constantBytes({ instructions }: Body): number {
    return sum([...this.places.keys()], ([row, position]) => operandBytes(instructions[row], position));
  }

  /** What having it in the family costs, besides the shared body. */
  memberBytes(at: number, merger: Merger): number {
    const indirectCount = this.constants.filter((column) => column[at].kind === "function").length;
    return merger.routeBytes(this.routeOf(at), this.destination) + INDIRECT_BYTES * indirectCount;
  }

  get tableBytes(): number {
    if (!this.hasTable) return 0;
    return sum(this.constants, (column) => choosePacking(column, 1).entryType.sizeBytes * column.length);
  }

  isPossible(merger: Merger): boolean {
    if (this.hasTable) return this.constants.length > 0 && this.constants.every((column) => column.every(isTabular));
    const isRecursive = this.members.some(({ subject }) => merger.levels.isRecursive(subject));
    return (
      sum(this.constants, ([value]) => wordsOf(value.type)) <=
      (isRecursive ? MAX_RECURSIVE_ADDED_WORDS : MAX_ADDED_WORDS)
    );
  }

  build(): [IrFunction, ColumnTable | null] {
    const subjects = this.members.map(({ subject }) => subject);
    const [model] = this.members;
    const common = subjects.map(({ prototype }) => prototype).reduce(commonPrototype);
    const { type } = this.destination;
    // What the members promised about memory did not allow for a table, or for pointers as parameters.
    const attributes = new Map(codeAttributes(subjects));
    if (common.attributes.has("noreturn")) attributes.set("noreturn", "");
    const parameterAttributes = type.parameters.map((_, at) => common.parameterAttributes[at] ?? noAttributes);
    const prototype = { ...common, type, attributes, parameterAttributes };
    const merged = internalFunction(`${model.subject.name}.merged`, prototype, model.subject);
    const copies: (Value | undefined)[] = [];
    for (const { id, position } of model.subject.parameters) copies[id] = merged.parameters[position];
    cloneBlocks(model.subject.blocks, merged, copies);
    const rows = model.instructions.map(({ id }) => copies[id] as Instruction);
    for (const { instructions } of this.members)
      for (const [row, copy] of rows.entries()) reconcile(copy, instructions[row]);
    const added = merged.parameters.slice(model.subject.parameters.length);
    const table = this.hasTable ? new ColumnTable(merged, this.constants) : null;
    const loads = new Map<string, Value>();
    for (const [[row, position], column] of this.places) {
      const user = rows[row];
      if (column === null) continue;
      const point = user.op === "phi" ? user.targets[position].terminator : user;
      const key = `${column} ${point.id}`;
      const value = loads.get(key) ?? table?.load(Builder.before(point), column, added[0]) ?? added[column];
      loads.set(key, value);
      user.setOperand(position, value);
    }
    for (const [[row], column] of this.places) {
      if (column !== null) continue;
      rows[row].setOperands([merged, ...rows[row].operands.slice(1), ...added]);
      rows[row].detail = { kind: "call", prototype: { ...prototype, attributes: noAttributes }, signature: null };
    }
    return [merged, table];
  }
}

function callsItself({ subject, instructions }: Body, [row]: Place, callee: Value): boolean {
  const { detail } = instructions[row];
  return callee === subject && detail?.kind === "call" && detail.prototype.type === subject.prototype.type;
}

interface Plan {
  readonly families: readonly Family[];
  readonly savedBytes: number;
}

const noPlan: Plan = { families: [], savedBytes: 0 };

class Planner {
  private readonly bodyBytes = new Map<Body, number>();

  constructor(private readonly merger: Merger) {}

  /** The best of taking them all together and splitting them by the constant that has the fewest values. */
  plan(members: readonly Body[], places: readonly Place[], depth = 0): Plan {
    if (members.length < 2) return noPlan;
    const family = new Family(members, places, false);
    const differing = [...family.places.keys()];
    const plans = [this.together(family), this.together(new Family(members, differing, true))];
    const splits = family.constants.map((column) => groupBy(members, column));
    const [parts] = splits.sort((first, second) => first.length - second.length);
    const isSettled = this.merger.isForced && plans.some((plan) => plan !== noPlan);
    if (parts !== undefined && parts.length > 1 && parts.length < members.length && depth < MAX_SPLITS && !isSettled) {
      const inner = parts.map((part) => this.plan(part, differing, depth + 1));
      plans.push({
        families: inner.flatMap(({ families }) => families),
        savedBytes: sum(inner, ({ savedBytes }) => savedBytes),
      });
    }
    return plans.reduce((best, plan) => (plan.savedBytes > best.savedBytes ? plan : best), noPlan);
  }

  bytesOf(body: Body): number {
    const bytes =
      this.bodyBytes.get(body) ?? sum(body.instructions, (each) => estimateBytes(each, this.merger.context.target));
    this.bodyBytes.set(body, bytes);
    return bytes;
  }

  /** Without the members that it would make larger. */
  private together(family: Family, mayDrop = true): Plan {
    const { merger } = this;
    const { members, hasTable, places } = family;
    if (!family.isPossible(merger)) return noPlan;
    const rowBytes = family.tableBytes / members.length;
    const bonusBytes = merger.isForced ? 2 ** 20 : 0;
    const gains = members.map(
      (member, at) => this.bytesOf(member) + bonusBytes - family.memberBytes(at, merger) - rowBytes,
    );
    const paying = members.filter((_, at) => gains[at] > 0);
    if (paying.length < members.length) {
      return paying.length < 2 || !mayDrop
        ? noPlan
        : this.together(new Family(paying, [...places.keys()], hasTable), false);
    }
    const accessBytes = hasTable ? TABLE_ADDRESS_BYTES + TABLE_LOAD_BYTES * places.size : 1.5 * places.size;
    const sharedBytes = this.bytesOf(members[0]) - family.constantBytes(members[0]) + accessBytes;
    const savedBytes = sum(gains, (gain) => gain) - sharedBytes;
    return savedBytes > 0 ? { families: [family], savedBytes } : noPlan;
  }
}

function groupBy(members: readonly Body[], column: readonly Constant[]): Body[][] {
  const groups = new Map<Constant, Body[]>();
  for (const [at, member] of members.entries()) addTo(groups, column[at], member);
  return [...groups.values()];
}

/** One member is compiled, if that can be afforded; the others differ from it only by their constants. */
function pays(family: Family, merged: IrFunction, merger: Merger): boolean {
  const { scale } = merger;
  const [model] = family.members;
  const isMeasured = scale.canAfford(2 * model.instructions.length);
  const bytesOf = (subject: IrFunction): number =>
    isMeasured
      ? scale.measure(subject)
      : sum(instructionsOf(subject), (each) => estimateBytes(each, merger.context.target));
  const plainBytes = bytesOf(model.subject) - family.constantBytes(model);
  const gainBytes = sum(
    family.members,
    (member, at) => plainBytes + family.constantBytes(member) - family.memberBytes(at, merger),
  );
  const pairs = model.instructions.map((own, row) => [own, family.members[1].instructions[row]] as const);
  const leastBytes = (family.members.length - 1) * marginBytes(pairs, merger.context.target);
  return gainBytes - bytesOf(merged) - family.tableBytes > leastBytes;
}

function mergeFamily(family: Family, merger: Merger): void {
  const { context, callers, levels } = merger;
  const subjects = family.members.map(({ subject }) => subject);
  const routes = subjects.map((_, at) => family.routeOf(at));
  if (levels.wouldFormCycle(subjects)) return;
  if (!routes.every((route) => Number.isFinite(merger.routeBytes(route, family.destination)))) return;
  const [merged, table] = family.build();
  if (!(merger.isForced || pays(family, merged, merger)) || !context.permit(MERGE_PASS, subjects[0])) return;
  for (const global of table ? [merged, table.variable] : [merged]) {
    global.name = context.module.unusedName(global.name);
    callers.scan(context.module.add(global));
  }
  for (const column of family.constants)
    for (const value of column) if (value.kind === "function") callers.noteEscape(value);
  merger.install(routes, merged);
}

export function mergeFamilies(subjects: readonly IrFunction[], merger: Merger): void {
  const isEligible = (subject: IrFunction): boolean => merger.canMerge(subject) && merger.canForward(subject);
  for (const known of congruentBodies(subjects, isEligible)) {
    // An earlier merge may have rewritten the calls in these.
    for (const bodies of congruentBodies(
      known.map(({ subject }) => subject),
      () => true,
    )) {
      const { families } = new Planner(merger).plan(bodies, bodies[0].constantPlaces);
      for (const family of families) if (family.members.every(isCurrent)) mergeFamily(family, merger);
    }
  }
}

function isCurrent({ instructions }: Body): boolean {
  return instructions.every(({ placed }) => placed);
}
