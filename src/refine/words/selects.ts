/**
 * Replaces a select by arithmetic where the carry or a bit gives its condition as a number for less than a branch
 * costs, and moves an operation into a select that has its identity on one side. Needs legal IR.
 *
 *     select (icmp ne %x, 0), 16, 0        =>       shl (zext (icmp ne %x, 0)), 4
 *     add %sum, (select %c, %n, 0)         =>       select %c, (add %sum, %n), %sum
 */
import type { Instruction, Value } from "../../ir/instruction.js";
import { asNode, constantOperand, wordOf } from "../../ir/match.js";
import { isEquality, isSigned } from "../../ir/predicates.js";
import { i32 } from "../../ir/types.js";
import { isPowerOfTwo, trailingZeros } from "../../support/bits.js";
import { addBytes, constantBytes, operationBytes } from "../costs.js";
import { hasOneUse, matchSole, type Rewriter } from "./rewriter.js";

/** What 0 or 1, and 0 or -1, cost beyond the test that a branch would need too. */
interface Surcharge {
  readonly bitBytes: number;
  readonly maskBytes: number;
}

function surchargeOf(condition: Value, inverts: boolean, { known }: Rewriter): Surcharge | null {
  const compare = asNode(condition, "icmp");
  if (compare === null) return null;
  const { predicate, operands } = compare;
  const word = wordOf(operands[1]);
  if (isSigned(predicate)) {
    const isNegative = inverts ? predicate === "sgt" && word === -1 : predicate === "slt" && word === 0;
    return isNegative ? { bitBytes: 0, maskBytes: 0 } : null;
  }
  if (!isEquality(predicate)) {
    const isBorrow = (predicate === "ult" || predicate === "ule") !== inverts;
    const isStrict = (predicate === "ult" || predicate === "ugt") !== inverts;
    return { bitBytes: 4, maskBytes: (word === null ? isStrict : isBorrow) ? 2 : 4 };
  }
  const isSet = (predicate === "ne") !== inverts;
  if (word === 0 && isPowerOfTwo(~known.zeros(operands[0])) && isSet) {
    return constantOperand(operands[0], "and") === null
      ? { bitBytes: -2, maskBytes: 0 }
      : { bitBytes: 2, maskBytes: 2 };
  }
  return word === 0 ? { bitBytes: 2, maskBytes: 2 } : { bitBytes: 4, maskBytes: 4 };
}

/** A select that is tested again is better off as a branch, which can be threaded. */
function isOnlyComputedWith({ users }: Instruction): boolean {
  return !users.some(({ op }) => op === "icmp" || op === "switch");
}

/** `(extension(condition) op word) + base`. */
interface Formula {
  readonly bytes: number;
  readonly inverts: boolean;
  readonly extension: "zext" | "sext";
  readonly op: "shl" | "and";
  readonly word: number;
  readonly base: number;
}

function formulasFor(condition: Value, inverts: boolean, base: number, other: number, rewriter: Rewriter): Formula[] {
  const surcharge = surchargeOf(condition, inverts, rewriter);
  if (surcharge === null) return [];
  const { target } = rewriter;
  const step = (other - base) | 0;
  const formula = (bytes: number, extension: Formula["extension"], op: Formula["op"], word: number): Formula => ({
    bytes: bytes + addBytes(target, base),
    inverts,
    extension,
    op,
    word,
    base,
  });
  const amount = trailingZeros(step);
  const shiftBytes = amount === 0 ? 0 : 2;
  const formulas = [formula(surcharge.maskBytes + operationBytes(target, "and", step), "sext", "and", step)];
  if (isPowerOfTwo(-step | 0)) formulas.unshift(formula(surcharge.maskBytes + shiftBytes, "sext", "shl", amount));
  if (isPowerOfTwo(step)) formulas.unshift(formula(surcharge.bitBytes + shiftBytes, "zext", "shl", amount));
  return formulas;
}

export function selectByArithmetic(select: Instruction, rewriter: Rewriter): Value | null {
  const [condition, whenTrue, whenFalse] = select.operands;
  if (whenTrue.kind !== "integer" || whenFalse.kind !== "integer") return null;
  if (!hasOneUse(condition) || !isOnlyComputedWith(select)) return null;
  const { target } = rewriter;
  const [best] = [
    ...formulasFor(condition, false, whenFalse.word, whenTrue.word, rewriter),
    ...formulasFor(condition, true, whenTrue.word, whenFalse.word, rewriter),
  ].sort((first, second) => first.bytes - second.bytes);
  const branchBytes = 2 + constantBytes(target, whenTrue.word) + constantBytes(target, whenFalse.word);
  if (best === undefined || best.bytes >= branchBytes) return null;
  const number = rewriter.emit(best.extension, i32, [best.inverts ? rewriter.not(condition) : condition]);
  return rewriter.binary("add", rewriter.binary(best.op, number, best.word), best.base);
}

export function operateInSelect({ op, operands }: Instruction, rewriter: Rewriter): Value | null {
  for (let position = 1; position >= (op === "sub" ? 1 : 0); position--) {
    const select = matchSole(operands[position], "select");
    const other = operands[1 - position];
    if (select === null || other.kind === "integer") continue;
    const [condition, whenTrue, whenFalse] = select.operands;
    if (wordOf(whenFalse) === 0) return rewriter.select(condition, rewriter.binary(op, other, whenTrue), other);
    if (wordOf(whenTrue) === 0) return rewriter.select(condition, other, rewriter.binary(op, other, whenFalse));
  }
  return null;
}
