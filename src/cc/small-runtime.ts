/** `--small-runtime`: the helpers of targets/runtime, in place of the libraries'. */
import { withScratchFolder } from "../driver/tools.js";
import type { ObjectFile } from "../elf/object.js";
import { writeElf } from "../elf/write.js";
import { SymbolTable } from "../image/symbols.js";
import { type LinkLine, memoryFile, type Replacements, writeLinkLine } from "./link-inputs.js";
import { survey } from "./survey.js";

const RUNTIME_NAME = "thimble-runtime.o";
const systemLibrary = /^-l(c|g|m|gcc|stdc\+\+|supc\+\+|c\+\+)(_nano)?$|libclang_rt\.builtins|\blibgcc\.a$/;

/** They go after the project's files, whose own definitions thus win. */
function withObject(line: LinkLine, helpers: ObjectFile): LinkLine {
  const at = line.findIndex((word) => typeof word === "string" && systemLibrary.test(word));
  return line.toSpliced(at < 0 ? line.length : at, 0, memoryFile(RUNTIME_NAME, writeElf(helpers)));
}

function reachablePart(object: ObjectFile, isRoot: (name: string) => boolean): ObjectFile {
  const roots = object.symbols
    .filter(({ name }) => isRoot(name))
    .flatMap(({ section }) => (typeof section === "string" ? [] : section));
  const unloaded = object.sections.filter(({ flags }) => flags === 0);
  const live = new Set<unknown>([...new SymbolTable([{ name: "", object }]).reachableFrom(roots), ...unloaded]);
  // The frames of the others get the address 0, as if the linker had discarded them.
  for (const { relocations } of unloaded)
    relocations.splice(0, Infinity, ...relocations.filter(({ symbol }) => live.has(symbol?.section)));
  return {
    sections: object.sections.filter((section) => live.has(section)),
    symbols: object.symbols.filter(({ section }) => live.has(section)),
    groups: [],
  };
}

/** A trial link with all the helpers shows which of them the program and the libraries call. */
export async function withSmallRuntime(
  linker: string,
  line: LinkLine,
  replacements: Replacements,
  helpers: ObjectFile,
): Promise<LinkLine> {
  const { mentions } = await withScratchFolder((folder) =>
    survey(linker, writeLinkLine(withObject(line, helpers), folder, replacements), folder),
  );
  const isCalled = (name: string): boolean => {
    const [winner, ...users] = mentions.get(name) ?? [];
    return users.length > 0 && winner.endsWith(RUNTIME_NAME);
  };
  return withObject(line, reachablePart(helpers, isCalled));
}
