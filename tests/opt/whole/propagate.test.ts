import test from "ava";
import fc from "fast-check";
import { parseModule } from "../../../src/ir/parse/parse.js";
import { integerType } from "../../../src/ir/types.js";
import { constantAt } from "../../../src/opt/whole/contents.js";
import { after, body } from "./support.js";

test("what nothing reaches goes, and what a stranger may reach stays", (t) => {
  const text = after(
    "dead-globals",
    `module asm "bl in_assembly"
    @llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
    @ring = global ptr @ping
    @placed = internal global i32 1, section ".config"
    @table = global ptr @pointed
    define void @ping() { call void @pong()\n ret void }
    define void @pong() { store ptr null, ptr @ring\n call void @ping()\n ret void }
    define internal void @used() { ret void }
    define internal void @in_assembly() { ret void }
    define void @__aeabi_memclr() { ret void }
    define void @pointed() { ret void }
    define ptr @main() { ret ptr @table }`,
    { exports: ["main"] },
  );
  t.notRegex(text, /@(ring|ping|pong)/);
  for (const name of ["used", "in_assembly", "__aeabi_memclr", "pointed"]) t.not(body(text, name), "", name);
  t.regex(text, /@placed = /);
});

const callee = (header) => `declare void @sink(i32)
  define ${header} { call void @sink(i32 %a)\n ret i32 5 }
  define i32 @main(i32 %x) { %r = call i32 @f(i32 3, i32 %x)\n %s = add i32 %r, 1\n ret i32 %s }`;

test("constant arguments and results move across a call, and unused ones go", (t) => {
  const text = after("propagate", callee("internal i32 @f(i32 %a, i32 %b)"));
  t.regex(body(text, "f"), /void @f\(\)[\s\S]*@sink\(i32 3\)/);
  t.regex(body(text, "main"), /call void @f\(\)\s+ret i32 6/);
});

test("a function that is handed a global's address no longer claims to touch only its arguments", (t) => {
  const text = `@v = global i32 0
    define internal void @set(ptr %p) memory(argmem: write) { store i32 1, ptr %p\n ret void }
    define void @main() { call void @set(ptr @v) memory(argmem: write)\n ret void }`;
  t.notRegex(after("propagate", text), /argmem/);
});

