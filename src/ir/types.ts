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

type Shape<T> = Omit<T, keyof Layout>;
type Size = Omit<Layout, "id">;

/** Every type has every field, in one order, so that V8 sees one shape wherever a type is read. */
function makeType<T extends Type>(shape: Shape<T>, { bits, sizeBytes, alignBytes }: Size): T {
  const blank = {
    kind: "",
    id: typeCount++,
    bits,
    // Arithmetic on doubles gives a boxed number even when it is whole, and that would spread to every field it reaches.
    sizeBytes: sizeBytes === (sizeBytes | 0) ? sizeBytes | 0 : sizeBytes,
    alignBytes: alignBytes | 0,
    name: null,
    element: null,
    length: null,
    fields: null,
    offsetsBytes: null,
    packed: null,
    result: null,
    parameters: null,
    variadic: null,
  };
  return Object.assign(blank, shape) as unknown as T;
}

const noSize: Size = { bits: 0, sizeBytes: 0, alignBytes: 1 };

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

function scalarSize(bits: number): Size {
  const bytes = Math.max(1, Math.ceil(bits / 8));
  const alignBytes = Math.min(MAX_NATURAL_ALIGN_BYTES, 2 ** Math.ceil(Math.log2(bytes)));
  return { bits, sizeBytes: alignUp(bytes, alignBytes), alignBytes };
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
  return interned(integers, bits, () => makeType<IntegerType>({ kind: "integer" }, scalarSize(bits)));
}

export function arrayType(element: Type, length: number): SequenceType {
  return interned(sequences, `[${length} ${element.id}`, () =>
    makeType<SequenceType>(
      { kind: "array", element, length },
      { bits: 0, sizeBytes: element.sizeBytes * length, alignBytes: element.alignBytes },
    ),
  );
}

export function vectorType(element: Type, length: number): SequenceType {
  return interned(sequences, `<${length} ${element.id}`, () =>
    makeType<SequenceType>({ kind: "vector", element, length }, scalarSize(element.bits * length)),
  );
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
    const size = { bits: 0, sizeBytes: alignUp(endBytes, alignBytes), alignBytes };
    return makeType<StructType>({ kind: "struct", fields: [...fields], offsetsBytes, packed }, size);
  });
}

export function functionType(result: Type, parameters: readonly Type[], variadic = false): FunctionType {
  return interned(signatures, `${variadic} ${result.id} ${keyOf(parameters)}`, () =>
    makeType<FunctionType>({ kind: "function", result, parameters: [...parameters], variadic }, noSize),
  );
}

export const voidType = makeType<MarkerType>({ kind: "void" }, noSize);
export const labelType = makeType<MarkerType>({ kind: "label" }, noSize);
export const metadataType = makeType<MarkerType>({ kind: "metadata" }, noSize);
export const tokenType = makeType<MarkerType>({ kind: "token" }, noSize);
export const pointerType = makeType<PointerType>({ kind: "pointer" }, scalarSize(32));
export const halfType = makeType<FloatType>({ kind: "float", name: "half" }, scalarSize(16));
export const floatType = makeType<FloatType>({ kind: "float", name: "float" }, scalarSize(32));
export const doubleType = makeType<FloatType>({ kind: "float", name: "double" }, scalarSize(64));
export const i1 = integerType(1);
export const i8 = integerType(8);
export const i16 = integerType(16);
export const i32 = integerType(32);
export const i64 = integerType(64);

/** The bytes that a load or store of the type touches. */
export function storeBytes(type: Type): number {
  return type.bits > 0 ? Math.ceil(type.bits / 8) : type.sizeBytes;
}
