/**
 * An integer, pointer or float of the source, held in legal values. It stays in the form in which it was made, and is
 * converted only for an operation that needs another: an i8 sum that is only stored is never extended, and a float
 * that is only copied never enters the FPU.
 */
import { falseConstant, floatConstant, trueConstant, undefinedConstant, wordConstant } from "../ir/constants.js";
import type { Value } from "../ir/instruction.js";
import { doubleType, type FloatType, floatType, i1, i32, type Type } from "../ir/types.js";
import { Feature } from "../target/target.js";
import { type Emitter, isOperation, zeroWord } from "./emitter.js";

/** What the top word holds above the type's bits; a set, since a value that is not negative has both. */
export const Upper = { garbage: 0, zeros: 1, sign: 2, both: 3 } as const;

export class Scalar {
  /** A set of `Upper` bits. A type that fills its words has both, and an i1 part counts as zeros. */
  readonly upper: number;

  constructor(
    readonly type: Type,
    /** Words, the lowest first; or one i1; or one float or double in the FPU. */
    readonly parts: readonly Value[],
    upper: number = Upper.garbage,
  ) {
    this.upper = type.bits % 32 === 0 ? Upper.both : upper;
  }

  get top(): Value {
    return this.parts[this.parts.length - 1];
  }

  get isInFpu(): boolean {
    return this.parts[0].type.kind === "float";
  }

  /** Whether that extension costs no instruction. */
  isExtended(upper: number): boolean {
    return (this.upper & upper) === upper || this.top.kind === "integer";
  }
}

export const undefinedWord = undefinedConstant(i32);

export function wordCount(type: Type): number {
  return (type.bits + 31) >> 5;
}

/** How many bits of the top word lie above the type. */
export function spareBits(type: Type): number {
  return -type.bits & 31;
}

export function fromWord(word: Value): Scalar {
  return new Scalar(i32, [word]);
}

export function fromCondition(condition: Value): Scalar {
  return new Scalar(i1, [condition], Upper.zeros);
}

/** An integer, or a float's encoding; wrapped to the type's width. */
export function constantScalar(type: Type, value: bigint | number): Scalar {
  if (value === 0 && type.bits <= 32) return new Scalar(type, [zeroWord], Upper.both);
  const bits = BigInt.asUintN(type.bits, BigInt(value));
  const parts: Value[] = [];
  for (let shift = 0; shift < type.bits; shift += 32) {
    parts.push(wordConstant(Number(BigInt.asIntN(32, bits >> BigInt(shift)))));
  }
  return new Scalar(type, parts, bits >> BigInt(type.bits - 1) === 0n ? Upper.both : Upper.zeros);
}

/** The zero-extended value, or null if it is not constant. */
export function constantOf({ type, parts }: Scalar): bigint | null {
  let value = 0n;
  for (let position = parts.length - 1; position >= 0; position--) {
    const part = parts[position];
    if (part.kind !== "integer") return null;
    value = (value << 32n) | part.value;
  }
  return BigInt.asUintN(type.bits, value);
}

function extendWord(emitter: Emitter, word: Value, spare: number, upper: number): Value {
  if (word.kind === "undef") return zeroWord;
  if (upper === Upper.zeros) return emitter.word("and", word, -1 >>> spare);
  return emitter.word("ashr", emitter.word("shl", word, spare), spare);
}

function leaveFpu(emitter: Emitter, value: Value): readonly Value[] {
  if (value.kind === "float") return constantScalar(value.type, value.bits).parts;
  if (isOperation(value, "bitcast") || isOperation(value, "packdouble")) return value.operands.slice();
  return value.type === floatType ? [emitter.emit("bitcast", i32, [value])] : emitter.pair("unpackdouble", [value]);
}

