/** Runs an image under QEMU. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { qemuWords } from "../image/qemu.js";
import { requireTool, runTool, withScratchFolder } from "./tools.js";

/** As timeout(1) has it. */
const TIMED_OUT = 124;

/** The program reads and writes our own standard streams. Returns its exit status. */
export function emulate(image: Uint8Array, machine: string, timeoutSeconds?: number): Promise<number> {
  const qemu = requireTool("qemu-system-arm", "run an image");
  return withScratchFolder(async (folder) => {
    const path = join(folder, "image");
    writeFileSync(path, image);
    const result = await runTool(qemu, qemuWords(machine, path), {
      stdio: ["inherit", "inherit", "pipe"],
      timeoutSeconds,
    });
    // QEMU warns that a board's network adapter is not connected, which is meant.
    process.stderr.write(result.errors.replace(/^.*(has no peer|terminating on signal).*\n/gm, ""));
    if (!result.timedOut) return result.status;
    process.stderr.write(`thimble: the program was still running after ${timeoutSeconds} s\n`);
    return TIMED_OUT;
  });
}
