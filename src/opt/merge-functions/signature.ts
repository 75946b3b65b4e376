/** The prototype of two functions merged: their parameters, shared where they can be, and then the identifier. */
import { falseConstant, trueConstant, undefinedConstant } from "../../ir/constants.js";
import { type Attributes, noAttributes, type Prototype } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { functionType, i1, type Type, voidType } from "../../ir/types.js";
import { isScalar, type Pair } from "../similar/matcher.js";
import { codeAttributes } from "../similar/safety.js";
import type { Route } from "./merger.js";

function isWord({ kind, bits }: Type): boolean {
  return (kind === "integer" || kind === "pointer") && bits <= 32;
}

function larger(first: Type, second: Type): Type {
  return first === voidType || second.bits > first.bits ? second : first;
}

/** Only the extension is kept: a promise about one member's value would not hold for the other's, or for undef. */
function extension(all: readonly Attributes[], types: readonly Type[]): Attributes {
  const name = ["zeroext", "signext"].find((each) => all.every((attributes) => attributes.has(each)));
  return name !== undefined && types[0] === types.at(-1) ? new Map([[name, ""]]) : noAttributes;
}

/** For each of the second function's parameters, the first's that shares its place, or -1. */
function shareParameters([first, second]: readonly IrFunction[], pairs: readonly Pair[]): number[] {
  const [lefts, rights] = [first.prototype.type.parameters, second.prototype.type.parameters];
  const votes = lefts.map(() => rights.map(() => 0));
  for (const [own, other] of pairs) {
    for (const [at, left] of own.operands.entries()) {
      const right = other.operands[at];
      if (left.kind === "argument" && right.kind === "argument") votes[left.position][right.position]++;
    }
  }
  const options = lefts.flatMap((leftType, left) =>
    rights.flatMap((rightType, right) => {
      const score = 4 * votes[left][right] + 2 * Number(left === right) + Number(leftType === rightType);
      return leftType === rightType || (isWord(leftType) && isWord(rightType)) ? [{ left, right, score }] : [];
    }),
  );
  const shared = rights.map(() => -1);
  for (const { left, right } of options.sort((a, b) => b.score - a.score)) {
    if (shared[right] < 0 && !shared.includes(left)) shared[right] = left;
  }
  return shared;
}

const MAX_PARAMETERS = 16;

export class Signature {
  readonly prototype: Prototype;
  /** By member and parameter: its position in the merged function. */
  readonly positions: readonly (readonly number[])[];
  readonly routes: readonly Route[];

  /** The larger result must be able to carry the other. */
  static canUnite(members: readonly IrFunction[]): boolean {
    const results = members.map(({ prototype }) => prototype.type.result).filter((type) => type !== voidType);
    if (members[0].hasAttribute("strictfp") !== members[1].hasAttribute("strictfp")) return false;
    if (members.some(({ parameters }) => parameters.length > MAX_PARAMETERS)) return false;
    return results.length < 2 || results[0] === results[1] || results.every(isScalar);
  }

  constructor(members: readonly IrFunction[], pairs: readonly Pair[]) {
    const prototypes = members.map(({ prototype }) => prototype);
    let count = members[0].parameters.length;
    this.positions = [
      [...members[0].parameters.keys()],
      shareParameters(members, pairs).map((left) => (left < 0 ? count++ : left)),
    ];
    const slots = Array.from({ length: count }, (_, slot) => {
      const users = prototypes.flatMap(({ type, parameterAttributes }, side) => {
        const at = this.positions[side].indexOf(slot);
        return at < 0 ? [] : [{ type: type.parameters[at], attributes: parameterAttributes[at] }];
      });
      const types = users.map(({ type }) => type);
      return {
        type: types.reduce(larger),
        attributes: extension(
          users.map(({ attributes }) => attributes),
          types,
        ),
      };
    });
    const results = prototypes.map(({ type }) => type.result);
    const attributes = new Map(codeAttributes(members));
    if (members.every((member) => member.hasAttribute("noreturn"))) attributes.set("noreturn", "");
    this.prototype = {
      type: functionType(results.reduce(larger), [...slots.map(({ type }) => type), i1]),
      callingConvention: "fastcc",
      attributes,
      resultAttributes: extension(
        prototypes.map(({ resultAttributes }) => resultAttributes),
        results,
      ),
      parameterAttributes: [...slots.map((slot) => slot.attributes), new Map([["zeroext", ""]])],
    };
    this.routes = members.map((original, side) => {
      const sources = slots.map(({ type }, slot) =>
        this.positions[side].includes(slot) ? this.positions[side].indexOf(slot) : undefinedConstant(type),
      );
      return { original, sources: [...sources, side === 0 ? trueConstant : falseConstant] };
    });
  }
}
