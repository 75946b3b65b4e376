/** The last step of the build: joins the command into one file, and records V8's code cache for it. */
import { isAscii } from "node:buffer";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import launcher from "../dist/src/cli/launch.cjs";

const bundleUrl = 'const bundleUrl = require("node:url").pathToFileURL(bundlePath).href;';

buildSync({
  entryPoints: ["dist/src/cli/program.js"],
  outfile: launcher.bundlePath,
  bundle: true,
  platform: "node",
  target: "node20",
  // The file is one function expression, which the launcher calls.
  format: "cjs",
  banner: { js: `(function (require, bundlePath) { "use strict"; const module = {}; ${bundleUrl}` },
  footer: { js: "return module.exports; })" },
  define: { "import.meta.url": "bundleUrl" },
  supported: { "dynamic-import": false },
  // Large, and needed only to explain a syntax error or to start threads.
  external: ["ohm-js", "workerpool"],
  // Less to read at every start. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  logLevel: "warning",
});
// esbuild escapes other characters everywhere but in regular expressions.
if (!isAscii(readFileSync(launcher.bundlePath))) throw new Error("the launcher reads ASCII only: write \\u escapes");

// The script and style that `thimble size --html` puts in each page.
buildSync({
  entryPoints: ["src/report/html/page/page.ts", "src/report/html/page/page.css"],
  outdir: "dist/src/report/html",
  bundle: true,
  minify: true,
  banner: { js: `/* Includes d3-hierarchy.\n${readFileSync("node_modules/d3-hierarchy/LICENSE", "utf8")}*/` },
  logLevel: "warning",
});

// V8 caches only the functions that have run, so compile something first.
const { script, program } = launcher.load();
// Each run listens for a closed pipe.
process.stdout.setMaxListeners(0);
const scratch = mkdtempSync(join(tmpdir(), "thimble-build-"));
for (const name of [
  "whole-program",
  "switch-calls",
  "from-clang",
  "loop-counters",
  "extract",
  "fuse-blocks",
  "merge-functions",
  "rerolled-calls",
  "wide-integers",
  "rebased-fields",
  "early-exits",
]) {
  for (const cpu of ["cortex-m0", "cortex-m4"]) {
    await program.main(["compile", `golden/${name}/input.ll`, "--cpu", cpu, "-o", join(scratch, "warm.o")]);
  }
}
await program.main(["as", "docs/examples/startup.s", "-o", join(scratch, "warm.o")]);
const { write } = process.stdout;
process.stdout.write = () => true;
await program.main(["inspect", "golden/encodings/gnu-as.o"]);
await program.main(["size", "diff", "golden/switch-calls/cortex-m0.o", "golden/switch-calls/cortex-m4.o"]);
process.stdout.write = write;
// A failure here is for the tests to report; the cache is merely colder.
process.exitCode = 0;
rmSync(scratch, { recursive: true });
writeFileSync(launcher.cachePath, script.createCachedData());

for (const path of Object.values(JSON.parse(readFileSync("package.json", "utf8")).bin)) chmodSync(path, 0o755);
