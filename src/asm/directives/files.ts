/** Other files, messages, and the directives that only shape a listing. */
import { statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { InputError } from "../../support/errors.js";
import { attempt, readBytes, readText } from "../../support/files.js";
import type { Assembler } from "../assembler.js";
import { type Directives, taking } from "./arguments.js";

function findFile(assembler: Assembler, name: string): string {
  const folders = [".", ...(assembler.options.includeFolders ?? []), dirname(assembler.place.file)];
  const paths = isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name));
  const isFile = (path: string) => attempt(`read '${path}'`, () => statSync(path, { throwIfNoEntry: false })?.isFile());
  const found = name.includes("\0") ? undefined : paths.find(isFile);
  if (found === undefined) throw new InputError(`cannot find the file '${name}'; name its folder with -I`);
  assembler.options.onInclude?.(found);
  // A file named `-` is not standard input.
  return found === "-" ? "./-" : found;
}

export const fileDirectives: Directives = {
  ".include": taking(1, (assembler, given) => {
    const file = findFile(assembler, given.text(0));
    const text = readText(file);
    assembler.macros.charge(text.length);
    assembler.insert(text, { file, line: 1, macroName: "", isSubstituted: false });
  }),
  ".incbin": taking(3, (assembler, given) => {
    const bytes = readBytes(findFile(assembler, given.text(0)));
    const start = given.integer(1, 0, bytes.length, 0);
    const count = given.integer(2, 0, bytes.length - start, bytes.length - start);
    assembler.macros.charge(assembler.source.depth > 0 ? count / 16 : 0);
    assembler.output.addBytes(bytes.subarray(start, start + count));
  }),
  ".end": (assembler) => void assembler.stopReading(),
  ".error .err": taking(1, (_, given, name) => {
    throw new InputError(given.has(0) ? given.text(0) : `\`${name}\` was reached`);
  }),
  ".warning .print": taking(1, (assembler, given, name) => {
    assembler.warn(given.has(0) ? given.text(0) : `\`${name}\` was reached`);
  }),
  ".list .nolist .title .sbttl .psize .eject": (assembler) => void assembler.read("RawRest"),
};
