/** The intrinsics that compute on scalars, and so on each lane of vectors. Names lack `llvm.` and the type suffixes. */
import type { IntegerPredicate } from "../ir/instruction.js";
import { doubleType, floatType, halfType, i16, i32, i64, type Type } from "../ir/types.js";
import { Feature } from "../target/target.js";
import { countLeadingZeros, countOnes, countTrailingZeros, reverseBits, swapBytes } from "./bits.js";
import { divide } from "./divide.js";
import { type Emitter, zeroWord } from "./emitter.js";
import { floatToIntegerSaturating } from "./float-conversions.js";
import {
  atLeastSingle,
  callMaths,
  changePrecision,
  copySign,
  floatAbsolute,
  floatArithmetic,
  formatOf,
  inFpu,
  isInClasses,
  negationOf,
  orderedExtreme,
} from "./floats.js";
import { absolute, bitwise, compare, extreme, resize, toWord } from "./integers.js";
import { loadScalar, temporary } from "./memory.js";
import { type CheckedOpcode, saturating, saturatingShift, withOverflow } from "./overflow.js";
import { callRuntime } from "./runtime.js";
import { constantOf, constantScalar, extended, fromCondition, fromWord, retyped, Scalar, Upper } from "./scalar.js";
import { funnelShift, isWordRotation } from "./shifts.js";

/** `type` is that of the first result; an intrinsic that gives a struct gives one scalar for each field. */
export type LaneIntrinsic = (emitter: Emitter, operands: readonly Scalar[], type: Type) => Scalar | Scalar[];

const first: LaneIntrinsic = (_, [value]) => value;

function funnel(toLeft: boolean): LaneIntrinsic {
  return (emitter, [high, low, amount], type) => {
    const constant = constantOf(amount);
    if (constant !== null)
      return funnelShift(emitter, toLeft, high, low, constantScalar(type, constant % BigInt(type.bits)));
    if (isWordRotation(type, high, low)) return funnelShift(emitter, toLeft, high, low, amount);
    return funnelShift(
      emitter,
      toLeft,
      high,
      low,
      divide(emitter, false, amount, constantScalar(type, type.bits), true).remainder(),
    );
  };
}

function threeWay(signed: boolean): LaneIntrinsic {
  return (emitter, operands, type) => {
    const [left, right] = operands.map((operand) => extended(emitter, operand, signed ? Upper.sign : Upper.zeros));
    const above = emitter.emit("zext", i32, [compare(emitter, signed ? "sgt" : "ugt", left, right)]);
    const order = emitter.choose(compare(emitter, signed ? "slt" : "ult", left, right), -1, above);
    return type.bits < 32 ? new Scalar(type, [order], Upper.sign) : resize(emitter, fromWord(order), type, Upper.sign);
  };
}

function checked(op: CheckedOpcode, signed: boolean): LaneIntrinsic {
  return (emitter, [left, right]) => {
    const [result, wrapped] = withOverflow(emitter, op, signed, left, right);
    return [result, fromCondition(wrapped)];
  };
}

const extremeBy =
  (predicate: IntegerPredicate): LaneIntrinsic =>
  (emitter, [left, right]) =>
    extreme(emitter, predicate, left, right);

/** An FPU instruction where there is one, else the C library's function. */
function maths(name: string, mnemonic = "", features: number = Feature.fpv5): LaneIntrinsic {
  return (emitter, operands) =>
    (mnemonic ? inFpu(emitter, mnemonic, operands, features) : null) ?? callMaths(emitter, name, operands);
}

function fusedMultiplyAdd(emitter: Emitter, operands: readonly Scalar[], type: Type): Scalar {
  const [left, right, addend] = operands;
  if (type !== halfType) return inFpu(emitter, "vfma", [addend, left, right]) ?? callMaths(emitter, "fma", operands);
  const exact = operands.map((operand) => changePrecision(emitter, operand, doubleType));
  return changePrecision(emitter, fusedMultiplyAdd(emitter, exact, doubleType), type);
}

/** Either is right; like LLVM, fuse only on the cores where that is no slower, which are those with double precision. */
const multiplyAdd: LaneIntrinsic = (emitter, [left, right, addend]) => {
  const fused = inFpu(emitter, "vfma", [addend, left, right], Feature.doubleFloat);
  if (fused !== null) return fused;
  // clang writes a subtraction as the negation of an operand.
  const [factor, subtrahend] = [left, addend].map(negationOf);
  const product = floatArithmetic(emitter, "fmul", factor ?? left, right);
  if (factor !== null) return floatArithmetic(emitter, "fsub", addend, product);
  return floatArithmetic(emitter, subtrahend === null ? "fadd" : "fsub", product, subtrahend ?? addend);
};

/** frexp and modf, which give their second result through a pointer. */
function splitting(name: "frexp" | "modf"): LaneIntrinsic {
  return (emitter, [source], type) => {
    const value = atLeastSingle(emitter, source);
    const secondType = name === "frexp" ? i32 : value.type;
    const slot = temporary(emitter, secondType);
    const operands = [value, fromWord(slot.address)];
    const [result] = callRuntime(emitter, value.type === floatType ? `${name}f` : name, value.type, operands, "frame");
    const second = loadScalar(emitter, slot, secondType);
    return [changePrecision(emitter, result, type), name === "frexp" ? second : changePrecision(emitter, second, type)];
  };
}

function roundingToInteger(name: string): LaneIntrinsic {
  return (emitter, operands, type) => {
    const result =
      type.bits > 32 ? callMaths(emitter, `ll${name}`, operands, i64) : callMaths(emitter, `l${name}`, operands, i32);
    return resize(emitter, result, type, Upper.sign);
  };
}

