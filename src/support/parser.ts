/** What the parsers that grammar/generate.ts writes have in common. */
import { createRequire } from "node:module";
import type * as Ohm from "ohm-js";
import { InputError, type Place } from "./errors.js";

/** How deep rules that contain themselves may nest. It keeps the parser, and all that walks its results, on the stack. */
export const MAX_DEPTH = 1000;
/** Ohm needs about a kilobyte of memory per character, so it sees no more than this. */
const EXPLAINED_CHARACTERS = 50_000;
const MAX_EXPECTED_ITEMS = 8;
const END_OF_TEXT = 129;

/** What the action for a rule returns. */
export type Result<Actions, Rule> = Rule extends keyof Actions
  ? Actions[Rule] extends (...values: never[]) => infer Value
    ? Value
    : never
  : never;

export class NestingError extends Error {
  constructor(readonly offset: number) {
    super("this is nested too deeply");
  }
}

/** What stands for 0 in a character table, so that its text is printable. */
const TABLE_ZERO = 48;

/** Tables of a small number for each character code, from their entries end to end. */
export function characterTables(entries: string): Uint8Array[] {
  const all = new Uint8Array(Buffer.from(entries, "latin1"));
  const length = END_OF_TEXT + 1;
  return Array.from({ length: all.length / length }, (_, index) => all.subarray(index * length, (index + 1) * length));
}

/** Finds which of a list of words, if any, a run of word characters spells. */
export class Keywords {
  /** By first character, in order of the list. */
  private readonly words: string[][];

  constructor(
    words: readonly string[],
    private readonly isWordCharacter: Uint8Array,
  ) {
    const none: string[] = [];
    this.words = new Array(isWordCharacter.length).fill(none);
    for (let index = 0; index < words.length; index++) {
      const first = words[index].charCodeAt(0);
      if (this.words[first] === none) this.words[first] = [];
      this.words[first].push(words[index]);
    }
  }

  /** "" if there is none. */
  find(codes: Uint8Array, start: number): string {
    const candidates = this.words[codes[start]];
    for (let index = 0; index < candidates.length; index++) {
      const word = candidates[index];
      let length = 1;
      while (length < word.length && codes[start + length] === word.charCodeAt(length)) length++;
      if (length === word.length && this.isWordCharacter[codes[start + length]] === TABLE_ZERO) return word;
    }
    return "";
  }
}

const grammars = new Map<string, Ohm.Grammar>();

function ohmGrammar(grammarText: string): Ohm.Grammar {
  const ohm: typeof Ohm = createRequire(import.meta.url)("ohm-js");
  const grammar = grammars.get(grammarText) ?? ohm.grammar(grammarText);
  grammars.set(grammarText, grammar);
  return grammar;
}

/** Ohm's list of what it expected; if that is long, only the first of `summaries` that is in it. */
function briefly(expected: string, summaries: readonly string[]): string {
  const items = expected.split(/, (?:or )?/);
  return items.length <= MAX_EXPECTED_ITEMS ? expected : (summaries.find((item) => items.includes(item)) ?? "");
}

export abstract class GeneratedParser<Actions, Results> {
  /** The offset just after the last successful match. */
  end = 0;
  /** The text, a byte per character: 128 for all that is not ASCII, and an end mark. Faster to read than a string. */
  readonly codes: Uint8Array;
  /** The same, with room to read a whole word at any of them. */
  readonly words: DataView;
  protected value: unknown = null;
  protected abstract readonly grammarText: string;
  private lineNumber = 1;
  private lineStart = 0;
  private nextLineStart = 0;

  constructor(
    readonly text: string,
    readonly file: string,
    protected readonly actions: Actions,
  ) {
    const codes = Buffer.allocUnsafe(text.length + 4);
    const isAscii = Buffer.byteLength(text) === text.length;
    codes.write(isAscii ? text : text.replace(/[\u0080-\uffff]/g, "\x80"), "latin1");
    codes.writeUInt32LE(END_OF_TEXT, text.length);
    this.codes = new Uint8Array(codes.buffer, codes.byteOffset, text.length + 1);
    this.words = new DataView(codes.buffer, codes.byteOffset, codes.length);
    this.nextLineStart = this.lineAfter(0);
  }

  /** Matches a rule at an offset, not necessarily up to the end of the text. Undefined means no match. */
  tryParse<Rule extends keyof Results & string>(rule: Rule, start = 0): Results[Rule] | undefined {
    try {
      const end = this.run(rule, start);
      if (end < 0) return undefined;
      this.end = end;
      return this.value as Results[Rule];
    } catch (error) {
      throw error instanceof NestingError ? new InputError(error.message, this.place(error.offset)) : error;
    }
  }

  /** Like `tryParse`, but no match is an InputError that says what was expected where. */
  parse<Rule extends keyof Results & string>(rule: Rule, start = 0): Results[Rule] {
    this.end = -1;
    const value = this.tryParse(rule, start);
    if (this.end < 0) throw this.explain(rule, start);
    return value as Results[Rule];
  }

  /** Quick for offsets near the last one asked about. */
  place(offset: number): Place {
    return { file: this.file, line: this.lineOf(offset), column: this.columnOf(offset) };
  }

  lineOf(offset: number): number {
    while (offset < this.lineStart) {
      this.nextLineStart = this.lineStart;
      this.lineStart = this.lineStart < 2 ? 0 : this.text.lastIndexOf("\n", this.lineStart - 2) + 1;
      this.lineNumber--;
    }
    while (offset >= this.nextLineStart) {
      this.lineStart = this.nextLineStart;
      this.nextLineStart = this.lineAfter(this.lineStart);
      this.lineNumber++;
    }
    return this.lineNumber;
  }

  columnOf(offset: number): number {
    this.lineOf(offset);
    return offset - this.lineStart + 1;
  }

  /** Asks Ohm why a rule does not match at an offset. `summaries` are rule descriptions that can stand for a long list. */
  explain(rule: string, start: number, summaries: readonly string[] = []): InputError {
    const excerpt = this.text.slice(start, start + EXPLAINED_CHARACTERS);
    const failure = this.ohmFailure(rule, excerpt);
    if (failure === null || failure.offset >= EXPLAINED_CHARACTERS - 100) {
      return new InputError("syntax error in the statement that starts here", this.place(start));
    }
    const word = /^[\w.$%@#!-]{1,40}|^[ -~]/.exec(excerpt.slice(failure.offset))?.[0];
    const found = word ? `'${word}'` : failure.offset < excerpt.trimEnd().length ? "character" : "end of input";
    const offset = start + Math.min(failure.offset, excerpt.trimEnd().length);
    const expected = briefly(failure.expected, summaries);
    const what = /^[\r\n]/.test(excerpt.slice(failure.offset)) ? "end of line" : found;
    return new InputError(`unexpected ${what}${expected && `; expected ${expected}`}`, this.place(offset));
  }

  protected abstract run(rule: keyof Results, start: number): number;

  private ohmFailure(rule: string, excerpt: string): { offset: number; expected: string } | null {
    try {
      const match = ohmGrammar(this.grammarText).match(excerpt, rule);
      if (!match.failed()) return null;
      return { offset: match.getRightmostFailurePosition(), expected: match.getExpectedText() };
    } catch (error) {
      // Ohm takes many stack frames per rule, and can run out on nesting that the generated parser allows.
      if (error instanceof RangeError) return null;
      throw error;
    }
  }

  private lineAfter(offset: number): number {
    return this.text.indexOf("\n", offset) + 1 || this.text.length + 1;
  }
}
