/** Projects that work when built file by file, and that joining their files naively would break. */
import { join } from "node:path";
import test from "ava";
import { thimble, toolPath } from "../support/tools.js";
import { LINK, linkers, MACHINE, Project } from "./project.js";

const IN_RAM = 'unsigned pc; __asm__ volatile("mov %0, pc" : "=r"(pc)); return pc >= 0x20000000;';
const CONSTRUCTORS = "KEEP(*(.vectors)) first = .; KEEP(*(.init_array)) last = .;";

for (const [linker, flags] of Object.entries(linkers)) {
  test(`a file that the script names keeps its place (${linker})`, (t) => {
    const project = new Project({
      "main.c": `int fast(void), exact(void); int slow(void) { ${IN_RAM} } int main(void) { return fast() + 2 * exact() + 4 * slow(); }`,
      "fast.c": `int fast(void) { ${IN_RAM} }`,
      "exact.c": `int exact(void) { ${IN_RAM} }`,
    });
    project.editScript(
      "*(.text .text.*)",
      "*(EXCLUDE_FILE(*fast.o exact.o) .text EXCLUDE_FILE(*fast.o exact.o) .text.*)",
    );
    project.editScript("*(.ramfunc)", "*fast.o(.text*) exact.o(.text*)");
    project.cc("-c", "main.c", "fast.c", "exact.c");
    t.is(project.result("main.o", "fast.o", "exact.o", ...flags), 3);
  });

  test(`an archive member that only deleted code needs keeps its constructor (${linker})`, (t) => {
    const project = new Project({
      "main.c": `extern void (*first[])(void), (*last[])(void); int seen; void native(void), joined(void);
        void unused(void) { native(); joined(); }
        int main(void) { for (void (**at)(void) = first; at < last; at++) (*at)(); return seen; }`,
      "native.c":
        "extern int seen; void native(void) {} __attribute__((constructor)) static void start(void) { seen += 1; }",
      "joined.c":
        "extern int seen; void joined(void) {} __attribute__((constructor)) static void start(void) { seen += 2; }",
      "absent.c":
        "extern int seen; void absent(void) {} __attribute__((constructor)) static void start(void) { seen += 4; }",
    }).editScript("KEEP(*(.vectors))", CONSTRUCTORS);
    project.tool("arm-none-eabi-gcc", ...MACHINE, "-c", "native.c");
    project.cc("-c", "joined.c", "absent.c");
    project.tool("arm-none-eabi-ar", "rcs", "libparts.a", "native.o", "joined.o", "absent.o");
    t.is(project.result("main.c", "-L.", "-lparts", ...flags), 3);
    t.is(project.result("main.c", "-Wl,--whole-archive", "libparts.a", "-Wl,--no-whole-archive", ...flags), 7);
  });

  test(`--wrap catches calls between files (${linker})`, (t) => {
    const project = new Project({
      "main.c": "int sensor(void); int main(void) { return sensor(); }",
      "sensor.c": "int sensor(void) { return 4; }",
      "wrap.c": "int __real_sensor(void); int __wrap_sensor(void) { return 10 * __real_sensor(); }",
    });
    t.is(project.result("main.c", "sensor.c", "wrap.c", "-Wl,--wrap=sensor", ...flags), 40);
  });

  test(`the program's run-time helpers beat libgcc's, whether libgcc or generated code calls them (${linker})`, (t) => {
    const project = new Project({
      "main.c": `volatile unsigned long long zero; volatile int one = 1, code;
        int main(void) { code = 9 / one; return 1000 / zero; }`,
      "hook.c": `void finish(int); extern volatile int code; int __aeabi_idiv(int a, int b) { return 70; }
        long long __aeabi_ldiv0(long long value) { finish(code + 7); return value; }`,
    });
    t.is(project.result("main.c", "hook.c", ...flags), 77);
  });

  test(`an archive may mix bitcode with machine code, and members of one name (${linker})`, (t) => {
    const project = new Project({
      "main.c": "int native(void), ours(void); int main(void) { return native() + ours(); }",
      "part.c": "int foreign(void), hidden(void); int native(void) { return foreign() + hidden(); }",
      "other/part.c": "int ours(void) { return 1; } int hidden(void) { return 2; }",
      "foreign.c": "int foreign(void) { return 4; }",
    });
    project.tool("arm-none-eabi-gcc", ...MACHINE, "-c", "part.c");
    project.cc("-c", "other/part.c", "-o", "other/part.o");
    project.bitcode("foreign.c", "full");
    project.tool("arm-none-eabi-ar", "qc", "libmixed.a", "part.o", "other/part.o", "foreign.o");
    t.is(project.result("main.c", "libmixed.a", ...flags), 7);
  });

  test(`a handler replaces the weak one in a later file's table (${linker})`, (t) => {
    const project = new Project({
      "main.c": "extern int (*table)(void); int handler(void) { return 2; } int main(void) { return table(); }",
      "table.c": "__attribute__((weak)) int handler(void) { return 1; } int (*table)(void) = handler;",
    });
    project.tool("arm-none-eabi-gcc", ...MACHINE, "-c", "table.c");
    project.tool("arm-none-eabi-ar", "rcs", "libtable.a", "table.o");
    project.tool("arm-none-eabi-ar", "rcsT", "libthin.a", "table.o");
    for (const file of ["table.o", "libtable.a", "libthin.a"]) t.is(project.result("main.c", file, ...flags), 2, file);
  });

  test(`a program that fits only once it is joined links (${linker})`, (t) => {
    const project = new Project({
      "main.c": "int pick(int); int main(void) { return pick(0); }",
      "pick.c": "static const char table[300000] = {9, 8}; int pick(int at) { return table[at]; }",
    });
    t.is(project.result("main.c", "pick.c", ...flags), 9);
  });
}

