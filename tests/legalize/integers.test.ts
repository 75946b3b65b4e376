import test from "ava";
import { m0, m4, m23 } from "../support/machines.js";
import { bitsOf, type Case, checkCases, intrinsic, randomSource } from "./cases.js";

const predicates = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/** By name: the instructions that compute `r` from `a`, `b` and `c`, for any values. Other names start with `r`. */
type Template = (type: string, r: string, a: string, b: string, c: string) => string;

const binary =
  (op: string): Template =>
  (type, r, a, b) =>
    `${r} = ${op} ${type} ${a}, ${b}`;
const calling =
  (name: string, count: number, ...more: string[]): Template =>
  (type, r, ...operands) =>
    `${r} = ${intrinsic(type, name, [type], ...operands.slice(0, count).map((each) => `${type} ${each}`), ...more)}`;
const withAmount =
  (inner: Template): Template =>
  (type, r, a, b, c) =>
    `${r}.n = urem ${type} ${b}, ${bitsOf(type)}\n${inner(type, r, a, `${r}.n`, c)}`;
const dividing =
  (inner: Template): Template =>
  (type, r, a, b, c) =>
    `${r}.up = add ${type} ${b}, 1\n${r}.bad = icmp ult ${type} ${r}.up, 2
${r}.d = select i1 ${r}.bad, ${type} 1, ${type} ${b}\n${inner(type, r, a, `${r}.d`, c)}`;
const recomputing =
  (op: string): Template =>
  (type, r, a, b) =>
    `${r}.q = ${op} ${type} ${a}, ${b}\n${r}.p = mul ${type} ${r}.q, ${b}\n${r}.m = sub ${type} ${a}, ${r}.p
${r} = xor ${type} ${r}.m, ${r}.q`;
const comparing =
  (predicate: string): Template =>
  (type, r, a, b, c) =>
    `${r}.t = icmp ${predicate} ${type} ${a}, ${b}\n${r} = select i1 ${r}.t, ${type} ${c}, ${type} -3`;
const checking =
  (name: string): Template =>
  (type, r, a, b) =>
    `${r}.s = ${intrinsic(`{${type}, i1}`, `${name}.with.overflow`, [type], `${type} ${a}`, `${type} ${b}`)}
${r}.v = extractvalue {${type}, i1} ${r}.s, 0\n${r}.o = extractvalue {${type}, i1} ${r}.s, 1
${r}.e = sext i1 ${r}.o to ${type}\n${r} = xor ${type} ${r}.v, ${r}.e`;
/** The flags hold, since the operands are halved first. */
const promising =
  (op: string, halve: string): Template =>
  (type, r, a, b) =>
    `${r}.a = ${halve} ${type} ${a}, 1\n${r}.b = ${halve} ${type} ${b}, 1\n${r} = ${op} ${type} ${r}.a, ${r}.b`;
const throughWidth =
  (extend: string, bits: (own: number) => number): Template =>
  (type, r, a) => {
    const other = bits(bitsOf(type));
    const [there, back] = other < bitsOf(type) ? ["trunc", extend] : [extend, "trunc"];
    const turned = other < bitsOf(type) ? `xor i${other} ${r}.t, 1` : `lshr i${other} ${r}.t, 2`;
    return `${r}.t = ${there} ${type} ${a} to i${other}\n${r}.u = ${turned}\n${r} = ${back} i${other} ${r}.u to ${type}`;
  };
const powerTest =
  (predicate: string, limit: number): Template =>
  (type, r, a, _, c) =>
    `${calling("ctpop", 1)(type, `${r}.n`, a, a, a)}\n${comparing(predicate)(type, r, `${r}.n`, `${limit}`, c)}`;

const templates: Template[] = [
  ...["add", "sub", "mul", "and", "or", "xor"].map(binary),
  ...["shl", "lshr", "ashr"].map((op) => withAmount(binary(op))),
  ...["udiv", "sdiv", "urem", "srem"].map((op) => dividing(binary(op))),
  ...["udiv", "sdiv"].map((op) => dividing(recomputing(op))),
  ...predicates.map(comparing),
  ...["smin", "smax", "umin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"].map((name) => calling(name, 2)),
  ...["ushl.sat", "sshl.sat"].map((name) => withAmount(calling(name, 2))),
  ...["abs", "ctlz", "cttz"].map((name) => calling(name, 1, "i1 false")),
  ...["ctpop", "bitreverse"].map((name) => calling(name, 1)),
  ...["fshl", "fshr"].map((name) => calling(name, 3)),
  (type, r, a, b) => calling("fshl", 3)(type, r, a, a, b),
  ...["uadd", "sadd", "usub", "ssub", "umul", "smul"].map(checking),
  promising("add nuw", "lshr"),
  promising("add nsw", "ashr"),
  promising("sub nsw", "lshr"),
  ...["zext", "sext"].flatMap((extend) => [
    throughWidth(extend, (own) => own >> 1),
    throughWidth(extend, (own) => own + 5),
    throughWidth(extend, () => 1),
  ]),
  powerTest("ult", 2),
  powerTest("ne", 1),
];

