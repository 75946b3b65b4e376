/**
 * Keeps track of which source file each symbol came from when several become one object. The object says so as a linked
 * file does: a file symbol, then that file's local symbols, among them a mapping symbol at each of its global ones.
 */
import type { ObjectFile, ObjectSymbol } from "../elf/object.js";
import { fileSymbol } from "../image/symbols.js";
import { stringText } from "../ir/parse/tokens.js";
import { addTo } from "../support/lists.js";
import type { TextInput } from "./options.js";

/** Stands for the file of outlined code, pools and strings. */
const SHARED_FILE = "[shared]";

/** By symbol. Files can have local symbols of one name. */
export type SourceFiles = ReadonlyMap<string, readonly string[]>;

const DEFINITION = /^(?:define ([^@\n]*)@"?([^"(\n]+)|@"?([^"\n ]+)"? = (?!extern|private )(\w+))/gm;

/** It reads only the first words of each definition. */
export function sourceFilesOf(inputs: readonly TextInput[]): SourceFiles {
  if (inputs.length === 1 && inputs[0].sourceFiles) return inputs[0].sourceFiles;
  const files = new Map<string, string[]>();
  for (const { name, text } of inputs) {
    const path = stringText(text.match(/^source_filename = "(.*)"/m)?.[1] ?? "") || name;
    for (const [, before, functionName, variableName, linkage] of text.matchAll(DEFINITION)) {
      const [symbol, words] = functionName ? [functionName, before] : [variableName, linkage];
      if (words.startsWith("internal")) addTo(files, symbol, path);
      else if (!files.has(symbol) || !/^(weak|linkonce|common|available)/.test(words)) files.set(symbol, [path]);
    }
  }
  return files;
}

/** Allows for the suffixes that passes add. */
export function sourceOf(files: SourceFiles, symbol: string): readonly string[] {
  for (let name = symbol; name; name = name.replace(/\.?[^.]*$/, "")) {
    const paths = files.get(name);
    if (paths) return paths;
  }
  return [SHARED_FILE];
}

/** `inputs` are the IR that the object was compiled from. One plain file has its symbol already. */
export function withFileSymbols(object: ObjectFile, inputs: readonly TextInput[]): ObjectFile {
  if (inputs.length < 2 && !inputs[0]?.sourceFiles) return object;
  const files = sourceFilesOf(inputs);
  const groups = new Map<string, ObjectSymbol[]>();
  const others: ObjectSymbol[] = [];
  for (const symbol of object.symbols) {
    const { name, type, binding, section, value } = symbol;
    if (type === "file") continue;
    const isOwned = typeof section !== "string" && (type === "function" || type === "object");
    const path = sourceOf(files, isOwned ? name : "").join(" or ");
    if (binding === "local") addTo(groups, path, symbol);
    else others.push(symbol);
    if (binding === "local" || !isOwned) continue;
    const [mapping, offset] = type === "function" ? ["$t", value & ~1] : ["$d", value];
    addTo(groups, path, { ...fileSymbol(mapping), type: "none", section, value: offset });
  }
  // Of two mapping symbols at one place, the later tells the file.
  const inOrder = [...groups].sort(([a], [b]) => Number(b === SHARED_FILE) - Number(a === SHARED_FILE));
  return { ...object, symbols: [...inOrder.flatMap(([path, locals]) => [fileSymbol(path), ...locals]), ...others] };
}
