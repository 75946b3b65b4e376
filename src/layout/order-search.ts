/** Improves an order of chains by moving one at a time next to another that shares a bond with it. */
import { type Chain, JUMP_REACH_BYTES } from "./order-bonds.js";

/** Moves tried for each use of a bond, at most. */
const TRIES_PER_USE = 100;
/** Bounds the work of a move among very many tiny chains. */
const MAX_CONTEXT_CHAINS = 40;

export class OrderSearch {
  /** Greedy placement sweeps with the stamp 1. */
  private stamp = 1;
  private randomState = 1;
  private visitsLeft: number;

  /** `visitBudget` bounds the search, as a count of uses looked at. */
  constructor(
    private readonly order: Chain[],
    visitBudget: number,
  ) {
    this.visitsLeft = visitBudget;
  }

  run(): void {
    const uses = this.order.flatMap((chain) => chain.uses);
    for (let tries = uses.length * TRIES_PER_USE; tries > 0 && this.visitsLeft > 0; tries--) {
      const { chain, bond } = uses[this.below(uses.length)];
      const beside = bond.uses[this.below(bond.uses.length)].chain.position + this.below(4) - 1;
      const gap = Math.max(0, Math.min(this.order.length, beside));
      const to = gap > chain.position ? gap - 1 : gap;
      if (to !== chain.position) this.tryMove(chain.position, to);
    }
  }

  private below(limit: number): number {
    this.randomState = (Math.imul(this.randomState, 1664525) + 1013904223) | 0;
    return (this.randomState >>> 8) % limit;
  }

  /** Keeps a move that costs nothing too, since it may open the way to a better one. */
  private tryMove(from: number, to: number): void {
    const [low, high] = from < to ? [from, to] : [to, from];
    const first = this.contextEnd(low, -1);
    const last = this.contextEnd(high, 1);
    // The chains well between the two places only slide along together.
    const skipFrom = this.contextEnd(low, 1) + 1;
    const skipTo = Math.max(skipFrom, this.contextEnd(high, -1));
    const before = this.price(first, skipFrom, skipTo, last);
    this.move(from, to);
    const slide = from < to ? -1 : 1;
    if (this.price(first, skipFrom + slide, skipTo + slide, last) > before) this.move(to, from);
    else for (let position = low; position <= high; position++) this.order[position].position = position;
  }

  private move(from: number, to: number): void {
    this.order.splice(to, 0, ...this.order.splice(from, 1));
    this.visitsLeft -= this.order.length >> 4;
  }

  /** The farthest position that a change at `position` can affect. */
  private contextEnd(position: number, step: number): number {
    const { order } = this;
    let end = position;
    for (let bytes = 0, count = 0; bytes < JUMP_REACH_BYTES && count < MAX_CONTEXT_CHAINS; count++) {
      if (end + step < 0 || end + step >= order.length) break;
      end += step;
      bytes += order[end].sizeBytes;
    }
    return end;
  }

  /** What the uses from `first` to `last` cost, leaving out the chains from `skipFrom` up to `skipTo`. */
  private price(first: number, skipFrom: number, skipTo: number, last: number): number {
    let stamp = ++this.stamp;
    let offsetBytes = 0;
    let costBytes = 0;
    for (let position = first; position <= last; position++) {
      if (position === skipFrom && skipTo > skipFrom) {
        position = skipTo;
        stamp = ++this.stamp;
      }
      const { uses, sizeBytes } = this.order[position];
      for (let index = 0; index < uses.length; index++) {
        const use = uses[index];
        costBytes += use.bond.visit(offsetBytes + use.offsetBytes, use.reachBytes, stamp);
      }
      offsetBytes += sizeBytes;
      this.visitsLeft -= uses.length + 1;
    }
    return costBytes;
  }
}
