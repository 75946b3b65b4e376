/**
 * Orders the chains of fall-through blocks so that branches reach with their short forms: cbz only 126 bytes forward,
 * a conditional branch 256 either way, and a jump 2 KB. It starts from the order of structured code, the smaller side
 * of each branch first, and then moves chains toward the branches that miss them.
 */
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import { bytesOf } from "../machine/size.js";
import { present } from "../support/errors.js";
import { Dominators } from "../support/graph.js";
import { concatenated } from "../support/lists.js";
import { int32s } from "../support/slab.js";
import { chainBlocks } from "./fall-through.js";

/** A little short of the true reaches, since pools and wide branches will come between. */
const ZERO_BRANCH_REACH_BYTES = 124;
const BRANCH_REACH_BYTES = 246;
const JUMP_REACH_BYTES = 1980;
/** Branch evaluations per branch, which keeps the search linear in very large functions. */
const EVALUATIONS_PER_BRANCH = 600;

function isFork({ terminator: { opcode } }: MachineBlock): boolean {
  return opcode.kind === "branch" || opcode.kind === "branch-zero";
}

function bodyBytes(block: MachineBlock, machine: MachineFunction): number {
  const tableBytes = block.terminator.opcode.kind === "table" ? block.successors.length : 0;
  return block.instructions.reduce((sum, each) => sum + bytesOf(each, machine.target), tableBytes);
}

function putSmallerSidesFirst(machine: MachineFunction): void {
  const dominators = new Dominators(machine.blocks);
  const weights = machine.blocks.map(({ instructions }) => instructions.length);
  const { order } = dominators;
  for (let rank = order.length - 1; rank > 0; rank--)
    weights[present(dominators.parent(order[rank])).index] += weights[order[rank].index];
  const weightOf = ({ index, predecessors }: MachineBlock): number =>
    predecessors.length > 1 ? Infinity : weights[index];
  for (const block of machine.blocks) {
    if (!isFork(block) || weightOf(block.successors[0]) <= weightOf(block.successors[1])) continue;
    block.successors.reverse();
    block.terminator.condition ^= 1;
  }
  machine.relink();
}

interface Branch {
  readonly kind: string;
  readonly fromChain: number;
  readonly fromBytes: number;
  readonly toChain: number;
  readonly toBytes: number;
}

function extraBytes(kind: string, distance: number): number {
  const size = Math.abs(distance);
  if (kind === "table") return distance < 0 ? 2 : distance > 500 ? 0.5 : 0;
  if (kind === "jump") return size > JUMP_REACH_BYTES ? 2 : 0;
  const zeroTest = kind === "branch-zero" && (distance < 0 || distance > ZERO_BRANCH_REACH_BYTES) ? 2 : 0;
  return size <= BRANCH_REACH_BYTES ? zeroTest : size > JUMP_REACH_BYTES ? 3 + zeroTest : 2;
}

class ChainOrder {
  order: number[];
  private readonly branches: Branch[] = [];
  private readonly sizes: number[];
  private readonly starts: Int32Array;
  private evaluationsLeft: number;

  constructor(chains: readonly MachineBlock[][], machine: MachineFunction) {
    const chainOf = int32s(machine.blocks.length);
    const offsets = int32s(machine.blocks.length);
    const ends = int32s(machine.blocks.length);
    this.sizes = chains.map((chain, index) =>
      chain.reduce((offset, block, at) => {
        const falls = at + 1 < chain.length;
        const jumpBytes = block.terminator.opcode.kind === "jump" ? (falls ? -2 : 0) : isFork(block) && !falls ? 2 : 0;
        chainOf[block.index] = index;
        offsets[block.index] = offset;
        ends[block.index] = offset + bodyBytes(block, machine) + jumpBytes;
        return ends[block.index];
      }, 0),
    );
    for (const chain of chains) {
      chain.forEach((block, at) => {
        const targets = [...new Set(block.successors)].filter((next) => next !== chain[at + 1]);
        for (const [position, next] of targets.entries()) {
          const kind = position > 0 && isFork(block) ? "jump" : block.terminator.opcode.kind;
          if (kind === "jump" && isLoneReturn(next, machine)) continue;
          const [fromChain, toChain] = [chainOf[block.index], chainOf[next.index]];
          if (fromChain !== toChain)
            this.branches.push({
              kind,
              fromChain,
              fromBytes: ends[block.index],
              toChain,
              toBytes: offsets[next.index],
            });
        }
      });
    }
    this.order = chains.map((_, index) => index);
    this.starts = int32s(chains.length);
    this.evaluationsLeft = EVALUATIONS_PER_BRANCH * Math.max(this.branches.length, 100);
  }

