/** The small helpers beside libgcc's and newlib's on a Cortex-M0: bytes linked, and instructions executed per call. */
import { writeElf } from "../../src/elf/write.js";
import { smallHelpers } from "../../src/image/runtime.js";
import { makeTarget } from "../../src/target/target.js";
import { linkAndRun, m0 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { scratchFile, tool } from "../support/tools.js";

const cases = {
  "1000000u / 10": "word = word_a / word_b",
  "-1000000 / 10": "word = (int)-word_a / (int)word_b",
  "64-bit 10^15 / 10^6": "wide = wide_a / word_a",
  "64-bit multiply": "wide = wide_a * wide_a",
  "64-bit shift": "wide = wide_a << word_b",
  "memcpy, 64 bytes": "memcpy(buffer, buffer + 16, count)",
  "memset, 64 bytes": "memset(buffer, 1, count)",
};

const declarations = `#include <stdio.h>\n#include <string.h>
  volatile unsigned word, word_a = 1000000, word_b = 10, count = 64;
  volatile unsigned long long wide, wide_a = 1000000000000000;
  int buffer[32];`;

/** QEMU's timer follows the instruction count; a loop of known length gives the rate. */
const timed = (statement: string) => `${declarations}
  #define TIMER ((volatile unsigned *)0xe000e010)
  #define TICKS(work) ({ unsigned start = TIMER[2]; work; (start - TIMER[2]) & 0xffffff; })
  int main(void) {
    TIMER[1] = 0xffffff, TIMER[2] = 0, TIMER[0] = 5;
    unsigned rounds = 50000;
    double rate = 100000.0 / TICKS(__asm__ volatile("1: sub %0, #1\\n bne 1b" : "+l"(rounds)));
    printf("%.0f", rate * TICKS(for (int at = 0; at < 1000; at++) ${statement}) / 1000);
  }`;

function linkedBytes(statement: string, helpers: string[]): number {
  const image = scratchFile("image.elf");
  const caller = gccObject(`${declarations} void _start(void) { ${statement}; }`, m0);
  tool("arm-none-eabi-gcc", [...m0.flags, "-nostartfiles", "-Wl,--gc-sections", caller, ...helpers, "-o", image]);
  const textBytes = (path: string) => Number(tool("arm-none-eabi-size", [path]).match(/\n\s*(\d+)/)[1]);
  return textBytes(image) - textBytes(caller);
}

const small = scratchFile("small.o", writeElf(smallHelpers(makeTarget(m0))));
console.log("| Operation | Library bytes | Small bytes | Library instructions | Small instructions |\n|-|-:|-:|-:|-:|");
for (const [name, statement] of Object.entries(cases)) {
  const sizes = [[], [small]].map((helpers) => linkedBytes(statement, helpers));
  const steps = [[], [small]].map((helpers) => linkAndRun([gccObject(timed(statement), m0), ...helpers], m0).output);
  console.log(`| ${[name, ...sizes, ...steps].join(" | ")} |`);
}
