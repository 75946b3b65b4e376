/** Indexes an object's symbols and relocations by place, and names the places that code refers to. */
import { SectionFlag } from "../../elf/constants.js";
import type { ObjectFile, ObjectSection, ObjectSymbol, Relocation, Span } from "../../elf/object.js";
import { hex, none, type Reading } from "./reading.js";
import { tableAfterCall } from "./tables.js";

export interface PlacedSection extends ObjectSection {
  /** In an executable. */
  readonly address?: number;
  /** From a raw image: its mapping symbols mark only the vector table. */
  readonly isRaw?: boolean;
}

/** From `offset` to the next mark, the bytes are all code or all data, and no symbol lies inside. */
interface Mark {
  readonly offset: number;
  readonly isCode: boolean;
}

export const Use = { symbol: 1, destination: 2, relocation: 4 } as const;

const MAPPING_SYMBOL = /^\$[adt](\.|$)/;

/** Without the Thumb bit. */
export function offsetOf(symbol: ObjectSymbol): number {
  return symbol.type === "function" ? symbol.value - (symbol.value & 1) : symbol.value;
}

export function isOrdinary({ name, type }: ObjectSymbol): boolean {
  return name !== "" && type !== "file" && !MAPPING_SYMBOL.test(name);
}

function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

export class SectionMap {
  readonly bytes: Buffer;
  readonly address: number;
  readonly isExecutable: boolean;
  readonly hasMappingSymbols: boolean;
  readonly marks: readonly Mark[];
  readonly symbols: ReadonlyMap<number, readonly ObjectSymbol[]>;
  readonly relocations: ReadonlyMap<number, readonly Relocation[]>;
  /** `Use` bits by offset. One past the end is for a label in an empty section. */
  readonly uses: Uint8Array;

  constructor(
    readonly object: ObjectMap,
    readonly section: PlacedSection,
    symbols: readonly ObjectSymbol[],
    private readonly labelPrefix: string,
  ) {
    this.bytes = Buffer.from(section.bytes.buffer, section.bytes.byteOffset, section.bytes.length);
    this.address = section.address ?? 0;
    this.isExecutable = (section.flags & SectionFlag.execute) !== 0;
    this.symbols = groupBy(symbols.filter(isOrdinary), offsetOf);
    this.relocations = groupBy(section.relocations, (relocation) => relocation.offsetBytes);
    this.uses = new Uint8Array(this.bytes.length + 1);
    for (const offset of this.symbols.keys()) this.uses[offset] |= Use.symbol;
    for (const offset of this.relocations.keys()) this.uses[offset] |= Use.relocation;
    const mapping = new Map(
      symbols.filter(({ name }) => MAPPING_SYMBOL.test(name)).map(({ name, value }) => [value, name[1] === "t"]),
    );
    this.hasMappingSymbols = mapping.size > 0 && !section.isRaw;
    let isCode = this.isExecutable;
    this.marks = [...new Set([0, ...mapping.keys(), ...this.symbols.keys()])]
      .filter((offset) => offset >= 0 && offset < this.bytes.length)
      .sort((first, second) => first - second)
      .map((offset) => {
        isCode = this.isExecutable && (mapping.get(offset) ?? isCode);
        return { offset, isCode };
      });
  }

  /** An offset in this section, though perhaps beyond its ends. */
  destinationOf(reading: Reading, offset: number): number {
    return reading.destination((this.address & 3) + offset) - (this.address & 3);
  }

  markDestination(offset: number): void {
    this.uses[offset] |= Use.destination;
  }

  isDestination(offset: number): boolean {
    return (this.uses[offset] & Use.destination) !== 0;
  }

  isRelocated(offset: number): boolean {
    return (this.uses[offset] & Use.relocation) !== 0;
  }

  /** Offsets must not go down from one call of the result to the next. */
  spanCursor(): (offset: number) => Span | null {
    const { spans } = this.section;
    let index = 0;
    return (offset) => {
      while (index < spans.length && spans[index].offsetBytes + spans[index].sizeBytes <= offset) index++;
      return index < spans.length && spans[index].offsetBytes <= offset ? spans[index] : null;
    };
  }

  symbolsAt(offset: number): readonly ObjectSymbol[] {
    // `uses` does not cover what has no bytes in the file.
    return offset >= this.uses.length || this.uses[offset] & Use.symbol ? (this.symbols.get(offset) ?? none) : none;
  }

  localLabel(offset: number): string {
    return this.labelPrefix + hex(this.address + offset);
  }

  /** Empty if the callee has no name. */
  calleeName(reading: Reading, offset: number): string {
    const relocated = this.relocations.get(offset)?.[0].symbol;
    return relocated?.name ?? this.nameAt(this.destinationOf(reading, offset));
  }

  /** The symbol at an offset, which in an executable may lie in another section; empty if there is none. */
  nameAt(offset: number): string {
    return this.symbols.get(offset)?.[0].name ?? this.object.nameAtAddress(this.address + offset);
  }
}

export class ObjectMap {
  readonly sections: ReadonlyMap<ObjectSection, SectionMap>;
  /** Whether any call may have a jump table after it. */
  readonly namesCaseHelper: boolean;
  private readonly namesByAddress = new Map<number, string>();

  /** `isLinked` means that sections have their final addresses. */
  constructor(
    readonly file: ObjectFile,
    readonly isLinked: boolean,
  ) {
    const symbols = groupBy(file.symbols, (symbol) => symbol.section);
    this.namesCaseHelper = file.symbols.some(({ name }) => name.startsWith("__") && tableAfterCall(name, 0));
    const firstCode = file.sections.find(({ flags, sizeBytes }) => flags & SectionFlag.execute && sizeBytes > 0);
    this.sections = new Map(
      file.sections.map((section, index) => {
        const isUnambiguous = section === firstCode || (isLinked && section.flags & SectionFlag.execute);
        return [
          section,
          new SectionMap(this, section, symbols.get(section) ?? none, isUnambiguous ? ".L" : `.L${index}_`),
        ];
      }),
    );
    if (!isLinked) return;
    for (const { section, address, symbols: named } of this.sections.values()) {
      if (section.flags & SectionFlag.alloc)
        for (const [offset, [{ name }]] of named) this.namesByAddress.set(address + offset, name);
    }
  }

  /** Empty if there is none, or if the object is not linked. */
  nameAtAddress(address: number): string {
    return this.namesByAddress.get(address) ?? "";
  }
}
