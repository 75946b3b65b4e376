/** Prices the ways of replacing one counter: by pointers or a scaled index, and by a count down to zero. */
import { wordConstant } from "../../ir/constants.js";
import { type Instruction, isLocal, type Value } from "../../ir/instruction.js";
import { Feature, has, type Target } from "../../target/target.js";
import { addBytes, compareBytes, constantBytes, instructionBytes, isAddressOf } from "../costs.js";
import {
  type Counter,
  type ExitTest,
  findExitTest,
  type Linear,
  type LoopView,
  linearValues,
  type Term,
} from "./counters.js";

/** What it costs, on average, to hold one more register round a loop. */
const REGISTER_BYTES = 1;

/** Values that differ only by constants, and so can come from one new counter, which runs at `linear`. */
export interface Group {
  readonly linear: Linear;
  readonly members: Instruction[];
}

export interface Plan {
  readonly groups: readonly Group[];
  /** What the exit test looks at: the old counter, a count down, or another counter with a constant start. */
  readonly tested: "old" | "countdown" | Group | Counter;
  readonly bytes: number;
}

/** Whether `bound - counter` can stand in for the counter in the test. */
function canCountDown({ predicate, offset, passes }: ExitTest, { start, step }: Counter): boolean {
  if (passes !== null || predicate === "ne") return true;
  const isBelow = predicate === "ult" || predicate === "slt";
  return isBelow && start === wordConstant(0) && step === 1 && (offset === 0 || offset === 1);
}

function isSameBase(first: Linear, second: Linear): boolean {
  const isSameTerm = ({ value, factor }: Term, at: number): boolean =>
    value === second.terms[at].value && factor === second.terms[at].factor;
  return first.scale === second.scale && first.terms.length === second.terms.length && first.terms.every(isSameTerm);
}

export class Planner {
  readonly values: Map<Instruction, Linear>;
  readonly test: ExitTest | null;

  constructor(
    readonly counter: Counter,
    private readonly others: readonly Counter[],
    readonly view: LoopView,
    private readonly target: Target,
  ) {
    this.values = linearValues(counter, view);
    this.test = findExitTest(counter, this.values, view);
  }

  /** Leaving all as it is comes first. */
  plans(): Plan[] {
    const whole = this.groupsAt(() => true);
    const indices = this.groupsAt(({ terms }) => terms.length === 0);
    const choices = [[], whole, indices, ...(whole.length > 1 ? whole.map((group) => [group]) : [])];
    return choices.flatMap((groups, position) => (position > 0 && groups.length === 0 ? [] : this.plansWith(groups)));
  }

  /** Its users that are no part of the counting. */
  usesOf(value: Instruction, isInner: (linear: Linear) => boolean = () => true): Instruction[] {
    return value.users.filter((user) => {
      const linear = this.values.get(user);
      return user !== this.test?.compare && (linear === undefined || !isInner(linear));
    });
  }

  /** The last values that `isInner` accepts, grouped; those that are just the counter plus a constant stay out. */
  private groupsAt(isInner: (linear: Linear) => boolean): Group[] {
    const groups: { linear: Linear; members: Instruction[] }[] = [];
    for (const [value, linear] of this.values) {
      const isPlain = linear.scale === 1 && linear.terms.length === 0;
      if (isPlain || !isInner(linear) || this.usesOf(value, isInner).length === 0) continue;
      const group = groups.find((other) => isSameBase(other.linear, linear));
      if (group === undefined) groups.push({ linear, members: [value] });
      else {
        group.members.push(value);
        if (linear.offset < group.linear.offset) group.linear = linear;
      }
    }
    // A small offset is better left in the accesses than added beforehand.
    for (const group of groups) {
      const fits = group.members.every(
        (member) => this.isOnlyAddress(member) && (this.values.get(member)?.offset ?? 0) >>> 0 < 32,
      );
      if (fits) group.linear = { ...group.linear, offset: 0 };
    }
    return groups;
  }

  private isOnlyAddress(value: Instruction): boolean {
    return value.users.every((user) => isAddressOf(user, value));
  }

  private plansWith(groups: readonly Group[]): Plan[] {
    const { counter, test, target } = this;
    const replaced = new Set(groups.flatMap(({ members }) => members));
    const kept = new Set<Instruction>();
    for (const value of [...this.values.keys()].reverse()) {
      const isUsed =
        this.usesOf(value).length > 0 || value.users.some((user) => user !== counter.phi && kept.has(user));
      if (isUsed && !replaced.has(value)) kept.add(value);
    }
    let bytes = groups.reduce((sum, group) => sum + this.groupBytes(group), 0);
    const bases = new Set<Value>();
    for (const value of kept) {
      if (value !== counter.next) bytes += instructionBytes(target, value);
      for (const term of this.values.get(value)?.terms ?? []) bases.add(term.value);
    }
    for (const base of bases) if (this.diesAtEntry(base)) bytes += REGISTER_BYTES;
    const oldBytes =
      this.startBytes([{ value: counter.start, factor: 1 }], 0) + addBytes(target, counter.step) + REGISTER_BYTES;
    if (test === null) return [{ groups, tested: "old", bytes: bytes + (kept.has(counter.phi) ? oldBytes : 0) }];
    const plans: Plan[] = [{ groups, tested: "old", bytes: bytes + oldBytes + this.oldTestBytes(test) }];
    if (kept.has(counter.phi)) return plans;
    if (canCountDown(test, counter))
      plans.push({ groups, tested: "countdown", bytes: bytes + this.countdownBytes(test) });
    for (const tested of [...groups, ...this.others]) {
      const end = this.endOf(tested);
      if (end !== null) plans.push({ groups, tested, bytes: bytes + compareBytes(target, end) });
    }
    return plans;
  }

