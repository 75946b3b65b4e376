/** Matches written operands to an operation's patterns in the encoding table. Only their shapes count, not their values. */
import { floatImmediate } from "../../isa/immediates.js";
import { ShiftKind, shiftOperand } from "../../isa/instruction.js";
import type { Operation } from "../../isa/operations.js";
import type { Operand, Pattern } from "../../isa/syntax.js";
import type { Expression, SymbolicOperand } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import { D0, PC, S0 } from "../../target/registers.js";
import type { Symbols } from "../symbols.js";
import type { Value, Word, Written } from "../syntax.js";
import { floatBits } from "../text.js";

export const MAX_SHIFT = 32;

export function coreMask(registers: readonly number[]): number {
  let mask = 0;
  for (let index = 0; index < registers.length; index++) {
    if (registers[index] >= S0) throw new InputError("a list cannot mix core and floating-point registers");
    mask |= 1 << registers[index];
  }
  return mask;
}

export function floatList(registers: readonly number[]): number {
  const [first] = registers;
  if (registers.some((register, index) => register !== first + index || register >= D0 !== first >= D0)) {
    throw new InputError("a list of floating-point registers must be consecutive, and all s or all d");
  }
  return first | (registers.length << 8);
}

export function registerKind(register: number): "core" | "single" | "double" | null {
  return register >= D0 ? "double" : register >= S0 ? "single" : register >= 0 ? "core" : null;
}

/** An operand that goes up and down with the register or number written at `start`. */
export interface OperandSource {
  readonly position: number;
  readonly start: number;
}

/** Each method returns whether the shape matches. */
export class Binding {
  operands: number[] = [];
  /** Operands that are not known yet. Each has a placeholder in `operands`. */
  symbolic: SymbolicOperand[] = [];
  /** What follows `=`. */
  pooled: Expression | number | null = null;
  sources: OperandSource[] = [];

  constructor(private readonly symbols: Symbols) {}

  bind(operation: Operation, written: readonly Written[]): boolean {
    const { patterns } = operation;
    if (written.length > patterns.length) return false;
    this.operands = operation.zeros.slice();
    this.symbolic = [];
    this.pooled = null;
    this.sources = [];
    for (let index = 0; index < written.length; index++)
      if (!this.pattern(operation, patterns[index], written[index])) return false;
    for (let index = written.length; index < patterns.length; index++)
      if (!this.omitted(operation, patterns[index])) return false;
    return true;
  }

  private omitted(operation: Operation, pattern: Pattern): boolean {
    if (pattern.kind !== "operand") return false;
    const { valueIfOmitted } = operation.operands[pattern.position];
    return valueIfOmitted !== null && this.set(pattern.position, valueIfOmitted);
  }

  private pattern(operation: Operation, pattern: Pattern, written: Written): boolean {
    switch (pattern.kind) {
      case "operand":
        if (pattern.writeBack !== (written.kind === "word" && written.writeBack)) return false;
        return this.operand(operation, pattern.position, written);
      case "memory":
        return (
          written.kind === "memory" && written.writeBack === pattern.writeBack && this.memory(pattern, written.parts)
        );
      case "lane":
        return (
          written.kind === "lane" &&
          written.register >= D0 &&
          this.set(pattern.register, written.register) &&
          this.number(pattern.lane, written.index)
        );
      case "keyword":
        if (written.kind === "value")
          return pattern.text === "#0" && (written.value === 0n || Object.is(written.value, 0));
        return written.kind === "word" && written.name.toLowerCase() === pattern.text.toLowerCase();
    }
  }

  private memory(pattern: Extract<Pattern, { kind: "memory" }>, parts: readonly Written[]): boolean {
    if (!this.register(pattern.base, "core", parts[0])) return false;
    if (pattern.index < 0) {
      // A zero offset may be written even where there is none, as in `ldrexb r0, [r1, #0]`.
      return (
        parts.length === 1 ||
        (parts.length === 2 &&
          (pattern.offset >= 0 ? this.immediate(pattern.offset, parts[1]) : this.constantIn(parts[1]) === 0n))
      );
    }
    if (parts.length < 2 || parts.length > 3 || !this.register(pattern.index, "core", parts[1])) return false;
    const shift = parts[2];
    if (parts.length === 2) return pattern.fixedShift === 0;
    if (shift.kind !== "shift" || shift.shiftKind !== ShiftKind.lsl) return false;
    return pattern.shift >= 0
      ? this.immediate(pattern.shift, shift.amount)
      : this.constantIn(shift.amount) === BigInt(pattern.fixedShift);
  }

