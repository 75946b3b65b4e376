/** The options that `compile`, `run` and `opt` share. */
import { type Command, Option } from "commander";
import type { CompileOptions } from "../driver/options.js";
import { addTargetOptions, collectNames, countFrom } from "./options.js";

export interface CompileFlags extends Omit<CompileOptions, "exports" | "log" | "defaultTarget"> {
  readonly export?: readonly string[];
  readonly jobs?: number;
  readonly stats?: boolean;
  readonly timePasses?: boolean;
  readonly json?: boolean;
  readonly board?: string;
}

/** Input files, and the flags for clang that follow `--`. */
export interface Operands {
  readonly paths: readonly string[];
  readonly clangFlags: readonly string[];
}

/** The option parser joins what follows `--` to the operands; `words` is the whole command line. */
export function splitOperands(operands: readonly string[], words: readonly string[]): Operands {
  const clangFlags = words.includes("--") ? words.slice(words.indexOf("--") + 1) : [];
  return { paths: operands.slice(0, operands.length - clangFlags.length), clangFlags };
}

export function addExportOption(command: Command): Command {
  return command.option("--export <names>", "keep only these symbols visible, and what they use", collectNames);
}

export function addSectionsOption(command: Command): Command {
  return command.option("--function-sections", "give each function and variable its own section");
}

/** Which passes run, and how hard they try. */
export function addPassOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--effort <level>", "how hard to search").choices(["quick", "normal", "max"]).default("normal"),
    )
    .option("--disable <passes>", "leave these passes out", collectNames)
    .option("--force <passes>", "transform wherever it is legal, whatever it costs", collectNames)
    .option("--verify", "run every checker after every pass");
}

export function addTracingOptions(command: Command): Command {
  return command
    .option("--print-after <passes>", "print the code after these passes, or after all", collectNames)
    .option("--bisect <count>", "make only the first so many optional transformations, and list them", countFrom(0));
}

export function addCompileOptions(command: Command): Command {
  return addTracingOptions(addPassOptions(addExportOption(addTargetOptions(command)))).option(
    "-j, --jobs <count>",
    "how many processes or threads may run at once (default: one for each core)",
    countFrom(1),
  );
}

export function compileOptionsOf(flags: CompileFlags): CompileOptions {
  return { ...flags, exports: flags.export, log: (text) => process.stderr.write(text) };
}
