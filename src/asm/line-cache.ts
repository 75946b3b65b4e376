/**
 * Most lines of compiled code repeat an earlier one, and most others have the shape of an earlier one. Neither kind is
 * parsed: the grammar reads the first line of a shape, and whatever acts on that leaves a template for the rest.
 */
import type { AsmParser } from "../generated/asm.js";
import type { Label } from "../layout/program.js";
import { LineShape } from "./line-shape.js";
import type { Symbols } from "./symbols.js";
import type { Actions } from "./syntax.js";
import { TextTable } from "./text-table.js";

/** Does a statement again without reading it: the bits of an instruction, or a function. */
export type Replay = number | (() => void);

/**
 * Does the statement of the current line from its holes. It gives null if the same line might mean something else next
 * time, and undefined if it did nothing, so that the line must be read after all.
 */
export type Template = () => Replay | null | undefined;

export class LineCache {
  /** Of the current line. */
  start = 0;
  readonly shape = new LineShape();
  /** Whether the current line has a shape that lacks a template. */
  wantsTemplate = false;
  /** Holds lines of one statement, outside IT blocks. */
  readonly lines = new TextTable<Replay>(15);
  private readonly templates = new TextTable<Template>(12);
  private readonly labels = new TextTable<Label>(15);

  constructor(
    private readonly symbols: Symbols,
    /** Of the current line. */
    public parser: AsmParser<Actions>,
  ) {}

  /**
   * Makes the line at `start`, which must end within `MAX_TEXT_BYTES`, the current one. A template holds only where the
   * first of the `conditions` that an IT block still asks for is the same.
   */
  findTemplate(parser: AsmParser<Actions>, start: number, conditions: readonly number[]): Template | null {
    const { shape } = this;
    this.parser = parser;
    this.start = start;
    if (!shape.scan(parser.codes, start, conditions.length > 0 ? conditions[0] + 1 : 0)) return null;
    const template = this.templates.find(shape.codes, 0, shape.length);
    this.wantsTemplate = template === null;
    return template;
  }

  keepTemplate(template: Template | null): void {
    if (template) this.templates.keep(template);
  }

  /** The label in a symbol's hole. */
  labelIn(hole: number): Label {
    const { parser, shape, labels, symbols } = this;
    const start = shape.starts[hole];
    const end = shape.ends[hole];
    const known = labels.find(parser.words, start, end);
    // Assigning to a name again may have given it another label.
    if (known !== null) return known.definition?.isAssigned ? symbols.label(known.name) : known;
    const label = symbols.label(parser.text.slice(start, end));
    labels.keep(label);
    return label;
  }

  clear(): void {
    this.lines.clear();
    this.templates.clear();
    this.labels.clear();
  }
}
