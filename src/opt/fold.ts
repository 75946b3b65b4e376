/**
 * Constant folding and the identities that need no new instruction, for ordinary and legal IR. Floating-point
 * arithmetic is left alone, and so is whatever would trap.
 *
 *     %a = add 2, 3
 *     %b = and %x, -1        =>       mul %x, 5
 *     mul %b, %a
 */
import {
  addressConstant,
  type Constant,
  falseConstant,
  floatConstant,
  type IntegerConstant,
  integerConstant,
  isRelocatable,
  signedValue,
  trueConstant,
  undefinedConstant,
  wordConstant,
  zeroConstant,
} from "../ir/constants.js";
import { isCommutative } from "../ir/effects.js";
import { type Instruction, type IntegerPredicate, isLocal, type Opcode, type Value } from "../ir/instruction.js";
import { constantOffsetBytes } from "../ir/memory.js";
import type { IrFunction } from "../ir/module.js";
import { holds, isEquality, isSigned } from "../ir/predicates.js";
import { i1, i32, pointerType, type Type } from "../ir/types.js";
import { rotateRight, swapBytes } from "../support/bits.js";
import { eraseIfDead } from "./dead-code.js";

export function booleanConstant(value: boolean): IntegerConstant {
  return value ? trueConstant : falseConstant;
}

export function isUndefined(value: Value): boolean {
  return value.kind === "undef" || value.kind === "poison";
}

function isAllOnes(value: Value): boolean {
  if (value.kind !== "integer") return false;
  return value.type === i32 ? value.word === -1 : signedValue(value) === -1n;
}

function foldIntegers(op: Opcode, left: IntegerConstant, right: IntegerConstant): bigint | null {
  const first = left.value;
  const second = right.value;
  const amount = second < left.type.bits ? second : BigInt(left.type.bits);
  switch (op) {
    case "add":
      return first + second;
    case "sub":
      return first - second;
    case "mul":
      return first * second;
    case "and":
      return first & second;
    case "or":
      return first | second;
    case "xor":
      return first ^ second;
    case "shl":
      return first << amount;
    case "lshr":
      return first >> amount;
    case "ashr":
      return signedValue(left) >> amount;
    case "rotr":
      return BigInt(rotateRight(left.word, right.word & 31));
    default:
      if (second === 0n) return null;
      if (op === "udiv" || op === "urem") return op === "udiv" ? first / second : first % second;
      return op === "sdiv" ? signedValue(left) / signedValue(right) : signedValue(left) % signedValue(right);
  }
}

/** The identities of `value op constant`. */
function foldWithConstant(op: Opcode, value: Value, constant: IntegerConstant): Value | null {
  if (value.kind === "address" && (op === "add" || op === "sub") && isRelocatable(value.global, constant.word)) {
    const addedBytes = op === "add" ? constant.word : -constant.word;
    return addressConstant(value.global, value.offsetBytes + addedBytes, value.type);
  }
  const isDivision = op === "udiv" || op === "sdiv";
  const isRemainder = op === "urem" || op === "srem";
  if (constant.value === 0n) return op === "and" || op === "mul" ? constant : isDivision || isRemainder ? null : value;
  if (op === "and" || op === "or") return isAllOnes(constant) ? (op === "and" ? value : constant) : null;
  if (constant.value !== 1n) return null;
  return op === "mul" || isDivision ? value : isRemainder ? zeroConstant(value.type) : null;
}

function foldBinary(instruction: Instruction): Value | null {
  const { op, type, operands } = instruction;
  if (type.kind !== "integer") return null;
  // Zero is as good a choice for an undefined operand as any.
  const left = isUndefined(operands[0]) ? zeroConstant(type) : operands[0];
  const right = isUndefined(operands[1]) ? zeroConstant(type) : operands[1];
  if (right.kind === "integer") {
    if (left.kind !== "integer") return foldWithConstant(op, left, right);
    const value = foldIntegers(op, left, right);
    return value === null ? null : integerConstant(type, value);
  }
  if (left.kind === "integer") {
    if (isCommutative(instruction)) return foldWithConstant(op, right, left);
    return left.value === 0n && (op === "shl" || op === "lshr" || op === "ashr" || op === "rotr") ? left : null;
  }
  if (left === right)
    return op === "and" || op === "or" ? left : op === "xor" || op === "sub" ? zeroConstant(type) : null;
  if (op === "sub" && left.kind === "address" && right.kind === "address" && left.global === right.global) {
    return integerConstant(type, left.offsetBytes - right.offsetBytes);
  }
  return null;
}

function isNull(value: Value): boolean {
  return value.kind === "zero" || (value.kind === "integer" && value.value === 0n);
}

/** A declaration may be a linker script's symbol, at any address; and a section may start at 0. */
function isNeverNull(value: Value): boolean {
  if (value.kind === "instruction") return value.op === "alloca";
  const global = value.kind === "address" && value.offsetBytes === 0 ? value.global : value;
  if (global.kind === "function") return global.linkage !== "extern_weak";
  return global.kind === "variable" && global.initializer !== null && global.section === null && !global.isReplaceable;
}

function foldCompare({ type, operands, predicate }: Instruction): Value | null {
  if (type !== i1) return null;
  const test = predicate as IntegerPredicate;
  const [left, right] = operands;
  if (left === right) return booleanConstant(holds(test, 0, 0));
  if (left.kind === "integer" && right.kind === "integer") {
    if (isSigned(test)) return booleanConstant(holds(test, signedValue(left), signedValue(right)));
    return booleanConstant(holds(test, left.value, right.value));
  }
  if (!isNull(right)) return null;
  if (test === "ult" || test === "uge") return booleanConstant(test === "uge");
  if (isEquality(test) && isNeverNull(left)) return booleanConstant(test === "ne");
  return test === "ne" && left.type === i1 ? left : null;
}

