/** Compiling one function: a pure call from IR to a listing and its bytes. It is the cost model of every IR pass. */
import { type FinishedFunction, finishFunction } from "../finish/finish.js";
import type { IrFunction } from "../ir/module.js";
import { printFunction } from "../ir/print/print.js";
import { verifyFunction } from "../ir/verify/verify.js";
import { legalize } from "../legalize/legalize.js";
import { type Convention, type ConventionLookup, FRAME_POINTER } from "../machine/convention.js";
import type { MachineFunction } from "../machine/function.js";
import { printMachineFunction } from "../machine/print.js";
import { refine } from "../refine/refine.js";
import { allocateRegisters } from "../regalloc/allocate.js";
import { expandSelects } from "../select/expand-selects.js";
import { selectInstructions } from "../select/select.js";
import { lowMask } from "../support/bits.js";
import { LOW_REGISTERS, SP } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import type { BackEndContext } from "./context.js";

/** A survey wants only the frame, and a measure only the bytes, so less trouble is taken over them. */
export type Purpose = "survey" | "measure" | "final";

/** r8-r11. */
const HIGH_SAVED = 0xf00;
const searchRounds = { quick: 1, normal: 3, max: 8 } as const;

/** The function in legal IR, ready for selection. */
export function lowerFunction(subject: IrFunction, context: BackEndContext): IrFunction {
  let legal = subject;
  const step = (name: string, work: () => void): void =>
    context.runPass(
      name,
      subject,
      () => {
        work();
        if (context.verifies) verifyFunction(legal);
      },
      () => printFunction(legal),
    );
  step("legalize", () => {
    legal = legalize(subject, context);
  });
  step("refine", () => {
    refine(legal, context);
    expandSelects(legal, context.target);
  });
  return legal;
}

export function selectFunction(
  legal: IrFunction,
  context: BackEndContext,
  convention: Convention,
  conventionOf: ConventionLookup,
): MachineFunction {
  let selected: MachineFunction;
  const select = (): MachineFunction => {
    selected = selectInstructions(legal, context.target, convention, conventionOf);
    return selected;
  };
  return context.runPass("select", legal, select, () => printMachineFunction(selected));
}

function compileWith(
  selected: MachineFunction,
  context: BackEndContext,
  allocatable: number,
  purpose: Purpose,
): FinishedFunction {
  const { subject, convention } = selected;
  const effort = purpose === "final" ? context.effort : "quick";
  let machine = selected;
  const step = <T>(name: string, work: () => T): T =>
    context.runPass(name, subject, work, () => printMachineFunction(machine));
  step("allocate", () => {
    const preserved = allocatable & ~convention.clobbers;
    machine = allocateRegisters(selected, {
      allocatable,
      preserved,
      searchRounds: searchRounds[effort],
      verifies: context.verifies,
    });
  });
  const isEnabled = (name: string): boolean =>
    (purpose !== "survey" || name === "tail-calls") && context.isEnabled(name) && context.permit(name, subject);
  return step("finish", () =>
    finishFunction(machine, { clobbers: convention.clobbers, effort, isEnabled, isForced: context.isForced, step }),
  );
}

export function compileSelected(
  selected: MachineFunction,
  context: BackEndContext,
  purpose: Purpose,
): FinishedFunction {
  const { target } = context;
  const usable = has(target, Feature.thumb2) ? lowMask(SP) : LOW_REGISTERS;
  const allocatable = usable & ~target.reservedRegisters & ~(selected.hasDynamicStack ? 1 << FRAME_POINTER : 0);
  const plain = compileWith(selected, context, allocatable, purpose);
  if (
    purpose !== "final" ||
    context.effort === "quick" ||
    (plain.frame.savedRegisters & HIGH_SAVED & allocatable) === 0
  )
    return plain;
  // A spill costs no more than a wide instruction, and leaves the push and the pop narrow.
  const low = compileWith(selected, context, allocatable & ~HIGH_SAVED, purpose);
  return low.bytes < plain.bytes ? low : plain;
}
