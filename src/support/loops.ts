/** Natural loops of any control-flow graph. A cycle with several entries is no loop here. Nothing recurses. */
import type { Dominators, GraphNode } from "./graph.js";

export class Loop<Node> {
  parent: Loop<Node> | null = null;
  /** 1 for an outermost loop. */
  depth = 1;
  /** The blocks that are in no deeper loop, in reverse postorder; the header is first. */
  readonly ownBlocks: Node[] = [];
  readonly children: Loop<Node>[] = [];

  constructor(
    readonly header: Node,
    /** The blocks that branch back to the header. */
    readonly latches: readonly Node[],
  ) {}

  /** With those of inner loops. */
  blocks(): Node[] {
    const loops: Loop<Node>[] = [this];
    for (const loop of loops) for (const child of loop.children) loops.push(child);
    return loops.flatMap((loop) => loop.ownBlocks);
  }
}

/** Stale once an edge or an index changes; blocks added since are in no loop. */
export class Loops<Node extends GraphNode<Node>> {
  /** Inner loops come before those that hold them. */
  readonly all: Loop<Node>[] = [];
  private readonly innermost: (Loop<Node> | null)[];

  constructor(dominators: Dominators<Node>) {
    const { order } = dominators;
    this.innermost = new Array(dominators.rank.length).fill(null);
    const outermost = new Map<Loop<Node>, Loop<Node>>();
    for (let rank = order.length - 1; rank >= 0; rank--) {
      const header = order[rank];
      const isLatch = (from: Node): boolean => dominators.dominates(header, from);
      if (!header.predecessors.some(isLatch)) continue;
      const loop = new Loop(header, header.predecessors.filter(isLatch));
      this.all.push(loop);
      this.claimBlocks(loop, dominators, outermost);
    }
    for (const loop of this.all.toReversed()) loop.depth = (loop.parent?.depth ?? 0) + 1;
    for (const block of order) this.innermost[block.index]?.ownBlocks.push(block);
  }

  /** The innermost loop that holds the block. */
  loopOf(block: Node): Loop<Node> | null {
    return this.innermost[block.index] ?? null;
  }

  depthOf(block: Node): number {
    return this.loopOf(block)?.depth ?? 0;
  }

  contains(loop: Loop<Node>, block: Node): boolean {
    let at = this.loopOf(block);
    while (at !== null && at.depth > loop.depth) at = at.parent;
    return at === loop;
  }

  /** Walks back from the latches, stepping over each inner loop at once. `outermost` holds shortcuts up the nest. */
  private claimBlocks(loop: Loop<Node>, dominators: Dominators<Node>, outermost: Map<Loop<Node>, Loop<Node>>): void {
    this.innermost[loop.header.index] = loop;
    const pending = loop.latches.slice();
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      const inner = this.innermost[block.index];
      if (inner === null) this.innermost[block.index] = loop;
      else {
        let top = outermost.get(inner) ?? inner;
        while (top.parent !== null) top = top.parent;
        outermost.set(inner, loop);
        if (top === loop) continue;
        top.parent = loop;
        loop.children.push(top);
        block = top.header;
      }
      for (const from of block.predecessors) if (dominators.isReachable(from)) pending.push(from);
    }
  }
}
