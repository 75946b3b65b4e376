import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { cargoOf } from "../../src/cc/carrier.js";
import { size } from "../../src/index.js";
import { scratchFolder, thimble, thimblePath } from "../support/tools.js";
import { LINK, linkers, MACHINE, Project } from "./project.js";

const square = "int square(int x) { return x * x; }";

test("-E, -S and -MMD write what GCC would", (t) => {
  const project = new Project({
    "src/a b.c": '#include "value.h"\nint f(void) { return VALUE + MORE; }',
    "inc/value.h": "#define VALUE 3",
  });
  const flags = ["-I", "inc", "-DMORE=4", "src/a b.c"];
  t.regex(project.attempt("-E", ...flags).stdout, /return 3 \+ 4/);
  project.cc("-S", ...flags);
  t.regex(project.read("a b.s"), /movs r0, #7/);
  project.cc("-c", "-MMD", "-MP", ...flags, "-o", "src/out.o");
  t.regex(project.read("src/out.d"), /^src\/out.o: src\/a\\ b.c inc\/value.h\n+inc\/value.h:/);
  project.cc("-c", "-MD", "-MF", "named.d", "-MT", "target", ...flags);
  t.regex(project.read("named.d"), /^target: /);
});

test("a project written for GCC keeps its meaning", (t) => {
  const project = new Project({
    "gcc.c": `#include <inttypes.h>\n#include <stdio.h>\n#include <sys/reent.h>
      enum small { ONE };
      _Static_assert(sizeof(enum small) == 1, "short enums");
      _Static_assert(_Generic((uint32_t)0, unsigned long: 1, default: 0), "uint32_t");
      _Static_assert(sizeof(1.0) == 4, "single-precision constants");
      _Static_assert(sizeof(struct _reent) < 200, "newlib-nano's headers");
      void show(uint32_t x) { printf("%" PRIu32 "%lu", x, x); }`,
  });
  const tuning = [
    "-mthumb-interwork",
    "-mfpu=auto",
    "-fno-printf-return-value",
    "-fno-if-conversion2",
    "-fno-tree-loop-distribute-patterns",
    "-fstrict-volatile-bitfields",
    "--param",
    "x=1",
  ];
  t.is(
    project.cc("-c", "gcc.c", "--specs=nano.specs", "-fsingle-precision-constant", "-Wall", "-Wlogical-op", ...tuning),
    "",
  );
});

test("a flag that cannot be honoured is an error", (t) => {
  const project = new Project({ "a.c": square });
  for (const flag of [
    "-fcall-saved-r3",
    "-ffixed-r7",
    "-pg",
    "-funsigned-bitfields",
    "-Wstack-usage=many",
    "-fsso-struct=big-endian",
  ]) {
    const { status, stderr } = project.attempt("-c", "a.c", flag);
    t.is(status, 1, flag);
    t.true(stderr.includes(flag.split("=")[0]), stderr);
  }
  t.false(existsSync(join(project.folder, "a.o")));
  t.regex(project.attempt("startup.o", "--small-runtimes").stderr, /error: .*--small-runtimes/);
});

test("clang compiles what thimble cannot, and one line says so", (t) => {
  const project = new Project({
    "throws.cpp": "void risky(); void pass_through() { risky(); risky(); }",
    "secure.c": "__attribute__((cmse_nonsecure_entry)) int gate(int x) { return x + 1; }",
    "far.c": "int square(int); int main(void) { return square(3) + 1; }",
    "a.c": square,
  });
  t.regex(project.cc("-c", "throws.cpp"), /^thimble: note: clang compiles 'throws.cpp' instead: .*exceptions.*\n$/);
  t.true(project.elf("throws.o").sections.some(({ name }) => name.startsWith(".ARM.exidx")));
  t.regex(project.cc("-c", "secure.c", "-mcpu=cortex-m33", "-mcmse"), /^thimble: note: clang compiles 'secure.c'.*\n$/);
  t.true(project.elf("secure.o").symbols.some(({ name }) => name === "__acle_se_gate"));
  t.regex(project.cc("-c", "far.c", "-mlong-calls"), /long calls/);
  t.is(project.result("far.o", "a.c"), 10);
  project.write("zero.c", "int zero = 0;");
  t.regex(project.cc("-c", "zero.c", "-fno-zero-initialized-in-bss"), /clang compiles/);
  t.true(project.elf("zero.o").sections.some(({ name }) => name === ".data.zero"));
});

test("C++ files share their templates", (t) => {
  const header = "template <class T> __attribute__((noinline)) T &counter() { static T value; return value; }";
  const project = new Project({
    "a.cpp": `#include <algorithm>\n${header} void bump(); int main() { bump(); return std::max(counter<int>()++, 0); }`,
    "b.cpp": `${header} void bump() { counter<int>() += 6; }`,
  });
  t.is(thimble(["c++", ...MACHINE, "-fno-exceptions", "-c", "a.cpp", "b.cpp"], { cwd: project.folder }).stderr, "");
  t.is(project.result("a.o", "b.o"), 6);
});

test("-O2 marks a file's functions hot, and -fno-lto keeps a file out of the program", (t) => {
  const project = new Project({ "a.c": square });
  const irWith = (...flags: string[]) => {
    project.cc("-c", "a.c", ...flags);
    return cargoOf(project.elf("a.o"), "a.o").ir;
  };
  t.regex(irWith("-O2"), /^define .* hot /m);
  t.notRegex(irWith("-O2", "-Os"), / hot /);
  t.is(irWith("-fno-lto"), null);
});

test("the link step reports sizes by source file", (t) => {
  const project = new Project({
    "main.c": "int fill(int); volatile int size = 4; int main(void) { return fill(size) + fill(size + 1); }",
    "frames.c":
      "__attribute__((noinline)) int fill(int x) { volatile char a[200]; a[x] = x; return a[x] * 1001 % 256; }",
  });
  project.link("main.c", "frames.c", "--sizes-by-file");
  const rows = [...project.read("out.elf.sizes").matchAll(/^ +(\d+) +(\d+) {2}(.*)/gm)];
  const total = rows.pop();
  t.is(
    rows.reduce((sum, row) => sum + Number(row[1]), 0),
    Number(total[1]),
  );
  t.is(rows.find((row) => row[3] === "main.c")[2], "4");
  t.true(Number(rows.find((row) => row[3] === "frames.c")[1]) > 10);
});

for (const [linker, flags] of Object.entries(linkers)) {
  test(`without -g, the linked file still tells each symbol's source (${linker})`, (t) => {
    const project = new Project({
      "main.c": "int twice(int); extern volatile int shown; int main(void) { return twice(shown) + twice(shown); }",
      "twïce.c": "volatile int shown = 2; __attribute__((noinline)) int twice(int x) { return 2 * x; }",
    });
    project.link("main.c", "twïce.c", "-Wl,-u,shown", ...flags);
    const { symbols } = size({ name: "out.elf", bytes: readFileSync(join(project.folder, "out.elf")) });
    const fileOf = (name) => symbols.find((symbol) => symbol.name === name).file;
    t.deepEqual(["main", "twice", "shown", "Reset_Handler"].map(fileOf), ["main.c", "twïce.c", "twïce.c", "startup.c"]);
  });
}

test("-ffixed keeps the code out of a register", (t) => {
  const names = [..."abcdefghijkl"];
  const project = new Project({
    "main.c": `volatile int in; int main(void) { int ${names.map((name) => `${name} = in`)};
      for (int at = 0; at < in; at++) { ${names.map((name, at) => `${name} += ${names.at(at - 1)} * in;`).join(" ")} }
      return ${names.join(" ^ ")}; }`,
  });
  const highRegisters = (...flags: string[]) => {
    t.is(project.link("main.c", "-mcpu=cortex-m3", ...flags), "");
    const listing = project.tool("arm-none-eabi-objdump", "-Mreg-names-std", "--disassemble=main", "out.elf");
    return [...new Set(listing.match(/\br(8|9|10|11)\b/g))].sort();
  };
  t.deepEqual(highRegisters(), ["r10", "r11", "r8", "r9"]);
  t.deepEqual(highRegisters("-ffixed-r9", "-ffixed-r10"), ["r11", "r8"]);
  t.regex(
    project.attempt("-c", "main.c", "-ffixed-r10", "-mlong-calls").stderr,
    /error: clang cannot keep -ffixed-r10/,
  );
});

test("a frame pointer is kept where programs can follow it, and elsewhere a note says that it is not", (t) => {
  const project = new Project({ "a.c": "void g(void); void f(void) { g(); g(); }" });
  const words = ["-S", "a.c", "-fno-omit-frame-pointer"];
  t.regex(project.cc(...words), /^thimble: note: -fno-omit-frame-pointer has no effect.*\n$/);
  t.is(project.cc(...words, "-fomit-frame-pointer"), "");
  t.regex(project.cc(...words, "--target=arm-none-eabi"), /^thimble: note: clang compiles 'a.c'.*frame-pointer.*\n$/);
  t.regex(project.read("a.s"), /add\s+r7, sp/);
});

test("the assembler's options apply to C files too", (t) => {
  const project = new Project({
    "a.c": square,
    "main.c":
      'int main(void) { int x; __asm__(".ifdef BIG\\n movs %0, #9\\n.else\\n movs %0, #1\\n.endif" : "=l"(x)); return x; }',
  });
  t.is(project.cc("-c", "a.c", "-Wa,-a,-ad,-alms=a.lst", "-Wa,--defsym,BIG=1"), "");
  t.regex(project.read("a.lst"), /square.*muls/s);
  t.is(project.result("main.c", "-Wa,--defsym,BIG=1"), 9);
  t.regex(project.attempt("-c", "main.c", "-Wa,--alternate").stderr, /error: -Wa,--alternate is not supported/);
  project.write("data/blob", "!");
  project.write(
    "blob.c",
    `__asm__(".section .rodata\\n blob: .incbin \\"blob\\"\\n.text"); extern char blob; int main(void) { return blob; }`,
  );
  t.is(project.result("blob.c", "-Wa,-I,data"), 33);
});

test("--small-runtime replaces the libraries' helpers, but not the program's", (t) => {
  const project = new Project({
    "main.c": `volatile long long big = 9000000000; volatile int three = 3; char to[9];
      int main(void) { __builtin_memcpy(to, "abc", three); return big / (three * 1000000000LL) + 21 / three + to[0] - 'a'; }`,
    "own.c": "int __aeabi_idiv(int a, int b) { return 100; }",
  });
  const textBytes = () => project.elf().sections.find(({ name }) => name === ".text").sizeBytes;
  t.is(project.result("main.c"), 10);
  const withLibraries = textBytes();
  t.is(project.result("main.c", "--small-runtime"), 10);
  t.true(textBytes() < withLibraries - 500);
  t.is(project.result("main.c", "own.c", "--small-runtime"), 103);
});

test("--small-runtime links only the helpers that are called, even without --gc-sections", (t) => {
  const project = new Project({
    "main.c": "volatile long long big = 90, ten = 10; int main(void) { return big / ten; }",
  });
  project.cc("startup.o", "console.o", "main.c", ...LINK, "-Wl,--no-gc-sections", "--small-runtime", "-o", "out.elf");
  t.is(thimble(["run", "out.elf", "--board", "microbit"], { cwd: project.folder }).status, 9);
  const names = project.elf().symbols.map(({ name }) => name);
  t.deepEqual(
    ["__aeabi_ldivmod", "__aeabi_lmul", "__clzsi2", "__udivmoddi4", "memmove"].filter((name) => names.includes(name)),
    ["__aeabi_ldivmod"],
  );
});

test("programs link with picolibc", (t) => {
  const project = new Project({ "main.c": '#include <stdio.h>\nint main(void) { printf("%d\\n", 6 * 7); return 3; }' });
  const memory = ["__flash=0", "__flash_size=0x40000", "__ram=0x20000000", "__ram_size=0x4000"].map(
    (text) => `-Wl,--defsym=${text}`,
  );
  project.cc("main.c", "--specs=picolibc.specs", "--oslib=semihost", "--crt0=hosted", ...memory, "-o", "out.elf");
  t.like(thimble(["run", "out.elf", "--board", "microbit"], { cwd: project.folder }), { status: 3, stdout: "42\n" });
});

test("a probe compiles and links in one call, with no script", (t) => {
  const project = new Project({ "probe.c": "int main(void) { return 0; }" });
  for (const linker of ["bfd", "lld"])
    t.is(project.attempt("probe.c", "--specs=nosys.specs", `-fuse-ld=${linker}`).status, 0, linker);
  t.regex(project.attempt("--version").stdout, /^thimble .*clang version/);
  t.regex(project.attempt("-print-libgcc-file-name").stdout, /v6-m.*libgcc.a/);
});

test("the linker's errors come through", (t) => {
  const project = new Project({
    "main.c": "int absent(void); int main(void) { return absent(); }",
    "a.c": square,
    "b.c": square,
  });
  t.regex(project.attempt("startup.o", "console.o", "main.c", ...LINK).stderr, /undefined reference to .absent/);
  t.regex(project.attempt("a.c", "b.c", "-nostdlib").stderr, /multiple definition of .square/);
  t.regex(project.attempt("a.c", "missing.o", ...LINK).stderr, /missing.o/);
});

test("a missing tool gets a message that says what to install", (t) => {
  const { folder } = new Project({ "a.c": square });
  const { status, stderr } = thimble(["cc", "-c", "a.c"], { cwd: folder, env: { ...process.env, PATH: "" } });
  t.is(status, 1);
  t.regex(stderr, /clang is needed.*apt-get install clang.*THIMBLE_CLANG/);
});

test("temporary files go, also on Ctrl-C", async (t) => {
  const project = new Project({
    "main.c": "int main(void) { return 0; }",
    "slow-lld": "#!/bin/sh\necho started\nexec sleep 60\n",
  });
  project.tool("chmod", "+x", "slow-lld");
  const env = { ...process.env, TMPDIR: scratchFolder() };
  const words = ["cc", ...MACHINE, ...LINK, "startup.o", "console.o"];
  t.is(thimble([...words, "main.c"], { cwd: project.folder, env }).status, 0);
  t.deepEqual(readdirSync(env.TMPDIR), []);

  const options = { cwd: project.folder, env: { ...env, THIMBLE_LLD: "./slow-lld" } };
  const child = spawn(process.execPath, [thimblePath, ...words, "-fuse-ld=lld"], options);
  await once(child.stdout, "data");
  t.is(readdirSync(env.TMPDIR).length, 1);
  child.kill("SIGINT");
  t.deepEqual(await once(child, "close"), [null, "SIGINT"]);
  t.deepEqual(readdirSync(env.TMPDIR), []);
});
