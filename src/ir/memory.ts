/** Simple questions about addresses, in ordinary and legal IR alike. */
import type { Instruction, Value } from "./instruction.js";
import { isInNamedSection } from "./internalize.js";
import { storeBytes, type Type } from "./types.js";

/** An address as `base + offsetBytes`; an absolute address has no base. */
export interface Address {
  readonly base: Value | null;
  readonly offsetBytes: number;
}

/** How far a chain of address arithmetic is followed. */
const MAX_STEPS = 8;

/** The bytes that a getelementptr adds, or null if an index is not constant. */
export function constantOffsetBytes({
  operands,
  accessType,
}: Pick<Instruction, "operands" | "accessType">): number | null {
  let offsetBytes = 0;
  let type: Type = accessType;
  for (let position = 1; position < operands.length; position++) {
    const index = operands[position];
    if (index.kind !== "integer") return null;
    const unusedBits = Math.max(0, 32 - index.type.bits);
    if (position > 1 && type.kind === "struct") {
      offsetBytes += type.offsetsBytes[index.word];
      type = type.fields[index.word];
      continue;
    }
    if (position > 1 && (type.kind === "array" || type.kind === "vector")) type = type.element;
    offsetBytes = (offsetBytes + Math.imul((index.word << unusedBits) >> unusedBits, type.sizeBytes)) | 0;
  }
  return offsetBytes;
}

export function splitAddress(address: Value): Address {
  let base = address;
  let offsetBytes = 0;
  for (let step = 0; step < MAX_STEPS && base.kind === "instruction"; step++) {
    const { op, operands } = base;
    let added: number | null = null;
    if (op === "add" && operands[1].kind === "integer") added = operands[1].word;
    else if (op === "getelementptr") added = constantOffsetBytes(base);
    if (added === null) break;
    offsetBytes = (offsetBytes + added) | 0;
    base = operands[0];
  }
  if (base.kind === "address") return { base: base.global, offsetBytes: (offsetBytes + base.offsetBytes) | 0 };
  if (base.kind === "integer") return { base: null, offsetBytes: (offsetBytes + base.word) | 0 };
  return { base, offsetBytes };
}

export function addressOperand(access: Instruction): Value {
  return access.operands[access.op === "store" ? 1 : 0];
}

function isAlloca(value: Value | null): value is Instruction {
  return value?.kind === "instruction" && value.op === "alloca";
}

/** A stack slot or global that no other one overlaps. */
function isDistinctObject(base: Value | null): boolean {
  return isAlloca(base) || (base?.kind === "variable" && base.initializer !== null && !base.isReplaceable);
}

/** Whether two ranges of bytes may share one. */
export function mayOverlap(first: Address, firstBytes: number, second: Address, secondBytes: number): boolean {
  if (first.base === second.base) {
    const distance = (second.offsetBytes - first.offsetBytes) | 0;
    return distance < firstBytes && -distance < secondBytes;
  }
  // What the caller passed was made before this call's stack slots were.
  if (isAlloca(first.base)) return !isOutsideFrame(second.base) && !isAlloca(second.base);
  if (isAlloca(second.base)) return !isOutsideFrame(first.base);
  return !isDistinctObject(first.base) || !isDistinctObject(second.base);
}

function isOutsideFrame(base: Value | null): boolean {
  return base?.kind === "argument" || base?.kind === "variable";
}

/** Whether two loads or stores may touch the same byte. */
export function mayAlias(first: Instruction, second: Instruction): boolean {
  return mayOverlap(
    splitAddress(addressOperand(first)),
    storeBytes(first.accessType),
    splitAddress(addressOperand(second)),
    storeBytes(second.accessType),
  );
}

/** Reading that many bytes there, with that alignment, cannot fault or disturb a device. */
export function isDereferenceable(address: Value, sizeBytes: number, alignBytes: number): boolean {
  const { base, offsetBytes } = splitAddress(address);
  let object: { type: Type; alignBytes: number };
  if (isAlloca(base) && base.operands.every((count) => count.kind === "integer" && count.word > 0)) {
    object = { type: base.accessType, alignBytes: base.alignBytes };
  } else if (base?.kind === "variable" && isDistinctObject(base) && !isInNamedSection(base)) {
    object = { type: base.valueType, alignBytes: base.alignBytes };
  } else return false;
  const isAligned = alignBytes <= Math.max(1, object.alignBytes) && offsetBytes % Math.max(1, alignBytes) === 0;
  return isAligned && offsetBytes >= 0 && offsetBytes + sizeBytes <= object.type.sizeBytes;
}
