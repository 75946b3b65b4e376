/**
 * Translates a function into the legal IR of ir/legal.ts, in one walk in which definitions come before their uses.
 * The source is left unchanged. Unreachable blocks are dropped, and the others keep their order and names.
 *
 *     %sum = add i8 %a, %b                    %sum = add i32 %a, %b
 *     %wide = zext i8 %sum to i64      =>     %low = and i32 %sum, 255
 *     ret i64 %wide                           ret i32 %low, i32 0
 */
import type { Block } from "../ir/block.js";
import { emptyCopy } from "../ir/clone.js";
import type { Instruction, Local } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { voidType } from "../ir/types.js";
import type { PassContext } from "../opt/pass.js";
import { fail } from "../support/errors.js";
import { reversePostorder } from "../support/graph.js";
import { int32s } from "../support/slab.js";
import { translateLanes, translateMember } from "./aggregates.js";
import { allocateDynamically, reserveSlot } from "./allocas.js";
import { translateAtomic } from "./atomics.js";
import { layOutFunction, nextVariableArgument, receiveParameter, translateCall, translateReturn } from "./calls.js";
import { inDemandedForm, loadForm } from "./demand.js";
import { Emitter } from "./emitter.js";
import { translatePowerTest, translateQuotient } from "./idioms.js";
import { translateAssembly } from "./inline-assembly.js";
import { translateIntrinsic } from "./intrinsics.js";
import { isScalarType } from "./leaves.js";
import { groupAllocas } from "./lifetimes.js";
import { loadLeaves, loadScalar, placeOf, storeLeaves, storeScalar } from "./memory.js";
import { compute } from "./operations.js";
import { fillPhi, startPhi } from "./phis.js";
import { conditionOf, fromWord, Scalar } from "./scalar.js";
import { translateSwitch } from "./switches.js";
import type { Translation } from "./translation.js";
import { Values } from "./values.js";

/** For `--disable`: allocas whose lifetimes are disjoint share a slot. */
export const OVERLAY_SLOTS = "overlay-slots";

/** Null if there is no result, or if it is already recorded. */
type Result = Scalar | readonly Scalar[] | null;

function translateAccess(translation: Translation, access: Instruction): Result {
  const { emitter, values } = translation;
  const { op, operands, type } = access;
  if (access.detail !== null) return translateAtomic(translation, access);
  const place = placeOf(values.word(operands[op === "load" ? 0 : 1]), access.alignBytes, access.flags);
  if (op === "load")
    return isScalarType(type)
      ? loadScalar(emitter, place, type, loadForm(translation, access))
      : loadLeaves(emitter, place, type);
  const value = operands[0];
  if (isScalarType(value.type)) storeScalar(emitter, place, values.scalar(value));
  else storeLeaves(emitter, place, value.type, values.leaves(value));
  return null;
}

function translateAnyCall(translation: Translation, call: Instruction): Result {
  const callee = call.operands[0];
  const { prototype } = call.detail?.kind === "call" ? call.detail : fail("a call has no prototype");
  if (callee.kind === "assembly") {
    translateAssembly(translation, call, callee, prototype);
    return null;
  }
  if (call.op === "callbr") translation.emitter.refuse("'callbr' of anything but inline assembly");
  if (callee.kind === "function" && callee.name.startsWith("llvm."))
    return translateIntrinsic(translation, callee.name, call, prototype);
  return translateCall(translation, call, prototype);
}

function translateJump({ emitter, values, blocks }: Translation, { op, operands, targets }: Instruction): void {
  const parts =
    operands.length === 0
      ? []
      : [op === "br" ? conditionOf(emitter, values.scalar(operands[0])) : values.word(operands[0])];
  emitter.emit(
    op,
    voidType,
    parts,
    targets.map(({ index }) => blocks[index]),
  );
}

function translateComputation(translation: Translation, instruction: Instruction): Result {
  const { emitter, values } = translation;
  const { op, type, operands } = instruction;
  if (!isScalarType(type) || !isScalarType(operands[0].type)) return values.computeLeaves(instruction);
  if (op === "udiv" || op === "sdiv") return translateQuotient(translation, instruction);
  const idiom = op === "icmp" ? translatePowerTest(translation, instruction) : null;
  return idiom ?? compute(emitter, instruction, type, operands.map(values.scalar, values));
}

