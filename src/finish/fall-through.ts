/**
 * Chains blocks so that as many as possible fall into a successor: each one that does saves a jump. That is a maximum
 * matching between blocks and successors, with any cycle then cut.
 */
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import { int32s } from "../support/slab.js";

/** Bounds the search for an augmenting path, and so the recursion. */
const MAX_DETOUR = 12;

/** A successor that only this block reaches is of no use to any other; otherwise the earlier one keeps branches short. */
function rankAfter(index: number, next: MachineBlock): number {
  return (next.index <= index ? 2e9 : next.predecessors.length > 1 ? 1e9 : 0) + next.index;
}

function fallCandidates(block: MachineBlock): MachineBlock[] {
  const { terminator, successors, index } = block;
  const { kind } = terminator.opcode;
  const first = successors[0];
  if (kind === "jump" || (kind === "indirect" && terminator.useCount === 0)) return first === block ? [] : [first];
  if (kind !== "branch" && kind !== "branch-zero") return [];
  const second = successors[1];
  if (first === block || second === block) return successors.filter((next) => next !== block);
  return rankAfter(index, first) <= rankAfter(index, second) ? [first, second] : [second, first];
}

/** Needs the blocks in reverse postorder. The entry's chain is first, and the rest keep that order. */
export function chainBlocks({ blocks }: MachineFunction): MachineBlock[][] {
  const candidates = blocks.map(fallCandidates);
  const follower = int32s(blocks.length).fill(-1);
  const leader = int32s(blocks.length).fill(-1);
  const visitedBy = int32s(blocks.length).fill(-1);
  const closesCycle = (from: number, to: number): boolean => {
    let at = to;
    // Walking back from the other end too stops the search at the shorter of two chains.
    for (let back = from; at >= 0 && back >= 0 && at !== from; back = leader[back]) at = follower[at];
    return at === from;
  };
  const link = (from: number, to: number): true => {
    if (follower[from] >= 0 && leader[follower[from]] === from) leader[follower[from]] = -1;
    follower[from] = to;
    leader[to] = from;
    return true;
  };
  const match = (from: number, root: number, depth: number): boolean => {
    const options = candidates[from].filter(({ index }) => visitedBy[index] !== root);
    const free = options.find(({ index }) => leader[index] < 0 && !closesCycle(from, index));
    if (free) return link(from, free.index);
    for (const { index } of depth < MAX_DETOUR ? options : []) {
      visitedBy[index] = root;
      if (leader[index] < 0 || closesCycle(from, index) || !match(leader[index], root, depth + 1)) continue;
      if (!closesCycle(from, index)) return link(from, index);
    }
    return false;
  };
  // Forks take their private successors first. Then last blocks first, since a join lies best after its last arm.
  candidates.forEach((options, index) => {
    if (options.length > 0 && options[0].predecessors.length === 1) link(index, options[0].index);
  });
  for (const forward of [true, false]) {
    for (let index = blocks.length - 1; index >= 0; index--) {
      const options = candidates[index];
      if (follower[index] < 0 && options.length > 0 && options[0].index > index === forward) match(index, index, 0);
    }
  }
  const chains: MachineBlock[][] = [];
  for (let index = 0; index < blocks.length; index++) {
    if (leader[index] >= 0) continue;
    const chain: MachineBlock[] = [];
    for (let at = index; at >= 0; at = follower[at]) chain.push(blocks[at]);
    chains.push(chain);
  }
  return chains;
}
