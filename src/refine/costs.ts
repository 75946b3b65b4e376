/** Estimates of the bytes that legal IR will take, assuming low registers and branches within reach. */
import { Feature, has, type Target } from "../target/target.js";

/** Whether it is a byte shifted left, which Thumb-2 takes as an immediate and Thumb-1 builds in two steps. */
function isShiftedByte(word: number): boolean {
  return word === 0 || (word >>> 0) / ((word & -word) >>> 0) < 256;
}

/** To put a constant in a register, its literal included. */
export function constantBytes(target: Target, word: number): number {
  if (word >>> 0 < 256) return 2;
  if (isShiftedByte(word) || ~word >>> 0 < 256) return 4;
  if (!has(target, Feature.baseline)) return word >>> 0 <= 510 ? 4 : 6;
  return word >>> 0 < 0x10000 || (has(target, Feature.thumb2) && isShiftedByte(~word)) ? 4 : 6;
}

/** To compare a register with a constant. */
export function compareBytes(target: Target, word: number): number {
  if ((word | 0) >= -7 && (word | 0) < 256) return 2;
  if (has(target, Feature.thumb2) && (isShiftedByte(word) || isShiftedByte(-word))) return 4;
  return 2 + Math.min(constantBytes(target, word), constantBytes(target, -word));
}

/** To add a constant to a register. Where the old value is still needed, only three bits fit the narrow form. */
export function addBytes(target: Target, word: number, keepsSource = false): number {
  const size = Math.abs(word | 0);
  if (size === 0) return 0;
  if (size < (keepsSource ? 8 : 256)) return 2;
  if (has(target, Feature.thumb2) ? size < 4096 || isShiftedByte(size) : size <= (keepsSource ? 262 : 510)) return 4;
  return 2 + constantBytes(target, size);
}
