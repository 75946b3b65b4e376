/**
 * Puts values that have several definitions, or whose definition no longer dominates its uses, back into SSA form.
 * It follows Braun et al., "Simple and Efficient Construction of Static Single Assignment Form", without recursion,
 * and decides which phis are needed before it makes any. The work is proportional to the value's live range.
 */
import { Dominators } from "../support/graph.js";
import type { Block } from "./block.js";
import { undefinedConstant } from "./constants.js";
import type { Instruction, Value } from "./instruction.js";
import type { IrFunction } from "./module.js";
import type { Type } from "./types.js";

/** A variable's value at some point: a known value, the same as another point's, or else a phi in `block`. */
class Reaching {
  same: Reaching | null = null;
  inputs: Reaching[] = [];

  constructor(
    readonly block: Block,
    public value: Value | null,
  ) {}

  resolve(): Reaching {
    let root: Reaching = this;
    while (root.same !== null) root = root.same;
    for (let at: Reaching = this; at.same !== null; ) {
      const next: Reaching = at.same;
      at.same = root;
      at = next;
    }
    return root;
  }
}

/** One variable. Give all its definitions first, then ask; it is undef where none reaches. The graph must stay still. */
export class SsaVariable {
  private readonly atEnd = new Map<Block, Reaching>();
  private readonly atStart = new Map<Block, Reaching>();

  constructor(private readonly type: Type) {}

  /** The variable holds `value` when `block` ends. */
  define(block: Block, value: Value): void {
    this.atEnd.set(block, new Reaching(block, value));
  }

  valueAtEnd(block: Block): Value {
    return this.atEnd.get(block)?.value ?? this.valueAtStart(block);
  }

  valueAtStart(block: Block): Value {
    let start = this.atStart.get(block);
    if (start === undefined) {
      const region = this.explore(block);
      dropNeedlessPhis(region);
      this.makePhis(region);
      start = region[0];
    }
    return start.resolve().value as Value;
  }

  /** The blocks, not yet asked about, from whose start the value flows to the start of `block`; that one is first. */
  private explore(block: Block): Reaching[] {
    const region: Reaching[] = [];
    const open = (unseen: Block): Reaching => {
      const start = new Reaching(unseen, null);
      this.atStart.set(unseen, start);
      region.push(start);
      return start;
    };
    open(block);
    for (const start of region) {
      start.inputs = start.block.predecessors.map(
        (from) => this.atEnd.get(from) ?? this.atStart.get(from) ?? open(from),
      );
    }
    return region;
  }

  private makePhis(region: readonly Reaching[]): void {
    const joins: [Instruction, Reaching][] = [];
    for (const start of region) {
      if (start.same !== null) continue;
      const { block } = start;
      if (start.inputs.every((input) => input.resolve() === start)) {
        start.value = undefinedConstant(this.type);
        continue;
      }
      const phi = block.insert(block.parent.create("phi", this.type, []), block.first);
      phi.targets = block.predecessors.slice();
      start.value = phi;
      joins.push([phi, start]);
    }
    for (const [phi, { inputs }] of joins) phi.setOperands(inputs.map((input) => input.resolve().value as Value));
  }
}

/** Ties each point that only one other value reaches to that value. */
function dropNeedlessPhis(region: readonly Reaching[]): void {
  const dependents = new Map<Reaching, Reaching[]>();
  const pending = region.slice();
  for (let start = pending.pop(); start !== undefined; start = pending.pop()) {
    if (start.same !== null) continue;
    const [first, second] = firstTwoSources(start);
    if (first === null) continue;
    if (second === null) {
      start.same = first;
      for (const dependent of dependents.get(start) ?? []) pending.push(dependent);
      continue;
    }
    // It stays a phi for as long as these two stay distinct, so it need only be woken by them.
    for (const source of [first, second]) {
      const waiting = dependents.get(source);
      if (waiting === undefined) dependents.set(source, [start]);
      else waiting.push(start);
    }
  }
}

function firstTwoSources(start: Reaching): [Reaching | null, Reaching | null] {
  let first: Reaching | null = null;
  for (const input of start.inputs) {
    const source = input.resolve();
    if (source === start || source === first) continue;
    if (first === null) first = source;
    else if (source.value === null || source.value !== first.value) return [first, source];
  }
  return [first, null];
}

/**
 * Makes each use of `original` read whichever ran last of it and its `copies`, given as the value that each of some
 * other blocks leaves. A use in such a block reads what reaches the block's start.
 */
export function repairUses(original: Instruction, copies: Iterable<readonly [Block, Value]> = []): void {
  const home = original.block;
  const users = original.users.filter((user) => user.op === "phi" || user.block !== home);
  if (users.length === 0) return;
  const variable = new SsaVariable(original.type);
  variable.define(home, original);
  for (const [block, value] of copies) variable.define(block, value);
  for (const user of users) {
    for (let position = 0; position < user.operands.length; position++) {
      if (user.operands[position] !== original) continue;
      const value = user.op === "phi" ? variable.valueAtEnd(user.targets[position]) : variable.valueAtStart(user.block);
      if (value !== original) user.setOperand(position, value);
    }
  }
}

/** Repairs every value that has a use which it does not dominate. Paths that miss the definition carry undef. */
export function repairDominance(subject: IrFunction): void {
  const dominators = new Dominators(subject.blocks);
  const strays = new Set<Instruction>();
  for (const block of dominators.order) {
    for (let user = block.first; user !== null; user = user.next) {
      for (let position = 0; position < user.operands.length; position++) {
        const operand = user.operands[position];
        const place = user.op === "phi" ? user.targets[position] : block;
        if (operand.kind !== "instruction" || !dominators.isReachable(place)) continue;
        if (!dominators.dominates(operand.block, place)) strays.add(operand);
      }
    }
  }
  for (const stray of strays) repairUses(stray);
}
