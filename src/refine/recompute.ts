/**
 * Repeats a cheap computation at each use instead of keeping its result. Needs legal IR. An argument costs a move
 * anyway, and an offset is free in an address; the kept result would cost a register that survives calls.
 *
 *     %a = add %p, 4                       call @f(add %p, 4)
 *     call @f(%a)                 =>       call @g(add %p, 4)
 *     call @g(%a)
 */
import { Builder } from "../ir/builder.js";
import { type Instruction, isLocal, type Local } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import type { Target } from "../target/target.js";
import type { RefineContext } from "./choices.js";
import { siteBytes } from "./choose-bases.js";
import { addBytes, isAddressOf } from "./costs.js";
import { isInFrame, Liveness } from "./liveness.js";

/** What a register that is held over a distance costs, on average. */
const REGISTER_BYTES = 2;

function repeatAt(user: Instruction, original: Instruction): void {
  const copy = Builder.before(user).emit(original.op, original.type, [...original.operands]);
  user.setOperand(user.operands.indexOf(original), copy.copyProperties(original));
}

/** Lets each access decide for itself whether to go through the sum or through its base. */
function separateAccesses(
  sum: Instruction,
  base: Local,
  offsetBytes: number,
  target: Target,
  liveness: Liveness,
): void {
  const accesses = sum.users.filter((user) => isAddressOf(user, sum));
  const isKept = accesses.length < sum.users.length;
  for (const access of accesses.reverse()) {
    const isNarrow = siteBytes(target, access, offsetBytes) === siteBytes(target, access, 0);
    const hasBase = access.block === sum.block || liveness.isLiveIn(base, access.block);
    if (isKept ? isNarrow && hasBase : !isNarrow && sum.users.length > 1) repeatAt(access, sum);
  }
}

function paysToRepeat(instruction: Instruction, bytes: number, source: Local, liveness: Liveness): boolean {
  const { users, block } = instruction;
  let extraBytes = -bytes;
  let isSourceLive = true;
  for (const user of users) {
    if (user.op === "phi" || user.op === "freeze") return false;
    extraBytes += user.op === "call" || user.op === "ret" ? bytes - 2 : bytes;
    isSourceLive &&= user.block === block ? liveness.isLiveOut(source, block) : liveness.isLiveIn(source, user.block);
  }
  if (users.every((user) => user.block === block && user.op !== "call")) return false;
  return extraBytes <= (isSourceLive ? REGISTER_BYTES : -REGISTER_BYTES);
}

export function recomputeCheapValues(subject: IrFunction, { target }: RefineContext): boolean {
  const candidates: Instruction[] = [];
  for (const block of subject.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      const { op, operands } = at;
      if (at.users.length < 2 || operands.length !== 2 || operands[1].kind !== "integer") continue;
      const isExtension = op === "and" && (operands[1].word === 0xff || operands[1].word === 0xffff);
      if (op === "add" || op === "shl" || op === "lshr" || op === "ashr" || isExtension) candidates.push(at);
    }
  }
  if (candidates.length === 0) return false;
  const liveness = new Liveness(subject);
  for (const instruction of candidates) {
    const [source, constant] = instruction.operands;
    if (!isLocal(source) || isInFrame(source) || constant.kind !== "integer") continue;
    const isSum = instruction.op === "add";
    if (isSum) separateAccesses(instruction, source, constant.word, target, liveness);
    if (instruction.users.length < 2 || instruction.users.some((user) => isAddressOf(user, instruction))) continue;
    if (!paysToRepeat(instruction, isSum ? addBytes(target, constant.word, true) : 2, source, liveness)) continue;
    for (const user of instruction.users.toReversed()) repeatAt(user, instruction);
  }
  return true;
}