function translate(translation: Translation, instruction: Instruction): Result {
  switch (instruction.op) {
    case "load":
    case "store":
      return translateAccess(translation, instruction);
    case "call":
    case "callbr":
      return translateAnyCall(translation, instruction);
    case "br":
    case "indirectbr":
    case "unreachable":
      translateJump(translation, instruction);
      return null;
    case "ret":
      translateReturn(translation, instruction);
      return null;
    case "switch":
      translateSwitch(translation, instruction);
      return null;
    case "alloca":
      return fromWord(allocateDynamically(translation, instruction));
    case "extractvalue":
    case "insertvalue":
      return translateMember(translation, instruction);
    case "extractelement":
    case "insertelement":
    case "shufflevector":
      return translateLanes(translation, instruction);
    case "fence":
    case "cmpxchg":
    case "atomicrmw":
      return translateAtomic(translation, instruction);
    case "va_arg":
      return nextVariableArgument(
        translation.emitter,
        translation.values.word(instruction.operands[0]),
        instruction.type,
      );
    default:
      return translateComputation(translation, instruction);
  }
}

function record(translation: Translation, local: Local, result: Result): void {
  if (result === null || local.users.length === 0) return;
  const single = result instanceof Scalar ? result : isScalarType(local.type) ? result[0] : null;
  translation.values.define(local, single === null ? result : inDemandedForm(translation, local, single));
}

/** Each source phi, with the legal phis that wait for its operands. */
type OpenPhis = [source: Instruction, leaves: readonly Scalar[]][];

function translateBlock(translation: Translation, block: Block, open: OpenPhis): void {
  const { emitter, values } = translation;
  const firstOpen = open.length;
  emitter.block = translation.blocks[block.index];
  let at = block.first;
  for (; at !== null && at.op === "phi"; at = at.next) {
    emitter.origin = at.origin;
    open.push([at, startPhi(translation, at)]);
  }
  for (let position = firstOpen; position < open.length; position++)
    record(translation, open[position][0], open[position][1]);
  for (; at !== null; at = at.next) {
    if (values.known(at) !== null) continue;
    emitter.origin = at.origin;
    record(translation, at, translate(translation, at));
  }
}

function begin(source: IrFunction, context: PassContext): Translation {
  const layout = layOutFunction(source, context.target);
  const subject = emptyCopy(source, layout.prototype);
  subject.signature = layout.signature;
  const blocks = source.blocks.map((block) => {
    const legal = subject.addBlock(block.name);
    legal.addressTaken = block.addressTaken;
    return legal;
  });
  const emitter = new Emitter(subject, context.target);
  return { source, layout, emitter, values: new Values(emitter, source), blocks };
}

/** Drops the blocks that were never reached, unless something holds their address, and puts added ones after their owners. */
function arrangeBlocks({ emitter, blocks }: Translation): void {
  const { subject, owners } = emitter;
  emitter.before = null;
  const kept = subject.blocks.filter((block) => {
    emitter.block = block;
    if (block.first === null && block.addressTaken) emitter.emit("unreachable", voidType, []);
    return block.first !== null;
  });
  if (owners.length > blocks.length) kept.sort((first, second) => owners[first.index] - owners[second.index]);
  subject.setBlocks(kept);
}

export function legalize(source: IrFunction, context: PassContext): IrFunction {
  const translation = begin(source, context);
  const { emitter } = translation;
  const order = reversePostorder(source.blocks);
  for (const sharers of groupAllocas(source, order, context.isEnabled(OVERLAY_SLOTS)))
    reserveSlot(translation, sharers);
  emitter.origin = source.blocks[0].first?.origin ?? source.origin;
  for (const parameter of source.parameters) {
    if (parameter.users.length > 0) record(translation, parameter, receiveParameter(translation, parameter));
  }
  const open: OpenPhis = [];
  for (let rank = 0; rank < order.length; rank++) translateBlock(translation, order[rank], open);
  const positions = int32s(source.blocks.length);
  for (const [phi, leaves] of open) fillPhi(translation, phi, leaves, positions);
  arrangeBlocks(translation);
  return emitter.subject;
}
