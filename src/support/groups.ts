/** Lists of integers by key: those of key K are `items[starts[K]]` up to `items[starts[K + 1]]`, in the order given. */
export class Groups {
  readonly starts: Int32Array;
  readonly items: Int32Array;

  /** `pairs` holds each key followed by its item. */
  constructor(keyCount: number, pairs: readonly number[]) {
    const starts = new Int32Array(keyCount + 2);
    for (let at = 0; at < pairs.length; at += 2) starts[pairs[at] + 2]++;
    for (let key = 2; key < starts.length; key++) starts[key] += starts[key - 1];
    this.items = new Int32Array(pairs.length / 2);
    for (let at = 0; at < pairs.length; at += 2) this.items[starts[pairs[at] + 1]++] = pairs[at + 1];
    this.starts = starts;
  }

  of(key: number): Int32Array {
    return this.items.subarray(this.starts[key], this.starts[key + 1]);
  }
}
