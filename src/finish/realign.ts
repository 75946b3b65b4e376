/** An interrupt handler may be entered with sp on any word. If its body needs more, a stub aligns sp and calls it. */
import type { MachineFunction } from "../machine/function.js";
import { Boundary, type MachineInstruction } from "../machine/instruction.js";
import { LINK } from "../machine/register-set.js";
import { bytesOf, CALL_BYTES } from "../machine/size.js";
import { InputError } from "../support/errors.js";
import { LR, PC, SP } from "../target/registers.js";
import type { Frame } from "./frame.js";
import { Line, Mark } from "./listing.js";

export function realignsStack({ subject }: MachineFunction, { needsAlignedStack }: Frame): boolean {
  return needsAlignedStack && subject.hasAttribute("interrupt") && !subject.hasAttribute("naked");
}

/** Behind the stub, lr no longer holds EXC_RETURN. */
function readsReturnAddress({ boundary }: MachineInstruction): boolean {
  return boundary !== null && (boundary.readsLink || boundary.locations.includes(LR));
}

export function withAlignedStack(body: Line[], { blocks, subject, convention, target }: MachineFunction): Line[] {
  if (convention.stackBytes > 0 || convention.pushedRegisters > 0) {
    throw new InputError(`interrupt handler '${subject.name}' cannot have arguments on the stack`, subject.origin);
  }
  if (blocks.some(({ instructions }) => instructions.some(readsReturnAddress))) {
    throw new InputError(
      `interrupt handler '${subject.name}' cannot both realign the stack and read lr; remove its 'interrupt' attribute`,
      subject.origin,
    );
  }
  const [first] = body;
  const make = (name: string, ...operands: number[]): Line => {
    const instruction = first.instruction.beside(name, operands, "frame");
    return new Line(instruction, -1, -1, bytesOf(instruction, target));
  };
  const call = make("call");
  call.instruction.boundary = new Boundary([]).changed({ isPinned: true });
  call.bytes = CALL_BYTES;
  call.targets = [new Mark()];
  first.marks = [...first.marks, ...call.targets];
  const saved = (1 << 4) | (1 << 5);
  // biome-ignore format: a listing
  return [
    make("push", saved | LINK), make("mov.r", 4, SP), make("lsr.i", 5, 4, 3), make("lsl.i", 5, 5, 3), make("mov.r", SP, 5),
    call,
    make("mov.r", SP, 4), make("return", saved | (1 << PC), 0),
    ...body,
  ];
}
