import test from "ava";
import { internalize } from "../../src/ir/internalize.js";
import { linkModules } from "../../src/ir/link.js";
import { printModule } from "../../src/ir/print/print.js";
import { verifyModule } from "../../src/ir/verify/verify.js";
import { linkAndRun, m3 } from "../support/machines.js";
import { clangIr, llcObject } from "../support/peers.js";
import { complaint, read } from "./samples.js";

function linked(...texts) {
  const module = linkModules(texts.map((text, index) => read(text, `${index}.ll`)));
  verifyModule(module);
  return module;
}

const shared = String.raw`
  extern "C" int printf(const char *, ...);
  extern int ticks;
  template <class T> struct Once { static inline int value = ++ticks; };
  inline int counted() { static int calls; return ++calls; }
  extern "C" { __attribute__((used)) static int helper() { return FILE_NUMBER; } }
  __attribute__((noinline)) static int throughAssembly() {
    register int result __asm__("r0");
    __asm__ volatile("bl helper" : "=r"(result) : : "r1", "r2", "r3", "r12", "lr", "cc");
    return result;
  }
  __attribute__((constructor)) static void announce() { printf("start %d\n", FILE_NUMBER); }`;

const first = String.raw`
  extern "C" __attribute__((weak)) int hook() { return 1; }
  extern "C" int original() __attribute__((alias("hook")));
  extern int table[], absent __attribute__((weak));
  int second(), ticks, *entry = &table[2];
  int main() {
    int other = second();
    printf("%d %d %d %d %d %d %d %d\n", hook(), original(), throughAssembly(), other, counted(), Once<int>::value, *entry, !&absent);
  }`;

const second = `
  extern "C" int hook() { return 2; }
  int table[] = {5, 6, 7};
  int second() { return throughAssembly() * 100 + counted() * 10 + Once<int>::value; }`;

test("a linked and internalised module runs as its separate objects do", (t) => {
  const texts = [first, second].map((source, index) =>
    clangIr(shared + source, m3, ["-x", "c++", "-O1", `-DFILE_NUMBER=${index + 3}`]),
  );
  const separate = linkAndRun(
    texts.map((text) => llcObject(text, m3)),
    m3,
  );
  t.is(separate.output, "start 3\nstart 4\n2 1 3 411 2 1 7 1\n");
  const module = linked(...texts);
  internalize(module, ["main"]);
  verifyModule(module);
  t.deepEqual(linkAndRun([llcObject(printModule(module), m3)], m3), separate);
});

test("the stronger definition wins in either order", (t) => {
  const weakestFirst = [
    "extern_weak global i8",
    "external global i8",
    "available_externally global i8 1",
    "weak global i8 2",
    "common global i8 0",
    "common global i16 0",
    "global i8 3",
  ];
  for (const [index, weaker] of weakestFirst.entries()) {
    for (const stronger of weakestFirst.slice(index + 1)) {
      for (const order of [
        [weaker, stronger],
        [stronger, weaker],
      ]) {
        const module = linked(...order.map((text) => `@g = ${text}`));
        t.true(printModule(module).includes(`@g = ${stronger}\n`), order.join(" and "));
      }
    }
  }
});

test("an address matters if it does in any file", (t) => {
  const module = linked("@g = unnamed_addr constant i8 1", "@g = external hidden constant i8");
  t.like(module.globals.get("g"), { unnamedAddress: "none", visibility: "hidden" });
});

test("a local does not capture a name that another file's assembly uses", (t) => {
  const module = linked("@timer = internal global i8 0", 'module asm ".word timer"');
  t.false(module.globals.has("timer"));
  t.is(module.assembly, ".word timer\n");
});

test("renaming a local leaves mnemonics of the same name alone", (t) => {
  const module = linked("@add = global i8 0", '@add = internal global i8 1\nmodule asm "add r0, r1; .word add"');
  t.is(module.assembly, "add r0, r1; .word add.1\n");
  t.is(module.globals.get("add.1").initializer.word, 1);
});

test("files that cannot be linked are refused", (t) => {
  const flag = (size) => `!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"wchar_size", i32 ${size}}`;
  t.is(
    complaint(() => linked("@g = global i8 0", "\n@g = global i8 0")),
    "2:1: @g is defined twice; the other is at 0.ll:1",
  );
  t.regex(
    complaint(() => linked("@g = global i8 0", "@g = external thread_local global i8")),
    /thread-local/,
  );
  t.regex(
    complaint(() => linked("@g = appending global [0 x i8] []", "@g = global i8 0")),
    /appended/,
  );
  t.regex(
    complaint(() => linked(flag(2), flag(4))),
    /wchar_size is 4 here, but 2/,
  );
});

test("internalising spares what strangers may need", (t) => {
  const module = read(`
    module asm ".word inModule"
    $pair = comdat any
    $alone = comdat any
    @inModule = global i8 0
    @inline = global i8 0
    @used = global i8 0
    @placed = global i8 0, section ".vectors"
    @partner = linkonce_odr global i8 0, comdat($pair)
    @exported = linkonce_odr global i8 0, comdat($pair)
    @outside = external global i8
    @llvm.compiler.used = appending global [1 x ptr] [ptr @used]
    @plain = hidden global i8 0
    @alone = weak_odr global i8 0, comdat
    define void @__aeabi_uidiv() { ret void }
    define void @__clzsi2() { ret void }
    define void @floorf() { ret void }
    define void @ceilf() { ret void }
    define void @main() {
      call float @llvm.floor.f32(float 1.0)
      call void asm "ldr r0, =inline", ""()
      ret void
    }`);
  internalize(module, ["main", "exported"]);
  const locals = [...module.globals.values()].filter((global) => global.isLocal);
  t.deepEqual(
    locals.map(({ name }) => name),
    ["plain", "alone", "ceilf"],
  );
  t.is(module.globals.get("alone").comdat, null);
});
