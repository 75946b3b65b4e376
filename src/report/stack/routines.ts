/**
 * Follows the machine code from each function's entry, and finds how deep its own frame gets and what it calls at what
 * depth. Symbols' ranges play no part: jumps, tail calls and falling into the next function are simply followed. So is
 * a `bl` that is a far jump, or that enters a fragment which works on its caller's frame. Code after a call is followed
 * only once the callee is seen to return.
 */
import { writesPc } from "../../isa/effects.js";
import { Condition } from "../../isa/instruction.js";
import { InputError } from "../../support/errors.js";
import { IP, LR, PC, SP } from "../../target/registers.js";
import type { Reading } from "../inspect/reading.js";
import { tableAfterCall } from "../inspect/tables.js";
import type { AddressSpace, Region } from "../size/address-space.js";
import { isOutlined } from "../size/names.js";
import { execute } from "./execute.js";
import { absoluteTargets, branchRow, listedCallees, relativeTargets } from "./jump-tables.js";
import { isFixed, joinValues, Kind, kindOf, makeValue, State, UNKNOWN, type Value } from "./state.js";

export type Cause = "recursion" | "indirect call" | "dynamic frame" | "undefined function" | "unreadable code";

export interface Obstruction {
  readonly cause: Cause;
  /** The function that holds it, or the one that is undefined. */
  readonly name: string;
}

/** An instruction, and how many bytes the routine has on the stack there. */
export interface Site {
  readonly address: number;
  readonly depthBytes: number;
}

export interface Call extends Site {
  readonly callee: Routine;
}

/** A place where paths meet, with what holds on all of them. */
interface Point {
  readonly routine: Routine;
  readonly address: number;
  readonly state: State;
  isQueued: boolean;
}

export class Routine {
  deepest: Site;
  readonly calls = new Map<string, Call>();
  readonly obstructions = new Map<string, Obstruction>();
  /** The registers on return; null while no return is known. */
  results: Value[] | null = null;
  /** Whether it pops what it did not push, or returns with something pushed. */
  isFragment = false;
  /** To be followed again when either of those changes. */
  readonly callers = new Set<Point>();
  readonly points = new Map<number, Map<string, Point>>();

  constructor(
    readonly index: number,
    readonly address: number,
    /** Whether it returns to a place that it reads from a table after the call. */
    readonly isDispatcher: boolean,
  ) {
    this.deepest = { address, depthBytes: 0 };
  }
}

/** A loop that pushes reaches one instruction at ever new depths. */
const MOST_DEPTHS_AT_ONE_PLACE = 16;
const MOST_STEPS = 3_000_000;
/** A `bl` into the middle of a function is a local subroutine's call if near, and otherwise a jump out of `b`'s reach. */
const NEAR_BYTES = 1024;
const LONG_JUMP = /^(_|sig)?longjmp$/;
const WAY_BACK = makeValue(Kind.incoming, LR);
const NULL_POINTER = makeValue(Kind.constant, 0);
const STALE = makeValue(Kind.stale, 0);
/** What the procedure call standard promises of a callee that cannot be seen. */
const standardResults = new State().registers.map((value, register) =>
  register < 4 || register === IP ? UNKNOWN : value,
);

export class Explorer {
  readonly routines = new Map<number, Routine>();
  /** The functions that other code calls, jumps to or runs into. */
  readonly reached = new Set<number>();
  private readonly queue: Point[] = [];
  private steps = 0;

  constructor(
    readonly space: AddressSpace,
    /** Where functions start. */
    private readonly entries: ReadonlySet<number>,
  ) {}

  explore(address: number): Routine {
    const routine = this.routineAt(address);
    for (let point = this.queue.pop(); point; point = this.queue.pop()) {
      point.isQueued = false;
      const region = this.space.regionAt(point.address);
      if (region?.cuts) new Trace(this, point, region, point.state.copy()).run(point.address - region.start, -1);
      else this.obstruct(point.routine, "unreadable code", this.nameAt(point.address));
    }
    return routine;
  }

