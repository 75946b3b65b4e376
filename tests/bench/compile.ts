/**
 * For each IR file: flash bytes and wall time beside llc, at each effort, and what each named pass saves.
 *
 *     node dist/tests/bench/compile.js [PASS,...] FILE.ll...
 */
import { readFileSync } from "node:fs";
import { flashBytes } from "../../src/driver/compile.js";
import { readElf } from "../../src/elf/read.js";
import { scratchFile, thimblePath, tool } from "../support/tools.js";

const words = process.argv.slice(2);
const passes = words[0]?.endsWith(".ll") ? [] : (words.shift() ?? "").split(",");
const output = scratchFile("bench.o");

function measure(command, options) {
  const began = performance.now();
  tool(command, [...options, "-o", output]);
  const seconds = Math.round((performance.now() - began) / 10) / 100;
  const object = readElf(readFileSync(output), output);
  // llc makes an unwind entry for every function, which firmware without exceptions discards.
  const sections = object.sections.filter(({ name }) => !name.startsWith(".ARM.ex"));
  return { seconds, bytes: flashBytes({ ...object, sections }) };
}

const rows = {};
for (const file of words) {
  const thimble = (...options) => measure(process.execPath, [thimblePath, "compile", file, ...options]);
  const builds = {
    llc: measure("llc", ["-O2", "-filetype=obj", file]),
    quick: thimble("--effort", "quick"),
    normal: thimble(),
  };
  const row = Object.entries(builds).flatMap(([name, { bytes, seconds }]) => [
    [name, bytes],
    [`${name} s`, seconds],
  ]);
  for (const pass of passes) row.push([pass, thimble("--disable", pass).bytes - builds.normal.bytes]);
  rows[file.split("/").at(-1)] = Object.fromEntries(row);
}
console.table(rows);
