import test from "ava";
import { m0, m4, m4Softfp, m7 } from "../support/machines.js";
import { bitsOf, type Case, checkCases, intrinsic } from "./cases.js";

const predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(" ");
const types = ["half", "float", "double"];

function arithmetic(type: string): Case[] {
  const call = (name: string, ...names: string[]) =>
    intrinsic(type, name, [type], ...names.map((each) => `${type} ${each}`));
  const bodies = [
    ...["fadd", "fsub", "fmul", "fdiv"].map((op) => `%r = ${op} ${type} %a, %b`),
    `%p = fmul ${type} %a, %b\n%r = fsub ${type} %c, %p`,
    `%r = fneg ${type} %a`,
    `%r = fmul ${type} %a, 2.0`,
    ...["fabs", "sqrt", "floor", "ceil", "trunc", "round", "rint", "nearbyint"].map(
      (name) => `%r = ${call(name, "%a")}`,
    ),
    `%r = ${call("copysign", "%a", "%b")}`,
    // Which zero these give is open, so the sign goes.
    ...["minnum", "maxnum"].map((name) => `%m = ${call(name, "%a", "%b")}\n%r = fadd ${type} %m, 0.0`),
    `%t = fcmp olt ${type} %a, %b\nbr i1 %t, label %less, label %join
less: %n = fneg ${type} %c\nbr label %join\njoin: %r = phi ${type} [%n, %less], [1.0, %entry]`,
  ];
  if (type !== "half") {
    bodies.push(
      `%r = ${call("fma", "%a", "%b", "%c")}`,
      // Both compilers fuse these on the same cores.
      ...[
        ["%n", "%b"],
        ["%b", "%n"],
      ].map(([factor, addend]) => `%n = fneg ${type} %a\n%r = ${call("fmuladd", factor, "2.0", addend)}`),
      `%r = frem ${type} %a, 3.0`,
      `%r = ${intrinsic(type, "ldexp", [type, "i32"], `${type} %a`, "i32 %b.row")}`,
      `%r = ${intrinsic(type, "powi", [type, "i32"], `${type} %a`, "i32 %b.row")}`,
      `%s = ${intrinsic(`{${type}, i32}`, "frexp", [type, "i32"], `${type} %a`)}\n%r = extractvalue {${type}, i32} %s, 0`,
    );
  }
  const integer = `i${bitsOf(type)}`;
  // Of two zeros, the negative one has the lesser encoding as a signed integer.
  const extremes = Object.entries({ minimum: "lt", maximum: "gt" }).map(([name, order]) => ({
    body: `%r = ${call(name, "%a", "%b")}`,
    reference: `%same = fcmp oeq ${type} %a, %b\n%sign = icmp s${order} ${integer} %a.bits, %b.bits
%wins = fcmp o${order} ${type} %a, %b\n%first = select i1 %same, i1 %sign, i1 %wins
%pick = select i1 %first, ${type} %a, ${type} %b\n%bad = fcmp uno ${type} %a, %a\n%r = select i1 %bad, ${type} %a, ${type} %pick`,
  }));
  return [...bodies.map((body) => ({ body })), ...extremes].map((each) => ({ operand: type, result: type, ...each }));
}

function tests(type: string): Case[] {
  const bodies = [
    ...predicates.map((predicate) => `%r = fcmp ${predicate} ${type} %a, %b`),
    ...["oeq", "une", "one", "ult"].flatMap((predicate) =>
      ["0.0", "-1.0"].map((value) => `%r = fcmp ${predicate} ${type} %a, ${value}`),
    ),
    ...predicates.flatMap((predicate) =>
      ["2.5", "-0.0", "0x7FF0000000000000"].map(
        (limit) => `%m = ${intrinsic(type, "fabs", [type], `${type} %a`)}\n%r = fcmp ${predicate} ${type} %m, ${limit}`,
      ),
    ),
    ...[1, 3, 8, 60, 96, 144, 264, 504, 516, 519, 682, 1020].map(
      (classes) => `%r = ${intrinsic("i1", "is.fpclass", [type], `${type} %a`, `i32 ${classes}`)}`,
    ),
  ];
  return bodies.map((body) => ({ operand: type, result: "i1", body }));
}

