import type { Command } from "commander";
import { UsageError } from "../../support/errors.js";
import { readBytes } from "../../support/files.js";
import { addCompileOptions, type CompileFlags, splitOperands } from "../compile-options.js";
import { countFrom } from "../options.js";

interface Flags extends CompileFlags {
  readonly timeout?: number;
}

export function addRunCommand(program: Command, words: readonly string[]): void {
  const command = program
    .command("run")
    .description("build an image and run it under QEMU, passing on its output and exit status")
    .usage("[options] --board <board> <inputs...> [-- clang flags]")
    .argument("<inputs...>", "what compile takes, or one finished .elf or .bin image")
    .requiredOption("--board <board>", "a built-in board, or a .json file that names a QEMU machine")
    .option("--timeout <seconds>", "stop the program after this long, with exit status 124", countFrom(1));
  addCompileOptions(command).action(async (operandWords: string[], flags: Flags) => {
    const { boardOf } = await import("../board-option.js");
    const { buildFiles } = await import("../build-files.js");
    const { emulate } = await import("../../driver/emulate.js");
    const machine = boardOf(flags)?.qemu;
    if (!machine) throw new UsageError(`board '${flags.board}' has no 'qemu' machine to run on`);
    const operands = splitOperands(operandWords, words);
    const isImage = operands.paths.length === 1 && /\.(elf|bin)$/i.test(operands.paths[0]);
    const image = isImage ? readBytes(operands.paths[0]) : (await buildFiles(operands, flags, "elf")).output;
    process.exitCode = await emulate(image, machine, flags.timeout);
  });
}
