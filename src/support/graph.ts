/** Orders and dominators for any control-flow graph whose blocks are numbered densely. Nothing here recurses. */
import { int32s } from "./slab.js";

export interface GraphNode<Node> {
  /** Position in the owner's block list; the entry is 0. */
  readonly index: number;
  readonly successors: readonly Node[];
  readonly predecessors: readonly Node[];
}

/** The blocks that the entry reaches, each before its successors except along back edges. */
export function reversePostorder<Node extends GraphNode<Node>>(nodes: readonly Node[]): Node[] {
  const order: Node[] = [];
  /** By index: one more than the successors that are left to visit, or 0 before the node is reached. */
  const left = int32s(nodes.length);
  const path: Node[] = [];
  let node: Node | undefined = nodes[0];
  while (node !== undefined) {
    const { successors, index }: Node = node;
    let at = (left[index] || successors.length + 1) - 2;
    left[index] = 1;
    while (at >= 0 && left[successors[at].index] !== 0) at--;
    if (at < 0) {
      order.push(node);
      node = path.pop();
    } else {
      left[index] = at + 1;
      path.push(node);
      node = successors[at];
    }
  }
  return order.reverse();
}

/** Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". Stale once an edge or an index changes. */
export class Dominators<Node extends GraphNode<Node>> {
  /** Reverse postorder. */
  readonly order: Node[];
  /** Position in `order` by block index, or -1 if unreachable. */
  readonly rank: Int32Array;
  private readonly parentRank: Int32Array;
  private readonly preorder: Int32Array;
  private readonly subtreeSize: Int32Array;

  constructor(nodes: readonly Node[]) {
    this.order = reversePostorder(nodes);
    const count = this.order.length;
    this.rank = int32s(nodes.length).fill(-1);
    for (let rank = 0; rank < count; rank++) this.rank[this.order[rank].index] = rank;
    this.parentRank = int32s(count).fill(-1);
    this.parentRank[0] = 0;
    for (const climbedFor = int32s(count); this.refineParents(climbedFor); ) climbedFor.fill(0);
    this.subtreeSize = int32s(count).fill(1);
    for (let rank = count - 1; rank > 0; rank--) this.subtreeSize[this.parentRank[rank]] += this.subtreeSize[rank];
    this.preorder = int32s(count);
    const taken = int32s(count).fill(1);
    for (let rank = 1; rank < count; rank++) {
      const parent = this.parentRank[rank];
      this.preorder[rank] = this.preorder[parent] + taken[parent];
      taken[parent] += this.subtreeSize[rank];
    }
  }

  isReachable(node: Node): boolean {
    return this.rank[node.index] >= 0;
  }

  /** The immediate dominator; null for the entry and for unreachable blocks. */
  parent(node: Node): Node | null {
    const rank = this.rank[node.index];
    return rank > 0 ? this.order[this.parentRank[rank]] : null;
  }

  /** A block dominates itself. False if either is unreachable. */
  dominates(above: Node, below: Node): boolean {
    const top = this.rank[above.index];
    const bottom = this.rank[below.index];
    if (top < 0 || bottom < 0) return false;
    const distance = this.preorder[bottom] - this.preorder[top];
    return distance >= 0 && distance < this.subtreeSize[top];
  }

  commonDominator(first: Node, second: Node): Node {
    return this.order[this.meet(this.rank[first.index], this.rank[second.index])];
  }

  /** Reachable blocks in depth-first order of the dominator tree, so that each subtree is contiguous. */
  treeOrder(): Node[] {
    const nodes = this.order.slice();
    for (let rank = 0; rank < nodes.length; rank++) nodes[this.preorder[rank]] = this.order[rank];
    return nodes;
  }

  /** `climbedFor` holds the last join that passed each node, so that a join with many predecessors passes it once. */
  private refineParents(climbedFor: Int32Array): boolean {
    const { parentRank } = this;
    let changed = false;
    for (let rank = 1; rank < this.order.length; rank++) {
      const { predecessors } = this.order[rank];
      let parent = -1;
      for (let position = predecessors.length - 1; position >= 0; position--) {
        let from = this.rank[predecessors[position].index];
        if (from < 0 || parentRank[from] < 0) continue;
        if (parent < 0) parent = from;
        while (from !== parent && climbedFor[from] !== rank) {
          climbedFor[Math.max(from, parent)] = rank;
          if (from > parent) from = parentRank[from];
          else parent = parentRank[parent];
        }
      }
      if (parentRank[rank] !== parent) changed = true;
      parentRank[rank] = parent;
    }
    return changed;
  }

  private meet(firstRank: number, secondRank: number): number {
    let first = firstRank;
    let second = secondRank;
    while (first !== second) {
      if (first > second) first = this.parentRank[first];
      else second = this.parentRank[second];
    }
    return first;
  }
}

/** Tarjan's strongly connected components of nodes 0 to N - 1, each component after all that it leads to. */
export function stronglyConnected(successors: readonly (readonly number[])[]): number[][] {
  const components: number[][] = [];
  const found = int32s(successors.length).fill(-1);
  const lowest = int32s(successors.length);
  const nextEdge = int32s(successors.length);
  const open: number[] = [];
  for (let root = 0; root < successors.length; root++) {
    const path = found[root] < 0 ? [root] : [];
    for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
      // A node's position in `open` orders it as well as its time of discovery would.
      if (found[node] < 0) lowest[node] = found[node] = open.push(node) - 1;
      const next = successors[node][nextEdge[node]];
      if (next === undefined) {
        path.pop();
        if (lowest[node] < found[node]) continue;
        components.push(open.splice(found[node]));
        for (const member of components[components.length - 1]) lowest[member] = successors.length;
      } else if (found[next] < 0) path.push(next);
      else {
        lowest[node] = Math.min(lowest[node], lowest[next]);
        nextEdge[node]++;
      }
    }
  }
  return components;
}
