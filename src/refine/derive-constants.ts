/**
 * Makes a costly constant from a neighbour that was just in a register, with one 16-bit add. Needs legal IR, in its
 * final order.
 *
 *     store 0xa5c30010, %p                 %a = freeze 0xa5c30010
 *     store 0xa5c30014, %q        =>       store %a, %p
 *                                          store (add %a, 4), %q
 */
import { Builder } from "../ir/builder.js";
import { wordConstant } from "../ir/constants.js";
import { isInlineAssembly } from "../ir/effects.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { i32 } from "../ir/types.js";
import type { PassContext } from "../opt/pass.js";
import { Feature, has, type Target } from "../target/target.js";
import { addBytes, compareBytes, constantBytes, operationBytes } from "./costs.js";

/** An operand that is a constant in a register. */
interface Use {
  readonly user: Instruction;
  readonly position: number;
  readonly word: number;
}

/** How many recent constants may stay in registers for the sake of later ones. */
const MAX_HELD = 2;

function isCostlyRegister(target: Target, user: Instruction, position: number, word: number): boolean {
  const bytes = constantBytes(target, word);
  if (bytes <= 2) return false;
  if (user.op === "store") return position === 0;
  if (user.op === "call") return position > 0 && !isInlineAssembly(user);
  if (user.op === "icmp") return compareBytes(target, word) === bytes + 2 && !has(target, Feature.thumb2);
  return (user.op === "or" || user.op === "xor") && operationBytes(target, user.op, word) === bytes + 2;
}

function registerOf({ user, position }: Use): Value {
  const operand = user.operands[position];
  if (operand.kind === "integer") user.setOperand(position, Builder.before(user).emit("freeze", i32, [operand]));
  return user.operands[position];
}

function derive(use: Use, held: Use[], target: Target, counts: ReadonlyMap<number, number>): void {
  const { user, position, word } = use;
  // Equal constants share a register or a literal, which beats deriving each.
  const ownBytes = counts.get(word) === 1 ? constantBytes(target, word) : 0;
  const index = held.findLastIndex((near) => addBytes(target, word - near.word, near.user === user) < ownBytes);
  if (index >= 0) {
    const [near] = held.splice(index, 1);
    user.setOperand(position, Builder.before(user).binary("add", registerOf(near), wordConstant(word - near.word)));
  }
  if (held.push(use) > MAX_HELD) held.shift();
}

/** Null marks a call or the end of a block, which no constant is held across. */
function findUses(subject: IrFunction, target: Target): (Use | null)[] {
  const uses: (Use | null)[] = [];
  for (const block of subject.blocks) {
    for (let user = block.first; user !== null; user = user.next) {
      for (let position = 0; position < user.operands.length; position++) {
        const operand = user.operands[position];
        if (operand.kind !== "integer" || !isCostlyRegister(target, user, position, operand.word)) continue;
        uses.push({ user, position, word: operand.word });
      }
      if ((user.op === "call" || user.next === null) && uses.at(-1)) uses.push(null);
    }
  }
  return uses;
}

export function deriveConstants(subject: IrFunction, { target }: PassContext): boolean {
  const uses = findUses(subject, target);
  const counts = new Map<number, number>();
  for (const use of uses) if (use !== null) counts.set(use.word, (counts.get(use.word) ?? 0) + 1);
  const held: Use[] = [];
  for (const use of uses) {
    if (use === null) held.length = 0;
    else derive(use, held, target, counts);
  }
  return counts.size > 1;
}
