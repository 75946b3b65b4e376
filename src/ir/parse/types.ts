/** Types. A named type stands for its structure, and every pointer type is `ptr`. */
import { present } from "../../support/errors.js";
import { MAX_INTEGER_BITS, MAX_OBJECT_BYTES, MAX_TYPE_NESTING, MAX_VECTOR_LANES } from "../limits.js";
import {
  arrayType,
  doubleType,
  floatType,
  functionType,
  halfType,
  i8,
  i32,
  integerType,
  labelType,
  metadataType,
  pointerType,
  structType,
  type Type,
  tokenType,
  vectorType,
  voidType,
} from "../types.js";
import { describeType, isSized } from "../typing.js";
import type { Reader } from "./reader.js";
import { type Name, readDigits } from "./tokens.js";

/** An address space, which has been checked, is null. */
type Suffix = "*" | { readonly parameters: readonly Type[]; readonly variadic: boolean } | null;

const keywordTypes: ReadonlyMap<string, Type> = new Map<string, Type>([
  ["void", voidType],
  ["half", halfType],
  ["float", floatType],
  ["double", doubleType],
  ["label", labelType],
  ["metadata", metadataType],
  ["token", tokenType],
]);

export class TypeTable {
  private readonly starts = new Map<Name, number>();
  private readonly resolved = new Map<Name, Type>();
  private readonly nesting = new Map<Type, number>();
  /** The unresolved names that the definition being read holds by value. */
  private readonly needed: { name: Name; start: number }[] = [];

  constructor(private readonly reader: Reader) {}

  note(name: Name, start: number): null {
    if (this.starts.has(name)) this.reader.fail(`the type %${name} is defined twice`, start);
    this.starts.set(name, start);
    return null;
  }

  /** Definitions come in any order. One that needs others is read again after them. */
  resolveAll(): void {
    const waiting = new Set<Name>();
    const stack = [...this.starts.keys()].reverse();
    while (stack.length > 0) {
      const name = stack[stack.length - 1];
      if (this.resolved.has(name)) {
        stack.pop();
        continue;
      }
      const type = this.reader.parser.parse("TypeDefinition", present(this.starts.get(name)));
      if (this.needed.length === 0) this.resolved.set(name, type);
      waiting.add(name);
      for (const need of this.needed.splice(0)) {
        if (waiting.has(need.name)) this.reader.fail(`the type %${need.name} contains itself`, need.start);
        stack.push(need.name);
      }
    }
  }

  named(name: Name, start: number): Type {
    const type = this.resolved.get(name);
    if (type !== undefined) return type;
    if (!this.starts.has(name)) this.reader.fail(`the type %${name} is not defined`, start);
    this.needed.push({ name, start });
    return i8;
  }

  /** What the text from `start` on has named turns out to be behind a pointer. */
  pointerTo(start: number): Type {
    const { needed } = this;
    while (needed.length > 0 && needed[needed.length - 1].start >= start) needed.pop();
    return pointerType;
  }

  /** Checks a type that is made of `members`; a function's are its result, then its parameters. */
  composite<T extends Type>(type: T, members: readonly Type[], start: number): T {
    if (this.nesting.has(type)) return type;
    let levels = 1;
    for (const [index, member] of members.entries()) {
      const isAllowed =
        isSized(member) || (type.kind === "function" && member === (index === 0 ? voidType : metadataType));
      if (!isAllowed) this.reader.fail(`${describeType(member)} cannot be part of another type`, start);
      levels = Math.max(levels, 1 + (this.nesting.get(member) ?? 0));
    }
    if (levels > MAX_TYPE_NESTING) this.reader.fail(`types may nest at most ${MAX_TYPE_NESTING} deep`, start);
    if (type.sizeBytes > MAX_OBJECT_BYTES) this.reader.fail("this type does not fit in 4 GiB", start);
    this.nesting.set(type, levels);
    return type;
  }
}

export function typeActions(reader: Reader) {
  const { types } = reader;

  function applySuffix(type: Type, suffix: Suffix, start: number): Type {
    if (suffix === null) return type;
    if (suffix === "*") return types.pointerTo(start);
    return types.composite(functionType(type, suffix.parameters, suffix.variadic), [type, ...suffix.parameters], start);
  }

  return {
    TypeDefinition: (_: Name, body: Type | "opaque"): Type => (body === "opaque" ? structType([]) : body),

    Type(base: Type | string, suffixes: readonly Suffix[], start: number): Type {
      let type = base === "ptr" ? pointerType : typeof base === "string" ? keywordTypes.get(base) : base;
      type ??= reader.fail(`the type ${base} is not supported`, start);
      for (let index = 0; index < suffixes.length; index++) type = applySuffix(type, suffixes[index], start);
      return type;
    },

    TypeSuffix_function: (parameters: readonly Type[], dots: boolean | null): Suffix => ({
      parameters,
      variadic: dots !== null,
    }),

    AddressSpace: (space: number, start: number): null =>
      space === 0 ? null : reader.fail(`addrspace(${space}) is not supported: Cortex-M has one address space`, start),

    integerType(start: number, end: number): Type {
      const bits = readDigits(reader, start + 1, end);
      if (bits === 32) return i32;
      if (bits < 1 || bits > MAX_INTEGER_BITS) reader.fail(`an integer may have 1 to ${MAX_INTEGER_BITS} bits`, start);
      return integerType(bits);
    },

    BaseType_named: (name: Name, start: number): Type => types.named(name, start),
    BaseType_struct: (fields: readonly Type[], start: number): Type =>
      types.composite(structType(fields), fields, start),
    BaseType_packed: (fields: readonly Type[], start: number): Type =>
      types.composite(structType(fields, true), fields, start),

    BaseType_array(length: number, element: Type, start: number): Type {
      if (length > MAX_OBJECT_BYTES) reader.fail(`an array may have at most ${MAX_OBJECT_BYTES} elements`, start);
      return types.composite(arrayType(element, length), [element], start);
    },

    BaseType_vector(isScalable: boolean, length: number, element: Type, start: number): Type {
      if (isScalable) reader.fail("scalable vectors (vscale) are not supported", start);
      if (length < 1 || length > MAX_VECTOR_LANES)
        reader.fail(`a vector may have 1 to ${MAX_VECTOR_LANES} lanes`, start);
      if (element.bits === 0 || element.kind === "vector") {
        reader.fail(`a vector cannot hold ${describeType(element)}`, start);
      }
      return vectorType(element, length);
    },
  };
}
