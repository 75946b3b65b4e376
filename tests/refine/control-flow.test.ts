import test from "ava";
import { flashBytes } from "../../src/driver/compile.js";
import { m0, m4, m23 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { compileText, sameAsLlc } from "../support/programs.js";
import { branchyDriver, branchyModule } from "./branchy-programs.js";

const FUNCTION_COUNT = 16;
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

test("each control-flow pass shortens the random programs", (t) => {
  const module = branchyModule(1, 40);
  const searches = ["merge-functions", "fuse-branches", "extract", "inline", "try-choices", "conventions", "outline"];
  const bytesWithout = (...disable) =>
    flashBytes(compileText(module, m0, { verify: false, disable: [...searches, ...disable] }).object);
  const bytes = bytesWithout();
  for (const name of [
    "hoist-common",
    "sink-common",
    "counters",
    "expand-selects",
    "split-conditions",
    "thread-jumps",
  ]) {
    t.true(bytes < bytesWithout(name), name);
  }
});

for (const machine of [m0, m4]) {
  test(`a switch of 600 cases, partly dense and partly scattered, runs as through llc on ${machine.name}`, (t) => {
    const values = Array.from({ length: 600 }, (_, at) =>
      at < 300 ? at - 100 : Math.imul(at, 0x9e3779b1) >> (at % 20),
    );
    const cases = [...new Set(values)].map(
      (value, at) => `case ${value}: sum += ${at % 37}; ${at % 3 ? "" : "break;"}`,
    );
    const source = `int printf(const char *, ...); volatile unsigned sum; const int values[] = {${values}};
      __attribute__((noinline)) void f(int x) { switch (x) { ${cases.join("\n")} } }
      int main(void) { for (int i = 0; i < 1800; i++) f(values[i / 3] + i % 3 - 1), sum = sum * 3; printf("%x", sum); }`;
    sameAsLlc(t, source, machine, { effort: "quick" });
  });
}
