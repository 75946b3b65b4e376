/** Orders objects so that alignment needs next to no padding. */
import { alignUp } from "../ir/types.js";
import { addTo } from "../support/lists.js";

interface Sized {
  readonly sizeBytes: number;
  readonly alignBytes: number;
}

const WIDEST_USUAL_ALIGN_BYTES = 8;

/**
 * Takes the most aligned object that fits where the last one ended. After one that ends off its own alignment, a less
 * aligned object fills the hole, preferably one that ends on the boundary.
 */
export function orderData<T extends Sized>(objects: readonly T[]): T[] {
  const byShape = new Map<string, T[]>();
  for (const object of objects.toReversed()) {
    addTo(byShape, `${object.alignBytes} ${object.sizeBytes % WIDEST_USUAL_ALIGN_BYTES}`, object);
  }
  const ordered: T[] = [];
  let stacks = [...byShape.values()];
  let offsetBytes = 0;
  while (stacks.length > 0) {
    const widestBytes = Math.max(...stacks.map((stack) => stack[0].alignBytes));
    const badness = ([{ alignBytes, sizeBytes }]: T[]): number => {
      const startBytes = alignUp(offsetBytes, alignBytes);
      const holeBytes = alignUp(startBytes + sizeBytes, widestBytes) - startBytes - sizeBytes;
      const missesTurn = offsetBytes % widestBytes === 0 && alignBytes < widestBytes;
      return (startBytes - offsetBytes) * 4 + (missesTurn ? 2 : 0) + holeBytes / widestBytes;
    };
    const best = stacks.reduce((left, right) => (badness(right) < badness(left) ? right : left));
    const [object] = best.splice(-1);
    ordered.push(object);
    offsetBytes = alignUp(offsetBytes, object.alignBytes) + object.sizeBytes;
    if (best.length === 0) stacks = stacks.filter((stack) => stack !== best);
  }
  return ordered;
}
