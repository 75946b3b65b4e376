/** Shows a relocation as the operand that an assembler would make it from. */
import { RelocationType } from "../../elf/constants.js";
import type { ObjectSymbol, Relocation } from "../../elf/object.js";
import type { Reading } from "./reading.js";

const { ABS32, THM_CALL, THM_JUMP24, THM_JUMP19, THM_MOVW_ABS_NC, THM_MOVT_ABS } = RelocationType;
const typeNames = new Map<number, string>(
  Object.entries(RelocationType).map(([name, type]) => [type, `R_ARM_${name}`]),
);

export function relocationTypeName(type: number): string {
  return typeNames.get(type) ?? `${type}`;
}

/** Quoted unless it is a plain identifier, so that no name can end a line or drive a terminal. */
export function quoted(name: string): string {
  return /^[A-Za-z_.$][\w.$]*$/.test(name) ? name : JSON.stringify(name);
}

/** A section's own symbol goes by the section's name. */
export function symbolName(symbol: ObjectSymbol | null): string {
  if (!symbol) return "";
  return symbol.type === "section" && typeof symbol.section !== "string" ? symbol.section.name : symbol.name;
}

function sum(name: string, addend: number): string {
  return addend === 0 ? name : `${name}${addend > 0 ? "+" : ""}${addend}`;
}

/** The last operand of a relocated instruction, or empty if there is no way to write it. */
export function instructionOperand({ type }: Relocation, name: string, reading: Reading): string {
  const isBranch = type === THM_CALL || type === THM_JUMP24 || type === THM_JUMP19;
  if (isBranch && reading.reaches === "branch-target") return sum(name, reading.distance + 4);
  if (type !== THM_MOVW_ABS_NC && type !== THM_MOVT_ABS) return "";
  return `:${type === THM_MOVT_ABS ? "upper16" : "lower16"}:${sum(name, (reading.distance << 16) >> 16)}`;
}

/** The operand of a relocated `.word`, or empty if there is no way to write it. */
export function wordOperand({ type }: Relocation, name: string, word: number): string {
  return type === ABS32 ? sum(name, word | 0) : "";
}
