/**
 * Turns a description of a prologue into the opcodes that undo it: "Exception Handling ABI for the Arm Architecture",
 * section 10.3.
 */
import { trailingZeros } from "../support/bits.js";
import { encodeLeb128 } from "../support/leb128.js";
import { IP, LR, SP } from "../target/registers.js";

export const FINISH = 0xb0;
const SET_SP = 0x90;

function adjustSp(bytes: number): number[] {
  if (bytes > 0x200) return [0xb2, ...encodeLeb128(BigInt((bytes - 0x204) / 4), false)];
  if (bytes > 0x100) return [(bytes - 0x104) / 4, 0x3f];
  if (bytes >= 0) return bytes === 0 ? [] : [(bytes - 4) / 4];
  const fullSteps = Math.floor((-bytes - 4) / 0x100);
  return [0x40 | ((-bytes - 4 - fullSteps * 0x100) / 4), ...new Array<number>(fullSteps).fill(0x7f)];
}

function popCore(mask: number): number[] {
  const count = Math.min(8, trailingZeros(~(mask >> 4)));
  const isRun = count > 0 && (mask & ~(1 << LR)) >> (4 + count) === 0;
  const high = isRun ? [(mask & (1 << LR) ? 0xa8 : 0xa0) | (count - 1)] : [0x80 | (mask >> 12), (mask >> 4) & 0xff];
  return [...(mask & 0xf ? [0xb1, mask & 0xf] : []), ...(mask >> 4 ? high : [])];
}

export class UnwindOpcodes {
  /** The register that sp can be recovered from. */
  frameRegister = SP;
  /** In the prologue's order, so the reverse of the table's. */
  private readonly steps: (readonly number[])[] = [];
  private frameBytes = 0;
  /** Padding that has no opcode yet, since the next may join it. */
  private pendingBytes = 0;
  /** How much of the frame lies above where `frameRegister` points. */
  private bytesAboveRegister = 0;
  private usesFramePointer = false;
  private hasJustMovedSp = false;

  pad(bytes: number): void {
    this.frameBytes += bytes;
    this.pendingBytes += bytes;
  }

  saveCore(registers: number): void {
    let mask = registers;
    // Pushing the copy of sp that `.movsp ip` made is as good as pushing sp.
    if (this.hasJustMovedSp && this.frameRegister === IP && ((mask >> IP) & 3) === 1) {
      this.steps.pop();
      this.pendingBytes = 0;
      mask ^= (1 << IP) | (1 << SP);
    }
    this.add(popCore(mask), mask.toString(2).replaceAll("0", "").length * 4);
  }

  /** The old `fstmx` stores a word more than `vpush`. */
  saveDoubles(first: number, count: number, isOldFormat: boolean): void {
    const opcodes =
      isOldFormat && first === 8 ? [0xb8 | (count - 1)] : [isOldFormat ? 0xb3 : 0xc9, (first << 4) | (count - 1)];
    this.add(opcodes, count * 8 + (isOldFormat ? 4 : 0));
  }

  setFramePointer(register: number, base: number, offsetBytes: number): void {
    this.bytesAboveRegister = (base === SP ? this.frameBytes : this.bytesAboveRegister) - offsetBytes;
    this.frameRegister = register;
    this.usesFramePointer = true;
  }

  moveSp(register: number, offsetBytes: number): void {
    this.add([SET_SP | register], 0);
    this.frameRegister = register;
    this.bytesAboveRegister = this.frameBytes - offsetBytes;
    this.hasJustMovedSp = true;
  }

  add(opcodes: readonly number[], bytes: number): void {
    this.steps.push(adjustSp(this.pendingBytes), opcodes);
    this.pendingBytes = 0;
    this.frameBytes += bytes;
    this.hasJustMovedSp = false;
  }

  finish(): number[] {
    if (this.usesFramePointer) this.pendingBytes += this.bytesAboveRegister - this.frameBytes;
    this.add(this.usesFramePointer ? [SET_SP | this.frameRegister] : [], 0);
    return this.steps.toReversed().flat();
  }
}
