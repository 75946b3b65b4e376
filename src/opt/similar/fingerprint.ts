/** A summary of some code that survives small differences. It is plain data, and the same in every process. */
import { mix } from "../../support/hash.js";
import { int32s } from "../../support/slab.js";
import type { Entry } from "./matcher.js";

const BUCKET_COUNT = 128;
const SKETCH_LENGTH = 6;
/** How many neighbours in each order a fingerprint is compared with. */
const WINDOW = 10;

export interface Fingerprint {
  /** An estimate. */
  readonly bytes: number;
  /** Those bytes by kind of operation and type, half of them also by the kind before. */
  readonly frequencies: readonly number[];
  /** MinHash values: similar code probably shares some. */
  readonly sketch: readonly number[];
}

export function fingerprintOf(entries: readonly Entry[]): Fingerprint {
  const frequencies = new Array<number>(BUCKET_COUNT).fill(0);
  const sketch = new Array<number>(SKETCH_LENGTH).fill(2 ** 30 - 1);
  let total = 0;
  let previous = 0;
  for (const { key, bytes } of entries) {
    const half = Math.ceil(bytes / 2);
    const pairKey = mix(key, mix(previous, 1));
    frequencies[(key >>> 8) % BUCKET_COUNT] += half;
    frequencies[(pairKey >>> 8) % BUCKET_COUNT] += half;
    for (let at = 0; at < SKETCH_LENGTH; at++) sketch[at] = Math.min(sketch[at], mix(pairKey, at) >>> 2);
    total += 2 * half;
    previous = key;
  }
  return { bytes: total, frequencies, sketch };
}

/** The bytes that both may have. */
export function commonBytes(first: Fingerprint, second: Fingerprint): number {
  let bytes = 0;
  for (let at = 0; at < BUCKET_COUNT; at++) bytes += Math.min(first.frequencies[at], second.frequencies[at]);
  return bytes;
}

/** From 0, for equal fingerprints, to 1. */
export function dissimilarity(first: Fingerprint, second: Fingerprint): number {
  return 1 - (2 * commonBytes(first, second)) / Math.max(1, first.bytes + second.bytes);
}

export interface Neighbours {
  readonly first: number;
  readonly second: number;
  readonly dissimilarity: number;
}

/** Cheap, and never more than `dissimilarity`. */
function sizeDifference(first: Fingerprint, second: Fingerprint): number {
  return Math.abs(first.bytes - second.bytes) / Math.max(1, first.bytes + second.bytes);
}

/**
 * For each fingerprint, a few of the most similar others; the most similar pairs first. It compares only those that
 * lie close when sorted by size or by a MinHash value, so it is near-linear. No two before `firstNew` are paired.
 */
export function nearestPairs(
  prints: readonly Fingerprint[],
  partnerCount: number,
  limit: number,
  firstNew = 0,
): Neighbours[] {
  const found = new Map<number, Neighbours>();
  for (let order = 0; order <= SKETCH_LENGTH; order++) {
    const keyOf = (at: number): number => prints[at].sketch[order] ?? 0;
    const sorted = [...prints.keys()].sort((a, b) => keyOf(a) - keyOf(b) || prints[a].bytes - prints[b].bytes);
    for (let position = 0; position < sorted.length; position++) {
      for (let next = position + 1; next <= position + WINDOW && next < sorted.length; next++) {
        const first = Math.min(sorted[position], sorted[next]);
        const second = Math.max(sorted[position], sorted[next]);
        if (second < firstNew || sizeDifference(prints[first], prints[second]) > limit) continue;
        if (found.has(first * prints.length + second)) continue;
        const distance = dissimilarity(prints[first], prints[second]);
        if (distance <= limit) found.set(first * prints.length + second, { first, second, dissimilarity: distance });
      }
    }
    if (prints.length <= WINDOW) break;
  }
  const counts = int32s(prints.length);
  return [...found.values()]
    .sort((a, b) => a.dissimilarity - b.dissimilarity || a.second - a.first - (b.second - b.first))
    .filter(({ first, second }) => Math.min(counts[first]++, counts[second]++) < partnerCount);
}
