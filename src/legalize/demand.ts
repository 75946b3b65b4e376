/** The form in which a value's users want it, so that it is loaded, merged or converted to that form once. */
import type { Instruction, Local } from "../ir/instruction.js";
import { isSigned } from "../ir/predicates.js";
import type { LoadForm } from "./memory.js";
import { promisedUpper } from "./parts.js";
import { extended, fitsFpu, fpuValueOf, Scalar, spareBits, Upper } from "./scalar.js";
import type { Translation } from "./translation.js";

/** Either extension will do. */
const EITHER = Upper.both;

/** A set of `Upper` bits, any of which suits the user. */
function upperWantedBy({ source, values }: Translation, user: Instruction, value: Local): number {
  switch (user.op) {
    case "zext":
    case "uitofp":
    case "inttoptr":
    case "lshr":
    case "udiv":
    case "urem":
      return Upper.zeros;
    case "sext":
    case "sitofp":
    case "getelementptr":
    case "sdiv":
    case "srem":
      return Upper.sign;
    case "ashr":
      return user.operands[0] === value ? Upper.sign : Upper.zeros;
    case "switch":
      return EITHER;
    case "icmp": {
      if (!isSigned(user.predicate)) return EITHER;
      const right = user.operands[1];
      const signTest = user.predicate === "slt" ? 0 : user.predicate === "sgt" ? -1 >>> spareBits(value.type) : null;
      return right.kind === "integer" && right.word === signTest ? Upper.garbage : Upper.sign;
    }
    case "phi":
      return values.known(user)?.upper ?? Upper.garbage;
    case "ret":
      return promisedUpper(source.prototype.resultAttributes);
    case "call":
      if (user.detail?.kind !== "call") return Upper.garbage;
      return promisedUpper(user.detail.prototype.parameterAttributes[user.operands.indexOf(value) - 1]);
    default:
      return Upper.garbage;
  }
}

export interface Demand {
  /** Zeros or sign: the extension that suits most users. */
  readonly upper: number;
  /** How many users it suits. */
  readonly count: number;
  /** How many of those no other extension suits. */
  readonly insisting: number;
}

/** How many of a value's users are looked at. */
const MAX_USERS = 16;

export function extensionDemand(translation: Translation, value: Local): Demand {
  const counts = [0, 0, 0, 0];
  const { users } = value;
  for (let position = 0; position < users.length && position < MAX_USERS; position++) {
    counts[upperWantedBy(translation, users[position], value)]++;
  }
  const upper = counts[Upper.sign] > counts[Upper.zeros] ? Upper.sign : Upper.zeros;
  return { upper, count: counts[upper] + counts[EITHER], insisting: counts[upper] };
}

/** How many users would rather have a float in the FPU than in core registers. */
export function fpuDemand({ emitter, values }: Translation, value: Local): number {
  if (!fitsFpu(emitter, value.type)) return 0;
  const passesInFpu = emitter.target.floatAbi === "hard";
  let count = 0;
  for (const user of value.users) {
    const { op, operands } = user;
    if (op === "call")
      count += Number(passesInFpu || (operands[0].kind === "function" && operands[0].name.startsWith("llvm.")));
    else if (op === "ret") count += Number(passesInFpu);
    else if (op === "phi") count += Number(values.known(user)?.isInFpu ?? true);
    else if (op === "fpext" || op === "fptrunc") count += Number(fitsFpu(emitter, user.type));
    else count += Number(op !== "store" && op !== "bitcast");
  }
  return count;
}

export function loadForm(translation: Translation, load: Instruction): LoadForm {
  if (load.type.kind === "float") return fpuDemand(translation, load) > 0 ? "fpu" : "plain";
  return spareBits(load.type) > 0 && extensionDemand(translation, load).upper === Upper.sign ? "signed" : "plain";
}

/** Converts a value where it is made, if several users would each convert it. */
export function inDemandedForm(translation: Translation, local: Local, value: Scalar): Scalar {
  const { emitter } = translation;
  if (local.users.length < 2) return value;
  if (value.type.kind === "float") {
    return !value.isInFpu && fpuDemand(translation, local) > 1
      ? new Scalar(value.type, [fpuValueOf(emitter, value)])
      : value;
  }
  if (value.upper !== Upper.garbage) return value;
  const { upper, count } = extensionDemand(translation, local);
  return count > 1 ? extended(emitter, value, upper) : value;
}
