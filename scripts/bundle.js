/** The last step of the build: joins the command into one file, and records V8's code caches. */
import { isAscii } from "node:buffer";
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { build, buildSync } from "esbuild";
import launcher from "../dist/src/cli/launch.cjs";

const meta = 'const meta = { get url() { return require("node:url").pathToFileURL(bundlePath).href; } };';

/** The modules that a job with a bundle of its own never calls. */
const leftOutByJob = {
  as: /\/commands\/(?!as\.js)/,
  inspect: /\/(commands\/(?!inspect\.js)|inspect-source\.js|build-files\.js)/,
};

function emptying(leftOut) {
  const setup = (builder) => {
    builder.onResolve({ filter: /^\./ }, ({ path }) => (leftOut.test(path) ? { path, namespace: "empty" } : null));
    builder.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "module.exports = {};" }));
  };
  return { name: "emptying", setup };
}

async function bundle(path, leftOut) {
  await build({
    entryPoints: ["dist/src/cli/program.js"],
    outfile: path,
    bundle: true,
    platform: "node",
    target: "node20",
    // The file is one function expression, which the launcher calls.
    format: "cjs",
    banner: { js: `(function (require, bundlePath) { "use strict"; const module = {}; ${meta}` },
    footer: { js: "return module.exports; })" },
    define: { "import.meta.url": "meta.url" },
    supported: { "dynamic-import": false },
    // Large, and needed only to explain a syntax error or to start threads.
    external: ["ohm-js", "workerpool"],
    // Less to read at every start. Stack traces come from the unbundled modules.
    minify: true,
    lineLimit: 200,
    plugins: leftOut ? [emptying(leftOut)] : [],
    logLevel: "warning",
  });
  // esbuild escapes other characters everywhere but in regular expressions.
  if (!isAscii(readFileSync(path))) throw new Error("the launcher reads ASCII only: write \\u escapes");
}

await bundle(launcher.bundlePathOf("compile"), null);
for (const [job, leftOut] of Object.entries(leftOutByJob)) await bundle(launcher.bundlePathOf(job), leftOut);

// The script and style that `thimble size --html` puts in each page.
buildSync({
  entryPoints: ["src/report/html/page/page.ts", "src/report/html/page/page.css"],
  outdir: "dist/src/report/html",
  bundle: true,
  minify: true,
  banner: { js: `/* Includes d3-hierarchy.\n${readFileSync("node_modules/d3-hierarchy/LICENSE", "utf8")}*/` },
  logLevel: "warning",
});

for (const job of launcher.jobs) {
  execFileSync(process.execPath, ["scripts/record-cache.js", job], { stdio: ["ignore", "ignore", "inherit"] });
}

for (const path of Object.values(JSON.parse(readFileSync("package.json", "utf8")).bin)) chmodSync(path, 0o755);
