/** What clang, GCC and llc make of a test's text. Objects are returned as paths. */
import { clangHeaderFlags } from "../../src/driver/clang.js";
import type { Machine } from "./machines.js";
import { attemptTool, scratchFile, tool } from "./tools.js";

/** So that both compilers, and both sides of a comparison, give a program the same meaning. */
const COMMON_FLAGS = ["-fno-short-enums", "-ffp-contract=off", "-fomit-frame-pointer", "-fno-unwind-tables", "-w"];
const CXX_FLAGS = ["-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"];
const headersByKey = new Map<string, string[]>();

function languageOf(flags: readonly string[]): string {
  return flags.includes("-x") ? flags[flags.indexOf("-x") + 1] : "c";
}

function headerFlags(machine: Machine, language: string): string[] {
  const key = `${machine.name} ${language}`;
  if (!headersByKey.has(key)) {
    const { stderr } = attemptTool("arm-none-eabi-gcc", [...machine.flags, "-E", "-v", "-x", language, "-"]);
    headersByKey.set(key, clangHeaderFlags(stderr));
  }
  return headersByKey.get(key) ?? [];
}

function sourceFlags(flags: readonly string[]): string[] {
  const language = languageOf(flags);
  return [...COMMON_FLAGS, ...(language === "c++" ? CXX_FLAGS : []), "-x", language, ...flags];
}

export function clangOptions(machine: Machine, flags: readonly string[]): string[] {
  const headers = headerFlags(machine, languageOf(flags));
  return [`--target=${machine.triple}`, ...machine.flags, "-Oz", ...headers, ...sourceFlags(flags)];
}

export function gccOptions(machine: Machine, flags: readonly string[]): string[] {
  return [...machine.flags, "-Os", ...sourceFlags(flags)];
}

/** C (or C++, with the flags `-x c++`) as IR, at -Oz unless the flags say otherwise. newlib's headers are at hand. */
export function clangIr(source: string, machine: Machine, flags: readonly string[] = [], clang = "clang"): string {
  return tool(clang, [...clangOptions(machine, flags), "-", "-S", "-emit-llvm", "-o", "-"], { input: source });
}

function objectFrom(compiler: string, words: readonly string[], input: string): string {
  const path = scratchFile(`${compiler}.o`);
  tool(compiler, [...words, "-o", path], { input });
  return path;
}

export function clangObject(source: string, machine: Machine, flags: readonly string[] = []): string {
  return objectFrom("clang", [...clangOptions(machine, flags), "-", "-c"], source);
}

/** Also for assembly, with the flags `-x assembler`. */
export function gccObject(source: string, machine: Machine, flags: readonly string[] = []): string {
  return objectFrom("arm-none-eabi-gcc", [...gccOptions(machine, flags), "-c", "-"], source);
}

export function llcObject(ir: string, machine: Machine): string {
  const floatFlags = machine.floatAbi === "soft" ? ["-mattr=+soft-float"] : [];
  const abi = machine.floatAbi === "hard" ? "hard" : "soft";
  const target = [`-mtriple=${machine.triple}`, `-mcpu=${machine.cpu}`, `-float-abi=${abi}`, ...floatFlags];
  return objectFrom("llc", [...target, "-O2", "-filetype=obj"], ir);
}
