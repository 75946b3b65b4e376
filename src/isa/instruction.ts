/**
 * Instructions name an operation, not a form: the table lists each operation's encodings, and the smallest that fits
 * the operands, the flags and the CPU is chosen late.
 *
 * An operation's name is its mnemonic, with a suffix where the mnemonic has several shapes: `.i` immediate, `.r`
 * register, `.pre` and `.post` indexed with write-back, `.lit` pc-relative, `.wb` write-back. Its operands are numbers,
 * flattened in the order of the assembly text with none left out: `adds r0, r1` is `add.r` with [0, 0, 1, 0].
 */

/** In encoding order, so `condition ^ 1` is the opposite. */
// biome-ignore format: in pairs
export const Condition = {
  eq: 0, ne: 1, hs: 2, lo: 3, mi: 4, pl: 5, vs: 6, vc: 7, hi: 8, ls: 9, ge: 10, lt: 11, gt: 12, le: 13, al: 14,
} as const;

export const ShiftKind = { lsl: 0, lsr: 1, asr: 2, ror: 3, rrx: 4 } as const;

/** A shift operand; 0 is no shift. */
export function shiftOperand(kind: number, amount: number): number {
  return (kind << 8) | amount;
}

/** What the instruction must do with the flags. Compares always set them, whatever this says. */
export type FlagEffect = "keep" | "set" | "either";

export interface Instruction {
  readonly operation: string;
  /**
   * Registers as in target/registers.ts; immediates as signed 32-bit values (a float immediate is its 8-bit encoding);
   * core register lists as masks; a float register list as `first | count << 8`; a label as its distance in bytes
   * from the pc value that the instruction uses.
   */
  readonly operands: readonly number[];
  /** Anything but `al` needs `insideIt`, except on `b`. */
  readonly condition: number;
  readonly insideIt: boolean;
  readonly flags: FlagEffect;
  /** 2 or 4 for `.n` or `.w`; 0 for the smallest. */
  readonly widthBytes: number;
}

/** One encoding of an operation, as the allocator prices it. */
export interface Form {
  readonly bytes: 2 | 4;
  /** "optional" has an S bit; "outside-it" sets the flags unless inside an IT block. */
  readonly setsFlags: "never" | "always" | "outside-it" | "optional";
  /** By operand position: the core registers allowed there, or 0 if the operand is not a core register. */
  readonly registerMasks: readonly number[];
  /** The position of the operand that must be the same register as operand 0, or -1. */
  readonly tiedOperand: number;
  /** Whether every operand that is not a single register fits. */
  fitsImmediates(operands: readonly number[]): boolean;
}
