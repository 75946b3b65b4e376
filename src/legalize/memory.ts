/** Loads and stores of any type, in pieces that the CPU can move at the known alignment; and address arithmetic. */
import { Flag, type Value } from "../ir/instruction.js";
import { splitAddress } from "../ir/memory.js";
import { i1, i8, i16, i32, integerType, storeBytes, type Type } from "../ir/types.js";
import { type Emitter, zeroWord } from "./emitter.js";
import { toWord } from "./integers.js";
import { isScalarType, leafCount } from "./leaves.js";
import { pack, unpack } from "./packing.js";
import { fitsFpu, Scalar, Upper, wordsOf } from "./scalar.js";

/** Somewhere to load or store. */
export class Place {
  constructor(
    readonly address: Value,
    readonly alignBytes: number,
    /** `Flag.volatile` or nothing. */
    readonly flags = 0,
  ) {}

  alignmentAt(offsetBytes: number): number {
    const both = this.alignBytes | offsetBytes;
    return both & -both;
  }

  at(emitter: Emitter, offsetBytes: number): Place {
    if (offsetBytes === 0) return this;
    return new Place(emitter.offset(this.address, offsetBytes), this.alignmentAt(offsetBytes), this.flags);
  }
}

/**
 * Raises a stated alignment to what a stack slot or global proves. Within an object defined here that is all there is,
 * so a greater claim, which clang makes for some members of packed structs, is not believed. A volatile access
 * keeps its width regardless.
 */
export function placeOf(address: Value, statedAlignBytes: number, flags = 0): Place {
  const { base, offsetBytes } = splitAddress(address);
  const isObject = base?.kind === "variable" || (base?.kind === "instruction" && base.op === "alloca");
  const provedBytes = isObject && base.alignBytes > 0 ? new Place(base, base.alignBytes).alignmentAt(offsetBytes) : 0;
  const isOurs = base?.kind === "variable" ? base.initializer !== null : isObject;
  const isDisproved =
    isOurs && !(flags & Flag.volatile) && provedBytes > 0 && provedBytes < Math.min(4, statedAlignBytes);
  return new Place(
    address,
    isDisproved ? provedBytes : Math.max(1, statedAlignBytes, Math.min(4, provedBytes)),
    flags & Flag.volatile,
  );
}

/** The widest access that is allowed there and moves at most `leftBytes`. */
export function pieceType({ target }: Emitter, alignBytes: number, leftBytes: number): Type {
  const most = target.allowsUnaligned ? leftBytes : Math.min(leftBytes, alignBytes);
  return most >= 4 ? i32 : most >= 2 ? i16 : i8;
}

export function loadPiece(emitter: Emitter, place: Place, accessType: Type, signed = false): Value {
  const load = emitter.load(
    accessType.kind === "float" ? accessType : i32,
    place.address,
    place.alignBytes,
    accessType,
  );
  load.flags = place.flags | (signed && accessType !== i32 ? Flag.signed : 0);
  return load;
}

export function storePiece(emitter: Emitter, place: Place, accessType: Type, value: Value): void {
  emitter.store(value, place.address, place.alignBytes, accessType).flags = place.flags;
}

/** How a loaded value is best delivered. */
export type LoadForm = "plain" | "signed" | "fpu";

export function loadScalar(emitter: Emitter, place: Place, type: Type, form: LoadForm = "plain"): Scalar {
  if (form === "fpu" && fitsFpu(emitter, type) && place.alignBytes >= 4) {
    return new Scalar(type, [loadPiece(emitter, place, type)]);
  }
  const sizeBytes = storeBytes(type);
  const fillsBytes = type.bits === 8 * sizeBytes;
  const signed = form === "signed" && fillsBytes && sizeBytes % 4 !== 0;
  const words: Value[] = [];
  for (let offsetBytes = 0; offsetBytes < sizeBytes; ) {
    const piece = pieceType(emitter, place.alignmentAt(offsetBytes), sizeBytes - offsetBytes);
    const isLast = offsetBytes + piece.sizeBytes === sizeBytes;
    const value = loadPiece(emitter, place.at(emitter, offsetBytes), piece, signed && isLast);
    const position = offsetBytes & 3;
    if (position === 0) words.push(value);
    else
      words.push(emitter.word("or", words.pop() ?? zeroWord, emitter.word("shl", value, 8 * position), Flag.disjoint));
    offsetBytes += piece.sizeBytes;
  }
  return new Scalar(type, words, signed ? Upper.sign : fillsBytes || type === i1 ? Upper.zeros : Upper.garbage);
}

