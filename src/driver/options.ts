import type { Effort } from "../opt/pass.js";
import type { TargetRequest } from "./choose-target.js";

/** The options of `thimble compile`, under the same names. */
export interface CompileOptions extends TargetRequest {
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
