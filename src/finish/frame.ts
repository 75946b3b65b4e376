/**
 * Prologues, epilogues and tail calls. A push and a pop cost two bytes whatever low registers they list, so a small
 * frame is made by pushing extra registers and dropped by popping into dead ones:
 *
 *     push {r4, lr}; sub sp, #8; str r0, [sp]; ...; ldr r0, [sp]; add sp, #8; pop {r4, pc}
 *     =>  push {r0, r1, r4, lr}; ...; pop {r0, r1, r4, pc}
 *
 * A call becomes a jump only in a function that then needs no frame: `bl` and `pop {pc}` are shorter than restoring lr.
 */
import { ARGUMENT_REGISTERS, FRAME_POINTER } from "../machine/convention.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { CORE_REGISTERS, LINK, readSet, STACK } from "../machine/register-set.js";
import { plainBytes } from "../machine/size.js";
import { countOnes, lowMask, positionsOf, trailingZeros } from "../support/bits.js";
import { fail, present } from "../support/errors.js";
import { IP, LOW_REGISTERS, LR, PC, SP } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { FrameLayout, FrameNeeds } from "./frame-layout.js";
import { StackAccess } from "./stack-access.js";

/** What callers and the stack report need to know about a finished function. */
export interface Frame {
  readonly stackBytes: number;
  readonly savedRegisters: number;
  /** The core registers that it really changes. */
  readonly clobbers: number;
  readonly floatClobbers: number;
  readonly needsAlignedStack: boolean;
  readonly returns: boolean;
}

const NARROW_STEP_BYTES = 508;
const MAX_STEPS = 4;
/** On Armv6-M a tail call that does not reach needs a push and a pop of its own. */
const MAX_DOUBTFUL_TAIL_CALLS = 2;

/** The return that follows the block's last call directly, if there is one. */
function returnAfterCall({ instructions, successors }: MachineBlock): MachineInstruction | null {
  if (instructions.length < 2 || instructions[instructions.length - 2].opcode.kind !== "call") return null;
  const terminator = instructions[instructions.length - 1];
  const next = terminator.opcode.kind === "jump" ? successors[0].instructions[0] : terminator;
  return next.opcode.kind === "return" ? next : null;
}

function lastCall({ instructions }: MachineBlock): MachineInstruction {
  return instructions[instructions.length - 2];
}

/** The lowest `count` registers of a set, or 0 if it has too few. */
function take(registers: number, count: number): number {
  if (countOnes(registers) < count) return 0;
  return positionsOf(registers)
    .slice(0, count)
    .reduce((set, register) => set | (1 << register), 0);
}

class FrameBuilder {
  private readonly isThumb2: boolean;
  private readonly model: MachineInstruction;
  /** The registers that the epilogues may use. */
  private readonly spare: number;
  /** Those that they do use. */
  disturbed = 0;

  constructor(
    private readonly machine: MachineFunction,
    private readonly layout: FrameLayout,
    clobbers: number,
  ) {
    this.isThumb2 = has(machine.target, Feature.thumb2);
    this.model = machine.blocks[0].instructions[0];
    this.spare = clobbers & ~layout.saved & ~LINK & ~machine.target.reservedRegisters;
  }

  /** The saved registers that Thumb-1 cannot push directly. */
  private get highSaved(): number {
    return this.isThumb2 ? 0 : this.layout.saved & ~LOW_REGISTERS & ~LINK;
  }

  private make(name: string, ...operands: number[]): MachineInstruction {
    return this.model.beside(name, operands, "frame");
  }

  prologue(): MachineInstruction[] {
    const { layout, machine, highSaved } = this;
    const code: MachineInstruction[] = [];
    const { pushedRegisters } = machine.convention;
    if (pushedRegisters > 0) code.push(this.make("push", 0xf & ~lowMask(4 - pushedRegisters)));
    const restBytes = layout.localBytes - 4 * countOnes(layout.filling);
    const below = highSaved === 0 ? layout.belowSaved & lowMask(trailingZeros(layout.filling)) : 0;
    const extra = take(below, restBytes / 4);
    if (layout.saved !== 0) code.push(this.make("push", (layout.saved & ~highSaved) | layout.filling | extra));
    for (const high of positionsOf(highSaved)) code.push(this.make("copy", 4, high), this.make("push", 1 << 4));
    if (highSaved !== 0 && machine.convention.parameters.includes(4)) {
      // r4 carried them, and its parameter now lies among the saved registers.
      code.push(this.make("ldr.i", 4, SP, 4 * countOnes(highSaved | (layout.saved & ARGUMENT_REGISTERS))));
    }
    if (layout.savedFloats !== 0) code.push(this.make("vpush", layout.savedFloats));
    if (extra === 0) code.push(...this.moveStack(-restBytes, this.entryScratch()));
    if (machine.hasDynamicStack) code.push(this.make("mov.r", FRAME_POINTER, SP));
    return code;
  }

