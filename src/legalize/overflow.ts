/** Arithmetic that reports overflow or saturates. */
import type { Value } from "../ir/instruction.js";
import { i1, i32, integerType } from "../ir/types.js";
import { Feature } from "../target/target.js";
import type { Emitter } from "./emitter.js";
import { addOrSubtract, bitwise, compare, compareWith, extreme, isNegative, resize, toWord } from "./integers.js";
import { multiply } from "./multiply.js";
import { constantScalar, extended, fromWord, Scalar, selectScalar, Upper } from "./scalar.js";
import { shift } from "./shifts.js";

export type CheckedOpcode = "add" | "sub" | "mul";

function operate(emitter: Emitter, op: CheckedOpcode, left: Scalar, right: Scalar): Scalar {
  return op === "mul" ? multiply(emitter, left, right) : addOrSubtract(emitter, op, left, right);
}

/** The true result, in a type that is wide enough for it. */
function exactly(emitter: Emitter, op: CheckedOpcode, signed: boolean, left: Scalar, right: Scalar): Scalar {
  const { bits } = left.type;
  const wide = integerType(32 * Math.ceil((op === "mul" ? 2 * bits : bits + 1) / 32));
  const upper = signed ? Upper.sign : Upper.zeros;
  return operate(emitter, op, resize(emitter, left, wide, upper), resize(emitter, right, wide, upper));
}

/** The wrapped result, and whether it wrapped. */
export function withOverflow(
  emitter: Emitter,
  op: CheckedOpcode,
  signed: boolean,
  left: Scalar,
  right: Scalar,
): [Scalar, Value] {
  const { type } = left;
  if (op === "mul" || type.bits < 32) {
    const exact = exactly(emitter, op, signed, left, right);
    const result = resize(emitter, exact, type, Upper.garbage);
    if (!signed) return [result, compareWith(emitter, "ugt", exact, (1n << BigInt(type.bits)) - 1n)];
    return [result, compare(emitter, "ne", resize(emitter, result, exact.type, Upper.sign), exact)];
  }
  const result = operate(emitter, op, left, right);
  if (!signed)
    return [result, op === "add" ? compare(emitter, "ult", result, left) : compare(emitter, "ult", left, right)];
  if (type === i32)
    return [result, emitter.emit(op === "add" ? "addoverflows" : "suboverflows", i1, [left.top, right.top])];
  const changed = bitwise(emitter, "xor", left, result);
  const surprising = bitwise(emitter, "xor", right, op === "add" ? result : left);
  return [result, isNegative(emitter, bitwise(emitter, "and", changed, surprising))];
}

/** What a result saturates to when it has the sign of `like`. */
function limitLike(emitter: Emitter, like: Scalar): Scalar {
  const { bits } = like.type;
  const greatest = constantScalar(like.type, (1n << BigInt(bits - 1)) - 1n);
  return bitwise(emitter, "xor", shift(emitter, "ashr", like, bits - 1), greatest);
}

export function saturating(emitter: Emitter, op: "add" | "sub", signed: boolean, left: Scalar, right: Scalar): Scalar {
  const { type } = left;
  if (signed && type.bits < 32) {
    const half = 2 ** (type.bits - 1);
    const capped = extreme(emitter, "slt", exactly(emitter, op, true, left, right), constantScalar(i32, half - 1));
    return new Scalar(type, extreme(emitter, "sgt", capped, constantScalar(i32, -half)).parts, Upper.sign);
  }
  if (signed && type === i32 && emitter.has(Feature.dsp))
    return fromWord(emitter.machine(`q${op}`, i32, [left.top, right.top]));
  const [result, wrapped] = withOverflow(emitter, op, signed, left, right);
  const limit = signed ? limitLike(emitter, left) : constantScalar(type, op === "add" ? -1 : 0);
  // An unsigned result that did not wrap is zero-extended, if it was computed in a wider word.
  return selectScalar(emitter, wrapped, limit, type.bits < 32 ? new Scalar(type, result.parts, Upper.zeros) : result);
}

export function saturatingShift(emitter: Emitter, signed: boolean, value: Scalar, amount: Scalar): Scalar {
  const count = toWord(emitter, amount, Upper.zeros);
  const source = extended(emitter, value, signed ? Upper.sign : Upper.zeros);
  const result = shift(emitter, "shl", source, count);
  const lost = compare(emitter, "ne", shift(emitter, signed ? "ashr" : "lshr", result, count), source);
  return selectScalar(emitter, lost, signed ? limitLike(emitter, source) : constantScalar(value.type, -1), result);
}
