/** Where labels are, and what expressions over them come to, at the current stage of layout. */
import { InputError } from "../support/errors.js";
import { Piece, type Position } from "./pieces.js";
import { type Expression, Label, type Operation, type Operator, type Program, type Provenance } from "./program.js";

/** `label - minus + constant`. The linker must supply whatever labels are left. */
export interface Value {
  readonly label: Label | null;
  readonly minus: Label | null;
  readonly constant: bigint;
}

const MAX_NESTING = 1000;

export function offsetFrom(label: Label, addend: number): Expression {
  return addend === 0 ? label : { operator: "+", left: label, right: BigInt(addend) };
}

function isOperation(expression: Expression): expression is Operation {
  return typeof expression !== "bigint" && !(expression instanceof Label);
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw new InputError("division by zero");
  return value;
}

const truth = (holds: boolean): bigint => (holds ? -1n : 0n);
const arithmetic: Readonly<Record<Operator, (left: bigint, right: bigint) => bigint>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / divisor(right),
  "%": (left, right) => left % divisor(right),
  "<<": (left, right) => (right < 0n || right > 63n ? 0n : left << right),
  ">>": (left, right) => (right < 0n || right > 63n ? 0n : BigInt.asUintN(64, left) >> right),
  "&": (left, right) => left & right,
  "|": (left, right) => left | right,
  "^": (left, right) => left ^ right,
  "==": (left, right) => truth(left === right),
  "!=": (left, right) => truth(left !== right),
  "<": (left, right) => truth(left < right),
  "<=": (left, right) => truth(left <= right),
  ">": (left, right) => truth(left > right),
  ">=": (left, right) => truth(left >= right),
  "&&": (left, right) => -truth(left !== 0n && right !== 0n),
  "||": (left, right) => -truth(left !== 0n || right !== 0n),
};
const comparisons: readonly Operator[] = ["==", "!=", "<", "<=", ">", ">="];

export function applyOperator(operator: Operator, left: bigint, right: bigint): bigint {
  return BigInt.asIntN(64, arithmetic[operator](left, right));
}

export function describe(label: Label): string {
  return label.name === "" ? "a local label" : `'${label.name}'`;
}

export function isTemporary({ binding, name }: Label): boolean {
  return binding === "local" && (name === "" || name.startsWith(".L"));
}

export class Addresses {
  /** The labels that have places and belong in the symbol table, in order. */
  readonly placedSymbols: Label[] = [];
  /** From a label of compiled code to the last piece that its symbol covers. */
  readonly lastPieces = new Map<Label, Piece>();
  readonly errors: InputError[] = [];
  private readonly equateValues = new Map<Label, Value>();
  private nesting = 0;

  constructor(readonly program: Program) {}

