/** Rules that leave an i1 in the flags. A compare is selected afresh at each use, so flags never live long. */
import type { Instruction, Predicate, Value } from "../ir/instruction.js";
import { asNode, constantOperand, inputOf, wordOf } from "../ir/match.js";
import { isEquality, swapPredicate } from "../ir/predicates.js";
import { doubleType } from "../ir/types.js";
import { Condition } from "../isa/instruction.js";
import { present } from "../support/errors.js";
import { shiftOf } from "./arithmetic.js";
import { Draft, TIE_BREAK_BYTES } from "./draft.js";
import { type Field, fieldOf, isClearAbove, isClearBelow } from "./fields.js";
import { type Rule, RuleSet } from "./rule.js";

const { eq, ne, hs, lo, mi, pl, vs, vc, hi, ls, ge, lt, gt, le } = Condition;
type ConditionTable = Partial<Record<Predicate, number>>;
const afterCompare: ConditionTable = { eq, ne, uge: hs, ult: lo, ugt: hi, ule: ls, sge: ge, slt: lt, sgt: gt, sle: le };
// biome-ignore format: ordered, then unordered
const afterFloatCompare: ConditionTable = {
  oeq: eq, ogt: gt, oge: ge, olt: mi, ole: ls, ord: vc,
  une: ne, ule: le, ult: lt, uge: pl, ugt: hi, uno: vs,
};

function conditionFor(predicate: Predicate | null, table = afterCompare): number {
  return present(table[present(predicate)], `a condition for '${predicate}'`);
}

function holdsWhen(draft: Draft, condition: number): true {
  draft.condition = condition;
  return true;
}

/** Tests against zero read N or Z alone, which lets an earlier instruction's flags serve later on. */
function signTest({ predicate, operands }: Instruction): number | null {
  const word = wordOf(operands[1]);
  if ((word === 0 && predicate === "slt") || (word === -1 && predicate === "sle")) return mi;
  return (word === 0 && predicate === "sge") || (word === -1 && predicate === "sgt") ? pl : null;
}

const compareSign: Rule = {
  name: "compare-sign",
  roots: ["icmp"],
  propose(node, draft) {
    const condition = signTest(node);
    if (condition === null) return false;
    draft.emitSetting("cmp.i", draft.use(node.operands[0]), 0);
    return holdsWhen(draft, condition);
  },
};

const compareImmediate: Rule = {
  name: "compare-immediate",
  roots: ["icmp"],
  propose({ operands, predicate }, draft) {
    const word = wordOf(operands[1]);
    if (word === null) return false;
    draft.emitSetting("cmp.i", draft.use(operands[0]), word);
    // It often vanishes: into cbz, or into the instruction that made the value.
    if (word === 0 && isEquality(predicate)) draft.bytes -= 0.5;
    return holdsWhen(draft, conditionFor(predicate));
  },
};

/** Adding -k leaves the same flags as subtracting k, except for k = 0 and the most negative k. */
function negatedRule(name: string, emit: (draft: Draft, input: number, negated: number) => void): Rule {
  return {
    name,
    roots: ["icmp"],
    propose({ operands, predicate }, draft) {
      const word = wordOf(operands[1]);
      if (word === null || word >= 0 || word === -0x80000000) return false;
      emit(draft, draft.use(operands[0]), -word);
      return holdsWhen(draft, conditionFor(predicate));
    },
  };
}

const compareRegisters: Rule = {
  name: "compare-registers",
  roots: ["icmp"],
  propose({ operands, predicate }, draft) {
    draft.emitSetting("cmp.r", draft.use(operands[0]), draft.use(operands[1]), 0);
    return holdsWhen(draft, conditionFor(predicate));
  },
};

const compareShifted: Rule = {
  name: "compare-shifted",
  roots: ["icmp"],
  propose({ operands, predicate }, draft) {
    const position = shiftOf(operands[1]) !== 0 ? 1 : 0;
    const shift = shiftOf(operands[position]);
    if (shift === 0 || !draft.dag.isThumb2) return false;
    draft.bytes -= TIE_BREAK_BYTES;
    draft.emitSetting("cmp.r", draft.use(operands[1 - position]), draft.use(inputOf(operands[position])), shift);
    return holdsWhen(draft, conditionFor(position === 1 ? predicate : swapPredicate(present(predicate))));
  },
};

