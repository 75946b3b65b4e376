import type { Command } from "commander";

const usage = `
Takes GCC's or clang's options. Compile steps write ordinary objects that also carry their IR, and the link step
compiles the whole program again as one. Its own options:

  --effort=quick|normal|max  how hard the link step searches
  --small-runtime            link small, slower division and memory helpers in place of the libraries'
  --sizes-by-file            write OUTPUT.sizes: flash and RAM by source file
  -flto=thin                 link by thin mode: a back end for each file, in parallel and cached
  --thin-cache=FOLDER, --thin-profile=FILE, -flto-jobs=N        its cache, hot functions and threads
  --verify, --disable=PASS,..., --force=PASS,..., --bisect=N    as for thimble compile
  -v                         show each command, and why a file stays out of the whole program`;

/** The options are GCC's, so they are read from `words`, the whole command line, and not by the option parser. */
export function addCcCommands(program: Command, words: readonly string[]): void {
  for (const [name, variable] of [
    ["cc", "CC"],
    ["c++", "CXX"],
  ]) {
    program
      .command(name)
      .description(`stand in for ${variable} in a Make or CMake build (also thimble-${name})`)
      .argument("[arguments...]")
      .helpOption("--help", "display help for command")
      .addHelpText("after", usage)
      .allowUnknownOption()
      .action(async () => {
        const { runCompilerDriver } = await import("../../cc/cc.js");
        process.exitCode = await runCompilerDriver(words.slice(1), name === "c++");
      });
  }
}
