/** A function's structure: all that it does except for the constants that a parameter could replace. */
import { isSameValue } from "../../ir/constants.js";
import { type Instruction, isLocal, type Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { hashText, mix } from "../../support/hash.js";
import { addTo } from "../../support/lists.js";
import { int32s } from "../../support/slab.js";
import { instructionsOf } from "../similar/estimate.js";
import { hashConstant, hashKind, hashOf, haveSameAbi, isSameKind, mayVary } from "../similar/operations.js";

/** An operand's place: the instruction's position in the body, and the operand's in the instruction. */
export type Place = readonly [row: number, position: number];

/** Of block count, convention, section and type. Functions that differ in it are not identical, nor one family. */
export function signatureHash({ prototype, blocks, section }: IrFunction): number {
  const hash = mix(mix(hashOf(prototype.type), hashOf(prototype.callingConvention)), blocks.length);
  return section === null ? hash : mix(hash, hashText(section));
}

export class Body {
  readonly instructions: readonly Instruction[];
  /** The same in every process, and for all bodies that are congruent. */
  readonly hash: number;
  /** Where the constants are that congruent bodies may differ in. */
  readonly constantPlaces: Place[] = [];
  private readonly numbers: Int32Array;

  constructor(readonly subject: IrFunction) {
    this.instructions = instructionsOf(subject);
    this.numbers = int32s(subject.valueCount);
    for (const [number, { id }] of [...subject.parameters, ...this.instructions].entries())
      this.numbers[id] = number + 1;
    let hash = signatureHash(subject);
    for (const [row, instruction] of this.instructions.entries()) {
      hash = mix(hash, hashKind(instruction));
      for (const [position, operand] of instruction.operands.entries()) {
        const isFree = !isLocal(operand) && mayVary(instruction, position);
        if (isFree) this.constantPlaces.push([row, position]);
        hash = mix(hash, isFree ? 0 : this.numberOf(operand) + hashConstant(operand));
      }
      for (const target of instruction.targets) hash = mix(hash, target.index);
    }
    this.hash = hash;
  }

  constantAt([row, position]: Place): Value {
    return this.instructions[row].operands[position];
  }

  isCallee([row, position]: Place): boolean {
    return position === 0 && this.instructions[row].op === "call";
  }

  isCongruent(other: Body): boolean {
    const { subject, instructions } = this;
    if (subject.section !== other.subject.section || !haveSameAbi(subject.prototype, other.subject.prototype))
      return false;
    if (instructions.length !== other.instructions.length) return false;
    return instructions.every((own, row) => {
      const twin = other.instructions[row];
      if (!isSameKind(own, twin) || own.targets.some(({ index }, at) => index !== twin.targets[at].index)) return false;
      return own.operands.every((operand, position) => {
        if (this.numberOf(operand) !== other.numberOf(twin.operands[position])) return false;
        if (isLocal(operand) || isSameValue(operand, twin.operands[position])) return true;
        return mayVary(own, position) && mayVary(twin, position);
      });
    });
  }

  /** 0 for a constant. */
  private numberOf(value: Value): number {
    return isLocal(value) ? this.numbers[value.id] : 0;
  }
}

/** The classes of two or more. `isEqual` is asked only where the keys agree. */
export function classesOf<T>(items: readonly T[], keyOf: (item: T) => number, isEqual: (a: T, b: T) => boolean): T[][] {
  const byKey = new Map<number, T[][]>();
  for (const item of items) {
    const key = keyOf(item);
    const known = byKey.get(key)?.find(([first]) => isEqual(first, item));
    if (known === undefined) addTo(byKey, key, [item]);
    else known.push(item);
  }
  return [...byKey.values()].flat().filter(({ length }) => length > 1);
}

/** Among the functions that pass `isEligible`, which is asked only about those that may have a match. */
export function congruentBodies(
  subjects: readonly IrFunction[],
  isEligible: (subject: IrFunction) => boolean,
): Body[][] {
  const roughKey = (subject: IrFunction): number => mix(signatureHash(subject), instructionsOf(subject).length);
  const bodies = classesOf(subjects, roughKey, () => true).flatMap((group) =>
    group.map((subject) => new Body(subject)),
  );
  const eligible = classesOf(
    bodies,
    ({ hash }) => hash,
    () => true,
  ).flatMap((group) => group.filter(({ subject }) => isEligible(subject)));
  return classesOf(
    eligible,
    ({ hash }) => hash,
    (first, second) => first.isCongruent(second),
  );
}
