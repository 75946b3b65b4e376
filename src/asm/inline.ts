/** Inline and module assembly. As with clang, macros, numeric labels and IT blocks carry over from text to text. */
import type { AssemblyExpander, Program } from "../layout/program.js";
import { Assembler } from "./assembler.js";

const assemblers = new WeakMap<Program, Assembler>();

export const expandAssembly: AssemblyExpander = (text, program, section, provenance) => {
  const assembler =
    assemblers.get(program) ??
    new Assembler(program, section, program.target, "smallest", { implicitIt: true, keepsProvenance: true });
  assemblers.set(program, assembler);
  assembler.output.resume(section);
  if (assembler.target !== program.target || !assembler.isUnified) assembler.forgetLines();
  assembler.target = program.target;
  assembler.isUnified = true;
  assembler.inlineProvenance = provenance;
  assembler.assembleText(text, "<module assembly>");
  assembler.throwErrors();
};
