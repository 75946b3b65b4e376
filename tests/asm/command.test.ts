import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { scratchFolder, thimble, tool } from "../support/tools.js";

/** Runs `thimble as` in a new folder with these files. */
function run(words, files = {}, input = "") {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "include"));
  for (const [name, content] of Object.entries<string>(files)) writeFileSync(join(cwd, name), content);
  const outcome = thimble(["as", ...words.split(" "), "-o", "out.o"], { cwd, input });
  const path = join(cwd, "out.o");
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  return { ...outcome, path, read, listing: () => tool("arm-none-eabi-objdump", ["-d", path]) };
}

test("the options that gcc passes", (t) => {
  const gcc =
    "--gdwarf-5 -W -I include -march=armv8-m.main+dsp+fp -mfloat-abi=hard -meabi=5 -mthumb -mimplicit-it=always";
  const { status, path, read, listing } = run(`${gcc} --defsym COUNT=0x10 -a -alms=out.lst --MD out.d in.s`, {
    "in.s": '\ufeff.syntax unified\r\n.include "more.s"\r\n.incbin "data.bin", 1, 2\r\n.byte 256, 0',
    "include/more.s": "moveq r0, #COUNT; vmaxnm.f32 s0, s1, s2; qadd r0, r1, r2",
    "include/data.bin": "abcd",
  });
  t.is(status, 0);
  t.regex(listing(), /it\teq\n.*moveq\tr0, #16\n.*vmaxnm.*\n.*qadd.*\n.*0x00006362/);
  t.regex(tool("arm-none-eabi-readelf", ["-A", path]), /v8-M.mainline.*FPv5.*VFP registers/s);
  t.regex(read("out.lst"), /qadd/);
  t.is(read("out.d"), "out.o: in.s include/more.s include/data.bin\n");
});

test("a .S file is preprocessed for the target, and errors name its own lines", (t) => {
  const files = {
    "in.S": '#include "value.h"\n#if __ARM_ARCH == 6\nmov r0, #(VALUE + EXTRA)\n#endif\n',
    "include/value.h": "#define VALUE 5\n",
  };
  t.regex(run("--cpu cortex-m0 -Iinclude -DEXTRA=2 in.S", files).listing(), /movs\tr0, #7/);
  t.regex(run("--cpu cortex-m0 -Iinclude -DEXTRA=300 in.S", files).stderr, /^in.S:3:1: error: immediate 305/);
});

test("errors quote their lines, and leave no object", (t) => {
  const { status, stderr, path } = run("-mcpu=cortex-m0", {}, "frob\n\tsdiv r0, r1, r2\n");
  t.is(status, 1);
  t.regex(
    stderr,
    /^<stdin>:1:1: error: .*\nfrob\n\^\n<stdin>:2:2: error: `sdiv` needs Armv7-M.*\n\tsdiv r0, r1, r2\n\t\^\n$/,
  );
  t.false(existsSync(path));
});

test("warnings, a missing processor and bad usage", (t) => {
  const outcome = (words, input) => {
    const { status, stderr } = run(words, {}, input);
    return `${status} ${stderr}`;
  };
  t.regex(outcome("-", ".byte 256"), /^0 <stdin>:1:1: warning/);
  t.regex(outcome("--fatal-warnings", ".byte 256"), /^1 <stdin>:1:1: error/);
  t.regex(outcome("-", "nop"), /^1 .*no processor is chosen; give --cpu/);
  t.regex(outcome("-march=armv7-a", ""), /^2 .*not an M-profile architecture/);
  t.regex(outcome("--frob", ""), /^2 .*unknown option '--frob'/);
});
