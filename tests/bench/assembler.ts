/**
 * Times `thimble as` and `thimble inspect` beside GNU as and objdump, with Node's start included. Each figure is the
 * least wall time of several runs, taken in turns. It exits 1 if either takes more than 5 times as long.
 *
 *     node dist/tests/bench/assembler.js FILE.s [CPU [FLOAT_ABI]]
 */
import { scratchFile, thimblePath, tool } from "../support/tools.js";

const RUNS = 31;
const MOST_RATIO = 5;

const [source, cpu = "cortex-m4", floatAbi = cpu === "cortex-m4" ? "hard" : "soft"] = process.argv.slice(2);
if (!source) {
  console.error("usage: assembler.js FILE.s [CPU [FLOAT_ABI]]");
  process.exit(2);
}

function milliseconds([program, ...words]) {
  const start = performance.now();
  tool(program, words, { stdio: ["ignore", "ignore", "pipe"] });
  return performance.now() - start;
}

function compare(job, ours, theirs) {
  const rounds = Array.from({ length: RUNS }, () =>
    [theirs, [process.execPath, thimblePath, ...ours]].map(milliseconds),
  );
  const [theirTime, ourTime] = [0, 1].map((side) => Math.min(...rounds.map((round) => round[side])));
  const ratio = ourTime / theirTime;
  console.log(
    `${job.padEnd(8)} ${ourTime.toFixed(0)} ms, ${theirs[0]} ${theirTime.toFixed(0)} ms: ${ratio.toFixed(1)} times`,
  );
  if (ratio > MOST_RATIO) process.exitCode = 1;
}

const empty = [process.execPath, scratchFile("empty.cjs", "")];
// NODE_EXTRA_CA_CERTS, for one, can more than double it.
console.log(
  `Node's start alone: ${Math.min(...Array.from({ length: RUNS }, () => milliseconds(empty))).toFixed(0)} ms`,
);
const object = scratchFile("gnu.o");
const target = [`-mcpu=${cpu}`, `-mfloat-abi=${floatAbi}`];
compare(
  "as",
  ["as", ...target, source, "-o", scratchFile("thimble.o")],
  ["arm-none-eabi-as", ...target, source, "-o", object],
);
compare("inspect", ["inspect", object], ["arm-none-eabi-objdump", "-dr", object]);
