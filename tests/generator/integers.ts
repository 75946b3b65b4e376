/** Integer arithmetic and conditions, with the idioms that rules look for and their near misses. */
import type { Body } from "./body.js";
import { constant, expression, operand } from "./expressions.js";
import { pointer } from "./memory.js";
import { bitsOf, integerText, isFloat, isInteger } from "./types.js";

export const relations = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const floatRelations = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split(" ");
const shifts = ["shl", "lshr", "ashr"];
const plainOperations = ["add", "add", "sub", "sub", "xor", "xor", "and", "or", "mul"];

/** The result and the overflow bit. llc needs helpers that libgcc lacks to multiply more than 64 bits so. */
function withOverflow(body: Body, type: string, depth: number): [string, string] {
  const name = body.dice.pick(["uadd", "sadd", "usub", "ssub", ...(bitsOf(type) <= 64 ? ["umul", "smul"] : [])]);
  const pair = `{ ${type}, i1 }`;
  const operands = [expression(body, type, depth), operand(body, type, depth)];
  const both = body.intrinsic(`${name}.with.overflow`, type, operands, pair);
  return [body.value(`extractvalue ${pair} ${both}, 0`), body.value(`extractvalue ${pair} ${both}, 1`)];
}

function division(body: Body, type: string, depth: number): string {
  const op = body.dice.pick(["udiv", "urem", "sdiv", "srem"]);
  const [dividend, divisor] = [expression(body, type, depth), operand(body, type, depth)];
  if (/^-?\d/.test(divisor)) return body.binary(op, type, dividend, ["0", "-1"].includes(divisor) ? 1 : divisor);
  const isSafe = body.binary("icmp ugt", type, body.binary("add", type, divisor, 1), 1);
  return body.binary(op, type, dividend, body.select(isSafe, type, divisor, "1"));
}

function variableShift(body: Body, type: string, depth: number): string {
  const { dice } = body;
  const bits = bitsOf(type);
  const [op, value, count] = [dice.pick(shifts), expression(body, type, depth), expression(body, type, depth)];
  const mask = 2 ** Math.floor(Math.log2(bits)) - 1;
  if (!dice.oneIn(3)) return body.binary(op, type, value, body.binary("and", type, count, mask >> dice.below(2)));
  const beyond = op === "ashr" ? body.binary(op, type, value, bits - 1) : "0";
  return body.select(body.binary("icmp ult", type, count, bits), type, body.binary(op, type, value, count), beyond);
}

