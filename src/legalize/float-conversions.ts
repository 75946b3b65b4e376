/** Conversions between floats and integers. The run-time library stops at 64 bits, so wider ones are scaled to that. */
import { doubleType, floatType, halfType, i32, i64, integerType, type Type } from "../ir/types.js";
import { countLeadingZeros } from "./bits.js";
import type { Emitter } from "./emitter.js";
import {
  atLeastSingle,
  changePrecision,
  encodingOf,
  floatArithmetic,
  floatCompare,
  floatNegate,
  formatOf,
  helperLetter,
} from "./floats.js";
import { absolute, bitwise, compare, isNegative, negate, resize } from "./integers.js";
import { callRuntime } from "./runtime.js";
import {
  constantScalar,
  fitsFpu,
  fpuValueOf,
  fromCondition,
  fromWord,
  retyped,
  Scalar,
  selectScalar,
  Upper,
} from "./scalar.js";
import { shift } from "./shifts.js";

/** Converts the top 64 significant bits, with one more for all that are below them, and scales the result. */
function wideToFloat(emitter: Emitter, value: Scalar, type: Type): Scalar {
  const { bias, fractionBits } = formatOf(type);
  const excess = emitter.word("sub", value.type.bits - 64, countLeadingZeros(emitter, value, true).parts[0]);
  const dropped = emitter.choose(emitter.test("slt", excess, 0), 0, excess);
  const top = shift(emitter, "lshr", value, dropped);
  const inexact = fromCondition(compare(emitter, "ne", shift(emitter, "shl", top, dropped), value));
  const sticky = bitwise(
    emitter,
    "or",
    resize(emitter, top, i64, Upper.zeros),
    resize(emitter, inexact, i64, Upper.zeros),
  );
  const exponent = emitter.word("add", emitter.choose(emitter.test("ugt", dropped, bias), bias, dropped), bias);
  const scale = shift(
    emitter,
    "shl",
    resize(emitter, fromWord(exponent), integerType(type.bits), Upper.zeros),
    fractionBits,
  );
  return floatArithmetic(emitter, "fmul", integerToFloat(emitter, false, sticky, type), retyped(emitter, scale, type));
}

export function integerToFloat(emitter: Emitter, signed: boolean, value: Scalar, type: Type): Scalar {
  // Every integer that a float rounds is beyond the range of half, so nothing is rounded twice.
  if (type === halfType) return changePrecision(emitter, integerToFloat(emitter, signed, value, floatType), type);
  if (value.type.bits > 64) {
    const magnitude = wideToFloat(emitter, signed ? absolute(emitter, value) : value, type);
    return signed
      ? selectScalar(emitter, isNegative(emitter, value), floatNegate(emitter, magnitude), magnitude)
      : magnitude;
  }
  const whole = resize(emitter, value, value.type.bits > 32 ? i64 : i32, signed ? Upper.sign : Upper.zeros);
  if (whole.type === i32 && fitsFpu(emitter, type)) {
    return new Scalar(type, [emitter.emit(signed ? "sitofp" : "uitofp", type, [whole.top])]);
  }
  const name = `__aeabi_${signed ? "" : "u"}${whole.type === i32 ? "i" : "l"}2${helperLetter(type)}`;
  return callRuntime(emitter, name, type, [whole])[0];
}

function floatToWide(emitter: Emitter, value: Scalar, type: Type): Scalar {
  const { bias, fractionBits } = formatOf(value.type);
  const encoding = encodingOf(emitter, value);
  const exponent = emitter.word("and", shift(emitter, "lshr", encoding, fractionBits).parts[0], 2 * bias + 1);
  const hidden = 1n << BigInt(fractionBits);
  const fraction = bitwise(emitter, "and", encoding, constantScalar(encoding.type, hidden - 1n));
  const significand = resize(
    emitter,
    bitwise(emitter, "or", fraction, constantScalar(encoding.type, hidden)),
    type,
    Upper.zeros,
  );
  const distance = emitter.word("sub", exponent, bias + fractionBits);
  const large = shift(emitter, "shl", significand, distance);
  const signed = selectScalar(emitter, isNegative(emitter, encoding), negate(emitter, large), large);
  const small = resize(emitter, floatToInteger(emitter, true, value, i64), type, Upper.sign);
  return selectScalar(emitter, emitter.test("slt", distance, 0), small, signed);
}

export function floatToInteger(emitter: Emitter, signed: boolean, source: Scalar, type: Type): Scalar {
  const value = atLeastSingle(emitter, source);
  if (type.bits > 64) return floatToWide(emitter, value, type);
  const upper = signed ? Upper.sign : Upper.zeros;
  if (type.bits <= 32 && fitsFpu(emitter, value.type)) {
    return new Scalar(type, [emitter.emit(signed ? "fptosi" : "fptoui", i32, [fpuValueOf(emitter, value)])], upper);
  }
  const name = `__aeabi_${helperLetter(value.type)}2${signed ? "" : "u"}${type.bits > 32 ? "l" : "i"}z`;
  return new Scalar(type, callRuntime(emitter, name, type.bits > 32 ? i64 : i32, [value])[0].parts, upper);
}

/** fptosi.sat and fptoui.sat. */
export function floatToIntegerSaturating(emitter: Emitter, signed: boolean, source: Scalar, type: Type): Scalar {
  const value = atLeastSingle(emitter, source);
  const converted = floatToInteger(emitter, signed, value, type);
  const { bias, fractionBits, infinity, signBit } = formatOf(value.type === doubleType ? doubleType : floatType);
  const exponent = type.bits - Number(signed);
  const bound = exponent > bias ? infinity : BigInt(exponent + bias) << BigInt(fractionBits);
  const greatest = (1n << BigInt(exponent)) - 1n;
  const tooLarge = floatCompare(emitter, "oge", value, constantScalar(value.type, bound));
  const capped = selectScalar(emitter, tooLarge, constantScalar(type, greatest), converted);
  const tooSmall = floatCompare(emitter, "ule", value, constantScalar(value.type, signed ? bound | signBit : 0n));
  const clamped = selectScalar(emitter, tooSmall, constantScalar(type, signed ? ~greatest : 0n), capped);
  return signed
    ? selectScalar(emitter, floatCompare(emitter, "uno", value, value), constantScalar(type, 0), clamped)
    : clamped;
}
