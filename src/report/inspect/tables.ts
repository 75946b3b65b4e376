/** Recognises the jump tables that compilers put straight after the instruction that uses them. */
import { PC } from "../../target/registers.js";
import type { Reading } from "./reading.js";

/** Entries count halfwords from `baseOffset`, or with `isAbsolute` are addresses. */
export interface TableShape {
  readonly entryBytes: 1 | 2 | 4;
  readonly isSigned: boolean;
  readonly isAbsolute: boolean;
  readonly baseOffset: number;
}

/** libgcc's helpers for Armv6-M read the table at their return address. */
const CASE_HELPER = /^__gnu_thumb1_case_([su])([qh])i$/;

/** The table that would follow an instruction which ends at `end`. `loadBytes` is the size of the latest load. */
export function tableAfter(reading: Reading, end: number, loadBytes: number, callee: string): TableShape | null {
  const { operation, operands } = reading.decoded.instruction;
  const relative = (entryBytes: 1 | 2, baseOffset: number, isSigned = false): TableShape => ({
    entryBytes,
    isSigned,
    isAbsolute: false,
    baseOffset,
  });
  if (operation === "bl") {
    const helper = CASE_HELPER.exec(callee);
    return helper && relative(helper[2] === "q" ? 1 : 2, end, helper[1] === "s");
  }
  if (operands[0] !== PC) return null;
  if (operation === "tbb" || operation === "tbh") return relative(operation === "tbb" ? 1 : 2, end);
  if (operation === "add.r" && loadBytes < 4) return relative(loadBytes === 1 ? 1 : 2, end + 2);
  if (operation === "mov.r" || operation === "ldr.r")
    return { entryBytes: 4, isSigned: false, isAbsolute: true, baseOffset: 0 };
  return null;
}

/** The offset that the entry at `offset` leads to. */
export function entryDestination(shape: TableShape, bytes: Buffer, offset: number): number {
  const entry = shape.isSigned ? bytes.readIntLE(offset, shape.entryBytes) : bytes.readUIntLE(offset, shape.entryBytes);
  return shape.baseOffset + entry * 2;
}
