import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { flashBytes } from "../../../src/driver/compile.js";
import { openModule } from "../../../src/driver/optimize.js";
import { parseModule } from "../../../src/ir/parse/parse.js";
import { Body } from "../../../src/opt/merge-functions/body.js";
import { mergeGroup } from "../../../src/opt/merge-functions/merge-functions.js";
import { functionFingerprint } from "../../../src/opt/merge-functions/pairs.js";
import { nearestPairs } from "../../../src/opt/similar/fingerprint.js";
import { marginBytes } from "../../../src/opt/similar/margin.js";
import { goldenFolder, INPUT } from "../../golden/cases.js";
import { m0, m4 } from "../../support/machines.js";
import { clangIr } from "../../support/peers.js";
import { compileText, sameAsLlc } from "../../support/programs.js";
import { manyFunctions } from "./many-functions.js";
import { count, definition, forced, optimized, passes } from "./support.js";

const golden = (name: string) => readFileSync(join(goldenFolder, name, INPUT), "utf8");

for (const machine of [m0, m4]) {
  const bytes = (name: string, ...disable: string[]) =>
    flashBytes(compileText(golden(name), machine, { disable }).object);
  test(`${machine.name}: each technique saves bytes on its golden case`, (t) => {
    for (const part of ["merge-functions", "merge-families", "merge-pairs"]) {
      t.true(bytes("merge-functions") < bytes("merge-functions", part), part);
    }
    t.true(bytes("extract") < bytes("extract", "extract"));
    for (const [own, other] of [
      ["fuse-regions", "fuse-blocks"],
      ["fuse-blocks", "fuse-regions"],
    ]) {
      t.true(bytes(own, other) < bytes(own, own), `${own} alone`);
    }
  });
}

test("each pass declines code that it could transform, where that would gain nothing", (t) => {
  const cases = { "merge-functions": "merge-declined", "fuse-branches": "fuse-declined", extract: "extract-declined" };
  for (const [pass, name] of Object.entries(cases)) {
    const unchanged = optimized(golden(name), []);
    t.is(optimized(golden(name), [pass]), unchanged, pass);
    t.not(forced(golden(name), pass), unchanged, pass);
  }
});

test("fusion leaves one call with a choice of text, and a conditional second call", (t) => {
  const finish = definition(optimized(golden("fuse-regions"), ["fuse-branches"]), "finish");
  t.regex(finish, /select i1 .*@trace.*br i1 .*@done/s);
  t.is(count(finish, "@trace"), 1);
});

const PROGRAM = `#include <stdio.h>
#include <stdlib.h>
#define SEPARATE __attribute__((noinline))
struct single { float value; struct single *next; }; struct wide { double value; struct wide *next; };
SEPARATE struct single *push_float(struct single *head, float v) { struct single *n = malloc(sizeof *n); n->value = v; n->next = head; puts("pushed"); return n; }
SEPARATE struct wide *push_double(struct wide *head, double v) { struct wide *n = malloc(sizeof *n); n->value = v; n->next = head; puts("pushed"); return n; }
#define PARITY(even, odd) static int odd(int); \\
  SEPARATE static int even(int n) { return n ? odd(n - 1) * 3 + 1 : 1; } SEPARATE static int odd(int n) { return n ? even(n - 1) * 5 ^ n : 0; }
PARITY(even1, odd1) PARITY(even2, odd2)
#define ROW(name, a, b, c, d, show) SEPARATE static int name(int x) { printf("row %d\\n", show(x * a + b)); return (x ^ c) - d; }
ROW(row1, 7, 1000, 3, 9, even1) ROW(row2, 11, 2000, 5, 70000, odd1) ROW(row3, 13, 3000, 6, 4, abs)
#define COUNT(name, step) SEPARATE static int name(int n) { if (n < 2) return puts("bottom") & 0; return name(n - 1) * step + name(n - 2) + 1; }
COUNT(count3, 3001) COUNT(count5, 5001)
#define SHOW printf("%d %d %d\\n", x, x * 9, x ^ 77); puts("shown"); printf("%x\\n", x >> 3);
SEPARATE void quiet(int x) { SHOW } SEPARATE long long loud(int x, int y) { SHOW return (long long)x * y; }
int (*volatile pointers[])(int) = {even1, even2};
int main(void) {
  volatile int n = 5;
  printf("%d %d\\n", (int)push_float(push_float(0, 1.5f), n)->next->value, (int)push_double(push_double(0, 9e8), n)->next->value);
  printf("%d %d %d\\n", even1(n), even2(n + 1), pointers[0] != pointers[1]);
  printf("%d %d %d\\n", row1(n - 147), row2(n - 186), row3(n));
  printf("%d %d\\n", count3(n), count5(n));
  quiet(n); printf("%d\\n", (int)(loud(n << 20, n << 20) >> 32));
}`;

test("lists of float and double, mutual recursion, families and unlike results all merge", (t) => {
  const text = forced(clangIr(PROGRAM, m4, ["-fno-builtin"]), "merge-functions");
  t.is(count(text, "call ptr @malloc") + count(text, " ptr @malloc(i32 noundef %"), 1);
  t.is(definition(text, "odd2"), "");
  t.regex(text, /@table\.row1/);
  t.regex(text, /define internal .*@count3\.merged/);
  t.is(count(text, ", 77"), 1);
});

