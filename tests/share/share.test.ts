/** Conventions and outlining: what they save, and the safety rules that bound them. */
import test from "ava";
import fc from "fast-check";
import { stronglyConnected } from "../../src/support/graph.js";
import { m0, m4 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { compileText, functionCode, runProgram, sameAsLlc } from "../support/programs.js";

const alone = { disable: ["merge-functions", "extract", "reroll", "inline"] };
const stackOf = ({ units }, name) => units.find(({ owner }) => owner.name === name).stackBytes;
const fragmentsOf = ({ units }) => units.filter(({ owner }) => owner.name.startsWith("outlined."));

const threaded = `#include <stdio.h>
#define APART __attribute__((noinline)) static
struct state { int depth, total; };
APART int note(struct state *state, int value) { printf("%d\\n", value); return (state->total += value) & 1; }
APART int many(struct state *state, int a, int b, int c, int d, int e) { return note(state, a - b) + c * d - e; }
APART void walk(struct state *state, int count) {
  if (note(state, count)) note(state, 3);
  if (note(state, 5)) state->depth++;
  if (count > 0) walk(state, count - 1);
  state->total += many(state, 1, count, 3, state->depth, 5) + many(state, count, 2, state->total, 4, count);
}
int main(void) { struct state state = {0, 0}; walk(&state, 4); walk(&state, state.depth); printf("%d\\n", state.total); }`;

function repeated(attributes) {
  const steps = "{ p[1] = p[2] * 3 + p[5]; if (p[3] & 4) p[4] = p[1] >> 2; p[6] = p[7] ^ p[1]; }";
  const bodies = attributes.map(
    (attribute, at) =>
      `__attribute__((noinline ${attribute})) void f${at}(volatile unsigned *p) { show(p); ${steps} show(p + ${at}); p[0] += ${at}; }`,
  );
  return `#include <stdio.h>
    __attribute__((noinline)) void show(volatile unsigned *p) { printf("%u %u %u\\n", p[1], p[4], p[6]); }
    ${bodies.join("\n")}
    int main(void) { unsigned words[16] = {1, 2, 3, 4, 5, 6, 7, 8}; ${attributes.map((_, at) => `f${at}(words); words[3] += 2;`).join(" ")} }`;
}

for (const machine of [m0, m4]) {
  test(`a value that every call takes stays in one register on ${machine.name}`, (t) => {
    sameAsLlc(t, threaded, machine, alone);
    const bytesOf = (options) => functionCode(threaded, "walk", machine, options).bytes.length;
    t.true(
      bytesOf({ disable: [...alone.disable, "outline"] }) + 12 <=
        bytesOf({ disable: [...alone.disable, "outline", "conventions"] }),
    );
  });

  test(`conventions do not deepen a recursive cycle on ${machine.name}`, (t) => {
    const plain = compileText(threaded, machine, { disable: [...alone.disable, "conventions"] });
    t.true(stackOf(compileText(threaded, machine, alone), "walk") <= stackOf(plain, "walk") + 8);
  });

  test(`a function whose address escapes keeps AAPCS on ${machine.name}`, (t) => {
    const caller = gccObject("int call(int (*f)(int, int, int, int, int)) { return f(1, 2, 3, 4, 5); }", machine);
    const source = `#include <stdio.h>
      int call(int (*)(int, int, int, int, int));
      __attribute__((noinline)) static int f(int a, int b, int c, int d, int e) { printf("."); return a + 10 * b + 100 * e; }
      int main(int count, char **words) { printf("%d %d\\n", f(count & 0, 1, 0, 0, 2) + f(3, 3, 3, 3, 0), call(f)); }`;
    t.deepEqual(runProgram(source, machine, { ...alone, companions: [caller] }), { output: "...243 521\n", status: 0 });
  });

  test(`nothing is assumed of a weak function on ${machine.name}`, (t) => {
    const strong = gccObject(
      'void hook(void) { __asm__ volatile("movs r0, #0; movs r1, #0; movs r2, #0; movs r3, #0" ::: "r0", "r1", "r2", "r3"); }',
      machine,
    );
    const source = `#include <stdio.h>
      volatile int a = 3, b = 4;
      __attribute__((weak)) void hook(void) {}
      int main(void) { int x = a, y = b; hook(); printf("%d\\n", x * y); }`;
    t.is(runProgram(source, machine, { companions: [strong] }).output, "12\n");
  });

  test(`a repeat with a branch inside is kept once on ${machine.name}`, (t) => {
    const source = repeated(["", "", ""]);
    sameAsLlc(t, source, machine, alone);
    const items = fragmentsOf(compileText(source, machine, alone)).flatMap(({ unit }) => unit.items);
    t.true(items.some(({ kind }) => kind === "jump"));
  });

  test(`nothing is shared with hot code or across a section's border on ${machine.name}`, (t) => {
    const source = repeated(["", ", hot", ', section(".text.one")', ', section(".text.two")', ""]);
    sameAsLlc(t, source, machine, alone);
    for (const name of ["f1", "f2", "f3"]) t.notRegex(functionCode(source, name, machine, alone).listing, /outlined/);
    t.regex(functionCode(source, "f0", machine, alone).listing, /outlined/);
  });

  test(`functions in their own sections still share on ${machine.name}`, (t) => {
    const options = { ...alone, functionSections: true };
    sameAsLlc(t, repeated(["", "", ""]), machine, options);
    t.not(fragmentsOf(compileText(repeated(["", "", ""]), machine, options)).length, 0);
  });
}

test("components are the sets that reach one another, callees first", (t) => {
  const graphs = fc.array(fc.array(fc.nat(7), { maxLength: 3 }), { minLength: 8, maxLength: 8 });
  const property = fc.property(graphs, (edges) => {
    const reached = edges.map((_, start) => {
      const seen = new Set([start]);
      for (const node of seen) for (const next of edges[node]) seen.add(next);
      return seen;
    });
    const components = stronglyConnected(edges);
    const place = (node) => components.findIndex((members) => members.includes(node));
    for (const [from, targets] of reached.entries()) {
      for (const to of targets) t.true(reached[to].has(from) ? place(to) === place(from) : place(to) < place(from));
    }
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test("a helper whose frame would deepen the stack too much goes back into its callers", (t) => {
  const indices = Array.from({ length: 20 }, (_, at) => at);
  const loads = indices.map((at) => `unsigned v${at} = p[${at}];`).join(" ");
  const stores = indices.map((at) => `p[${at}] = v${(at * 7 + 3) % 20} * (v${at} ^ v${(at * at) % 20});`).join(" ");
  const source = `#include <stdio.h>
    #define MIX(p) { ${loads} ${stores} }
    __attribute__((noinline)) void f(volatile unsigned *p) { puts("f"); MIX(p); printf("%u\\n", p[1]); }
    __attribute__((noinline)) void g(volatile unsigned *p, int n) { if (n) MIX(p); printf("%u %d\\n", p[2], n); }
    int main(void) { unsigned words[20] = {3, 1, 4, 1, 5, 9, 2, 6}; f(words); g(words, 1); }`;
  const disable = ["merge-functions", "reroll", "inline"];
  sameAsLlc(t, source, m0, { disable });
  const { accounts, units } = compileText(source, m0, { disable });
  t.true(accounts.get("extract").fired > 0);
  t.false(units.some(({ owner }) => owner.name.includes("helper")));
});
