/** What one source file's compilation unit says about code: its functions, what is inlined in them, and its lines. */
import type { Origin } from "../ir/instruction.js";
import type { Module } from "../ir/module.js";
import type { Label } from "../layout/program.js";
import type { AddressRange } from "./address-index.js";
import { Declarations } from "./declarations.js";
import { Attribute, DWARF_VERSION, type Entry, Tag } from "./entries.js";
import { type LineRow, type LineSequence, RowFlag, writeLineProgram } from "./line-program.js";
import { attachedNode, type DebugNode } from "./nodes.js";
import type { DebugSections, PlacedCode, PlacedItem } from "./placed-code.js";
import { DwarfWriter } from "./writer.js";

/** By the start of the name after `DW_LANG_`. DWARF 4 has one number for all versions of C++, and C99 stands for C. */
const languages = Object.entries({ C_plus_plus: 0x04, Rust: 0x1c });
const LANGUAGE_C = 0x0c;
/** It stops a debugger from calling the function or reading its result by the standard convention. */
const NOT_CALLABLE = 3;

/** The DILocation of the code itself, and then those of the calls that it was inlined at, from the inside out. */
function locationsOf(origin: Origin, { metadata }: Module): DebugNode[] {
  const locations: DebugNode[] = [];
  const pending = [origin];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.inlining) pending.push(next.inlining.call, next.inlining.body);
    else for (const location of attachedNode(metadata, next)?.chain("inlinedAt") ?? []) locations.push(location);
  }
  return locations;
}

const isFrameCode = ({ item }: PlacedItem): boolean => item.provenance?.madeBy === "frame";

/**
 * A stretch of code from one place in the source. It lasts until the next, so it takes in code from no line.
 * The lines that a call of outlined code has replaced are empty stretches in front of it.
 */
interface Stretch {
  readonly offsetBytes: number;
  readonly locations: readonly DebugNode[];
}

export function stretchesOf({ items }: PlacedCode, module: Module): Stretch[] {
  return items.flatMap((placed) => {
    const origin = isFrameCode(placed) ? undefined : placed.item.provenance?.origin;
    const { offsetBytes } = placed.spans[0];
    return (origin ? [...(origin.replaced ?? []), origin] : [])
      .map((each) => ({ offsetBytes, locations: locationsOf(each, module) }))
      .filter(({ locations }) => locations[0]?.number("line"));
  });
}

/** One copy of a function: on its own, or inlined at `call`. */
interface Instance {
  readonly entry: Entry;
  readonly subprogram: DebugNode | null;
  readonly call: DebugNode | null;
  readonly ranges: [startBytes: number, endBytes: number][];
  readonly inner: Instance[];
}

export class CompileUnit {
  readonly declarations: Declarations;
  private readonly sequences: LineSequence[] = [];
  readonly ranges: AddressRange[] = [];

  constructor(
    private readonly node: DebugNode,
    private readonly sections: DebugSections,
  ) {
    this.declarations = new Declarations(node);
  }

  /** `subprogram` is null for a function that thimble made out of parts of others. */
  addFunction(code: PlacedCode, subprogram: DebugNode | null, stretches: readonly Stretch[]): void {
    const { declarations, sections } = this;
    const { section, startBytes, endBytes, home } = code;
    const [start, end] = [sections.at(section, startBytes), sections.at(section, endBytes)];
    const entry = declarations.root.add(Tag.subprogram);
    entry.set(Attribute.lowPc, { address: start }).set(Attribute.highPc, endBytes - startBytes);
    if (subprogram) entry.set(Attribute.abstractOrigin, declarations.entryOf(subprogram));
    else entry.set(Attribute.name, home.owner.name).set(Attribute.artificial, true);
    entry.set(Attribute.callingConvention, home.owner.isLocal && NOT_CALLABLE);
    this.ranges.push([start, end]);
    this.sequences.push({ rows: this.rowsOf(code, subprogram, stretches), end });
    this.addInlined(code, { entry, subprogram, call: null, ranges: [], inner: [] }, stretches);
  }

  /** Writes the line table, and returns the unit's entry. */
  finish(): Entry {
    const { node, declarations, sections, sequences } = this;
    const { root, files } = declarations;
    for (const type of [...node.list("enums"), ...node.list("retainedTypes")])
      if (type.kind.endsWith("Type")) declarations.entryOf(type);
    declarations.finish();
    const language = languages.find(([name]) => node.text("language").startsWith(`DW_LANG_${name}`));
    const lines = writeLineProgram({ version: DWARF_VERSION, files, sequences }, sections.distance);
    root.set(Attribute.producer, `${node.text("producer")} with thimble`);
    root.set(Attribute.language, language?.[1] ?? LANGUAGE_C);
    root.set(Attribute.name, files[0].name).set(Attribute.folder, files[0].directory);
    root.set(Attribute.lineTable, { sectionOffset: sections.append(".debug_line", lines) });
    if (this.ranges.length > 0) this.setRanges(root.set(Attribute.lowPc, { address: 0 }), this.ranges);
    return root;
  }

