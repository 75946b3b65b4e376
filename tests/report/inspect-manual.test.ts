import { cpSync, readFileSync } from "node:fs";
import test from "ava";
import { packagePath } from "../../src/support/package-files.js";
import { scratchFolder, thimble } from "../support/tools.js";

test("the manual's examples print what it shows", (t) => {
  const cwd = scratchFolder();
  cpSync(packagePath("docs/examples"), cwd, { recursive: true });
  const examples = [
    ...readFileSync(packagePath("docs/inspect.md"), "utf8").matchAll(/^\$ thimble (.*)\n((?:(?![$`]).*\n)*)/gm),
  ];
  t.true(examples.length >= 4);
  for (const [, command, output] of examples) {
    const words = command.match(/'.*?'|\S+/g).map((word) => word.replaceAll("'", ""));
    t.deepEqual(thimble(words, { cwd }), { status: 0, stdout: output, stderr: "" }, command);
  }
});
