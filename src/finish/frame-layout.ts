/**
 * Where everything in a frame lies. From the top: stack arguments, pushed argument registers, saved core registers,
 * slots that the same push fills, saved floats, other slots (the busiest lowest), outgoing arguments.
 */
import { alignUp } from "../ir/types.js";
import { ARGUMENT_REGISTERS, FRAME_POINTER } from "../machine/convention.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { CORE_REGISTERS, FLOAT_REGISTERS, floatUnits, LINK, STACK, writeSet } from "../machine/register-set.js";
import { bytesOf } from "../machine/size.js";
import type { Slot } from "../machine/source.js";
import { countOnes, lowMask, positionsOf, trailingZeros } from "../support/bits.js";
import { uint8s } from "../support/slab.js";
import { LOW_REGISTERS, S0 } from "../target/registers.js";
import { Feature, has } from "../target/target.js";

/** Armv6-M jumps farther than 2 KB with `bl`; this leaves room for pools and tables. */
const FAR_JUMP_BYTES = 1400;
const NARROW_STACK_REACH_BYTES = 1020;

/** What a function's body asks of its frame. */
export class FrameNeeds {
  /** Core registers written on some path that returns. */
  written = 0;
  writtenFloats = 0;
  returns = false;
  needsAlignedStack = false;
  outgoingBytes = 0;
  /** Whether it names any slot, stack arguments included. */
  usesStack = false;
  readonly slotUses = new Map<Slot, number>();
  /** It jumps away after its epilogue, which must therefore restore lr itself. */
  leavesWithLink = false;

  constructor(machine: MachineFunction, tailCalls: ReadonlySet<MachineBlock>) {
    const canReturn = returningBlocks(machine);
    const jumpsByCall = !has(machine.target, Feature.thumb2);
    let bytes = 0;
    machine.blocks.forEach((block, index) => {
      const { instructions, successors } = block;
      const tailCall = tailCalls.has(block) ? instructions.length - 2 : -1;
      for (let at = 0; at < instructions.length; at++) {
        const instruction = instructions[at];
        const { kind } = instruction.opcode;
        if (instruction.slot !== null || instruction.source !== null || instruction.boundary !== null)
          this.noteStack(instruction);
        if (jumpsByCall) bytes += bytesOf(instruction, machine.target);
        if (!canReturn[index] || kind === "entry") continue;
        const written = writeSet(instruction);
        this.written |= written & CORE_REGISTERS & ~STACK & ~(at === tailCall ? LINK : 0);
        if (written & FLOAT_REGISTERS || instruction.name === "vpop") this.noteFloats(instruction);
        if (jumpsByCall && kind === "table") this.written |= LINK;
      }
      bytes += successors.length > 2 ? 2 * successors.length : 0;
    });
    this.returns = canReturn[0] === 1;
    this.leavesWithLink ||= machine.convention.pushedRegisters > 0 && machine.convention.results.includes(3);
    if (bytes > FAR_JUMP_BYTES && !has(machine.target, Feature.baseline)) this.written |= LINK;
    if (machine.hasDynamicStack) this.written |= 1 << FRAME_POINTER;
    this.needsAlignedStack ||= machine.hasDynamicStack || machine.convention.pushedRegisters > 0;
  }

  private noteStack({ slot: accessed, source, boundary }: MachineInstruction): void {
    const slot = accessed ?? source?.slot;
    if (slot?.kind === "local" || slot?.kind === "spill") this.slotUses.set(slot, (this.slotUses.get(slot) ?? 0) + 1);
    if (slot) this.usesStack = true;
    if (slot && (slot.alignBytes > 4 || (slot.kind === "incoming" && accessed === null))) this.needsAlignedStack = true;
    if (boundary === null) return;
    this.needsAlignedStack ||= boundary.needsAlignedStack;
    this.leavesWithLink ||= boundary.tail === "must";
    this.outgoingBytes = Math.max(this.outgoingBytes, alignUp(boundary.stackBytes, 4));
  }

  private noteFloats(instruction: MachineInstruction): void {
    const { operands, boundary, name } = instruction;
    for (let at = 0; at < instruction.defCount; at++)
      if (operands[at] >= S0) this.writtenFloats |= floatUnits(operands[at]);
    if (name === "vpop") this.writtenFloats |= floatUnits(operands[0] & 0xff);
    this.writtenFloats |= boundary?.floatClobbers ?? 0;
  }
}

