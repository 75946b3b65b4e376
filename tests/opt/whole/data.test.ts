import test from "ava";
import fc from "fast-check";
import { flashBytes } from "../../../src/driver/compile.js";
import { m0, m4 } from "../../support/machines.js";
import { compileText, irOf, runProgram, sameAsLlc } from "../../support/programs.js";
import { after } from "./support.js";

const bump = (names) =>
  `define void @bump(i32 %x) { ${names.map((name) => `store volatile i32 %x, ptr @${name}`).join("\n")}\n ret void }`;

test("variables that are used together share a literal, and keep their symbols", (t) => {
  const text = `@a = global i32 0\n@b = internal global i32 0\n@c = internal global [8 x i32] zeroinitializer\n${bump([..."abc"])}`;
  const { object } = compileText(text, m0);
  t.is(flashBytes(object), 16);
  t.true(flashBytes(compileText(text, m0, { disable: ["anchors"] }).object) > 16);
  const described = [..."abc"].map((wanted) => {
    const symbol = object.symbols.find(({ name }) => name === wanted);
    return `${symbol?.binding} ${symbol?.type} ${symbol?.sizeBytes}`;
  });
  t.deepEqual(described, ["global object 4", "local object 4", "local object 32"]);
});

test("a variable whose place is not ours to choose joins no anchor", (t) => {
  const joins = (definition, options = {}) =>
    /@v = .*alias/.test(after("anchors", `${definition}\n@w = internal global i32 0\n${bump(["v", "w"])}`, options));
  t.true(joins("@v = global i32 0"));
  t.false(joins("@v = global i32 0", { functionSections: true }));
  for (const definition of [
    "@v = weak global i32 0",
    "@v = common global i32 0",
    "@v = external global i32",
    '@v = global i32 0, section ".noinit"',
    '@v = global i32 0 #0\nattributes #0 = { "bss-section"=".fast" }',
    "@v = thread_local global i32 0",
    "$v = comdat any\n@v = linkonce_odr global i32 0, comdat",
    '@v = global i32 0\n@llvm.used = appending global [1 x ptr] [ptr @v], section "llvm.metadata"',
    '@v = internal global i32 0\nmodule asm ".word v"',
    `@v = global [100 x i32] [${Array(100).fill("i32 1")}]`,
  ]) {
    t.false(joins(definition), definition);
  }
});

test("random variables keep their values and alignment behind anchors", (t) => {
  const shape = fc.record({
    type: fc.constantFrom("char", "short", "int", "long long"),
    length: fc.constantFrom(1, 1, 1, 3, 40),
    first: fc.constantFrom(0, 0, 5),
    linkage: fc.constantFrom("static", ""),
  });
  const shapes = fc.sample(shape, { seed: 2, numRuns: 60 });
  const touch = (at) => `v${at}[n % ${shapes[at].length}] += n; n += v${at}[0];`;
  const users = fc.sample(fc.array(fc.nat(shapes.length - 1), { minLength: 2, maxLength: 8 }), {
    seed: 3,
    numRuns: 16,
  });
  const source = `#include <stdio.h>
    ${shapes.map(({ type, length, first, linkage }, at) => `${linkage} unsigned ${type} v${at}[${length}] = {${first}};`).join("\n")}
    void *volatile all[] = {${shapes.map((_, at) => `v${at}`)}};
    const unsigned char widths[] = {${shapes.map(({ type }) => `sizeof(${type})`)}};
    ${users.map((used, at) => `__attribute__((noinline)) unsigned f${at}(unsigned n) { ${used.map(touch).join(" ")} return n; }`).join("\n")}
    int main(void) {
      unsigned n = 1;
      for (int round = 0; round < 3; round++) { ${users.map((_, at) => `n = f${at}(n);`).join(" ")} }
      for (int i = 0; i < ${shapes.length}; i++) printf("%u %u ", (unsigned)all[i] % widths[i], *(unsigned char *)all[i]);
      printf("%u\\n", n);
    }`;
  t.regex(after("anchors", irOf(source, m0)), /alias/);
  for (const machine of [m0, m4]) sameAsLlc(t, source, machine);
});

const lookup = (table, load = "load", attributes = "", more = "") => `@t = ${table}
  define i8 @f(i32 %i) ${attributes} { %p = getelementptr inbounds i8, ptr @t, i32 %i\n %v = ${load} i8, ptr %p\n ret i8 %v }\n${more}`;
