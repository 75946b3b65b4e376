/** Estimates of the bytes that legal IR will take, assuming low registers and branches within reach. */
import type { Instruction, Opcode, Value } from "../ir/instruction.js";
import { isModifiedImmediate } from "../isa/immediates.js";
import { isLowMask, isRun } from "../support/bits.js";
import { Feature, has, type Target } from "../target/target.js";

/** A 16-bit load and its word in the pool. */
export const LITERAL_BYTES = 6;

/** Whether it is a byte shifted left, which Thumb-2 takes as an immediate and Thumb-1 builds in two steps. */
function isShiftedByte(word: number): boolean {
  return word === 0 || (word >>> 0) / ((word & -word) >>> 0) < 256;
}

function fitsWide(target: Target, word: number): boolean {
  return has(target, Feature.thumb2) && isModifiedImmediate(word);
}

/** To put a constant in a register, its literal included. */
export function constantBytes(target: Target, word: number): number {
  if (word >>> 0 < 256) return 2;
  if (isShiftedByte(word) || ~word >>> 0 < 256) return 4;
  if (!has(target, Feature.baseline)) return word >>> 0 <= 510 ? 4 : 6;
  return word >>> 0 < 0x10000 || fitsWide(target, word) || fitsWide(target, ~word) ? 4 : 6;
}

/** To compare a register with a constant. */
export function compareBytes(target: Target, word: number): number {
  if ((word | 0) >= -7 && (word | 0) < 256) return 2;
  if (fitsWide(target, word) || fitsWide(target, -word)) return 4;
  return 2 + Math.min(constantBytes(target, word), constantBytes(target, -word));
}

/** To add a constant to a register. Where the old value is still needed, only three bits fit the narrow form. */
export function addBytes(target: Target, word: number, keepsSource = false): number {
  const size = Math.abs(word | 0);
  if (size === 0) return 0;
  if (size < (keepsSource ? 8 : 256)) return 2;
  if (has(target, Feature.thumb2) ? size < 4096 || isShiftedByte(size) : size <= (keepsSource ? 262 : 510)) return 4;
  return 2 + constantBytes(target, size);
}

/** Of `x op word`, for add, and, or and xor. */
export function operationBytes(target: Target, op: Opcode, word: number): number {
  if (op === "add") return addBytes(target, word);
  if (word === (op === "and" ? -1 : 0)) return 0;
  if (op === "and" ? word === 0xff || word === 0xffff : op === "xor" && word === -1) return 2;
  const isThumb2 = has(target, Feature.thumb2);
  if (op === "and" && (isLowMask(word) || isLowMask(~word) || (isThumb2 && isRun(~word)))) return 4;
  const inverse = op === "and" || (op === "or" && isThumb2) ? ~word : word;
  if (fitsWide(target, word) || fitsWide(target, inverse)) return 4;
  return 2 + Math.min(constantBytes(target, word), constantBytes(target, inverse));
}

/** To put a value in the register that something else wants it in. */
export function moveBytes(target: Target, value: Value): number {
  if (value.kind === "integer") return constantBytes(target, value.word);
  if (value.kind === "undef") return 0;
  return value.kind === "instruction" || value.kind === "argument" ? 2 : 4;
}

export function isAddressOf(user: Instruction, value: Value): boolean {
  return user.op === "load" || (user.op === "store" && user.operands[0] !== value);
}

/** With the constants that it needs. A compare counts here, and an addition that only forms addresses does not. */
export function instructionBytes(target: Target, instruction: Instruction): number {
  const { op, operands, users } = instruction;
  const last = operands[operands.length - 1];
  const registersBytes = (): number =>
    operands.reduce((bytes, value) => bytes + (value.kind === "instruction" ? 0 : moveBytes(target, value)), 0);
  switch (op) {
    case "phi":
    case "extractvalue":
    case "freeze":
      return 0;
    case "call":
      return registersBytes();
    case "add":
      if (users.every((user) => isAddressOf(user, instruction))) return 0;
      return last.kind === "integer" ? addBytes(target, last.word) : 2;
    case "and":
    case "or":
    case "xor":
      return last.kind === "integer" ? operationBytes(target, op, last.word) : 2;
    case "icmp":
      return last.kind === "integer" ? compareBytes(target, last.word) : 2;
    case "shl":
    case "lshr":
    case "ashr":
      return 2;
    case "select":
    case "zext":
    case "sext":
      return 6;
    default:
      if (instruction.type.kind === "float" || op === "fcmp") return 4;
      return operands.some(({ kind }) => kind !== "instruction" && kind !== "argument") ? 4 : 2;
  }
}
