/** The processors that tests run code on, and how to link and run a program for one. */
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { builtInBoard } from "../../src/image/board.js";
import { qemuWords } from "../../src/image/qemu.js";
import { packagePath } from "../../src/support/package-files.js";
import type { FloatAbi } from "../../src/target/target.js";
import { attemptTool, scratchFile, tool } from "./tools.js";

export interface Machine {
  readonly name: string;
  readonly cpu: string;
  readonly floatAbi: FloatAbi;
  readonly triple: string;
  readonly board: string;
  /** For GCC and clang alike. */
  readonly flags: readonly string[];
}

function machine(name: string, core: string, architecture: string, floatAbi: FloatAbi, board: string): Machine {
  const cpu = `cortex-${core}`;
  const triple = `thumb${architecture}-none-eabi${floatAbi === "hard" ? "hf" : ""}`;
  return { name, cpu, floatAbi, triple, board, flags: ["-mthumb", `-mcpu=${cpu}`, `-mfloat-abi=${floatAbi}`] };
}

export const m0 = machine("m0", "m0", "v6m", "soft", "microbit");
export const m3 = machine("m3", "m3", "v7m", "soft", "mps2-an385");
export const m4 = machine("m4", "m4", "v7em", "hard", "mps2-an386");
export const m4Soft = machine("m4-soft", "m4", "v7em", "soft", "mps2-an386");
export const m4Softfp = machine("m4-softfp", "m4", "v7em", "softfp", "mps2-an386");
export const m7 = machine("m7", "m7", "v7em", "hard", "mps2-an500");
/** QEMU has no Cortex-M23, so its code runs on the M33, whose instructions include its own. */
export const m23 = machine("m23", "m23", "v8m.base", "soft", "mps2-an505");
export const m33 = machine("m33", "m33", "v8m.main", "hard", "mps2-an505");
export const allMachines = [m0, m3, m4, m4Soft, m4Softfp, m7, m23, m33];

export interface Behaviour {
  readonly output: string;
  /** 131 is a hard fault. */
  readonly status: number | null;
}

const MEMORY_BYTES = 4 << 20;
const RUN_TIMEOUT_MILLISECONDS = 60_000;
const linkWordsByMachine = new Map<Machine, { first: string[]; last: string[] }>();

function linkWords(machine: Machine) {
  const gcc = (...words: string[]) => tool("arm-none-eabi-gcc", [...machine.flags, ...words]).trim();
  const { flash, ram } = builtInBoard(machine.board);
  const regions = `FLASH (rx) : ORIGIN = ${flash.origin}, LENGTH = 4M  RAM (rw) : ORIGIN = ${ram.origin}, LENGTH = 4M`;
  const sections = readFileSync(packagePath("tests/support/board/sections.ld"), "utf8");
  const start = scratchFile("start.o");
  gcc("-Os", "-c", packagePath("tests/support/board/start.c"), "-o", start);
  const [libc, libgcc] = [gcc("-print-file-name=libc.a"), gcc("-print-libgcc-file-name")];
  return {
    first: ["-T", scratchFile("test.ld", `MEMORY { ${regions} }\n${sections}`), "--gc-sections", start],
    last: [`-L${dirname(libc)}`, "--start-group", "-lc", "-lm", "-lrdimon", libgcc, "--end-group"],
  };
}

/** Links object files (by path) with start-up code, newlib and libgcc, and returns the executable's path. */
export function link(objects: readonly string[], machine: Machine, linker = "ld.lld"): string {
  const words = linkWordsByMachine.get(machine) ?? linkWords(machine);
  linkWordsByMachine.set(machine, words);
  const executable = scratchFile("test.elf");
  tool(linker, [...words.first, ...objects, ...words.last, "-o", executable]);
  return executable;
}

/** QEMU's arguments for an executable. Time follows the instruction count, so that interrupts repeat exactly. */
export function emulatorWords(executable: string, machine: Machine): string[] {
  const roomy = ["flash-size", "sram-size"].flatMap((size) => ["-global", `nrf51-soc.${size}=${MEMORY_BYTES}`]);
  return [
    ...qemuWords(machine.board, executable),
    "-icount",
    "shift=4",
    ...(machine.board === "microbit" ? roomy : []),
  ];
}

export function runExecutable(executable: string, machine: Machine, timeout = RUN_TIMEOUT_MILLISECONDS): Behaviour {
  const words = emulatorWords(executable, machine);
  const { stdout, status } = attemptTool("qemu-system-arm", words, { timeout });
  return { output: stdout, status };
}

export function linkAndRun(objects: readonly string[], machine: Machine): Behaviour {
  return runExecutable(link(objects, machine), machine);
}
