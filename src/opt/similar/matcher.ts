/** Which instructions of two pieces of code can be one, and what that is likely to save. */
import type { Block } from "../../ir/block.js";
import { isSameValue } from "../../ir/constants.js";
import { isCommutative } from "../../ir/effects.js";
import { Flag, type Instruction, isLocal, isTerminator, type Value } from "../../ir/instruction.js";
import { i1, type Type } from "../../ir/types.js";
import { mix } from "../../support/hash.js";
import { Feature, has, type Target } from "../../target/target.js";
import { touchesFloats } from "../float-unit.js";
import { alignSequences } from "./align.js";
import { estimateBytes, loadingBytes, operandBytes, sum, wordsOf } from "./estimate.js";
import { canBeShared, canChoose, hashConstant, hashKind, hashOf, isSameKind, usefulAlignBytes } from "./operations.js";

/** One instruction from each side. */
export type Pair = readonly [Instruction, Instruction];

/** A label, or an instruction that is no phi. */
export interface Entry {
  readonly instruction: Instruction | null;
  /** Only entries with equal keys match; 0 matches nothing. */
  readonly key: number;
  readonly bytes: number;
}

const NO_MATCH = Number.NEGATIVE_INFINITY;
const label: Entry = { instruction: null, key: 1, bytes: 0 };
/** A test of the condition and a branch. */
const PART_BYTES = 4;
/** The jump with which one side rejoins the other. */
const JOIN_BYTES = 2;

export function isScalar({ kind }: Type): boolean {
  return kind === "integer" || kind === "pointer" || kind === "float";
}

/** A plain access or a comparison cares only for the size of its values. */
function sizeKey(instruction: Instruction): number {
  const { op, detail, predicate, flags, accessType, operands } = instruction;
  if (op !== "icmp" && op !== "load" && op !== "store") return 0;
  const type = op === "icmp" ? operands[0].type : accessType;
  if (detail !== null || !isScalar(type)) return 0;
  const isVolatile = (flags & Flag.volatile) !== 0;
  return mix(mix(hashOf(predicate ?? op), type.bits), 2 * usefulAlignBytes(instruction) + Number(isVolatile));
}

function differOnlyInType(first: Instruction, second: Instruction): boolean {
  const typeOf = (each: Instruction): Type => (each.op === "icmp" ? each.operands[0].type : each.accessType);
  return (
    sizeKey(first) !== 0 &&
    sizeKey(second) !== 0 &&
    first.op === second.op &&
    first.predicate === second.predicate &&
    typeOf(first).bits === typeOf(second).bits &&
    ((first.flags ^ second.flags) & Flag.volatile) === 0
  );
}

/** It survives differences in constants and in types of one size, but not in callees. */
function matchKey(instruction: Instruction): number {
  const { op, operands } = instruction;
  if (op === "alloca" || !canBeShared(instruction)) return 0;
  // Calls that functions make to themselves become calls to the merged function.
  const callee = op === "call" && operands[0] !== instruction.block.parent ? hashConstant(operands[0]) : 0;
  return ((sizeKey(instruction) || mix(hashKind(instruction), callee)) >> 2) | 2;
}

function canPair(first: Instruction, second: Instruction): boolean {
  if (!canBeShared(first) || !canBeShared(second)) return false;
  if (!isSameKind(first, second)) return differOnlyInType(first, second);
  return first.operands.every((_, position) => canChoose(first, second, position));
}

export class Matcher {
  private readonly known = new Map<Block, Entry[]>();

  constructor(
    private readonly target: Target,
    /** Whether a local is made by the code being matched, so that it may become one with its counterpart. */
    public isInside: (value: Value) => boolean,
  ) {}

  /** The label first. */
  entriesOf(block: Block): readonly Entry[] {
    let entries = this.known.get(block);
    if (entries === undefined) {
      entries = [label];
      for (let at = block.firstAfterPhis; at !== null; at = at.next) {
        entries.push({ instruction: at, key: matchKey(at), bytes: estimateBytes(at, this.target) });
      }
      this.known.set(block, entries);
    }
    return entries;
  }

