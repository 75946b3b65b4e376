/** Generated calls in both directions between our code and another compiler's. */
import test from "ava";
import { MORE_REGISTERS } from "../../src/ir/legal.js";
import { allMachines, linkAndRun, m0, m4, m4Softfp, m7 } from "../support/machines.js";
import { clangIr, gccObject, llcObject } from "../support/peers.js";
import { functionCode, sameAsLlc, thimbleObject } from "../support/programs.js";
import { randomSource } from "./cases.js";

interface CType {
  readonly name: string;
  /** The scalars in it, as the text that follows a variable's name, and their types. */
  readonly members: readonly (readonly [path: string, type: string])[];
  readonly definition: string;
}

const scalar = (name: string): CType => ({ name, members: [["", name]], definition: "" });
const promoted = ["int", "long long", "double"].map(scalar);
const scalars = [...promoted, ...["signed char", "unsigned short", "_Bool", "float", "float", "double"].map(scalar)];

function struct(name: string, fields: readonly (readonly [type: string, count: number])[]): CType {
  return {
    name,
    members: fields.flatMap(([type, count], field) =>
      Array.from({ length: count }, (_, index) => [`.f${field}[${index}]`, type] as const),
    ),
    definition: `typedef struct { ${fields.map(([type, count], field) => `${type} f${field}[${count}];`).join(" ")} } ${name};`,
  };
}

// biome-ignore format: a table
const structs = [
  struct("Byte3", [["char", 3]]), struct("Byte5", [["char", 5]]), struct("Short1", [["short", 1]]),
  struct("Word3", [["int", 3]]), struct("Word5", [["int", 5]]), struct("Mixed", [["char", 1], ["long long", 1]]),
  struct("Float1", [["float", 1]]), struct("Float3", [["float", 2], ["float", 1]]), struct("Float5", [["float", 5]]),
  struct("Double2", [["double", 2]]), struct("Double4", [["double", 4]]), struct("Both", [["float", 1], ["double", 1]]),
  struct("Large", [["short", 37]]), struct("LargeBytes", [["char", 67]]), struct("LargeAligned", [["long long", 9]]),
];

const FUNCTION_COUNT = 40;

/** A caller and a callee, each of which checks every member that it receives. */
function generate(seed: number): { caller: string; callee: string } {
  const random = randomSource(seed);
  const pick = (from: readonly CType[]) => from[random(from.length)];
  const filled = (type: CType, name: string) =>
    type.members.map(([path, member]) => [
      name + path,
      `(${member})${random(2) ? "-" : ""}${random(1 << 20)}${member === "long long" ? "0000007" : ""}`,
    ]);
  const assign = (values: string[][]) => values.map(([place, value]) => `${place} = ${value};`).join(" ");
  const check = (values: string[][], index: number) =>
    values.map(([place, value]) => `check(${place} == ${value}, ${index});`).join(" ");
  const header = `#include <stdarg.h>\n${structs.map(({ definition }) => definition).join("\n")}\nvoid check(int, int);\n`;
  let [caller, callee] = [header, header];
  for (let index = 0; index < FUNCTION_COUNT; index++) {
    const named = Array.from({ length: 1 + random(index % 4 === 0 ? 3 : 11) }, () =>
      pick(random(3) ? scalars : structs),
    );
    const extra =
      index % 4 === 0 ? Array.from({ length: 1 + random(6) }, () => pick(random(3) ? promoted : structs)) : [];
    // va_start needs a last parameter that is not promoted.
    if (extra.length > 0) named.push(pick([...promoted, ...structs]));
    const all = [...named, ...extra];
    const result = pick(random(2) ? scalars : structs);
    const values = all.flatMap((type, position) => filled(type, `p${position}`));
    const answer = filled(result, "r");
    const head = `${result.name} f${index}(${named.map(({ name }, position) => `${name} p${position}`).join(", ")}${extra.length > 0 ? ", ..." : ""})`;
    const fetches = extra.map(({ name }, position) => `${name} p${named.length + position} = va_arg(list, ${name});`);
    const start =
      extra.length > 0 ? `va_list list; va_start(list, p${named.length - 1}); ${fetches.join(" ")} va_end(list);` : "";
    callee += `${head} { ${start} ${check(values, index)} ${result.name} r; ${assign(answer)} return r; }\n`;
    caller += `${head};\nvoid call${index}(void) { ${all.map(({ name }, position) => `${name} p${position};`).join(" ")} ${assign(values)}
  ${result.name} r = f${index}(${all.map((_, position) => `p${position}`).join(", ")}); ${check(answer, index)} }\n`;
  }
  caller += `void callAll(void) { ${Array.from({ length: FUNCTION_COUNT }, (_, index) => `call${index}();`).join(" ")} }`;
  return { caller, callee };
}

const main = `#include <stdio.h>
static int last;
void check(int holds, int index) { last = index; if (!holds) printf("f%d is wrong\\n", index); }
void callAll(void);
int main(void) { callAll(); printf("%d\\n", last + 1); }`;

for (const [seed, machine] of allMachines.entries()) {
  test(`${machine.name}: C calls to and from GCC's code`, (t) => {
    const { caller, callee } = generate(seed);
    const harness = gccObject(main, machine);
    for (const [ours, theirs] of [
      [caller, callee],
      [callee, caller],
    ]) {
      const objects = [harness, thimbleObject(clangIr(ours, machine), machine), gccObject(theirs, machine, ["-O0"])];
      t.deepEqual(linkAndRun(objects, machine), { output: `${FUNCTION_COUNT}\n`, status: 0 });
    }
  });
}