  private setRanges(entry: Entry, ranges: readonly AddressRange[]): void {
    const writer = new DwarfWriter();
    for (const label of ranges.flat()) writer.address(label);
    writer.value(0, 8);
    entry.set(Attribute.ranges, { sectionOffset: this.sections.append(".debug_ranges", writer.finish()) });
  }

  private rowsOf(code: PlacedCode, subprogram: DebugNode | null, stretches: readonly Stretch[]): LineRow[] {
    const rows: LineRow[] = [];
    const add = (offsetBytes: number, scope: DebugNode | null, line: number, column: number, flags: number): void => {
      const file = this.declarations.fileNumber(scope);
      const last = rows.at(-1);
      const isNewLine = last?.line !== line || last.file !== file;
      if (file === 0 || !(isNewLine || flags !== 0 || last?.column !== column)) return;
      const label = this.sections.at(code.section, offsetBytes);
      const isStatement = isNewLine || flags !== 0;
      rows.push({ label, file, line, column, flags: flags | (isStatement ? RowFlag.statement : 0), discriminator: 0 });
    };
    const firstLine = subprogram?.number("scopeLine") || (subprogram?.number("line") ?? 0);
    const bodyBytes = code.items.find((placed) => !isFrameCode(placed))?.spans[0].offsetBytes ?? code.startBytes;
    add(code.startBytes, subprogram, firstLine, 0, 0);
    // The body may begin by moving arguments, which belongs to no line; a breakpoint goes after that if it safely can.
    const branchBytes = code.items.find(({ item }) => item.kind !== "instruction" && item.kind !== "literal");
    const firstBytes = stretches[0]?.offsetBytes ?? code.endBytes;
    const endsAtFirst = firstBytes <= (branchBytes?.spans[0].offsetBytes ?? code.endBytes - 1);
    if (!endsAtFirst) add(bodyBytes, subprogram, firstLine, 0, RowFlag.prologueEnd);
    for (const {
      offsetBytes,
      locations: [location],
    } of stretches) {
      const flags = endsAtFirst && offsetBytes === firstBytes ? RowFlag.prologueEnd : 0;
      add(offsetBytes, location.get("scope"), location.number("line"), location.number("column"), flags);
    }
    return rows;
  }

  private instanceIn(outer: Instance, subprogram: DebugNode, call: DebugNode | null): Instance {
    const known = outer.inner.findLast((each) => each.call === call && each.subprogram === subprogram);
    if (known) return known;
    const entry = outer.entry.add(Tag.inlined_subroutine);
    entry.set(Attribute.abstractOrigin, this.declarations.entryOf(subprogram));
    const file = this.declarations.fileNumber(call?.get("scope") ?? null);
    if (call && file > 0) {
      entry.set(Attribute.callFile, file);
      entry.set(Attribute.callLine, call.number("line")).set(Attribute.callColumn, call.number("column"));
    }
    const instance = { entry, subprogram, call, ranges: [], inner: [] };
    outer.inner.push(instance);
    return instance;
  }

  private addInlined({ section, endBytes }: PlacedCode, own: Instance, stretches: readonly Stretch[]): void {
    const instances = new Set<Instance>();
    stretches.forEach(({ offsetBytes, locations }, at) => {
      const untilBytes = stretches[at + 1]?.offsetBytes ?? endBytes;
      if (untilBytes === offsetBytes) return;
      let instance = own;
      for (let depth = locations.length - 1; depth >= 0; depth--) {
        const { subprogram } = locations[depth];
        const call = locations[depth + 1] ?? null;
        if (!subprogram || (!call && subprogram === own.subprogram)) continue;
        instance = this.instanceIn(instance, subprogram, call);
        instances.add(instance);
        const last = instance.ranges.at(-1);
        if (last?.[1] === offsetBytes) last[1] = untilBytes;
        else instance.ranges.push([offsetBytes, untilBytes]);
      }
    });
    const labelAt = (offsetBytes: number): Label => this.sections.at(section, offsetBytes);
    for (const { entry, ranges } of instances)
      this.setRanges(
        entry,
        ranges.map(([from, to]) => [labelAt(from), labelAt(to)]),
      );
  }
}
