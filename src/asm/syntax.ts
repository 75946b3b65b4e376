/** What the rules of grammar/asm.ohm give. Expressions come out with their constant parts already worked out. */
import type { AsmActions, AsmResults } from "../generated/asm.js";
import { ShiftKind } from "../isa/instruction.js";
import type { Expression, Operator, SymbolicOperand } from "../layout/program.js";
import { InputError } from "../support/errors.js";
import type { Symbols } from "./symbols.js";
import { characterValue, numberValue, signedValue, stringBytes, unquoted } from "./text.js";

export type Head =
  | { readonly kind: "name" | ":" | "=" | "==" | ".req"; readonly name: string; readonly start: number }
  | { readonly kind: "blank" }
  | { readonly kind: "comment"; readonly text: string; readonly start: number }
  | { readonly kind: "line-marker"; readonly line: number; readonly file: string };

/** A register, a keyword or a symbol, depending on where it stands. `register` is -1 if it cannot be one. */
export interface Word {
  readonly kind: "word";
  readonly name: string;
  readonly register: number;
  readonly writeBack: boolean;
  /** Where the text has it, or what implies it; or -1. */
  readonly start: number;
}

export interface Value {
  readonly kind: "value";
  /** A JavaScript number is a float. */
  readonly value: Expression | number;
  readonly part: Exclude<SymbolicOperand["use"], "label">;
  readonly hasHash: boolean;
  /** Where the text has it, or -1. */
  readonly start: number;
}

export type Written =
  | Word
  | Value
  | { readonly kind: "shift"; readonly shiftKind: number; readonly amount: Written }
  | { readonly kind: "memory"; readonly parts: readonly Written[]; readonly writeBack: boolean }
  /** In the order written, with ranges filled in. */
  | { readonly kind: "list"; readonly registers: readonly number[] }
  | { readonly kind: "braced"; readonly value: Expression }
  | { readonly kind: "pooled"; readonly value: Expression | number }
  | { readonly kind: "lane"; readonly register: number; readonly index: Expression };

/** A string's bytes, one to a character. */
export type Text = { readonly kind: "text"; readonly bytes: string };
/** `%progbits` or `#alloc`. */
export type Tag = { readonly kind: "tag"; readonly name: string };
export type Argument = Word | Value | Text | Tag;

/** `symbol(suffix) + addend`. */
export class Relocated {
  constructor(
    readonly value: Expression,
    readonly suffix: string,
  ) {}
}

export interface MacroParameter {
  readonly name: string;
  readonly qualifier: "req" | "vararg" | null;
  readonly fallback: string;
}

export interface MacroArgument {
  /** Empty unless given as `name=text`. */
  readonly name: string;
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

export interface RawName {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

export interface LocationOption {
  readonly name: string;
  readonly value: Expression | string;
}

export type Parsed = AsmResults<Actions>;

type Meanings = Pick<Symbols, "reference" | "label" | "numericReference" | "operate" | "register" | "registerNamed">;
type Chain<Operators> = readonly (readonly [Operators, Expression])[];
const blank: Head = { kind: "blank" };

export function immediate(value: Expression | number, start = -1): Value {
  return { kind: "value", value, part: "value", hasHash: true, start };
}

export class Actions implements AsmActions<Actions> {
  constructor(
    private readonly symbols: Meanings,
    private readonly isGnu: boolean,
  ) {}

  Head_named(name: string, follower: ":" | "==" | "=" | ".req" | null, start: number): Head {
    return { kind: follower ?? "name", name: unquoted(name), start };
  }
  Head_blank(): Head {
    return blank;
  }
  Head_lineMarker(line: string, file: string): Head {
    return { kind: "line-marker", line: Number(line), file: unquoted(file) };
  }
  Head_comment(text: string, start: number): Head {
    return { kind: "comment", text, start };
  }

