/** Float arithmetic and comparison: in the FPU where it has the type, else by the run-time ABI. Half computes in float. */
import { falseConstant, trueConstant, wordConstant } from "../ir/constants.js";
import { Flag, type FloatPredicate, type IntegerPredicate, type Value } from "../ir/instruction.js";
import { swapPredicate } from "../ir/predicates.js";
import { doubleType, floatType, halfType, i1, i16, i32, i64, integerType, type Type } from "../ir/types.js";
import { Feature } from "../target/target.js";
import { type Emitter, isOperation, type LogicOpcode } from "./emitter.js";
import { bitwise, compare, compareWith, isNegative } from "./integers.js";
import { callRuntime, prefersSwapped } from "./runtime.js";
import {
  conditionOf,
  constantOf,
  constantScalar,
  enterFpu,
  fitsFpu,
  fpuValueOf,
  retyped,
  Scalar,
  selectScalar,
  wordsOf,
} from "./scalar.js";

export type FloatOpcode = "fadd" | "fsub" | "fmul" | "fdiv" | "frem";

/** IEEE 754's fields. */
export interface Format {
  readonly fractionBits: number;
  readonly bias: number;
  readonly signBit: bigint;
  readonly infinity: bigint;
}

export function formatOf({ bits }: Type): Format {
  const fractionBits = bits === 16 ? 10 : bits === 32 ? 23 : 52;
  const signBit = 1n << BigInt(bits - 1);
  return {
    fractionBits,
    bias: 2 ** (bits - fractionBits - 2) - 1,
    signBit,
    infinity: signBit - (1n << BigInt(fractionBits)),
  };
}

export function encodingOf(emitter: Emitter, value: Scalar): Scalar {
  return retyped(emitter, value, integerType(value.type.bits));
}

/** The run-time ABI's letter for the type. */
export function helperLetter(type: Type): string {
  return type === doubleType ? "d" : "f";
}

/** fpext or fptrunc. */
export function changePrecision(emitter: Emitter, value: Scalar, type: Type): Scalar {
  const from = value.type;
  if (from === type) return value;
  if (from === halfType && emitter.has(Feature.singleFloat)) {
    const single = emitter.machine("vcvtb.f32.f16", floatType, [enterFpu(emitter, value.parts)]);
    return changePrecision(emitter, new Scalar(floatType, [single]), type);
  }
  if (type === halfType && from === floatType && emitter.has(Feature.singleFloat)) {
    // It writes half of a register, so it also reads that register.
    const single = fpuValueOf(emitter, value);
    return new Scalar(type, [
      emitter.emit("bitcast", i32, [emitter.machine("vcvtb.f16.f32", floatType, [single, single])]),
    ]);
  }
  // libgcc's half conversions take and give encodings, so they use core registers under every float ABI.
  if (from === halfType) {
    const [single] = callRuntime(emitter, "__gnu_h2f_ieee", i32, [retyped(emitter, value, i16)]);
    return changePrecision(emitter, retyped(emitter, single, floatType), type);
  }
  if (type === halfType) {
    const encoding = retyped(emitter, value, from === doubleType ? i64 : i32);
    return retyped(emitter, callRuntime(emitter, `__gnu_${helperLetter(from)}2h_ieee`, i16, [encoding])[0], type);
  }
  if (!emitter.has(Feature.doubleFloat)) {
    return callRuntime(emitter, `__aeabi_${helperLetter(from)}2${helperLetter(type)}`, type, [value])[0];
  }
  return new Scalar(type, [
    emitter.emit(type === doubleType ? "fpext" : "fptrunc", type, [fpuValueOf(emitter, value)]),
  ]);
}

export function atLeastSingle(emitter: Emitter, value: Scalar): Scalar {
  return value.type === halfType ? changePrecision(emitter, value, floatType) : value;
}

/** Calls the C library's function for the first operand's type. */
export function callMaths(emitter: Emitter, name: string, operands: readonly Scalar[], result?: Type): Scalar {
  const values = operands.map((operand) => atLeastSingle(emitter, operand));
  const { type } = values[0];
  const [value] = callRuntime(emitter, type === floatType ? `${name}f` : name, result ?? type, values);
  return result === undefined ? changePrecision(emitter, value, operands[0].type) : value;
}

/** An FPU instruction on operands of one type, or null if this FPU lacks it. */
export function inFpu(emitter: Emitter, mnemonic: string, operands: readonly Scalar[], features = 0): Scalar | null {
  const { type } = operands[0];
  if (!fitsFpu(emitter, type) || !emitter.has(features)) return null;
  const values = operands.map((operand) => fpuValueOf(emitter, operand));
  return new Scalar(type, [emitter.machine(`${mnemonic}.f${type.bits}`, type, values)]);
}