export function storeScalar(emitter: Emitter, place: Place, value: Scalar): void {
  const { type } = value;
  if (value.isInFpu && place.alignBytes >= 4) {
    storePiece(emitter, place, type, value.top);
    return;
  }
  const sizeBytes = storeBytes(type);
  const words = wordsOf(emitter, value, type.bits === 8 * sizeBytes ? Upper.garbage : Upper.zeros);
  for (let offsetBytes = 0; offsetBytes < sizeBytes; ) {
    const piece = pieceType(emitter, place.alignmentAt(offsetBytes), sizeBytes - offsetBytes);
    let word = words[offsetBytes >> 2];
    if (word.kind !== "undef" || place.flags !== 0) {
      word = emitter.word("lshr", word, 8 * (offsetBytes & 3));
      if (word.kind === "integer") word = emitter.word("and", word, -1 >>> (32 - piece.bits));
      storePiece(emitter, place.at(emitter, offsetBytes), piece, word);
    }
    offsetBytes += piece.sizeBytes;
  }
}

/** Visits each scalar in a type's memory, and each vector whose lanes share bytes. */
function forEachMember(type: Type, offsetBytes: number, visit: (member: Type, offsetBytes: number) => void): void {
  if (isScalarType(type) || (type.kind === "vector" && type.element.bits % 8 !== 0)) visit(type, offsetBytes);
  else if (type.kind === "struct") {
    for (const [index, field] of type.fields.entries())
      forEachMember(field, offsetBytes + type.offsetsBytes[index], visit);
  } else if ((type.kind === "array" || type.kind === "vector") && type.sizeBytes > 0) {
    const strideBytes = type.kind === "array" ? type.element.sizeBytes : type.element.bits / 8;
    for (let index = 0; index < type.length; index++)
      forEachMember(type.element, offsetBytes + index * strideBytes, visit);
  }
}

export function loadLeaves(emitter: Emitter, place: Place, type: Type): Scalar[] {
  const leaves: Scalar[] = [];
  forEachMember(type, 0, (member, offsetBytes) => {
    const at = place.at(emitter, offsetBytes);
    if (member.kind !== "vector") leaves.push(loadScalar(emitter, at, member));
    else
      for (const lane of unpack(emitter, loadScalar(emitter, at, integerType(member.bits)), member)) leaves.push(lane);
  });
  return leaves;
}

export function storeLeaves(emitter: Emitter, place: Place, type: Type, leaves: readonly Scalar[]): void {
  let position = 0;
  forEachMember(type, 0, (member, offsetBytes) => {
    const own = leaves.slice(position, position + leafCount(member));
    position += own.length;
    storeScalar(emitter, place.at(emitter, offsetBytes), member.kind === "vector" ? pack(emitter, own) : own[0]);
  });
}

/** A new stack slot. */
export function temporary(emitter: Emitter, type: Type): Place {
  const alignBytes = Math.max(4, type.alignBytes);
  return new Place(emitter.stackSlot(type, alignBytes), alignBytes);
}

/** getelementptr, as (base + scaled indices) + constant, so that the constant can go into an addressing mode. */
export function elementAddress(emitter: Emitter, indexed: Type, operands: readonly Scalar[]): Value {
  let address = operands[0].parts[0];
  let offsetBytes = 0;
  let type = indexed;
  for (let position = 1; position < operands.length; position++) {
    const index = toWord(emitter, operands[position], Upper.sign);
    if (position > 1 && type.kind === "struct" && index.kind === "integer") {
      offsetBytes = (offsetBytes + type.offsetsBytes[index.word]) | 0;
      type = type.fields[index.word];
      continue;
    }
    if (position > 1 && (type.kind === "array" || type.kind === "vector")) type = type.element;
    const scaled = emitter.word("mul", index, type.sizeBytes);
    if (scaled.kind === "integer") offsetBytes = (offsetBytes + scaled.word) | 0;
    else address = emitter.word("add", address, scaled);
  }
  return emitter.word("add", address, offsetBytes);
}
