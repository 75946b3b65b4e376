/** Recognises the jump tables that compilers put straight after the instruction that uses them. */

/** Entries count units of `scaleBytes` from `baseOffset`, or with `isAbsolute` are addresses. */
export interface TableShape {
  readonly entryBytes: 1 | 2 | 4;
  readonly scaleBytes: 1 | 2;
  readonly isSigned: boolean;
  readonly isAbsolute: boolean;
  readonly baseOffset: number;
}

/** libgcc's helpers for Armv6-M, and thimble's, read the table at their return address. */
const CASE_HELPER = /^__gnu_thumb1_case_([su])([qh])i$/;

function relative(entryBytes: 1 | 2, baseOffset: number, isSigned = false, scaleBytes: 1 | 2 = 2): TableShape {
  return { entryBytes, scaleBytes, isSigned, isAbsolute: false, baseOffset };
}

/** The table that follows a call which ends at `end`, if any does. */
export function tableAfterCall(callee: string, end: number): TableShape | null {
  if (callee.startsWith("__thimble_dispatch_")) return relative(1, end);
  const helper = CASE_HELPER.exec(callee);
  return helper && relative(helper[2] === "q" ? 1 : 2, end, helper[1] === "s");
}

/** The table that would follow an instruction whose first operand is pc. `earlier` names the two before it, nearest first. */
export function tableAfterJump(operation: string, end: number, earlier: readonly string[]): TableShape | null {
  if (operation === "tbb" || operation === "tbh") return relative(operation === "tbb" ? 1 : 2, end);
  const load = earlier.find((name) => name === "ldrb.i" || name === "ldrh.i");
  if (operation === "add.r" && load) {
    return relative(load === "ldrb.i" ? 1 : 2, end + 2, earlier[0] === "sxth", earlier[0] === "lsl.i" ? 2 : 1);
  }
  const isAbsolute = operation === "mov.r" || operation === "ldr.r";
  return isAbsolute ? { entryBytes: 4, scaleBytes: 1, isSigned: false, isAbsolute, baseOffset: 0 } : null;
}

/** The offset that the entry at `offset` leads to. */
export function entryDestination(shape: TableShape, bytes: Buffer, offset: number): number {
  const entry = shape.isSigned ? bytes.readIntLE(offset, shape.entryBytes) : bytes.readUIntLE(offset, shape.entryBytes);
  return shape.baseOffset + entry * shape.scaleBytes;
}
