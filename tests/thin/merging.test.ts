import test from "ava";
import { m0, m4 } from "../support/machines.js";
import { tool } from "../support/tools.js";
import { fileByFile, modulesOf, movedNames, plansOf, summingLoop, thinBuild } from "./support.js";
import { templateProgram } from "./templates.js";

const exports = ["main"];
const MAIN = `#include <stdio.h>
  int first(const int *, int), second(const int *, int);
  int values[] = {3, 1, 4, 1, 5};
  int main(void) { printf("%d %d\\n", first(values, 5), second(values + 1, 3)); }`;

for (const machine of [m0, m4]) {
  test(`one loop under two names ends as one body (${machine.name})`, (t) => {
    const modules = modulesOf({ a: summingLoop("first"), b: summingLoop("second"), main: MAIN }, machine);
    const apart = fileByFile(modules);
    const [{ sizeBytes }] = apart.definitionsOf("first");
    for (const [options, thunkBytes] of [
      [{ exports }, 0],
      [{}, 8],
    ]) {
      const thin = thinBuild(modules, options);
      t.deepEqual(thin.run(machine), apart.run(machine));
      t.true(thin.bytes <= apart.bytes - sizeBytes + thunkBytes, `${thin.bytes} against ${apart.bytes}`);
    }
  });
}

test("templates merge across files", (t) => {
  const modules = modulesOf(templateProgram([0, 10, 60]), m0, ["-x", "c++"]);
  const apart = fileByFile(modules, { effort: "quick" });
  const [unmerged, thin] = [["merge-functions"], []].map((disable) =>
    thinBuild(modules, { exports, disable }, { disable }),
  );
  const expected = apart.run(m0);
  t.regex(expected.output, /^part 60 \d+$/m);
  t.deepEqual(thin.run(m0), expected);
  t.true(thin.bytes < 0.95 * unmerged.bytes, `${thin.bytes} against ${unmerged.bytes}`);
});

const LONG = (name: string, middle: string) => `void sink(int);
  __attribute__((noinline)) int ${name}(const int *v, int count) {
    int total = 0;
    for (int at = 0; at < count; at++) {
      if (v[at] & 1) sink(v[at] * v[0] - total); else if (v[at] > v[1]) sink(total ^ v[2]);
      if (total > v[1]) sink(v[at] << v[1]); else if (total < v[2]) sink(v[0] | total);
      ${middle}
      if (v[at] & 4) sink(v[at] - v[1] * total); else if (v[at] < v[2]) sink(total & v[0]);
      if (total & v[0]) sink(v[at] >> v[1]); else if (total != v[2]) sink(v[2] + total);
      total += v[at] ^ at;
    }
    return total;
  }`;
const similar = modulesOf(
  {
    a: LONG("first", "total ^= 5;"),
    b: LONG("second", "if (at == 2) total -= v[0];"),
    main: `${MAIN} void sink(int value) { printf("%d ", value); }`,
  },
  m4,
);

test("functions of different structure are brought together by their fingerprints", (t) => {
  const [apart, thin] = [fileByFile(similar), thinBuild(similar)];
  t.is(movedNames(thin.plans).length, 1);
  t.deepEqual(thin.run(m4), apart.run(m4));
  t.true(thin.bytes < apart.bytes - 20, `${thin.bytes} against ${apart.bytes}`);
});

test("a group that its host does not merge still links, and is no larger", (t) => {
  const disable = ["merge-functions"];
  const [apart, thin] = [fileByFile(similar, { disable }), thinBuild(similar, {}, { disable })];
  t.is(movedNames(thin.plans).length, 1);
  t.deepEqual(thin.run(m4), apart.run(m4));
  t.true(thin.bytes <= apart.bytes, `${thin.bytes} against ${apart.bytes}`);
});

test("the limits on size and dissimilarity keep functions at home", (t) => {
  t.deepEqual(movedNames(plansOf(similar, { maxDissimilarity: 0.01 })), []);
  t.deepEqual(movedNames(plansOf(similar, { minBytes: 1000 })), []);
});

test("a function stays if it would lose more by leaving than it gains", (t) => {
  const source = (name: string, uses: number) => `
    static volatile int state, other;
    __attribute__((noinline)) static int step(int x) { return state += x * ${name.length}; }
    int ${name}(int x) { return step(x) + other++; }
    ${Array.from({ length: uses }, (_, at) => `int ${name}${at}(int x) { return step(x + ${at}) ^ other; }`).join("\n")}`;
  t.deepEqual(movedNames(plansOf(modulesOf({ a: source("one", 6), b: source("three", 6) }, m0))), []);
});

