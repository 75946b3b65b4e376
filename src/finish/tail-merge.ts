/**
 * Shares the instructions that several blocks end with. Of the blocks that jump to one place, only one can fall into
 * it, so moving a common last instruction there adds no jump. Instructions count as last if they can be sunk.
 */
import { areIndependent } from "../machine/dependence.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { ALL_FLAGS, flagsRead, flagsWritten, liveBefore } from "../machine/register-set.js";
import { addTo, concatenated } from "../support/lists.js";
import { endWithJump } from "./tidy.js";

const MAX_SINK_DISTANCE = 5;

export function hashOf({ opcode, operands, condition, source, slot, boundary }: MachineInstruction): number {
  let hash = opcode.id * 31 + condition + (source?.value ?? 0) * 7 + (slot?.id ?? 0) * 131;
  for (let at = 0; at < operands.length; at++) hash = (Math.imul(hash, 33) + operands[at]) | 0;
  const name = (boundary?.callee ?? source?.symbol)?.name ?? "";
  // Names that passes make share their endings, and mangled ones are long: the last few letters, then ever fewer.
  for (let back = 1; back <= name.length; back += 1 + (back >> 2))
    hash = (Math.imul(hash, 33) + name.charCodeAt(name.length - back)) | 0;
  return hash >> 1;
}

interface Ending {
  readonly block: MachineBlock;
  readonly instruction: MachineInstruction;
}

/** Sorts endings into classes of equals, in order of first appearance. */
function classesOf(
  endings: readonly Ending[],
  isSame: (first: Ending, second: Ending) => boolean,
  salt: (ending: Ending) => number,
): Ending[][] {
  const buckets = new Map<number, Ending[][]>();
  const classes: Ending[][] = [];
  for (const ending of endings) {
    const key = hashOf(ending.instruction) ^ salt(ending);
    const known = buckets.get(key)?.find((members) => isSame(members[0], ending));
    if (known) known.push(ending);
    else if (ending.instruction.equals(ending.instruction)) addTo(buckets, key, classes[classes.push([ending]) - 1]);
  }
  return classes.filter((members) => members.length > 1);
}

function sinkableIn(block: MachineBlock, flagsAreLive: boolean): Ending[] {
  const { instructions } = block;
  const last = instructions.length - 2;
  const endings: Ending[] = [];
  for (let at = last; at >= 0 && at > last - (flagsAreLive ? 1 : MAX_SINK_DISTANCE); at--) {
    const instruction = instructions[at];
    if (instruction.opcode.kind === "entry") break;
    let sinks = at === last || (flagsRead(instruction) | flagsWritten(instruction)) === 0;
    for (let later = at + 1; sinks && later <= last; later++) sinks = areIndependent(instruction, instructions[later]);
    if (sinks) endings.push({ block, instruction });
    if (instruction.opcode.hasSideEffects) break;
  }
  return endings;
}

/** Gives blocks that leave in the same way one block that does so. */
function shareExits(machine: MachineFunction): void {
  const exits = machine.blocks
    .filter(({ terminator: { opcode } }) => opcode.kind !== "jump" && opcode.kind !== "indirect")
    .map((block) => ({ block, instruction: block.terminator }));
  const isSame = (first: Ending, second: Ending): boolean =>
    first.instruction.equals(second.instruction) &&
    first.block.successors.length === second.block.successors.length &&
    first.block.successors.every((next, at) => next === second.block.successors[at]);
  for (const members of classesOf(exits, isSame, ({ block }) => block.successors[0]?.index ?? 0)) {
    const [{ block: first, instruction }] = members;
    const shared = machine.addBlock();
    shared.instructions = [instruction];
    shared.successors = first.successors;
    shared.liveIn = liveBefore(instruction, first.liveOut);
    for (const { block } of members) {
      endWithJump(block, shared);
      shared.predecessors.push(block);
    }
  }
}

function mergeInto(machine: MachineFunction, join: MachineBlock, pending: MachineBlock[]): void {
  const sources = join.predecessors.filter(
    (from) => from.terminator.opcode.kind === "jump" && from.successors[0] === join && from !== join,
  );
  if (sources.length < 2) return;
  const endings = concatenated(sources.map((block) => sinkableIn(block, (join.liveIn & ALL_FLAGS) !== 0)));
  const taken = new Set<MachineBlock>();
  const classes = classesOf(
    endings,
    (first, second) => first.instruction.equals(second.instruction),
    () => 0,
  );
  for (const candidates of classes.sort((a, b) => b.length - a.length)) {
    const members = candidates.filter(({ block }, at) => !taken.has(block) && candidates[at - 1]?.block !== block);
    if (members.length < 2) continue;
    const { instruction: kept, block: first } = members[0];
    const shared = machine.addBlock();
    shared.instructions = [kept, first.terminator.beside("jump", [])];
    shared.successors = [join];
    for (const { block, instruction } of members) {
      kept.absorb(instruction);
      block.instructions.splice(block.instructions.lastIndexOf(instruction), 1);
      block.successors = [shared];
      shared.predecessors.push(block);
      taken.add(block);
    }
    shared.liveIn = liveBefore(kept, join.liveIn);
    pending.push(shared);
  }
}

/** Needs liveness, and leaves blocks for `tidyBlocks`. */
export function mergeTails(machine: MachineFunction): boolean {
  const blockCount = machine.blocks.length;
  shareExits(machine);
  const pending = machine.blocks.filter(({ predecessors }) => predecessors.length > 1);
  for (let join = pending.pop(); join !== undefined; join = pending.pop()) mergeInto(machine, join, pending);
  return machine.blocks.length > blockCount;
}
