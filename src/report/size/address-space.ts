/** One address space for a measured file. Objects' sections get made-up addresses, and their relocations are followed. */
import { RelocationType } from "../../elf/constants.js";
import type { ObjectSection, ObjectSymbol } from "../../elf/object.js";
import { lastStartingBy } from "../../support/lists.js";
import type { PlacedSection } from "../inspect/object-map.js";
import type { Reading } from "../inspect/reading.js";
import type { MeasuredSection, Measurement, Run } from "./measure.js";

export interface Region extends MeasuredSection {
  readonly start: number;
}

/** Far from the small numbers that code is full of. */
const FIRST_MADE_UP_ADDRESS = 0x10000000;

export class AddressSpace {
  /** In order of address. */
  readonly regions: readonly Region[];
  private readonly starts = new Map<ObjectSection, number>();
  private readonly globals = new Map<string, ObjectSymbol>();

  constructor({ sections }: Measurement) {
    let free = FIRST_MADE_UP_ADDRESS;
    const regions = sections.map((section) => {
      const start = section.subject.isLinked ? section.map.address : free;
      // The gap keeps code from running on into the next section.
      free += (section.map.section.sizeBytes + 7) & ~3;
      this.starts.set(section.map.section, start);
      for (const symbol of [...section.map.symbols.values()].flat()) {
        const isFirst = (this.globals.get(symbol.name)?.binding ?? "weak") === "weak";
        if (symbol.binding !== "local" && isFirst) this.globals.set(symbol.name, symbol);
      }
      return { ...section, start };
    });
    this.regions = regions.sort((first, second) => first.start - second.start);
  }

  regionAt(address: number): Region | undefined {
    const region = lastStartingBy(this.regions, address);
    return region && address < region.start + region.map.section.sizeBytes ? region : undefined;
  }

  /** With addresses in place of offsets. */
  runAt(address: number): Run | undefined {
    const region = this.regionAt(address);
    const run = region && lastStartingBy(region.runs, address - region.start);
    return run && { start: region.start + run.start, end: region.start + run.end, row: run.row };
  }

  /** Null if no member defines it. */
  private addressOf(symbol: ObjectSymbol | null): number | null {
    const { section, value } = (symbol?.binding !== "local" && this.globals.get(symbol?.name ?? "")) || symbol || {};
    const start = typeof section === "object" ? this.starts.get(section) : undefined;
    return start === undefined ? null : start + (value ?? 0);
  }

  /** The address that a linked file gives a symbol, even one in an empty section; null if there is none. */
  linkedValue(name: string): number | null {
    const subject = this.regions[0]?.subject;
    const symbol = subject?.isLinked ? subject.file.symbols.find((each) => each.name === name) : undefined;
    if (!symbol || symbol.section === "undefined") return null;
    const section: PlacedSection | string = symbol.section;
    return symbol.value + (typeof section === "string" ? 0 : (section.address ?? 0));
  }

  /** Where a branch goes or a literal lies; null if only a linker can tell. */
  destination({ subject, map, start }: Region, offset: number, reading: Reading): number | null {
    if (subject.isLinked || !map.isRelocated(offset)) return start + map.destinationOf(reading, offset);
    const address = this.addressOf(map.relocations.get(offset)?.[0].symbol ?? null);
    return address === null || reading.reaches !== "branch-target"
      ? null
      : address - (address & 1) + reading.distance + 4;
  }

  /** The word that the file stores there; null if there is none, or only a linker can tell. */
  wordAt(address: number): number | null {
    const region = this.regionAt(address);
    const offset = address - (region?.start ?? 0);
    if (!region || offset + 4 > region.map.bytes.length) return null;
    const word = region.map.bytes.readUInt32LE(offset);
    const relocation = region.subject.isLinked ? undefined : region.map.relocations.get(offset)?.[0];
    if (!relocation) return word;
    const base = relocation.type === RelocationType.ABS32 ? this.addressOf(relocation.symbol) : null;
    return base === null ? null : (base + word) >>> 0;
  }
}
