/** Sizes and writes instructions that someone wrote with an operand that depends on labels. */
import { RelocationType } from "../elf/constants.js";
import { chooseEncoding, encodeAs, sizeBytes } from "../isa/encode.js";
import type { Encoding } from "../isa/encoding.js";
import { whyNoForm } from "../isa/explain.js";
import { Condition, type Instruction } from "../isa/instruction.js";
import { operandsOf } from "../isa/operations.js";
import { InputError } from "../support/errors.js";
import { type Addresses, describe, type Value } from "./addresses.js";
import { literalBase, type Piece, type Row, withOperand } from "./pieces.js";
import { type Expression, Label, type SourceItem, type SymbolicOperand } from "./program.js";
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
  statement: Statement,
  position: number,
  value: Value,
  piece: Piece,
  addresses: Addresses,
): number | null {
  const { label } = value;
  const place = label && !value.minus ? addresses.positionOf(label) : null;
  if (!label || place?.row !== piece.row) return null;
  const { operation } = statement.instruction;
  const mayBeReplaced = label.binding === "weak" || (label.binding === "global" && piece.sizeBytes === 4);
  if (mayBeReplaced && (operation === "b" || operation === "bl")) return null;
  const isBranch = operandsOf(operation).operands[position].kind === "branch-target";
  return place.offsetBytes + Number(value.constant) - baseOf(piece, isBranch);
}

function immediateOf(operand: SymbolicOperand, addresses: Addresses): number {
  const constant = addresses.constantOf(operand.expression, "the operand");
  if (constant >= 1n << 32n || constant < -(1n << 31n)) throw new InputError(`${constant} does not fit in 32 bits`);
  return Number(BigInt.asIntN(32, constant));
}

/** A statement's encodings for a short distance forwards, as far as its width allows. */
interface LabelForms {
  readonly isBranch: boolean;
  readonly narrow: Encoding | null;
  readonly wide: Encoding | null;
}

/** The assembler uses one object for all the statements that differ only in their label. */
const labelForms = new WeakMap<Instruction, LabelForms>();

function labelFormsOf({ instruction, target }: Statement, position: number): LabelForms {
  let forms = labelForms.get(instruction);
  if (!forms) {
    const formOf = (widthBytes: number): Encoding | null =>
      instruction.widthBytes === 6 - widthBytes
        ? null
        : chooseEncoding(withOperand(instruction, position, 4, widthBytes), target);
    const isBranch = operandsOf(instruction.operation).operands[position].kind === "branch-target";
    forms = { isBranch, narrow: formOf(2), wide: formOf(4) };
    labelForms.set(instruction, forms);
  }
  return forms;
}

/** Most operands are a local label in the same section, perhaps plus a number. For any other, null. */
function nearDestination({ use, expression }: SymbolicOperand, row: Row, addresses: Addresses): Piece | null {
  if (use !== "label" || typeof expression === "bigint") return null;
  const isSum = !(expression instanceof Label) && expression.operator === "+" && typeof expression.right === "bigint";
  const label = isSum ? expression.left : expression;
  const destination = label instanceof Label && label.binding === "local" ? addresses.pieceOf(label) : null;
  return destination !== null && destination.row === row ? destination : null;
}

function nearAddend(expression: Expression): number {
  return typeof expression === "bigint" || expression instanceof Label ? 0 : Number(expression.right);
}

function baseOf({ offsetBytes }: Piece, isBranch: boolean): number {
  return isBranch ? offsetBytes + 4 : literalBase(offsetBytes);
}

/** Call once every section's labels are defined. */
export function findReaching(row: Row, addresses: Addresses): void {
  row.stretchy = row.stretchy.filter((piece) => {
    const { source } = piece;
    if (source?.kind !== "statement" || !source.operand) return true;
    const destination = nearDestination(source.operand, row, addresses);
    if (!destination) return true;
    const { position, expression } = source.operand;
    const { isBranch, narrow, wide } = labelFormsOf(source, position);
    if (!narrow || !wide) return false;
    const { operands } = source.instruction;
    const addend = nearAddend(expression);
    row.reaching.push({ piece, destination, addend, isBranch, codec: narrow.codecs[position], operands });
    return false;
  });
}

