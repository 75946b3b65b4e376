/** The `llvm.arm` intrinsics, and named registers. Most are the instruction of the same name. */

import { namedRegisters } from "../ir/constraints.js";
import type { Instruction, Prototype, Value } from "../ir/instruction.js";
import { i32, type Type, voidType } from "../ir/types.js";
import { formsOf, operandsOf } from "../isa/operations.js";
import { S0, SP } from "../target/registers.js";
import { Feature } from "../target/target.js";
import { countLeadingZeros } from "./bits.js";
import { type Emitter, type Operand, resultType } from "./emitter.js";
import { emitAssembly } from "./inline-assembly.js";
import { addOrSubtract, bitwise, resize } from "./integers.js";
import { takeLeaves } from "./parts.js";
import { constantScalar, fromWord, type Scalar, Upper } from "./scalar.js";
import { shift } from "./shifts.js";

/** Intrinsics whose operands are those of the instruction, in its order. */
const DIRECT =
  /^((s|u|q|sh|uh|uq)(add8|add16|sub8|sub16|asx|sax)|q(add|sub)|sel|usada?8|sm(ul|la)[btw][bt]|sm(ua|us|la|ls)dx?|d[ms]b|isb|clrex|dbg)$/;
const hints = ["nop", "yield", "wfe", "wfi", "sev"];

/** By intrinsic: the operands of its assembly, where `$N` is a register and `#N` or a letter and N is a constant. */
// biome-ignore format: a table
const coprocessorSyntax: Readonly<Record<string, string>> = {
  cdp: "p0, #1, c2, c3, c4, #5", mcr: "p0, #1, $2, c3, c4, #5", mrc: "p0, #1, =, c2, c3, #4",
  mcrr: "p0, #1, $2, $3, c4", mrrc: "p0, #1, =, =, c2", ldc: "p0, c1, [$2]", stc: "p0, c1, [$2]",
};

function instruction(emitter: Emitter, name: string, resultCount: number, operands: readonly Operand[]): Value[] {
  if (formsOf(name, emitter.target).length === 0) emitter.refuse(`'${name}' on ${emitter.target.cpu}`);
  const type = resultType(new Array<Type>(resultCount).fill(i32));
  return emitter.results(emitter.machine(name, type, operands, operandsOf(name).hasSideEffects));
}

function constantIn(emitter: Emitter, word: Value): number {
  return word.kind === "integer" ? word.word : emitter.refuse("a variable where an intrinsic needs a constant");
}

function exclusive(emitter: Emitter, name: string, words: readonly Value[], prototype: Prototype): Value[] {
  const accessed = prototype.parameterAttributes[words.length - 1]?.get("elementtype");
  if (typeof accessed !== "object") return emitter.refuse(`'llvm.arm.${name}' without an 'elementtype'`);
  const mnemonic = name + (accessed.sizeBytes === 1 ? "b" : accessed.sizeBytes === 2 ? "h" : "");
  if (words.length === 1) return instruction(emitter, mnemonic, 1, mnemonic === "ldrex" ? [...words, 0] : words);
  if (formsOf(mnemonic, emitter.target).length === 0) emitter.refuse(`'${mnemonic}' on ${emitter.target.cpu}`);
  // The status must not share a register with an operand, which is what an early clobber says.
  return emitAssembly(emitter, `${mnemonic} $0, $1, [$2]`, "=&r,r,r,~{memory}", 1, words);
}

