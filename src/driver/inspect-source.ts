/** What `inspect` makes of text: it compiles or assembles it, and keeps where each instruction came from. */
import { assemble } from "../asm/assemble.js";
import { layOut } from "../layout/lay-out.js";
import { richestTarget, type Subject } from "../report/inspect/inspect-object.js";
import { InputError } from "../support/errors.js";
import { compileInputs, isIr } from "./compile.js";
import { type BinaryOptions, hexadecimalSubject, requestedTarget } from "./inspect-binary.js";
import type { CompileOptions, TextInput } from "./options.js";

/** What messages call an instruction given on its own. */
export const LONE_INSTRUCTION = "<instruction>";

function sourceTextOf(inputs: readonly TextInput[]): Subject["sourceText"] {
  const lines = new Map(inputs.map(({ name, text }) => [name, text.split(/\r?\n/)]));
  return (file, line) => lines.get(file)?.[line - 1] ?? "";
}

function assembledSubject(input: TextInput, options: CompileOptions): Subject {
  const program = assemble(input.text, input.name, requestedTarget(options), { keepsProvenance: true });
  // The text may change its mind about the CPU, so every instruction must decode.
  const target = { ...richestTarget(), cpu: program.target.cpu };
  return { name: input.name, file: layOut(program), isLinked: false, target, sourceText: sourceTextOf([input]) };
}

/** With any IR among them, the inputs are compiled together. */
export function textSubjects(inputs: readonly TextInput[], options: CompileOptions): Subject[] {
  if (!inputs.some(isIr)) return inputs.map((input) => assembledSubject(input, options));
  const { object, target } = compileInputs(inputs, options);
  const name = inputs.map((input) => input.name).join(", ");
  return [{ name, file: object, isLinked: false, target, sourceText: sourceTextOf(inputs) }];
}

/** Unified syntax or hexadecimal. A conditional instruction gets the IT that it needs. */
export function instructionSubject(text: string, options: BinaryOptions): Subject {
  const given = hexadecimalSubject(text, options);
  if (given) return given;
  const target = requestedTarget(options) ?? richestTarget();
  const settings = { implicitIt: true, leavesSectionsUnpadded: true, isUnified: true };
  const file = layOut(assemble(text, LONE_INSTRUCTION, target, settings));
  if (!file.sections.some(({ spans }) => spans.length > 0)) throw new InputError(`'${text}' holds no instruction`);
  for (const { spans } of file.sections) spans.length = 0;
  return { name: "", file, isLinked: false, target, sourceText: () => "" };
}
