import test from "ava";
import { m0, m4, m23 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { compileText, functionCode, sameAsLlc } from "../support/programs.js";
import { branchyDriver, branchyModule } from "./branchy-programs.js";

const FUNCTION_COUNT = 30;
const firstSeed = Number(process.env.SEED ?? 1);

const variants = [
  [m0, {}],
  [m4, {}],
  [m23, {}],
  [m4, { force: ["predicate", "value-tables", "reroll"] }],
  [m0, { force: ["predicate", "value-tables", "reroll"] }],
  [m4, { bisect: 0 }],
];

for (const [position, [machine, options]] of variants.entries()) {
  test(`random control flow runs as through llc on ${machine.name} with ${JSON.stringify(options)}`, (t) => {
    const companions = [gccObject(branchyDriver(FUNCTION_COUNT), machine)];
    const module = branchyModule(firstSeed + position, FUNCTION_COUNT);
    const output = sameAsLlc(t, module, machine, { ...options, companions });
    t.is(output.trim().split("\n").length, FUNCTION_COUNT);
  });
}

test("the random programs reach every control-flow pass", (t) => {
  const { accounts } = compileText(branchyModule(1, FUNCTION_COUNT), m0, { effort: "quick" });
  const passes =
    "promote-allocas hoist-common sink-common counters expand-selects split-conditions thread-jumps switches";
  for (const name of passes.split(" ")) t.true(accounts.get(name)?.fired > 0, name);
});

const DECLARATIONS = `
  int a(void), b(void), c(void), d(void), note(int), use(int, int); _Noreturn void fail(int);
  int printf(const char *, ...);`;

/** A pass, and a function `f` that it must shorten. */
const wins = [
  [
    "switches",
    "dense cases",
    "int f(int x) { switch (x) { case 1: a(); case 2: b(); case 3: c(); case 4: d(); case 5: a(); case 6: b(); case 7: c(); } return 0; }",
  ],
  [
    "switches",
    "cases four apart",
    "int f(int x) { switch (x) { case 5: a(); case 9: b(); case 13: c(); case 17: d(); case 21: a(); case 25: b(); case 29: c(); case 33: d(); } return 0; }",
  ],
  [
    "switches",
    "large neighbours",
    "int f(int x) { switch (x) { case 70001: a(); case 70020: b(); case 70104: c(); } return 0; }",
  ],
  [
    "switches",
    "a set of characters",
    "int f(int x) { switch (x) { case 'a': case 'e': case 'i': case 'o': case 'u': case 'y': a(); } return 0; }",
  ],
  ["split-conditions", "a compound condition", "int f(int x, int y) { if (x > 3 && y < 90) a(); return 0; }"],
  [
    "expand-selects",
    "two selects on one condition",
    "int f(int x, int y) { int p = x, q = y; if (x > 12) p = y + 9, q = x ^ y; return use(p, q) + 1; }",
  ],
  ["thread-jumps", "a loop of known length", "int f(int x) { for (int i = 0; i < 9; i++) x += note(i); return x; }"],
  ["counters", "a counter that only counts", "int f(int x) { for (int i = 0; i < 300; i++) x += a(); return x; }"],
  [
    "counters",
    "an index into structures",
    "struct s { int p, q, r; } all[20]; int f(int x) { for (int i = 0; i < 20; i++) x += all[i].q++; return x; }",
  ],
];

const DRIVER = `int printf(const char *, ...); static unsigned hash;
  int note(int x) { hash = hash * 33 + x; return hash >> 20; }
  int use(int x, int y) { return note(x) - note(y); }
  int a(void) { return note(1); } int b(void) { return note(2); } int c(void) { return note(3); } int d(void) { return note(4); }`;

for (const machine of [m0, m4]) {
  for (const [pass, what, source] of wins) {
    test(`${pass} shortens ${what} on ${machine.name}`, (t) => {
      const size = (disable) => functionCode(DECLARATIONS + source, "f", machine, { disable }).bytes.length;
      t.true(size([]) < size([pass]), `${size([])} bytes, against ${size([pass])} without`);
    });
  }

  test(`those functions run as through llc on ${machine.name}`, (t) => {
    const sources = wins.map(([, , source], at) => source.replace("int f(", `int f${at}(`));
    const calls = wins.map((_, at) => `note(f${at}(x, 100 - x));`).join(" ");
    const declared = wins.map((_, at) => `int f${at}();`).join(" ");
    const main = `${declared} int main(void) {
      for (int i = -3; i < 260; i++) { int x = i < 130 ? i : 69870 + i; ${calls} }
      printf("%x\\n", hash); }`;
    sameAsLlc(t, DECLARATIONS + sources.join("\n"), machine, { companions: [gccObject(DRIVER + main, machine)] });
  });
}
