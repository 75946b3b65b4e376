import { type Command, Option } from "commander";
import type { AssembleFlags } from "../assemble-file.js";
import { addTargetOptions } from "../options.js";

const collect = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

const gnuOptionsHelp = `
Options of GNU as, which gcc passes on:
  -march=ARCH[+EXT]         instead of --cpu, such as armv7e-m+fp
  -mimplicit-it=always      add the IT instructions that conditional ones lack
  -g, --gdwarf-N            describe the assembly's own lines in DWARF
  -a[cdhlmns][=FILE]        write the listing that \`thimble inspect\` prints
  -mthumb, -meabi=5, -EL and the like are accepted, and change nothing`;

export function addAsCommand(program: Command, _words: readonly string[]): void {
  const command = program
    .command("as")
    .description("assemble Thumb code, in place of arm-none-eabi-as")
    .argument("[input...]", "a .s file, or a .S file to preprocess with clang first (default: standard input)")
    .option("-o, --output <file>", "the object to write", "a.out")
    .option("-I, --include <folder>", "where .include, .incbin and #include look", collect)
    .option("-D, --define <macro>", "NAME or NAME=VALUE, for the preprocessor", collect)
    .addOption(new Option("-U, --undefine <macro>").argParser(collect).hideHelp())
    .option("--defsym <symbol>", "NAME=NUMBER, defined before the first line", collect)
    .option("--MD <file>", "write the files that the object depends on, as a rule for make")
    .addOption(new Option("--debug-prefix-map <old=new>").argParser(collect).hideHelp())
    .option("--no-pad-sections", "do not pad code sections to a whole word")
    .option("-W, --no-warn", "print no warnings")
    .option("--fatal-warnings", "treat warnings as errors")
    .addHelpText("after", gnuOptionsHelp)
    // GNU's single-dash options with long names arrive among the inputs.
    .allowUnknownOption();
  addTargetOptions(command).action(async (words: string[], flags: AssembleFlags) => {
    const { assembleFile } = await import("../assemble-file.js");
    await assembleFile(words, flags);
  });
}
