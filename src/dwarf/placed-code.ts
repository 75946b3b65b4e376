/** Where layout has put each unit's items, and labels for such places. */
import type { ObjectFile, ObjectSection, ObjectSymbol, Span } from "../elf/object.js";
import type { IrFunction } from "../ir/module.js";
import { offsetFrom } from "../layout/addresses.js";
import { layOut } from "../layout/lay-out.js";
import { type CodeItem, Label, Program, type Provenance, type SourceItem } from "../layout/program.js";
import type { Target } from "../target/target.js";
import type { FollowedUnit } from "./follow-frames.js";
import type { Distance } from "./writer.js";

export interface DescribedUnit extends FollowedUnit {
  readonly owner: IrFunction;
}

export interface PlacedItem {
  readonly item: CodeItem;
  /** Its instructions. */
  readonly spans: Span[];
}

export interface PlacedCode {
  readonly home: DescribedUnit;
  readonly section: ObjectSection;
  /** In order of address. Those that take no room are left out. */
  readonly items: PlacedItem[];
  readonly startBytes: number;
  endBytes: number;
}

/** Each item has a provenance of its own, which its spans share. */
export function findPlacedCode(object: ObjectFile, units: readonly DescribedUnit[]): PlacedCode[] {
  const sources = new Map<Provenance | null, { home: DescribedUnit; item: CodeItem }>();
  for (const home of units)
    for (const item of home.unit.items) if (item.provenance) sources.set(item.provenance, { home, item });
  const placed: PlacedCode[] = [];
  for (const section of object.sections) {
    let code: PlacedCode | undefined;
    for (const span of section.spans) {
      const source = span.content === "code" ? sources.get(span.provenance) : undefined;
      if (!source) continue;
      const { home, item } = source;
      if (code?.home !== home) {
        code = { home, section, items: [], startBytes: span.offsetBytes, endBytes: 0 };
        placed.push(code);
      }
      const last = code.items.at(-1);
      if (last?.item === item) last.spans.push(span);
      else code.items.push({ item, spans: [span] });
      code.endBytes = span.offsetBytes + span.sizeBytes;
    }
  }
  return placed;
}

/** Debug sections for an object that is already laid out, so that they cannot change it. */
export class DebugSections {
  private readonly program: Program;
  /** In `program`, an undefined symbol stands for each of the object's that is needed. */
  private readonly standIns = new Map<ObjectSymbol, Label>();
  private readonly sectionSymbols = new Map<ObjectSymbol["section"], ObjectSymbol>();
  private readonly offsets = new Map<Label, number>();

  constructor(
    private readonly object: ObjectFile,
    target: Target,
  ) {
    this.program = new Program(target);
    for (const symbol of object.symbols) if (symbol.type === "section") this.sectionSymbols.set(symbol.section, symbol);
  }

  ofSymbol(symbol: ObjectSymbol): Label {
    const label = this.standIns.get(symbol) ?? this.program.symbol(`${this.standIns.size}`);
    this.standIns.set(symbol, label);
    return label;
  }

  at(section: ObjectSection, offsetBytes: number): Label {
    const symbol: ObjectSymbol = this.sectionSymbols.get(section) ?? {
      name: "",
      binding: "local",
      type: "section",
      visibility: "default",
      section,
      value: 0,
      sizeBytes: 0,
    };
    this.sectionSymbols.set(section, symbol);
    const label = new Label();
    this.program.equates.set(label, offsetFrom(this.ofSymbol(symbol), offsetBytes));
    this.offsets.set(label, offsetBytes);
    return label;
  }

  readonly distance: Distance = (from, to) => (this.offsets.get(to) ?? 0) - (this.offsets.get(from) ?? 0);

  /** Returns a label for the start of the items. */
  append(name: string, items: readonly SourceItem[]): Label {
    const label = new Label();
    const section = this.program.section(name);
    section.items.push({ kind: "label", label, provenance: null });
    for (const item of items) section.items.push(item);
    return label;
  }

  /** The object with the sections added. */
  finish(): ObjectFile {
    const { object } = this;
    const debug = layOut(this.program);
    const meant = new Map(Array.from(this.standIns, ([symbol, { name }]) => [name, symbol]));
    const sections = debug.sections.filter(({ name }) => name.startsWith(".debug_"));
    for (const { relocations } of sections) {
      relocations.forEach((relocation, at) => {
        const symbol = relocation.symbol?.section === "undefined" && meant.get(relocation.symbol.name);
        if (symbol) relocations[at] = { ...relocation, symbol };
      });
    }
    const added = debug.symbols.filter(({ section }) => section !== "undefined");
    const symbols = [...new Set([...object.symbols, ...this.sectionSymbols.values(), ...added])];
    return { ...object, sections: [...object.sections, ...sections], symbols };
  }
}
