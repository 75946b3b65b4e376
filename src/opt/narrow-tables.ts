/**
 * Stores each internal, read-only array of integers at the width that its values need, when every use of it is a load
 * that can be seen. A table that clang made for a function in a named section also moves to that section.
 *
 *     @t = constant [3 x i32] [1, 10, 200];  load i32, @t[%i]   =>   @t = constant [3 x i8] ...;  zext (load i8, @t[%i])
 */
import { Builder } from "../ir/builder.js";
import { addressConstant, type Constant, undefinedConstant, wordConstant, zeroConstant } from "../ir/constants.js";
import { isOrdered } from "../ir/effects.js";
import type { Instruction, Value } from "../ir/instruction.js";
import { isInNamedSection } from "../ir/internalize.js";
import { constantOffsetBytes } from "../ir/memory.js";
import type { GlobalValue, GlobalVariable, Module } from "../ir/module.js";
import { forEachReference, namesInAssembly } from "../ir/references.js";
import { arrayType, i8, i32, pointerType, type Type } from "../ir/types.js";
import type { ModulePass, PassContext } from "./pass.js";
import { choosePacking, elementAddress, loadPacked, type Packing, packedArray } from "./tables.js";

/** Tables that one pointer may point into, which must be packed alike, and all that uses them. */
interface Family {
  readonly tables: Set<GlobalVariable>;
  readonly users: Set<Instruction>;
  readonly elementType: Type;
}

function innermost(type: Type): Type {
  return type.kind === "array" ? innermost(type.element) : type;
}

function entriesOf(constant: Constant): Constant[] {
  if (constant.kind === "aggregate") return constant.elements.flatMap(entriesOf);
  if (constant.type.kind !== "array") return [constant];
  const type = innermost(constant.type);
  const entry = constant.kind === "zero" ? zeroConstant(type) : undefinedConstant(type);
  return new Array(constant.type.sizeBytes / type.sizeBytes).fill(entry);
}

/** The instructions that mention each table that might be narrowed. */
function findTables(module: Module): Map<GlobalValue, Instruction[]> {
  const mentions = new Map<GlobalValue, Instruction[]>();
  for (const table of module.variables()) {
    const { valueType, initializer } = table;
    const isPlain = table.isLocal && table.isConstant && !isInNamedSection(table) && !table.externallyInitialized;
    if (!isPlain || table.threadLocal || initializer === null || initializer.kind === "zero") continue;
    if (valueType.kind === "array" && valueType.sizeBytes > 0) mentions.set(table, []);
  }
  if (mentions.size === 0) return mentions;
  for (const owner of module.globals.values()) {
    const isKeptAsWritten = owner.kind === "function" && owner.hasAttribute("optnone");
    forEachReference(owner, (global, user) => {
      if (user === null || isKeptAsWritten) mentions.delete(global);
      else mentions.get(global)?.push(user);
    });
  }
  for (const name of namesInAssembly(module)) {
    const named = module.globals.get(name);
    if (named !== undefined) mentions.delete(named);
  }
  return mentions;
}

/** The bytes that each index of a getelementptr steps by, if it goes through arrays alone. */
function stridesBytes({ operands, accessType }: Instruction): number[] | null {
  const strides = [accessType.sizeBytes];
  for (let type = accessType; strides.length < operands.length - 1; type = type.element) {
    if (type.kind !== "array") return null;
    strides.push(type.element.sizeBytes);
  }
  return strides;
}

/** The operands of a user that must point into the family; null if it is a use that cannot be followed. */
function pointersOf(user: Instruction, elementType: Type): readonly Value[] | null {
  const { op, operands, type } = user;
  const { sizeBytes } = elementType;
  if (op === "load") return type === elementType && !isOrdered(user) ? operands : null;
  if (op === "icmp") return operands;
  if (type !== pointerType) return null;
  if (op === "phi" || op === "select") return op === "phi" ? operands : operands.slice(1);
  if (
    op !== "getelementptr" ||
    operands.slice(1).some((index) => index.type !== i32 || index.kind === "expression" || index.kind === "address")
  )
    return null;
  const steps = [constantOffsetBytes(user) ?? stridesBytes(user) ?? 1].flat();
  return steps.every((step) => step % sizeBytes === 0) ? [operands[0]] : null;
}

