import test from "ava";
import fc from "fast-check";
import { linkAndRun, m0, m4 } from "../../support/machines.js";
import { clangIr, llcObject } from "../../support/peers.js";
import { runProgram } from "../../support/programs.js";
import { lookAlikes } from "./look-alikes.js";
import { optimized, passes } from "./support.js";

const seed = Number(process.env.SEED ?? 5);
const numRuns = Number(process.env.RUNS ?? 4);

for (const [at, source] of fc.sample(lookAlikes, { seed, numRuns }).entries()) {
  const machine = at % 2 === 0 ? m0 : m4;
  test(`look-alike program ${at} of seed ${seed} does the same, through llc and through thimble`, (t) => {
    const ir = clangIr(source, machine, ["-w"]);
    const expected = linkAndRun([llcObject(ir, machine)], machine);
    t.is(expected.status, 0);
    const disable = [[], ["fuse-regions"], ["merge-families"], ["fuse-blocks"]][at % 4];
    const changed = optimized(ir, passes, { force: passes, disable });
    t.regex(changed, /\.merged/);
    t.regex(changed, /thimble\.helper/);
    t.deepEqual(linkAndRun([llcObject(changed, machine)], machine), expected, source);
    t.deepEqual(runProgram(changed, machine, { effort: "quick" }), expected, source);
  });
}
