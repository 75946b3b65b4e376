import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "ava";
import fc from "fast-check";
import { describeFailure } from "../../src/cli/diagnostics.js";
import { Ledger } from "../../src/driver/pass-runner.js";
import { readElf } from "../../src/elf/read.js";
import { IrFunction, plainPrototype } from "../../src/ir/module.js";
import { functionType, voidType } from "../../src/ir/types.js";
import { packagePath } from "../../src/support/package-files.js";
import { joinWords, splitWords } from "../../src/support/words.js";
import { attemptTool, scratchFile, scratchFolder, thimble, thimblePath, tool } from "../support/tools.js";

const add = "define i32 @add(i32 %a, i32 %b) {\n\t%sum = add i32 %a, %b\n\tret i32 %sum\n}\n";
const toAssembly = ["--cpu", "cortex-m0", "-S", "-o", "-"];
const withoutTools = { env: { ...process.env, PATH: "" } };

test("--version and --help succeed", (t) => {
  t.regex(thimble(["--version"]).stdout, /^thimble \d+\.\d+\.\d+\n$/);
  const { status, stdout } = thimble(["compile", "--help"]);
  t.is(status, 0);
  t.regex(stdout, /--effort/);
});

test("V8 accepts the code cache of every kind of job", (t) => {
  const check = `const { jobs, load } = require(process.argv[1]);
    console.log(jobs.map((job) => load(job).script.cachedDataRejected).join());`;
  t.regex(tool(process.execPath, ["-e", check, packagePath("dist/src/cli/launch.cjs")]).trim(), /^false(,false)+$/);
});

test("a reader that leaves early is no failure, but a full disk is", (t) => {
  const inspect = (redirection) => [
    "-c",
    `set -o pipefail; "$@" ${redirection}`,
    "bash",
    ...[process.execPath, thimblePath, "inspect", "--fields", "golden/encodings/gnu-as.o"],
  ];
  t.like(attemptTool("bash", inspect("| head -c 1")), { status: 0, stderr: "" });
  const { status, stderr } = attemptTool("bash", inspect("> /dev/full"));
  t.is(status, 1);
  t.regex(stderr, /^thimble: error: cannot write the output/);
});

test("bad usage exits with 2 and names the cause", (t) => {
  const input = scratchFile("add.ll", add);
  const cases: [string[], RegExp][] = [
    [["compil"], /unknown command 'compil'/],
    [["compile", input, "--bisect", "some"], /whole number/],
    [["compile", input, "-o", "-"], /give --cpu/],
    [["compile", input, "--cpu", "cortex-a9"], /unknown CPU 'cortex-a9'; choose from cortex-m0/],
    [["compile", input, ...toAssembly, "--disable", "outlines"], /does not know the pass 'outlines'.* outline/],
    [["compile", input, ...toAssembly, "--disable", "outline", "--force", "outline"], /both disabled and forced/],
    [["compile", input, ...toAssembly, "--export", "ad"], /--export names 'ad'/],
    [["compile", input, "--cpu", "cortex-m0", "-o", "add.hex"], /give --board/],
    [["compile", input, "--board", "uno"], /unknown board 'uno'; choose from microbit/],
    [["compile", input, "--cpu", "cortex-m0", "-o", input], /both an input and the output/],
    [["compile", input, input], /name it with -o/],
    [["compile", scratchFile("x.c", "int x;")], /give --cpu or --board/],
  ];
  for (const [words, message] of cases) {
    const { status, stderr } = thimble(words, { cwd: dirname(input) });
    t.is(status, 2, words.join(" "));
    t.regex(stderr, message);
  }
});

test("an error shows its place, its line and a caret, also from standard input", (t) => {
  const input = add.replace("%a, %b", "%a, %c");
  const { status, stderr } = thimble(["compile", "-", ...toAssembly], { input });
  const [message, ...excerpt] = stderr.split("\n");
  t.is(status, 1);
  t.regex(message, /^<stdin>:2:21: error: .*%c/);
  t.deepEqual(excerpt, ["\t%sum = add i32 %a, %c", `\t${" ".repeat(19)}^`, ""]);
});

