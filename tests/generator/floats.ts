/** Floating point, kept to operations whose every bit is specified. */
import type { Body } from "./body.js";
import { expression, operand } from "./expressions.js";
import { bitsOf, floatText } from "./types.js";

export function floatToInteger(body: Body, value: string, from: string, to: string): string {
  const { dice } = body;
  if (dice.oneIn(3)) {
    const same = `i${bitsOf(from)}`;
    return body.resize(body.value(`bitcast ${from} ${body.settled(value, from)} to ${same}`), same, to);
  }
  const middle = bitsOf(to) > 64 || to === "i1" ? "i64" : to;
  const op = dice.pick(["fptosi", "fptoui"]);
  if (dice.oneIn(3)) {
    const name = `llvm.${op}.sat.${middle}.f${bitsOf(from)}`;
    return body.resize(body.value(`call ${middle} @${name}(${from} ${value})`), middle, to);
  }
  const size = body.intrinsic("fabs", from, [value]);
  const fits = body.binary("fcmp olt", from, size, floatText(2 ** (bitsOf(middle) - (op === "fptosi" ? 1 : 0)), from));
  const converted = body.value(`${op} ${from} ${op === "fptosi" ? value : size} to ${middle}`);
  return body.resize(body.select(fits, middle, converted, "1"), middle, to);
}

export function floatExpression(body: Body, type: string, depth: number): string {
  const { dice } = body;
  const value = () => expression(body, type, depth);
  const product = () => body.binary("fmul", type, value(), operand(body, type, depth));
  const negated = (inner: string) => body.value(`fneg ${type} ${inner}`);
  // The minimum of two zeros may have either sign.
  const extreme = () => {
    const operands = [body.settled(value(), type), body.settled(value(), type)];
    return body.binary("fadd", type, body.intrinsic(dice.pick(["minnum", "maxnum"]), type, operands), "0.0");
  };
  const reinterpreted = (same = `i${bitsOf(type)}`) =>
    body.value(`bitcast ${same} ${expression(body, same, depth)} to ${type}`);
  return dice.weighted([
    [
      14,
      () => body.binary(dice.pick(["fadd", "fadd", "fsub", "fmul", "fdiv"]), type, value(), operand(body, type, depth)),
    ],
    [2, () => body.binary(dice.pick(["fadd", "fsub"]), type, value(), product())],
    [1, () => body.binary("fsub", type, product(), value())],
    [2, () => negated(dice.oneIn(2) ? value() : product())],
    [2, () => body.intrinsic(dice.pick(["fabs", "fabs", "sqrt", "floor", "ceil", "trunc", "round"]), type, [value()])],
    [1, () => body.intrinsic("copysign", type, [operand(body, type, depth), body.settled(value(), type)])],
    [1, extreme],
    [1, reinterpreted],
  ])();
}
