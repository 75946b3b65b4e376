/** The operands that several copies of some code take from outside: each is one constant, or else a parameter. */
import { isSameValue } from "../../ir/constants.js";
import { isLocal, type Value } from "../../ir/instruction.js";
import { mix } from "../../support/hash.js";
import { addTo } from "../../support/lists.js";
import { hashConstant } from "./operations.js";

/** One operand, by copy. */
export type Column = readonly Value[];

export class Columns {
  /** The distinct columns that need a parameter. */
  readonly varying: Column[] = [];
  private readonly byHash = new Map<number, number[]>();

  /** The constant that every copy has, or else the position in `varying`. */
  add(column: Column): Value | number {
    const [first] = column;
    if (!isLocal(first) && column.every((value) => isSameValue(value, first))) return first;
    const hash = column.reduce((sofar, value) => mix(sofar, isLocal(value) ? value.id : hashConstant(value)), 0);
    const isEqual = (known: number): boolean =>
      this.varying[known].every((value, at) => isSameValue(value, column[at]));
    const known = this.byHash.get(hash)?.find(isEqual);
    if (known !== undefined) return known;
    addTo(this.byHash, hash, this.varying.length);
    return this.varying.push(column) - 1;
  }
}