/** By block index. What happens on the way to a dead end need not be undone. */
function returningBlocks({ blocks }: MachineFunction): Uint8Array {
  const canReturn = uint8s(blocks.length);
  const pending = blocks.filter(({ terminator }) => terminator.opcode.kind === "return");
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    if (canReturn[block.index]) continue;
    canReturn[block.index] = 1;
    const { predecessors } = block;
    for (let at = 0; at < predecessors.length; at++) pending.push(predecessors[at]);
  }
  return canReturn;
}

/** A slot that holds argument registers from the start, so that pushing them both makes and fills it. */
interface PushedSlot {
  readonly slot: Slot;
  readonly stores: MachineInstruction[];
}

function findPushedSlots({ instructions }: MachineBlock, candidates: number): PushedSlot[] {
  const storesBySlot = new Map<Slot, MachineInstruction[]>();
  const touched = new Set<Slot>();
  let pristine = candidates;
  let isQuiet = true;
  for (const instruction of instructions) {
    const { slot, operands, opcode } = instruction;
    const isFirstStore = slot !== null && opcode.name === "str.i" && !touched.has(slot) && !instruction.isVolatile;
    if (
      isFirstStore &&
      (pristine >> operands[0]) & 1 &&
      (slot.kind === "spill" || (slot.kind === "local" && isQuiet))
    ) {
      storesBySlot.set(slot, [...(storesBySlot.get(slot) ?? []), instruction]);
    } else if (slot !== null) touched.add(slot);
    else if (opcode.loads || opcode.stores) isQuiet = false;
    if (opcode.kind !== "entry") pristine &= ~writeSet(instruction);
  }
  const whole = [...storesBySlot]
    .map(([slot, stores]) => ({ slot, stores: stores.sort((a, b) => a.operands[2] - b.operands[2]) }))
    .filter(({ slot, stores }) => slot.alignBytes === 4 && slot.sizeBytes === 4 * stores.length)
    .sort((a, b) => a.stores[0].operands[0] - b.stores[0].operands[0]);
  let highest = -1;
  return whole.filter(({ stores }) => {
    const ascends = stores.every(
      ({ operands }, at) => operands[2] === 4 * at && operands[0] > (at === 0 ? highest : stores[at - 1].operands[0]),
    );
    if (ascends) highest = stores[stores.length - 1].operands[0];
    return ascends;
  });
}

export class FrameLayout {
  /** Core registers that are pushed and restored, lr included. */
  saved = 0;
  /** Registers below those whose push fills a slot. */
  filling = 0;
  /** A float register list as `vpush` takes it, or 0. */
  savedFloats = 0;
  savedFloatBytes = 0;
  /** Everything below the saved registers. */
  localBytes = 0;
  /** From sp at the entry down to sp in the body. */
  readonly totalBytes: number;
  readonly offsets = new Map<Slot, number>();
  /** The stores that the push makes needless. */
  readonly redundantStores = new Set<MachineInstruction>();

  constructor(
    private readonly machine: MachineFunction,
    private readonly needs: FrameNeeds,
    /** The registers that it may leave changed. */
    clobbers: number,
  ) {
    const { convention, values } = machine;
    if (needs.returns) this.chooseSaved(clobbers);
    const pushed = this.saved !== 0 && this.savedFloats === 0 ? this.choosePushedSlots() : [];
    this.placeSlots(pushed);
    const fixedBytes = 4 * convention.pushedRegisters + this.savedFloatBytes;
    const isMisaligned =
      (fixedBytes + 4 * countOnes(this.saved) + this.localBytes + 4 * countOnes(this.filling)) % 8 !== 0;
    if (isMisaligned && needs.needsAlignedStack) this.pad();
    for (const { slot } of pushed) {
      this.offsets.set(slot, this.localBytes);
      this.localBytes += slot.sizeBytes;
    }
    this.totalBytes = fixedBytes + 4 * countOnes(this.saved) + this.localBytes;
    this.offsets.set(values.incoming, this.totalBytes);
  }

  /** The registers that a push or pop can add below the saved ones. */
  get belowSaved(): number {
    return this.savedFloats === 0 && this.saved !== 0 ? lowMask(trailingZeros(this.saved)) & LOW_REGISTERS : 0;
  }

