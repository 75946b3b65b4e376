/** Applies relocations, as "ELF for the Arm Architecture" defines them. Addends are in the bytes being patched. */
import { RelocationType } from "../elf/constants.js";
import { decode, isWide } from "../isa/decode.js";
import { encodeAs, writeInstruction } from "../isa/encode.js";
import { InputError } from "../support/errors.js";
import type { Target } from "../target/target.js";

export interface Site {
  readonly bytes: Uint8Array;
  readonly offsetBytes: number;
  readonly address: number;
  readonly target: Target;
}

/** Returns false if the value does not fit. */
type Patch = (site: Site, symbolAddress: number) => boolean;

function viewOf({ bytes, offsetBytes }: Site, sizeBytes: number): Buffer {
  if (offsetBytes < 0 || offsetBytes + sizeBytes > bytes.length)
    throw new InputError("an object is damaged: a relocation lies outside its section");
  return Buffer.from(bytes.buffer, bytes.byteOffset + offsetBytes, sizeBytes);
}

function data(sizeBytes: number, compute: (sum: number, site: Site) => number = (sum) => sum): Patch {
  return (site, symbolAddress) => {
    const value = compute(symbolAddress + viewOf(site, sizeBytes).readIntLE(0, sizeBytes), site);
    const limit = 2 ** (sizeBytes * 8);
    viewOf(site, sizeBytes).writeUIntLE((value >>> 0) % limit, 0, sizeBytes);
    return sizeBytes === 4 || (value >= -limit / 2 && value < limit);
  };
}

/** Replaces an instruction's last operand, through the encoding table. */
function lastOperand(compute: (symbolAddress: number, addend: number, site: Site) => number): Patch {
  return (site, symbolAddress) => {
    const first = viewOf(site, 2).readUInt16LE(0);
    const bits = isWide(first) ? first * 0x10000 + viewOf(site, 4).readUInt16LE(2) : first;
    const decoded = decode(bits, site.target);
    if (!decoded) return false;
    const { instruction, encoding } = decoded;
    const last = instruction.operands.length - 1;
    const operands = instruction.operands.with(last, compute(symbolAddress, instruction.operands[last], site));
    if (!encoding.fitsOperands(operands)) return false;
    writeInstruction(site.bytes, site.offsetBytes, encodeAs(encoding, { ...instruction, operands }));
    return true;
  };
}

const branch = lastOperand((symbolAddress, addend, site) => (symbolAddress & ~1) + addend - (site.address | 0));
const halfOfAddress = (shift: number): Patch =>
  lastOperand((symbolAddress, addend) => ((symbolAddress + ((addend << 16) >> 16)) >>> shift) & 0xffff);
const byteOfAddress = (shift: number): Patch =>
  lastOperand((symbolAddress, addend) => ((symbolAddress + addend) >>> shift) & 0xff);

const patches: Partial<Record<keyof typeof RelocationType, Patch>> = {
  NONE: () => true,
  ABS8: data(1),
  ABS16: data(2),
  ABS32: data(4),
  TARGET1: data(4),
  REL32: data(4, (sum, site) => sum - site.address),
  // An image has one thread, whose pointer is 0.
  TLS_LE32: data(4),
  TLS_LDO32: data(4),
  THM_CALL: branch,
  THM_JUMP24: branch,
  THM_JUMP19: branch,
  THM_JUMP11: branch,
  THM_JUMP8: branch,
  THM_MOVW_ABS_NC: halfOfAddress(0),
  THM_MOVT_ABS: halfOfAddress(16),
  THM_ALU_ABS_G0_NC: byteOfAddress(0),
  THM_ALU_ABS_G1_NC: byteOfAddress(8),
  THM_ALU_ABS_G2_NC: byteOfAddress(16),
  THM_ALU_ABS_G3: byteOfAddress(24),
};

const patchesByType = new Map<number, Patch | undefined>(
  Object.entries(RelocationType).map(([name, type]) => [type, patches[name as keyof typeof RelocationType]]),
);

export function patchFor(type: number): Patch | undefined {
  return patchesByType.get(type);
}

export function isBranch(type: number): boolean {
  return patchFor(type) === branch;
}
