/**
 * The table of docs/results.md: sizes against both peers, the cost in steps and stack, and each pass's share.
 *
 *     node dist/tests/bench/results/table.js PROGRAMS.json [--keep FOLDER] [--chart FILE.svg]
 *
 * PROGRAMS.json is a list of `Program`. The peers' results are kept in FOLDER for the next run.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "../../../src/index.js";
import { type Machine, m0, m4 } from "../../support/machines.js";
import { scratchFile, scratchFolder } from "../../support/tools.js";
import { chart } from "./chart.js";
import { buildPeers, type Peers } from "./peers.js";
import { linkedBytes, type Program, run } from "./programs.js";

const MERGING_PASSES = ["extract", "merge-functions", "fuse-branches", "predicate"];
const PASSES = ["conventions", "outline", "steer-registers", "inline", "anchors", "reroll", ...MERGING_PASSES];
const published = new Map([
  ["merge-functions", "; published: about 6%"],
  ["fuse-branches", "; published: up to 4.2%"],
]);

const { values, positionals } = parseArgs({
  options: { keep: { type: "string", default: scratchFolder() }, chart: { type: "string" } },
  allowPositionals: true,
});
const programs: Program[] = JSON.parse(readFileSync(positionals[0], "utf8"));

function peersOf(program: Program, machine: Machine): Peers {
  const path = join(values.keep, `${encodeURIComponent(program.name)}-${machine.name}.json`);
  mkdirSync(values.keep, { recursive: true });
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(buildPeers(program, machine)));
  return JSON.parse(readFileSync(path, "utf8"));
}

function measure(program: Program, machine: Machine) {
  const { ir, reference, llvmBytes, gccBytes } = peersOf(program, machine);
  const objectsWithout = (...disable: string[]) => [scratchFile("thimble.o", compile(ir, { disable }).output)];
  const bytesWithout = (...disable: string[]) => linkedBytes(objectsWithout(...disable), program);
  const objects = objectsWithout();
  const ours = run(objects, program, machine);
  if (ours?.output !== reference?.output) throw new Error(`${program.name} runs wrong on ${machine.cpu}`);
  const bytes = linkedBytes(objects, program);
  return {
    sizes: [llvmBytes, gccBytes, bytes],
    ratio: bytes / Math.min(llvmBytes, gccBytes),
    costs: ours && reference && [ours.steps / reference.steps, ours.stackBytes / reference.stackBytes],
    growths: PASSES.map((pass) => bytesWithout(pass) / bytes),
    mergedShare: bytesWithout("outline") / bytesWithout("outline", ...MERGING_PASSES),
  };
}

const mean = (ratios: number[]) => Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
const results = [m0, m4].map((machine) => programs.map((program) => measure(program, machine)));
const print = (title: string, cells: (string | string[])[]) =>
  console.log(`| ${[title, ...cells.flat()].join(" | ")} |`);
const summarise = (title: string, cell: (rows: (typeof results)[0]) => string) =>
  print(
    title,
    results.map((rows) => ["", "", "", cell(rows)]),
  );

print(
  "",
  ["M0", "M4"].map((cpu) => [`${cpu} LLVM`, `${cpu} GCC`, `${cpu} thimble`, "Ratio"]),
);
console.log(`|-|${"-:|".repeat(8)}`);
for (const [at, { name }] of programs.entries()) {
  const cells = results.map((rows) => [
    ...rows[at].sizes.map((bytes) => bytes.toLocaleString("en")),
    rows[at].ratio.toFixed(2),
  ]);
  print(name, cells);
}
summarise("**Bytes**", (rows) => `**${mean(rows.map(({ ratio }) => ratio)).toFixed(3)}**`);
for (const [at, title] of ["Executed instructions", "Peak stack"].entries()) {
  summarise(`${title}, to llc's (worst)`, (rows) => {
    const ratios = rows.flatMap(({ costs }) => (costs ? [costs[at]] : []));
    return `${mean(ratios).toFixed(2)} (${Math.max(...ratios).toFixed(2)})`;
  });
}
const percent = (share: number) => `${(100 * share).toFixed(2)}%`;
for (const [at, pass] of PASSES.entries()) {
  summarise(`Growth without \`${pass}\` (least)${published.get(pass) ?? ""}`, (rows) => {
    const ratios = rows.map(({ growths }) => growths[at]);
    return `${percent(mean(ratios) - 1)} (${percent(Math.min(...ratios) - 1)})`;
  });
}
summarise("Saved by the last four, with `outline` disabled", (rows) =>
  percent(1 - mean(rows.map(({ mergedShare }) => mergedShare))),
);

if (values.chart) {
  const series = results.map((rows, at) => {
    const ratios = rows.map(({ ratio }) => ratio);
    return { name: ["Cortex-M0", "Cortex-M4"][at], ratios: [mean(ratios), ...ratios] };
  });
  writeFileSync(values.chart, chart(["Geometric mean", ...programs.map(({ name }) => name)], series));
}
