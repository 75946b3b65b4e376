/** Command lines as text, by the rules of GCC's response files: quotes group, and a backslash escapes. */
import { UsageError } from "./errors.js";
import { readText } from "./files.js";

export function splitWords(text: string): string[] {
  const words = text.match(/(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|\S)+/gs) ?? [];
  const unescaped = (part: string): string => part.replace(/\\(.)/gs, "$1");
  return words.map((word) =>
    word.replace(/"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|\\(.)/gs, (_, double, single, escaped) =>
      escaped === undefined ? unescaped(double ?? single) : escaped,
    ),
  );
}

/** The inverse of `splitWords`. */
export function joinWords(words: readonly string[]): string {
  const quoted = (word: string): string => `"${word.replace(/["\\$`]/g, "\\$&")}"`;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");
}

const MAX_RESPONSE_DEPTH = 16;

/** Replaces each `@file` by the words in that file. */
export function expandResponseFiles(words: readonly string[], depth = 0): string[] {
  return words.flatMap((word) => {
    if (!/^@./.test(word)) return word;
    if (depth === MAX_RESPONSE_DEPTH) throw new UsageError(`response files nest more than ${depth} deep at '${word}'`);
    return expandResponseFiles(splitWords(readText(word.slice(1))), depth + 1);
  });
}
