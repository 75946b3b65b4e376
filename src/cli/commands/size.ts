import { type Command, InvalidArgumentError, Option } from "commander";
import type { Amount } from "../../report/size/check.js";
import { UsageError } from "../../support/errors.js";
import { quantity } from "../../support/quantity.js";
import { addCompileOptions, type Operands, splitOperands } from "../compile-options.js";
import { collectNames, countFrom } from "../options.js";
import type { SizeFlags } from "../size-commands.js";

type Work = "showSizes" | "showDiff" | "updateGolden" | "checkGolden";

const INPUTS = "ELF objects, archives or executables; or IR, C or assembly to compile first";

function parseBytes(text: string): number {
  if (!Number.isSafeInteger(quantity(text))) throw new InvalidArgumentError("It must be bytes, such as 512 or 64K.");
  return quantity(text);
}

function parseAmount(text: string): Amount {
  if (/^\d+(\.\d+)?%$/.test(text)) return { percent: Number.parseFloat(text) };
  if (Number.isSafeInteger(quantity(text))) return quantity(text);
  throw new InvalidArgumentError("It must be bytes or per cent, such as 512, 64K or 1.5%.");
}

function addReportOptions(command: Command): Command {
  return command
    .option("-n, --top <count>", "list this many rows and add up the rest, or 0 for all", countFrom(0), 30)
    .option("--json", "print JSON, with every row")
    .addOption(new Option("--markdown", "print Markdown, for a comment on a pull request").conflicts("json"));
}

function addCapacityOptions(command: Command): Command {
  return command
    .option("--flash <bytes>", "the capacity of flash, such as 64K (default: the board's)", parseBytes)
    .option("--ram <bytes>", "the capacity of RAM", parseBytes);
}

function addBrowsingOptions(command: Command): Command {
  const groupings = ["symbol", "section", "file", "kind"];
  return addCapacityOptions(addReportOptions(command))
    .addOption(new Option("--by <grouping>", "what each row is").choices(groupings).default("symbol"))
    .option("--html <file>", "also write a page to browse, which needs no network")
    .option("--no-savings", "leave out of the page what each pass saved, which takes a compile for each");
}

export function addSizeCommands(program: Command, words: readonly string[]): void {
  const finish = (command: Command, work: Work): void => {
    command.option("--board <board>", "a built-in board or a .json memory map: gives capacities, and links sources");
    addCompileOptions(command.option("--function-sections", "compile as with this option of compile"));
    command.action(async (operandWords: string[], flags: SizeFlags) => {
      const operands: Operands = splitOperands(operandWords, words);
      if (operands.paths.length === 0) throw new UsageError("no input files before '--'");
      await (await import("../size-commands.js"))[work](operands, flags);
    });
  };
  const size = program
    .command("size")
    .description("show where flash, RAM and stack go, compare builds, and fail one that has grown")
    .argument("<inputs...>", INPUTS)
    .option("--stack", "add the worst-case stack depth of each entry point")
    .option("--entry <names>", "add the stack depth of these functions", collectNames)
    .hook("preSubcommand", (_, chosen) => {
      if (words[1] !== chosen.name()) throw new UsageError("put the options after the subcommand");
    });
  const subcommand = (name: string, description: string): Command =>
    size.command(name).description(description).argument("<inputs...>", INPUTS);
  const withGolden = (command: Command): Command => command.requiredOption("--golden <file>", "the golden file");

  const diff = addBrowsingOptions(subcommand("diff", "show what changed from one build to another"))
    .usage("[options] <before> <after>")
    .option("--function <name>", "show how this function's listing changed");
  const check = withGolden(subcommand("check", "exit with 1 if flash or RAM grew since the golden file was written"))
    .option("--tolerance <amount>", "allow this much growth, in bytes or per cent", parseAmount)
    .option("--flash-budget <amount>", "the most flash, in bytes or per cent of the capacity", parseAmount)
    .option("--ram-budget <amount>", "the most RAM", parseAmount)
    .addOption(new Option("--exact", "fail on any change, even one that keeps the size").conflicts("tolerance"));

  finish(addBrowsingOptions(size), "showSizes");
  finish(diff, "showDiff");
  finish(withGolden(subcommand("update", "record sizes in a golden file")), "updateGolden");
  finish(addCapacityOptions(addReportOptions(check)), "checkGolden");
}
