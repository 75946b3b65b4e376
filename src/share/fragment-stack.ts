/** The stack that fragments add by saving lr round their calls, kept within the module's budget. */
import type { IrFunction } from "../ir/module.js";
import type { CallGraph } from "./call-graph.js";
import type { Shape } from "./fragment.js";
import type { Body } from "./outline-plan.js";
import type { StackBudget } from "./stack-budget.js";

/** Where a call through a pointer may lead. */
const ANY_COMPONENT = -1;

/** The components that some calls enter, and the most that is pushed on the way. */
interface Reach {
  readonly components: readonly number[];
  readonly pushedBytes: number;
}

export class FragmentStack {
  /** By component: the most that a fragment pushes before calling on. */
  private readonly wrappedBytes: Int32Array;
  private readonly reaches = new Map<IrFunction, Reach>();

  constructor(
    private readonly graph: CallGraph,
    private readonly budget: StackBudget,
  ) {
    this.wrappedBytes = new Int32Array(graph.components.length);
  }

  add(fragment: IrFunction, shape: Shape): void {
    this.reaches.set(fragment, this.reachOf(shape));
  }

  /** A fragment's push may not lie on a recursive cycle, nor take any path over its budget. */
  readonly hasRoom = (shape: Shape, { owner, components }: Body): boolean => {
    if (shape.manner !== "framed") return true;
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
  };

  /** Returns false, and charges nothing, if there is no room. */
  charge(shape: Shape, site: Body): boolean {
    if (!this.hasRoom(shape, site)) return false;
    const { pushedBytes } = this.reachOf(shape);
    for (const component of shape.manner === "framed" ? site.components : []) {
      if (pushedBytes <= this.wrappedBytes[component]) continue;
      this.budget.add(component, pushedBytes - this.wrappedBytes[component]);
      this.wrappedBytes[component] = pushedBytes;
    }
    return true;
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
}
