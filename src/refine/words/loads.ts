/** Rules that let a load do the work of the shifts and masks after it. */
import { Builder } from "../../ir/builder.js";
import { wordConstant } from "../../ir/constants.js";
import { isOrdered } from "../../ir/effects.js";
import { Flag, type Value } from "../../ir/instruction.js";
import { constantOperand, inputOf } from "../../ir/match.js";
import { splitAddress } from "../../ir/memory.js";
import { integerType } from "../../ir/types.js";
import { foldInstruction } from "../../opt/fold.js";
import { siteBytes } from "../choose-bases.js";
import { isInFrame } from "../liveness.js";
import { matchSole, type Rewriter } from "./rewriter.js";

/** `(value << amount) >> amount` with the sign. */
export function extendInLoad(value: Value, amount: number, rewriter: Rewriter): Value | null {
  const load = matchSole(value, "load");
  if (load === null || load.accessType.bits !== 32 - amount || load.detail !== null) return null;
  load.flags |= Flag.signed;
  rewriter.known.update(load);
  return load;
}

/** `bits` bits of the value from bit `from`, as a narrower load, unless that has a longer encoding. */
export function narrowLoad(value: Value, from: number, bits: number, rewriter: Rewriter): Value | null {
  const load = matchSole(value, "load");
  if (load === null || isOrdered(load) || (bits !== 8 && bits !== 16) || from % bits !== 0) return null;
  const { accessType, operands } = load;
  const { base, offsetBytes } = splitAddress(operands[0]);
  const isIndexed = base?.kind === "instruction" && base.op === "add";
  if (from + bits > accessType.bits || isInFrame(base) || (isIndexed && from > 0)) return null;
  const oldBytes = siteBytes(rewriter.target, load, offsetBytes);
  load.accessType = integerType(bits);
  if (siteBytes(rewriter.target, load, offsetBytes + from / 8) > oldBytes) {
    load.accessType = accessType;
    return null;
  }
  if (from > 0) {
    const added = constantOperand(operands[0], "add");
    const start = added === null ? operands[0] : inputOf(operands[0]);
    const address = Builder.before(load).binary("add", start, wordConstant((added ?? 0) + from / 8));
    rewriter.setOperand(load, 0, foldInstruction(address) ?? address);
  }
  load.alignBytes = Math.min(load.alignBytes, bits / 8);
  load.flags &= ~Flag.signed;
  rewriter.known.update(load);
  return load;
}
