/** Says why an instruction has no encoding, or no narrow one, by finding the row that comes closest to fitting. */
import { LOW_REGISTERS, registerName } from "../target/registers.js";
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
  /** The operand at fault, or empty. */
  readonly operand: string;
  /** What the form would take in its place, or empty. */
  readonly allowed: string;
}

export const noNarrowForm: readonly Obstacle[] = [{ reason: "no narrow form", operand: "", allowed: "" }];

export const narrowFormFits: readonly Obstacle[] = [{ reason: "narrow form fits", operand: "", allowed: "" }];

interface Misfit extends Obstacle {
  /** Comes before `allowed` in an error message. */
  readonly message: string;
  /** How far off the row is: one for sp is no answer to an instruction on r0. */
  readonly weight: number;
}

function misfit(reason: WideReason, weight: number, message: string, operand = "", allowed = ""): Misfit {
  return { reason, operand, allowed, message, weight };
}

const valueNames: Readonly<Record<string, string>> = { imm: "immediate", label: "distance", literal: "distance" };

function operandMisfit(form: Encoding, operands: readonly number[], position: number): Misfit {
  const operand = form.operation.operands[position];
  const { kind, name } = operand;
  const value = operands[position];
  const allowed = form.codecs[position].describe(value);
  const isDistance = kind === "branch-target" || kind === "literal-target";
  const text = isDistance ? `${value}` : operandText(operand, value);
  const refused = `${text} is not allowed here: this form takes `;
  if (position === form.tiedOperand) return misfit("three registers", 2, refused, text, registerName(operands[0]));
  if (kind === "core") return misfit("high register", allowed === "sp" ? 100 : 3, refused, text, allowed);
  if (kind === "core-list") {
    return misfit(value > LOW_REGISTERS ? "high register" : "no narrow form", 3, refused, text, allowed);
  }
  if (allowed === "0" && (kind !== "immediate" || name === "amount")) {
    const shift = kind === "immediate" ? `lsl ${text}` : text;
    return misfit("shifted operand", 5, `this form cannot take ${shift}`, shift);
  }
  if (kind !== "immediate" && !isDistance) return misfit("no narrow form", 4, refused, text, allowed);
  const number = text.replace("#", "");
  const message = `${valueNames[name] ?? name} ${number} is beyond this form's `;
  return misfit(isDistance ? "distance" : "immediate range", 4, message, number, allowed);
}

function flagsMessage(form: Encoding, { flags, insideIt }: Instruction): string {
  if (flags === "keep") return `this form sets the flags (\`${form.mnemonic}s\`)`;
  return `this form cannot set the flags${insideIt && form.setsFlags === "outside-it" ? " inside an IT block" : ""}`;
}

/** The worst first. */
function misfits(form: Encoding, instruction: Instruction): Misfit[] {
  const { operands } = instruction;
  const found: Misfit[] = [];
  for (let position = 0; position < operands.length; position++) {
    const fits = form.codecs[position].encode(operands[position], operands) >= 0;
    if (!fits) found.push(operandMisfit(form, operands, position));
  }
  for (const { message, isBrokenBy } of form.unpredictable) {
    if (isBrokenBy(operands)) found.push(misfit("no narrow form", 2, `unpredictable: ${message}`));
  }
  if (!fitsFlags(form, instruction)) found.push(misfit("live flags", 1, flagsMessage(form, instruction)));
  if (!fitsCondition(form, instruction)) {
    const message = instruction.insideIt ? "it is not allowed inside an IT block" : "a condition needs an IT block";
    found.push(misfit("no narrow form", 50, message));
  }
  return found.length < 2 ? found : found.sort((first, second) => second.weight - first.weight);
}

/** The misfits of each form that comes closest; of a narrow and a wide one that tie, only the wide. */
function closest(forms: readonly Encoding[], instruction: Instruction): Misfit[][] {
  let tied: Misfit[][] = [];
  let best = Number.POSITIVE_INFINITY;
  for (let index = 0; index < forms.length; index++) {
    const found = misfits(forms[index], instruction);
    const score = found.reduce((sum, { weight }) => sum + weight * 4, -forms[index].bytes);
    if (score < best) tied = [];
    best = Math.min(best, score);
    if (score === best) tied.push(found);
  }
  return tied;
}

/** What keeps the instruction out of the closest 16-bit form, the hardest to remove first. Never empty. */
export function whyWide(instruction: Instruction, target: Target): readonly Obstacle[] {
  const operation = operandsOf(instruction.operation);
  const general = operandsOf(operation.encodings[0].narrowedBy ?? operation.name);
  const forms = general.encodingsOn(target);
  if (forms[0]?.bytes !== 2) return noNarrowForm;
  const found = closest(
    forms.filter((form) => form.bytes === 2),
    instruction,
  )[0];
  if (found.length === 0) return narrowFormFits;
  return found.map(({ reason, operand, allowed }) => ({ reason, operand, allowed }));
}

function featureText(missing: number): string {
  if (missing & Feature.doubleFloat) return "a double-precision FPU (fpv5-d16)";
  if (missing & Feature.fpv5) return "an FPv5 unit";
  if (missing & Feature.singleFloat) return "an FPU";
  if (missing & Feature.dsp) return "the DSP extension of Armv7E-M";
  if (missing & Feature.v8) return missing & Feature.thumb2 ? "Armv8-M mainline" : "Armv8-M";
  return "Armv7-M";
}

/** Where forms tie, as those for positive and negative offsets do, the message gives what any of them allows. */
function misfitsMessage(tied: readonly Misfit[][]): string {
  const sentences = tied[0].map(({ message }) => {
    const alternatives = tied.flat().filter((other) => other.message === message);
    return message + [...new Set(alternatives.map(({ allowed }) => allowed))].join(", or ");
  });
  return [...new Set(sentences)].join("; ");
}

/** A message for an instruction whose `sizeBytes` is Infinity. */
export function whyNoForm(instruction: Instruction, target: Target): string {
  const operation = operandsOf(instruction.operation);
  const name = `\`${operation.mnemonic}${operation.dataType}\``;
  const { widthBytes } = instruction;
  const ofWidth = operation.encodings.filter((form) => widthBytes === 0 || form.bytes === widthBytes);
  if (ofWidth.length === 0) return `${name} has no ${widthBytes * 8}-bit form with these operands`;
  const available = ofWidth.filter((form) => has(target, form.needs));
  const fitting = [...ofWidth, ...operation.encodings].find((form) => misfits(form, instruction).length === 0);
  if (available.length === 0 || available.some((form) => form.fixedBits === fitting?.fixedBits)) {
    const subject = operation.encodingsOn(target).length === 0 ? name : `this form of ${name}`;
    const { needs } = fitting && ofWidth.includes(fitting) ? fitting : ofWidth[0];
    return `${subject} needs ${featureText(needs & ~target.features)}; the target is ${target.cpu}`;
  }
  const message = misfitsMessage(
    closest(available, instruction).slice(0, available.at(-1)?.bytes === 2 ? 1 : undefined),
  );
  if (!fitting) return message;
  if (has(target, fitting.needs)) return `${message}; leave out \`.${widthBytes === 2 ? "n" : "w"}\``;
  return `${message}; ${target.cpu} has no wider one`;
}
