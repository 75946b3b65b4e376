/** Rules for i1 values and for what uses them. */
import { falseConstant, trueConstant, wordConstant } from "../../ir/constants.js";
import type { Instruction, IntegerPredicate, Value } from "../../ir/instruction.js";
import { asNode, inputOf, wordOf } from "../../ir/match.js";
import { invertedPredicate, isEquality } from "../../ir/predicates.js";
import { i1, i32 } from "../../ir/types.js";
import { hasOneUse, matchSole, type Rewriter } from "./rewriter.js";

/** The c of `xor c, true`. */
function inverted(condition: Value): Value | null {
  return asNode(condition, "xor")?.operands[1] === trueConstant ? inputOf(condition) : null;
}

function isCompare(value: Value): value is Instruction {
  return value.kind === "instruction" && (value.op === "icmp" || value.op === "cmpwide" || value.op === "fcmp");
}

export function simplifyBooleanLogic({ op, operands: [left, right] }: Instruction, rewriter: Rewriter): Value | null {
  if (op !== "xor" || right !== trueConstant) return null;
  if (!isCompare(left)) return inverted(left);
  if (left.op !== "icmp" && !hasOneUse(left)) return null;
  return rewriter.emit(left.op, i1, [...left.operands], invertedPredicate(left));
}

export function simplifyBranch(branch: Instruction, rewriter: Rewriter): Value | null {
  const original = branch.operands.length > 0 ? inverted(branch.operands[0]) : null;
  if (original === null) return null;
  branch.block.setTargets(branch.targets.toReversed());
  return rewriter.setOperand(branch, 0, original);
}

/** `x == y ? x : y` and its relatives are just the side for "different". */
function selectOfEquals(condition: Value, whenTrue: Value, whenFalse: Value): Value | null {
  const compare = asNode(condition, "icmp");
  if (compare === null || !isEquality(compare.predicate)) return null;
  const [left, right] = compare.operands;
  if ((left !== whenTrue || right !== whenFalse) && (left !== whenFalse || right !== whenTrue)) return null;
  return compare.predicate === "eq" ? whenFalse : whenTrue;
}

export function simplifySelect(select: Instruction, rewriter: Rewriter): Value | null {
  const [condition, whenTrue, whenFalse] = select.operands;
  const original = inverted(condition);
  if (original !== null) return rewriter.select(original, whenFalse, whenTrue);
  if (whenTrue.kind === "undef" || whenFalse.kind === "undef") return whenTrue.kind === "undef" ? whenFalse : whenTrue;
  for (const position of [1, 2]) {
    const inner = asNode(select.operands[position], "select");
    if (inner?.operands[0] === condition) return rewriter.setOperand(select, position, inner.operands[position]);
  }
  if (select.type === i1) {
    if (whenFalse === falseConstant) return rewriter.binary("and", condition, whenTrue);
    if (whenTrue === trueConstant) return rewriter.binary("or", condition, whenFalse);
    if (whenTrue === falseConstant) return rewriter.binary("and", rewriter.not(condition), whenFalse);
    return whenFalse === trueConstant ? rewriter.binary("or", rewriter.not(condition), whenTrue) : null;
  }
  const first = wordOf(whenTrue);
  const second = wordOf(whenFalse);
  if (second === 0 && (first === 1 || first === -1))
    return rewriter.emit(first > 0 ? "zext" : "sext", i32, [condition]);
  if (first === 0 && (second === 1 || second === -1) && isCompare(condition)) {
    return rewriter.emit(second > 0 ? "zext" : "sext", i32, [rewriter.not(condition)]);
  }
  return selectOfEquals(condition, whenTrue, whenFalse);
}

/** A test of the sign or of a lone bit is that bit, moved. */
export function simplifyExtension({ op, operands: [condition] }: Instruction, rewriter: Rewriter): Value | null {
  const compare = asNode(condition, "icmp");
  if (compare === null || compare.operands[1] !== wordConstant(0)) return null;
  const [value] = compare.operands;
  const predicate = compare.predicate as IntegerPredicate;
  if (predicate === "slt") return rewriter.binary(op === "zext" ? "lshr" : "ashr", value, 31);
  const possible = ~rewriter.known.zeros(value);
  if (!isEquality(predicate) || (possible & (possible - 1)) !== 0) return null;
  const above = Math.clz32(possible);
  if (op === "zext") {
    const bit = rewriter.binary("lshr", value, 31 - above);
    return predicate === "ne" ? bit : possible === 1 ? rewriter.binary("xor", bit, 1) : null;
  }
  if (predicate === "eq") return possible === 1 ? rewriter.binary("add", value, -1) : null;
  if (possible === 1 && !matchSole(value, "and")) return rewriter.binary("sub", 0, value);
  return rewriter.binary("ashr", rewriter.binary("shl", value, above), 31);
}
