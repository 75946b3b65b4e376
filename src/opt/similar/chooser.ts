/** In woven code, gives the value that is one thing on the first side and another on the second, as cheaply as it can. */
import type { Block } from "../../ir/block.js";
import { Builder } from "../../ir/builder.js";
import { isSameValue, undefinedConstant } from "../../ir/constants.js";
import { insertPhi } from "../../ir/edit.js";
import type { Instruction, Value } from "../../ir/instruction.js";
import { SsaVariable } from "../../ir/ssa.js";
import { addTo } from "../../support/lists.js";
import { isUndefined } from "../fold.js";

/** Who runs a block or takes an edge. */
export const Side = { first: 1, second: 2, both: 3 } as const;

interface Choice {
  readonly second: Value;
  readonly place: Block | null;
  readonly result: Value | SsaVariable;
}

export class Chooser {
  private readonly made = new Map<Value, Choice[]>();

  constructor(
    private readonly head: Block,
    private readonly condition: Value,
    private readonly sides: ReadonlyMap<Block, number>,
    private readonly sideOfEdge: (from: Block, to: Block) => number,
  ) {}

  /** For `user`, which both sides run; in each block, ask in order. The control-flow graph must be final. */
  choose(first: Value, second: Value, user: Instruction): Value {
    if (isUndefined(second) || isSameValue(first, second)) return first;
    if (isUndefined(first)) return second;
    const { block } = user;
    let choice = this.made.get(first)?.find((each) => each.second === second && (each.place ?? block) === block);
    if (choice === undefined) {
      // A float is chosen only where it is used: any earlier, the FPU might not be on yet.
      const isLate = first.type.kind === "float" && [first, second].some((value) => this.sideOf(value) === 0);
      const variable = isLate ? null : this.coalesce(first, second);
      const result = isLate
        ? Builder.before(user).select(this.condition, first, second)
        : (variable ?? this.join(first, second, block) ?? this.select(first, second, user));
      choice = { second, place: variable === null ? block : null, result };
      addTo(this.made, first, choice);
    }
    return choice.result instanceof SsaVariable ? choice.result.valueAtStart(block) : choice.result;
  }

  /** 0 for what is there before the sides part. */
  private sideOf(value: Value): number {
    return value.kind === "instruction" ? (this.sides.get(value.block) ?? 0) : 0;
  }

  /** What only one side computes can simply overwrite the other side's value (Rocha et al., PLDI 2020). */
  private coalesce(first: Value, second: Value): SsaVariable | null {
    const sides = [this.sideOf(first), this.sideOf(second)];
    if (sides.includes(Side.both) || sides[0] === sides[1]) return null;
    const variable = new SsaVariable(first.type);
    variable.define(this.head, undefinedConstant(first.type));
    for (const [at, value] of [first, second].entries()) {
      variable.define(sides[at] === 0 ? this.head : (value as Instruction).block, value);
    }
    return variable;
  }

  /** Where the sides have only just met, a phi needs no test. */
  private join(first: Value, second: Value, block: Block): Value | null {
    if (block === this.head || [first, second].some((value) => value.kind === "instruction" && value.block === block)) {
      return null;
    }
    const sides = block.predecessors.map((from) => this.sideOfEdge(from, block));
    if (sides.includes(Side.both)) return null;
    const values = sides.map((side) => (side === Side.first ? first : second));
    return insertPhi(block, values, block.predecessors);
  }

  /** It goes up to any other select on the condition, so that they share one test, but over no call. */
  private select(first: Value, second: Value, user: Instruction): Value {
    let point = user;
    for (let at = point.previous; at !== null; at = at.previous) {
      const isSibling = at.op === "select" && at.operands[0] === this.condition;
      if (isSibling || at === first || at === second || at === this.condition || /^(phi|call|alloca)$/.test(at.op))
        break;
      point = at;
    }
    return Builder.before(point).select(this.condition, first, second);
  }
}
