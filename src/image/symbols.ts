/** Symbol resolution over objects in memory, and what it makes reachable. */
import { SectionType } from "../elf/constants.js";
import type { ObjectFile, ObjectSection, ObjectSymbol } from "../elf/object.js";
import { InputError } from "../support/errors.js";

export interface NamedObject {
  /** What messages call it. */
  readonly name: string;
  readonly object: ObjectFile;
}

/** A strong definition beats a common one, which beats a weak one, which beats a reference. Among equals the first wins. */
function strength({ section, binding }: ObjectSymbol): number {
  if (section === "undefined") return binding === "weak" ? 0 : 1;
  if (section === "common") return 3;
  return binding === "weak" ? 2 : 4;
}

export class SymbolTable {
  /** The winner for each global name. */
  readonly globals = new Map<string, ObjectSymbol>();

  constructor(inputs: readonly NamedObject[]) {
    const definers = new Map<string, string>();
    for (const { name, object } of inputs) {
      for (const symbol of object.symbols.filter(({ binding }) => binding !== "local")) {
        const rival = this.globals.get(symbol.name);
        if (rival && strength(rival) === 4 && strength(symbol) === 4) {
          throw new InputError(`'${symbol.name}' is defined in both ${definers.get(symbol.name)} and ${name}`);
        }
        const isLargerCommon =
          rival?.section === "common" && symbol.section === "common" && symbol.sizeBytes > rival.sizeBytes;
        if (rival && strength(rival) >= strength(symbol) && !isLargerCommon) continue;
        this.globals.set(symbol.name, symbol);
        definers.set(symbol.name, name);
      }
    }
  }

  resolve(symbol: ObjectSymbol): ObjectSymbol {
    return symbol.binding === "local" ? symbol : (this.globals.get(symbol.name) ?? symbol);
  }

  isDefined(name: string): boolean {
    return (this.globals.get(name)?.section ?? "undefined") !== "undefined";
  }

  reachableFrom(roots: Iterable<ObjectSection>): Set<ObjectSection> {
    const reached = new Set(roots);
    for (const section of reached) {
      for (const { symbol } of section.relocations) {
        const home = symbol && this.resolve(symbol).section;
        if (home && typeof home !== "string") reached.add(home);
      }
    }
    return reached;
  }
}

export function redirectRelocations(
  sections: readonly ObjectSection[],
  resolve: (symbol: ObjectSymbol) => ObjectSymbol,
): void {
  for (const { relocations } of sections) {
    relocations.forEach((relocation, at) => {
      relocations[at] = { ...relocation, symbol: relocation.symbol && resolve(relocation.symbol) };
    });
  }
}

export function fileSymbol(name: string): ObjectSymbol {
  return { name, binding: "local", type: "file", visibility: "default", section: "absolute", value: 0, sizeBytes: 0 };
}

/** Without a file symbol, an object's local symbols would seem to be those of the object before. */
export function symbolsWithFile({ name, object: { symbols } }: NamedObject): readonly ObjectSymbol[] {
  const needsOne = symbols.some(({ binding }) => binding === "local") && !symbols.some(({ type }) => type === "file");
  return needsOne ? [fileSymbol(name), ...symbols] : symbols;
}

/** Several objects as one, which keeps the first one's build attributes. It takes over their sections. */
export function joinObjects(inputs: readonly NamedObject[]): ObjectFile {
  if (inputs.length === 1) return inputs[0].object;
  const table = new SymbolTable(inputs);
  const sections = inputs.flatMap(({ object }, at) =>
    object.sections.filter(({ type }) => at === 0 || type !== SectionType.armAttributes),
  );
  redirectRelocations(sections, (symbol) => table.resolve(symbol));
  const kept = new Set<ObjectSymbol["section"]>([...sections, "undefined", "absolute", "common"]);
  return {
    sections,
    symbols: inputs
      .flatMap(symbolsWithFile)
      .filter((symbol) => table.resolve(symbol) === symbol && kept.has(symbol.section)),
    groups: inputs
      .flatMap(({ object }) => object.groups)
      .map((group) => ({ ...group, signature: table.resolve(group.signature) })),
  };
}
