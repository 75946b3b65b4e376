/** Shapes that one pass looks for, and that chance would hardly ever make. Each also comes slightly wrong. */
import type { Body } from "./body.js";
import { keep } from "./calls.js";
import { expression, observe, operand, someVariable } from "./expressions.js";
import { condition, relations } from "./integers.js";
import { pointer, storeToRegion } from "./memory.js";
import { statements } from "./statements.js";
import { constantText, integerText } from "./types.js";

const element = (body: Body, type: string, base: string, index: string | number): string =>
  body.value(`getelementptr inbounds ${type}, ptr ${base}, i32 ${index}`);
const word = (body: Body, depth = 1): string => expression(body, "i32", depth);

/** Runs `work` only if the condition holds. */
function when(body: Body, test: string, work: () => void): void {
  const [yes, done] = [body.label(), body.label()];
  body.branch(test, yes, done, yes);
  work();
  body.jump(done);
}

/** A number put together from bytes, or taken apart, in either order. */
function byteWise(body: Body): void {
  const { dice } = body;
  const count = dice.pick([2, 3, 4, 4, 8]);
  const type = count > 4 ? "i64" : "i32";
  const [base, first, isBigEndian, isLoad] = [pointer(body, true), dice.below(9), dice.oneIn(2), dice.oneIn(2)];
  let value = isLoad ? null : expression(body, type, 1);
  for (let at = 0; at < count; at++) {
    const address = element(body, "i8", base, first + (dice.oneIn(20) ? 0 : at));
    const shift = 8 * (isBigEndian ? count - 1 - at : at);
    const shifted = (op: string, source: string) => (shift ? body.binary(op, type, source, shift) : source);
    if (dice.oneIn(12)) storeToRegion(body, "i8", 0);
    if (isLoad) {
      const term = shifted("shl", body.resize(body.load({ address, type: "i8" }), "i8", type));
      value = value ? body.binary("or", type, value, term) : term;
    } else body.store({ address, type: "i8" }, body.resize(shifted("lshr", value), type, "i8"));
  }
  if (isLoad) keep(body, value, type);
}

/** A table of rows that only such loads read, with small entries or a run of equal rows at one end. */
function lookUp(body: Body): void {
  const { dice } = body;
  const [count, width, type] = [dice.pick([4, 16, 64]), dice.between(1, 3), dice.pick(["i16", "i32", "i32"])];
  const [low, high] = [dice.pick([0, dice.below(count)]), dice.pick([count, dice.below(count)])];
  const least = BigInt(dice.pick([0, 0, -100, 1000]));
  const entry = () => (dice.oneIn(40) ? constantText(dice, type) : least + dice.bits(dice.pick([4, 8])));
  const row = () => `[${Array.from({ length: width }, () => `${type} ${entry()}`).join(", ")}]`;
  const filler = row();
  const rows = Array.from({ length: count }, (_, at) => (at < low || at > high ? filler : row()));
  const table = body.around.table(`[${width} x ${type}]`, rows);
  for (let loads = dice.between(1, 2); loads > 0; loads--) {
    const start = element(body, `[${width} x ${type}]`, table, body.binary("and", "i32", word(body), count - 1));
    const column = dice.oneIn(4) ? body.binary("urem", "i32", word(body), width) : dice.below(width);
    keep(body, body.load({ address: element(body, type, start, column), type }), type);
  }
}

/** Unrolled rounds, each of which reads results from several rounds before, as in a hash function. */
function recurrence(body: Body): void {
  const { dice } = body;
  const values = Array.from({ length: dice.pick([2, 4, 8, 16]) }, () => word(body, 0));
  const distances = [values.length, dice.between(1, values.length), dice.between(1, values.length)];
  const [isStored, base] = [dice.oneIn(2), pointer(body, true)];
  const amounts = Array.from({ length: dice.pick([1, 1, 4]) }, () => dice.between(1, 31));
  const count = dice.between(6, 30);
  for (let round = 0; round < count; round++) {
    const [oldest, second, third] = distances.map((distance) => values.at(-distance));
    const turned = body.intrinsic("fshl", "i32", [second, second, `${amounts[round % amounts.length]}`]);
    const sum = body.binary("add", "i32", body.binary("xor", "i32", turned, third), oldest);
    values.push(body.binary("add", "i32", sum, constantText(dice, "i32")));
    if (isStored) body.store({ address: element(body, "i32", base, round), type: "i32" }, values.at(-1));
  }
  for (const value of values.slice(-dice.between(1, 4))) observe(body, value, "i32");
}

/** Tests of the same two values, or of neighbouring constants, of which one says something about the next. */
function relatedTests(body: Body): void {
  const { dice } = body;
  const [left, right] = [word(body), operand(body, "i32", 0)];
  const test = () => {
    const other = dice.oneIn(3) ? body.binary("add", "i32", right, dice.pick([1, -1])) : right;
    return body.binary(`icmp ${dice.pick(relations)}`, "i32", ...(dice.oneIn(4) ? [other, left] : [left, other]));
  };
  const use = () => {
    const value = dice.oneIn(2) ? body.binary("sub", "i32", left, right) : body.resize(test(), "i1", "i32");
    keep(body, value, "i32");
  };
  for (let count = dice.between(1, 3); count > 0; count--)
    when(body, test(), () => (dice.oneIn(2) ? when(body, test(), use) : use()));
  if (dice.oneIn(2)) use();
}

