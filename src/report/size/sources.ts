/** Which source file a symbol came from. */
import { sourceFilesByAddress } from "../../dwarf/read-lines.js";
import type { ObjectSymbol } from "../../elf/object.js";
import type { Subject } from "../inspect/inspect-object.js";

export const UNKNOWN_FILE = "[unknown]";

/** A null symbol stands for unnamed bytes. */
export type SourceFinder = (symbol: ObjectSymbol | null, address: number) => string;

/** An object has one source. In a linked file, line tables place functions, and file symbols place what is local. */
export function sourcesIn({ name, file, isLinked }: Subject): SourceFinder {
  if (!isLinked) {
    const source = file.symbols.find(({ type }) => type === "file")?.name || name;
    return () => source;
  }
  const byAddress = sourceFilesByAddress(file, name);
  const fileSymbols = new Map<ObjectSymbol, string>();
  let current = "";
  for (const symbol of file.symbols) {
    if (symbol.type === "file") current = symbol.name;
    else if (symbol.binding === "local" && symbol.visibility === "default") fileSymbols.set(symbol, current);
  }
  // A file symbol has no folder, so borrow the line table's spelling where only one fits.
  const paths = new Map<string, string>();
  for (const path of new Set(byAddress.values())) {
    const base = path.slice(path.lastIndexOf("/") + 1);
    paths.set(base, paths.has(base) ? base : path);
  }
  return (symbol, address) => {
    const listed = (symbol && fileSymbols.get(symbol)) || UNKNOWN_FILE;
    return (symbol?.type === "function" && byAddress.get(address)) || (paths.get(listed) ?? listed);
  };
}
