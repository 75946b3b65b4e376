/** Bit arithmetic on 32-bit words, held as signed numbers. */

/** `count` is from 0 to 32. */
export function lowMask(count: number): number {
  return count >= 32 ? -1 : ~(-1 << count);
}

/** `count` is from 0 to 32. */
export function highMask(count: number): number {
  return ~lowMask(32 - count);
}

/** 32 for zero. */
export function trailingZeros(word: number): number {
  return word === 0 ? 32 : 31 - Math.clz32(word & -word);
}

export function isPowerOfTwo(word: number): boolean {
  return word !== 0 && (word & (word - 1)) === 0;
}

/** Some low bits and no others. */
export function isLowMask(word: number): boolean {
  return word !== 0 && (word & (word + 1)) === 0;
}

/** One unbroken run of ones. */
export function isRun(word: number): boolean {
  return word !== 0 && isLowMask(word | (word - 1));
}

export function rotateRight(word: number, amount: number): number {
  return (word >>> amount) | (word << (32 - amount));
}

export function swapBytes(word: number): number {
  return (word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24);
}

export function countOnes(word: number): number {
  let count = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** The positions of the set bits, lowest first. */
export function positionsOf(word: number): number[] {
  const positions: number[] = [];
  for (let rest = word; rest !== 0; rest &= rest - 1) positions.push(trailingZeros(rest));
  return positions;
}