test("a section that the script names keeps its function", (t) => {
  const project = new Project({
    "main.c": "int early(void); int main(void) { return early(); }",
    "early.c": `int early(void) { ${IN_RAM} }`,
  });
  project.editScript("SECTIONS {", "SECTIONS { .early 0x20003000 : { *(.text.early) } > RAM");
  project.editScript(".data : ALIGN(4)", ".data 0x20003100 : ALIGN(4)");
  t.is(project.result("main.c", "early.c"), 1);
});

test("a RAM function is not inlined into a caller in another file", (t) => {
  const project = new Project({
    "main.c": "int erase(void); int main(void) { return erase(); }",
    "erase.c": `__attribute__((section(".ramfunc"))) int erase(void) { ${IN_RAM} }`,
  });
  t.is(project.result("main.c", "erase.c"), 1);
});

test("static functions and labels of one name stay apart for their assembly", (t) => {
  const file = (entry: string, value: number) => `
    __attribute__((used)) static int helper(void) { return ${value}; }
    __attribute__((naked)) int ${entry}(void) { __asm__("again: push {r4, lr}\\n bl helper\\n pop {r4, pc}"); }`;
  const main = "int a(void), b(void); int main(void) { return a() * 10 + b(); }";
  t.is(new Project({ "a.c": file("a", 1), "b.c": file("b", 2), "main.c": main }).result("a.c", "b.c", "main.c"), 12);
});

test("data in a kept section stays, in order, though nothing live refers to it", (t) => {
  const entry = (text: string) => `__attribute__((section(".table"))) ${text};`;
  const project = new Project({
    "a.c": `${entry("const char a = 1")} ${entry("static volatile const char b = 2")} int unused(void) { return b; }`,
    "b.c": entry("const char c = 3"),
    "main.c":
      "extern const char first[], last[], c; const char *volatile keep = &c;\n" +
      "int main(void) { int sum = 0; for (const char *at = first; at < last; at++) sum = sum * 10 + *at; return keep ? sum : 0; }",
  }).editScript("*(.rodata .rodata.*)", "*(.rodata .rodata.*) first = .; KEEP(*(.table)) last = .;");
  t.is(project.result("main.c", "a.c", "b.c"), 123);
});

test("thin bitcode from clang joins the program", (t) => {
  const project = new Project({
    "a.c": "int b(int); int main(void) { return b(4); }",
    "b.c": "int b(int x) { return x * x; }",
  });
  project.bitcode("a.c", "thin");
  project.bitcode("b.c", "thin");
  t.is(project.result("a.o", "b.o"), 16);
  t.false(project.elf().symbols.some(({ name }) => name === "b"));
});

test("a link with no IR at all writes its output", (t) => {
  const project = new Project({ "five.c": "int main(void) { return 5; }" });
  project.tool("arm-none-eabi-gcc", ...MACHINE, "-c", "five.c");
  t.is(project.result("five.o"), 5);
});

