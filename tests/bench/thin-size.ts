/**
 * Flash bytes of a C++ program of 25 files, built in each way, linked with `--gc-sections --icf=all` and without the C
 * library. Each build is also run.
 *
 *     node dist/tests/bench/thin-size.js [m0|m4]...
 */
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { flashBytes } from "../../src/driver/compile.js";
import { readElf } from "../../src/elf/read.js";
import { compile } from "../../src/index.js";
import { linkAndRun, m0, m4 } from "../support/machines.js";
import { clangObject } from "../support/peers.js";
import { scratchFile, tool } from "../support/tools.js";
import { fileByFile, modulesOf, thinBuild } from "../thin/support.js";
import { templateProgram } from "../thin/templates.js";

const CXX = ["-x", "c++"];
const SECTIONS = `SECTIONS { .text 0x1000 : { *(.text .text.*) } .rodata : { *(.rodata .rodata.*) }
  .data 0x20000000 : { *(.data .data.*) } .bss : { *(.bss .bss.*) } /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) } }`;
const script = scratchFile("size.ld", SECTIONS);
const sources = templateProgram(Array.from({ length: 24 }, (_, at) => at));
const exports = ["main"];
const disable = ["merge-functions"];

function linkedBytes(paths: readonly string[]): number {
  const path = scratchFile("size.elf");
  const trimming = ["-e", "main", "--gc-sections", "--icf=all", "-O2"];
  tool("ld.lld", ["-T", script, "--unresolved-symbols=ignore-all", ...trimming, ...paths, "-o", path]);
  return flashBytes(readElf(readFileSync(path), path));
}

const wanted = process.argv.slice(2);
for (const machine of [m0, m4].filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
  const modules = modulesOf(sources, machine, CXX);
  const whole = (options) => [scratchFile("whole.o", compile(modules, options).output)];
  const thin = (options) => thinBuild(modules, options, { disable: options.disable, verify: false }).paths;
  const builds = {
    "clang ThinLTO": [...sources.values()].map((source) => clangObject(source, machine, [...CXX, "-flto=thin"])),
    "file by file": fileByFile(modules).paths,
    "thin, no merging": thin({ exports, disable }),
    thin: thin({ exports }),
    "whole, no merging": whole({ exports, disable }),
    whole: whole({ exports }),
  };
  const expected = linkAndRun(builds["clang ThinLTO"], machine);
  for (const [name, paths] of Object.entries(builds).slice(1))
    deepStrictEqual(linkAndRun(paths, machine), expected, name);
  const bytes = Object.fromEntries(Object.entries(builds).map(([name, paths]) => [name, linkedBytes(paths)]));
  console.table(bytes);
  const savedBy = (mode: string) => bytes[`${mode}, no merging`] - bytes[mode];
  console.log(
    `${machine.name}: merging saves ${savedBy("thin")} bytes in thin mode, ${savedBy("whole")} in the whole program`,
  );
}
