/** The operations that compute one scalar from others: instructions, lanes of vector instructions and constant expressions. */
import type { FloatPredicate, IntegerPredicate, Opcode, Predicate } from "../ir/instruction.js";
import { i1, type Type } from "../ir/types.js";
import { divide } from "./divide.js";
import type { Emitter } from "./emitter.js";
import { floatToInteger, integerToFloat } from "./float-conversions.js";
import { changePrecision, floatArithmetic, floatCompare, floatNegate } from "./floats.js";
import { addOrSubtract, bitwise, compare, resize, toWord } from "./integers.js";
import { elementAddress } from "./memory.js";
import { multiply } from "./multiply.js";
import {
  conditionOf,
  constantOf,
  constantScalar,
  fromCondition,
  retyped,
  Scalar,
  selectScalar,
  Upper,
} from "./scalar.js";
import { shift } from "./shifts.js";

export interface Operation {
  readonly op: Opcode;
  readonly flags: number;
  readonly predicate: Predicate | null;
  readonly accessType: Type;
}

/** What is known of a value's upper bits may rest on promises, which a frozen value need not have kept. */
function freeze(value: Scalar): Scalar {
  if (value.parts.some(({ kind }) => kind === "undef")) {
    const zero = constantScalar(value.type, 0);
    return new Scalar(
      value.type,
      value.isInFpu ? zero.parts : value.parts.map((part) => (part.kind === "undef" ? zero.top : part)),
    );
  }
  return value.top.type.bits === 1 ? value : new Scalar(value.type, value.parts);
}

/** `a && b` or `a || b`, on booleans that are in registers already; null for any other select. */
function logicOnWords(emitter: Emitter, [condition, whenTrue, whenFalse]: readonly Scalar[]): Scalar | null {
  if (whenTrue.type !== i1 || condition.top.type === i1) return null;
  const op = constantOf(whenFalse) === 0n ? "and" : constantOf(whenTrue) === 1n ? "or" : null;
  const other = op === "and" ? whenTrue : whenFalse;
  // The operand that is not chosen may be poison.
  return op === null || other.top.type === i1 ? null : bitwise(emitter, op, condition, freeze(other));
}

export function compute(emitter: Emitter, operation: Operation, type: Type, operands: readonly Scalar[]): Scalar {
  const { op, flags } = operation;
  const left = operands[0];
  const right = operands[operands.length - 1];
  switch (op) {
    case "getelementptr":
      return new Scalar(type, [elementAddress(emitter, operation.accessType, operands)]);
    case "icmp":
      return fromCondition(compare(emitter, operation.predicate as IntegerPredicate, left, right));
    case "add":
    case "sub":
      return addOrSubtract(emitter, op, left, right, flags);
    case "and":
    case "or":
    case "xor":
      return bitwise(emitter, op, left, right, flags);
    case "shl":
    case "lshr":
    case "ashr":
      return shift(emitter, op, left, toWord(emitter, right, Upper.zeros), flags);
    case "trunc":
    case "zext":
    case "ptrtoint":
    case "inttoptr":
      return resize(emitter, left, type, Upper.zeros, flags);
    case "sext":
      return resize(emitter, left, type, Upper.sign);
    case "select":
      return logicOnWords(emitter, operands) ?? selectScalar(emitter, conditionOf(emitter, left), operands[1], right);
    case "mul":
      return multiply(emitter, left, right, flags);
    case "udiv":
    case "sdiv":
      return divide(emitter, op === "sdiv", left, right, false, flags).quotient();
    case "urem":
    case "srem":
      return divide(emitter, op === "srem", left, right, true).remainder();
    case "bitcast":
      return retyped(emitter, left, type);
    case "freeze":
      return freeze(left);
    case "fadd":
    case "fsub":
    case "fmul":
    case "fdiv":
    case "frem":
      return floatArithmetic(emitter, op, left, right, flags);
    case "fneg":
      return floatNegate(emitter, left);
    case "fcmp":
      return fromCondition(floatCompare(emitter, operation.predicate as FloatPredicate, left, right, flags));
    case "fpext":
    case "fptrunc":
      return changePrecision(emitter, left, type);
    case "sitofp":
    case "uitofp":
      return integerToFloat(emitter, op === "sitofp", left, type);
    case "fptosi":
    case "fptoui":
      return floatToInteger(emitter, op === "fptosi", left, type);
    default:
      return emitter.refuse(`'${op}'`);
  }
}