  /** The best alignment of two lists of blocks, each taken as one sequence. */
  align(firstBlocks: readonly Block[], secondBlocks: readonly Block[], runBytes = PART_BYTES + JOIN_BYTES - 1): Pair[] {
    const [first, second] = [firstBlocks, secondBlocks].map((blocks) =>
      blocks.flatMap((block) => this.entriesOf(block)),
    );
    const gain = (row: number, column: number): number => this.gain(first[row], second[column]);
    return alignSequences(first.length, second.length, gain, runBytes).flatMap(([row, column]) => {
      const [own, other] = [first[row].instruction, second[column].instruction];
      return own !== null && other !== null ? [[own, other] as const] : [];
    });
  }

  /** What making them one saves, before it is known what else is matched. Minus infinity if they cannot be. */
  gain(first: Entry, second: Entry): number {
    if (first.key !== second.key || first.key === 0) return NO_MATCH;
    const [own, other] = [first.instruction, second.instruction];
    if (own === null || other === null) return 1;
    if (!canPair(own, other)) return NO_MATCH;
    // The side that had a word there must not come to need the FPU for it.
    if (touchesFloats(own) !== touchesFloats(other) && has(this.target, Feature.singleFloat)) return NO_MATCH;
    const mayBecomeOne = (left: Value, right: Value): boolean =>
      left.kind === "instruction" && right.kind === "instruction" ? left.op === right.op : left.kind === right.kind;
    return second.bytes - this.choiceBytes(own, other, mayBecomeOne);
  }

  /** What weaving with these pairs saves, less what it spends on parting and joining the two sides. */
  savedBytes(pairs: readonly Pair[]): number {
    const partners = new Map<Value | null, Instruction>(pairs);
    const becomeOne = (left: Value, right: Value): boolean => {
      if (left.kind !== "instruction" || right.kind !== "instruction") return left.kind === right.kind;
      return partners.get(left) === right || (left.op === right.op && (left.op === "phi" || left.op === "alloca"));
    };
    const meet = (left: Block, right: Block): boolean =>
      left === right || partners.get(left.firstAfterPhis) === right.firstAfterPhis;
    return sum(pairs, ([own, other]) => {
      let bytes = estimateBytes(other, this.target) - this.choiceBytes(own, other, becomeOne);
      const startsBlocks = own === own.block.firstAfterPhis && other === other.block.firstAfterPhis;
      if (!startsBlocks && partners.get(own.previous) !== other.previous) bytes -= JOIN_BYTES;
      if (!isTerminator(own.op)) return partners.get(own.next) === other.next ? bytes : bytes - PART_BYTES;
      return bytes - PART_BYTES * own.targets.filter((target, at) => !meet(target, other.targets[at])).length;
    });
  }

  /** The cost of choosing between the operands that differ, in the better order if they commute. */
  private choiceBytes(own: Instruction, other: Instruction, areOne: (left: Value, right: Value) => boolean): number {
    const inOrder = (isSwapped: boolean): number => {
      let bytes = 0;
      let needsTest = false;
      for (let position = 0; position < own.operands.length; position++) {
        const left = own.operands[position];
        const right = other.operands[isSwapped ? 1 - position : position];
        if (isSameValue(left, right) || (own.op === "call" && position === 0 && !isLocal(left))) continue;
        if (left.kind === "zero" || right.kind === "zero") {
          if ([left, right].every((value) => value.kind === "zero" || (value.kind === "integer" && !value.value)))
            continue;
        }
        const areInside = this.isInside(left) && this.isInside(right);
        if (areInside && areOne(left, right)) continue;
        if (left.type === i1) bytes += 2 * PART_BYTES;
        if (areInside) bytes += wordsOf(left.type);
        else {
          bytes += (loadingBytes(left) || 1) + (loadingBytes(right) || 1) - operandBytes(own, position);
          bytes += own.op === "getelementptr" && position > 0 ? 1 : 0;
          needsTest = true;
        }
      }
      return bytes + (needsTest ? PART_BYTES - 1 : 0);
    };
    const bytes = inOrder(false);
    return bytes > 0 && isCommutative(own) ? Math.min(bytes, inOrder(true)) : bytes;
  }
}
