/** One sweep of local rules over a function in legal IR, definitions before uses, with known bits kept current. */
import { trueConstant, wordConstant } from "../../ir/constants.js";
import type { Instruction, IntegerPredicate, Opcode, Predicate, Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { i1, type Type } from "../../ir/types.js";
import { eraseIfDead } from "../../opt/dead-code.js";
import { reversePostorder } from "../../support/graph.js";
import type { Target } from "../../target/target.js";
import { KnownBits } from "../known-bits.js";

/** Gives an equal value, the instruction itself after changing it in place, or null to leave it. */
export type Rule = (instruction: Instruction, rewriter: Rewriter) => Value | null;

/** A number stands for that i32 constant. */
type Operand = Value | number;

/** Bounds how far rules are applied to the results of rules. */
const MAX_DEPTH = 8;

function toValue(operand: Operand): Value {
  return typeof operand === "number" ? wordConstant(operand) : operand;
}

/** Like `asNode`, for an instruction that disappears when its one user is rewritten. */
export function matchSole(value: Value, op: Opcode): Instruction | null {
  return value.kind === "instruction" && value.op === op && value.users.length === 1 ? value : null;
}

export function hasOneUse(value: Value): boolean {
  return value.kind === "instruction" && value.users.length === 1;
}

export class Rewriter {
  readonly known: KnownBits;
  /** New instructions go before it. */
  private cursor: Instruction;
  private depth = 0;
  /** What the current rewrite may have left unused. */
  private readonly suspects: Value[] = [];

  constructor(
    readonly subject: IrFunction,
    readonly target: Target,
    private readonly rule: Rule,
  ) {
    this.known = new KnownBits(subject);
    this.cursor = subject.blocks[0].terminator;
  }

  run(): boolean {
    let changed = false;
    for (const block of reversePostorder(this.subject.blocks)) {
      for (const instruction of block.instructions()) {
        if (!instruction.placed) continue;
        this.rewrite(instruction);
        if (this.suspects.length > 0) changed = true;
        for (let value = this.suspects.pop(); value !== undefined; value = this.suspects.pop()) eraseIfDead(value);
      }
    }
    return changed;
  }

  emit(op: Opcode, type: Type, operands: Value[], predicate: Predicate | null = null): Value {
    const instruction = this.subject.create(op, type, operands);
    instruction.predicate = predicate;
    instruction.origin = this.cursor.origin;
    this.cursor.block.insert(instruction, this.cursor);
    this.known.update(instruction);
    this.suspects.push(instruction);
    const { cursor } = this;
    const result = this.rewrite(instruction);
    this.cursor = cursor;
    return result;
  }

  binary(op: Opcode, left: Operand, right: Operand): Value {
    const first = toValue(left);
    return this.emit(op, first.type, [first, toValue(right)]);
  }

  compare(predicate: IntegerPredicate, left: Value, right: Operand): Value {
    return this.emit("icmp", i1, [left, toValue(right)], predicate);
  }

  not(condition: Value): Value {
    return this.binary("xor", condition, trueConstant);
  }

  select(condition: Value, whenTrue: Operand, whenFalse: Operand): Value {
    const first = toValue(whenTrue);
    return this.emit("select", first.type, [condition, first, toValue(whenFalse)]);
  }

  /** Changes an operand of an instruction in place. */
  setOperand(instruction: Instruction, position: number, operand: Operand): Instruction {
    this.suspects.push(instruction.operands[position]);
    instruction.setOperand(position, toValue(operand));
    return instruction;
  }

  replace(instruction: Instruction, value: Value): void {
    this.suspects.push(value, ...instruction.operands);
    instruction.replaceWith(value);
  }

  private rewrite(instruction: Instruction): Value {
    const { depth } = this;
    let result: Value = instruction;
    while (this.depth++ < MAX_DEPTH && result === instruction && instruction.placed) {
      this.cursor = instruction;
      const better = this.rule(instruction, this);
      if (better === null) break;
      result = better;
      if (better === instruction) this.suspects.push(instruction);
      else this.replace(instruction, better);
    }
    this.depth = depth;
    return result;
  }
}
