/** When two instructions of ordinary IR can be one, and hashes that agree with that in any process. */
import { isSameValue } from "../../ir/constants.js";
import { isSameOperation, mergeProperties } from "../../ir/effects.js";
import { type Attributes, Flag, type Instruction, isLocal, type Prototype, type Value } from "../../ir/instruction.js";
import { MORE_REGISTERS } from "../../ir/legal.js";
import { isShareable } from "../../ir/motion.js";
import { i1, type Type } from "../../ir/types.js";
import { describeType } from "../../ir/typing.js";
import { hashText, mix } from "../../support/hash.js";
import { followsExclusiveLoad } from "./exclusives.js";

/** Attributes that change what is passed or done. The rest only promise something, and can be dropped. */
const BINDING_ATTRIBUTES = new Set([
  ..."zeroext signext inreg byval sret alignstack elementtype nest swiftself swifterror".split(" "),
  ..."nobuiltin strictfp interrupt".split(" "),
  MORE_REGISTERS,
]);

const freeIntrinsic = /^llvm\.(mem(cpy|move|set)\.p|fsh[lr]\.|[su](min|max|add|sub|mul)\.|fmuladd\.|copysign\.)/;
const frameIntrinsic = /^llvm\.(lifetime|va_|stack(save|restore)|threadlocal|invariant)/;

/** The name of the intrinsic that it calls, or "". */
export function intrinsicName({ op, operands: [callee] }: Instruction): string {
  return op === "call" && callee.kind === "function" && callee.name.startsWith("llvm.") ? callee.name : "";
}

/** Not an intrinsic that is expanded in place. */
export function isRealCall(instruction: Instruction): boolean {
  return instruction.op === "call" && !/^llvm\.(?!mem)/.test(intrinsicName(instruction));
}

export function prototypeOf({ detail }: Instruction): Prototype | null {
  return detail?.kind === "call" ? detail.prototype : null;
}

/** It names its function's own frame, so it stays there, with the operands that it has. */
export function isTiedToFrame(instruction: Instruction): boolean {
  return instruction.op === "alloca" || instruction.op === "va_arg" || frameIntrinsic.test(intrinsicName(instruction));
}

/** Whether one copy of it may serve several places. */
export function canBeShared(instruction: Instruction): boolean {
  const { op } = instruction;
  if (op === "call") return isShareable(instruction);
  return op !== "callbr" && op !== "indirectbr" && !followsExclusiveLoad(instruction);
}

/** Whether any value of its type could take the operand's place. */
export function mayVary(instruction: Instruction, position: number): boolean {
  const operand = instruction.operands[position];
  switch (instruction.op) {
    case "call": {
      const name = intrinsicName(instruction);
      // The linker turns a direct call to a missing weak function into nothing; through a pointer it would fault.
      if (name === "") return position > 0 || operand.kind !== "function" || operand.linkage !== "extern_weak";
      if (position === 0 || frameIntrinsic.test(name)) return false;
      // A wide rotation is several times as long by a variable as by a constant.
      const isWideAmount = position === 3 && operand.type.bits > 32 && name.startsWith("llvm.fsh");
      return isLocal(operand) || (operand.type !== i1 && !isWideAmount && freeIntrinsic.test(name));
    }
    case "switch":
      return position === 0;
    case "getelementptr":
    case "shufflevector":
      return position < 2 || isLocal(operand);
    // Dividing by a constant can be many times quicker.
    case "udiv":
    case "sdiv":
    case "urem":
    case "srem":
      return position === 0 || isLocal(operand);
    default:
      return instruction.op !== "alloca";
  }
}

function bindsLike(first: Attributes, second: Attributes): boolean {
  if (first === second) return true;
  for (const [name, value] of first) if (BINDING_ATTRIBUTES.has(name) && second.get(name) !== value) return false;
  for (const name of second.keys()) if (BINDING_ATTRIBUTES.has(name) && !first.has(name)) return false;
  return !first.has("byval") || first.get("align") === second.get("align");
}

export function haveSameAbi(first: Prototype, second: Prototype): boolean {
  return (
    first.type === second.type &&
    first.callingConvention === second.callingConvention &&
    bindsLike(first.attributes, second.attributes) &&
    bindsLike(first.resultAttributes, second.resultAttributes) &&
    first.parameterAttributes.length === second.parameterAttributes.length &&
    first.parameterAttributes.every((each, position) => bindsLike(each, second.parameterAttributes[position]))
  );
}

