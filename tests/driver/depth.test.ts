/** Nothing recurses on the depth of its input. The stack is made small, so that short chains are enough to show it. */
import test from "ava";
import { deepShapes } from "../bench/shapes.js";
import { m0 } from "../support/machines.js";
import { compileText } from "../support/programs.js";
import { attemptTool, scratchFile } from "../support/tools.js";

const LINKS = 2000;
const STACK_KILOBYTES = 100;

test("long chains of every kind compile in a small stack", (t) => {
  const files = Object.entries(deepShapes).map(([name, shape]) => scratchFile(`${name}.ll`, shape(LINKS)));
  const script = `
    import { readFileSync } from "node:fs";
    import { compile } from ${JSON.stringify(new URL("../../src/index.js", import.meta.url))};
    for (const [at, file] of process.argv.slice(1).entries())
      console.log(compile(readFileSync(file, "utf8"), { cpu: at % 2 ? "cortex-m0" : "cortex-m4" }).flashBytes > 0);`;
  const words = [`--stack-size=${STACK_KILOBYTES}`, "--input-type=module", "--eval", script, ...files];
  t.deepEqual(attemptTool(process.execPath, words), { status: 0, stdout: "true\n".repeat(files.length), stderr: "" });
});

test("what is nested in the text itself is refused past a limit", (t) => {
  const nest = (open, core, close) => open.repeat(100_000) + core + close.repeat(100_000);
  const texts = [
    `@g = global ptr ${nest("getelementptr (i8, ptr ", "@g", ", i32 1)")}`,
    `@g = global ${nest("[1 x ", "i8", "]")} zeroinitializer`,
    `!named = !{!0}\n!0 = ${nest("!{", "", "}")}`,
    Array.from({ length: 20_000 }, (_, at) => `%t${at} = type { %t${at + 1} }\n`).join("") +
      "%t20000 = type { i8 }\n@g = global %t0 zeroinitializer",
  ];
  for (const text of texts)
    t.throws(() => compileText(`${text}\ndefine void @f() { ret void }`, m0), { message: /nest|deep/ });
});
