/**
 * Which bits of each i32 and i1 in legal IR are certainly 0 or 1, and how many top bits equal the sign. Loops are
 * solved optimistically, so a byte that goes round a phi is still known to be a byte. An i1 is the word 0 or 1.
 */
import { type Attributes, Flag, type Instruction, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { i1 } from "../ir/types.js";
import { highMask, lowMask, rotateRight, swapBytes, trailingZeros } from "../support/bits.js";
import { reversePostorder } from "../support/graph.js";
import { int32s } from "../support/slab.js";

const FIELDS = 3;
const ZEROS = 0;
const ONES = 1;
/** 0 marks a value that has not been computed yet. */
const SIGN_BITS = 2;
const NEAR_DEPTH = 4;
const MAX_NEAR_OPERANDS = 4;

/** A phi that keeps losing top bits drops to the next useful width, so that a counter does not take 32 rounds. */
function widen(topBits: number): number {
  return topBits >= 31 ? topBits : topBits >= 24 ? 24 : topBits >= 16 ? 16 : Math.min(topBits, 1);
}

export class KnownBits {
  private table: Int32Array;
  /** The result of `transfer`, in fields to spare an allocation. */
  private newZeros = 0;
  private newOnes = 0;
  private newSignBits = 1;

  /** Unless `solves`, nothing is known of an instruction until `nearZeros` is asked about it. */
  constructor(subject: IrFunction, solves = true) {
    this.table = int32s((subject.valueCount + 16) * FIELDS);
    for (const { id, position } of subject.parameters) {
      this.set(0, 0);
      this.applyExtension(subject.prototype.parameterAttributes[position]);
      this.record(id);
    }
    if (!solves) return;
    const phis: Instruction[] = [];
    for (const block of reversePostorder(subject.blocks)) {
      for (let at = block.first; at !== null; at = at.next) {
        if (at.op === "phi") phis.push(at);
        this.transfer(at, true);
        this.record(at.id);
      }
    }
    this.solve(phis.reverse());
  }

  /** A mask of the bits that are 0. */
  zeros(value: Value): number {
    if (value.kind === "integer") return ~value.word;
    return value.kind === "instruction" || value.kind === "argument" ? this.table[value.id * FIELDS + ZEROS] | 0 : 0;
  }

  /** The same, from the nearest few instructions alone, which is far quicker where few values matter. */
  nearZeros(value: Value, depth = NEAR_DEPTH): number {
    if (value.kind === "instruction" && this.table[value.id * FIELDS + SIGN_BITS] === 0 && depth > 0) {
      const isOpaque = value.op === "load" || value.op === "call" || value.operands.length > MAX_NEAR_OPERANDS;
      if (!isOpaque) for (const operand of value.operands) this.nearZeros(operand, depth - 1);
      this.update(value);
    }
    return this.zeros(value);
  }

  /** A mask of the bits that are 1. */
  ones(value: Value): number {
    if (value.kind === "integer") return value.word;
    return value.kind === "instruction" || value.kind === "argument" ? this.table[value.id * FIELDS + ONES] | 0 : 0;
  }

  /** How many top bits are equal, from 1 to 32. */
  signBits(value: Value): number {
    if (value.kind === "integer") return Math.clz32(value.word ^ (value.word >> 31));
    if (value.kind !== "instruction" && value.kind !== "argument") return 1;
    return this.table[value.id * FIELDS + SIGN_BITS] || 1;
  }

  /** The largest unsigned number that it can be. */
  maximum(value: Value): number {
    return ~this.zeros(value) >>> 0;
  }

  isNonNegative(value: Value): boolean {
    return this.zeros(value) < 0;
  }

  /** Learns about a new instruction, or one whose value changed, from its operands. */
  update(instruction: Instruction): void {
    if ((instruction.id + 1) * FIELDS > this.table.length) {
      const larger = int32s((instruction.id + 1) * FIELDS * 2);
      larger.set(this.table);
      this.table = larger;
    }
    this.transfer(instruction, false);
    this.record(instruction.id);
  }

  private solve(pending: Instruction[]): void {
    const { table } = this;
    for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
      const slot = at.id * FIELDS;
      if (table[slot + SIGN_BITS] === 0) continue;
      this.transfer(at, true);
      let zeros = this.newZeros & table[slot + ZEROS];
      const ones = this.newOnes & table[slot + ONES];
      let signBits = Math.min(this.newSignBits, table[slot + SIGN_BITS]);
      if (zeros === table[slot + ZEROS] && ones === table[slot + ONES] && signBits === table[slot + SIGN_BITS])
        continue;
      if (at.op === "phi" && signBits < table[slot + SIGN_BITS]) {
        const topZeros = Math.clz32(~zeros);
        zeros &= highMask(widen(topZeros)) | lowMask(trailingZeros(~zeros));
        signBits = signBits >= 25 && topZeros === 0 ? 25 : signBits === 17 ? 17 : Math.max(1, widen(signBits));
      }
      table[slot + ZEROS] = zeros;
      table[slot + ONES] = ones;
      table[slot + SIGN_BITS] = signBits;
      for (const user of at.users) pending.push(user);
    }
  }

  private record(id: number): void {
    const slot = id * FIELDS;
    this.table[slot + ZEROS] = this.newZeros;
    this.table[slot + ONES] = this.newOnes;
    this.table[slot + SIGN_BITS] = this.newSignBits;
  }

  private set(zeros: number, ones: number, signBits = 1): void {
    this.newZeros = zeros;
    this.newOnes = ones;
    this.newSignBits = Math.max(signBits, Math.clz32(~zeros), Math.clz32(~ones), 1);
  }

  private setBounded(maximum: number, lowZeroCount: number): void {
    this.set((maximum > 0xffffffff ? 0 : highMask(Math.clz32(maximum))) | lowMask(Math.min(32, lowZeroCount)), 0);
  }

  /** In legal IR, `zeroext` and `signext` carry the width that was extended. */
  private applyExtension(attributes: Attributes | undefined): void {
    if (attributes === undefined || attributes.size === 0) return;
    const unsignedBits = Number(attributes.get("zeroext"));
    const signedBits = Number(attributes.get("signext"));
    if (unsignedBits > 0) this.set(~lowMask(unsignedBits), 0);
    else if (signedBits > 0) this.set(0, 0, 33 - signedBits);
  }

  private transfer(instruction: Instruction, isOptimistic: boolean): void {
    const { op, operands } = instruction;
    switch (op) {
      case "phi":
        this.meet(operands, 0, isOptimistic);
        break;
      case "select":
        this.meet(operands, 1, false);
        break;
      case "and":
      case "or":
      case "xor":
        this.transferLogic(op, operands[0], operands[1]);
        if (instruction.flags & Flag.disjoint) this.allowForSum(operands[0], operands[1]);
        break;
      case "add":
      case "sub":
        this.transferSum(op === "sub", operands[0], operands[1]);
        break;
      case "shl":
      case "lshr":
      case "ashr":
      case "rotr":
        this.transferShift(op, operands[0], operands[1]);
        break;
      default:
        this.transferOther(instruction);
    }
    if (instruction.type === i1) this.set(this.newZeros | ~1, this.newOnes & 1);
  }

  private meet(operands: readonly Value[], first: number, skipsUnvisited: boolean): void {
    let zeros = -1;
    let ones = -1;
    let signBits = 32;
    for (let position = first; position < operands.length; position++) {
      const value = operands[position];
      if (skipsUnvisited && value.kind === "instruction" && this.table[value.id * FIELDS + SIGN_BITS] === 0) continue;
      zeros &= this.zeros(value);
      ones &= this.ones(value);
      signBits = Math.min(signBits, this.signBits(value));
    }
    this.set(zeros, ones & ~zeros, signBits);
  }

  private transferLogic(op: "and" | "or" | "xor", left: Value, right: Value): void {
    const leftZeros = this.zeros(left);
    const leftOnes = this.ones(left);
    const zeros = this.zeros(right);
    const ones = this.ones(right);
    const signBits = Math.min(this.signBits(left), this.signBits(right));
    if (op === "and") this.set(leftZeros | zeros, leftOnes & ones, signBits);
    else if (op === "or") this.set(leftZeros & zeros, leftOnes | ones, signBits);
    else this.set((leftZeros & zeros) | (leftOnes & ones), (leftZeros & ones) | (leftOnes & zeros), signBits);
  }

  /** A disjoint `or` may yet become a sum. If its promise is broken the two differ, and `freeze` lets that be seen. */
  private allowForSum(left: Value, right: Value): void {
    const { newZeros, newOnes, newSignBits } = this;
    if ((this.zeros(left) | this.zeros(right)) === -1) return;
    this.transferSum(false, left, right);
    this.set(this.newZeros & newZeros, this.newOnes & newOnes, Math.min(this.newSignBits, newSignBits));
  }

  /** A carry is known where the smallest and the largest possible sums agree on it. */
  private transferSum(subtracts: boolean, left: Value, right: Value): void {
    const leftZeros = this.zeros(left);
    const leftOnes = this.ones(left);
    const zeros = subtracts ? this.ones(right) : this.zeros(right);
    const ones = subtracts ? this.zeros(right) : this.ones(right);
    const carry = subtracts ? 1 : 0;
    const largest = (~leftZeros + ~zeros + carry) | 0;
    const smallest = (leftOnes + ones + carry) | 0;
    const knownCarries = ~(largest ^ leftZeros ^ zeros) | (smallest ^ leftOnes ^ ones);
    const known = (leftZeros | leftOnes) & (zeros | ones) & knownCarries;
    this.set(~smallest & known, smallest & known, Math.min(this.signBits(left), this.signBits(right)) - 1);
  }

  private transferShift(op: "shl" | "lshr" | "ashr" | "rotr", value: Value, amount: Value): void {
    const zeros = this.zeros(value);
    const ones = this.ones(value);
    const signBits = this.signBits(value);
    if (amount.kind === "integer" && amount.word >>> 0 < 32) {
      const by = amount.word;
      if (op === "shl") this.set((zeros << by) | lowMask(by), ones << by, signBits - by);
      else if (op === "lshr") this.set((zeros >>> by) | highMask(by), (ones >>> by) | 0);
      else if (op === "ashr") this.set(zeros >> by, ones >> by, Math.min(32, signBits + by));
      else this.set(rotateRight(zeros, by), rotateRight(ones, by));
    } else if (op === "shl") {
      this.setBounded(this.maximum(value) * 2 ** Math.min(32, this.maximum(amount)), trailingZeros(~zeros));
    } else if (op === "rotr") this.set(0, 0);
    else this.set(highMask(Math.clz32(~zeros)), 0, op === "ashr" ? signBits : 1);
  }

  private transferOther(instruction: Instruction): void {
    const { op, operands, detail } = instruction;
    const first = operands[0];
    this.set(0, 0);
    if (op === "load") {
      const { bits } = instruction.accessType;
      if (bits < 32 && instruction.flags & Flag.signed) this.set(0, 0, 33 - bits);
      else if (bits < 32) this.set(~lowMask(bits), 0);
    } else if (op === "zext") this.set(this.zeros(first) | ~1, this.ones(first) & 1);
    else if (op === "sext") this.set(-(this.zeros(first) & 1) | 0, -(this.ones(first) & 1) | 0, 32);
    else if (op === "call") {
      if (detail?.kind === "call") this.applyExtension(detail.prototype.resultAttributes);
    } else if (op === "mul") {
      const lowZeroCount = trailingZeros(~this.zeros(first)) + trailingZeros(~this.zeros(operands[1]));
      this.setBounded(this.maximum(first) * this.maximum(operands[1]), lowZeroCount);
      this.newSignBits = Math.max(this.newSignBits, this.signBits(first) + this.signBits(operands[1]) - 33);
    } else if (op === "udiv") {
      this.setBounded(Math.floor(this.maximum(first) / Math.max(1, this.ones(operands[1]) >>> 0)), 0);
    } else if (op === "clz") this.setBounded(32, 0);
    else if (op === "bswap") this.set(swapBytes(this.zeros(first)), swapBytes(this.ones(first)));
  }
}
