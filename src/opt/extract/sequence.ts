/**
 * The module as one string of labels and instructions, in which a repeat is found up to renaming. Each mention of a
 * value is a slot that knows the previous mention, so two stretches are alike if their tokens and those distances are
 * (Baker, "A Theory of Parameterized Pattern Matching", 1993).
 */
import { Block } from "../../ir/block.js";
import { type Instruction, isLocal, isTerminator, type Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { hashText, mix } from "../../support/hash.js";
import type { Target } from "../../target/target.js";
import { loadingBytes, operandBytes, operationBytes, wordsOf } from "../similar/estimate.js";
import { hashConstant, hashKind, isRealCall, mayVary } from "../similar/operations.js";

export type Item = Instruction | Block;

export const SlotKind = { result: 0, operand: 1, target: 2, edge: 3 } as const;

/** Which constants may differ between repeats: none, those that need a register anyway, or immediates too. */
export const Freedom = { none: 0, loaded: 1, all: 2 } as const;
const NEVER_FREE = 3;

export interface Slot {
  readonly kind: number;
  /** The index of the previous slot that mentions the same local or block, or -1. */
  readonly previous: number;
  readonly words: number;
  /** A constant's hash, or 0. */
  readonly constant: number;
  /** The least freedom under which the constant may differ. */
  readonly freedom: number;
  /** What the constant costs where it is, and what more it would cost as an argument. */
  readonly bytes: number;
  readonly passingBytes: number;
}

export interface Entry {
  readonly item: Item;
  /** 0 for what no repeat may hold. */
  readonly token: number;
  readonly bytes: number;
  readonly firstSlot: number;
  readonly endSlot: number;
  /** The first and last entries that use its result or jump to it. */
  firstUse: number;
  lastUse: number;
}

/** A phi's operands in the order of their blocks. */
function sortIncoming(phi: Instruction): void {
  const sources = phi.targets.toSorted((first, second) => first.index - second.index);
  phi.setOperands(sources.map((source) => phi.incoming(source)));
  phi.targets = sources;
}

function freedomOf(instruction: Instruction, position: number): number {
  const { op } = instruction;
  if (!mayVary(instruction, position) || (op === "call" && position === 0)) return NEVER_FREE;
  if (op === "getelementptr" && position > 0) return NEVER_FREE;
  return operandBytes(instruction, position) > 0 ? Freedom.loaded : Freedom.all;
}

export class Sequence {
  readonly entries: Entry[] = [];
  readonly slots: Slot[] = [];
  /** The functions that make calls, and so save lr already. */
  readonly callers = new Set<IrFunction>();
  private readonly indexes = new Map<Item | Value, number>();
  private readonly lastMentions = new Map<Item | Value, number>();

  constructor(private readonly target: Target) {}

  /** -1 for a constant, an argument, or an instruction made since. */
  indexOf(item: Item | Value): number {
    return this.indexes.get(item) ?? -1;
  }

  append(subject: IrFunction, canExtract: (instruction: Instruction) => boolean): void {
    const start = this.entries.length;
    const place = subject.section === null ? 0 : hashText(subject.section);
    for (const block of subject.blocks) {
      const token = mix(block.predecessors.length, block.phis().length) | 1;
      this.push(block, block.index === 0 ? 0 : token, 0, this.mention(SlotKind.result, block, 0));
      for (let at = block.first; at !== null; at = at.next) {
        if (isRealCall(at)) this.callers.add(subject);
        const token = canExtract(at) ? mix(mix(hashKind(at), at.targets.length), place) | 1 : 0;
        this.push(at, token, operationBytes(at, this.target), this.addSlots(at));
      }
    }
    for (const entry of this.entries.slice(start)) {
      const { item } = entry;
      for (const user of item instanceof Block ? item.predecessors.map((from) => from.terminator) : item.users) {
        entry.firstUse = Math.min(entry.firstUse, this.indexOf(user));
        entry.lastUse = Math.max(entry.lastUse, this.indexOf(user));
      }
    }
    this.lastMentions.clear();
  }

  private push(item: Item, token: number, bytes: number, firstSlot: number): void {
    this.indexes.set(item, this.entries.length);
    this.entries.push({ item, token, bytes, firstSlot, endSlot: this.slots.length, firstUse: 2 ** 29, lastUse: -1 });
  }

  /** Returns the first one's index. */
  private addSlots(instruction: Instruction): number {
    const { op, type } = instruction;
    if (op === "phi") sortIncoming(instruction);
    const first = this.mention(SlotKind.result, instruction, wordsOf(type));
    for (const [position, operand] of instruction.operands.entries()) {
      const words = wordsOf(operand.type);
      if (isLocal(operand)) {
        this.mention(SlotKind.operand, operand, words);
        continue;
      }
      const bytes = operandBytes(instruction, position);
      this.slots.push({
        kind: SlotKind.operand,
        previous: -1,
        words,
        constant: hashConstant(operand),
        freedom: freedomOf(instruction, position),
        bytes,
        passingBytes: loadingBytes(operand) - bytes,
      });
    }
    for (const block of instruction.targets) {
      if (isTerminator(op)) this.mention(SlotKind.target, block, 0);
      else this.mention(SlotKind.edge, block.terminator, 0);
    }
    return first;
  }

  private mention(kind: number, subject: Item | Value, words: number): number {
    const previous = this.lastMentions.get(subject) ?? -1;
    this.lastMentions.set(subject, this.slots.length);
    return this.slots.push({ kind, previous, words, constant: 0, freedom: 0, bytes: 0, passingBytes: 0 }) - 1;
  }
}
