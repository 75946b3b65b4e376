/** Flash, RAM and fixed addresses are too far apart for a branch, so calls between them go through a veneer. */
import { RelocationType } from "../elf/constants.js";
import type { ObjectSection, ObjectSymbol, Relocation } from "../elf/object.js";
import type { Target } from "../target/target.js";
import { outputNameOf } from "./place.js";
import { veneerTemplate } from "./runtime.js";
import type { SymbolTable } from "./symbols.js";

export interface Veneers {
  readonly sections: readonly ObjectSection[];
  readonly symbols: readonly ObjectSymbol[];
  readonly byCall: ReadonlyMap<Relocation, ObjectSymbol>;
}

const isInRam = (section: ObjectSection): boolean => outputNameOf(section) === ".data";

function isFar(from: ObjectSection, { type }: Relocation, callee: ObjectSymbol): boolean {
  if (type !== RelocationType.THM_CALL && type !== RelocationType.THM_JUMP24) return false;
  if (typeof callee.section === "string") return callee.section === "absolute";
  return callee.type === "function" && isInRam(from) !== isInRam(callee.section);
}

/** One veneer for each callee, in the callers' memory. */
export function makeVeneers(callers: readonly ObjectSection[], table: SymbolTable, target: Target): Veneers {
  const sections: ObjectSection[] = [];
  const symbols: ObjectSymbol[] = [];
  const byCall = new Map<Relocation, ObjectSymbol>();
  let template: ReturnType<typeof veneerTemplate> | undefined;

  const add = (sectionName: string, callee: ObjectSymbol): ObjectSymbol => {
    template ??= veneerTemplate(target);
    const thumbCallee: ObjectSymbol = { ...callee, binding: "local", value: (callee.value | 1) >>> 0 };
    const relocations = template.section.relocations.map((relocation) => ({ ...relocation, symbol: thumbCallee }));
    const section = { ...template.section, name: sectionName, relocations };
    const entry: ObjectSymbol = { ...template.entry, name: `__${callee.name}_veneer`, binding: "local", section };
    sections.push(section);
    symbols.push(entry, ...template.mappingSymbols.map((symbol) => ({ ...symbol, section })));
    return entry;
  };

  for (const sectionName of [".text.veneer", ".ramfunc.veneer"]) {
    const byCallee = new Map<ObjectSymbol, ObjectSymbol>();
    for (const caller of callers.filter((section) => isInRam(section) === sectionName.startsWith(".ramfunc"))) {
      for (const relocation of caller.relocations) {
        const callee = relocation.symbol && table.resolve(relocation.symbol);
        if (!callee || !isFar(caller, relocation, callee)) continue;
        const entry = byCallee.get(callee) ?? add(sectionName, callee);
        byCallee.set(callee, entry);
        byCall.set(relocation, entry);
      }
    }
  }
  return { sections, symbols, byCall };
}
