/**
 * Rules that turn a comparison into a number through the carry, with no branch, and rules for 64-bit arithmetic.
 *
 *     total + (a >= b)   =>   cmp a, b; adcs total, zero
 */
import type { Instruction, Value } from "../ir/instruction.js";
import { asNode, inputOf, wordOf } from "../ir/match.js";
import { isEquality, isSigned } from "../ir/predicates.js";
import { isModifiedImmediate } from "../isa/immediates.js";
import { Condition } from "../isa/instruction.js";
import { emitAddConstant } from "./arithmetic.js";
import { conditionRules, isComparison, testedField } from "./conditions.js";
import { resultIndex } from "./dag.js";
import type { Draft } from "./draft.js";
import { eitherWay, matched, type Rule, RuleSet } from "./rule.js";

const { hs, lo } = Condition;

/** The register that is zero exactly when the two operands are equal. */
function difference(draft: Draft, [left, right]: readonly Value[]): number {
  const word = wordOf(right);
  if (word === 0) return draft.use(left);
  if (word === null || Math.abs(word) > 255) return draft.compute("sub.r", draft.use(left), draft.use(right), 0);
  const result = draft.temporary();
  emitAddConstant(draft, result, draft.use(left), -word);
  return result;
}

/** Rules whose draft's condition is `wanted`: hs if the carry is to equal the comparison, lo if its opposite. */
function carryRules(wanted: number): RuleSet {
  const holds = (draft: Draft): true => matched(Object.assign(draft, { condition: wanted }));
  const ofEquality: Rule = {
    name: "carry-of-equality",
    roots: ["icmp"],
    propose({ operands, predicate }, draft) {
      if (!isEquality(predicate)) return false;
      const tested = difference(draft, operands);
      if ((predicate === "ne") === (wanted === hs)) draft.emitSetting("cmp.i", tested, 1);
      else draft.emitSetting("rsb.i", draft.temporary(), tested, 0);
      return holds(draft);
    },
  };
  const ofBit: Rule = {
    name: "carry-of-bit",
    roots: ["icmp"],
    propose(node, draft) {
      const field = testedField(draft, node, 1);
      if (field === null || field.width !== 1 || field.from === 31 || (node.predicate === "ne") !== (wanted === hs))
        return false;
      draft.emitSetting("lsr.i", draft.temporary(), draft.use(field.source), field.from + 1);
      return holds(draft);
    },
  };
  const ofOrder: Rule = {
    name: "carry-of-order",
    roots: ["icmp"],
    propose({ operands, predicate }, draft) {
      if (isEquality(predicate) || isSigned(predicate)) return false;
      // The carry is "first >= second". Against a constant k, the other sense is reached through k + 1 or k - 1.
      const isAtLeast = (predicate === "uge" || predicate === "ugt") === (wanted === hs);
      const isStrict = (predicate === "ugt" || predicate === "ult") === (wanted === hs);
      const word = wordOf(operands[1]);
      if (word === null) {
        if (isStrict) return false;
        draft.emitSetting("cmp.r", draft.use(operands[isAtLeast ? 0 : 1]), draft.use(operands[isAtLeast ? 1 : 0]), 0);
        return holds(draft);
      }
      if (isStrict && word === (isAtLeast ? -1 : 0)) return false;
      const bound = (word + (isStrict ? (isAtLeast ? 1 : -1) : 0)) | 0;
      const input = draft.use(operands[0]);
      if (!isAtLeast) draft.emitSetting("cmp.r", draft.number(bound), input, 0);
      else if (bound >>> 8 === 0 || (draft.dag.isThumb2 && isModifiedImmediate(bound)))
        draft.emitSetting("cmp.i", input, bound);
      else draft.emitSetting("cmp.r", input, draft.number(bound), 0);
      return holds(draft);
    },
  };
  const ofCondition: Rule = {
    name: "carry-of-condition",
    roots: ["icmp", "cmpwide"],
    propose(node, draft) {
      const test = conditionRules.best(draft.dag, node, draft.node, -1);
      return test !== null && test.condition === wanted && matched(draft.include(test));
    },
  };
  return new RuleSet([ofEquality, ofBit, ofOrder, ofCondition]);
}

const carryIsTrue = carryRules(hs);
const carryIsFalse = carryRules(lo);

/** Leaves the carry equal to the comparison, or to its opposite. Emits nothing and returns false if it cannot. */
function emitCarry(draft: Draft, value: Value, rules: RuleSet): boolean {
  const test = isComparison(value) ? rules.best(draft.dag, value, draft.node, -1) : null;
  return test !== null && matched(draft.include(test));
}

/** -1 if the carry is clear, and otherwise 0. */
function emitBorrowMask(draft: Draft, result: number): number {
  const anything = draft.anything();
  draft.emit("sbc.r", result, anything, anything, 0);
  return result;
}

