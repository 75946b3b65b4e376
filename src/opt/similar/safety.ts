/** Which functions may give code to another function, and the internal functions that receive it. */
import { namesLinkRegister } from "../../ir/effects.js";
import { type Attributes, Flag, type Instruction, type Prototype, type Value } from "../../ir/instruction.js";
import { IrFunction } from "../../ir/module.js";
import { forEachGlobalIn } from "../../ir/references.js";
import type { Type } from "../../ir/types.js";
import { touchesFloats } from "../float-unit.js";
import { callsReturnsTwice } from "../promote-allocas.js";
import { instructionsOf } from "./estimate.js";
import { isOpenExclusiveLoad } from "./exclusives.js";
import { intrinsicName } from "./operations.js";

/** On a function that is a call level which the source did not have. */
export const HELPER_ATTRIBUTE = "thimble-helper";

const RESTRICTIONS = ["noinline", "nooutline", "strictfp", "disable-tail-calls", "no-jump-tables"];
const callerIntrinsic = /^llvm\.((addressof)?returnaddress|frameaddress|sponentry|read_(volatile_)?register)/;
const exclusiveIntrinsic = /^llvm\.(arm\.(ld|st)[ral]ex|write_register)/;

/** It could tell if another function came between it and its caller. */
export function looksAtCaller(subject: IrFunction): boolean {
  return (
    subject.hasAttribute("naked") ||
    instructionsOf(subject).some((at) => namesLinkRegister(at) || callerIntrinsic.test(intrinsicName(at)))
  );
}

function pinsFunction(instruction: Instruction): boolean {
  if (instruction.detail?.kind !== "call") return false;
  if (namesLinkRegister(instruction)) return true;
  const name = intrinsicName(instruction);
  if (callerIntrinsic.test(name) || exclusiveIntrinsic.test(name) || instruction.flags & Flag.musttail) return true;
  return isOpenExclusiveLoad(instruction);
}

/** Whether its body may be rearranged at all. */
export function canRearrange(subject: IrFunction): boolean {
  if (subject.hasAttribute("optnone") || subject.hasAttribute("naked")) return false;
  if (subject.blocks.some((block) => block.addressTaken || block.terminator.op === "callbr")) return false;
  return !callsReturnsTwice(subject) && !instructionsOf(subject).some(pinsFunction);
}

/** Whether its code may move to another function. A run-time helper's might come to call itself. */
export function canGiveCode(subject: IrFunction, isRunTimeHelper: (name: string) => boolean): boolean {
  if (subject.isReplaceable || subject.linkage === "available_externally") return false;
  return !isRunTimeHelper(subject.name) && canRearrange(subject);
}

/** Whether it names something that only its own comdat may name. */
export function isInsideComdat(value: Value): boolean {
  let isInside = false;
  forEachGlobalIn(value, ({ isLocal, comdat }) => {
    if (isLocal && comdat !== null) isInside = true;
  });
  return isInside;
}

export function reachesIntoComdat({ operands }: Instruction): boolean {
  return operands.some(isInsideComdat);
}

export function usesFloats(subject: IrFunction): boolean {
  return instructionsOf(subject).some(touchesFloats);
}

/** What the source forbids for a function's code. It holds wherever that code goes. */
export function restrictionsOf(members: readonly IrFunction[]): Attributes {
  const restrictions = new Map<string, string | Type>();
  for (const name of RESTRICTIONS) {
    for (const { prototype } of members) {
      const value = prototype.attributes.get(name);
      if (value !== undefined && value !== "false") restrictions.set(name, value);
    }
  }
  return restrictions;
}

/** For a function that takes code from these: the attributes that say how to compile it, not what it does. */
export function codeAttributes(members: readonly IrFunction[]): Attributes {
  const { attributes } = members[0].prototype;
  const settings = [...attributes].filter(([name]) => /^(target-|minsize$|optsize$|nounwind$|frame-)/.test(name));
  return new Map([...settings, ...restrictionsOf(members)]);
}

/** An internal function with no body yet, in no module, that will lie where `neighbour` does. */
export function internalFunction(name: string, prototype: Prototype, neighbour: IrFunction): IrFunction {
  const made = new IrFunction(name, prototype);
  made.linkage = "internal";
  made.unnamedAddress = "global";
  made.section = neighbour.section;
  made.origin = neighbour.origin;
  return made;
}
