import type { ObjectFile } from "../elf/object.js";
import type { Board } from "../image/board.js";
import type { Effort } from "../opt/pass.js";
import type { TargetRequest } from "./choose-target.js";

export interface TextInput {
  /** What messages call it. */
  readonly name: string;
  readonly text: string;
  /** "ir" by default. */
  readonly language?: "ir" | "assembly";
  /** For IR that was joined from several files: those of each symbol. */
  readonly sourceFiles?: ReadonlyMap<string, readonly string[]>;
}

export type Input = TextInput | { readonly name: string; readonly language: "object"; readonly object: ObjectFile };

/** The options of `thimble compile`, under the same names. */
export interface CompileOptions extends TargetRequest {
  /** For inputs that have no triple. */
  readonly defaultTarget?: TargetRequest;
  /** The symbols that the outside may refer to; every other definition becomes internal. */
  readonly exports?: readonly string[];
  /** "normal" by default. */
  readonly effort?: Effort;
  readonly disable?: readonly string[];
  readonly force?: readonly string[];
  readonly verify?: boolean;
  readonly functionSections?: boolean;
  /** Only this many optional transformations are made. */
  readonly bisect?: number;
  readonly printAfter?: readonly string[];
  /** Receives what `printAfter` and `bisect` print. */
  readonly log?: (text: string) => void;
}

export type ImageFormat = "elf" | "bin" | "hex" | "uf2";
export type Format = "object" | "assembly" | ImageFormat;

export interface BuildOptions extends CompileOptions {
  /** By default "elf" if there is a board, and "object" if not. */
  readonly format?: Format;
  readonly board?: Board;
}
