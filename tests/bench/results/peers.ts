/** The smallest right build that LLVM and GCC can each be tuned to. */
import { readFileSync } from "node:fs";
import type { Machine } from "../../support/machines.js";
import { clangOptions, gccOptions } from "../../support/peers.js";
import { scratchFile, tool } from "../../support/tools.js";
import { linkedBytes, type Program, type Run, run } from "./programs.js";

export interface Peers {
  /** What clang's link-time optimiser hands its back end, and how llc's plain build of that runs. */
  readonly ir: string;
  readonly reference: Run | null;
  readonly llvmBytes: number;
  readonly gccBytes: number;
}

const RERUNS = ["-machine-outliner-reruns=3"];
const UNHOISTED = [...RERUNS, "-enable-ipra", "-disable-machine-licm", "-disable-constant-hoisting"];
const SECTIONS = ["function-sections", "data-sections"];
const LLC_TUNINGS = [
  RERUNS,
  [...RERUNS, "-enable-ipra", "-arm-promote-constant"],
  UNHOISTED,
  [...UNHOISTED, "-disable-lsr"],
  [...RERUNS, ...SECTIONS.map((name) => `-${name}`)],
];

function made(command: string, words: readonly string[]): string {
  const output = scratchFile("made.o");
  tool(command, [...words, "-o", output]);
  return output;
}

const llc = (ir: string, flags: readonly string[] = []) => made("llc", ["-O2", "-filetype=obj", ...flags, ir]);
const optimised = (ir: string, passes: string) => made("opt", [`-passes=${passes}`, ir]);
const language = (file: string) => ["-x", file.endsWith(".c") ? "c" : "c++"];

export function buildPeers(program: Program, machine: Machine): Peers {
  const { files, flags, clangFlags = [], isLibrary } = program;
  const clang = (...more: string[]) =>
    files.map((file) =>
      made("clang", [...clangOptions(machine, [...language(file), ...flags, ...clangFlags]), ...more, "-c", file]),
    );
  const gcc = (...more: string[]) =>
    files.map((file) =>
      made("arm-none-eabi-gcc", [...gccOptions(machine, [...language(file), ...flags]), ...more, "-c", file]),
    );
  const bitcode = clang("-flto");
  const roots = isLibrary ? ["-r"] : ["-e", "main", "--unresolved-symbols=ignore-all"];
  const linked = (level: number) => made("ld.lld", [...roots, `--lto-O${level}`, "--lto-emit-llvm", ...bitcode]);
  const gccLinked = (level: string) => {
    const whole = [
      "-flto",
      "-flto-partition=one",
      "-flinker-output=nolto-rel",
      ...(isLibrary ? [] : ["-fwhole-program"]),
    ];
    return [made("arm-none-eabi-gcc", [...machine.flags, level, ...whole, "-r", "-nostdlib", ...gcc(level, "-flto")])];
  };

  const whole = linked(2);
  const merged = optimised(whole, "mergefunc");
  const plain = [llc(whole)];
  const reference = run(plain, program, machine);
  const smallestRight = (builds: readonly string[][]): number =>
    builds
      .map((objects) => ({ objects, bytes: linkedBytes(objects, program) }))
      .sort((a, b) => a.bytes - b.bytes)
      .find(({ objects }) => run(objects, program, machine)?.output === reference?.output)?.bytes ?? Infinity;
  return {
    ir: readFileSync(made("llvm-dis", [whole]), "utf8"),
    reference,
    llvmBytes: smallestRight([
      plain,
      ...LLC_TUNINGS.map((tuning) => [llc(merged, tuning)]),
      [llc(optimised(whole, "mergefunc,iroutliner"), UNHOISTED)],
      [llc(optimised(linked(1), "mergefunc"), UNHOISTED)],
      clang("-emit-llvm").map((file) => llc(file, LLC_TUNINGS[4])),
    ]),
    gccBytes: smallestRight([
      gcc("-Os"),
      gcc("-Oz", ...SECTIONS.map((name) => `-f${name}`)),
      gccLinked("-Os"),
      gccLinked("-Oz"),
    ]),
  };
}
