/** What every optional pass is given. */
import type { IrFunction, Module } from "../ir/module.js";
import type { Target } from "../target/target.js";

export type Effort = "quick" | "normal" | "max";

export interface PassContext {
  readonly module: Module;
  readonly target: Target;
  readonly effort: Effort;
  /** Each function and variable gets a section of its own, so that the linker can drop or place it. */
  readonly functionSections?: boolean;
  /** False under `--disable NAME`. */
  isEnabled(name: string): boolean;
  /** True under `--force NAME`: transform wherever it is legal, whatever it costs. */
  isForced(name: string): boolean;
  /** Ask once before committing each transformation. It counts for `--stats`, and is false past `--bisect`'s limit. */
  permit(name: string, subject: IrFunction | null): boolean;
  /** The bytes that a function compiles to, literals included. It need not be in the module, and is left unchanged. */
  measureBytes(subject: IrFunction): number;
  /** Runs a step under its own name, for `--stats` and `--print-after`. Contexts that keep no accounts lack it. */
  runPass?<T>(name: string, subject: IrFunction | null, work: () => T, print: () => string): T;
}

export interface ModulePass {
  readonly name: string;
  /** The least effort at which it runs unless forced. */
  readonly effort: Effort;
  run(context: PassContext): void;
}

export interface FunctionPass {
  readonly name: string;
  readonly effort: Effort;
  /** Returns whether it changed anything. */
  run(subject: IrFunction, context: PassContext): boolean;
}

const effortRank: Readonly<Record<Effort, number>> = { quick: 0, normal: 1, max: 2 };

/** Whether the options ask for a pass to run. */
export function isWanted({ name, effort }: Pick<ModulePass, "name" | "effort">, context: PassContext): boolean {
  return context.isEnabled(name) && (effortRank[context.effort] >= effortRank[effort] || context.isForced(name));
}
