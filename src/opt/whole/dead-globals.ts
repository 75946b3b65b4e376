/**
 * Removes the local functions, variables and aliases that nothing visible reaches, cycles included. What is in a named
 * section or a comdat stays, since the linker decides about those.
 */
import { isInNamedSection, runTimeHelpers } from "../../ir/internalize.js";
import type { GlobalValue } from "../../ir/module.js";
import { forEachReference, namesInAssembly } from "../../ir/references.js";
import type { ModulePass, PassContext } from "../pass.js";

function run(context: PassContext): void {
  const { module } = context;
  const named = namesInAssembly(module);
  const isHelper = runTimeHelpers(module);
  const isRoot = (global: GlobalValue): boolean => {
    if (!global.isLocal) return global.linkage !== "available_externally";
    return global.comdat !== null || isInNamedSection(global) || named.has(global.name) || isHelper(global.name);
  };
  const globals = [...module.globals.values()];
  const live = new Set(globals.filter(isRoot));
  for (const global of live) forEachReference(global, (mentioned) => live.add(mentioned));
  if (live.size === globals.length || !context.permit(deadGlobals.name, null)) return;
  for (const global of globals) if (!live.has(global)) module.globals.delete(global.name);
}

export const deadGlobals: ModulePass = { name: "dead-globals", effort: "quick", run };
