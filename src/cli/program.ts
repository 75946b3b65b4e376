/**
 * The command line. Each file in commands/ declares one command's options, and imports the code that does the work
 * inside its action, so that start-up costs little.
 */
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { writeOutput } from "../support/files.js";
import { expandResponseFiles } from "../support/words.js";
import { addAsCommand } from "./commands/as.js";
import { addCcCommands } from "./commands/cc.js";
import { addCompileCommand } from "./commands/compile.js";
import { addInspectCommand } from "./commands/inspect.js";
import { addOptCommand } from "./commands/opt.js";
import { addRunCommand } from "./commands/run.js";
import { addSizeCommands } from "./commands/size.js";
import { addThinCommands } from "./commands/thin.js";
import { describeFailure, ExitStatus } from "./diagnostics.js";
import { respellMachineOptions } from "./options.js";

/** By name, in the order of the help text. `words` is the whole command line. */
const commands = new Map<string, (program: Command, words: readonly string[]) => void>([
  ["compile", addCompileCommand],
  ["run", addRunCommand],
  ["cc", addCcCommands],
  ["thin", addThinCommands],
  ["opt", addOptCommand],
  ["as", addAsCommand],
  ["inspect", addInspectCommand],
  ["size", addSizeCommands],
]);

async function dispatch(words: readonly string[]): Promise<void> {
  const program = new Command("thimble")
    .description(manifest.description)
    .version(`thimble ${manifest.version}`)
    .enablePositionalOptions()
    .configureOutput({
      writeOut: (text) => writeOutput("-", text),
      outputError: (text, write) => write(`thimble: ${text}`),
    })
    .exitOverride();
  const named = commands.get(words[0]);
  for (const addCommand of named ? [named] : commands.values()) addCommand(program, words);
  await program.parseAsync(respellMachineOptions(words), { from: "user" });
}

/** Sets `process.exitCode` on failure. A command whose check fails sets it itself. */
export async function main(words: readonly string[]): Promise<void> {
  try {
    await dispatch(expandResponseFiles(words));
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? ExitStatus.success : ExitStatus.badUsage;
      return;
    }
    const { text, status } = describeFailure(error);
    process.stderr.write(text);
    process.exitCode = status;
  }
}
