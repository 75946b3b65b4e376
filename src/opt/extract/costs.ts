/** What a call to a helper costs beyond the code that moves into the helper. */
import { CALL_BYTES, PASSING_BYTES } from "../similar/estimate.js";

export const MAX_INPUT_WORDS = 6;
export const MAX_OUTPUT_WORDS = 4;
/** A compare and a branch on the helper's word for where to go. */
const EXIT_BYTES = 4;
/** Values that are alive across the call need registers that it keeps. */
const CROSSING_BYTES = 1;
export const MIN_SAVED_BYTES = 8;

export interface Interface {
  /** Those that are no constants. */
  readonly inputWords: number;
  readonly outputWords: number;
  readonly exitCount: number;
}

export function siteBytes({ inputWords, outputWords, exitCount }: Interface): number {
  const exitBytes = EXIT_BYTES * Math.max(0, exitCount - 1);
  return CALL_BYTES + CROSSING_BYTES + PASSING_BYTES * (inputWords + outputWords) + exitBytes;
}

/** What the helper spends on being a function. */
export function overheadBytes({ outputWords, exitCount }: Interface): number {
  return 3 + outputWords + (exitCount > 1 ? 3 * exitCount : 0);
}
