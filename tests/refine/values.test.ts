import test from "ava";
import fc from "fast-check";
import { cloneFunction } from "../../src/ir/clone.js";
import { Module } from "../../src/ir/module.js";
import { printFunction } from "../../src/ir/print/print.js";
import { verifyFunction } from "../../src/ir/verify/verify.js";
import { KnownBits } from "../../src/refine/known-bits.js";
import { refine } from "../../src/refine/refine.js";
import { makeTarget } from "../../src/target/target.js";
import { evaluate } from "./evaluate.js";
import { edgeWords, randomFunction } from "./random-function.js";

const nearEdge = fc
  .tuple(fc.constantFrom(...edgeWords), fc.integer({ min: -1, max: 1 }))
  .map(([word, step]) => word + step);
const word = fc.oneof(nearEdge, fc.integer());
// The address in the first parameter is sometimes that of the global, so that accesses through the two alias.
const inputs = fc.array(fc.tuple(fc.constantFrom(0x1000, 0x20000000), word, word, word), {
  minLength: 6,
  maxLength: 6,
});
const tapes = fc.noBias(fc.array(fc.nat(5039), { minLength: 0, maxLength: 400, size: "max" }));
/** Set SEED and RUNS for a longer search. */
const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 600) };

for (const cpu of ["cortex-m0", "cortex-m4"]) {
  test(`refining keeps what a random function does on ${cpu}`, (t) => {
    const context = {
      module: new Module(),
      target: makeTarget({ cpu }),
      effort: "normal",
      isEnabled: () => true,
      isForced: () => false,
      permit: () => true,
    };
    const keepsMeaning = fc.property(tapes, inputs, (tape, cases) => {
      const original = randomFunction(tape, cpu === "cortex-m4");
      const refined = cloneFunction(original);
      refine(refined, context);
      verifyFunction(refined);
      for (const words of cases) {
        if (JSON.stringify(evaluate(refined, words)) === JSON.stringify(evaluate(original, words))) continue;
        throw new Error(`${words} tells these apart:\n${printFunction(original)}\n${printFunction(refined)}`);
      }
    });
    t.notThrows(() => fc.assert(keepsMeaning, { ...settings, includeErrorInReport: true }));
  });
}

test("every value has the bits that are said to be known", (t) => {
  const isSound = fc.property(tapes, inputs, (tape, cases) => {
    const subject = randomFunction(tape, true);
    const known = new KnownBits(subject);
    for (const words of cases) {
      evaluate(subject, words, (value, bits) => {
        const signBits = Math.clz32(bits < 0 ? ~bits : bits);
        if (bits & known.zeros(value) || ~bits & known.ones(value) || signBits < known.signBits(value)) {
          throw new Error(`${value.op} gives ${bits} in\n${printFunction(subject)}`);
        }
      });
    }
  });
  t.notThrows(() => fc.assert(isSound, { ...settings, includeErrorInReport: true }));
});