  /** A register that holds nothing once the prologue has pushed, or -1. */
  private entryScratch(): number {
    const { parameters } = this.machine.convention;
    const unsaved = this.layout.saved === 0 ? LOW_REGISTERS & this.spare : 0;
    return (
      positionsOf((this.layout.saved & LOW_REGISTERS) | unsaved).find((register) => !parameters.includes(register)) ??
      -1
    );
  }

  private moveStack(bytes: number, scratch: number): MachineInstruction[] {
    if (bytes === 0) return [];
    const step = (size: number): MachineInstruction => this.make(bytes < 0 ? "sub.i" : "add.i", SP, SP, size);
    const size = Math.abs(bytes);
    if (plainBytes(step(size), this.machine.target) < Infinity) return [step(size)];
    if (this.isThumb2) {
      const top = size & ~lowMask(24 - Math.clz32(size));
      return [step(top), ...this.moveStack(Math.sign(bytes) * (size - top), scratch)];
    }
    if (size <= MAX_STEPS * NARROW_STEP_BYTES) {
      return [step(NARROW_STEP_BYTES), ...this.moveStack(Math.sign(bytes) * (size - NARROW_STEP_BYTES), scratch)];
    }
    const amount = this.make("constant", Math.max(scratch, 0));
    amount.source = this.machine.values.sources.number(bytes);
    const move = [amount, this.make("add.r", SP, SP, Math.max(scratch, 0), 0)];
    if (scratch >= 0) return move;
    this.disturbed |= 1 << IP;
    return [this.make("copy", IP, 0), ...move, this.make("copy", 0, IP)];
  }

  /** The dead registers to pop the frame into, if there are enough; a load that the pop can do is removed. */
  private registersToPopInto(code: MachineInstruction[], live: number): number {
    const { layout } = this;
    const words = layout.localBytes / 4;
    const below = this.highSaved === 0 && !this.machine.hasDynamicStack ? layout.belowSaved : 0;
    const dead = below & this.spare & ~live;
    const load = code.at(-1);
    if (load?.name === "ldr.i" && load.slot !== null && !load.isVolatile && (below >> load.operands[0]) & 1) {
      const [register, , within] = load.operands;
      const word = (present(layout.offsets.get(load.slot)) + within) / 4;
      const others = take(dead & lowMask(register), word) | take(dead & ~lowMask(register + 1), words - word - 1);
      if (word < words && Number.isInteger(word) && word >= 0 && countOnes(others) === words - 1) {
        code.pop();
        return others | (1 << register);
      }
    }
    return take(dead, words);
  }

  /** Appends what undoes the prologue. Returns what the return itself pops, or 0 if lr holds the way back. */
  epilogue(code: MachineInstruction[], live: number, mayPopPc: boolean): number {
    const { layout, machine, highSaved } = this;
    const { pushedRegisters } = machine.convention;
    const extra = this.registersToPopInto(code, live);
    this.disturbed |= extra;
    if (machine.hasDynamicStack) code.push(this.make("mov.r", SP, FRAME_POINTER));
    const scratch = positionsOf(layout.saved & LOW_REGISTERS & ~live).at(0) ?? -1;
    if (extra === 0) code.push(...this.moveStack(layout.localBytes, scratch));
    if (layout.savedFloats !== 0) code.push(this.make("vpop", layout.savedFloats));
    for (const high of positionsOf(highSaved).reverse())
      code.push(this.make("pop", 1 << 4), this.make("copy", high, 4));
    const popped = (layout.saved & ~highSaved & ~LINK) | extra;
    if (layout.saved !== 0 && mayPopPc && pushedRegisters === 0) return popped | (1 << PC);
    let leftBytes = 4 * pushedRegisters;
    if (layout.saved !== 0 && this.isThumb2) code.push(this.make("pop", popped | LINK));
    else if (layout.saved !== 0) {
      const carrier = layout.saved & 0x10 ? 4 : 3;
      this.disturbed |= (1 << carrier) & ~layout.saved;
      code.push(this.make("ldr.i", carrier, SP, 4 * countOnes(popped)), this.make("copy", LR, carrier));
      if (popped !== 0) code.push(this.make("pop", popped));
      leftBytes += 4;
    }
    code.push(...this.moveStack(leftBytes, -1));
    return 0;
  }

  /** Ends the block with a jump to the callee of its last call. */
  leaveByJump(block: MachineBlock, exit: MachineInstruction): void {
    const call = lastCall(block);
    const code = block.instructions.slice(0, -2);
    const uses = call.operands.slice(call.defCount);
    const jump = call.beside("tail-call", []);
    const boundary = present(call.boundary);
    jump.boundary = boundary;
    if (boundary.callee !== null && boundary.tail === "must" && !has(this.machine.target, Feature.baseline)) {
      // Layout's way to reach a far callee would leave a frame behind.
      const address = this.make("constant", 4);
      address.source = this.machine.values.sources.address(boundary.callee, 0);
      code.push(address);
      uses.push(4);
      jump.boundary = boundary.changed({ callee: null });
    }
    if (jump.boundary.callee === null && this.layout.saved !== 0)
      code.push(this.make("copy", IP, uses.splice(-1, 1, IP)[0]));
    jump.operands = [...uses, 0, readSet(exit) & CORE_REGISTERS & ~boundary.clobbers];
    jump.useCount = uses.length;
    this.epilogue(code, readSet(jump), false);
    block.instructions = [...code, jump];
    block.successors = [];
  }
}