test("an entry that a stranger can reach keeps its prototype", (t) => {
  const reasons = [
    "@pointer = global ptr @f",
    'module asm "bl f"',
    '@llvm.used = appending global [1 x ptr] [ptr @f], section "llvm.metadata"',
    "@other = alias i32 (i32, i32), ptr @f",
    "define void @mistyped() { call void @f(i32 4)\n ret void }",
    "define i32 @jump(i32 %a, i32 %b) { %r = musttail call i32 @f(i32 3, i32 %b)\n ret i32 %r }",
  ];
  const texts = reasons.map((reason) => `${reason}\n${callee("internal i32 @f(i32 %a, i32 %b)")}`);
  for (const text of [...texts, callee("i32 @f(i32 %a, i32 %b)")]) {
    t.regex(body(after("propagate", text), "f"), /i32 @f\(i32 %\w+, i32 %\w+\)[\s\S]*@sink\(i32 %/, text);
  }
});

test("a body that may be replaced, or is kept as written, is not trusted", (t) => {
  const headers = ["weak i32 @f(i32 %a, i32 %b)", "linkonce_odr i32 @f(i32 %a, i32 %b)"];
  for (const header of [...headers, "internal i32 @f(i32 %a, i32 %b) noinline optnone"]) {
    t.regex(body(after("propagate", callee(header)), "main"), /call i32 @f\(i32 3, i32 %\w+\)[\s\S]*add/, header);
  }
});

test("code after a call that cannot return goes, unless the callee is weak or naked", (t) => {
  const main = (header) =>
    body(
      after("propagate", `define ${header} { unreachable }\ndefine i32 @main() { call void @stop()\n ret i32 1 }`),
      "main",
    );
  t.notRegex(main("void @stop()"), /ret/);
  t.regex(main("weak void @stop()"), /ret/);
  t.regex(main("void @stop() naked"), /ret/);
});

test("a variable that is never written is a constant, and one that is never read goes", (t) => {
  const text = after(
    "propagate",
    `@limit = internal global i32 7
    @log = internal global [4 x i32] zeroinitializer
    @table = internal global [2 x i8] c"ab"
    @zeros = internal global [64 x i8] zeroinitializer
    declare void @show(ptr readonly captures(none))
    define i32 @main(i32 %i) {
      %slot = getelementptr i32, ptr @log, i32 %i
      store i32 1, ptr %slot
      store i32 7, ptr @limit
      call void @show(ptr @table)
      call void @show(ptr @zeros)
      %v = load i32, ptr @limit
      ret i32 %v
    }`,
  );
  t.notRegex(text, /@log|@limit/);
  t.regex(text, /ret i32 7/);
  t.regex(text, /@table = .*constant/);
  t.regex(text, /@zeros = .*global/, "zeros would cost flash");
});

test("a variable that others may see or change is left alone", (t) => {
  const cases = [
    ["global i32 7", "load", ""],
    ["internal global i32 7", "load volatile", ""],
    ['internal global i32 7, section ".noinit"', "load", ""],
    ['internal constant i32 7, section ".serial"', "load", ""],
    ["weak constant i32 7", "load", ""],
    ["internal externally_initialized global i32 7", "load", ""],
    ["internal global i32 7", "load", "call void @keep(ptr @v)"],
    ["internal global i32 7", "load", "call void @set(ptr @v)"],
    ["internal global i32 7", "load", "store ptr @v, ptr %p"],
    ["internal global i32 7", "load", "store i32 ptrtoint (ptr @v to i32), ptr %p"],
    ["internal global i32 7", "load", 'call void asm sideeffect "ldr r0, =v", ""()'],
    ["internal global i32 7", "load", "%q = select i1 %c, ptr @v, ptr %p\n store i32 1, ptr %q"],
  ];
  for (const [definition, load, use] of cases) {
    const text = `@v = ${definition}\ndeclare void @keep(ptr)\ndefine void @set(ptr %p) { store i32 1, ptr %p\n ret void }
      define i32 @main(ptr %p, i1 %c) { ${use}\n %r = ${load} i32, ptr @v\n ret i32 %r }`;
    t.regex(body(after("propagate", text), "main"), /load/, text);
  }
  const unread = "@v = internal global i32 0\ndefine void @main() { store volatile i32 1, ptr @v\n ret void }";
  t.regex(after("propagate", unread), /store volatile/);
});

test("what a function in RAM reads does not move to flash", (t) => {
  const text = `@t = internal global [2 x i8] c"ab"
    define i8 @f(i32 %i) section ".ramfunc" { %p = getelementptr i8, ptr @t, i32 %i\n %v = load i8, ptr %p\n ret i8 %v }`;
  t.regex(after("propagate", text), /@t = .*global/);
});

test("a structure that is mostly zero keeps only the fields in use", (t) => {
  const text = after(
    "propagate",
    `@s = internal global { i32, [99 x i32] } { i32 7, [99 x i32] zeroinitializer }
    define void @swap() {
      %a = load i32, ptr @s
      %b = load i32, ptr getelementptr (i8, ptr @s, i32 8)
      store i32 %b, ptr @s
      store i32 %a, ptr getelementptr (i8, ptr @s, i32 8)
      ret void
    }`,
  );
  t.deepEqual(text.match(/^@\S+|global i32 \d/gm), ["@s.0", "global i32 7", "@s.8", "global i32 0"]);
});

test("alignment is lowered only where the address does not escape", (t) => {
  const alignment = (use) =>
    after(
      "propagate",
      `@v = internal global i64 1, align 16\ndeclare void @keep(ptr)
      define i64 @f(i64 %x) { ${use}\n %r = load i64, ptr @v, align 16\n store i64 %x, ptr @v, align 8\n ret i64 %r }`,
    ).match(/align \d+/g);
  t.deepEqual(alignment(""), ["align 4", "align 4", "align 4"]);
  t.deepEqual(alignment("call void @keep(ptr @v)"), ["align 16", "align 16", "align 8"]);
});

test("reading an initialiser gives the bytes that memory would hold", (t) => {
  const row = fc.tuple(fc.nat(255), fc.nat(0x7fffffff), fc.nat(0xffff));
  const property = fc.property(fc.tuple(row, row), fc.nat(24), fc.constantFrom(1, 2, 4), (rows, offset, width) => {
    const memory = Buffer.alloc(24);
    for (const [at, [byte, word, half]] of rows.entries()) {
      memory.writeUInt8(byte, 12 * at);
      memory.writeUInt32LE(word, 12 * at + 4);
      memory.writeUInt16LE(half, 12 * at + 8);
    }
    const type = "{ i8, i32, [1 x i16] }";
    const entries = rows.map(([byte, word, half]) => `${type} { i8 ${byte}, i32 ${word}, [1 x i16] [i16 ${half}] }`);
    const [{ initializer }] = parseModule(`@t = constant [2 x ${type}] [${entries}]`, "t.ll").variables();
    const value = initializer && constantAt(initializer, offset, integerType(8 * width));
    const expected = offset + width > 24 ? null : BigInt(memory.readUIntLE(offset, width));
    return (value?.kind === "integer" ? value.value : value) === expected;
  });
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 200 }));
});

test("the interior of a comdat is not carried to a function outside it", (t) => {
  const taker = (suffix) =>
    body(
      after(
        "propagate",
        `$c = comdat any
        @inner = internal global i32 0${suffix}
        declare void @use(ptr)
        define internal void @take(ptr %p) { call void @use(ptr %p)\n ret void }
        define weak_odr void @c() comdat { call void @take(ptr @inner)\n ret void }`,
      ),
      "take",
    );
  t.regex(taker(""), /@inner/);
  t.notRegex(taker(", comdat($c)"), /@inner/);
});
