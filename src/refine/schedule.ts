/**
 * Orders each block so that values are computed just before they are needed. Needs legal IR. Side effects keep their
 * order; anything else is delayed unless that holds more registers. So a result goes straight to the register that its
 * user wants, a two-address operand is last used where it is overwritten, and equal source gives equal code.
 *
 *     %next = add %i, 1                    store %i, %p
 *     store %i, %p                =>       %next = add %i, 1
 */
import type { Block } from "../ir/block.js";
import type { Instruction, Local, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { int32s, uint8s } from "../support/slab.js";
import type { RefineContext } from "./choices.js";
import { addRegistersOf, isFolded, isInFrame, Liveness, registersReadBy } from "./liveness.js";
import { blocksLoad, isMovable } from "./sink.js";

/** How many instructions that stay put a load is moved past. */
const MAX_DISTANCE = 32;

/** Positions count up through the function, so that entries left by earlier blocks are simply too small. */
class Scheduler {
  private readonly liveness: Liveness;
  /** By id: the position of the instruction that it is placed just before; its own if it stays. */
  private readonly anchor: Int32Array;
  /** By id: the last position that reads it, among the instructions decided so far. */
  private readonly lastRead: Int32Array;
  private readonly isWaiting: Uint8Array;
  private instructions: Instruction[] = [];
  private start = 1;

  constructor(
    subject: IrFunction,
    private readonly context: RefineContext,
  ) {
    this.liveness = new Liveness(subject);
    this.anchor = int32s(subject.valueCount);
    this.lastRead = int32s(subject.valueCount);
    this.isWaiting = uint8s(subject.valueCount);
  }

  schedule(block: Block): void {
    const instructions: Instruction[] = [];
    for (let at = block.firstAfterPhis; at !== null; at = at.next) instructions.push(at);
    if (instructions.length <= 2) return;
    this.instructions = instructions;
    const end = this.start + instructions.length;
    const passedOn: Local[] = [];
    for (const successor of block.successors) {
      for (let phi = successor.first; phi?.op === "phi"; phi = phi.next) addRegistersOf(phi.incoming(block), passedOn);
    }
    for (const value of passedOn) this.lastRead[value.id] = end;
    for (let position = end - 1; position >= this.start; position--) this.decide(position);
    this.place(block);
    this.start = end + 1;
  }

  private decide(position: number): void {
    const instruction = this.instructions[position - this.start];
    const isFree = isFolded(instruction) && !isInFrame(instruction);
    const registers = isFree ? [] : registersReadBy(instruction);
    let anchor = position;
    if (isFree) anchor = this.firstNeed(instruction);
    else if (isMovable(instruction)) anchor = this.delay(instruction, position, registers);
    this.anchor[instruction.id] = anchor;
    if (anchor !== position) this.isWaiting[instruction.id] = 1;
    for (const { id } of registers) this.lastRead[id] = Math.max(this.lastRead[id], anchor);
  }

  private firstNeed({ users, block }: Instruction): number {
    let first = this.start + this.instructions.length - 1;
    for (const user of users) {
      if (user.block === block && user.op !== "phi") first = Math.min(first, this.anchor[user.id]);
    }
    return first;
  }

  private delay(instruction: Instruction, position: number, registers: readonly Local[]): number {
    let limit = this.firstNeed(instruction);
    if (instruction.op === "load") {
      const farthest = Math.min(limit, position + MAX_DISTANCE);
      limit = position + 1;
      while (limit < farthest && !blocksLoad(this.instructions[limit - this.start], instruction)) limit++;
    }
    // Each operand that would have died on the way holds a register longer; the result gives back only one.
    let extendedCount = 0;
    let firstDeath = limit;
    for (const value of registers) {
      if (this.lastRead[value.id] >= limit || this.liveness.isLiveOut(value, instruction.block)) continue;
      extendedCount++;
      firstDeath = Math.min(firstDeath, this.lastRead[value.id]);
    }
    if (extendedCount > 1 || (extendedCount === 1 && limit > position + 1 && this.context.isFlipped("keep-places"))) {
      limit = Math.max(position, firstDeath);
    }
    // A result and what takes it apart are not to be separated, and a waiting instruction anchors nothing.
    while (limit > position && !this.canAnchor(this.instructions[limit - this.start])) limit--;
    return limit;
  }

  private canAnchor(instruction: Instruction): boolean {
    return this.isWaiting[instruction.id] === 0 && instruction.op !== "extractvalue";
  }

  private place(block: Block): void {
    const { instructions, start, anchor } = this;
    const waiting = instructions
      .filter(({ id }) => this.isWaiting[id] === 1)
      .sort((first, second) => anchor[first.id] - anchor[second.id]);
    let next = 0;
    for (let offset = 0; next < waiting.length; offset++) {
      const fixed = instructions[offset];
      const first = next;
      while (next < waiting.length && anchor[waiting[next].id] === start + offset) next++;
      if (first < next) this.placeGroup(waiting.slice(first, next), fixed, block);
    }
  }

  /** Each operand's whole tree is contiguous. What `fixed` itself needs comes last. */
  private placeGroup(group: readonly Instruction[], fixed: Instruction, block: Block): void {
    const position = this.anchor[fixed.id];
    const isPending = (value: Value): value is Instruction =>
      value.kind === "instruction" && this.isWaiting[value.id] === 1 && this.anchor[value.id] === position;
    const roots = group.filter(({ users }) => !users.some((user) => user === fixed || isPending(user)));
    const stack = [fixed, ...roots.reverse()];
    for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
      const needed = top.operands.find(isPending);
      if (needed !== undefined) stack.push(top, needed);
      else if (top !== fixed) {
        this.isWaiting[top.id] = 0;
        block.insert(top, fixed);
      }
    }
  }
}

export function scheduleBlocks(subject: IrFunction, context: RefineContext): boolean {
  const scheduler = new Scheduler(subject, context);
  for (const block of subject.blocks) scheduler.schedule(block);
  return true;
}
