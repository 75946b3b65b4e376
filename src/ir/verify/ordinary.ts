/** The type rules of ordinary IR. Each function gives the reason why an instruction is wrong, or null. */
import type { Instruction, Value } from "../instruction.js";
import { MAX_VALUE_PARTS } from "../limits.js";
import { i1, i32, pointerType, type Type, voidType } from "../types.js";
import {
  comparisonType,
  describeType,
  indexingFault,
  isCast,
  isSized,
  isValidCast,
  laneCount,
  laneType,
  memberType,
} from "../typing.js";
import { intrinsicFault } from "./intrinsics.js";

export type Fault = string | null;

export function mismatch({ op, type, operands }: Instruction, needs: string): string {
  const found = operands.map((operand) => describeType(operand.type)).join(", ");
  return `${op} needs ${needs}, but has (${found})${type === voidType ? "" : ` giving ${describeType(type)}`}`;
}

const partCounts = new Map<Type, number>();

function partCount(type: Type): number {
  // Wide integers count by their size, since each of their words takes code.
  if (type.kind !== "array" && type.kind !== "struct")
    return Math.max(laneCount(type), Math.ceil(type.sizeBytes / 8), 1);
  let count = partCounts.get(type);
  if (count === undefined) {
    if (type.kind === "struct") count = type.fields.reduce((sum, field) => sum + partCount(field), 1);
    else count = 1 + type.length * Math.min(partCount(type.element), MAX_VALUE_PARTS + 1);
    partCounts.set(type, count);
  }
  return count;
}

export function valueTypeFault(type: Type): Fault {
  if (type.bits > 0 && type.kind !== "vector") return null;
  if (!isSized(type)) return `a value cannot have the type ${describeType(type)}`;
  // The count includes the value itself.
  if (partCount(type) - 1 <= MAX_VALUE_PARTS) return null;
  return `a value may have at most ${MAX_VALUE_PARTS} members; use llvm.memcpy or llvm.memset for larger objects`;
}

function alikeFault(instruction: Instruction, count: number, kind: "integer" | "float"): Fault {
  const { type, operands } = instruction;
  const isRight = operands.length === count && operands[0].type === type && operands[count - 1].type === type;
  return isRight && laneType(type).kind === kind ? null : mismatch(instruction, `${kind} operands of its own type`);
}

function comparisonFault(instruction: Instruction): Fault {
  const { op, type, operands, predicate } = instruction;
  if (predicate === null || operands.length !== 2) return mismatch(instruction, "a predicate and two operands");
  const { kind } = laneType(operands[0].type);
  const suits = op === "fcmp" ? kind === "float" : kind === "integer" || kind === "pointer";
  if (suits && operands[0].type === operands[1].type && type === comparisonType(operands[0].type)) return null;
  return mismatch(instruction, op === "fcmp" ? "two floats of one type" : "two integers or pointers of one type");
}

export function switchFault({ operands, targets }: Instruction): Fault {
  const { type } = operands[0];
  if (type.kind !== "integer" || targets.length !== operands.length)
    return "switch needs an integer and a label per case";
  const cases = operands.slice(1);
  if (cases.some((value) => value.kind !== "integer" || value.type !== type)) {
    return `the cases of this switch must be ${describeType(type)} constants`;
  }
  return new Set(cases).size === cases.length ? null : "this switch has the same case twice";
}

export function branchFault(branch: Instruction): Fault {
  const { operands, targets } = branch;
  const isRight = targets.length === operands.length + 1 && (operands.length === 0 || operands[0].type === i1);
  return isRight ? null : mismatch(branch, "an i1 condition and two labels, or one label");
}

function callFault(call: Instruction): Fault {
  const { detail, operands } = call;
  if (detail?.kind !== "call" || operands[0].type !== pointerType) return "a call needs a prototype and a pointer";
  const { type, parameterAttributes } = detail.prototype;
  const count = operands.length - 1;
  let fits =
    call.type === type.result && (type.variadic ? count >= type.parameters.length : count === type.parameters.length);
  for (let index = 0; fits && index < type.parameters.length; index++)
    fits = operands[index + 1].type === type.parameters[index];
  if (!fits) return `the arguments of this call do not fit its type, ${describeType(type)}`;
  if (parameterAttributes.length !== count) return "a call needs one attribute list per argument";
  const callee = operands[0];
  if (callee.kind === "function" && callee.name.startsWith("llvm.")) return intrinsicFault(callee, call, type);
  return operands.some((value) => value.kind === "metadata") ? "only an intrinsic can take metadata" : null;
}

function atomicFault(access: Instruction): Fault {
  const { op, detail, accessType } = access;
  if (detail?.kind !== "atomic") return op === "load" || op === "store" ? null : `${op} needs an ordering`;
  const { ordering, operation } = detail;
  const isWeak = ordering === "unordered" || (op === "fence" && ordering === "monotonic");
  const isAllowed =
    op === "load" || op === "store"
      ? ordering !== "acq_rel" && ordering !== (op === "load" ? "release" : "acquire")
      : !isWeak;
  if (!isAllowed) return `${op} cannot be '${ordering}'`;
  if (op === "fence") return null;
  const { bits, kind } = accessType;
  if (bits < 8 || (bits & (bits - 1)) !== 0) return `an atomic access cannot move ${describeType(accessType)}`;
  if (op !== "atomicrmw" || operation === "xchg") return null;
  return kind === (operation.startsWith("f") ? "float" : "integer")
    ? null
    : `atomicrmw ${operation} cannot work on ${describeType(accessType)}`;
}

