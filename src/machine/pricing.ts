/**
 * What an instruction costs under each assignment of registers, derived from the encoding table. Only five facts
 * matter: whether each of its first three registers is high, and whether the first equals the second or the third.
 */
import type { Form } from "../isa/instruction.js";
import { SP } from "../target/registers.js";
import type { Target } from "../target/target.js";
import type { MachineInstruction } from "./instruction.js";
import type { Opcode } from "./opcode.js";

/** Prices are in fractions of a byte, which leaves room for tie-breaks. */
export const UNITS_PER_BYTE = 16;
const IMPOSSIBLE = 255;
export const MOVE_BYTES = 2;
const SAME_AS_SECOND = 8;
const SAME_AS_THIRD = 16;
export const CASE_COUNT = 32;

export function caseOf(first: number, second: number, third: number): number {
  const highs = ((first >> 3) & 1) | ((second >> 2) & 2) | ((third >> 1) & 4);
  return highs | (first === second ? SAME_AS_SECOND : 0) | (first === third ? SAME_AS_THIRD : 0);
}

export interface Pricing {
  /** By `caseOf`. It includes the move that a two-address form may need first. */
  readonly units: Uint8Array;
  /** In low registers, when the result may take an input's register; Infinity if the CPU has no form. */
  readonly tiedBytes: number;
  /** In distinct low registers. */
  readonly untiedBytes: number;
  /** The only input that may share the result's register, because a move into it may come first; or -1 for any. */
  readonly soleTiedUse: number;
}

export function tableOperands({ opcode: { order }, operands }: MachineInstruction): readonly number[] {
  return order === null ? operands : order.map((position) => operands[position]);
}

export function canCommute({ opcode, operands }: MachineInstruction): boolean {
  return opcode.commutes && (operands.length === 3 || operands[3] === 0);
}

function suitsFlags({ setsFlags }: Form, { flags, opcode }: MachineInstruction): boolean {
  if (setsFlags === "optional" || opcode.alwaysWritesFlags) return true;
  return (setsFlags === "never") === (flags === "keep");
}

function bytesAsGiven(forms: readonly Form[], opcode: Opcode, registers: readonly number[]): number {
  if (opcode.ties.some(([result, use]) => registers[result] !== registers[use])) return Number.POSITIVE_INFINITY;
  const registerAt = (position: number): number => registers[opcode.order?.[position] ?? position];
  const fits = ({ registerMasks, tiedOperand }: Form): boolean =>
    registerMasks.every((mask, position) => mask === 0 || (mask >> registerAt(position)) & 1) &&
    (tiedOperand < 0 || registerAt(tiedOperand) === registerAt(0));
  return forms.find(fits)?.bytes ?? Number.POSITIVE_INFINITY;
}

/** Stand-ins for a case's registers, or null if the case contradicts itself. */
function sampleRegisters(instruction: MachineInstruction, sampled: number): number[] | null {
  const registers = instruction.operands
    .slice(0, instruction.registerCount)
    .map((register, at) => (register === SP ? SP : at + (at < 3 && (sampled >> at) & 1 ? 8 : 0)));
  for (const at of [1, 2]) {
    if (!(sampled & (SAME_AS_SECOND << (at - 1))) || at >= registers.length) continue;
    if (((sampled >> at) & 1) !== (sampled & 1)) return null;
    if (registers[at] !== SP && registers[0] !== SP) registers[at] = registers[0];
  }
  // Ties past the third register are priced separately by the allocator.
  for (const [result, use] of instruction.opcode.ties) if (result > 0 || use > 2) registers[use] = registers[result];
  return registers;
}

/** `usable` picks from `allForms`, as a mask. */
function buildPricing(instruction: MachineInstruction, allForms: readonly Form[], usable: number): Pricing {
  const forms = allForms.filter((_, at) => (usable >> at) & 1);
  const { opcode, defCount } = instruction;
  const commutes = canCommute(instruction);
  const direct = (registers: readonly number[]): number => {
    const swapped = commutes ? bytesAsGiven(forms, opcode, [registers[0], registers[2], registers[1]]) : Infinity;
    return Math.min(swapped, bytesAsGiven(forms, opcode, registers));
  };
  const movedUse = opcode.ties[0]?.[1] ?? 1;
  const units = new Uint8Array(CASE_COUNT).fill(IMPOSSIBLE);
  for (let sampled = 0; sampled < CASE_COUNT; sampled++) {
    const registers = sampleRegisters(instruction, sampled);
    if (!registers) continue;
    let bytes = direct(registers);
    if (
      bytes === Infinity &&
      defCount > 0 &&
      movedUse < registers.length &&
      registers.lastIndexOf(registers[0]) === 0
    ) {
      bytes = MOVE_BYTES + direct(registers.with(movedUse, registers[0]));
    }
    units[sampled] = Math.min(IMPOSSIBLE, bytes * UNITS_PER_BYTE);
  }
  const bytesOf = (price: number): number => (price === IMPOSSIBLE ? Infinity : price / UNITS_PER_BYTE);
  const needsTie = opcode.ties.length > 0 || (!commutes && forms.every((form) => form.tiedOperand >= 0));
  return {
    units,
    tiedBytes: bytesOf(Math.min(units[0], units[SAME_AS_SECOND], units[SAME_AS_THIRD])),
    untiedBytes: bytesOf(units[0]),
    soleTiedUse: needsTie && defCount > 0 ? movedUse : -1,
  };
}

interface Prices {
  readonly forms: readonly Form[];
  readonly byKey: Map<number, Pricing>;
}

/** By opcode and the target's features. */
const pricesByOpcode = new Map<number, Prices>();

/** For a plain instruction. Instructions whose immediates and flags admit the same forms share one result. */
export function pricingOf(instruction: MachineInstruction, target: Target): Pricing {
  const { opcode, operands, flags } = instruction;
  let prices = pricesByOpcode.get(opcode.id * 256 + target.features);
  if (prices === undefined) {
    prices = { forms: opcode.operation?.encodingsOn(target) ?? [], byKey: new Map() };
    pricesByOpcode.set(opcode.id * 256 + target.features, prices);
  }
  const { forms, byKey } = prices;
  const values = opcode.order === null ? operands : tableOperands(instruction);
  let usable = 0;
  for (let at = 0; at < forms.length; at++) {
    if (forms[at].fitsImmediates(values) && (flags === "either" || suitsFlags(forms[at], instruction)))
      usable |= 1 << at;
  }
  let key = usable * 6 + (flags === "either" ? 0 : flags === "keep" ? 2 : 4);
  if (opcode.commutes && canCommute(instruction)) key++;
  for (let at = opcode.defCount + opcode.useCount - 1; at >= 0; at--) key = key * 2 + (operands[at] === SP ? 1 : 0);
  let pricing = byKey.get(key);
  if (pricing === undefined) {
    pricing = buildPricing(instruction, forms, usable);
    byKey.set(key, pricing);
  }
  return pricing;
}
