/** Joins modules into one that behaves as their objects would when linked in the same order. It uses up its inputs. */
import { InputError } from "../support/errors.js";
import { type Constant, zeroConstant } from "./constants.js";
import { type Comdat, type GlobalValue, type GlobalVariable, Module } from "./module.js";
import {
  assemblyWord,
  entriesOf,
  forEachConstantOperand,
  forEachReference,
  isDefinition,
  isGlobal,
  namesInAssembly,
  replaceReferences,
} from "./references.js";
import { arrayType } from "./types.js";

/** Which of two globals of one name is kept: the stronger, or else the first. */
const Strength = { declared: 0, copy: 1, discarded: 2, weak: 3, common: 4, strong: 5 } as const;
/** Module flags that change the layout of C types. */
const abiFlags = ["wchar_size", "min_enum_size"];
/** Registers, shifts, conditions and the like: in assembly these never mean a symbol. */
const reservedWord =
  /^([rsdqavpc]\d+|sp|lr|pc|ip|fp|sl|sb|ls[lr]|asr|ror|rrx|i|f|if|sy|ish|eq|ne|[cv][sc]|h[si]|l[oste]|mi|pl|g[et]|al)$/i;

function clash(message: string, global: GlobalValue, first: GlobalValue): InputError {
  const { file, line } = first.origin;
  return new InputError(`@${global.name} ${message}; the other is at ${file}:${line}`, global.origin);
}

function mergeHeaders(linked: Module, module: Module): void {
  linked.sourceName ||= module.sourceName;
  linked.dataLayout ||= module.dataLayout;
  if (linked.triple === "") {
    linked.triple = module.triple;
    linked.targetOrigin = module.targetOrigin;
  }
  if (linked.assembly === "") linked.assemblyOrigin = module.assemblyOrigin;
  // Each file's assembly expects to start in the text section.
  else if (module.assembly !== "") linked.assembly += ".text\n";
  linked.assembly += module.assembly;
  for (const [file, metadata] of module.metadata) linked.metadata.set(file, metadata);
  for (const [name, value] of module.flags) {
    const earlier = linked.flags.get(name) ?? value;
    if (earlier !== value && abiFlags.includes(name)) {
      throw new InputError(`${name} is ${value} here, but ${earlier} in an earlier file`, module.targetOrigin);
    }
    linked.flags.set(name, Math.max(earlier, value));
  }
}

function renameInAssembly(module: Module, newNames: ReadonlyMap<string, string>): void {
  const rename = (text: string): string =>
    text.replace(assemblyWord, (word, _quoted, offset: number) => {
      const name = newNames.get(word);
      if (name === undefined || reservedWord.test(word)) return word;
      const startsStatement = /(^|[\n;:])[ \t]*$/.test(text.slice(Math.max(0, offset - 80), offset));
      return startsStatement && !/^\s*[:=]/.test(text.slice(offset + word.length)) ? word : name;
    });
  module.assembly = rename(module.assembly);
  for (const subject of module.functions()) {
    forEachConstantOperand(subject, (constant, user, position) => {
      if (constant.kind === "assembly") user.setOperand(position, { ...constant, text: rename(constant.text) });
    });
  }
}

/** A local gives up its name if another file has a symbol of that name, or has assembly that could mean one. */
function renameLocals(modules: readonly Module[]): void {
  const globals = modules.flatMap((module) => [...module.globals.values()]);
  const mentions = modules.map(namesInAssembly);
  const taken = new Set(globals.filter((global) => !global.isLocal).map((global) => global.name));
  for (const [index, names] of mentions.entries()) {
    for (const name of names) if (!modules[index].globals.has(name)) taken.add(name);
  }
  const everyName = new Set([...taken, ...globals.map((global) => global.name)]);
  let suffix = 0;
  for (const [index, module] of modules.entries()) {
    const newNames = new Map<string, string>();
    for (const global of module.globals.values()) {
      if (!global.isLocal) continue;
      const { name } = global;
      if (taken.has(name)) while (everyName.has(global.name)) global.name = `${name}.${++suffix}`;
      if (global.name !== name && mentions[index].has(name)) newNames.set(name, global.name);
      taken.add(name);
    }
    if (newNames.size > 0) renameInAssembly(module, newNames);
  }
}

/** The members of every comdat but the first of its name. They leave their comdats. */
function discardComdats(globals: readonly GlobalValue[]): Set<GlobalValue> {
  const kept = new Map<string, Comdat>();
  const discarded = new Set<GlobalValue>();
  for (const global of globals) {
    if (global.comdat === null) continue;
    const first = kept.get(global.comdat.name) ?? global.comdat;
    kept.set(first.name, first);
    if (first === global.comdat) continue;
    if (global.comdat.selection !== "nodeduplicate") discarded.add(global);
    global.comdat = null;
  }
  return discarded;
}

