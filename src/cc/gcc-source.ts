/** What GCC makes of a source file's assembly, section names and pragmas, where clang would differ in silence. */
import { isFile, readText } from "../support/files.js";
import type { Invocation } from "./arguments.js";

/** On Thumb-1, GCC hands inline assembly to the assembler in divided syntax, where `add` and `sub` set the flags. */
export function withDividedSyntax(ir: string, { compileFlags, toolchainFlags }: Invocation): string {
  const isUnified = [...toolchainFlags, ...compileFlags].includes("-masm-syntax-unified");
  if (isUnified || !/^target triple = "thumbv(6m|8m\.base)/m.test(ir)) return ir;
  return ir.replace(/^ {2}[^"\n]* asm (\w+ )*"(?!")/gm, "$&.syntax divided\\0A");
}

/** GCC pastes a section's name into a directive, so projects add flags to it and hide GCC's own behind a comment mark. */
export function withPlainSectionNames(ir: string): string {
  return ir.replace(/^((?:@|define ).* section "[^",@#\n]+)[,@#][^"\n]*"/gm, '$1"');
}

const UNOPTIMISED = /(^[ \t]*#[ \t]*pragma[ \t]+GCC[ \t]+optimize[ \t(]*|\b(__)?optimize(__)?\s*\(\s*)"?-?O?0\b/m;

/** clang ignores such a request, which is often there to keep a waiting loop alive. */
export function asksForNoOptimising(path: string): boolean {
  return isFile(path) && UNOPTIMISED.test(readText(path).replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, ""));
}
