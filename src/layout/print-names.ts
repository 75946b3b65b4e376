/** How assembly text spells strings, symbols and places in sections. */
import { SectionFlag } from "../elf/constants.js";
import type { ObjectSection, ObjectSymbol } from "../elf/object.js";

export function quotedBytes(bytes: Uint8Array): string {
  const escaped = (byte: number): string => {
    const character = String.fromCharCode(byte);
    if (character === '"' || character === "\\") return `\\${character}`;
    if (character === "\n") return "\\n";
    return byte >= 0x20 && byte < 0x7f ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  };
  return `"${Array.from(bytes, escaped).join("")}"`;
}

/** Assemblers take no escapes in a quoted name but those of the quote and the backslash. */
export function spelled(name: string): string {
  if (/^[A-Za-z_.][\w.$]*$/.test(name)) return name;
  return `"${name.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16)}`)}"`;
}

export function plus(text: string, addend: number): string {
  return addend === 0 ? text : `${text}${addend > 0 ? "+" : ""}${addend}`;
}

export function isMapping(symbol: ObjectSymbol): boolean {
  return symbol.binding === "local" && (symbol.name === "$t" || symbol.name === "$d");
}

export function offsetOfSymbol({ type, value }: ObjectSymbol): number {
  return type === "function" ? value - (value % 2) : value;
}

/** Invents labels for places that something refers to. */
export class PlaceNames {
  private readonly bySection = new Map<ObjectSection, Map<number, string>>();
  private readonly renamed = new Map<ObjectSymbol, string>();
  private count = 0;
  private readonly prefix: string = ".L_";

  constructor(symbols: readonly ObjectSymbol[]) {
    while (symbols.some(({ name }) => name.startsWith(this.prefix))) this.prefix += "_";
    const taken = new Set(symbols.filter(({ binding }) => binding !== "local").map(({ name }) => name));
    for (const symbol of symbols) {
      if (symbol.binding !== "local" || symbol.type === "file" || isMapping(symbol)) continue;
      if (taken.has(symbol.name)) this.renamed.set(symbol, `${symbol.name}${this.prefix}${this.renamed.size}`);
      taken.add(symbol.name);
    }
  }

  /** An object may have several local symbols of one name, but text cannot. */
  spell(symbol: ObjectSymbol): string {
    return spelled(this.renamed.get(symbol) ?? symbol.name);
  }

  in(section: ObjectSection): Map<number, string> {
    const names = this.bySection.get(section) ?? new Map<number, string>();
    this.bySection.set(section, names);
    return names;
  }

  /** A label stands inside the section, and in code at an even offset; whatever is left over is added to it. */
  of(section: ObjectSection, offsetBytes: number): string {
    const thumbBit = section.flags & SectionFlag.execute ? offsetBytes % 2 : 0;
    const anchorBytes = offsetBytes < 0 || offsetBytes > section.sizeBytes ? 0 : offsetBytes - thumbBit;
    const names = this.in(section);
    const name = names.get(anchorBytes) ?? `${this.prefix}${this.count++}`;
    names.set(anchorBytes, name);
    return plus(name, offsetBytes - anchorBytes);
  }

  /** As an operand, where a bare `r0` or `sp` would be a register. */
  ofSymbol(symbol: ObjectSymbol, addend: number): string {
    const { type, section, name } = symbol;
    if (type === "section" && typeof section !== "string") return this.of(section, addend);
    return plus(
      /^([a-z]\d+|sp|lr|pc|ip|fp|sl|sb|wr)$/i.test(name) ? `(${this.spell(symbol)})` : this.spell(symbol),
      addend,
    );
  }
}