export function floatArithmetic(emitter: Emitter, op: FloatOpcode, left: Scalar, right: Scalar, flags = 0): Scalar {
  const { type } = left;
  if (op === "frem") return callMaths(emitter, "fmod", [left, right]);
  if (type === halfType) {
    const result = floatArithmetic(emitter, op, atLeastSingle(emitter, left), atLeastSingle(emitter, right), flags);
    return changePrecision(emitter, result, type);
  }
  if (fitsFpu(emitter, type)) {
    const result = emitter.binary(op, fpuValueOf(emitter, left), fpuValueOf(emitter, right));
    result.flags = flags;
    return new Scalar(type, [result]);
  }
  // Copying an operand is smaller than building the constant.
  if (op === "fmul" && constantOf(right) === formatOf(type).signBit >> 1n)
    return floatArithmetic(emitter, "fadd", left, left);
  const swaps = op !== "fdiv" && prefersSwapped(left, right);
  const name = `__aeabi_${helperLetter(type)}${swaps && op === "fsub" ? "rsub" : op.slice(1)}`;
  return callRuntime(emitter, name, type, swaps ? [right, left] : [left, right])[0];
}

function withSignBit(emitter: Emitter, op: LogicOpcode, value: Scalar): Scalar {
  const { signBit } = formatOf(value.type);
  return bitwise(emitter, op, value, constantScalar(value.type, op === "and" ? signBit - 1n : signBit));
}

export function floatNegate(emitter: Emitter, value: Scalar): Scalar {
  if (!value.isInFpu) return withSignBit(emitter, "xor", value);
  return new Scalar(value.type, [emitter.emit("fneg", value.type, [value.top])]);
}

/** The value that `floatNegate` made this one from, or null. */
export function negationOf({ type, parts, top }: Scalar): Scalar | null {
  if (top.kind !== "instruction") return null;
  const isFlipped = top.op === "fneg" || (top.op === "xor" && top.operands[1] === wordConstant(1 << (type.bits - 1)));
  return isFlipped ? new Scalar(type, parts.with(-1, top.operands[0])) : null;
}

export function floatAbsolute(emitter: Emitter, value: Scalar): Scalar {
  return (value.isInFpu ? inFpu(emitter, "vabs", [value]) : null) ?? withSignBit(emitter, "and", value);
}

export function copySign(emitter: Emitter, magnitude: Scalar, sign: Scalar): Scalar {
  const signBit = constantScalar(sign.type, formatOf(sign.type).signBit);
  return bitwise(emitter, "or", withSignBit(emitter, "and", magnitude), bitwise(emitter, "and", sign, signBit));
}

/** Equality with a number needs only the encodings, which saves the call. */
function compareEncodings(emitter: Emitter, predicate: "eq" | "ne", value: Scalar, constant: bigint): Value | null {
  const { signBit, infinity } = formatOf(value.type);
  const magnitude = constant & (signBit - 1n);
  if (magnitude > infinity) return null;
  const encoding = encodingOf(emitter, value);
  if (magnitude !== 0n) return compareWith(emitter, predicate, encoding, constant);
  const words = wordsOf(emitter, encoding);
  const unsigned = words.with(-1, emitter.word("shl", words[words.length - 1], 1));
  return compareWith(emitter, predicate, new Scalar(encoding.type, unsigned), 0);
}

/** Encodings without a sign are in the order of their numbers, with the NaNs last. */
// biome-ignore format: a table
const magnitudeTests: Readonly<Partial<Record<FloatPredicate, IntegerPredicate>>> = {
  olt: "ult", ole: "ule", ugt: "ugt", uge: "uge",
};

/** `fabs(x) < limit` and its kin, and `isfinite`, as integer comparisons; null for anything else. */
function compareMagnitudes(
  emitter: Emitter,
  predicate: FloatPredicate,
  { type, parts, top }: Scalar,
  right: Scalar,
): Value | null {
  const limit = constantOf(right);
  const { infinity } = formatOf(type);
  if (limit === null || limit > infinity || !isOperation(top, "and") || top.operands[1] !== wordConstant(0x7fffffff))
    return null;
  const finite = limit === infinity && (predicate === "one" || predicate === "ueq");
  const test = finite ? (predicate === "one" ? "ult" : "uge") : magnitudeTests[predicate];
  return test === undefined ? null : compareWith(emitter, test, new Scalar(integerType(type.bits), parts), limit);
}

