/** Command lines as text, by the rules of GCC's response files: quotes group, and a backslash escapes. */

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
