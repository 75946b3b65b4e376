/** Rules for the FPU. */
import type { Instruction, Opcode, Value } from "../ir/instruction.js";
import { asNode } from "../ir/match.js";
import { doubleType, type Type } from "../ir/types.js";
import { Bank } from "../machine/function.js";
import { eitherWay, matched, type Rule } from "./rule.js";

const suffixOf = (type: Type): string => (type === doubleType ? ".f64" : ".f32");
const mnemonics: Partial<Record<Opcode, string>> = {
  fadd: "vadd",
  fsub: "vsub",
  fmul: "vmul",
  fdiv: "vdiv",
  fneg: "vneg",
};

const floatArithmetic: Rule = {
  name: "float-arithmetic",
  roots: ["fadd", "fsub", "fmul", "fdiv", "fneg"],
  propose: ({ op, type, operands }, draft, result) =>
    matched(draft.emit(mnemonics[op] + suffixOf(type), result, ...operands.map((operand) => draft.use(operand)))),
};

function accumulatingName({ op, operands }: Instruction, product: Value): string {
  return op === "fadd" ? "vmla" : product === operands[1] ? "vmls" : "vnmls";
}

/** These round the product first, so the result is exactly that of the two instructions. */
const floatMultiplyAccumulate: Rule = {
  name: "float-multiply-accumulate",
  roots: ["fadd", "fsub"],
  propose: (node, draft, result) =>
    eitherWay(node, (total, term) => {
      const product = asNode(term, "fmul");
      if (product === null || product.users.length > 1) return false;
      const inputs = [total, ...product.operands].map((input) => draft.use(input));
      return matched(draft.emit(accumulatingName(node, term) + suffixOf(node.type), result, ...inputs));
    }),
};

const floatResize: Rule = {
  name: "float-resize",
  roots: ["fpext", "fptrunc"],
  propose: ({ type, operands: [input] }, draft, result) =>
    matched(draft.emit(`vcvt${suffixOf(type)}${suffixOf(input.type)}`, result, draft.use(input))),
};

const floatToInteger: Rule = {
  name: "float-to-integer",
  roots: ["fptosi", "fptoui"],
  propose({ op, operands: [input] }, draft, result) {
    const converted = draft.temporary(Bank.single);
    draft.emit(`vcvt.${op === "fptosi" ? "s" : "u"}32${suffixOf(input.type)}`, converted, draft.use(input));
    return matched(draft.emit("vmov.to-core", result, converted));
  },
};

const integerToFloat: Rule = {
  name: "integer-to-float",
  roots: ["sitofp", "uitofp"],
  propose({ op, type, operands: [input] }, draft, result) {
    const moved = draft.temporary(Bank.single);
    draft.emit("vmov.from-core", moved, draft.use(input));
    return matched(draft.emit(`vcvt${suffixOf(type)}.${op === "sitofp" ? "s" : "u"}32`, result, moved));
  },
};

const moveBetweenBanks: Rule = {
  name: "move-between-banks",
  roots: ["bitcast", "packdouble", "unpackdouble"],
  propose(node, draft) {
    const direction = node.type.kind === "float" ? "vmov.from-core" : "vmov.to-core";
    const inputs = node.operands.map((input) => draft.use(input));
    return matched(
      draft.emit(direction + (node.op === "bitcast" ? "" : ".f64"), ...draft.dag.resultsOf(node), ...inputs),
    );
  },
};

export const floatRules: readonly Rule[] = [
  floatArithmetic,
  floatMultiplyAccumulate,
  floatResize,
  floatToInteger,
  integerToFloat,
  moveBetweenBanks,
];
