/** From a mnemonic and its written operands to an instruction and its encoding. */
import { chooseEncoding, fitsCondition, fitsFlags } from "../../isa/encode.js";
import type { Encoding } from "../../isa/encoding.js";
import { whyNoForm } from "../../isa/explain.js";
import type { Instruction } from "../../isa/instruction.js";
import type { Operation } from "../../isa/operations.js";
import type { Expression, SymbolicOperand } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import { Feature, has, type Target } from "../../target/target.js";
import type { Dialect } from "../options.js";
import { UNKNOWN_SIZE } from "../output.js";
import type { Symbols } from "../symbols.js";
import type { Written } from "../syntax.js";
import { changed, equivalentOf, hasShorthand } from "./aliases.js";
import { Binding, type OperandSource } from "./bind.js";
import type { Mnemonic } from "./mnemonics.js";
import { whyNoShape } from "./shapes.js";

export interface Request {
  readonly mnemonic: Mnemonic;
  readonly written: readonly Written[];
  readonly widthBytes: number;
  readonly insideIt: boolean;
  readonly isUnified: boolean;
  readonly target: Target;
}

export interface Selection {
  readonly instruction: Instruction;
  /** For a symbolic operand, the smallest that it might take. */
  readonly form: Encoding;
  readonly symbolic: readonly SymbolicOperand[];
  /** What follows `=`. */
  readonly pooled: Expression | number | null;
}

/** An instruction before its encoding is chosen. */
export interface Draft {
  readonly instruction: Instruction;
  /** Whether the destination was left out. */
  readonly isShort: boolean;
  readonly sources: readonly OperandSource[];
}

const noSymbols: readonly SymbolicOperand[] = [];

/** A size that no operand's value can change, or `UNKNOWN_SIZE`. */
export function certainSize({ instruction, form }: Selection, target: Target): number {
  if (form.bytes === 4 || instruction.widthBytes !== 0) return form.bytes;
  const forms = form.operation.encodingsOn(target);
  return forms[forms.length - 1].bytes === 2 ? 2 : UNKNOWN_SIZE;
}

/** Divided syntax has no `s`: on low registers a mnemonic means its 16-bit encoding, which sets the flags. */
function divided(instruction: Instruction, operation: Operation, { spelling }: Mnemonic): Instruction {
  const { operands } = instruction;
  const isLow = operation.operands.every(({ kind }, position) => kind !== "core" || operands[position] < 8);
  if (!isLow || instruction.insideIt || spelling === "cpy" || spelling === "rsb") return instruction;
  const setting: Instruction = { ...instruction, flags: "set", widthBytes: 2 };
  if (operation.name === "mov.r") return changed(setting, "add.i", [...operands, 0]);
  return instruction.flags === "keep" && operation.encodings[0].setsFlags === "outside-it" ? setting : instruction;
}

/** Whether GNU as takes a wide encoding for these operands even where a narrow one would do. */
function looksWide({ name, operands }: Operation, { stem }: Mnemonic, written: readonly Written[]): boolean {
  const last = written.length > 0 ? written[written.length - 1] : null;
  if (name === "adr") return stem !== "adr" && stem !== "add";
  if (last?.kind === "memory") return last.parts.length === 3;
  return name === "ror.i" || (last?.kind === "shift" && operands.at(-1)?.kind === "shift");
}

export class Selector {
  /** Of the last selection, if any operands of the same kinds would have been tried that way first. */
  firstDraft: Draft | null = null;
  private readonly binding: Binding;

  constructor(
    private readonly symbols: Symbols,
    private readonly dialect: Dialect,
  ) {
    this.binding = new Binding(symbols);
  }

  select(request: Request): Selection {
    const { mnemonic } = request;
    const spelling = mnemonic.respelling?.(request.written, mnemonic.stem, this.symbols);
    const operations = spelling?.operations ?? mnemonic.operations;
    const written = spelling?.written ?? request.written;
    let misfit: Instruction | null = null;
    // First as written, and if no shape matches, as shorthand.
    for (let index = 0; index < operations.length * 2; index++) {
      const operation = operations[index % operations.length];
      const isShort = index >= operations.length;
      if (isShort && (misfit || written.length < 2 || !hasShorthand(operation))) continue;
      if (!this.binding.bind(operation, isShort ? lengthened(operation, written) : written)) continue;
      const instruction = this.instructionFor(operation, request, written);
      const { symbolic, pooled, sources } = this.binding;
      const selection = this.encodingFor(instruction, request, isShort, symbolic, pooled);
      // In divided syntax the registers decide what a mnemonic means.
      this.firstDraft = !misfit && request.isUnified && pooled === null ? { instruction, isShort, sources } : null;
      if (selection) return selection;
      misfit = instruction;
    }
    throw new InputError(misfit ? whyNoEncoding(misfit, request) : whyNoShape(mnemonic, operations, written));
  }

  /** For a draft whose operands have been changed. Null if it has no encoding. */
  selectAgain({ instruction, isShort }: Draft, request: Request): Selection | null {
    return this.encodingFor(instruction, request, isShort, noSymbols, null);
  }

