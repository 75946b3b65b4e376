/** What the driver gives the back end. */
import type { IrFunction } from "../ir/module.js";
import type { PassContext } from "../opt/pass.js";

export interface BackEndContext extends PassContext {
  /** `--verify`: run every checker. */
  readonly verifies: boolean;
  readonly functionSections: boolean;
  /** Runs a trial, in which nothing is counted, timed or printed. */
  quietly<T>(work: () => T): T;
  /**
   * Runs one step: times it, blames it and `subject` for internal errors, and calls `print` under
   * `--print-after NAME`. Steps may nest. Inside `measureBytes` nothing is timed or printed.
   */
  runPass<T>(name: string, subject: IrFunction | null, work: () => T, print: () => string): T;
}
