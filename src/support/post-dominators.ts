/** Post-dominators: the dominators of the reversed graph, whose entry is an imagined exit that every block can reach. */
import { Dominators, type GraphNode } from "./graph.js";
import { uint8s } from "./slab.js";

interface Mirror {
  readonly index: number;
  readonly successors: Mirror[];
  readonly predecessors: Mirror[];
}

/** Blocks with no successors lead to the exit, and so does one block of each cycle that has no way out. */
function reverse<Node extends GraphNode<Node>>(nodes: readonly Node[]): Mirror[] {
  const mirrors: Mirror[] = [];
  for (let index = 0; index <= nodes.length; index++) mirrors.push({ index, successors: [], predecessors: [] });
  const link = (from: Mirror, to: Mirror): void => {
    from.successors.push(to);
    to.predecessors.push(from);
  };
  for (const node of nodes)
    for (const from of node.predecessors) link(mirrors[node.index + 1], mirrors[from.index + 1]);
  const reachesExit = uint8s(nodes.length);
  for (const last of [...nodes.filter((node) => node.successors.length === 0), ...nodes.toReversed()]) {
    if (reachesExit[last.index]) continue;
    link(mirrors[0], mirrors[last.index + 1]);
    const pending = [last];
    for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
      if (reachesExit[node.index]) continue;
      reachesExit[node.index] = 1;
      for (const from of node.predecessors) pending.push(from);
    }
  }
  return mirrors;
}

/** Stale once an edge or an index changes. */
export class PostDominators<Node extends GraphNode<Node>> {
  private readonly mirrors: Mirror[];
  private readonly dominators: Dominators<Mirror>;

  constructor(private readonly nodes: readonly Node[]) {
    this.mirrors = reverse(nodes);
    this.dominators = new Dominators(this.mirrors);
  }

  /** The immediate post-dominator: the first block where all paths from this one meet, or null if they never do. */
  parent(node: Node): Node | null {
    const index = this.dominators.parent(this.mirrors[node.index + 1])?.index ?? 0;
    return index === 0 ? null : this.nodes[index - 1];
  }

  /** Whether every path from `earlier` to the exit passes `later`. A block post-dominates itself. */
  postDominates(later: Node, earlier: Node): boolean {
    return this.dominators.dominates(this.mirrors[later.index + 1], this.mirrors[earlier.index + 1]);
  }
}
