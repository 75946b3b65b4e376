/**
 * Starts the bundled command from one of V8's code caches, which the build writes. That spares the module loader and
 * the parser, which would cost more than compiling a small file. V8 ignores a cache that another version wrote.
 */
import fs = require("node:fs");
import vm = require("node:vm");

type Program = typeof import("./program.js");

/**
 * Reading a cache takes time too, so each kind of job has its own, and its own V8 flags for long runs. All optimise late
 * and cheaply, since the optimiser competes with the main thread. A compile allocates fast, so its young generation
 * grows at once. The others keep most of what they allocate, and end before marking would pay.
 */
const cheaply =
  "--no-turbo-inlining --no-turbo-inline-array-builtins --no-turbo-loop-peeling --no-turbo-loop-rotation " +
  "--no-turbo-move-optimization --no-turbo-store-elimination";
const barely = "--no-turbo-escape --no-turbo-loop-variable --no-turbo-allocation-folding";
const brisk =
  `${cheaply} ${barely} --no-turbo-cf-optimization --no-turbo-jt ` +
  "--interrupt-budget=250000 --ticks-before-optimization=1 --always-sparkplug --no-baseline-batch-compilation " +
  "--interrupt-budget-for-feedback-allocation=100 --interrupt-budget-factor-for-feedback-allocation=1 " +
  "--no-allocation-site-pretenuring --no-incremental-marking --no-minor-gc-task";
const frugal = `${cheaply} --interrupt-budget=130000 --semi-space-growth-factor=16`;
const spartan = `${frugal} ${barely} --no-use-osr`;
const flagsByJob = {
  help: "",
  as: `${brisk} --semi-space-growth-factor=4`,
  inspect: brisk,
  report: brisk,
  compile: frugal,
  quick: spartan,
};
type Job = keyof typeof flagsByJob;

/** Node 20's. Later ones lack some of these flags, and complain of them. */
const TUNED_V8 = "11.3.";
/** With less input, setting the flags costs more than it saves. */
const SHORT_RUN_BYTES = 4096;
const binaryName = /^(?![-@]).*[^/]\.(o|a|elf|bin)$/;

function jobOf([command = "--help", ...operands]: readonly string[]): Job {
  if (command.startsWith("-")) return "help";
  if (command === "as") return "as";
  if ((command !== "inspect" && command !== "size") || !operands.some((word) => binaryName.test(word)))
    return operands.some((word) => /^(--effort=)?quick$/.test(word)) ? "quick" : "compile";
  // Its bundle has no compiler, so nothing may be left to chance.
  const isPlain = operands.every((word) => binaryName.test(word) || /^--(json|fields|assembly)$/.test(word));
  return command === "inspect" && isPlain ? "inspect" : "report";
}

/** The shortest jobs do not wait for the compiler to be read. */
function bundlePathOf(job: Job): string {
  return `${__dirname}/bundle${job === "as" || job === "inspect" ? `.${job}` : ""}.cjs`;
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

function load(job: Job, isCached = true): { readonly script: vm.Script; readonly program: Program } {
  const bundlePath = bundlePathOf(job);
  // The bundle is ASCII, and Latin-1 is the quickest way to decode that.
  const source = fs.readFileSync(bundlePath, "latin1");
  const cachedData = isCached ? fs.readFileSync(cachePathOf(job)) : undefined;
  const script = new vm.Script(source, { filename: bundlePath, cachedData });
  return { script, program: script.runInThisContext()(requireLazily, bundlePath) };
}

function launch(...leadingWords: string[]): void {
  const words = [...leadingWords, ...process.argv.slice(2)];
  // The bundle has no names to show in a stack trace.
  if (process.env.THIMBLE_TRACE) {
    void import("./program.js").then(({ main }) => main(words));
    return;
  }
  const job = jobOf(words);
  // Spares taking the heap apart.
  process.once("beforeExit", process.exit);
  // This only reads the options: the command's work starts when it has returned.
  void load(job).program.main(words);
  // It comes last, since V8 rejects caches that were made under other flags, Node's own included.
  if (flagsByJob[job] && process.versions.v8.startsWith(TUNED_V8) && !isShortRun(words))
    require("node:v8").setFlagsFromString(flagsByJob[job]);
}

export = { bundlePathOf, cachePathOf, jobs: Object.keys(flagsByJob), launch, load };
