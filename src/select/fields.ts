/** Rules for bit fields. Any chain of constant shifts and unbroken masks moves one field, and is selected as such. */
import type { Value } from "../ir/instruction.js";
import { asNode, constantOperand, inputOf, wordOf } from "../ir/match.js";
import { isRun, lowMask, trailingZeros } from "../support/bits.js";
import type { Dag } from "./dag.js";
import type { Draft } from "./draft.js";
import { eitherWay, matched, type Rule } from "./rule.js";

/** `width` bits of `source` from bit `from`, placed at bit `to`, with zeros elsewhere. */
export interface Field {
  readonly source: Value;
  readonly from: number;
  readonly width: number;
  readonly to: number;
}

/** The part of a field that lands in bits `low` to `high - 1`, or null if none does. */
function clip({ source, from, width, to }: Field, low: number, high: number): Field | null {
  const start = Math.max(to, low);
  const end = Math.min(to + width, high);
  return start < end ? { source, from: from + start - to, width: end - start, to: start } : null;
}

/** The value as a field of what lies exactly `depth` shifts and masks below it. */
export function fieldOf(dag: Dag, value: Value, depth: number): Field | null {
  if (depth === 0) return { source: value, from: 0, width: 32, to: 0 };
  if (value.kind !== "instruction" || (value.op !== "and" && value.op !== "shl" && value.op !== "lshr")) return null;
  const word = wordOf(value.operands[1]);
  const inner = word === null || value.type.bits !== 32 ? null : fieldOf(dag, value.operands[0], depth - 1);
  if (word === null || inner === null) return null;
  if (value.op !== "and") {
    return word >>> 5 ? null : clip({ ...inner, to: inner.to + (value.op === "shl" ? word : -word) }, 0, 32);
  }
  const low = trailingZeros(word);
  const high = 32 - Math.clz32(word);
  const holes = lowMask(high) & ~lowMask(low) & ~word;
  return holes === 0 || (holes & ~dag.known.nearZeros(value.operands[0])) === 0 ? clip(inner, low, high) : null;
}

export function isClearAbove(dag: Dag, { source, from, width }: Field): boolean {
  return (dag.known.nearZeros(source) | lowMask(from + width)) === -1;
}

export function isClearBelow(dag: Dag, { source, from }: Field): boolean {
  return (~dag.known.nearZeros(source) & lowMask(from)) === 0;
}

/** Emits shifts in turn: left for positive amounts and right for negative ones. */
function emitShifts(draft: Draft, result: number, input: number, amounts: readonly number[]): void {
  const steps = amounts.filter((amount) => amount !== 0);
  if (steps.length === 0) draft.emit("copy", result, input);
  let current = input;
  steps.forEach((amount, index) => {
    const next = index === steps.length - 1 ? result : draft.temporary();
    draft.emit(amount > 0 ? "lsl.i" : "lsr.i", next, current, Math.abs(amount));
    current = next;
  });
}

/** The fewest shifts that isolate the field and put it in place. */
function shiftsFor(dag: Dag, field: Field): number[] {
  const { from, width, to } = field;
  const above = 32 - from - width;
  const clearsAbove = to + width === 32 || isClearAbove(dag, field);
  const clearsBelow = to === 0 || isClearBelow(dag, field);
  if (clearsAbove && clearsBelow) return [to - from];
  if (clearsBelow) return [above, to + width - 32];
  return clearsAbove ? [-from, to] : [above, width - 32, to];
}

function fieldRules(depth: number): Rule[] {
  const roots = depth === 1 ? (["and"] as const) : (["and", "shl", "lshr"] as const);
  /** (x >> 4) & 0xfff  =>  lsls #16; lsrs #20 */
  const byShifts: Rule = {
    name: "field-by-shifts",
    roots,
    propose(node, draft, result) {
      const field = fieldOf(draft.dag, node, depth);
      return field !== null && matched(emitShifts(draft, result, draft.use(field.source), shiftsFor(draft.dag, field)));
    },
  };
  /** x & 0xff  =>  uxtb; other fields by ubfx. */
  const byExtraction: Rule = {
    name: "field-by-extraction",
    roots,
    propose(node, draft, result) {
      const field = fieldOf(draft.dag, node, depth);
      if (field === null) return false;
      const { width, from, to } =
        isClearBelow(draft.dag, field) && field.from === field.to
          ? { width: field.from + field.width, from: 0, to: 0 }
          : field;
      const isExtension = from === 0 && (width === 8 || width === 16);
      if (!isExtension && !draft.dag.isThumb2) return false;
      const low = to === 0 ? result : draft.temporary();
      if (isExtension) draft.emit(width === 8 ? "uxtb" : "uxth", low, draft.use(field.source), 0);
      else draft.emit("ubfx", low, draft.use(field.source), from, width);
      return to === 0 || matched(draft.emit("lsl.i", result, low, to));
    },
  };
  return [byExtraction, byShifts];
}

