/** Records V8's code cache for one kind of job. V8 keeps only the functions that have run, so it does such jobs first. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import launcher from "../dist/src/cli/launch.cjs";

const scratch = mkdtempSync(join(tmpdir(), "thimble-build-"));
const output = ["-o", join(scratch, "warm.o")];
const cpus = ["cortex-m0", "cortex-m4"];
// biome-ignore format: a list
const programs = [
  "whole-program", "switch-calls", "from-clang", "loop-counters", "extract", "fuse-blocks", "merge-functions",
  "rerolled-calls", "wide-integers", "rebased-fields", "early-exits",
];
const forEachCase = (command) => programs.flatMap((name) => cpus.map((cpu) => command(`golden/${name}`, cpu)));

const inspections = [
  ["inspect", "golden/encodings/gnu-as.o"],
  ...forEachCase((folder, cpu) => ["inspect", `${folder}/${cpu}.o`]),
];

/** What GCC prints and thimble does not. */
const gccSample = join(scratch, "gcc.s");
writeFileSync(
  gccSample,
  `.arch armv7e-m\n.syntax unified\n.file "a.c"\n.La:\n\t@ comment\n\tmovs r0, #1\n\tldrd r2, [r0]\n\tbne .Lb\n.Lb:\n` +
    `\t.byte (.Lb-.La)/2\n\t.even\n\t.word -1\n\t.word .La+1\n\t.inst 0xdeff\n\t.ident "GCC"\n`.repeat(2),
);

const commandsByJob = {
  help: [["--version"], ["--help"]],
  compile: forEachCase((folder, cpu) => ["compile", `${folder}/input.ll`, "--cpu", cpu, ...output]),
  quick: forEachCase((folder, cpu) => ["compile", `${folder}/input.ll`, "--cpu", cpu, "--effort=quick", ...output]),
  as: [
    ["as", "docs/examples/startup.s", ...output],
    ["as", gccSample, ...output],
    ["as", "golden/encodings/gnu-as.s", ...output],
    ...forEachCase((folder, cpu) => ["as", `${folder}/${cpu}.s`, `-mcpu=${cpu}`, ...output]),
  ],
  inspect: inspections,
  report: [...inspections, ["size", "diff", "golden/switch-calls/cortex-m0.o", "golden/switch-calls/cortex-m4.o"]],
};

const [job] = process.argv.slice(2);
const { script, program } = launcher.load(job, false);
// V8 would drop the functions that have not run lately, and mark the busy ones to get machine code in every run.
setFlagsFromString("--no-flush-bytecode --no-sparkplug");
for (const words of commandsByJob[job]) await program.main(words);
setFlagsFromString("--flush-bytecode --sparkplug");
// A failure here is for the tests to report; the cache is merely colder.
process.exitCode = 0;
rmSync(scratch, { recursive: true });
writeFileSync(launcher.cachePathOf(job), script.createCachedData());