const integerPower: LaneIntrinsic = (emitter, [source, exponent], type) => {
  const value = atLeastSingle(emitter, source);
  const operands = [value, fromWord(toWord(emitter, exponent, Upper.sign))];
  return changePrecision(
    emitter,
    callRuntime(emitter, value.type === floatType ? "__powisf2" : "__powidf2", value.type, operands)[0],
    type,
  );
};

const canonical: LaneIntrinsic = (emitter, [value], type) => {
  const { bias, fractionBits } = formatOf(type);
  return floatArithmetic(emitter, "fmul", value, constantScalar(type, BigInt(bias) << BigInt(fractionBits)));
};

const libraryOnly = "sin cos tan asin acos atan atan2 sinh cosh tanh pow exp exp2 exp10 log log2 log10";

// biome-ignore format: a table
export const laneIntrinsics: ReadonlyMap<string, LaneIntrinsic> = new Map<string, LaneIntrinsic>([
  ["smax", extremeBy("sgt")], ["smin", extremeBy("slt")], ["umax", extremeBy("ugt")], ["umin", extremeBy("ult")],
  ["abs", (emitter, [value]) => absolute(emitter, value)],
  ["scmp", threeWay(true)], ["ucmp", threeWay(false)],
  ["fshl", funnel(true)], ["fshr", funnel(false)],
  ["ctlz", (emitter, [value, zeroIsPoison]) => countLeadingZeros(emitter, value, zeroIsPoison.top === zeroWord)],
  ["cttz", (emitter, [value, zeroIsPoison]) => countTrailingZeros(emitter, value, zeroIsPoison.top === zeroWord)],
  ["ctpop", (emitter, [value]) => countOnes(emitter, value)],
  ["bswap", (emitter, [value]) => swapBytes(emitter, value)],
  ["bitreverse", (emitter, [value]) => reverseBits(emitter, value)],
  ["uadd.with.overflow", checked("add", false)], ["sadd.with.overflow", checked("add", true)],
  ["usub.with.overflow", checked("sub", false)], ["ssub.with.overflow", checked("sub", true)],
  ["umul.with.overflow", checked("mul", false)], ["smul.with.overflow", checked("mul", true)],
  ["uadd.sat", (emitter, [left, right]) => saturating(emitter, "add", false, left, right)],
  ["sadd.sat", (emitter, [left, right]) => saturating(emitter, "add", true, left, right)],
  ["usub.sat", (emitter, [left, right]) => saturating(emitter, "sub", false, left, right)],
  ["ssub.sat", (emitter, [left, right]) => saturating(emitter, "sub", true, left, right)],
  ["ushl.sat", (emitter, [value, amount]) => saturatingShift(emitter, false, value, amount)],
  ["sshl.sat", (emitter, [value, amount]) => saturatingShift(emitter, true, value, amount)],
  ["ptrmask", (emitter, [address, mask]) => bitwise(emitter, "and", address, resize(emitter, mask, i32, Upper.zeros))],
  ["expect", first], ["expect.with.probability", first], ["ssa.copy", first], ["arithmetic.fence", first],
  ["threadlocal.address", first], ["launder.invariant.group", first], ["strip.invariant.group", first],

  ["fabs", (emitter, [value]) => floatAbsolute(emitter, value)],
  ["copysign", (emitter, [magnitude, sign]) => copySign(emitter, magnitude, sign)],
  ["fmuladd", multiplyAdd], ["fma", fusedMultiplyAdd], ["canonicalize", canonical], ["powi", integerPower],
  ["sqrt", maths("sqrt", "vsqrt", 0)], ["minnum", maths("fmin", "vminnm")], ["maxnum", maths("fmax", "vmaxnm")],
  ["floor", maths("floor", "vrintm")], ["ceil", maths("ceil", "vrintp")], ["trunc", maths("trunc", "vrintz")],
  ["round", maths("round", "vrinta")], ["rint", maths("rint", "vrintx")], ["nearbyint", maths("nearbyint", "vrintr")],
  // newlib has no roundeven, and these intrinsics assume the default rounding mode.
  ["roundeven", maths("nearbyint", "vrintn")],
  ["minimum", (emitter, [left, right]) => orderedExtreme(emitter, true, false, left, right)],
  ["maximum", (emitter, [left, right]) => orderedExtreme(emitter, false, false, left, right)],
  ["minimumnum", (emitter, [left, right]) => orderedExtreme(emitter, true, true, left, right)],
  ["maximumnum", (emitter, [left, right]) => orderedExtreme(emitter, false, true, left, right)],
  ["lround", roundingToInteger("round")], ["llround", roundingToInteger("round")],
  ["lrint", roundingToInteger("rint")], ["llrint", roundingToInteger("rint")],
  ["ldexp", (emitter, [value, exponent]) => callMaths(emitter, "ldexp", [value, fromWord(toWord(emitter, exponent, Upper.sign))])],
  ["frexp", splitting("frexp")], ["modf", splitting("modf")],
  ["sincos", (emitter, operands) => [callMaths(emitter, "sin", operands), callMaths(emitter, "cos", operands)]],
  ["fptosi.sat", (emitter, [value], type) => floatToIntegerSaturating(emitter, true, value, type)],
  ["fptoui.sat", (emitter, [value], type) => floatToIntegerSaturating(emitter, false, value, type)],
  ["is.fpclass", (emitter, [value, classes]) => fromCondition(isInClasses(emitter, value, Number(constantOf(classes))))],
  ["convert.to.fp16", (emitter, [value]) => retyped(emitter, changePrecision(emitter, value, halfType), i16)],
  ["convert.from.fp16", (emitter, [value], type) => changePrecision(emitter, retyped(emitter, value, halfType), type)],
  ...libraryOnly.split(" ").map((name): [string, LaneIntrinsic] => [name, maths(name)]),
]);
