/** What happens to the words of a command line before options are parsed. */
import { UsageError } from "../support/errors.js";
import { readText } from "../support/files.js";
import { splitWords } from "../support/words.js";

const MAX_RESPONSE_DEPTH = 16;

/** Replaces each `@file` by the words in that file. */
export function expandResponseFiles(words: readonly string[], depth = 0): string[] {
  return words.flatMap((word) => {
    if (!/^@./.test(word)) return word;
    if (depth === MAX_RESPONSE_DEPTH) throw new UsageError(`response files nest more than ${depth} deep at '${word}'`);
    return expandResponseFiles(splitWords(readText(word.slice(1))), depth + 1);
  });
}

/** Gives `-mcpu=`, `-mfpu=` and `-mfloat-abi=` their long spellings, up to a `--`. */
export function respellMachineOptions(words: readonly string[]): string[] {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  return words.map((word, at) => (at < end ? word.replace(/^-m(cpu|fpu|float-abi)=/, "--$1=") : word));
}
