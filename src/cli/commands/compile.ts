import { basename, extname, resolve } from "node:path";
import type { Command } from "commander";
import { UsageError } from "../../support/errors.js";
import { writeOutput } from "../../support/files.js";
import { addCompileOptions, addSectionsOption, type CompileFlags, splitOperands } from "../compile-options.js";

interface Flags extends CompileFlags {
  readonly output?: string;
  readonly S?: boolean;
}

/** As with clang: the input's name with another extension, in the current folder. */
function defaultOutput(paths: readonly string[], flags: Flags): string {
  if (paths.length > 1) throw new UsageError("several inputs make one output; name it with -o");
  const [path = "-"] = paths;
  return path === "-" ? "-" : basename(path, extname(path)) + (flags.S ? ".s" : flags.board ? ".elf" : ".o");
}

export function addCompileCommand(program: Command, words: readonly string[]): void {
  const command = program
    .command("compile")
    .description("compile IR, C, C++ and assembly to an object, to assembly or to an image for a board")
    .usage("[options] <inputs...> [-- clang flags]")
    .argument("<inputs...>", ".ll, .bc, .c, .cpp, .s, .S or .o files, or - for standard input")
    .option("-o, --output <file>", "a .o, .s, .elf, .bin, .hex or .uf2 file, or - for standard output")
    .option("-S", "write assembly, whatever the output is called")
    .option("--board <board>", "link an image for a built-in board, or for a memory map in a .json file");
  addCompileOptions(addSectionsOption(command))
    .option("--stats", "print each pass's time, and the bytes that it saves (found by compiling without it)")
    .option("--time-passes", "print each pass's time only")
    .option("--json", "print those figures as JSON")
    .action(async (operandWords: string[], flags: Flags) => {
      const { formatOfPath } = await import("../../driver/build.js");
      const { buildFiles } = await import("../build-files.js");
      const operands = splitOperands(operandWords, words);
      const { output = defaultOutput(operands.paths, flags) } = flags;
      if (output !== "-" && operands.paths.some((path) => resolve(path) === resolve(output))) {
        throw new UsageError(`'${output}' is both an input and the output`);
      }
      const result = await buildFiles(operands, flags, flags.S ? "assembly" : formatOfPath(output));
      writeOutput(output, result.output);
    });
}
