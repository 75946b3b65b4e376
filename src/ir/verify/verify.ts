/** Checks IR, from a user or from a pass. The first fault is thrown as an InputError with its place. */
import { InputError } from "../../support/errors.js";
import type { Constant } from "../constants.js";
import type { GlobalAlias, GlobalValue, GlobalVariable, IrFunction, Module } from "../module.js";
import { entriesOf, forEachReference, isDefinition, isGlobal } from "../references.js";
import { i32, pointerType, structType, voidType } from "../types.js";
import { BodyChecker } from "./body.js";
import { legalFault } from "./legal.js";
import { type Fault, ordinaryFault, valueTypeFault } from "./ordinary.js";

/** Longer chains of aliases are taken for cycles. */
const MAX_ALIAS_STEPS = 64;

function refuse(global: GlobalValue, fault: Fault | undefined): void {
  if (fault) throw new InputError(`@${global.name}: ${fault}`, global.origin);
}

function prototypeFault({ prototype, parameters, signature }: IrFunction): Fault | undefined {
  if (signature !== null) {
    return parameters.length === signature.parameters.length ? null : "its parameters do not match its signature";
  }
  const { type, parameterAttributes } = prototype;
  const isListed = parameters.length === type.parameters.length && parameterAttributes.length === parameters.length;
  if (!isListed || parameters.some((parameter, position) => parameter.type !== type.parameters[position])) {
    return "its parameters do not match its prototype";
  }
  return [...type.parameters, ...(type.result === voidType ? [] : [type.result])].map(valueTypeFault).find(Boolean);
}

/** A function with a `signature` is held to the rules of legal IR. */
export function verifyFunction(subject: IrFunction, isJustParsed = false): void {
  if (subject.isDeclaration) return;
  refuse(subject, prototypeFault(subject));
  new BodyChecker(subject, !isJustParsed).check(subject.signature === null ? ordinaryFault : legalFault);
}

function linkageFault(global: GlobalValue): Fault {
  const { linkage } = global;
  const isAllowed = isDefinition(global)
    ? linkage !== "extern_weak" && (global.kind === "variable" || (linkage !== "appending" && linkage !== "common"))
    : linkage === "external" || linkage === "extern_weak";
  return isAllowed ? null : `this kind of global cannot have ${linkage} linkage`;
}

function variableFault(variable: GlobalVariable): Fault {
  const { name, linkage, valueType, initializer } = variable;
  if (initializer !== null && initializer.type !== valueType) return "the initialiser has the wrong type";
  if (linkage === "appending" && valueType.kind !== "array") return "only an array can have appending linkage";
  if (!/^llvm\.global_[cd]tors$/.test(name)) return null;
  const isList = valueType.kind === "array" && valueType.element === structType([i32, pointerType, pointerType]);
  const hasPriority = (entry: Constant): boolean => entry.kind !== "aggregate" || entry.elements[0].kind === "integer";
  return isList && entriesOf(variable).every(hasPriority) ? null : "it must be an array of { i32, ptr, ptr }";
}

function aliasFault(alias: GlobalAlias): Fault {
  let target: Constant = alias;
  for (let step = 0; step < MAX_ALIAS_STEPS; step++) {
    if (target.kind === "alias") target = target.aliasee;
    else if (target.kind === "address") target = target.global;
    else if (target.kind === "expression" && target.op === "inttoptr") return null;
    else return isGlobal(target) && isDefinition(target) ? null : "an alias must name a definition in the same file";
  }
  return "this alias leads back to itself, or through too many others";
}

/** `isJustParsed` spares the checks of links and lists, which no text can make wrong. */
export function verifyModule(module: Module, isJustParsed = false): void {
  for (const [name, owner] of module.globals) {
    refuse(owner, name === owner.name ? linkageFault(owner) : `it is listed as @${name}`);
    if (owner.kind === "function") verifyFunction(owner, isJustParsed);
    else refuse(owner, owner.kind === "variable" ? variableFault(owner) : aliasFault(owner));
    forEachReference(owner, (global, _, isCallee) => {
      if (module.globals.get(global.name) !== global)
        refuse(owner, `it refers to @${global.name}, which is not in the module`);
      if (!isCallee && global.name.startsWith("llvm.")) refuse(owner, `the address of @${global.name} cannot be taken`);
    });
  }
}
