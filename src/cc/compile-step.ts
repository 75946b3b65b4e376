/** One source file to one object: clang makes the IR, and thimble makes the code and keeps the IR for the link step. */
import { extname, join } from "node:path";
import { ownTarget, VERBATIM } from "../driver/clang.js";
import { type Compilation, compileInputs } from "../driver/compile.js";
import { withScratchFolder } from "../driver/tools.js";
import { writeElf } from "../elf/write.js";
import { printAssembly } from "../layout/print.js";
import { InputError } from "../support/errors.js";
import { decodeText, readBytes, readText } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import type { Invocation, Source } from "./arguments.js";
import { withCargo } from "./carrier.js";
import { translateFlags } from "./gcc-dialect.js";
import { stackUsage } from "./reports.js";
import { clangLevel, clangMachineFlags, clangPath, frontEndFlags, runOrFail, wantsSpeed } from "./toolchain.js";

export function replaceExtension(path: string, extension: string): string {
  return path.slice(0, path.length - extname(path).length) + extension;
}

/** clang writes to a pipe, so it cannot name the dependency file and its target after the output as it would. */
function dependencyFlags({ compileFlags }: Invocation, output: string): string[] {
  const has = (pattern: RegExp): boolean => compileFlags.some((flag) => pattern.test(flag));
  if (!has(/^-MM?D$|^-Wp,-MM?D,/)) return [];
  return [
    ...(has(/^-MF|^-Wp,-MM?D,/) ? [] : ["-MF", replaceExtension(output, ".d")]),
    ...(has(/^-M[TQ]/) ? [] : ["-MQ", output]),
  ];
}

async function runFrontEnd(
  invocation: Invocation,
  source: Source,
  output: string,
  mode: readonly string[],
): Promise<string> {
  const flags = [...(await frontEndFlags(invocation, source.language)), ...dependencyFlags(invocation, output)];
  return decodeText(
    (await runOrFail(clangPath(), [...flags, ...mode, "-x", source.language, source.path, "-o", "-"])).output,
  );
}

