/**
 * Compares thimble with llc on the programs of a range of seeds. With `--reduce`, each fault's program is shrunk and
 * written to the current folder.
 *
 *     node dist/tests/generator/campaign.js FIRST COUNT [--reduce]
 */
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { reduce } from "./reduce.js";
import { chooseTrial, Experiment } from "./trial.js";

const { positionals, values } = parseArgs({ options: { reduce: { type: "boolean" } }, allowPositionals: true });
const [first = 0, count = 100] = positionals.map(Number);
const totals = { programs: 0, lines: 0, builds: 0, faults: 0, llcFailures: 0 };

function examine(seed: number): void {
  const trial = chooseTrial(seed);
  const experiment = new Experiment(trial);
  experiment.expectation();
  totals.programs++;
  totals.lines += experiment.ir.split("\n").length;
  for (const [index, build] of trial.builds.entries()) {
    const fault = experiment.faultOf(build);
    totals.builds++;
    if (fault === null) continue;
    totals.faults++;
    const { ir, program } = values.reduce ? reduce(trial, build, fault) : experiment;
    const options = JSON.stringify({
      cpu: trial.machine.cpu,
      floatAbi: trial.machine.floatAbi,
      ...experiment.optionsOf(build),
    });
    console.log(`seed ${seed}, ${trial.pipeline}, ${options}\n  ${fault}`);
    if (!values.reduce) continue;
    writeFileSync(`seed-${seed}-${index}.ll`, `; ${options}\n${ir}`);
    writeFileSync(`seed-${seed}-${index}-foreign.ll`, program.foreign);
    return;
  }
}

for (let seed = first; seed < first + count; seed++) {
  try {
    examine(seed);
  } catch (error) {
    totals.llcFailures++;
    console.log(`seed ${seed} has no reference: ${error.message.slice(0, 400)}`);
  }
}
console.log(totals);
process.exitCode = totals.faults > 0 ? 1 : 0;
