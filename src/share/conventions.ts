/**
 * Fits each function's calling convention to its calls. A function that only this module can reach may take any
 * parameter in any low register and return in any of r0-r3, and any function that pushes anyway may preserve more.
 *
 *     f: mov r4, r0; ...; mov r0, r4; bl g; mov r0, r4; bl h   =>   f: ...; bl g; bl h     (all take it in r4)
 *
 * The choice is a local search on a model of the moves: each value lives in one register that survives the calls it
 * crosses, and pays a move at every passage that wants it elsewhere.
 */
import { Flag } from "../ir/instruction.js";
import type { Convention } from "../machine/convention.js";
import { countOnes } from "../support/bits.js";
import { addTo } from "../support/lists.js";
import { LOW_REGISTERS } from "../target/registers.js";
import type { CallGraph, CallNode } from "./call-graph.js";
import type { StackBudget } from "./stack-budget.js";
import type { Flow, Passage, Site, Traffic } from "./traffic.js";

export const CONVENTIONS_PASS = "conventions";

/** What compiling a function under its first convention showed. */
export interface Measured {
  readonly convention: Convention;
  readonly traffic: Traffic;
  /** The core registers that callers could not rely on. */
  readonly clobbers: number;
  readonly pushes: boolean;
  /** Whether its parameters and results may move. */
  readonly isPrivate: boolean;
}

const LOW_COUNT = 8;
const FIRST_PRESERVED = 4;
const MOVE_BYTES = 2;
const PUSH_BYTES = 3;
/** Saving one more register takes no code, but it takes stack, and on a recursive cycle there is little to spare. */
const SAVE_BYTES = 0.5;
const RECURSIVE_SAVE_BYTES = 4;
/** A change must promise this much, since the model is rough and AAPCS makes more code look alike. */
const LEAST_GAIN_BYTES = 1.5;
const SWEEPS = 3;
const MAX_REGISTERS_TRIED = 3;

/** The choices for one function. `parameters` and `results` map the registers that it was measured with to new ones. */
class Choice {
  readonly parameters = Array.from({ length: LOW_COUNT }, (_, register) => register);
  readonly results = this.parameters.slice();
  /** Those of r0-r3 that it will save. */
  extraSaved = 0;
  /** What it asks of each flow that meets it, and the calls to it. */
  readonly demands: Demand[] = [];
  readonly sites: SiteState[] = [];
  filled = 0;
  destroyed = 0;

  constructor(readonly measured: Measured) {
    this.refresh();
  }

  refresh(): void {
    const { convention, clobbers } = this.measured;
    const setOf = (locations: readonly number[], map: readonly number[]): number =>
      locations.reduce(
        (set, location) => (location >= 0 && location < LOW_COUNT ? set | (1 << map[location]) : set),
        0,
      );
    this.filled = setOf(convention.parameters, this.parameters);
    this.destroyed = (clobbers & ~this.extraSaved) | setOf(convention.results, this.results);
  }
}

class FlowState {
  /** By register: the passages that want it, and the crossed calls that take it. */
  readonly wishes = new Array<number>(LOW_COUNT).fill(0);
  readonly blocks = new Array<number>(LOW_COUNT).fill(0);
  /** The register that it arrives in as a parameter, or -1. */
  arrival = -1;

  constructor(
    readonly flow: Flow,
    /** What it costs to want a preserved register that is not simply its own. */
    readonly savingBytes: number,
  ) {}

  get bytes(): number {
    const { wishes, blocks, flow, arrival } = this;
    let most = 0;
    let needsPush = false;
    for (let register = 0; register < LOW_COUNT; register++) {
      if (blocks[register] === 0 && wishes[register] > most) most = wishes[register];
      needsPush ||= register >= FIRST_PRESERVED && wishes[register] > 0 && (register !== arrival || flow.isRedefined);
    }
    return (flow.isConstant ? 0 : MOVE_BYTES * (flow.passages.length - most)) + (needsPush ? this.savingBytes : 0);
  }
}

/** One flow's passages into or out of one function, and the calls to that function which it crosses. */
interface Demand {
  readonly state: FlowState;
  readonly passages: readonly Passage[];
  readonly crossed: readonly SiteState[];
}

interface SiteState {
  readonly site: Site;
  readonly callee: Choice | undefined;
  /** What each value too many costs here. The same values cross many of a function's calls. */
  readonly crowdingBytes: number;
  /** The bystanders that are arguments too. */
  readonly passed: Map<Flow, Passage>;
}

