/** `node dist/tests/bench/size.js BEFORE AFTER`: the least wall time of `size` and `size diff`, beside llvm-nm's. */
import { thimblePath, tool } from "../support/tools.js";

const RUNS = 5;
const [before, after = before] = process.argv.slice(2);
const commands: [string, string, string[]][] = [
  ["llvm-nm --size-sort", "llvm-nm", ["--size-sort", "--demangle", before]],
  ["thimble size", process.execPath, [thimblePath, "size", before]],
  ["thimble size diff", process.execPath, [thimblePath, "size", "diff", before, after]],
];

for (const [label, program, words] of commands) {
  const times = Array.from({ length: RUNS }, () => {
    const began = performance.now();
    tool(program, words);
    return performance.now() - began;
  });
  console.log(`${label}: ${Math.round(Math.min(...times))} ms`);
}
