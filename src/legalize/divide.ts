/**
 * Division and remainder of any width. A constant divisor is never turned into a multiplication, whose constant alone
 * takes as many bytes as the call or the instruction.
 */
import { wordConstant } from "../ir/constants.js";
import { Flag, type Value } from "../ir/instruction.js";
import { i32, i64, integerType, structType } from "../ir/types.js";
import { Feature } from "../target/target.js";
import { type Emitter, zeroWord } from "./emitter.js";
import { absolute, addOrSubtract, bitwise, compare, isNegative, negate, resize } from "./integers.js";
import { exactLog2 } from "./multiply.js";
import { callRuntime, mayCall } from "./runtime.js";
import { constantOf, constantScalar, extended, Scalar, selectScalar, Upper, wordsOf } from "./scalar.js";
import { shift } from "./shifts.js";

/** Each is emitted when it is asked for, unless the division gave it anyway. */
export interface Division {
  quotient(): Scalar;
  remainder(): Scalar;
  /** The remainder costs nothing more. */
  readonly hasRemainder: boolean;
}

function finished(quotient: Scalar, remainder: Scalar): Division {
  return { quotient: () => quotient, remainder: () => remainder, hasRemainder: true };
}

function divideByPower(emitter: Emitter, signed: boolean, value: Scalar, exponent: number, exact: boolean): Division {
  const { type } = value;
  const power = 1n << BigInt(exponent);
  if (!signed || exact || exponent === 0) {
    return {
      quotient: () => shift(emitter, signed ? "ashr" : "lshr", value, exponent),
      remainder: () => bitwise(emitter, "and", value, constantScalar(type, power - 1n)),
      hasRemainder: false,
    };
  }
  // Adding 2^k - 1 to a negative value makes the shift round towards zero.
  const signs = exponent === 1 ? value : shift(emitter, "ashr", value, type.bits - 1);
  const biased = addOrSubtract(emitter, "add", value, shift(emitter, "lshr", signs, type.bits - exponent));
  return {
    quotient: () => shift(emitter, "ashr", biased, exponent),
    remainder: () =>
      addOrSubtract(emitter, "sub", value, bitwise(emitter, "and", biased, constantScalar(type, -power))),
    hasRemainder: false,
  };
}

function divideInHardware(emitter: Emitter, signed: boolean, dividend: Value, divisor: Value): Division {
  const quotient = emitter.binary(signed ? "sdiv" : "udiv", dividend, divisor);
  return {
    quotient: () => new Scalar(i32, [quotient]),
    remainder: () => new Scalar(i32, [emitter.word("sub", dividend, emitter.word("mul", quotient, divisor))]),
    hasRemainder: false,
  };
}

/** One bit a round: the dividend leaves at the top of `bits` as the quotient enters at the bottom. */
function divideInLoop(emitter: Emitter, dividend: Scalar, divisor: Scalar): Division {
  const { type, parts } = dividend;
  const count = parts.length;
  const both = integerType(2 * type.bits);
  const half = (words: readonly Value[], index: number): Scalar =>
    new Scalar(type, words.slice(index * count, (index + 1) * count));
  const last = emitter.loop([...parts, ...parts.map(() => zeroWord), wordConstant(type.bits)], (current) => {
    const moved = shift(emitter, "shl", new Scalar(both, current.slice(0, -1)), 1).parts;
    const [bits, partial] = [half(moved, 0), half(moved, 1)];
    const fits = compare(emitter, "uge", partial, divisor);
    const remainder = selectScalar(emitter, fits, addOrSubtract(emitter, "sub", partial, divisor), partial);
    const lowest = emitter.word("or", bits.parts[0], emitter.choose(fits, 1, 0));
    const rounds = emitter.word("add", current[2 * count], -1);
    return [[...bits.parts.with(0, lowest), ...remainder.parts, rounds], emitter.test("ne", rounds, 0)];
  });
  return finished(half(last, 0), half(last, 1));
}

function divideMagnitudes(emitter: Emitter, dividend: Scalar, divisor: Scalar): Division {
  const negative = isNegative(emitter, dividend);
  const differ = emitter.logic("xor", negative, isNegative(emitter, divisor));
  const division = divideInLoop(emitter, absolute(emitter, dividend), absolute(emitter, divisor));
  const withSign = (sign: Value, value: Scalar): Scalar => selectScalar(emitter, sign, negate(emitter, value), value);
  return {
    quotient: () => withSign(differ, division.quotient()),
    remainder: () => withSign(negative, division.remainder()),
    hasRemainder: false,
  };
}

/** The operands fill their words. */
function divideWhole(
  emitter: Emitter,
  signed: boolean,
  dividend: Scalar,
  divisor: Scalar,
  wantsRemainder: boolean,
): Division {
  const { type } = dividend;
  if (type === i32 && emitter.has(Feature.baseline))
    return divideInHardware(emitter, signed, dividend.top, divisor.top);
  const stem = `__aeabi_${signed ? "" : "u"}${type === i32 ? "i" : "l"}div`;
  if ((type !== i32 && type !== i64) || !mayCall(emitter, `${stem}mod`)) {
    return (signed ? divideMagnitudes : divideInLoop)(emitter, dividend, divisor);
  }
  if (type === i32 && !wantsRemainder) {
    const [quotient] = callRuntime(emitter, stem, type, [dividend, divisor]);
    return { ...finished(quotient, quotient), hasRemainder: false };
  }
  const [quotient, remainder] = callRuntime(emitter, `${stem}mod`, structType([type, type]), [dividend, divisor]);
  return finished(quotient, remainder);
}

/** The remainder may be asked for only under `wantsRemainder`. */
export function divide(
  emitter: Emitter,
  signed: boolean,
  left: Scalar,
  right: Scalar,
  wantsRemainder: boolean,
  flags = 0,
): Division {
  const { type } = left;
  const upper = signed ? Upper.sign : Upper.zeros;
  const exponent = exactLog2(constantOf(right));
  const exact = (flags & Flag.exact) !== 0;
  // Rounding towards zero takes more bytes than `sdiv` or the call. Armv6-M's helpers are too slow to prefer.
  const isBetterDivided = signed && !exact && exponent > 1 && type.bits <= 64 && emitter.has(Feature.baseline);
  if (exponent >= 0 && exponent < type.bits - Number(signed) && !isBetterDivided) {
    return divideByPower(emitter, signed, signed ? extended(emitter, left, upper) : left, exponent, exact);
  }
  const [first, second] = [wordsOf(emitter, left, upper), wordsOf(emitter, right, upper)];
  let count = first.length;
  while (count > 1 && first[count - 1] === zeroWord && second[count - 1] === zeroWord) count--;
  const whole = integerType(32 * count);
  const operands = [first, second].map((words) => new Scalar(whole, words.slice(0, count)));
  const division = divideWhole(emitter, signed && count === first.length, operands[0], operands[1], wantsRemainder);
  const restore = (value: Scalar): Scalar =>
    count < first.length ? resize(emitter, value, type, Upper.zeros) : new Scalar(type, value.parts, upper);
  return {
    quotient: () => restore(division.quotient()),
    remainder: () => restore(division.remainder()),
    hasRemainder: division.hasRemainder,
  };
}
