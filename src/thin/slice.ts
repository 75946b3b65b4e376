/** Some definitions of a module, with declarations of what they mention: the unit that a host imports. */
import { emptyCopy } from "../ir/clone.js";
import { type GlobalValue, GlobalVariable, IrFunction, Module, plainPrototype } from "../ir/module.js";
import { printModule } from "../ir/print/print.js";
import { forEachReference } from "../ir/references.js";
import { digestOf } from "./document.js";

function bareDeclaration(global: GlobalValue): GlobalValue {
  if (global.kind === "function") return Object.assign(emptyCopy(global), { section: null, comdat: null });
  const { name, valueType } = global;
  if (valueType.kind === "function") return new IrFunction(name, plainPrototype(valueType));
  const variable = new GlobalVariable(name, valueType);
  if (global.kind === "alias") return Object.assign(variable, { alignBytes: 1 });
  const { isConstant, externallyInitialized, alignBytes } = global;
  return Object.assign(variable, { isConstant, externallyInitialized, alignBytes });
}

/** How another module would declare it. */
export function declarationOf(global: GlobalValue): GlobalValue {
  const { threadLocal, unnamedAddress, origin, isLocal } = global;
  const visibility = isLocal ? "hidden" : global.visibility;
  return Object.assign(bareDeclaration(global), {
    linkage: global.linkage === "extern_weak" ? "extern_weak" : "external",
    visibility,
    threadLocal,
    unnamedAddress,
    origin,
  });
}

/** The definitions are the module's own objects, and still mention the module's own globals. */
export function sliceOf(definitions: readonly GlobalValue[]): Module {
  const slice = new Module();
  for (const definition of definitions) slice.add(definition);
  for (const definition of definitions) {
    forEachReference(definition, (global) => slice.globals.has(global.name) || slice.add(declarationOf(global)));
  }
  return slice;
}

function hasDebugInformation({ metadata }: Module): boolean {
  return [...metadata.values()].some(({ named }) => named.has("llvm.dbg.cu"));
}

/**
 * Gives a function that hashes all that importing a definition can change in a host. Debug information hangs together
 * across a file, so with it the file's digest counts too. The locals must have their stable names.
 */
export function definitionHasher(module: Module, fileDigest: string): (definition: GlobalValue) => string {
  const salt = hasDebugInformation(module) ? fileDigest : "";
  return (definition) => digestOf(salt + printModule(sliceOf([definition])));
}
