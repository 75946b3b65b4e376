/** How an operand's value becomes the contents of bit fields, and back. */
import { D0, LOW_REGISTERS, PC, registerName, S0, SP } from "../target/registers.js";
import { expandModifiedImmediate, modifiedImmediate } from "./immediates.js";
import { ShiftKind, shiftOperand } from "./instruction.js";
import { coreListText } from "./names.js";

export interface Codec {
  /** Field names joined by `:`, top first. If empty: the field named after the operand, or else all the `imm` fields. */
  readonly fields: string;
  /** The core registers allowed, or 0 for any other kind of operand. */
  readonly registerMask: number;
  /** The values allowed, for a message about one that is not. */
  readonly describe: (refused: number) => string;
  /** The fields' contents, or -1 if the value does not fit. */
  readonly encode: (value: number, operands: readonly number[]) => number;
  /** The value, or NaN if the contents are not allowed. `operands` holds those that come earlier. */
  readonly decode: (contents: number, operands: readonly number[]) => number;
}

export function codec(describe: Codec["describe"], encode: Codec["encode"], decode: Codec["decode"]): Codec {
  return { fields: "", registerMask: 0, describe, encode, decode };
}

export function inFields(fields: string, { registerMask, describe, encode, decode }: Codec): Codec {
  return { fields, registerMask, describe, encode, decode };
}

/** For values that are stored as they are. */
function filtered(describe: Codec["describe"], fits: (value: number, operands: readonly number[]) => boolean): Codec {
  return codec(
    describe,
    (value, operands) => (fits(value, operands) ? value : -1),
    (contents, operands) => (fits(contents, operands) ? contents : Number.NaN),
  );
}

function coreRegisters(registerMask: number): Codec {
  const { describe, encode, decode } = filtered(
    () => coreListText(registerMask),
    (register) => register >>> 4 === 0 && ((registerMask >> register) & 1) === 1,
  );
  return { fields: "", registerMask, describe, encode, decode };
}

export const lowRegister = coreRegisters(LOW_REGISTERS);
export const anyRegister = coreRegisters(0xffff);
export const notPc = coreRegisters(0xffff & ~(1 << PC));
export const notSp = coreRegisters(0xffff & ~(1 << SP));
export const notSpOrPc = coreRegisters(notPc.registerMask & notSp.registerMask);

/** Implied by the fixed bits. */
export const onlySp: Codec = {
  fields: "-",
  registerMask: 1 << SP,
  describe: () => "sp",
  encode: (register) => (register === SP ? 0 : -1),
  decode: () => SP,
};

/** Implied by the fixed bits. */
export const onlyZero: Codec = inFields("-", range(0, 0));

/** The same register as operand 0. */
export const tied: Codec = inFields(
  "-",
  codec(
    () => "the same as the destination",
    (register, operands) => (register === operands[0] ? 0 : -1),
    (_, operands) => operands[0],
  ),
);

function rangeText(refused: number, least: number, most: number, step: number): string {
  if (least === most) return `${least}`;
  return `${least}${least < 0 ? " to " : "–"}${most}${refused % step !== 0 ? ` in steps of ${step}` : ""}`;
}

function isInRange(value: number, least: number, most: number, step: number): boolean {
  return value >= least && value <= most && (value & (step - 1)) === 0;
}

/** Stored as `(value - bias) / step`. */
export function range(least: number, most: number, step = 1, bias = 0): Codec {
  return codec(
    (refused) => rangeText(refused, least, most, step),
    (value) => (isInRange(value, least, most, step) ? (value - bias) / step : -1),
    (contents) => (isInRange(contents * step + bias, least, most, step) ? contents * step + bias : Number.NaN),
  );
}

/** Stored as its magnitude. */
export function negative(most: number): Codec {
  return codec(
    (refused) => rangeText(refused, -most, -1, 1),
    (value) => (value < 0 && value >= -most ? -value : -1),
    (contents) => 0 - contents,
  );
}

/** A magnitude in the field `imm<width>`, with the U field set unless it is subtracted. */
export function upOrDown(width: number, step = 1): Codec {
  const up = 1 << width;
  const most = (up - 1) * step;
  return inFields(
    `U:imm${width}`,
    codec(
      (refused) => rangeText(refused, -most, most, step),
      (value) => (isInRange(value, -most, most, step) ? (value < 0 ? 0 : up) | (Math.abs(value) / step) : -1),
      (contents) => (contents & up ? (contents - up) * step : 0 - contents * step),
    ),
  );
}

/** Halfwords in two's complement. The longest branches store their second and third bits inverted unless negative. */
export function branchDistance(width: number, invertedIfPositive = 0): Codec {
  const reach = 1 << width;
  return codec(
    (refused) => rangeText(refused, -reach, reach - 2, 2),
    (value) =>
      isInRange(value, -reach, reach - 2, 2) ? ((value >> 1) & (reach - 1)) ^ (value < 0 ? 0 : invertedIfPositive) : -1,
    (contents) => (contents >= reach / 2 ? contents - reach : contents ^ invertedIfPositive) * 2,
  );
}

