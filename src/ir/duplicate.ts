/** Tail duplication: a copy of one block for some of its predecessors, with SSA form repaired. */
import type { Block } from "./block.js";
import { Builder } from "./builder.js";
import { distinctSuccessors, dropIncoming, insertPhi } from "./edit.js";
import type { Instruction, Value } from "./instruction.js";
import { repairUses } from "./ssa.js";

/**
 * Sends `sources` (each `canRetarget`) to a new copy of `block`. Given a `destination`, one of the block's successors,
 * the copy jumps there instead of ending as the block does. Copies that end up unused are left for dead-code removal.
 */
export function duplicateBlock(block: Block, sources: readonly Block[], destination: Block | null): Block {
  const twin = block.parent.addBlock();
  const builder = new Builder(twin);
  const copies = new Map<Instruction, Instruction>();
  const copyOf = (value: Value): Value => (value.kind === "instruction" ? (copies.get(value) ?? value) : value);
  for (const original of block.instructions()) {
    const { op, type, operands, targets } = original;
    builder.origin = original.origin;
    if (op === "phi") {
      const values = sources.map((source) => original.incoming(source));
      copies.set(original, insertPhi(twin, values, sources));
    } else if (original === block.last && destination !== null) builder.jump(destination);
    else copies.set(original, builder.emit(op, type, operands.map(copyOf), targets).copyProperties(original));
  }
  for (const successor of distinctSuccessors(twin)) {
    for (const phi of successor.phis()) phi.addIncoming(copyOf(phi.incoming(block)), twin);
  }
  for (const source of sources) {
    dropIncoming(block, source);
    source.retarget(block, twin);
  }
  for (const [original, copy] of copies) repairUses(original, [[twin, copy]]);
  for (const phi of twin.phis()) {
    const [first] = phi.operands;
    if (first !== phi && phi.operands.every((value) => value === first)) phi.replaceWith(first);
  }
  return twin;
}
