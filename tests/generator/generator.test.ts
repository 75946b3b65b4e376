/** A slice of the campaign in docs/testing.md: one seed for each machine. */
import test from "ava";
import { chooseTrial, Experiment } from "./trial.js";

for (let seed = 0; seed < 10; seed++) {
  const trial = chooseTrial(seed);
  test(`random program ${seed} does what llc's build does on ${trial.machine.name}`, (t) => {
    const experiment = new Experiment(trial);
    t.true(experiment.expectation().output.split("\n").length > trial.familyCount);
    for (const build of trial.builds) t.is(experiment.faultOf(build), null, JSON.stringify(build));
  });
}

test("a wrong program is noticed", (t) => {
  const experiment = new Experiment({ ...chooseTrial(0), pipeline: "mem2reg" });
  t.is(experiment.expectation().status, 0);
  experiment.ir = experiment.ir.replaceAll(" = xor ", " = or ");
  t.regex(experiment.faultOf({ effort: "quick", isWhole: false }), /^running/);
});
