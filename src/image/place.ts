/**
 * The one memory layout of an image. Flash: vectors, code, constants, constructors, then the first values of `.data`.
 * RAM: `.data` (with functions that run from RAM), `.bss`, `.noinit`, free space, and the stack at the top.
 */
import { SectionFlag, SectionType } from "../elf/constants.js";
import type { ObjectSection } from "../elf/object.js";
import { alignUp } from "../ir/types.js";
import { InputError } from "../support/errors.js";
import type { Board } from "./board.js";

const { alloc, write, execute } = SectionFlag;
const WORD_BYTES = 4;
const STACK_ALIGN_BYTES = 8;

/** Start-up code goes through the last four a word at a time. */
const outputKinds = {
  ".vectors": { type: SectionType.progbits, flags: alloc, grainBytes: 1 },
  ".text": { type: SectionType.progbits, flags: alloc | execute, grainBytes: 1 },
  ".rodata": { type: SectionType.progbits, flags: alloc, grainBytes: 1 },
  ".init_array": { type: SectionType.progbits, flags: alloc, grainBytes: WORD_BYTES },
  ".data": { type: SectionType.progbits, flags: alloc | write, grainBytes: WORD_BYTES },
  ".bss": { type: SectionType.nobits, flags: alloc | write, grainBytes: WORD_BYTES },
  ".noinit": { type: SectionType.nobits, flags: alloc | write, grainBytes: WORD_BYTES },
} as const;

export type OutputName = keyof typeof outputKinds;

/** Null for sections that take no part in the memory map. */
export function outputNameOf({ name, type, flags }: ObjectSection): OutputName | null {
  if (!(flags & alloc) || /^\.(ARM\.ex(idx|tab)|fini_array|note|eh_frame)/.test(name)) return null;
  if (/^\.(vectors|isr_vector|vector_table)$/.test(name)) return ".vectors";
  if (/^\.(pre)?init_array/.test(name)) return ".init_array";
  if (/^\.noinit/.test(name)) return ".noinit";
  if (type === SectionType.nobits) return ".bss";
  if (/^\.data\.rel\.ro/.test(name)) return ".rodata";
  if (flags & write || /^\.(data|ramfunc|time_critical)/i.test(name)) return ".data";
  return flags & execute ? ".text" : ".rodata";
}

export interface OutputSection {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly alignBytes: number;
  readonly address: number;
  readonly loadAddress: number;
  readonly sizeBytes: number;
  /** With each one's address. */
  readonly members: ReadonlyMap<ObjectSection, number>;
}

function constructorPriority({ name }: ObjectSection): number {
  return name.startsWith(".preinit") ? -1 : Number(name.match(/\.(\d+)$/)?.[1] ?? 0x10000);
}

/** Sections of one name stay together, so that `__start_NAME` and `__stop_NAME` can enclose them. */
function ordered(name: string, sections: readonly ObjectSection[]): ObjectSection[] {
  if (name === ".init_array") return sections.toSorted((a, b) => constructorPriority(a) - constructorPriority(b));
  const firstPositions = new Map<string, number>();
  for (const [at, section] of sections.entries())
    if (!firstPositions.has(section.name)) firstPositions.set(section.name, at);
  return sections.toSorted((a, b) => Number(firstPositions.get(a.name)) - Number(firstPositions.get(b.name)));
}

function gather(
  name: string,
  kind: { readonly type: number; readonly flags: number; readonly grainBytes: number },
  sections: readonly ObjectSection[],
  from: number,
): OutputSection {
  const alignBytes = sections.reduce((most, section) => Math.max(most, section.alignBytes, kind.grainBytes), 1);
  const address = alignUp(from, alignBytes);
  const members = new Map<ObjectSection, number>();
  let end = address;
  for (const section of ordered(name, sections)) {
    end = alignUp(end, Math.max(section.alignBytes, 1));
    members.set(section, end);
    end += section.sizeBytes;
  }
  const sizeBytes = alignUp(end - address, kind.grainBytes);
  return { name, type: kind.type, flags: kind.flags, alignBytes, address, loadAddress: address, sizeBytes, members };
}