test("--export drops what is dead, and makes internal what only its module uses", (t) => {
  const modules = modulesOf(
    {
      a: "int deep(void); int dead(void) { return deep(); } __attribute__((noinline)) int own(int x) { return x * x; } int shared(int x) { return own(x) + own(x + 1); }",
      b: "int missing(void), dead(void); int deep(void) { return missing() + dead(); } int table[] = {1, 2};",
      main: "int shared(int); int main(void) { return shared(3); }",
    },
    m0,
  );
  const thin = thinBuild(modules, { exports });
  t.is(thin.run(m0).status, 25);
  t.deepEqual(["dead", "deep", "table"].flatMap(thin.definitionsOf), []);
  t.is(thin.definitionsOf("own")[0].binding, "local");
  t.throws(() => plansOf(modules, { exports: ["mian"] }), { message: /--export names 'mian'/ });
});

test("an inline function and its static variable are compiled once, with or without --export", (t) => {
  const header = `inline __attribute__((noinline)) int next(int step) { static int count; return count += step; }\n`;
  const modules = modulesOf(
    {
      a: `${header} int first() { return next(1); }`,
      b: `${header} int second() { return next(10); }`,
      main: `${header} int first(), second(); int main() { first(); second(); return next(100); }`,
    },
    m4,
    ["-x", "c++"],
  );
  for (const options of [{ exports }, {}]) {
    const thin = thinBuild(modules, options);
    t.is(thin.run(m4).status, 111);
    t.is(thin.definitionsOf("_Z4nexti").length, 1);
  }
});

const FIND = `$find = comdat any
define linkonce_odr ptr @find(ptr %first, ptr %last, i32 %wanted) alwaysinline comdat {
entry:
  br label %test
test:
  %at = phi ptr [ %first, %entry ], [ %next, %step ]
  %isEnd = icmp eq ptr %at, %last
  br i1 %isEnd, label %done, label %look
look:
  %value = load i32, ptr %at
  %masked = and i32 %value, 1023
  %isFound = icmp eq i32 %masked, %wanted
  br i1 %isFound, label %done, label %step
step:
  %next = getelementptr i32, ptr %at, i32 1
  br label %test
done:
  ret ptr %at
}`;

test("a widely used template stays out of line though marked for inlining, and one used once does not", (t) => {
  const user = (at: number) => `target triple = "thumbv6m-none-eabi"\n${FIND}
define i32 @use${at}(ptr %first, ptr %last) {
  %found = call ptr @find(ptr %first, ptr %last, i32 ${at})
  ${`%value = load volatile i32, ptr %found\n`}${"store volatile i32 0, ptr %last\n".repeat(at)}
  ret i32 %value
}`;
  const sources = (count: number) => {
    const users = Array.from({ length: count }, (_, at) => at);
    const main = `${users.map((at) => `int use${at}(int *, int *);`).join("")}
      int v[] = {1028, 3, 2, 1, 1024, 0}; int main(void) { return ${users.map((at) => `use${at}(v, v + 5)`).join("+")} - 1024; }`;
    return modulesOf({ ...Object.fromEntries(users.map((at) => [`user${at}`, user(at)])), main }, m0);
  };
  const many = sources(4);
  const thin = thinBuild(many, { exports, minBytes: 1000 });
  t.is(thin.run(m0).status, 6);
  t.is(thin.definitionsOf("find").length, 1);
  const inlined = thinBuild(many, { exports, minBytes: 1000, hot: ["use0"] });
  t.deepEqual(
    inlined.plans.flatMap(({ outOfLine }) => outOfLine),
    [],
  );
  t.is(inlined.run(m0).status, 6);
  t.true(thin.bytes < inlined.bytes - 20, `${thin.bytes} against ${inlined.bytes}`);
  t.deepEqual(thinBuild(sources(1), { exports }).definitionsOf("find"), []);
});

test("a profile keeps hot functions unmerged, and a hot caller's module hosts its callee's group", (t) => {
  const part = (name: string) =>
    `${summingLoop(name)} int ${name}_caller(int *v) { return ${name}(v, ${name.length}) + 1; }`;
  const modules = modulesOf({ a: part("one"), b: part("four"), c: part("three") }, m4);
  for (const [at, name] of ["one", "four", "three"].entries()) {
    t.is(plansOf(modules, { hot: [`${name}_caller`] })[at].imports.length, 2);
    const thin = thinBuild(modules, { hot: [name] });
    t.deepEqual(thin.plans[at].hot, [name]);
    t.false(thin.plans.some(({ members }) => members.includes(name)));
    t.true(thin.definitionsOf(name)[0].sizeBytes > 16);
  }
});

test("an imported function keeps its lines, and -g changes no code", (t) => {
  const sources = {
    a: `#line 1 "a.c"\n${summingLoop("first")}`,
    b: `#line 70 "b.c"\n${summingLoop("second")}`,
    main: MAIN,
  };
  const [plain, debug] = [[], ["-g"]].map((flags) =>
    thinBuild(modulesOf(sources, m4, flags), {}, { disable: ["merge-functions"] }),
  );
  t.is(debug.bytes, plain.bytes);
  const host = debug.paths[debug.plans.findIndex(({ imports }) => imports.length > 0)];
  const lines = tool("arm-none-eabi-objdump", ["-dl", host]);
  t.regex(lines, /a\.c:3\b/);
  t.regex(lines, /b\.c:72\b/);
});