export function integerExpression(body: Body, type: string, depth: number): string {
  const { dice } = body;
  const bits = bitsOf(type);
  const value = () => expression(body, type, depth);
  const other = () => operand(body, type, depth);
  const apply = (op: string, left: string, right: string | number) => body.binary(op, type, left, right);
  const call = (name: string, ...operands: string[]) => body.intrinsic(name, type, operands);
  const amount = () => dice.pick([1, 2, 8, 16, 24, 32, bits - 1, dice.below(bits), dice.below(bits)]) % bits;
  const shifted = () => apply(dice.pick(shifts), value(), amount());
  const field = (at = amount()) => integerText(((1n << BigInt(1 + amount())) - 1n) << BigInt(dice.pick([0, at])), type);
  const flag = () => body.resize(condition(body, depth), "i1", type, dice.pick(["zext", "zext", "sext"]));
  const plain = (left: string, right: string) => apply(dice.pick(plainOperations), left, right);
  const insert = (mask = field()) =>
    apply("or", apply("and", value(), integerText(~BigInt(mask), type)), apply("and", shifted(), mask));
  const clamp = (limit = 1n << BigInt(amount())) => {
    const floor = call("smax", value(), integerText(dice.pick([0n, -limit]), type));
    return call("smin", floor, integerText(limit - BigInt(dice.pick([1, 1, 0])), type));
  };
  const narrowed = (narrow = `i${dice.pick([8, 16, 32, 1 + amount()])}`) =>
    body.resize(body.resize(value(), type, narrow), narrow, type, dice.pick(["zext", "sext"]));
  const chosen = (left = value(), right = other()) =>
    body.select(
      apply(`icmp ${dice.pick(relations)}`, left, right),
      type,
      dice.pick([left, right]),
      dice.oneIn(2) ? apply("sub", left, right) : right,
    );
  const checked = ([result, overflows] = withOverflow(body, type, depth)) =>
    body.select(overflows, type, other(), result);
  const rotated = (left = value()) => call(dice.pick(["fshl", "fshr"]), left, dice.oneIn(2) ? left : value(), other());
  return dice.weighted([
    [24, () => plain(value(), other())],
    [2, () => apply("sub", constant(body, type), value())],
    [5, shifted],
    [3, () => plain(value(), shifted())],
    [2, () => apply(dice.pick(shifts), dice.oneIn(2) ? shifted() : apply("and", value(), field()), amount())],
    [4, () => apply("and", dice.oneIn(2) ? shifted() : value(), field())],
    [1, () => plain(value(), apply("xor", value(), -1))],
    [3, () => plain(other(), flag())],
    [3, narrowed],
    [2, () => plain(narrowed(), narrowed())],
    [2, insert],
    [1, clamp],
    [2, chosen],
    [1, checked],
    [bits <= 64 ? 1 : 0, rotated],
    [2, () => variableShift(body, type, depth)],
    [bits <= 64 ? 2 : 0, () => division(body, type, depth)],
    [2, () => call(dice.pick(["smin", "smax", "umin", "umax"]), value(), other())],
    [1, () => call(dice.pick(["uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"]), value(), other())],
    [1, () => call(dice.pick(["abs", "abs", "ctlz", "cttz"]), value(), "i1 false")],
    [1, () => call(dice.pick(["ctpop", "bitreverse", ...(bits % 16 ? [] : ["bswap", "bswap", "bswap"])]), value())],
  ])();
}

export function condition(body: Body, depth: number): string {
  const { dice } = body;
  const make = (): string => {
    const scalars = body.around.palette.filter((type) => isFloat(type) || (isInteger(type) && type !== "i1"));
    const type = dice.pick(scalars);
    const value = () => expression(body, type, depth - 1);
    const compare = (left: string, right: string | number, names = relations) =>
      body.binary(`icmp ${dice.pick(names)}`, type, left, right);
    const part = () => condition(body, depth - 1);
    if (isFloat(type))
      return body.binary(`fcmp ${dice.pick(floatRelations)}`, type, value(), operand(body, type, depth - 1));
    const withSelf = (left = value()) =>
      compare(body.binary(dice.pick(["add", "sub"]), type, left, operand(body, type, 0)), left);
    return dice.weighted([
      [10, () => compare(value(), operand(body, type, depth - 1))],
      [4, () => compare(value(), dice.pick([0, 0, 0, -1, 1]))],
      [4, () => compare(body.binary("and", type, value(), constant(body, type)), 0, ["eq", "ne"])],
      [2, () => compare(body.binary("add", type, value(), constant(body, type)), constant(body, type))],
      [1, withSelf],
      [1, () => withOverflow(body, type, depth - 1)[1]],
      [1, () => expression(body, "i1", 0)],
      [
        1,
        () => body.binary(`icmp ${dice.pick(["eq", "ne"])}`, "ptr", expression(body, "ptr", 0), pointer(body, false)),
      ],
      [depth > 0 ? 2 : 0, () => body.binary(dice.pick(["and", "or", "xor"]), "i1", part(), part())],
      [depth > 0 ? 1 : 0, () => body.select(part(), "i1", part(), "false")],
      [depth > 0 ? 1 : 0, () => body.select(part(), "i1", "true", part())],
    ])();
  };
  return dice.part(make, () => "true");
}
