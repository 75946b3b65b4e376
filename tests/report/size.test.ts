import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { compile, size, sizeCheck, sizeDiff, sizeUpdate } from "../../src/index.js";
import { packagePath } from "../../src/support/package-files.js";
import { link, m0 } from "../support/machines.js";
import { clangObject, gccObject } from "../support/peers.js";
import { scratchFile, scratchFolder, thimble, tool } from "../support/tools.js";
import { objectOf } from "./size-programs.js";

const read = (name: string) => ({ name, bytes: readFileSync(name) });
const small = objectOf({ f: "movs r0, #1\nbx lr", g: "b.n f" });
const large = objectOf({ f: "movs r0, #1\nnop\nnop\nbx lr", g: "b.n f" });

test("totals equal arm-none-eabi-size, stripped or not", (t) => {
  const source = "int seed = 5, room[9]; int main(void) { return room[seed] / seed; }";
  const objects = [gccObject(source, m0, ["-g"]), clangObject(source, m0, ["-g"])];
  const [linked, stripped] = [link([objects[1]], m0), scratchFile("stripped.elf")];
  tool("arm-none-eabi-strip", [linked, "-o", stripped]);
  for (const path of [...objects, linked, stripped]) {
    const [text, data, bss] = tool("arm-none-eabi-size", [path]).match(/\d+/g).map(Number);
    t.like(size(read(path)), {
      textBytes: text,
      dataBytes: data,
      bssBytes: bss,
      flashBytes: text + data,
      ramBytes: data + bss,
    });
  }
  t.regex(size(read(linked)).symbols.find(({ name }) => name === "main").file, /stdin/);
});

test("an image's flash is the length of its .bin", (t) => {
  const text = readFileSync(packagePath("docs/examples/hello.ll"), "utf8");
  const [bytes, bin] = (["elf", "bin"] as const).map((format) => compile(text, { board: "microbit", format }).output);
  t.is(size({ name: "a.elf", bytes }).flashBytes, bin.length);
});

test("pools are told from code, aliases count once, and names are demangled", (t) => {
  const rest = ".weak twin\n.thumb_set twin, _Z3addii\n.ltorg";
  const { symbols } = size(objectOf({ _Z3addii: "ldr r0, =0x12345678\nbx lr" }, rest));
  t.like(symbols, [
    { name: "[pools]", flashBytes: 4 },
    { name: "add(int, int)", aliases: ["twin"], contents: { code: 4 } },
  ]);
  t.is(symbols.length, 2);
});

test("an alias does not hide a function's own name", (t) => {
  const sized = (name: string, end = ".") => `.size ${name}, ${end} - ${name}\n`;
  const entry = (name: string) => `.global ${name}\n.type ${name}, %function\n${name}:\n`;
  const rest = `.global Default_Handler\nDefault_Handler: b .\n${sized("Default_Handler")}
    .weak ADC\n.thumb_set ADC, Default_Handler\n
    ${entry("subtract")} negs r1, r1\n${entry("add")} adds r0, r1\n bx lr\n${sized("subtract")}${sized("add")}
    ${entry("fiprintf")}${entry("fprintf")} bx lr\n${sized("fiprintf")}${sized("fprintf")}`;
  const { bytes } = objectOf({}, rest);
  const { stdout } = thimble(["size", scratchFile("a.o", bytes)]);
  for (const row of [
    / 4 .* add$/m,
    / 2 .* subtract$/m,
    / Default_Handler \(also ADC\)$/m,
    / fprintf \(also fiprintf\)$/m,
  ])
    t.regex(stdout, row);
});

test("sources compiled as one keep their files", (t) => {
  const files = [
    scratchFile("a.c", "int b(int); volatile int in = 1; int main(void) { return b(in) + b(in); }"),
    scratchFile("b.c", "__attribute__((noinline)) int b(int x) { return 77 / x; }"),
  ];
  for (const options of [
    ["--board", "microbit"],
    ["--cpu", "cortex-m0", "--export", "main", "--effort", "quick"],
  ]) {
    const { stdout } = thimble(["size", ...files, ...options, "--by", "file"]);
    t.regex(stdout, / 4 {2}\S+a\.c$/m);
    t.regex(stdout, / 0 {2}\S+b\.c$/m);
    t.notRegex(stdout, /unknown/);
  }
});

test("generated names make no noise in a difference", (t) => {
  const before = objectOf({ "outlined.1": "bx lr", "f.12": "bx lr", gone: "bx lr" });
  const after = objectOf({ "outlined.7": "bx lr", "f.constprop.0": "bx lr", fresh: "nop\nbx lr" });
  const changes = sizeDiff(before, after).changes.map(({ name, status, flashBytes }) => [name, status, flashBytes]);
  t.deepEqual(changes, [
    ["fresh", "added", 4],
    ["gone", "removed", -2],
  ]);
});

test("tolerances, budgets and exactness", (t) => {
  const golden = sizeUpdate([small]);
  const passes = (input, limits = {}) => sizeCheck([input], golden, limits).passed;
  const rewritten = objectOf({ f: "movs r0, #2\nbx lr", g: "b.n f" });
  t.deepEqual(
    [0, 3, 4, { percent: 10 }, { percent: 70 }].map((tolerance) => passes(large, { tolerance })),
    [false, false, true, false, true],
  );
  t.deepEqual(
    [passes(small, { exact: true }), passes(rewritten), passes(rewritten, { exact: true })],
    [true, true, false],
  );
  t.false(passes(small, { flashBudget: { percent: 5 }, capacity: { flashBytes: 100 } }));
  t.false(passes({ ...small, name: "other.o" }));
  t.throws(() => sizeCheck([small], golden.replace('"version": 1', '"version": 2')), { message: /version 2/ });
  t.throws(() => sizeCheck([small], golden.replace('"flash": 4', '"flash": "4"')), { message: /corrupt/ });
  t.is(sizeUpdate([large]).match(/"g".*/)[0], golden.match(/"g".*/)[0], "moved code keeps its line");
});

test("the commands record, fail on growth, and name the cause of bad input", (t) => {
  const cwd = scratchFolder();
  const run = (words: string) => thimble(["size", ...words.split(" ")], { cwd });
  writeFileSync(join(cwd, "a.o"), small.bytes);
  writeFileSync(join(cwd, "old.o"), small.bytes);
  t.is(run("check a.o --golden g.json").status, 1);
  t.is(run("update a.o --golden g.json").status, 0);
  t.is(run("check a.o --golden g.json --exact").status, 0);
  writeFileSync(join(cwd, "a.o"), large.bytes);
  const { status, stdout } = run("check a.o --golden g.json --markdown");
  t.is(status, 1);
  t.regex(stdout, /flash grew by 4 bytes.*\| \+4 \| 0 \| 4 \| 8 \| changed \| `f` \|/s);
  t.regex(run("diff old.o a.o --function f").stdout, /^\+ +nop$/m);
  writeFileSync(join(cwd, "cut.o"), large.bytes.subarray(0, 80));
  t.regex(run("cut.o").stderr, /^thimble: error: 'cut.o' is truncated.*\n$/);
  t.is(run("g.json").stderr, "thimble: error: 'g.json' is not an ELF file\n");
  t.regex(
    thimble(["size", packagePath("docs/examples/hello.ll"), "--board", "microbit"]).stdout,
    /of 262144.* main$/ms,
  );
});
