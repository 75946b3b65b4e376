/** Reads statements one by one, from a stack of files and expansions, and holds the state that they share. */
import { AsmParser } from "../generated/asm.js";
import type { Label, Program, Provenance, Section } from "../layout/program.js";
import { InputError, type Place } from "../support/errors.js";
import type { Target } from "../target/target.js";
import { Frames } from "./directives/frames.js";
import { Lines } from "./directives/lines.js";
import { Macros } from "./directives/macros.js";
import { Unwinding } from "./directives/unwind.js";
import { Instructions } from "./instructions/instructions.js";
import { LineCache, type Replay } from "./line-cache.js";
import type { AssemblyOptions, Dialect } from "./options.js";
import { Output } from "./output.js";
import { Patterns } from "./patterns.js";
import { NEWLINE, Source, type SourceOrigin } from "./source.js";
import { readStatement } from "./statements.js";
import { Symbols } from "./symbols.js";
import { Actions, type Parsed } from "./syntax.js";

export const MAX_ERRORS = 1000;
export const MAX_NESTING = 100;

const SPACE = 32;
const AT_SIGN = 64;

/** Reading cannot usefully go on after it. */
export class FatalError extends InputError {}

export class Assembler {
  readonly output: Output;
  readonly symbols: Symbols;
  readonly macros = new Macros();
  readonly instructions: Instructions;
  readonly unwinding = new Unwinding(this);
  readonly frames = new Frames(this);
  readonly lines: Lines;
  readonly errors: InputError[] = [];
  /** Set by `.local`, which changes what `.comm` does. */
  readonly declaredLocal = new Set<Label>();
  isUnified: boolean;
  /** After `.thumb_func`. */
  nextLabelIsFunction = false;
  /** Where everything in an inline text is said to come from. */
  inlineProvenance: Provenance | null = null;
  source: Source;
  readonly lineCache: LineCache;
  readonly patterns: Patterns;
  private readonly actions: Actions;
  private readonly atEnd: { readonly provenance: Provenance; readonly work: () => void }[] = [];
  private isReading = false;

  constructor(
    readonly program: Program,
    section: Section,
    /** Null until an option or a directive names the processor. */
    public target: Target | null,
    readonly dialect: Dialect,
    readonly options: AssemblyOptions,
  ) {
    this.output = new Output(section, !options.keepsProvenance);
    this.symbols = new Symbols(program, this.output, this);
    this.instructions = new Instructions(this);
    this.lines = new Lines(this, options.dwarfVersion);
    this.actions = new Actions(this.symbols, dialect === "gnu");
    this.source = new Source("", { file: "", line: 1, macroName: "", isSubstituted: false }, null, this.actions);
    this.lineCache = new LineCache(this.symbols, this.source.parser);
    this.patterns = new Patterns(this.lineCache, this.symbols);
    this.isUnified = options.isUnified ?? dialect !== "gnu";
  }

  /** Of the current statement, or of the use of the macro that it comes from. */
  get place(): Place {
    return this.provenance.origin;
  }

  get provenance(): Provenance {
    if (this.inlineProvenance) return this.inlineProvenance;
    return this.source.written.provenance();
  }

  read<Rule extends keyof Parsed>(rule: Rule): Parsed[Rule] {
    return this.source.read(rule);
  }

  parserFor(text: string): AsmParser<Actions> {
    return new AsmParser(text, "", this.actions);
  }

  requireTarget(): Target {
    if (this.target) return this.target;
    throw new FatalError("no processor is chosen; give --cpu, as in `--cpu cortex-m4`, or start with `.cpu cortex-m4`");
  }

  warn(message: string): void {
    this.options.onWarning?.(message, this.place);
  }

  /** Reads `text` next, and then goes on where it was. */
  insert(text: string, origin: SourceOrigin): Source {
    if (this.source.depth >= MAX_NESTING) {
      throw new FatalError(`macros, loops and includes nest more than ${MAX_NESTING} deep; is the recursion endless?`);
    }
    this.source = new Source(text, origin, this.source, this.actions);
    return this.source;
  }

  /** For whatever changes the meaning of a line. */
  forgetLines(): void {
    this.lineCache.clear();
  }

  stopReading(): void {
    this.isReading = false;
  }

