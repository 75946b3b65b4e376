/** Both ends of a call: arguments and results at the caller, and parameters, `ret` and variable arguments in the callee. */
import { wordConstant } from "../ir/constants.js";
import { type Argument, Flag, type Instruction, type Prototype, type Value } from "../ir/instruction.js";
import { MORE_REGISTERS } from "../ir/legal.js";
import type { IrFunction } from "../ir/module.js";
import { alignUp, i32, integerType, type Type, voidType } from "../ir/types.js";
import type { Target } from "../target/target.js";
import { ARGUMENT_REGISTERS, type CallLayout, type CopiedArgument, layOutCall } from "./abi.js";
import { copyBytes } from "./block-memory.js";
import type { Emitter } from "./emitter.js";
import { loadLeaves, loadPiece, loadScalar, Place, placeOf, storeLeaves, storePiece, temporary } from "./memory.js";
import { appendParts, emitCall, promisedUpper, takeLeaves } from "./parts.js";
import { fromWord, type Scalar, undefinedWord } from "./scalar.js";
import type { Translation } from "./translation.js";

const TAIL_FLAGS = Flag.tail | Flag.musttail | Flag.notail;

/**
 * A variadic `musttail` call hands on the caller's variable arguments. Those on the stack stay in place, and the
 * registers that the named arguments leave free become further arguments.
 */
function withFreeRegisters(prototype: Prototype, target: Target): CallLayout {
  const { parameters } = prototype.type;
  const { freeRegister } = layOutCall(prototype, parameters, target);
  return layOutCall(
    prototype,
    [...parameters, ...new Array<Type>(ARGUMENT_REGISTERS - freeRegister).fill(i32)],
    target,
  );
}

export function layOutFunction(source: IrFunction, target: Target): CallLayout {
  const { prototype } = source;
  const forwards =
    prototype.type.variadic &&
    source.blocks.some((block) => block.instructions().some(({ flags }) => flags & Flag.musttail));
  return forwards ? withFreeRegisters(prototype, target) : layOutCall(prototype, prototype.type.parameters, target);
}

/** The address that an argument register has once it is pushed, with those above it, below the stack arguments. */
function pushedAddress(emitter: Emitter, register: number, stackOffsetBytes: number): Value {
  const { subject } = emitter;
  const pushedRegisters = ARGUMENT_REGISTERS - register;
  if (subject.signature !== null && pushedRegisters > subject.signature.pushedRegisters) {
    subject.signature = { ...subject.signature, pushedRegisters };
  }
  return emitter.word(
    "add",
    emitter.emit("incomingarea", i32, []),
    pushedRegisters > 0 ? -4 * pushedRegisters : stackOffsetBytes,
  );
}

export function receiveParameter({ emitter, layout, source }: Translation, { position, type }: Argument): Scalar[] {
  const copy = layout.copies[position];
  if (copy !== null) {
    return [
      fromWord(
        pushedAddress(emitter, copy.registerCount > 0 ? copy.firstRegister : ARGUMENT_REGISTERS, copy.stackOffsetBytes),
      ),
    ];
  }
  const parts = emitter.subject.parameters.slice(layout.firstParts[position], layout.firstParts[position + 1]);
  return takeLeaves(emitter, parts, type, promisedUpper(source.prototype.parameterAttributes[position]));
}

export function translateReturn(
  { emitter, layout, source, values }: Translation,
  { operands: [value] }: Instruction,
): void {
  const parts: Value[] = [];
  if (value !== undefined && layout.hasHiddenResult) {
    const place = new Place(emitter.subject.parameters[0], value.type.alignBytes);
    storeLeaves(emitter, place, value.type, values.leaves(value));
  } else if (value !== undefined) {
    appendParts(
      emitter,
      parts,
      layout.signature.results,
      values.leaves(value),
      promisedUpper(source.prototype.resultAttributes),
    );
  }
  emitter.emit("ret", voidType, parts);
}

