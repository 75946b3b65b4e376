/** The structure of a function: its lists agree with each other, phis match edges and definitions dominate uses. */
import { InputError } from "../../support/errors.js";
import { Dominators } from "../../support/graph.js";
import { int32s } from "../../support/slab.js";
import type { Block } from "../block.js";
import { type Instruction, isLocal, isTerminator, type Local } from "../instruction.js";
import type { IrFunction } from "../module.js";
import type { Fault } from "./ordinary.js";

function describe(value: Local): string {
  if (value.name !== "") return `%${value.name}`;
  return value.kind === "argument" ? `argument ${value.position + 1}` : `the ${value.op} on line ${value.origin.line}`;
}

/** Lists are compared by their lengths and the sums of their members' numbers, which needs no search. */
export class BodyChecker {
  /** By id: the place in the function, counting from 1. */
  private readonly positions: Int32Array;
  private readonly useCounts: Int32Array;
  private readonly userSums: Int32Array;
  /** By block index; `stamp` tells old marks from new. */
  private readonly marks: Int32Array;
  private stamp = 0;

  constructor(
    private readonly subject: IrFunction,
    /** Whether to check the lists that no text can make wrong, but a pass can. */
    private readonly checksLists: boolean,
  ) {
    const { valueCount, blocks } = subject;
    this.positions = int32s(valueCount);
    this.useCounts = int32s(valueCount);
    this.userSums = int32s(valueCount);
    this.marks = int32s(blocks.length);
  }

  check(typeFault: (instruction: Instruction) => Fault): void {
    const { blocks, parameters } = this.subject;
    let position = 0;
    for (let index = 0; index < blocks.length; index++) position = this.checkList(blocks[index], index, position);
    if (blocks[0].predecessors.length > 0)
      this.fail("nothing may branch to the entry block", blocks[0].predecessors[0].last);
    if (this.checksLists) this.checkEdges();
    const dominators = new Dominators(blocks);
    for (let index = 0; index < blocks.length; index++) {
      for (let at = blocks[index].first; at !== null; at = at.next) {
        if (at.op === "phi") this.checkIncoming(at);
        this.checkOperands(at, dominators);
        const fault = typeFault(at);
        if (fault !== null) this.fail(fault, at);
      }
    }
    if (!this.checksLists) return;
    for (const parameter of parameters) this.checkUsers(parameter);
    for (let index = 0; index < blocks.length; index++)
      for (let at = blocks[index].first; at !== null; at = at.next) this.checkUsers(at);
  }

  private fail(message: string, at: Instruction | null): never {
    throw new InputError(`in @${this.subject.name}: ${message}`, at?.origin.line ? at.origin : this.subject.origin);
  }

  private owns(block: Block): boolean {
    return this.subject.blocks[block.index] === block;
  }

  private checkList(block: Block, index: number, start: number): number {
    if (block.index !== index || block.parent !== this.subject)
      this.fail("a block has a wrong index or parent", block.first);
    let position = start;
    let previous: Instruction | null = null;
    for (let at = block.first; at !== null; previous = at, at = at.next) {
      if (!at.placed || at.block !== block || at.previous !== previous) this.fail("a block's links are broken", at);
      if (this.positions[at.id] !== 0) this.fail("an instruction's id is not its own", at);
      if (at.op === "phi" && previous !== null && previous.op !== "phi")
        this.fail("a phi must come first in its block", at);
      if (isTerminator(at.op) !== (at.next === null)) this.fail("a block must end with its only terminator", at);
      this.positions[at.id] = ++position;
    }
    if (previous === null || block.last !== previous) this.fail("a block is empty, or its links are broken", previous);
    return position;
  }

  private checkEdges(): void {
    const { blocks } = this.subject;
    const counts = int32s(blocks.length);
    const sums = int32s(blocks.length);
    for (const block of blocks) {
      this.stamp++;
      for (const successor of block.successors) {
        const { index } = successor;
        if (!this.owns(successor)) this.fail("a branch goes to a block that is not in the function", block.last);
        if (this.marks[index] === this.stamp) continue;
        this.marks[index] = this.stamp;
        counts[index]++;
        sums[index] += block.index;
      }
    }
    for (const { index, predecessors, first } of blocks) {
      for (const predecessor of predecessors) sums[index] -= this.owns(predecessor) ? predecessor.index : -1;
      if (counts[index] !== predecessors.length || sums[index] !== 0) this.fail("a predecessor list is wrong", first);
    }
  }

  private checkIncoming(phi: Instruction): void {
    const { predecessors } = phi.block;
    const stamp = ++this.stamp;
    for (const predecessor of predecessors) this.marks[predecessor.index] = stamp;
    for (const from of phi.targets) {
      if (!this.owns(from) || this.marks[from.index] !== stamp) {
        this.fail(`this phi names ${from.name ? `%${from.name}` : "a block"}, which is not a predecessor`, phi);
      }
      this.marks[from.index] = 0;
    }
    if (phi.targets.length !== predecessors.length || phi.operands.length !== predecessors.length) {
      this.fail(`this phi needs a value for each of its block's ${predecessors.length} predecessors`, phi);
    }
  }

  private checkOperands(user: Instruction, dominators: Dominators<Block>): void {
    const { operands } = user;
    for (let position = 0; position < operands.length; position++) {
      const value = operands[position];
      if (this.checksLists && isLocal(value)) this.countUse(value, user);
      if (value.kind === "instruction") {
        const block = user.op === "phi" ? user.targets[position] : user.block;
        const isAvailable =
          block === value.block
            ? user.op === "phi" || this.positions[value.id] < this.positions[user.id]
            : dominators.dominates(value.block, block);
        if (!isAvailable && dominators.isReachable(block))
          this.fail(`${describe(value)} does not dominate this use`, user);
      }
    }
  }

  private countUse(value: Local, user: Instruction): void {
    if (value.kind === "argument") {
      if (this.subject.parameters[value.position] !== value) this.fail("an operand is a foreign argument", user);
    } else if (!value.placed || !this.owns(value.block))
      this.fail(`${describe(value)} is used but not in the function`, user);
    this.useCounts[value.id]++;
    this.userSums[value.id] += user.id;
  }

  private checkUsers(value: Local): void {
    const { users, id } = value;
    let sum = 0;
    for (let index = 0; index < users.length; index++) sum = (sum + users[index].id) | 0;
    if (users.length === this.useCounts[id] && sum === this.userSums[id]) return;
    this.fail(`the use list of ${describe(value)} is wrong`, value.kind === "instruction" ? value : null);
  }
}
