/**
 * Makes one piece of code of the two sides of a branch. Paired instructions run once, with their differing operands
 * chosen by the branch's condition; the rest stay on their own side, behind new tests of that condition. Each side
 * still runs exactly what it did, in the same order, so any pairing is right and nothing is speculated.
 *
 *     br %c, a, b;   a: call @f(1); call @g();   b: call @f(2)    =>    call @f(select %c, 1, 2); br %c, rest, out
 */
import type { Block } from "../../ir/block.js";
import { Builder } from "../../ir/builder.js";
import { undefinedConstant } from "../../ir/constants.js";
import { splitBlock } from "../../ir/edit.js";
import { isCommutative } from "../../ir/effects.js";
import { type Instruction, isLocal, replaceAllUses, type Value } from "../../ir/instruction.js";
import { repairUses } from "../../ir/ssa.js";
import { voidType } from "../../ir/types.js";
import { addTo } from "../../support/lists.js";
import { Chooser, Side } from "./chooser.js";
import { convert } from "./convert.js";
import { instructionsOf } from "./estimate.js";
import type { Pair } from "./matcher.js";
import { reconcile } from "./operations.js";

/** A new edge, and the old block that each side came from if it takes that edge. */
interface Edge {
  readonly from: Block;
  readonly origins: readonly [Block | null, Block | null];
}

/** A phi to be, the old phi that it is for each side, and its values by new edge and side. */
interface Join {
  readonly phis: readonly [Instruction | null, Instruction | null];
  readonly values: readonly (readonly Value[])[];
}

class Weaver {
  private readonly sides = new Map<Block, number>();
  /** The first side's blocks that are wholly paired, with the second side's; and the reverse. */
  private readonly twins = new Map<Block, Block>();
  private readonly kept = new Map<Block, Block>();
  private readonly partners: Map<Instruction, Instruction>;
  private readonly edges = new Map<Block, Edge[]>();
  private readonly condition: Value;

  constructor(
    private readonly head: Block,
    [firstBlocks, secondBlocks]: readonly (readonly Block[])[],
    private readonly pairs: readonly Pair[],
  ) {
    for (const block of firstBlocks) this.sides.set(block, Side.first);
    for (const block of secondBlocks) this.sides.set(block, Side.second);
    this.partners = new Map(pairs);
    this.condition = head.terminator.operands[0];
  }

  run(): void {
    const { head, sides, twins } = this;
    this.isolateRuns();
    this.pairPhis();
    this.shareResults();
    this.rewire();
    const joins = new Map([...this.edges].map(([block, edges]) => [block, this.joinsOf(block, edges)]));
    for (const [block, twin] of twins) {
      for (const phi of twin.phis()) if (phi.users.length > 0) block.insert(phi, block.first);
      twin.setTargets([]);
    }
    const sideOfEdge = (from: Block, to: Block): number => {
      const origins = this.edges.get(to)?.find((edge) => edge.from === from)?.origins ?? [];
      return (origins[0] ? Side.first : 0) | (origins[1] ? Side.second : 0);
    };
    const chooser = new Chooser(head, this.condition, sides, sideOfEdge);
    for (const block of twins.keys()) for (const own of block.instructions()) this.chooseOperands(own, chooser);
    for (const [block, list] of joins) for (const join of list) this.rebuildPhi(block, join, chooser);
    for (const twin of twins.values()) {
      for (const instruction of twin.instructions()) instruction.erase();
      new Builder(twin).emit("unreachable", voidType, []);
    }
    // Undefined at the head, so that no value seems to be carried round a loop that holds the branch.
    for (const value of instructionsOf({ blocks: [...sides.keys()] })) {
      if (value.users.length > 0) repairUses(value, [[head, undefinedConstant(value.type)]]);
    }
  }

  private splitAt(first: Instruction): void {
    const side = this.sides.get(first.block) ?? 0;
    this.sides.set(splitBlock(first), side);
  }

  /** Gives each run of consecutive pairs a block of its own on both sides. */
  private isolateRuns(): void {
    const { partners } = this;
    const follows = (own: Instruction | null, other: Instruction | null): boolean =>
      own !== null && partners.get(own) === other;
    const starts = this.pairs.filter(([own, other]) => !follows(own.previous, other.previous));
    const ends = this.pairs.filter(([own, other]) => own.next !== null && !follows(own.next, other.next));
    for (const start of starts.flat().reverse()) if (start !== start.block.firstAfterPhis) this.splitAt(start);
    for (const { next } of ends.flat()) this.splitAt(next as Instruction);
    for (const [{ block }, { block: twin }] of starts) {
      this.twins.set(block, twin);
      this.kept.set(twin, block);
      this.sides.set(block, Side.both);
      this.sides.delete(twin);
    }
  }

  /** Phis of twin blocks are one if they are used alike. */
  private pairPhis(): void {
    const { partners, twins } = this;
    const taken = new Set<Value>();
    const pending = this.pairs.map(([own, other]) => [own.operands, other.operands]);
    const consider = (left: Value, right: Value | undefined): void => {
      if (left.kind !== "instruction" || right?.kind !== "instruction" || left.op !== "phi" || right.op !== "phi")
        return;
      if (left.type !== right.type || twins.get(left.block) !== right.block) return;
      if (partners.has(left) || taken.has(right)) return;
      partners.set(left, right);
      taken.add(right);
      pending.push([left.operands, left.targets.map((from) => right.incoming(twins.get(from) ?? from))]);
    };
    for (const [lefts, rights] of pending) for (const [at, left] of lefts.entries()) consider(left, rights[at]);
    for (const [block, twin] of twins) {
      const others = twin.phis();
      for (const [at, phi] of block.phis().entries()) consider(phi, others[at]);
    }
  }

