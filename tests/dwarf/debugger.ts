/** Runs gdb on a program under QEMU, which it starts itself and talks to through a pipe. */
import { basename, dirname } from "node:path";
import { qemuWords } from "../../src/image/qemu.js";
import { emulatorWords, type Machine } from "../support/machines.js";
import { attemptTool, scratchFile, tool, toolPath } from "../support/tools.js";

const TIMEOUT_MILLISECONDS = 25_000;

/** What gdb prints, errors included. The program is stopped at reset when `commands` begin. */
export function debug(executable: string, machine: Machine, commands: readonly string[], roomy = true): string {
  const name = basename(executable);
  const words = (roomy ? emulatorWords(name, machine) : qemuWords(machine.board, name)).map((word) =>
    word.replace(/^stdio,/, "null,"),
  );
  const script = [
    "set confirm off",
    "set width 0",
    "set print frame-info location",
    "set filename-display basename",
    `target remote | exec ${toolPath("qemu-system-arm")} ${words.join(" ")} -S -gdb stdio`,
    ...commands,
  ];
  const path = scratchFile("script.gdb", `${script.join("\n")}\n`);
  const flags = ["-batch", "-nx", "-iex", "set debuginfod enabled off", name, "-x", path, "-ex", "kill"];
  const { stdout, stderr } = attemptTool("gdb-multiarch", flags, { cwd: dirname(executable), timeout: TIMEOUT_MILLISECONDS });
  return stdout + stderr;
}

/** Each frame of the backtraces in gdb's output, as "function:line", or the name alone if it has no line. */
export function framesIn(output: string): string[] {
  return Array.from(
    output.matchAll(/^#\d+ +(?:0x\w+ in )?([^ (]+).*?(:\d+)?$/gm),
    ([, name, line]) => name + (line ?? ""),
  );
}

/** The results of `print`. */
export function valuesIn(output: string): string[] {
  return output.match(/(?<=^\$\d+ = ).*/gm) ?? [];
}

/** The number of the line that has this text. */
export function lineOf(source: string, text: string): number {
  return source.slice(0, source.indexOf(text)).split("\n").length;
}

/** What `llvm-dwarfdump --verify` has to say beyond its progress. It takes minutes over parts of newlib. */
export function complaintsAbout(path: string): string[] {
  return tool("llvm-dwarfdump", ["--verify", path], { timeout: TIMEOUT_MILLISECONDS }).match(/^(warning|error).*/gm) ?? [];
}
