/** Deciding an edit by compiling a copy of the function that has it. */
import { cloneFunction } from "../ir/clone.js";
import type { Instruction, Value } from "../ir/instruction.js";
import type { GlobalVariable, IrFunction } from "../ir/module.js";
import type { Effort, PassContext } from "./pass.js";

/**
 * Changes the function that holds the instructions which `find` gives for those of the original, and returns the
 * tables that it made. It is called on a copy and then, if that pays, on the original.
 */
export type Edit = (find: (original: Instruction) => Instruction) => readonly GlobalVariable[];

/** One pass's trials on one function, limited by how many instructions they compile in all. */
export class Trials {
  private instructionsLeft: number;
  private currentBytes: number | null = null;

  constructor(
    private readonly name: string,
    private readonly subject: IrFunction,
    private readonly context: PassContext,
    budgets: Readonly<Record<Effort, number>>,
  ) {
    // The block addresses in a copy would still name the original's blocks.
    this.instructionsLeft = subject.blocks.some((block) => block.addressTaken) ? 0 : budgets[context.effort];
  }

  /** Makes the edit if it saves bytes with its tables counted; with no trial if it is forced or `isCertain`. */
  attempt(edit: Edit, isCertain = false): boolean {
    const { name, subject, context } = this;
    const bytes = isCertain || context.isForced(name) ? null : this.measure(edit);
    if (bytes === undefined || !context.permit(name, subject)) return false;
    for (const table of edit((original) => original)) {
      table.name = context.module.unusedName(table.name);
      context.module.add(table);
    }
    this.currentBytes = bytes;
    return true;
  }

  /** The function's bytes after the edit; undefined if that does not pay or cannot be afforded. */
  private measure(edit: Edit): number | undefined {
    const { subject, context } = this;
    if (this.instructionsLeft <= 0) return undefined;
    const copies: (Value | undefined)[] = new Array(subject.valueCount);
    const copy = cloneFunction(subject, copies);
    this.instructionsLeft -= copy.valueCount;
    if (this.instructionsLeft < 0) return undefined;
    const tables = edit((original) => copies[original.id] as Instruction);
    const tableBytes = tables.reduce((sum, { valueType }) => sum + valueType.sizeBytes, 0);
    const bytes = context.measureBytes(copy);
    this.currentBytes ??= context.measureBytes(subject);
    return bytes + tableBytes < this.currentBytes ? bytes : undefined;
  }
}