/** Returns whether any statement had to widen. */
export function widenReaching({ reaching }: Row): boolean {
  let hasWidened = false;
  for (let index = 0; index < reaching.length; index++) {
    const { piece, destination, addend, isBranch, codec, operands } = reaching[index];
    if (
      piece.sizeBytes === 4 ||
      codec.encode(destination.offsetBytes + addend - baseOf(piece, isBranch), operands) >= 0
    )
      continue;
    piece.sizeBytes = 4;
    hasWidened = true;
  }
  return hasWidened;
}

/** The size that layout starts from. It is final unless `mayWiden`. */
export function leastStatementBytes(statement: Statement): number {
  const { instruction, operand, target } = statement;
  if (instruction.widthBytes !== 0) return instruction.widthBytes;
  if (!operand) return Math.min(4, sizeBytes(instruction, target));
  if (operand.use === "label") return labelFormsOf(statement, operand.position).narrow ? 2 : 4;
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

export function needsWidening(statement: Statement, piece: Piece, addresses: Addresses): boolean {
  const { operand } = statement;
  if (!operand || !mayWiden(statement, piece.sizeBytes)) return false;
  const { position } = operand;
  const known =
    operand.use === "value"
      ? immediateOf(operand, addresses)
      : distanceOf(statement, position, addresses.evaluate(operand.expression), piece, addresses);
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

function labelOperand(statement: Statement, operand: SymbolicOperand, piece: Piece, writer: Writer): number {
  const value = writer.addresses.evaluate(operand.expression);
  const distanceBytes = distanceOf(statement, operand.position, value, piece, writer.addresses);
  if (distanceBytes !== null) return distanceBytes;
  const { label, minus, constant } = value;
  const type = branchRelocation(statement.instruction, piece.sizeBytes === 4);
  if (minus) throw new InputError("the operand must be an address, not a difference of addresses");
  if (type === 0) throw new InputError(`${label ? describe(label) : "the address"} must be in this section`);
  writer.relocate(type, writer.branchSymbol(label, constant));
  const addend = (label ? Number(constant) : 0) - 4;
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

function operandValue(statement: Statement, operand: SymbolicOperand, piece: Piece, writer: Writer): number {
  if (operand.use === "label") return labelOperand(statement, operand, piece, writer);
  if (operand.use === "value") return immediateOf(operand, writer.addresses);
  return partOperand(parts[operand.use], writer.addresses.evaluate(operand.expression), writer);
}

/** The short way, for a label in the same section and in reach; otherwise -1. */
function nearBits(statement: Statement, operand: SymbolicOperand, piece: Piece, addresses: Addresses): number {
  const destination = nearDestination(operand, piece.row, addresses);
  if (destination === null) return -1;
  const { isBranch, narrow, wide } = labelFormsOf(statement, operand.position);
  const form = piece.sizeBytes === 2 ? narrow : wide;
  const distanceBytes = destination.offsetBytes + nearAddend(operand.expression) - baseOf(piece, isBranch);
  const placed = withOperand(statement.instruction, operand.position, distanceBytes, piece.sizeBytes);
  return form?.fitsOperands(placed.operands) ? encodeAs(form, placed) : -1;
}

function statementBits(statement: Statement, piece: Piece, writer: Writer): number {
  const { operand, target, instruction: written } = statement;
  const instruction = operand
    ? withOperand(written, operand.position, operandValue(statement, operand, piece, writer), piece.sizeBytes)
    : written;
  const form = chooseEncoding(instruction, target);
  if (form?.bytes === piece.sizeBytes) return encodeAs(form, instruction);
  throw new InputError(whyNoForm({ ...instruction, widthBytes: written.widthBytes }, target));
}

export function writeStatement(statement: Statement, piece: Piece, writer: Writer): void {
  if (piece.offsetBytes % 2 !== 0)
    throw new InputError("the instruction is at an odd address; put '.align 1' before it");
  const { operand } = statement;
  const bits = operand ? nearBits(statement, operand, piece, writer.addresses) : -1;
  writer.bits(bits < 0 ? statementBits(statement, piece, writer) : bits, statement.provenance);
}
