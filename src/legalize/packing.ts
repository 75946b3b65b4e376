/** The bits of a vector, lane 0 lowest: for bitcasts, and for lanes that do not fill whole bytes in memory. */
import type { Value } from "../ir/instruction.js";
import { integerType, type Type } from "../ir/types.js";
import { type Emitter, zeroWord } from "./emitter.js";
import { leavesOf } from "./leaves.js";
import { retyped, Scalar, Upper, wordCount, wordsOf } from "./scalar.js";

export function pack(emitter: Emitter, lanes: readonly Scalar[]): Scalar {
  const { bits } = lanes[0].type;
  const type = integerType(bits * lanes.length);
  if (lanes.length === 1) return retyped(emitter, lanes[0], type);
  const words = new Array<Value>(wordCount(type)).fill(zeroWord);
  for (const [lane, value] of lanes.entries()) {
    const upper = lane === lanes.length - 1 ? Upper.garbage : Upper.zeros;
    for (const [position, word] of wordsOf(emitter, value, upper).entries()) {
      const start = lane * bits + 32 * position;
      const index = start >> 5;
      words[index] = emitter.word("or", words[index], emitter.word("shl", word, start & 31));
      if ((start & 31) + Math.min(32, bits - 32 * position) <= 32) continue;
      words[index + 1] = emitter.word("lshr", word, -start & 31);
    }
  }
  return new Scalar(type, words);
}

/** `type` is a vector or scalar of the same width as `packed`. */
export function unpack(emitter: Emitter, packed: Scalar, type: Type): Scalar[] {
  const leaves = leavesOf(type);
  if (leaves.length === 1) return [retyped(emitter, packed, leaves[0].type)];
  const words = wordsOf(emitter, packed);
  return leaves.map(({ type: element }, lane) => {
    const parts = Array.from({ length: wordCount(element) }, (_, position) => {
      const start = lane * element.bits + 32 * position;
      const low = emitter.word("lshr", words[start >> 5], start & 31);
      if ((start & 31) + Math.min(32, element.bits - 32 * position) <= 32) return low;
      return emitter.word("or", low, emitter.word("shl", words[(start >> 5) + 1], -start & 31));
    });
    return new Scalar(element, parts);
  });
}
