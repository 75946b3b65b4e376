/**
 * Chooses the form of every jump and tail call, and writes it. Forms only grow, so relaxation ends.
 *
 * A branch that cannot reach its goal stays 16 bits wide if it can reach another branch that is sure to carry on there:
 *
 *     beq.w error            beq 1f
 *     ...              =>    ...
 *     b     error         1: b   error
 */
import { RelocationType } from "../elf/constants.js";
import { Condition } from "../isa/instruction.js";
import { LR, PC, SP } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { type Branch, FarWay, instructionOf, literalBase, type Piece, type Row } from "./pieces.js";
import type { Label } from "./program.js";
import type { Writer } from "./writer.js";

export const JUMP_REACH_BYTES = 2048;
const CONDITIONAL_REACH_BYTES = 256;
const ZERO_TEST_REACH_BYTES = 128;
const WIDE_CONDITIONAL_REACH_BYTES = 1 << 20;
const WIDE_REACH_BYTES = 1 << 24;
/** Each hop is one more instruction executed. */
const MAX_HOPS = 4;
/** On each side. It bounds the work where thousands of branches have one goal. */
const MAX_NEIGHBOURS = 48;
const LINK_KEEPING_BYTES = 16;

/** How much farther `toBytes` could be for the branch's leap; negative if it is out of reach. */
export function slackBytes(branch: Branch, toBytes: number): number {
  const distanceBytes = toBytes - branch.leapOffsetBytes - 4;
  let reachBytes = CONDITIONAL_REACH_BYTES;
  if (branch.leapBytes > 2) reachBytes = branch.leapsAlways ? WIDE_REACH_BYTES : WIDE_CONDITIONAL_REACH_BYTES;
  else if (branch.leapsAlways) reachBytes = JUMP_REACH_BYTES;
  else if (branch.register >= 0) return distanceBytes < 0 ? -1 : ZERO_TEST_REACH_BYTES - 2 - distanceBytes;
  return distanceBytes < 0 ? reachBytes + distanceBytes : reachBytes - 2 - distanceBytes;
}

function reachesGoal(branch: Branch): boolean {
  const { destination } = branch.goal;
  if (destination === null) return branch.leapBytes > 2;
  return slackBytes(branch, destination.offsetBytes) >= 0 || (branch.leapBytes > 2 && branch.leapsAlways);
}

/** Whether `b<cond>.w` can stand for the guard and the leap. Linkers differ on such a branch to an absent symbol. */
function hasWideConditional({ piece, register, goal }: Branch): boolean {
  return register < 0 && has(piece.row.target, Feature.thumb2) && goal.label.binding !== "weak";
}

function grow(branch: Branch): void {
  const { piece, goal } = branch;
  if (!branch.leapsAlways) {
    branch.guardBytes = 2;
  } else {
    const isOneInstruction = has(piece.row.target, Feature.baseline) || goal.farWay === FarWay.call;
    branch.leapBytes = isOneInstruction ? 4 : goal.farWay === FarWay.keepingLink ? LINK_KEEPING_BYTES : 8;
    if (hasWideConditional(branch)) branch.guardBytes = 0;
  }
  piece.sizeBytes = branch.guardBytes + branch.leapBytes;
}

function mayHop(branch: Branch): boolean {
  return branch.mayHop && branch.leapBytes === 2 && !(branch.guardBytes > 0 && hasWideConditional(branch));
}

/** By condition, the set of conditions that are sure to hold with it. */
const impliedConditions = (() => {
  const { eq, ne, hs, lo, hi, ls, ge, lt, gt, le } = Condition;
  const sets = Array.from({ length: 15 }, (_, condition) => 1 << condition);
  // biome-ignore format: in pairs
  for (const [known, implied] of [[eq, ls], [eq, le], [lo, ls], [hi, hs], [hi, ne], [lt, le], [gt, ge], [gt, ne]]) {
    sets[known] |= 1 << implied;
  }
  return sets;
})();

/** Whether whatever takes `branch` also takes the leap of `hub`. */
function carriesOn(hub: Branch, branch: Branch): boolean {
  if (hub.leapsAlways) return true;
  return hub.register === branch.register && (impliedConditions[branch.condition] & (1 << hub.condition)) !== 0;
}

/** The branches to the same goal that `branch` reaches with `marginBytes` to spare. */
function neighbours(branch: Branch, marginBytes: number): Branch[] {
  const { group } = branch;
  const found: Branch[] = [];
  for (let step = -1; step <= 1; step += 2) {
    const end =
      step < 0 ? Math.max(-1, branch.rank - MAX_NEIGHBOURS) : Math.min(group.length, branch.rank + MAX_NEIGHBOURS);
    for (let rank = branch.rank + step; rank !== end; rank += step) {
      const other = group[rank];
      if (slackBytes(branch, other.leapOffsetBytes) >= marginBytes) {
        if (other.goal.farWay === branch.goal.farWay) found.push(other);
      } else if (rank !== branch.rank + 1) {
        break;
      }
    }
  }
  return found;
}

function findWay(branch: Branch): boolean {
  if (reachesGoal(branch)) {
    branch.hopCount = 0;
  } else if (mayHop(branch)) {
    for (const hub of neighbours(branch, 0)) {
      const limit = branch.via?.hopCount ?? MAX_HOPS;
      if (hub.hopCount >= 0 && hub.hopCount < limit && carriesOn(hub, branch)) branch.via = hub;
    }
    if (branch.via) branch.hopCount = branch.via.hopCount + 1;
  }
  return branch.hopCount >= 0;
}

