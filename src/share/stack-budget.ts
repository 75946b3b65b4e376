/**
 * Smaller must not mean deeper. Outlining, wrappers and extra saved registers may add at most 32 bytes to the depth of
 * any path through the call graph; this keeps the account, by component.
 */
import type { CallGraph } from "./call-graph.js";

const MAX_ADDED_STACK_BYTES = 32;

export class StackBudget {
  /** By component: what it adds itself, the most added on a path to it, and on a path from it, its own included. */
  private readonly own: Int32Array;
  private readonly above: Int32Array;
  private readonly below: Int32Array;
  private readonly callers: number[][];

  constructor(
    private readonly graph: CallGraph,
    /** By component; negative where a frame has shrunk. */
    addedBytes: readonly number[],
  ) {
    const { callees } = graph;
    this.own = Int32Array.from(addedBytes);
    this.above = new Int32Array(callees.length);
    this.below = new Int32Array(callees.length);
    this.callers = callees.map(() => []);
    for (const [component, targets] of callees.entries()) {
      for (const target of targets) this.callers[target].push(component);
      this.below[component] =
        this.own[component] + [...targets].reduce((most, target) => Math.max(most, this.below[target]), 0);
    }
    for (let component = callees.length - 1; component >= 0; component--) {
      for (const target of callees[component])
        this.above[target] = Math.max(this.above[target], this.above[component] + this.own[component]);
    }
  }

  /** How much more the component may add; negative if some path through it is over the limit. */
  headroomBytes(component: number): number {
    return MAX_ADDED_STACK_BYTES - this.above[component] - this.below[component];
  }

  add(component: number, bytes: number): void {
    const { own, above, below } = this;
    own[component] += bytes;
    below[component] += bytes;
    for (const pending = [component]; pending.length > 0; ) {
      const from = pending.pop() as number;
      for (const target of this.graph.callees[from]) {
        if (above[from] + own[from] <= above[target]) continue;
        above[target] = above[from] + own[from];
        pending.push(target);
      }
    }
    for (const pending = [component]; pending.length > 0; ) {
      const target = pending.pop() as number;
      for (const caller of this.callers[target]) {
        if (own[caller] + below[target] <= below[caller]) continue;
        below[caller] = own[caller] + below[target];
        pending.push(caller);
      }
    }
  }
}
