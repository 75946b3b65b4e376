/**
 * Replaces a load by the value last stored or loaded there, and drops a store that is overwritten unread or that
 * changes nothing. Needs legal IR. It looks along straight paths only, and leaves volatile accesses alone.
 *
 *     store %a, %p                         store %b, %p
 *     %x = load %p                =>       use %a
 *     store %b, %p
 *     use %x
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { wordConstant } from "../ir/constants.js";
import { hasSideEffects, isOrdered, mayReadMemory, mayWriteMemory } from "../ir/effects.js";
import { Flag, type Instruction, type Value } from "../ir/instruction.js";
import { type Address, addressOperand, mayOverlap, splitAddress } from "../ir/memory.js";
import type { IrFunction } from "../ir/module.js";
import { lowMask } from "../support/bits.js";
import { reversePostorder } from "../support/graph.js";

interface Access {
  readonly instruction: Instruction;
  readonly address: Address;
  readonly sizeBytes: number;
  /** A store that nothing can have read yet. */
  isUnread: boolean;
}

const MAX_REMEMBERED = 16;

function overlaps(first: Access, second: Access): boolean {
  return mayOverlap(first.address, first.sizeBytes, second.address, second.sizeBytes);
}

function isSamePlace(first: Access, second: Access): boolean {
  return (
    first.address.base === second.address.base &&
    first.address.offsetBytes === second.address.offsetBytes &&
    first.instruction.accessType === second.instruction.accessType
  );
}

function contentOf({ instruction }: Access): Value {
  return instruction.op === "store" ? instruction.operands[0] : instruction;
}

/** What `load` makes of a register whose low bits are in memory. */
function asLoaded(content: Value, load: Instruction): Value {
  const { bits } = load.accessType;
  if (bits >= 32) return content;
  const builder = Builder.before(load);
  if (!(load.flags & Flag.signed)) return builder.binary("and", content, wordConstant(lowMask(bits)));
  const unused = wordConstant(32 - bits);
  return builder.binary("ashr", builder.binary("shl", content, unused), unused);
}

/** Returns what is known about memory afterwards. */
function visitAccess(instruction: Instruction, remembered: Access[]): Access[] {
  const isStore = instruction.op === "store";
  const address = splitAddress(addressOperand(instruction));
  const access = { instruction, address, sizeBytes: instruction.accessType.sizeBytes, isUnread: isStore };
  const earlier = remembered.findLast((other) => isSamePlace(other, access));
  if (!isStore) {
    if (earlier) instruction.replaceWith(asLoaded(contentOf(earlier), instruction));
    else {
      for (const other of remembered) if (other.isUnread && overlaps(other, access)) other.isUnread = false;
      remembered.push(access);
    }
    return remembered;
  }
  if (earlier && contentOf(earlier) === instruction.operands[0]) {
    instruction.erase();
    return remembered;
  }
  if (earlier?.isUnread) earlier.instruction.erase();
  const kept = remembered.filter((other) => !overlaps(other, access));
  kept.push(access);
  return kept;
}

function visitBlock(block: Block, inherited: readonly Access[]): Access[] {
  let remembered = inherited.slice();
  for (let at = block.first; at !== null; ) {
    const { next } = at;
    if ((at.op === "load" || at.op === "store") && !isOrdered(at)) {
      remembered = visitAccess(at, remembered);
      if (remembered.length > MAX_REMEMBERED) remembered.shift();
    } else if (remembered.length > 0) {
      if (mayWriteMemory(at) || at.op === "call" || isOrdered(at)) remembered = [];
      else if (hasSideEffects(at) || mayReadMemory(at)) for (const access of remembered) access.isUnread = false;
    }
    at = next;
  }
  return remembered;
}

export function forwardMemory(subject: IrFunction): boolean {
  const atExit: (readonly Access[])[] = new Array(subject.blocks.length);
  for (const block of reversePostorder(subject.blocks)) {
    const { predecessors } = block;
    atExit[block.index] = visitBlock(block, predecessors.length === 1 ? atExit[predecessors[0].index] : []);
  }
  return true;
}
