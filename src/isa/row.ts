/**
 * The notation of the encoding table. Names of encodings and fields are those of the Armv7-M and Armv8-M Architecture
 * Reference Manuals.
 */
import type { Codec } from "./codecs.js";
import type { Form } from "./instruction.js";

export const Flag = { N: 8, Z: 4, C: 2, V: 1 } as const;
export const ALL_FLAGS = 15;

export interface Effects {
  /** Sets of `Flag` bits. The condition's flags and the carry that `rrx` shifts in are not counted here. */
  readonly flagsRead: number;
  /** Overwritten whenever the instruction sets the flags. */
  readonly flagsWritten: number;
  /** Overwritten or kept, depending on the operands. */
  readonly flagsMaybeWritten: number;
  /** Compares and the like set the flags with no `s` in their mnemonic. */
  readonly alwaysSetsFlags: boolean;
  readonly loads: boolean;
  readonly stores: boolean;
  /** Reads or changes state that no operand names: sp for push and pop, the GE, Q and float flags, monitors, modes. */
  readonly hasSideEffects: boolean;
  /** Always transfers control. Others may, by writing pc. */
  readonly branches: boolean;
}

/** A combination of operands that the manual calls unpredictable. */
export interface Restriction {
  /** What must hold instead. */
  readonly message: string;
  isBrokenBy(operands: readonly number[]): boolean;
}

export interface EncodingOptions {
  /**
   * Codecs by operand name. One that is left out is a low register in a 3-bit field, any register but sp and pc in a
   * 4-bit one, or an unsigned number; with no field it is 0.
   */
  readonly operands?: Readonly<Record<string, Codec>>;
  /** By default "optional" if there is an S field. */
  readonly setsFlags?: Form["setsFlags"];
  /** `Feature` bits; by default Thumb-2 for 32 bits and none for 16. */
  readonly needs?: number;
  readonly unpredictable?: readonly Restriction[];
  readonly outsideItOnly?: boolean;
  /** The operation that these bits decode as, if it is another one. */
  readonly aliasOf?: string;
  /** The operation that has narrow forms of the same thing, as `mov.i` has for `movw`. */
  readonly narrowedBy?: string;
  /** If not the operation's own. */
  readonly mnemonic?: string;
  /** The manual spells this 32-bit form without `.w`, and llvm-mc refuses it with one. */
  readonly withoutWidthSuffix?: boolean;
}

export interface EncodingRow {
  readonly name: string;
  /**
   * From the top bit down: fixed bits, and fields as `name:width`. Without a width, `immN` has N bits, registers and
   * `cond` have 4, and anything else has 1. Fields `Rdn` and `Rdm` hold the destination and a source tied to it.
   */
  readonly bits: string;
  readonly options: EncodingOptions;
}

export interface OperationRow {
  readonly name: string;
  /** Assembly text with named operands. `=` marks one that is written, `+` one that is read and written. */
  readonly syntax: string;
  readonly effects: Partial<Effects>;
  /** In order of preference, narrow first. A function, so that only the operations in use cost any time. */
  readonly encodings: () => readonly EncodingRow[];
}

export function encoding(name: string, bits: string, options: EncodingOptions = {}): EncodingRow {
  return { name, bits, options };
}

export function operation(
  name: string,
  syntax: string,
  effects: Partial<Effects>,
  encodings: () => readonly EncodingRow[],
): OperationRow {
  return { name, syntax, effects, encodings };
}

/** An operation that is named by its mnemonic and has only a T1 encoding. */
export function simple(
  syntax: string,
  effects: Partial<Effects>,
  bits: string,
  options: EncodingOptions = {},
): OperationRow {
  return operation(syntax.split(" ", 1)[0], syntax, effects, () => [encoding("T1", bits, options)]);
}

export function distinct(first: number, second: number, message: string): Restriction {
  return { message, isBrokenBy: (operands) => operands[first] === operands[second] };
}

export const pure: Partial<Effects> = {};
export const sideEffects: Partial<Effects> = { hasSideEffects: true };
