/** Unified assembly text that GNU as and llvm-mc both accept. */
import { registerName } from "../target/registers.js";
import { itConditions } from "./effects.js";
import { setsFlagsAs } from "./encode.js";
import type { Encoding } from "./encoding.js";
import { expandFloatImmediate } from "./immediates.js";
import { Condition, type Instruction, ShiftKind } from "./instruction.js";
import { coreListText, nameOf } from "./names.js";
import type { Operand, Pattern } from "./syntax.js";

const shiftNames = Object.keys(ShiftKind);

/** Offsets and small numbers read best in decimal, bit patterns in hexadecimal. */
function numberText(value: number, isOffset: boolean): string {
  return isOffset || (value >= 0 && value < 4096) ? `${value}` : `0x${(value >>> 0).toString(16)}`;
}

export function operandText({ kind, name, names }: Operand, value: number): string {
  switch (kind) {
    case "core":
    case "single":
    case "double":
      return registerName(value);
    case "immediate":
      return `#${numberText(value, name === "offset")}`;
    case "float-immediate": {
      const number = expandFloatImmediate(value);
      return `#${Number.isInteger(number) ? number.toFixed(1) : number}`;
    }
    case "shift":
      return value >> 8 === ShiftKind.rrx ? "rrx" : `${shiftNames[value >> 8]} #${value & 0xff}`;
    case "rotation":
      return `ror #${value}`;
    case "core-list":
      return `{${coreListText(value)}}`;
    case "float-list": {
      const first = value & 0xff;
      return `{${registerName(first)}${value >> 8 > 1 ? `-${registerName(first + (value >> 8) - 1)}` : ""}}`;
    }
    case "branch-target":
      return value < -4 ? `.${value + 4}` : `.+${value + 4}`;
    case "literal-target":
      return `[pc, #${value}]`;
    case "name":
      return (names && nameOf(names, value)) ?? `#${value}`;
    case "braced-number":
      return `{${value}}`;
  }
}

function memoryText(pattern: Extract<Pattern, { kind: "memory" }>, operands: readonly number[]): string {
  let text = registerName(operands[pattern.base]);
  if (pattern.offset >= 0 && (operands[pattern.offset] !== 0 || pattern.writeBack))
    text += `, #${operands[pattern.offset]}`;
  if (pattern.index >= 0) text += `, ${registerName(operands[pattern.index])}`;
  const shift = pattern.shift >= 0 ? operands[pattern.shift] : pattern.fixedShift;
  return `[${text}${shift === 0 ? "" : `, lsl #${shift}`}]${pattern.writeBack ? "!" : ""}`;
}

/** Empty for an operand that goes without saying. */
function patternText(pattern: Pattern, form: Encoding, operands: readonly number[], symbol: string): string {
  if (pattern.kind === "keyword") return pattern.text;
  if (pattern.kind === "memory") return memoryText(pattern, operands);
  if (pattern.kind === "lane") return `${registerName(operands[pattern.register])}[${operands[pattern.lane]}]`;
  const { position } = pattern;
  const operand = form.operation.operands[position];
  if (symbol !== "" && position === operands.length - 1) return operand.kind === "immediate" ? `#${symbol}` : symbol;
  if ((operand.kind === "shift" || operand.kind === "rotation") && operands[position] === 0) return "";
  if (position === 1 && form.tiedOperand === 1 && form.bytes === 2 && form.mnemonic !== "rsb") return "";
  return operandText(operand, operands[position]) + (pattern.writeBack ? "!" : "");
}

const conditionSuffixes = Object.keys(Condition);

function conditionText(condition: number): string {
  return condition === Condition.al ? "" : conditionSuffixes[condition];
}

export function hasWidthSuffix(form: Encoding): boolean {
  return form.bytes === 4 && form.operation.encodings[0].bytes === 2 && !form.withoutWidthSuffix;
}

function mnemonicText(form: Encoding, instruction: Instruction): string {
  const { operation } = form;
  let text = form.mnemonic;
  if (operation.takesFlagSuffix && setsFlagsAs(form, instruction)) text += "s";
  // A breakpoint is unconditional even inside an IT block.
  if (text !== "bkpt") text += conditionText(instruction.condition);
  if (hasWidthSuffix(form)) text += ".w";
  return text + operation.dataType;
}

function itText(firstCondition: number, mask: number): string {
  const letters = itConditions(firstCondition, mask).map((condition) => (condition === firstCondition ? "t" : "e"));
  return `i${letters.join("")} ${conditionSuffixes[firstCondition]}`;
}

/** How the manual writes `adr` without a label. */
function pcRelativeSumText(form: Encoding, { operands: [register, distance], condition }: Instruction): string {
  const mnemonic = form.bytes === 2 ? "add" : distance < 0 ? "subw" : "addw";
  return `${mnemonic}${conditionText(condition)} ${registerName(register)}, pc, #${Math.abs(distance)}`;
}

/** The text of an instruction in a form that fits it. `symbol`, such as `:lower16:x`, stands in for the last operand. */
export function printAs(form: Encoding, instruction: Instruction, symbol = ""): string {
  const { operands } = instruction;
  if (instruction.operation === "it") return itText(operands[0], operands[1]);
  if (instruction.operation === "adr" && symbol === "") return pcRelativeSumText(form, instruction);
  let text = mnemonicText(form, instruction);
  let separator = " ";
  const { patterns } = form.operation;
  for (let index = 0; index < patterns.length; index++) {
    const part = patternText(patterns[index], form, operands, symbol);
    if (part === "") continue;
    text += separator + part;
    separator = ", ";
  }
  return text;
}