/** What an equality with zero tests. */
function testedValue({ operands, predicate }: Instruction): Value | null {
  return isEquality(predicate) && wordOf(operands[1]) === 0 ? operands[0] : null;
}

/** The field that the compare tests for being zero, or non-zero. */
export function testedField(draft: Draft, node: Instruction, depth: number): Field | null {
  const tested = testedValue(node);
  return tested === null ? null : fieldOf(draft.dag, tested, depth);
}

/** x & 0x10  =>  lsls #27; bmi. A run of bits is shifted clear of the rest. */
function testFieldRule(depth: number): Rule {
  return {
    name: "test-field",
    roots: ["icmp"],
    propose(node, draft) {
      const field = testedField(draft, node, depth);
      if (field === null || field.width === 32) return false;
      const input = draft.use(field.source);
      const above = 32 - field.from - field.width;
      const inverts = node.predicate === "eq" ? 1 : 0;
      if (above > 0 && (field.width === 1 || isClearBelow(draft.dag, field))) {
        draft.emitSetting("lsl.i", draft.temporary(), input, above);
        return holdsWhen(draft, (field.width === 1 ? mi : ne) ^ inverts);
      }
      const isClear = isClearAbove(draft.dag, field);
      const top = isClear ? input : draft.compute("lsl.i", input, above);
      draft.emitSetting("lsr.i", draft.temporary(), top, field.from + (isClear ? 0 : above));
      return holdsWhen(draft, ne ^ inverts);
    },
  };
}

function testMaskRule(name: string, isImmediate: boolean): Rule {
  return {
    name,
    roots: ["icmp"],
    propose(node, draft) {
      const tested = testedValue(node);
      const masked = tested && asNode(tested, "and");
      if (!masked) return false;
      const [value, mask] = masked.operands;
      const word = wordOf(mask);
      if (!isImmediate) draft.emitSetting("tst.r", draft.use(value), draft.use(mask), 0);
      else if (word === null) return false;
      else draft.emitSetting("tst.i", draft.use(value), word);
      return holdsWhen(draft, conditionFor(node.predicate));
    },
  };
}

/** Whether `node` can be computed at the draft's place instead of its own, because nothing between needs it. */
function canAbsorb(draft: Draft, node: Instruction, test: Instruction): boolean {
  const place = draft.node;
  if (node.block !== place.block || place.op !== "br" || test.users.some((user) => user !== place)) return false;
  return node.users.every((user) => user === test || user.block !== node.block || user.op === "phi");
}

/** The node in the draft's block that applies `op` to the same two values, if it can be absorbed. */
function absorbableTwin(draft: Draft, test: Instruction, op: "add" | "sub"): Instruction | null {
  const [left, right] = test.operands;
  const users = left.kind === "instruction" || left.kind === "argument" ? left.users : [];
  const twin = users.find((user) => user.op === op && user.operands[0] === left && user.operands[1] === right);
  return twin && draft.dag.sourceOf(twin) === null && canAbsorb(draft, twin, test) ? twin : null;
}

/** Sets the flags from `left + right` or `left - right`, and defines `twin` with it if there is one. */
function emitFlagged(draft: Draft, op: "add" | "sub", [left, right]: readonly Value[], twin: Instruction | null): void {
  const result = twin ? draft.dag.registerOf(twin) : draft.temporary();
  const word = wordOf(right);
  if (word !== null && word >>> 8 === 0) draft.emitSetting(`${op}.i`, result, draft.use(left), word);
  else draft.emitSetting(`${op}.r`, result, draft.use(left), draft.use(right), 0);
  draft.absorbed = twin;
  if (twin) draft.bytes -= 2;
}

/** a + b < a  =>  adds; bcs */
const carryOfSum: Rule = {
  name: "carry-of-sum",
  roots: ["icmp"],
  propose(node, draft) {
    const swaps = node.predicate === "ugt" || node.predicate === "ule";
    if (!swaps && node.predicate !== "ult" && node.predicate !== "uge") return false;
    const sum = asNode(node.operands[swaps ? 1 : 0], "add");
    if (sum === null || !sum.operands.includes(node.operands[swaps ? 0 : 1]) || draft.dag.sourceOf(sum)) return false;
    emitFlagged(draft, "add", sum.operands, sum.users.length > 1 && canAbsorb(draft, sum, node) ? sum : null);
    return holdsWhen(draft, node.predicate === "ult" || node.predicate === "ugt" ? hs : lo);
  },
};

