import test from "ava";
import { m0, m4 } from "../support/machines.js";
import { bitsOf, type Case, checkCases, intrinsic } from "./cases.js";

function vectorCases(count: number, lane: string): Case[] {
  const type = `<${count} x ${lane}>`;
  const mask = `<${count} x i1>`;
  const isFloat = lane[0] !== "i";
  const compare = `%t = ${isFloat ? "fcmp olt" : "icmp slt"} ${type} %a, %b`;
  const order = Array.from({ length: count }, (_, index) => `i32 ${(3 * index + 1) % (2 * count)}`);
  const reductions = isFloat ? [] : ["add", "mul", "and", "xor", "smax", "umin"];
  const rows = [
    ...(isFloat ? ["fadd", "fdiv"] : ["add", "mul", "xor"]).map((op) => [type, `%r = ${op} ${type} %a, %b`]),
    [mask, `${compare}\n%r = xor ${mask} %t, zeroinitializer`],
    [type, `${compare}\n%r = select ${mask} %t, ${type} %b, ${type} %c`],
    [type, `%t = icmp ult i32 %a.row, 9\n%r = select i1 %t, ${type} %b, ${type} %c`],
    [type, `%r = shufflevector ${type} %a, ${type} %b, <${count} x i32> <${order.join(", ")}>`],
    [lane, `%n = urem i32 %b.row, ${count}\n%r = extractelement ${type} %a, i32 %n`],
    [
      type,
      `%n = urem i32 %b.row, ${count}\n%e = extractelement ${type} %b, i32 0\n%r = insertelement ${type} %a, ${lane} %e, i32 %n`,
    ],
    [
      type,
      `%slot = alloca ${type}\nstore volatile ${type} %a, ptr %slot, align 1\n%r = load volatile ${type}, ptr %slot, align 1`,
    ],
    [`<${bitsOf(type) / 2} x i2>`, `%r = bitcast ${type} %a to <${bitsOf(type) / 2} x i2>`],
    [type, `%r = ${intrinsic(type, isFloat ? "copysign" : "umax", [type], `${type} %a`, `${type} %b`)}`],
    ...reductions.map((name) => [lane, `%r = ${intrinsic(lane, `vector.reduce.${name}`, [type], `${type} %a`)}`]),
  ];
  if (isFloat) rows.push([lane, `%r = ${intrinsic(lane, "vector.reduce.fadd", [type], `${lane} 1.0`, `${type} %a`)}`]);
  else rows.push([`<${count} x i50>`, `%r = sext ${type} %a to <${count} x i50>`]);
  return rows.map(([result, body]) => ({ operand: type, result, body }));
}

const shapes: [number, string][] = [
  [4, "i8"],
  [3, "i16"],
  [8, "i1"],
  [6, "i5"],
  [2, "i40"],
  [4, "i32"],
  [2, "float"],
  [2, "double"],
];

for (const machine of [m0, m4]) {
  test(`${machine.name}: vectors`, (t) => {
    checkCases(
      t,
      shapes.flatMap(([count, lane]) => vectorCases(count, lane)),
      machine,
    );
  });
}
