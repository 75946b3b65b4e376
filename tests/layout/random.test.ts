import test from "ava";
import { writeElf } from "../../src/elf/write.js";
import { printAssembly } from "../../src/layout/print.js";
import { levers } from "../../src/layout/program.js";
import { linkAndRun, m0, m4, m23 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { scratchFile, tool } from "../support/tools.js";
import { RandomCode } from "./random-code.js";
import { Sketch } from "./sketch.js";

const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
const FUEL = 300;
const TRIALS = 12;

/** Random programs, and a C program that prints a digest of each function's results, with what it should print. */
function programs(machine, count) {
  const sketches = [];
  const names = [];
  let expected = "";
  for (let seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
    const sketch = new Sketch(machine);
    sketch.functionSections = seed % 5 === 0;
    if (seed % 4 === 0) sketch.disabled = levers.filter((_, index) => (seed * 0x9e3779b1) & (256 << index));
    const code = new RandomCode(sketch, seed, 16);
    for (const name of code.names) {
      let digest = 0;
      for (let trial = 0; trial < TRIALS; trial++) {
        digest = code.run(name, (digest + Math.imul(trial, 0x3779b1f5)) | 0, FUEL, Math.imul(trial, 0x51ed270b));
      }
      expected += `${name} ${digest}\n`;
    }
    sketches.push(sketch);
    names.push(...code.names);
  }
  const driver = `#include <stdio.h>
    typedef unsigned function(unsigned, unsigned, int, unsigned);
    function ${names.join()};
    static void try(const char *name, function *subject) {
      unsigned digest = 0;
      for (unsigned trial = 0; trial < ${TRIALS}; trial++) digest = subject(digest + trial * 0x3779b1f5, 0, ${FUEL}, trial * 0x51ed270b);
      printf("%s %d\\n", name, (int)digest);
    }
    int main(void) { ${names.map((name) => `try("${name}", ${name});`).join("")} }`;
  return { sketches, driver: gccObject(driver, machine), expected: { output: expected, status: 0 } };
}

for (const machine of [m0, m4, m23]) {
  test(`random code does what its items say on ${machine.name}`, (t) => {
    const { sketches, driver, expected } = programs(machine, 20);
    const objects = sketches.map((sketch) => scratchFile("random.o", writeElf(sketch.object())));
    t.deepEqual(linkAndRun([driver, ...objects], machine), expected);
  });

  test(`random code printed as assembly does the same on ${machine.name}`, (t) => {
    const { sketches, driver, expected } = programs(machine, 5);
    const sources = sketches.map((sketch) => scratchFile("random.s", printAssembly(sketch.object(), sketch.target)));
    for (const [assembler, ...words] of [
      ["arm-none-eabi-as"],
      ["llvm-mc", `-triple=${machine.triple}`, "-filetype=obj"],
    ]) {
      for (const source of sources) tool(assembler, [...words, "--fatal-warnings", source, "-o", `${source}.o`]);
      t.deepEqual(linkAndRun([driver, ...sources.map((source) => `${source}.o`)], machine), expected, assembler);
    }
  });
}
