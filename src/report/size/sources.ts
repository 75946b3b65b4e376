/** Which source file a symbol came from. */
import { sourceFilesByAddress } from "../../dwarf/read-lines.js";
import type { ObjectSymbol } from "../../elf/object.js";
import { addTo, lastStartingBy } from "../../support/lists.js";
import type { Subject } from "../inspect/inspect-object.js";
import { isOrdinary, offsetOf } from "../inspect/object-map.js";

export const UNKNOWN_FILE = "[unknown]";

/** A null symbol stands for unnamed bytes, whose file is known only if the object has just one. */
export type SourceFinder = (symbol: ObjectSymbol | null, address: number) => string | null;

/** A place whose file is known: that of a local symbol, which follows its file's symbol in the table. */
interface Landmark {
  readonly start: number;
  readonly path: string;
  nextPath: string;
}

function filesOfLocals(symbols: readonly ObjectSymbol[]): Map<ObjectSymbol, string> {
  const files = new Map<ObjectSymbol, string>();
  let current = "";
  for (const symbol of symbols) {
    if (symbol.type === "file") current = symbol.name;
    // GNU ld lists the hidden symbols that it made local under a file with no name, and GCC its link-time objects.
    else if (symbol.binding === "local" && symbol.visibility === "default" && (current || !isOrdinary(symbol)))
      files.set(symbol, current || UNKNOWN_FILE);
  }
  return files;
}

function landmarksBySection(files: ReadonlyMap<ObjectSymbol, string>): Map<ObjectSymbol["section"], Landmark[]> {
  const sections = new Map<ObjectSymbol["section"], Landmark[]>();
  for (const [symbol, path] of files) {
    // A plain label may be at the end of its file's bytes.
    if (symbol.sizeBytes > 0 || (symbol.name && !isOrdinary(symbol)))
      addTo(sections, symbol.section, { start: offsetOf(symbol), path, nextPath: "" });
  }
  for (const landmarks of sections.values()) {
    landmarks.sort((first, second) => first.start - second.start);
    for (let at = 1; at < landmarks.length; at++) landmarks[at - 1].nextPath = landmarks[at].path;
  }
  return sections;
}

/** Each file's code starts with a mapping symbol. Its data need not, so there the next landmark must agree. */
function fileAround(landmarks: readonly Landmark[], symbol: ObjectSymbol): string | undefined {
  const landmark = lastStartingBy(landmarks, offsetOf(symbol));
  const isSure = symbol.type !== "object" || landmark?.start === symbol.value || landmark?.nextPath === landmark?.path;
  return isSure ? landmark?.path : undefined;
}

/** Line tables place functions. Without them, local symbols place themselves and the global ones among them. */
export function sourcesIn({ name, file, isLinked }: Subject): SourceFinder {
  const fileSymbols = file.symbols.filter(({ type }) => type === "file");
  if (!isLinked && fileSymbols.length < 2) return () => fileSymbols[0]?.name || name;
  const byAddress = isLinked ? sourceFilesByAddress(file, name) : new Map<number, string>();
  const locals = filesOfLocals(file.symbols);
  const landmarks = landmarksBySection(locals);
  // A file symbol may have no folder, so borrow the line table's spelling where only one fits.
  const paths = new Map<string, string>();
  for (const path of new Set(byAddress.values())) {
    const base = path.slice(path.lastIndexOf("/") + 1);
    paths.set(base, paths.has(base) ? base : path);
  }
  return (symbol, address) => {
    if (!symbol) return null;
    const listed = locals.get(symbol) ?? fileAround(landmarks.get(symbol.section) ?? [], symbol) ?? UNKNOWN_FILE;
    return (symbol.type === "function" && byAddress.get(address)) || (paths.get(listed) ?? listed);
  };
}
