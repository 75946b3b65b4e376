import test from "ava";
import { compile } from "../../src/index.js";
import { scratchFile, thimble, tool } from "../support/tools.js";

/** Its slot is the work of one pass to remove. */
const slot = `define i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %z = add i32 %y, %y
  ret i32 %z
}
define i32 @thrice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %z = mul i32 %y, 3
  ret i32 %z
}`;
const PASS = "promote-allocas";
const run = (...words: string[]) =>
  thimble(["compile", "-", "--cpu", "cortex-m0", "-S", "-o", "-", ...words], { input: slot });

test("--stats gives each pass's count, and the growth when it is left out", (t) => {
  const { flashBytes, passes } = JSON.parse(run("--stats", "--json").stderr);
  const without = compile(slot, { cpu: "cortex-m0", disable: [PASS] }).flashBytes;
  t.true(without > flashBytes);
  t.like(
    passes.find(({ name }) => name === PASS),
    { fired: 2, savedBytes: without - flashBytes },
  );
  t.regex(run("--time-passes").stderr, /^parse +- +- +[\d.]+$/m);
});

test("--bisect stops after so many transformations, and lists them", (t) => {
  const all = run("--bisect", "1000");
  t.is(all.stdout, run().stdout);
  t.is(run("--bisect", "1").stderr, `${all.stderr.split("\n")[0]}\n`);
  t.true(run("--bisect", "0").stdout.length > all.stdout.length);
});

test("--print-after shows a function after the pass", (t) => {
  const { stderr } = run("--print-after", `link,${PASS}`);
  t.regex(stderr, /after link \*\*\*.*alloca/s);
  t.regex(stderr, new RegExp(`after ${PASS} on twice \\*\\*\\*\\ndefine i32 @twice.*\\n.*\\n  %\\w+ = add `));
});

test("the documented pass names are accepted", (t) => {
  t.is(run("--disable", "merge-functions,fuse-branches,predicate", "--force", "extract,outline,conventions").status, 0);
});

test("opt runs only the named passes, and LLVM accepts its output", (t) => {
  const output = scratchFile("out.ll");
  const opt = (pass: string) =>
    thimble(["opt", "-", "--export", "twice", "--passes", pass, "--verify", "-o", output], { input: slot });
  t.is(opt("dead-globals").status, 0);
  t.notRegex(tool("opt", ["-S", output]), /@thrice/);
  t.is(opt("predicate").status, 0);
  t.regex(tool("opt", ["-S", output]), /@thrice/);
  t.regex(thimble(["opt", "-", "--passes", "outline"], { input: slot }).stderr, /--passes does not know/);
});