  nameAt(address: number): string {
    const row = this.space.runAt(address)?.row;
    return row && row.kind !== "unnamed" ? row.name : `0x${address.toString(16)}`;
  }

  obstruct(routine: Routine, cause: Cause, name: string): void {
    routine.obstructions.set(`${cause} ${name}`, { cause, name });
  }

  isEntry(address: number): boolean {
    return this.entries.has(address);
  }

  /** Counts an instruction that a routine runs. */
  step(routine: Routine, address: number): void {
    if (++this.steps > MOST_STEPS) throw new InputError(`following the stack takes more than ${MOST_STEPS} steps`);
    if (address !== routine.address && this.entries.has(address)) this.reached.add(address);
  }

  routineAt(address: number): Routine {
    let routine = this.routines.get(address);
    if (!routine) {
      routine = new Routine(this.routines.size, address, tableAfterCall(this.nameAt(address), 0) !== null);
      this.routines.set(address, routine);
      this.reach(routine, address, new State());
    }
    return routine;
  }

  reach(routine: Routine, address: number, state: State): void {
    const points = routine.points.get(address) ?? new Map<string, Point>();
    routine.points.set(address, points);
    const context = state.context();
    const known = points.get(context);
    if (known) {
      if (known.state.join(state)) this.enqueue(known);
    } else if (this.hasManyDepths(points, state)) this.obstruct(routine, "dynamic frame", this.nameAt(address));
    else {
      const point = { routine, address, state: state.copy(), isQueued: false };
      points.set(context, point);
      this.enqueue(point);
    }
  }

  private hasManyDepths(points: ReadonlyMap<string, Point>, { depthBytes }: State): boolean {
    if (points.size < MOST_DEPTHS_AT_ONE_PLACE) return false;
    const depths = new Set([...points.values()].map(({ state }) => state.depthBytes));
    return depths.add(depthBytes).size > MOST_DEPTHS_AT_ONE_PLACE;
  }

  enqueue(point: Point): void {
    if (!point.isQueued) this.queue.push(point);
    point.isQueued = true;
  }
}

/** One run of instructions, from a point to the next branch or call. */
class Trace {
  private readonly routine: Routine;
  private offset = 0;

  constructor(
    private readonly explorer: Explorer,
    private readonly origin: Point,
    private readonly region: Region,
    private readonly state: State,
  ) {
    this.routine = origin.routine;
  }

  private get address(): number {
    return this.region.start + this.offset;
  }

  /** `holding` is a condition that is taken to be true, or -1. It keeps the instructions of an IT block together. */
  run(start: number, holding: number): void {
    const { cuts } = this.region;
    let assumed = holding;
    let hasForked = holding >= 0;
    for (this.offset = start; ; ) {
      const reading = cuts?.readings[this.offset];
      // Running into data is what follows a call that the compiler knew would not return.
      if (!reading && cuts?.pieces.get(this.offset)?.kind === "unknown") this.obstruct("unreadable code");
      if (!reading) return;
      const { condition, insideIt, flags, widthBytes } = reading.decoded.instruction;
      if (hasForked && !insideIt) {
        this.goTo(this.address);
        return;
      }
      this.explorer.step(this.routine, this.address);
      if (this.leavesFragment()) return;
      if (condition !== Condition.al && assumed >> 1 !== condition >> 1) {
        new Trace(this.explorer, this.origin, this.region, this.state.copy()).run(
          this.offset + widthBytes,
          condition ^ 1,
        );
        [assumed, hasForked] = [condition, true];
      }
      if (condition === Condition.al || condition === assumed) {
        if (!this.perform(reading)) return;
        if (flags === "set") assumed = -1;
      }
      this.offset += widthBytes;
    }
  }

  private obstruct(cause: Cause, name = this.explorer.nameAt(this.address)): void {
    this.explorer.obstruct(this.routine, cause, name);
  }

