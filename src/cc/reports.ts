/** What joining a program into one object takes away: frame sizes, and sizes by source file. */
import type { Compilation } from "../driver/compile.js";
import { SectionFlag, SectionType } from "../elf/constants.js";
import type { ObjectFile, ObjectSymbol } from "../elf/object.js";
import type { IrFunction } from "../ir/module.js";
import { claimsOf } from "../report/size/claims.js";
import { largestFirst, sumBy, total } from "../report/size/report.js";
import { addTo } from "../support/lists.js";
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
  const sections = object.sections.filter(
    ({ flags, type }) => flags & SectionFlag.alloc && type !== SectionType.armExidx,
  );
  const symbols = new Map<ObjectSymbol["section"], ObjectSymbol[]>();
  for (const symbol of object.symbols) addTo(symbols, symbol.section, symbol);
  const claims = sections.flatMap((section) =>
    claimsOf(section, symbols.get(section) ?? []).map(({ start, end, symbol }) => ({
      name: symbol ? sourceOf(symbol.name) : SHARED,
      flashBytes: section.type === SectionType.nobits ? 0 : end - start,
      ramBytes: section.flags & SectionFlag.write ? end - start : 0,
    })),
  );
  const line = (flash: number | string, ram: number | string, name: string): string =>
    `${String(flash).padStart(8)}${String(ram).padStart(8)}  ${name}\n`;
  const rows = [
    ...[...sumBy(claims, ({ name }) => name).values()].sort(largestFirst),
    { name: "total", ...total(claims) },
  ];
  return [line("flash", "RAM", "file"), ...rows.map((row) => line(row.flashBytes, row.ramBytes, row.name))].join("");
}
