/** Loops, switches and graphs of jumps. Every cycle has a counter that no other statement writes. */
import type { Body } from "./body.js";
import { expression, operand, someVariable } from "./expressions.js";
import { condition } from "./integers.js";
import { statements } from "./statements.js";
import { bitsOf, constantText, integerText, integerValue, isInteger } from "./types.js";

/** The counter moves by a stride from any start, and may wrap unless the test is one of order. */
export function countedLoop(body: Body, depth: number): void {
  const { dice } = body;
  const type = dice.pick(["i32", "i32", "i32", "i32", "i8", "i16", "i64"]);
  const most = dice.pick([1, 3, 3, 7]);
  const stride = dice.pick([1, 1, 1, 1, -1, -1, 2, 4, -4, 12]);
  const relation = dice.pick(["ne", "ne", ...(stride > 0 ? ["ult", "slt"] : ["ugt", "sgt"])]);
  const isTestedFirst = dice.oneIn(2);
  const apply = (op: string, left: string, right: string | number) => body.binary(op, type, left, right);
  const atLeastOne = (count: string) => (isTestedFirst ? count : apply("add", count, 1));
  const count = dice.oneIn(2) ? `${most + 1}` : atLeastOne(apply("and", expression(body, type, 1), most));
  const origin = relation === "ne" && dice.oneIn(2) ? operand(body, type, 0) : `${dice.pick([0, 0, 0, 1, 20])}`;
  const far = apply("add", origin, apply("mul", count, Math.abs(stride)));
  const [first, limit] = stride > 0 ? [origin, far] : [far, origin];
  const [counter, ordinal] = [body.hidden(type, first), body.hidden("i32", "0")];
  const [top, next, done] = [body.label(), body.label(), body.label()];
  const test = (follows: string) =>
    body.branch(apply(`icmp ${relation}`, body.load(counter), limit), top, done, follows);
  if (isTestedFirst) test(top);
  else body.jump(top);
  const low = () => body.binary("and", "i32", body.resize(body.load(counter), type, "i32"), 15);
  const indexes = [...body.indexes, dice.oneIn(4) ? low : () => body.load(ordinal)];
  const reader = someVariable(body, type);
  const read = () =>
    reader && body.store(reader, apply(dice.pick(["add", "xor"]), body.load(reader), body.load(counter)));
  body.within({ indexes, exits: [next, done], trips: body.trips * (most + 1) }, () => {
    if (dice.oneIn(3)) read();
    statements(body, depth, dice.between(1, 3));
  });
  body.jump(next);
  body.store(counter, apply("add", body.load(counter), stride));
  body.store(ordinal, body.binary("add", "i32", body.load(ordinal), 1));
  test(done);
  if (dice.oneIn(3)) read();
}

/** Distinct, in runs and with gaps. */
function caseValues(body: Body, type: string, count: number): string[] {
  const { dice } = body;
  const gaps = dice.pick([
    [1],
    [1],
    [1, 1, 1, 2, 3],
    [4],
    [1, 1, 1, 1, 1, 1, 300],
    [1, 7, 50, 1000, 2 ** 30],
    [90, 301],
  ]);
  let value = dice.pick([0n, 0n, 1n, -3n, integerValue(dice, bitsOf(type)), integerValue(dice, bitsOf(type)) - 3n]);
  const values = Array.from({ length: count }, () => {
    value += BigInt(dice.pick(gaps));
    return integerText(value - 1n, type);
  });
  return [...new Set(values)];
}

export function switchStatement(body: Body, depth: number): void {
  const { dice } = body;
  const type = dice.pick(body.around.palette.filter((each) => isInteger(each) && bitsOf(each) > 1));
  const values = caseValues(body, type, dice.pick([2, 3, 4, 5, 6, 9, 14, dice.pick([20, 60, 300])]));
  const isComplete = dice.oneIn(6);
  const misses = isComplete
    ? []
    : [values[0], values.at(-1), dice.pick(values)].flatMap((value) =>
        [-1n, 1n].map((step) => integerText(BigInt(value) + step, type)),
      );
  // A random value would seldom hit a case.
  const probes = [...values, ...misses];
  const row = body.binary("urem", "i32", expression(body, "i32", 1), probes.length);
  const table = body.around.table(type, probes);
  const probe = body.load({ type, address: body.value(`getelementptr ${type}, ptr ${table}, i32 ${row}`) });
  const masked = () =>
    body.binary("and", type, expression(body, type, 1), integerText(dice.pick([3, 7, 15, 28, 63]), type));
  const tested = isComplete ? probe : dice.pick([() => probe, () => probe, masked, () => expression(body, type, 1)])();

  const mapped = dice.oneIn(3) ? someVariable(body, dice.pick(body.around.palette)) : undefined;
  const arms = Array.from({ length: dice.between(2, Math.min(values.length + 1, mapped ? 40 : 12)) }, () =>
    body.label(),
  );
  const [fallback, done] = [body.label(), body.label()];
  const isOrdered = dice.oneIn(2);
  const cases = values.map(
    (value, at) => `${type} ${value}, label %${isOrdered ? arms[at % arms.length] : dice.pick([...arms, done])}`,
  );
  body.emit(`switch ${type} ${tested}, label %${fallback} [\n    ${cases.join("\n    ")}\n  ]`);
  body.start(fallback);
  body.emit(isComplete ? "unreachable" : `br label %${dice.pick([done, arms[0], arms.at(-1)])}`);
  const twin = dice.oneIn(2) ? dice.twins() : (make: () => void) => make();
  arms.forEach((arm, at) => {
    body.start(arm);
    if (mapped) body.store(mapped, constantText(dice, mapped.type));
    else twin(() => statements(body, arms.length > 4 ? 0 : depth, dice.between(1, 2)));
    body.emit(`br label %${!mapped && dice.oneIn(5) ? (arms[at + 1] ?? done) : done}`);
  });
  body.start(done);
}

/** Blocks that jump to one another at random, so that loops have several entries. Only a jump back burns fuel. */
export function jumpGraph(body: Body, depth: number): void {
  const { dice } = body;
  const fuel = body.hidden("i32", "4");
  const labels = Array.from({ length: dice.between(3, 7) }, () => body.label());
  const done = labels.at(-1);
  const leave = (targets: string[]) => {
    if (!dice.oneIn(8)) return body.emit(`br i1 ${condition(body, 1)}, label %${targets[0]}, label %${targets[1]}`);
    const addresses = targets.map((target) => `blockaddress(@${body.self.name}, %${target})`);
    const address = body.select(condition(body, 1), "ptr", addresses[0], addresses[1]);
    body.hasLabelAddresses = true;
    body.emit(`indirectbr ptr ${address}, [${targets.map((target) => `label %${target}`).join(", ")}]`);
  };
  leave([labels[0], dice.pick(labels.slice(1))]);
  body.within({ trips: body.trips * 4 }, () => {
    labels.slice(0, -1).forEach((label, at) => {
      body.start(label);
      statements(body, dice.oneIn(4) ? depth : 0, dice.below(3));
      const target = dice.below(labels.length);
      if (target <= at) {
        const [left, more] = [body.binary("sub", "i32", body.load(fuel), 1), body.label()];
        body.store(fuel, left);
        body.branch(body.binary("icmp sgt", "i32", left, 0), more, done, more);
      }
      leave(dice.oneIn(2) ? [labels[target], labels[at + 1]] : [labels[at + 1], labels[target]]);
    });
  });
  body.start(done);
}
