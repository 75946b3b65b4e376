import { type Command, InvalidArgumentError, Option } from "commander";
import { addCompileOptions, splitOperands } from "../compile-options.js";
import type { InspectFlags } from "../inspect-files.js";

function parseAddress(text: string): number {
  if (!/^(0x[\da-f]+|\d+)$/i.test(text) || Number(text) >= 2 ** 32 || Number(text) % 2 !== 0) {
    throw new InvalidArgumentError("It must be an even 32-bit number, such as 0x08000000.");
  }
  return Number(text);
}

export function addInspectCommand(program: Command, words: readonly string[]): void {
  const command = program
    .command("inspect")
    .description("list every instruction's bytes and encoding, and why each 32-bit one is not 16 bits")
    .argument("[inputs...]", "ELF objects, archives, executables or .bin images; or IR, C or assembly to compile first")
    .option("-e, --instruction <text>", "one instruction as text or hexadecimal, instead of a file")
    .option("--function <name>", "only this function")
    .option("--fields", "draw each instruction's bit fields")
    .option("--json", "print JSON")
    .addOption(
      new Option("--assembly", "print source that assembles to the same bytes").conflicts([
        "json",
        "fields",
        "function",
      ]),
    )
    .option("--function-sections", "compile as with this option of compile")
    .option("--address <address>", "where a .bin image is loaded (default: 0)", parseAddress);
  addCompileOptions(command).action(async (operandWords: string[], flags: InspectFlags) => {
    const { inspectFiles } = await import("../inspect-files.js");
    await inspectFiles(splitOperands(operandWords, words), flags);
  });
}
