/** `thimble cc`: a compiler driver that takes GCC's and clang's command lines. */
import { basename } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { checkPassOptions } from "../driver/pass-names.js";
import { showCommands } from "../driver/tools.js";
import { InputError, UsageError } from "../support/errors.js";
import { writeOutput } from "../support/files.js";
import { type Invocation, parseArguments } from "./arguments.js";
import { compileSource, replaceExtension } from "./compile-step.js";
import { answerQuery, clangPath, frontEndFlags, runOrFail, ToolFailure } from "./toolchain.js";

async function preprocess(invocation: Invocation): Promise<void> {
  const output = invocation.output ? ["-o", invocation.output] : [];
  const verbosity = invocation.isVerbose ? ["-v"] : [];
  const others = invocation.linkItems.filter(
    (item) => item === "-" || (typeof item === "string" && !item.startsWith("-")),
  );
  const inputs = [...invocation.sources, ...others.map((path) => ({ path: String(path), language: "c" }))];
  for (const { path, language } of inputs) {
    const words = [...(await frontEndFlags(invocation, language)), ...verbosity, "-x", language, path, ...output];
    await runOrFail(clangPath(), words, { stdio: "inherit" });
  }
}

async function compileEach(invocation: Invocation): Promise<void> {
  const { sources, mode } = invocation;
  if (sources.length === 0) throw new UsageError(`${mode} needs a source file`);
  if (sources.length > 1 && invocation.output)
    throw new UsageError(`with ${mode} and several files, -o cannot name them all`);
  for (const source of sources) {
    const output = invocation.output ?? replaceExtension(basename(source.path), mode === "-S" ? ".s" : ".o");
    writeOutput(output, await compileSource(source, output, invocation));
  }
}

async function dispatch(invocation: Invocation, isCxx: boolean): Promise<unknown> {
  const asksVersion = invocation.compileFlags.includes("--version");
  if (asksVersion || (invocation.isVerbose && !invocation.hasInputs)) {
    const { output } = await runOrFail(clangPath(), ["--version"]);
    return writeOutput("-", `thimble ${manifest.version}, with ${output.toString().split("\n")[0]}\n`);
  }
  if (invocation.mode === "query") return answerQuery(invocation);
  if (!invocation.hasInputs && invocation.linkItems.length === 0) throw new InputError("no input files");
  if (invocation.mode === "preprocess") return preprocess(invocation);
  if (invocation.mode !== "link") return compileEach(invocation);
  const { link } = await import("./link-step.js");
  return link(invocation, isCxx);
}

/** Returns the exit status. */
export async function runCompilerDriver(words: readonly string[], isCxx: boolean): Promise<number> {
  const invocation = parseArguments(words, isCxx);
  checkPassOptions(invocation.options);
  if (invocation.isVerbose) showCommands();
  try {
    await dispatch(invocation, isCxx);
    return 0;
  } catch (error) {
    if (error instanceof ToolFailure) return 1;
    throw error;
  }
}
