/** Moves selected code to other conventions that pass the same values in registers, so that it is selected only once. */
import type { GlobalValue } from "../ir/module.js";
import type { Convention } from "../machine/convention.js";
import type { MachineInstruction } from "../machine/instruction.js";
import type { Numbering } from "../regalloc/numbering.js";
import { present } from "../support/errors.js";

function relocated(instruction: MachineInstruction, old: Convention, next: Convention): readonly number[] {
  const { boundary, defCount, opcode } = instruction;
  const { locations } = present(boundary);
  if (old.results === next.results && old.parameters === next.parameters) return locations;
  return locations.map((location, position) => {
    const isResult = opcode.kind === "call" ? position < defCount : opcode.kind === "return";
    const moved = isResult
      ? next.results[old.results.indexOf(location)]
      : next.parameters[old.parameters.indexOf(location)];
    return moved ?? location;
  });
}

export function rebind(
  { machine, code, boundaries }: Numbering,
  own: Convention,
  conventionOf: (callee: GlobalValue) => Convention | undefined,
): void {
  for (const index of boundaries) {
    const instruction = code[index];
    const boundary = present(instruction.boundary);
    const { convention, callee } = boundary;
    if (index === 0 || instruction.opcode.kind === "return") {
      instruction.boundary = boundary.at(relocated(instruction, machine.convention, own));
    } else if (convention?.isOpen) {
      const next = present(conventionOf(present(callee)));
      if (next !== convention)
        instruction.boundary = boundary.at(relocated(instruction, convention, next)).follow(next);
    }
  }
  machine.convention = own;
}
