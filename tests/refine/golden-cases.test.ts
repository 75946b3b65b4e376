import { readFileSync } from "node:fs";
import test from "ava";
import { flashBytes } from "../../src/driver/compile.js";
import { packagePath } from "../../src/support/package-files.js";
import { m0, m4 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { compileText, sameAsLlc } from "../support/programs.js";
import { branchyDriver } from "./branchy-programs.js";

/** Golden inputs, and the passes without any one of which they are larger. */
const cases = [
  ["switch-shapes", ["switches"]],
  ["value-table", ["value-tables", "narrow-tables"]],
  ["common-code", []],
  ["jump-threading", ["thread-jumps"]],
  ["loop-counters", ["counters", "thread-jumps"]],
  ["loop-counters", ["fuse-subtractions"], [m0]],
  ["conditional-tail-call", []],
  ["predicate-wins", ["predicate"]],
  ["predicate-declines", []],
  ["rerolled-calls", ["reroll"]],
];

const inputOf = (name) => readFileSync(packagePath(`golden/${name}/input.ll`), "utf8");
const bytesOf = (name, machine, options) => flashBytes(compileText(inputOf(name), machine, options).object);
/** These would hide a pass's gain by finding part of it themselves. */
const SHARING = ["fuse-branches", "merge-functions", "extract", "outline"];

for (const [name, passes, machines = [m0, m4]] of cases) {
  for (const [machine, pass] of machines.flatMap((machine) => passes.map((pass) => [machine, pass]))) {
    test(`${pass} shortens ${name} on ${machine.name}`, (t) => {
      const [bytes, without] = [SHARING, [pass, ...SHARING]].map((disable) => bytesOf(name, machine, { disable }));
      t.true(bytes < without, `${bytes} bytes, against ${without} without`);
    });
  }
}

for (const machine of [m0, m4]) {
  test(`predicate declines where it would cost bytes on ${machine.name}`, (t) => {
    t.true(
      bytesOf("predicate-declines", machine, {}) < bytesOf("predicate-declines", machine, { force: ["predicate"] }),
    );
  });

  test(`the golden control-flow cases run as through llc on ${machine.name}`, (t) => {
    let count = 0;
    const texts = [...new Set(cases.map(([name]) => name))].map(inputOf).join("\n");
    const module = texts.replace(/^declare .*/gm, "").replace(/^define i32 @\w+/gm, () => `define i32 @f${count++}`);
    const companions = [gccObject(branchyDriver(count), machine)];
    sameAsLlc(t, `declare i32 @note(i32)\n${module}`, machine, { companions });
  });
}