function strengthOf(global: GlobalValue, discarded: ReadonlySet<GlobalValue>): number {
  if (!isDefinition(global)) return Strength.declared;
  if (global.linkage === "available_externally") return Strength.copy;
  if (discarded.has(global)) return Strength.discarded;
  if (global.linkage === "common") return Strength.common;
  return global.linkage === "external" ? Strength.strong : Strength.weak;
}

function setEntries(list: GlobalVariable, entries: readonly Constant[]): void {
  if (list.valueType.kind !== "array") return;
  const type = arrayType(list.valueType.element, entries.length);
  list.valueType = type;
  list.initializer = entries.length > 0 ? { kind: "aggregate", type, elements: entries } : zeroConstant(type);
}

/** A constructor that names a global in its third field runs only if that global is kept. */
function dropDiscardedConstructors(list: GlobalVariable, discarded: ReadonlySet<GlobalValue>): void {
  const isLive = (entry: Constant): boolean => {
    const key = entry.kind === "aggregate" ? entry.elements[2] : undefined;
    return key === undefined || !isGlobal(key) || !discarded.has(key);
  };
  if (/^llvm\.global_[cd]tors$/.test(list.name)) setEntries(list, entriesOf(list).filter(isLive));
}

function append(first: GlobalValue, second: GlobalValue): GlobalValue {
  const elementOf = (list: GlobalValue) =>
    list.kind === "variable" && list.linkage === "appending" && list.valueType.kind === "array"
      ? list.valueType.element
      : null;
  if (first.kind !== "variable" || second.kind !== "variable" || elementOf(first) !== elementOf(second)) {
    throw clash("cannot be appended to a different kind of array", second, first);
  }
  setEntries(first, [...entriesOf(first), ...entriesOf(second)]);
  return first;
}

/** The winner keeps only the promises that both make. */
function mergeSymbols(winner: GlobalValue, loser: GlobalValue): void {
  if (loser.visibility === "hidden" || winner.visibility === "default") winner.visibility = loser.visibility;
  if (loser.unnamedAddress === "none" || winner.unnamedAddress === "global")
    winner.unnamedAddress = loser.unnamedAddress;
  if (winner.linkage === "extern_weak") winner.linkage = loser.linkage;
  else if (winner.linkage === "linkonce_odr" && loser.linkage === "weak_odr") winner.linkage = "weak_odr";
  else if (winner.linkage === "linkonce" && loser.linkage.startsWith("weak")) winner.linkage = "weak";
  if (winner.kind === "variable" && loser.kind === "variable" && loser.alignBytes > winner.valueType.alignBytes) {
    winner.alignBytes = Math.max(winner.alignBytes, loser.alignBytes);
  }
}

function resolve(first: GlobalValue, second: GlobalValue, discarded: ReadonlySet<GlobalValue>): GlobalValue {
  if (first.linkage === "appending" || second.linkage === "appending") return append(first, second);
  if (first.threadLocal !== second.threadLocal) throw clash("is thread-local in only one file", second, first);
  const [held, offered] = [first, second].map((global) => strengthOf(global, discarded));
  if (held === Strength.strong && offered === Strength.strong) throw clash("is defined twice", second, first);
  const sizeOf = (global: GlobalValue): number => (global.kind === "variable" ? global.valueType.sizeBytes : 0);
  const secondWins =
    offered > held || (offered === Strength.common && held === offered && sizeOf(second) > sizeOf(first));
  const [winner, loser] = secondWins ? [second, first] : [first, second];
  mergeSymbols(winner, loser);
  return winner;
}

/** An alias or a block address means one particular definition, even if that one lost its name to another. */
function redirectReferences(linked: Module, replacements: Map<GlobalValue, GlobalValue>): void {
  const owners = [...linked.globals.values()];
  for (const owner of owners) {
    if (owner.kind !== "alias") replaceReferences([owner], replacements);
    forEachReference(owner, (global) => {
      if (linked.globals.get(global.name) === global) return;
      global.name = linked.unusedName(global.name);
      global.linkage = "internal";
      global.visibility = "default";
      global.comdat = null;
      owners.push(linked.add(global));
    });
  }
}

export function linkModules(modules: readonly Module[]): Module {
  if (modules.length === 1) return modules[0];
  const linked = new Module();
  renameLocals(modules);
  for (const module of modules) mergeHeaders(linked, module);
  const globals = modules.flatMap((module) => [...module.globals.values()]);
  const discarded = discardComdats(globals);
  for (const global of globals) {
    if (global.kind === "variable") dropDiscardedConstructors(global, discarded);
    const first = linked.globals.get(global.name);
    linked.add(first ? resolve(first, global, discarded) : global);
  }
  const replacements = new Map<GlobalValue, GlobalValue>();
  for (const global of globals) {
    const winner = linked.globals.get(global.name) ?? global;
    if (winner !== global) replacements.set(global, winner);
  }
  redirectReferences(linked, replacements);
  return linked;
}