  Operands(operands: readonly Written[]): readonly Written[] {
    return operands;
  }
  Word(name: string, writeBack: boolean, start: number): Word {
    return { kind: "word", name, register: this.symbols.registerNamed(name), writeBack, start };
  }
  HashNumber(token: string, start: number): Value {
    return immediate(signedValue(token), start);
  }
  Memory(parts: readonly Written[], writeBack: boolean): Written {
    return { kind: "memory", parts, writeBack };
  }
  RegisterList(ranges: readonly (readonly number[])[]): Written {
    return { kind: "list", registers: ranges.flat() };
  }
  RegisterRange(firstName: string, lastName: string | null): readonly number[] {
    const first = this.symbols.register(firstName);
    const last = lastName === null ? first : this.symbols.register(lastName);
    if (last < first) throw new InputError(`the range ${firstName}-${lastName} runs backwards`);
    const registers = [];
    for (let register = first; register <= last; register++) registers.push(register);
    return registers;
  }
  BracedNumber(value: Expression): Written {
    return { kind: "braced", value };
  }
  Pooled(_hasHash: boolean, value: Expression | number): Written {
    return { kind: "pooled", value };
  }
  Shift(name: "lsl" | "asl" | "lsr" | "asr" | "ror", amount: Written): Written {
    return { kind: "shift", shiftKind: ShiftKind[name === "asl" ? "lsl" : name], amount };
  }
  Lane(name: string, index: Expression): Written {
    return { kind: "lane", register: this.symbols.register(name), index };
  }
  Immediate(mark: string | null, part: Value["part"] | null, value: Expression | number, start: number): Value {
    return { kind: "value", value, part: part ?? "value", hasHash: mark !== null, start };
  }

  Arguments(first: Argument | null, rest: readonly (Argument | null)[]): readonly (Argument | null)[] {
    if (rest.length === 0) return first === null ? rest : [first];
    return rest.length === 1 ? [first, rest[0]] : [first, ...rest];
  }
  Text(tokens: readonly string[]): Text {
    let bytes = "";
    for (let index = 0; index < tokens.length; index++) bytes += stringBytes(tokens[index], this.isGnu);
    return { kind: "text", bytes };
  }
  NextDatum_item(datum: Expression | Relocated, follower: string): { datum: Expression | Relocated; isLast: boolean } {
    return { datum, isLast: follower !== "," };
  }
  NextDatum_none(): null {
    return null;
  }
  Relocated(name: string, suffix: string, addend: Expression | null): Relocated {
    return new Relocated(this.symbols.operate("+", this.symbols.label(unquoted(name)), addend ?? 0n), suffix);
  }
  Floats(values: readonly number[]): readonly number[] {
    return values;
  }
  FloatDatum(text: string): number {
    return Number(text.replace(/inf.*/i, "Infinity"));
  }
  Assigned(value: Expression): Expression {
    return value;
  }
  SizeArguments(name: string, size: Expression): { name: string; size: Expression } {
    return { name: unquoted(name), size };
  }
  Choice(text: string): string {
    return unquoted(text).toLowerCase();
  }
  SectionArguments(name: string, rest: readonly Argument[]): { name: string; rest: readonly Argument[] } {
    return { name: unquoted(name), rest };
  }
  Tag(_mark: string, name: string): Tag {
    return { kind: "tag", name };
  }
  TypeArguments(name: string, _comma: boolean, _mark: string | null, type: string): { name: string; type: string } {
    return { name: unquoted(name), type: unquoted(type) };
  }
  FileArguments(
    number: string | null,
    first: string,
    second: string | null,
    md5: string | null,
  ): { number: number | null; directory: string; name: string; md5: bigint | null } {
    return {
      number: number === null ? null : Number(number),
      directory: second === null ? "" : unquoted(first),
      name: unquoted(second ?? first),
      md5: md5 === null ? null : BigInt(md5.slice(0, 100)),
    };
  }
  LocationArguments(
    file: string,
    line: string,
    column: string | null,
    options: readonly LocationOption[],
  ): { file: number; line: number; column: number; options: readonly LocationOption[] } {
    return { file: Number(file), line: Number(line), column: Number(column), options };
  }
  LocationOption_view(_isNegative: boolean, name: string): LocationOption {
    return { name: "view", value: unquoted(name) };
  }
  LocationOption_valued(name: string, value: Expression): LocationOption {
    return { name, value };
  }
  LocationOption_flag(name: string): LocationOption {
    return { name, value: 1n };
  }
  ComparedTexts(first: string, second: string): readonly string[] {
    return [first, second];
  }

