/**
 * Follows finished code from every entry, to find the frame at each item. Nothing is taken from the passes that built
 * the frames, since later ones share prologues and epilogues and jump between functions. Where frames of different
 * shapes meet in shared code, only what they agree on is known.
 */
import { writesPc } from "../isa/effects.js";
import { Condition, type Instruction } from "../isa/instruction.js";
import type { CodeItem, CodeUnit, Label } from "../layout/program.js";
import { IP, LR, PC, S0 } from "../target/registers.js";
import { FrameState } from "./frame-state.js";

export interface FollowedUnit {
  readonly unit: CodeUnit;
  /** The core registers that a call of it changes. */
  readonly clobbers: number;
  /** Outlined code, which may do part of its caller's prologue or epilogue. */
  readonly isFragment: boolean;
}

export const LINK = 1 << LR;
const STANDARD_CLOBBERS = 0xf | (1 << IP) | LINK;

interface Place {
  readonly home: FollowedUnit;
  readonly index: number;
}

interface Exit {
  readonly state: FrameState;
  /** It goes to the address that lr had at the start of the walk. */
  readonly usesLink: boolean;
}

class Walk {
  /** Before each item. */
  readonly states = new Map<CodeItem, FrameState>();
  readonly exits = new Map<CodeItem, Exit>();
  private readonly pending: Place[] = [];

  constructor(private readonly code: Code) {}

  from(home: FollowedUnit, state: FrameState): this {
    this.reach({ home, index: 0 }, state);
    for (let place = this.pending.pop(); place; place = this.pending.pop()) this.visit(place);
    return this;
  }

  private reach(place: Place | undefined, state: FrameState): void {
    const item = place?.home.unit.items[place.index];
    if (!place || !item) return;
    const known = this.states.get(item);
    const met = known?.meet(state) ?? state;
    if (met === known) return;
    this.states.set(item, met);
    this.pending.push(place);
  }

  private visit({ home, index }: Place): void {
    const item = home.unit.items[index];
    const state = this.states.get(item);
    const next = state && this.after(item, this.code.linkChangers.has(item) ? state.without(LINK) : state, home);
    if (next) this.reach({ home, index: index + 1 }, next);
  }

  private jump(labels: readonly Label[], state: FrameState): void {
    for (const label of labels) this.reach(this.code.places.get(label), state);
  }

  /** Null if control does not go on to the next item. */
  private after(item: CodeItem, state: FrameState, home: FollowedUnit): FrameState | null {
    switch (item.kind) {
      case "label":
        return state;
      case "barrier":
        return null;
      case "literal": {
        const [{ label, addend }] = item.words;
        if (item.register >= S0) return state;
        return label ? state.without(1 << item.register) : state.withConstant(item.register, addend);
      }
      case "jump":
      case "jump-if-zero":
        this.jump([item.target], state);
        return item.kind === "jump" && item.condition === Condition.al ? null : state;
      case "table-jump":
        this.jump(item.targets, state.without(1 << item.register));
        return null;
      case "tail-call": {
        const returned = this.call(item.target, state);
        if (returned) this.exits.set(item, { state: returned, usesLink: state.holds(LR, LR) });
        return null;
      }
      case "assembly": {
        const next = state.inAssembly();
        const targets = namedLabels(home).filter(({ name }) => item.text.includes(name));
        this.jump(targets, next);
        return next;
      }
      case "instruction": {
        const next = this.afterInstruction(item, item.instruction, item.reference?.label ?? null, state, home);
        return item.instruction.condition === Condition.al ? next : (next?.meet(state) ?? state);
      }
    }
  }

  private afterInstruction(
    item: CodeItem,
    instruction: Instruction,
    target: Label | null,
    state: FrameState,
    home: FollowedUnit,
  ): FrameState | null {
    const { operation, operands } = instruction;
    if (operation === "bl" || operation === "blx") return this.call(target, state.without(LINK));
    const next = state.after(instruction);
    if (!writesPc(instruction)) return next;
    if (operation === "mov.r") this.jump(namedLabels(home), state);
    else if (target) this.jump([target], state);
    else if (operation === "bx" && operands[0] !== LR)
      this.exits.set(item, { state: state.without(STANDARD_CLOBBERS), usesLink: state.holds(LR, LR) });
    else this.exits.set(item, { state: next, usesLink: next.holds(operation === "bx" ? LR : PC, LR) });
    return null;
  }

  /** The state when the callee returns, if it does. */
  private call(callee: Label | null, state: FrameState): FrameState | null {
    const place = callee ? this.code.places.get(callee) : undefined;
    if (!place) return state.without(STANDARD_CLOBBERS);
    const { home } = place;
    if (callee !== home.unit.label) {
      // The body of an interrupt handler, called by the stub that aligns the stack.
      this.reach(place, FrameState.onEntry(0));
      return state.without(STANDARD_CLOBBERS);
    }
    if (!home.isFragment) return state.without(home.clobbers | STANDARD_CLOBBERS);
    if (!this.code.returns(home)) {
      this.reach(place, state);
      return null;
    }
    const exits = Array.from(new Walk(this.code).from(home, state).exits.values(), (exit) => exit.state);
    return exits.reduce((met, exit) => met.meet(exit)).without(LINK);
  }
}

/** Only blocks whose addresses are taken have names. */
function namedLabels({ unit }: FollowedUnit): Label[] {
  return unit.items.flatMap((item) => (item.kind === "label" && item.label.name !== "" ? item.label : []));
}

class Code {
  readonly places = new Map<Label, Place>();
  private readonly returning = new Map<FollowedUnit, boolean>();

  constructor(
    units: readonly FollowedUnit[],
    readonly linkChangers: ReadonlySet<CodeItem>,
  ) {
    for (const home of units) {
      home.unit.items.forEach((item, index) => {
        if (item.kind === "label") this.places.set(item.label, { home, index });
      });
      this.places.set(home.unit.label, { home, index: 0 });
    }
  }

  /** A fragment that does not come back to its site carries on in the site's frame, as if jumped to. */
  returns(fragment: FollowedUnit): boolean {
    let returns = this.returning.get(fragment);
    if (returns === undefined) {
      const { exits } = new Walk(this).from(fragment, FrameState.onEntry(0));
      returns = [...exits.values()].some(({ usesLink }) => usesLink);
      this.returning.set(fragment, returns);
    }
    return returns;
  }
}

/** The state before each item that can be reached. `linkChangers` are the jumps that layout has made with `bl`. */
export function followFrames(
  units: readonly FollowedUnit[],
  linkChangers: ReadonlySet<CodeItem>,
): ReadonlyMap<CodeItem, FrameState> {
  const code = new Code(units, linkChangers);
  const walk = new Walk(code);
  for (const home of units) {
    if (!home.isFragment || code.returns(home)) walk.from(home, FrameState.onEntry(home.clobbers));
  }
  return walk.states;
}
