import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { m0, runExecutable } from "../support/machines.js";
import { summingLoop } from "../thin/support.js";
import { Project } from "./project.js";

const files = (bonus: number) => ({
  "a.c": `${summingLoop("first")} int bonus(void) { return ${bonus}; } __attribute__((weak)) int hook(void) { return 1; }`,
  "lib/a.c": `${summingLoop("second")} int hook(void) { return 100; } int unused(void) { return 5; }`,
  "main.c": `int first(int *, int), second(int *, int), bonus(void), hook(void), v[] = {3, 1, 4};
    int main(void) { return first(v, 3) + second(v, 2) + bonus() + hook(); }`,
});

test("-flto=thin merges across files and archives, and compiles again only what has changed", (t) => {
  const project = new Project(files(1));
  project.cc("-flto=thin", "-c", "lib/a.c", "-o", "lib/a.o");
  project.tool("arm-none-eabi-ar", "rcs", "libparts.a", "lib/a.o");
  project.cc("-flto=thin", "-fstack-usage", "-c", "a.c", "main.c");
  const steps = (...flags) => {
    const notes = project.link("-flto=thin", "-v", "--sizes-by-file", "a.o", "main.o", "libparts.a", ...flags);
    return [...notes.matchAll(/note: thin (\w+) '(\S+)/g)].map(([, step, name]) => `${step} ${name}`);
  };
  const status = () => runExecutable(join(project.folder, "out.elf"), m0).status;
  const image = () => readFileSync(join(project.folder, "out.elf"));

  t.is(steps().length, 6);
  t.is(status(), 145);
  const addressOf = (name) => project.elf().symbols.find((symbol) => symbol.name === name)?.value;
  t.is(addressOf("first"), addressOf("second"));
  t.is(addressOf("unused"), undefined);
  t.regex(project.read("out.elf.su"), /^main\.c:\d+:0:main\t\d+/m);
  t.regex(project.read("out.elf.sizes"), /\d+ +main\.c$/m);

  project.write("a.c", files(2)["a.c"]);
  project.cc("-flto=thin", "-c", "a.c");
  t.deepEqual(steps(), ["summarize a.c", "compile a.c"]);
  t.is(status(), 146);
  const incremental = image();
  t.deepEqual(steps(), []);

  const cache = join(project.folder, ".thimble-cache");
  for (const path of readdirSync(cache).map((name) => join(cache, name)))
    writeFileSync(path, readFileSync(path, "utf8").replace(/\n\{"/, '\n{"x'));
  t.is(steps().length, 6);
  t.deepEqual(image(), incremental);
});

test("threads give the same bytes as one, and a profile keeps functions apart", (t) => {
  // Enough text to be worth threads.
  const padding = `const char padding[] = "${"x".repeat(60_000)}";`;
  const project = new Project({ ...files(1), "padding.c": padding, hot: "first\n" });
  project.cc("-c", "lib/a.c", "-o", "lib.o");
  project.cc("-c", "a.c", "main.c", "padding.c");
  const image = (...flags) => {
    t.is(project.result("-flto=thin", "a.o", "lib.o", "main.o", "padding.o", "-fuse-ld=lld", ...flags), 145);
    return readFileSync(join(project.folder, "out.elf"));
  };
  const alone = image("-flto-jobs=1", "--thin-cache=one");
  t.deepEqual(image("-flto-jobs=2", "--thin-cache=two"), alone);
  t.notDeepEqual(image("--thin-profile=hot", "--thin-cache=one"), alone);
});
