/**
 * Trial links of the objects as they are. The real linker thus decides which archive members take part, which of
 * several definitions wins, and what is dead, exactly as in a build file by file.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "../driver/tools.js";
import { isElf, readElf } from "../elf/read.js";
import { readBytes, readText } from "../support/files.js";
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
  const bytes = existsSync(livePath) ? readBytes(livePath) : null;
  const symbols = bytes && isElf(bytes) ? readElf(bytes, livePath).symbols : null;
  const defined = symbols?.filter(({ section }) => section !== "undefined");
  const strongNames = new Set(defined?.filter(({ binding }) => binding === "global").map(({ name }) => name));
  return { mentions, liveNames: defined ? new Set(defined.map(({ name }) => name)) : null, strongNames };
}
