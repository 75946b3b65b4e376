/** The example firmware, built as its documentation says. */
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { packagePath } from "../../src/support/package-files.js";
import { m0, m4, m33, runExecutable } from "../support/machines.js";
import { attemptTool, scratchFolder, tool } from "../support/tools.js";
import { examplePath, linkers } from "./project.js";

// These builds run the bundle, which coverage cannot see into.
process.env.NODE_V8_COVERAGE = "";

const expected = {
  output:
    "checksum 1930521270\nsquare 1, total 1\nsquare 4, total 5\nsquare 9, total 14\nsquare 16, total 30\nthe timer ticks\n",
  status: 0,
};
const flashBytes = (path) => Number(tool("arm-none-eabi-size", [path]).match(/\n\s*(\d+)/)[1]);

function copyOfExample(): string {
  const folder = scratchFolder("the ëxample ");
  cpSync(examplePath, folder, { recursive: true });
  return folder;
}

for (const machine of [m0, m4, m33]) {
  const { board } = machine;

  test(`Make builds it for ${machine.name}, smaller than GCC does`, (t) => {
    const [cwd, gccFolder] = [copyOfExample(), copyOfExample()];
    const image = `build/${board}/firmware.elf`;
    tool("make", [`BOARD=${board}`], { cwd: gccFolder });
    for (const [linker, flags] of Object.entries(linkers)) {
      const settings = [
        `CC='${packagePath("dist/src/cli/thimble-cc.cjs")}'`,
        `BOARD=${board}`,
        `LDFLAGS=${flags.join(" ")}`,
      ];
      t.like(attemptTool("make", ["-j4", ...settings], { cwd }), { status: 0, stderr: "" }, linker);
      t.deepEqual(runExecutable(join(cwd, image), machine), expected, linker);
      t.true(flashBytes(join(cwd, image)) < flashBytes(join(gccFolder, image)), linker);
      rmSync(join(cwd, image));
    }
  });

  test(`CMake builds it for ${machine.name}`, (t) => {
    const cwd = copyOfExample();
    for (const [linker, flags] of Object.entries(linkers)) {
      const settings = [`-DBOARD=${board}`, `-DCMAKE_EXE_LINKER_FLAGS=${flags.join(" ")}`];
      tool("cmake", ["-B", "build", "--toolchain", packagePath("targets/thimble.cmake"), ...settings], { cwd });
      t.like(attemptTool("cmake", ["--build", "build", "-j4"], { cwd }), { status: 0, stderr: "" }, linker);
      t.deepEqual(runExecutable(join(cwd, "build/firmware.elf"), machine), expected, linker);
    }
  });
}
