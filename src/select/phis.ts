/**
 * Replaces phis by copies on the edges that lead to them. An edge out of a fork gets a block of its own, shared with
 * every other edge that makes the same copies; after allocation most such blocks are empty and vanish.
 */
import type { Block } from "../ir/block.js";
import { canRetarget } from "../ir/edit.js";
import type { Instruction } from "../ir/instruction.js";
import type { MachineBlock } from "../machine/function.js";
import { FIRST_VIRTUAL, type MachineInstruction } from "../machine/instruction.js";
import type { Dag } from "./dag.js";

/** Up to this many, searching a list is quicker than building a map. */
const SHORT_LIST = 32;

/** Pairs of destination and source. */
type Copies = readonly (readonly [number, number])[];

/** Orders simultaneous copies so that no source is overwritten early; constants go last, to keep lives short. */
function sequence(dag: Dag, copies: Copies, model: MachineInstruction): MachineInstruction[] {
  if (copies.length === 1) {
    const copy = copies[0];
    return copy[0] === copy[1] ? [] : [model.beside("copy", copy.slice(), "phi")];
  }
  const ordered: MachineInstruction[] = [];
  const emit = (to: number, from: number): number => ordered.push(model.beside("copy", [to, from], "phi"));
  const sources = new Map(copies.filter(([to, from]) => to !== from && dag.values.sourceOf(from) === null));
  const readers = new Map<number, number>();
  for (const from of sources.values()) readers.set(from, (readers.get(from) ?? 0) + 1);
  const drain = (start: number): void => {
    for (
      let to = start, from = sources.get(to);
      from !== undefined && !readers.get(to);
      to = from, from = sources.get(to)
    ) {
      emit(to, from);
      sources.delete(to);
      readers.set(from, (readers.get(from) ?? 0) - 1);
    }
  };
  for (const [to] of copies) drain(to);
  // What is left is cycles.
  for (const [to, from] of sources) {
    const saved = dag.values.addRegister(dag.values.banks[to - FIRST_VIRTUAL]);
    emit(saved, from);
    sources.delete(to);
    readers.set(from, 0);
    drain(from);
    emit(to, saved);
  }
  for (const [to, from] of copies) if (dag.values.sourceOf(from) !== null) emit(to, from);
  return ordered;
}

/** Where to put instructions that must run last in a block, yet before any inline assembly that jumps out of it. */
function exitPosition({ instructions }: MachineBlock, { terminator }: Block): number {
  return instructions.length - (terminator.op === "callbr" ? 2 : 1);
}

/** `machineBlocks` goes by IR block index. */
export function lowerPhis(
  dag: Dag,
  block: Block,
  phis: readonly Instruction[],
  machineBlocks: readonly MachineBlock[],
): void {
  const join = machineBlocks[block.index];
  let destinations = phis.map((phi) => dag.registerOf(phi));
  if (!block.predecessors.every(canRetarget)) {
    // These edges cannot be split, so their copies must be harmless on the other edges too.
    const arrivals = destinations.map((register) => dag.values.addRegister(dag.values.banks[register - FIRST_VIRTUAL]));
    const copies = destinations.map((register, at) => [register, arrivals[at]] as const);
    join.instructions.splice(
      join.instructions[0].name === "entry" ? 1 : 0,
      0,
      ...sequence(dag, copies, join.terminator),
    );
    destinations = arrivals;
  }
  const positions = phis.map(({ targets }) =>
    targets.length > SHORT_LIST ? new Map(targets.map((from, position) => [from, position])) : null,
  );
  const edgeBlocks = new Map<string, MachineBlock>();
  for (const predecessor of block.predecessors) {
    const from = machineBlocks[predecessor.index];
    if (from.instructions.length === 0) continue;
    const sources = phis.map((phi, at) =>
      dag.registerOf(phi.operands[positions[at]?.get(predecessor) ?? phi.targets.indexOf(predecessor)]),
    );
    const copies = sources.map((source, at) => [destinations[at], source] as const);
    if (from.successors.length === 1 || !canRetarget(predecessor)) {
      from.instructions.splice(exitPosition(from, predecessor), 0, ...sequence(dag, copies, from.terminator));
      continue;
    }
    const key = sources.join();
    let edge = edgeBlocks.get(key);
    if (!edge) {
      edge = dag.machine.addBlock();
      edge.instructions = [...sequence(dag, copies, from.terminator), from.terminator.beside("jump", [], "phi")];
      edge.successors = [join];
      edgeBlocks.set(key, edge);
    }
    for (let at = 0; at < from.successors.length; at++) if (from.successors[at] === join) from.successors[at] = edge;
  }
}