function commonAttributes(first: Attributes, second: Attributes): Attributes {
  if (first === second) return first;
  const common = new Map([...first].filter(([name, value]) => second.get(name) === value));
  const alignBytes = Math.min(Number(first.get("align")), Number(second.get("align")));
  if (alignBytes > 0) common.set("align", `${alignBytes}`);
  // LLVM accepts these only beside others that may have gone.
  for (const name of ["writable", "allockind", "allocsize", "alloc-family"]) common.delete(name);
  return common;
}

/** Of two that `haveSameAbi`. */
export function commonPrototype(first: Prototype, second: Prototype): Prototype {
  if (first === second) return first;
  return {
    type: first.type,
    callingConvention: first.callingConvention,
    attributes: commonAttributes(first.attributes, second.attributes),
    resultAttributes: commonAttributes(first.resultAttributes, second.resultAttributes),
    parameterAttributes: first.parameterAttributes.map((each, position) =>
      commonAttributes(each, second.parameterAttributes[position]),
    ),
  };
}

/** Alignment as far as it changes the code: one access that is unaligned would make a merged one so. */
export function usefulAlignBytes({ alignBytes, accessType }: Instruction): number {
  return Math.min(alignBytes, accessType.sizeBytes, 4);
}

/** Given equal operands and targets they do the same, up to what `reconcile` drops. */
export function isSameKind(first: Instruction, second: Instruction): boolean {
  if (first.op !== second.op || first.targets.length !== second.targets.length) return false;
  const [own, other] = [prototypeOf(first), prototypeOf(second)];
  if (own === null || other === null) {
    return isSameOperation(first, second) && usefulAlignBytes(first) === usefulAlignBytes(second);
  }
  return (
    ((first.flags ^ second.flags) & Flag.notail) === 0 &&
    haveSameAbi(own, other) &&
    first.operands.every(({ type }, position) => type === second.operands[position].type)
  );
}

/** Whether the operands at a position are the same, or can be replaced by a choice between them. */
export function canChoose(first: Instruction, second: Instruction, position: number): boolean {
  if (isSameValue(first.operands[position], second.operands[position])) return true;
  return mayVary(first, position) && mayVary(second, position);
}

/** Makes `kept` fit to stand for `other` too: only the promises that both make remain. */
export function reconcile(kept: Instruction, other: Instruction): void {
  mergeProperties(kept, other);
  const [own, others] = [prototypeOf(kept), prototypeOf(other)];
  if (own !== null && others !== null && own !== others) {
    kept.detail = { kind: "call", prototype: commonPrototype(own, others), signature: null };
  }
}

const hashes = new Map<Type | string, number>();

/** Of a type, or of one of the few names that operations have. */
export function hashOf(key: Type | string): number {
  let hash = hashes.get(key);
  if (hash === undefined) {
    hash = typeof key === "string" ? hashText(key) : mix(hashText(describeType(key)), key.sizeBytes);
    hashes.set(key, hash);
  }
  return hash;
}

/** Equal for instructions that are `isSameKind`. */
export function hashKind(instruction: Instruction): number {
  const { op, type, predicate, accessType, detail, operands, flags } = instruction;
  let hash = mix(mix(hashOf(op), hashOf(type)), flags & Flag.volatile);
  if (predicate !== null) hash = mix(hash, hashOf(predicate));
  if (accessType.kind !== "void") hash = mix(mix(hash, hashOf(accessType)), usefulAlignBytes(instruction));
  if (detail?.kind === "indices") hash = detail.indices.reduce(mix, hash);
  for (const operand of operands) hash = mix(hash, hashOf(operand.type));
  return hash;
}

/** Equal for constants that are `isSameValue`; 0 for a local. */
export function hashConstant(value: Value): number {
  switch (value.kind) {
    case "instruction":
    case "argument":
      return 0;
    case "integer":
      return mix(value.word, value.type.bits > 32 ? Number((value.value >> 32n) & 0xffffffffn) : 1) | 1;
    case "float":
      return mix(Number(value.bits % 0xfffffffbn), 2) | 1;
    case "address":
      return mix(hashText(value.global.name), value.offsetBytes) | 1;
    case "function":
    case "variable":
    case "alias":
      return hashText(value.name) | 1;
    case "expression":
      return value.operands.map(hashConstant).reduce(mix, 3) | 1;
    default:
      return hashOf(value.kind) | 1;
  }
}