function foldCast({ op, type, operands: [source] }: Instruction): Value | null {
  if (source.type === type) return source;
  if (source.kind === "instruction") {
    const original = source.operands[0];
    const undoes =
      (op === "trunc" && (source.op === "zext" || source.op === "sext")) || (op === "bitcast" && source.op === op);
    return undoes && original.type === type ? original : null;
  }
  if (isUndefined(source)) return op === "zext" || op === "sext" ? zeroConstant(type) : undefinedConstant(type);
  if (source.kind === "zero") return zeroConstant(type);
  if (source.kind === "float") return type.kind === "integer" ? integerConstant(type, source.bits) : null;
  if (source.kind !== "integer") return foldAddressCast(source, type);
  if (type.kind === "integer") return integerConstant(type, op === "sext" ? signedValue(source) : source.value);
  if (type.kind === "float") return floatConstant(type, source.value);
  return source.value === 0n ? zeroConstant(type) : null;
}

function foldAddressCast(source: Value, type: Type): Value | null {
  if (type !== i32 && type !== pointerType) return null;
  if (source.kind === "address") return addressConstant(source.global, source.offsetBytes, type);
  return source.kind === "variable" || source.kind === "function" ? addressConstant(source, 0, type) : null;
}

function foldElementAddress(instruction: Instruction): Value | null {
  const [base] = instruction.operands;
  const offsetBytes = instruction.type === pointerType ? constantOffsetBytes(instruction) : null;
  if (offsetBytes === null) return null;
  if (offsetBytes === 0) return base;
  if (base.kind === "address") return addressConstant(base.global, base.offsetBytes + offsetBytes);
  return base.kind === "variable" ? addressConstant(base, offsetBytes) : null;
}

function foldSelect({ operands: [condition, whenTrue, whenFalse] }: Instruction): Value | null {
  if (whenTrue === whenFalse || condition === trueConstant || isUndefined(condition)) return whenTrue;
  if (condition === falseConstant) return whenFalse;
  if (whenTrue === trueConstant && whenFalse === falseConstant) return condition;
  // Only a constant is certain not to be poison, which undef may not become.
  if (isUndefined(whenTrue) && !isLocal(whenFalse)) return whenFalse;
  return isUndefined(whenFalse) && !isLocal(whenTrue) ? whenTrue : null;
}

function foldPhi(phi: Instruction): Value | null {
  let only: Value | null = null;
  let hasUndefined = false;
  for (const value of phi.operands) {
    if (value === phi || value === only) continue;
    if (isUndefined(value)) hasUndefined = true;
    else if (only !== null) return null;
    else only = value;
  }
  if (only === null) return undefinedConstant(phi.type);
  if (only.kind !== "instruction") return only;
  // With an undefined edge, the one value need not dominate the phi. Nor does it in an unreachable loop.
  return (hasUndefined && only.block.index !== 0) || only.block === phi.block ? null : only;
}

function indicesOf({ detail }: Instruction): readonly number[] {
  return detail?.kind === "indices" ? detail.indices : [];
}

function foldExtract(extract: Instruction): Value | null {
  const indices = indicesOf(extract);
  let source = extract.operands[0];
  while (source.kind === "instruction" && source.op === "insertvalue" && source.block === extract.block) {
    const written = indicesOf(source);
    if (indices.every((index, depth) => depth >= written.length || index === written[depth])) {
      return written.length === indices.length ? source.operands[1] : null;
    }
    source = source.operands[0];
  }
  let depth = 0;
  for (; depth < indices.length && source.kind === "aggregate"; depth++) source = source.elements[indices[depth]];
  if (depth === indices.length) return source as Constant;
  if (source.kind === "zero") return zeroConstant(extract.type);
  return isUndefined(source) ? undefinedConstant(extract.type) : null;
}

/** The constant or existing value that the instruction equals, or null. It changes nothing. */
export function foldInstruction(instruction: Instruction): Value | null {
  const first = instruction.operands[0];
  // biome-ignore format: grouped by kind
  switch (instruction.op) {
    case "add": case "sub": case "mul": case "and": case "or": case "xor": case "shl": case "lshr": case "ashr":
    case "udiv": case "sdiv": case "urem": case "srem": case "rotr":
      return foldBinary(instruction);
    case "trunc": case "zext": case "sext": case "bitcast": case "ptrtoint": case "inttoptr":
      return foldCast(instruction);
    case "icmp": return foldCompare(instruction);
    case "select": return foldSelect(instruction);
    case "phi": return foldPhi(instruction);
    case "getelementptr": return foldElementAddress(instruction);
    case "extractvalue": return foldExtract(instruction);
    case "bswap": return first.kind === "integer" ? wordConstant(swapBytes(first.word)) : null;
    case "clz": return first.kind === "integer" ? wordConstant(Math.clz32(first.word)) : null;
    // In legal IR, a frozen constant is there on purpose.
    case "freeze": return first.kind === "integer" && instruction.block.parent.signature === null ? first : null;
    default: return null;
  }
}

/** Folds to a fixed point. Branches on constants are left for the control-flow clean-up. */
export function foldConstants(subject: IrFunction): boolean {
  const pending = subject.blocks.flatMap((block) => block.instructions()).reverse();
  let changed = false;
  for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
    const folded = at.placed ? foldInstruction(at) : null;
    if (folded === null || folded === at) continue;
    const { operands } = at;
    for (const user of at.users) pending.push(user);
    at.replaceWith(folded);
    for (const operand of operands) eraseIfDead(operand);
    changed = true;
  }
  return changed;
}
