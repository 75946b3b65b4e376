/**
 * Numbers a function's instructions and their register operands. Instruction I has two program points: 2I, where its
 * inputs are live, and 2I + 1, where its results are. Each register operand is an *occurrence*.
 */
import { Condition } from "../isa/instruction.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import { ANYWHERE, FIRST_VIRTUAL, type MachineInstruction } from "../machine/instruction.js";
import { flagsRead, flagsWritten, floatUnits } from "../machine/register-set.js";
import { Dominators } from "../support/graph.js";
import { int32s } from "../support/slab.js";
import { S0 } from "../target/registers.js";

export const Role = {
  /** A physical register, or a repeat of an earlier operand of the instruction. */
  none: 0,
  definition: 1,
  /** It needs the value in a register. */
  use: 2,
  /** The same, in a register that no result may take. */
  lateUse: 3,
  /** The input of a move, which can as well be loaded straight into place. */
  optionalUse: 4,
  /** The input of a copy between two registers of one variable: a place where it may change register. */
  seam: 5,
} as const;

export class Numbering {
  readonly code: MachineInstruction[] = [];
  /** By block index, with one more at the end: its first instruction. */
  readonly blockStarts: Int32Array;
  readonly blockOf: Int32Array;
  /** By instruction, with one more at the end: its first occurrence. */
  readonly firstOccurrences: Int32Array;
  readonly instructionOf: Int32Array;
  /** By occurrence, counting from `FIRST_VIRTUAL`; negative for a physical register. */
  readonly registers: Int32Array;
  /** The instructions that have a boundary. */
  readonly boundaries: number[] = [];
  private tree: Dominators<MachineBlock> | null = null;

  constructor(readonly machine: MachineFunction) {
    const { blocks } = machine;
    const { code, boundaries } = this;
    this.blockStarts = int32s(blocks.length + 1);
    let occurrenceCount = 0;
    for (let index = 0; index < blocks.length; index++) {
      const { instructions } = blocks[index];
      for (let at = 0; at < instructions.length; at++) {
        const instruction = instructions[at];
        if (instruction.boundary !== null) boundaries.push(code.length);
        code.push(instruction);
        occurrenceCount += instruction.defCount + instruction.useCount;
      }
      this.blockStarts[index + 1] = code.length;
    }
    this.blockOf = int32s(code.length);
    this.firstOccurrences = int32s(code.length + 1);
    this.instructionOf = int32s(occurrenceCount);
    this.registers = int32s(occurrenceCount);
    this.numberOccurrences();
  }

  private numberOccurrences(): void {
    const { code, blockStarts, blockOf, firstOccurrences, instructionOf, registers } = this;
    for (let index = 0, block = 0, occurrence = 0; index < code.length; index++) {
      while (blockStarts[block + 1] <= index) block++;
      blockOf[index] = block;
      const { operands, defCount, useCount } = code[index];
      for (let position = 0; position < defCount + useCount; position++, occurrence++) {
        instructionOf[occurrence] = index;
        registers[occurrence] = operands[position] - FIRST_VIRTUAL;
      }
      firstOccurrences[index + 1] = occurrence;
    }
  }

  get dominators(): Dominators<MachineBlock> {
    this.tree ??= new Dominators(this.machine.blocks);
    return this.tree;
  }

  /** The last instruction of the block before which the flags are dead. */
  exitOf(block: number): number {
    let index = this.blockStarts[block + 1] - 1;
    if (this.code[index].opcode.kind === "indirect" && this.code[index].useCount === 0) return index - 1;
    if (this.code[index].condition === Condition.al) return index;
    for (let live = flagsRead(this.code[index]); live !== 0; ) {
      index--;
      live = (live & ~flagsWritten(this.code[index])) | flagsRead(this.code[index]);
    }
    return this.code[index].name === "vmrs.flags" ? index - 1 : index;
  }

  /** The register that a boundary wants an occurrence in, or `ANYWHERE`. */
  locationOf(occurrence: number): number {
    const index = this.instructionOf[occurrence];
    return this.code[index].boundary?.locations[occurrence - this.firstOccurrences[index]] ?? ANYWHERE;
  }
}

/** Pairs of a result and the input that must be moved into its register first. */
export function tiesOf({ boundary, opcode }: MachineInstruction): readonly (readonly [number, number])[] {
  return boundary?.ties ?? opcode.ties;
}

export function roleOfUse(instruction: MachineInstruction, position: number): number {
  const { boundary, opcode, defCount } = instruction;
  if (opcode.kind === "copy" || (boundary !== null && boundary.locations[position] !== ANYWHERE))
    return Role.optionalUse;
  if (defCount === 0) return Role.use;
  const ties = tiesOf(instruction);
  for (let at = 0; at < ties.length; at++) if (ties[at][1] === position) return Role.use;
  if (boundary !== null) return ties.length > 0 || boundary.earlyResults !== 0 ? Role.lateUse : Role.use;
  if (ties.length > 1 || opcode.stores) return Role.lateUse;
  const tied = instruction.pricing?.soleTiedUse ?? -1;
  return tied >= 0 && instruction.operands[position] !== instruction.operands[tied] ? Role.lateUse : Role.use;
}

/** The registers of one bank that a boundary destroys or fills, so that no bystander can be in them. */
export function takenAt({ boundary, opcode }: MachineInstruction, isFloat: boolean): number {
  if (boundary === null || opcode.kind === "entry" || opcode.kind === "return") return 0;
  let taken = isFloat ? boundary.floatClobbers : boundary.clobbers;
  const { locations } = boundary;
  for (let at = 0; at < locations.length; at++) {
    if (locations[at] !== ANYWHERE && locations[at] >= S0 === isFloat) taken |= unitsOf(locations[at]);
  }
  return taken;
}

/** A register as a mask within its bank. */
export function unitsOf(register: number): number {
  return register < S0 ? 1 << register : floatUnits(register);
}
