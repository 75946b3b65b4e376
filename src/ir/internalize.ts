/** `--export`: makes every definition internal unless something that the IR does not show may need its symbol. */
import { UsageError } from "../support/errors.js";
import type { GlobalValue, Module } from "./module.js";
import { isDefinition, namesInAssembly, usedGlobals } from "./references.js";

const helperName =
  /^(__(aeabi|gnu|atomic|sync)_\w+|__[a-z]+[hsdt][ifc]\d?|__clear_cache|mem(cpy|move|set)|f(mod|min|max)f?)$/;

/** Tells whether generated code may call a symbol although the IR has no call to it. */
export function runTimeHelpers(module: Module): (name: string) => boolean {
  return helpersAmong(module.globals.keys());
}

/** The same, from the names that the IR declares. */
export function helpersAmong(declared: Iterable<string>): (name: string) => boolean {
  const names = [...declared];
  const intrinsics = new Set(names.filter((name) => /^llvm\..*f\d+\b/.test(name)).map((name) => name.split(".")[1]));
  if (intrinsics.has("roundeven")) intrinsics.add("nearbyint");
  if (intrinsics.has("sincos")) intrinsics.add("sin").add("cos");
  return (name) =>
    helperName.test(name) || intrinsics.has(name) || (name.endsWith("f") && intrinsics.has(name.slice(0, -1)));
}

/** By an attribute, or by `#pragma clang section`. */
export function isInNamedSection(global: GlobalValue): boolean {
  if (global.section !== null) return true;
  if (global.kind === "function") return global.hasAttribute("implicit-section-name");
  return global.kind === "variable" && [...global.attributes.keys()].some((name) => name.endsWith("-section"));
}

/** The globals that an object made of the module would define. */
export function definedSymbols({ globals }: Module): GlobalValue[] {
  return [...globals.values()].filter(
    (global) => isDefinition(global) && global.linkage !== "appending" && global.linkage !== "available_externally",
  );
}

export function internalize(module: Module, exports: Iterable<string>): void {
  const names = new Set([...exports, ...namesInAssembly(module)]);
  const used = usedGlobals(module);
  const isHelper = runTimeHelpers(module);
  const definitions = definedSymbols(module);
  const stays = (global: GlobalValue): boolean =>
    names.has(global.name) || used.has(global) || isInNamedSection(global) || isHelper(global.name);
  // The linker keeps or drops a comdat whole, so one visible member keeps them all as they are.
  const visibleComdats = new Set(definitions.filter((each) => !each.isLocal && stays(each)).map((each) => each.comdat));
  for (const global of definitions) {
    if (global.comdat !== null && visibleComdats.has(global.comdat)) continue;
    global.comdat = null;
    if (global.isLocal || stays(global)) continue;
    global.linkage = "internal";
    global.visibility = "default";
  }
}

/**
 * Takes apart each comdat that has only local members, as link-time optimisation leaves them. No other object can stand
 * in for such a group, and its members could share no code or pool with the rest.
 */
export function dissolveLocalComdats(module: Module): void {
  const globals = [...module.globals.values()];
  const visible = new Set(globals.filter((global) => !global.isLocal).map((global) => global.comdat?.name));
  for (const global of globals) {
    if (global.comdat && !visible.has(global.comdat.name) && !isInNamedSection(global)) global.comdat = null;
  }
}

/** A misspelt export would let the real one be dropped. */
export function checkExports(exports: readonly string[] | undefined, isKnown: (name: string) => boolean): void {
  const stranger = exports?.find((name) => !isKnown(name));
  if (stranger !== undefined) throw new UsageError(`--export names '${stranger}', which the input does not have`);
}
