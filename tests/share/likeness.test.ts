/** Code that is made equal before it is outlined, and entries that only the module's own calls use. */
import test from "ava";
import fc from "fast-check";
import { m0, m4 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { compileText, functionCode, runProgram, sameAsLlc } from "../support/programs.js";

const alone = ["merge-functions", "extract", "reroll", "inline"];
const bytesOf = (source, machine, disable) =>
  compileText(source, machine, { disable: [...alone, ...disable] }).object.sections.reduce(
    (sum, { name, sizeBytes }) => sum + (name === ".text" ? sizeBytes : 0),
    0,
  );

const SHOW = `#include <stdio.h>
  #define APART __attribute__((noinline))
  typedef volatile unsigned *words;
  APART void show(words p) { printf("%u %u %u\\n", p[1], p[4], p[6]); }`;

/** Each function holds its arguments in the same registers, and runs the same steps on a different one. */
function permuted(steps, choices) {
  const bodies = choices.map(
    (name, at) => `APART void f${at}(words a, words b, words c) {
      show(a); ${steps.replaceAll("p", name)} show(${at % 2 ? "b" : "c"}); a[0] = b[${at}] + c[0];
      ${Array.from({ length: 12 }, (_, step) => `a[${step}] = ${16 * at + step};`).join(" ")} }`,
  );
  const calls = choices.map((_, at) => `f${at}(x, x + 1, x + 3);`);
  return `${SHOW} ${bodies.join("\n")}
    int main(void) { unsigned x[24] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}; ${calls.join(" ")} show(x); }`;
}

for (const machine of [m0, m4]) {
  test(`code that differs only in registers is shared on ${machine.name}`, (t) => {
    const source = permuted("p[1] = p[2] * 3 + p[5]; if (p[3] & 4) p[4] = p[1] >> 2; p[6] = p[7] ^ p[1];", [
      "a",
      "b",
      "c",
    ]);
    sameAsLlc(t, source, machine, { disable: alone });
    t.true(bytesOf(source, machine, []) + 10 <= bytesOf(source, machine, ["steer-registers"]));
  });

  test(`renaming keeps the meaning of random steps on ${machine.name}`, (t) => {
    const field = fc.nat(9).map((at) => `p[${at}]`);
    const assignment = fc
      .tuple(field, field, fc.constantFrom("+", "-", "*", "&", "^", "<"), field)
      .map(([to, left, operator, right]) => `${to} = ${left} ${operator} ${right};`);
    const statement = fc.oneof(
      assignment,
      fc.tuple(field, assignment).map(([test, then]) => `if (${test} & 1) ${then}`),
      fc.tuple(field, field).map(([to, from]) => `${to} += (unsigned long long)${from} * a[1] >> 32;`),
      fc.constant("show(p);"),
    );
    const property = fc.property(
      fc.array(statement, { minLength: 4, maxLength: 8 }),
      fc.array(fc.constantFrom("a", "b", "c"), { minLength: 4, maxLength: 6 }),
      (steps, choices) => void sameAsLlc(t, permuted(steps.join(" "), choices), machine, { disable: alone }),
    );
    fc.assert(property, { seed: 11, numRuns: 3 });
  });

  test(`the arguments that calls share are set last on ${machine.name}`, (t) => {
    const calls = [0, 1, 2, 3, 4, 5, 6, 7].map((at) => `if (v != ${at}) log4("%d %d %d\\n", ${at + 20}, 5, 6);`);
    const source = `#include <stdio.h>
      __attribute__((noinline, weak)) void log4(const char *format, int a, int b, int c) { printf(format, a, b, c); }
      int main(void) { volatile int v = 3; ${calls.join(" ")} }`;
    sameAsLlc(t, source, machine, { disable: alone });
    t.true(bytesOf(source, machine, []) < bytesOf(source, machine, ["align-order"]));
  });

  test(`a much-called exported function gets a private entry and still obeys AAPCS on ${machine.name}`, (t) => {
    const stranger = gccObject(
      "int add(int *, int); int call(int *p, int n) { return add(p, n) * n + add(p, 1); }",
      machine,
    );
    const calls = Array.from({ length: 16 }, (_, at) => `if (add(p, ${at}) & 1) p[1]++;`);
    const source = `#include <stdio.h>
      int call(int *, int);
      __attribute__((noinline)) int add(int *p, int n) { if (n > 99) puts("big"); return *p += n; }
      __attribute__((noinline)) void many(int *p) { ${calls.join(" ")} }
      int main(void) { int x[2] = {0, 0}; many(x); int r = call(x, 3); printf("%d %d %d\\n", r, x[0], x[1]); }`;
    t.is(runProgram(source, machine, { disable: alone, companions: [stranger] }).output, "493 124 8\n");
    t.true(bytesOf(source, machine, ["outline"]) < bytesOf(source, machine, ["outline", "private-entries"]));
  });

  test(`a private function takes six of nine words in registers on ${machine.name}`, (t) => {
    const source = `#include <stdio.h>
      volatile int v = 1;
      __attribute__((noinline)) static int f(int a, int b, int c, int d, int e, int g, int h, long long i) {
        return printf("%d\\n", a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * g + 7 * h + (int)(i >> 30));
      }
      int main(void) { f(v, v + 1, v, 7, v, v, 9, v * 0x1234567890ll); f(3, v, 4, v, 5, 6, v, -v); }`;
    sameAsLlc(t, source, machine, { disable: alone });
    const { listing } = functionCode(source, "main", machine, { disable: [...alone, "outline"] });
    t.regex(listing, /movs r[4-7], #5\s+movs r[4-7], #6\s+bl f/);
  });
}
