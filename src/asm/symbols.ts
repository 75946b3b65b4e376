/** What names mean so far: labels, assigned values and registers. Values that are already certain fold to constants. */
import { applyOperator } from "../layout/addresses.js";
import {
  type Definition,
  type Expression,
  Label,
  type Operation,
  type Operator,
  type Program,
} from "../layout/program.js";
import { InputError, type Place } from "../support/errors.js";
import { REGISTER_COUNT, registerName } from "../target/registers.js";
import type { Output } from "./output.js";

/** Whatever walks an expression may recurse this deep. */
const MAX_EXPRESSION_DEPTH = 500;
/** Assignments can refer to each other in circles, or double an expression's size each. Layout resolves the rest. */
const MAX_FOLDING_STEPS = 1000;
const LONGEST_REGISTER_NAME = 3;

/** An offset into a run of the output; in run 0, a constant. */
export interface Position {
  readonly run: number;
  readonly offset: bigint;
}

interface NumericLabel {
  last: Label | null;
  next: Label | null;
}

export function standardRegisters(): Map<string, number> {
  const registers = new Map(Object.entries({ wr: 7, sb: 9, sl: 10, fp: 11, ip: 12, r13: 13, r14: 14, r15: 15 }));
  for (let register = 0; register < REGISTER_COUNT; register++) registers.set(registerName(register), register);
  for (let register = 0; register < 12; register++) {
    registers.set(register < 4 ? `a${register + 1}` : `v${register - 3}`, register);
  }
  return registers;
}

const depthOf = (value: Expression): number => (value as { depth?: number }).depth ?? 0;

export class Symbols {
  /** Counts uses of symbols, so that a caller can tell whether a statement had any. */
  useCount = 0;
  hasRegisterAliases = false;
  /** Each `1f` that still waits for its label. */
  readonly awaited = new Map<Label, { readonly digits: string; readonly place: Place }>();
  /** Names that may not be given another value, each with the `.eqv` symbol that depends on it. */
  readonly frozenBy = new Map<string, string>();
  private readonly numericLabels = new Map<number, NumericLabel>();
  private readonly registers = standardRegisters();
  private stepsLeft = 0;

  constructor(
    private readonly program: Program,
    private readonly output: Output,
    private readonly reader: { readonly place: Place },
  ) {}

  /** -1 if the name is not a register's. */
  registerNamed(name: string): number {
    if (name.length > LONGEST_REGISTER_NAME && !this.hasRegisterAliases) return -1;
    return (
      this.registers.get(name) ?? (name.charCodeAt(0) === 46 ? -1 : (this.registers.get(name.toLowerCase()) ?? -1))
    );
  }

  register(name: string): number {
    const register = this.registerNamed(name);
    if (register < 0) throw new InputError(`\`${name}\` is not a register`);
    return register;
  }

  addRegisterAlias(name: string, register: number): void {
    this.registers.set(name.toLowerCase(), register);
    this.hasRegisterAliases = true;
  }

  /** False if there is no such alias. */
  removeRegisterAlias(name: string): boolean {
    return !standardRegisters().has(name.toLowerCase()) && this.registers.delete(name.toLowerCase());
  }

  /** In bytes, if it is already certain. */
  distance(from: Label, to: Label): number | null {
    const start = this.definitionOf(from);
    const end = this.definitionOf(to);
    return start && end && start.run > 0 && start.run === end.run ? Number(end.offset) - Number(start.offset) : null;
  }

  label(name: string): Label {
    this.useCount++;
    return this.program.symbol(name);
  }

  /** The name's value here and now. */
  reference(name: string): Expression {
    if (name === ".") return this.here();
    this.useCount++;
    const label = this.program.symbol(name);
    const { definition } = label;
    return definition !== null && definition.run === 0 && definition.owner === this ? BigInt(definition.offset) : label;
  }

  /** As `reference`, for a name that has stood for this label before. */
  referAgain(label: Label): Expression {
    this.useCount++;
    return label.definition?.isAssigned ? this.reference(label.name) : label;
  }

  here(): Label {
    this.useCount++;
    return this.place(new Label());
  }

  numericReference(digits: string, isForward: boolean): Label {
    this.useCount++;
    const numeric = this.numericLabel(digits);
    if (!isForward) {
      if (numeric.last) return numeric.last;
      throw new InputError(`there is no label \`${digits}:\` before \`${digits}b\``);
    }
    if (numeric.next) return numeric.next;
    numeric.next = new Label();
    this.awaited.set(numeric.next, { digits, place: this.reader.place });
    return numeric.next;
  }

  isNamed(name: string): boolean {
    return this.program.symbols.has(name);
  }

  isDefined(label: Label | undefined): boolean {
    return label !== undefined && (this.definitionOf(label) !== null || this.program.commons.has(label));
  }

  /** `name:` */
  define(name: string): Label {
    const first = name.charCodeAt(0);
    if (first > 57 || first < 48 || !/^\d+$/.test(name)) return this.place(this.unused(name));
    const numeric = this.numericLabel(name);
    numeric.last = this.place(numeric.next ?? new Label());
    numeric.next = null;
    this.awaited.delete(numeric.last);
    return numeric.last;
  }

  /** As `define`, for a name that has stood for this label before. */
  defineAgain(label: Label): Label {
    return this.place(this.isDefined(label) ? this.unused(label.name) : label);
  }

