/** The function being written, and what its statements can see. Variables live in allocas, as they do at -O0. */
import type { Dice } from "./dice.js";
import { bitsOf, isFloat, isInteger } from "./types.js";

export interface Variable {
  readonly address: string;
  readonly type: string;
}

/** Initialised bytes. */
export interface Region {
  readonly address: () => string;
  readonly bytes: number;
  readonly alignBytes: number;
  readonly isConstant?: boolean;
  /** It ends before its function does. */
  readonly isScoped?: boolean;
}

export interface Parameter {
  readonly type: string;
  readonly attributes: string;
}

export interface Routine {
  readonly name: string;
  readonly convention: string;
  readonly result: Parameter;
  readonly parameters: readonly Parameter[];
  /** The types that follow the named parameters, if it is variadic. */
  readonly extras: readonly string[] | null;
  /** Its first parameter bounds the depth. */
  readonly isRecursive: boolean;
  readonly mayEscape: boolean;
  /** Roughly, the most instructions that one call runs. */
  cost: number;
}

export interface Surroundings {
  readonly dice: Dice;
  readonly palette: readonly string[];
  /** An attribute for every function. */
  readonly features: string;
  readonly regions: readonly Region[];
  readonly variables: readonly Variable[];
  readonly callees: readonly Routine[];
  /** Makers of statements that recur all over the program. */
  readonly motifs: readonly ReturnType<Dice["twins"]>[];
  /** Defines a private constant, and returns its name. */
  table(type: string, entries: readonly string[]): string;
}

export class Body {
  readonly dice: Dice;
  readonly variables: Variable[] = [];
  regions: readonly Region[];
  /** Words that are below 16: counters of the loops around here. */
  indexes: readonly (() => string)[] = [];
  /** Where `break` and `continue` may go. */
  exits: readonly string[] = [];
  /** Which copy of a repeated run this is. */
  step = 0;
  /** How often the present statement may run in one call. */
  trips = 1;
  cost = 0;
  hasLabelAddresses = false;
  private readonly allocas: string[] = [];
  private readonly lines: string[] = [];
  private nameCount = 0;

  constructor(
    readonly around: Surroundings,
    readonly self: Routine,
  ) {
    this.dice = around.dice;
    this.regions = around.regions;
  }

  get text(): string {
    return ["entry:", ...this.allocas, ...this.lines].join("\n");
  }

  emit(instruction: string): void {
    this.cost += this.trips;
    this.lines.push(`  ${instruction}`);
  }

  value(instruction: string): string {
    const name = `%v${this.nameCount++}`;
    this.emit(`${name} = ${instruction}`);
    return name;
  }

  alloca(what: string): string {
    const name = `%s${this.nameCount++}`;
    this.allocas.push(`  ${name} = alloca ${what}`);
    return name;
  }

  label(): string {
    return `b${this.nameCount++}`;
  }

  /** After a terminator. */
  start(label: string): void {
    this.lines.push(`${label}:`);
  }

  /** Ends the block with a jump, and starts the block `next`. */
  jump(target: string, next = target): void {
    this.emit(`br label %${target}`);
    this.start(next);
  }

  branch(condition: string, whenTrue: string, whenFalse: string, next: string): void {
    this.emit(`br i1 ${condition}, label %${whenTrue}, label %${whenFalse}`);
    this.start(next);
  }

  load({ address, type }: Variable): string {
    return this.value(`load ${type}, ptr ${address}`);
  }

  store({ address, type }: Variable, value: string): void {
    this.emit(`store ${type} ${value}, ptr ${address}`);
  }

  /** A variable that generated statements do not touch. */
  hidden(type: string, value: string): Variable {
    const variable = { address: this.alloca(type), type };
    this.store(variable, value);
    return variable;
  }

  binary(op: string, type: string, left: string, right: string | number | bigint): string {
    return this.value(`${op} ${type} ${left}, ${right}`);
  }

  select(condition: string, type: string, whenTrue: string, whenFalse: string): string {
    return this.value(`select i1 ${condition}, ${type} ${whenTrue}, ${type} ${whenFalse}`);
  }

  resize(value: string, from: string, to: string, extension = "zext"): string {
    if (from === to) return value;
    return this.value(`${bitsOf(from) > bitsOf(to) ? "trunc" : extension} ${from} ${value} to ${to}`);
  }

  /** Operands without a type of their own have the overloaded one. */
  intrinsic(name: string, type: string, operands: readonly string[], result = type): string {
    const typed = operands.map((operand) => (operand.includes(" ") ? operand : `${type} ${operand}`));
    const suffix = isInteger(type) ? type : `f${bitsOf(type)}`;
    return this.value(`call ${result} @llvm.${name}.${suffix}(${typed.join(", ")})`);
  }

  /** Which NaN an operation gives is not specified, so none may reach anything that could tell. */
  settled(value: string, type: string): string {
    return isFloat(type) ? this.select(this.binary("fcmp uno", type, value, value), type, "42.0", value) : value;
  }

  /** Runs `work` with some fields changed. */
  within(changes: Partial<Pick<Body, "regions" | "indexes" | "exits" | "step" | "trips">>, work: () => void): void {
    const before = Object.fromEntries(Object.keys(changes).map((key) => [key, this[key]]));
    Object.assign(this, changes);
    work();
    Object.assign(this, before);
  }
}
