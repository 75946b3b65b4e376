/**
 * Outlining: a sequence that occurs several times in the module is kept once and reached by `bl`, or by a jump if it
 * never comes back. It works on Thumb-1 too, with branches inside and with code that reads the caller's frame. The
 * repeats that save most go first, and later rounds find repeats among the calls and fragments that earlier ones made.
 *
 *     f: ... mov r0, r4; movs r1, #0; bl g ...        f: ... bl shared ...
 *     h: ... mov r0, r4; movs r1, #0; bl g ...   =>   h: ... bl shared ...
 *                                                     shared: mov r0, r4; movs r1, #0    (falls into g)
 */
import { Line, Mark } from "../finish/listing.js";
import { IrFunction, plainPrototype } from "../ir/module.js";
import { functionType, voidType } from "../ir/types.js";
import { FRAME_POINTER } from "../machine/convention.js";
import { LINK } from "../machine/register-set.js";
import { CALL_BYTES } from "../machine/size.js";
import type { PassContext } from "../opt/pass.js";
import { addTo } from "../support/lists.js";
import type { CallGraph } from "./call-graph.js";
import { callLine, fragmentLines, siteOrigin } from "./fragment.js";
import { FragmentStack } from "./fragment-stack.js";
import { type Body, type Plan, Planner } from "./outline-plan.js";
import { Renamer } from "./renaming.js";
import { alignOrder } from "./reorder.js";
import { Text } from "./repeats.js";
import type { StackBudget } from "./stack-budget.js";
import { steerRegisters } from "./steer.js";

export const OUTLINE_PASS = "outline";
const STEER_PASS = "steer-registers";
const REORDER_PASS = "align-order";
export const outlinePassNames: readonly string[] = [REORDER_PASS, STEER_PASS, OUTLINE_PASS];

const ROUNDS = 3;
const ROUNDS_AT_MAX = 5;

/** By the line that they start at. */
type Replacements = Map<number, { readonly lines: readonly Line[]; readonly length: number }>;

export class Outliner {
  readonly fragments: Body[] = [];
  private readonly stack: FragmentStack;
  /** Nothing is shared across the border of a named section. */
  private readonly bySection = new Map<string | null, Body[]>();
  /** Those of the section in hand. */
  private bodies: Body[] = [];

  constructor(
    private readonly context: PassContext & { readonly functionSections: boolean },
    private readonly graph: CallGraph,
    budget: StackBudget,
    functions: readonly Body[],
  ) {
    this.stack = new FragmentStack(graph, budget);
    const isOpen = ({ owner }: Body): boolean =>
      !["hot", "nooutline", "optnone", "naked"].some((name) => owner.hasAttribute(name));
    for (const body of functions.filter(isOpen)) addTo(this.bySection, body.namedSection, body);
  }

  /** Renames registers in the functions' own lines, ahead of `run`. */
  steer(): void {
    const { context, graph } = this;
    if (!context.isEnabled(STEER_PASS)) return;
    for (this.bodies of this.bySection.values()) {
      const planner = this.plannerOf(this.textOf(true));
      const fixed = this.bodies.map(
        ({ owner }) =>
          context.target.reservedRegisters | (graph.nodeOf(owner)?.hasDynamicStack ? 1 << FRAME_POINTER : 0),
      );
      const permit = (start: number): boolean => context.permit(STEER_PASS, planner.bodyAt(start).owner);
      steerRegisters(planner, new Renamer(planner.text, context.target, fixed), permit);
    }
  }

  run(): void {
    const rounds = this.context.effort === "max" ? ROUNDS_AT_MAX : ROUNDS;
    for (this.bodies of this.bySection.values()) {
      this.runRound();
      // After the first round, so as not to spoil the best repeats.
      this.reorder();
      for (let round = 1; round < rounds && this.runRound(); round++);
    }
  }

  private textOf(ignoresRegisters: boolean): Text {
    return new Text(
      this.bodies.map(({ lines }) => lines),
      ignoresRegisters,
    );
  }

