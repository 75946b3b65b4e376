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
import type { Symbols } from "../symbols.js";
import type { Written } from "../syntax.js";
import { changed, equivalentOf, hasShorthand, respell } from "./aliases.js";
import { Binding } from "./bind.js";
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

/** Divided syntax has no `s`: on low registers a mnemonic means its 16-bit encoding, which sets the flags. */
function divided(instruction: Instruction, operation: Operation, { spelling }: Mnemonic): Instruction {
  const { operands } = instruction;
  if (operation.name === "nop") return changed(instruction, "mov.r", [8, 8]);
  const isLow = operation.operands.every(({ kind }, position) => kind !== "core" || operands[position] < 8);
  if (!isLow || instruction.insideIt || spelling === "cpy" || spelling === "rsb") return instruction;
  const setting: Instruction = { ...instruction, flags: "set", widthBytes: 2 };
  if (operation.name === "mov.r") return changed(setting, "add.i", [...operands, 0]);
  return instruction.flags === "keep" && operation.encodings[0].setsFlags === "outside-it" ? setting : instruction;
}

export class Selector {
  private readonly binding: Binding;

  constructor(
    private readonly symbols: Symbols,
    private readonly dialect: Dialect,
  ) {
    this.binding = new Binding(symbols);
  }

  select(request: Request): Selection {
    const { mnemonic, target } = request;
    const spelling = respell(mnemonic, request.written, this.symbols);
    const operations = spelling?.operations ?? mnemonic.operations;
    const written = spelling?.written ?? request.written;
    let misfit: Instruction | null = null;
    for (let isShort = false, index = 0; index < operations.length * 2; isShort = ++index >= operations.length) {
      const operation = operations[index % operations.length];
      if (isShort && (misfit || written.length < 2 || !hasShorthand(operation))) continue;
      if (!this.binding.bind(operation, isShort ? lengthened(operation, written) : written)) continue;
      const instruction = this.instructionFor(operation, request);
      const selection = this.encodingFor(instruction, request, isShort);
      if (selection) return selection;
      misfit = instruction;
    }
    if (!misfit) throw new InputError(whyNoShape(mnemonic, operations, written));
    const isNarrowed = !request.isUnified && misfit.widthBytes !== request.widthBytes && has(target, Feature.thumb2);
    const reason = whyNoForm(misfit, target);
    throw new InputError(
      isNarrowed ? `${reason.replace(/; leave out.*/, "")}; for Thumb-2, write \`.syntax unified\` first` : reason,
    );
  }

  private instructionFor(
    operation: Operation,
    { mnemonic, insideIt, isUnified, widthBytes, target }: Request,
  ): Instruction {
    const { operands, symbolic } = this.binding;
    const { condition, setsFlags, stem } = mnemonic;
    const isWide = operation.name === "adr" && stem.endsWith("w");
    const flags = setsFlags ? "set" : "keep";
    const instruction: Instruction = {
      operation: operation.name,
      operands,
      condition,
      insideIt,
      flags,
      widthBytes: isWide ? 4 : widthBytes,
    };
    const plain = isUnified ? instruction : divided(instruction, operation, mnemonic);
    // Before Thumb-2 there was no hint to do nothing.
    if (stem === "nop" && this.dialect === "gnu" && !has(target, Feature.thumb2))
      return changed(plain, "mov.r", [8, 8]);
    return symbolic.length === 0 || symbolic[0].use === "label"
      ? plain
      : this.withPlaceholders(plain, operation, target);
  }

  /** For immediates that are not known yet. */
  private withPlaceholders(instruction: Instruction, operation: Operation, target: Target): Instruction {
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
    const staysWide = this.dialect === "gnu" && widthBytes === 0 && !isShiftOrTrap && chooseEncoding(wide, target);
    return staysWide ? wide : changed(instruction, operation.name, operands, widthBytes);
  }

  private encodingFor(written: Instruction, { target }: Request, isShort: boolean): Selection | null {
    const { symbolic, pooled } = this.binding;
    let instruction = written;
    let form = chooseEncoding(instruction, target);
    const equivalent = form?.bytes === 2 || symbolic.length > 0 ? null : equivalentOf(instruction);
    if (equivalent) {
      const isWidened =
        equivalent.staysWideInGnu && this.dialect === "gnu" && written.widthBytes === 0 && has(target, Feature.thumb2);
      const other = isWidened ? { ...equivalent.instruction, widthBytes: 4 } : equivalent.instruction;
      const otherForm = chooseEncoding(other, target);
      if (otherForm && (!form || otherForm.bytes < form.bytes)) [instruction, form] = [other, otherForm];
    }
    if (!form) return null;
    if (this.dialect === "llvm" && form.bytes === 2) form = formLikeText(form, instruction, isShort);
    return { instruction, form, symbolic, pooled };
  }
}

/** Puts in the operand that the shorthand leaves out. In `mul` that is the last. */
function lengthened(operation: Operation, written: readonly Written[]): Written[] {
  return operation.name === "mul" ? [...written, written[0]] : [written[0], ...written];
}

/** Of two narrow encodings, LLVM takes the one with as many register fields as the text has registers. */
function formLikeText(chosen: Encoding, instruction: Instruction, isShort: boolean): Encoding {
  if (chosen.tiedOperand >= 0 === isShort) return chosen;
  const isLike = (form: Encoding): boolean =>
    form.bytes === 2 &&
    form.tiedOperand >= 0 === isShort &&
    form.fitsOperands(instruction.operands) &&
    fitsFlags(form, instruction) &&
    fitsCondition(form, instruction);
  return chosen.operation.encodings.find(isLike) ?? chosen;
}
