import test from "ava";
import fc from "fast-check";
import { flashBytes } from "../../src/driver/compile.js";
import { m0, m4 } from "../support/machines.js";
import { compileText, irOf, sameAsLlc } from "../support/programs.js";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("\n");
const scattered = (at) => `${Math.imul(at + 1, 0x9e3779b1) >>> 0}u`;
const PRELUDE = `int printf(const char *, ...);
  #define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
  #define APART __attribute__((noinline))
  unsigned hash, words[40];
  APART void note(unsigned x) { hash = hash * 33 + x + words[x % 40]; }
  APART void pair(const char *name, int x) { note(*name); note(x); }`;

const rotated = (names, at) => names.map((_, place) => names[(place - at + 64 * names.length) % names.length]);
const runs = {
  "calls with a table of arguments": `void f(unsigned x) { ${times(12, (at) => `pair("${"thequickbrownfox"[at]}${at}", ${(at * at * 7) % 200});`)} }`,
  "calls with a step": `void f(unsigned x) { ${times(9, (at) => `note(x + ${5 * at});`)} }`,
  "stores to registers": `void f(unsigned x) { volatile unsigned *port = words + (x & 1);
    ${times(24, (at) => `port[${(at * 7) % 38}] = ${scattered(at)};`)} }`,
  "rounds that pass four words along": `void f(unsigned x) { unsigned a = x, b = hash, c = words[20], d = words[21];
    ${times(24, (at) => {
      const [a, b, c, d] = rotated(["a", "b", "c", "d"], at);
      return `${a} += (${b} & ${c} | ~${b} & ${d}) + (${c} >> 3 ^ ${d} << 2) + words[${at}] + ${scattered(at)}; ${a} = ROTATE(${a}, 7) + ${b};`;
    })} words[1] = a; words[2] = b; words[3] = c; words[4] = d; }`,
  "a recurrence over eight rounds": `void f(unsigned x) { unsigned w[48]; ${times(8, (at) => `w[${at}] = words[${at}] * x;`)}
    ${times(40, (at) => `{ unsigned t = w[${at}] ^ w[${at + 3}] ^ w[${at + 7}] >> 3; w[${at + 8}] = ROTATE(t, 5) + (t * t >> 7) + w[${at + 6}]; }`)}
    note(w[47] - w[44]); }`,
};

const MAIN = `int main(void) { for (unsigned i = 0; i < 40; i++) words[i] = i * 0x1234567;
  for (unsigned x = 0; x < 5; x++) { CALLS } for (int i = 0; i < 40; i++) note(words[i]); printf("%x\\n", hash); }`;

function program(functions) {
  const named = functions.map((source, at) => source.replace("void f(", `APART void f${at}(`));
  return [
    PRELUDE,
    ...named,
    MAIN.replace(
      "CALLS",
      times(functions.length, (at) => `f${at}(x);`),
    ),
  ].join("\n");
}

const firings = (source, machine, options = {}) =>
  compileText(PRELUDE + source, machine, options).accounts.get("reroll").fired;

for (const machine of [m0, m4]) {
  for (const [what, source] of Object.entries(runs)) {
    test(`${what} become a smaller loop on ${machine.name}`, (t) => {
      const ir = irOf(PRELUDE + source, machine);
      const size = (disable) => flashBytes(compileText(ir, machine, { disable }).object);
      t.true(size([]) < size(["reroll"]), `${size([])} bytes, against ${size(["reroll"])} without`);
    });
  }

  test(`those loops do what the rounds did on ${machine.name}`, (t) => {
    sameAsLlc(t, program(Object.values(runs)), machine);
  });
}

test("a hot function keeps its rounds", (t) => {
  t.is(firings(`__attribute__((hot)) ${runs["calls with a step"]}`, m4, { force: ["reroll"] }), 0);
});

test("three short rounds are left alone unless forced", (t) => {
  const source = "void f(unsigned *p) { p[0] = p[9]; p[1] = p[10]; p[2] = p[11]; }";
  t.deepEqual([firings(source, m0), firings(source, m0, { force: ["reroll"] })], [0, 1]);
});

test("the table of a function in a named section lies in that section", (t) => {
  const source = `__attribute__((section(".ramfunc"))) ${runs["stores to registers"]}`;
  const tables = compileText(PRELUDE + source, m0)
    .module.variables()
    .filter(({ name }) => name.startsWith("table."));
  t.deepEqual(
    tables.map(({ section }) => section),
    [".ramfunc"],
  );
});

/** Statements whose rounds read and write overlapping words, through two pointers that may be the same. */
const statement = fc
  .tuple(fc.nat(7), fc.nat(3), fc.nat(3), fc.constantFrom(0, 1, 1, 2), fc.constantFrom("p", "q"), fc.nat(12))
  .map(([kind, first, second, step, pointer, odd]) => (at) => {
    const [a, b, c] = rotated(["a", "b", "c"], at);
    const [cell, other] = [`${pointer}[${first + at * step}]`, `p[${second + ((at * 5) % 7) * step}]`];
    const constant = at === odd ? "x" : [at * 3, scattered(at), 7, at & 1][second];
    return [
      `${cell} = ${a} + ${constant};`,
      `${a} += ${other} ^ ${b};`,
      `${cell} = ${other} + ${c};`,
      `note(${b} ^ ${constant});`,
      `${a} = ROTATE(${b} + ${c} + ${cell}, ${1 + ((at * step) % 5)});`,
      `*(volatile unsigned *)&${cell} = ${constant};`,
      `${b} ^= ${a} / (${other} | 1);`,
      at === odd ? `x += ${cell} + ${a};` : "",
    ][kind];
  });
const randomRun = fc.tuple(fc.array(statement, { minLength: 1, maxLength: 4 }), fc.integer({ min: 3, max: 12 })).map(
  ([
    statements,
    count,
  ]) => `void f(unsigned x) { unsigned *p = words + (x & 1), *q = words + (x & 2), a = x, b = hash, c = 3;
    ${times(count, (at) => statements.map((write) => write(at)).join(" "))} note(a); note(b); note(c + x); }`,
);

test("random rounds keep their meaning when every loop is forced", (t) => {
  const source = program(fc.sample(fc.noBias(randomRun), { seed: Number(process.env.SEED ?? 1), numRuns: 60 }));
  const options = { force: ["reroll"], effort: "quick" };
  sameAsLlc(t, source, m4, options);
  t.true(compileText(source, m4, options).accounts.get("reroll").fired > 15);
});
