/** A text that is being read: a file, or what a macro or loop expands to. */
import { AsmParser } from "../generated/asm.js";
import type { Origin } from "../ir/instruction.js";
import type { Origins } from "../layout/passages.js";
import type { Provenance } from "../layout/program.js";
import { InputError, type Place } from "../support/errors.js";
import type { Actions, Parsed, RawName } from "./syntax.js";
import { MAX_TEXT_BYTES } from "./text-table.js";

export const NEWLINE = 10;
const SEMICOLON = 59;
const EACH_BYTE = 0x01010101;
/** A line from the cache is said to start where the line does. */
const leadingSpace = /(?:[ \t\f\r]+|\/\*.*?\*\/)*/y;

export interface SourceOrigin {
  readonly file: string;
  /** Of the text's first character. */
  readonly line: number;
  /** The macro that the text comes from, or empty. */
  readonly macroName: string;
  /** Whether parameters were put in, so that columns no longer match the file. */
  readonly isSubstituted: boolean;
}

/** How the lines of a text are known to the user. */
class Numbering implements Origins {
  constructor(
    readonly parser: AsmParser<Actions>,
    private readonly file: string,
    private readonly lineShift: number,
    private readonly hasColumns: boolean,
  ) {}

  place(line: number, column: number): Place {
    return { file: this.file, line: line + this.lineShift, column: this.hasColumns ? column : 0 };
  }

  provenanceAt(offset: number): Provenance {
    return new StatementProvenance(this, offset);
  }
}

/** Works out its line only if someone asks, which few do. */
class StatementProvenance implements Provenance {
  constructor(
    private readonly numbering: Numbering,
    private readonly offset: number,
  ) {}

  get madeBy(): string {
    return "assembler";
  }

  get origin(): Origin {
    const { parser } = this.numbering;
    leadingSpace.lastIndex = this.offset;
    const start = this.offset + (leadingSpace.exec(parser.text)?.[0].length ?? 0);
    return { ...this.numbering.place(parser.lineOf(start), parser.columnOf(start)), debugNode: -1 };
  }
}

export class Source {
  /** Where reading goes on. */
  offset = 0;
  /** Of the statement being read, after its labels. */
  statementStart = 0;
  /** For each conditional that is open in this text, whether it has had its `.else`. */
  readonly conditionals: { hasElse: boolean; readonly place: Place }[] = [];
  /** The texts of a loop's remaining rounds. */
  laterRounds: Iterator<string> | null = null;
  parser: AsmParser<Actions>;
  private isMidStatement = false;
  /** The source that holds the statement which the user wrote: the outermost use of a macro, or else this one. */
  readonly written: Source;
  numbering: Numbering;

  constructor(
    text: string,
    readonly origin: SourceOrigin,
    readonly caller: Source | null,
    private readonly actions: Actions,
    readonly depth: number = caller ? caller.depth + 1 : 0,
  ) {
    // A carriage return alone ends a line too; as a blank it would let one comment swallow the file.
    this.parser = new AsmParser(text.includes("\r") ? text.replace(/\r(?!\n)/g, "\n") : text, origin.file, actions);
    this.numbering = this.ownNumbering();
    this.written = caller && (origin.macroName !== "" || caller.written !== caller) ? caller.written : this;
  }

  /** Moves on to a loop's next round, if there is one. */
  restart(): boolean {
    const round = this.laterRounds?.next();
    if (!round || round.done) return false;
    if (round.value !== this.parser.text) this.parser = new AsmParser(round.value, this.origin.file, this.actions);
    this.offset = 0;
    this.numbering = this.ownNumbering();
    return true;
  }

  /** Reads on by a rule of the grammar. A syntax error's place is within the text; `placeInText` maps it. */
  read<Rule extends keyof Parsed>(rule: Rule): Parsed[Rule] {
    this.isMidStatement = true;
    const { parser } = this;
    const value = parser.parse(rule, this.offset);
    this.offset = parser.end;
    const last = parser.codes[parser.end - 1];
    this.isMidStatement = last !== NEWLINE && last !== SEMICOLON;
    return value;
  }

  /**
   * Just after the first line break or `mark` from `start` on; or -1 if the text ends first, or the current line is too
   * long to keep.
   */
  after(mark: number, start: number): number {
    const { words, codes } = this.parser;
    const limit = Math.min(this.offset + MAX_TEXT_BYTES - 3, codes.length);
    for (let at = start; at < limit; at += 4) {
      // Finds the first zero among four bytes.
      const word = words.getInt32(at, true);
      const breaks = word ^ (NEWLINE * EACH_BYTE);
      const marks = word ^ (mark * EACH_BYTE);
      const zeros = (((breaks - EACH_BYTE) & ~breaks) | ((marks - EACH_BYTE) & ~marks)) & 0x80808080;
      if (zeros !== 0) return at + 4 - (Math.clz32(zeros & (~zeros + 1)) >> 3);
    }
    return -1;
  }

  /** Goes on in the middle of a statement. */
  resumeAt(offset: number): void {
    this.offset = offset;
    this.isMidStatement = true;
  }

  passLine(lineEnd: number): void {
    this.offset = lineEnd;
    this.isMidStatement = false;
  }

  /** After an error, passes over whatever is left of the statement. */
  finishStatement(): void {
    if (this.isMidStatement) this.read("RawRest");
  }

  /** Says that the next line is this one, as the preprocessor's line markers do. */
  renumber(file: string, line: number): void {
    this.numbering = new Numbering(
      this.parser,
      file,
      line - 1 - this.parser.lineOf(this.offset),
      !this.origin.isSubstituted,
    );
  }

  provenance(offset = this.statementStart): Provenance {
    return this.numbering.provenanceAt(offset);
  }

  placeInText(line: number, column: number): Place {
    return this.numbering.place(line, column);
  }

  /**
   * Passes over statements up to the name of one in `ends` that is not inside a nested block. The first of `ends`
   * closes the block.
   */
  skipBlock(opener: string, isOpener: (name: string) => boolean, ends: readonly string[]): RawName {
    for (let depth = 0; this.offset < this.parser.text.length; ) {
      const found = this.read("RawStatement");
      if (!found) continue;
      if (depth === 0 && ends.includes(found.name)) {
        this.resumeAt(found.end);
        return found;
      }
      if (found.name === ends[0]) depth--;
      else if (isOpener(found.name)) depth++;
    }
    throw new InputError(`\`${opener}\` has no \`${ends[0]}\``);
  }

  private ownNumbering(): Numbering {
    const { file, line, isSubstituted } = this.origin;
    return new Numbering(this.parser, file, line - 1, !isSubstituted);
  }
}
