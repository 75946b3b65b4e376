/** From bits back to an instruction. Undefined and unpredictable bit patterns decode to nothing. */
import { has, type Target } from "../target/target.js";
import type { Encoding } from "./encoding.js";
import { Condition, type Instruction } from "./instruction.js";
import { allOperations } from "./operations.js";

export interface Decoded {
  readonly instruction: Instruction;
  readonly encoding: Encoding;
}

let decodable: Encoding[] | undefined;
/** By the top eight bits of the first halfword, which also tell the size. */
const candidatesByPrefix: (readonly Encoding[] | undefined)[] = new Array(256);

/** Where encodings overlap, the manual sends the reader to the one with more fixed bits. */
function candidates(prefix: number): readonly Encoding[] {
  decodable ??= allOperations()
    .flatMap((operation) => operation.encodings.filter((form) => !form.isAlias))
    .map((form) => ({ form, fixedWidth: form.fields.reduce((sum, { name, width }) => sum + (name ? 0 : width), 0) }))
    .sort((first, second) => second.fixedWidth - first.fixedWidth)
    .map(({ form }) => form);
  const bytes = isWide(prefix << 8) ? 4 : 2;
  const shift = bytes * 8 - 8;
  candidatesByPrefix[prefix] = decodable.filter(
    (form) => form.bytes === bytes && ((form.fixedBits ^ (prefix << shift)) & form.fixedMask) >>> shift === 0,
  );
  return candidatesByPrefix[prefix];
}

/** Whether a halfword is the first of two. */
export function isWide(halfword: number): boolean {
  return halfword >= 0xe800;
}

/** `bits` is as `encode` returns it. `itCondition` is what an IT block gives the instruction, or -1 outside one. */
export function decode(bits: number, target: Target, itCondition = -1): Decoded | null {
  const insideIt = itCondition >= 0;
  const widthBytes = bits > 0xffff ? 4 : 2;
  const prefix = bits >>> (widthBytes * 8 - 8);
  const forms = candidatesByPrefix[prefix] ?? candidates(prefix);
  for (let index = 0; index < forms.length; index++) {
    const form = forms[index];
    if ((bits & form.fixedMask) !== form.fixedBits || form.bytes !== widthBytes || !has(target, form.needs)) continue;
    if (insideIt && form.outsideItOnly) continue;
    let condition = insideIt ? itCondition : Condition.al;
    if (form.conditionLowBit >= 0) {
      condition = (bits >>> form.conditionLowBit) & 15;
      if (condition >= Condition.al) continue;
    }
    const operands = form.unpack(bits);
    if (!operands) continue;
    const setsFlags =
      form.setsFlags === "outside-it" ? !insideIt : form.setsFlags === "always" || (bits & form.setFlagsBit) !== 0;
    const flags = setsFlags ? "set" : "keep";
    return {
      instruction: { operation: form.operation.name, operands, condition, insideIt, flags, widthBytes },
      encoding: form,
    };
  }
  return null;
}

/** The instruction that starts at an offset; a first halfword alone if its second is not there. */
export function readInstruction(bytes: Uint8Array, offset: number): number {
  const first = bytes[offset] | (bytes[offset + 1] << 8);
  if (!isWide(first) || offset + 4 > bytes.length) return first;
  return ((first << 16) | bytes[offset + 2] | (bytes[offset + 3] << 8)) >>> 0;
}
