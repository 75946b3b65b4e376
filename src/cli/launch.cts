/**
 * Starts the bundled command from V8's code cache, which the build writes. That spares the module loader and the
 * parser, which would cost more than compiling a small file. V8 ignores a cache that another version wrote.
 */
import fs = require("node:fs");
import v8 = require("node:v8");
import vm = require("node:vm");

type Program = typeof import("./program.js");

const bundlePath = `${__dirname}/bundle.cjs`;
const cachePath = `${__dirname}/bundle.cache`;

function load(cachedData?: Buffer): { readonly script: vm.Script; readonly program: Program } {
  // The bundle is ASCII, and Latin-1 is the quickest way to decode that.
  const script = new vm.Script(fs.readFileSync(bundlePath, "latin1"), { filename: bundlePath, cachedData });
  return { script, program: script.runInThisContext()(require, bundlePath) };
}

function launch(...leadingWords: string[]): void {
  const { program } = load(fs.readFileSync(cachePath));
  // A compile is short and allocates fast: leave the interpreter at once, optimise late and in small pieces, and let the young generation grow at once.
  // This comes after loading, since V8 rejects caches that were made under other flags, Node's own included.
  v8.setFlagsFromString(
    "--no-turbo-inlining --always-sparkplug --interrupt-budget=250000 --semi-space-growth-factor=16",
  );
  void program.main([...leadingWords, ...process.argv.slice(2)]);
}

export = { bundlePath, cachePath, load, launch };