  /** The value of another counter in the trip when the test ends the loop, if that is a constant. */
  endOf(other: Group | Counter): number | null {
    const { counter } = this;
    const passes = this.test?.passes ?? null;
    const isGroup = "linear" in other;
    const start = isGroup ? counter.start : other.start;
    if (passes === null || start.kind !== "integer" || (isGroup && other.linear.terms.length > 0)) return null;
    const step = isGroup ? Math.imul(other.linear.scale, counter.step) : other.step;
    const first = isGroup ? Math.imul(other.linear.scale, start.word) + other.linear.offset : start.word;
    return step !== 0 && Math.abs(step * (passes + 1)) < 2 ** 31 ? (first + step * passes) | 0 : null;
  }

  /** Whether the loop's counting is the last use of a value, so that a counter can take over its register. */
  private diesAtEntry(value: Value): boolean {
    if (!isLocal(value)) return true;
    const { loop, loops, dominators, header } = this.view;
    if ((value.kind === "argument" ? null : loops.loopOf(value.block)) !== loop.parent) return false;
    const isEarlier = ({ block }: Instruction): boolean => block !== header && dominators.dominates(block, header);
    return (
      value.users.length < 16 &&
      value.users.every((user) => this.values.has(user) || user === this.test?.compare || isEarlier(user))
    );
  }

  /** To put a sum in a register of its own before the loop. A global's address is loaded once either way. */
  private startBytes(terms: readonly Term[], offset: number): number {
    const variables = terms.filter(({ value }) => value.kind !== "integer");
    const constant = terms.reduce(
      (sum, { value, factor }) => sum + (value.kind === "integer" ? Math.imul(value.word, factor) : 0),
      offset,
    );
    if (variables.length === 0) return constantBytes(this.target, constant);
    let bytes =
      2 * (variables.length - 1) +
      (variables.some(({ value }) => !isLocal(value)) ? 0 : addBytes(this.target, constant));
    for (const { factor } of variables) if (Math.abs(factor) !== 1) bytes += factor & (factor - 1) ? 4 : 2;
    const [{ value }] = variables;
    const isInPlace = this.diesAtEntry(value) || (value.kind === "instruction" && value.op === "alloca");
    return bytes === 0 && !isInPlace ? 2 : bytes;
  }

  /** The one word access that walks a group's pointer, which `ldm` or `stm` advances for nothing. */
  private isWalked({ linear, members }: Group): boolean {
    const [member] = members;
    const [access] = member.users;
    if (members.length > 1 || member.users.length > 1 || this.values.get(member)?.offset !== linear.offset)
      return false;
    const isWord = isAddressOf(access, member) && access.accessType.kind === "integer" && access.accessType.bits === 32;
    return isWord && linear.scale * this.counter.step === 4 && this.view.runsOnceEachTrip(access.block);
  }

  private groupBytes(group: Group): number {
    const { linear, members } = group;
    const { counter, target } = this;
    let bytes =
      this.startBytes([...linear.terms, { value: counter.start, factor: linear.scale }], linear.offset) +
      REGISTER_BYTES;
    if (!this.isWalked(group)) bytes += addBytes(target, Math.imul(linear.scale, counter.step));
    for (const member of members) {
      if (!this.isOnlyAddress(member))
        bytes += addBytes(target, (this.values.get(member)?.offset ?? 0) - linear.offset, true);
    }
    return bytes;
  }

  private oldTestBytes({ bound, predicate }: ExitTest): number {
    if (bound.kind !== "integer") return 2 + (this.diesAtEntry(bound) ? REGISTER_BYTES : 0);
    return bound.word === 0 && predicate === "ne" ? 0 : compareBytes(this.target, bound.word);
  }

  private countdownBytes({ compare, passes, predicate, bound, offset }: ExitTest): number {
    const { counter, target } = this;
    if (passes !== null) return constantBytes(target, passes) + 2 + REGISTER_BYTES;
    const isAtBottom = compare.users[0].block === this.view.latch;
    const terms = [
      { value: bound, factor: 1 },
      { value: counter.start, factor: -1 },
    ];
    const startBytes = this.startBytes(terms, predicate === "ne" ? (isAtBottom ? counter.step : 0) - offset : 0);
    const isFree = isAtBottom ? predicate === "ne" : predicate !== "slt" && has(target, Feature.baseline);
    return startBytes + addBytes(target, counter.step) + (isFree ? 0 : 2) + REGISTER_BYTES;
  }
}