function coprocessor(emitter: Emitter, name: string, syntax: string, words: readonly Value[]): Value[] {
  const constraints: string[] = [];
  const registers: Value[] = [];
  const operands = syntax.replace(/=|([pc#$])(\d)/g, (_, prefix?: string, position?: string) => {
    const word = words[Number(position)];
    if (prefix !== undefined && prefix !== "$") return prefix + constantIn(emitter, word);
    if (prefix === "$") registers.push(word);
    return `$${constraints.push(prefix === "$" ? "r" : "=r") - 1}`;
  });
  return emitAssembly(
    emitter,
    `${name} ${operands}`,
    [...constraints, "~{memory}"].join(),
    constraints.length - registers.length,
    registers,
  );
}

function leadingSignBits(emitter: Emitter, value: Scalar): Scalar {
  const changes = bitwise(emitter, "xor", value, shift(emitter, "ashr", value, value.type.bits - 1));
  const zeros = resize(emitter, countLeadingZeros(emitter, changes, true), i32, Upper.zeros);
  return addOrSubtract(emitter, "sub", zeros, constantScalar(i32, 1));
}

function armResults(
  emitter: Emitter,
  name: string,
  call: Instruction,
  prototype: Prototype,
  operands: readonly Scalar[],
): readonly Value[] {
  const words = operands.flatMap(({ parts }) => parts);
  const resultCount = call.type === voidType ? 0 : 1;
  if (DIRECT.test(name)) return instruction(emitter, name, resultCount, words);
  if (/^[su]xta?b16$/.test(name)) return instruction(emitter, name, 1, [...words, 0]);
  if (/^[su]sat$/.test(name)) return instruction(emitter, name, 1, [words[1], words[0], 0]);
  if (/^[su]sat16$/.test(name)) return instruction(emitter, name, 1, [words[1], words[0]]);
  if (/^sml[as]ldx?$/.test(name)) return instruction(emitter, name, 2, [words[2], words[3], words[0], words[1]]);
  if (/^(ldrex|ldaex|strex|stlex)$/.test(name)) return exclusive(emitter, name, words, prototype);
  if (/^cls(64)?$/.test(name)) return leadingSignBits(emitter, operands[0]).parts;
  if (name === "get.fpscr") return instruction(emitter, "vmrs", 1, []);
  if (name === "set.fpscr") return instruction(emitter, "vmsr", 0, words);
  if (name === "undefined") return instruction(emitter, "udf", 0, words);
  if (name === "hint" && constantIn(emitter, words[0]) in hints)
    return instruction(emitter, hints[constantIn(emitter, words[0])], 0, []);
  const stem = /^(cdp|mcrr?|mrr?c|ldc|stc)2?l?$/.exec(name)?.[1];
  return stem
    ? coprocessor(emitter, name, coprocessorSyntax[stem], words)
    : emitter.refuse(`the intrinsic 'llvm.arm.${name}'`);
}

/** `name` lacks `llvm.arm.` and the type suffixes. */
export function translateArmIntrinsic(
  emitter: Emitter,
  name: string,
  call: Instruction,
  prototype: Prototype,
  operands: readonly Scalar[],
): Scalar[] {
  return takeLeaves(emitter, armResults(emitter, name, call, prototype, operands), call.type, Upper.garbage);
}

/** llvm.read_register, or with a value llvm.write_register: a core register, `fpscr` or a special register. */
export function accessRegister(emitter: Emitter, node: Value, value: Value | null): Scalar[] {
  const name = node.kind === "metadata" ? node.text.toLowerCase() : "";
  if (!/^\w+$/.test(name)) emitter.refuse(`the register name '${name}'`);
  const [register] = namedRegisters(`{${name}}`);
  const isCore = register < S0;
  if (isCore && register !== SP && ((emitter.target.reservedRegisters >> register) & 1) === 0) {
    emitter.refuse(`access to '${name}', which is not reserved,`);
  }
  const prefix = name === "fpscr" && emitter.has(Feature.singleFloat) ? "v" : "";
  if (value === null)
    return emitAssembly(emitter, `${isCore ? "mov" : `${prefix}mrs`} $0, ${name}`, "=r", 1, []).map(fromWord);
  emitAssembly(emitter, `${isCore ? "mov" : `${prefix}msr`} ${name}, $0`, "r,~{cc},~{memory}", 0, [value]);
  return [];
}