/** Not for chains: on Thumb-1, llc 22 gets these wrong when an operand is the constant zero. */
const threeWayTemplates = ["scmp", "ucmp"].map(
  (name): Template =>
    (type, r, a, b) =>
      `${r} = ${intrinsic(type, name, [type, type], `${type} ${a}`, `${type} ${b}`)}`,
);

function constantCases(type: string): string[] {
  const bits = bitsOf(type);
  const amounts = [...new Set([1, 5, 31, 32, 33, 64, bits - 1])].filter((amount) => amount < bits);
  const constants = [0n, 1n, 2n, 8n, -1n, -2n, 10n, 1n << BigInt(bits - 2), -(1n << BigInt(bits - 1))];
  const divisors = constants.filter((value) => BigInt.asIntN(bits, value) !== 0n && value !== -1n);
  return [
    ...amounts.flatMap((amount) => [
      ...["shl", "lshr", "ashr"].map((op) => `%r = ${op} ${type} %a, ${amount}`),
      calling("fshr", 3)(type, "%r", "%a", "%b", `${amount}`),
    ]),
    ...divisors.flatMap((value) =>
      ["udiv", "sdiv", "urem", "srem", "mul", "and"].map((op) => `%r = ${op} ${type} %a, ${value}`),
    ),
    ...constants.flatMap((value) =>
      ["eq", "ugt", "slt", "sgt"].map((each) => comparing(each)(type, "%r", "%a", `${value}`, "%b")),
    ),
    `switch ${type} %a, label %join [${[0, 2, -1, -10].map((value) => `${type} ${value}, label %${value < 0 ? "low" : "high"}`).join(" ")}]
low: br label %join\nhigh: br label %join\njoin: %r = phi ${type} [%b, %entry], [1, %low], [%c, %high]`,
    ...(bits % 16 === 0 ? [calling("bswap", 1)(type, "%r", "%a", "", "")] : []),
  ];
}

/** Each operation takes the others' results, in whatever state of extension those leave them, and loops back by phis. */
function chain(type: string, seed: number): Case {
  const random = randomSource(seed);
  const names = ["%x", "%y", "%c", "%x", "%y", `${random(9) - 4}`];
  const pick = () => names[names.length - 1 - Math.min(random(names.length), random(names.length))];
  const steps = Array.from({ length: 5 }, (_, step) => {
    const text = templates[random(templates.length)](type, `%s${step}`, pick(), pick(), pick());
    names.push(`%s${step}`);
    return text;
  });
  const body = `br label %loop
loop: %x = phi ${type} [%a, %entry], [%s4, %loop]\n%y = phi ${type} [%b, %entry], [${pick()}, %loop]
%again = phi i1 [true, %entry], [false, %loop]\n${steps.join("\n")}\nbr i1 %again, label %loop, label %done
done: %r = add ${type} %s4, %s2`;
  return { operand: type, result: type, body };
}

const widthsByMachine = new Map([
  [m0, [7, 8, 16, 32, 40, 64, 65]],
  [m4, [8, 16, 24, 32, 33, 64, 128]],
  [m23, [16, 32, 96]],
]);

for (const [machine, widths] of widthsByMachine) {
  const types = widths.map((bits) => `i${bits}`);
  test(`${machine.name}: every operation at every width`, (t) => {
    const cases = types.flatMap((type) =>
      [
        ...[...templates, ...threeWayTemplates].map((template) => template(type, "%r", "%a", "%b", "%c")),
        ...constantCases(type),
      ].map((body) => ({
        operand: type,
        result: type,
        body,
      })),
    );
    checkCases(t, cases, machine);
  });

  test(`${machine.name}: chains of operations`, (t) => {
    const narrow = types.filter((type) => bitsOf(type) <= 64);
    checkCases(
      t,
      Array.from({ length: 120 }, (_, seed) => chain(narrow[seed % narrow.length], seed + widths[0] * 1000)),
      machine,
    );
  });
}

test("single bits, and 256 of them", (t) => {
  const shared = [
    ...["add", "sub", "mul", "and", "or", "xor"].map(binary),
    ...["smin", "umax", "sadd.sat", "usub.sat"].map((name) => calling(name, 2)),
  ];
  const cases = [
    ...shared.flatMap((template) => ["i1", "i256"].map((type) => [type, template(type, "%r", "%a", "%b", "%c")])),
    ...["%n, i1 false", "true, i1 %n", "%n, i1 %c"].map((arms) => [
      "i1",
      `%n = xor i1 %b, true\n%r = select i1 %a, i1 ${arms}`,
    ]),
    ...predicates.map((predicate) => ["i1", `%r = icmp ${predicate} i1 %a, %b`]),
    ...["shl", "ashr"].map((op) => ["i256", withAmount(binary(op))("i256", "%r", "%a", "%b", "%c")]),
    ["i256", comparing("slt")("i256", "%r", "%a", "%b", "%c")],
  ];
  checkCases(
    t,
    cases.map(([type, body]) => ({ operand: type, result: type, body })),
    m4,
  );
});