function remoteness({ piece, goal }: Branch): number {
  return Math.abs(piece.offsetBytes - (goal.destination?.offsetBytes ?? 0));
}

/** Of the stranded branches that this one reaches, the farthest from the goal: grown, it also serves those beyond. */
function chooseHub(branch: Branch): Branch {
  let best = branch;
  if (!mayHop(branch)) return best;
  for (const other of neighbours(branch, branch.leapsAlways ? JUMP_REACH_BYTES / 16 : CONDITIONAL_REACH_BYTES / 16)) {
    const isPeer = other.hopCount < 0 && other.leapsAlways === branch.leapsAlways;
    if (isPeer && remoteness(other) > remoteness(best)) best = other;
  }
  return best;
}

/** Finds a way for every branch at the current offsets. Returns whether any had to grow. */
export function routeBranches(row: Row): boolean {
  const stranded: Branch[] = [];
  for (const branch of row.branches) {
    branch.via = null;
    branch.hopCount = reachesGoal(branch) ? 0 : -1;
    if (branch.hopCount < 0) stranded.push(branch);
  }
  // Unconditional branches go first, since any other can hop through them.
  stranded.sort(
    (left, right) => Number(right.leapsAlways) - Number(left.leapsAlways) || remoteness(left) - remoteness(right),
  );
  let hasGrown = false;
  for (const branch of stranded) {
    while (branch.hopCount < 0 && !findWay(branch)) {
      for (const hub = chooseHub(branch); !findWay(hub); hasGrown = true) grow(hub);
    }
  }
  return hasGrown;
}

/** Gives every branch its smallest form, and groups them by goal. */
export function resetBranches(row: Row): void {
  const groups = new Map<Piece | Label, Branch[]>();
  for (const branch of row.branches) {
    branch.guardBytes = 0;
    branch.leapBytes = 2;
    branch.piece.sizeBytes = 2;
    const key = branch.goal.destination ?? branch.goal.label;
    const group = groups.get(key) ?? [];
    if (group.length === 0) groups.set(key, group);
    branch.group = group;
    if (branch.goal.destination) branch.goal.destination.arrivals = group;
    branch.rank = group.push(branch) - 1;
  }
}

function writeShort(branch: Branch, condition: number, toBytes: number, writer: Writer): void {
  const { register, piece } = branch;
  if (register < 0 || condition === Condition.al) {
    writer.branch("b", toBytes, 2, piece.provenance, condition);
  } else {
    const operands = [register, toBytes - writer.offsetBytes - 4];
    writer.instruction(instructionOf(condition === Condition.eq ? "cbz" : "cbnz", operands), piece.provenance);
  }
}

/** Builds the address in a stack slot and pops it, so that no register or flag changes. */
function writeKeepingLink(toBytes: number, piece: Piece, writer: Writer): void {
  const startBytes = writer.offsetBytes;
  const wordBytes = (startBytes + 12) & ~3;
  for (const instruction of [
    instructionOf("push", [0b11]),
    instructionOf("ldr.lit", [0, wordBytes - literalBase(startBytes + 2)]),
    instructionOf("add.r", [0, 0, PC, 0]),
    instructionOf("str.i", [0, SP, 4]),
    instructionOf("pop", [1 | (1 << PC)]),
  ]) {
    writer.instruction(instruction, piece.provenance);
  }
  writer.padTo(wordBytes);
  writer.begin("literal", 4, piece.provenance);
  writer.integer(BigInt(toBytes + 1 - (startBytes + 8)), 4);
  writer.padTo(startBytes + LINK_KEEPING_BYTES);
}

function writeFar({ piece, goal }: Branch, condition: number, writer: Writer): void {
  const { provenance } = piece;
  const { destination, label, farWay } = goal;
  if (has(piece.row.target, Feature.baseline)) {
    const type = condition === Condition.al ? RelocationType.THM_JUMP24 : RelocationType.THM_JUMP19;
    if (destination) writer.branch("b", destination.offsetBytes, 4, provenance, condition);
    else writer.relocatedBranch("b", type, label, 0, provenance, condition);
  } else if (destination && farWay === FarWay.keepingLink) {
    writeKeepingLink(destination.offsetBytes, piece, writer);
  } else {
    if (farWay >= 0) writer.instruction(instructionOf("push", [(1 << farWay) | (1 << LR)]), provenance);
    if (destination) writer.branch("bl", destination.offsetBytes, 4, provenance);
    else writer.call(label, 0, provenance);
    if (farWay >= 0) writer.instruction(instructionOf("pop", [(1 << farWay) | (1 << PC)]), provenance);
  }
}

export function writeBranch(branch: Branch, writer: Writer): void {
  const { piece, via, goal, guardBytes, leapBytes } = branch;
  const toBytes = via?.leapOffsetBytes ?? goal.destination?.offsetBytes ?? 0;
  if (guardBytes > 0 && leapBytes === 2 && !branch.isHoppedThrough && hasWideConditional(branch)) {
    writer.branch("b", toBytes, 4, piece.provenance, branch.condition);
    return;
  }
  if (guardBytes > 0) writeShort(branch, branch.condition ^ 1, piece.offsetBytes + piece.sizeBytes, writer);
  const condition = branch.leapsAlways ? Condition.al : branch.condition;
  if (leapBytes === 2) writeShort(branch, condition, toBytes, writer);
  else writeFar(branch, condition, writer);
}
