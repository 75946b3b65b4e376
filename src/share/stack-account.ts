/**
 * Checks frames that conventions have changed against the limits on added stack: 32 bytes on any path, and on one trip
 * round a recursive cycle 8 bytes or 15%, whichever is more.
 */
import { HELPER_ATTRIBUTE } from "../opt/similar/safety.js";
import type { CallGraph, CallNode } from "./call-graph.js";
import { StackBudget } from "./stack-budget.js";

const CYCLE_BYTES = 8;
const CYCLE_SHARE = 0.15;

export class StackAccount {
  private readonly growths: number[];

  /** By node: its frame under its first convention, and how much that has grown. */
  constructor(
    private readonly graph: CallGraph,
    private readonly baseBytes: readonly number[],
    growths: readonly number[],
  ) {
    this.growths = graph.edges.map((_, index) => growths[index] ?? 0);
  }

  /** A helper that merging or extraction made is a wrapper: all of its frame is added. */
  budget(): StackBudget {
    const { graph, growths, baseBytes } = this;
    const addedBytes = (index: number): number =>
      growths[index] + (graph.nodes[index]?.subject.hasAttribute(HELPER_ATTRIBUTE) ? baseBytes[index] : 0);
    return new StackBudget(
      graph,
      graph.components.map((members) => members.reduce((most, index) => Math.max(most, addedBytes(index)), -Infinity)),
    );
  }

  /** Functions such that, had none of them grown, every limit would hold. It then counts them as not grown. */
  culprits(): CallNode[] {
    const { graph, growths } = this;
    const found: number[] = [];
    const blame = (suspects: readonly number[]): void => {
      const worst = suspects.reduce((most, index) => (this.excessBytes(index) > this.excessBytes(most) ? index : most));
      growths[worst] = 0;
      found.push(worst);
    };
    for (const members of graph.components.filter((_, component) => graph.isRecursive[component])) {
      const isModest = (): boolean =>
        members.reduce((sum, index) => sum + Math.max(0, growths[index]), 0) <= CYCLE_BYTES;
      for (let cycle: number[] | null; !isModest(); blame(cycle)) {
        cycle = this.growingCycle(members);
        if (cycle === null) break;
      }
    }
    for (;;) {
      const budget = this.budget();
      const suspects = graph.nodes.filter(
        ({ index, component }) => growths[index] > 0 && budget.headroomBytes(component) < 0,
      );
      if (suspects.length === 0) return found.map((index) => graph.nodes[index]);
      // One at a time is the most sparing, and a share at a time keeps the work bounded.
      for (let left = Math.ceil(suspects.length / 8); left > 0; left--)
        blame(suspects.map(({ index }) => index).filter((index) => growths[index] > 0));
    }
  }

  private excessBytes(index: number): number {
    return this.growths[index] - CYCLE_SHARE * (this.baseBytes[index] ?? 0);
  }

  /** A cycle whose growth is above its share, by Bellman and Ford's method; null if there is none. */
  private growingCycle(members: readonly number[]): number[] | null {
    const { edges } = this.graph;
    const longest = new Float64Array(edges.length).fill(Infinity);
    const previous = new Int32Array(edges.length).fill(-1);
    for (const index of members) longest[index] = 0;
    for (let frontier = new Set(members.filter((index) => this.excessBytes(index) > 0)); frontier.size > 0; ) {
      const next = new Set<number>();
      for (const from of frontier) {
        for (const to of edges[from]) {
          const length = longest[from] + this.excessBytes(from);
          if (length <= longest[to] + 1e-6) continue;
          const path: number[] = [];
          for (let at = from; at >= 0 && path.at(-1) !== to; at = previous[at]) path.push(at);
          if (path.at(-1) === to) return path;
          longest[to] = length;
          previous[to] = from;
          next.add(to);
        }
      }
      frontier = next;
    }
    return null;
  }
}
