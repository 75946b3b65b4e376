/** Macros and loops. Both keep their body as text, and have it read again with parameters put in. */
import { InputError } from "../../support/errors.js";
import { type Assembler, FatalError } from "../assembler.js";
import type { Source, SourceOrigin } from "../source.js";
import type { MacroArgument, MacroParameter } from "../syntax.js";
import { type Directive, type Directives, forEach, readArguments, taking } from "./arguments.js";

/** The most text that all the expansions of one file may come to. */
export const MAX_EXPANDED_CHARACTERS = 16 * 1024 * 1024;
/** What starting to read an expansion, or a round of `.rept`, counts as, however short it is. */
const CHARACTERS_PER_EXPANSION = 128;
const CHARACTERS_PER_ROUND = 12;

interface Body {
  readonly text: string;
  readonly origin: SourceOrigin;
}

interface Macro {
  readonly name: string;
  readonly parameters: readonly MacroParameter[];
  readonly pieces: readonly string[];
  readonly origin: SourceOrigin;
}

const loopNames = [".rept", ".rep", ".irp", ".irpc"];

/** Up to the closing directive. */
function readBody(source: Source, opener: string): Body {
  const start = source.offset;
  const { file, line } = source.provenance(start).origin;
  const isMacro = opener === ".macro";
  const isOpener = (name: string): boolean => (isMacro ? name === opener : loopNames.includes(name));
  const closer = source.skipBlock(opener, isOpener, [isMacro ? ".endm" : ".endr"]);
  const origin = { file, line, macroName: "", isSubstituted: opener.startsWith(".irp") || source.origin.isSubstituted };
  return { text: source.parser.text.slice(start, closer.start), origin };
}

/** Reads a block's first line and its body. The body is passed over even if the first line is wrong. */
function withBody<Header>(
  readHeader: (assembler: Assembler, name: string) => Header,
  run: (assembler: Assembler, header: Header, body: Body) => void,
): Directive {
  return (assembler, name) => {
    const headers: Header[] = [];
    assembler.attempt(() => headers.push(readHeader(assembler, name)));
    assembler.source.finishStatement();
    const body = readBody(assembler.source, name);
    for (const header of headers) run(assembler, header, body);
  };
}

export class Macros {
  /** `.altmacro`: parameters need no backslash, and `%expression` is a number. */
  isAlternate = false;
  readonly byName = new Map<string, Macro>();
  private expansionCount = 0;
  private expandedCharacters = 0;

  named(name: string): Macro | undefined {
    return this.byName.size === 0 ? undefined : this.byName.get(name);
  }

  expand(assembler: Assembler, macro: Macro): void {
    const values = this.bind(assembler, macro, assembler.read("MacroArguments"));
    const text = this.substitute(macro.pieces, values);
    this.expansionCount++;
    assembler.insert(text, macro.origin);
  }

  charge(characters: number): void {
    this.expandedCharacters += characters + CHARACTERS_PER_EXPANSION;
    if (this.expandedCharacters <= MAX_EXPANDED_CHARACTERS) return;
    throw new FatalError(
      `macros, loops and includes expand to more than the limit of ${MAX_EXPANDED_CHARACTERS >> 20} MiB of text`,
    );
  }

  substitute(pieces: readonly string[], values: ReadonlyMap<string, string>): string {
    const isParameter = (index: number): boolean => values.has(pieces[index]);
    let text = "";
    for (let index = 0; index < pieces.length && text.length <= MAX_EXPANDED_CHARACTERS; index++) {
      const piece = pieces[index];
      if (piece === "\\@") text += this.expansionCount;
      else if (piece[0] === "\\") text += piece === "\\()" ? "" : (values.get(piece.slice(1)) ?? piece);
      else if (!this.isAlternate) text += piece;
      else if (piece !== "&" || !(isParameter(index - 1) || isParameter(index + 1))) text += values.get(piece) ?? piece;
    }
    this.charge(text.length);
    return text;
  }

