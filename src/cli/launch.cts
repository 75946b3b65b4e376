/**
 * Starts the bundled command from one of V8's code caches, which the build writes. That spares the module loader and
 * the parser, which would cost more than compiling a small file. V8 ignores a cache that another version wrote.
 */
import fs = require("node:fs");
import vm = require("node:vm");

type Program = typeof import("./program.js");

/**
 * Reading a cache takes time too, so each kind of job has its own, and its own V8 flags for long runs. All leave the
 * interpreter at once and optimise in small pieces. A compile has much code, so it optimises late, and it allocates
 * fast, so its young generation grows at once. The others have little code, and would only touch more pages.
 */
const brisk =
  "--no-turbo-inlining --no-baseline-batch-compilation --no-lazy-feedback-allocation --interrupt-budget=20000 --semi-space-growth-factor=1";
const flagsByJob = {
  help: "",
  as: brisk,
  report: brisk,
  compile: "--no-turbo-inlining --always-sparkplug --interrupt-budget=250000 --semi-space-growth-factor=16",
};
type Job = keyof typeof flagsByJob;

/** With less input, making machine code costs more than it saves. */
const SHORT_RUN_BYTES = 4096;
const bundlePath = `${__dirname}/bundle.cjs`;

function jobOf([command = "--help", ...operands]: readonly string[]): Job {
  if (command.startsWith("-")) return "help";
  if (command === "as") return "as";
  const isReport = command === "inspect" || command === "size";
  return isReport && operands.some((word) => /\.(o|a|elf|bin)$/.test(word)) ? "report" : "compile";
}

function cachePathOf(job: Job): string {
  return `${__dirname}/bundle.${job}.cache`;
}

/** Only a guess, which decides nothing but speed. */
function isShortRun(words: readonly string[]): boolean {
  if (!/^(as|inspect|compile|opt)$/.test(words[0]) || words.some((word) => /^(-$|@)|max$/.test(word))) return false;
  const inputs = words.filter((word, at) => words[at - 1] !== "-o" && fs.existsSync(word));
  return inputs.reduce((sum, path) => sum + fs.statSync(path).size, 0) < SHORT_RUN_BYTES;
}

/** Commander and the parsers import these at once but seldom call them, and they bring in much of Node. */
function requireLazily(name: string): unknown {
  const isSeldomUsed = name === "node:child_process" || name === "node:module";
  return isSeldomUsed ? new Proxy({}, { get: (_, key) => require(name)[key] }) : require(name);
}

function load(cachedData?: Buffer): { readonly script: vm.Script; readonly program: Program } {
  // The bundle is ASCII, and Latin-1 is the quickest way to decode that.
  const script = new vm.Script(fs.readFileSync(bundlePath, "latin1"), { filename: bundlePath, cachedData });
  return { script, program: script.runInThisContext()(requireLazily, bundlePath) };
}

function launch(...leadingWords: string[]): void {
  const words = [...leadingWords, ...process.argv.slice(2)];
  const job = jobOf(words);
  // This only reads the options: the command's work starts when it has returned.
  void load(fs.readFileSync(cachePathOf(job))).program.main(words);
  // It comes last, since V8 rejects caches that were made under other flags, Node's own included.
  if (job !== "help" && !isShortRun(words)) require("node:v8").setFlagsFromString(flagsByJob[job]);
}

export = { bundlePath, cachePathOf, jobs: Object.keys(flagsByJob), launch, load };