/** Adds a function attribute to one line of IR, if that line starts a definition. */
export function withAttribute(line: string, attribute: string): string {
  return line.replace(/^(define .*) (#\d+ )/, `$1 ${attribute} $2`);
}

/** What only shows in flags and attributes. Everything else that is unsupported, the compiler refuses itself. */
function refuseUnsupported(ir: string, { compileFlags }: Invocation): void {
  const flag = compileFlags.find((word) => /^-f(ropi|rwpi|emulated-tls|no-zero-initialized-in-bss)$/.test(word));
  if (flag) throw new InputError(`${flag} is not supported`);
  // An exception that passes through a function needs unwind tables for it.
  const groups = new Map([...ir.matchAll(/^attributes (#\d+) = (.*)/gm)].map(([, number, text]) => [number, text]));
  for (const [, number] of ir.matchAll(/^define .* (#\d+) /gm)) {
    const attributes = groups.get(number) ?? "";
    if (/ uwtable\b/.test(attributes) || !attributes.includes(" nounwind ")) {
      throw new InputError("C++ exceptions and unwind tables are not supported (-fno-exceptions turns them off)");
    }
  }
}

function wantsSections({ compileFlags }: Invocation): boolean {
  return compileFlags.some((flag) => /^-f(function|data)-sections$/.test(flag));
}

function compileAlone(ir: string, name: string, invocation: Invocation): Compilation {
  refuseUnsupported(ir, invocation);
  // The link step compiles it again, so this code serves trial links and other linkers.
  const isProvisional = invocation.joinsProgram && invocation.mode !== "-S";
  const effort = isProvisional ? "quick" : invocation.options.effort;
  const options = { ...invocation.options, effort, functionSections: wantsSections(invocation), bisect: undefined };
  return compileInputs([{ name: `${name} (as IR)`, text: ir }], options);
}

async function compileByClang(ir: string, invocation: Invocation): Promise<Uint8Array> {
  const target = [...clangMachineFlags(invocation), ...ownTarget(ir), "-Wno-override-module"];
  const codeFlags = translateFlags(invocation.compileFlags.filter((flag) => /^-(f|m(?!llvm))/.test(flag)));
  // GNU as's listing options have no equivalent.
  const assemblerFlags = invocation.assemblerFlags
    .filter((flag) => !flag.startsWith("-a"))
    .map((flag) => `-Wa,${flag}`);
  const words = [
    ...target,
    clangLevel(invocation),
    "-fno-addrsig",
    ...codeFlags,
    ...assemblerFlags,
    ...VERBATIM,
    "-w",
    "-Qunused-arguments",
  ];
  const mode = invocation.mode === "-S" ? "-S" : "-c";
  return (await runOrFail(clangPath(), [...words, mode, "-x", "ir", "-", "-o", "-"], { input: ir, stdio: "pipe" }))
    .output;
}

/** An object, or assembly under -S. */
export async function compileIr(ir: string, sourcePath: string, invocation: Invocation): Promise<Uint8Array> {
  let compilation: Compilation;
  try {
    compilation = compileAlone(ir, sourcePath, invocation);
  } catch (error) {
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    if (!(cause instanceof InputError)) throw error;
    process.stderr.write(`thimble: note: clang compiles '${sourcePath}' instead: ${cause.message.split("\n")[0]}\n`);
    return compileByClang(ir, invocation);
  }
  if (invocation.mode === "-S") return Buffer.from(printAssembly(compilation.object, compilation.target));
  const usage = invocation.reportsStack ? stackUsage(compilation, () => sourcePath) : null;
  return writeElf(
    withCargo(compilation.object, {
      sourcePath,
      functionSections: wantsSections(invocation),
      ir: invocation.joinsProgram ? ir : null,
      stackUsage: usage,
    }),
  );
}

/** Runs `thimble as` as GCC would run its assembler, so that `-Wa,` options mean the same. */
async function assembleSource(source: Source, output: string, invocation: Invocation): Promise<Uint8Array> {
  const { toolchainFlags, compileFlags, assemblerFlags } = invocation;
  const input = source.language === "assembler" ? undefined : await runFrontEnd(invocation, source, output, ["-E"]);
  if (invocation.mode === "-S") return Buffer.from(input ?? readText(source.path));
  const machine = toolchainFlags.filter((flag) => /^-m(cpu|arch|fpu|float-abi)=(?!auto)/.test(flag));
  const folders = compileFlags.filter((flag) => flag.startsWith("-I"));
  const debugLevel = compileFlags.findLast((flag) => /^-g(gdb|dwarf-)?\d?$/.test(flag)) ?? "-g0";
  const words = [...machine, ...folders, ...(debugLevel === "-g0" ? [] : ["-g"]), ...assemblerFlags];
  const command = [packagePath("dist/src/cli/thimble.cjs"), "as", ...words, input === undefined ? source.path : "-"];
  return withScratchFolder(async (folder) => {
    const path = join(folder, "assembled.o");
    await runOrFail(process.execPath, [...command, "-o", path], { input, stdio: [input ? "pipe" : "inherit", 1, 2] });
    return readBytes(path);
  });
}

export async function compileSource(source: Source, output: string, invocation: Invocation): Promise<Uint8Array> {
  if (source.language.startsWith("assembler")) return assembleSource(source, output, invocation);
  if (source.language === "ir") return compileIr(readText(source.path), source.path, invocation);
  const translate = (...flags: string[]): Promise<string> =>
    runFrontEnd(invocation, source, output, [...flags, "-S", "-emit-llvm"]);
  let ir = await translate();
  // Otherwise the loop in a program's own memset can become a call to memset.
  if (/^define [^@]*@(__aeabi_)?mem(cpy|move|set|clr)[48]?\(/m.test(ir)) ir = await translate("-fno-builtin", "-w");
  if (wantsSpeed(invocation)) ir = ir.replace(/^define .*/gm, (line) => withAttribute(line, "hot"));
  return compileIr(ir, source.path, invocation);
}
