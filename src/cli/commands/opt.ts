import type { Command } from "commander";
import { UsageError } from "../../support/errors.js";
import { writeOutput } from "../../support/files.js";
import { addCompileOptions, type CompileFlags, compileOptionsOf, splitOperands } from "../compile-options.js";
import { collectNames } from "../options.js";

interface Flags extends CompileFlags {
  readonly output: string;
  readonly passes?: readonly string[];
}

export function addOptCommand(program: Command, words: readonly string[]): void {
  const command = program
    .command("opt")
    .description("run IR passes alone, and write LLVM IR")
    .argument("<inputs...>", ".ll, .bc, .c or .cpp files, or - for standard input")
    .option("-o, --output <file>", "where to write the IR", "-")
    .option("--passes <names>", "the passes to run, in order (default: those that compile runs)", collectNames);
  addCompileOptions(command).action(async (operandWords: string[], flags: Flags) => {
    const { loadInputs } = await import("../build-files.js");
    const { isIr } = await import("../../driver/compile.js");
    const { optimizeToText } = await import("../../driver/optimize.js");
    const inputs = await loadInputs(splitOperands(operandWords, words), flags);
    const native = inputs.find((input) => !isIr(input));
    if (native) throw new UsageError(`opt works on IR, which '${native.name}' is not`);
    writeOutput(flags.output, optimizeToText(inputs.filter(isIr), compileOptionsOf(flags), flags.passes));
  });
}
