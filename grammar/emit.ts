/**
 * Writes one function per rule. Each takes a position and returns the position after its match, or -1; a `read`
 * function also leaves its value in `value`. Failure inside a function is a `break` out of a labelled block.
 */
import type { Analysis } from "./analysis.js";
import { type CharacterSet, characterRange, END_OF_TEXT, everything, isSyntactic, type Pattern } from "./patterns.js";
import type { Values } from "./values.js";

const allCodes = Array.from({ length: END_OF_TEXT + 1 }, (_, code) => code);
const contains = (set: CharacterSet, code: number): boolean => ((set >> BigInt(code)) & 1n) === 1n;
const codesOf = (set: CharacterSet): number[] => allCodes.filter((code) => contains(set, code));
const membership = (set: CharacterSet): number[] => allCodes.map((code) => Number(contains(set, code)));
/** As in src/support/parser.ts. */
const TABLE_ZERO = 48;
/** Longer literals are compared by a call. */
const MAX_SPELLED_CHARACTERS = 4;

export class Emitter {
  readonly lines: string[] = [];
  /** The values of `constant0` and so on. */
  readonly constants: string[] = [];
  readonly tables: string[] = [];
  readonly actionRules: string[] = [];
  private readonly functions = new Map<string, { rule: string; wanted: boolean }>();
  private locals: string[] = [];
  private labelCount = 0;
  /** Whether the code written so far has just skipped spaces. */
  private skipped = false;
  /** What the code written so far has shown the next character to be among. */
  private known = everything;

  constructor(
    private readonly analysis: Analysis,
    private readonly values: Values,
  ) {}

  functionFor(rule: string, wanted: boolean): string {
    const name = `${wanted ? "read" : "pass"}_${rule}`;
    this.functions.set(name, { rule, wanted });
    return name;
  }

  /** Writes a function that starts a parse, and returns its name. */
  writeEntry(rule: string): string {
    this.writeFunction(`start_${rule}`, rule, true, true);
    return `start_${rule}`;
  }

  /** Writes the functions asked for so far, and those that they call. */
  writeFunctions(): void {
    for (const [name, { rule, wanted }] of this.functions) this.writeFunction(name, rule, wanted, false);
  }

  private writeFunction(name: string, rule: string, wanted: boolean, isEntry: boolean): void {
    const header = this.lines.push("") - 1;
    this.locals = [];
    this.moved();
    if (isEntry && isSyntactic(rule)) {
      // Indentation and tabs come here.
      this.skip(true);
      this.write("start = at;");
    }
    this.skipped = isSyntactic(rule);
    if (this.analysis.isRecursive(rule)) this.write("if (++depth > MAX_DEPTH) throw new NestingError(at);");
    if (wanted) this.write(`value = ${this.ruleValue(rule)};`);
    else this.match(this.analysis.rules.get(rule).body, "return -1;", false);
    this.write("return at;\n}");
    this.lines[header] =
      `function ${name}(at, depth) {\nvar ${["codes = input", "start = at", ...this.locals].join(", ")};`;
  }

  private ruleValue(name: string): string {
    const rule = this.analysis.rules.get(name);
    const fail = "return -1;";
    if (!this.analysis.hasAction(rule)) {
      return isSyntactic(name) ? this.matchPacked(rule.body, fail) : this.matchToken(rule.body, fail);
    }
    if (!this.actionRules.includes(name)) this.actionRules.push(name);
    return `actions.${name}(${[...this.match(rule.body, fail, isSyntactic(name)), "start", "at"].join(", ")})`;
  }

  private write(line: string): void {
    this.lines.push(line);
  }

  private local(initial?: string): string {
    const name = `v${this.locals.length}`;
    this.locals.push(name);
    if (initial !== undefined) this.write(`${name} = ${initial};`);
    return name;
  }

  private label(): string {
    return `L${this.labelCount++}`;
  }

  private constant(expression: string): string {
    if (!this.constants.includes(expression)) this.constants.push(expression);
    return `constant${this.constants.indexOf(expression)}`;
  }

  /** A table with an entry for each character. */
  private table(entries: readonly number[]): string {
    const text = String.fromCharCode(...entries.map((entry) => entry + TABLE_ZERO));
    if (!this.tables.includes(text)) this.tables.push(text);
    return this.constant(`tables[${this.tables.indexOf(text)}]`);
  }

  private test(set: CharacterSet): string {
    const codes = codesOf(set);
    if ((this.known & ~set) === 0n) return "true";
    if (codes.length === 1) return `(codes[at] === ${codes[0]})`;
    return `(${this.table(membership(set))}[codes[at]] === ${TABLE_ZERO + 1})`;
  }

  /** Forgets what was known about the position. */
  private moved(): void {
    this.skipped = false;
    this.known = everything;
  }

