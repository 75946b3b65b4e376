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
import { ALL_FLAGS, LINK } from "../machine/register-set.js";
import { CALL_BYTES } from "../machine/size.js";
import type { PassContext } from "../opt/pass.js";
import { Heap } from "../support/heap.js";
import { addTo } from "../support/lists.js";
import { IP, LOW_REGISTERS } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import type { CallGraph } from "./call-graph.js";
import { callLine, fragmentLines, type Shape, shapeOf, siteOrigin } from "./fragment.js";
import { type Repeat, Text } from "./repeats.js";
import type { StackBudget } from "./stack-budget.js";

export const OUTLINE_PASS = "outline";

/** A function's code, or a fragment's. */
export interface Body {
  /** Says where it lives. A fragment's is in no module. */
  readonly owner: IrFunction;
  lines: Line[];
  /** The section that the source names, if any: nothing is shared across its border. */
  readonly namedSection: string | null;
  /** Whether it has a section to itself, so that a call out of it may pass through a linker's veneer. */
  readonly isApart: boolean;
  /** The components of the call graph whose stack it runs on. */
  readonly components: ReadonlySet<number>;
}

const rounds = { quick: 0, normal: 3, max: 5 } as const;
/** A jump into another function is narrow only if layout can bring the two together. */
const CROSS_JUMP_BYTES = 3.5;
/** A literal in one place is more likely to share its pool entry. */
const SHARED_LITERAL_BYTES = 1.5;
/** Where a call through a pointer may lead. */
const ANY_COMPONENT = -1;
const VENEER_CLOBBERS = ALL_FLAGS | (1 << IP);

interface Candidate extends Repeat {
  readonly savedBytes: number;
}

interface Plan extends Candidate {
  readonly shape: Shape;
  /** For a tail: the site that stays, for the others to jump to. Otherwise -1. */
  readonly host: number;
  /** The low registers that a framed fragment may push and pop for alignment. */
  readonly spares: number;
}

/** The components that some calls enter, and the most that is pushed on the way. */
interface Reach {
  readonly components: readonly number[];
  readonly pushedBytes: number;
}

export class Outliner {
  readonly fragments: Body[] = [];
  /** By component: the most that a fragment pushes before calling on. */
  private readonly wrappedBytes: Int32Array;
  private readonly reaches = new Map<IrFunction, Reach>();
  private text = new Text([]);
  private bodies: Body[] = [];
  private isTaken = new Uint8Array(0);
  private replacements = new Map<number, { lines: Line[]; length: number }>();

  constructor(
    private readonly context: PassContext & { readonly functionSections: boolean },
    private readonly graph: CallGraph,
    private readonly budget: StackBudget,
  ) {
    this.wrappedBytes = new Int32Array(graph.components.length);
  }

  run(functions: readonly Body[]): void {
    const isOpen = ({ owner }: Body): boolean =>
      !["hot", "nooutline", "optnone", "naked"].some((name) => owner.hasAttribute(name));
    const bySection = new Map<string | null, Body[]>();
    for (const body of functions.filter(isOpen)) addTo(bySection, body.namedSection, body);
    for (const bodies of bySection.values()) {
      this.bodies = bodies;
      for (let round = 0; round < rounds[this.context.effort] && this.runRound(); round++);
    }
  }

