/** Turns an operation's syntax, such as `ldr =Rt, [+Rn, #offset]!`, into what the printer and the assembler work from. */
import { fail } from "../support/errors.js";
import {
  barrierOptions,
  conditionNames,
  coprocessorRegisters,
  coprocessors,
  interruptMasks,
  type Names,
  specialRegisters,
  writableSpecialRegisters,
} from "./names.js";

export type OperandKind =
  | "core"
  | "single"
  | "double"
  | "immediate"
  | "float-immediate"
  /** `lsl #2`, as `shiftOperand` packs it. */
  | "shift"
  /** `ror #8`, as a number of bits. */
  | "rotation"
  | "core-list"
  | "float-list"
  /** A label, as its distance from the instruction's address plus 4. */
  | "branch-target"
  /** A label or `[pc, #distance]`, from the instruction's address plus 4, rounded down to a multiple of 4. */
  | "literal-target"
  /** One of `names`. A barrier option may also be `#number`. */
  | "name"
  /** `{number}`, for a coprocessor. */
  | "braced-number";

export interface Operand {
  readonly name: string;
  readonly kind: OperandKind;
  /** Both are false for anything but registers and their lists. */
  readonly isRead: boolean;
  readonly isWritten: boolean;
  readonly names: Names | null;
  /** What it means to leave the operand out, or null if it must be there. */
  readonly valueIfOmitted: number | null;
}

/** One comma-separated part of the text. Numbers are positions in `Instruction.operands`, or -1 for none. */
export type Pattern =
  | { readonly kind: "operand"; readonly position: number; readonly writeBack: boolean }
  /** `[base, #offset]` or `[base, index, lsl #shift]`. A missing offset or shift is 0. `tbh` has `fixedShift` 1. */
  | {
      readonly kind: "memory";
      readonly base: number;
      readonly offset: number;
      readonly index: number;
      readonly shift: number;
      readonly fixedShift: number;
      readonly writeBack: boolean;
    }
  /** `d0[1]` */
  | { readonly kind: "lane"; readonly register: number; readonly lane: number }
  /** `fpscr`, `APSR_nzcv` or `#0` */
  | { readonly kind: "keyword"; readonly text: string };

export interface Syntax {
  readonly mnemonic: string;
  /** Such as ".s32.f32", or empty. It follows the condition. */
  readonly dataType: string;
  readonly operands: readonly Operand[];
  readonly patterns: readonly Pattern[];
}

const kindsByText: Readonly<Record<string, OperandKind>> = {
  shift: "shift",
  rotation: "rotation",
  "{registers}": "core-list",
  "{floats}": "float-list",
  "{option}": "braced-number",
  "#float": "float-immediate",
  label: "branch-target",
  literal: "literal-target",
};
const kindsByInitial: Readonly<Record<string, OperandKind>> = { R: "core", S: "single", D: "double", "#": "immediate" };
const namesByText: Readonly<Record<string, Names>> = {
  option: barrierOptions,
  scope: new Map([["sy", 15]]),
  masks: interruptMasks,
  source: specialRegisters,
  destination: writableSpecialRegisters,
  firstcond: conditionNames,
  coproc: coprocessors,
  CRd: coprocessorRegisters,
  CRn: coprocessorRegisters,
  CRm: coprocessorRegisters,
};
const holdsRegisters = new Set<OperandKind>(["core", "single", "double", "core-list", "float-list"]);

/** A trailing `?N` gives the value of an operand that may be left out. */
function parseOperand(marked: string): Operand {
  const [, mark, text, omitted] = /^([=+]?)([^?!]+)(?:\?(\d+))?/.exec(marked) ?? fail(`bad operand '${marked}'`);
  const names = namesByText[text] ?? null;
  const kind = names ? "name" : (kindsByText[text] ?? kindsByInitial[text[0]] ?? fail(`bad operand '${marked}'`));
  return {
    name: text.replace(/\W/g, ""),
    kind,
    isRead: holdsRegisters.has(kind) && mark !== "=",
    isWritten: mark !== "",
    names,
    valueIfOmitted: omitted ? Number(omitted) : kind === "shift" || kind === "rotation" ? 0 : null,
  };
}

/** Operations share most of their operands. */
const operandsByText = new Map<string, Operand>();

function operandOf(marked: string): Operand {
  const operand = operandsByText.get(marked) ?? parseOperand(marked);
  operandsByText.set(marked, operand);
  return operand;
}

function parsePattern(text: string, operands: Operand[]): Pattern {
  const add = (part: string): number => operands.push(operandOf(part)) - 1;
  const writeBack = text.endsWith("!");
  if (text.startsWith("'")) return { kind: "keyword", text: text.slice(1, -1) };
  const bracket = text.indexOf("[");
  if (bracket < 0) return { kind: "operand", position: add(text), writeBack };
  const head = text.slice(0, bracket);
  const inside = text.slice(bracket + 1, text.indexOf("]"));
  if (head !== "") return { kind: "lane", register: add(head), lane: add(`#${inside}`) };
  const [base, second = "", shift = ""] = inside.split(", ");
  return {
    kind: "memory",
    base: add(base),
    offset: second.startsWith("#") ? add(second) : -1,
    index: second.startsWith("R") ? add(second) : -1,
    shift: shift === "lsl #amount" ? add("#amount") : -1,
    fixedShift: shift === "lsl #1" ? 1 : 0,
    writeBack,
  };
}

export function mnemonicOf(syntax: string): string {
  return syntax.slice(0, syntax.search(/[. ]|$/));
}

export function parseSyntax(syntax: string): Syntax {
  const [head] = syntax.split(" ", 1);
  const mnemonic = mnemonicOf(head);
  const operands: Operand[] = [];
  const parts = syntax.slice(head.length).match(/(?:[^ ,[]|\[.*?\])+/g) ?? [];
  const patterns = parts.map((part) => parsePattern(part, operands));
  return { mnemonic, dataType: head.slice(mnemonic.length), operands, patterns };
}
