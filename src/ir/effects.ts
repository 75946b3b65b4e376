/** What an instruction may do besides giving its result, in ordinary and legal IR alike. */
import { type Attributes, Flag, type Instruction, isTerminator, PROMISE_FLAGS, type Value } from "./instruction.js";
import { isDereferenceable } from "./memory.js";
import { storeBytes } from "./types.js";

const READS = 1;
const WRITES = 2;
/** It must run even if nothing uses its result, and keeps its order with every other such instruction. */
const ACTS = 4;
const EVERYTHING = READS | WRITES | ACTS;

/** The attribute as the call site has it, or else the callee. */
export function callAttribute(call: Instruction, name: string): ReturnType<Attributes["get"]> {
  const callee = call.operands[0];
  const own = call.detail?.kind === "call" ? call.detail.prototype.attributes.get(name) : undefined;
  return own ?? (callee.kind === "function" ? callee.prototype.attributes.get(name) : undefined);
}

export function isInlineAssembly(instruction: Instruction): boolean {
  return (instruction.op === "call" || instruction.op === "callbr") && instruction.operands[0].kind === "assembly";
}

/** Such assembly expects its function's return address there, so no call may be put ahead of it. */
export function namesLinkRegister({ op, operands }: Instruction): boolean {
  if (op !== "call" && op !== "callbr") return false;
  return operands[0].kind === "assembly" && /\b(lr|r14)\b/i.test(operands[0].text);
}

/** Volatile or atomic: it keeps its number, order and width. */
export function isOrdered(access: Instruction): boolean {
  return (access.flags & Flag.volatile) !== 0 || access.detail?.kind === "atomic";
}

function callEffects(call: Instruction): number {
  // Legalisation may pass arguments and results through memory, which the attributes know nothing of.
  const { detail } = call;
  if (isInlineAssembly(call) || detail?.kind !== "call") return EVERYTHING;
  if (detail.signature !== null && (detail.signature.stackBytes > 0 || detail.signature.results.length === 0)) {
    return EVERYTHING;
  }
  const memory = callAttribute(call, "memory");
  if (typeof memory !== "string" || memory.includes("write")) return EVERYTHING;
  const reads = memory.includes("read") ? READS : 0;
  return callAttribute(call, "willreturn") === undefined ? reads | ACTS : reads;
}

function effectsOf(instruction: Instruction): number {
  switch (instruction.op) {
    case "load":
      return isOrdered(instruction) ? (instruction.detail === null ? READS | ACTS : EVERYTHING) : READS;
    case "store":
      return instruction.detail === null ? WRITES | ACTS : EVERYTHING;
    case "call":
      return callEffects(instruction);
    case "target":
      return instruction.detail?.kind === "target" && instruction.detail.hasSideEffects ? EVERYTHING : 0;
    case "callbr":
    case "fence":
    case "cmpxchg":
    case "atomicrmw":
    case "va_arg":
    case "stackallocate":
    case "stackrestore":
      return EVERYTHING;
    default:
      return isTerminator(instruction.op) ? ACTS : 0;
  }
}

/** It must stay even if its result is unused. True of terminators. */
export function hasSideEffects(instruction: Instruction): boolean {
  return (effectsOf(instruction) & ACTS) !== 0;
}

export function mayReadMemory(instruction: Instruction): boolean {
  return (effectsOf(instruction) & READS) !== 0;
}

export function mayWriteMemory(instruction: Instruction): boolean {
  return (effectsOf(instruction) & WRITES) !== 0;
}

/** Its result depends on its operands alone, so it may be shared, repeated or delayed. A division is pure. */
export function isPure(instruction: Instruction): boolean {
  const { op } = instruction;
  if (op === "phi" || op === "alloca" || op === "stacksave" || op === "outgoingarea") return false;
  return effectsOf(instruction) === 0;
}

/** It may run where it would not have. The caller then calls `dropPromises`. */
export function isSafeToSpeculate(instruction: Instruction): boolean {
  switch (instruction.op) {
    case "load": {
      const sizeBytes = storeBytes(instruction.accessType);
      return !isOrdered(instruction) && isDereferenceable(instruction.operands[0], sizeBytes, instruction.alignBytes);
    }
    case "udiv":
    case "sdiv":
    case "urem":
    case "srem":
    case "call":
      return false;
    default:
      return isPure(instruction);
  }
}

export function dropPromises(instruction: Instruction): void {
  instruction.flags &= ~PROMISE_FLAGS;
}

export function isCommutative({ op, predicate }: Instruction): boolean {
  if (op === "add" || op === "and" || op === "or" || op === "xor" || op === "mul") return true;
  if (op === "icmp") return predicate === "eq" || predicate === "ne";
  return op === "fadd" || op === "fmul" || op === "umulwide" || op === "smulwide" || op === "addoverflows";
}

/** Equality of plain data: the maps, arrays and records that details are made of. Types are interned. */
function sameData(first: unknown, second: unknown): boolean {
  if (first === second) return true;
  if (typeof first !== "object" || typeof second !== "object" || first === null || second === null) return false;
  if (first instanceof Map && second instanceof Map) {
    return first.size === second.size && [...first].every(([key, value]) => second.get(key) === value);
  }
  if ("sizeBytes" in first) return false;
  const others = Object.values(second);
  const values = Object.values(first);
  return values.length === others.length && values.every((value, position) => sameData(value, others[position]));
}

const MEANING_FLAGS = ~(PROMISE_FLAGS | Flag.tail);

/**
 * Given equal operands and targets, they would do the same. They may differ in what `mergeProperties` reconciles.
 * Whether they may become one is the caller's question: see `isInlineAssembly` and the `nomerge` attribute.
 */
export function isSameOperation(first: Instruction, second: Instruction): boolean {
  return (
    first.op === second.op &&
    first.type === second.type &&
    first.predicate === second.predicate &&
    first.accessType === second.accessType &&
    ((first.flags ^ second.flags) & MEANING_FLAGS) === 0 &&
    first.operands.length === second.operands.length &&
    first.operands.every((operand: Value, position) => operand.type === second.operands[position].type) &&
    sameData(first.detail, second.detail)
  );
}

/** Makes `kept` fit to stand for `other` too. */
export function mergeProperties(kept: Instruction, other: Instruction): void {
  kept.flags &= other.flags;
  kept.alignBytes = (kept.op === "alloca" ? Math.max : Math.min)(kept.alignBytes, other.alignBytes);
}
