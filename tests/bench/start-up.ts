/** What starting the command costs over an empty Node process: the least wall time of many runs. */
import { packagePath } from "../../src/support/package-files.js";
import { scratchFile, thimblePath, tool } from "../support/tools.js";

const RUNS = 30;

function leastMilliseconds(words: string[]): number {
  const times = Array.from({ length: RUNS }, () => {
    const began = performance.now();
    tool(process.execPath, words);
    return performance.now() - began;
  });
  return Math.round(Math.min(...times));
}

const empty = leastMilliseconds([scratchFile("empty.cjs", "")]);
const small = [
  "compile",
  packagePath("golden/checksum-loop/input.ll"),
  "--cpu",
  "cortex-m4",
  "-o",
  scratchFile("small.o"),
];
console.log(`empty Node process: ${empty} ms`);
console.log(`thimble --version: ${leastMilliseconds([thimblePath, "--version"]) - empty} ms more`);
console.log(`one small function: ${leastMilliseconds([thimblePath, ...small]) - empty} ms more`);
