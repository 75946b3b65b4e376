/** Sizes and writes instructions that someone wrote with an operand that depends on labels. */
import { RelocationType } from "../elf/constants.js";
import { chooseEncoding, encode, encodeAs, sizeBytes } from "../isa/encode.js";
import { whyNoForm } from "../isa/explain.js";
import { Condition, type Instruction } from "../isa/instruction.js";
import { operandsOf } from "../isa/operations.js";
import { InputError } from "../support/errors.js";
import { type Addresses, describe, type Value } from "./addresses.js";
import { instructionOf, literalBase, type Site, withOperand } from "./pieces.js";
import type { Expression, SourceItem, SymbolicOperand } from "./program.js";
import type { Writer } from "./writer.js";

export type Statement = Extract<SourceItem, { kind: "statement" }>;

const { THM_MOVW_ABS_NC, THM_MOVT_ABS, THM_MOVW_PREL_NC, THM_MOVT_PREL } = RelocationType;

/** For each part of an address: its place in the word, and its absolute and relative relocations. */
const parts = {
  lower16: { shift: 0n, bits: 16, absolute: THM_MOVW_ABS_NC, relative: THM_MOVW_PREL_NC },
  upper16: { shift: 16n, bits: 16, absolute: THM_MOVT_ABS, relative: THM_MOVT_PREL },
  lower0_7: { shift: 0n, bits: 8, absolute: RelocationType.THM_ALU_ABS_G0_NC, relative: 0 },
  lower8_15: { shift: 8n, bits: 8, absolute: RelocationType.THM_ALU_ABS_G1_NC, relative: 0 },
  upper0_7: { shift: 16n, bits: 8, absolute: RelocationType.THM_ALU_ABS_G2_NC, relative: 0 },
  upper8_15: { shift: 24n, bits: 8, absolute: RelocationType.THM_ALU_ABS_G3, relative: 0 },
} as const;

function fits({ instruction, target }: Statement, position: number, value: number, widthBytes: number): boolean {
  if (instruction.widthBytes !== 0 && instruction.widthBytes !== widthBytes) return false;
  return sizeBytes(withOperand(instruction, position, value, widthBytes), target) === widthBytes;
}

/** The operand's distance, or null if the linker must supply it. */
function distanceOf(
  instruction: Instruction,
  position: number,
  value: Value,
  site: Site,
  addresses: Addresses,
): number | null {
  const { label } = value;
  const place = label && !value.minus ? addresses.positionOf(label) : null;
  if (!label || place?.row !== site.row) return null;
  const { operation } = instruction;
  const mayBeReplaced = label.binding === "weak" || (label.binding === "global" && site.sizeBytes === 4);
  if (mayBeReplaced && (operation === "b" || operation === "bl")) return null;
  const isBranch = isBranchOperand(instruction, position);
  return place.offsetBytes + Number(value.constant) - baseOf(site.offsetBytes, isBranch);
}

function immediateOf(operand: SymbolicOperand, addresses: Addresses): number {
  const constant = addresses.constantOf(operand.expression, "the operand");
  if (constant >= 1n << 32n || constant < -(1n << 31n)) throw new InputError(`${constant} does not fit in 32 bits`);
  return Number(BigInt.asIntN(32, constant));
}

export function isBranchOperand({ operation }: Instruction, position: number): boolean {
  return operandsOf(operation).operands[position].kind === "branch-target";
}

/** The offset that an instruction's distance counts from. */
export function baseOf(offsetBytes: number, isBranch: boolean): number {
  return isBranch ? offsetBytes + 4 : literalBase(offsetBytes);
}

/** The size that layout starts from. It is final unless `mayWiden`. */
export function leastStatementBytes(statement: Statement): number {
  const { instruction, operand, target } = statement;
  if (instruction.widthBytes !== 0) return instruction.widthBytes;
  if (!operand) return Math.min(4, sizeBytes(instruction, target));
  if (operand.use === "label") return fits(statement, operand.position, 4, 2) ? 2 : 4;
  if (operand.use !== "value") return parts[operand.use].bits === 16 ? 4 : 2;
  // Some immediates have no 0, and some are multiples of 4.
  const isNarrow = [0, 4].some(
    (value) => sizeBytes(withOperand(instruction, operand.position, value, 2), target) === 2,
  );
  return isNarrow ? 2 : 4;
}

export function mayWiden({ instruction, operand }: Statement, sizeBytes: number): boolean {
  return sizeBytes === 2 && instruction.widthBytes === 0 && (operand?.use === "label" || operand?.use === "value");
}

