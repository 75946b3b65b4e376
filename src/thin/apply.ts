/** The start of the third step: makes the module that a plan describes. It uses up the modules that it is given. */
import type { Constant } from "../ir/constants.js";
import { linkModules } from "../ir/link.js";
import type { GlobalValue, IrFunction, Module } from "../ir/module.js";
import { parseModule } from "../ir/parse/parse.js";
import { forEachReference, isDefinition, replaceReferences } from "../ir/references.js";
import { digestOf, sourceDigest } from "./document.js";
import { localSuffix, stableNames } from "./names.js";
import type { Plan, Source } from "./plan.js";
import { declarationOf, definitionHasher, sliceOf } from "./slice.js";

/** Call it after changing names. */
function reindex({ globals }: Module): void {
  const all = [...globals.values()];
  globals.clear();
  for (const global of all) globals.set(global.name, global);
}

function promote(global: GlobalValue, name: string): void {
  global.name = name;
  global.linkage = "external";
  global.visibility = "hidden";
}

/** Points every mention at the global that the module has under that name. */
function rebind(module: Module): void {
  const replacements = new Map<GlobalValue, Constant>();
  for (const owner of module.globals.values()) {
    forEachReference(owner, (global) => {
      const current = module.globals.get(global.name) ?? global;
      if (current !== global) replacements.set(global, current);
    });
  }
  replaceReferences(module.globals.values(), replacements);
}

/** The definitions that `source` lists, or null if the IR no longer has them as they were summarised, and verified. */
export function takeImports(text: string, file: string, source: Source): Module | null {
  const suffix = localSuffix(source.module);
  const wanted = new Set(source.names);
  const module = parseModule(text, file, (name) => wanted.has(name) || wanted.has(name + suffix));
  const byName = new Map<string, GlobalValue>();
  for (const [global, name] of stableNames(module)) {
    global.name = name;
    byName.set(global.isLocal ? name + suffix : name, global);
  }
  const definitions = source.names.flatMap((name) => byName.get(name) ?? []);
  if (digestOf(definitions.map(definitionHasher(module, sourceDigest(text))).join()) !== source.digest) return null;
  for (const [name, global] of byName) if (global.isLocal) promote(global, name);
  const slice = sliceOf(definitions);
  rebind(slice);
  for (const [file, metadata] of module.metadata) slice.metadata.set(file, metadata);
  return slice;
}

function withAttributes(subject: IrFunction, added: string, removed: readonly string[] = []): void {
  const attributes = new Map([...subject.prototype.attributes].filter(([name]) => !removed.includes(name)));
  subject.prototype = { ...subject.prototype, attributes: attributes.set(added, "") };
}

/** An unused declaration could make an imported weak reference strong. */
function removeUnusedDeclarations({ globals }: Module): void {
  const mentioned = new Set<GlobalValue>();
  for (const owner of globals.values()) forEachReference(owner, (global) => mentioned.add(global));
  for (const global of globals.values())
    if (!isDefinition(global) && global.linkage === "external" && !mentioned.has(global)) globals.delete(global.name);
}

/** Drops what the plan drops, and promotes the locals that leave or are shared. Returns the globals by the plan's names. */
function prepareOwn(module: Module, plan: Plan): Map<string, GlobalValue> {
  const suffix = localSuffix(plan.module);
  const byName = new Map<string, GlobalValue>();
  for (const [global, name] of stableNames(module)) byName.set(global.isLocal ? name + suffix : name, global);
  for (const name of [...plan.drop, ...plan.hidden]) {
    const global = byName.get(name);
    if (global?.isLocal) promote(global, name);
  }
  reindex(module);
  for (const global of plan.drop.flatMap((name) => byName.get(name) ?? [])) module.add(declarationOf(global));
  for (const global of plan.copies.flatMap((name) => byName.get(name) ?? []))
    Object.assign(global, { linkage: "available_externally", comdat: null });
  rebind(module);
  if (plan.drop.length > 0 || plan.imports.length > 0) removeUnusedDeclarations(module);
  return byName;
}

export interface Hosted {
  readonly module: Module;
  readonly members: readonly IrFunction[];
}

/** `slices` are from `takeImports`. */
export function applyPlan(own: Module, slices: readonly Module[], plan: Plan): Hosted {
  const byName = prepareOwn(own, plan);
  for (const { globals } of slices)
    for (const global of globals.values()) if (isDefinition(global)) byName.set(global.name, global);
  const module = linkModules([own, ...slices]);
  const globals = (names: readonly string[]): GlobalValue[] =>
    [...new Set(names)]
      .flatMap((name) => byName.get(name) ?? [])
      .filter((global) => module.globals.get(global.name) === global && isDefinition(global));
  const functions = (names: readonly string[]): IrFunction[] =>
    globals(names).filter((global) => global.kind === "function");
  for (const global of globals(plan.internal))
    Object.assign(global, { linkage: "internal", visibility: "default", comdat: null });
  for (const global of globals(plan.hidden))
    Object.assign(global, { linkage: "external", visibility: "hidden", comdat: null });
  for (const global of globals(plan.retained)) if (global.linkage === "linkonce_odr") global.linkage = "weak_odr";
  for (const subject of functions(plan.idleAddresses)) subject.unnamedAddress = "global";
  for (const subject of functions(plan.outOfLine)) withAttributes(subject, "noinline", ["alwaysinline"]);
  for (const subject of functions(plan.hot)) withAttributes(subject, "hot", ["cold"]);
  return { module, members: functions(plan.members) };
}
