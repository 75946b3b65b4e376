/** Constants. They keep no list of users; scalars are interned, so `===` compares them. */
import { lowMask } from "../support/bits.js";
import type { Block } from "./block.js";
import type { Opcode, Predicate, Value } from "./instruction.js";
import type { GlobalValue } from "./module.js";
import { type FloatType, i1, i32, pointerType, type Type } from "./types.js";

export interface IntegerConstant {
  readonly kind: "integer";
  readonly type: Type;
  /** Zero-extended. */
  readonly value: bigint;
  /** The low 32 bits of `value`, as a signed number. */
  readonly word: number;
}

export interface FloatConstant {
  readonly kind: "float";
  readonly type: FloatType;
  /** The IEEE 754 encoding, at the type's own width. */
  readonly bits: bigint;
}

/** `zero` is `null` or `zeroinitializer`; a zero integer or float is always the scalar constant. */
export interface UniformConstant {
  readonly kind: "zero" | "undef" | "poison";
  readonly type: Type;
}

export interface AggregateConstant {
  readonly kind: "aggregate";
  readonly type: Type;
  readonly elements: readonly Constant[];
}

/** An array of i8, as in `c"text"`. */
export interface BytesConstant {
  readonly kind: "bytes";
  readonly type: Type;
  readonly bytes: Uint8Array;
}

/** A global's address plus a byte offset: a folded getelementptr (type ptr), or that as an integer (type i32). */
export interface AddressConstant {
  readonly kind: "address";
  readonly type: Type;
  readonly global: GlobalValue;
  readonly offsetBytes: number;
}

/** A constant expression that folds to no other constant. A getelementptr here has one index, in bytes. */
export interface ExpressionConstant {
  readonly kind: "expression";
  readonly type: Type;
  readonly op: Opcode;
  readonly predicate: Predicate | null;
  readonly operands: readonly Constant[];
}

export interface BlockAddressConstant {
  readonly kind: "blockaddress";
  readonly type: Type;
  readonly block: Block;
}

/** Only as a call's callee. */
export interface InlineAssembly {
  readonly kind: "assembly";
  readonly type: Type;
  readonly text: string;
  readonly constraints: string;
  readonly hasSideEffects: boolean;
  readonly alignsStack: boolean;
}

/** Only as an intrinsic's argument, such as the register name of llvm.read_register. */
export interface MetadataConstant {
  readonly kind: "metadata";
  readonly type: Type;
  /** The string that the node holds. */
  readonly text: string;
}

export type Constant =
  | IntegerConstant
  | FloatConstant
  | UniformConstant
  | AggregateConstant
  | BytesConstant
  | AddressConstant
  | ExpressionConstant
  | BlockAddressConstant
  | InlineAssembly
  | MetadataConstant
  | GlobalValue;

const words = new Map<number, IntegerConstant>();
const scalars = new Map<Type, Map<bigint | number | string, Constant>>();

function interned<T extends Constant>(type: Type, key: bigint | number | string, make: () => T): T {
  let table = scalars.get(type);
  if (!table) {
    table = new Map();
    scalars.set(type, table);
  }
  let constant = table.get(key) as T | undefined;
  if (!constant) {
    constant = make();
    table.set(key, constant);
  }
  return constant;
}

/** An i32 constant; the fast path, with no bigint arithmetic once seen. */
export function wordConstant(value: number): IntegerConstant {
  const word = value | 0;
  let constant = words.get(word);
  if (!constant) {
    constant = { kind: "integer", type: i32, value: BigInt(word >>> 0), word };
    words.set(word, constant);
  }
  return constant;
}

/** Wraps `value` to the type's width. */
export function integerConstant(type: Type, value: bigint | number): IntegerConstant {
  if (type === i32) return wordConstant(typeof value === "number" ? value : Number(BigInt.asIntN(32, value)));
  // A narrow type's values are looked up as numbers, which hash far quicker.
  const key =
    type.bits < 32
      ? (typeof value === "number" ? value : Number(BigInt.asIntN(32, value))) & lowMask(type.bits)
      : BigInt.asUintN(type.bits, BigInt(value));
  return interned(type, key, () => ({
    kind: "integer",
    type,
    value: BigInt(key),
    word: Number(BigInt.asIntN(32, BigInt(key))),
  }));
}

export function signedValue(constant: IntegerConstant): bigint {
  return BigInt.asIntN(constant.type.bits, constant.value);
}

export function floatConstant(type: FloatType, bits: bigint): FloatConstant {
  return interned(type, bits, () => ({ kind: "float", type, bits }));
}

export function zeroConstant(type: Type): Constant {
  if (type.kind === "integer") return integerConstant(type, 0);
  if (type.kind === "float") return floatConstant(type, 0n);
  return interned<UniformConstant>(type, "zero", () => ({ kind: "zero", type }));
}

export function undefinedConstant(type: Type, kind: "undef" | "poison" = "undef"): UniformConstant {
  return interned(type, kind, () => ({ kind, type }));
}

/**
 * Whether a relocation can add that offset to the global's address. The linker ors in a function's Thumb bit after
 * adding, so an odd offset must be added by an instruction.
 */
export function isRelocatable(global: GlobalValue, offsetBytes: number): boolean {
  return (
    global.kind === "variable" ||
    (offsetBytes & 1) === 0 ||
    (global.kind === "alias" && global.valueType.kind !== "function")
  );
}

/** Interned on the global. A pointer with no offset is the global itself. */
export function addressConstant(global: GlobalValue, offset: number, type: Type = pointerType): Constant {
  const offsetBytes = offset | 0;
  if (offsetBytes === 0 && type === pointerType) return global;
  const key = offsetBytes * 2 + (type === pointerType ? 1 : 0);
  let constant = global.addresses.get(key);
  if (!constant) {
    constant = { kind: "address", type, global, offsetBytes };
    global.addresses.set(key, constant);
  }
  return constant;
}

/** Like `===`, but it also looks inside the constants that are not interned. */
export function isSameValue(first: Value, second: Value): boolean {
  if (first === second || first.type !== second.type) return first === second;
  const areSame = (left: readonly Value[], right: readonly Value[]): boolean =>
    left.every((part, index) => isSameValue(part, right[index]));
  if (first.kind === "aggregate" && second.kind === "aggregate") return areSame(first.elements, second.elements);
  if (first.kind === "bytes" && second.kind === "bytes") return Buffer.compare(first.bytes, second.bytes) === 0;
  if (first.kind === "blockaddress" && second.kind === "blockaddress") return first.block === second.block;
  if (first.kind !== "expression" || second.kind !== "expression") return false;
  return first.op === second.op && first.predicate === second.predicate && areSame(first.operands, second.operands);
}

export const falseConstant = integerConstant(i1, 0);
export const trueConstant = integerConstant(i1, 1);