test("bad input exits with 1 and a cause, never a stack trace", (t) => {
  const bitcode = scratchFile("add.bc");
  tool("opt", ["-mtriple=thumbv6m-none-eabi", scratchFile("add.ll", add), "-o", bitcode]);
  const longCalls = `define void @f() "target-features"="+long-calls" { ret void }`;
  const cases: [string, RegExp][] = [
    [join(scratchFolder(), "absent.ll"), /cannot read .*absent.ll': no such file/],
    [scratchFolder(), /cannot read/],
    [scratchFile("empty.ll", ""), /empty/],
    [scratchFile("noise.ll", Buffer.from([1, 0, 200, 255, 0, 7])), /binary/],
    [scratchFile("host.ll", `target triple = "x86_64-pc-linux-gnu"\n${add}`), /host.ll:1:.*x86_64/],
    [scratchFile("far.ll", longCalls), /far.ll:1:.*long calls/],
    [scratchFile("cut.bc", readFileSync(bitcode).subarray(0, 20)), /bitcode that is damaged/],
    [bitcode, /clang is needed to read .*add.bc.*install it/],
  ];
  for (const [path, message] of cases) {
    const { status, stderr } = thimble(["compile", path, ...toAssembly], withoutTools);
    t.is(status, 1, path);
    t.regex(stderr, message);
    t.notRegex(stderr, /\n\s+at /);
  }
});

test("a very long line is cut to the part round the caret", (t) => {
  const input = `@table = global [3 x i32] [i32 1,${" ".repeat(5000)}i32 2, i32 oops]\n`;
  const [, line, caret] = thimble(["compile", "-", ...toAssembly], { input }).stderr.split("\n");
  t.true(line.length < 200);
  t.is(line.slice(caret.length - 1), "oops]");
});

test("an internal error names the pass and function, and says how to report it", (t) => {
  const subject = new IrFunction("blink", plainPrototype(functionType(voidType, [])));
  const ledger = new Ledger();
  const error = t.throws(() => ledger.step("outer", null, () => ledger.step("inner", subject, () => JSON.parse("{"))));
  const { text, status } = describeFailure(error);
  t.is(status, 3);
  t.regex(text, /^thimble: internal error in pass 'inner' on function 'blink': SyntaxError.*\n.*report it/);
});

test("a failure leaves an existing output as it was, and nothing beside it", (t) => {
  const output = scratchFile("out.o", "before");
  t.is(thimble(["compile", "-", "--cpu", "cortex-m0", "-o", output], { input: "define oops" }).status, 1);
  t.is(readFileSync(output, "utf8"), "before");
  t.deepEqual(readdirSync(dirname(output)), ["out.o"]);
  const { stderr } = thimble(["compile", "-", "--cpu", "cortex-m0", "-o", join(output, "x.o")], { input: add });
  t.regex(stderr, /cannot write .*: not a directory/);
});

test("output goes through a symbolic link, and keeps the file's permissions", (t) => {
  const real = scratchFile("real.s", "");
  const link = join(dirname(real), "link.s");
  chmodSync(real, 0o600);
  symlinkSync(real, link);
  thimble(["compile", "-", "--cpu", "cortex-m0", "-o", link], { input: add });
  t.regex(readFileSync(real, "utf8"), /adds r0/);
  t.is(statSync(real).mode & 0o777, 0o600);
});

test("the default output is named after the input", (t) => {
  const cwd = scratchFolder();
  thimble(["compile", scratchFile("add.ll", add), "-mcpu=Cortex-M4", "-mfloat-abi=hard"], { cwd });
  t.true(existsSync(join(cwd, "add.o")));
});

test("CRLF, a byte order mark and a missing last newline change nothing", (t) => {
  const expected = thimble(["compile", scratchFile("a.ll", add), ...toAssembly]).stdout;
  const text = `\ufeff${add.trimEnd().replaceAll("\n", "\r\n")}`;
  t.regex(expected, /adds r0/);
  t.is(thimble(["compile", scratchFile("a.ll", text), ...toAssembly]).stdout, expected);
});

test("response files hold quoted words, and may nest but not for ever", (t) => {
  const input = scratchFile("two wörds.ll", add);
  const inner = scratchFile("inner", "-mcpu=cortex-m0\r\n-S -o '-'\r\n");
  t.regex(thimble(["compile", `@${scratchFile("outer", `"${input}" @${inner}`)}`]).stdout, /adds r0/);
  writeFileSync(inner, `@${inner}`);
  t.regex(thimble(["compile", `@${inner}`]).stderr, /response files nest/);
});

test("any words survive being joined and split", (t) => {
  const word = fc.string({ unit: fc.constantFrom(..."a \"'\\$\n\té-") });
  fc.assert(
    fc.property(fc.array(word), (words) => t.deepEqual(splitWords(joinWords(words)), words)),
    { seed: 1 },
  );
});

test("C, C++, bitcode, assembly and an object compile to one program, with flags for clang", (t) => {
  const bitcode = scratchFile("add.bc");
  tool("opt", ["-mtriple=thumbv6m-none-eabi", scratchFile("add.ll", add), "-o", bitcode]);
  const object = scratchFile("one.o");
  thimble(["compile", scratchFile("one.c", "int one = 1;"), "--cpu", "cortex-m0", "-o", object]);
  const inputs = [
    scratchFile(
      "main.c",
      "int add(int, int), twice(int), via(void); int main(void) { return add(twice(BASE), via()); }",
    ),
    scratchFile(
      "twice.cpp",
      'extern "C" { extern int one; int twice(int x) { return 2 * x; } int callback() { return one; } }',
    ),
    scratchFile("via.S", ".global via\n.thumb_func\nvia: push {r4, lr}\n bl callback\n add r0, #BASE\n pop {r4, pc}\n"),
  ];
  const { status, stderr } = thimble(["run", ...inputs, bitcode, object, "--board", "microbit", "--", "-DBASE=10"]);
  t.deepEqual([status, stderr], [31, ""]);
});

test("--export keeps only what the named symbols need, at every effort and with any --jobs", (t) => {
  const sources = [
    scratchFile("main.c", "int helper(int); int entry(int x) { return helper(x) + helper(x + 1); }"),
    scratchFile("helper.c", "int helper(int x) { return x * x; } int unused(int x) { return x - 9; }"),
  ];
  const build = (...more: string[]) => {
    const output = scratchFile("out.o");
    thimble(["compile", ...sources, "--cpu", "cortex-m3", "--export", "entry", "-o", output, ...more]);
    return readFileSync(output);
  };
  for (const effort of ["quick", "normal", "max"]) {
    const { symbols } = readElf(build("--effort", effort), "out.o");
    t.deepEqual(
      symbols.filter(({ binding }) => binding !== "local").map(({ name }) => name),
      ["entry"],
    );
    t.false(symbols.some(({ name }) => name === "unused"));
  }
  t.deepEqual(build("--jobs", "1"), build("--jobs", "4"));
});

test("clang's own errors come through", (t) => {
  const { status, stderr } = thimble(["compile", scratchFile("bad.c", "int f( {"), ...toAssembly]);
  t.is(status, 1);
  t.regex(stderr, /bad.c:1:\d+: error.*clang could not read/s);
});
