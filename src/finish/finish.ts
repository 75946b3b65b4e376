/** From an allocated function to its listing. */
import type { Convention } from "../machine/convention.js";
import type { MachineFunction } from "../machine/function.js";
import type { Effort } from "../opt/pass.js";
import { orderBlocks, spreadReturns } from "./block-order.js";
import { branchOnZero, removeCompares, testResults } from "./compares.js";
import { removeDeadInstructions } from "./dead-instructions.js";
import { buildFrame, type Frame, planFrame } from "./frame.js";
import { hoistAboveBranches } from "./hoist.js";
import { formItBlocks } from "./it-blocks.js";
import { useKnownValues } from "./known-values.js";
import { expandPseudos, type Line, listingBytes, listLines } from "./listing.js";
import { joinAccesses } from "./multiple.js";
import { realignsStack, withAlignedStack } from "./realign.js";
import { mergeTails } from "./tail-merge.js";
import { tidyBlocks } from "./tidy.js";

export interface FinishedFunction {
  readonly lines: Line[];
  readonly frame: Frame;
  readonly convention: Convention;
  readonly bytes: number;
}

export interface FinishOptions {
  readonly effort: Effort;
  /** The listing goes straight to layout, so nothing needs its bytes or liveness. */
  readonly isBare: boolean;
  isEnabled(pass: string): boolean;
  isForced(pass: string): boolean;
  /** Runs one named step. */
  step<T>(pass: string, work: () => T): T;
}

// biome-ignore format: in order
export const finishPassNames: readonly string[] = [
  "known-values", "reuse-flags", "merge-tails", "hoist-moves", "tail-calls", "join-accesses", "predicate", "order-blocks",
  "spread-returns",
];

const orderRounds = { quick: 0, normal: 3, max: 8 } as const;

/** The frame that the function would have, found without finishing it. */
export function surveyFrame(machine: MachineFunction, options: FinishOptions): Frame {
  tidyBlocks(machine);
  return planFrame(machine, options.isEnabled("tail-calls")).frame;
}

export function finishFunction(machine: MachineFunction, options: FinishOptions): FinishedFunction {
  // Forced predication is for steady timing, which shared tails and cbz's extra jumps would undo.
  const isSteady = options.isForced("predicate");
  const isWanted = (pass: string): boolean =>
    !machine.subject.hasAttribute("optnone") && !(isSteady && pass === "merge-tails") && options.isEnabled(pass);
  const tidy = (): void => {
    tidyBlocks(machine);
    removeDeadInstructions(machine);
  };
  /** Each optional pass finds liveness and flag effects up to date, and `after` makes them so again. */
  const run = (
    pass: string,
    work: (machine: MachineFunction) => boolean,
    after = (): void => removeDeadInstructions(machine),
  ): boolean => {
    const changed = isWanted(pass) && options.step(pass, () => work(machine));
    if (changed) after();
    return changed;
  };
  const hasBranches = machine.blocks.length > 1;
  if (machine.convention.testsResult) testResults(machine);
  tidy();
  run("known-values", useKnownValues, tidy);
  run("reuse-flags", removeCompares);
  if (hasBranches) {
    const merged = run("merge-tails", mergeTails, tidy);
    if ((run("hoist-moves", hoistAboveBranches, tidy) || merged) && options.effort !== "quick") {
      const changed = run("known-values", useKnownValues, tidy);
      if (run("reuse-flags", removeCompares) || changed) run("merge-tails", mergeTails, tidy);
    }
  }
  const frame = options.step("frame", () => buildFrame(machine, isWanted("tail-calls")));
  removeDeadInstructions(machine);
  expandPseudos(machine);
  run("join-accesses", joinAccesses);
  run("predicate", () => formItBlocks(machine, isSteady), tidy);
  if (!isSteady) branchOnZero(machine);
  options.step("order-blocks", () => orderBlocks(machine, isWanted("order-blocks") ? orderRounds[options.effort] : 0));
  if (hasBranches && isWanted("spread-returns")) options.step("spread-returns", () => spreadReturns(machine));
  const body = listLines(machine, options.isBare);
  const lines = realignsStack(machine, frame) ? withAlignedStack(body, machine) : body;
  return { lines, frame, convention: machine.convention, bytes: options.isBare ? 0 : listingBytes(lines) };
}
