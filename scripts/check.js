/** `npm run check`: installs what the tests need, lints, type-checks, and runs every test under c8. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";

/** Shows a command's output as it comes. The commands are fixed text, and a shell finds them on every system. */
async function run(command) {
  const child = spawn(command, { shell: true, stdio: ["ignore", "pipe", "inherit"] });
  let output = "";
  child.stdout.on("data", (chunk) => {
    process.stdout.write(chunk);
    output += chunk;
  });
  const [status] = await once(child, "close");
  return { isFine: status === 0, output: stripVTControlCharacters(output) };
}

function finish(passed, failed) {
  console.log(`${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
}

// What an earlier build left of deleted files would still be run.
rmSync("dist", { recursive: true, force: true });
const isBuilt = (await run("npm run build && npm run build:tests")).isFine;
if (isBuilt && (await import("./install-tools.js")).installTools()) {
  const lint = await run("biome check");
  process.env.COVER_TEST_PROCESSES_ONLY = "1";
  const { isFine, output } = await run("c8 --reporter text-summary ava");
  const count = (pattern) => [...output.matchAll(pattern)].reduce((sum, [, number]) => sum + Number(number), 0);
  const failed = count(
    /^ {2}(\d+) (?:tests? (?:failed|skipped|remained pending)|uncaught exception|unhandled rejection)/gm,
  );
  // A test file that does not load, or too little coverage, counts as one failure.
  finish(output.match(/^ {2}[✔√] /gm)?.length ?? 0, Math.max(failed, isFine ? 0 : 1) + (lint.isFine ? 0 : 1));
} else {
  finish(0, 1);
}