  private runRound(): boolean {
    const bodies = this.bodies.slice();
    const text = new Text(bodies.map(({ lines }) => lines));
    this.text = text;
    this.isTaken = new Uint8Array(text.lines.length);
    this.replacements = new Map();
    const queue = new Heap<Candidate>(({ savedBytes }) => savedBytes);
    text.forEachRepeat(({ starts, length }) => {
      const bytes = text.bytesBefore[starts[0] + length] - text.bytesBefore[starts[0]];
      // A hopeful first estimate; the true one is worked out when it reaches the top.
      const savedBytes = (starts.length - 1) * (bytes * 1.2 - CROSS_JUMP_BYTES);
      if (bytes >= CALL_BYTES && length > 1) queue.push({ starts, length, savedBytes });
    });
    for (let candidate = queue.pop(); candidate !== undefined; candidate = queue.pop()) {
      const plan = this.plan(candidate);
      if (plan === null || plan.savedBytes <= 0) continue;
      if (plan.savedBytes < queue.topPriority)
        queue.push({ starts: candidate.starts, length: plan.length, savedBytes: plan.savedBytes });
      else if (this.context.permit(OUTLINE_PASS, this.bodyAt(plan.starts[0]).owner)) this.apply(plan);
    }
    for (const body of bodies) body.lines = [];
    for (let at = 0; at < text.lines.length; ) {
      const replacement = this.replacements.get(at);
      if (replacement) bodies[text.bodies[at]].lines.push(...replacement.lines);
      else bodies[text.bodies[at]].lines.push(text.lines[at]);
      at += replacement?.length ?? 1;
    }
    return this.replacements.size > 0;
  }

  private bodyAt(line: number): Body {
    return this.bodies[this.text.bodies[line]];
  }

  private liveAfter(start: number, length: number): number {
    const { lines, bodies } = this.text;
    const end = start + length;
    return bodies[end] === bodies[start] ? lines[end].liveBefore : lines[end - 1].liveAfter;
  }

  /** The sites that are still whole, that nothing jumps into, and that do not overlap. */
  private freeSites({ starts, length }: Repeat): number[] {
    const { isTaken, text } = this;
    const sites: number[] = [];
    for (const start of starts) {
      let isFree = !isTaken[start] && start >= (sites.at(-1) ?? -length) + length;
      for (let at = start + 1; isFree && at < start + length; at++)
        isFree = !isTaken[at] && text.lastJumpers[at] < start + length;
      if (isFree) sites.push(start);
    }
    return sites;
  }

  private plan(repeat: Repeat): Plan | null {
    const { text } = this;
    const { length } = repeat;
    const free = this.freeSites(repeat);
    const shape = free.length < 2 ? null : shapeOf(text, free[0], length, this.context.target);
    if (shape === null) return null;
    const bytes =
      text.bytesBefore[free[0] + length] - text.bytesBefore[free[0]] + SHARED_LITERAL_BYTES * shape.literalCount;
    const isLinkFree = (start: number): boolean => (text.lines[start].liveBefore & LINK) === 0;
    if (shape.manner === "tail") {
      const jumpers = free.filter(
        (start) => !this.bodyAt(start).isApart && (isLinkFree(start) || has(this.context.target, Feature.baseline)),
      );
      const savedBytes = (jumpers.length - 1) * (bytes - CROSS_JUMP_BYTES);
      if (jumpers.length > 1)
        return { starts: jumpers, length, savedBytes, shape, host: jumpers[jumpers.length >> 1], spares: 0 };
    }
    const starts = free.filter((start) => {
      const isVeneered = this.bodyAt(start).isApart || this.context.functionSections;
      return (
        isLinkFree(start) &&
        !(isVeneered && text.lines[start].liveBefore & VENEER_CLOBBERS) &&
        this.hasStackFor(shape, start)
      );
    });
    const needed = starts.reduce((live, start) => live | this.liveAfter(start, length), 0);
    const spares = LOW_REGISTERS & ~(needed & shape.written) & ~this.context.target.reservedRegisters;
    if (starts.length < 2 || (shape.pushedBytes === 8 && spares === 0)) return null;
    return {
      starts,
      length,
      savedBytes: starts.length * (bytes - CALL_BYTES) - bytes - shape.overheadBytes,
      shape,
      host: -1,
      spares,
    };
  }

