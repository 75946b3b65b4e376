/** One source file to one object: clang makes the IR, and thimble makes the code and keeps the IR for the link step. */
import { extname, join } from "node:path";
import { ownTarget, VERBATIM } from "../driver/clang.js";
import { type Compilation, compileInputs } from "../driver/compile.js";
import { listingOf, listingPathOf } from "../driver/listing.js";
import { withScratchFolder } from "../driver/tools.js";
import { writeElf } from "../elf/write.js";
import { withPlainLines } from "../ir/parse/parse.js";
import { printAssembly } from "../layout/print.js";
import { InputError } from "../support/errors.js";
import { decodeText, isFile, readBytes, readText, writeOutput } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import type { Invocation, Source } from "./arguments.js";
import { assemblerFolders, withAssemblerFlags } from "./assembler-flags.js";
import { withCargo } from "./carrier.js";
import { withLeanExclusives } from "./exclusives.js";
import { checkFrames, type Frame, frameLimits, framesOf, parseStackUsage, printStackUsage } from "./frames.js";
import { translateFlags } from "./gcc-dialect.js";
import { asksForNoOptimising, withDividedSyntax, withPlainSectionNames } from "./gcc-source.js";
import {
  clangLevel,
  clangMachineFlags,
  clangPath,
  frontEndFlags,
  gccPath,
  runOrFail,
  wantsSpeed,
} from "./toolchain.js";
import { noteIgnoredFlags, refuseUnsupported, reservedRegisters } from "./unsupported.js";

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

interface Compiled {
  /** An object, or assembly under -S. */
  readonly bytes: Uint8Array;
  /** Empty unless an option needs them. */
  readonly frames: readonly Frame[];
}

const needsFrames = ({ reportsStack, compileFlags }: Invocation): boolean =>
  reportsStack || frameLimits(compileFlags).length > 0;

async function compileByClang(ir: string, sourcePath: string, invocation: Invocation): Promise<Compiled> {
  const reserved = reservedRegisters(invocation).find((register) => register !== "r9");
  if (reserved) throw new InputError(`clang cannot keep -ffixed-${reserved} for '${sourcePath}'`);
  const words = [
    ...clangMachineFlags(invocation),
    ...ownTarget(ir),
    clangLevel(invocation),
    "-fno-addrsig",
    ...translateFlags(invocation.compileFlags.filter((flag) => /^-(f|m(?!llvm))/.test(flag))),
    "-mimplicit-it=always",
    ...assemblerFolders(invocation).flatMap((flag) => ["-Xclang", flag]),
    ...VERBATIM,
    ...["-w", "-Qunused-arguments", invocation.mode === "-S" ? "-S" : "-c", "-x", "ir", "-", "-o", "-"],
  ];
  const compiled = await withScratchFolder(async (folder) => {
    const path = join(folder, "frames.su");
    const report = needsFrames(invocation) ? ["-Xclang", "-stack-usage-file", "-Xclang", path] : [];
    const { output } = await runOrFail(clangPath(), [...words, ...report], { input: ir, stdio: "pipe" });
    return { bytes: output, frames: isFile(path) ? parseStackUsage(readText(path), sourcePath) : [] };
  });
  checkFrames(compiled.frames, () => frameLimits(invocation.compileFlags));
  return compiled;
}

/** The link step may run in another folder, or after the file has changed. */
const readsFiles = (ir: string): boolean => /^(module asm| {2}.* asm) .*\.(incbin|include)\b/im.test(ir);

