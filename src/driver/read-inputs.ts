/** From files to inputs in memory. Sources, bitcode and `.S` files go through clang. */
import { extname } from "node:path";
import pLimit from "p-limit";
import { isElf, readElf } from "../elf/read.js";
import { InputError, UsageError } from "../support/errors.js";
import { decodeText, displayName, readBytes } from "../support/files.js";
import { isBitcode } from "./bitcode.js";
import type { TargetRequest } from "./choose-target.js";
import type { Input } from "./options.js";

export interface ReadOptions extends TargetRequest {
  readonly clangFlags?: readonly string[];
  /** How many clang processes may run at once. */
  readonly jobs?: number;
  /** For a caller that has read the files already: a pipe cannot be read twice. */
  readonly read?: (path: string) => Buffer;
}

export function sourceLanguage(path: string): "c" | "c++" | null {
  const extension = extname(path);
  if (extension === ".c" || extension === ".i") return "c";
  return /^\.(c|cc|cpp|cxx|c\+\+|ii)$/i.test(extension) ? "c++" : null;
}

/** Starting other programs needs modules that are slow to load, and IR needs none. */
const loadClang = (): Promise<typeof import("./clang.js")> => import("./clang.js");

async function readInput(path: string, options: ReadOptions): Promise<Input> {
  const name = displayName(path);
  const bytes = (options.read ?? readBytes)(path);
  const { clangFlags = [] } = options;
  const language = sourceLanguage(path);
  if (isBitcode(bytes))
    return { name: `${name} (as text)`, text: await (await loadClang()).disassembleBitcode(name, bytes) };
  if (isElf(bytes)) {
    const object = readElf(bytes, name);
    if (object.segments.length > 0) throw new InputError(`'${name}' is an executable, which cannot be an input`);
    return { name, language: "object", object };
  }
  if (extname(path) === ".s") return { name, language: "assembly", text: decodeText(bytes) };
  if (!language && extname(path) !== ".S") return { name, text: decodeText(bytes) };

  if (!options.cpu && !clangFlags.some((flag) => /^-(mcpu|march|-target)=/.test(flag))) {
    throw new UsageError(`give --cpu or --board to say which processor '${name}' is for`);
  }
  const clang = await loadClang();
  if (language)
    return { name: `${name} (as IR)`, text: await clang.translateSource(path, language, options, clangFlags) };
  return {
    name: `${name} (preprocessed)`,
    language: "assembly",
    text: await clang.preprocessAssembly(path, options, clangFlags),
  };
}

export function readInputs(paths: readonly string[], options: ReadOptions): Promise<Input[]> {
  return pLimit(options.jobs ?? 1).map(paths, (path) => readInput(path, options));
}
