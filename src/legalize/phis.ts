/** A phi is made when its block is reached, in the form that should need fewest conversions, and filled at the end. */
import { zeroConstant } from "../ir/constants.js";
import { isPure } from "../ir/effects.js";
import { Flag, type Instruction, isLocal, type Value } from "../ir/instruction.js";
import { SCAN_LIMIT } from "../ir/motion.js";
import { i1, i32, type Type } from "../ir/types.js";
import { isUndefined } from "../opt/fold.js";
import { extensionDemand, fpuDemand } from "./demand.js";
import { isScalarType, leavesOf } from "./leaves.js";
import { conditionOf, fitsFpu, fpuValueOf, Scalar, spareBits, Upper, wordCount, wordsOf } from "./scalar.js";
import type { Translation } from "./translation.js";

/** Whether giving a phi's operand that extension is likely to cost nothing. */
function arrivesExtended(translation: Translation, operand: Value, upper: number): boolean {
  if (!isLocal(operand)) return operand.kind !== "undef";
  const known = translation.values.known(operand);
  if (known !== null) return known.isExtended(upper);
  if (operand.kind === "argument") return false;
  const { op, flags } = operand;
  if (op === "phi" || op === "load" || op === (upper === Upper.zeros ? "zext" : "sext")) return true;
  if (op !== "trunc" && flags & (upper === Upper.zeros ? Flag.nuw : Flag.nsw)) return true;
  const demand = extensionDemand(translation, operand);
  return demand.count > 0 && (demand.upper === upper || demand.insisting === 0);
}

function chooseUpper(translation: Translation, phi: Instruction): number {
  const { upper, count } = extensionDemand(translation, phi);
  const cost = (form: number): number =>
    phi.operands.filter((operand) => !arrivesExtended(translation, operand, form)).length;
  const wantedCost = cost(upper);
  if (wantedCost === 0) return upper;
  if (cost(Upper.both - upper) === 0) return Upper.both - upper;
  return wantedCost === 1 && count > 0 ? upper : Upper.garbage;
}

function knownOperands({ values }: Translation, phi: Instruction): Scalar[] {
  return phi.operands
    .map((operand) => (isLocal(operand) ? values.known(operand) : null))
    .filter((known) => known !== null);
}

/** The type of the parts of a phi that is one scalar. */
function choosePartType(translation: Translation, phi: Instruction): Type {
  const { type } = phi;
  if (type === i1) return knownOperands(translation, phi).some(({ top }) => top.type === i32) ? i32 : i1;
  if (!fitsFpu(translation.emitter, type)) return i32;
  return fpuDemand(translation, phi) > 0 || knownOperands(translation, phi).some(({ isInFpu }) => isInFpu) ? type : i32;
}

function emptyPhis({ emitter }: Translation, type: Type, partType: Type, upper: number): Scalar {
  const parts: Value[] = [];
  for (let count = partType === i32 ? wordCount(type) : 1; count > 0; count--)
    parts.push(emitter.emit("phi", partType, []));
  return new Scalar(type, parts, upper);
}

export function startPhi(translation: Translation, phi: Instruction): Scalar[] {
  const { type } = phi;
  if (!isScalarType(type)) {
    return leavesOf(type).map(({ type: leaf }) =>
      emptyPhis(translation, leaf, fitsFpu(translation.emitter, leaf) ? leaf : i32, Upper.garbage),
    );
  }
  const upper = type === i1 ? Upper.zeros : spareBits(type) === 0 ? Upper.both : chooseUpper(translation, phi);
  return [emptyPhis(translation, type, choosePartType(translation, phi), upper)];
}

/** Legal IR does not mark what is frozen, so undef that a `freeze` would settle must not be left to differ by use. */
function isFrozen(phi: Instruction): boolean {
  const reached = new Set([phi]);
  for (const { users } of reached) {
    for (const user of users) {
      if (user.op === "freeze") return true;
      if (reached.size < SCAN_LIMIT && (user.op === "phi" || isPure(user))) reached.add(user);
    }
  }
  return false;
}

/** Converts the operands at the end of each legal predecessor. `positions` is scratch space, by source block index. */
export function fillPhi(
  translation: Translation,
  phi: Instruction,
  leaves: readonly Scalar[],
  positions: Int32Array,
): void {
  const { emitter, values } = translation;
  for (let position = 0; position < phi.targets.length; position++) positions[phi.targets[position].index] = position;
  const predecessors = translation.blocks[phi.block.index].predecessors.slice();
  const operands: Value[][] = [];
  const isSettled = phi.operands.some(isUndefined) && isFrozen(phi);
  for (const predecessor of predecessors) {
    emitter.block = predecessor;
    emitter.before = predecessor.terminator;
    emitter.origin = predecessor.terminator.origin;
    const operand = phi.operands[positions[emitter.owners[predecessor.index]]];
    const incoming = values.leaves(isSettled && isUndefined(operand) ? zeroConstant(phi.type) : operand);
    let part = 0;
    for (let index = 0; index < leaves.length; index++) {
      const { top, isInFpu, upper } = leaves[index];
      const value = incoming[index];
      const parts =
        top.type === i32 ? wordsOf(emitter, value, upper) : [(isInFpu ? fpuValueOf : conditionOf)(emitter, value)];
      for (const word of parts) {
        if (part === operands.length) operands.push([]);
        operands[part++].push(word);
      }
    }
  }
  let part = 0;
  for (const { parts } of leaves) {
    for (const legal of parts as Instruction[]) {
      legal.setOperands(operands[part++] ?? []);
      legal.targets = predecessors;
    }
  }
}
