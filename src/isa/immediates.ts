/** The constants that fit in an instruction: ThumbExpandImm and VFPExpandImm in the manual, and their inverses. */

/** The 12-bit encoding of a 32-bit value, or -1. */
export function modifiedImmediate(value: number): number {
  const word = value | 0;
  const low = word & 0xff;
  if (word === low) return low;
  if (word === low * 0x00010001) return 0x100 | low;
  const second = (word >>> 8) & 0xff;
  if (word === Math.imul(second, 0x01000100)) return 0x200 | second;
  if (word === Math.imul(low, 0x01010101)) return 0x300 | low;
  const shift = 24 - Math.clz32(word);
  return (word >>> shift) << shift === word ? ((32 - shift) << 7) | ((word >>> shift) & 0x7f) : -1;
}

export function isModifiedImmediate(value: number): boolean {
  return modifiedImmediate(value) >= 0;
}

export function expandModifiedImmediate(encoded: number): number {
  if (encoded >= 0x400) return (0x80 | (encoded & 0x7f)) << (32 - (encoded >> 7));
  return Math.imul(encoded & 0xff, [1, 0x00010001, 0x01000100, 0x01010101][encoded >> 8]);
}

/** The 8-bit encoding of the float with these IEEE 754 bits, or -1. */
export function floatImmediate(bits: bigint | number, type: "f32" | "f64"): number {
  const [width, zeroBits] = type === "f32" ? [32, 19n] : [64, 48n];
  const word = BigInt.asUintN(width, BigInt(bits));
  const top = word >> zeroBits;
  if (top << zeroBits !== word) return -1;
  const signPosition = width - Number(zeroBits) - 1;
  const exponentTop = (Number(top) & ((1 << signPosition) - 1)) >> 6;
  const bias = 1 << (signPosition - 7);
  if (exponentTop !== bias && exponentTop !== bias - 1) return -1;
  return ((Number(top) >> signPosition) << 7) | (Number(top) & 0x7f);
}

export function expandFloatImmediate(encoded: number): number {
  const exponent = (((encoded >> 4) & 7) ^ 4) - 3;
  return (encoded & 0x80 ? -1 : 1) * (1 + (encoded & 15) / 16) * 2 ** exponent;
}
