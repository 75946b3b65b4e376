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
const tenLines = `define i32 @clamp(ptr %value, i32 %most) {
  %old = load i32, ptr %value
  %is_over = icmp sgt i32 %old, %most
  br i1 %is_over, label %over, label %done
over:
  store i32 %most, ptr %value
  br label %done
done:
  ret i32 %old
}
`;
const compiling = (path: string): string[] => ["compile", path, "--cpu", "cortex-m4", "-o", scratchFile("small.o")];
console.log(`empty Node process: ${empty} ms`);
for (const [name, words] of [
  ["thimble --version", ["--version"]],
  ["a ten-line file", compiling(scratchFile("ten.ll", tenLines))],
  ["a twenty-line loop", compiling(packagePath("golden/checksum-loop/input.ll"))],
] as const) {
  console.log(`${name}: ${leastMilliseconds([thimblePath, ...words]) - empty} ms more`);
}