  private skip(isLikelyLong = false): void {
    if (this.skipped) return;
    this.moved();
    const space: Pattern = { kind: "call", rule: "space" };
    // Most gaps are one blank, which is not worth a call.
    if (isLikelyLong) this.passWholeCharacters(space);
    else if (contains(this.analysis.wholeCharacters(space), 32)) this.write("if (codes[at] === 32) at++;");
    const opens = this.analysis.guard(space, false);
    this.write(`if ${this.test(opens)} at = ${this.functionFor("spaces", false)}(at, depth);`);
    this.skipped = true;
  }

  /** Passes the rounds of a repeat that are one character each, in a tight loop. */
  private passWholeCharacters(body: Pattern): void {
    const set = this.analysis.wholeCharacters(body);
    if (set !== 0n) this.write(`while ${this.test(set)} at++;`);
  }

  /** Writes code that advances `at` or runs `fail`. Returns the variables that hold the values, if they are wanted. */
  private match(pattern: Pattern, fail: string, valuesWanted: boolean): string[] {
    const wanted = valuesWanted && this.values.of(pattern).length > 0;
    const set = wanted ? null : this.analysis.singleCharacter(pattern);
    if (set !== null) return this.consume(this.test(set), 1, fail);
    switch (pattern.kind) {
      case "characters":
        return this.consume(this.test(pattern.set), 1, fail);
      case "literal":
        return this.consume(this.literalTest(pattern), pattern.text.length, fail);
      case "unicode":
        return this.consume(`(at < text.length && ${pattern.category}.test(text[at]))`, 1, fail);
      case "end":
        return this.consume("(at === text.length)", 0, fail);
      case "skip":
        this.skip();
        return [];
      case "sequence":
        return pattern.parts.flatMap((part, index) => {
          if (this.analysis.allStartBySkipping(pattern.parts.slice(index))) this.skip();
          return this.match(part, fail, wanted);
        });
      case "choice":
        return this.matchChoice(pattern, fail, wanted);
      case "repeat":
        if (pattern.most === 1) return this.matchOptional(pattern.body, wanted);
        return this.matchMany(pattern.body, null, pattern.least, fail, wanted);
      case "list":
        return this.matchMany(pattern.body, pattern.separator, pattern.least, fail, wanted);
      case "not":
      case "ahead":
        return this.matchPredicate(pattern.body, pattern.kind === "ahead", fail);
      case "token":
        return wanted ? [this.matchToken(pattern.body, fail)] : this.match(pattern.body, fail, false);
      case "call":
        if (!wanted && this.analysis.isSmallToken(pattern.rule)) {
          return this.match(this.analysis.rules.get(pattern.rule).body, fail, false);
        }
        if (isSyntactic(pattern.rule)) this.skip();
        this.write(`if ((at = ${this.functionFor(pattern.rule, wanted)}(at, depth)) < 0) ${fail}`);
        this.moved();
        return wanted ? [this.local("value")] : [];
    }
  }

  private require(condition: string, fail: string): void {
    if (condition !== "true") this.write(`if (!${condition}) ${fail}`);
  }

  private consume(condition: string, length: number, fail: string): string[] {
    this.require(condition, fail);
    if (length > 0) this.write(`at += ${length};`);
    this.moved();
    return [];
  }

  private matchPacked(pattern: Pattern, fail: string): string {
    const values = this.match(pattern, fail, true);
    if (values.length === 0) return JSON.stringify(this.analysis.literal(pattern));
    return values.length === 1 ? values[0] : `[${values.join(", ")}]`;
  }

  private matchToken(body: Pattern, fail: string): string {
    if (this.analysis.isKeywordChoice(body)) return this.local(this.matchPacked(body, fail));
    const start = this.local("at");
    this.match(body, fail, false);
    return this.local(`text.slice(${start}, at)`);
  }

  /** Writes a block that runs what `onMatch` writes, or else falls through with `at` undefined. */
  private attempt(pattern: Pattern, onMatch: (fail: string) => string): void {
    const label = this.label();
    const wasSkipped = this.skipped;
    this.write(`${label}: {`);
    if (this.analysis.startsBySkipping(pattern)) this.skip();
    const guard = this.analysis.guard(pattern, this.skipped);
    const testsItself = this.analysis.literal(pattern) !== null || this.analysis.singleCharacter(pattern) !== null;
    if (!testsItself) {
      this.require(this.test(guard), `break ${label};`);
      this.known &= guard;
    }
    this.write(`${onMatch(`break ${label};`)}\n}`);
    this.moved();
    this.skipped = wasSkipped;
  }

  /** Matches the pattern, and gives a statement that stores its value in `result`, if there is one. */
  private matchInto(result: string | null, pattern: Pattern, fail: string): string {
    if (result !== null) return `${result} = ${this.matchPacked(pattern, fail)};`;
    this.match(pattern, fail, false);
    return "";
  }

