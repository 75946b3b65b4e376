import test from "ava";
import { m0, m4 } from "../../support/machines.js";
import { sameAsLlc } from "../../support/programs.js";
import { after, body } from "./support.js";

const forced = { force: ["inline"] };
const program = ({ linkage = "internal", attributes = "", work = "", call = "", caller = "" }) => `
  declare ptr @llvm.returnaddress(i32)
  declare i32 @setjmp(ptr) returns_twice
  declare void @keep(ptr)
  define ${linkage} i32 @get(ptr %p, i32 %n) ${attributes} { ${work}\n %v = load i32, ptr %p\n ret i32 %v }
  define i32 @main(ptr %p, i32 %n) ${caller} {
    %a = call i32 @get(ptr %p, i32 %n) ${call}
    %b = call i32 @get(ptr %p, i32 %a) ${call}
    ret i32 %b
  }`;

test("a body that is smaller than its call replaces it", (t) => {
  t.notRegex(after("inline", program({})), /@get/);
  const text = after("inline", program({ linkage: "" }));
  t.notRegex(body(text, "main"), /@get/);
  t.not(body(text, "get"), "", "a visible function stays");
});

test("a body that is larger than its calls stays, unless it is always_inline", (t) => {
  const work = Array.from({ length: 12 }, (_, at) => `store volatile i32 ${at}, ptr %p`).join("\n");
  t.regex(body(after("inline", program({ work }), { effort: "max" }), "main"), /@get/);
  t.notRegex(after("inline", program({ work, attributes: "alwaysinline" })), /@get/);
});

test("always_inline code goes with its caller into a named section", (t) => {
  const text = program({ attributes: "alwaysinline" }).replace(/(@main\(.*) \{/, '$1 section ".ramfunc" {');
  t.regex(text, /ramfunc/);
  t.notRegex(after("inline", text), /@get/);
});

test("the safety rules hold even when inlining is forced", (t) => {
  const cases = [
    { linkage: "weak" },
    { attributes: "noinline" },
    { attributes: "naked" },
    { attributes: "hot" },
    { attributes: '"interrupt"="IRQ"' },
    { attributes: 'section ".ramfunc"' },
    { caller: 'section ".ramfunc"' },
    { caller: "noinline optnone" },
    { call: "noinline" },
    { work: 'call void asm sideeffect "label:", ""()' },
    { work: "%r = call ptr @llvm.returnaddress(i32 0)\n call void @keep(ptr %r)" },
    { work: "%r = call i32 @setjmp(ptr %p)" },
    { work: "%r = alloca i8, i32 %n\n call void @keep(ptr %r)" },
    { work: "%r = call i32 @get(ptr %p, i32 0)" },
  ];
  t.notRegex(after("inline", program({}), forced), /@get/);
  for (const each of cases) {
    t.is(body(after("inline", program(each), forced), "main").match(/@get/g)?.length, 2, JSON.stringify(each));
  }
});

test("a buffer does not join a frame that is live during other calls, or in a recursive cycle", (t) => {
  const isInlined = (bytes, other) =>
    !after(
      "inline",
      `declare void @keep(ptr)
      define internal void @fill() { %b = alloca [${bytes} x i8]\n call void @keep(ptr %b)\n ret void }
      define void @main(ptr %p) { call void @fill()\n call void ${other}(ptr null)\n ret void }`,
    ).includes("@fill");
  t.deepEqual([isInlined(8, "@keep"), isInlined(400, "@keep"), isInlined(8, "@main")], [true, false, false]);
});

test("floating point stays out of a caller that may run before the FPU is on", (t) => {
  const text = program({ work: "store volatile float 1.0, ptr %p" });
  t.regex(after("inline", text, { ...forced, cpu: "cortex-m4", floatAbi: "hard" }), /@get/);
  t.notRegex(after("inline", text, forced), /@get/);
});

test("a tail call that may now see the caller's frame loses its mark", (t) => {
  const text = `declare void @keep(ptr)
    define internal void @wrap(ptr %p) { tail call void @keep(ptr %p)\n ret void }
    define void @main() { %slot = alloca i32\n call void @wrap(ptr %slot)\n ret void }`;
  t.regex(body(after("inline", text), "main"), /^ +call void @keep/m);
});

test("inlined code runs right: loops, several returns, slots, no return, and cycles", (t) => {
  const source = `#include <stdio.h>
    #include <stdlib.h>
    struct pair { int low, high; };
    volatile int seed = 9;
    int mode = 2, unread;
    void die(int code) { printf("die %d\\n", code); exit(0); }
    int clamp(int x, int most) { if (x < 0) return 0; if (x > most) return most; unread = x; return x * mode; }
    void split(int x, int *low, int *high) { *low = x & 7; *high = x >> 3; }
    int digits(int x) { char text[12]; return sprintf(text, "%d", x) + text[0]; }
    int sum(struct pair p, int unused) { int s = 0; for (int i = p.low; i < p.high; i++) s += digits(i * seed); return s; }
    int odd(unsigned n, int carried);
    int even(unsigned n, int carried) { return n == 0 ? 1 : 2 * odd(n - 1, carried); }
    int odd(unsigned n, int carried) { return n == 0 ? 0 : 1 + even(n - 1, carried); }
    int twice(int (*f)(int), int x) { return f(f(x)); }
    int main(void) {
      for (int i = -1; i < 4; i++) {
        struct pair p;
        split(seed * 5 * i, &p.low, &p.high);
        printf("%d %d %d %d\\n", clamp(i * seed, 20), sum(p, i), even(i + 4, i), twice(digits, i));
      }
      die(clamp(seed, 3));
      return 1;
    }`;
  const options = { exports: ["main"], clangFlags: ["-mllvm", "-inline-threshold=-100000"] };
  sameAsLlc(t, source, m0, { ...options, ...forced });
  sameAsLlc(t, source, m4, { ...options, effort: "max" });
});
