/** Measures candidates by compiling them, until a pass's allowance of compiled instructions runs out. */
import type { IrFunction } from "../../ir/module.js";
import type { Effort, PassContext } from "../pass.js";
import { instructionsOf, sum } from "./estimate.js";

/** How many times over each pass may compile the module's instructions. */
const ALLOWANCE: Readonly<Record<Effort, number>> = { quick: 0.5, normal: 0.5, max: 6 };
/** A small module is treated as if it had this many, which take no time worth saving. */
const LEAST_INSTRUCTIONS = 6000;
/** What starting a compilation costs, in instructions. */
const SETUP_INSTRUCTIONS = 8;

export class Scale {
  private instructionsLeft: number;

  constructor(private readonly context: PassContext) {
    const count = sum(context.module.functions(), (subject) => instructionsOf(subject).length);
    this.instructionsLeft = Math.max(count, LEAST_INSTRUCTIONS) * ALLOWANCE[context.effort];
  }

  canAfford(instructionCount: number): boolean {
    return instructionCount <= this.instructionsLeft;
  }

  measure(subject: IrFunction): number {
    this.instructionsLeft -= instructionsOf(subject).length + SETUP_INSTRUCTIONS;
    return this.context.measureBytes(subject);
  }
}