  /** Runs `work` when every symbol of the text is known. Its errors are placed at the current statement. */
  later(work: () => void): void {
    this.atEnd.push({ provenance: this.provenance, work });
  }

  /** Records the error that `work` throws, if any, and says whether there was none. */
  attempt(work: () => void, provenance: Provenance | null = null): boolean {
    try {
      work();
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.errors.push(provenance ? new InputError(error.message, provenance.origin) : this.located(error));
      if (error instanceof FatalError) this.stopReading();
      return false;
    }
  }

  /** Returns false if it had to stop early. */
  assembleText(text: string, file: string): boolean {
    this.source = new Source(text, { file, line: 1, macroName: "", isSubstituted: false }, null, this.actions);
    this.isReading = true;
    while (!this.attempt(() => this.readStatements())) {
      if (this.errors.length >= MAX_ERRORS) this.errors.push(new InputError(`stopping after ${MAX_ERRORS} errors`));
      if (!this.isReading || this.errors.length > MAX_ERRORS) {
        this.atEnd.length = 0;
        return false;
      }
      this.source.finishStatement();
    }
    for (const { provenance, work } of this.atEnd.splice(0)) this.attempt(work, provenance);
    this.output.flush();
    return true;
  }

  throwErrors(): void {
    const errors = this.errors.splice(0);
    if (errors.length > 1) throw new AggregateError(errors, errors[0].message);
    if (errors.length === 1) throw errors[0];
  }

  private located({ message, place }: InputError): InputError {
    const { source } = this;
    const inText = place ? source.placeInText(place.line, place.column) : source.provenance().origin;
    if (source.written === source && !this.inlineProvenance) return new InputError(message, inText);
    const statement = source.parser.tryParse("RawRest", source.statementStart)?.slice(0, 100) ?? "";
    if (this.inlineProvenance) return new InputError(`in the assembly \`${statement}\`: ${message}`, this.place);
    return new InputError(`${message} (in \`${statement}\`, expanded from ${inText.file}:${inText.line})`, this.place);
  }

  private readStatements(): void {
    while (this.isReading) {
      const { source } = this;
      if (source.offset < source.parser.text.length) this.readLine(source);
      else this.leave(source);
    }
  }

  private leave(source: Source): void {
    for (const { place } of source.conditionals.splice(0)) {
      this.errors.push(new InputError("this conditional has no `.endif`", place));
    }
    if (source.restart()) return;
    if (source.caller) this.source = source.caller;
    else this.stopReading();
  }

  /** Reads up to the end of a statement, or takes a whole line from the cache. */
  private readLine(source: Source): void {
    const { lineCache, instructions } = this;
    const { codes, words } = source.parser;
    const start = source.offset;
    // Lines are told apart up to their comments.
    const keyEnd = source.after(AT_SIGN, start);
    const end = keyEnd < 0 || codes[keyEnd - 1] === NEWLINE ? keyEnd : source.after(NEWLINE, keyEnd);
    if (end === start + 1) {
      source.passLine(end);
      return;
    }
    source.statementStart = start;
    lineCache.wantsTemplate = false;
    // Most lines that are not indented are labels.
    const mayRepeat =
      end >= 0 && (codes[start] <= SPACE || keyEnd === start + 1) && instructions.blocks.expected.length === 0;
    const cached = mayRepeat ? lineCache.lines.find(words, start, keyEnd) : null;
    // Only layout can tell an odd address, and for that it needs more than the bits.
    if (cached !== null && !(this.output.part.mayBeOdd && typeof cached === "number")) {
      source.passLine(end);
      if (typeof cached === "number") instructions.addBits(cached);
      else cached();
      return;
    }
    const template = end < 0 ? null : lineCache.findTemplate(source.parser, start, instructions.blocks.expected);
    let replay: Replay | null | undefined;
    if (template !== null) {
      source.passLine(end);
      replay = template();
    }
    if (replay === undefined) {
      source.resumeAt(start);
      replay = readStatement(this);
    }
    if (replay === null || !mayRepeat || source.offset !== end) return;
    // No statement looks a line up, so the table still holds this one. An `@` need not start a comment.
    if (keyEnd === end || lineCache.shape.isWhole) lineCache.lines.keep(replay);
  }
}
