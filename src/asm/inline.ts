/** Inline and module assembly. As with clang, macros, numeric labels and IT blocks carry over from text to text. */
import { sizeBytes } from "../isa/encode.js";
import { type AssemblyExpander, type Item, Program } from "../layout/program.js";
import { InputError } from "../support/errors.js";
import type { Target } from "../target/target.js";
import { Assembler } from "./assembler.js";

const WIDE_BYTES = 4;
const assemblers = new WeakMap<Program, Assembler>();

export const expandAssembly: AssemblyExpander = (text, program, section, provenance) => {
  const assembler =
    assemblers.get(program) ??
    new Assembler(program, section, program.target, "smallest", { implicitIt: true, keepsProvenance: true });
  assemblers.set(program, assembler);
  assembler.output.resume(section);
  assembler.target = program.target;
  assembler.isUnified = true;
  assembler.inlineProvenance = provenance;
  assembler.assembleText(text, "<module assembly>");
  assembler.throwErrors();
};

function mostBytes(item: Item): number {
  switch (item.kind) {
    case "statement":
      return item.operand ? WIDE_BYTES : sizeBytes(item.instruction, item.target);
    case "pool-load":
      return WIDE_BYTES + item.sizeBytes;
    case "bytes":
      return item.end - item.start;
    case "value":
      return item.sizeBytes;
    case "fill":
      return typeof item.count === "bigint" ? Number(item.count) * item.unitBytes : 0;
    case "align":
      return Math.max(0, Math.min(item.alignBytes - 2, item.limitBytes));
    default:
      return 0;
  }
}

/**
 * About how many bytes the text adds to its function, for prices: layout counts exactly. Text that cannot be assembled
 * on its own, such as a use of a macro, counts as a wide instruction for each line.
 */
export function estimateBytes(text: string, target: Target): number {
  const program = new Program(target);
  const section = program.section(".text");
  try {
    expandAssembly(text, program, section, null);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof AggregateError)) throw error;
    return text.split(/[\n;]/).filter((line) => line.trim() !== "").length * WIDE_BYTES;
  }
  return section.items.reduce((sum, item) => sum + mostBytes(item), 0);
}
