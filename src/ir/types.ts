/**
 * IR types with their AAPCS layout. They are interned by structure, so `===` compares them: a struct's name and a
 * pointer's pointee carry no meaning and are dropped when parsing.
 */

interface Layout {
  /** Unique in this process. Never let it decide an order: it depends on what was compiled before. */
  readonly id: number;
  /** Bits in a scalar or vector; 0 otherwise. */
  readonly bits: number;
  /** The distance between array elements, padding included. */
  readonly sizeBytes: number;
  readonly alignBytes: number;
}

export type FloatName = "half" | "float" | "double";
export type MarkerType = Layout & { readonly kind: "void" | "label" | "metadata" | "token" };
export type IntegerType = Layout & { readonly kind: "integer" };
export type FloatType = Layout & { readonly kind: "float"; readonly name: FloatName };
export type PointerType = Layout & { readonly kind: "pointer" };
export type SequenceType = Layout & {
  readonly kind: "array" | "vector";
  readonly element: Type;
  readonly length: number;
};
export type StructType = Layout & {
  readonly kind: "struct";
  readonly fields: readonly Type[];
  readonly offsetsBytes: readonly number[];
  readonly packed: boolean;
};
export type FunctionType = Layout & {
  readonly kind: "function";
  readonly result: Type;
  readonly parameters: readonly Type[];
  readonly variadic: boolean;
};
export type Type = MarkerType | IntegerType | FloatType | PointerType | SequenceType | StructType | FunctionType;

const MAX_NATURAL_ALIGN_BYTES = 8;
let typeCount = 0;

function layout(bits: number, sizeBytes: number, alignBytes: number): Layout {
  return { id: typeCount++, bits, sizeBytes, alignBytes };
}

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

function scalarLayout(bits: number): Layout {
  const bytes = Math.max(1, Math.ceil(bits / 8));
  const alignBytes = Math.min(MAX_NATURAL_ALIGN_BYTES, 2 ** Math.ceil(Math.log2(bytes)));
  return layout(bits, alignUp(bytes, alignBytes), alignBytes);
}

function interned<Key, T>(table: Map<Key, T>, key: Key, make: () => T): T {
  let type = table.get(key);
  if (type === undefined) {
    type = make();
    table.set(key, type);
  }
  return type;
}

const integers = new Map<number, IntegerType>();
const sequences = new Map<string, SequenceType>();
const structs = new Map<string, StructType>();
const signatures = new Map<string, FunctionType>();
const keyOf = (types: readonly Type[]): string => types.map((type) => type.id).join();

export function integerType(bits: number): IntegerType {
  return interned(integers, bits, () => ({ kind: "integer", ...scalarLayout(bits) }));
}

export function arrayType(element: Type, length: number): SequenceType {
  return interned(sequences, `[${length} ${element.id}`, () => ({
    kind: "array",
    ...layout(0, element.sizeBytes * length, element.alignBytes),
    element,
    length,
  }));
}

export function vectorType(element: Type, length: number): SequenceType {
  return interned(sequences, `<${length} ${element.id}`, () => ({
    kind: "vector",
    ...scalarLayout(element.bits * length),
    element,
    length,
  }));
}

export function structType(fields: readonly Type[], packed = false): StructType {
  return interned(structs, `${packed} ${keyOf(fields)}`, () => {
    let endBytes = 0;
    let alignBytes = 1;
    const offsetsBytes = fields.map((field) => {
      const fieldAlignBytes = packed ? 1 : field.alignBytes;
      const offsetBytes = alignUp(endBytes, fieldAlignBytes);
      alignBytes = Math.max(alignBytes, fieldAlignBytes);
      endBytes = offsetBytes + field.sizeBytes;
      return offsetBytes;
    });
    const size = layout(0, alignUp(endBytes, alignBytes), alignBytes);
    return { kind: "struct", ...size, fields: [...fields], offsetsBytes, packed };
  });
}

export function functionType(result: Type, parameters: readonly Type[], variadic = false): FunctionType {
  return interned(signatures, `${variadic} ${result.id} ${keyOf(parameters)}`, () => ({
    kind: "function",
    ...layout(0, 0, 1),
    result,
    parameters: [...parameters],
    variadic,
  }));
}

export const voidType: MarkerType = { kind: "void", ...layout(0, 0, 1) };
export const labelType: MarkerType = { kind: "label", ...layout(0, 0, 1) };
export const metadataType: MarkerType = { kind: "metadata", ...layout(0, 0, 1) };
export const tokenType: MarkerType = { kind: "token", ...layout(0, 0, 1) };
export const pointerType: PointerType = { kind: "pointer", ...scalarLayout(32) };
export const halfType: FloatType = { kind: "float", ...scalarLayout(16), name: "half" };
export const floatType: FloatType = { kind: "float", ...scalarLayout(32), name: "float" };
export const doubleType: FloatType = { kind: "float", ...scalarLayout(64), name: "double" };
export const i1 = integerType(1);
export const i8 = integerType(8);
export const i16 = integerType(16);
export const i32 = integerType(32);
export const i64 = integerType(64);

/** The bytes that a load or store of the type touches. */
export function storeBytes(type: Type): number {
  return type.bits > 0 ? Math.ceil(type.bits / 8) : type.sizeBytes;
}