/** Each predicate is a helper's answer, or the opposite of one. */
// biome-ignore format: a table
const helperTests: Readonly<Partial<Record<FloatPredicate, readonly [name: string, inverted: boolean]>>> = {
  oeq: ["eq", false], olt: ["lt", false], ole: ["le", false], ogt: ["gt", false], oge: ["ge", false], uno: ["un", false],
  une: ["eq", true], uge: ["lt", true], ugt: ["le", true], ule: ["gt", true], ult: ["ge", true], ord: ["un", true],
};

export function floatCompare(
  emitter: Emitter,
  predicate: FloatPredicate,
  first: Scalar,
  second: Scalar,
  flags = 0,
): Value {
  if (predicate === "true" || predicate === "false") return predicate === "true" ? trueConstant : falseConstant;
  const left = atLeastSingle(emitter, first);
  const right = atLeastSingle(emitter, second);
  const test = (other: FloatPredicate): Value => floatCompare(emitter, other, left, right);
  const asIntegers = compareMagnitudes(emitter, predicate, left, right);
  if (asIntegers !== null) return asIntegers;
  const found = helperTests[predicate];
  if (found === undefined) {
    const isOne = predicate === "one";
    if (flags & Flag.nnan) return test(isOne ? "une" : "oeq");
    return emitter.logic(isOne ? "and" : "or", test(isOne ? "une" : "oeq"), test(isOne ? "ord" : "uno"));
  }
  if (fitsFpu(emitter, left.type))
    return emitter.compare(predicate, fpuValueOf(emitter, left), fpuValueOf(emitter, right));
  if (prefersSwapped(left, right)) return floatCompare(emitter, swapPredicate(predicate), right, left);
  const [name, inverted] = found;
  const constant = name === "eq" ? constantOf(right) : null;
  const direct = constant === null ? null : compareEncodings(emitter, inverted ? "ne" : "eq", left, constant);
  if (direct !== null) return direct;
  const [answer] = callRuntime(emitter, `__aeabi_${helperLetter(left.type)}cmp${name}`, i1, [left, right]);
  return inverted ? emitter.test("eq", answer.top, 0) : conditionOf(emitter, answer);
}

/** minimum and maximum, which order the zeros and pass a NaN on; or, ignoring a NaN, minimumnum and maximumnum. */
export function orderedExtreme(
  emitter: Emitter,
  isMinimum: boolean,
  ignoresNan: boolean,
  left: Scalar,
  right: Scalar,
): Scalar {
  const test = (predicate: FloatPredicate, first: Scalar, second: Scalar): Value =>
    floatCompare(emitter, predicate, first, second);
  const strict = selectScalar(emitter, test(isMinimum ? "olt" : "ogt", left, right), left, right);
  const merged = bitwise(emitter, isMinimum ? "or" : "and", left, right);
  const ordered = selectScalar(emitter, test("oeq", left, right), merged, strict);
  // Where either is a NaN, `ordered` is the right operand.
  const decisive = ignoresNan ? right : left;
  return selectScalar(emitter, test("uno", decisive, decisive), left, ordered);
}

/** llvm.is.fpclass. Its bits are the two kinds of NaN, then the classes from minus to plus infinity. */
export function isInClasses(emitter: Emitter, value: Scalar, classes: number): Value {
  const { infinity, fractionBits } = formatOf(value.type);
  const encoding = encodingOf(emitter, value);
  const magnitude = encodingOf(emitter, withSignBit(emitter, "and", value));
  // The least magnitude of zero, subnormal, normal, infinite, signalling and quiet values.
  const starts = [
    0n,
    1n,
    1n << BigInt(fractionBits),
    infinity,
    infinity + 1n,
    infinity | (1n << BigInt(fractionBits - 1)),
  ];
  const forSign = (bitOfKind: readonly number[]): Value => {
    // The answer flips at each boundary between a wanted and an unwanted kind.
    let answer: Value = (classes >> bitOfKind[0]) & 1 ? trueConstant : falseConstant;
    for (let kind = 1; kind < starts.length; kind++) {
      if ((((classes >> bitOfKind[kind]) ^ (classes >> bitOfKind[kind - 1])) & 1) === 0) continue;
      answer = emitter.logic(
        "xor",
        answer,
        compare(emitter, "uge", magnitude, constantScalar(magnitude.type, starts[kind])),
      );
    }
    return answer;
  };
  const positive = forSign([6, 7, 8, 9, 0, 1]);
  const isSymmetric = [2, 3, 4, 5].every((bit) => ((classes >> bit) & 1) === ((classes >> (11 - bit)) & 1));
  return isSymmetric ? positive : emitter.choose(isNegative(emitter, encoding), forSign([5, 4, 3, 2, 0, 1]), positive);
}
