import type { Place } from "../support/errors.js";

export interface AssemblyOptions {
  /** Where `.include` and `.incbin` look, after the current folder and that of the file. */
  readonly includeFolders?: readonly string[];
  /** Symbols defined before the first line, as by `--defsym`. */
  readonly definitions?: ReadonlyMap<string, bigint>;
  /** The text starts in unified syntax. */
  readonly isUnified?: boolean;
  /** Conditional instructions get the IT instructions that they lack. */
  readonly implicitIt?: boolean;
  /** Describes the assembly text itself in DWARF of this version, unless the text brings its own line numbers. */
  readonly dwarfVersion?: number;
  /** What debugging information says that relative paths start from. */
  readonly workingFolder?: string;
  /** Every instruction is an item of its own that knows its line. It costs time. */
  readonly keepsProvenance?: boolean;
  /** Code sections are not padded to a whole word at their end. */
  readonly leavesSectionsUnpadded?: boolean;
  /** Told of each file that `.include` or `.incbin` reads. */
  readonly onInclude?: (path: string) => void;
  readonly onWarning?: (message: string, place: Place) => void;
}

/**
 * Whose choice to follow where several encodings mean the same. GNU as sometimes takes a wide one that it need not;
 * "llvm" is for what clang prints, which counts on its own assembler; inline assembly takes the "smallest".
 */
export type Dialect = "gnu" | "llvm" | "smallest";