  valueOf(assembler: Assembler, text: string): string {
    if (text.length > 1 && text.startsWith('"') && text.endsWith('"') && !this.isAlternate) return text.slice(1, -1);
    if (!this.isAlternate) return text;
    if (text.startsWith("%")) {
      const value = assembler.parserFor(text).tryParse("Assigned", 1);
      if (value === undefined) throw new InputError(`\`${text}\` is not an expression`);
      return `${assembler.symbols.requireConstant(value, `\`${text}\``)}`;
    }
    return text.startsWith("<") && text.endsWith(">") ? text.slice(1, -1) : text;
  }

  private bind(assembler: Assembler, macro: Macro, given: readonly MacroArgument[]): Map<string, string> {
    const { parameters } = macro;
    const values = new Map<string, string>();
    let position = 0;
    for (const argument of given) {
      const parameter = argument.name ? parameters.find(({ name }) => name === argument.name) : parameters[position++];
      if (!parameter) {
        const fault = argument.name ? `no parameter \`${argument.name}\`` : `only ${parameters.length} parameters`;
        throw new InputError(`macro \`${macro.name}\` has ${fault}`);
      }
      if (parameter.qualifier === "vararg" && !argument.name) {
        values.set(
          parameter.name,
          assembler.source.parser.text.slice(argument.start, given[given.length - 1].end).trim(),
        );
        break;
      }
      if (argument.text !== "") values.set(parameter.name, this.valueOf(assembler, argument.text));
    }
    for (const { name, qualifier, fallback } of parameters) {
      if (values.has(name)) continue;
      if (qualifier === "req") throw new InputError(`macro \`${macro.name}\` needs a value for \`${name}\``);
      values.set(name, this.valueOf(assembler, fallback));
    }
    return values;
  }
}

function piecesOf(assembler: Assembler, { text }: Body): readonly string[] {
  // A piece in front keeps the parser from skipping blanks and comments.
  return assembler.parserFor(`&${text}`).parse("BodyPieces").slice(1);
}

const defineMacro = withBody(
  (assembler) => assembler.read("MacroHeader"),
  (assembler, { name, parameters }, body) => {
    const { byName } = assembler.macros;
    if (byName.has(name.toLowerCase()))
      throw new InputError(`macro \`${name}\` is already defined; \`.purgem\` it first`);
    const origin = { ...body.origin, macroName: name, isSubstituted: true };
    byName.set(name.toLowerCase(), { name, parameters, pieces: piecesOf(assembler, body), origin });
    assembler.forgetLines();
  },
);

function loop(assembler: Assembler, { origin }: Body, rounds: readonly string[] | Generator<string>): void {
  assembler.insert("", origin).laterRounds = rounds[Symbol.iterator]();
}

function* repeated(text: string, count: number): Generator<string> {
  for (let round = 0; round < count; round++) yield text;
}

const repeat = withBody(
  (assembler, name) => readArguments(assembler, name, 1).integer(0, 0, Number.MAX_SAFE_INTEGER),
  (assembler, count, body) => {
    assembler.macros.charge(count * (body.text.length + CHARACTERS_PER_ROUND));
    loop(assembler, body, repeated(body.text, count));
  },
);

const iterate = withBody(
  (assembler, name) => {
    const [parameter, ...given] = assembler.read("MacroArguments");
    if (!parameter?.text) throw new InputError(`\`${name}\` needs the name of a parameter`);
    const texts = given.map(({ text }) => assembler.macros.valueOf(assembler, text));
    const values = name === ".irpc" ? [...texts.join("")] : texts;
    return { parameter: parameter.text, values: values.length > 0 ? values : [""] };
  },
  (assembler, { parameter, values }, body) => {
    const pieces = piecesOf(assembler, body);
    loop(
      assembler,
      body,
      values.map((value) => assembler.macros.substitute(pieces, new Map([[parameter, value]]))),
    );
  },
);

function exitMacro(assembler: Assembler): void {
  let source: Source | null = assembler.source;
  while (source && source.origin.macroName === "") source = source.caller;
  if (!source?.caller) throw new InputError("`.exitm` is outside any macro");
  assembler.source = source.caller;
}

export const macroDirectives: Directives = {
  ".macro": defineMacro,
  ".rept .rep": repeat,
  ".irp .irpc": iterate,
  ".exitm": taking(0, exitMacro),
  ".endm .endr": (_, name) => {
    throw new InputError(`\`${name}\` has no ${name === ".endm" ? "`.macro`" : "`.rept` or `.irp`"}`);
  },
  ".purgem": forEach((assembler, given, position) => {
    const name = given.name(position);
    if (!assembler.macros.byName.delete(name.toLowerCase())) assembler.warn(`there is no macro \`${name}\``);
  }),
  ".altmacro .noaltmacro": taking(0, ({ macros }, _, name) => {
    macros.isAlternate = name === ".altmacro";
  }),
};