/** The value as words, the top one extended as asked. */
export function wordsOf(emitter: Emitter, value: Scalar, upper: number = Upper.garbage): readonly Value[] {
  const { parts } = value;
  const first = parts[0];
  if (first.type === i32) {
    if ((value.upper & upper) === upper) return parts;
    return parts.with(-1, extendWord(emitter, value.top, spareBits(value.type), upper));
  }
  if (first.type !== i1) return leaveFpu(emitter, first);
  if (first.kind === "integer") return [wordConstant(upper === Upper.sign ? -first.word : first.word)];
  return [emitter.emit(upper === Upper.sign ? "sext" : "zext", i32, [first])];
}

/** The lowest word; `upper` matters only if it is also the top one. */
export function wordOf(emitter: Emitter, value: Scalar, upper: number = Upper.garbage): Value {
  return value.parts.length > 1 ? value.parts[0] : wordsOf(emitter, value, upper)[0];
}

/** The same value in words, extended as asked. */
export function extended(emitter: Emitter, value: Scalar, upper: number): Scalar {
  const parts = wordsOf(emitter, value, upper);
  return parts === value.parts ? value : new Scalar(value.type, parts, upper === Upper.garbage ? value.upper : upper);
}

/** An i1 of the source as a legal i1. */
export function conditionOf(emitter: Emitter, value: Scalar): Value {
  const part = value.parts[0];
  if (part.type === i1) return part;
  if (part.kind === "undef") return falseConstant;
  if (part.kind === "integer") return part.word & 1 ? trueConstant : falseConstant;
  return emitter.test("ne", value.upper === Upper.garbage ? emitter.word("and", part, 1) : part, 0);
}

/** Whether the FPU computes in that type. */
export function fitsFpu(emitter: Emitter, type: Type): type is FloatType {
  return type === floatType
    ? emitter.has(Feature.singleFloat)
    : type === doubleType && emitter.has(Feature.doubleFloat);
}

/** One word as a float, or two as a double. */
export function enterFpu(emitter: Emitter, words: readonly Value[]): Value {
  const type = words.length === 1 ? floatType : doubleType;
  const [low, high = zeroWord] = words;
  if (low.kind === "undef" && words.at(-1) === low) return undefinedConstant(type);
  if (low.kind === "integer" && high.kind === "integer") return floatConstant(type, low.value | (high.value << 32n));
  if (type === doubleType) return emitter.emit("packdouble", type, [low, high]);
  return isOperation(low, "bitcast") ? low.operands[0] : emitter.emit("bitcast", type, [low]);
}

export function fpuValueOf(emitter: Emitter, value: Scalar): Value {
  return value.isInFpu ? value.parts[0] : enterFpu(emitter, value.parts);
}

/** The same bits as another type of the same width. */
export function retyped(emitter: Emitter, value: Scalar, type: Type): Scalar {
  return type === value.type ? value : new Scalar(type, wordsOf(emitter, value), value.upper);
}

/** The extension that costs least to give both values, for operations that any common one serves. */
export function cheapestUpper(left: Scalar, right: Scalar): number {
  const cost = (upper: number): number => Number(!left.isExtended(upper)) + Number(!right.isExtended(upper));
  return cost(Upper.sign) < cost(Upper.zeros) ? Upper.sign : Upper.zeros;
}

export function selectScalar(emitter: Emitter, condition: Value, whenTrue: Scalar, whenFalse: Scalar): Scalar {
  const { type } = whenTrue;
  if (type === i1) {
    const chosen = emitter.choose(condition, conditionOf(emitter, whenTrue), conditionOf(emitter, whenFalse));
    return fromCondition(chosen);
  }
  if (whenTrue.isInFpu || whenFalse.isInFpu) {
    return new Scalar(type, [emitter.choose(condition, fpuValueOf(emitter, whenTrue), fpuValueOf(emitter, whenFalse))]);
  }
  let upper = whenTrue.upper & whenFalse.upper;
  if (upper === Upper.garbage && whenTrue.isExtended(Upper.sign) && whenFalse.isExtended(Upper.sign))
    upper = Upper.sign;
  const first = wordsOf(emitter, whenTrue, upper);
  const second = wordsOf(emitter, whenFalse, upper);
  const parts = first.map((word, position) => emitter.choose(condition, word, second[position]));
  return new Scalar(type, parts, upper);
}