/** A subtraction that is needed anyway does the compare too. */
const compareBySubtraction: Rule = {
  name: "compare-by-subtraction",
  roots: ["icmp"],
  propose(node, draft) {
    const twin = absorbableTwin(draft, node, "sub");
    if (twin === null) return false;
    emitFlagged(draft, "sub", node.operands, twin);
    return holdsWhen(draft, conditionFor(node.predicate));
  },
};

const signedOverflow: Rule = {
  name: "signed-overflow",
  roots: ["addoverflows", "suboverflows"],
  propose(node, draft) {
    const op = node.op === "addoverflows" ? "add" : "sub";
    emitFlagged(draft, op, node.operands, absorbableTwin(draft, node, op));
    return holdsWhen(draft, vs);
  },
};

/** Subtracts with borrow; Z then describes the high word only, so the strict orders are turned round. */
const compareWide: Rule = {
  name: "compare-wide",
  roots: ["cmpwide"],
  propose({ operands, predicate }, draft) {
    const swaps = conditionFor(predicate) === hi || conditionFor(predicate) === ls || conditionFor(predicate) >= gt;
    const [leftLow, leftHigh, rightLow, rightHigh] = swaps ? [...operands.slice(2), ...operands.slice(0, 2)] : operands;
    const word = wordOf(rightLow);
    if (word !== null && word >>> 8 === 0) draft.emitSetting("cmp.i", draft.use(leftLow), word);
    else draft.emitSetting("cmp.r", draft.use(leftLow), draft.use(rightLow), 0);
    draft.emitSetting("sbc.r", draft.temporary(), draft.use(leftHigh), draft.use(rightHigh), 0);
    return holdsWhen(draft, conditionFor(swaps ? swapPredicate(present(predicate)) : predicate));
  },
};

const compareFloats: Rule = {
  name: "compare-floats",
  roots: ["fcmp"],
  propose({ operands: [left, right], predicate }, draft) {
    const name = left.type === doubleType ? "vcmp.f64" : "vcmp.f32";
    if (right.kind === "float" && right.bits === 0n) draft.emit(`${name}.zero`, draft.use(left));
    else draft.emit(name, draft.use(left), draft.use(right));
    draft.emitSetting("vmrs.flags");
    return holdsWhen(draft, conditionFor(predicate, afterFloatCompare));
  },
};

export const conditionRules = new RuleSet([
  compareSign,
  compareImmediate,
  negatedRule("compare-negated", (draft, input, negated) => draft.emitSetting("cmn.i", input, negated)),
  negatedRule("compare-by-adding", (draft, input, negated) =>
    draft.emitSetting("add.i", draft.temporary(), input, negated),
  ),
  compareRegisters,
  negatedRule("compare-negated-register", (draft, input, negated) =>
    draft.emitSetting("cmn.r", input, draft.number(negated), 0),
  ),
  compareShifted,
  ...[1, 2].map(testFieldRule),
  testMaskRule("test-immediate", true),
  testMaskRule("test-register", false),
  carryOfSum,
  compareBySubtraction,
  signedOverflow,
  compareWide,
  compareFloats,
]);

export function isComparison(value: Value): value is Instruction {
  if (value.kind !== "instruction") return false;
  const { op } = value;
  return op === "icmp" || op === "fcmp" || op === "cmpwide" || op === "addoverflows" || op === "suboverflows";
}

/** The usual case, which is quick to tell. */
export function isOnlyBranchedOn({ users }: Instruction): boolean {
  return users.length === 1 && users[0].op === "br";
}

/** Sets the flags so that the draft's `condition` holds exactly when the i1 `value` is true. */
export function emitCondition(draft: Draft, value: Value): void {
  let tested = value;
  let inverts = 0;
  for (; constantOperand(tested, "xor") === 1; tested = inputOf(tested)) inverts ^= 1;
  if (isComparison(tested)) {
    draft.include(present(conditionRules.best(draft.dag, tested, draft.node, -1), `a rule for '${tested.op}'`));
  } else {
    const test = new Draft(draft.dag, draft.node);
    test.ruleName = "test-boolean";
    test.emitSetting("cmp.i", test.use(tested), 0);
    test.condition = ne;
    draft.include(test);
  }
  draft.condition ^= inverts;
}