  private operand(operation: Operation, position: number, written: Written): boolean {
    const { kind, names } = operation.operands[position];
    switch (kind) {
      case "core":
      case "single":
      case "double":
        return (
          written.kind === "word" &&
          registerKind(written.register) === kind &&
          this.copy(position, written.register, written)
        );
      case "immediate":
        return this.immediate(position, written);
      case "float-immediate":
        return this.float(position, written);
      case "shift":
        return this.shift(position, written);
      case "rotation":
        return (
          written.kind === "shift" && written.shiftKind === ShiftKind.ror && this.immediate(position, written.amount)
        );
      case "core-list":
        return written.kind === "list" && written.registers[0] < S0 && this.set(position, coreMask(written.registers));
      case "float-list":
        return (
          written.kind === "list" && written.registers[0] >= S0 && this.set(position, floatList(written.registers))
        );
      case "branch-target":
        return this.label(position, written);
      case "literal-target":
        return this.literal(operation, position, written);
      case "braced-number":
        return written.kind === "braced" && this.number(position, written.value);
      case "name": {
        const value = written.kind === "word" ? names?.get(written.name.toLowerCase()) : undefined;
        if (value !== undefined) return this.set(position, value);
        const mayBeNumber = written.kind === "value" && names !== null && (names.has("sy") || names.has("p0"));
        return mayBeNumber && this.immediate(position, written);
      }
    }
  }

  private register(position: number, kind: Operand["kind"], written: Written): boolean {
    return (
      written.kind === "word" &&
      !written.writeBack &&
      registerKind(written.register) === kind &&
      this.copy(position, written.register, written)
    );
  }

  private expressionIn(written: Written): Expression | null {
    if (written.kind === "word")
      return written.register < 0 && !written.writeBack ? this.symbols.reference(written.name) : null;
    return written.kind === "value" && typeof written.value !== "number" ? written.value : null;
  }

  private constantIn(written: Written): bigint | null {
    const expression = this.expressionIn(written);
    return expression === null ? null : this.symbols.constantOf(expression);
  }

  private immediate(position: number, written: Written): boolean {
    if (written.kind === "value" && typeof written.value === "bigint")
      return this.copy(position, partOf(wordOf(written.value), written.part), written);
    const expression = this.expressionIn(written);
    return expression !== null && this.number(position, expression, written.kind === "value" ? written.part : "value");
  }

  private number(position: number, expression: Expression, use: Value["part"] = "value"): boolean {
    const constant = this.symbols.constantOf(expression);
    if (constant === null) {
      this.symbolic.push({ position, expression, use });
      return true;
    }
    return this.set(position, partOf(wordOf(constant), use));
  }

  private shift(position: number, written: Written): boolean {
    if (written.kind === "word")
      return written.name.toLowerCase() === "rrx" && this.set(position, shiftOperand(ShiftKind.rrx, 0));
    if (written.kind !== "shift" || !this.immediate(position, written.amount)) return false;
    const amount = this.operands[position];
    if (amount < 0 || amount > MAX_SHIFT) throw new InputError(`a shift by ${amount} is beyond 0–${MAX_SHIFT}`);
    const isKnown = this.symbolic.at(-1)?.position !== position;
    return this.set(position, isKnown && amount === 0 ? 0 : shiftOperand(written.shiftKind, isKnown ? amount : 1));
  }

  /** A whole number is a float's value, unless it is so large that it must be its bits. */
  private float(position: number, written: Written): boolean {
    const value =
      written.kind === "value" && typeof written.value === "number" ? written.value : this.constantIn(written);
    if (value === null) return false;
    const encoded =
      typeof value === "bigint" && value > 0xffff
        ? floatImmediate(value, "f32")
        : floatImmediate(floatBits(Number(value), 8), "f64");
    if (encoded >= 0) return this.set(position, encoded);
    throw new InputError(`${value} is not ±n/16 × 2^e with n in 16–31 and e from -3 to 4; load it with \`vldr\``);
  }

  /** A function may have a register's name. */
  private label(position: number, written: Written): boolean {
    if (written.kind === "value" && written.part !== "value") return false;
    const expression = written.kind === "word" ? this.symbols.reference(written.name) : this.expressionIn(written);
    return expression !== null && this.symbolic.push({ position, expression, use: "label" }) > 0;
  }

  private literal(operation: Operation, position: number, written: Written): boolean {
    if (written.kind === "pooled") {
      this.pooled = written.value;
      return /^v?ldr(s?[bh])?$/.test(operation.mnemonic);
    }
    if (written.kind === "memory") {
      const [base, offset] = written.parts;
      const isFromPc = base.kind === "word" && base.register === PC && !written.writeBack && written.parts.length <= 2;
      return isFromPc && operation.name !== "adr" && (!offset || this.immediate(position, offset));
    }
    if (written.kind === "value" && written.hasHash)
      return operation.name === "adr" && this.immediate(position, written);
    return (
      !(
        written.kind === "word" &&
        written.register >= 0 &&
        operation.name !== "adr" &&
        !this.symbols.isNamed(written.name)
      ) && this.label(position, written)
    );
  }

  private copy(position: number, value: number, { start }: Word | Value): true {
    this.sources.push({ position, start });
    return this.set(position, value);
  }

  private set(position: number, value: number): true {
    this.operands[position] = value;
    return true;
  }
}

/** As a signed word. Inverting a word in 64-bit arithmetic sets the bits above it, so those may all be ones. */
export function wordOf(constant: bigint): number {
  const number = Number(constant);
  if (number >= -(2 ** 32) && number < 2 ** 32) return number | 0;
  throw new InputError(`${constant} does not fit in 32 bits`);
}

function partOf(word: number, use: Value["part"]): number {
  if (use === "value") return word;
  const half = use.startsWith("upper") ? word >>> 16 : word & 0xffff;
  return use.endsWith("16") ? half : use.endsWith("0_7") ? half & 0xff : half >> 8;
}
