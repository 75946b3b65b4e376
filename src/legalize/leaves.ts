/** An aggregate or vector is held as its scalars, the leaves, in order. */
import type { Type } from "../ir/types.js";

export interface Leaf {
  readonly type: Type;
  /** Its alignment as an argument: a vector's first lane has the vector's, and its other lanes have none. */
  readonly passedAlignBytes: number;
}

export function isScalarType({ kind }: Type): boolean {
  return kind === "integer" || kind === "pointer" || kind === "float";
}

export function leafCount(type: Type): number {
  if (type.kind === "struct") return type.fields.reduce((sum, field) => sum + leafCount(field), 0);
  if (type.kind === "array" || type.kind === "vector") return type.length * leafCount(type.element);
  return Number(isScalarType(type));
}

const knownLeaves = new Map<Type, readonly Leaf[]>();

function findLeaves(type: Type): readonly Leaf[] {
  if (type.kind === "struct") return type.fields.flatMap(leavesOf);
  if (leafCount(type) === 0) return [];
  if (type.kind === "array") return new Array<Type>(type.length).fill(type.element).flatMap(leavesOf);
  if (type.kind !== "vector") return [{ type, passedAlignBytes: type.alignBytes }];
  const { element, length, alignBytes } = type;
  return Array.from({ length }, (_, lane) => ({ type: element, passedAlignBytes: lane === 0 ? alignBytes : 1 }));
}

export function leavesOf(type: Type): readonly Leaf[] {
  let leaves = knownLeaves.get(type);
  if (leaves === undefined) {
    leaves = findLeaves(type);
    knownLeaves.set(type, leaves);
  }
  return leaves;
}

/** The position of the first leaf of the member that extractvalue's or insertvalue's indices name. */
export function firstLeaf(aggregate: Type, indices: readonly number[]): number {
  let position = 0;
  let type = aggregate;
  for (const index of indices) {
    if (type.kind === "struct") {
      for (let field = 0; field < index; field++) position += leafCount(type.fields[field]);
      type = type.fields[index];
    } else if (type.kind === "array") {
      type = type.element;
      position += index * leafCount(type);
    }
  }
  return position;
}
