/**
 * Seeded choices, made in a tree of parts. Each part has a seed of its own, so one can be left out, or a copy can
 * differ in one, while all the others stay as they were. That gives both near-duplicates and reduction.
 */
import { mix } from "../../src/support/hash.js";

const scramble = (first: number, second: number): number => mix(mix(mix(first, second), 1), 2) >>> 0;

export class Dice {
  /** The path of every part that was made, such as "3.0.2". */
  readonly paths: string[] = [];
  private state: number;
  private path = "";
  private partCount = 0;
  /** The same within a part whatever seed it has, and different in every copy. */
  private place: number;
  /** In a copy, how many of a thousand parts and constants differ. */
  private drift = { parts: 0, constants: 0 };

  constructor(
    seed: number,
    private readonly omitted: ReadonlySet<string> = new Set(),
  ) {
    this.state = scramble(seed, 0);
    this.place = scramble(seed, 1);
  }

  seed(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    return scramble(this.state, 0);
  }

  below(limit: number): number {
    return this.seed() % limit;
  }

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  weighted<T>(rows: readonly (readonly [weight: number, item: T])[]): T {
    let left = this.below(rows.reduce((sum, [weight]) => sum + weight, 0));
    for (const [weight, item] of rows) {
      left -= weight;
      if (left < 0) return item;
    }
  }

  bits(count: number): bigint {
    let value = 0n;
    for (let done = 0; done < count; done += 32) value = (value << 32n) | BigInt(this.seed());
    return BigInt.asUintN(count, value);
  }

  /** `instead` must make no choices. */
  part<T>(make: () => T, instead: () => T = () => undefined, seed = this.seed(), rate = this.drift.parts): T {
    const index = this.partCount++;
    const { state, path, partCount, place } = this;
    const own = path ? `${path}.${index}` : `${index}`;
    if (this.omitted.has(own)) return instead();
    this.paths.push(own);
    Object.assign(this, { path: own, partCount: 0, place: scramble(place, index) });
    this.state = this.place % 1000 < rate ? scramble(seed, this.place) : seed;
    const result = make();
    Object.assign(this, { state, path, partCount, place });
    return result;
  }

  /** A part that copies are far likelier to differ in. */
  constant<T>(make: () => T, instead: () => T): T {
    return this.part(make, instead, this.seed(), this.drift.constants);
  }

  /** Returns a maker of parts that are all alike, or nearly so. */
  twins(): <T>(make: () => T, instead?: () => T) => T {
    const seed = this.seed();
    const drift = { parts: this.pick([0, 0, 0, 15, 50]), constants: this.pick([0, 60, 250, 1000]) };
    return (make, instead) => {
      const outer = this.drift;
      this.drift = drift;
      const result = this.part(make, instead, seed, 0);
      this.drift = outer;
      return result;
    };
  }
}