export function needsWidening(statement: Statement, site: Site, addresses: Addresses): boolean {
  const { operand } = statement;
  if (!operand || !mayWiden(statement, site.sizeBytes)) return false;
  const { position } = operand;
  const known =
    operand.use === "value"
      ? immediateOf(operand, addresses)
      : distanceOf(statement.instruction, position, addresses.evaluate(operand.expression), site, addresses);
  if (known !== null && fits(statement, position, known, 2)) return false;
  return fits(statement, position, 4, 4);
}

function branchRelocation({ operation, condition, insideIt }: Instruction, isWide: boolean): number {
  if (operation === "bl") return RelocationType.THM_CALL;
  if (operation === "b") {
    if (condition === Condition.al || insideIt) return isWide ? RelocationType.THM_JUMP24 : RelocationType.THM_JUMP11;
    return isWide ? RelocationType.THM_JUMP19 : RelocationType.THM_JUMP8;
  }
  if (operation === "adr") return isWide ? RelocationType.THM_ALU_PREL_11_0 : RelocationType.THM_PC8;
  if (/^ldr(s?[bh])?\.lit$/.test(operation)) return isWide ? RelocationType.THM_PC12 : RelocationType.THM_PC8;
  return 0;
}

/** Also adds the relocation, if it needs one. */
export function labelOperand(
  instruction: Instruction,
  position: number,
  expression: Expression,
  site: Site,
  writer: Writer,
): number {
  const value = writer.addresses.evaluate(expression);
  const distanceBytes = distanceOf(instruction, position, value, site, writer.addresses);
  if (distanceBytes !== null) return distanceBytes;
  const { label, minus, constant } = value;
  const type = branchRelocation(instruction, site.sizeBytes === 4);
  if (minus) throw new InputError("the operand must be an address, not a difference of addresses");
  if (type === 0) throw new InputError(`${label ? describe(label) : "the address"} must be in this section`);
  writer.relocate(type, writer.branchSymbol(label, constant));
  const addend = (label && constant !== 0n ? Number(constant) : 0) - 4;
  return type === RelocationType.THM_PC8 ? addend & 0x3ff : addend;
}

function partOperand(part: (typeof parts)[keyof typeof parts], value: Value, writer: Writer): number {
  const { label, minus, constant } = value;
  if (!label && !minus) return Number(BigInt.asUintN(part.bits, constant >> part.shift));
  if (!label || (minus && !part.relative)) throw new InputError("no relocation makes that part of a difference");
  const addend = constant + (minus ? writer.distanceFrom(minus) : 0n);
  if (addend !== (part.bits === 16 ? BigInt.asIntN(16, addend) : BigInt.asUintN(8, addend))) {
    throw new InputError(`the offset ${addend} from ${describe(label)} does not fit in the instruction's relocation`);
  }
  writer.relocate(minus ? part.relative : part.absolute, writer.symbols.of(label));
  return Number(BigInt.asUintN(part.bits, addend));
}

function operandValue(statement: Statement, operand: SymbolicOperand, site: Site, writer: Writer): number {
  if (operand.use === "label")
    return labelOperand(statement.instruction, operand.position, operand.expression, site, writer);
  if (operand.use === "value") return immediateOf(operand, writer.addresses);
  return partOperand(parts[operand.use], writer.addresses.evaluate(operand.expression), writer);
}

export function oddAddress(): InputError {
  return new InputError("the instruction is at an odd address; put '.align 1' before it");
}

/** `value` is for the symbolic operand, if there is one. */
export function encodeStatement(
  { operand, target, instruction: written }: Statement,
  value: number,
  sizeBytes: number,
): number {
  // These cannot reach the next instruction, and need not.
  if (value === -2 && /^cbn?z$/.test(written.operation)) return encode(instructionOf("nop", [], 2), target);
  const instruction = operand ? withOperand(written, operand.position, value, sizeBytes) : written;
  const form = chooseEncoding(instruction, target);
  if (form?.bytes === sizeBytes) return encodeAs(form, instruction);
  throw new InputError(whyNoForm({ ...instruction, widthBytes: written.widthBytes }, target));
}

export function writeStatement(statement: Statement, site: Site, writer: Writer): void {
  if (site.offsetBytes & 1) throw oddAddress();
  const value = statement.operand ? operandValue(statement, statement.operand, site, writer) : 0;
  writer.bits(encodeStatement(statement, value, site.sizeBytes), statement.provenance);
}
