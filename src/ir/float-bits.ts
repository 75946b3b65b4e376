/** LLVM writes every float constant as the double of the same value. These conversions are exact, NaN payloads included. */
import type { FloatType } from "./types.js";

const view = new DataView(new ArrayBuffer(8));
const DOUBLE_FRACTION_BITS = 52n;
const fractionBitsOf = { half: 10, float: 23, double: 52 } as const;

export function doubleBits(value: number): bigint {
  view.setFloat64(0, value);
  return view.getBigUint64(0);
}

function formatOf(type: FloatType): { fractionBits: number; topExponent: number; bias: number } {
  const fractionBits = fractionBitsOf[type.name];
  const topExponent = 2 ** (type.bits - 1 - fractionBits) - 1;
  return { fractionBits, topExponent, bias: topExponent >> 1 };
}

export function widenToDouble(type: FloatType, bits: bigint): bigint {
  if (type.name === "double") return bits;
  const { fractionBits, topExponent, bias } = formatOf(type);
  const sign = (bits >> BigInt(type.bits - 1)) << 63n;
  const exponent = Number(bits >> BigInt(fractionBits)) & topExponent;
  const fraction = BigInt.asUintN(fractionBits, bits);
  if (exponent === topExponent) {
    return sign | doubleBits(Infinity) | (fraction << (DOUBLE_FRACTION_BITS - BigInt(fractionBits)));
  }
  const significand = Number(fraction) + (exponent > 0 ? 2 ** fractionBits : 0);
  return sign | doubleBits(significand * 2 ** (Math.max(exponent, 1) - bias - fractionBits));
}

/** Null if the type cannot hold the value exactly. */
export function narrowFromDouble(type: FloatType, bits: bigint): bigint | null {
  if (type.name === "double") return bits;
  const { fractionBits, topExponent, bias } = formatOf(type);
  const wideExponent = Number(bits >> DOUBLE_FRACTION_BITS) & 0x7ff;
  const exponent = wideExponent === 0x7ff ? topExponent : wideExponent - 1023 + bias;
  const fraction = BigInt.asUintN(52, bits);
  const lostBits = DOUBLE_FRACTION_BITS - BigInt(fractionBits);
  const magnitude =
    exponent > 0
      ? (BigInt(exponent & topExponent) << BigInt(fractionBits)) | (fraction >> lostBits)
      : (fraction | (1n << DOUBLE_FRACTION_BITS)) >> (lostBits + BigInt(1 - exponent));
  const narrow = ((bits >> 63n) << BigInt(type.bits - 1)) | magnitude;
  return widenToDouble(type, narrow) === bits ? narrow : null;
}
