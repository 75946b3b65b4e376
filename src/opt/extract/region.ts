/** One place where a repeat occurs: a single-entry region, with what leaves it. */
import { Block } from "../../ir/block.js";
import { isSameValue } from "../../ir/constants.js";
import { type Instruction, isTerminator, type Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { addTo } from "../../support/lists.js";
import { canChoose, isSameKind } from "../similar/operations.js";
import type { Item, Sequence } from "./sequence.js";

/** A phi after the region that tells some of the region's edges apart. The helper joins those. */
export interface Join {
  readonly phi: Instruction;
  readonly exit: number;
  /** By the exit's sources. */
  readonly values: readonly Value[];
}

export class Region {
  readonly items: readonly Item[];
  readonly instructions: readonly Instruction[];
  /** The blocks outside that it jumps to, each with the terminators that do. */
  readonly exits = new Map<Block, Instruction[]>();

  constructor(
    private readonly sequence: Sequence,
    readonly start: number,
    length: number,
  ) {
    this.items = sequence.entries.slice(start, start + length).map(({ item }) => item);
    this.instructions = this.items.filter((item): item is Instruction => !(item instanceof Block));
    for (const instruction of this.instructions) {
      if (!isTerminator(instruction.op)) continue;
      for (const target of new Set(instruction.targets)) {
        if (this.positionOf(target) < 0) addTo(this.exits, target, instruction);
      }
    }
  }

  /** Whether it ends within a block, which is one more way out. */
  get fallsThrough(): boolean {
    const last = this.items[this.items.length - 1];
    return last instanceof Block || !isTerminator(last.op);
  }

  get isStraight(): boolean {
    return this.instructions.length === this.items.length && this.fallsThrough;
  }

  get home(): IrFunction {
    return this.instructions[0].block.parent;
  }

  get isInLeaf(): boolean {
    return !this.sequence.callers.has(this.home);
  }

  get exitCount(): number {
    return this.exits.size + (this.fallsThrough ? 1 : 0);
  }

  /** -1 for what is outside. */
  positionOf(item: Item | Value): number {
    const position = this.sequence.indexOf(item) - this.start;
    return position >= 0 && position < this.items.length ? position : -1;
  }

  /** Whether every jump to its labels comes from inside, and it holds all of their phis. */
  isClosed(): boolean {
    return this.items.every(
      (item) =>
        !(item instanceof Block) ||
        (item.predecessors.every((from) => this.positionOf(from.terminator) >= 0) &&
          item.phis().every((phi) => this.positionOf(phi) >= 0)),
    );
  }

  /** Whether it does what `model` does, given its own inputs. Hashes found it, and they can collide. */
  isLike(model: Region): boolean {
    if (this.home.section !== model.home.section || this.exits.size !== model.exits.size) return false;
    const [exits, modelExits] = [[...this.exits.keys()], [...model.exits.keys()]];
    const isSamePlace = (own: Item | Value, other: Item | Value): boolean =>
      this.positionOf(own) === model.positionOf(other);
    return this.items.every((own, at) => {
      const other = model.items[at];
      if (own instanceof Block || other instanceof Block) return own instanceof Block && other instanceof Block;
      if (!isSameKind(own, other)) return false;
      const isSameTarget = (target: Block, position: number): boolean => {
        const twin = other.targets[position];
        if (own.op === "phi") return isSamePlace(target.terminator, twin.terminator);
        return isSamePlace(target, twin) && exits.indexOf(target) === modelExits.indexOf(twin);
      };
      const isSameOperand = (operand: Value, position: number): boolean =>
        isSamePlace(operand, other.operands[position]) &&
        (this.positionOf(operand) >= 0 || canChoose(own, other, position));
      return own.operands.every(isSameOperand) && own.targets.every(isSameTarget);
    });
  }

  joins(): Join[] {
    return [...this.exits].flatMap(([target, sources], exit) =>
      (sources.length > 1 ? target.phis() : [])
        .map((phi) => ({ phi, exit, values: sources.map((source) => phi.incoming(source.block)) }))
        .filter(({ values }) => values.some((value) => !isSameValue(value, values[0]))),
    );
  }

  /** The positions of the results that are used outside, other than through `joins`. */
  escapes(joins: readonly Join[]): number[] {
    const joined = new Set(joins.map(({ phi }) => phi));
    const isOutside = (user: Instruction, value: Value): boolean => {
      if (!joined.has(user)) return this.positionOf(user) < 0;
      return user.operands.some((each, at) => each === value && this.positionOf(user.targets[at].terminator) < 0);
    };
    return this.instructions
      .filter((value) => value.users.some((user) => isOutside(user, value)))
      .map((value) => this.positionOf(value));
  }
}
