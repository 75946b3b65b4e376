/** Reads statements one by one, from a stack of files and expansions, and holds the state that they share. */
import { AsmParser } from "../generated/asm.js";
import type { Label, Program, Provenance, Section } from "../layout/program.js";
import { InputError, type Place } from "../support/errors.js";
import type { Target } from "../target/target.js";
import type { Directive } from "./directives/arguments.js";
import { Frames } from "./directives/frames.js";
import { directiveNamed } from "./directives/index.js";
import { Lines } from "./directives/lines.js";
import { Macros } from "./directives/macros.js";
import { assign, freezeOperands } from "./directives/symbols.js";
import { Unwinding } from "./directives/unwind.js";
import { Instructions } from "./instructions/instructions.js";
import { LineCache, type Replay, type Template } from "./line-cache.js";
import { Hole } from "./line-shape.js";
import type { AssemblyOptions, Dialect } from "./options.js";
import { Output } from "./output.js";
import { Patterns } from "./patterns.js";
import { Source, type SourceOrigin } from "./source.js";
import { Symbols } from "./symbols.js";
import { Actions, type Head, type Parsed } from "./syntax.js";

export const MAX_ERRORS = 1000;
export const MAX_NESTING = 100;

const SPACE = 32;
const DOT = 46;
const doNothing: Replay = () => {};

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
    const end = source.lineEnd();
    source.statementStart = start;
    lineCache.wantsTemplate = false;
    if (end === start + 1) {
      source.passLine(end);
      return;
    }
    // Most lines that are not indented are labels.
    const mayRepeat = end >= 0 && codes[start] <= SPACE && instructions.blocks.expected.length === 0;
    const cached = mayRepeat ? lineCache.lines.find(words, start, end) : null;
    // Only layout can tell an odd address, and for that it needs more than the bits.
    if (cached !== null && !(this.output.part.mayBeOdd && typeof cached === "number")) {
      source.passLine(end);
      if (typeof cached === "number") instructions.addBits(cached);
      else cached();
      return;
    }
    const template = end < 0 ? null : lineCache.findTemplate(source.parser, start, instructions.blocks.expected);
    source.passLine(end);
    let replay = template?.();
    if (replay === undefined) {
      source.resumeAt(start);
      replay = this.perform(source.read("Head"), source);
    }
    if (replay !== null && mayRepeat && source.offset === end) lineCache.lines.keep(replay);
  }

  private perform(head: Head, source: Source): Replay | null {
    if (head.kind === "blank") return doNothing;
    if (head.kind === "line-marker") {
      source.renumber(head.file, head.line);
      return null;
    }
    source.statementStart = head.start;
    switch (head.kind) {
      case "name":
        return this.performNamed(head.name, source);
      case ":":
        this.enterLabel(this.symbols.define(head.name));
        if (this.lineCache.wantsTemplate) this.keepLabelTemplate(source);
        break;
      case "comment":
        if (/^#(include|define)\b/.test(head.text))
          this.warn("this line is a comment; to preprocess it, name the file .S");
        break;
      case ".req":
        this.aliasRegister(head.name);
        break;
      default:
        assign(this, head.name, this.read("Assigned"), head.kind === "=");
        if (head.kind === "==") freezeOperands(this, head.name);
    }
    return null;
  }

  private performNamed(written: string, source: Source): Replay | null {
    const name = written.toLowerCase();
    const macro = this.macros.named(name);
    if (macro) {
      this.macros.expand(this, macro);
      return null;
    }
    if (name.charCodeAt(0) !== DOT) return this.instructions.read(name);
    const directive = directiveNamed(name);
    if (this.lineCache.wantsTemplate) this.lineCache.keepTemplate(this.directiveTemplate(directive, name, source));
    return this.performDirective(directive, name);
  }

  private performDirective(directive: Directive, name: string): Replay | null {
    const { useCount } = this.symbols;
    const work = directive(this, name);
    if (!work) return null;
    work();
    return this.symbols.useCount === useCount ? work : null;
  }

  private directiveTemplate(directive: Directive, name: string, source: Source): Template {
    const { lineCache } = this;
    const nameEnd = source.statementStart + name.length;
    const prepared = directive.prepare?.(this, nameEnd);
    if (prepared) return () => this.performDirective(prepared, name);
    const nameEndColumn = nameEnd - lineCache.start;
    return () => {
      this.source.resumeAt(lineCache.start + nameEndColumn);
      return this.performDirective(directive, name);
    };
  }

  /** For a label that is alone on its line. */
  private keepLabelTemplate({ parser, offset }: Source): void {
    const { lineCache, symbols } = this;
    const { holeCount, kinds, ends, end, isWhole } = lineCache.shape;
    if (holeCount !== 1 || kinds[0] !== Hole.symbol || ends[0] + 1 !== offset) return;
    if (!isWhole || parser.text.slice(offset, end).trim() !== "") return;
    lineCache.keepTemplate(() => {
      this.enterLabel(symbols.defineAgain(lineCache.labelIn(0)));
      return null;
    });
  }

  private enterLabel(label: Label): void {
    this.instructions.blocks.closeImplicit();
    if (!this.nextLabelIsFunction || label.name === "" || label.name.startsWith(".L")) return;
    label.type = "function";
    this.nextLabelIsFunction = false;
  }

  private aliasRegister(name: string): void {
    const register = this.symbols.register(this.read("Choice"));
    const old = this.symbols.registerNamed(name);
    if (old >= 0 && old !== register) this.warn(`\`${name}\` keeps its register; use \`.unreq ${name}\` first`);
    else this.symbols.addRegisterAlias(name, register);
    this.forgetLines();
  }
}
