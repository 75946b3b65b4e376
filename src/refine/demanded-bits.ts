/**
 * Finds the bits of each word that anything observes, over the whole function, and drops or cheapens whatever only
 * affects the others. Needs legal IR. It uses no known bits: two masks could each be dropped for the other's sake.
 *
 *     %s = add %x, 65535                   %s = add %x, -1
 *     %m = and %s, 65535          =>       store i16 %s, %p
 *     store i16 %m, %p
 */
import { undefinedConstant, wordConstant } from "../ir/constants.js";
import { hasSideEffects } from "../ir/effects.js";
import { Flag, type Instruction, PROMISE_FLAGS, type Value } from "../ir/instruction.js";
import { constantOperand, inputOf, wordOf } from "../ir/match.js";
import type { IrFunction } from "../ir/module.js";
import { i32 } from "../ir/types.js";
import type { PassContext } from "../opt/pass.js";
import { highMask, lowMask, rotateRight, swapBytes, trailingZeros } from "../support/bits.js";
import { int32s } from "../support/slab.js";
import type { Target } from "../target/target.js";
import { constantBytes, operationBytes } from "./costs.js";

/** The bits at or below the highest demanded one, which are all that a carry can come from. */
function andBelow(demanded: number): number {
  return lowMask(32 - Math.clz32(demanded));
}

function demandOfShift({ op, operands }: Instruction, demanded: number): number {
  const amount = wordOf(operands[1]);
  if (amount === null || amount >>> 0 >= 32) {
    return op === "shl" ? andBelow(demanded) : op === "rotr" ? -1 : ~lowMask(trailingZeros(demanded));
  }
  if (op === "shl") return (demanded >>> amount) | 0;
  if (op === "rotr") return rotateRight(demanded, 32 - amount);
  return (demanded << amount) | (op === "ashr" && demanded & highMask(amount) ? 1 << 31 : 0);
}

/** Which bits of an operand matter, given those that matter of the result. */
function demandOf(user: Instruction, position: number, demanded: number): number {
  switch (user.op) {
    case "and":
      return position === 0 ? demanded & (wordOf(user.operands[1]) ?? -1) : demanded;
    case "or":
      return position === 0 ? demanded & ~(wordOf(user.operands[1]) ?? 0) : demanded;
    case "xor":
    case "phi":
      return demanded;
    case "select":
      return position === 0 ? -1 : demanded;
    case "add":
    case "sub":
    case "mul":
      return andBelow(demanded);
    case "shl":
    case "lshr":
    case "ashr":
    case "rotr":
      return position === 0 ? demandOfShift(user, demanded) : user.op === "rotr" ? 31 : -1;
    case "bswap":
      return swapBytes(demanded);
    case "store":
      return position === 0 ? lowMask(user.accessType.bits) : -1;
    default:
      return -1;
  }
}

/** By id. Any value but an i32 is demanded whole or not at all. */
function findDemands(subject: IrFunction): Int32Array {
  const demands = int32s(subject.valueCount);
  const pending: Instruction[] = [];
  for (const block of subject.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if (!hasSideEffects(at)) continue;
      demands[at.id] = -1;
      pending.push(at);
    }
  }
  for (let user = pending.pop(); user !== undefined; user = pending.pop()) {
    const { operands } = user;
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      if (operand.kind !== "instruction" || demands[operand.id] === -1) continue;
      const demanded = operand.type === i32 ? demandOf(user, position, demands[user.id]) : -1;
      if ((demanded & ~demands[operand.id]) === 0) continue;
      demands[operand.id] |= demanded;
      pending.push(operand);
    }
  }
  return demands;
}

/** The best word that agrees with `word` on the bits that matter; a tie keeps it. */
export function cheapestWord(word: number, matters: number, bytesOf: (word: number) => number): number {
  const unused = Math.clz32(matters);
  const cleared = word & matters;
  let best = word;
  let bestBytes = bytesOf(word);
  for (const candidate of [cleared, word | ~matters, (word << unused) >> unused, 0xff, 0xffff, andBelow(cleared)]) {
    if (((candidate ^ word) & matters) !== 0) continue;
    const bytes = bytesOf(candidate);
    if (bytes >= bestBytes) continue;
    best = candidate;
    bestBytes = bytes;
  }
  return best;
}

/** The operand that the instruction equals on the demanded bits, or null. */
function bypass(instruction: Instruction, demanded: number): Value | null {
  const { op, operands } = instruction;
  const word = operands.length === 2 ? wordOf(operands[1]) : null;
  if (word === null) return null;
  if (op === "and") return (demanded & ~word) === 0 ? operands[0] : null;
  if (op === "or" || op === "xor") return (demanded & word) === 0 ? operands[0] : null;
  if (op === "add") return (andBelow(demanded) & word) === 0 ? operands[0] : null;
  const extends_ = (op === "ashr" || op === "lshr") && word >>> 0 < 32 && constantOperand(operands[0], "shl") === word;
  return extends_ && (demanded & highMask(word)) === 0 ? inputOf(operands[0]) : null;
}

function cheapenConstants(instruction: Instruction, demanded: number, target: Target): void {
  const { op, operands } = instruction;
  const isImmediate = op === "and" || op === "or" || op === "xor" || op === "add";
  for (let position = 0; position < operands.length; position++) {
    const operand = operands[position];
    if (operand.kind !== "integer" || operand.type !== i32) continue;
    const matters = demandOf(instruction, position, demanded);
    if (matters === -1) continue;
    const best = cheapestWord(operand.word, matters, (word) =>
      isImmediate && position === 1 ? operationBytes(target, op, word) : constantBytes(target, word),
    );
    if (best !== operand.word) instruction.setOperand(position, wordConstant(best));
  }
}

function weaken(instruction: Instruction, demanded: number, target: Target): void {
  const { op } = instruction;
  instruction.flags &= ~PROMISE_FLAGS;
  const equal = demanded === 0 ? undefinedConstant(i32) : bypass(instruction, demanded);
  if (equal !== null) {
    instruction.replaceWith(equal);
    return;
  }
  if (op === "load" && (demanded & ~lowMask(instruction.accessType.bits)) === 0) instruction.flags &= ~Flag.signed;
  cheapenConstants(instruction, demanded, target);
}

export function dropUndemandedBits(subject: IrFunction, { target }: PassContext): boolean {
  const demands = findDemands(subject);
  for (const block of subject.blocks) {
    for (let at = block.first; at !== null; ) {
      const { next } = at;
      const demanded = demands[at.id];
      if (at.op === "store") cheapenConstants(at, demanded, target);
      else if (demanded !== -1 && at.type === i32) weaken(at, demanded, target);
      else if (demanded === 0) at.replaceWith(undefinedConstant(at.type));
      else if (demandOf(at, 0, -1) !== -1) at.flags &= ~PROMISE_FLAGS;
      at = next;
    }
  }
  return true;
}
