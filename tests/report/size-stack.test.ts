import { readFileSync, writeFileSync } from "node:fs";
import test from "ava";
import { stackDepth } from "../../src/index.js";
import { emulatorWords, link, m0, m4, runExecutable } from "../support/machines.js";
import { clangObject, gccObject } from "../support/peers.js";
import { thimbleObject } from "../support/programs.js";
import { scratchFile, tool } from "../support/tools.js";
import { objectOf } from "./size-programs.js";

const depthOf = (functions: Record<string, string>) => stackDepth(objectOf(functions), { entries: ["f"] })[0];

test("the code is followed through tail calls, fragments and calls that do not return", (t) => {
  const g = "sub sp, #16\nadd sp, #16\nbx lr";
  t.is(depthOf({ f: "push {r4, lr}\npop {r4, lr}\nb g", g }).bytes, 16);
  t.is(depthOf({ f: "push {r4, lr}\nbl outlined.1", "outlined.2": "pop {r4, pc}", "outlined.1": "nop", g }).bytes, 24);
  t.is(depthOf({ f: "push {r4, lr}\nbl stop", g, stop: "b stop" }).bytes, 8);
  t.is(
    depthOf({ f: "push {r4, lr}\nsub sp, #8\nitt eq\naddeq sp, #8\npopeq {r4, pc}\nbl g\npop {r1, r2, r4, pc}", g })
      .bytes,
    32,
  );
});

test("fragments that end in tail calls do not multiply the work", (t) => {
  const levels = Array.from({ length: 40 }, (_, at) => [
    [`f${at || ""}`, `push {r4, lr}\nbl outlined.${at}\nbl outlined.${at}\npop {r4, pc}`],
    [`outlined.${at}`, `b f${at + 1}`],
  ]);
  t.is(depthOf({ ...Object.fromEntries(levels.flat()), f40: "bx lr" }).bytes, 320);
});

test("what has no bound says why", (t) => {
  const causes = {
    recursion: "push {r4, lr}\ncbz r0, 1f\nbl f\n1: pop {r4, pc}",
    "indirect call": "bx r0",
    "dynamic frame": "mov r1, sp\nsub sp, sp, r0\nmov sp, r1\nbx lr",
    "undefined function": "b elsewhere",
  };
  for (const [cause, f] of Object.entries(causes)) t.like(depthOf({ f }), { bytes: null, unbounded: [{ cause }] });
});

test("an absent weak function, a choice of stacks and a constant index leave the depth bounded", (t) => {
  const bodies = [
    "push {r4, lr}\nldr r3, 2f\ncbz r3, 1f\nblx r3\n1: pop {r4, pc}\n.align 2\n2: .word 0",
    "movs r3, #64\ncbz r0, 1f\nmovs r3, #128\n1: mov sp, r3\npush {r4, lr}\n2: b 2b",
    "movs r0, #0\nadr r1, 2f\nldr r1, [r1, r0]\nmov pc, r1\n1: push {r4, lr}\npop {r4, pc}\n.align 2\n2: .word 1b",
  ];
  for (const f of bodies) t.like(depthOf({ f }), { bytes: 8, unbounded: [] }, f);
});

test("newlib's start-up code is followed into constructors, and longjmp adds nothing", (t) => {
  const text = `#include <setjmp.h>
    jmp_buf back; volatile double x = 3; int main(void) { if (!setjmp(back)) longjmp(back, 1); return 1 / x; }
    __attribute__((constructor)) void early(void) { volatile char room[500]; room[0] = 1; }`;
  const [source, path] = [scratchFile("a.c"), scratchFile("a.elf")];
  writeFileSync(source, text);
  tool("arm-none-eabi-gcc", ["-mcpu=cortex-m0", "-Os", "--specs=nosys.specs", source, "-o", path]);
  const [runner, main] = stackDepth(
    { name: path, bytes: readFileSync(path) },
    { entries: ["__libc_init_array", "main"] },
  );
  t.deepEqual([runner.unbounded, main.unbounded], [[], []]);
  t.is(runner.path.at(-1).name, "early");
});

const source = `
#define APART __attribute__((noinline))
volatile int sink;
APART static int leaf(int n) { volatile char room[2100]; room[n] = 1; return room[n]; }
APART static int pick(int n) {
  switch (n) { case 0: return sink; case 1: sink = 7; break; case 2: return leaf(n) + 3;
    case 3: sink += 9; break; case 4: sink ^= n; return 8; case 5: return leaf(1); }
  return n;
}
APART int work(void) { int sum = 0; for (sink = 0; sum < 99; sum += 20) sink = pick(sum / 16 + (sink & 0)); return sum; }`;

for (const machine of [m0, m4]) {
  for (const [name, build] of Object.entries({ thimble: thimbleObject, clang: clangObject, gcc: gccObject })) {
    test(`the bound is the depth that QEMU sees: ${name} on ${machine.name}`, (t) => {
      const main = gccObject("int work(void); int main(void) { return work() != 100; }", machine);
      const executable = link([main, build(source, machine)], machine);
      t.is(runExecutable(executable, machine).status, 0);
      const log = scratchFile("trace.log");
      const { value, sizeBytes } = symbolOf(executable, "main");
      const step = /one-insn-per-tb/.test(tool("qemu-system-arm", ["-help"]))
        ? ["-accel", "tcg,one-insn-per-tb=on"]
        : ["-singlestep"];
      tool("qemu-system-arm", [...emulatorWords(executable, machine), ...step, "-d", "cpu,nochain", "-D", log]);
      const steps = [...readFileSync(log, "utf8").matchAll(/R13=(\w+) R14=\w+ R15=(\w+)/g)].map((match) =>
        match.slice(1).map((word) => Number.parseInt(word, 16)),
      );
      const isInMain = ([, pc]: number[]) => pc >= value && pc < value + sizeBytes;
      const pointers = steps.slice(steps.findIndex(isInMain), steps.findLastIndex(isInMain)).map(([sp]) => sp);
      const [{ bytes }] = stackDepth({ name: executable, bytes: readFileSync(executable) }, { entries: ["main"] });
      t.is(bytes, pointers[0] - Math.min(...pointers));
    });
  }
}

function symbolOf(executable: string, name: string) {
  const [, value, sizeBytes] = tool("arm-none-eabi-nm", ["-S", executable]).match(
    new RegExp(`(\\w+) (\\w+) T ${name}\n`),
  );
  return { value: Number.parseInt(value, 16), sizeBytes: Number.parseInt(sizeBytes, 16) };
}
