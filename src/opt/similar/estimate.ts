/** Guesses at the bytes that ordinary IR becomes. They prune and rank candidates; compiling decides. */
import { type Instruction, isLocal, type Value } from "../../ir/instruction.js";
import { constantOffsetBytes } from "../../ir/memory.js";
import type { IrFunction } from "../../ir/module.js";
import type { Type } from "../../ir/types.js";
import { Feature, has, type Target } from "../../target/target.js";
import { intrinsicName } from "./operations.js";

export const CALL_BYTES = 4;
export const MOVE_BYTES = 2;
/** The average move that brings a word into place for a call. */
export const PASSING_BYTES = 1.5;
/** The words of a call that are likely to go in registers. */
const REGISTER_WORDS = 6;
/** A load, and its share of a pool entry that others may use too. */
export const LITERAL_BYTES = 5;

export function wordsOf({ sizeBytes }: Type): number {
  return (sizeBytes + 3) >> 2;
}

/** A getelementptr with constant indices, which an access can take as its offset. */
export function isConstantOffset(value: Value): boolean {
  return (
    value.kind === "instruction" &&
    value.op === "getelementptr" &&
    value.type.kind === "pointer" &&
    constantOffsetBytes(value) !== null
  );
}

function wordBytes(word: number): number {
  return word >>> 0 < 256 ? 2 : word >= -256 && word < 512 ? 4 : LITERAL_BYTES;
}

/** To put a constant in registers. */
export function loadingBytes(value: Value): number {
  if (value.kind === "undef" || value.kind === "poison" || isLocal(value)) return 0;
  if (value.kind === "zero") return MOVE_BYTES * wordsOf(value.type);
  if (value.kind !== "integer") return LITERAL_BYTES * wordsOf(value.type);
  return wordBytes(value.word) + (value.type.bits > 32 ? wordBytes(Number(value.value >> 32n)) : 0);
}

/** What a constant operand adds to its instruction: nothing if it is an immediate. */
export function operandBytes(instruction: Instruction, position: number): number {
  const { op, operands } = instruction;
  const operand = operands[position];
  if (op === "call" && (position === 0 || (operand.type.bits === 1 && intrinsicName(instruction) !== ""))) return 0;
  if (position === 3 && intrinsicName(instruction).startsWith("llvm.fsh")) return 0;
  if (operand.kind !== "integer" && operand.kind !== "zero") return loadingBytes(operand);
  if (op === "getelementptr" || op === "switch" || op === "alloca" || op.includes("sh")) return 0;
  const isSmall = operand.kind !== "integer" || Math.abs(operand.word) < 256;
  return isSmall && (op === "add" || op === "icmp") && operand.type.bits <= 32 ? 0 : loadingBytes(operand);
}

/** With the moves that bring its local arguments into place, and the stores of those that go on the stack. */
function callBytes({ op, operands }: Instruction): number {
  let bytes = CALL_BYTES;
  let words = op === "call" ? -1 : 0;
  for (const operand of operands) {
    words += wordsOf(operand.type);
    if (isLocal(operand)) bytes += PASSING_BYTES * wordsOf(operand.type);
  }
  return bytes + MOVE_BYTES * Math.max(0, words - REGISTER_WORDS);
}

function intrinsicBytes(instruction: Instruction, name: string): number {
  if (/^llvm\.(lifetime|assume|invariant|expect|dbg)/.test(name)) return 0;
  if (name.startsWith("llvm.mem")) return callBytes(instruction);
  return name.startsWith("llvm.fsh") ? 4 * wordsOf(instruction.type) ** 2 : 6 * (wordsOf(instruction.type) || 1);
}

function floatBytes(instruction: Instruction, target: Target): number {
  const isDouble = instruction.type.bits === 64 || instruction.operands[0].type.bits === 64;
  if (!has(target, isDouble ? Feature.doubleFloat : Feature.singleFloat)) return callBytes(instruction) - 1;
  const { op, users } = instruction;
  const isAccumulated = op === "fmul" && users.length === 1 && (users[0].op === "fadd" || users[0].op === "fsub");
  return isAccumulated ? 1 : 4;
}

function accessBytes({ accessType, alignBytes }: Instruction, target: Target): number {
  const isSplit = !target.allowsUnaligned && alignBytes < Math.min(4, accessType.sizeBytes);
  return isSplit ? 4 * accessType.sizeBytes : 2.2 * wordsOf(accessType);
}

function addressBytes(address: Instruction): number {
  if (!isConstantOffset(address)) return address.accessType.sizeBytes > 1 ? 4 : 1.5;
  const isFolded = address.users.every(
    ({ op, operands }) => op === "load" || (op === "store" && operands[1] === address),
  );
  return !isFolded ? 3 : (constantOffsetBytes(address) ?? 0) >>> 0 < 128 ? 0 : 2;
}

/** Without its constants. */
export function operationBytes(instruction: Instruction, target: Target): number {
  const { op, type, operands, targets } = instruction;
  const words = Math.max(wordsOf(type), operands.length > 0 ? wordsOf(operands[0].type) : 0);
  // biome-ignore format: grouped by kind
  switch (op) {
    case "alloca": case "bitcast": case "ptrtoint": case "inttoptr": case "freeze": case "unreachable":
    case "extractvalue": case "insertvalue": case "trunc":
      return 0;
    case "phi": case "zext": case "sext": return wordsOf(type);
    case "br": return targets.length > 1 ? 2 : Math.min(1, targets[0].predecessors.length - 1);
    case "ret": return 2;
    case "switch": return 3 * targets.length;
    case "select": return 5 * words;
    case "getelementptr": return addressBytes(instruction);
    case "load": case "store": return accessBytes(instruction, target);
    case "call": {
      const name = intrinsicName(instruction);
      return name === "" ? callBytes(instruction) : intrinsicBytes(instruction, name);
    }
    case "fadd": case "fsub": case "fmul": case "fdiv": case "frem": case "fpext": case "fptrunc":
    case "fptosi": case "fptoui": case "sitofp": case "uitofp":
      return floatBytes(instruction, target);
    case "fcmp": return floatBytes(instruction, target) + 3;
    case "udiv": case "sdiv": case "urem": case "srem": return 6 * words;
    case "shl": case "lshr": case "ashr": return 2.4 * words * (isLocal(operands[1]) ? words : Math.min(words, 1.5));
    case "mul": return 2.4 * words * words;
    default: return 2.4 * words;
  }
}

export function estimateBytes(instruction: Instruction, target: Target): number {
  let bytes = operationBytes(instruction, target);
  for (let position = 0; position < instruction.operands.length; position++)
    bytes += operandBytes(instruction, position);
  return bytes;
}

export function instructionsOf({ blocks }: Pick<IrFunction, "blocks">): Instruction[] {
  const all: Instruction[] = [];
  for (const block of blocks) for (let at = block.first; at !== null; at = at.next) all.push(at);
  return all;
}

export function sum<T>(list: readonly T[], weigh: (item: T, position: number) => number): number {
  return list.reduce((total, item, position) => total + weigh(item, position), 0);
}
