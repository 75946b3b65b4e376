/** The three commands, by hand, under Ninja and under Make. */
import { cpSync, mkdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "ava";
import { linkAndRun, m4 } from "../support/machines.js";
import { clangIr } from "../support/peers.js";
import { attemptTool, scratchFolder, thimble, thimblePath, tool } from "../support/tools.js";
import { summingLoop } from "./support.js";

const NAMES = ["a b", "$HOME:#1", "-é`touch x`'|;"];
const sources = [
  `${summingLoop("first")} int a(void) { return 111; }`,
  `${summingLoop("second")} int b(void) { return 111; }`,
  "int first(int *, int), second(int *, int), a(void), b(void), v[] = {3, 1, 4}; int main(void) { return first(v, 3) + second(v, 2) + a() - b(); }",
].map((source) => clangIr(source, m4));

function step(cwd: string, ...words: string[]): void {
  tool(process.execPath, [thimblePath, "thin", ...words], { cwd });
}

const linked = scratchFolder();
for (const [at, name] of NAMES.entries()) {
  writeFileSync(join(linked, `${name}.ll`), sources[at]);
  step(linked, "summarize", `./${name}.ll`);
}
const summaries = NAMES.map((name) => `./${name}.summary`);
step(linked, "link", "--ninja", ...summaries, "-o", "out dir", "--export", "main", "--verify");
const host = NAMES.findIndex((name) => readFileSync(join(linked, `out dir/${name}.plan`), "utf8").includes('"path"'));
const [hostName, memberName] = [NAMES[host], NAMES[1 - host]];
const compileHost = ["compile", `${hostName}.ll`, "--plan", `out dir/${hostName}.plan`, "-o", "host.o"];

/** No file says where the tree lies. */
function movedCopy(): string {
  const folder = scratchFolder("a prøject ");
  cpSync(linked, folder, { recursive: true });
  return folder;
}

function edit(path: string, old: string | RegExp, replacement: string): void {
  writeFileSync(path, readFileSync(path, "utf8").replace(old, replacement));
}

test("Ninja builds the program, and after an edit only what the edit affects", (t) => {
  const folder = movedCopy();
  const cwd = join(folder, "out dir");
  const compiled = () =>
    [...tool("ninja", [], { cwd }).matchAll(/\] compile (.*)/g)].map(([, name]) => name.match(/a b|HOME|é/)[0]).sort();
  const marks = (...indices) => indices.map((at) => ["a b", "HOME", "é"][at]).sort();
  const status = () =>
    linkAndRun(
      NAMES.map((name) => join(cwd, `${name}.o`)),
      m4,
    ).status;
  t.deepEqual(compiled(), marks(0, 1, 2));
  t.is(status(), 44);
  t.regex(tool("ninja", [], { cwd }), /no work to do/);

  const member = join(folder, `${memberName}.ll`);
  edit(member, "111", "112");
  t.deepEqual(compiled(), marks(1 - host));
  t.is(status(), host === 0 ? 43 : 45);
  edit(member, /(ashr i32 %\w+), 5/, "$1, 6");
  t.deepEqual(compiled(), marks(0, 1));
  t.is(status(), host === 0 ? 43 : 45);
  t.regex(tool("ninja", [], { cwd }), /no work to do/);
});

test("the link reads only summaries, and leaves unchanged plans alone", (t) => {
  const cwd = movedCopy();
  const plan = join(cwd, `out dir/${hostName}.plan`);
  for (const name of NAMES) renameSync(join(cwd, `${name}.ll`), join(cwd, `${name}.away`));
  utimesSync(plan, 1, 1);
  step(cwd, "link", ...summaries.toReversed(), "-o", "out dir", "--export", "main");
  t.is(statSync(plan).mtimeMs, 1000);
  writeFileSync(join(cwd, "hot"), "# From a run\r\nfirst\r\n second # too\r\n");
  step(cwd, "link", ...summaries, "-o", "out dir", "--profile", "hot", "--depfile", "link.d");
  t.regex(readFileSync(plan, "utf8"), /"imports": \[\].*"hot": \["(first|second)"\]/s);
  t.regex(readFileSync(join(cwd, "link.d"), "utf8"), /\.plan: .*a\\ b\.summary.* hot\n$/s);
});

test("a compile step needs only the files in its depfile, which Make and Ninja read", (t) => {
  const cwd = movedCopy();
  step(cwd, ...compileHost, "--depfile", "host.d");
  const inputs = [`${hostName}.ll`, `out dir/${hostName}.plan`, `${memberName}.ll`];
  const sandbox = scratchFolder();
  for (const path of inputs) {
    mkdirSync(dirname(join(sandbox, path)), { recursive: true });
    cpSync(join(cwd, path), join(sandbox, path));
  }
  step(sandbox, ...compileHost);
  t.deepEqual(readFileSync(join(sandbox, "host.o")), readFileSync(join(cwd, "host.o")));

  writeFileSync(
    join(cwd, "build.ninja"),
    "rule stamp\n  command = touch host.o\n  depfile = host.d\nbuild host.o: stamp\n",
  );
  writeFileSync(join(cwd, "Makefile"), "include host.d\nhost.o:\n\ttouch host.o\n");
  tool("ninja", [], { cwd });
  const isCurrent = () => [
    attemptTool("make", ["-q", "host.o"], { cwd }).status === 0,
    /no work/.test(tool("ninja", ["-n"], { cwd })),
  ];
  for (const path of inputs.map((each) => join(cwd, each))) {
    t.deepEqual(isCurrent(), [true, true]);
    utimesSync(path, new Date(), new Date(Date.now() + 60_000));
    t.deepEqual(isCurrent(), [false, false], path);
    utimesSync(path, 1, 1);
  }
});

test("bad input and bad usage get a message and their exit status", (t) => {
  const cwd = movedCopy();
  edit(join(cwd, `${memberName}.ll`), /(ashr i32 %\w+), 5/, "$1, 6");
  for (const [words, status, message] of [
    [compileHost, 1, /is stale: .* run 'thimble thin summarize'/],
    [["link", "a b.ll", "-o", "out"], 1, /^thimble: error: 'a b.ll' is not a summary/],
    [["link", ...summaries, "-o", "a b.ll"], 1, /cannot make the folder/],
    [["link", ...summaries, "-o", "out", "--max-dissimilarity", "2"], 2, /from 0 to 1/],
    [["summarize", "x.c"], 2, /works on files of IR/],
    [["summarize", "a b.ll", "-o", "a b.ll"], 2, /both an input and the output/],
  ]) {
    const outcome = thimble(["thin", ...words], { cwd });
    t.is(outcome.status, status, outcome.stderr);
    t.regex(outcome.stderr, message);
  }
});