/** `ownIr` is the same for thimble, whose assembler takes more than clang's. */
export async function compileIr(ir: string, sourcePath: string, given: Invocation, ownIr = ir): Promise<Compiled> {
  const invocation = readsFiles(ir) ? { ...given, joinsProgram: false } : given;
  const limits = frameLimits(invocation.compileFlags);
  let compilation: Compilation;
  try {
    compilation = compileAlone(ownIr, sourcePath, invocation);
  } catch (error) {
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    if (!(cause instanceof InputError)) throw error;
    process.stderr.write(`thimble: note: clang compiles '${sourcePath}' instead: ${cause.message.split("\n")[0]}\n`);
    return compileByClang(ir, sourcePath, invocation);
  }
  noteIgnoredFlags(invocation);
  const frames = needsFrames(invocation) ? framesOf(compilation, () => [sourcePath]) : [];
  const warnedNames = checkFrames(frames, () => limits);
  if (invocation.mode === "-S")
    return { bytes: Buffer.from(printAssembly(compilation.object, compilation.target)), frames };
  const cargo = {
    sourcePath,
    functionSections: wantsSections(invocation),
    ir: invocation.joinsProgram ? ownIr : null,
    stackUsage: invocation.reportsStack ? printStackUsage(frames) : null,
    frameLimits: limits,
    warnedNames,
  };
  return { bytes: writeElf(withCargo(compilation.object, cargo)), frames };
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

/** Makes clang note the line of each function, as remarks need it, without asking for debug information. */
const TRACK_LINES = "-Rpass=^$";

function withLevelOf({ path }: Source, invocation: Invocation): Invocation {
  if (invocation.level === "0" || !gccPath(invocation) || !asksForNoOptimising(path)) return invocation;
  process.stderr.write(`thimble: note: all of '${path}' gets -O0, since part of it asks for that\n`);
  return { ...invocation, level: "0" };
}

async function translate(source: Source, output: string, given: Invocation): Promise<string> {
  const invocation = withLevelOf(source, given);
  const features = reservedRegisters(invocation).map((register) => `+reserve-${register},`);
  const mode = [...(needsFrames(invocation) ? [TRACK_LINES] : []), "-S", "-emit-llvm"];
  let ir = await runFrontEnd(invocation, source, output, mode);
  // Otherwise the loop in a program's own memset can become a call to memset.
  if (/^define [^@]*@(__aeabi_)?mem(cpy|move|set|clr)[48]?\(/m.test(ir))
    ir = await runFrontEnd(invocation, source, output, ["-fno-builtin", "-w", ...mode]);
  if (wantsSpeed(invocation)) ir = ir.replace(/^define .*/gm, (line) => withAttribute(line, "hot"));
  return withLeanExclusives(ir).replace(/^attributes .* "target-features"="/gm, (start) => start + features.join(""));
}

async function writeListing(object: Uint8Array, output: string, invocation: Invocation): Promise<void> {
  const path = listingPathOf(invocation.assemblerFlags);
  if (!path || invocation.mode === "-S") return;
  const caveat = "@ The link step compiles this file again; `thimble inspect` lists the code of its output.\n";
  writeOutput(path, (invocation.joinsProgram ? caveat : "") + (await listingOf(output, object)));
}

/** Returns an object, or assembly under -S, and writes the reports that go beside it. */
export async function compileSource(source: Source, output: string, invocation: Invocation): Promise<Uint8Array> {
  if (source.language.startsWith("assembler")) return assembleSource(source, output, invocation);
  if (source.language === "ir" && reservedRegisters(invocation).length > 0)
    throw new InputError(
      `-ffixed does not apply to IR such as '${source.path}'; give it to the compiler that makes the IR`,
    );
  const isForGcc = source.language !== "ir" && gccPath(invocation) !== null;
  const text =
    source.language === "ir" ? withPlainLines(readText(source.path)) : await translate(source, output, invocation);
  const ir = withAssemblerFlags(isForGcc ? withPlainSectionNames(text) : text, invocation);
  const { bytes, frames } = await compileIr(
    ir,
    source.path,
    invocation,
    isForGcc ? withDividedSyntax(ir, invocation) : ir,
  );
  if (invocation.reportsStack && invocation.mode !== "link" && output !== "-" && !output.startsWith("/dev/"))
    writeOutput(replaceExtension(output, ".su"), printStackUsage(frames));
  await writeListing(bytes, output, invocation);
  return bytes;
}
