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

export function compileLegal(
  legal: IrFunction,
  context: BackEndContext,
  convention: Convention,
  conventionOf: ConventionLookup,
): FinishedFunction {
  const { target } = context;
  let machine: MachineFunction;
  const step = <T>(name: string, work: () => T): T =>
    context.runPass(name, legal, work, () => printMachineFunction(machine));
  const selected = step("select", () => {
    machine = selectInstructions(legal, target, convention, conventionOf);
    return machine;
  });
  const usable = has(target, Feature.thumb2) ? lowMask(SP) : LOW_REGISTERS;
  const allocatable = usable & ~target.reservedRegisters & ~(selected.hasDynamicStack ? 1 << FRAME_POINTER : 0);
  const allocated = step("allocate", () => {
    const preserved = allocatable & ~convention.clobbers;
    machine = allocateRegisters(selected, {
      allocatable,
      preserved,
      searchRounds: searchRounds[context.effort],
      verifies: context.verifies,
    });
    return machine;
  });
  return step("finish", () =>
    finishFunction(allocated, {
      clobbers: convention.clobbers,
      effort: context.effort,
      isEnabled: (name) => context.isEnabled(name) && context.permit(name, legal),
      isForced: (name) => context.isForced(name),
      step,
    }),
  );
}