function accessFault(access: Instruction, operandCount: number, address: Value | undefined, moved: Type): Fault {
  if (access.operands.length !== operandCount || address?.type !== pointerType)
    return mismatch(access, "a pointer as its address");
  if (access.accessType !== moved || access.alignBytes < 1)
    return `this ${access.op} has a wrong access type or alignment`;
  return atomicFault(access);
}

function aggregateFault(instruction: Instruction): Fault {
  const { op, type, operands, detail } = instruction;
  const member = detail?.kind === "indices" ? memberType(operands[0].type, detail.indices) : null;
  const isRight = op === "extractvalue" ? member === type : member === operands[1].type && type === operands[0].type;
  return isRight ? null : mismatch(instruction, "an aggregate with a member of that type at those indices");
}

function vectorFault(instruction: Instruction): Fault {
  const { op, type, operands } = instruction;
  const [vector, second] = operands;
  const last = operands[operands.length - 1];
  const lanes = laneCount(vector.type);
  if (op !== "shufflevector") {
    const lane = op === "extractelement" ? type : second.type;
    const isRight = lanes > 0 && last.type.kind === "integer" && lane === laneType(vector.type);
    return isRight ? null : mismatch(instruction, "a vector, lanes of its type and an integer index");
  }
  const isChoice = (lane: Value): boolean =>
    lane.kind === "integer" ? lane.value < 2 * lanes : ["undef", "poison", "zero"].includes(lane.kind);
  const isMask = laneCount(last.type) > 0 && laneType(last.type) === i32;
  const choices = last.kind === "aggregate" ? last.elements : [last];
  if (lanes > 0 && second.type === vector.type && isMask && choices.every(isChoice)) return null;
  return mismatch(instruction, "two vectors of one type and a constant mask within range");
}

function elementFault({ type, operands, accessType }: Instruction): Fault {
  if (
    type !== pointerType &&
    operands.some((value) => laneCount(value.type) > 0 && laneCount(value.type) !== laneCount(type))
  ) {
    return "the vectors in a getelementptr must have one length";
  }
  return indexingFault(accessType, operands);
}

function operationFault(instruction: Instruction): Fault {
  const { op, type, operands } = instruction;
  // biome-ignore format: a table
  switch (op) {
    case "load": return accessFault(instruction, 1, operands[0], type);
    case "store": return accessFault(instruction, 2, operands[1], operands[0].type);
    case "getelementptr": return elementFault(instruction);
    case "br": return branchFault(instruction);
    case "call": case "callbr": return callFault(instruction);
    case "icmp": case "fcmp": return comparisonFault(instruction);
    case "phi": case "freeze":
      return operands.every((value) => value.type === type) ? null : mismatch(instruction, "operands of its own type");
    case "add": case "sub": case "mul": case "udiv": case "sdiv": case "urem": case "srem":
    case "shl": case "lshr": case "ashr": case "and": case "or": case "xor": return alikeFault(instruction, 2, "integer");
    case "fadd": case "fsub": case "fmul": case "fdiv": case "frem": return alikeFault(instruction, 2, "float");
    case "fneg": return alikeFault(instruction, 1, "float");
    case "select": {
      const isCondition = operands[0].type === i1 || operands[0].type === comparisonType(type);
      const isRight = isCondition && operands[1].type === type && operands[2].type === type;
      return isRight ? null : mismatch(instruction, "an i1 and two values of one type");
    }
    case "ret": {
      const { result } = instruction.block.parent.prototype.type;
      const isRight = operands.length < 2 && (operands.length === 0 ? voidType : operands[0].type) === result;
      return isRight ? null : mismatch(instruction, describeType(result));
    }
    case "switch": return switchFault(instruction);
    case "unreachable": return null;
    case "indirectbr": case "va_arg":
      return operands[0].type === pointerType ? null : mismatch(instruction, "a pointer");
    case "alloca": {
      const isRight = isSized(instruction.accessType) && operands.length === 1 && operands[0].type.kind === "integer";
      return isRight ? null : mismatch(instruction, "a type with a size and an integer count");
    }
    case "fence": return atomicFault(instruction);
    case "atomicrmw": return accessFault(instruction, 2, operands[0], type);
    case "cmpxchg":
      if (operands[1].type === operands[2].type) return accessFault(instruction, 3, operands[0], operands[1].type);
      return mismatch(instruction, "two values of one type");
    case "extractvalue": case "insertvalue": return aggregateFault(instruction);
    case "extractelement": case "insertelement": case "shufflevector": return vectorFault(instruction);
    default:
      if (!isCast(op)) return `${op} exists only in legal IR`;
      if (isValidCast(op, operands[0].type, type)) return null;
      return `${op} cannot turn ${describeType(operands[0].type)} into ${describeType(type)}`;
  }
}

export function ordinaryFault(instruction: Instruction): Fault {
  const { op, type, operands } = instruction;
  const isCall = op === "call" || op === "callbr";
  const hasResult = type !== voidType || op === "load" || op === "phi" || op === "va_arg";
  let fault = hasResult && type !== i32 && type !== pointerType ? valueTypeFault(type) : null;
  for (let position = 0; fault === null && position < operands.length; position++) {
    const { kind } = operands[position];
    if (kind === "instruction" || kind === "integer") continue;
    if (kind === "assembly" && !(isCall && position === 0)) fault = "inline assembly can only be called";
    else if (kind !== "metadata" || !isCall) fault = valueTypeFault(operands[position].type);
  }
  return fault ?? operationFault(instruction);
}
