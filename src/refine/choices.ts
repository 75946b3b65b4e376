/**
 * Decisions where no rule of thumb is right every time. Each pass has a default, and does the opposite when its choice
 * is flipped, so that the back end can compile a function both ways and keep the smaller.
 */
import type { IrFunction } from "../ir/module.js";
import type { Effort, PassContext } from "../opt/pass.js";

/** Those most likely to pay come first. */
export const choices = [
  /** Leave common instructions in the predecessors of a join. */
  "keep-tails",
  /** Leave a select whole although an arm could be computed under a branch. */
  "keep-selects",
  /** Turn even a plain select into a branch. */
  "expand-selects",
  /** Leave a loop's counter where others look a little cheaper. */
  "keep-counters",
  /** Replace a loop's counter even where others look a little dearer. */
  "new-counters",
  /** Delay a computation only where that frees a register, and never into a loop. */
  "keep-places",
] as const;

export type Choice = (typeof choices)[number];

export interface RefineContext extends PassContext {
  /** Ask only where the answer changes the code: asking is what reports the choice as worth trying. */
  isFlipped(choice: Choice): boolean;
}

/** Every `FunctionPass` is one too. */
export interface RefinePass {
  readonly name: string;
  readonly effort: Effort;
  /** Returns whether it changed anything. */
  run(subject: IrFunction, context: RefineContext): boolean;
}

/** Answers from `flipped`, and adds each choice that is asked about to `consulted`. */
export function withChoices(context: PassContext, flipped: ReadonlySet<string>, consulted: Set<Choice>): RefineContext {
  return {
    module: context.module,
    target: context.target,
    effort: context.effort,
    isEnabled: (name) => context.isEnabled(name),
    isForced: (name) => context.isForced(name),
    permit: (name, subject) => context.permit(name, subject),
    measureBytes: (subject) => context.measureBytes(subject),
    isFlipped: (choice) => {
      consulted.add(choice);
      return flipped.has(choice);
    },
  };
}
