/**
 * Links thimble's own objects into an image for a board. It is no general linker: there is one memory layout
 * (place.ts), and there are no archives or scripts.
 */
import { SectionFlag, SectionType } from "../elf/constants.js";
import { emptySection, type ObjectFile, type ObjectSection, type ObjectSymbol } from "../elf/object.js";
import { InputError, present } from "../support/errors.js";
import type { Target } from "../target/target.js";
import { type Board, checkRunsOn } from "./board.js";
import { type OutputSection, outputNameOf, place, placeUnloaded } from "./place.js";
import { isBranch, patchFor } from "./relocate.js";
import { runtimeFor } from "./runtime.js";
import { type NamedObject, SymbolTable, symbolsWithFile } from "./symbols.js";
import { makeVeneers, type Veneers } from "./veneers.js";

export interface Image {
  readonly board: Board;
  /** Everything from the start of flash. */
  readonly flash: Uint8Array;
  /** Without the stack. */
  readonly ramBytes: number;
  readonly entry: number;
  /** The output sections, and symbols relative to them. */
  readonly object: ObjectFile;
  readonly placements: ReadonlyMap<ObjectSection, { readonly address: number; readonly loadAddress: number }>;
}

const MAX_NAMES_SHOWN = 8;
/** A call to a weak function that is absent goes to the next instruction. */
const BRANCH_BYTES = 4;

/** Nothing need refer to these: the processor, start-up code or a loop over the section finds them. */
function isRoot(section: ObjectSection): boolean {
  const isOrdinary = /^\.(text|rodata|t?data|t?bss)(\.|$)/.test(section.name);
  return outputNameOf(section) !== null && (!isOrdinary || (section.flags & SectionFlag.retain) !== 0);
}

/** Definitions in `.bss` for the common symbols that have no other. */
function allocateCommons(inputs: readonly NamedObject[]): NamedObject {
  const commons = [...new SymbolTable(inputs).globals.values()].filter(({ section }) => section === "common");
  const flags = SectionFlag.alloc | SectionFlag.write;
  const sections = commons.map(({ value, sizeBytes }) =>
    emptySection(".bss", SectionType.nobits, flags, value, sizeBytes),
  );
  const symbols = commons.map((symbol, at) => ({ ...symbol, section: sections[at], value: 0 }));
  return { name: "common symbols", object: { sections, symbols, groups: [] } };
}

function undefinedSymbolsError(names: readonly string[]): InputError {
  if (names.every((name) => name === "putchar")) {
    return new InputError(`nothing defines 'putchar'; define it, or give the board "semihosting": true`);
  }
  const shown = names.slice(0, MAX_NAMES_SHOWN).map((name) => `'${name}'`);
  if (names.length > shown.length) shown.push(`and ${names.length - shown.length} more`);
  return new InputError(
    `nothing defines ${shown.join(", ")}\n` +
      "An image has only start-up code and small integer and memory helpers. For a C library, software floating point or\n" +
      "a linker script, compile to an object (-o NAME.o) and link it with arm-none-eabi-gcc or ld.lld, or use thimble-cc.",
  );
}

/** Where everything has been put. */
class Addresses {
  readonly undefinedNames = new Set<string>();
  private readonly bySection = new Map<ObjectSymbol["section"], number>([["absolute", 0]]);

  constructor(
    outputs: readonly OutputSection[],
    private readonly provided: ReadonlyMap<string, number>,
    readonly table: SymbolTable,
  ) {
    for (const { members } of outputs) for (const [section, address] of members) this.bySection.set(section, address);
  }

  /** Null if it is undefined, or was left out and only debug information names it. */
  of(reference: ObjectSymbol): number | null {
    const symbol = this.table.resolve(reference);
    const base = this.bySection.get(symbol.section);
    if (base !== undefined) return base + symbol.value;
    if (symbol.section !== "undefined") return null;
    const address = this.provided.get(symbol.name) ?? null;
    if (address === null && reference.binding !== "weak") this.undefinedNames.add(symbol.name);
    return address;
  }
}

