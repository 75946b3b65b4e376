/** An Ohm grammar reduced to a few kinds of pattern: parameters are expanded and the skipping of spaces is explicit. */
import { type Grammar, grammar, type PExpr, pexprs } from "ohm-js";

/** Bit N stands for ASCII character N. Two more bits stand for all other characters and for the end of the text. */
export type CharacterSet = bigint;
export const NOT_ASCII = 128;
export const END_OF_TEXT = 129;
export const everything: CharacterSet = (1n << BigInt(END_OF_TEXT + 1)) - 1n;

export type Pattern =
  | { kind: "characters"; set: CharacterSet }
  | { kind: "literal"; text: string; ignoreCase: boolean }
  | { kind: "unicode"; category: RegExp }
  | { kind: "end" | "skip" }
  | { kind: "sequence" | "choice"; parts: Pattern[] }
  | { kind: "repeat"; body: Pattern; least: number; most: number }
  | { kind: "list"; body: Pattern; separator: Pattern; least: number }
  | { kind: "not" | "ahead" | "token"; body: Pattern }
  | { kind: "call"; rule: string };

export interface Rule {
  readonly name: string;
  readonly body: Pattern;
  readonly tags: readonly string[];
}

interface Scope {
  readonly syntactic: boolean;
  readonly actuals: readonly { expression: PExpr; scope: Scope }[];
}

export const isSyntactic = (name: string): boolean => name[0] === name[0].toUpperCase();

export function characterRange(from: number, to = from): CharacterSet {
  return (1n << BigInt(to + 1)) - (1n << BigInt(from));
}

function ascii(text: string): string {
  if (Buffer.byteLength(text) !== text.length) throw new Error(`the terminal "${text}" is not ASCII`);
  return text;
}

function unicodeCategory(category: RegExp): Pattern {
  let set = 0n;
  for (let code = 0; code < NOT_ASCII; code++)
    if (category.test(String.fromCharCode(code))) set |= characterRange(code);
  return choice([
    { kind: "characters", set },
    { kind: "unicode", category },
  ]);
}

function sequence(parts: Pattern[]): Pattern {
  const flat = parts.flatMap((part) => (part.kind === "sequence" ? part.parts : [part]));
  return flat.length === 1 ? flat[0] : { kind: "sequence", parts: flat };
}

function choice(parts: Pattern[]): Pattern {
  return { kind: "choice", parts };
}

export class Rules {
  private readonly source: Grammar;
  private readonly rules = new Map<string, Rule>();

  constructor(readonly text: string) {
    this.source = grammar(text);
  }

  get name(): string {
    return this.source.name;
  }

  /** The first rule unless it is silent, and those tagged `@start`. */
  startRules(): string[] {
    const names = Object.keys(this.source.rules);
    const first = names.find((name) => !names.some((other) => name.startsWith(`${other}_`)));
    const starts = names.filter((name) => name === first || this.tagsOf(name).includes("start"));
    return starts.filter((name) => !this.tagsOf(name).includes("silent"));
  }

  get(name: string): Rule {
    let rule = this.rules.get(name);
    if (!rule) {
      const body = this.convert(this.source.rules[name].body, { syntactic: isSyntactic(name), actuals: [] });
      rule = { name, body, tags: this.tagsOf(name) };
      this.rules.set(name, rule);
    }
    return rule;
  }

  private tagsOf(name: string): string[] {
    const comments = new RegExp(`((?:^[ \\t]*//.*\\r?\\n)+)[ \\t]*${name}\\b`, "m").exec(this.text)?.[1] ?? "";
    return [...comments.matchAll(/@(start|action|silent)\b/g)].map((match) => match[1]);
  }

  private convert(expression: PExpr, scope: Scope): Pattern {
    const inner = (part: PExpr): Pattern => this.convert(part, scope);
    if (expression instanceof pexprs.Alt) return choice(expression.terms.map(inner));
    if (expression instanceof pexprs.Seq) return sequence(expression.factors.map(inner));
    if (expression instanceof pexprs.Iter) {
      const { expr, minNumMatches: least, maxNumMatches: most } = expression;
      return { kind: "repeat", body: inner(expr), least, most };
    }
    if (expression instanceof pexprs.Param) {
      const actual = scope.actuals[expression.index];
      return this.convert(actual.expression, { syntactic: scope.syntactic, actuals: actual.scope.actuals });
    }
    const wrapper = expression;
    if (wrapper instanceof pexprs.Not) return { kind: "not", body: inner(wrapper.expr) };
    const lookahead = expression;
    if (lookahead instanceof pexprs.Lookahead) return { kind: "ahead", body: inner(lookahead.expr) };
    const lexified = expression;
    if (lexified instanceof pexprs.Lex) return this.convert(lexified.expr, { ...scope, syntactic: false });
    const leaf = this.convertLeaf(expression, scope);
    return scope.syntactic ? sequence([{ kind: "skip" }, leaf]) : leaf;
  }

  private convertLeaf(expression: PExpr, scope: Scope): Pattern {
    if (expression === pexprs.any) return { kind: "characters", set: characterRange(0, NOT_ASCII) };
    if (expression instanceof pexprs.Terminal)
      return { kind: "literal", text: ascii(expression.obj), ignoreCase: false };
    if (expression instanceof pexprs.Range) {
      const set = characterRange(ascii(expression.from).charCodeAt(0), ascii(expression.to).charCodeAt(0));
      return { kind: "characters", set };
    }
    if (expression instanceof pexprs.UnicodeChar) return unicodeCategory(expression.pattern);
    if (expression instanceof pexprs.Apply) return this.convertApplication(expression.ruleName, expression.args, scope);
    throw new Error(`cannot generate code for ${expression}`);
  }

  private convertApplication(name: string, actuals: readonly PExpr[], caller: Scope): Pattern {
    if (name === "end") return { kind: "end" };
    if (actuals.length === 0) return { kind: "call", rule: name };
    const scope = {
      syntactic: isSyntactic(name),
      actuals: actuals.map((expression) => ({ expression, scope: caller })),
    };
    const actual = (index: number, syntactic = scope.syntactic): Pattern =>
      this.convert(actuals[index], { syntactic, actuals: caller.actuals });
    if (name === "applySyntactic") return sequence([actual(0, true), { kind: "skip" }]);
    if (name === "caseInsensitive") {
      const literal = actual(0);
      if (literal.kind !== "literal") throw new Error("caseInsensitive needs a terminal");
      return { ...literal, ignoreCase: true };
    }
    if (/^(nonempty)?listOf$/i.test(name)) {
      return { kind: "list", body: actual(0), separator: actual(1), least: /^non/i.test(name) ? 1 : 0 };
    }
    const body = this.convert(this.source.rules[name].body, scope);
    return scope.syntactic ? body : { kind: "token", body };
  }
}
