/** CPU time of merging, extraction and fusion on ever more similar functions. The time per function should stay level. */
import { optimizeToText } from "../../src/driver/optimize.js";
import { manyFunctions } from "../opt/similar/many-functions.js";

for (const count of [1250, 2500, 10_000]) {
  const input = { name: "many.ll", text: manyFunctions(count) };
  const start = process.cpuUsage();
  optimizeToText([input], { cpu: "cortex-m4" }, ["merge-functions", "extract", "fuse-branches"]);
  const microseconds = process.cpuUsage(start).user;
  console.log(`${count} functions: ${(microseconds / 1e6).toFixed(1)} s, ${Math.round(microseconds / count)} µs each`);
}
