/**
 * A function in machine IR. Each block ends in one of:
 *
 *     jump          successors [target]
 *     branch        on `condition`; successors [taken, other]
 *     branch-zero   after allocation; eq or ne, on its register; successors [taken, other]
 *     table         on its register; one successor per entry
 *     indirect      to its register, or out of the inline assembly before it; its successors are pinned
 *     return, tail-call or unreachable
 */
import type { Block } from "../ir/block.js";
import type { IrFunction } from "../ir/module.js";
import { reversePostorder } from "../support/graph.js";
import type { Target } from "../target/target.js";
import type { Convention } from "./convention.js";
import { FIRST_VIRTUAL, MachineInstruction } from "./instruction.js";
import { opcodeNamed } from "./opcode.js";
import { Slot, type SlotKind, type Source, Sources } from "./source.js";

export class MachineBlock {
  instructions: MachineInstruction[] = [];
  successors: MachineBlock[] = [];
  /** One per edge; refreshed by `MachineFunction.relink`. */
  predecessors: MachineBlock[] = [];
  /** Reached by its address, so it cannot be merged or bypassed. */
  isPinned = false;
  /** The IR block whose `blockaddress` this is. */
  addressOf: Block | null = null;
  /** Register sets (see register-set.ts), after allocation. */
  liveIn = 0;
  liveOut = 0;

  constructor(public index: number) {}

  get terminator(): MachineInstruction {
    return this.instructions[this.instructions.length - 1];
  }
}

export const Bank = { core: 0, single: 1, double: 2 } as const;

/** What allocation variants of one function share. */
export class Values {
  readonly sources = new Sources();
  /** By virtual register, counting from `FIRST_VIRTUAL`. */
  readonly banks: number[] = [];
  /** A register with a source has no definition: it is loaded where the allocator sees fit. */
  readonly rematerialised: (Source | null)[] = [];
  private slotCount = 0;
  readonly incoming = this.addSlot("incoming", 0, 4);
  readonly outgoing = this.addSlot("outgoing", 0, 4);
  /** The address just above the outgoing arguments, where dynamic allocations begin. */
  readonly aboveOutgoing = this.addSlot("outgoing", 0, 4);

  addRegister(bank: number, source: Source | null = null): number {
    this.banks.push(bank);
    return this.rematerialised.push(source) - 1 + FIRST_VIRTUAL;
  }

  addCoreRegisters(count: number): void {
    const { banks, rematerialised } = this;
    for (let left = count; left > 0; left--) {
      banks.push(Bank.core);
      rematerialised.push(null);
    }
  }

  sourceOf(register: number): Source | null {
    return register < FIRST_VIRTUAL ? null : this.rematerialised[register - FIRST_VIRTUAL];
  }

  addSlot(kind: SlotKind, sizeBytes: number, alignBytes: number): Slot {
    return new Slot(kind, sizeBytes, alignBytes, this.slotCount++);
  }
}

export class MachineFunction {
  /** The entry is first and has no predecessors. */
  blocks: MachineBlock[] = [];
  /** sp moves at run time, so r7 points at the frame. */
  hasDynamicStack = false;
  /** It calls something like `setjmp`, so no stack slot may serve two values. */
  returnsTwice = false;
  hasMustTail = false;

  constructor(
    readonly subject: IrFunction,
    readonly target: Target,
    public convention: Convention,
    readonly values = new Values(),
  ) {}

  addBlock(): MachineBlock {
    const block = new MachineBlock(this.blocks.length);
    this.blocks.push(block);
    return block;
  }

  /** The same function with the same graph and no instructions. */
  emptyCopy(): MachineFunction {
    const copy = new MachineFunction(this.subject, this.target, this.convention, this.values);
    copy.hasDynamicStack = this.hasDynamicStack;
    copy.returnsTwice = this.returnsTwice;
    copy.hasMustTail = this.hasMustTail;
    const twins = this.blocks.map(() => copy.addBlock());
    const twinOf = ({ index }: MachineBlock): MachineBlock => twins[index];
    this.blocks.forEach(({ isPinned, addressOf, successors, predecessors }, index) => {
      const twin = twins[index];
      twin.isPinned = isPinned;
      twin.addressOf = addressOf;
      twin.successors = successors.map(twinOf);
      twin.predecessors = predecessors.map(twinOf);
    });
    return copy;
  }

  /** Drops unreachable blocks, sorts the rest into reverse postorder and refreshes their predecessors. */
  relink(): void {
    const order = reversePostorder(this.blocks);
    // A block address must still name something, even where no jump is left that could use it.
    const addressed = this.blocks.filter(({ addressOf }) => addressOf !== null);
    const reached = new Set(addressed.length > 0 ? order : null);
    for (const block of addressed) {
      if (reached.has(block)) continue;
      block.instructions = [new MachineInstruction(opcodeNamed("unreachable"), [])];
      block.successors = [];
      order.push(block);
    }
    this.setBlocks(order);
  }

  setBlocks(blocks: MachineBlock[]): void {
    this.blocks = blocks;
    for (let index = 0; index < blocks.length; index++) {
      blocks[index].index = index;
      blocks[index].predecessors = [];
    }
    for (let index = 0; index < blocks.length; index++) {
      const { successors } = blocks[index];
      for (let at = 0; at < successors.length; at++) successors[at].predecessors.push(blocks[index]);
    }
  }
}