/** x == 0  =>  negs t, x; adcs x, t.  x != 0  =>  subs t, x, #1; sbcs x, t. */
const equalityValue: Rule = {
  name: "equality-value",
  roots: ["icmp"],
  propose({ operands, predicate }, draft, result) {
    if (!isEquality(predicate)) return false;
    const tested = difference(draft, operands);
    const other = draft.temporary();
    draft.emitSetting(predicate === "eq" ? "rsb.i" : "sub.i", other, tested, predicate === "eq" ? 0 : 1);
    return matched(draft.emit(predicate === "eq" ? "adc.r" : "sbc.r", result, tested, other, 0));
  },
};

/** Whether the comparison is true for negative values, for the others, or is not about the sign alone. */
function signTested({ op, predicate, operands }: Instruction): "negative" | "other" | null {
  const word = op === "icmp" ? wordOf(operands[1]) : null;
  if (word === 0) return predicate === "slt" ? "negative" : predicate === "sge" ? "other" : null;
  return word === -1 && predicate === "sgt" ? "other" : null;
}

const signValue: Rule = {
  name: "sign-value",
  roots: ["icmp", "sext"],
  propose(node, draft, result) {
    const test = node.op === "icmp" ? node : asNode(node.operands[0], "icmp");
    const tested = test && signTested(test);
    if (!test || !tested) return false;
    const input = draft.use(test.operands[0]);
    const sign = tested === "negative" ? input : draft.compute("mvn.r", input, 0);
    return matched(draft.emit(node.op === "icmp" ? "lsr.i" : "asr.i", result, sign, 31));
  },
};

const valueFromCarry: Rule = {
  name: "value-from-carry",
  roots: ["icmp", "cmpwide"],
  propose: (node, draft, result) =>
    emitCarry(draft, node, carryIsTrue) &&
    matched(draft.emit("add.i", result, emitBorrowMask(draft, draft.temporary()), 1)),
};

const valueFromBorrow: Rule = {
  name: "value-from-borrow",
  roots: ["icmp", "cmpwide"],
  propose: (node, draft, result) =>
    emitCarry(draft, node, carryIsFalse) &&
    matched(draft.emit("rsb.i", result, emitBorrowMask(draft, draft.temporary()), 0)),
};

/** Whether the rules here can make 0 or 1 from the comparison; any other needs a branch. */
export function hasBranchlessValue(test: Instruction): boolean {
  if (test.op !== "icmp" && test.op !== "cmpwide") return false;
  if (isEquality(test.predicate) || signTested(test) !== null) return true;
  const word = test.op === "icmp" ? wordOf(test.operands[1]) : null;
  return !isSigned(test.predicate) && word !== 0 && word !== -1;
}

const maskFromBorrow: Rule = {
  name: "mask-from-borrow",
  roots: ["sext"],
  propose: (node, draft, result) =>
    emitCarry(draft, node.operands[0], carryIsFalse) && matched(emitBorrowMask(draft, result)),
};

const maskByNegation: Rule = {
  name: "mask-by-negation",
  roots: ["sext"],
  propose: (node, draft, result) => matched(draft.emit("rsb.i", result, draft.use(node.operands[0]), 0)),
};

/** Emits `left` plus or minus `right` with carry; a constant that the wide form can hold needs no register. */
function emitWithCarry(draft: Draft, name: "adc" | "sbc", result: number, left: Value, right: Value | null): void {
  const word = right === null ? 0 : wordOf(right);
  if (word !== null && draft.dag.isThumb2 && isModifiedImmediate(word))
    draft.emit(`${name}.i`, result, draft.use(left), word);
  else if (word !== null && word < 0 && word >= -256) {
    const opposite = name === "adc" ? "sbc" : "adc";
    if (draft.dag.isThumb2) draft.emit(`${opposite}.i`, result, draft.use(left), ~word);
    else draft.emit(`${opposite}.r`, result, draft.use(left), draft.number(~word), 0);
  } else draft.emit(`${name}.r`, result, draft.use(left), right === null ? draft.number(0) : draft.use(right), 0);
}

/** Calls `attempt` with the rest of the sum, the comparison, and whether the sum goes up or down when it holds. */
function countsCondition(node: Instruction, attempt: (rest: Value, test: Value, goesUp: boolean) => boolean): boolean {
  return eitherWay(node, (rest, term) => {
    const extension = asNode(term, "zext") ?? asNode(term, "sext");
    if (extension === null || (node.op === "sub" && term !== node.operands[1])) return false;
    return attempt(rest, inputOf(extension), (extension.op === "zext") === (node.op === "add"));
  });
}