function chooseTailCalls(
  machine: MachineFunction,
  clobbers: number,
  allowsJumps: boolean,
): [Set<MachineBlock>, FrameNeeds] {
  const candidates = machine.blocks.filter((block) => {
    const boundary = returnAfterCall(block) && lastCall(block).boundary;
    return boundary?.tail === "must" || (boundary?.tail === "may" && boundary.callee?.linkage !== "extern_weak");
  });
  const isDoubtful = (block: MachineBlock): boolean =>
    !has(machine.target, Feature.baseline) && lastCall(block).boundary?.callee !== null;
  const required = candidates.filter((block) => lastCall(block).boundary?.tail === "must");
  const isRequired = ({ boundary }: MachineInstruction): boolean => boundary?.tail === "must";
  if (
    machine.hasMustTail &&
    machine.blocks.some((block) => block.instructions.some(isRequired) && !required.includes(block))
  ) {
    fail("a musttail call is not followed by its return");
  }
  const needsWith = (blocks: readonly MachineBlock[]): FrameNeeds => new FrameNeeds(machine, new Set(blocks));
  if (
    allowsJumps &&
    machine.subject.prototype.attributes.get("disable-tail-calls") !== "true" &&
    candidates.length > required.length &&
    candidates.filter(isDoubtful).length <= MAX_DOUBTFUL_TAIL_CALLS
  ) {
    const needs = needsWith(candidates);
    const savesNothing =
      (needs.written & ~(clobbers & ~LINK)) === 0 && (needs.writtenFloats & ~machine.convention.floatClobbers) === 0;
    const hasNoLocals =
      needs.slotUses.size === 0 && needs.outgoingBytes === 0 && machine.convention.pushedRegisters === 0;
    if (savesNothing && hasNoLocals && !needs.leavesWithLink) return [new Set(candidates), needs];
  }
  return [new Set(required), needsWith(required)];
}

interface FramePlan {
  readonly tailCalls: ReadonlySet<MachineBlock>;
  readonly usesStack: boolean;
  readonly layout: FrameLayout;
  /** Its clobbers lack what the epilogues will disturb. */
  readonly frame: Frame;
}

export function planFrame(machine: MachineFunction, allowsTailCalls: boolean): FramePlan {
  const { clobbers, floatClobbers } = machine.convention;
  const [tailCalls, needs] = chooseTailCalls(machine, clobbers, allowsTailCalls);
  const layout = new FrameLayout(machine, needs, clobbers);
  const frame = {
    stackBytes: layout.totalBytes,
    savedRegisters: layout.saved,
    clobbers: ((needs.written & ~layout.saved) | LINK) & clobbers,
    floatClobbers: needs.writtenFloats & floatClobbers,
    needsAlignedStack: needs.needsAlignedStack,
    returns: needs.returns,
  };
  return { tailCalls, usesStack: needs.usesStack, layout, frame };
}

export function buildFrame(machine: MachineFunction, allowsTailCalls: boolean): Frame {
  const { clobbers } = machine.convention;
  const { tailCalls, usesStack, layout, frame } = planFrame(machine, allowsTailCalls);
  const builder = new FrameBuilder(machine, layout, clobbers);
  const [entry] = machine.blocks;
  if (layout.redundantStores.size > 0)
    entry.instructions = entry.instructions.filter((instruction) => !layout.redundantStores.has(instruction));
  entry.instructions.splice(1, 0, ...builder.prologue());
  for (const block of tailCalls) builder.leaveByJump(block, present(returnAfterCall(block)));
  const exits = machine.blocks.filter(({ terminator }) => terminator.opcode.list === "read");
  for (const { instructions, terminator } of exits) {
    if (terminator.opcode.kind !== "return") continue;
    instructions.pop();
    const popped = builder.epilogue(instructions, readSet(terminator), true);
    instructions.push(terminator.with(terminator.operands.with(-2, popped)));
  }
  const changed = frame.clobbers | (builder.disturbed & clobbers);
  for (const { instructions, terminator } of exits) {
    // From here on no pass may disturb a register that callers will be told is safe.
    const [popped, kept] = terminator.operands.slice(-2);
    const relied = (~changed & ~popped & lowMask(SP)) | STACK | (popped === 0 ? LINK : 0);
    instructions[instructions.length - 1] = terminator.with(terminator.operands.with(-1, kept | relied));
  }
  if (tailCalls.size > 0) machine.relink();
  if (usesStack) new StackAccess(machine, layout.offsets).resolve();
  return { ...frame, clobbers: changed };
}
