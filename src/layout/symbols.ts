/** Makes the object's symbols from labels whose places are final. */
import { SectionFlag } from "../elf/constants.js";
import type { ObjectSection, ObjectSymbol } from "../elf/object.js";
import { InputError, present } from "../support/errors.js";
import { type Addresses, describe, isTemporary } from "./addresses.js";
import type { Row } from "./pieces.js";
import type { Label } from "./program.js";

export class SymbolTable {
  readonly all: ObjectSymbol[] = [];
  private readonly byLabel = new Map<Label, ObjectSymbol>();
  private readonly bySection = new Map<ObjectSection, ObjectSymbol>();

  constructor(
    private readonly addresses: Addresses,
    private readonly sections: ReadonlyMap<Row, ObjectSection>,
  ) {}

  sectionOf(row: Row): ObjectSection {
    return present(this.sections.get(row), "a section");
  }

  addLocal(name: string, type: ObjectSymbol["type"], section: ObjectSymbol["section"], value: number): ObjectSymbol {
    const symbol = { name, binding: "local", type, visibility: "default", section, value, sizeBytes: 0 } as const;
    this.all.push(symbol);
    return symbol;
  }

  /** Adds every symbol that belongs in the table even if nothing refers to it. */
  addNamed(): void {
    const { addresses } = this;
    const add = (label: Label): void => {
      try {
        const meant = addresses.equateValue(label);
        const isAnotherName = meant && (meant.label || meant.minus) && !addresses.positionOf(label);
        if (!isAnotherName) this.of(label);
      } catch (error) {
        addresses.record(null, error);
      }
    };
    addresses.placedSymbols.forEach(add);
    addresses.program.symbols.forEach((label) => {
      if (addresses.placeOf(label) || isTemporary(label)) return;
      if (addresses.isDefined(label) || label.binding === "global") add(label);
    });
  }

  of(label: Label): ObjectSymbol {
    // Text names a section by a label at its start. An offset from that must outlive the merging of entries.
    const place = label.name === "" ? this.addresses.placeOf(label) : undefined;
    if (place?.offsetBytes === 0 && place.row.section.flags & SectionFlag.merge) {
      return this.ofSection(this.sectionOf(place.row));
    }
    let symbol = this.byLabel.get(label);
    if (!symbol) {
      symbol = this.make(label);
      this.byLabel.set(label, symbol);
      this.all.push(symbol);
    }
    return symbol;
  }

  /** What a word of data names: the section where that will do, which keeps temporary labels out of the table. */
  forData(label: Label): { symbol: ObjectSymbol; addend: number } {
    const position = label.binding === "local" ? this.addresses.positionOf(label) : null;
    const needsOwn =
      !position ||
      this.addresses.typeOf(label) === "function" ||
      position.row.section.flags & (SectionFlag.merge | SectionFlag.tls);
    if (needsOwn) return { symbol: this.of(label), addend: 0 };
    return { symbol: this.ofSection(this.sectionOf(position.row)), addend: position.offsetBytes };
  }

  ofSection(section: ObjectSection): ObjectSymbol {
    let symbol = this.bySection.get(section);
    if (!symbol) {
      symbol = this.addLocal("", "section", section, 0);
      this.bySection.set(section, symbol);
    }
    return symbol;
  }

  private make(label: Label): ObjectSymbol {
    const { addresses } = this;
    const { binding, visibility } = label;
    const name = label.name || `.Ltmp${this.all.length}`;
    const external = binding === "weak" ? binding : "global";
    const common = addresses.program.commons.get(label);
    if (common) {
      const { alignBytes, sizeBytes } = common;
      return { name, binding: external, type: "object", visibility, section: "common", value: alignBytes, sizeBytes };
    }
    const position = addresses.positionOf(label);
    const type = position && position.row.section.flags & SectionFlag.tls ? "tls" : addresses.typeOf(label);
    const sizeBytes = this.sizeOf(label);
    if (position) {
      const value = position.offsetBytes | (type === "function" ? 1 : 0);
      return { name, binding, type, visibility, section: this.sectionOf(position.row), value, sizeBytes };
    }
    const meant = addresses.equateValue(label);
    if (meant) {
      const value = Number(BigInt.asUintN(32, meant.constant));
      return { name, binding, type, visibility, section: "absolute", value, sizeBytes };
    }
    if (isTemporary(label)) throw new InputError(`${describe(label)} is not defined`);
    return { name, binding: external, type, visibility, section: "undefined", value: 0, sizeBytes };
  }

  private sizeOf(label: Label): number {
    const { addresses } = this;
    const last = addresses.lastPieces.get(label);
    if (last) return last.endBytes - present(addresses.placeOf(label)).offsetBytes;
    const stated = addresses.program.sizes.get(label);
    if (stated !== undefined) return Number(addresses.constantOf(stated, `the size of ${describe(label)}`));
    const meant = addresses.equateValue(label);
    return meant?.label && meant.constant === 0n ? this.sizeOf(meant.label) : 0;
  }
}
