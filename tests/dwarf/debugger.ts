/** Runs gdb on a program under QEMU, which it starts itself and talks to through a pipe. */
import { basename, dirname } from "node:path";
import { writeElf } from "../../src/elf/write.js";
import { builtInBoard } from "../../src/image/board.js";
import { linkImage } from "../../src/image/link.js";
import { qemuWords } from "../../src/image/qemu.js";
import type { Machine } from "../support/machines.js";
import { compileText, type ProgramOptions } from "../support/programs.js";
import { attemptTool, scratchFile, tool, toolPath } from "../support/tools.js";

const TIMEOUT_MILLISECONDS = 120_000;

/** The path of an image, compiled with `-g`. It has no newlib, whose discarded functions all claim address 0. */
export function debuggable(text: string, machine: Machine, options: ProgramOptions = {}): string {
  const { object, target } = compileText(text, machine, {
    ...options,
    clangFlags: ["-g", ...(options.clangFlags ?? [])],
  });
  const image = linkImage([{ name: "test", object }], builtInBoard(machine.board), target);
  return scratchFile("test.elf", writeElf(image.object, image));
}

/** What gdb prints, errors included. The program is stopped at reset when `commands` begin. */
export function debug(executable: string, machine: Machine, commands: readonly string[]): string {
  const name = basename(executable);
  const words = qemuWords(machine.board, name).map((word) => word.replace(/^stdio,/, "null,"));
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
  const { stdout, stderr } = attemptTool("gdb-multiarch", flags, {
    cwd: dirname(executable),
    timeout: TIMEOUT_MILLISECONDS,
  });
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
  return (
    tool("llvm-dwarfdump", ["--verify", path], { timeout: TIMEOUT_MILLISECONDS }).match(/^(warning|error).*/gm) ?? []
  );
}