  improve(rounds: number): void {
    for (let round = 0, improved = true; improved && round < rounds; round++) {
      improved = false;
      let best = this.priceOf(this.order);
      for (const branch of this.branches.filter((each) => this.missBytes(each) > 0)) {
        for (const order of this.evaluationsLeft > 0 ? this.movesFor(branch) : []) {
          const price = this.priceOf(order);
          if (price >= best) continue;
          [this.order, best, improved] = [order, price, true];
          break;
        }
      }
    }
  }

  private missBytes({ kind, fromChain, fromBytes, toChain, toBytes }: Branch): number {
    return extraBytes(kind, this.starts[toChain] + toBytes - this.starts[fromChain] - fromBytes);
  }

  private priceOf(order: readonly number[]): number {
    let offset = 0;
    for (const chain of order) {
      this.starts[chain] = offset;
      offset += this.sizes[chain];
    }
    let bytes = 0;
    for (const branch of this.branches) bytes += this.missBytes(branch);
    this.evaluationsLeft -= this.branches.length;
    return bytes;
  }

  /** Orders that bring the branch's two ends together. The entry's chain stays first. */
  private *movesFor({ fromChain, toChain }: Branch): Generator<number[]> {
    for (const [moved, anchor, after] of [
      [toChain, fromChain, 1],
      [fromChain, toChain, 0],
      [toChain, fromChain, 0],
      [fromChain, toChain, 1],
    ]) {
      if (moved === 0 || (anchor === 0 && after === 0)) continue;
      const order = this.order.filter((chain) => chain !== moved);
      order.splice(order.indexOf(anchor) + after, 0, moved);
      yield order;
    }
  }
}

/** A narrow one, that is. */
function isLoneReturn({ instructions, isPinned }: MachineBlock, { target }: MachineFunction): boolean {
  const first = instructions[0];
  const { kind } = first.opcode;
  return (kind === "return" || kind === "unreachable") && !isPinned && bytesOf(first, target) <= 2;
}

/** After ordering. A return is as short as a jump to one, and each copy is one more that a branch may find in reach. */
export function spreadReturns(machine: MachineFunction): void {
  const blocks: MachineBlock[] = [];
  const copiesOf = new Map<MachineBlock, MachineBlock[]>();
  const isReturn = (block: MachineBlock): boolean => isLoneReturn(block, machine);
  for (let index = 0, count = machine.blocks.length; index < count; index++) {
    const block = machine.blocks[index];
    blocks.push(block);
    const next = machine.blocks[index + 1];
    const position = block.successors.findLastIndex(isReturn);
    if (position < 0 || block.successors.includes(next) || (!isFork(block) && block.terminator.opcode.kind !== "jump"))
      continue;
    const original = block.successors[position];
    const copy = Object.assign(machine.addBlock(), {
      instructions: original.instructions.slice(),
      liveIn: original.liveIn,
      liveOut: original.liveOut,
    });
    block.successors[position] = copy;
    blocks.push(copy);
    copiesOf.set(original, (copiesOf.get(original) ?? [original]).concat(copy));
  }
  if (copiesOf.size === 0) return;
  machine.setBlocks(blocks);
  const offsets = [0];
  for (const block of blocks) offsets.push(offsets[block.index] + bodyBytes(block, machine));
  for (const block of blocks.filter(isFork)) {
    const price = (target: MachineBlock): number =>
      extraBytes(block.terminator.opcode.kind, offsets[target.index] - offsets[block.index + 1]);
    block.successors = block.successors.map((target) => {
      const copies = target === blocks[block.index + 1] ? undefined : copiesOf.get(target);
      return copies?.reduce((best, copy) => (price(copy) < price(best) ? copy : best)) ?? target;
    });
  }
  machine.setBlocks(blocks);
  machine.setBlocks(blocks.filter((block) => block.index === 0 || block.predecessors.length > 0 || block.isPinned));
}

export function orderBlocks(machine: MachineFunction, rounds: number): void {
  if (machine.blocks.length === 1) return;
  putSmallerSidesFirst(machine);
  let chains = chainBlocks(machine);
  if (chains.length > 2 && rounds > 0) {
    const search = new ChainOrder(chains, machine);
    search.improve(rounds);
    chains = search.order.map((index) => chains[index]);
  }
  machine.setBlocks(concatenated(chains));
}
