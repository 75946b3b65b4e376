/**
 * A variable that a handler writes and an accessor reads works without `volatile` as long as callers cannot see into the
 * accessor. Joined with its callers, a loop that waits for it would read it once.
 */
import { isOrdered } from "../ir/effects.js";
import type { GlobalValue, IrFunction, Module } from "../ir/module.js";
import { forEachReference } from "../ir/references.js";

export function calledNames(modules: readonly Module[]): Set<string> {
  const names = new Set<string>();
  for (const subject of modules.flatMap((module) => module.functions()))
    forEachReference(subject, ({ name }, _user, isCallee) => isCallee && names.add(name));
  return names;
}

function plainAccesses(subject: IrFunction, op: "load" | "store"): GlobalValue[] {
  const variables: GlobalValue[] = [];
  forEachReference(subject, (global, user) => {
    if (user?.op === op && global.kind === "variable" && !isOrdered(user)) variables.push(global);
  });
  return variables;
}

/** The name of such a variable, if the module has one. `isEntered` says whether only hardware can enter a function. */
export function unguardedVariable(module: Module, isEntered: (subject: IrFunction) => boolean): string | undefined {
  const isHandler = (subject: IrFunction): boolean =>
    subject.parameters.length === 0 && subject.prototype.type.result.kind === "void" && isEntered(subject);
  const functions = module.functions();
  const written = new Set(functions.filter(isHandler).flatMap((handler) => plainAccesses(handler, "store")));
  return functions
    .filter((subject) => written.size > 0 && !subject.isLocal && subject.name !== "main" && !isHandler(subject))
    .flatMap((accessor) => plainAccesses(accessor, "load"))
    .find((variable) => written.has(variable))?.name;
}
