/** Removes blocks that only jump, branches that go one way, and jumps to blocks that nothing else reaches. */
import type { MachineBlock, MachineFunction } from "../machine/function.js";

function finalDestination(start: MachineBlock): MachineBlock {
  let block = start;
  // The bound ends an empty loop.
  for (let hops = 0; hops < 16 && !block.isPinned && block.instructions[0].opcode.kind === "jump"; hops++) {
    [block] = block.successors;
  }
  return block;
}

export function endWithJump(block: MachineBlock, target: MachineBlock): void {
  block.instructions[block.instructions.length - 1] = block.terminator.beside("jump", []);
  block.successors = [target];
}

export function tidyBlocks(machine: MachineFunction): void {
  for (const block of machine.blocks) {
    const { kind } = block.terminator.opcode;
    if (kind === "indirect") continue;
    block.successors = block.successors.map(finalDestination);
    if (kind !== "branch" && kind !== "branch-zero") continue;
    const [taken, other] = block.successors;
    const isDeadEnd = ({ instructions }: MachineBlock): boolean => instructions[0].opcode.kind === "unreachable";
    if (taken === other || isDeadEnd(other)) endWithJump(block, taken);
    else if (isDeadEnd(taken)) endWithJump(block, other);
  }
  machine.relink();
  const isMerged = new Uint8Array(machine.blocks.length);
  for (const block of machine.blocks) {
    while (!isMerged[block.index] && block.terminator.opcode.kind === "jump") {
      const [next] = block.successors;
      if (next.predecessors.length > 1 || next.isPinned || next === block) break;
      block.instructions.pop();
      for (const instruction of next.instructions) block.instructions.push(instruction);
      block.successors = next.successors;
      isMerged[next.index] = 1;
    }
  }
  machine.setBlocks(machine.blocks.filter(({ index }) => !isMerged[index]));
}
