/** Compiling one function: a pure call from IR to a listing and its bytes. It is the cost model of every IR pass. */
import { type FinishedFunction, finishFunction, surveyFrame } from "../finish/finish.js";
import { verifyListing } from "../finish/verify.js";
import type { IrFunction } from "../ir/module.js";
import { printFunction } from "../ir/print/print.js";
import { verifyFunction } from "../ir/verify/verify.js";
import { legalize } from "../legalize/legalize.js";
import {
  alwaysStandard,
  type Convention,
  type ConventionLookup,
  FRAME_POINTER,
  standardConvention,
} from "../machine/convention.js";
import type { MachineFunction } from "../machine/function.js";
import { printMachineFunction } from "../machine/print.js";
import { refine } from "../refine/refine.js";
import { allocateRegisters } from "../regalloc/allocate.js";
import { Lifetimes } from "../regalloc/variables.js";
import { expandSelects } from "../select/expand-selects.js";
import { selectInstructions } from "../select/select.js";
import { lowMask } from "../support/bits.js";
import { present } from "../support/errors.js";
import { LOW_REGISTERS, SP } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import type { BackEndContext } from "./context.js";

/** A survey wants only the frame, and a measure only the bytes, so less trouble is taken over them. */
export type Purpose = "survey" | "measure" | "final";

/** r8-r11. */
const HIGH_SAVED = 0xf00;
const searchRounds = { quick: 1, normal: 3, max: 8 } as const;

export interface Lowered {
  /** In legal IR, ready for selection. */
  readonly legal: IrFunction;
  /** The choices that could have gone the other way. */
  readonly choices: ReadonlySet<string>;
}

export function lowerFunction(subject: IrFunction, context: BackEndContext, flipped?: ReadonlySet<string>): Lowered {
  let legal = subject;
  const step = <T>(name: string, work: () => T): T => {
    const result = context.runPass(name, subject, work, () => printFunction(legal));
    if (context.verifies)
      context.runPass(
        name,
        subject,
        () => verifyFunction(legal),
        () => "",
      );
    return result;
  };
  step("legalize", () => {
    legal = legalize(subject, context);
  });
  const choices = step("refine", () => {
    const consulted = refine(legal, context, flipped);
    expandSelects(legal, context.target);
    return consulted;
  });
  return { legal, choices };
}

export function selectFunction(
  legal: IrFunction,
  context: BackEndContext,
  convention: Convention,
  conventionOf: ConventionLookup,
): Lifetimes {
  let selected: MachineFunction;
  const select = (): Lifetimes => {
    const isHurried = context.effort === "quick";
    selected = selectInstructions(legal, context.target, convention, conventionOf, isHurried);
    return new Lifetimes(selected, isHurried);
  };
  return context.runPass("select", legal, select, () => printMachineFunction(selected));
}

function compileWith(
  selected: Lifetimes,
  context: BackEndContext,
  allocatable: number,
  purpose: Purpose,
): FinishedFunction {
  let { machine } = selected.numbering;
  const { subject, convention } = machine;
  const effort = purpose === "final" ? context.effort : "quick";
  const step = <T>(name: string, work: () => T): T =>
    context.runPass(name, subject, work, () => printMachineFunction(machine));
  step("allocate", () => {
    const preserved = allocatable & ~convention.clobbers;
    const rounds = purpose === "survey" || context.effort === "quick" ? 0 : searchRounds[effort];
    machine = allocateRegisters(selected, {
      allocatable,
      preserved,
      searchRounds: rounds,
      joinsVariables: context.effort !== "quick",
      verifies: context.verifies && purpose === "final",
    });
  });
  const isEnabled = (name: string): boolean =>
    context.isEnabled(name) && (purpose !== "final" || context.permit(name, subject));
  const isBare = purpose === "final" && effort === "quick" && !context.verifies;
  const options = { effort, isBare, isEnabled, isForced: context.isForced, step };
  if (purpose === "survey")
    return { lines: [], bytes: 0, convention, frame: step("finish", () => surveyFrame(machine, options)) };
  const finished = step("finish", () => finishFunction(machine, options));
  if (context.verifies) step("finish", () => verifyListing(finished.lines, context.target));
  return finished;
}

export function compileSelected(selected: Lifetimes, context: BackEndContext, purpose: Purpose): FinishedFunction {
  const { target, hasDynamicStack } = selected.numbering.machine;
  const usable = has(target, Feature.thumb2) ? lowMask(SP) : LOW_REGISTERS;
  const allocatable = usable & ~target.reservedRegisters & ~(hasDynamicStack ? 1 << FRAME_POINTER : 0);
  const plain = compileWith(selected, context, allocatable, purpose);
  const isHurried = purpose !== "final" || context.effort === "quick";
  if (isHurried || (plain.frame.savedRegisters & HIGH_SAVED & allocatable) === 0) return plain;
  // A spill costs no more than a wide instruction, and leaves the push and the pop narrow.
  const low = compileWith(selected, context, allocatable & ~HIGH_SAVED, purpose);
  return low.bytes < plain.bytes ? low : plain;
}

/** Under AAPCS throughout. */
export function compileAsStandard(legal: IrFunction, context: BackEndContext, purpose: Purpose): FinishedFunction {
  const selected = selectFunction(legal, context, standardConvention(present(legal.signature)), alwaysStandard);
  return compileSelected(selected, context, purpose);
}

export function measureLegal(legal: IrFunction, context: BackEndContext): number {
  return compileAsStandard(legal, context, "measure").bytes;
}
