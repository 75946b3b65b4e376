/** Stack objects. sp is only ever 8-aligned, so a stricter alignment is found inside a larger reservation. */
import { Flag, type Instruction, type Value } from "../ir/instruction.js";
import { arrayType, i8, i32 } from "../ir/types.js";
import type { Emitter } from "./emitter.js";
import { toWord } from "./integers.js";
import { fromWord, Upper } from "./scalar.js";
import type { Translation } from "./translation.js";

const STACK_ALIGN_BYTES = 8;
const MAX_OBJECT_BYTES = 2 ** 31 - 1;

/** The size of an alloca that runs once, with a constant count; otherwise null. */
export function staticSizeBytes({ op, block, operands: [count], accessType }: Instruction): number | null {
  if (op !== "alloca" || block.index !== 0) return null;
  if (count === undefined) return accessType.sizeBytes;
  return count.kind === "integer" ? Number(count.value) * accessType.sizeBytes : null;
}

function alignInside(emitter: Emitter, address: Value, alignBytes: number): Value {
  if (alignBytes <= STACK_ALIGN_BYTES) return address;
  return emitter.word("and", emitter.word("add", address, alignBytes - STACK_ALIGN_BYTES), -alignBytes);
}

/** Gives static allocas, the largest first, one slot. */
export function reserveSlot({ emitter, values }: Translation, sharers: readonly Instruction[]): void {
  const [largest] = sharers;
  const sizeBytes = staticSizeBytes(largest) ?? 0;
  emitter.origin = largest.origin;
  if (sizeBytes > MAX_OBJECT_BYTES) emitter.refuse("a stack object of 2 GiB or more");
  // Word alignment lets copies move words, and costs little beside an object of that size.
  const alignBytes = sharers.reduce((most, alloca) => Math.max(most, alloca.alignBytes), sizeBytes >= 4 ? 4 : 1);
  const totalBytes = Math.max(1, sizeBytes) + Math.max(0, alignBytes - STACK_ALIGN_BYTES);
  const slot = emitter.emit("alloca", i32, []);
  slot.accessType = totalBytes === largest.accessType.sizeBytes ? largest.accessType : arrayType(i8, totalBytes);
  slot.alignBytes = Math.min(alignBytes, STACK_ALIGN_BYTES);
  slot.name = largest.name;
  const address = fromWord(alignInside(emitter, slot, alignBytes));
  for (const alloca of sharers) values.define(alloca, address);
}

export function allocateDynamically(
  { emitter, values }: Translation,
  { operands, accessType, alignBytes }: Instruction,
): Value {
  const count = operands.length === 0 ? 1 : toWord(emitter, values.scalar(operands[0]), Upper.zeros);
  let bytes = emitter.word("mul", count, accessType.sizeBytes, Flag.nuw);
  if (accessType.sizeBytes % STACK_ALIGN_BYTES !== 0) bytes = emitter.word("and", emitter.word("add", bytes, 7), -8);
  bytes = emitter.word("add", bytes, Math.max(0, alignBytes - STACK_ALIGN_BYTES));
  return alignInside(emitter, emitter.emit("stackallocate", i32, [bytes]), alignBytes);
}
