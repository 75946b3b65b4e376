/**
 * Simplifies the local variables whose addresses do not escape. One that is never read loses its stores; one that keeps
 * its first value becomes a constant; one that is only used field by field is split, so that the same can be asked of
 * each field, and zero fields leave flash for `.bss`.
 *
 *     @s = global { i32, [99 x i32] } { 7, zeroinitializer }      =>      @s.0 = global i32 7;  @s.8 = global i32 0
 */
import { type Constant, isSameValue, zeroConstant } from "../../ir/constants.js";
import type { Instruction } from "../../ir/instruction.js";
import { isInNamedSection } from "../../ir/internalize.js";
import { addressOperand, splitAddress } from "../../ir/memory.js";
import { GlobalVariable, type IrFunction } from "../../ir/module.js";
import { i32, storeBytes } from "../../ir/types.js";
import { present } from "../../support/errors.js";
import { addTo } from "../../support/lists.js";
import type { PassContext } from "../pass.js";
import { type AddressUse, followAddress } from "./address-use.js";
import { constantAt, isAllZero } from "./contents.js";
import type { Survey } from "./survey.js";

export const VARIABLES_PART = "variables";

/** Of a load or store; null for another kind of access, or a place that is not constant. */
function offsetOf(access: Instruction, variable: GlobalVariable): number | null {
  const address = access.op === "call" ? null : splitAddress(addressOperand(access));
  return address?.base === variable ? address.offsetBytes : null;
}

function firstValue(access: Instruction, variable: GlobalVariable): Constant | null {
  const initializer = present(variable.initializer);
  if (access.op !== "call" && initializer === zeroConstant(initializer.type)) return zeroConstant(access.accessType);
  const offsetBytes = offsetOf(access, variable);
  return offsetBytes === null ? null : constantAt(initializer, offsetBytes, access.accessType);
}

function removeStores(variable: GlobalVariable, { reads, writes, isDirect }: AddressUse): (() => void) | null {
  const changesNothing = (write: Instruction): boolean => {
    const value = firstValue(write, variable);
    return value !== null && isSameValue(value, write.operands[0]);
  };
  if (!isDirect || writes.size === 0 || (reads.size > 0 && ![...writes].every(changesNothing))) return null;
  return () => {
    for (const write of writes) write.erase();
  };
}

/** Zeros stay in RAM, where they are free; so does what a function in a named section reads, as flash may be busy. */
function makeConstant(variable: GlobalVariable, { reads, writes, isDirect }: AddressUse): (() => void) | null {
  if (writes.size > 0 || variable.isConstant) return null;
  const known = isDirect ? [...reads].filter((read) => firstValue(read, variable) !== null) : [];
  const staysInRam =
    isAllZero(present(variable.initializer)) || [...reads].some(({ block }) => isInNamedSection(block.parent));
  if (staysInRam && known.length === 0) return null;
  return () => {
    for (const read of known) read.replaceWith(present(firstValue(read, variable)));
    variable.isConstant = !staysInRam;
  };
}

function split(variable: GlobalVariable, use: AddressUse, { module }: PassContext): (() => void) | null {
  if (!use.isDirect || variable.isConstant) return null;
  const fields = new Map<number, Instruction[]>();
  for (const access of [...use.reads, ...use.writes]) {
    const offsetBytes = offsetOf(access, variable);
    if (offsetBytes === null || firstValue(access, variable) === null) return null;
    addTo(fields, offsetBytes, access);
  }
  let endBytes = 0;
  let idleBytes = variable.valueType.sizeBytes;
  let hasOneWayField = false;
  for (const [offsetBytes, accesses] of [...fields].sort(([first], [second]) => first - second)) {
    const [{ accessType, op }] = accesses;
    if (offsetBytes < endBytes || accesses.some((access) => access.accessType !== accessType)) return null;
    if (accessType.sizeBytes >= variable.valueType.sizeBytes) return null;
    endBytes = offsetBytes + storeBytes(accessType);
    if (!isAllZero(present(firstValue(accesses[0], variable)))) idleBytes -= accessType.sizeBytes;
    hasOneWayField ||= accesses.every((access) => access.op === op);
  }
  const savesFlash = idleBytes > 2 * i32.sizeBytes && !isAllZero(present(variable.initializer));
  if (fields.size === 0 || !(hasOneWayField || savesFlash)) return null;
  return () => {
    for (const [offsetBytes, accesses] of fields) {
      const { accessType } = accesses[0];
      const field = module.add(new GlobalVariable(module.unusedName(`${variable.name}.${offsetBytes}`), accessType));
      field.initializer = firstValue(accesses[0], variable);
      field.linkage = variable.linkage;
      field.origin = variable.origin;
      field.alignBytes = accessType.alignBytes;
      for (const access of accesses) {
        access.setOperand(access.op === "store" ? 1 : 0, field);
        access.alignBytes = field.alignBytes;
      }
    }
  };
}

/** No load or store needs more than a word's alignment, and less lets the object fill a hole or join a literal pool. */
function loosen(variable: GlobalVariable, use: AddressUse): void {
  if (!use.isCompared) variable.unnamedAddress = "global";
  const accesses = [...use.reads, ...use.writes];
  const alignBytes = variable.alignBytes || variable.valueType.alignBytes;
  if (!use.isDirect || alignBytes <= i32.alignBytes || accesses.some(({ op }) => op === "call")) return;
  variable.alignBytes = i32.alignBytes;
  for (const access of accesses) access.alignBytes = Math.min(access.alignBytes, i32.alignBytes);
}

/** Returns the functions that it changed. */
export function simplifyVariables(survey: Survey, context: PassContext): Set<IrFunction> {
  const changed = new Set<IrFunction>();
  for (const variable of context.module.variables()) {
    // Most variables are strings, with nothing left to gain.
    const { isConstant, unnamedAddress, alignBytes } = variable;
    const isDone = isConstant && unnamedAddress === "global" && alignBytes > 0 && alignBytes <= i32.alignBytes;
    const use = isDone ? null : followAddress(variable, survey);
    if (use === null) continue;
    const edit = removeStores(variable, use) ?? makeConstant(variable, use) ?? split(variable, use, context);
    if (edit === null) loosen(variable, use);
    else if (context.permit(VARIABLES_PART, null)) {
      for (const { block } of [...use.reads, ...use.writes]) changed.add(block.parent);
      edit();
    }
  }
  return changed;
}