  private goTo(address: number): void {
    this.explorer.reach(this.routine, address, this.state);
  }

  /** Returns whether the run goes on. */
  private perform(reading: Reading): boolean {
    const { instruction, encoding } = reading.decoded;
    const { operation, operands, widthBytes } = instruction;
    if (encoding.operation.branches) {
      const target = this.targetOf(reading);
      // An absent weak function. A call of it would fault, so the code has tested for it and no run comes here.
      if (target === NULL_POINTER && /^bl?x/.test(operation)) return false;
      if (operation.startsWith("bl")) this.call(target, reading);
      else if (operation.startsWith("tb")) this.jumpToAny(relativeTargets(this.region, this.offset + widthBytes));
      else if (target === UNKNOWN && reading.reaches) this.leaveUnseen(reading);
      else this.jump(target);
      if (operation.startsWith("cb")) this.goTo(this.address + widthBytes);
      return false;
    }
    const before = this.state.registers[SP];
    execute(this.explorer.space, this.region, this.offset, reading, this.state);
    if (this.state.registers[SP] !== before && !this.noteStackMove(before)) return false;
    if (!writesPc(instruction)) return operation !== "udf";
    if (operation === "add.r" && operands[1] === PC) {
      const targets = relativeTargets(this.region, this.offset + widthBytes);
      this.jumpToAny(targets.length > 0 ? targets : branchRow(this.region, this.offset + widthBytes));
    } else this.jump(this.state.registers[PC]);
    return false;
  }

  private targetOf(reading: Reading): Value {
    if (!reading.reaches) return this.state.registers[reading.decoded.instruction.operands[0]];
    const address = this.explorer.space.destination(this.region, this.offset, reading);
    return address === null ? UNKNOWN : makeValue(Kind.constant, address);
  }

  private noteStackMove(before: Value): boolean {
    const { state, routine } = this;
    const kind = kindOf(state.registers[SP]);
    // `longjmp` goes back to a frame that has been counted.
    if (kind !== Kind.stack && LONG_JUMP.test(this.explorer.nameAt(this.address))) return false;
    // Start-up code loads sp with the top of the stack. Counting on from the old depth can only be too much.
    if (kind !== Kind.stack && !isFixed(state.registers[SP])) this.obstruct("dynamic frame");
    if (kind !== Kind.stack) state.set(SP, before);
    if (state.depthBytes > routine.deepest.depthBytes)
      routine.deepest = { address: this.address, depthBytes: state.depthBytes };
    if (state.depthBytes < 0) this.becomeFragment();
    return state.depthBytes >= 0;
  }

  private becomeFragment(): void {
    this.obstruct("dynamic frame");
    if (!this.routine.isFragment) this.wakeCallers();
    this.routine.isFragment = true;
  }

  private wakeCallers(): void {
    for (const point of this.routine.callers) this.explorer.enqueue(point);
  }

  private jumpToAny(targets: readonly number[]): void {
    if (targets.length === 0) this.obstruct("indirect call");
    for (const target of targets) this.goTo(target);
  }

  private jump(target: Value): void {
    const kind = kindOf(target);
    const { registers } = this.state;
    if (kind === Kind.link && registers[LR] === target) registers[LR] = STALE;
    const cases = kind === Kind.tableEntry ? absoluteTargets(this.explorer.space, target >>> 0, this.address) : [];
    if (kind === Kind.constant || kind === Kind.link) this.goTo((target & ~1) >>> 0);
    else if (target === WAY_BACK || this.routine.isDispatcher) this.leave();
    else if (cases.length > 0) this.jumpToAny(cases);
    else if (kind !== Kind.stale) this.leaveUnseen(null);
  }

  private leave(): void {
    const { routine, state } = this;
    if (state.depthBytes !== 0) this.becomeFragment();
    else if (!routine.results || joinValues(routine.results, state.registers)) {
      routine.results ??= state.registers.slice();
      this.wakeCallers();
    }
  }

