/**
 * Moves a computation down to the block that needs it, where that holds no more registers. Needs legal IR. LLVM
 * hoists for speed, and each value that it holds across a call or a loop costs moves or a spill.
 *
 *     %a = add %p, 4                       call @f(%p)
 *     call @f(%p)                 =>       br %c, %then, %else
 *     br %c, %then, %else                then:
 *   then:                                  %a = add %p, 4
 *     call @g(%a, %p)                      call @g(%a, %p)
 */
import type { Block } from "../ir/block.js";
import { isOrdered, isPure, mayWriteMemory } from "../ir/effects.js";
import type { Instruction } from "../ir/instruction.js";
import { mayAlias } from "../ir/memory.js";
import type { IrFunction } from "../ir/module.js";
import { Dominators } from "../support/graph.js";
import { Loops } from "../support/loops.js";
import type { RefineContext } from "./choices.js";
import { isFolded, Liveness, registersReadBy } from "./liveness.js";

/** How many instructions a load is moved past. */
const MAX_DISTANCE = 48;

export function isMovable(instruction: Instruction): boolean {
  const { op } = instruction;
  if (op === "load") return !isOrdered(instruction);
  return op !== "call" && op !== "extractvalue" && instruction.type.kind !== "struct" && isPure(instruction);
}

/** Whether a load must stay ahead of `later`. */
export function blocksLoad(later: Instruction, load: Instruction): boolean {
  if (later.op === "store" && !isOrdered(later)) return mayAlias(load, later);
  return mayWriteMemory(later) || isOrdered(later);
}

/** Whether a load reads the same at the top of `destination`, which only straight paths lead to. */
function reaches(load: Instruction, destination: Block): boolean {
  let distance = 0;
  for (let block = destination; block !== load.block; ) {
    if (block.predecessors.length !== 1) return false;
    block = block.predecessors[0];
    for (let at = block.last; at !== null && at !== load; at = at.previous) {
      if (++distance > MAX_DISTANCE || blocksLoad(at, load)) return false;
    }
  }
  return true;
}

/** The deepest block that dominates every use; a phi uses its operand in the predecessor. */
function blockOfUses(instruction: Instruction, dominators: Dominators<Block>): Block | null {
  let common: Block | null = null;
  for (const user of instruction.users) {
    const count = user.op === "phi" ? user.operands.length : 1;
    for (let position = 0; position < count; position++) {
      if (user.op === "phi" && user.operands[position] !== instruction) continue;
      const block = user.op === "phi" ? user.targets[position] : user.block;
      if (block === instruction.block) return block;
      if (dominators.isReachable(block)) common = common === null ? block : dominators.commonDominator(common, block);
    }
  }
  return common;
}

class Sinker {
  private readonly dominators: Dominators<Block>;
  private readonly loops: Loops<Block>;
  private readonly liveness: Liveness;

  constructor(
    subject: IrFunction,
    private readonly context: RefineContext,
  ) {
    this.dominators = new Dominators(subject.blocks);
    this.loops = new Loops(this.dominators);
    this.liveness = new Liveness(subject);
  }

  run(): void {
    for (const block of this.dominators.order.toReversed()) {
      for (let at = block.terminator.previous; at !== null && at.op !== "phi"; ) {
        const { previous } = at;
        const destination = this.destinationOf(at);
        if (destination !== null) {
          let before = destination.firstAfterPhis;
          while (before?.op === "extractvalue") before = before.next;
          destination.insert(at, before);
          for (const operand of at.operands) this.liveness.addUse(operand, destination);
        }
        at = previous;
      }
    }
  }

  private destinationOf(instruction: Instruction): Block | null {
    let block = blockOfUses(instruction, this.dominators);
    if (block === instruction.block || !isMovable(instruction)) return null;
    if (isFolded(instruction)) return block;
    for (let step = 0; block !== null && block !== instruction.block && step < MAX_DISTANCE; step++) {
      if (this.pays(instruction, block)) return block;
      block = this.dominators.parent(block);
    }
    return null;
  }

  private pays(instruction: Instruction, destination: Block): boolean {
    const loop = this.loops.loopOf(destination);
    const entersLoop = loop !== null && !this.loops.contains(loop, instruction.block);
    const extended = registersReadBy(instruction).filter((value) => !this.liveness.isLiveIn(value, destination));
    if (extended.length > (entersLoop ? 0 : 1)) return false;
    if ((entersLoop || extended.length > 0) && this.context.isFlipped("keep-places")) return false;
    return instruction.op !== "load" || reaches(instruction, destination);
  }
}

export function sinkToUses(subject: IrFunction, context: RefineContext): boolean {
  if (subject.blocks.length > 1) new Sinker(subject, context).run();
  return true;
}
