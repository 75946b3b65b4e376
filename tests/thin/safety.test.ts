/** The safety rules, where the functions in question lie in different modules. */
import test from "ava";
import { m0, m4, m4Soft, m4Softfp } from "../support/machines.js";
import { fileByFile, modulesOf, movedNames, plansOf, summingLoop, thinBuild } from "./support.js";

const exports = ["main"];
const HEADER = "#include <stdio.h>\ntypedef int Sum(const int *, int); static const int v[] = {3, 1, 4};\n";

/** Returns the plans under --export. */
function behavesAsFileByFile(t, modules, machine, output: string) {
  t.deepEqual(fileByFile(modules).run(machine), { output, status: 0 });
  const builds = [{}, { exports }].map((options) => thinBuild(modules, options, { force: ["merge-functions"] }));
  for (const build of builds) t.deepEqual(build.run(machine), { output, status: 0 });
  return builds[1].plans;
}

test("a weak definition is neither merged nor trusted, and one that is overridden goes", (t) => {
  const weak = "__attribute__((weak))";
  const modules = modulesOf(
    {
      a: `${HEADER} ${summingLoop("replaced", weak)} ${summingLoop("alone", weak)} ${summingLoop("tied", weak)}
        int viaA(void) { return replaced(v, 3); }
        int fallback(void) { return 1; } int handler(void) __attribute__((weak, alias("fallback")));`,
      b: `${summingLoop("plain")} ${summingLoop("tied", weak, 5)} int replaced(const int *v, int n) { return 7; }
        int handler(void) { return 2; }`,
      main: `${HEADER} Sum replaced, alone, plain, tied; int viaA(void), handler(void), absent(void) ${weak};
        int main(void) { printf("%d %d %d %d %d %d", viaA(), alone(v, 3), plain(v, 3), tied(v, 3), handler(), !absent); }`,
    },
    m0,
  );
  const plans = behavesAsFileByFile(t, modules, m0, "7 34 34 34 2 1");
  t.deepEqual(movedNames(plans), []);
  t.deepEqual(plans[0].drop.toSorted(), ["fallback", "handler", "replaced"]);
});

test("merged functions keep distinct addresses, whichever module compares them", (t) => {
  const modules = modulesOf(
    {
      a: `${HEADER} ${summingLoop("first")} ${summingLoop("hidden", "static")} Sum *fromA(void) { return hidden; }`,
      b: `${HEADER} ${summingLoop("second")} ${summingLoop("hidden", "static")} Sum *fromB(void) { return hidden; }`,
      main: `${HEADER} Sum first, second, *fromA(void), *fromB(void);
        int main(void) {
          Sum *volatile all[] = {first, second, fromA(), fromB()};
          for (int i = 0; i < 4; i++) printf("%d%d ", all[i] == all[(i + 1) % 4] || all[i] == all[(i + 2) % 4], all[i](v, 3));
        }`,
    },
    m4,
  );
  t.is(movedNames(behavesAsFileByFile(t, modules, m4, "034 034 034 034 ")).length, 2);
});

test("what is in a named section, used, a run-time helper or named in assembly keeps its place and linkage", (t) => {
  const modules = modulesOf(
    {
      a: `${summingLoop("placed", '__attribute__((section(".text.ram")))')} ${summingLoop("kept", "__attribute__((used))")}
        ${summingLoop("named")} ${summingLoop("__aeabi_odd")} ${summingLoop("plain")} float floorf(float x) { return 42; }`,
      b: `${summingLoop("own", "static __attribute__((used))")}
        __asm__(".thumb_func\\nlabel: push {r4, lr}\\nbl own\\npop {r4, pc}");
        int label(const int *, int);
        int viaLabel(const int *v, int n) { int t = 0; for (int i = 0; i < n; i++) t = (t ^ t >> 5) * 3 + label(v, i); return t; }`,
      c: `int label(const int *v, int n) { return 1; }
        int plain(const int *, int);
        int viaPlain(const int *v, int n) { int t = 0; for (int i = 0; i < n; i++) t = (t ^ t >> 5) * 3 + plain(v, i); return t; }`,
      main: `${HEADER} Sum placed, viaLabel, viaPlain; volatile float half = 0.5f;
        __attribute__((naked)) int jump(const int *v, int n) { __asm__("push {r4, lr}\\nbl named\\npop {r4, pc}"); }
        int main(void) { printf("%d %d %d %d %d", placed(v, 3), jump(v, 3), viaLabel(v, 3), viaPlain(v, 3), (int)__builtin_floorf(half)); }`,
    },
    m0,
  );
  const plans = behavesAsFileByFile(t, modules, m0, "34 34 19 19 42");
  const changed = plans.flatMap(({ drop, internal, hidden }) => [...drop, ...internal, ...hidden]);
  for (const name of ["placed", "kept", "named", "__aeabi_odd", "floorf", "viaLabel"])
    t.false(changed.includes(name), name);
});

test("code moves only between modules and functions that are for the same processor and ABI", (t) => {
  const pair = (first, second, flags = [], specifiers = "") =>
    movedNames(
      plansOf([
        ...modulesOf({ a: summingLoop("first") }, first),
        ...modulesOf({ b: summingLoop("second", specifiers) }, second, flags),
      ]),
    );
  t.is(pair(m4, m4).length, 1);
  t.deepEqual(pair(m0, m4Soft), []);
  t.deepEqual(pair(m4Soft, m4Softfp), []);
  t.deepEqual(pair(m4, m4, ["-ffixed-r9"]), []);
  t.deepEqual(pair(m4, m4, ["-mno-unaligned-access"]), []);
  t.deepEqual(pair(m4, m4, [], '__attribute__((target("no-dsp")))'), []);
});