function fill(output: OutputSection, addresses: Addresses, veneers: Veneers, target: Target): ObjectSection {
  const joined = emptySection(output.name, output.type, output.flags, output.alignBytes, output.sizeBytes);
  if (output.type === SectionType.nobits) return joined;
  for (const [section, start] of output.members) {
    const bytes = joined.bytes.subarray(start - output.address, start - output.address + section.sizeBytes);
    bytes.set(section.bytes);
    for (const relocation of section.relocations) {
      const { type } = relocation;
      const symbol = veneers.byCall.get(relocation) ?? relocation.symbol;
      const patch = patchFor(type);
      if (!patch)
        throw new InputError(`section ${section.name} has a relocation of type ${type}, which needs a real linker`);
      const address = start + relocation.offsetBytes;
      const value = (symbol && addresses.of(symbol)) ?? (isBranch(type) ? address + BRANCH_BYTES : 0);
      if (!patch({ bytes, offsetBytes: relocation.offsetBytes, address, target }, value)) {
        throw new InputError(
          `'${symbol?.name}' is out of reach from ${section.name}+0x${relocation.offsetBytes.toString(16)}`,
        );
      }
    }
  }
  return joined;
}

/** Those in sections that were kept, moved to the output sections. */
function outputSymbols(
  symbols: readonly ObjectSymbol[],
  filled: ReadonlyMap<OutputSection, ObjectSection>,
): ObjectSymbol[] {
  const homes = new Map<ObjectSymbol["section"], { section: ObjectSection; offsetBytes: number }>();
  for (const [output, section] of filled) {
    for (const [member, start] of output.members) homes.set(member, { section, offsetBytes: start - output.address });
  }
  return symbols.flatMap((symbol) => {
    const home = homes.get(symbol.section);
    if (!home || symbol.type === "section") return symbol.section === "absolute" ? symbol : [];
    const type = symbol.type === "tls" ? "object" : symbol.type;
    return { ...symbol, type, section: home.section, value: symbol.value + home.offsetBytes };
  });
}

export function linkImage(program: readonly NamedObject[], board: Board, target: Target): Image {
  checkRunsOn(board, target);
  const runtime = { name: "the run-time library", object: runtimeFor(program, board, target) };
  const inputs = [...program, allocateCommons(program), runtime];
  const table = new SymbolTable(inputs);
  const sections = inputs.flatMap(({ object }) => object.sections);
  const reachable = table.reachableFrom(sections.filter(isRoot));
  const live = sections.filter((section) => reachable.has(section));
  const veneers = makeVeneers(live, table, target);

  const map = place([...live, ...veneers.sections], board);
  const outputs = [...map.outputs, ...placeUnloaded(sections)];
  const addresses = new Addresses(outputs, map.symbols, table);
  const occupied = outputs.filter(({ sizeBytes }) => sizeBytes > 0);
  const filled = new Map(occupied.map((output) => [output, fill(output, addresses, veneers, target)]));
  if (addresses.undefinedNames.size > 0) throw undefinedSymbolsError([...addresses.undefinedNames]);

  const flash = new Uint8Array(map.flashBytes);
  const placements = new Map<ObjectSection, OutputSection>();
  for (const [output, section] of filled) {
    if (!(output.flags & SectionFlag.alloc)) continue;
    placements.set(section, output);
    if (section.bytes.length > 0) flash.set(section.bytes, output.loadAddress - board.flash.origin);
  }
  const winners = inputs.flatMap(symbolsWithFile).filter((symbol) => table.resolve(symbol) === symbol);
  const symbols = outputSymbols([...winners, ...veneers.symbols], filled);
  const entry = addresses.of(present(table.globals.get("Reset_Handler"))) ?? board.flash.origin;
  const object = { sections: [...filled.values()], symbols, groups: [] };
  return { board, flash, ramBytes: map.ramBytes, entry, object, placements };
}
