/** The other programs of one `thimble cc` command, and their command lines. */
import { chooseTarget } from "../driver/choose-target.js";
import { CLANG_TARGET, libraryHeaderFlags } from "../driver/clang.js";
import { findTool, requireTool, runTool, type ToolOptions, type ToolResult } from "../driver/tools.js";
import { parseModule } from "../ir/parse/parse.js";
import { InputError } from "../support/errors.js";
import { expandResponseFiles, splitWords } from "../support/words.js";
import type { Target } from "../target/target.js";
import type { Invocation } from "./arguments.js";
import { gccDefaults, gccOverrides, translateFlags } from "./gcc-dialect.js";

/** Another program failed and has said why. */
export class ToolFailure extends Error {
  constructor(readonly status: number) {
    super(`exit status ${status}`);
  }
}

/** Runs a program whose messages are for the user. Its output is returned unless `options` sends it elsewhere. */
export async function runOrFail(
  path: string,
  words: readonly string[],
  options: ToolOptions = {},
): Promise<ToolResult> {
  const result = await runTool(path, words, { stdio: ["inherit", "pipe", "inherit"], ...options });
  process.stderr.write(result.errors);
  if (result.status !== 0) throw new ToolFailure(result.status);
  return result;
}

export const clangPath = (): string => requireTool("clang", "compile C and C++");

/** Null for a project that was written for clang: one that names its target, or is built where there is no GCC. */
export function gccPath({ toolchainFlags }: Invocation): string | null {
  if (toolchainFlags.some((flag) => /^--?specs=/.test(flag))) return requireTool("arm-none-eabi-gcc", "read --specs");
  return toolchainFlags.some((flag) => flag.startsWith("--target=")) ? null : findTool("arm-none-eabi-gcc");
}

function gccFlags({ toolchainFlags }: Invocation): string[] {
  return ["-mthumb", ...toolchainFlags.filter((flag) => !flag.startsWith("--target="))];
}

export function clangMachineFlags({ toolchainFlags }: Invocation): string[] {
  return [CLANG_TARGET, "-mthumb", ...translateFlags(toolchainFlags)];
}

/** -O2 and above ask for speed. -O0 keeps its meaning; every other level, and none, asks for size. */
export function wantsSpeed({ level }: Invocation): boolean {
  return level !== undefined && /^([2-9]|fast)$/.test(level);
}

export function clangLevel(invocation: Invocation): string {
  return wantsSpeed(invocation) || invocation.level === "0" ? `-O${invocation.level}` : "-Oz";
}

/** Everything for clang's front end but the mode, the input and the output. */
export async function frontEndFlags(invocation: Invocation, language: string): Promise<string[]> {
  const common = [...clangMachineFlags(invocation), clangLevel(invocation), "-Qunused-arguments"];
  const framePointer = invocation.level === "0" ? [] : ["-fomit-frame-pointer"];
  const own = [...framePointer, ...translateFlags(invocation.compileFlags)];
  if (!gccPath(invocation)) return [...common, ...own];
  const exclusions = own.filter((flag) => flag.startsWith("-nostdinc"));
  const headerLanguage = language.startsWith("c++") ? "c++" : "c";
  const headers = await libraryHeaderFlags(headerLanguage, [...gccFlags(invocation), ...exclusions]);
  return [...common, ...gccDefaults, ...own, ...headers, ...gccOverrides];
}

/** clang knows every spelling of the machine options, such as `-march=armv7e-m+fp`, so it is asked. */
export async function targetOf(invocation: Invocation): Promise<Target> {
  const words = [...clangMachineFlags(invocation), "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"];
  const { output } = await runOrFail(clangPath(), words, { input: "void probe(void) {}", stdio: "pipe" });
  return chooseTarget([parseModule(output.toString(), "")], {});
}

export function answerQuery(invocation: Invocation): Promise<ToolResult> {
  const gcc = gccPath(invocation);
  const questions = invocation.compileFlags.filter((flag) => /^(--?print-|-dump)/.test(flag));
  const machine = gcc ? gccFlags(invocation) : clangMachineFlags(invocation);
  return runOrFail(gcc ?? clangPath(), [...machine, ...questions], { stdio: "inherit" });
}

export interface LinkCommand {
  readonly linker: string;
  /** Without the output. */
  readonly words: readonly string[];
}

/** newlib's start-up code needs these, which GNU ld's built-in script defines and lld's layout does not. */
const lldDefaults = ["__bss_start__=__bss_start", "__bss_end__=_end", "__end__=_end"].map((text) => `--defsym=${text}`);

/** Asks the project's own compiler driver how it would call the linker: it knows the specs, libraries and start files. */
export async function linkCommand(
  invocation: Invocation,
  items: readonly string[],
  isCxx: boolean,
): Promise<LinkCommand> {
  const gcc = gccPath(invocation);
  const driver = gcc && isCxx ? gcc.replace(/gcc(?=[^\\/]*$)/, "g++") : (gcc ?? clangPath());
  const clangWords = [...(isCxx ? ["--driver-mode=g++"] : []), ...clangMachineFlags(invocation)];
  // picolibc's specs choose a printf by macros. A long option that nothing knows is for the driver to refuse.
  const linkFlags = invocation.compileFlags.filter((flag) =>
    /^(-DPICOLIBC_|--|-(shared|(static-)?pie|fprofile-arcs)$)/.test(flag),
  );
  const machine = [...(gcc ? [...gccFlags(invocation), "-fno-use-linker-plugin"] : clangWords), ...linkFlags];
  const { status, errors } = await runTool(driver, [...machine, ...items, "-o", "a.out", "-###"]);
  const line = errors.match(/^ .*/gm)?.at(-1);
  if (status !== 0 || !line) throw new InputError(errors.match(/error: (.*)/)?.[1] ?? `${driver} cannot link this`);
  const [, ...all] = splitWords(line);
  const words = expandResponseFiles(all.toSpliced(all.lastIndexOf("-o"), 2));
  if (gcc && !invocation.usesLld) {
    const { output } = await runOrFail(gcc, [...gccFlags(invocation), "-print-prog-name=ld"]);
    return { linker: output.toString().trim(), words };
  }
  const hasScript = words.some((word) => /^(-T|--script)/.test(word));
  return { linker: requireTool("ld.lld", "link"), words: hasScript || !gcc ? words : [...words, ...lldDefaults] };
}