test("interrupt handlers, inline assembly and recursive cycles stay in their modules", (t) => {
  const source = (name: string) => `volatile int ${name}_state[4];
    #define WORK for (int i = 0; i < 3; i++) ${name}_state[i] = ${name}_state[i + 1] * 9 ^ ${name}_state[0] >> 3
    __attribute__((interrupt)) void ${name}_handler(void) { WORK; }
    void ${name}_assembly(void) { WORK; __asm__ volatile("nop"); }
    void ${name}_pong(int);
    __attribute__((noinline)) void ${name}_ping(int n) { if (n) ${name}_pong(n - 1); WORK; }
    __attribute__((noinline)) void ${name}_pong(int n) { if (n) ${name}_ping(n / 2); WORK; }`;
  t.deepEqual(movedNames(plansOf(modulesOf({ a: source("a"), b: source("b") }, m4))), []);
});

const withLocals = (name: string, before = "") => `${HEADER} ${before}
  static int count;
  __attribute__((noinline)) static int bump(int by) { return count += by + ${name.length}; }
  int ${name}_count(void) { return count; }
  void ${name}(const int *v, int n) {
    for (int i = 0; i < n; i++) {
      if (v[i] & 1) printf("${name} %d ", bump(v[i] * i)); else if (v[i] > v[0]) putchar(v[i] + v[0] + 60);
      if (v[i] > 3) putchar(v[i] * v[1] + 70); else if (v[i] < v[2] - i) putchar((v[i] ^ v[2]) + 80);
      if (i == v[1]) putchar(v[i] * v[0] + 90); else if (v[i] != i) putchar((v[i] | v[1]) + 100);
    }
  }`;
const LOCALS_MAIN = `${HEADER} void one(const int *, int), three(const int *, int); int one_count(void), three_count(void);
  int main(void) { one(v, 3); three(v, 2); printf(" %d %d", one_count(), three_count()); }`;

test("locals of one name stay apart when a function that uses them moves", (t) => {
  const modules = modulesOf({ a: withLocals("one"), b: withLocals("three"), main: LOCALS_MAIN }, m0);
  const plans = behavesAsFileByFile(t, modules, m0, "one 3 Wgone 7 U]CJithree 5 Wgthree 11 U] 7 11");
  t.regex(movedNames(plans).join(), /constant\.\w+/);
  t.regex(plans.flatMap(({ hidden }) => hidden).join(), /^(bump|count)\.thin\.\d+$/);
});

test("a host's plan depends neither on folders nor on unrelated edits to what it imports from", (t) => {
  const hostPlan = (plans) => {
    const { imports, ...rest } = plans.find((plan) => plan.imports.length > 0);
    return { ...rest, imports: imports.map((source) => ({ ...source, path: "" })) };
  };
  const sources = { a: withLocals("one"), b: withLocals("three") };
  const modules = modulesOf(sources, m0);
  const expected = hostPlan(plansOf(modules));
  const elsewhere = modules.map(({ name, text }) => ({ name: `some/other folder/${name}`, text }));
  t.deepEqual(hostPlan(plansOf(elsewhere.toReversed())), expected);
  const [{ module }] = expected.imports;
  const edited = withLocals(module === "a" ? "one" : "three", 'void added(void) { printf("new %d", 1); }');
  t.deepEqual(hostPlan(plansOf(modulesOf({ ...sources, [module]: edited }, m0))), expected);
});

test("virtual calls, constructors' aliases and templates' static members work as file by file", (t) => {
  const header = `#include <stdio.h>
    int seed();
    template <class T> struct Holder { static int value; };
    template <class T> int Holder<T>::value = seed();
    struct Base { int id; Base(int); virtual int get(int) { return id; } };
    template <int N> struct Derived : Base {
      Derived() : Base(N) {}
      int get(int n) override { int t = id; while (n--) t = (t ^ t >> 5) * 3 + Holder<char>::value; return t; }
    };`;
  const modules = modulesOf(
    {
      a: `${header} Base::Base(int n) : id(n * 2) {} static Derived<1> made; Base *first() { return &made; }`,
      b: `${header} static Derived<2> made; Derived<1> spare; Base *second() { return &made; }`,
      main: `${header} static int calls; int seed() { return ++calls + 4; } Base *first(), *second();
        extern "C" void __libc_init_array();
        int main() { if (!calls) __libc_init_array(); printf("%d %d %d", first()->get(2), second()->get(1), calls); }`,
    },
    m4,
    ["-x", "c++"],
  );
  const expected = fileByFile(modules).run(m4);
  t.is(expected.output, "38 17 1");
  for (const options of [{}, { exports }]) t.deepEqual(thinBuild(modules, options).run(m4), expected);
});

test("two strong definitions of one name are refused", (t) => {
  const modules = modulesOf({ a: summingLoop("first"), b: summingLoop("first") }, m0);
  t.throws(() => plansOf(modules), { message: "@first is defined twice, in 'a' and in 'b'" });
});

test("code that the linker would collect does not move into a live module", (t) => {
  const main = `${HEADER} Sum first; int main(void) { return first(v, 3); }`;
  const modules = modulesOf({ a: summingLoop("first"), b: summingLoop("unused"), main }, m0);
  t.deepEqual(movedNames(plansOf(modules)), []);
  t.is(movedNames(plansOf(modules.slice(0, 2))).length, 1);
});
