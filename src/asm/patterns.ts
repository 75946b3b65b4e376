/**
 * A pattern is part of a line with a name of one character in the place of each hole, so that the grammar can read it
 * once for every line of that shape.
 */
import { AsmParser } from "../generated/asm.js";
import { type Expression, Label } from "../layout/program.js";
import type { LineCache } from "./line-cache.js";
import { Hole } from "./line-shape.js";
import type { Symbols } from "./symbols.js";
import { Actions, type Parsed } from "./syntax.js";

/** No shape has a character beyond ASCII, and the grammar takes any for a name. */
const FIRST_HOLE_CODE = 0x100;

/** Negative for a name that stands for no hole. */
const holeOf = (name: string): number => (name.length === 1 ? name.charCodeAt(0) - FIRST_HOLE_CODE : -1);

/** Keeps expressions as they are written. */
const literalActions = new Actions(
  {
    reference: (name) => new Label(name),
    label: (name) => new Label(name),
    numericReference: (digits, isForward) => new Label(digits + (isForward ? "f" : "b")),
    operate: (operator, left, right) => ({ operator, left, right }),
    register: () => -1,
    registerNamed: () => -1,
  },
  false,
);

export class Patterns {
  constructor(
    private readonly lineCache: LineCache,
    private readonly symbols: Symbols,
  ) {}

  /** Reads the current line from `start` to its end. Undefined if it does not match, or its shape is not whole. */
  read<Rule extends keyof Parsed>(rule: Rule, start: number): Parsed[Rule] | undefined {
    const { shape, parser } = this.lineCache;
    if (!shape.isWhole) return undefined;
    let pattern = "";
    let done = start;
    for (let hole = 0; hole < shape.holeCount; hole++) {
      if (shape.starts[hole] < start) continue;
      pattern += parser.text.slice(done, shape.starts[hole]) + String.fromCharCode(FIRST_HOLE_CODE + hole);
      done = shape.ends[hole];
    }
    return new AsmParser(pattern + parser.text.slice(done, shape.end), "", literalActions).tryParse(rule);
  }

  /** The symbol's hole that a name in a pattern stands for, or -1. */
  symbolHoleOf(name: string): number {
    const hole = holeOf(name);
    return this.lineCache.shape.kinds[hole] === Hole.symbol ? hole : -1;
  }

  /** Works out an expression from a pattern for whichever line is current. Null if it names more than holes and `.`. */
  evaluatorOf(expression: Expression | undefined): (() => Expression) | null {
    const { lineCache, symbols } = this;
    if (expression === undefined) return null;
    if (typeof expression === "bigint") return () => expression;
    if (!(expression instanceof Label)) {
      const { operator } = expression;
      const left = this.evaluatorOf(expression.left);
      const right = this.evaluatorOf(expression.right);
      return left && right && (() => symbols.operate(operator, left(), right()));
    }
    const { name } = expression;
    const { kinds, values } = lineCache.shape;
    const hole = holeOf(name);
    if (kinds[hole] === Hole.symbol) return () => symbols.referAgain(lineCache.labelIn(hole));
    if (kinds[hole] === Hole.number) return () => BigInt(values[hole]);
    return name === "." ? () => symbols.here() : null;
  }
}
