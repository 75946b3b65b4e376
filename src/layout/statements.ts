/** Sizes and writes instructions that someone wrote with an operand that depends on labels. */
import { RelocationType } from "../elf/constants.js";
import { chooseEncoding, encode, encodeAs, sizeBytes } from "../isa/encode.js";
import { whyNoForm } from "../isa/explain.js";
import { Condition, type Instruction } from "../isa/instruction.js";
import { operandsOf } from "../isa/operations.js";
import { InputError } from "../support/errors.js";
import { type Addresses, describe, type Value } from "./addresses.js";
import { literalBase, type NearLabel, type Piece, withOperand } from "./pieces.js";
import { Label, type SourceItem, type SymbolicOperand } from "./program.js";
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
  const baseBytes = isBranch ? piece.offsetBytes + 4 : literalBase(piece.offsetBytes);
  return place.offsetBytes + Number(value.constant) - baseBytes;
}

function immediateOf(operand: SymbolicOperand, addresses: Addresses): number {
  const constant = addresses.constantOf(operand.expression, "the operand");
  if (constant >= 1n << 32n || constant < -(1n << 31n)) throw new InputError(`${constant} does not fit in 32 bits`);
  return Number(BigInt.asIntN(32, constant));
}

type LabelForms = Pick<NearLabel, "isBranch" | "narrow" | "wide">;

/** The assembler uses one object for all the statements that differ only in their label. */
const labelForms = new WeakMap<Instruction, LabelForms>();

function labelFormsOf({ instruction, target }: Statement, position: number): LabelForms {
  let forms = labelForms.get(instruction);
  if (!forms) {
    const [narrow, wide] = [2, 4].map((widthBytes) =>
      instruction.widthBytes === 6 - widthBytes
        ? null
        : chooseEncoding(withOperand(instruction, position, 4, widthBytes), target),
    );
    forms = { isBranch: operandsOf(instruction.operation).operands[position].kind === "branch-target", narrow, wide };
    labelForms.set(instruction, forms);
  }
  return forms;
}

/** Most operands are a local label nearby, perhaps plus a number. They need no expression evaluated in each round. */
function nearLabelOf(statement: Statement, piece: Piece, addresses: Addresses): NearLabel | null {
  const { operand } = statement;
  if (piece.nearLabel || operand?.use !== "label" || typeof operand.expression === "bigint") return piece.nearLabel;
  const { expression } = operand;
  const isSum = !(expression instanceof Label) && expression.operator === "+" && typeof expression.right === "bigint";
  const label = isSum ? expression.left : expression;
  const destination = label instanceof Label && label.binding === "local" ? addresses.places.get(label) : undefined;
  if (destination?.row !== piece.row) return null;
  const { isBranch, narrow, wide } = labelFormsOf(statement, operand.position);
  piece.nearLabel = { destination, addend: isSum ? Number(expression.right) : 0, isBranch, narrow, wide };
  return piece.nearLabel;
}

function nearDistance({ destination, addend, isBranch }: NearLabel, { offsetBytes }: Piece): number {
  return destination.offsetBytes + addend - (isBranch ? offsetBytes + 4 : literalBase(offsetBytes));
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

export function mayWiden({ instruction, operand }: Statement, piece: Piece): boolean {
  return (
    piece.sizeBytes === 2 && instruction.widthBytes === 0 && (operand?.use === "label" || operand?.use === "value")
  );
}

export function needsWidening(statement: Statement, piece: Piece, addresses: Addresses): boolean {
  const { operand } = statement;
  if (!operand || !mayWiden(statement, piece)) return false;
  const { position } = operand;
  const near = nearLabelOf(statement, piece, addresses);
  if (near?.narrow) {
    const { operands } = statement.instruction;
    return near.wide !== null && near.narrow.codecs[position].encode(nearDistance(near, piece), operands) < 0;
  }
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

export function writeStatement(statement: Statement, piece: Piece, writer: Writer): void {
  const { operand, target } = statement;
  if (piece.offsetBytes % 2 !== 0)
    throw new InputError("the instruction is at an odd address; put '.align 1' before it");
  const near = nearLabelOf(statement, piece, writer.addresses);
  const form = piece.sizeBytes === 2 ? near?.narrow : near?.wide;
  if (near && form && operand) {
    const placed = withOperand(statement.instruction, operand.position, nearDistance(near, piece), form.bytes);
    if (form.fitsOperands(placed.operands)) {
      writer.bits(encodeAs(form, placed), piece.provenance);
      return;
    }
  }
  const instruction = operand
    ? withOperand(
        statement.instruction,
        operand.position,
        operandValue(statement, operand, piece, writer),
        piece.sizeBytes,
      )
    : statement.instruction;
  if (sizeBytes(instruction, target) !== piece.sizeBytes) {
    throw new InputError(whyNoForm({ ...instruction, widthBytes: statement.instruction.widthBytes }, target));
  }
  writer.bits(encode(instruction, target), piece.provenance);
}
