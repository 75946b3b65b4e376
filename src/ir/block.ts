import type { Instruction } from "./instruction.js";
import { isTerminator, shortList } from "./instruction.js";
import type { IrFunction } from "./module.js";

const noBlocks: readonly Block[] = [];

/** A linked list of instructions: phis, then the body, then one terminator. */
export class Block {
  first: Instruction | null = null;
  last: Instruction | null = null;
  /** Distinct, and kept right as terminators are placed, retargeted and removed. Phis are the caller's job. */
  readonly predecessors: Block[] = shortList();
  /** Named by a `blockaddress`, so it must keep its identity. */
  addressTaken = false;

  constructor(
    public parent: IrFunction,
    /** Position in `parent.blocks`. */
    public index: number,
    public name: string,
  ) {}

  /** For finished blocks only. */
  get terminator(): Instruction {
    return this.last as Instruction;
  }

  /** One per edge, so a block can repeat. */
  get successors(): readonly Block[] {
    const { last } = this;
    return last !== null && last.op !== "phi" ? last.targets : noBlocks;
  }

  /** A snapshot, safe to iterate while editing. Hot loops follow `first` and `next` instead. */
  instructions(): Instruction[] {
    const all: Instruction[] = [];
    for (let at = this.first; at !== null; at = at.next) all.push(at);
    return all;
  }

  phis(): Instruction[] {
    const phis: Instruction[] = [];
    for (let at = this.first; at !== null && at.op === "phi"; at = at.next) phis.push(at);
    return phis;
  }

  get firstAfterPhis(): Instruction | null {
    let at = this.first;
    while (at !== null && at.op === "phi") at = at.next;
    return at;
  }

  /** Places or moves an instruction; before nothing means at the end. */
  insert(instruction: Instruction, before: Instruction | null = null): Instruction {
    if (instruction.placed) instruction.block.unlink(instruction);
    const previous = before === null ? this.last : before.previous;
    instruction.block = this;
    instruction.placed = true;
    instruction.previous = previous;
    instruction.next = before;
    if (previous === null) this.first = instruction;
    else previous.next = instruction;
    if (before === null) this.last = instruction;
    else before.previous = instruction;
    if (isTerminator(instruction.op)) this.addEdges(instruction.targets);
    return instruction;
  }

  /** Takes an instruction out and keeps its operands, so that it can be placed again. */
  unlink(instruction: Instruction): void {
    const { previous, next } = instruction;
    if (previous === null) this.first = next;
    else previous.next = next;
    if (next === null) this.last = previous;
    else next.previous = previous;
    instruction.placed = false;
    if (isTerminator(instruction.op)) this.removeEdges(instruction.targets);
  }

  setTargets(targets: readonly Block[]): void {
    this.removeEdges(this.terminator.targets);
    this.terminator.targets = targets;
    this.addEdges(targets);
  }

  /** Redirects every edge to `old`. */
  retarget(old: Block, replacement: Block): void {
    const { terminator } = this;
    let at = terminator.targets.indexOf(old);
    if (at < 0 || old === replacement) return;
    // The other targets are left alone: a switch may have thousands, each of which is redirected in turn.
    if (!terminator.targets.includes(replacement)) replacement.predecessors.push(this);
    this.removeEdges([old]);
    const targets = terminator.targets.slice();
    for (; at >= 0; at = targets.indexOf(old, at + 1)) targets[at] = replacement;
    terminator.targets = targets;
  }

  /** Makes this block's phis name `replacement` where they named `old`. */
  renameIncoming(old: Block, replacement: Block): void {
    for (const phi of this.phis()) {
      const position = phi.targets.indexOf(old);
      if (position >= 0) phi.targets = phi.targets.with(position, replacement);
    }
  }

  private addEdges(targets: readonly Block[]): void {
    for (let at = 0; at < targets.length; at++) {
      const { predecessors } = targets[at];
      if (predecessors.length === 0 || predecessors[predecessors.length - 1] !== this) predecessors.push(this);
    }
  }

  private removeEdges(targets: readonly Block[]): void {
    for (const { predecessors } of targets) {
      const position = predecessors.lastIndexOf(this);
      if (position >= 0) predecessors.splice(position, 1);
    }
  }
}
