/**
 * What a link line and its scripts might say about symbols, files and sections. The scripts are not interpreted: every
 * word counts as a possible symbol and a possible pattern, and a false match costs only bytes.
 */
import { join } from "node:path";
import { isFile, readText } from "../support/files.js";
import { searchFolders } from "./link-inputs.js";

export interface ScriptFacts {
  /** Words that could be symbols. */
  readonly names: ReadonlySet<string>;
  /** The names that a script or `--defsym` may give a value. */
  readonly assignedNames: ReadonlySet<string>;
  /** The link asks to keep every global symbol. */
  readonly keepsAllNames: boolean;
  readonly wrappedNames: ReadonlySet<string>;
  /** The patterns that match one of the spellings, as a key to compare with another file's or section's. */
  matchesOf(spellings: readonly string[]): string;
}

/** The values of an option, written `-Tx`, `--script=x` or with a space. */
function valuesOf(words: readonly string[], option: RegExp): string[] {
  return words.flatMap((word, at) => {
    const prefix = word.match(option)?.[0];
    if (prefix === undefined) return [];
    return prefix === word ? (words[at + 1] ?? []) : word.slice(prefix.length).replace(/^=/, "");
  });
}

function readScripts(words: readonly string[]): string[] {
  const folders = searchFolders(words);
  const implicit = words.filter((word) => /^[^-].*\.(lds?|x)$/.test(word));
  const names = new Set([...valuesOf(words, /^(-d?T|--?(default-)?script)/), ...implicit]);
  const texts: string[] = [];
  for (const name of names) {
    const path = [name, ...folders.map((folder) => join(folder, name))].find(isFile);
    if (!path) continue;
    // In `build/*.o` the slash and star open no comment.
    const text = readText(path).replace(/(?<![\w*.-])\/\*.*?\*\//gs, " ");
    for (const [, folder] of text.matchAll(/\bSEARCH_DIR\s*\(\s*"?([^")]*)/g)) folders.push(folder.trim());
    for (const [, quoted, bare] of text.matchAll(/\bINCLUDE\s+(?:"([^"]*)"|([^\s;]+))/g)) names.add(quoted ?? bare);
    texts.push(text);
  }
  return texts;
}

function globPattern(word: string): RegExp {
  const parts = word.match(/\[!?[^\]]+\]|./gs) ?? [];
  const translated = parts.map((part) =>
    part === "*" ? ".*" : part === "?" || part.length > 1 ? "." : part.replace(/\W/, "\\$&"),
  );
  return new RegExp(`^${translated.join("")}$`, "s");
}

export function readScriptFacts(words: readonly string[]): ScriptFacts {
  const script = readScripts(words).join("\n");
  const wrapped = valuesOf(words, /^--?wrap/);
  const definitions = valuesOf(words, /^--defsym/).join("\n");
  const requests = valuesOf(words, /^(-[ue]$|-u(?!n)|--?(undefined|require-defined|entry|init|fini)|-e(?![mrx]))/);
  const symbolWords = [script, definitions, ...requests].join("\n").match(/[\w.$]+/g) ?? [];
  const patternWords = [...script.matchAll(/"([^"]*)"|[^\s(){};,=]+/g)].map(([word, quoted]) => quoted ?? word);
  const patterns = [...new Set(patternWords)].map(globPattern);
  return {
    names: new Set(["_start", ...symbolWords, ...wrapped.map((name) => `__wrap_${name}`)]),
    assignedNames: new Set(`${script}\n${definitions}`.match(/(?<!PROVIDE\w*\s*\(\s*|[\w.$])[\w.$]+(?=\s*=[^=])/g)),
    keepsAllNames: words.some((word) => /^(-E$|--?(export-dynamic|gc-keep-exported|undefined-glob|shared))/.test(word)),
    wrappedNames: new Set(wrapped),
    matchesOf: (spellings) => patterns.filter((pattern) => spellings.some((spelling) => pattern.test(spelling))).join(),
  };
}