const sparse = 'constant <{ [2 x i8], [254 x i8] }> <{ [2 x i8] c"ab", [254 x i8] zeroinitializer }>';

test("a table is cut only if every use is a plain load in a function that is not hot", (t) => {
  t.regex(after("pack-tables", lookup(`internal ${sparse}`)), /\[3 x i8\]/);
  for (const text of [
    lookup(sparse),
    lookup(`internal ${sparse}, section ".table"`),
    lookup(`internal ${sparse}`, "load volatile"),
    lookup(`internal ${sparse}`, "load", "hot"),
    lookup(`internal ${sparse}`, "load", "", "@p = global ptr @t"),
    lookup(`internal ${sparse}`, "load", "", "define ptr @g() { ret ptr @t }"),
  ]) {
    t.regex(after("pack-tables", text), /254 x i8/, text);
  }
});

test("random tables give the same values once packed", (t) => {
  const shape = fc.record({
    head: fc.constantFrom(0, 1, 40),
    rows: fc.array(fc.tuple(fc.integer({ min: -300, max: 300 }), fc.nat(200), fc.integer()), {
      minLength: 2,
      maxLength: 9,
    }),
    tail: fc.constantFrom(0, 40),
    fields: fc.subarray(["a", "b", "c"], { minLength: 1 }),
    step: fc.constantFrom(-1, 0, 1),
  });
  const tables = fc.sample(shape, { seed: 4, numRuns: 16 }).map(({ head, rows, tail, fields, step }, at) => {
    const all = [...Array(head).fill([1, 2, 3]), ...rows, ...Array(tail).fill([at % 2, 2, 3])];
    const reads = fields.map((field) => `h = h * 31 + (t${at} + i + ${step})->${field};`);
    return `static const struct row t${at}[] = {${all.map((row) => `{${row}}`)}};
      __attribute__((noinline)) void f${at}(int first) {
        unsigned h = 0;
        for (int i = first - ${step}; i < ${all.length - step}; i++) { ${reads.join(" ")} }
        printf("%u\\n", h);
      }`;
  });
  const source = `#include <stdio.h>\nstruct row { short a; unsigned char b; int c; };\nvolatile int zero;
    ${tables.join("\n")}\nint main(void) { ${tables.map((_, at) => `f${at}(zero);`).join(" ")} }`;
  const ir = irOf(source, m0);
  t.true(
    flashBytes(compileText(ir, m0).object) < flashBytes(compileText(ir, m0, { disable: ["pack-tables"] }).object) / 2,
  );
  sameAsLlc(t, ir, m0, { force: ["pack-tables"] });
});

test("a table that a pragma puts in a named section keeps its layout", (t) => {
  const narrowed = (attribute) =>
    after(
      "narrow-tables",
      `@t = internal constant [4 x i32] [i32 1, i32 2, i32 3, i32 4] ${attribute}
      define i32 @f(i32 %i) { %p = getelementptr i32, ptr @t, i32 %i\n %v = load i32, ptr %p\n ret i32 %v }
      attributes #0 = { "rodata-section"=".calibration" }`,
    );
  t.notRegex(narrowed(""), /4 x i32/);
  t.regex(narrowed("#0"), /4 x i32/);
});

test("a pointer to a packed struct's aligned member can be read through", (t) => {
  const frames = [0, 1, 2, 3];
  const source = `#include <stdio.h>
    struct __attribute__((packed)) frame { int length; char kind; };
    ${frames.map((at) => `static struct frame frame${at} = { ${at + 1}, 7 };`).join("\n")}
    int *volatile lengths[] = { ${frames.map((at) => `&frame${at}.length`)} };
    int main(void) { for (int at = 0; at < 4; at++) printf("%d", *lengths[at]); }`;
  for (const effort of ["quick", "normal"]) t.is(runProgram(source, m0, { effort, clangFlags: ["-w"] }).output, "1234");
});

test("packed structs keep their alignment where it sets a stride, or nothing points into them", (t) => {
  const alignmentOf = (words, trailer = "") =>
    after("align-packed", `@frame = ${words} global <{ i32, i8 }> zeroinitializer${trailer}, align 1`).match(
      /align (\d)/,
    )[1];
  t.is(alignmentOf("internal"), "4");
  t.is(alignmentOf("internal", ', section ".commands"'), "1");
  t.is(alignmentOf("internal unnamed_addr"), "1");
  t.is(alignmentOf("weak"), "1");
});