  private plannerOf(text: Text): Planner {
    return new Planner(text, this.bodies, this.context, this.stack.hasRoom);
  }

  private reorder(): void {
    const { context, bodies } = this;
    if (!context.isEnabled(REORDER_PASS)) return;
    const text = this.textOf(false);
    alignOrder(text, (at) => context.permit(REORDER_PASS, bodies[text.bodies[at]].owner));
    this.rebuild(text, new Map());
  }

  private runRound(): boolean {
    const planner = this.plannerOf(this.textOf(false));
    const replacements: Replacements = new Map();
    const bodyCount = this.bodies.length;
    planner.forEachBest((plan) => {
      if (this.context.permit(OUTLINE_PASS, planner.bodyAt(plan.starts[0]).owner))
        this.apply(planner, plan, replacements);
    });
    this.rebuild(planner.text, replacements, bodyCount);
    return replacements.size > 0;
  }

  private rebuild(text: Text, replacements: Replacements, bodyCount = this.bodies.length): void {
    const { bodies } = this;
    for (const body of bodies.slice(0, bodyCount)) body.lines = [];
    for (let at = 0; at < text.lines.length; ) {
      const replacement = replacements.get(at);
      if (replacement) bodies[text.bodies[at]].lines.push(...replacement.lines);
      else bodies[text.bodies[at]].lines.push(text.lines[at]);
      at += replacement?.length ?? 1;
    }
  }

  private apply(planner: Planner, plan: Plan, replacements: Replacements): void {
    const { text } = planner;
    const { lines } = text;
    const { length, shape, host } = plan;
    const starts = plan.starts.filter((start) => this.stack.charge(shape, planner.bodyAt(start)));
    if (starts.length < 2) return;
    planner.take({ starts, length });
    // The copy that stays may be reordered later, so what is volatile at any site must be so in it.
    const kept = host < 0 ? starts[0] : host;
    for (const start of starts)
      for (let at = 0; at < length; at++) lines[kept + at].instruction.absorb(lines[start + at].instruction);
    const mark = new Mark();
    const callee = host < 0 ? this.addFragment(planner, { ...plan, starts }) : null;
    for (const start of starts) {
      const first = lines[start];
      if (start === host) {
        first.marks = [...first.marks, mark];
        // The others bring their own live values.
        for (const line of lines.slice(start, start + length))
          [line.liveBefore, line.liveAfter] = [line.liveBefore | ~LINK, line.liveAfter | ~LINK];
        continue;
      }
      const line = callee
        ? callLine(first, text.liveAfter(start, length), shape, callee)
        : new Line(first.instruction.beside("jump", [], OUTLINE_PASS), first.liveBefore, first.liveBefore, CALL_BYTES);
      line.marks = first.marks;
      line.instruction.origin = siteOrigin(lines.slice(start, start + length));
      if (callee === null) line.targets = [mark];
      const barrier =
        callee && shape.manner === "tail" ? [new Line(first.instruction.beside("unreachable", []), 0, 0, 0)] : [];
      replacements.set(start, { lines: [line, ...barrier], length });
    }
  }

  private addFragment(planner: Planner, { starts, length, shape, spares }: Plan): IrFunction {
    const { module, target, functionSections } = this.context;
    const { namedSection } = planner.bodyAt(starts[0]);
    const owner = new IrFunction(
      module.unusedName(`outlined.${this.fragments.length}`),
      plainPrototype(functionType(voidType, [])),
    );
    Object.assign(owner, { linkage: "internal", unnamedAddress: "global", section: namedSection });
    const lines = fragmentLines(planner.text, starts[0], length, shape, 31 - Math.clz32(spares), target);
    const components = new Set(starts.flatMap((start) => [...planner.bodyAt(start).components]));
    const fragment = { owner, lines, namedSection, isApart: functionSections && namedSection === null, components };
    this.stack.add(owner, shape);
    this.fragments.push(fragment);
    this.bodies.push(fragment);
    return owner;
  }
}