for (const machine of [m0, m4]) {
  test(`${machine.name}: merged functions compute the same`, (t) => {
    for (const force of [[], passes])
      sameAsLlc(t, PROGRAM, machine, { force, clangFlags: ["-fno-builtin", "-fwrapv"] });
  });
}

const POLYNOMIALS = `int printf(const char *, ...);
#define CURVE(name, a, b, c, d, e, ending) __attribute__((noinline)) float name(float x) { \\
  float y = a + x * (b + x * (c + x * (d + x * e))); return ending; }
CURVE(first, 1.1f, 2.3f, 3.7f, 4.1f, 5.3f, y / x) CURVE(second, 6.1f, 7.3f, 8.7f, 9.1f, 0.3f, y > x ? y : -x)
CURVE(third, 1.7f, 2.9f, 3.1f, 4.3f, 5.9f, y * y) CURVE(fourth, 6.7f, 7.9f, 8.1f, 9.3f, 0.7f, (int)y)
CURVE(fifth, 1.3f, 2.1f, 3.3f, 4.7f, 5.1f, x - y)
volatile float input = 1.25f;
int main(void) {
  printf("%d %d %d ", (int)(first(input) * 1000), (int)(second(input) * 1000), (int)third(input));
  printf("%d %d\\n", (int)fourth(input), (int)(fifth(input) * 1000));
}`;

for (const machine of [m0, m4]) {
  test(`${machine.name}: a helper takes its differing float constants as one row`, (t) => {
    const clangFlags = ["-ffp-contract=off"];
    const options = { disable: ["merge-functions"] };
    const text = optimized(clangIr(POLYNOMIALS, machine, clangFlags), ["extract"]);
    t.true(count(text, "@table.thimble.helper") >= 10, text);
    sameAsLlc(t, POLYNOMIALS, machine, { ...options, clangFlags });
  });
}

test("a call of a local function, and an operation that will be shared, must save more to be worth merging", (t) => {
  const marginOf = (instruction: string, cpu: string) => {
    const text = `declare void @far(ptr)\ndefine internal void @near(ptr %p) {\nret void\n}
      define void @f(ptr %p) {\n${instruction}\nret void\n}`;
    const { module, target } = openModule([{ name: INPUT, text }], { cpu });
    const [first] = module.functions()[1].blocks[0].instructions();
    return marginBytes([[first, first]], target);
  };
  t.true(marginOf("call void @near(ptr %p)", "cortex-m0") > marginOf("call void @far(ptr %p)", "cortex-m0"));
  t.true(marginOf("%v = load i32, ptr %p, align 1", "cortex-m0") > 8);
  t.is(marginOf("%v = load i32, ptr %p, align 1", "cortex-m4"), 0);
});

test("more than two arms of a switch become one", (t) => {
  const arm = (label: number) => `arm${label}: %a${label} = mul i32 %x, ${label}01
    call void @put(i32 %a${label})\ncall void @put(i32 %x)\ncall void @put(i32 ${label})\nret void`;
  const text = `declare void @put(i32)\ndefine void @f(i32 %k, i32 %x) {
    switch i32 %k, label %out [i32 1, label %arm1 i32 2, label %arm2 i32 3, label %arm3]
    ${[1, 2, 3].map(arm).join("\n")}\nout: ret void\n}`;
  t.true(count(forced(text, "fuse-branches"), "call void @put") < 2 * 3);
});

test("jumps that fall through are not worth a helper", (t) => {
  const links = Array.from({ length: 4000 }, (_, at) => `b${at}: br label %b${at + 1}`).join("\n");
  t.notRegex(optimized(`define void @f() {\n${links}\nb4000: ret void\n}`, ["extract"]), /thimble.helper/);
});

test("quick effort leaves these passes out", (t) => {
  const { accounts } = compileText(golden("merge-functions"), m4, { effort: "quick" });
  t.deepEqual(
    passes.map((name) => accounts.get(name)?.fired ?? 0),
    [0, 0, 0],
  );
});

test("hashes and fingerprints find like functions in other modules, and a given group can be merged", (t) => {
  const text = golden("merge-functions");
  const context = openModule([{ name: INPUT, text }], { cpu: "cortex-m4" });
  const [own, others] = [context.module.functions(), parseModule(text, "other.ll").functions()];
  const named = (name: string, list = own) => list.filter((each) => each.name === name)[0];
  t.is(new Body(named("wait_send")).hash, new Body(named("wait_idle", others)).hash);
  t.not(new Body(named("wait_send")).hash, new Body(named("sum", others)).hash);
  const prints = [named("push_float"), named("sum"), named("push_double", others)].map((each) =>
    JSON.parse(JSON.stringify(functionFingerprint(each, context.target))),
  );
  t.deepEqual(
    nearestPairs(prints, 1, 0.4).map(({ first, second }) => [first, second]),
    [[0, 2]],
  );
  mergeGroup([named("sum"), named("total")], context);
  t.deepEqual(
    ["total", "wait_send"].map((name) => named(name).blocks.length === 1),
    [true, false],
  );
});

test("hundreds of similar functions end with few bodies", (t) => {
  const text = optimized(manyFunctions(300), passes);
  t.true(count(text, "icmp ult") < 30);
});
