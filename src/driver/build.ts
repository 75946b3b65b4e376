/** From inputs in memory to the bytes of an output file. */
import { extname } from "node:path";
import { writeElf } from "../elf/write.js";
import type { Board } from "../image/board.js";
import { toIntelHex, toUf2 } from "../image/formats.js";
import { type Image, linkImage } from "../image/link.js";
import { entryPoints } from "../image/runtime.js";
import { printAssembly } from "../layout/print.js";
import { present, UsageError } from "../support/errors.js";
import { type Compilation, compileInputs } from "./compile.js";
import type { BuildOptions, CompileOptions, Format, ImageFormat, Input } from "./options.js";

const imageWriters: Readonly<Record<ImageFormat, (image: Image) => Uint8Array>> = {
  elf: (image) => writeElf(image.object, image),
  bin: (image) => image.flash,
  hex: (image) => Buffer.from(toIntelHex(image)),
  uf2: toUf2,
};

export interface Build {
  readonly compilation: Compilation;
  readonly image: Image | null;
  readonly output: Uint8Array;
}

const formatsByExtension: Readonly<Record<string, Format | undefined>> = {
  ".o": "object",
  ".obj": "object",
  ".s": "assembly",
  ".elf": "elf",
  ".bin": "bin",
  ".hex": "hex",
  ".uf2": "uf2",
};

export function formatOfPath(path: string): Format | undefined {
  return formatsByExtension[extname(path).toLowerCase()];
}

export function boardDefaults(board: Board | undefined): Pick<CompileOptions, "defaultTarget"> {
  return { defaultTarget: { cpu: board?.cpu, floatAbi: board?.floatAbi } };
}

export function build(inputs: readonly Input[], options: BuildOptions): Build {
  const { board, format = board ? "elf" : "object" } = options;
  const compileOptions = { ...boardDefaults(board), ...options };
  if (format === "object" || format === "assembly") {
    const compilation = compileInputs(inputs, compileOptions);
    const output =
      format === "object"
        ? writeElf(compilation.object)
        : Buffer.from(printAssembly(compilation.object, compilation.target));
    return { compilation, image: null, output };
  }
  if (!board) throw new UsageError(`a .${format} file is an image for a board; give --board, or write an object (.o)`);
  const compilation = compileInputs(inputs, compileOptions, (module) => entryPoints(board, module));
  const image = linkImage([{ name: "the program", object: compilation.object }], board, compilation.target);
  return { compilation, image, output: present(imageWriters[format], `format '${format}'`)(image) };
}