  /** The label of a name that is about to get its only definition. */
  unused(name: string): Label {
    if (name === "" || name === ".") throw new InputError(`\`${name}\` cannot be a symbol's name`);
    const label = this.program.symbol(name);
    if (this.isDefined(label)) throw new InputError(`\`${name}\` is already defined`);
    return label;
  }

  /** `.set`. What came earlier keeps the earlier value. */
  assign(name: string, value: Expression): Label {
    const { symbols, equates } = this.program;
    const old = symbols.get(name);
    const definition = old ? this.definitionOf(old) : null;
    if (definition !== null && this.frozenBy.has(name))
      throw new InputError(
        `\`${name}\` cannot change, since \`${this.frozenBy.get(name)}\` was made from it by \`.eqv\`; write \`.set\` there, or a macro`,
      );
    const label = old && definition?.isAssigned ? (definition.isHeld ? this.renewed(old) : old) : this.unused(name);
    const position = this.positionOf(value);
    const run = position?.run ?? -1;
    const isHeld = run !== 0 || (old !== undefined && definition === null);
    label.definition = { owner: this, run, offset: position?.offset ?? 0, isAssigned: true, isHeld };
    equates.set(label, position?.run === 0 ? position.offset : value);
    return label;
  }

  operate(operator: Operator, left: Expression, right: Expression): Expression {
    if (typeof right === "bigint") {
      if (typeof left === "bigint") return applyOperator(operator, left, right);
      if (right === 0n && (operator === "+" || operator === "-")) return left;
    }
    const depth = Math.max(depthOf(left), depthOf(right)) + 1;
    if (depth > MAX_EXPRESSION_DEPTH) {
      throw new InputError(`an expression may combine at most ${MAX_EXPRESSION_DEPTH} symbols in a row`);
    }
    const operation: Operation & { depth: number } = { operator, left, right, depth };
    if (operator === "-" && this.isPlaced(left) && this.isPlaced(right)) {
      const distanceBytes = this.distance(right, left);
      return distanceBytes === null ? operation : BigInt(distanceBytes);
    }
    return typeof right === "bigint" ? operation : (this.constantOf(operation) ?? operation);
  }

  /** Null unless the value is already certain. */
  constantOf(value: Expression): bigint | null {
    if (typeof value === "bigint") return value;
    const position = this.positionOf(value);
    return position?.run === 0 ? position.offset : null;
  }

  /** For values that decide what is assembled next. */
  requireConstant(value: Expression, what: string): bigint {
    const constant = this.constantOf(value);
    if (constant !== null) return constant;
    const missing = this.firstUndefined(value);
    const cause = missing?.name ? `\`${missing.name}\` is not defined yet` : "it depends on the final addresses";
    throw new InputError(`${what} must be a constant here, but ${cause}`);
  }

  firstUndefined(value: Expression): Label | null {
    if (typeof value === "bigint") return null;
    if (value instanceof Label) return this.isDefined(value) ? null : value;
    return this.firstUndefined(value.left) ?? this.firstUndefined(value.right);
  }

  positionOf(value: Expression): Position | null {
    this.stepsLeft = MAX_FOLDING_STEPS;
    return this.locate(value);
  }

  private isPlaced(value: Expression): value is Label {
    return value instanceof Label && this.definitionOf(value)?.isAssigned === false;
  }

  private definitionOf({ definition }: Label): Definition | null {
    return definition !== null && definition.owner === this ? definition : null;
  }

  private locate(value: Expression): Position | null {
    if (typeof value === "bigint") return { run: 0, offset: value };
    if (--this.stepsLeft < 0) return null;
    if (value instanceof Label) {
      const definition = this.definitionOf(value);
      if (!definition) return null;
      if (definition.run >= 0) return { run: definition.run, offset: BigInt(definition.offset) };
      return this.locate(this.program.equates.get(value) ?? value);
    }
    const { operator } = value;
    const left = this.locate(value.left);
    const right = left && this.locate(value.right);
    if (!left || !right) return null;
    const run = runOfResult(operator, left.run, right.run);
    return run < 0 ? null : { run, offset: applyOperator(operator, left.offset, right.offset) };
  }

  private place(label: Label): Label {
    const { run, offsetBytes } = this.output.part;
    label.definition = { owner: this, run, offset: offsetBytes, isAssigned: false, isHeld: true };
    return this.output.addLabel(label);
  }

  private numericLabel(digits: string): NumericLabel {
    const numeric = this.numericLabels.get(Number(digits)) ?? { last: null, next: null };
    this.numericLabels.set(Number(digits), numeric);
    return numeric;
  }

  private renewed(old: Label): Label {
    const label = new Label(old.name);
    label.binding = old.binding;
    label.visibility = old.visibility;
    old.binding = "local";
    this.program.symbols.set(old.name, label);
    return label;
  }
}

/** -1 if the result depends on where the runs are placed. */
function runOfResult(operator: Operator, left: number, right: number): number {
  if (left === 0 && right === 0) return 0;
  if (operator === "+") return left === 0 || right === 0 ? left + right : -1;
  if (operator === "-" && right === 0) return left;
  return left === right && ["-", "==", "!=", "<", "<=", ">", ">="].includes(operator) ? 0 : -1;
}