function familyOf(first: GlobalVariable, mentions: ReadonlyMap<GlobalValue, readonly Instruction[]>): Family | null {
  const elementType = innermost(first.valueType);
  const family: Family = { tables: new Set([first]), users: new Set(mentions.get(first)), elementType };
  for (const user of family.users) {
    const pointers = pointersOf(user, elementType);
    if (pointers === null) return null;
    if (user.type === pointerType) for (const next of user.users) family.users.add(next);
    for (const pointer of pointers) {
      if (pointer.kind === "instruction" && pointer.op !== "load" && pointer.type === pointerType) {
        family.users.add(pointer);
        continue;
      }
      const [table, offsetBytes] = pointer.kind === "address" ? [pointer.global, pointer.offsetBytes] : [pointer, 0];
      if (table.kind !== "variable" || !mentions.has(table) || pointer.type !== pointerType) return null;
      if (innermost(table.valueType) !== elementType || offsetBytes % elementType.sizeBytes !== 0) return null;
      if (!family.tables.has(table)) for (const next of mentions.get(table) ?? []) family.users.add(next);
      family.tables.add(table);
    }
  }
  return family;
}

function rescaleAddress(address: Instruction, ratio: number): void {
  const builder = Builder.before(address);
  const [base, ...indices] = address.operands;
  const offsetBytes = constantOffsetBytes(address);
  if (offsetBytes !== null) {
    address.replaceWith(elementAddress(builder, base, i8, wordConstant(offsetBytes / ratio)));
    return;
  }
  const step = (sum: Value, strideBytes: number, position: number): Value =>
    elementAddress(builder, sum, arrayType(i8, strideBytes / ratio), indices[position]);
  address.replaceWith((stridesBytes(address) ?? []).reduce(step, base));
}

function repack({ tables, users, elementType }: Family, packing: Packing): void {
  const ratio = elementType.sizeBytes / packing.entryType.sizeBytes;
  for (const table of tables) {
    table.initializer = packedArray(entriesOf(table.initializer as Constant), packing);
    table.valueType = table.initializer.type;
    table.alignBytes = packing.entryType.alignBytes;
  }
  for (const user of users) {
    for (const [position, operand] of user.operands.entries()) {
      if (operand.kind === "address")
        user.setOperand(position, addressConstant(operand.global, operand.offsetBytes / ratio));
    }
  }
  for (const user of users) {
    if (user.op === "load") user.replaceWith(loadPacked(Builder.before(user), user.operands[0], packing));
    else if (user.op === "getelementptr") rescaleAddress(user, ratio);
  }
}

function narrow(family: Family, context: PassContext): void {
  const { tables, users, elementType } = family;
  const entries = [...tables].flatMap((table) => entriesOf(table.initializer as Constant));
  const packing = choosePacking(entries, [...users].filter(({ op }) => op === "load").length);
  if (packing.entryType.sizeBytes < elementType.sizeBytes && context.permit(narrowTables.name, null))
    repack(family, packing);
}

function followIntoSection(table: GlobalVariable, users: readonly Instruction[]): void {
  const sections = new Set(users.map(({ block }) => block.parent.section));
  if (table.name.startsWith("switch.table.") && sections.size === 1) [table.section] = sections;
}

export const narrowTables: ModulePass = {
  name: "narrow-tables",
  effort: "normal",
  run(context) {
    const mentions = findTables(context.module);
    for (const table of context.module.variables()) followIntoSection(table, mentions.get(table) ?? []);
    for (const table of mentions.keys()) {
      const type = table.kind === "variable" ? innermost(table.valueType) : i8;
      const family = type.kind === "integer" && type.bits > 8 ? familyOf(table as GlobalVariable, mentions) : null;
      mentions.delete(table);
      if (family === null) continue;
      for (const member of family.tables) mentions.delete(member);
      narrow(family, context);
    }
  },
};
