/** What one instruction, other than a branch, does to what is known. Anything not understood makes its results unknown. */
import { positionsOf } from "../../support/bits.js";
import { D0, PC, SP } from "../../target/registers.js";
import type { Reading } from "../inspect/reading.js";
import type { AddressSpace, Region } from "../size/address-space.js";
import { Kind, kindOf, makeValue, plus, type State, UNKNOWN, type Value } from "./state.js";

const SINGLE_TRANSFER = /^(ldr|str)(d|s?[bh])?\.(i|pre|post)$/;
const MULTIPLE_TRANSFER = /^v?(push|pop|(ld|st)m(db)?(\.wb)?)$/;
const MSP = 8;

const constant = (word: number | null): Value => (word === null ? UNKNOWN : makeValue(Kind.constant, word));
const isConstant = (value: Value): boolean => kindOf(value) === Kind.constant;

function sum(first: Value, second: Value): Value {
  const [known, other] = isConstant(first) ? [first, second] : [second, first];
  if (!isConstant(known)) return UNKNOWN;
  return plus(other, known | 0) || makeValue(Kind.inTable, known);
}

/** An index may be constant only on the paths seen so far, so the larger of two constants is taken for a table. */
function indexed(first: Value, second: Value): Value {
  return isConstant(first) && isConstant(second)
    ? makeValue(Kind.inTable, Math.max(first, second))
    : sum(first, second);
}

class Execution {
  constructor(
    private readonly space: AddressSpace,
    private readonly region: Region,
    private readonly offset: number,
    private readonly reading: Reading,
    private readonly state: State,
  ) {}

  run(): void {
    const { instruction, encoding } = this.reading.decoded;
    const { operation, operands } = instruction;
    const single = SINGLE_TRANSFER.exec(operation);
    if (single) this.transferSingle(single[2] ?? "", single[3]);
    else if (MULTIPLE_TRANSFER.test(operation)) this.transferMultiple();
    else if (operation === "msr" && operands[0] === MSP) this.state.set(SP, UNKNOWN);
    else if (operation === "svc" || operation === "bkpt") {
      for (const register of [0, 1, 2, 3]) this.state.set(register, UNKNOWN);
      this.state.forgetVariables();
    } else {
      const result =
        this.region.subject.isLinked || !this.region.map.isRelocated(this.offset) ? this.result() : UNKNOWN;
      if (encoding.operation.stores) this.storeElsewhere();
      encoding.operation.operands.forEach(({ kind, isWritten }, position) => {
        if (isWritten && kind === "core") this.state.set(operands[position], position === 0 ? result : UNKNOWN);
      });
    }
  }

  private read(register: number): Value {
    return register === PC ? constant(this.region.start + this.offset + 4) : this.state.registers[register];
  }

  /** Covers the ways in which compilers make frame sizes, far addresses and jump tables. */
  private result(): Value {
    const { operation, operands } = this.reading.decoded.instruction;
    const [, first, second, shift] = operands;
    const fold = (register: number, work: (word: number) => number): Value =>
      isConstant(this.read(register)) ? constant(work(this.read(register) | 0)) : UNKNOWN;
    const shifted = (): Value =>
      shift === 0 ? this.read(second) : shift < 32 ? fold(second, (x) => x << shift) : UNKNOWN;
    const literal = (): number => this.region.start + this.region.map.destinationOf(this.reading, this.offset);
    switch (operation) {
      case "mov.r":
        return this.read(first);
      case "mov.i":
      case "movw":
        return constant(first);
      case "movt":
        return fold(operands[0], (word) => (word & 0xffff) | (first << 16));
      case "mvn.i":
        return constant(~first);
      case "mvn.r":
        return second === 0 ? fold(first, (word) => ~word) : UNKNOWN;
      case "rsb.i":
        return fold(first, (word) => second - word);
      case "lsl.i":
        return fold(first, (word) => word << second);
      case "add.i":
      case "addw":
        return plus(this.read(first), second);
      case "sub.i":
      case "subw":
        return plus(this.read(first), -second);
      case "add.r":
        return sum(this.read(first), shifted());
      case "sub.r":
        return isConstant(shifted()) ? plus(this.read(first), -(shifted() | 0)) : UNKNOWN;
      case "adr":
        return constant(literal());
      case "ldr.lit":
        return constant(this.space.wordAt(literal()));
      case "ldr.r":
        return this.load(indexed(this.read(first), shifted()));
      default:
        return UNKNOWN;
    }
  }

  private load(address: Value): Value {
    if (kindOf(address) === Kind.stack) return this.state.load(address | 0);
    return kindOf(address) === Kind.inTable ? makeValue(Kind.tableEntry, address) : UNKNOWN;
  }

  private store(address: Value, sizeBytes: number, value: Value): void {
    if (kindOf(address) === Kind.stack) this.state.store(address | 0, sizeBytes, value);
    else this.state.forgetVariables();
  }

  /** Stores with an index, exclusive ones and those of float registers. */
  private storeElsewhere(): void {
    const { operation, operands } = this.reading.decoded.instruction;
    const base = operation.startsWith("vstr") && operands[1] === SP ? plus(this.read(SP), operands[2]) : UNKNOWN;
    this.store(base, operands[0] >= D0 ? 8 : 4, UNKNOWN);
  }

  private transferWords(registers: readonly number[], address: Value): void {
    const { loads } = this.reading.decoded.encoding.operation;
    registers.forEach((register, index) => {
      const at = plus(address, 4 * index);
      if (loads) this.state.set(register, this.load(at));
      else this.store(at, 4, this.read(register));
    });
  }

  private transferSingle(width: string, mode: string): void {
    const { instruction, encoding } = this.reading.decoded;
    const registers = instruction.operands.slice(0, -2);
    const [base, distance] = instruction.operands.slice(-2);
    const moved = plus(this.read(base), distance);
    const address = mode === "post" ? this.read(base) : moved;
    if (width === "" || width === "d") this.transferWords(registers, address);
    else if (encoding.operation.loads) this.state.set(registers[0], UNKNOWN);
    else this.store(address, width === "b" ? 1 : 2, UNKNOWN);
    if (mode !== "i") this.state.set(base, moved);
  }

  private transferMultiple(): void {
    const { instruction, encoding } = this.reading.decoded;
    const { operation, operands } = instruction;
    const [base, list] = operands.length === 1 ? [SP, operands[0]] : operands;
    const isFloat = operation.startsWith("v");
    const registers = isFloat ? [] : positionsOf(list);
    const sizeBytes = isFloat ? (list >> 8) * ((list & 0xff) >= D0 ? 8 : 4) : 4 * registers.length;
    const descends = /push|db/.test(operation);
    const moved = plus(this.read(base), descends ? -sizeBytes : sizeBytes);
    const lowest = descends ? moved : this.read(base);
    if (isFloat && encoding.operation.stores) this.store(lowest, sizeBytes, UNKNOWN);
    this.transferWords(registers, lowest);
    if (operands.length === 1 || operation.endsWith(".wb")) this.state.set(base, moved);
  }
}

/** A value that goes to pc is left in that register of the state. */
export function execute(space: AddressSpace, region: Region, offset: number, reading: Reading, state: State): void {
  new Execution(space, region, offset, reading, state).run();
}