  /** Whether to follow GNU as where it passes over a narrow encoding. */
  private staysWide({ isUnified, widthBytes, target }: Request): boolean {
    return this.dialect === "gnu" && isUnified && widthBytes === 0 && has(target, Feature.thumb2);
  }

  private instructionFor(operation: Operation, request: Request, written: readonly Written[]): Instruction {
    const { mnemonic, insideIt, target } = request;
    const { operands, symbolic } = this.binding;
    const { condition, setsFlags, stem } = mnemonic;
    const isWide =
      stem === "addw" || stem === "subw" || (looksWide(operation, mnemonic, written) && this.staysWide(request));
    const widthBytes = request.widthBytes || (isWide ? 4 : 0);
    const unified: Instruction = {
      operation: operation.name,
      operands,
      condition,
      insideIt,
      flags: setsFlags ? "set" : "keep",
      widthBytes,
    };
    const instruction = request.isUnified ? unified : divided(unified, operation, mnemonic);
    // Before Thumb-2 there was no hint to do nothing.
    if (stem === "nop" && this.dialect === "gnu" && !(request.isUnified && has(target, Feature.thumb2))) {
      return changed(instruction, "mov.r", [8, 8]);
    }
    return symbolic.length === 0 || symbolic[0].use === "label"
      ? instruction
      : this.withPlaceholders(instruction, operation, request);
  }

  /** For immediates that are not known yet. */
  private withPlaceholders(instruction: Instruction, operation: Operation, request: Request): Instruction {
    const operands = [...instruction.operands];
    let { widthBytes } = instruction;
    for (const { position, use } of this.binding.symbolic) {
      const { name } = operation.operands[position];
      if (/^(amount|width|bits|fbits)$/.test(name)) operands[position] = 1;
      if (use === "value") continue;
      const isHalf = use.endsWith("16");
      const isTiedAdd = operation.name === "add.i" && operands[0] === operands[1];
      if (isHalf ? !/^mov[wt]$/.test(operation.name) : operation.name !== "mov.i" && !isTiedAdd) {
        throw new InputError(`:${use}: goes only with ${isHalf ? "`movw` and `movt`" : "`movs` and `adds Rdn`"}`);
      }
      widthBytes = isHalf ? 4 : 2;
    }
    const wide = changed(instruction, operation.name, operands, 4);
    const isShiftOrTrap = /^(lsl|lsr|asr|udf)/.test(operation.name);
    const isWide =
      widthBytes === 0 && this.staysWide(request) && !isShiftOrTrap && chooseEncoding(wide, request.target);
    return isWide ? wide : changed(instruction, operation.name, operands, widthBytes);
  }

  private encodingFor(
    written: Instruction,
    request: Request,
    isShort: boolean,
    symbolic: Selection["symbolic"],
    pooled: Selection["pooled"],
  ): Selection | null {
    const { target } = request;
    let instruction = written;
    let form = chooseEncoding(instruction, target);
    const equivalent = form?.bytes === 2 || symbolic.length > 0 ? null : equivalentOf(instruction);
    if (equivalent) {
      const isWidened = equivalent.staysWideInGnu && this.staysWide(request);
      const other = isWidened ? { ...equivalent.instruction, widthBytes: 4 } : equivalent.instruction;
      const otherForm = chooseEncoding(other, target);
      if (otherForm && (!form || otherForm.bytes < form.bytes)) {
        instruction = other;
        form = otherForm;
      }
    }
    if (!form) return null;
    if (this.dialect === "llvm" && form.bytes === 2) form = narrowForm(form, instruction, isShort);
    if (request.mnemonic.stem === "mov" && instruction.operation === "add.i")
      form = narrowForm(form, instruction, false);
    return { instruction, form, symbolic, pooled };
  }
}

function whyNoEncoding(instruction: Instruction, { isUnified, widthBytes, target }: Request): string {
  if (isUnified || instruction.widthBytes === widthBytes) return whyNoForm(instruction, target);
  if (!has(target, Feature.thumb2)) return whyNoForm({ ...instruction, widthBytes }, target);
  return `${whyNoForm(instruction, target).replace(/; leave out.*/, "")}; for Thumb-2, write \`.syntax unified\` first`;
}

/** Puts in the operand that the shorthand leaves out. In `mul` that is the last. */
function lengthened(operation: Operation, written: readonly Written[]): Written[] {
  return operation.name === "mul" ? [...written, written[0]] : [written[0], ...written];
}

/**
 * Of two narrow encodings, the one that has one field for the destination and the first source, or the other. LLVM goes
 * by the number of registers in the text.
 */
function narrowForm(chosen: Encoding, instruction: Instruction, isTied: boolean): Encoding {
  if (chosen.tiedOperand >= 0 === isTied) return chosen;
  const isLike = (form: Encoding): boolean =>
    form.bytes === 2 &&
    form.tiedOperand >= 0 === isTied &&
    form.fitsOperands(instruction.operands) &&
    fitsFlags(form, instruction) &&
    fitsCondition(form, instruction);
  return chosen.operation.encodings.find(isLike) ?? chosen;
}
