/**
 * Thin mode on 100 to 1,000 generated modules: the link's time and memory, what an edit recompiles, and whether the
 * bytes are the same from scratch, incrementally, and from a step's declared inputs alone. It fails if they are not.
 */
import { deepStrictEqual, ok } from "node:assert";
import { cpSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compileFile, linkFiles, summarizeFile } from "../../src/cli/thin-commands.js";
import { planFormat } from "../../src/thin/plan.js";
import { attemptTool, scratchFile, scratchFolder, thimblePath } from "../support/tools.js";
import { moduleText } from "../thin/many-modules.js";

const COUNT = 1000;
const EDITED = 417;
const linkFlags = { output: "out", export: ["main"] };
const usageReporter = scratchFile(
  "usage.cjs",
  'process.on("exit", () => console.log(JSON.stringify(process.resourceUsage())));',
);

const namesOf = (count: number) => Array.from({ length: count }, (_, at) => `m${at}`);
const summariesOf = (count: number) => namesOf(count).map((name) => `${name}.summary`);
const summarize = (name: string, flags = {}) => summarizeFile(`${name}.ll`, flags);
const compile = (name: string, flags = {}) =>
  compileFile(`${name}.ll`, { plan: `out/${name}.plan`, output: `out/${name}.o`, ...flags });
const objects = () => namesOf(COUNT).map((name) => readFileSync(`out/${name}.o`));
const planOf = (name: string) => planFormat.read(readFileSync(`out/${name}.plan`, "utf8"), name);

/** Leaves the process in the new folder. The steps run in this process, which spares thousands of starts. */
async function summarizedProject(count: number, textOf = (at: number) => moduleText(at, count)): Promise<void> {
  process.chdir(scratchFolder());
  for (const [at, name] of namesOf(count).entries()) {
    writeFileSync(`${name}.ll`, textOf(at));
    await summarize(name, { depfile: `${name}.summary.d` });
  }
}

function timeLink(count: number) {
  const words = [
    "-r",
    usageReporter,
    thimblePath,
    "thin",
    "link",
    ...summariesOf(count),
    "-o",
    "out",
    "--export",
    "main",
  ];
  const began = performance.now();
  const { status, stdout, stderr } = attemptTool(process.execPath, words);
  ok(status === 0, stderr);
  const seconds = (performance.now() - began) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stdout);
  const cpuSeconds = (userCPUTime + systemCPUTime) / 1e6;
  return { "wall s": +seconds.toFixed(2), "CPU s": +cpuSeconds.toFixed(2), "peak MB": Math.round(maxRSS / 1024) };
}

const rows = {};
for (const count of [100, 250, 500, COUNT]) {
  await summarizedProject(count);
  rows[`${count} modules`] = timeLink(count);
}
console.table(rows);

const names = namesOf(COUNT);
for (const name of names) await compile(name);
const before = objects();
const hosts = names.filter((name) => planOf(name).imports.length > 0);
const movedCount = hosts.flatMap((name) => planOf(name).imports.flatMap((source) => source.names)).length;
console.log(`${movedCount} functions move to ${hosts.length} hosts`);

const editedText = (at: number) => moduleText(at, COUNT, at === EDITED ? 200 : 1);
for (const name of names) utimesSync(`out/${name}.plan`, 1, 1);
writeFileSync(`m${EDITED}.ll`, editedText(EDITED));
await summarize(`m${EDITED}`);
linkFiles(summariesOf(COUNT), linkFlags);
const stale = names.filter((name) => statSync(`out/${name}.plan`).mtimeMs !== 1000);
const host = names.find((name) => planOf(name).members.includes(`f${EDITED}_0`));
console.log(`an edit to f${EDITED}_0, which ${host} hosts, recompiles ${stale.join(" and ")}`);
deepStrictEqual(new Set(stale), new Set([`m${EDITED}`, host]));
for (const name of stale) await compile(name);
const incremental = objects();
ok(incremental.some((bytes, at) => !bytes.equals(before[at])));

await summarizedProject(COUNT, editedText);
linkFiles(summariesOf(COUNT), { ...linkFlags, depfile: "link.d" });
for (const name of names) await compile(name, { depfile: `${name}.o.d` });
deepStrictEqual(objects(), incremental);
console.log("from scratch, the bytes are the same");

const project = process.cwd();
/** Runs a step in a folder that holds only what its depfile lists, and compares its outputs. */
async function repeatAlone(depfile: string, step: () => unknown): Promise<void> {
  const [outputs, inputs] = readFileSync(join(project, depfile), "utf8")
    .split(":")
    .map((list) => list.match(/[^\s\\]+/g));
  process.chdir(scratchFolder());
  for (const path of inputs) {
    mkdirSync(dirname(path), { recursive: true });
    cpSync(join(project, path), path);
  }
  await step();
  for (const path of outputs) deepStrictEqual(readFileSync(path), readFileSync(join(project, path)), path);
}
for (const name of names) await repeatAlone(`${name}.summary.d`, () => summarize(name));
await repeatAlone("link.d", () => linkFiles(summariesOf(COUNT), linkFlags));
for (const name of names) await repeatAlone(`${name}.o.d`, () => compile(name));
console.log("with each step in a folder of its declared inputs, the bytes are the same");