export interface MemoryMap {
  readonly outputs: readonly OutputSection[];
  readonly flashBytes: number;
  readonly ramBytes: number;
  /** The names that start-up code and programs use for places in the map. */
  readonly symbols: ReadonlyMap<string, number>;
}

function checkFit(board: Board, memory: string, neededBytes: number, capacityBytes: number, remark = ""): void {
  if (neededBytes <= capacityBytes) return;
  throw new InputError(
    `the program overflows the ${memory} of board '${board.name}' by ${neededBytes - capacityBytes} bytes: ` +
      `it needs ${neededBytes}${remark}, and there are ${capacityBytes}`,
  );
}

function boundarySymbols(outputs: readonly OutputSection[], board: Board): Map<string, number> {
  const symbols = new Map<string, number>();
  for (const { name, address, loadAddress, sizeBytes, members } of outputs) {
    const stem = name.replace(".", "__");
    symbols
      .set(`${stem}_start`, address)
      .set(`${stem}_end`, address + sizeBytes)
      .set(`${stem}_load`, loadAddress);
    for (const [section, start] of members) {
      if (!symbols.has(`__start_${section.name}`)) symbols.set(`__start_${section.name}`, start);
      symbols.set(`__stop_${section.name}`, start + section.sizeBytes);
    }
  }
  const ramEnd = board.ram.origin + board.ram.sizeBytes;
  symbols.set("__heap_start", alignUp(Number(symbols.get("__noinit_end")), STACK_ALIGN_BYTES));
  return symbols.set("__stack_top", ramEnd - (ramEnd % STACK_ALIGN_BYTES));
}

/** Each section takes in the padding after it, so that the sections' sizes add up to the image's. */
function withoutGaps(outputs: readonly OutputSection[]): OutputSection[] {
  const stored = outputs.filter(({ type, sizeBytes }) => type !== SectionType.nobits && sizeBytes > 0);
  return outputs.map((output) => {
    const next = stored.includes(output) ? stored[stored.indexOf(output) + 1] : undefined;
    return next ? { ...output, sizeBytes: next.loadAddress - output.loadAddress } : output;
  });
}

export function place(sections: readonly ObjectSection[], board: Board): MemoryMap {
  const outputs: OutputSection[] = [];
  let flashEnd = board.flash.origin;
  let ramEnd = board.ram.origin;
  for (const [name, kind] of Object.entries(outputKinds)) {
    const members = sections.filter((section) => outputNameOf(section) === name);
    let output = gather(name, kind, members, kind.flags & write ? ramEnd : flashEnd);
    if (kind.flags & write) ramEnd = output.address + output.sizeBytes;
    if (name === ".data") output = { ...output, loadAddress: alignUp(flashEnd, WORD_BYTES) };
    if (kind.type !== SectionType.nobits && output.sizeBytes > 0) flashEnd = output.loadAddress + output.sizeBytes;
    outputs.push(output);
  }
  const [flashBytes, ramBytes] = [flashEnd - board.flash.origin, ramEnd - board.ram.origin];
  checkFit(board, "flash", flashBytes, board.flash.sizeBytes);
  const remark = board.stackBytes > 0 ? ` (with ${board.stackBytes} for the stack)` : "";
  checkFit(board, "RAM", ramBytes + board.stackBytes, board.ram.sizeBytes, remark);
  return { outputs: withoutGaps(outputs), flashBytes, ramBytes, symbols: boundarySymbols(outputs, board) };
}

/** Debug information and build attributes: joined by name, at address 0. */
export function placeUnloaded(sections: readonly ObjectSection[]): OutputSection[] {
  const attributes = sections.filter(({ type }) => type === SectionType.armAttributes).slice(0, 1);
  const kept = [...attributes, ...sections.filter(({ name }) => name.startsWith(".debug_"))];
  return [...new Set(kept.map(({ name }) => name))].map((name) => {
    const members = kept.filter((section) => section.name === name);
    return gather(name, { type: members[0].type, flags: 0, grainBytes: 1 }, members, 0);
  });
}