/** Types that no C function has, but that Rust and Zig pass. Each is its size in bytes, with no padding. */
// biome-ignore format: a table
const irTypes: [type: string, sizeBytes: number][] = [
  ["i8", 1], ["i32", 4], ["i48", 6], ["i64", 8], ["i96", 12], ["i128", 16], ["i256", 32], ["half", 2], ["float", 4],
  ["double", 8], ["{i32, float}", 8], ["{i64, i32, i32}", 16], ["{float, float, double}", 16], ["[3 x i32]", 12],
  ["[2 x i64]", 16], ["[3 x float]", 12], ["[6 x float]", 24], ["[5 x i16]", 10], ["<4 x i8>", 4], ["<2 x i32>", 8],
  ["<4 x float>", 16], ["<2 x double>", 16], ["<2 x i64>", 16], ["<{i32, double}>", 12],
];

/** The callee stores what it gets, and each value is loaded from `@source`, so the stores must copy it. */
function generateIr(seed: number): { caller: string; callee: string } {
  const random = randomSource(seed);
  const header = "@source = external global i8\n@copy = external global i8\ndeclare void @compare(i32, i32, i32)\n";
  const at = (global: string, slot: number) => `ptr getelementptr (i8, ptr @${global}, i32 ${32 * slot}), align 8`;
  let [caller, callee, calls] = [header, header, ""];
  for (let index = 0; index < FUNCTION_COUNT; index++) {
    const slots = Array.from({ length: 2 + random(9) }, () => irTypes[random(irTypes.length)]);
    const [[result], ...parameters] = slots;
    const actuals = parameters.map(([type], position) => `${type} %p${position}`).join(", ");
    const head = `${random(3) ? "" : "fastcc"} ${result} @f${index}(${actuals})`;
    callee += `define ${head} nounwind {\n${parameters.map(([type], position) => `store ${type} %p${position}, ${at("copy", position + 1)}\n`).join("")}
%r = load ${result}, ${at("source", 0)}\nret ${result} %r\n}\n`;
    caller += `declare ${head}\ndefine void @call${index}() nounwind {\n${parameters.map(([type], position) => `%p${position} = load ${type}, ${at("source", position + 1)}\n`).join("")}
%r = call ${head}\nstore ${result} %r, ${at("copy", 0)}
${slots.map(([, sizeBytes], slot) => `call void @compare(i32 ${32 * slot}, i32 ${sizeBytes}, i32 ${index})\n`).join("")}ret void\n}\n`;
    calls += `call void @call${index}()\n`;
  }
  return { caller: `${caller}define void @callAll() nounwind {\n${calls}ret void\n}\n`, callee };
}

const irMain = `${main}
#include <string.h>
__attribute__((aligned(8))) unsigned char source[352] = {${Array.from({ length: 352 }, (_, index) => 1 + ((index * 7) % 113)).join()}}, copy[352];
void compare(int offset, int size, int index) { check(!memcmp(source + offset, copy + offset, size), index); memset(copy + offset, 0, size); }`;

for (const [seed, machine] of [m0, m4, m4Softfp, m7].entries()) {
  test(`${machine.name}: IR calls to and from llc's code`, (t) => {
    const { caller, callee } = generateIr(seed);
    const harness = gccObject(irMain, machine);
    for (const [ours, theirs] of [
      [caller, callee],
      [callee, caller],
    ]) {
      const objects = [harness, thimbleObject(ours, machine), llcObject(theirs, machine)];
      t.deepEqual(linkAndRun(objects, machine), { output: `${FUNCTION_COUNT}\n`, status: 0 });
    }
  });
}

for (const machine of [m0, m4]) {
  test(`${machine.name}: a helper of our own takes and gives more words in registers`, (t) => {
    const state = "{i32, i32, i64, i32, i32}";
    const types = ["i32", "i32", "i64", "i32", "i32"];
    const fields = (from: string) =>
      types.map((_, at) => `%${from}${at} = extractvalue ${state} %${from}, ${at}`).join("\n");
    const actuals = (from: string) => types.map((type, at) => `${type} %${from}${at}`).join(", ");
    const ir = `@format = constant [19 x i8] c"%x %x %x %x %x %x\\0A\\00"
declare i32 @printf(ptr, ...)
define internal ${state} @step(${actuals("p")}, i32 %k) #0 {
  %sum = add i32 %p4, %k\n%wide = zext i32 %p1 to i64\n%product = mul i64 %p2, %wide
  ${["i32 %sum", "i32 %p0", "i64 %product", "i32 %p1", "i32 %p3"].map((field, at) => `%r${at + 1} = insertvalue ${state} ${at ? `%r${at}` : "poison"}, ${field}, ${at}`).join("\n")}
  ret ${state} %r5
}
define ${state} @last(i32 %k) noinline nounwind {
  %r = tail call ${state} @step(i32 1, i32 %k, i64 3, i32 4, i32 5, i32 %k) #0
  ret ${state} %r
}
define i32 @main() nounwind {
  %a = call ${state} @last(i32 77)\n${fields("a")}
  %b = call ${state} @step(${actuals("a")}, i32 9) #0\n${fields("b")}
  %c = call ${state} @step(${actuals("b")}, i32 %a0) #0\n${fields("c")}
  %low = trunc i64 %c2 to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %c0, i32 %c1, i32 %low, i32 %c3, i32 %c4, i32 %b3)
  ret i32 0
}
attributes #0 = { noinline nounwind "${MORE_REGISTERS}" }`;
    sameAsLlc(t, ir, machine);
    t.notRegex(functionCode(ir, "step", machine).listing, /\[r\d/);
  });
}