function countByCarryRule(joinsNeighbour: boolean): Rule {
  return {
    name: "count-by-carry",
    roots: ["add", "sub"],
    propose: (node, draft, result) =>
      countsCondition(node, (rest, test, goesUp) => {
        const neighbour = joinsNeighbour ? asNode(rest, goesUp ? "add" : "sub") : null;
        if (joinsNeighbour && neighbour === null) return false;
        if (!emitCarry(draft, test, goesUp ? carryIsTrue : carryIsFalse)) return false;
        const [left, right] = [neighbour?.operands[0] ?? rest, neighbour?.operands[1] ?? null];
        return matched(emitWithCarry(draft, goesUp ? "adc" : "sbc", result, left, right));
      }),
  };
}

/** (a + carry) + b, in whichever order the front end left it. */
const countInsideSum: Rule = {
  name: "count-inside-sum",
  roots: ["add", "sub"],
  propose: (node, draft, result) =>
    eitherWay(node, (inner, outer) => {
      const sum = asNode(inner, "add") ?? asNode(inner, "sub");
      if (sum === null || (node.op === "sub" && inner !== node.operands[0])) return false;
      return countsCondition(sum, (rest, test, goesUp) => {
        if (goesUp !== (node.op === "add") || !emitCarry(draft, test, goesUp ? carryIsTrue : carryIsFalse))
          return false;
        return matched(emitWithCarry(draft, goesUp ? "adc" : "sbc", result, rest, outer));
      });
    }),
};

const countByBorrowMask: Rule = {
  name: "count-by-borrow-mask",
  roots: ["add", "sub"],
  propose: (node, draft, result) =>
    countsCondition(node, (rest, test, goesUp) => {
      if (!emitCarry(draft, test, carryIsFalse)) return false;
      const mask = emitBorrowMask(draft, draft.temporary());
      return matched(draft.emit(goesUp ? "sub.r" : "add.r", result, draft.use(rest), mask, 0));
    }),
};

function wideSumRule(isImmediate: boolean): Rule {
  return {
    name: "wide-sum",
    roots: ["addwide", "subwide"],
    propose(node, draft) {
      const [leftLow, leftHigh, rightLow, rightHigh] = node.operands;
      const [low, high] = draft.dag.resultsOf(node);
      const adds = node.op === "addwide";
      const word = wordOf(rightLow);
      if (!isImmediate) draft.emitSetting(adds ? "add.r" : "sub.r", low, draft.use(leftLow), draft.use(rightLow), 0);
      else if (!adds && wordOf(leftLow) === 0) draft.emitSetting("rsb.i", low, draft.use(rightLow), 0);
      else if (word === null || word === -0x80000000) return false;
      else draft.emitSetting(adds === word >= 0 ? "add.i" : "sub.i", low, draft.use(leftLow), Math.abs(word));
      return matched(emitWithCarry(draft, adds ? "adc" : "sbc", high, leftHigh, rightHigh));
    },
  };
}

const wideProduct: Rule = {
  name: "wide-product",
  roots: ["umulwide", "smulwide"],
  propose(node, draft) {
    const [left, right] = node.operands;
    const name = node.op === "umulwide" ? "umull" : "smull";
    return matched(draft.emit(name, ...draft.dag.resultsOf(node), draft.use(left), draft.use(right)));
  },
};

/** The wide product whose two halves these are, if nothing else reads them. */
function soleProduct(low: Value, high: Value): Instruction | null {
  const halves = [asNode(low, "extractvalue"), asNode(high, "extractvalue")];
  if (halves.some((half, index) => half === null || resultIndex(half) !== index || half.users.length > 1)) return null;
  return inputOf(low) === inputOf(high) ? (asNode(inputOf(low), "umulwide") ?? asNode(inputOf(low), "smulwide")) : null;
}

const wideMultiplyAccumulate: Rule = {
  name: "wide-multiply-accumulate",
  roots: ["addwide"],
  propose(node, draft) {
    const { operands } = node;
    const first = soleProduct(operands[0], operands[1]);
    const product = first ?? soleProduct(operands[2], operands[3]);
    if (product === null) return false;
    const inputs = [...operands.slice(first ? 2 : 0, first ? 4 : 2), ...product.operands];
    draft.emit(
      product.op === "umulwide" ? "umlal" : "smlal",
      ...draft.dag.resultsOf(node),
      ...inputs.map((input) => draft.use(input)),
    );
    draft.bytes -= 4;
    return true;
  },
};

export const carrySelectionRules: readonly Rule[] = [
  equalityValue,
  signValue,
  valueFromBorrow,
  valueFromCarry,
  maskFromBorrow,
  maskByNegation,
  countByCarryRule(false),
  countByCarryRule(true),
  countInsideSum,
  countByBorrowMask,
  wideSumRule(true),
  wideSumRule(false),
  wideProduct,
  wideMultiplyAccumulate,
];
