/** Says why an instruction has no encoding, or no narrow one, by finding the row that comes closest to fitting. */
import { LOW_REGISTERS } from "../target/registers.js";
import { Feature, has, type Target } from "../target/target.js";
import { fitsCondition, fitsFlags } from "./encode.js";
import type { Encoding } from "./encoding.js";
import type { Instruction } from "./instruction.js";
import { operandsOf } from "./operations.js";
import { operandText } from "./print.js";

export type WideReason =
  | "high register"
  | "immediate range"
  | "live flags"
  | "distance"
  | "three registers"
  | "shifted operand"
  | "no narrow form"
  | "narrow form fits";

export interface Obstacle {
  readonly reason: WideReason;
  readonly detail: string;
}

/** `weight` says how far off the row is: a row for sp is no answer to an instruction on r0. */
interface Misfit extends Obstacle {
  readonly weight: number;
}

const valueNames: Readonly<Record<string, string>> = { imm: "immediate", label: "distance", literal: "distance" };

function operandMisfit(form: Encoding, operands: readonly number[], position: number): Misfit {
  const operand = form.operation.operands[position];
  const value = operands[position];
  const allowed = form.codecs[position].describe();
  const text = operandText(operand, value);
  const outside = `${text} is not allowed here: this form takes ${allowed}`;
  if (position === form.tiedOperand) {
    return { reason: "three registers", detail: `${text} must be ${allowed} in this form`, weight: 2 };
  }
  switch (operand.kind) {
    case "core":
      return { reason: "high register", detail: outside, weight: allowed === "sp" ? 100 : 3 };
    case "core-list":
      return { reason: value > LOW_REGISTERS ? "high register" : "no narrow form", detail: outside, weight: 3 };
    case "shift":
    case "rotation":
      return {
        reason: "shifted operand",
        detail: allowed === "0" ? `this form cannot take ${text}` : outside,
        weight: 5,
      };
    case "immediate":
    case "branch-target":
    case "literal-target": {
      if (operand.name === "amount" && allowed === "0") {
        return { reason: "shifted operand", detail: `this form cannot take lsl ${text}`, weight: 5 };
      }
      const isDistance = operand.kind !== "immediate";
      const subject = `${valueNames[operand.name] ?? operand.name} ${isDistance ? value : text.slice(1)}`;
      const detail = `${subject} is beyond this form's ${allowed}`;
      return { reason: isDistance ? "distance" : "immediate range", detail, weight: 4 };
    }
    default:
      return { reason: "no narrow form", detail: outside, weight: 4 };
  }
}

function flagsDetail(form: Encoding, { flags, insideIt }: Instruction): string {
  if (flags === "keep") return `this form sets the flags (\`${form.mnemonic}s\`)`;
  return `this form cannot set the flags${insideIt && form.setsFlags === "outside-it" ? " inside an IT block" : ""}`;
}

function misfits(form: Encoding, instruction: Instruction): Misfit[] {
  const { operands } = instruction;
  const found: Misfit[] = [];
  for (let position = 0; position < operands.length; position++) {
    if (form.codecs[position].encode(operands[position], operands) < 0)
      found.push(operandMisfit(form, operands, position));
  }
  for (const { message, isBrokenBy } of form.unpredictable) {
    if (isBrokenBy(operands)) found.push({ reason: "no narrow form", detail: `unpredictable: ${message}`, weight: 6 });
  }
  if (!fitsFlags(form, instruction))
    found.push({ reason: "live flags", detail: flagsDetail(form, instruction), weight: 1 });
  if (!fitsCondition(form, instruction)) {
    const detail = instruction.insideIt ? "it is not allowed inside an IT block" : "a condition needs an IT block";
    found.push({ reason: "no narrow form", detail, weight: 50 });
  }
  return found.sort((first, second) => second.weight - first.weight);
}

/** The misfits of the closest form, worst first; null if there is no form. Of equals, the later has the wider range. */
function closest(forms: readonly Encoding[], instruction: Instruction): Misfit[] | null {
  let best: Misfit[] | null = null;
  let bestWeight = Number.POSITIVE_INFINITY;
  for (const form of forms) {
    const found = misfits(form, instruction);
    const weight = found.reduce((sum, misfit) => sum + misfit.weight, 0);
    if (weight < bestWeight || (weight === bestWeight && form.bytes === 2)) [best, bestWeight] = [found, weight];
  }
  return best;
}

/** What keeps the instruction out of the closest 16-bit form, the hardest to remove first. Never empty. */
export function whyWide(instruction: Instruction, target: Target): Obstacle[] {
  const operation = operandsOf(instruction.operation);
  const general = operandsOf(operation.encodings[0].narrowedBy ?? operation.name);
  const narrow = general.encodingsOn(target).filter((form) => form.bytes === 2);
  const found = closest(narrow, instruction);
  if (!found) return [{ reason: "no narrow form", detail: "" }];
  if (found.length === 0) return [{ reason: "narrow form fits", detail: "" }];
  return found.map(({ reason, detail }) => ({ reason, detail }));
}

function featureText(missing: number): string {
  if (missing & Feature.doubleFloat) return "a double-precision FPU (fpv5-d16)";
  if (missing & Feature.fpv5) return "an FPv5 unit";
  if (missing & Feature.singleFloat) return "an FPU";
  if (missing & Feature.dsp) return "the DSP extension of Armv7E-M";
  if (missing & Feature.v8) return missing & Feature.thumb2 ? "Armv8-M mainline" : "Armv8-M";
  return "Armv7-M";
}

/** A message for an instruction whose `sizeBytes` is Infinity. */
export function whyNoForm(instruction: Instruction, target: Target): string {
  const { mnemonic, dataType, encodings } = operandsOf(instruction.operation);
  const name = `\`${mnemonic}${dataType}\``;
  const { widthBytes } = instruction;
  const ofWidth = encodings.filter((form) => widthBytes === 0 || form.bytes === widthBytes);
  if (ofWidth.length === 0) return `${name} has no ${widthBytes * 8}-bit form with these operands`;
  const available = ofWidth.filter((form) => has(target, form.needs));
  const elsewhere = encodings.find((form) => misfits(form, instruction).length === 0);
  const found = closest(available, instruction);
  const isOnlyFeature = elsewhere && available.some((form) => form.fixedBits === elsewhere.fixedBits);
  if (!found || isOnlyFeature) {
    const subject =
      available.length === 0 && !encodings.some((form) => has(target, form.needs)) ? name : `this form of ${name}`;
    const lacking = ofWidth.includes(elsewhere ?? ofWidth[0]) ? (elsewhere ?? ofWidth[0]) : ofWidth[0];
    return `${subject} needs ${featureText(lacking.needs & ~target.features)}; the target is ${target.cpu}`;
  }
  const details = found.map((misfit) => misfit.detail).join("; ");
  if (!elsewhere) return details;
  if (has(target, elsewhere.needs)) return `${details}; leave out \`.${widthBytes === 2 ? "n" : "w"}\``;
  return `${details}; ${target.cpu} has no wider one`;
}
