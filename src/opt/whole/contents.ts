/** Reading a variable's initialiser as a load would. */
import { type Constant, floatConstant, integerConstant, undefinedConstant, zeroConstant } from "../../ir/constants.js";
import { storeBytes, type Type } from "../../ir/types.js";
import { isUndefined } from "../fold.js";

/** The innermost part that holds the whole range, or the first one on the way that has the type wanted. */
function partAt(whole: Constant, offset: number, sizeBytes: number, wanted: Type | null): [Constant, number] {
  let [part, offsetBytes] = [whole, offset];
  while (part.kind === "aggregate" && part.type.kind !== "vector" && (part.type !== wanted || offsetBytes !== 0)) {
    const { type, elements } = part;
    const starts = type.kind === "struct" ? type.offsetsBytes : null;
    const strideBytes = elements[0].type.sizeBytes;
    const index = starts?.findLastIndex((start) => start <= offsetBytes) ?? Math.floor(offsetBytes / strideBytes);
    const innerBytes = offsetBytes - (starts?.[index] ?? index * strideBytes);
    if (innerBytes + sizeBytes > elements[index].type.sizeBytes) break;
    [part, offsetBytes] = [elements[index], innerBytes];
  }
  return [part, offsetBytes];
}

/** Null where only the linker knows. Padding is zero. */
function byteAt(whole: Constant, offset: number): bigint | null {
  const [part, offsetBytes] = partAt(whole, offset, 1, null);
  if (part.kind === "bytes") return BigInt(part.bytes[offsetBytes]);
  if (part.kind === "integer" || part.kind === "float") {
    return ((part.kind === "integer" ? part.value : part.bits) >> BigInt(8 * offsetBytes)) & 0xffn;
  }
  return part.kind === "zero" || isUndefined(part) || part.type.kind === "struct" ? 0n : null;
}

/** Null if the range is outside the constant, or no constant of that type expresses it. */
export function constantAt(whole: Constant, offset: number, type: Type): Constant | null {
  const sizeBytes = storeBytes(type);
  if (sizeBytes === 0 || offset < 0 || offset + sizeBytes > whole.type.sizeBytes) return null;
  const [part, offsetBytes] = partAt(whole, offset, sizeBytes, type);
  if (part.type === type && offsetBytes === 0) return part;
  if (part.kind === "zero") return zeroConstant(type);
  if (isUndefined(part)) return undefinedConstant(type);
  if ((type.kind !== "integer" && type.kind !== "float") || type.bits !== 8 * sizeBytes) return null;
  let bits = 0n;
  for (let at = sizeBytes - 1; at >= 0; at--) {
    const byte = byteAt(part, offsetBytes + at);
    if (byte === null) return null;
    bits = (bits << 8n) | byte;
  }
  return type.kind === "float" ? floatConstant(type, bits) : integerConstant(type, bits);
}

/** As a writable variable, it takes no flash. */
export function isAllZero(constant: Constant): boolean {
  if (constant.kind === "aggregate") return constant.elements.every(isAllZero);
  if (constant.kind === "bytes") return constant.bytes.every((byte) => byte === 0);
  return constant === zeroConstant(constant.type) || isUndefined(constant);
}
