/** Rewrites what older versions of LLVM say into what version 22 says, so that later stages know one dialect. */
import { Builder } from "../builder.js";
import {
  type Attributes,
  type Instruction,
  noAttributes,
  type Opcode,
  type Prototype,
  type Value,
} from "../instruction.js";
import type { IrFunction } from "../module.js";
import { functionType, i8, integerType, pointerType } from "../types.js";

const oldAccess = { readnone: "none", readonly: "read", writeonly: "write" };
const oldLocations = {
  argmemonly: ["argmem"],
  inaccessiblememonly: ["inaccessiblemem"],
  inaccessiblemem_or_argmemonly: ["argmem", "inaccessiblemem"],
};

/** Also drops `align`, which belongs to the function's symbol. */
export function upgradeFunctionAttributes(written: Attributes): Attributes {
  const attributes = new Map(written);
  attributes.delete("align");
  const access = Object.entries(oldAccess).find(([name]) => attributes.delete(name))?.[1];
  const locations = Object.entries(oldLocations).find(([name]) => attributes.delete(name))?.[1];
  const memory = locations?.map((location) => `${location}: ${access ?? "readwrite"}`).join(", ") ?? access;
  if (memory !== undefined) attributes.set("memory", memory);
  return attributes;
}

/** Calls to these carry only debug information or hints in metadata, and are dropped. */
export function isDroppedIntrinsic(name: string): boolean {
  return name.startsWith("llvm.dbg.") || name === "llvm.experimental.noalias.scope.decl";
}

export function upgradeIntrinsicName(name: string): string {
  if (!name.startsWith("llvm.")) return name;
  if (/^llvm\.(va_start|va_end|va_copy|stacksave|stackrestore|thread\.pointer)$/.test(name)) return `${name}.p0`;
  if (name === "llvm.flt.rounds") return "llvm.get.rounding";
  return name.replace(/(\.(?:v\d+)?p0)(?:(?:p0|a\d+)*s_.*s(?=\.|$)|[^.]+)/g, "$1");
}

/** Before version 22, a lifetime marker took a size first. */
export function isOldLifetimeMarker(name: string, { type }: Prototype): boolean {
  return type.parameters.length === 2 && name.startsWith("llvm.lifetime.");
}

export function upgradeDeclaration(name: string, prototype: Prototype): Prototype {
  return isOldLifetimeMarker(name, prototype) ? keepParameters(prototype, 1) : prototype;
}

function keepParameters(prototype: Prototype, start: number, end?: number): Prototype {
  const { type, parameterAttributes } = prototype;
  return {
    ...prototype,
    type: functionType(type.result, type.parameters.slice(start, end), type.variadic),
    parameterAttributes: parameterAttributes.slice(start, end),
  };
}

function withPrototype(call: Instruction, change: (prototype: Prototype) => Prototype): void {
  if (call.detail?.kind === "call") call.detail = { ...call.detail, prototype: change(call.detail.prototype) };
}

/** With typed pointers, the width of an exclusive access was in the intrinsic's name. */
export function upgradeExclusiveAccess(call: Instruction, writtenName: string): void {
  const bits = /^llvm\.arm\.(?:ldr|lda|str|stl)ex\.p0i(8|16|32)$/.exec(writtenName)?.[1];
  if (bits === undefined) return;
  withPrototype(call, (prototype) => ({
    ...prototype,
    parameterAttributes: prototype.type.parameters.map((type) =>
      type === pointerType ? new Map([["elementtype", integerType(Number(bits))]]) : noAttributes,
    ),
  }));
}

/** Version 14 passed the labels of `asm goto` as the last arguments. */
export function upgradeLabelArguments(call: Instruction): void {
  const [callee] = call.operands;
  const labelCount = call.targets.length - 1;
  if (callee.kind !== "assembly" || labelCount === 0 || callee.constraints.includes("!")) return;
  if (call.operands.length <= labelCount) return;
  const constraints = callee.constraints.split(",");
  const end = constraints.findLastIndex((constraint) => !constraint.startsWith("~")) + 1;
  constraints.fill("!i", end - labelCount, end);
  call.setOperands([{ ...callee, constraints: constraints.join() }, ...call.operands.slice(1, -labelCount)]);
  withPrototype(call, (prototype) => keepParameters(prototype, 0, -labelCount));
}

/** How many zero-offset getelementptrs may stand between a lifetime marker and its alloca. */
const MAX_STEPS = 8;

function markedSlot(address: Value): Instruction | null {
  let value = address;
  for (let step = 0; step < MAX_STEPS && value.kind === "instruction"; step++) {
    if (value.op === "alloca") return value;
    if (value.op !== "getelementptr") break;
    if (!value.operands.slice(1).every((index) => index.kind === "integer" && index.value === 0n)) break;
    value = value.operands[0];
  }
  return null;
}

/**
 * `casts` are the bitcasts between typed pointers. `markers` are old lifetime markers: these now name an alloca itself,
 * and if one cannot, all go, since some markers without the others would end a slot's life too soon.
 */
export function upgradeBody(casts: readonly Instruction[], markers: readonly Instruction[]): void {
  for (const cast of casts) if (cast.operands[0] !== cast) cast.replaceWith(cast.operands[0]);
  const slots = markers.map((marker) => markedSlot(marker.operands[2]));
  const canKeep = !slots.includes(null);
  for (const [index, marker] of markers.entries()) {
    const slot = slots[index];
    if (canKeep && slot !== null) {
      marker.setOperands([marker.operands[0], slot]);
      withPrototype(marker, (prototype) => keepParameters(prototype, 1));
    } else if (marker.users.length === 0) marker.erase();
  }
}

/** LLVM has since dropped the other kinds of constant expression. */
export function isCurrentExpression(op: Opcode): boolean {
  return ["getelementptr", "ptrtoint", "inttoptr", "bitcast", "trunc", "add", "sub", "xor"].includes(op);
}

function holdsOldExpression(value: Value): boolean {
  return value.kind === "expression" && (!isCurrentExpression(value.op) || value.operands.some(holdsOldExpression));
}

function expand(value: Value, builder: Builder): Value {
  if (value.kind !== "expression" || !holdsOldExpression(value)) return value;
  const operands = value.operands.map((operand) => expand(operand, builder));
  const instruction = builder.emit(value.op, value.type, operands);
  instruction.predicate = value.predicate;
  if (value.op === "getelementptr") instruction.accessType = i8;
  return instruction;
}

/** Turns the dropped kinds of constant expression into instructions. */
export function expandOldExpressions(subject: IrFunction): void {
  for (const user of subject.blocks.flatMap((block) => block.instructions())) {
    for (const [position, operand] of user.operands.entries()) {
      if (!holdsOldExpression(operand)) continue;
      const builder = Builder.before(user.op === "phi" ? user.targets[position].terminator : user);
      user.setOperand(position, expand(operand, builder));
    }
  }
}
