/** The three steps through the library, and the same program file by file. */
import { readElf } from "../../src/elf/read.js";
import { compile, type Input, thinCompile, thinLink, thinSummarize } from "../../src/index.js";
import { planFormat } from "../../src/thin/plan.js";
import { linkAndRun, type Machine } from "../support/machines.js";
import { irOf } from "../support/programs.js";
import { scratchFile } from "../support/tools.js";

/** From C, C++ or IR, by module name. */
export function modulesOf(sources, machine: Machine, clangFlags: readonly string[] = []): Input[] {
  const entries = sources instanceof Map ? [...sources] : Object.entries(sources);
  return entries.map(([name, text]) => ({ name: `${name}.ll`, text: irOf(text, machine, { clangFlags }) }));
}

export function summariesOf(modules: readonly Input[]): Input[] {
  return modules.map((module) => ({ name: module.name.replace(/\.ll$/, ".summary"), text: thinSummarize(module) }));
}

export function plansOf(modules: readonly Input[], options = {}) {
  return thinLink(summariesOf(modules), options).map(({ text, name }) => planFormat.read(text, name));
}

/** The names that any module imports, without what makes local ones unique. */
export function movedNames(plans): string[] {
  const names = plans.flatMap(({ imports }) => imports.flatMap((source) => source.names));
  return names.map((name) => name.replace(/\.thin\.\d+$/, "")).sort();
}

function buildOf(results) {
  const paths = results.map(({ output }) => scratchFile("part.o", output));
  const symbols = results.flatMap(({ output }) => readElf(Buffer.from(output), "part.o").symbols);
  return {
    paths,
    bytes: results.reduce((total, { flashBytes }) => total + flashBytes, 0),
    definitionsOf: (name: string) => symbols.filter((each) => each.name === name && each.section !== "undefined"),
    run: (machine: Machine) => linkAndRun(paths, machine),
  };
}

export function thinBuild(modules: readonly Input[], linkOptions = {}, compileOptions = {}) {
  const plans = thinLink(summariesOf(modules), linkOptions);
  const results = modules.map((module, at) => {
    const imported = modules.filter(({ name }) => plans[at].imports.includes(name));
    return thinCompile(module, plans[at], imported, { verify: true, ...compileOptions });
  });
  return { ...buildOf(results), plans: plans.map(({ text, name }) => planFormat.read(text, name)) };
}

export function fileByFile(modules: readonly Input[], options = {}) {
  return buildOf(modules.map((module) => compile([module], options)));
}

/** A loop of some thirty bytes, in C. */
export function summingLoop(name: string, specifiers = "", factor = 3): string {
  return `${specifiers} __attribute__((noinline)) int ${name}(const int *values, int count) {
    int total = 0;
    for (int at = 0; at < count; at++) total = (total ^ total >> 5) * ${factor} + values[at];
    return total;
  }\n`;
}
