/** Building, sizing and running a program of several files. */
import { readFileSync } from "node:fs";
import { flashBytes } from "../../../src/driver/compile.js";
import { readElf } from "../../../src/elf/read.js";
import { emulatorWords, link, type Machine } from "../../support/machines.js";
import { gccObject } from "../../support/peers.js";
import { attemptTool, scratchFile, tool } from "../../support/tools.js";

export interface Program {
  readonly name: string;
  readonly files: readonly string[];
  readonly flags: readonly string[];
  readonly clangFlags?: readonly string[];
  /** It has no `main`: every function is kept, and nothing is run. */
  readonly isLibrary?: boolean;
}

/** Some of the peers' tunings make programs that never end. */
const MOST_SECONDS = "30";

/** Constants lie apart, so that the gap before a widely aligned one, which is chance, is not counted. */
const SIZE_SCRIPT = `SECTIONS {
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .init_array .init_array.*) }
  .data : { *(.data .data.*) }
  .bss : { *(.bss .bss.* COMMON) }
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}`;

/** Under QEMU's -icount the timer follows executed instructions. Stack that was never used is still zero. */
const METER = `#include <stdio.h>
  #include <stdlib.h>
  extern unsigned heap_limit[], stack_top[];
  static volatile unsigned ticks;
  void SysTick_Handler(void) { ticks++; }
  static void report(void) {
    unsigned steps = ticks * 602 + 601 - *(volatile unsigned *)0xe000e018, *word = heap_limit;
    while (*word == 0) word++;
    fprintf(stderr, "%u %u", steps, (unsigned)(stack_top - word) * 4);
  }
  __attribute__((constructor)) static void start(void) { atexit(report); }`;

/** Its own flash bytes, after the linker has dropped and folded what it can. */
export function linkedBytes(objects: readonly string[], { isLibrary }: Program): number {
  const executable = scratchFile("size.elf");
  const roots = isLibrary ? ["-e", "0"] : ["-e", "main", "--gc-sections", "--icf=all"];
  const script = scratchFile("size.ld", SIZE_SCRIPT);
  tool("ld.lld", ["-T", script, "-O2", "--unresolved-symbols=ignore-all", ...roots, ...objects, "-o", executable]);
  return flashBytes(readElf(readFileSync(executable), executable));
}

export interface Run {
  readonly output: string;
  readonly steps: number;
  readonly stackBytes: number;
}

/** Null for a library. */
export function run(objects: readonly string[], { isLibrary }: Program, machine: Machine): Run | null {
  if (isLibrary) return null;
  const executable = link([...objects, gccObject(METER, machine)], machine);
  const words = ["qemu-system-arm", ...emulatorWords(executable, machine)];
  const { stdout, stderr, status } = attemptTool("timeout", [MOST_SECONDS, ...words]);
  const [steps, stackBytes] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return { output: `${stdout}exit ${status}`, steps, stackBytes };
}
