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

const MARGIN_BYTES = 2;
/** How much of two similar pieces of code other passes tend to share if they stay apart. Extraction precedes fusion. */
const SHARED_ANYWAY = { functions: 0.5, arms: 0.35 };

/** What keeping `commonBytes` once must save, as measured alone, to be a gain in the end. */
export function marginBytes(commonBytes: number, kind: keyof typeof SHARED_ANYWAY): number {
  return MARGIN_BYTES + SHARED_ANYWAY[kind] * commonBytes;
}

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