export class ConventionSearch {
  private readonly choices: Choice[];

  constructor(
    private readonly graph: CallGraph,
    measured: readonly Measured[],
    /** The low registers that a parameter may take. */
    private readonly usable: number,
    private readonly budget: StackBudget,
  ) {
    this.choices = measured.map((each) => new Choice(each));
    for (const { index, component } of graph.nodes) this.register(measured[index], graph.isRecursive[component]);
  }

  run(): void {
    const busiestFirst = this.graph.nodes
      .filter(({ sites }) => sites.length > 0)
      .sort((a, b) => b.sites.length - a.sites.length);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (const node of busiestFirst) {
        const choice = this.choices[node.index];
        if (choice.measured.isPrivate) this.moveRegisters(choice);
        if (sweep > 0 && choice.measured.pushes && node.isExact && !mustJump(node)) this.preserveMore(node, choice);
      }
    }
  }

  /** Its `clobbers` are those that the function may have; it will mostly have fewer. */
  conventionOf(node: CallNode, mayUseFlags: boolean): Convention {
    const { index, isExact, calls } = node;
    const {
      measured: { convention },
      parameters,
      results,
      extraSaved,
    } = this.choices[index];
    const testedCount = this.choices[index].sites.filter(({ site }) => site.isTested).length;
    const leavesByJump = mustJump(node) || (calls.length > 0 && !this.choices[index].measured.pushes);
    const moved = (locations: readonly number[], map: readonly number[]): number[] =>
      locations.map((at) => map[at] ?? at);
    return {
      ...convention,
      parameters: moved(convention.parameters, parameters),
      results: moved(convention.results, results),
      clobbers: convention.clobbers & ~extraSaved,
      testsResult: mayUseFlags && isExact && testedCount >= 2 && !leavesByJump && convention.results.length === 1,
    };
  }

  private choiceOf(node: CallNode | undefined): Choice | undefined {
    return node?.isExact ? this.choices[node.index] : undefined;
  }

  private register({ traffic, pushes }: Measured, isRecursive: boolean): void {
    const states = new Map<Site, SiteState>();
    for (const site of traffic.sites) {
      const state = {
        site,
        callee: this.choiceOf(site.callee),
        crowdingBytes: 3 / Math.sqrt(traffic.sites.length),
        passed: new Map(),
      };
      states.set(site, state);
      state.callee?.sites.push(state);
    }
    for (const flow of traffic.flows.filter(({ passages }) => passages.length > 0)) {
      const state = new FlowState(
        flow,
        pushes && flow.crossed.length > 0
          ? 0
          : (pushes ? 0 : PUSH_BYTES) + (isRecursive ? RECURSIVE_SAVE_BYTES : SAVE_BYTES),
      );
      const crossed = new Set(flow.crossed);
      const passagesBy = new Map<Choice | undefined, Passage[]>();
      const crossedBy = new Map<Choice | undefined, SiteState[]>();
      for (const passage of flow.passages) {
        addTo(passagesBy, this.choiceOf(passage.owner), passage);
        if (passage.site && !passage.isResult && crossed.has(passage.site))
          states.get(passage.site)?.passed.set(flow, passage);
      }
      for (const site of flow.crossed) addTo(crossedBy, this.choiceOf(site.callee), states.get(site) as SiteState);
      for (const choice of new Set([...passagesBy.keys(), ...crossedBy.keys()])) {
        const demand = { state, passages: passagesBy.get(choice) ?? [], crossed: crossedBy.get(choice) ?? [] };
        choice?.demands.push(demand);
        tally(demand, choice, 1);
      }
    }
  }

  /** Makes the change, and keeps it if the model gains by it. `change` must undo itself when called again. */
  private attempt(choice: Choice, change: () => void, leastGainBytes: number): boolean {
    const apply = (): void => {
      for (const demand of choice.demands) tally(demand, choice, -1);
      change();
      choice.refresh();
      for (const demand of choice.demands) tally(demand, choice, 1);
    };
    const before = bytesAround(choice);
    apply();
    if (before - bytesAround(choice) >= leastGainBytes) return true;
    apply();
    return false;
  }

  private moveRegisters(choice: Choice): void {
    const { parameters, results } = choice.measured.convention;
    const swap = (map: number[], first: number, second: number): void => {
      [map[first], map[second]] = [map[second], map[first]];
    };
    for (const location of parameters.filter((at) => at >= 0 && at < LOW_COUNT)) {
      const promising = promisingRegisters(choice, location, false);
      // The preserved registers in order, so that neighbours in the call graph tend to agree.
      for (const register of [4, 5, 6, 7, 0, 1, 2, 3]) {
        if (!((promising >> register) & 1)) continue;
        const other = choice.parameters.indexOf(register);
        if (other !== location && (this.usable >> register) & 1)
          this.attempt(choice, () => swap(choice.parameters, location, other), LEAST_GAIN_BYTES);
      }
    }
    for (const location of results.length === 1 && results[0] < FIRST_PRESERVED ? results : []) {
      const promising = promisingRegisters(choice, location, true);
      for (let other = 0; other < FIRST_PRESERVED; other++) {
        if (!((promising >> choice.results[other]) & 1)) continue;
        if (other !== location && !((choice.extraSaved >> choice.results[other]) & 1))
          this.attempt(choice, () => swap(choice.results, location, other), LEAST_GAIN_BYTES);
      }
    }
  }

  private preserveMore({ component }: CallNode, choice: Choice): void {
    const results = choice.measured.convention.results.map((location) => choice.results[location]);
    for (const register of [0, 3, 2, 1]) {
      if (this.graph.isRecursive[component] || this.budget.headroomBytes(component) < 16) return;
      if (results.includes(register) || !((choice.destroyed >> register) & 1)) continue;
      const toggle = (): void => {
        choice.extraSaved ^= 1 << register;
      };
      if (this.attempt(choice, toggle, MOVE_BYTES)) this.budget.add(component, 4);
    }
  }
}