  private reachOf({ calls, pushedBytes }: Shape): Reach {
    const components: number[] = [];
    let deepestBytes = 0;
    for (const { boundary } of calls) {
      const callee = boundary?.callee ?? null;
      const inner = callee?.kind === "function" ? this.reaches.get(callee) : undefined;
      const node = this.graph.nodeOf(callee);
      components.push(
        ...(inner?.components ?? (node ? [node.component] : callee?.kind === "function" ? [] : [ANY_COMPONENT])),
      );
      deepestBytes = Math.max(deepestBytes, inner?.pushedBytes ?? 0);
    }
    return { components, pushedBytes: pushedBytes + deepestBytes };
  }

  /** A fragment's push may not lie on a recursive cycle, nor take any path over its budget. */
  private hasStackFor(shape: Shape, start: number): boolean {
    if (shape.manner !== "framed") return true;
    const { owner, components } = this.bodyAt(start);
    if (this.reaches.has(owner)) return false;
    const reach = this.reachOf(shape);
    const isOnCycle = (component: number): boolean =>
      this.graph.isRecursive[component] &&
      (reach.components.includes(component) || reach.components.includes(ANY_COMPONENT));
    return [...components].every(
      (component) =>
        !isOnCycle(component) &&
        reach.pushedBytes - this.wrappedBytes[component] <= Math.max(0, this.budget.headroomBytes(component)),
    );
  }

  private chargeStack(shape: Shape, start: number): boolean {
    if (!this.hasStackFor(shape, start)) return false;
    const { pushedBytes } = this.reachOf(shape);
    for (const component of shape.manner === "framed" ? this.bodyAt(start).components : []) {
      if (pushedBytes <= this.wrappedBytes[component]) continue;
      this.budget.add(component, pushedBytes - this.wrappedBytes[component]);
      this.wrappedBytes[component] = pushedBytes;
    }
    return true;
  }

  private apply(plan: Plan): void {
    const { lines } = this.text;
    const { length, shape, host } = plan;
    const starts = plan.starts.filter((start) => this.chargeStack(shape, start));
    if (starts.length < 2) return;
    const mark = new Mark();
    const callee = host < 0 ? this.addFragment({ ...plan, starts }) : null;
    for (const start of starts) {
      const first = lines[start];
      this.isTaken.fill(1, start, start + length);
      if (start === host) {
        first.marks = [...first.marks, mark];
        // The others bring their own live values.
        for (const line of lines.slice(start, start + length))
          [line.liveBefore, line.liveAfter] = [line.liveBefore | ~LINK, line.liveAfter | ~LINK];
        continue;
      }
      const line = callee
        ? callLine(first, this.liveAfter(start, length), shape, callee)
        : new Line(first.instruction.beside("jump", [], OUTLINE_PASS), first.liveBefore, first.liveBefore, CALL_BYTES);
      line.marks = first.marks;
      line.instruction.origin = siteOrigin(lines.slice(start, start + length));
      if (callee === null) line.targets = [mark];
      const barrier =
        callee && shape.manner === "tail" ? [new Line(first.instruction.beside("unreachable", []), 0, 0, 0)] : [];
      this.replacements.set(start, { lines: [line, ...barrier], length });
    }
  }

  private addFragment({ starts, length, shape, spares }: Plan): IrFunction {
    const { module, target, functionSections } = this.context;
    const { namedSection } = this.bodyAt(starts[0]);
    const owner = new IrFunction(
      module.unusedName(`outlined.${this.fragments.length}`),
      plainPrototype(functionType(voidType, [])),
    );
    Object.assign(owner, { linkage: "internal", unnamedAddress: "global", section: namedSection });
    const lines = fragmentLines(this.text, starts[0], length, shape, 31 - Math.clz32(spares), target);
    const components = new Set(starts.flatMap((start) => [...this.bodyAt(start).components]));
    const fragment = { owner, lines, namedSection, isApart: functionSections && namedSection === null, components };
    this.reaches.set(owner, this.reachOf(shape));
    this.fragments.push(fragment);
    this.bodies.push(fragment);
    return owner;
  }
}
