/** Builds constant expressions, folded to integers and `address` constants wherever a linker could not tell. */
import { addressConstant, type Constant, integerConstant, wordConstant, zeroConstant } from "./constants.js";
import type { Opcode, Predicate } from "./instruction.js";
import type { GlobalValue } from "./module.js";
import { i32, pointerType, type Type } from "./types.js";

/** `global + offsetBytes`, or just a number. */
interface Sum {
  readonly global: GlobalValue | null;
  readonly offsetBytes: number;
}

function asSum(constant: Constant): Sum | null {
  switch (constant.kind) {
    case "function":
    case "variable":
    case "alias":
      return { global: constant, offsetBytes: 0 };
    case "address":
      return constant;
    case "integer":
      return { global: null, offsetBytes: constant.word };
    case "zero":
      return constant.type === pointerType ? { global: null, offsetBytes: 0 } : null;
    case "expression":
      return constant.op === "inttoptr" && constant.operands[0].kind === "integer" ? asSum(constant.operands[0]) : null;
    default:
      return null;
  }
}

function sumConstant(type: Type, global: GlobalValue | null, offsetBytes: number): Constant {
  if (global !== null) return addressConstant(global, offsetBytes, type);
  if (type !== pointerType) return integerConstant(type, offsetBytes >>> 0);
  if ((offsetBytes | 0) === 0) return zeroConstant(type);
  return { kind: "expression", type, op: "inttoptr", predicate: null, operands: [wordConstant(offsetBytes)] };
}

function fold(op: Opcode, type: Type, [first, second]: readonly Constant[]): Constant | null {
  if (op === "bitcast" && first.type === type) return first;
  const left = asSum(first);
  if (left === null) return null;
  if (op === "inttoptr" || op === "ptrtoint") {
    return left.global === null || type.bits === 32 ? sumConstant(type, left.global, left.offsetBytes) : null;
  }
  const right = second === undefined || (type !== i32 && type !== pointerType) ? null : asSum(second);
  if (right === null) return null;
  if ((op === "add" || op === "getelementptr") && (left.global === null || right.global === null)) {
    return sumConstant(type, left.global ?? right.global, left.offsetBytes + right.offsetBytes);
  }
  if (op === "sub" && (right.global === null || right.global === left.global)) {
    return sumConstant(type, right.global === null ? left.global : null, left.offsetBytes - right.offsetBytes);
  }
  return null;
}

/** The operands must suit the operation. A getelementptr has one i32 index, in bytes. */
export function constantExpression(
  op: Opcode,
  type: Type,
  operands: readonly Constant[],
  predicate: Predicate | null = null,
): Constant {
  return fold(op, type, operands) ?? { kind: "expression", type, op, predicate, operands };
}
