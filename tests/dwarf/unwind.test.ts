/** Steps through whole programs, and unwinds to main from every instruction. */
import test from "ava";
import { m0, m4 } from "../support/machines.js";
import { complaintsAbout, debug, debuggable, framesIn, lineOf } from "./debugger.js";

const APART = "#define APART __attribute__((noinline))\nvolatile int in = 3, out; volatile float real = 2;";
const repeated = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("\n");

const frames = `${APART}
  #include <stdarg.h>
  APART int fill(volatile char *bytes, int count) { bytes[count - 1] = count; return bytes[count - 1]; }
  APART static int dynamic(int count) { char bytes[count]; return fill(bytes, count) + 1; }
  APART static int large(int count) { char bytes[5004]; return fill(bytes, count) + 2; }
  APART static int small(int count) { char bytes[4]; return fill(bytes, count) + 3; }
  APART static int aligned(int count) { _Alignas(64) char bytes[64]; return fill(bytes, count) + 4; }
  APART int variadic(int count, ...) {
    va_list list; va_start(list, count);
    int sum = 0;
    while (count--) sum += small(va_arg(list, int));
    return sum;
  }
  APART int high(void) { __asm__ volatile("mov r8, %0; mov r9, %0" :: "r"(in) : "r8", "r9"); return small(in) + 1; }
  #ifdef __ARM_FP
  APART float floats(void) { float kept = real; __asm__ volatile("" ::: "d8"); out = small(1); return kept + 1; }
  #endif
  APART int far(volatile int *p) { if (in == 9) { ${repeated(1100, (at) => `p[${(at * at + (at >> 4)) % 31}] = 0;`)} } return small(1) + 1; }
  APART static int recursive(int depth) { return depth ? recursive(depth - 1) * recursive(0) + in : 1; }
  APART int table(int key) {
    switch (key) {
      ${repeated(7, (at) => `case ${at}: out = ${at * at}; in = in ${"+-^|&*+"[at]} ${at === 3 ? 0 : at + 2}; break;`)}
    }
    return key;
  }
  APART int jumps(int count) { return dynamic(count + 1); }
  __attribute__((interrupt)) APART void handler(void) { out = variadic(1, 2); }
  APART void run(void) {
    out = jumps(in) + large(in) + aligned(in) + variadic(2, 1, 2) + high() + recursive(2) + table(in) + far(&out);
    #ifdef __ARM_FP
    real = floats();
    #endif
    __asm__ volatile("bl handler" ::: "r0", "r1", "r2", "r3", "r12", "lr", "cc", "memory");
  }`;

const shared = `${APART}
  APART int note(int a, int b, int c) { out = a + b + c; return in; }
  ${repeated(
    5,
    (at) => `APART int site${at}(volatile int *p) {
      p[${at}] = ${at}; p[1] = p[2] ^ p[3]; p[2] = p[4] + p[5]; p[3] = p[6] - p[7];
      note(${at}, 0, 0); note(11, 12, 13); note(14, 15, 16); note(17, 18, 19);
      p[${at + 1}] = note(p[${at}], ${at}, 1); note(p[4] + 1, p[5] + 2, p[6] + 3);
      p[${7 - at}] = ${at}; p[6] = p[1] & p[0]; return p[7] * p[2] + p[3];
    }`,
  )}
  APART void run(void) { volatile int words[8]; out = site0(words) + site3(words); }`;

const main = `\nint main(void) {\n  run(); // the call\n  return out; }`;
const STATE = String.raw`printf "state %x %x %x %x %x %x %x %x %x %x\n", $pc, $sp, $r4, $r5, $r6, $r7, $r8, $r9, $r10, $r11`;

/** The innermost function at each step. */
function stepThrough(t, source, machine, options = {}) {
  const disable = ["merge-functions", "extract", "reroll"];
  const executable = debuggable(source + main, machine, { disable, ...options });
  t.deepEqual(complaintsAbout(executable), []);
  const loop = ["while $pc != $back", "echo step\\n", "bt", "frame function main", STATE, "frame 0", "stepi", "end"];
  const marks = [4, 5, 6, 7, 8, 9, 10, 11].map((number) => `set $r${number} = ${0x1111 * number}`);
  const start = ["break *run", "continue", "set $back = $lr & ~1", ...marks];
  const output = debug(executable, machine, [...start, ...loop, STATE, "echo returned"]);
  const states = output.match(/^state .*/gm) ?? [];
  const steps = output.split("step\n").slice(1);
  t.true(output.includes("returned"), output.slice(-1500));
  t.is(states.length, steps.length + 1);
  // main's registers look the same from everywhere as they do on return.
  t.deepEqual(steps.filter((step) => !step.includes(states.at(-1))).slice(0, 3), []);
  for (const step of steps) t.true(framesIn(step).includes(`main:${lineOf(source + main, "the call")}`), step);
  return steps.map((step) => framesIn(step)[0].split(":")[0]);
}

for (const machine of [m0, m4]) {
  for (const functionSections of [false, true]) {
    test(`every shape of frame unwinds on ${machine.name}${functionSections ? ", with function sections" : ""}`, (t) => {
      // One run outlines nothing, so that `far` needs a far jump.
      const options = functionSections ? { functionSections, disable: ["extract", "reroll", "outline"] } : {};
      const visited = stepThrough(t, frames, machine, options);
      for (const name of ["dynamic", "large", "aligned", "variadic", "high", "recursive", "table", "far", "handler"])
        t.true(visited.includes(name), name);
    });

    test(`outlined code unwinds on ${machine.name}${functionSections ? ", with function sections" : ""}`, (t) => {
      const visited = stepThrough(t, shared, machine, { functionSections });
      t.true(visited.filter((name) => name.startsWith("outlined")).length > 20, visited.join());
    });
  }

  test(`the run-time helpers unwind on ${machine.name}`, (t) => {
    const source = `${APART}
      volatile long long wide = -9; char bytes[8];
      APART void run(void) { __builtin_memmove(bytes + 1, bytes, in); out = in / (in - 1); wide = wide * wide / (in - 3); }`;
    const visited = stepThrough(t, source, machine);
    t.true(visited.includes("__aeabi_ldivmod"), visited.join());
  });

  test(`a backtrace leads out of an interrupt on ${machine.name}`, (t) => {
    const source = `${APART}
      APART void serve(void) { out = in; }
      __attribute__((interrupt)) void SVC_Handler(void) { serve(); in = 0; }
      APART void request(void) { __asm__ volatile("svc 0"); in = 1; }
      int main(void) { request(); return out; }`;
    const output = debug(debuggable(source, machine), machine, ["break serve", "continue", "bt"]);
    t.deepEqual([...new Set(framesIn(output))], ["serve:3", "SVC_Handler:4", "<signal", "request:5", "main:6"], output);
  });

  test(`a backtrace ends cleanly where the way back is lost, on ${machine.name}`, (t) => {
    const source = `${APART}
      APART void poll(void) { out = in; }
      APART _Noreturn void forever(void) { for (;;) poll(); }
      int main(void) { if (in) forever(); }`;
    const executable = debuggable(source, machine);
    const output = debug(executable, machine, ["break poll", "continue", "continue", "bt"]);
    t.deepEqual(framesIn(output), ["poll:3", "forever:4"]);
    t.notRegex(output, /corrupt|stopped/);
  });
}