  private shareResults(): void {
    for (const [own, other] of this.partners) {
      reconcile(own, other);
      if (other.users.length > 0) replaceAllUses(other, convert(new Builder(own.block, own.next), own, other.type));
    }
  }

  private addEdge(from: Block, target: Block, first: Block | null, second: Block | null): Block {
    const to = this.kept.get(target) ?? target;
    if (this.edges.get(to)?.at(-1)?.from !== from) addTo(this.edges, to, { from, origins: [first, second] });
    return to;
  }

  /** Where `block` goes when the first side went to `left`, and the second from `twin` to `right`. */
  private destination(block: Block, twin: Block, left: Block, right: Block): Block {
    if (left === (this.kept.get(right) ?? right)) return this.addEdge(block, left, block, twin);
    const parting = block.parent.addBlock();
    const builder = new Builder(parting);
    builder.origin = block.terminator.origin;
    builder.branch(this.condition, this.addEdge(parting, left, block, null), this.addEdge(parting, right, null, twin));
    this.sides.set(parting, Side.both);
    return parting;
  }

  private rewire(): void {
    const { head } = this;
    for (const [block, side] of [...this.sides]) {
      const twin = this.twins.get(block);
      const { targets } = block.terminator;
      if (twin === undefined) {
        const [first, second] = side === Side.first ? [block, null] : [null, block];
        block.setTargets(targets.map((target) => this.addEdge(block, target, first, second)));
        continue;
      }
      const known = new Map<string, Block>();
      const destinations = targets.map((left, at) => {
        const right = twin.terminator.targets[at];
        const key = `${left.index} ${right.index}`;
        const destination = known.get(key) ?? this.destination(block, twin, left, right);
        known.set(key, destination);
        return destination;
      });
      block.setTargets(destinations);
    }
    const [left, right] = head.terminator.targets;
    const destination = this.destination(head, head, left, right);
    head.setTargets([destination, destination]);
  }

  private joinsOf(block: Block, edges: readonly Edge[]): Join[] {
    const side = this.sides.get(block);
    const rows: Join["phis"][] = block.phis().map((phi) => {
      if (side === undefined) return [phi, phi];
      return side === Side.second ? [null, phi] : [phi, this.partners.get(phi) ?? null];
    });
    for (const phi of this.twins.get(block)?.phis() ?? []) if (phi.users.length > 0) rows.push([null, phi]);
    return rows.map((phis) => {
      const unset = undefinedConstant(((phis[0] ?? phis[1]) as Instruction).type);
      const valuesOn = ({ origins }: Edge): Value[] =>
        origins.map((from, at) => (from && phis[at]?.incoming(from)) ?? unset);
      return { phis, values: edges.map(valuesOn) };
    });
  }

  private chooseOperands(own: Instruction, chooser: Chooser): void {
    const other = this.partners.get(own);
    if (other === undefined || own.op === "phi") return;
    const lefts = own.operands.slice();
    const likeness = (values: readonly Value[]): number =>
      values.reduce(
        (score, value, at) => score + (value === lefts[at] ? 2 : +(isLocal(value) === isLocal(lefts[at]))),
        0,
      );
    const isSwapped = isCommutative(own) && likeness(other.operands.toReversed()) > likeness(other.operands);
    for (const [position, right] of (isSwapped ? other.operands.toReversed() : other.operands).entries()) {
      const left = lefts[position];
      own.setOperand(position, chooser.choose(left, this.retype(right, left, own), own));
    }
  }

  /** `value` with the type of `model`. What only the second side computes is converted there. */
  private retype(value: Value, model: Value, user: Instruction): Value {
    if (value.type === model.type) return value;
    if (value.kind !== "instruction") return convert(Builder.before(user), value, model.type);
    if (value.operands[0] === model && /^(bitcast|ptrtoint|inttoptr)$/.test(value.op)) return model;
    const isOwn = this.sides.get(value.block) === Side.second;
    return convert(Builder.before(isOwn ? value.block.terminator : user), value, model.type);
  }

  private rebuildPhi(block: Block, { phis, values }: Join, chooser: Chooser): void {
    const phi = (phis[0] ?? phis[1]) as Instruction;
    const edges = this.edges.get(block) ?? [];
    const isForeign = (from: Block): boolean => !this.sides.has(from) && !this.kept.has(from);
    const foreign = this.sides.has(block) ? [] : phi.targets.filter(isForeign);
    const chosen = edges.map(({ from }, at) => chooser.choose(values[at][0], values[at][1], from.terminator));
    phi.setOperands([...foreign.map((from) => phi.incoming(from)), ...chosen]);
    phi.targets = [...foreign, ...edges.map(({ from }) => from)];
  }
}

/**
 * `head` ends in a conditional branch. Each of `sides` is all the blocks that one of its two edges dominates. Each pair
 * `canPair`, and no instruction is in two. Leaves unreachable and empty blocks for `tidyControlFlow`.
 */
export function weave(head: Block, sides: readonly (readonly Block[])[], pairs: readonly Pair[]): void {
  new Weaver(head, sides, pairs).run();
}
