/**
 * Trial links of the objects as they are. The real linker thus decides which archive members take part, which of
 * several definitions wins, and what is dead, exactly as in a build file by file.
 */
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { runTool } from "../driver/tools.js";
import { isElf, readElf, startsWith } from "../elf/read.js";
import { type ArchiveMember, readArchive } from "../elf/read-archive.js";
import { isFile, readBytes, readText } from "../support/files.js";
import { MARKER_PREFIX } from "./carrier.js";
import { ToolFailure } from "./toolchain.js";

export interface Survey {
  /** For each global symbol, the files that name it, with the one whose definition wins first. */
  readonly mentions: ReadonlyMap<string, readonly string[]>;
  /** The global symbols that survive garbage collection; null if the trial did not get that far. */
  readonly liveNames: ReadonlySet<string> | null;
  /** Those of them whose winning definition is not weak. */
  readonly strongNames: ReadonlySet<string>;
}

/** The table that `--cref` adds to the map, which GNU ld and lld lay out alike. */
function parseCrossReferences(map: string): Map<string, string[]> | null {
  const table = map.split(/^Symbol +File\r?\n/m)[1];
  if (table === undefined) return null;
  const mentions = new Map<string, string[]>();
  let files: string[] = [];
  for (const [, symbol, file] of table.matchAll(/^(\S*) +(.+)/gm)) {
    if (symbol) {
      files = [];
      mentions.set(symbol, files);
    }
    files.push(file);
  }
  return mentions;
}

/** The objects that the linker calls `path` or `path(member)`. */
function objectReader(): (title: string) => Uint8Array[] {
  const archives = new Map<string, readonly ArchiveMember[] | "thin">();
  return (title) => {
    if (isFile(title)) return [readBytes(title)];
    const opening = [...title.matchAll(/\(/g)].find(({ index }) => isFile(title.slice(0, index)));
    if (!opening) return [];
    const [path, member] = [title.slice(0, opening.index), title.slice(opening.index + 1, -1)];
    if (!archives.has(path)) {
      const bytes = readBytes(path);
      archives.set(path, startsWith(bytes, "!<thin>") ? "thin" : readArchive(bytes, path));
    }
    const members = archives.get(path) ?? [];
    if (members === "thin") return [readBytes(resolve(dirname(path), member))];
    return members.filter(({ name }) => name === member).map(({ bytes }) => bytes);
  };
}

/**
 * GNU ld leaves a file out of a symbol's row if the file's own definition lost to an earlier one. Such a file may well
 * use the symbol, as a vector table uses its weak handlers, so the objects' own symbol tables complete the rows.
 */
function addLosingFiles(mentions: Map<string, string[]>, words: readonly string[]): void {
  const objectsCalled = objectReader();
  for (const title of new Set([...[...mentions.values()].flat(), ...words.filter((word) => /\.o(bj)?$/.test(word))])) {
    for (const bytes of objectsCalled(title).filter(isElf)) {
      for (const { name, binding } of readElf(bytes, title).symbols) {
        const files = binding === "local" || name.startsWith(MARKER_PREFIX) ? undefined : mentions.get(name);
        if (files && !files.includes(title)) files.push(title);
      }
    }
  }
}

/** The trials' code is larger than the final code, and may well overflow the memory; that is no failure yet. */
export async function survey(linker: string, words: readonly string[], folder: string): Promise<Survey> {
  const unstripped = words.filter(
    (word) => !/^(-s|--strip-all|--oformat=.*|--(dependency-file|out-implib)=.*)$/.test(word),
  );
  const trial = (name: string, ...more: string[]): ReturnType<typeof runTool> => {
    const outputs = [`-Map=${join(folder, `${name}.map`)}`, "-o", join(folder, name)];
    const tolerance = ["--noinhibit-exec", "--no-fatal-warnings", "--unresolved-symbols=ignore-all"];
    return runTool(linker, [...unstripped, ...tolerance, ...more, ...outputs], { environment: { LC_ALL: "C" } });
  };
  const [whole] = await Promise.all([trial("whole", "--no-gc-sections", "--cref", "--no-demangle"), trial("live")]);
  const [mapPath, livePath] = [join(folder, "whole.map"), join(folder, "live")];
  const mentions = existsSync(mapPath) ? parseCrossReferences(readText(mapPath)) : null;
  if (!mentions) {
    process.stderr.write(whole.errors);
    throw new ToolFailure(whole.status || 1);
  }
  addLosingFiles(mentions, words);
  const bytes = existsSync(livePath) ? readBytes(livePath) : null;
  const symbols = bytes && isElf(bytes) ? readElf(bytes, livePath).symbols : null;
  const defined = symbols?.filter(({ section }) => section !== "undefined");
  const strongNames = new Set(defined?.filter(({ binding }) => binding === "global").map(({ name }) => name));
  return { mentions, liveNames: defined ? new Set(defined.map(({ name }) => name)) : null, strongNames };
}
