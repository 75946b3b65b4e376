/** clang as the front end for sources and bitcode, and as the preprocessor for `.S` files. */
import { InputError } from "../support/errors.js";
import { decodeText } from "../support/files.js";
import { bitcodeTriple } from "./bitcode.js";
import type { TargetRequest } from "./choose-target.js";
import { findTool, requireTool, runTool } from "./tools.js";

export const CLANG_TARGET = "--target=arm-none-eabi";

/** IR goes through clang unchanged. */
export const VERBATIM = ["-Xclang", "-disable-llvm-passes"];

/** clang overwrites the triple of IR that it reads, unless told that triple. */
export function ownTarget(ir: string): string[] {
  return ir.match(/(?<=^target triple = ").*(?=")/m)?.map((triple) => `--target=${triple}`) ?? [];
}

function machineFlags({ cpu, fpu, floatAbi }: TargetRequest): string[] {
  const settings = Object.entries({ cpu, fpu, "float-abi": floatAbi });
  return ["-mthumb", ...settings.filter(([, value]) => value).map(([name, value]) => `-m${name}=${value}`)];
}

/** The header folders that `gcc -E -v` lists, as options for clang. */
export function clangHeaderFlags(gccListing: string): string[] {
  const folders = gccListing.split("<...>")[1]?.match(/(?<=^ ).*\S/gm) ?? [];
  // GCC's private headers (stddef.h, arm_acle.h) are written for GCC; clang has its own.
  return folders
    .filter((folder) => !/gcc[\\/]arm-none-eabi[\\/][^\\/]+[\\/]include(-fixed)?$/.test(folder))
    .flatMap((folder) => [/[\\/]c\+\+[\\/]/.test(folder) ? "-cxx-isystem" : "-idirafter", folder]);
}

/** The C and C++ library headers that the GNU Arm toolchain uses under `gccFlags`, if it is installed. */
export async function libraryHeaderFlags(language: string, gccFlags: readonly string[]): Promise<string[]> {
  const gcc = findTool("arm-none-eabi-gcc");
  return gcc ? clangHeaderFlags((await runTool(gcc, [...gccFlags, "-E", "-v", "-x", language, "-"])).errors) : [];
}

/** The major number. */
export async function clangVersion(): Promise<number> {
  const { output } = await runTool(requireTool("clang", "compile sources"), ["-dumpversion"]);
  return Number.parseInt(output.toString(), 10);
}

/** clang's output for one file. Its warnings and errors go to standard error. */
async function outputFor(path: string, flags: readonly string[], input?: Uint8Array | string): Promise<Buffer> {
  const clang = requireTool("clang", `read '${path}'`);
  const source = input ? "-" : path.replace(/^[-@]/, "./$&");
  const { status, output, errors } = await runTool(clang, [...flags, source, "-o", "-"], { input });
  process.stderr.write(errors);
  if (status !== 0) throw new InputError(`clang could not read '${path}'`);
  return output;
}

export function disassembleBitcode(path: string, bitcode: Uint8Array): Promise<string> {
  const triple = bitcodeTriple(bitcode);
  if (!triple) throw new InputError(`'${path}' is bitcode that is damaged or has no target triple`);
  return outputFor(path, [`--target=${triple}`, ...VERBATIM, "-S", "-emit-llvm", "-x", "ir"], bitcode).then(decodeText);
}

export function assembleBitcode(name: string, ir: string): Promise<Buffer> {
  return outputFor(name, [...ownTarget(ir), ...VERBATIM, "-c", "-emit-llvm", "-x", "ir"], ir);
}

export async function translateSource(
  path: string,
  language: "c" | "c++",
  request: TargetRequest,
  flags: readonly string[],
): Promise<string> {
  const machine = machineFlags(request);
  const hasOwnHeaders = flags.some((flag) => /^(-nostdinc|-nostdlibinc|--sysroot)/.test(flag));
  const headers = hasOwnHeaders ? [] : await libraryHeaderFlags(language, machine);
  const defaults = ["-Oz", "-fomit-frame-pointer", "-fno-exceptions"];
  return outputFor(path, [CLANG_TARGET, ...machine, ...defaults, ...flags, ...headers, "-S", "-emit-llvm"]).then(
    decodeText,
  );
}

export function preprocessAssembly(path: string, request: TargetRequest, flags: readonly string[]): Promise<string> {
  const language = ["-E", "-x", "assembler-with-cpp", "-Wno-unused-command-line-argument"];
  return outputFor(path, [CLANG_TARGET, ...machineFlags(request), ...flags, ...language]).then(decodeText);
}
