/** The algebra of compare predicates. */
import type { FloatPredicate, Instruction, IntegerPredicate, Predicate } from "./instruction.js";

// biome-ignore format: a table
const integerInverses: Readonly<Record<IntegerPredicate, IntegerPredicate>> = {
  eq: "ne", ne: "eq", ugt: "ule", uge: "ult", ult: "uge", ule: "ugt", sgt: "sle", sge: "slt", slt: "sge", sle: "sgt",
};

// biome-ignore format: a table
const floatInverses: Readonly<Record<FloatPredicate, FloatPredicate>> = {
  false: "true", oeq: "une", ogt: "ule", oge: "ult", olt: "uge", ole: "ugt", one: "ueq", ord: "uno",
  true: "false", une: "oeq", ule: "ogt", ult: "oge", uge: "olt", ugt: "ole", ueq: "one", uno: "ord",
};

// biome-ignore format: a table
const mirrors: Readonly<Partial<Record<Predicate, Predicate>>> = {
  ugt: "ult", uge: "ule", ult: "ugt", ule: "uge", sgt: "slt", sge: "sle", slt: "sgt", sle: "sge",
  ogt: "olt", oge: "ole", olt: "ogt", ole: "oge",
};

/** Holds exactly when `predicate` does not. */
export function invertInteger(predicate: IntegerPredicate): IntegerPredicate {
  return integerInverses[predicate];
}

/** The predicate that makes an icmp, fcmp or cmpwide give the opposite answer. */
export function invertedPredicate(compare: Instruction): Predicate {
  return compare.op === "fcmp"
    ? floatInverses[compare.predicate as FloatPredicate]
    : integerInverses[compare.predicate as IntegerPredicate];
}

/** Gives the same answer with the operands exchanged. */
export function swapPredicate<Kind extends Predicate>(predicate: Kind): Kind {
  return (mirrors[predicate] ?? predicate) as Kind;
}

export function isSigned(predicate: Predicate | null): boolean {
  return predicate === "slt" || predicate === "sgt" || predicate === "sle" || predicate === "sge";
}

export function isEquality(predicate: Predicate | null): boolean {
  return predicate === "eq" || predicate === "ne";
}

/** Which orders of its operands satisfy a predicate. */
export const Order = { less: 1, equal: 2, greater: 4 } as const;

// biome-ignore format: a table
const acceptedOrders: Readonly<Record<IntegerPredicate, number>> = {
  ult: 1, slt: 1, eq: 2, ule: 3, sle: 3, ugt: 4, sgt: 4, ne: 5, uge: 6, sge: 6,
};

/** A set of `Order` bits. */
export function ordersOf(predicate: IntegerPredicate): number {
  return acceptedOrders[predicate];
}

/** The operands must already be read as signed or unsigned, whichever the predicate is. */
export function holds<Operand extends number | bigint>(predicate: IntegerPredicate, left: Operand, right: Operand) {
  return (acceptedOrders[predicate] & (left < right ? Order.less : left > right ? Order.greater : Order.equal)) !== 0;
}

export function holdsForWords(predicate: IntegerPredicate, left: number, right: number): boolean {
  return isSigned(predicate) ? holds(predicate, left | 0, right | 0) : holds(predicate, left >>> 0, right >>> 0);
}

/** What `known` being true says of `asked` on the same operands; null if nothing. */
export function impliedBy(known: IntegerPredicate, asked: IntegerPredicate): boolean | null {
  if (isSigned(known) !== isSigned(asked) && !isEquality(known) && !isEquality(asked)) return null;
  const common = acceptedOrders[known] & acceptedOrders[asked];
  return common === 0 ? false : common === acceptedOrders[known] ? true : null;
}
