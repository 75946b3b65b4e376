/** Removes blocks that only jump, branches that go one way, and jumps to blocks that nothing else reaches. */
import type { MachineBlock, MachineFunction } from "../machine/function.js";

function finalDestination(start: MachineBlock): MachineBlock {
  let block = start;
  // The bound ends an empty loop.
  for (let hops = 0; block.instructions[0].opcode.kind === "jump" && hops < 16 && !block.isPinned; hops++)
    block = block.successors[0];
  return block;
}

export function endWithJump(block: MachineBlock, target: MachineBlock): void {
  block.instructions[block.instructions.length - 1] = block.terminator.beside("jump", []);
  block.successors = [target];
}

function shortenEdges(block: MachineBlock): void {
  const { kind } = block.terminator.opcode;
  if (kind === "indirect") return;
  block.successors = block.successors.map(finalDestination);
  if (kind !== "branch" && kind !== "branch-zero") return;
  const taken = block.successors[0];
  const other = block.successors[1];
  if (taken === other || other.instructions[0].opcode.kind === "unreachable") endWithJump(block, taken);
  else if (taken.instructions[0].opcode.kind === "unreachable") endWithJump(block, other);
}

/** A block that it takes in is left with no instructions. Returns whether there is any. */
function takeInFollowers(block: MachineBlock): boolean {
  const { instructions } = block;
  let tookAny = false;
  while (instructions.length > 0 && instructions[instructions.length - 1].opcode.kind === "jump") {
    const next = block.successors[0];
    if (next.predecessors.length > 1 || next.isPinned || next === block) break;
    instructions.pop();
    for (const instruction of next.instructions) instructions.push(instruction);
    block.successors = next.successors;
    next.instructions = [];
    tookAny = true;
  }
  return tookAny;
}

export function tidyBlocks(machine: MachineFunction): void {
  machine.blocks.forEach(shortenEdges);
  machine.relink();
  let hasJoined = false;
  for (const block of machine.blocks) if (takeInFollowers(block)) hasJoined = true;
  if (hasJoined) machine.setBlocks(machine.blocks.filter(({ instructions }) => instructions.length > 0));
}
