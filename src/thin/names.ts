/** Names for modules and their local symbols that outlast edits, and are the same wherever the files lie. */
import { resolve, sep } from "node:path";
import type { GlobalValue, Module } from "../ir/module.js";
import { Speller } from "../ir/print/speller.js";
import { partition } from "../support/lists.js";
import { digestOf } from "./document.js";

/** `stem` if it is free, and otherwise with the first number that makes it so. */
function claim(stem: string, taken: Set<string>): string {
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}.${count}`;
  taken.add(name);
  return name;
}

/** Each path's file name. Those that share one are told apart by their paths from the folder that holds them all. */
export function moduleNames(paths: readonly string[]): string[] {
  const parts = paths.map((path) => resolve(path).split(sep));
  for (const namesakes of partition(parts, (each) => each.at(-1))) {
    while (namesakes.every((each) => each.length > 1 && each[0] === namesakes[0][0]))
      for (const each of namesakes) each.shift();
  }
  const taken = new Set<string>();
  return parts.map((each) => claim(each.join("/"), taken));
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