  private noteUnseen(reading: Reading | null): void {
    if (reading?.reaches) this.obstruct("undefined function", this.region.map.calleeName(reading, this.offset));
    else this.obstruct("indirect call");
  }

  /** A tail call of something that cannot be followed, and that is taken to return. */
  private leaveUnseen(reading: Reading | null): void {
    this.noteUnseen(reading);
    const link = this.state.registers[LR];
    this.takeResults(standardResults);
    if (kindOf(link) === Kind.link) this.jump(link);
    else if (this.state.depthBytes === 0) this.leave();
  }

  private takeResults(results: readonly Value[]): void {
    const { state } = this;
    const given = state.registers.slice();
    for (let register = 0; register < SP; register++) {
      const result = results[register];
      const kind = kindOf(result);
      state.set(register, kind === Kind.incoming ? given[result | 0] : kind === Kind.constant ? result : UNKNOWN);
    }
    state.set(LR, STALE);
    state.forgetVariables();
  }

  /** Within a function that has a symbol, only its start can be called. */
  private isFollowedInline(address: number): boolean {
    const row = this.explorer.space.runAt(address)?.row;
    if (!row || row.kind === "unnamed") return false;
    return isOutlined(row.symbol) || !this.explorer.isEntry(address);
  }

  private isWithinOwnFunction(address: number): boolean {
    const { start = 0, end = 0, row } = this.explorer.space.runAt(this.address) ?? {};
    return row?.kind === "function" && address > start && address < end;
  }

  private call(target: Value, reading: Reading): void {
    const { explorer, state } = this;
    const end = this.offset + reading.decoded.instruction.widthBytes;
    const next = this.region.start + end;
    const cases = this.region.cuts?.readings[end] ? [] : relativeTargets(this.region, end);
    const resume = (results: readonly Value[]): void => {
      this.takeResults(results);
      this.jumpToAny(cases.length > 0 ? cases : [next]);
    };
    const isLast = !this.region.cuts?.readings[end] && cases.length === 0;
    if (kindOf(target) !== Kind.constant) {
      const listed = listedCallees(explorer.space, explorer.nameAt(this.address));
      for (const callee of listed ?? []) this.enter(callee, this.address, null);
      if (!listed) this.noteUnseen(reading);
      if (!isLast && (!explorer.isEntry(next) || this.isFollowedInline(next))) resume(standardResults);
      return;
    }
    const address = (target & ~1) >>> 0;
    if (!this.isFollowedInline(address) && this.enter(address, this.address, isLast ? null : resume)) return;
    const isFarJump = Math.abs(address - next) > NEAR_BYTES && this.isWithinOwnFunction(address);
    state.set(LR, isLast || isFarJump ? STALE : makeValue(Kind.link, next));
    this.goTo(address);
  }

  /** A fragment that ends in a tail call makes a call for the function that it belongs to. */
  private leavesFragment(): boolean {
    const link = this.state.registers[LR];
    if (kindOf(link) !== Kind.link || !this.explorer.isEntry(this.address) || this.isFollowedInline(this.address))
      return false;
    return this.enter(this.address, (link >>> 0) - 2, (results) => {
      this.takeResults(results);
      this.goTo(link >>> 0);
    });
  }

  /** Notes a call at `site`. False if the callee turns out to be a fragment, which the caller must follow itself. */
  private enter(address: number, site: number, resume: ((results: readonly Value[]) => void) | null): boolean {
    const { explorer, routine } = this;
    const { depthBytes } = this.state;
    const key = `${site} ${depthBytes} ${address}`;
    const callee = explorer.routineAt(address);
    if (callee.isFragment) {
      routine.calls.delete(key);
      return false;
    }
    if (callee !== routine) explorer.reached.add(address);
    routine.calls.set(key, { address: site, depthBytes, callee });
    callee.callers.add(this.origin);
    if (callee.results) resume?.(callee.results);
    return true;
  }
}
