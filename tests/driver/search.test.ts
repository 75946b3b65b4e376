import { readFileSync } from "node:fs";
import test from "ava";
import { flashBytes } from "../../src/driver/compile.js";
import { readInputs } from "../../src/driver/read-inputs.js";
import { smallestBuild } from "../../src/driver/search.js";
import { sourceVariants } from "../../src/driver/variants.js";
import { readElf } from "../../src/elf/read.js";
import { InputError } from "../../src/support/errors.js";
import { linkAndRun, m0 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { scratchFile, thimble } from "../support/tools.js";

const returning = (value) => [{ name: "test.ll", text: `define i32 @f() { ret i32 ${value} }` }];
const max = { cpu: "cortex-m0", effort: "max" } as const;

test("the first of the smallest variants wins, and a refused one is passed over", async (t) => {
  const variants = [returning("oops"), returning(0x12345678), returning(1), returning(2)];
  t.is((await smallestBuild(variants, max, 1)).inputs, variants[2]);
  await t.throwsAsync(smallestBuild([returning("oops")], max, 1), { instanceOf: InputError });
});

test("an object among the inputs crosses to the threads", async (t) => {
  const object = readElf(readFileSync(gccObject("int v; int g(void) { return v; }", m0)), "g.o");
  const variants = [0x12345678, 1].map((value) => [
    ...returning(value),
    { name: "g.o", language: "object" as const, object },
  ]);
  t.is((await smallestBuild(variants, max, 2)).inputs, variants[1]);
});

test("sources have more variants at more effort, and code that is meant to be fast keeps LLVM's loop passes", async (t) => {
  const count = async (source, options) => {
    const paths = [scratchFile("a.c", `${source} int f(int x) { return x + 1; }`)];
    const translate = (clangFlags) => readInputs(paths, { cpu: max.cpu, clangFlags });
    return (await sourceVariants(await translate([]), translate, { ...max, ...options }, 1)).length;
  };
  t.is(await count("", { exports: ["f"] }), 4);
  t.is(await count("", { exports: ["f"], effort: "normal" }), 1);
  t.is(await count("__attribute__((hot))", { exports: ["f"] }), 2);
  t.is(await count('__attribute__((section(".ramfunc")))', { exports: ["f"] }), 2);
});

test("--effort max from sources runs right, is no larger, and gives the same bytes for any --jobs", (t) => {
  const paths = [
    scratchFile(
      "main.c",
      '#include <stdio.h>\nint sum(int);\nint main(void) { for (int i = 3; i < 6; i++) printf("%d ", sum(i)); }',
    ),
    scratchFile(
      "sum.c",
      "int step = 3, calls;\nint sum(int n) { int s = 0; while (n--) s += (s ^ n) * step; calls++; return s; }",
    ),
  ];
  const compile = (...flags) => {
    const path = scratchFile("out.o");
    const { status, stderr } = thimble([
      "compile",
      ...paths,
      "--cpu",
      m0.cpu,
      "--export",
      "main",
      ...flags,
      "-o",
      path,
    ]);
    t.deepEqual([status, stderr], [0, ""]);
    return path;
  };
  const [normal, one, two] = [compile(), compile("--effort=max", "-j1"), compile("--effort=max", "-j2")];
  t.deepEqual(readFileSync(one), readFileSync(two));
  t.true(flashBytes(readElf(readFileSync(one), one)) <= flashBytes(readElf(readFileSync(normal), normal)));
  for (const path of [normal, one]) t.deepEqual(linkAndRun([path], m0), { output: "108 684 3756 ", status: 0 });
});
