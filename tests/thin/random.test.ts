import test from "ava";
import fc from "fast-check";
import { linkAndRun, m0 } from "../support/machines.js";
import { clangObject, llcObject } from "../support/peers.js";
import { harness, randomModules, routines } from "./random-program.js";
import { movedNames, thinBuild } from "./support.js";

const [seed, count] = (process.env.THIMBLE_THIN_SEEDS ?? "9,6").split(",").map(Number);

test("random programs of every linkage do what they do through llc, with and without --export", (t) => {
  const programs = fc.sample(routines, { seed, numRuns: count }).map((list, at) => {
    const prefix = `p${at}_`;
    return {
      prefix,
      modules: randomModules(list, prefix).map((text, home) => ({ name: `${prefix}${home}.ll`, text })),
    };
  });
  const main = clangObject(harness(programs.map(({ prefix }) => prefix)), m0);
  const expected = linkAndRun(
    [main, ...programs.flatMap(({ modules }) => modules.map(({ text }) => llcObject(text, m0)))],
    m0,
  );
  t.is(expected.output.split("=").length, count + 1);
  for (const isWhole of [false, true]) {
    const builds = programs.map(({ prefix, modules }, at) =>
      thinBuild(
        modules,
        { exports: isWhole ? [`${prefix}main`] : undefined },
        { force: at % 2 ? ["merge-functions"] : [] },
      ),
    );
    t.true(builds.flatMap(({ plans }) => movedNames(plans)).length > count);
    t.deepEqual(linkAndRun([main, ...builds.flatMap(({ paths }) => paths)], m0), expected);
  }
});
