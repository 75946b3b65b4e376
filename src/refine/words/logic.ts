/** Rules for masks and shifts. Most drop what legalisation added to keep a narrow value extended. */
import { wordConstant } from "../../ir/constants.js";
import { Flag, type Instruction, type Value } from "../../ir/instruction.js";
import { asNode, constantOperand, inputOf } from "../../ir/match.js";
import { i32 } from "../../ir/types.js";
import { highMask, lowMask } from "../../support/bits.js";
import { addBytes, operationBytes } from "../costs.js";
import { extendInLoad, narrowLoad } from "./loads.js";
import { hasOneUse, matchSole, type Rewriter } from "./rewriter.js";

/** Whether `value & other` is `value`. */
function survives(value: Value, other: Value, { known }: Rewriter): boolean {
  return (known.zeros(value) | known.ones(other)) === -1;
}

/** `(x op a) op b`, for an operation that is associative. */
function joinConstants({ op, operands: [left, right] }: Instruction, rewriter: Rewriter): Value | null {
  const inner = constantOperand(left, op);
  if (inner === null || right.kind !== "integer" || !hasOneUse(left)) return null;
  return rewriter.binary(op, inputOf(left), rewriter.binary(op, inner, right));
}

export function simplifyAnd(instruction: Instruction, rewriter: Rewriter): Value | null {
  const [left, right] = instruction.operands;
  if (survives(left, right, rewriter)) return left;
  if (survives(right, left, rewriter)) return right;
  if (right.kind !== "integer") return null;
  if (right.word === 1 && matchSole(left, "sext")) return rewriter.emit("zext", i32, [inputOf(left)]);
  if (right.word === 0xff || right.word === 0xffff) {
    const from = hasOneUse(left) ? constantOperand(left, "lshr") : null;
    const load = narrowLoad(from === null ? left : inputOf(left), from ?? 0, right.word === 0xff ? 8 : 16, rewriter);
    if (load !== null) return load;
  }
  const amount = constantOperand(left, "ashr");
  if (amount !== null && right.word === lowMask(32 - amount)) return rewriter.binary("lshr", inputOf(left), amount);
  return joinConstants(instruction, rewriter);
}

/** `x << n | x >> (32 - n)`. */
function findRotation(first: Value, second: Value, rewriter: Rewriter): Value | null {
  const up = constantOperand(first, "shl");
  const down = constantOperand(second, "lshr");
  if (up === null || down === null || up + down !== 32 || inputOf(first) !== inputOf(second)) return null;
  return hasOneUse(first) && hasOneUse(second) ? rewriter.binary("rotr", inputOf(first), down) : null;
}

export function simplifyOr(instruction: Instruction, rewriter: Rewriter): Value | null {
  const [left, right] = instruction.operands;
  if (survives(left, right, rewriter)) return right;
  if (survives(right, left, rewriter)) return left;
  // The promise would not outlive demanded-bits.ts, and selection finds for itself what known bits can prove.
  if (
    right.kind === "integer" &&
    instruction.flags & Flag.disjoint &&
    (right.word & ~rewriter.known.zeros(left)) !== 0
  ) {
    const { target } = rewriter;
    if (addBytes(target, right.word) <= operationBytes(target, "or", right.word))
      return rewriter.binary("add", left, right);
  }
  return (
    joinConstants(instruction, rewriter) ?? findRotation(left, right, rewriter) ?? findRotation(right, left, rewriter)
  );
}

export function simplifyXor(instruction: Instruction, rewriter: Rewriter): Value | null {
  const [left, right] = instruction.operands;
  const inner = asNode(left, "xor");
  if (inner?.operands[1] === right) return inner.operands[0];
  if (inner?.operands[0] === right) return inner.operands[1];
  if (right.kind !== "integer") return null;
  const extension = right.word === 1 ? matchSole(left, "zext") : right.word === -1 ? matchSole(left, "sext") : null;
  if (extension !== null && hasOneUse(extension.operands[0])) {
    return rewriter.emit(extension.op, i32, [rewriter.not(extension.operands[0])]);
  }
  return joinConstants(instruction, rewriter);
}

function shiftRightAfterLeft(shift: Instruction, up: number, down: number, rewriter: Rewriter): Value | null {
  const [inner] = shift.operands;
  const source = inputOf(inner);
  const { known } = rewriter;
  const losesNothing =
    shift.op === "ashr" ? known.signBits(source) > up : (known.zeros(source) & highMask(up)) === highMask(up);
  if (losesNothing && (up === down || hasOneUse(inner))) {
    return up > down ? rewriter.binary("shl", source, up - down) : rewriter.binary(shift.op, source, down - up);
  }
  if (up !== down || !hasOneUse(inner)) return null;
  return shift.op === "lshr" ? rewriter.binary("and", source, lowMask(32 - up)) : extendInLoad(source, up, rewriter);
}

function shiftLeftAfterRight(inner: Value, down: number, up: number, rewriter: Rewriter): Value | null {
  const source = inputOf(inner);
  const isExact = (rewriter.known.zeros(source) & lowMask(down)) === lowMask(down);
  if (!isExact || (up !== down && !hasOneUse(inner))) return null;
  const { op } = inner as Instruction;
  return up >= down ? rewriter.binary("shl", source, up - down) : rewriter.binary(op, source, down - up);
}

export function simplifyShift(shift: Instruction, rewriter: Rewriter): Value | null {
  const { op, operands } = shift;
  const [value, by] = operands;
  if (op === "ashr" && rewriter.known.signBits(value) === 32) return value;
  if (op === "ashr" && rewriter.known.isNonNegative(value)) return rewriter.binary("lshr", value, by);
  if (by.kind !== "integer") return null;
  const amount = by.word;
  if (amount >>> 0 >= 32) return op === "ashr" ? rewriter.binary(op, value, 31) : wordConstant(0);
  if (value.kind !== "instruction") return null;
  if (value.op === "load" && op === "lshr" && !(value.flags & Flag.signed)) {
    return narrowLoad(value, amount, value.accessType.bits - amount, rewriter);
  }
  const inner = value.operands.length === 2 && value.operands[1].kind === "integer" ? value.operands[1].word : -1;
  if (inner >>> 0 >= 32) return null;
  if (value.op === op) return hasOneUse(value) ? rewriter.binary(op, inputOf(value), inner + amount) : null;
  if (value.op === "shl") return shiftRightAfterLeft(shift, inner, amount, rewriter);
  if (op === "lshr" && amount === 31 && value.op === "ashr") return rewriter.binary(op, inputOf(value), 31);
  const isRightShift = value.op === "lshr" || value.op === "ashr";
  return op === "shl" && isRightShift ? shiftLeftAfterRight(value, inner, amount, rewriter) : null;
}
