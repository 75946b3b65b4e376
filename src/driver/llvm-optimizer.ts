/** LLVM's link-time optimiser as part of the front end: lld joins the modules and simplifies them as one. */
import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { InputError } from "../support/errors.js";
import { readBytes } from "../support/files.js";
import { joinWords } from "../support/words.js";
import { assembleBitcode, disassembleBitcode } from "./clang.js";
import type { TextInput } from "./options.js";
import { sourceFilesOf } from "./source-files.js";
import { findTool, runTool, withScratchFolder } from "./tools.js";

/** Only the lld of clang's own release is sure to read its bitcode, and to write bitcode that it reads. */
export function matchingLld(): string | null {
  if (process.env.THIMBLE_LLD) return process.env.THIMBLE_LLD;
  const clang = findTool("clang");
  const beside = clang && existsSync(clang) ? join(dirname(realpathSync(clang)), "ld.lld") : null;
  return beside && existsSync(beside) ? beside : null;
}

/** One module, in which only `exports` are sure to keep their names. */
export function optimizeWithLlvm(
  lld: string,
  inputs: readonly TextInput[],
  exports: Iterable<string>,
  llvmFlags: readonly string[],
  jobs: number,
): Promise<TextInput> {
  return withScratchFolder(async (folder) => {
    const paths = await pLimit(jobs).map(inputs, async ({ name, text }, at) => {
      const path = join(folder, `${at}.bc`);
      writeFileSync(path, await assembleBitcode(name, text));
      return path;
    });
    const responseFile = join(folder, "words");
    const roots = [...exports].map((name) => `--undefined=${name}`);
    writeFileSync(responseFile, joinWords([...paths, ...roots, "--entry=0", "--unresolved-symbols=ignore-all"]));
    const path = join(folder, "whole.bc");
    const words = ["--rsp-quoting=posix", `@${responseFile}`, ...llvmFlags, "--plugin-opt=emit-llvm", "-o", path];
    const { status, errors } = await runTool(lld, words);
    if (status !== 0) throw new InputError(`lld could not join the program:\n${errors.trimEnd()}`);
    const name = "the whole program (as IR)";
    return { name, text: await disassembleBitcode(name, readBytes(path)), sourceFiles: sourceFilesOf(inputs) };
  });
}