  MacroHeader(
    name: string,
    _comma: boolean,
    parameters: readonly MacroParameter[],
  ): { name: string; parameters: readonly MacroParameter[] } {
    return { name, parameters };
  }
  MacroParameter(name: string, qualifier: "req" | "vararg" | null, fallback: string | null): MacroParameter {
    return { name, qualifier, fallback: fallback?.trim() ?? "" };
  }
  MacroArguments(given: readonly MacroArgument[]): readonly MacroArgument[] {
    return given;
  }
  MacroArgument_given(name: string | null, text: string, _comma: boolean, start: number, end: number): MacroArgument {
    return { name: name ?? "", text: text.trim(), start, end };
  }
  MacroArgument_empty(name: string | null, start: number, end: number): MacroArgument {
    return { name: name ?? "", text: "", start, end };
  }
  RawStatement(first: RawName | string | null): RawName | null {
    return typeof first === "string" ? null : first;
  }
  RawName(name: string, start: number, end: number): RawName {
    return { name: name.toLowerCase(), start, end };
  }
  RawRest(text: string): string {
    return text.trim();
  }

  Plain(first: Expression, rest: readonly [Operator, Expression] | null): Expression {
    return rest === null ? first : this.symbols.operate(rest[0], first, rest[1]);
  }
  Negative(token: string): bigint {
    return signedValue(token);
  }
  Disjunction(first: Expression, rest: readonly Expression[]): Expression {
    return rest.length === 0 ? first : rest.reduce((left, right) => this.symbols.operate("||", left, right), first);
  }
  Conjunction(first: Expression, rest: readonly Expression[]): Expression {
    return rest.length === 0 ? first : rest.reduce((left, right) => this.symbols.operate("&&", left, right), first);
  }
  Comparison(first: Expression, rest: Chain<Operator | "<>">): Expression {
    return this.chain(first, rest);
  }
  Sum(first: Expression, rest: Chain<Operator>): Expression {
    return this.chain(first, rest);
  }
  Bitwise(first: Expression, rest: Chain<Operator | "!">): Expression {
    return this.chain(first, rest);
  }
  Product(first: Expression, rest: Chain<Operator>): Expression {
    return this.chain(first, rest);
  }
  Term_parenthesised(value: Expression): Expression {
    return value;
  }
  Term_unary(operator: "-" | "+" | "~" | "!", value: Expression): Expression {
    const { symbols } = this;
    if (operator === "-") return symbols.operate("-", 0n, value);
    if (operator === "~") return symbols.operate("^", value, -1n);
    return operator === "!" ? symbols.operate("&", symbols.operate("==", value, 0n), 1n) : value;
  }
  Number_integer(token: string): bigint {
    return numberValue(token);
  }
  Number_character(token: string): bigint {
    return characterValue(token);
  }
  Symbol_named(name: string): Expression {
    return this.symbols.reference(unquoted(name));
  }
  Symbol_numeric(token: string): Expression {
    return this.symbols.numericReference(token.slice(0, -1), token.endsWith("f"));
  }
  Float(token: string): number {
    return Number(token);
  }

  private chain(first: Expression, rest: Chain<Operator | "<>" | "!">): Expression {
    let value = first;
    for (let index = 0; index < rest.length; index++) {
      const { 0: operator, 1: right } = rest[index];
      if (operator === "!") value = this.symbols.operate("|", value, this.symbols.operate("^", right, -1n));
      else value = this.symbols.operate(operator === "<>" ? "!=" : operator, value, right);
    }
    return value;
  }
}
