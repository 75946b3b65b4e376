/**
 * Calls to the run-time library. Their declarations belong to no module; a label is found by name. Only functions that
 * libgcc and newlib have on every Cortex-M are used.
 */
import { type Attributes, Flag, noAttributes, type Value } from "../ir/instruction.js";
import { IrFunction, plainPrototype } from "../ir/module.js";
import { functionType, type Type } from "../ir/types.js";
import { layOutCall } from "./abi.js";
import type { Emitter } from "./emitter.js";
import { appendParts, emitCall, takeLeaves } from "./parts.js";
import { type Scalar, Upper } from "./scalar.js";

/** "frame" is for a function that may be given the address of something on the caller's stack. */
export type Effects = "none" | "memory" | "frame" | "returns twice";

const attributesByEffects: Readonly<Record<Effects, Attributes>> = {
  none: new Map(Object.entries({ memory: "none", willreturn: "" })),
  memory: noAttributes,
  frame: noAttributes,
  "returns twice": new Map([["returns_twice", ""]]),
};

const zeroExtended: Attributes = new Map([["zeroext", ""]]);

/** A function that matches one of these may be called by another that matches it, so it may call none of them. */
const families = [
  /^(__aeabi_)?mem(cpy|move)[48]?$/,
  /^(__aeabi_)?mem(set|clr)[48]?$/,
  /^__(aeabi_u?idiv(mod)?|u?(div|mod)si3|u?divmodsi4)$/,
  /^__(aeabi_u?ldivmod|u?(div|mod)di3|u?divmoddi4)$/,
  /^__(aeabi_lmul|muldi3)$/,
  /^__(aeabi_l(lsl|lsr|asr)|(ashl|lshr|ashr)di3)$/,
];

/** False inside the helper's own definition. */
export function mayCall({ subject }: Emitter, name: string): boolean {
  const own = subject.name;
  if (own === name) return false;
  if (!own.startsWith("__") && !own.startsWith("mem")) return true;
  return !families.some((family) => family.test(own) && family.test(name));
}

const declarations = new Map<string, IrFunction>();

function declare(name: string, result: Type, values: readonly Scalar[], effects: Effects): IrFunction {
  let key = `${name} ${result.id}`;
  for (const { type } of values) key += ` ${type.id}`;
  let declaration = declarations.get(key);
  if (declaration === undefined) {
    const types = values.map(({ type }) => type);
    declaration = new IrFunction(name, {
      ...plainPrototype(functionType(result, types)),
      // The run-time ABI's helpers pass floats in core registers whatever the float ABI.
      callingConvention: name.startsWith("__aeabi_") ? "arm_aapcscc" : "",
      attributes: attributesByEffects[effects],
      resultAttributes: zeroExtended,
    });
    declarations.set(key, declaration);
  }
  return declaration;
}

/** Narrow arguments and results are zero-extended. Gives the result's leaves. */
export function callRuntime(
  emitter: Emitter,
  name: string,
  result: Type,
  values: readonly Scalar[],
  effects: Effects = "none",
): Scalar[] {
  if (!mayCall(emitter, name)) emitter.refuse(`an operation that needs '${name}', inside '${emitter.subject.name}',`);
  const callee = declare(name, result, values, effects);
  const layout = layOutCall(callee.prototype, callee.prototype.type.parameters, emitter.target);
  const parts: Value[] = [];
  appendParts(emitter, parts, layout.signature.parameters, values, Upper.zeros);
  const call = emitCall(emitter, callee, layout, parts, effects === "none" || effects === "memory" ? Flag.tail : 0);
  return takeLeaves(emitter, emitter.results(call), result, Upper.zeros);
}

/** How recently a call made the value, which is then still in the first argument's registers; or -1. */
function freshness({ parts: [part] }: Scalar): number {
  if (part.kind !== "instruction") return part.kind === "argument" ? -1 - part.position : Number.NEGATIVE_INFINITY;
  return part.op === "call" || part.op === "extractvalue" ? part.id : -1;
}

/** Whether a helper that can take its operands in either order should take `right` first, to save moves. */
export function prefersSwapped(left: Scalar, right: Scalar): boolean {
  return freshness(right) > freshness(left);
}
