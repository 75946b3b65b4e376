/** The comma-separated arguments of a directive, taken as what each position must be. */
import { type Expression, Label } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import type { Assembler } from "../assembler.js";
import type { Argument, Written } from "../syntax.js";

/**
 * It starts after its name, and reads to the end of the statement. It may return its work instead of doing it, so that
 * an identical line need not be read again; the work must then look its names up anew each time.
 */
export interface Directive {
  (assembler: Assembler, name: string): undefined | (() => void);
  /** Does the same from the holes of any line of the current shape, whose arguments are at `start` here; or null. */
  readonly prepare?: (assembler: Assembler, start: number) => Directive | null;
}
export type Directives = Readonly<Record<string, Directive>>;

export const MAX_WORD = 0xffffffff;

export class Arguments {
  constructor(
    private readonly assembler: Assembler,
    private readonly directive: string,
    readonly list: readonly (Argument | Written | null)[],
    most = Number.POSITIVE_INFINITY,
  ) {
    if (list.length > most) {
      throw new InputError(
        `\`${directive}\` takes ${most === 0 ? "no arguments" : `at most ${most}`}, not ${list.length}`,
      );
    }
  }

  get positions(): number[] {
    return this.list.map((_, position) => position);
  }

  has(position: number): boolean {
    return (this.list[position] ?? null) !== null;
  }

  expression(position: number): Expression {
    const argument = this.list[position];
    if (argument?.kind === "value" && argument.part === "value" && typeof argument.value !== "number") {
      return argument.value;
    }
    return this.assembler.symbols.reference(this.name(position, "an expression"));
  }

  constant(position: number): bigint {
    const value = this.expression(position);
    return typeof value === "bigint" ? value : this.assembler.symbols.requireConstant(value, this.describe(position));
  }

  /** `fallback` stands in for an argument that is left out. */
  integer(position: number, least: number, most: number, fallback?: number): number {
    if (fallback !== undefined && !this.has(position)) return fallback;
    const value = this.constant(position);
    if (value < least || value > most) this.refuse(position, `from ${least} to ${most}, not ${value}`);
    return Number(value);
  }

  name(position: number, expected = "a name"): string {
    const argument = this.list[position];
    if (argument?.kind === "word" && !argument.writeBack) return argument.name;
    return argument?.kind === "text" ? this.text(position) : this.refuse(position, expected);
  }

  label(position: number): Label {
    const name = this.name(position);
    return name === "" || name === "." ? this.refuse(position, "a symbol") : this.assembler.symbols.label(name);
  }

  /** A symbol that a relocation can name. */
  address(position: number): Label {
    const value = this.expression(position);
    return value instanceof Label ? value : this.refuse(position, "a symbol");
  }

  /** A string's bytes, one to a character. */
  characters(position: number): string {
    const argument = this.list[position];
    return argument?.kind === "text" ? argument.bytes : this.refuse(position, "a string");
  }

  bytes(position: number): Buffer {
    return Buffer.from(this.characters(position), "latin1");
  }

  text(position: number): string {
    return this.bytes(position).toString();
  }

  /** -1 if it is something else. */
  registerAt(position: number): number {
    const argument = this.list[position];
    return argument?.kind === "word" ? argument.register : -1;
  }

  refuse(position: number, expected: string): never {
    throw new InputError(`${this.describe(position)} must be ${expected}`);
  }

  private describe(position: number): string {
    return `argument ${position + 1} of \`${this.directive}\``;
  }
}

export function readArguments(assembler: Assembler, directive: string, most?: number): Arguments {
  return new Arguments(assembler, directive, assembler.read("Arguments"), most);
}

export function withPreparation(directive: Directive, prepare: Directive["prepare"]): Directive {
  return Object.assign(directive, { prepare });
}

/** A directive that takes at most `most` plain arguments. */
export function taking(most: number, run: (assembler: Assembler, given: Arguments, name: string) => void): Directive {
  return (assembler, name) => {
    const given = readArguments(assembler, name, most);
    return () => run(assembler, given, name);
  };
}

/** A directive that does the same for each of its arguments. */
export function forEach(
  run: (assembler: Assembler, given: Arguments, position: number, name: string) => void,
): Directive {
  return taking(Number.POSITIVE_INFINITY, (assembler, given, name) => {
    for (let position = 0; position < given.list.length; position++) run(assembler, given, position, name);
  });
}
