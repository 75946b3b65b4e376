/** Tiny inputs that ask for a great deal. */
import { truncateSync } from "node:fs";
import test from "ava";
import { packagePath } from "../../src/support/package-files.js";
import { scratchFile, thimble, tool } from "../support/tools.js";

const MOST_MEMORY_KIB = 200 * 1024;
const zeros = (name: string, kind: string, length: number) => `@${name} = ${kind} [${length} x i8] zeroinitializer\n`;
const loading = (type: string) => `define void @f(ptr %p) { %v = load ${type}, ptr %p\n ret void }`;

const cases = [
  ["ir", zeros("a", "global", 4e9), /^\d{3} bytes/],
  [
    "ir",
    `@a = global [100000000 x { i32, [3 x ptr] }] zeroinitializer\ndeclare void @f([65536 x i8])`,
    /^\d{3,4} bytes/,
  ],
  ["ir", zeros("a", "global", 4e9) + zeros("b", "global", 4e9), /'.bss' has 8000000000 bytes; the limit/],
  ["ir", zeros("a", "constant", 1e9), /stores 1000000000 bytes; the limit/],
  ["ir", "@a = global { i8, [3000000000 x i8] } { i8 1, [3000000000 x i8] zeroinitializer }", /@a has .* the limit/],
  ["ir", "@a = global i8 1, align 536870912\n@b = global i8 1, align 536870912", /the limit/],
  ["ir", loading("[65537 x i8]"), /at most 65536 members/],
  ["ir", loading("[1 x [65536 x i8]]"), /at most 65536 members/],
  ["ir", loading("[4000000000 x {}]"), /at most 65536 members/],
  ["ir", loading("<4096 x i4096>"), /at most 65536 members/],
  ["ir", loading("i4097"), /1 to 4096 bits/],
  ["ir", loading(`${"[1 x ".repeat(201)}i8${"]".repeat(201)}`), /nest/],
  ["assembly", ".bss\n.space 4000000000", /^\d{3} bytes/],
  ["assembly", '.irp n, a, b, c\n.section .\\n, "a"\n.space 200000000\n.endr', /section '.b'.* the limit/],
  ["assembly", ".rept 4000000000\nnop\n.endr", /limit of 16 MiB/],
  ["assembly", ".rept 3\nnop\n.balign 1 << 28\n.endr", /the limit/],
];

test("each is compiled or refused in little memory", (t) => {
  const program = `const { compile } = await import(process.argv[1]);
    const outcomes = JSON.parse(process.argv[2]).map(([language, text]) => {
      try { return compile([{ name: "a", language, text }], { cpu: "cortex-m0" }).output.length + " bytes"; }
      catch (error) { return (error.errors?.[0] ?? error).message; }
    });
    console.log(JSON.stringify({ outcomes, memory: process.resourceUsage().maxRSS }));`;
  const words = ["--input-type=module", "-e", program, packagePath("dist/src/index.js"), JSON.stringify(cases)];
  const { outcomes, memory } = JSON.parse(tool(process.execPath, words));
  for (const [at, [, text, expected]] of cases.entries()) t.regex(outcomes[at], expected, text);
  t.true(memory < MOST_MEMORY_KIB, `${memory} KiB`);
});

test("a file past the limit is refused, and so is one with no end", (t) => {
  const path = scratchFile("large.ll", "");
  truncateSync(path, 2 ** 28 + 1);
  for (const input of [path, "/dev/zero"])
    t.regex(thimble(["compile", input, "-o", "-"]).stderr, /is larger than the limit of 256 MiB\n$/);
});
