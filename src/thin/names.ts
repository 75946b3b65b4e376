/** Names for modules and their local symbols that outlast edits, and are the same wherever the files lie. */
import type { GlobalValue, Module } from "../ir/module.js";
import { Speller } from "../ir/print/speller.js";
import { addTo } from "../support/lists.js";
import { digestOf } from "./document.js";

/** `stem` if it is free, and otherwise with the first number that makes it so. */
function claim(stem: string, taken: Set<string>): string {
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}.${count}`;
  taken.add(name);
  return name;
}

/** Each path's file name, after as few of its folders as tell it from the others. */
export function moduleNames(paths: readonly string[]): string[] {
  const parts = paths.map((path) => path.split(/[/\\]/).filter((part) => !/^\.{0,2}$/.test(part)));
  const names = paths.map(() => "");
  for (let length = 1, open = [...paths.keys()]; open.length > 0; length++) {
    const byName = new Map<string, number[]>();
    for (const at of open) {
      names[at] = parts[at].slice(-length).join("/");
      addTo(byName, names[at], at);
    }
    const clashes = [...byName.values()].filter((group) => group.length > 1);
    open = clashes.flat().filter((at) => parts[at].length > length);
  }
  const taken = new Set<string>();
  return names.map((name) => claim(name, taken));
}

/** The compiler numbers anonymous constants in order, so one new string would rename the rest. Their content is stable. */
export function stableNames(module: Module): Map<GlobalValue, string> {
  const speller = new Speller();
  const taken = new Set(module.globals.keys());
  const stableName = (global: GlobalValue): string => {
    const isAnonymous =
      global.linkage === "private" && global.unnamedAddress === "global" && /^\.?str$|(^|\.)\d+$/.test(global.name);
    if (!isAnonymous || global.kind !== "variable" || !global.isConstant || !global.initializer) return global.name;
    return claim(`constant.${digestOf(speller.value(global.initializer)).slice(0, 8)}`, taken);
  };
  return new Map([...module.globals.values()].map((global) => [global, stableName(global)]));
}

/** What follows a local's stable name to make it unique in the program. Demanglers accept only digits after the word. */
export function localSuffix(moduleName: string): string {
  return `.thin.${Number.parseInt(digestOf(moduleName).slice(0, 12), 16)}`;
}
