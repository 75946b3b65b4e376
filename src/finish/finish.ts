/** From an allocated function to its listing. */
import type { MachineFunction } from "../machine/function.js";
import { removeDeadInstructions } from "./dead-instructions.js";
import { chainBlocks } from "./fall-through.js";
import { buildFrame, type Frame } from "./frame.js";
import { expandPseudos, type Line, listingBytes, listLines } from "./listing.js";
import { tidyBlocks } from "./tidy.js";

export interface FinishedFunction {
  readonly lines: Line[];
  readonly frame: Frame;
  readonly bytes: number;
}

export interface FinishOptions {
  /** The registers that the function may leave changed. */
  readonly clobbers: number;
  isEnabled(pass: string): boolean;
  /** Runs one named step. */
  step(pass: string, work: () => void): void;
}

export const finishPassNames: readonly string[] = ["tail-calls"];

export function finishFunction(machine: MachineFunction, options: FinishOptions): FinishedFunction {
  removeDeadInstructions(machine);
  tidyBlocks(machine);
  const frame = buildFrame(machine, options.clobbers, options.isEnabled("tail-calls"));
  removeDeadInstructions(machine);
  expandPseudos(machine);
  machine.setBlocks(chainBlocks(machine).flat());
  const lines = listLines(machine);
  return { lines, frame, bytes: listingBytes(lines, machine.target) };
}