/** What it does after its epilogue, it cannot undo. */
function mustJump({ calls }: CallNode): boolean {
  return calls.some(({ flags }) => flags & Flag.musttail);
}

function registerOf({ register, isResult }: Passage, choice: Choice | undefined): number {
  return (isResult ? choice?.results[register] : choice?.parameters[register]) ?? register;
}

/** Where else the values that pass through a register are wanted, or could stay: elsewhere no move would be saved. */
function promisingRegisters(choice: Choice, register: number, isResult: boolean): number {
  const votes = new Array<number>(LOW_COUNT).fill(0);
  for (const { state, passages } of choice.demands) {
    const own = passages.filter((passage) => passage.register === register && passage.isResult === isResult);
    if (own.length === 0 || state.flow.isConstant) continue;
    const current = registerOf(own[0], choice);
    const isBlocked = state.blocks[current] > 0;
    for (let other = 0; other < LOW_COUNT; other++) {
      if (other === current || state.blocks[other] > own.length) continue;
      if (state.wishes[other] > 0 || isBlocked) votes[other] += own.length * (state.wishes[other] > 0 ? 2 : 1);
    }
  }
  const ranked = [4, 5, 6, 7, 0, 1, 2, 3].filter((other) => votes[other] > 0).sort((a, b) => votes[b] - votes[a]);
  return ranked.slice(0, MAX_REGISTERS_TRIED).reduce((set, other) => set | (1 << other), 0);
}

/** The registers that a bystander cannot be in across the call. */
function takenFrom({ site, callee, passed }: SiteState, flow: Flow): number {
  if (callee === undefined) return site.taken;
  const passage = passed.get(flow);
  return callee.destroyed | (callee.filled & ~(passage ? 1 << registerOf(passage, callee) : 0));
}

/** Adds, or takes away, what one function's convention asks of a flow. */
function tally({ state, passages, crossed }: Demand, choice: Choice | undefined, sign: number): void {
  for (const passage of passages) {
    const register = registerOf(passage, choice);
    if (register < LOW_COUNT) state.wishes[register] += sign;
    if (passage.site === null && !passage.isResult) state.arrival = register;
  }
  for (const site of crossed) {
    const taken = takenFrom(site, state.flow);
    for (let register = 0; register < LOW_COUNT; register++) state.blocks[register] += sign * ((taken >> register) & 1);
  }
}

function bytesAround(choice: Choice): number {
  let bytes = 0;
  for (const { state } of choice.demands) bytes += state.bytes;
  const room = countOnes(LOW_REGISTERS & ~choice.destroyed & ~choice.filled);
  for (const { site, passed, crowdingBytes } of choice.sites) {
    let crowd = site.bystanders.length;
    for (const passage of passed.values()) crowd -= (choice.destroyed >> registerOf(passage, choice)) & 1 ? 0 : 1;
    bytes += crowdingBytes * Math.max(0, crowd - room);
  }
  return bytes;
}
