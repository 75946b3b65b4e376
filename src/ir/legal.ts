/**
 * Legal IR: what legalisation produces and selection reads. It uses the classes of ordinary IR, so the same analyses
 * and clean-up passes serve both. It has no poison: an operation computes what the processor's instruction does, and
 * a shift by 32 or more gives some value.
 *
 * Types     i32; i1; float and double only where the FPU computes in them. Pointers are i32. An operation with
 *           several results has a struct type, and is used only by `extractvalue`s that directly follow it.
 * Constants integer, float, undef, `address` and `blockaddress` (both i32). A callee is a global, inline assembly or
 *           an i32 value.
 * i1        is made by icmp, fcmp, cmpwide and the overflow tests; passes through and, or, xor, select and phi; and is
 *           used by br, select, and zext or sext to i32. icmp compares i32 only.
 * Integers  add sub mul and or xor shl lshr ashr; udiv and sdiv where the CPU divides. No other casts: a narrow value
 *           is extended by `and`, or by `shl` then `ashr`.
 * Floats    fneg fadd fsub fmul fdiv fcmp fpext fptrunc; fptosi fptoui sitofp uitofp with i32; bitcast between i32 and
 *           float. fcmp is never `true`, `false`, `one` or `ueq`.
 * Memory    load and store move `accessType` (i8, i16, i32, float or double), aligned enough for the CPU. A narrow
 *           load extends with zeros, or with the sign under `Flag.signed`. Atomic accesses are volatile ones between
 *           barriers. `alloca` is in the entry block, has no operands and reserves `accessType`.
 * Calls     have one operand for each of `signature.parameters`. `ret` has one for each of the function's results.
 *           Inline assembly has one operand per input or memory constraint and one result per register output, with
 *           a 64-bit value in core registers as two, low word first; its prototype keeps the original types.
 * Pinning   `freeze x` is x in a register: selection folds nothing through it, but may rematerialise a frozen constant.
 * Control   br, switch (on i32), indirectbr, callbr, ret, unreachable, phi and select.
 */

export type LegalOpcode =
  /** (aLow, aHigh, bLow, bHigh) gives {low, high}. */
  | "addwide"
  | "subwide"
  /** (aLow, aHigh, bLow, bHigh) gives i1, for predicates other than eq and ne. */
  | "cmpwide"
  /** (a, b) gives {low, high}. Thumb-2 only. */
  | "umulwide"
  | "smulwide"
  /** (a, b) gives i1: whether signed a + b, or a - b, overflows. */
  | "addoverflows"
  | "suboverflows"
  /** (value, amount): rotates right by the amount modulo 32. */
  | "rotr"
  | "bswap"
  /** Thumb-2 only; 32 for zero. */
  | "clz"
  /** (low, high) gives a double, and back. Only with a double-precision FPU. */
  | "packdouble"
  | "unpackdouble"
  /**
   * The instruction that `detail.operation` names in the encoding table. Results, then operands, are its operands in
   * order, with integer constants for immediates. One that it both reads and writes is a result and also an operand.
   */
  | "target"
  /** The address of the function's first stack argument. Registers in `Signature.pushedRegisters` lie just below. */
  | "incomingarea"
  /** The address of the next call's first stack argument. Only calls without stack arguments may come between. */
  | "outgoingarea"
  /** (bytes): moves sp down by a multiple of 8 and gives an 8-aligned address. */
  | "stackallocate"
  | "stacksave"
  | "stackrestore"
  | "returnaddress"
  | "frameaddress"
  /** (address of a thread-local variable) gives its offset from the thread pointer. */
  | "threadoffset";

/** A register (see target/registers.ts) if not negative; otherwise see `stackLocation`. */
export type Location = number;

/** The location of the stack argument at that offset from sp at the call. */
export function stackLocation(offsetBytes: number): Location {
  return -1 - offsetBytes;
}

export function stackOffsetBytes(location: Location): number {
  return -1 - location;
}

/**
 * An attribute for local functions that thimble makes itself, and for their calls: arguments and results take r0-r6, in
 * order, up to the first that is reserved, and the callee may change all of those that it uses.
 */
export const MORE_REGISTERS = "thimble-more-registers";

/** Where AAPCS puts each register-sized part of the arguments and results. */
export interface Signature {
  readonly parameters: readonly Location[];
  readonly results: readonly Location[];
  /** The size of the stack arguments, including those that are reached through `incomingarea` or `outgoingarea`. */
  readonly stackBytes: number;
  /** How many registers, counting down from r3, the callee pushes to join its stack arguments (varargs, byval). */
  readonly pushedRegisters: number;
}
