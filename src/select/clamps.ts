/** Rules for the selects that need no branch: clamps to a power of two, and to zero. */
import type { Instruction, Value } from "../ir/instruction.js";
import { asNode, wordOf } from "../ir/match.js";
import { ShiftKind, shiftOperand } from "../isa/instruction.js";
import { isLowMask } from "../support/bits.js";
import { matched, type Rule } from "./rule.js";

interface Bound {
  readonly input: Value;
  readonly limit: number;
  readonly isUpper: boolean;
}

/** The signed minimum or maximum of a value and a constant, in any of the ways that a select can say it. */
function boundOf(value: Value): Bound | null {
  const choice = asNode(value, "select");
  const test = choice && asNode(choice.operands[0], "icmp");
  if (!choice || !test || test.predicate?.[0] !== "s") return null;
  const [input, threshold] = test.operands;
  const keepsWhenTrue = choice.operands[1] === input;
  const limit = wordOf(choice.operands[keepsWhenTrue ? 2 : 1]);
  const word = wordOf(threshold);
  if (limit === null || word === null || (!keepsWhenTrue && choice.operands[2] !== input)) return null;
  // The least value on the upper side of the test must be the limit or the one after it.
  const split = test.predicate === "slt" || test.predicate === "sge" ? word : word + 1;
  if (split !== limit && split !== limit + 1) return null;
  return { input, limit, isUpper: (test.predicate[1] === "l") === keepsWhenTrue };
}

interface Saturation {
  readonly name: string;
  readonly bits: number;
  readonly input: Value;
}

function saturationOf(node: Instruction): Saturation | null {
  const outer = boundOf(node);
  const inner = outer && boundOf(outer.input);
  if (!outer || !inner || outer.isUpper === inner.isUpper) return null;
  const [upper, lower] = outer.isUpper ? [outer.limit, inner.limit] : [inner.limit, outer.limit];
  if (upper < 0 || !isLowMask(upper) || (lower !== 0 && lower !== ~upper)) return null;
  const bits = 32 - Math.clz32(upper);
  return lower === 0
    ? { name: "usat", bits, input: inner.input }
    : { name: "ssat", bits: bits + 1, input: inner.input };
}

/** The selects that these rules will cover if `node` is left as it is: itself, and any that it looks through. */
export function selectsCoveredWith(node: Instruction, isThumb2: boolean): Value[] {
  const bound = boundOf(node);
  if (bound !== null && isThumb2 && saturationOf(node) !== null) {
    const inner = asNode(bound.input, "select");
    const isPrivate = inner?.users.every(
      (user) => user === node || (user === node.operands[0] && user.users.length === 1),
    );
    if (isPrivate) return [node, bound.input];
  }
  return bound?.limit === 0 ? [node] : [];
}

const saturate: Rule = {
  name: "saturate",
  roots: ["select"],
  propose(node, draft, result) {
    const saturation = saturationOf(node);
    if (saturation === null || selectsCoveredWith(node, draft.dag.isThumb2).length < 2) return false;
    draft.bytes -= 4;
    return matched(draft.emit(saturation.name, result, draft.use(saturation.input), saturation.bits, 0));
  },
};

/** max(x, 0)  =>  x & ~(x >> 31) */
const clampToZero: Rule = {
  name: "clamp-to-zero",
  roots: ["select"],
  propose(node, draft, result) {
    const bound = boundOf(node);
    if (bound?.limit !== 0) return false;
    const name = bound.isUpper ? "and.r" : "bic.r";
    const input = draft.use(bound.input);
    if (draft.dag.isThumb2) return matched(draft.emit(name, result, input, input, shiftOperand(ShiftKind.asr, 31)));
    return matched(draft.emit(name, result, input, draft.compute("asr.i", input, 31), 0));
  },
};

export const clampRules: readonly Rule[] = [saturate, clampToZero];
