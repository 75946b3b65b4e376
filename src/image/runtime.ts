/** The assembly in targets/runtime, and the vector table, assembled for one program. */
import { assemble } from "../asm/assemble.js";
import type { ObjectFile, ObjectSection, ObjectSymbol } from "../elf/object.js";
import type { Module } from "../ir/module.js";
import { layOut } from "../layout/lay-out.js";
import { present } from "../support/errors.js";
import { readText } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import { Feature, has, type Target } from "../target/target.js";
import { type Board, MAX_INTERRUPTS } from "./board.js";
import { type OutputName, outputNameOf } from "./place.js";
import { type NamedObject, SymbolTable } from "./symbols.js";

/** Exceptions 1 to 15, by their CMSIS names. */
// biome-ignore format: in the order of the table
const systemHandlers = [
  "Reset_Handler", "NMI_Handler", "HardFault_Handler", "MemManage_Handler", "BusFault_Handler", "UsageFault_Handler",
  "SecureFault_Handler", null, null, null, "SVC_Handler", "DebugMon_Handler", null, "PendSV_Handler", "SysTick_Handler",
];

/** Whether it was built with `-g`, so that the routines linked with it should have call frames too. */
export function hasCallFrames({ sections }: ObjectFile): boolean {
  return sections.some(({ name }) => name === ".debug_frame");
}

function assembleRuntime(files: readonly string[], target: Target, withFrames = false, preamble = ""): ObjectFile {
  const texts = ["macros", ...files].map((file) => readText(packagePath(`targets/runtime/${file}.s`)));
  const frames = `.cfi_sections ${withFrames ? ".debug_frame" : ""}\n`;
  return layOut(assemble(frames + preamble + texts.join(""), "<runtime>", target));
}

/** The helpers that can stand in for libgcc's and the C library's. */
export function smallHelpers(target: Target, withFrames = false): ObjectFile {
  return assembleRuntime(["integer", "memory"], target, withFrames);
}

export function memoryHelpers(target: Target, withFrames = false): ObjectFile {
  return assembleRuntime(["memory"], target, withFrames);
}

export function veneerTemplate(target: Target): {
  readonly section: ObjectSection;
  readonly entry: ObjectSymbol;
  readonly mappingSymbols: readonly ObjectSymbol[];
} {
  const { sections, symbols } = assembleRuntime(["veneer"], target);
  const section = present(sections.find(({ sizeBytes }) => sizeBytes > 0));
  const entry = present(symbols.find(({ type }) => type === "function"));
  return { section, entry, mappingSymbols: symbols.filter(({ name }) => name.startsWith("$")) };
}

function handlerNames(board: Board): (string | null)[] {
  const interrupts = Array.from({ length: MAX_INTERRUPTS }, (_, at) => board.interrupts[at] ?? `IRQ${at}_Handler`);
  return [...systemHandlers, ...interrupts];
}

/** The names by which start-up code and the vector table may call a program. */
export function entryPoints(board: Board, module?: Module): string[] {
  const puts = module?.globals.get("puts");
  const usesOurPuts = !module || (puts?.kind === "function" && puts.isDeclaration);
  const hooks = ["exit", "_exit", "Default_Handler", ...(usesOurPuts ? ["putchar"] : [])];
  return ["main", ...hooks, ...handlerNames(board).filter((name) => name !== null)];
}

/** It ends with the last interrupt that has a handler. */
function vectorTable(board: Board, table: SymbolTable): string {
  const names = handlerNames(board).map((name, at) => (name && (at === 0 || table.isDefined(name)) ? name : null));
  const count = Math.max(systemHandlers.length, names.findLastIndex(Boolean) + 1);
  const words = ["__stack_top", ...names.slice(0, count).map((name) => name ?? "Default_Handler")];
  return `.section .vectors, "a"; .p2align 2; .type __vectors, %object
    __vectors: .word ${words.join(", ")}; .size __vectors, . - __vectors\n`;
}

/** Start-up code and helpers for a program; the vector table too, unless it has its own. */
export function runtimeFor(program: readonly NamedObject[], board: Board, target: Target): ObjectFile {
  const sections = program.flatMap(({ object }) => object.sections).filter(({ sizeBytes }) => sizeBytes > 0);
  const outputs = new Set<OutputName | null>(sections.map(outputNameOf));
  const table = new SymbolTable(program);
  const settings = {
    HAS_FPU: has(target, Feature.singleFloat),
    HAS_DATA: outputs.has(".data"),
    HAS_BSS: outputs.has(".bss") || [...table.globals.values()].some(({ section }) => section === "common"),
    HAS_CONSTRUCTORS: outputs.has(".init_array"),
    HAS_SEMIHOSTING: board.semihosting,
  };
  const preamble = Object.entries(settings).map(([name, value]) => `.set .L${name}, ${Number(value)}\n`);
  if (!outputs.has(".vectors")) preamble.push(vectorTable(board, table));
  const withFrames = program.some(({ object }) => hasCallFrames(object));
  return assembleRuntime(["start", "integer", "memory", "freestanding"], target, withFrames, preamble.join(""));
}