export const modified = codec(
  () => "constants (a byte shifted left, 0x00XY00XY, 0xXY00XY00 or 0xXYXYXYXY)",
  modifiedImmediate,
  (contents) =>
    contents >= 0x100 && contents < 0x400 && (contents & 0xff) === 0 ? Number.NaN : expandModifiedImmediate(contents),
);

/** 32 is stored as 0. */
export const rightShiftAmount = codec(
  () => "1–32",
  (amount) => (amount >= 1 && amount <= 32 ? amount & 31 : -1),
  (contents) => contents || 32,
);

function encodeShift(shift: number): number {
  const kind = shift >> 8;
  const amount = shift & 0xff;
  if (kind === ShiftKind.rrx) return ShiftKind.ror;
  if (kind === ShiftKind.lsl) return amount < 32 ? amount << 2 : -1;
  if (kind < 0 || kind > ShiftKind.rrx || amount < 1 || amount > (kind === ShiftKind.ror ? 31 : 32)) return -1;
  return ((amount & 31) << 2) | kind;
}

function decodeShift(contents: number): number {
  const kind = contents & 3;
  const amount = contents >> 2;
  if (amount > 0 || kind === ShiftKind.lsl) return shiftOperand(kind, amount);
  return kind === ShiftKind.ror ? shiftOperand(ShiftKind.rrx, 0) : shiftOperand(kind, 32);
}

export const anyShift = inFields(
  "imm3:imm2:type",
  codec(() => "lsl 0–31, lsr or asr 1–32, ror 1–31, or rrx", encodeShift, decodeShift),
);

/** For encodings whose `type` field is partly or wholly fixed. */
export function someShifts(description: string, allows: (kind: number, amount: number) => boolean): Codec {
  const fits = (shift: number): boolean => allows(shift >> 8, shift & 0xff);
  return inFields(
    anyShift.fields,
    codec(
      () => description,
      (shift) => (fits(shift) ? encodeShift(shift) : -1),
      (contents) => (fits(decodeShift(contents)) ? decodeShift(contents) : Number.NaN),
    ),
  );
}

export function oneOf(description: string, values: readonly number[], stored = (value: number) => value): Codec {
  return codec(
    () => description,
    (value) => (values.includes(value) ? stored(value) : -1),
    (contents) => values.find((value) => stored(value) === contents) ?? Number.NaN,
  );
}

/** A mask of at least `least` registers out of `allowed`. */
export function coreList(allowed: number, least: 1 | 2): Codec {
  return filtered(
    () => `${least === 1 ? "one" : "two"} or more of ${coreListText(allowed)}`,
    (mask) => (mask & ~allowed) === 0 && (least === 1 ? mask : mask & (mask - 1)) !== 0,
  );
}

/** Low registers, and one other in the ninth bit. */
export function lowListWith(extra: number): Codec {
  const allowed = LOW_REGISTERS | (1 << extra);
  return codec(
    () => `one or more of ${coreListText(allowed)}`,
    (mask) => (mask !== 0 && (mask & ~allowed) === 0 ? (mask & LOW_REGISTERS) | ((mask >> extra) << 8) : -1),
    (contents) => (contents === 0 ? Number.NaN : (contents & LOW_REGISTERS) | ((contents >> 8) << extra)),
  );
}

/** Low registers, which must or must not include the base in operand 0. */
export function lowListAndBase(includesBase: boolean): Codec {
  return filtered(
    () => `one or more of r0-r7, ${includesBase ? "with the base unless it is written back" : "without the base"}`,
    (mask, operands) => mask > 0 && mask <= LOW_REGISTERS && ((mask >> operands[0]) & 1) === Number(includesBase),
  );
}

/** A list of one register, stored as its number. */
export function listOfOne(allowed: number): Codec {
  return codec(
    () => `one of ${coreListText(allowed)}`,
    (mask) => ((mask & allowed) !== 0 && (mask & (mask - 1)) === 0 ? 31 - Math.clz32(mask) : -1),
    (contents) => ((allowed >> contents) & 1 ? 1 << contents : Number.NaN),
  );
}

function floatRegisters(first: number, count: number): Codec {
  const { encode, decode } = range(first, first + count - 1, 1, first);
  return codec(() => `${registerName(first)}-${registerName(first + count - 1)}`, encode, decode);
}

export const singleRegister = floatRegisters(S0, 32);
export const doubleRegister = floatRegisters(D0, 16);

/** The first register's number, then the length in words. */
function floatList(fields: string, first: number, wordsEach: number): Codec {
  const fits = (index: number, count: number): boolean =>
    index >= 0 && count >= 1 && Number.isInteger(count) && (index + count) * wordsEach <= 32;
  return inFields(
    fields,
    codec(
      () => "consecutive registers out of s0-s31 or d0-d15",
      (list) =>
        fits((list & 0xff) - first, list >> 8) ? (((list & 0xff) - first) << 8) | ((list >> 8) * wordsEach) : -1,
      (contents) => {
        const count = (contents & 0xff) / wordsEach;
        return fits(contents >> 8, count) ? (first + (contents >> 8)) | (count << 8) : Number.NaN;
      },
    ),
  );
}

export const singleList = floatList("Vd:D:imm8", S0, 1);
export const doubleList = floatList("D:Vd:imm8", D0, 2);
