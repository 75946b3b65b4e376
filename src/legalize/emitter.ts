/** Appends legal instructions. It folds constants and identities, so that expansions need no cases for them. */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { addressConstant, falseConstant, isRelocatable, trueConstant, wordConstant } from "../ir/constants.js";
import { type Instruction, type IntegerPredicate, isLocal, type Opcode, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { holdsForWords, swapPredicate } from "../ir/predicates.js";
import { i1, i32, structType, type Type, voidType } from "../ir/types.js";
import { InputError } from "../support/errors.js";
import { has, type Target } from "../target/target.js";

export type WordOpcode = "add" | "sub" | "mul" | "and" | "or" | "xor" | "shl" | "lshr" | "ashr";
export type LogicOpcode = "and" | "or" | "xor";
export type ShiftOpcode = "shl" | "lshr" | "ashr";

/** A number stands for the i32 constant. */
export type Operand = Value | number;

export const zeroWord = wordConstant(0);
export const onesWord = wordConstant(-1);
const wordPair = structType([i32, i32]);

function toValue(operand: Operand): Value {
  return typeof operand === "number" ? wordConstant(operand) : operand;
}

// biome-ignore format: a table
function foldWords(op: WordOpcode, left: number, right: number): number {
  switch (op) {
    case "add": return left + right;
    case "sub": return left - right;
    case "mul": return Math.imul(left, right);
    case "and": return left & right;
    case "or": return left | right;
    case "xor": return left ^ right;
    case "shl": return left << right;
    case "lshr": return left >>> right;
    case "ashr": return left >> right;
  }
}

export function isOperation(value: Value, op: Opcode): value is Instruction {
  return value.kind === "instruction" && value.op === op;
}

/** The type of an operation that gives these parts. */
export function resultType(parts: readonly Type[]): Type {
  return parts.length > 1 ? structType(parts) : (parts[0] ?? voidType);
}

export class Emitter extends Builder {
  /** By block index: the index of the source block that it is part of. */
  readonly owners: number[];

  constructor(
    readonly subject: IrFunction,
    readonly target: Target,
  ) {
    super(subject.blocks[0]);
    this.owners = subject.blocks.map(({ index }) => index);
  }

  has(features: number): boolean {
    return has(this.target, features);
  }

  refuse(construct: string): never {
    throw new InputError(`${construct} is not supported`, this.origin);
  }

  word(op: WordOpcode, first: Operand, second: Operand, flags = 0): Value {
    const left = toValue(first);
    const right = toValue(second);
    if (right.kind === "integer") {
      if (left.kind === "integer") return wordConstant(foldWords(op, left.word, right.word));
      const simpler = this.withConstant(op, left, right.word);
      if (simpler !== null) return simpler;
    } else if (op === "shl" || op === "lshr" || op === "ashr") {
      if (left === zeroWord) return left;
    } else if (op !== "sub" && (left.kind === "integer" || (!isLocal(left) && isLocal(right)))) {
      return this.word(op, right, left, flags);
    }
    const instruction = this.emit(op, i32, [left, right]);
    instruction.flags = flags;
    return instruction;
  }

  private withConstant(op: WordOpcode, left: Value, constant: number): Value | null {
    if (constant === 0) return op === "and" || op === "mul" ? zeroWord : left;
    if (constant === -1 && (op === "and" || op === "or")) return op === "and" ? left : onesWord;
    if (op === "sub") return this.word("add", left, -constant);
    if (op === "mul" && (constant & (constant - 1)) === 0) return this.word("shl", left, 31 - Math.clz32(constant));
    if (op === "add" && left.kind === "address" && isRelocatable(left.global, constant))
      return addressConstant(left.global, left.offsetBytes + constant, i32);
    return null;
  }

  /** Joins the constant to one that the address already adds. */
  offset(address: Value, bytes: number): Value {
    if (bytes !== 0 && isOperation(address, "add") && address.operands[1].kind === "integer") {
      return this.word("add", address.operands[0], address.operands[1].word + bytes);
    }
    return this.word("add", address, bytes);
  }

  test(predicate: IntegerPredicate, first: Operand, second: Operand): Value {
    const left = toValue(first);
    const right = toValue(second);
    if (left.kind === "integer") {
      if (right.kind !== "integer") return this.test(swapPredicate(predicate), right, left);
      return holdsForWords(predicate, left.word, right.word) ? trueConstant : falseConstant;
    }
    if (predicate === "ne" && right === zeroWord && isOperation(left, "zext")) return left.operands[0];
    return this.compare(predicate, left, right);
  }

  /** On i1 values. */
  logic(op: LogicOpcode, left: Value, right: Value): Value {
    if (right.kind !== "integer")
      return left.kind === "integer" ? this.logic(op, right, left) : this.binary(op, left, right);
    if (right === falseConstant) return op === "and" ? right : left;
    if (op !== "xor") return op === "and" ? left : right;
    if (left.kind === "integer") return left === trueConstant ? falseConstant : trueConstant;
    return this.binary(op, left, right);
  }

  not(condition: Value): Value {
    return this.logic("xor", condition, trueConstant);
  }

  choose(condition: Value, first: Operand, second: Operand): Value {
    const whenTrue = toValue(first);
    const whenFalse = toValue(second);
    if (condition === trueConstant || whenTrue === whenFalse || whenFalse.kind === "undef") return whenTrue;
    if (condition === falseConstant || whenTrue.kind === "undef") return whenFalse;
    if (whenTrue.type === i1) {
      if (whenFalse === falseConstant) return this.logic("and", condition, whenTrue);
      if (whenTrue === trueConstant) return this.logic("or", condition, whenFalse);
    }
    return this.select(condition, whenTrue, whenFalse);
  }

  /** The results of an operation of that type, which must be the last one emitted. */
  results(operation: Instruction): Value[] {
    const { type } = operation;
    if (type.kind === "struct") return type.fields.map((field, index) => this.extract(operation, index, field));
    return type === voidType ? [] : [operation];
  }

  /** An operation that gives {low, high}. */
  pair(op: Opcode, operands: Value[]): Value[] {
    return this.results(this.emit(op, wordPair, operands));
  }

  /** An instruction by its name in the encoding table. */
  machine(operation: string, type: Type, operands: readonly Operand[], hasSideEffects = false): Instruction {
    const instruction = this.emit("target", type, operands.map(toValue));
    instruction.detail = { kind: "target", operation, hasSideEffects };
    return instruction;
  }

  stackSlot(type: Type, alignBytes: number): Instruction {
    const slot = this.subject.create("alloca", i32, []);
    slot.accessType = type;
    slot.alignBytes = alignBytes;
    slot.origin = this.origin;
    const [entry] = this.subject.blocks;
    return entry.insert(slot, entry.first);
  }

  /** Another block for the source block that is being translated. */
  newBlock(): Block {
    this.owners.push(this.owners[this.block.index]);
    return this.subject.addBlock();
  }

  /** Runs `body` only if the condition holds. Gives its values, or else `otherwise`. */
  when(condition: Value, body: () => readonly Value[], otherwise: readonly Value[] = []): Value[] {
    const before = this.block;
    const taken = this.newBlock();
    const join = this.newBlock();
    this.branch(condition, taken, join);
    this.block = taken;
    const values = body();
    const from = [this.jump(join).block, before];
    this.block = join;
    return values.map((value, position) => this.emit("phi", value.type, [value, otherwise[position]], from));
  }

  /** Repeats `body`, which gives the next values and whether to go round again. Gives the last values. */
  loop(initial: readonly Value[], body: (current: Value[]) => [Value[], Value]): Value[] {
    const before = this.block;
    const head = this.newBlock();
    this.jump(head);
    this.block = head;
    const phis = initial.map((value) => this.emit("phi", value.type, [value], [before]));
    const [next, again] = body(phis);
    for (const [position, phi] of phis.entries()) phi.addIncoming(next[position], this.block);
    const exit = this.newBlock();
    this.branch(again, head, exit);
    this.block = exit;
    return next;
  }
}
