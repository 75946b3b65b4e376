/**
 * Joins narrow stores of constants to adjacent addresses, where the wider constant does not cost what the store
 * saves. Needs legal IR. Volatile stores keep their width, and the alignment must suit the CPU.
 *
 *     store i8 0, %p, align 2     =>       store i16 0, %p, align 2
 *     store i8 0, (add %p, 1)
 */
import { wordConstant } from "../ir/constants.js";
import { hasSideEffects, isOrdered, mayReadMemory } from "../ir/effects.js";
import type { Instruction } from "../ir/instruction.js";
import { wordOf } from "../ir/match.js";
import { mayAlias, splitAddress } from "../ir/memory.js";
import type { IrFunction } from "../ir/module.js";
import { integerType } from "../ir/types.js";
import type { PassContext } from "../opt/pass.js";
import { lowMask } from "../support/bits.js";
import type { Target } from "../target/target.js";
import { siteBytes } from "./choose-bases.js";
import { constantBytes } from "./costs.js";

const MAX_DISTANCE = 16;

function storedWord(store: Instruction): number | null {
  const word = store.op === "store" && !isOrdered(store) ? wordOf(store.operands[0]) : null;
  return word === null ? null : word & lowMask(store.accessType.bits);
}

/** Zero is nearly always in a register already. */
function valueBytes(target: Target, word: number): number {
  return word === 0 ? 0 : constantBytes(target, word);
}

/** If it pays, makes `later` do the work of both. */
function join(earlier: Instruction, later: Instruction, target: Target): boolean {
  const { bits, sizeBytes } = later.accessType;
  const first = splitAddress(earlier.operands[1]);
  const second = splitAddress(later.operands[1]);
  const distanceBytes = second.offsetBytes - first.offsetBytes;
  if (earlier.accessType.bits !== bits || first.base !== second.base || Math.abs(distanceBytes) !== sizeBytes) {
    return false;
  }
  const [low, high] = distanceBytes > 0 ? [earlier, later] : [later, earlier];
  const lowWord = storedWord(low);
  const highWord = storedWord(high);
  if (lowWord === null || highWord === null) return false;
  const offsetBytes = Math.min(first.offsetBytes, second.offsetBytes);
  const isAligned = low.alignBytes >= 2 * sizeBytes;
  if (!isAligned && !(target.allowsUnaligned && first.base !== null && offsetBytes % (2 * sizeBytes) === 0))
    return false;
  const word = lowWord | (highWord << bits);
  const apartBytes = valueBytes(target, lowWord) + (highWord === lowWord ? 0 : valueBytes(target, highWord));
  if (valueBytes(target, word) > apartBytes + Math.min(4, siteBytes(target, high, offsetBytes + sizeBytes)))
    return false;
  later.alignBytes = low.alignBytes;
  later.accessType = integerType(2 * bits);
  later.setOperands([wordConstant(word), low.operands[1]]);
  earlier.erase();
  return true;
}

/** Looks back for a partner that can be delayed until `store`. */
function joinWithEarlier(store: Instruction, target: Target): boolean {
  if (store.accessType.bits >= 32 || storedWord(store) === null) return false;
  const passed: Instruction[] = [];
  for (let at = store.previous, count = 0; at !== null && count < MAX_DISTANCE; at = at.previous, count++) {
    const access = at;
    if (!hasSideEffects(access) && !mayReadMemory(access)) continue;
    if ((access.op !== "load" && access.op !== "store") || isOrdered(access)) return false;
    const isFree = storedWord(access) !== null && !passed.some((other) => mayAlias(access, other));
    if (isFree && join(access, store, target)) return true;
    passed.push(access);
  }
  return false;
}

export function mergeStores(subject: IrFunction, { target }: PassContext): boolean {
  let changed = false;
  for (const block of subject.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      while (at.op === "store" && joinWithEarlier(at, target)) changed = true;
    }
  }
  return changed;
}
