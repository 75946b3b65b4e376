/** Spellings that the encoding table does not have, and instructions that mean the same as another. */
import { commutative } from "../../isa/effects.js";
import { type Instruction, ShiftKind } from "../../isa/instruction.js";
import { type Operation, operandsOf, operationsWithMnemonic } from "../../isa/operations.js";
import { isPowerOfTwo, trailingZeros } from "../../support/bits.js";
import { LOW_REGISTERS, LR, PC, registerName, SP } from "../../target/registers.js";
import type { Symbols } from "../symbols.js";
import { immediate, type Written } from "../syntax.js";

export interface Spelling {
  readonly operations: readonly Operation[];
  readonly written: readonly Written[];
}

const shiftNames = Object.keys(ShiftKind);
const registerIn = (written: Written | undefined): number => (written?.kind === "word" ? written.register : -1);

const isZeroShift = (written: Written | undefined): boolean =>
  written?.kind === "shift" && written.amount.kind === "value" && written.amount.value === 0n;

const word = (name: string, register: number, start = -1): Written => ({
  kind: "word",
  name,
  register,
  writeBack: false,
  start,
});

function spelt(stem: string, ...written: Written[]): Spelling {
  return { operations: operationsWithMnemonic(stem), written };
}

/** Rewrites the operands, and perhaps the mnemonic, into a shape that the table has. Null if they need nothing. */
export type Respelling = (written: readonly Written[], stem: string, symbols: Symbols) => Spelling | null;

const shiftedMove: Respelling = (written) => {
  if (written.length !== 3) return null;
  const [first, second, third] = written;
  if (third.kind === "shift") return spelt(shiftNames[third.shiftKind], first, second, third.amount);
  return third.kind === "word" && third.name.toLowerCase() === "rrx" ? spelt("rrx", first, second) : null;
};

const sumWithPc: Respelling = (written, stem, symbols) => {
  if (written.length !== 3 || registerIn(written[1]) !== PC) return null;
  const [first, , third] = written;
  if (third.kind !== "value" || typeof third.value === "number" || third.part !== "value") return null;
  return spelt("adr", first, immediate(stem.startsWith("sub") ? symbols.operate("-", 0n, third.value) : third.value));
};

/** With a `#`, only a number is a distance from pc. */
const markedAddress: Respelling = (written, stem) => {
  const [first, second] = written;
  if (written.length !== 2 || second.kind !== "value" || typeof second.value !== "object") return null;
  return spelt(stem, first, { ...second, hasHash: false });
};

const impliedPair: Respelling = (written, stem) => {
  const [first, second] = written;
  if (!second || first.kind !== "word" || first.register < 0 || first.register >= LR || registerIn(second) >= 0)
    return null;
  return spelt(
    stem,
    first,
    word(registerName(first.register + 1), first.register + 1, first.start),
    ...written.slice(1),
  );
};

/** There is no Arm state to change to. */
const exchangingCall: Respelling = (written) =>
  written.length === 1 && registerIn(written[0]) < 0 ? spelt("bl", written[0]) : null;

const unshiftedPacking: Respelling = (written) =>
  written.length === 3 || isZeroShift(written[3]) ? spelt("pkhbt", written[0], written[2], written[1]) : null;

/** In the place of pc, the top bits go to the flags. */
const moveToFlags: Respelling = (written, stem) => {
  const position = written.findIndex((operand) => registerIn(operand) === PC);
  return position < 0 ? null : spelt(stem, ...written.with(position, word("APSR_nzcv", -1)));
};

const impliedZero: Respelling = (written, stem) => (written.length === 0 ? spelt(stem, immediate(0n)) : null);

/** By the mnemonic as written, or else by its stem. */
// biome-ignore format: a table
export const respellings = new Map(Object.entries<Respelling>({
  mov: shiftedMove, neg: (written, stem) => spelt(stem, ...written, immediate(0n)), add: sumWithPc, addw: sumWithPc,
  sub: sumWithPc, subw: sumWithPc, adr: markedAddress, ldrd: impliedPair, strd: impliedPair, blx: exchangingCall,
  pkhtb: unshiftedPacking, mrc: moveToFlags, mrc2: moveToFlags, vmrs: moveToFlags, bkpt: impliedZero, udf: impliedZero,
}));

/** Whether the destination may be left out when it is also the first source, as in `adds r0, r1`. */
export function hasShorthand({ operands, patterns }: Operation): boolean {
  let requiredCount = 0;
  for (let index = 0; index < operands.length; index++) if (operands[index].valueIfOmitted === null) requiredCount++;
  if (requiredCount !== 3 || patterns.length !== operands.length) return false;
  return operands[0].name.slice(1) === "d" && operands[1].kind === operands[0].kind;
}

export function changed(
  instruction: Instruction,
  operation: string,
  operands: readonly number[],
  widthBytes = instruction.widthBytes,
): Instruction {
  const { condition, insideIt, flags } = instruction;
  return { operation, operands, condition, insideIt, flags, widthBytes };
}

export interface Equivalent {
  readonly instruction: Instruction;
  /** Where Thumb-2 exists, GNU as makes this change only to reach a wide encoding. */
  readonly staysWideInGnu: boolean;
}

// biome-ignore format: a table
const opposites = new Map<string, readonly [string, (value: number) => number]>(
  ([["add.i", "sub.i", 0], ["addw", "subw", 0], ["cmp.i", "cmn.i", 0], ["mov.i", "mvn.i", 1], ["and.i", "bic.i", 1],
    ["orr.i", "orn.i", 1], ["adc.i", "sbc.i", 1]] as const).flatMap(([first, second, less]) => {
    const turn = (value: number): number => (-value - less) | 0;
    return [[first, [second, turn]], [second, [first, turn]]] as const;
  }),
);
/** For a list of one register: the load or store, and its offset. */
// biome-ignore format: a table
const singleTransfers = new Map<string, readonly [string, number]>(Object.entries({
  ldm: ["ldr.i", 0], "ldm.wb": ["ldr.post", 4], ldmdb: ["ldr.i", -4], "ldmdb.wb": ["ldr.pre", -4],
  stm: ["str.i", 0], "stm.wb": ["str.post", 4], stmdb: ["str.i", -4], "stmdb.wb": ["str.pre", -4],
} as const));

function instead(given: Instruction, name: string, operands: readonly number[], staysWideInGnu: boolean): Equivalent {
  return { instruction: changed(given, name, operands), staysWideInGnu };
}

/** Another instruction that does the same, and may fit where this one does not, or fit in 16 bits. */
export function equivalentOf(instruction: Instruction): Equivalent | null {
  const { operation, operands } = instruction;
  if (operands.length < 2) return null;
  const first = operands[0];
  const second = operands[1];
  const third = operands.length > 2 ? operands[2] : -1;
  if (commutative.has(operation))
    return operands[3] ? null : instead(instruction, operation, operands.with(1, third).with(2, second), false);
  const opposite = opposites.get(operation);
  if (opposite)
    return instead(instruction, opposite[0], operands.with(-1, opposite[1](operands[operands.length - 1])), true);
  if (third === 0 && operandsOf(operation).operands[2].name === "amount")
    return instead(instruction, "mov.r", [first, second], instruction.flags === "keep");
  const single = singleTransfers.get(operation);
  if (!single) return null;
  if (first === SP && operation === "ldm.wb") return instead(instruction, "pop", [second], second > LOW_REGISTERS);
  if (first === SP && operation === "stmdb.wb") return instead(instruction, "push", [second], true);
  return isPowerOfTwo(second)
    ? instead(instruction, single[0], [trailingZeros(second), first, single[1]], false)
    : null;
}
