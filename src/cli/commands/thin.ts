import { type Command, InvalidArgumentError } from "commander";
import { addExportOption, addPassOptions, addSectionsOption, addTracingOptions } from "../compile-options.js";
import { addTargetOptions, countFrom } from "../options.js";
import type { LinkFlags, StepFlags, ThinCompileFlags } from "../thin-commands.js";

const load = (): Promise<typeof import("../thin-commands.js")> => import("../thin-commands.js");

function fraction(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text) || Number(text) > 1) throw new InvalidArgumentError("It must be from 0 to 1.");
  return Number(text);
}

export function addThinCommands(program: Command): void {
  const thin = program.command("thin").description("merge across modules, with a separate back end for each");
  const step = (usage: string, description: string): Command =>
    thin.command(usage).description(description).option("--depfile <file>", "list the files that were read, for Make");

  const summarize = step("summarize <input>", "describe a module of IR for the thin link");
  addTargetOptions(summarize.option("-o, --output <file>", "the summary (default: NAME.summary)")).action(
    async (input: string, flags: StepFlags) => (await load()).summarizeFile(input, flags),
  );

  const link = addExportOption(step("link <summaries...>", "write a plan for each module, from the summaries alone"))
    .requiredOption("-o, --output <folder>", "where the plans go")
    .option("--min-size <bytes>", "merge no smaller function across modules (default: 8)", countFrom(0))
    .option("--max-dissimilarity <fraction>", "of two functions that are brought together (default: 0.5)", fraction)
    .option("--profile <file>", "the hot functions, one name to a line")
    .option("--ninja", "also write build.ninja there, which passes the options below to each compile step");
  addPassOptions(addSectionsOption(link)).action(async (paths: string[], flags: LinkFlags) =>
    (await load()).linkFiles(paths, flags),
  );

  const compile = step("compile <input>", "compile a module of IR as its plan says")
    .requiredOption("--plan <file>", "from thin link")
    .option("-o, --output <file>", "a .o or .s file (default: NAME.o)");
  addTracingOptions(addPassOptions(addTargetOptions(addSectionsOption(compile)))).action(
    async (input: string, flags: ThinCompileFlags) => (await load()).compileFile(input, flags),
  );
}
