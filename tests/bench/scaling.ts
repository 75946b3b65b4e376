/**
 * How CPU time and peak memory grow with ten times the input. Each compile has a process of its own, whose figures
 * count from just before it. Fails if either grows more than fifteenfold.
 *
 *     node dist/tests/bench/scaling.js [--count 1000] [--cpu cortex-m4] [--effort quick] [SHAPE...]
 */
import { parseArgs } from "node:util";
import { compile } from "../../src/index.js";
import { attemptTool } from "../support/tools.js";
import { deepShapes, wideShapes } from "./shapes.js";

const MAX_GROWTH = 15;
/** Less is not told apart. V8's young generation alone adds 32 MB once a run is long enough. */
const RESOLUTION = { seconds: 0.01, megabytes: 4 };
const shapes = { ...wideShapes, ...deepShapes };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "1000" },
    cpu: { type: "string", default: "cortex-m4" },
    effort: { type: "string", multiple: true, default: ["quick", "normal"] },
    once: { type: "boolean" },
  },
});

function measureHere(shape: string): void {
  const text = shapes[shape](Number(values.count));
  const [before, residentBytes] = [process.cpuUsage(), process.memoryUsage.rss()];
  compile(text, { cpu: values.cpu, effort: values.effort[0] });
  const { user, system } = process.cpuUsage(before);
  const megabytes = process.resourceUsage().maxRSS / 1024 - residentBytes / 2 ** 20;
  console.log(JSON.stringify({ seconds: (user + system) / 1e6, megabytes }));
}

function measureApart(shape: string, effort: string, count: number): { seconds: number; megabytes: number } {
  const words = [process.argv[1], "--once", "--count", `${count}`, "--cpu", values.cpu, "--effort", effort, shape];
  const { status, stdout, stderr } = attemptTool(process.execPath, words);
  if (status !== 0) throw new Error(`${shape} at ${count}: ${stderr}`);
  return JSON.parse(stdout);
}

function compare(shape: string, effort: string): void {
  const [small, large] = [1, 10].map((factor) => measureApart(shape, effort, factor * Number(values.count)));
  const cells = ["seconds", "megabytes"].map((unit) => {
    const growth = large[unit] / Math.max(small[unit], RESOLUTION[unit]);
    if (growth > MAX_GROWTH) process.exitCode = 1;
    return `${large[unit].toFixed(1).padStart(7)} ${unit} ${`x${growth.toFixed(1)}`.padStart(6)}`;
  });
  console.log(shape.padEnd(24), effort.padEnd(7), ...cells);
}

if (values.once) measureHere(positionals[0]);
else {
  for (const shape of positionals.length > 0 ? positionals : Object.keys(shapes)) {
    for (const effort of values.effort) compare(shape, effort);
  }
}
