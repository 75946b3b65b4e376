/** Measures candidates by compiling them, until a pass's allowance of compiled instructions runs out. */
import type { IrFunction } from "../../ir/module.js";
import type { Effort, PassContext } from "../pass.js";
import { instructionsOf, sum } from "./estimate.js";

/** How many instructions each pass may compile: a fixed number, and a share of the module's. */
const ALLOWANCE: Readonly<Record<Effort, { readonly fixed: number; readonly share: number }>> = {
  quick: { fixed: 800, share: 0 },
  normal: { fixed: 800, share: 0.03 },
  max: { fixed: 30_000, share: 6 },
};
/** What starting a compilation costs, in instructions. */
const SETUP_INSTRUCTIONS = 8;

export class Scale {
  private instructionsLeft: number;

  constructor(private readonly context: PassContext) {
    const { fixed, share } = ALLOWANCE[context.effort];
    this.instructionsLeft = fixed + share * sum(context.module.functions(), ({ valueCount }) => valueCount);
  }

  canAfford(instructionCount: number): boolean {
    return instructionCount <= this.instructionsLeft;
  }

  measure(subject: IrFunction): number {
    this.instructionsLeft -= instructionsOf(subject).length + SETUP_INSTRUCTIONS;
    return this.context.measureBytes(subject);
  }
}