  /** Switches on the next character, and tries in order only the alternatives that can start with it. */
  private matchChoice(pattern: Pattern & { parts: Pattern[] }, fail: string, wanted: boolean): string[] {
    if (this.analysis.startsBySkipping(pattern)) this.skip();
    const keywords = this.analysis.wholeWords(pattern.parts, this.skipped);
    if (keywords !== null) return this.matchWord(keywords.words, keywords.characters, fail, wanted);
    const guards = pattern.parts.map((part) => this.analysis.guard(part, this.skipped));
    const keys = allCodes.map((code) => guards.map((guard) => Number(contains(guard, code))).join(""));
    const groups = [...new Set(keys)].filter((key) => key.includes("1"));
    const result = wanted ? this.local() : null;
    const start = this.local("at");
    const done = this.label();
    this.write(`${done}: switch (${this.table(keys.map((key) => groups.indexOf(key) + 1))}[codes[at]]) {`);
    for (const [index, key] of groups.entries()) {
      this.write(`case ${TABLE_ZERO + index + 1}:`);
      for (const part of pattern.parts.filter((_, position) => key[position] === "1")) {
        this.known = allCodes.reduce((set, code) => (keys[code] === key ? set | characterRange(code) : set), 0n);
        this.attempt(part, (next) => `${this.matchInto(result, part, next)} break ${done};`);
        this.write(`at = ${start};`);
      }
      this.write(fail);
    }
    this.write(`default: ${fail}`);
    this.write("}");
    this.moved();
    return result === null ? [] : [result];
  }

  /** One shared routine for long lists of keywords spares V8 from optimising a long chain of tests for each. */
  private matchWord(words: readonly string[], characters: CharacterSet, fail: string, wanted: boolean): string[] {
    const list = this.constant(`new Keywords(${JSON.stringify(words)}, ${this.table(membership(characters))})`);
    const word = this.local(`${list}.find(codes, at)`);
    this.write(`if (${word} === "") ${fail}\nat += ${word}.length;`);
    this.moved();
    return wanted ? [word] : [];
  }

  private matchOptional(body: Pattern, wanted: boolean): string[] {
    const isFlag = wanted && this.values.of(body).length === 0;
    const result = wanted ? this.local(isFlag ? "false" : "null") : null;
    const resume = this.local("at");
    this.attempt(body, (fail) => {
      const store = this.matchInto(isFlag ? null : result, body, fail);
      return `${isFlag ? `${result} = true;` : store} ${resume} = at;`;
    });
    this.write(`at = ${resume};`);
    this.moved();
    return result === null ? [] : [result];
  }

  private matchMany(body: Pattern, separator: Pattern | null, least: number, fail: string, wanted: boolean): string[] {
    const set = wanted || separator ? null : this.analysis.singleCharacter(body);
    if (set !== null && least > 0) this.consume(this.test(set), 1, fail);
    this.moved();
    if (set !== null) {
      this.write(`while ${this.test(set)} at++;`);
      return [];
    }
    const [items, item] = wanted ? [this.local("none"), this.local()] : [null, null];
    const count = this.local("0");
    const resume = this.local("at");
    const loop = this.label();
    this.write(`${loop}: for (;;) {`);
    if (!wanted && !separator && least === 0) {
      this.passWholeCharacters(body);
      this.write(`${resume} = at;`);
    }
    if (separator) {
      this.write(`if (${count} > 0) {`);
      this.match(separator, `break ${loop};`, false);
      this.write("}");
      this.moved();
    }
    this.attempt(body, (next) => {
      // Most lists are short, and the first `push` makes room for a long one.
      const short = `if (${count} === 0) ${items} = [${item}]; else if (${count} === 1) ${items} = [${items}[0], ${item}];`;
      const keep = wanted ? `${short} else ${items}.push(${item});` : "";
      return `${this.matchInto(item, body, next)} ${keep} ${count}++; ${resume} = at; continue ${loop};`;
    });
    this.write(`break;\n}\nat = ${resume};`);
    if (least > 0) this.write(`if (${count} === 0) ${fail}`);
    return items === null ? [] : [items];
  }

  private matchPredicate(body: Pattern, expected: boolean, fail: string): string[] {
    const set = this.analysis.singleCharacter(body);
    if (set !== null) {
      this.write(`if (${expected ? "!" : ""}${this.test(set)}) ${fail}`);
      return [];
    }
    const start = this.local("at");
    const found = this.local("false");
    this.attempt(body, (next) => `${this.matchInto(null, body, next)} ${found} = true;`);
    this.write(`at = ${start};\nif (${found} !== ${expected}) ${fail}`);
    return [];
  }

  private literalTest(literal: Pattern & { kind: "literal" }): string {
    const tests = [...literal.text].map((character, offset) => {
      if (offset === 0) return this.test(this.analysis.guard(literal, true));
      const code = character.charCodeAt(0);
      if (literal.ignoreCase && /[a-z]/i.test(character)) return `(codes[at + ${offset}] | 32) === ${code | 32}`;
      return `codes[at + ${offset}] === ${code}`;
    });
    if (!literal.ignoreCase && tests.length > MAX_SPELLED_CHARACTERS) {
      tests.splice(2, Infinity, `text.startsWith(${JSON.stringify(literal.text)}, at)`);
    }
    return `(${tests.filter((test) => test !== "true").join(" && ") || "true"})`;
  }
}
