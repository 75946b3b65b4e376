/**
 * Programs compiled by thimble, with every checker on. `text` is IR if a line of it starts with `define`, and C
 * otherwise (C++ with the clang flags `-x c++`).
 */
import type { ExecutionContext } from "ava";
import { type Compilation, compileInputs } from "../../src/driver/compile.js";
import type { CompileOptions } from "../../src/driver/options.js";
import { writeElf } from "../../src/elf/write.js";
import { printAssembly } from "../../src/layout/print.js";
import { present } from "../../src/support/errors.js";
import { type Behaviour, linkAndRun, type Machine } from "./machines.js";
import { clangIr, llcObject } from "./peers.js";
import { scratchFile } from "./tools.js";

export interface ProgramOptions extends CompileOptions {
  readonly clangFlags?: readonly string[];
  /** Paths of more objects to link, such as those of `gccObject`. */
  readonly companions?: readonly string[];
}

export function irOf(text: string, machine: Machine, { clangFlags }: ProgramOptions = {}): string {
  return /^\s*define /m.test(text) ? text : clangIr(text, machine, clangFlags);
}

export function compileText(text: string, machine: Machine, options: ProgramOptions = {}): Compilation {
  const input = { name: "test.ll", text: irOf(text, machine, options) };
  return compileInputs([input], { cpu: machine.cpu, floatAbi: machine.floatAbi, verify: true, ...options });
}

/** The path of the object file. */
export function thimbleObject(text: string, machine: Machine, options: ProgramOptions = {}): string {
  return scratchFile("thimble.o", writeElf(compileText(text, machine, options).object));
}

/** Links with newlib, so the program can print. */
export function runProgram(text: string, machine: Machine, options: ProgramOptions = {}): Behaviour {
  return linkAndRun([thimbleObject(text, machine, options), ...(options.companions ?? [])], machine);
}

/** Asserts that the program exits with 0 through llc, and does and prints the same through thimble. Returns the output. */
export function sameAsLlc(t: ExecutionContext, text: string, machine: Machine, options: ProgramOptions = {}): string {
  const ir = irOf(text, machine, options);
  const expected = linkAndRun([llcObject(ir, machine), ...(options.companions ?? [])], machine);
  t.is(expected.status, 0, `through llc, on ${machine.name}`);
  t.deepEqual(runProgram(ir, machine, options), expected, `on ${machine.name}`);
  return expected.output;
}

export interface FunctionCode {
  readonly bytes: Uint8Array;
  /** Its assembly, a statement to a line, with single spaces and no indentation. */
  readonly listing: string;
}

export function functionCode(text: string, name: string, machine: Machine, options: ProgramOptions = {}): FunctionCode {
  const { object, target } = compileText(text, machine, options);
  const { section, value, sizeBytes } = present(
    object.symbols.find((symbol) => symbol.name === name),
    name,
  );
  const bytes = present(typeof section === "string" ? null : section.bytes, `the code of ${name}`);
  const lines = printAssembly(object, target)
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "));
  const start = lines.indexOf(`${name}:`) + 1;
  const end = [...lines, ""].findIndex((line, at) => at >= start && /^($|\.(global|weak|type|section) )/.test(line));
  return { bytes: bytes.subarray(value & ~1, (value & ~1) + sizeBytes), listing: lines.slice(start, end).join("\n") };
}
