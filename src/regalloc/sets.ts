/** Compact containers for the allocator's dense integer ids. */
import { int32s } from "../support/slab.js";

export class DisjointSets {
  /** By id: one more than its parent, or 0 for a representative. */
  private readonly parents: Int32Array;

  constructor(count: number) {
    this.parents = int32s(count);
  }

  find(id: number): number {
    const { parents } = this;
    let root = id;
    while (parents[root] !== 0) {
      const parent = parents[root] - 1;
      if (parents[parent] !== 0) parents[root] = parents[parent];
      root = parents[root] - 1;
    }
    return root;
  }

  /** The first one's representative stays. */
  join(first: number, second: number): void {
    const { parents } = this;
    const kept = parents[first] === 0 ? first : this.find(first);
    const joined = parents[second] === 0 ? second : this.find(second);
    if (kept !== joined) parents[joined] = kept + 1;
  }
}

/** Closed ranges of program points that do not overlap one another, in order. */
export class RangeSet {
  /** Each range's first point, then its last. */
  private readonly bounds: number[] = [];

  get count(): number {
    return this.bounds.length / 2;
  }

  add(from: number, to: number): void {
    const { bounds } = this;
    if (bounds.length === 0 || bounds[bounds.length - 1] < from) {
      bounds.push(from, to);
      return;
    }
    const at = this.firstEndingFrom(from);
    let end = at;
    while (end < bounds.length && bounds[end] <= to) end += 2;
    if (end === at) bounds.splice(at, 0, from, to);
    else bounds.splice(at, end - at, Math.min(from, bounds[at]), Math.max(to, bounds[end - 1]));
  }

  addAll({ bounds }: RangeSet): void {
    for (let at = 0; at < bounds.length; at += 2) this.add(bounds[at], bounds[at + 1]);
  }

  touches(from: number, to: number): boolean {
    const at = this.firstEndingFrom(from);
    return at < this.bounds.length && this.bounds[at] <= to;
  }

  overlaps(other: RangeSet): boolean {
    if (other.count > this.count) return other.overlaps(this);
    for (let at = 0; at < other.bounds.length; at += 2)
      if (this.touches(other.bounds[at], other.bounds[at + 1])) return true;
    return false;
  }

  private firstEndingFrom(point: number): number {
    let low = 0;
    let high = this.bounds.length >> 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.bounds[2 * middle + 1] < point) low = middle + 1;
      else high = middle;
    }
    return 2 * low;
  }
}
