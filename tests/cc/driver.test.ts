import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { cargoOf } from "../../src/cc/carrier.js";
import { scratchFolder, thimble, thimblePath } from "../support/tools.js";
import { LINK, MACHINE, Project } from "./project.js";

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
    "-ffixed-r2",
    "-pg",
    "-Werror=stack-usage=4",
    "-Werror=frame-larger-than=8",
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
    return cargoOf(project.elf("a.o")).ir;
  };
  t.regex(irWith("-O2"), /^define .* hot /m);
  t.notRegex(irWith("-O2", "-Os"), / hot /);
  t.is(irWith("-fno-lto"), null);
});

test("the link step reports frames and sizes by source file", (t) => {
  const project = new Project({
    "main.c": "int fill(int), grow(int); volatile int size = 4; int main(void) { return fill(size) + grow(size); }",
    "frames.c": `#define KEEP __attribute__((noinline))
      KEEP int fill(int x) { volatile char bytes[200]; bytes[x] = x; return bytes[x]; }
      KEEP int grow(int x) { volatile char bytes[x + 1]; bytes[x] = x; return bytes[x]; }`,
  });
  project.cc("-c", "main.c", "frames.c", "-fstack-usage");
  t.is(project.result("main.o", "frames.o", "--sizes-by-file"), 8);
  t.regex(project.read("out.elf.su"), /^frames.c:0:0:fill\S*\t2[01]\d\tstatic$/m);
  t.regex(project.read("out.elf.su"), /^frames.c:0:0:grow\S*\t\d+\tdynamic$/m);
  const rows = [...project.read("out.elf.sizes").matchAll(/^ +(\d+) +(\d+) {2}(.*)/gm)];
  const total = rows.pop();
  t.is(
    rows.reduce((sum, row) => sum + Number(row[1]), 0),
    Number(total[1]),
  );
  t.is(rows.find((row) => row[3] === "main.c")[2], "4");
  t.true(Number(rows.find((row) => row[3] === "frames.c")[1]) > 20);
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
