/** A finished function as a flat list, in the order in which it will lie in memory. */
import type { Block } from "../ir/block.js";
import { itMask } from "../isa/effects.js";
import { Condition } from "../isa/instruction.js";
import { expandConstant, POOL_ENTRY_BYTES } from "../machine/constants.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { assignFlagEffects, liveAfterEach } from "../machine/liveness.js";
import { copyName } from "../machine/moves.js";
import { flagsWritten, liveBefore } from "../machine/register-set.js";
import { bytesOf } from "../machine/size.js";
import type { Source } from "../machine/source.js";
import { D0 } from "../target/registers.js";

/** A place that code can jump to. */
export class Mark {
  constructor(readonly addressOf: Block | null = null) {}
}

const noMarks: readonly Mark[] = [];
const MAX_IT_LENGTH = 4;
/** From this many loads of a constant, one pool entry beats making it in two steps each time. */
const POOL_WORTHY_LOADS = 3;

export class Line {
  /** The marks that stand before it. */
  marks = noMarks;
  targets = noMarks;
  /** It is inside an IT block, so nothing may come between it and the line before. */
  isGlued = false;

  constructor(
    public instruction: MachineInstruction,
    /** Register sets. */
    public liveBefore: number,
    public liveAfter: number,
    public bytes: number,
  ) {}
}

/** Replaces copies and constants by real instructions. Needs liveness. */
export function expandPseudos(machine: MachineFunction): void {
  const loadCounts = new Map<Source, number>();
  const { blocks, target } = machine;
  const loaders: MachineBlock[] = [];
  for (const block of blocks) {
    const { instructions } = block;
    for (let at = 0; at < instructions.length; at++) {
      const instruction = instructions[at];
      const { opcode, operands, source } = instruction;
      if (opcode.kind === "copy") instructions[at] = instruction.become(copyName(operands[0], operands[1]), operands);
      if (source === null) continue;
      loadCounts.set(source, (loadCounts.get(source) ?? 0) + 1);
      if (loaders.at(-1) !== block) loaders.push(block);
    }
  }
  for (const block of loaders) {
    const { instructions } = block;
    const expanded: MachineInstruction[] = [];
    let live = block.liveOut;
    for (let at = instructions.length - 1; at >= 0; at--) {
      const instruction = instructions[at];
      const { source } = instruction;
      if (source === null || instruction.opcode.kind !== "constant") expanded.push(instruction);
      else {
        const prefersPool = (loadCounts.get(source) ?? 0) >= POOL_WORTHY_LOADS;
        const steps = expandConstant(instruction, source, live, target, prefersPool);
        for (let step = steps.length - 1; step >= 0; step--) expanded.push(steps[step]);
      }
      live = liveBefore(instruction, live);
    }
    block.instructions = expanded.reverse();
  }
  for (const { instructions, liveOut } of blocks) assignFlagEffects(instructions, liveOut);
}

function isPredicated({ condition, opcode }: MachineInstruction): boolean {
  return condition !== Condition.al && opcode.kind === "plain";
}

/** The conditions of the IT block that starts at that instruction. */
function itBlockAt(instructions: readonly MachineInstruction[], start: number): number[] {
  const conditions: number[] = [];
  for (let at = start; conditions.length < MAX_IT_LENGTH && isPredicated(instructions[at]); at++) {
    if (instructions[at].condition >> 1 !== instructions[start].condition >> 1) break;
    conditions.push(instructions[at].condition);
    if (flagsWritten(instructions[at]) !== 0) break;
  }
  return conditions;
}

class Lister {
  readonly lines: Line[] = [];
  private readonly marks: (Mark | undefined)[] = [];
  /** By block index: its first line. */
  private readonly firstLines: number[] = [];

  constructor(
    private readonly machine: MachineFunction,
    private readonly isBare: boolean,
  ) {
    machine.blocks.forEach((block, index) => {
      this.firstLines.push(this.lines.length);
      if (block.addressOf !== null) this.markOf(block);
      this.listBody(block);
      this.listExit(block, machine.blocks[index + 1]);
    });
    this.marks.forEach((mark, index) => {
      const line = this.lines[this.firstLines[index]];
      if (mark) line.marks = line.marks === noMarks ? [mark] : [...line.marks, mark];
    });
  }

  private markOf(block: MachineBlock): Mark {
    const mark = this.marks[block.index] ?? new Mark(block.addressOf);
    this.marks[block.index] = mark;
    return mark;
  }

  private add(
    instruction: MachineInstruction,
    liveAfter: number,
    targets: readonly MachineBlock[] | null = null,
  ): Line {
    const line = this.isBare
      ? new Line(instruction, -1, -1, 0)
      : new Line(instruction, liveBefore(instruction, liveAfter), liveAfter, bytesOf(instruction, this.machine.target));
    if (targets !== null) line.targets = targets.map((block) => this.markOf(block));
    if (instruction.opcode.kind === "table") line.bytes += (line.targets.length + 1) & ~1;
    this.lines.push(line);
    return line;
  }

  private listBody(block: MachineBlock): void {
    const { instructions, terminator, successors } = block;
    const liveAfter = this.isBare ? null : liveAfterEach(block);
    const jumpsOut = terminator.opcode.kind === "indirect" && terminator.useCount === 0;
    let gluedUntil = 0;
    for (let at = 0; at < instructions.length - 1; at++) {
      const instruction = instructions[at];
      const { kind } = instruction.opcode;
      if (kind === "entry") continue;
      const live = liveAfter === null ? -1 : liveAfter[at];
      if (at >= gluedUntil && isPredicated(instruction)) {
        const conditions = itBlockAt(instructions, at);
        this.add(instruction.beside("it", [conditions[0], itMask(conditions)]), liveBefore(instruction, live));
        gluedUntil = at + conditions.length;
      }
      this.add(instruction, live, jumpsOut && kind === "assembly" ? successors : null).isGlued = at < gluedUntil;
    }
  }

  private listExit({ terminator, successors, liveOut }: MachineBlock, next: MachineBlock | undefined): void {
    const { kind } = terminator.opcode;
    let last = successors[0];
    if (kind === "branch" || kind === "branch-zero") {
      const inverts = successors[0] === next;
      const branch = terminator.with(terminator.operands);
      branch.condition ^= inverts ? 1 : 0;
      this.add(branch, liveOut, [successors[inverts ? 1 : 0]]);
      last = successors[inverts ? 0 : 1];
    } else if (kind !== "jump" && (kind !== "indirect" || terminator.useCount > 0)) {
      this.add(terminator, liveOut, successors);
      return;
    }
    if (last !== next) this.add(terminator.beside("jump", []), last.liveIn, [last]);
  }
}

/**
 * Needs the blocks in their final order, with liveness and without pseudo-instructions. Bare lines have neither
 * liveness nor bytes, and are good only for layout.
 */
export function listLines(machine: MachineFunction, isBare: boolean): Line[] {
  return new Lister(machine, isBare).lines;
}

/** Code and pool entries, as if every branch were near and no entry were shared with another function. */
export function listingBytes(lines: readonly Line[]): number {
  const pooled = new Set<Source>();
  let bytes = 0;
  for (let at = 0; at < lines.length; at++) {
    const { source, operands } = lines[at].instruction;
    bytes += lines[at].bytes;
    if (source === null || pooled.has(source)) continue;
    pooled.add(source);
    bytes += POOL_ENTRY_BYTES * (operands[0] >= D0 ? 2 : 1);
  }
  return bytes;
}
