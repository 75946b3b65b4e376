/**
 * Writes one function per rule. Each takes a position and returns the position after its match, or -1; a `read`
 * function also leaves its value in `value`. Failure inside a function is a `break` out of a labelled block.
 */
import type { Analysis } from "./analysis.js";
import { type CharacterSet, END_OF_TEXT, everything, isSyntactic, type Pattern } from "./patterns.js";
import type { Values } from "./values.js";

const allCodes = Array.from({ length: END_OF_TEXT + 1 }, (_, code) => code);
const contains = (set: CharacterSet, code: number): boolean => ((set >> BigInt(code)) & 1n) === 1n;
const codesOf = (set: CharacterSet): number[] => allCodes.filter((code) => contains(set, code));

export class Emitter {
  readonly lines: string[] = [];
  /** Sets that are tested through a table, by the table's number. */
  readonly tables: number[][] = [];
  readonly actionRules: string[] = [];
  private readonly tableNumbers = new Map<CharacterSet, number>();
  private readonly functions = new Map<string, { rule: string; wanted: boolean }>();
  private locals: string[] = [];
  private labelCount = 0;
  /** Whether the code written so far has just skipped spaces. */
  private skipped = false;

  constructor(
    private readonly analysis: Analysis,
    private readonly values: Values,
  ) {}

  functionFor(rule: string, wanted: boolean): string {
    const name = `${wanted ? "read" : "pass"}_${rule}`;
    this.functions.set(name, { rule, wanted });
    return name;
  }

  /** Writes the functions asked for so far, and those that they call. */
  writeFunctions(): void {
    for (const [name, { rule, wanted }] of this.functions) {
      const header = this.lines.push("") - 1;
      this.locals = [];
      this.skipped = isSyntactic(rule);
      if (this.analysis.isRecursive(rule)) this.write("if (++depth > MAX_DEPTH) throw new NestingError(at);");
      const { body } = this.analysis.rules.get(rule);
      if (wanted) this.write(`value = ${this.ruleValue(rule)};`);
      else this.match(body, "return -1;", false);
      this.write("return at;\n}");
      this.lines[header] = `function ${name}(at, depth) {\nvar ${["start = at", ...this.locals].join(", ")};`;
    }
  }

  private ruleValue(name: string): string {
    const rule = this.analysis.rules.get(name);
    const fail = "return -1;";
    if (!this.analysis.hasAction(rule)) {
      return isSyntactic(name) ? this.matchPacked(rule.body, fail) : this.matchToken(rule.body, fail);
    }
    this.actionRules.push(name);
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

  private test(set: CharacterSet): string {
    const codes = codesOf(set);
    if (codes.length === 1) return `(codes[at] === ${codes[0]})`;
    if (!this.tableNumbers.has(set)) this.tableNumbers.set(set, this.tables.push(codes) - 1);
    return `(set${this.tableNumbers.get(set)}[codes[at]] === 1)`;
  }

  private skip(): void {
    if (this.skipped) return;
    const opens = this.analysis.guard({ kind: "call", rule: "space" }, false);
    this.write(`if ${this.test(opens)} at = ${this.functionFor("spaces", false)}(at, depth);`);
    this.skipped = true;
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
        return this.consume(literalTest(pattern.text, pattern.ignoreCase), pattern.text.length, fail);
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
        if (isSyntactic(pattern.rule)) this.skip();
        this.write(`if ((at = ${this.functionFor(pattern.rule, wanted)}(at, depth)) < 0) ${fail}`);
        this.skipped = false;
        return wanted ? [this.local("value")] : [];
    }
  }

  private consume(condition: string, length: number, fail: string): string[] {
    this.write(`if (!${condition}) ${fail}`);
    if (length > 0) this.write(`at += ${length};`);
    this.skipped = false;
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
  private attempt(pattern: Pattern, guarded: boolean, onMatch: (fail: string) => string): void {
    const label = this.label();
    const wasSkipped = this.skipped;
    this.write(`${label}: {`);
    if (this.analysis.startsBySkipping(pattern)) this.skip();
    const guard = this.analysis.guard(pattern, this.skipped);
    const testsItself = this.analysis.literal(pattern) !== null || this.analysis.singleCharacter(pattern) !== null;
    if (!guarded && !testsItself && guard !== everything) this.write(`if (!${this.test(guard)}) break ${label};`);
    this.write(`${onMatch(`break ${label};`)}\n}`);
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
    const guards = pattern.parts.map((part) => this.analysis.guard(part, this.skipped));
    const groups = new Map<string, number[]>();
    for (const code of allCodes) {
      const key = guards.map((guard) => Number(contains(guard, code))).join("");
      groups.set(key, [...(groups.get(key) ?? []), code]);
    }
    const result = wanted ? this.local() : null;
    const start = this.local("at");
    const done = this.label();
    this.write(`${done}: switch (codes[at]) {`);
    for (const [rank, [key, codes]] of [...groups].sort((a, b) => b[1].length - a[1].length).entries()) {
      this.write(rank === 0 ? "default:" : codes.map((code) => `case ${code}:`).join(" "));
      for (const part of pattern.parts.filter((_, index) => key[index] === "1")) {
        this.attempt(part, true, (next) => `${this.matchInto(result, part, next)} break ${done};`);
        this.write(`at = ${start};`);
      }
      this.write(fail);
    }
    this.write("}");
    this.skipped = false;
    return result === null ? [] : [result];
  }

  private matchOptional(body: Pattern, wanted: boolean): string[] {
    const isFlag = wanted && this.values.of(body).length === 0;
    const result = wanted ? this.local(isFlag ? "false" : "null") : null;
    const resume = this.local("at");
    this.attempt(body, false, (fail) => {
      const store = this.matchInto(isFlag ? null : result, body, fail);
      return `${isFlag ? `${result} = true;` : store} ${resume} = at;`;
    });
    this.write(`at = ${resume};`);
    this.skipped = false;
    return result === null ? [] : [result];
  }

  private matchMany(body: Pattern, separator: Pattern | null, least: number, fail: string, wanted: boolean): string[] {
    const set = wanted || separator ? null : this.analysis.singleCharacter(body);
    this.skipped = false;
    if (set !== null) {
      if (least > 0) this.consume(this.test(set), 1, fail);
      this.write(`while ${this.test(set)} at++;`);
      return [];
    }
    const [items, item] = wanted ? [this.local("none"), this.local()] : [null, null];
    const count = this.local("0");
    const resume = this.local("at");
    const loop = this.label();
    this.write(`${loop}: for (;;) {`);
    if (separator) {
      this.write(`if (${count} > 0) {`);
      this.match(separator, `break ${loop};`, false);
      this.write("}");
      this.skipped = false;
    }
    this.attempt(body, false, (next) => {
      const keep = wanted ? `if (${count} === 0) ${items} = [${item}]; else ${items}.push(${item});` : "";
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
    this.attempt(body, false, (next) => `${this.matchInto(null, body, next)} ${found} = true;`);
    this.write(`at = ${start};\nif (${found} !== ${expected}) ${fail}`);
    return [];
  }
}

function literalTest(text: string, ignoreCase: boolean): string {
  const tests = [...text].map((character, offset) => {
    const code = offset === 0 ? "codes[at]" : `codes[at + ${offset}]`;
    if (ignoreCase && /[a-z]/i.test(character)) return `(${code} | 32) === ${character.charCodeAt(0) | 32}`;
    return `${code} === ${character.charCodeAt(0)}`;
  });
  return `(${tests.join(" && ") || "true"})`;
}