  /** Runs `work`, and records an `InputError` from it as a fault of the item that came from `provenance`. */
  attempt(provenance: Provenance | null, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.record(provenance, error);
    }
  }

  record(provenance: Provenance | null, error: unknown): void {
    if (!(error instanceof InputError)) throw error;
    const origin = provenance?.origin;
    this.errors.push(origin?.file ? new InputError(error.message, origin) : error);
  }

  define(label: Label, piece: Piece): void {
    if (label.name !== "" && this.isDefined(label))
      this.record(piece.provenance, new InputError(`${describe(label)} is defined twice`));
    piece.isLabelled = true;
    this.place(label, piece);
  }

  /** For a label that is known to have no other definition. */
  place(label: Label, position: Position): void {
    label.place = position;
    label.placedBy = this;
    if (!isTemporary(label)) this.placedSymbols.push(label);
  }

  /** Where the label itself is, as opposed to one that it stands for. */
  placeOf(label: Label): Position | null {
    return label.placedBy === this ? label.place : null;
  }

  /** The piece whose start the label itself names. */
  pieceOf(label: Label): Piece | null {
    const place = this.placeOf(label);
    return place instanceof Piece ? place : null;
  }

  isDefined(label: Label): boolean {
    return label.placedBy === this || this.program.equates.has(label) || this.program.commons.has(label);
  }

  /** The program's own label of that name, for one that was made elsewhere, such as a run-time helper's. */
  canonical(label: Label): Label {
    return label.name === "" || this.isDefined(label) ? label : this.program.symbol(label.name);
  }

  /** Call whenever offsets have changed. */
  forgetValues(): void {
    if (this.equateValues.size > 0) this.equateValues.clear();
  }

  /** Null for a label that is absolute or not in this object. */
  positionOf(label: Label): Position | null {
    const place = this.placeOf(label);
    if (place) return place;
    const value = this.equateValue(label);
    const base = value?.label && !value.minus ? this.positionOf(value.label) : null;
    return base && value && { row: base.row, offsetBytes: base.offsetBytes + Number(value.constant) };
  }

  /** An equate with no type of its own has that of the label that it stands for. */
  typeOf(label: Label): Label["type"] {
    const meant = label.type === "none" ? this.equateValue(label) : null;
    return meant?.label && !meant.minus ? this.typeOf(meant.label) : label.type;
  }

  equateValue(label: Label): Value | null {
    const expression = label.placedBy === this ? undefined : this.program.equates.get(label);
    if (expression === undefined) return null;
    const value = this.equateValues.get(label) ?? this.evaluate(expression);
    this.equateValues.set(label, value);
    return value;
  }

  constantOf(expression: Expression, what: string): bigint {
    const { label, minus, constant } = this.evaluate(expression);
    const culprit = label ?? minus;
    if (culprit) throw new InputError(`${what} must be a constant, but depends on ${describe(culprit)}`);
    return constant;
  }

  evaluate(expression: Expression): Value {
    if (typeof expression === "bigint") return { label: null, minus: null, constant: expression };
    const plain = this.plainValue(expression);
    if (plain) return plain;
    try {
      if (++this.nesting > MAX_NESTING) {
        throw new InputError(`an expression is defined in terms of itself, or nested more than ${MAX_NESTING} deep`);
      }
      return isOperation(expression) ? this.evaluateChain(expression) : this.evaluateLabel(expression);
    } finally {
      this.nesting--;
    }
  }

  /** Most expressions are a placed label, alone, plus a number or minus a neighbour. For any other, null. */
  private plainValue(expression: Label | Operation): Value | null {
    if (expression instanceof Label)
      return expression.placedBy === this ? { label: expression, minus: null, constant: 0n } : null;
    const { operator, left, right } = expression;
    const to = left instanceof Label ? this.placeOf(left) : null;
    if (to === null || !(left instanceof Label)) return null;
    if (operator === "+" && typeof right === "bigint") return { label: left, minus: null, constant: right };
    const from = operator === "-" && right instanceof Label ? this.placeOf(right) : null;
    if (from === null || from.row !== to.row) return null;
    return { label: null, minus: null, constant: BigInt(to.offsetBytes - from.offsetBytes) };
  }

  /** A long sum nests to the left, so that side is a loop. */
  private evaluateChain(operation: Operation): Value {
    const chain = [operation];
    let first = operation.left;
    for (; isOperation(first); first = first.left) chain.push(first);
    let value = this.evaluate(first);
    for (let index = chain.length - 1; index >= 0; index--)
      value = this.combine(chain[index].operator, value, this.evaluate(chain[index].right));
    return value;
  }

  private evaluateLabel(given: Label): Value {
    const label = this.canonical(given);
    const meant = this.equateValue(label);
    // An alias that the linker can see stays itself: it may be overridden, and it carries the Thumb bit.
    const staysItself = !meant || ((label.binding !== "local" || label.type === "function") && this.positionOf(label));
    return staysItself ? { label, minus: null, constant: 0n } : meant;
  }

  private combine(operator: Operator, left: Value, right: Value): Value {
    if (operator === "+") return this.sum(left, right.label, right.minus, right.constant);
    if (operator === "-") return this.sum(left, right.minus, right.label, -right.constant);
    if (left.label && right.label && comparisons.includes(operator)) {
      return this.combine(operator, this.combine("-", left, right), this.evaluate(0n));
    }
    const culprit = left.label ?? left.minus ?? right.label ?? right.minus;
    if (culprit) throw new InputError(`'${operator}' cannot be applied to the address of ${describe(culprit)}`);
    return this.evaluate(applyOperator(operator, left.constant, right.constant));
  }

  private sum(left: Value, label: Label | null, minus: Label | null, addend: bigint): Value {
    let constant = left.constant + addend;
    const added = [left.label, label];
    const subtracted = [left.minus, minus];
    for (let pair = 0; pair < 4; pair++) {
      const from = subtracted[pair >> 1];
      const to = added[pair & 1];
      const distanceBytes = from && to && this.distance(from, to);
      if (distanceBytes === null) continue;
      constant += BigInt(distanceBytes);
      subtracted[pair >> 1] = null;
      added[pair & 1] = null;
    }
    if ((added[0] && added[1]) || (subtracted[0] && subtracted[1]))
      throw new InputError("two addresses cannot be added");
    return {
      label: added[0] ?? added[1],
      minus: subtracted[0] ?? subtracted[1],
      constant: BigInt.asIntN(64, constant),
    };
  }

  private distance(from: Label, to: Label): number | null {
    if (from === to) return 0;
    const start = this.positionOf(from);
    const end = this.positionOf(to);
    return start && end && start.row === end.row ? end.offsetBytes - start.offsetBytes : null;
  }
}
