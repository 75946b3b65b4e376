/** What joining a program into one object takes away: frame sizes, and sizes by source file. */
import type { Compilation } from "../driver/compile.js";
import { SectionFlag, SectionType } from "../elf/constants.js";
import type { ObjectFile } from "../elf/object.js";
import type { IrFunction } from "../ir/module.js";
import type { Part } from "./plan.js";

const SHARED = "(shared code, pools and strings)";

/** The source file of a symbol, allowing for suffixes that passes add. Files can have local symbols of one name. */
export function sourceFinder(parts: readonly Part[]): (symbol: string) => string {
  const sources = new Map<string, string[]>();
  for (const { definitions, sourcePath } of parts) {
    for (const { name, isLocal, linkage } of definitions) {
      const earlier = sources.get(name) ?? [];
      if (isLocal) sources.set(name, [...earlier, sourcePath]);
      else if (linkage === "external" || earlier.length === 0) sources.set(name, [sourcePath]);
    }
  }
  return (symbol) => {
    for (let name = symbol; name; name = name.replace(/\.?[^.]*$/, "")) {
      const paths = sources.get(name);
      if (paths) return paths.join(" or ");
    }
    return SHARED;
  };
}

function growsItsFrame({ blocks }: IrFunction): boolean {
  return blocks.some((block, at) =>
    block.instructions().some(({ op, operands }) => op === "alloca" && (at > 0 || operands[0].kind !== "integer")),
  );
}

/** In the format of `-fstack-usage`. */
export function stackUsage({ units }: Compilation, sourceOf: (symbol: string) => string): string {
  return units
    .map(({ unit, owner, stackBytes }) => {
      const { name } = unit.label;
      const kind = name === owner.name && growsItsFrame(owner) ? "dynamic" : "static";
      return `${sourceOf(name)}:0:0:${name}\t${stackBytes}\t${kind}\n`;
    })
    .join("");
}

/** A function that was inlined counts where it landed. The rows add up to the object. */
export function sizesByFile(object: ObjectFile, sourceOf: (symbol: string) => string): string {
  const rows = new Map<string, { flash: number; ram: number }>();
  const total = { flash: 0, ram: 0 };
  for (const section of object.sections.filter(
    ({ flags, type }) => flags & SectionFlag.alloc && type !== SectionType.armExidx,
  )) {
    const credit = (source: string, bytes: number): void => {
      const row = rows.get(source) ?? { flash: 0, ram: 0 };
      for (const each of [row, total]) {
        if (section.type !== SectionType.nobits) each.flash += bytes;
        if (section.flags & SectionFlag.write) each.ram += bytes;
      }
      rows.set(source, row);
    };
    const symbols = object.symbols.filter((symbol) => symbol.section === section && symbol.sizeBytes > 0);
    let end = 0;
    for (const { name, type, value, sizeBytes } of symbols.sort((a, b) => a.value - b.value)) {
      const start = type === "function" ? value & ~1 : value;
      credit(SHARED, Math.max(0, start - end));
      credit(sourceOf(name), Math.max(0, start + sizeBytes - Math.max(start, end)));
      end = Math.max(end, start + sizeBytes);
    }
    credit(SHARED, section.sizeBytes - end);
  }
  const line = (flash: number | string, ram: number | string, name: string): string =>
    `${String(flash).padStart(8)}${String(ram).padStart(8)}  ${name}\n`;
  const sorted = [...rows]
    .filter(([, { flash, ram }]) => flash + ram > 0)
    .sort(([, a], [, b]) => b.flash - a.flash || b.ram - a.ram);
  return [
    line("flash", "RAM", "file"),
    ...sorted.map(([name, { flash, ram }]) => line(flash, ram, name)),
    line(total.flash, total.ram, "total"),
  ].join("");
}
