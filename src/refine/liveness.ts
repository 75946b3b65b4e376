/** Which values of legal IR will be in registers, and where. It foresees what selection folds into its users. */
import type { Block } from "../ir/block.js";
import { type Instruction, isLocal, type Local, type Value } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { int32s } from "../support/slab.js";
import { isAddressOf } from "./costs.js";

/** Past this, the table of blocks by values is not built, and every value counts as dead. */
const MAX_TABLE_WORDS = 1 << 22;

/** A place on the stack, which is reached from sp. */
export function isInFrame(value: Value | null): boolean {
  if (value?.kind !== "instruction") return false;
  return value.op === "alloca" || value.op === "incomingarea" || value.op === "outgoingarea";
}

/** It takes no register of its own: each user repeats it, or has it as an addressing mode. */
export function isFolded(instruction: Instruction): boolean {
  const { op, operands, users } = instruction;
  if (op === "icmp" || isInFrame(instruction)) return true;
  if (op !== "add" || operands[1].kind !== "integer") return false;
  const base = operands[0];
  return isInFrame(base) || users.every((user) => isAddressOf(user, instruction));
}

/** Appends the registers that are read where `value` is used. */
export function addRegistersOf(value: Value, registers: Local[]): void {
  if (!isLocal(value)) return;
  if (value.kind === "instruction" && isFolded(value)) {
    for (const operand of value.operands) addRegistersOf(operand, registers);
  } else if (!registers.includes(value)) registers.push(value);
}

export function registersReadBy(instruction: Instruction): Local[] {
  const registers: Local[] = [];
  for (const operand of instruction.operands) addRegistersOf(operand, registers);
  return registers;
}

export class Liveness {
  /** A row of bits for each block, by value id. */
  private readonly liveIn: Int32Array;
  private readonly rowWords: number;
  private readonly entry: Block;

  constructor(subject: IrFunction) {
    const rowWords = (subject.valueCount >> 5) + 1;
    this.rowWords = rowWords * subject.blocks.length > MAX_TABLE_WORDS ? 0 : rowWords;
    this.liveIn = int32s(this.rowWords * subject.blocks.length);
    this.entry = subject.blocks[0];
    if (subject.blocks.length === 1) return;
    for (const block of subject.blocks) {
      for (let at = block.first; at !== null; at = at.next) {
        const { operands, op } = at;
        for (let position = 0; position < operands.length; position++) {
          this.addUse(operands[position], op === "phi" ? at.targets[position] : block);
        }
      }
    }
  }

  isLiveIn(value: Local, block: Block): boolean {
    const word = value.id >> 5;
    return word < this.rowWords && (this.liveIn[block.index * this.rowWords + word] & (1 << value.id)) !== 0;
  }

  /** Whether a successor needs it, other than through a phi. */
  isLiveOut(value: Local, block: Block): boolean {
    for (const successor of block.successors) if (this.isLiveIn(value, successor)) return true;
    return false;
  }

  /** Records that `block` reads the value. */
  addUse(value: Value, block: Block): void {
    if (!isLocal(value)) return;
    const home = value.kind === "argument" ? this.entry : value.block;
    const word = value.id >> 5;
    if (home === block || word >= this.rowWords || this.isLiveIn(value, block)) return;
    if (value.kind === "instruction" && isFolded(value)) {
      for (const operand of value.operands) this.addUse(operand, block);
      return;
    }
    const pending = [block];
    for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
      if (at === home || this.isLiveIn(value, at)) continue;
      this.liveIn[at.index * this.rowWords + word] |= 1 << value.id;
      for (const predecessor of at.predecessors) pending.push(predecessor);
    }
  }
}