/** Copies what goes on the stack. It comes first, since the copy may be a call. */
function copyToStack(
  emitter: Emitter,
  from: Place,
  { sizeBytes, registerCount, stackOffsetBytes }: CopiedArgument,
): void {
  const restBytes = sizeBytes - 4 * registerCount;
  if (restBytes <= 0) return;
  const to = new Place(emitter.emit("outgoingarea", i32, []), 4).at(emitter, stackOffsetBytes);
  copyBytes(emitter, "memcpy", [to, from.at(emitter, 4 * registerCount)], wordConstant(restBytes), "frame");
}

function loadToRegisters(emitter: Emitter, from: Place, { sizeBytes, registerCount }: CopiedArgument): Value[] {
  return Array.from({ length: registerCount }, (_, word) => {
    const bytes = Math.min(4, sizeBytes - 4 * word);
    return bytes > 0 ? loadScalar(emitter, from.at(emitter, 4 * word), integerType(8 * bytes)).top : undefinedWord;
  });
}

export function translateCall(translation: Translation, call: Instruction, prototype: Prototype): readonly Scalar[] {
  const { emitter, values } = translation;
  const callee = call.operands[0];
  const actuals = call.operands.slice(1);
  const forwards = (call.flags & Flag.musttail) !== 0 && prototype.type.variadic;
  const types = actuals.map(({ type }) => type);
  const layout = forwards ? withFreeRegisters(prototype, emitter.target) : layOutCall(prototype, types, emitter.target);
  const declared =
    callee.kind === "function" && callee.prototype.type === prototype.type ? callee.prototype : prototype;
  const usesFrame = layout.hasHiddenResult || layout.copies.some(Boolean);
  if (usesFrame && call.flags & Flag.musttail) emitter.refuse("'musttail' with a 'byval' argument or a large result");
  const sourceOf = (position: number, copy: CopiedArgument): Place =>
    placeOf(values.word(actuals[position]), copy.alignBytes);
  const resultPlace = layout.hasHiddenResult ? temporary(emitter, call.type) : null;
  const parts: Value[] = resultPlace === null ? [] : [resultPlace.address];
  if (usesFrame)
    layout.copies.forEach((copy, position) => void (copy && copyToStack(emitter, sourceOf(position, copy), copy)));
  for (let position = 0; position < actuals.length; position++) {
    const copy = layout.copies[position];
    const upper =
      promisedUpper(prototype.parameterAttributes[position]) || promisedUpper(declared.parameterAttributes[position]);
    if (copy !== null) parts.push(...loadToRegisters(emitter, sourceOf(position, copy), copy));
    else appendParts(emitter, parts, layout.signature.parameters, values.leaves(actuals[position]), upper);
  }
  if (forwards) parts.push(...emitter.subject.parameters.slice(parts.length));
  const target = callee.kind === "function" || callee.kind === "alias" ? callee : values.word(callee);
  // A callee that takes more registers may change some that our own caller expects to survive.
  const flags = prototype.attributes.has(MORE_REGISTERS)
    ? Flag.notail
    : call.flags & (usesFrame ? Flag.notail : TAIL_FLAGS);
  const legal = emitCall(emitter, target, layout, parts, flags);
  if (call.users.length === 0) return [];
  if (resultPlace !== null) return loadLeaves(emitter, resultPlace, call.type);
  const upper = promisedUpper(prototype.resultAttributes) || promisedUpper(declared.resultAttributes);
  return takeLeaves(emitter, emitter.results(legal), call.type, upper);
}

/** A va_list is the address of the next argument. */
export function startVariableArguments({ emitter, source }: Translation, list: Value): void {
  const { freeRegister, signature } = layOutCall(source.prototype, source.prototype.type.parameters, emitter.target);
  storePiece(emitter, new Place(list, 4), i32, pushedAddress(emitter, freeRegister, signature.stackBytes));
}

export function nextVariableArgument(emitter: Emitter, list: Value, type: Type): Scalar[] {
  const cursor = new Place(list, 4);
  let address = loadPiece(emitter, cursor, i32);
  if (type.alignBytes > 4) address = emitter.word("and", emitter.word("add", address, 7), -8);
  storePiece(emitter, cursor, i32, emitter.word("add", address, alignUp(type.sizeBytes, 4)));
  return loadLeaves(emitter, new Place(address, Math.max(4, type.alignBytes)), type);
}
