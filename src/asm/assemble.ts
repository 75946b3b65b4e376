/** Assembles a file. */
import { SectionFlag } from "../elf/constants.js";
import { Program } from "../layout/program.js";
import { InputError } from "../support/errors.js";
import { makeTarget, type Target } from "../target/target.js";
import { Assembler } from "./assembler.js";
import type { AssemblyOptions } from "./options.js";

/** clang ends what it prints with this directive, which GNU as does not have. */
const isFromLlvm = (text: string): boolean => text.includes(".addrsig") && /^[ \t]*\.addrsig\s*$/m.test(text);

/** A section's name, if nothing else has it, stands for the section's start. */
function defineSectionNames({ program, symbols, output }: Assembler): void {
  for (const section of program.sections) {
    const label = program.symbols.get(section.name);
    if (!label || symbols.isDefined(label) || label.binding !== "local" || section.group?.signature === label) continue;
    program.equates.set(label, output.startOf(section));
    program.symbols.delete(section.name);
  }
}

/** GNU as pads code to a word, if anything in it is aligned to one. */
function padCodeSections({ program, output }: Assembler): void {
  for (const section of program.sections) {
    if (!(section.flags & SectionFlag.execute) || section.items.length === 0) continue;
    output.within(output.partOf(section, 0), () => output.align(Math.min(4, section.alignBytes), null));
  }
}

function finish(assembler: Assembler): void {
  const { symbols, errors, output, options } = assembler;
  for (const { digits, place } of symbols.awaited.values())
    errors.push(new InputError(`there is no label \`${digits}:\` after \`${digits}f\``, place));
  if (assembler.instructions.blocks.expected.length > 0) assembler.warn("the file ends inside an IT block");
  assembler.unwinding.finish();
  assembler.frames.finish();
  defineSectionNames(assembler);
  output.finish();
  assembler.lines.finish();
  if (assembler.dialect === "gnu" && !options.leavesSectionsUnpadded) padCodeSections(assembler);
  output.flush();
}

/**
 * Returns a program for `layOut`. `target` is null if the text chooses its own.
 * Throws an `InputError`, or an `AggregateError` of them if there are several.
 */
export function assemble(text: string, file: string, target: Target | null, options: AssemblyOptions = {}): Program {
  const program = new Program(target ?? makeTarget({ cpu: "cortex-m0" }));
  const dialect = isFromLlvm(text) ? "llvm" : "gnu";
  // The linker keeps sections in the order of the object, so they are made in the order that the text counts on.
  const [code] = (dialect === "gnu" ? [".text", ".data", ".bss"] : [".text"]).map((name) => program.section(name));
  code.alignBytes = dialect === "llvm" ? 4 : 2;
  const assembler = new Assembler(program, code, target, dialect, options);
  for (const [name, value] of options.definitions ?? []) assembler.symbols.assign(name, value);
  if (assembler.assembleText(text, file)) finish(assembler);
  assembler.throwErrors();
  program.target = assembler.target ?? program.target;
  return program;
}
