/**
 * Picks the smallest encoding of exactly the operation and operands given, and makes its bits. A 32-bit instruction's
 * bits have its first halfword on top, so they always exceed 0xffff.
 */
import { fail } from "../support/errors.js";
import type { Target } from "../target/target.js";
import type { Encoding } from "./encoding.js";
import { Condition, type Instruction } from "./instruction.js";
import { operandsOf } from "./operations.js";

/** Whether the instruction changes the flags when given this encoding. */
export function setsFlagsAs(form: Encoding, instruction: Instruction): boolean {
  if (form.setsFlags === "optional") return instruction.flags === "set";
  return form.setsFlags === "outside-it" ? !instruction.insideIt : form.setsFlags === "always";
}

export function fitsFlags(form: Encoding, instruction: Instruction): boolean {
  if (instruction.flags === "either" || form.operation.alwaysSetsFlags) return true;
  return setsFlagsAs(form, instruction) === (instruction.flags === "set");
}

export function fitsCondition(form: Encoding, { condition, insideIt }: Instruction): boolean {
  if (insideIt) return !form.outsideItOnly;
  return form.conditionLowBit >= 0 === (condition !== Condition.al);
}

export function chooseEncoding(instruction: Instruction, target: Target): Encoding | null {
  const { encodings } = operandsOf(instruction.operation);
  for (let index = 0; index < encodings.length; index++) {
    const form = encodings[index];
    if (
      (form.needs & ~target.features) === 0 &&
      (instruction.widthBytes === 0 || instruction.widthBytes === form.bytes) &&
      form.fitsOperands(instruction.operands) &&
      fitsFlags(form, instruction) &&
      fitsCondition(form, instruction)
    ) {
      return form;
    }
  }
  return null;
}

/** 2, 4, or Infinity if no form fits. */
export function sizeBytes(instruction: Instruction, target: Target): number {
  return chooseEncoding(instruction, target)?.bytes ?? Number.POSITIVE_INFINITY;
}

/** For instructions that are known to fit. Users' instructions go through `sizeBytes` and `whyNoForm` first. */
export function encodingOf(instruction: Instruction, target: Target): Encoding {
  return chooseEncoding(instruction, target) ?? fail(`${target.cpu} has no form for ${JSON.stringify(instruction)}`);
}

/** The form must fit. */
export function encodeAs(form: Encoding, instruction: Instruction): number {
  let bits = form.pack(instruction.operands);
  if (instruction.flags === "set") bits |= form.setFlagsBit;
  if (form.conditionLowBit >= 0) bits |= instruction.condition << form.conditionLowBit;
  return bits >>> 0;
}

export function encode(instruction: Instruction, target: Target): number {
  return encodeAs(encodingOf(instruction, target), instruction);
}

/** Stores an instruction as little-endian halfwords, and returns its size in bytes. */
export function writeInstruction(bytes: Uint8Array, offset: number, bits: number): number {
  const size = bits > 0xffff ? 4 : 2;
  if (size === 4) {
    bytes[offset] = bits >>> 16;
    bytes[offset + 1] = bits >>> 24;
  }
  bytes[offset + size - 2] = bits;
  bytes[offset + size - 1] = bits >>> 8;
  return size;
}
