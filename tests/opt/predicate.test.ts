import test from "ava";
import type { CompileOptions } from "../../src/driver/options.js";
import { m0, m4 } from "../support/machines.js";
import { functionCode, irOf, sameAsLlc } from "../support/programs.js";
import { attemptTool, scratchFile, thimble } from "../support/tools.js";
import { forced as forcedAlone } from "./similar/support.js";

const forced = { force: ["predicate"] };

const WORD_COUNTER = `int printf(const char *, ...);
  __attribute__((noinline)) void count(const char *text, int *lines, int *words) {
    int lineCount = 0, wordCount = 0, inWord = 0;
    for (char c; (c = *text) != 0; text++) {
      switch (c) {
      case '\\n': lineCount++;
      case '\\t': case ' ': inWord = 0; break;
      default: if (!inWord) inWord = 1, wordCount++;
      }
    }
    *lines = lineCount; *words = wordCount;
  }
  int main(void) { int lines, words; count(" one two\\t\\tthree\\n\\nfour \\n5", &lines, &words); printf("%d %d", lines, words); }`;

/** Reading or writing through a bad pointer faults on the M0, since it is not aligned. */
const GUARDED = `int printf(const char *, ...);
  __attribute__((noinline)) int nested(int *p, int a, int b) {
    int r = 1;
    if (a > 0) { if (b > 0) r = *p; else if (b < -1) *p = r = a; else r = b; } else if (b == 2) p[1] += 3;
    return r;
  }
  __attribute__((noinline)) int guarded(volatile int *p, int a, int b) { int r = 0; if (a) r = *p; if (b) r += 100 / b; return r; }
  int cells[2] = {40, 50}; int *volatile bad = (int *)0x90000001;
  int main(void) {
    for (volatile int a = -1; a < 3; a++) for (volatile int b = -2; b < 3; b++) {
      int touches = a > 0 ? b > 0 || b < -1 : b == 2;
      printf("%d %d %d %d\\n", nested(touches ? cells : bad, a, b), guarded(a ? cells : bad, a, b), cells[0], cells[1]);
    }
  }`;

function predicated(source) {
  const { stdout } = thimble([
    "opt",
    scratchFile("in.ll", irOf(source, m4)),
    "--passes",
    "predicate",
    "--force",
    "predicate",
    "-o",
    "-",
  ]);
  return { text: stdout, bodyOf: (name) => stdout.match(new RegExp(`^define[^\\n]*@${name}\\(.*?^}`, "ms"))[0] };
}

test("forced, the loop of a word counter has no branch on Thumb-2 but its back edge", (t) => {
  const lines = functionCode(WORD_COUNTER, "count", m4, forced).listing.split("\n");
  const isBranch = (line) => /^(b(eq|ne|h[is]|l[ostei]|g[te]|mi|pl|c[cs])?(\.[nw])?|cbn?z|tb[bh]) /.test(line);
  const startOf = (line) => lines.indexOf(`${line.split(" ").at(-1)}:`);
  const backEdges = [...lines.keys()].filter((at) => isBranch(lines[at]) && startOf(lines[at]) < at);
  t.is(backEdges.length, 1, lines.join("\n"));
  const [end] = backEdges;
  t.deepEqual(lines.slice(startOf(lines[end]), end).filter(isBranch), []);
});

test("a nested region becomes one block of valid IR, with masked accesses", (t) => {
  const { text, bodyOf } = predicated(GUARDED);
  t.notRegex(bodyOf("nested"), /\bbr\b|\bphi\b|= load|^ *store/m);
  t.regex(bodyOf("nested"), /llvm\.masked\.load.*llvm\.masked\.store/s);
  t.is(attemptTool("opt", ["-passes=verify", "-disable-output"], { input: text }).status, 0);
});

test("a volatile access and a division stay behind their branches", (t) => {
  t.is(predicated(GUARDED).bodyOf("guarded").match(/br i1/g).length, 2);
});

const guarding = (head, arm, globals = "") => `${globals}
  define i32 @f(i1 %on, i32 %x, ptr %p) {
  head: ${head}
    br i1 %on, label %arm, label %join
  arm: ${arm}
    br label %join
  join: %result = phi i32 [%r, %arm], [0, %head]
    ret i32 %result
  }`;

test("floating point stays behind a test that may be whether the FPU is on", (t) => {
  const arm = "%f = sitofp i32 %x to float\n%r = bitcast float %f to i32";
  const used = "%v = load float, ptr %p\n%w = fmul float %v, %v";
  const isFlat = (head, options: CompileOptions = { cpu: "cortex-m4", floatAbi: "hard" }) =>
    !forcedAlone(guarding(head, arm), "predicate", options).includes("br i1");
  t.false(isFlat(""));
  t.false(isFlat(`${used}\nstore volatile i32 0, ptr %p`));
  t.true(isFlat(used));
  t.true(isFlat("", { cpu: "cortex-m0" }));
});

test("a variable in a section of its own is read only where the source read it", (t) => {
  const isMasked = (placement) =>
    forcedAlone(guarding("", "%r = load i32, ptr @v", `@v = global i32 0, align 4${placement}`), "predicate").includes(
      "llvm.masked.load",
    );
  t.deepEqual(["", ', section ".backup"', ' "bss-section"=".backup"'].map(isMasked), [false, true, true]);
});

for (const machine of [m0, m4]) {
  test(`predicated code does what the branches did on ${machine.name}`, (t) => {
    t.is(sameAsLlc(t, WORD_COUNTER, machine, forced), "3 5");
    sameAsLlc(t, GUARDED, machine, forced);
  });

  test(`by default the word counter does not grow on ${machine.name}`, (t) => {
    const size = (options) => functionCode(WORD_COUNTER, "count", machine, options).bytes.length;
    t.true(size({}) <= size({ disable: ["predicate"] }));
  });
}