/** A pointer that walks, perhaps beside an index. */
function walk(body: Body): void {
  const { dice } = body;
  const type = dice.pick(["i8", "i16", "i32", "i32"]);
  const count = body.binary("add", "i32", body.binary("and", "i32", word(body), 7), 1);
  const [source, target] = [pointer(body, true), pointer(body, true)];
  const [cursor, index] = [body.hidden("ptr", source), body.hidden("i32", "0")];
  const [stride, end] = [dice.pick([1, 1, 2]), element(body, type, source, count)];
  const [top, done] = [body.label(), body.label()];
  body.jump(top);
  const [at, ordinal] = [body.load(cursor), body.load(index)];
  const read = (offset: number) => body.load({ address: element(body, type, at, offset), type });
  const value = body.binary("add", type, read(0), dice.oneIn(2) ? read(1) : operand(body, type, 0));
  const place = body.binary("add", "i32", body.binary("mul", "i32", ordinal, stride), dice.below(4));
  body.store({ address: element(body, type, target, place), type }, value);
  body.store(cursor, element(body, type, at, 1));
  body.store(index, body.binary("add", "i32", ordinal, 1));
  const more = dice.oneIn(2)
    ? `icmp ${dice.pick(["ne", "ugt"])} ptr ${end}, ${body.load(cursor)}`
    : `icmp ${dice.pick(["ne", "ugt", "sgt"])} i32 ${count}, ${body.load(index)}`;
  body.branch(body.value(more), top, done, done);
}

/** Undefined bits that never reach the output. */
function partlyDefined(body: Body): void {
  const { dice } = body;
  const type = dice.pick(["i8", "i16", "i32"]);
  if (dice.oneIn(2)) {
    const any = body.resize(body.value(`freeze ${type} ${dice.pick(["undef", "poison"])}`), type, "i64");
    const beyond = body.binary("lshr", "i64", any, type.slice(1));
    keep(body, body.binary("add", "i64", beyond, body.binary("sub", "i64", any, any)), "i64");
    return;
  }
  const [late, test] = [body.hidden(type, "undef"), condition(body, 1)];
  when(body, test, () => body.store(late, expression(body, type, 1)));
  statements(body, 0, 1);
  when(body, test, () => keep(body, body.load(late), type));
}

/** A value that memory holds too, whichever way control goes. */
function cached(body: Body): void {
  const field = { address: element(body, "i32", pointer(body, true), body.dice.below(4)), type: "i32" };
  const copy = someVariable(body, "i32") ?? body.hidden("i32", "0");
  body.store(copy, body.load(field));
  when(body, condition(body, 1), () => {
    statements(body, 0, 1);
    if (!body.dice.oneIn(4)) body.store(copy, body.load(field));
  });
}

/**
 * Volatile accesses to the interrupt controller, whose registers are not memory: two set and clear the same bits, and
 * the priorities keep only some of theirs. So an access that is lost, forwarded or moved past a store shows.
 */
function device(body: Body): void {
  const { dice } = body;
  for (let count = dice.between(2, 5); count > 0; count--) {
    const address = `inttoptr (i32 ${integerText(0xe000e000 + dice.pick([0x100, 0x180, 0x100, 0x180, 0x400, 0x404, 0x408]), "i32")} to ptr)`;
    if (dice.oneIn(2)) body.emit(`store volatile i32 ${operand(body, "i32", 1)}, ptr ${address}`);
    else keep(body, body.value(`load volatile i32, ptr ${address}`), "i32");
  }
}

/** An operation whose promise is often broken, its type, and a condition under which it is kept. */
function promise(body: Body): [value: string, type: string, isKept: string] {
  const { dice } = body;
  const type = dice.pick(["i8", "i16", "i32", "i32", "i64"]);
  const [left, right] = [expression(body, type, 1), operand(body, type, 0)];
  const apply = (op: string, first = left, second: string | number = right) => body.binary(op, type, first, second);
  const areSmall = () => apply("icmp ult", apply("or"), 4);
  const cast = (op: string, to: string) => body.value(`${op} ${type} ${left} to ${to}`);
  return dice.pick([
    () => [apply(`${dice.pick(["add", "mul", "shl"])} ${dice.pick(["nuw", "nsw", "nuw nsw"])}`), type, areSmall()],
    () => [apply("sub nuw"), type, apply("icmp uge")],
    () => [apply("or disjoint"), type, apply("icmp eq", apply("and"), 0)],
    () => [apply(dice.pick(["lshr exact", "ashr exact"]), left, 1), type, apply("icmp eq", apply("and", left, 1), 0)],
    () => [cast("trunc nuw", "i1"), "i1", apply("icmp ult", left, 2)],
    () => [cast(dice.pick(["trunc nuw", "trunc nsw"]), "i5"), "i5", apply("icmp ult", left, 16)],
    () => [cast("zext nneg", "i70"), "i70", apply("icmp sge", left, 0)],
  ])();
}

/** Poison that a select leaves behind, or that `freeze` makes one value of the right width. */
function poison(body: Body): void {
  const { dice } = body;
  const [made, from, isKept] = promise(body);
  const type = dice.pick([from, from, "i1", "i8", "i32"]);
  let value = body.resize(made, from, type, dice.pick(["zext", "sext"]));
  if (dice.oneIn(2)) {
    value = body.value(`freeze ${type} ${value}`);
    keep(body, body.binary("lshr", "i96", body.resize(value, type, "i96"), type.slice(1)), "i96");
  }
  const other = operand(body, type, 0);
  const isBroken = () => body.binary("xor", "i1", isKept, "true");
  const safe = dice.oneIn(2) ? body.select(isKept, type, value, other) : body.select(isBroken(), type, other, value);
  observe(body, safe, type);
}

export function idiom(body: Body): void {
  body.dice.pick([
    byteWise,
    byteWise,
    lookUp,
    lookUp,
    recurrence,
    relatedTests,
    relatedTests,
    relatedTests,
    walk,
    walk,
    partlyDefined,
    cached,
    device,
    device,
    poison,
    poison,
    poison,
  ])(body);
}