  private chooseSaved(clobbers: number): void {
    const { needs, machine } = this;
    // Assembly that writes a reserved register means the value to stay.
    this.saved = needs.written & ~(clobbers & ~LINK) & ~machine.target.reservedRegisters;
    const isThumb2 = has(machine.target, Feature.thumb2);
    // Thumb-1 saves high registers through low ones.
    if (!isThumb2 && this.saved & ~LOW_REGISTERS & ~LINK) this.saved |= 0x10;
    const floats = needs.writtenFloats & ~machine.convention.floatClobbers;
    if (floats !== 0) {
      const first = trailingZeros(floats);
      const count = 32 - Math.clz32(floats) - first;
      this.savedFloats = (S0 + first) | (count << 8);
      this.savedFloatBytes = 4 * count;
    }
    // Popping pc returns for nothing, and a saved lr lets the body call shared code.
    if (this.saved !== 0 || needs.slotUses.size > 0 || needs.outgoingBytes > 0) this.saved |= LINK;
    if (!isThumb2 && needs.leavesWithLink) this.saved |= LINK | 0x10;
    // Without r4, a variadic function's epilogue fetches lr through r3.
    const usesR3 = !isThumb2 && machine.convention.pushedRegisters > 0 && this.saved !== 0 && !(this.saved & 0x10);
    if (usesR3) this.saved |= 0x8 & ~clobbers;
  }

  private choosePushedSlots(): PushedSlot[] {
    const slotBytes = [...this.needs.slotUses.keys()].reduce(
      (sum, slot) => sum + slot.sizeBytes,
      this.needs.outgoingBytes,
    );
    const isPlain = (this.saved & ~LOW_REGISTERS) === LINK || has(this.machine.target, Feature.thumb2);
    if (slotBytes > NARROW_STACK_REACH_BYTES - 16 || this.machine.hasDynamicStack || !isPlain) return [];
    const pushed = findPushedSlots(this.machine.blocks[0], this.belowSaved);
    for (const store of pushed.flatMap(({ stores }) => stores)) {
      this.redundantStores.add(store);
      this.filling |= 1 << store.operands[0];
    }
    return pushed;
  }

  private placeSlots(pushed: readonly PushedSlot[]): void {
    const { slotUses, outgoingBytes } = this.needs;
    const { values, hasDynamicStack } = this.machine;
    this.localBytes = alignUp(outgoingBytes, hasDynamicStack ? 8 : 4);
    this.offsets.set(values.outgoing, 0).set(values.aboveOutgoing, this.localBytes);
    const density = (slot: Slot): number => (slotUses.get(slot) ?? 0) / (slot.sizeBytes + 1);
    const waiting = [...slotUses.keys()].filter((slot) => !pushed.some((each) => each.slot === slot));
    waiting.sort((a, b) => density(a) - density(b) || b.id - a.id);
    while (waiting.length > 0) {
      // A word that would be padding goes to a slot that needs no more than a word.
      const isOdd = this.localBytes % 8 !== 0 && waiting[waiting.length - 1].alignBytes > 4;
      const filler = isOdd ? waiting.findLastIndex(({ sizeBytes }) => sizeBytes === 4) : -1;
      const [slot] = waiting.splice(filler, 1);
      this.localBytes = alignUp(this.localBytes, slot.alignBytes);
      this.offsets.set(slot, this.localBytes);
      this.localBytes += slot.sizeBytes;
    }
  }

  /** One more saved register costs no instruction. Saving one that the body writes spares the callers too. */
  private pad(): void {
    const { convention, target } = this.machine;
    let free = LOW_REGISTERS & ~this.saved & ~target.reservedRegisters;
    if (this.needs.leavesWithLink) free &= ~ARGUMENT_REGISTERS;
    for (const location of convention.results) if (location < S0) free &= ~(1 << location);
    if (this.localBytes > 0 || this.filling !== 0)
      free &= ~lowMask(Math.min(4, trailingZeros(this.saved))) & ~lowMask(32 - Math.clz32(this.filling));
    const register = positionsOf(free & this.needs.written || free).at(-1);
    if (this.saved !== 0 && register !== undefined) this.saved |= 1 << register;
    else this.localBytes += 4;
  }
}