function conversions(type: string): Case[] {
  const integers = ["i8", "i32", "i40", "i64"].flatMap((integer) => [
    ...["sitofp", "uitofp"].map((op) => ({
      operand: integer,
      result: type,
      body: `%r = ${op} ${integer} %a to ${type}`,
    })),
    ...["fptosi.sat", "fptoui.sat"].map((name) => ({
      operand: type,
      result: integer,
      body: `%r = ${intrinsic(integer, name, [integer, type], `${type} %a`)}`,
    })),
  ]);
  const floats = types
    .filter((other) => other !== type)
    .map((other) => ({
      operand: type,
      result: other,
      body: `%r = ${types.indexOf(other) < types.indexOf(type) ? "fptrunc" : "fpext"} ${type} %a to ${other}`,
    }));
  return [...integers, ...floats];
}

for (const machine of [m0, m4, m4Softfp, m7]) {
  test(`${machine.name}: arithmetic, tests and conversions`, (t) => {
    checkCases(
      t,
      types.flatMap((type) => [...arithmetic(type), ...tests(type), ...conversions(type)]),
      machine,
    );
  });
}

test("conversions of 128-bit integers", (t) => {
  // libgcc has none of these, so the references work on two halves of 48 bits, which doubles hold exactly.
  const scale = `${2 ** 48}.0`;
  const toDouble = (high: string) => `%h = ${high === "sitofp" ? "ashr" : "lshr"} i96 %a, 48
%h48 = trunc i96 %h to i48\n%l48 = trunc i96 %a to i48\n%hf = ${high} i48 %h48 to double\n%lf = uitofp i48 %l48 to double
%scaled = fmul double %hf, ${scale}\n%r = fadd double %scaled, %lf`;
  const shifted = "%w = sext i50 %a to i128\n%n = mul i32 %b.row, 4\n%n128 = zext i32 %n to i128";
  const inRange = (type: string) => `%m = ${intrinsic(type, "fabs", [type], `${type} %a`)}
%fits = fcmp olt ${type} %m, 0x4500000000000000\n%f = select i1 %fits, ${type} %a, ${type} 1.0`;
  const cases: Case[] = [
    ...Object.entries({ sitofp: "sext", uitofp: "zext" }).map(([op, extend]) => ({
      operand: "i96",
      result: "double",
      body: `%w = ${extend} i96 %a to i128\n%r = ${op} i128 %w to double`,
      reference: toDouble(op),
    })),
    {
      operand: "i50",
      result: "float",
      body: `${shifted}\n%s = shl i128 %w, %n128\n%r = sitofp i128 %s to float`,
      reference: `${shifted}\n%d = sitofp i50 %a to double
%s = ${intrinsic("double", "ldexp", ["double", "i32"], "double %d", "i32 %n")}\n%r = fptrunc double %s to float`,
    },
    ...["float", "double"].map((type) => ({
      operand: type,
      result: "i128",
      body: `${inRange(type)}\n%r = fptosi ${type} %f to i128`,
      reference: `${inRange(type)}\n%q = fdiv ${type} %f, ${scale}\n%h = fptosi ${type} %q to i64
%hf = sitofp i64 %h to ${type}\n%p = fmul ${type} %hf, ${scale}\n%d = fsub ${type} %f, %p\n%l = fptosi ${type} %d to i64
%hw = sext i64 %h to i128\n%lw = sext i64 %l to i128\n%s = shl i128 %hw, 48\n%r = add i128 %s, %lw`,
    })),
  ];
  checkCases(t, cases, m4);
});
