/** Compact containers for the allocator's dense integer ids. */

export class DisjointSets {
  private readonly parents: Int32Array;

  constructor(count: number) {
    this.parents = new Int32Array(count);
    for (let id = 0; id < count; id++) this.parents[id] = id;
  }

  find(id: number): number {
    const { parents } = this;
    let root = id;
    while (parents[root] !== root) {
      parents[root] = parents[parents[root]];
      root = parents[root];
    }
    return root;
  }

  /** The first one's representative stays. */
  join(first: number, second: number): void {
    this.parents[this.find(second)] = this.find(first);
  }
}

/** Closed ranges of program points that do not overlap one another, in order. */
export class RangeSet {
  /** Each range's first point, then its last. */
  private bounds: number[] = [];

  get count(): number {
    return this.bounds.length / 2;
  }

  add(from: number, to: number): void {
    const at = this.firstEndingFrom(from);
    let end = at;
    while (end < this.bounds.length && this.bounds[end] <= to) end += 2;
    if (end === at) this.bounds.splice(at, 0, from, to);
    else this.bounds.splice(at, end - at, Math.min(from, this.bounds[at]), Math.max(to, this.bounds[end - 1]));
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