test("symbols that only inline assembly or the script names are kept", (t) => {
  const project = new Project({
    "main.c": '__attribute__((naked)) int main(void) { __asm__("push {r4, lr}\\n bl callee\\n pop {r4, pc}"); }',
    "callee.c": "int renamed(void); int callee(void) { return renamed() + 1; } int original(void) { return 8; }",
  }).editScript("SECTIONS", "renamed = original;\nSECTIONS");
  t.is(project.result("main.c", "callee.c"), 9);
});

test("symbols that the linker's options ask for are kept, also from its response file", (t) => {
  const project = new Project({ "main.c": "int a = 1, b = 2; int main(void) { return 0; }", "linker.txt": "-u a" });
  const keptBy = (option: string) => {
    project.link("main.c", option);
    return project
      .elf()
      .symbols.flatMap(({ name }) => (name === "a" || name === "b" ? name : []))
      .sort();
  };
  t.true(keptBy("-Wl,@linker.txt").includes("a"));
  t.deepEqual(keptBy("-Wl,--gc-keep-exported"), ["a", "b"]);
  t.deepEqual(keptBy("-Wl,--sort-common"), []);
});

test("the program's own memory helpers serve generated code, and do not call themselves", (t) => {
  const project = new Project({
    "main.c": `char a[999] = "x", b[999]; volatile int count = 999; extern int calls;
      int main(void) { __builtin_memcpy(b, a, count); __builtin_memset(a, 0, count); __asm__("" ::: "memory"); return calls * (b[0] - a[0]); }`,
    "copy.c": `int calls;
      void __aeabi_memcpy(char *restrict to, const char *restrict from, unsigned count) { calls++; for (unsigned at = 0; at < count; at++) to[at] = from[at]; }
      void __aeabi_memclr(char *to, unsigned count) { calls++; for (unsigned at = 0; at < count; at++) to[at] = 0; }`,
  });
  t.is(project.result("main.c", "copy.c"), 2 * "x".charCodeAt(0));
});

test("lld is asked for the joined module by the option that every release has", (t) => {
  const project = new Project({ "main.c": "int main(void) { return 0; }" });
  t.regex(project.link("main.c", "-v"), /ld\.lld.* --plugin-opt=emit-llvm /);
});

test("without lld, thimble joins the files itself", (t) => {
  const project = new Project({
    "a.c": "int b(int); int main(void) { return b(4); }",
    "b.c": "int b(int x) { return x * x; } int unused;",
  });
  project.write("clang", `#!/bin/sh\nexec '${toolPath("clang")}' "$@"\n`);
  project.tool("chmod", "+x", "clang");
  const env = { ...process.env, THIMBLE_CLANG: join(project.folder, "clang") };
  const words = ["cc", "-v", ...MACHINE, ...LINK, "startup.o", "console.o", "a.c", "b.c", "-o", "out.elf"];
  const { status, stderr } = thimble(words, { cwd: project.folder, env });
  t.is(status, 0);
  t.notRegex(stderr, /ld\.lld/);
  t.false(project.elf().symbols.some(({ name, binding }) => name === "b" && binding !== "local"));
});

test("among weak definitions, the linker's choice stands", (t) => {
  const weak = (value: number) => `__attribute__((weak)) int choice(void) { return ${value}; }`;
  const project = new Project({
    "main.c": "int choice(void); int main(void) { return choice(); }",
    "native.c": weak(1),
    "ours.c": weak(2),
  });
  project.tool("arm-none-eabi-gcc", ...MACHINE, "-c", "native.c");
  t.is(project.result("main.c", "native.o", "ours.c"), 1);
  t.is(project.result("main.c", "ours.c", "native.o"), 2);
});

test("an object that objcopy or a partial link has changed is linked as it is", (t) => {
  const project = new Project({
    "main.c": "int renamed(void), a(void), b(void); int main(void) { return renamed() + a() + b(); }",
    "old.c": "int old(void) { return 1; }",
    "a.c": "int a(void) { return 2; }",
    "b.s": ".thumb\n.global b\n.thumb_func\nb: mov r0, #4\n bx lr\n",
  });
  project.cc("-c", "old.c", "a.c", "b.s");
  project.tool("arm-none-eabi-objcopy", "--redefine-sym", "old=renamed", "old.o");
  project.cc("-r", "-nostdlib", "a.o", "b.o", "-o", "both.o");
  t.is(project.result("main.c", "old.o", "both.o"), 7);
});