/** The field that `ashr(shl(x))` sign-extends. */
function signedFieldOf(value: Value): Field | null {
  const right = constantOperand(value, "ashr");
  const left = right === null ? null : constantOperand(inputOf(value), "shl");
  if (right === null || left === null || left <= 0 || left > right || right > 31) return null;
  return { source: inputOf(inputOf(value)), from: right - left, width: 32 - right, to: 0 };
}

const signedField: Rule = {
  name: "signed-field",
  roots: ["ashr"],
  propose(node, draft, result) {
    const field = signedFieldOf(node);
    if (field === null) return false;
    const { from, width } = field;
    const input = draft.use(field.source);
    if (from !== 0 || (width !== 8 && width !== 16)) return matched(draft.emit("sbfx", result, input, from, width));
    return matched(draft.emit(width === 8 ? "sxtb" : "sxth", result, input, 0));
  },
};

/** (int16_t)(bswap(x) >> 16)  =>  revsh */
const reverseSignedHalf: Rule = {
  name: "reverse-signed-half",
  roots: ["ashr"],
  propose(node, draft, result) {
    const field = signedFieldOf(node);
    const isLowHalf = field?.from === 0 && field.width === 16 && constantOperand(field.source, "lshr") === 16;
    const swap = asNode(isLowHalf ? inputOf(field.source) : node.operands[0], "bswap");
    if (swap === null || constantOperand(node, "ashr") !== 16) return false;
    return matched(draft.emit("revsh", result, draft.use(swap.operands[0])));
  },
};

/** -(x & 1)  =>  lsls #31; asrs #31 */
const spreadBit: Rule = {
  name: "spread-bit",
  roots: ["sub"],
  propose({ operands }, draft, result) {
    const field =
      wordOf(operands[0]) === 0 ? (fieldOf(draft.dag, operands[1], 2) ?? fieldOf(draft.dag, operands[1], 1)) : null;
    if (field === null || field.width !== 1 || field.to !== 0) return false;
    const input = draft.use(field.source);
    const top = field.from === 31 ? input : draft.compute("lsl.i", input, 31 - field.from);
    return matched(draft.emit("asr.i", result, top, 31));
  },
};

/** a + (b & 0xff)  =>  uxtab */
const extendAndAdd: Rule = {
  name: "extend-and-add",
  roots: ["add"],
  propose: (node, draft, result) =>
    draft.dag.isThumb2 &&
    eitherWay(node, (total, term) => {
      const signed = signedFieldOf(term);
      const field = signed ?? fieldOf(draft.dag, term, 2) ?? fieldOf(draft.dag, term, 1);
      if (field === null || field.to !== 0 || field.from % 8 !== 0 || (field.width !== 8 && field.width !== 16))
        return false;
      const name = `${signed ? "s" : "u"}xta${field.width === 8 ? "b" : "h"}`;
      return matched(draft.emit(name, result, draft.use(total), draft.use(field.source), field.from));
    }),
};

const clearField: Rule = {
  name: "clear-field",
  roots: ["and"],
  propose({ operands }, draft, result) {
    const cleared = ~(wordOf(operands[1]) ?? -1);
    if (!draft.dag.isThumb2 || !isRun(cleared)) return false;
    const low = trailingZeros(cleared);
    return matched(draft.emit("bfc", result, draft.use(operands[0]), low, 32 - Math.clz32(cleared) - low));
  },
};

/** (x & ~0xf0) | (y & 0xf) << 4  =>  bfi */
function insertFieldRule(depth: number): Rule {
  return {
    name: "insert-field",
    roots: ["or", "add"],
    propose: (node, draft, result) =>
      draft.dag.isThumb2 &&
      eitherWay(node, (outer, inner) => {
        const { dag } = draft;
        const cleared = ~(constantOperand(outer, "and") ?? -1);
        const field = fieldOf(dag, inner, depth);
        if (field === null) return false;
        const isMasked = isRun(cleared) && (dag.known.nearZeros(inner) | cleared) === -1;
        const hole = isMasked ? cleared : lowMask(field.width) << field.to;
        if (!isMasked && (depth < 2 || (hole & ~dag.known.nearZeros(outer)) !== 0)) return false;
        const low = trailingZeros(hole);
        const width = 32 - Math.clz32(hole) - low;
        // The source's bits must be the inserted value's across the whole hole.
        const from = field.from - (field.to - low);
        if (from < 0 || field.to > low || (field.to + field.width < low + width && !isClearAbove(dag, field)))
          return false;
        const input = draft.use(field.source);
        const bits = from === 0 ? input : draft.compute("lsr.i", input, from);
        return matched(draft.emit("bfi", result, draft.use(isMasked ? inputOf(outer) : outer), bits, low, width));
      }),
  };
}

export const fieldSelectionRules: readonly Rule[] = [
  ...[1, 2, 3].flatMap(fieldRules),
  signedField,
  reverseSignedHalf,
  spreadBit,
  extendAndAdd,
  clearField,
  ...[0, 1, 2].map(insertFieldRule),
];
