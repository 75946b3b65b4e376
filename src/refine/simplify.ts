/**
 * Simplifies words with the help of known bits, and leaves them in a canonical form. Needs legal IR. Most of its
 * gain is the extensions, masks and empty halves that legalisation leaves.
 *
 *     %b = load i8 %p                      %b = load i8 %p
 *     %m = and %b, 255            =>       %c = icmp eq %b, 7
 *     %c = icmp eq %m, 7
 */
import { integerConstant } from "../ir/constants.js";
import { isCommutative } from "../ir/effects.js";
import { type Instruction, isLocal, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { i1, i32 } from "../ir/types.js";
import { foldInstruction } from "../opt/fold.js";
import type { PassContext } from "../opt/pass.js";
import { exposeOffset, simplifyAdd, simplifyDivision, simplifyMul, simplifySub } from "./words/arithmetic.js";
import { simplifyCompare } from "./words/compares.js";
import { simplifyBooleanLogic, simplifyBranch, simplifyExtension, simplifySelect } from "./words/conditions.js";
import { simplifyAnd, simplifyOr, simplifyShift, simplifyXor } from "./words/logic.js";
import { Rewriter } from "./words/rewriter.js";
import { operateInSelect, selectByArithmetic } from "./words/selects.js";
import { simplifyOverflowTest, simplifyWideCompare, simplifyWideProduct, simplifyWideSum } from "./words/wide.js";

function knownConstant(instruction: Instruction, { known }: Rewriter): Value | null {
  const { op, type } = instruction;
  if ((type !== i32 && type !== i1) || op === "call" || op === "load") return null;
  if (op !== "phi") known.update(instruction);
  const ones = known.ones(instruction);
  return (known.zeros(instruction) | ones) === -1 ? integerConstant(type, ones) : null;
}

/** Integers go last, then addresses. */
function orderOperands(instruction: Instruction): void {
  const { operands } = instruction;
  if (operands.length !== 2 || isLocal(operands[0]) || operands[1].kind === "integer") return;
  if (isCommutative(instruction) && (isLocal(operands[1]) || operands[0].kind === "integer")) {
    instruction.setOperands([operands[1], operands[0]]);
  }
}

function applyRule(instruction: Instruction, rewriter: Rewriter): Value | null {
  const isBoolean = instruction.type === i1;
  // biome-ignore format: a table
  switch (instruction.op) {
    case "add": return simplifyAdd(instruction, rewriter) ?? exposeOffset(instruction, rewriter);
    case "sub": return simplifySub(instruction, rewriter);
    case "mul": return simplifyMul(instruction, rewriter);
    case "udiv": case "sdiv": return simplifyDivision(instruction, rewriter);
    case "and": return isBoolean ? null : simplifyAnd(instruction, rewriter);
    case "or": return isBoolean ? null : simplifyOr(instruction, rewriter);
    case "xor": return (isBoolean ? simplifyBooleanLogic : simplifyXor)(instruction, rewriter);
    case "shl": case "lshr": case "ashr": return simplifyShift(instruction, rewriter);
    case "icmp": return simplifyCompare(instruction, rewriter);
    case "select": return simplifySelect(instruction, rewriter);
    case "zext": case "sext": return simplifyExtension(instruction, rewriter);
    case "br": return simplifyBranch(instruction, rewriter);
    case "addwide": case "subwide": return simplifyWideSum(instruction, rewriter);
    case "umulwide": case "smulwide": return simplifyWideProduct(instruction, rewriter);
    case "cmpwide": return simplifyWideCompare(instruction, rewriter);
    case "addoverflows": case "suboverflows": return simplifyOverflowTest(instruction, rewriter);
    default: return null;
  }
}

function simplifyInstruction(instruction: Instruction, rewriter: Rewriter): Value | null {
  orderOperands(instruction);
  const simpler =
    foldInstruction(instruction) ?? knownConstant(instruction, rewriter) ?? applyRule(instruction, rewriter);
  if (simpler !== null || instruction.type !== i32) return simpler;
  const { op } = instruction;
  if (op === "select") return selectByArithmetic(instruction, rewriter);
  return op === "add" || op === "sub" || op === "or" || op === "xor" ? operateInSelect(instruction, rewriter) : null;
}

export function simplifyWords(subject: IrFunction, { target }: PassContext): boolean {
  return new Rewriter(subject, target, simplifyInstruction).run();
}
