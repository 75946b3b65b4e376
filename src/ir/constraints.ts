/**
 * The constraint strings of inline assembly, such as `=&r,r,0,*m,~{memory}` (LangRef, "Inline Asm Constraint String").
 * Legalisation leaves one code in each constraint; `assemblyOperands` then says where each `$N` is in the legal call.
 */
import { fail, InputError, type Place } from "../support/errors.js";
import { D0, IP, LR, PC, S0, SP } from "../target/registers.js";
import type { Instruction } from "./instruction.js";
import type { Type } from "./types.js";

export interface Constraint {
  readonly role: "output" | "input" | "label" | "clobber";
  /** Written before the last input is read, so it shares no register with an input that is not tied to it. */
  readonly earlyClobber: boolean;
  /** The call's argument is the operand's address. */
  readonly indirect: boolean;
  /** The choices: letters such as `r`, names such as `{r0}`, or the number of the output that an input is tied to. */
  readonly codes: readonly string[];
}

const roles: Readonly<Record<string, Constraint["role"]>> = {
  "=": "output",
  "": "input",
  "!": "label",
  "~": "clobber",
};
const CONSTRAINT = /^([=~!]?)([*&%]*)((?:\{[^{}]+\}|\^\w\w|[\w|<>])+)$/;
const CODE = /\{[^{}]+\}|\^\w\w|\d+|[^|]/g;

export function parseConstraints(text: string, place: Place | null): Constraint[] {
  if (text === "") return [];
  return text.split(",").map((item) => {
    const match = CONSTRAINT.exec(item);
    if (!match) throw new InputError(`malformed inline assembly constraint '${item}'`, place);
    const [, prefix, modifiers, codes] = match;
    return {
      role: roles[prefix],
      earlyClobber: modifiers.includes("&"),
      indirect: modifiers.includes("*"),
      codes: codes.match(CODE) ?? [],
    };
  });
}

export function printConstraints(constraints: readonly Constraint[]): string {
  const prefixes = { output: "=", input: "", label: "!", clobber: "~" };
  return constraints
    .map(
      (each) => prefixes[each.role] + (each.indirect ? "*" : "") + (each.earlyClobber ? "&" : "") + each.codes.join(""),
    )
    .join();
}

/** The output that a code ties its input to, or -1. */
export function tiedOutput(code: string): number {
  return /^\d/.test(code) ? Number(code) : -1;
}

// biome-ignore format: a table
const registerAliases: ReadonlyMap<string, number> = new Map([
  ["sb", 9], ["sl", 10], ["fp", 11], ["ip", IP], ["sp", SP], ["lr", LR], ["pc", PC],
]);

/** The registers that a code such as `{r4}` names: two for a q register, and none for anything else. */
export function namedRegisters(code: string): number[] {
  if (code[0] !== "{") return [];
  const name = code.slice(1, -1).toLowerCase();
  const alias = registerAliases.get(name);
  if (alias !== undefined) return [alias];
  const [, bank, digits] = /^([rsdq])(\d+)$/.exec(name) ?? [];
  const number = Number(digits);
  if (bank === "r" && number < 16) return [number];
  if (bank === "s" && number < 32) return [S0 + number];
  if (bank === "d" && number < 16) return [D0 + number];
  return bank === "q" && number < 8 ? [D0 + 2 * number, D0 + 2 * number + 1] : [];
}

/** "core" is `r`, which means a low register without Thumb-2. A memory operand is an address in such a register. */
export type OperandClass = "core" | "low" | "high" | "single" | "double" | "memory" | "immediate" | "label";

/** The class that a code gives a value of that type, or null if the code is unknown or does not suit the type. */
export function operandClass(code: string, type: Type): OperandClass | null {
  if (/^([mQop<>V]|\^U.)$/.test(code)) return code === "p" ? "core" : "memory";
  if (/^[insEFjI-O]$/.test(code)) return "immediate";
  if (type.sizeBytes > 8) return null;
  const [register] = namedRegisters(code);
  if (code === "r" || register < S0) return "core";
  if (code === "l") return "low";
  if (code === "h") return "high";
  if (code === "t" || code === "w" || code === "x") return type.sizeBytes > 4 ? "double" : "single";
  if (register === undefined) return null;
  return register >= D0 === type.sizeBytes > 4 ? (register >= D0 ? "double" : "single") : null;
}

/** One `$N` of a call in legal IR. */
export interface AssemblyOperand {
  readonly operandClass: OperandClass;
  /** A register that the assembly writes. A memory output counts as an input, since only its address is passed. */
  readonly isResult: boolean;
  /** Its first part's index among the call's results or in `call.operands`; for a label, in `call.targets`. */
  readonly position: number;
  /** 2 for 64 bits in core registers, low word first; otherwise 1. */
  readonly partCount: number;
  readonly earlyClobber: boolean;
  /** The `$N` whose registers this input shares, or -1. */
  readonly tiedTo: number;
  /** The register that it must be in, a second part being in the next one; or -1. */
  readonly register: number;
}

export interface AssemblyInterface {
  /** By `$N`. */
  readonly operands: readonly AssemblyOperand[];
  readonly clobberedRegisters: readonly number[];
  readonly clobbersFlags: boolean;
  readonly clobbersMemory: boolean;
}

/** The types of the register outputs, in order. */
export function assemblyResultTypes(constraints: readonly Constraint[], result: Type): readonly Type[] {
  const count = constraints.filter(({ role, indirect }) => role === "output" && !indirect).length;
  return count === 0 ? [] : count > 1 && result.kind === "struct" ? result.fields : [result];
}

/** For a call or callbr of inline assembly in legal IR. */
export function assemblyOperands({ operands: [callee], detail, origin }: Instruction): AssemblyInterface {
  if (callee.kind !== "assembly" || detail?.kind !== "call") return fail("not inline assembly");
  const constraints = parseConstraints(callee.constraints, origin);
  const resultTypes = assemblyResultTypes(constraints, detail.prototype.type.result).slice();
  const argumentTypes = detail.prototype.type.parameters.slice();
  const next = { result: 0, argument: 1, label: 1 };
  const operands: AssemblyOperand[] = [];
  for (const { role, earlyClobber, indirect, codes } of constraints) {
    if (role === "clobber") continue;
    const list = role === "label" ? "label" : role === "output" && !indirect ? "result" : "argument";
    const type = list === "label" ? callee.type : (list === "result" ? resultTypes : argumentTypes).splice(0, 1)[0];
    const tiedTo = tiedOutput(codes[0]);
    const written = list === "label" ? "label" : (operands[tiedTo]?.operandClass ?? operandClass(codes[0], type));
    const inCore = written === "core" || written === "low" || written === "high";
    const partCount = inCore && type.sizeBytes > 4 ? 2 : 1;
    operands.push({
      operandClass: written ?? fail(`constraint '${codes[0]}' is not legal`),
      isResult: list === "result",
      position: next[list],
      partCount,
      earlyClobber,
      tiedTo,
      register: operands[tiedTo]?.register ?? namedRegisters(codes[0])[0] ?? -1,
    });
    next[list] += partCount;
  }
  const clobbers = constraints.filter(({ role }) => role === "clobber").map(({ codes }) => codes[0].toLowerCase());
  return {
    operands,
    clobberedRegisters: clobbers.flatMap(namedRegisters),
    clobbersFlags: clobbers.includes("{cc}") || clobbers.includes("{cpsr}"),
    clobbersMemory: clobbers.includes("{memory}"),
  };
}
