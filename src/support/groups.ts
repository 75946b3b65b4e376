import { int32s } from "./slab.js";

/** Lists of integers by key: those of key K are `items[starts[K]]` up to `items[starts[K + 1]]`, in the order given. */
export class Groups {
  readonly starts: Int32Array;
  readonly items: Int32Array;

  /** `pairs` holds each key followed by its item. If they are `mutual`, each key is also an item of its item. */
  constructor(keyCount: number, pairs: readonly number[], mutual = false) {
    const step = mutual ? 1 : 2;
    const starts = int32s(keyCount + 2);
    const items = int32s(pairs.length / step);
    for (let at = 0; at < pairs.length; at += step) starts[pairs[at] + 2]++;
    for (let key = 2; key < keyCount + 2; key++) starts[key] += starts[key - 1];
    for (let at = 0; at < pairs.length; at += step) items[starts[pairs[at] + 1]++] = pairs[at ^ 1];
    this.starts = starts;
    this.items = items;
  }

  of(key: number): Int32Array {
    return this.items.subarray(this.starts[key], this.starts[key + 1]);
  }
}
