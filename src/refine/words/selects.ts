/**
 * Replaces a select by arithmetic where the carry or a bit gives its condition as a number for less than a branch
 * costs, and moves an operation into a select that has its identity on one side. Needs legal IR.
 *
 *     select (icmp ne %x, 0), 16, 0        =>       shl (zext (icmp ne %x, 0)), 4
 *     add %sum, (select %c, %n, 0)         =>       select %c, (add %sum, %n), %sum
 */
import type { Instruction, Value } from "../../ir/instruction.js";
import { isEquality, isSigned } from "../../ir/predicates.js";
import { i32 } from "../../ir/types.js";
import { isPowerOfTwo, trailingZeros } from "../../support/bits.js";
import { addBytes, constantBytes, operationBytes } from "../costs.js";
import { T } from "../tune.js";
import { constantOf, match, matchSole, type Rewriter, wordOf } from "./rewriter.js";

/** What 0 or 1, and 0 or -1, cost beyond the test that a branch would need too. */
interface Surcharge {
  readonly bitBytes: number;
  readonly maskBytes: number;
}

function surchargeOf(condition: Value, inverts: boolean, { known }: Rewriter): Surcharge | null {
  const compare = match(condition, "icmp");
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
    return constantOf(operands[0], "and") === null ? { bitBytes: -2, maskBytes: 0 } : { bitBytes: 2, maskBytes: 2 };
  }
  return word === 0 ? { bitBytes: 2, maskBytes: 2 } : { bitBytes: 4, maskBytes: 4 };
}

/** A select that is tested again or passed to a phi is better off as a branch, which can be threaded. */
function isOnlyComputedWith({ users }: Instruction): boolean {
  return !users.some(({ op }) => op === "icmp" || op === "switch" || (op === "phi" && T("selPhi", 0) === 0));
}

export function selectByArithmetic(select: Instruction, rewriter: Rewriter): Value | null {
  const [condition, whenTrue, whenFalse] = select.operands;
  if (select.type !== i32 || whenTrue.kind !== "integer" || whenFalse.kind !== "integer") return null;
  if (condition.kind !== "instruction" || condition.users.length > 1 || !isOnlyComputedWith(select)) return null;
  const { target } = rewriter;
  let bestBytes = 2 + constantBytes(target, whenTrue.word) + constantBytes(target, whenFalse.word) + T("selBias", 0);
  let build: (() => Value) | null = null;
  for (const inverts of [false, true]) {
    const surcharge = surchargeOf(condition, inverts, rewriter);
    if (surcharge === null) continue;
    const base = inverts ? whenTrue.word : whenFalse.word;
    const step = ((inverts ? whenFalse.word : whenTrue.word) - base) | 0;
    const offer = (bytes: number, extension: "zext" | "sext", op: "shl" | "and", word: number): void => {
      if (bytes + addBytes(target, base) >= bestBytes) return;
      bestBytes = bytes + addBytes(target, base);
      build = () => {
        const number = rewriter.emit(extension, i32, [inverts ? rewriter.not(condition) : condition]);
        return rewriter.binary("add", rewriter.binary(op, number, word), base);
      };
    };
    if (isPowerOfTwo(step)) offer(surcharge.bitBytes + (step === 1 ? 0 : 2), "zext", "shl", trailingZeros(step));
    if (isPowerOfTwo(-step | 0)) offer(surcharge.maskBytes + (step === -1 ? 0 : 2), "sext", "shl", trailingZeros(step));
    offer(surcharge.maskBytes + operationBytes(target, "and", step), "sext", "and", step);
  }
  return (build as (() => Value) | null)?.() ?? null;
}

export function operateInSelect({ op, operands }: Instruction, rewriter: Rewriter): Value | null {
  if (!T("opSel", 1)) return null;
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
