/** Expressions of any type. None is poison, though the arm that a select does not take may be. */
import type { Body, Variable } from "./body.js";
import { callOf } from "./calls.js";
import { floatExpression, floatToInteger } from "./floats.js";
import { condition, integerExpression } from "./integers.js";
import { loadFromRegion, pointer } from "./memory.js";
import { bitsOf, composites, constantText, isFloat, isInteger, isVector, plainConstant } from "./types.js";

export function constant(body: Body, type: string): string {
  return body.dice.constant(
    () => constantText(body.dice, type),
    () => plainConstant(type),
  );
}

/** Mostly a local one. */
export function someVariable(body: Body, type: string): Variable | undefined {
  const pool = body.dice.oneIn(7) ? body.around.variables : body.variables;
  return body.dice.pick(pool.filter((variable) => variable.type === type));
}

export function member(body: Body, type: string, value: string, index: number): string {
  return body.value(
    isVector(type) ? `extractelement ${type} ${value}, i32 ${index}` : `extractvalue ${type} ${value}, ${index}`,
  );
}

/** Any value, as one of any scalar type. */
export function convert(body: Body, value: string, from: string, to: string): string {
  const { dice } = body;
  if (from === to) return value;
  if (composites[from]) {
    const index = dice.below(composites[from].length);
    return convert(body, member(body, from, value, index), composites[from][index], to);
  }
  if (from === "ptr") return convert(body, body.value(`load i32, ptr ${value}`), "i32", to);
  if (isInteger(from) && isInteger(to)) return body.resize(value, from, to, dice.pick(["zext", "sext"]));
  if (isInteger(to)) return floatToInteger(body, value, from, to);
  if (isFloat(from)) return body.value(`${from === "float" ? "fpext" : "fptrunc"} ${from} ${value} to ${to}`);
  const source = bitsOf(from) > 64 ? "i64" : from;
  return body.value(`${dice.pick(["sitofp", "uitofp"])} ${source} ${body.resize(value, from, source)} to ${to}`);
}

function leaf(body: Body, type: string): string {
  const { dice } = body;
  if (type === "i32" && body.indexes.length > 0 && dice.oneIn(5)) return dice.pick(body.indexes)();
  if (type !== "ptr" && !composites[type] && dice.oneIn(6)) return loadFromRegion(body, type, 0);
  const own = someVariable(body, type);
  if (own) return body.load(own);
  const other = dice.pick(body.variables);
  if (!other || type === "ptr" || composites[type]) return constant(body, type);
  return convert(body, body.load(other), other.type, type);
}

function compositeExpression(body: Body, type: string, depth: number): string {
  const { dice } = body;
  const members = composites[type];
  const whole = expression(body, type, depth);
  if (isVector(type) && dice.oneIn(2)) {
    const other = expression(body, type, depth);
    if (!dice.oneIn(3)) return body.binary(dice.pick(["add", "sub", "mul", "xor"]), type, whole, other);
    const mask = members.map(() => `i32 ${dice.below(2 * members.length)}`).join(", ");
    return body.value(`shufflevector ${type} ${whole}, ${type} ${other}, <${members.length} x i32> <${mask}>`);
  }
  const index = dice.below(members.length);
  const operands = `${type} ${whole}, ${members[index]} ${expression(body, members[index], depth)}`;
  return body.value(isVector(type) ? `insertelement ${operands}, i32 ${index}` : `insertvalue ${operands}, ${index}`);
}

function operation(body: Body, type: string, depth: number): string {
  const { dice } = body;
  const isScalar = isInteger(type) || isFloat(type);
  const converted = () => {
    const from = dice.pick([...body.around.palette, "i1", "i8", "i16"]);
    return convert(body, expression(body, from, depth), from, type);
  };
  const own = () => {
    if (type === "ptr") return pointer(body, false);
    if (type === "i1") return condition(body, depth);
    return (isInteger(type) ? integerExpression : isFloat(type) ? floatExpression : compositeExpression)(
      body,
      type,
      depth,
    );
  };
  return dice.weighted([
    [20, own],
    [3, () => body.select(condition(body, depth), type, operand(body, type, depth), operand(body, type, depth))],
    [isScalar ? 3 : 0, converted],
    [isScalar ? 2 : 0, () => loadFromRegion(body, type, depth)],
    [1, () => callOf(body, type, depth) ?? own()],
  ])();
}

export function expression(body: Body, type: string, depth: number): string {
  const first = body.variables.find((variable) => variable.type === type);
  return body.dice.part(
    () => (depth <= 0 || body.dice.oneIn(4) ? leaf(body, type) : operation(body, type, depth - 1)),
    () => (first ? body.load(first) : plainConstant(type)),
  );
}

/** Often a constant. */
export function operand(body: Body, type: string, depth: number): string {
  return body.dice.below(5) < 2 ? constant(body, type) : expression(body, type, depth);
}

/** All of a value's bits, folded into a word. */
export function digest(body: Body, value: string, type: string): string {
  const fold = (words: string[]) =>
    words.reduce((sum, word) => body.binary("add", "i32", body.binary("mul", "i32", sum, 5), word));
  if (composites[type])
    return fold(composites[type].map((part, at) => digest(body, member(body, type, value, at), part)));
  if (type === "ptr") return body.value(`load i32, ptr ${value}`);
  const integer = `i${bitsOf(type)}`;
  const whole = isFloat(type) ? body.value(`bitcast ${type} ${body.settled(value, type)} to ${integer}`) : value;
  const word = (at: number) => body.resize(at ? body.binary("lshr", integer, whole, 32 * at) : whole, integer, "i32");
  return fold(Array.from({ length: Math.ceil(bitsOf(type) / 32) }, (_, at) => word(at)));
}

/** Makes a value part of the program's output. */
export function observe(body: Body, value: string, type: string): void {
  body.emit(`call void @note(i32 ${digest(body, value, type)})`);
}
