/** When allocated instructions may change places. */
import type { Target } from "../target/target.js";
import type { MachineInstruction } from "./instruction.js";
import { ALL_FLAGS, CORE_REGISTERS, flagsAtRisk, readSet, STACK, writeSet } from "./register-set.js";
import { plainBytes } from "./size.js";

function accessBytes({ name }: MachineInstruction): number {
  return /^(ldrs?|str)b\.i$/.test(name) ? 1 : /^(ldrs?|str)h\.i$/.test(name) ? 2 : /^(ldr|str)\.i$/.test(name) ? 4 : 0;
}

/** For two accesses with no write to either's base between them. */
function mayOverlap(first: MachineInstruction, second: MachineInstruction): boolean {
  if (first.slot !== second.slot) {
    const isPrivate = first.slot?.kind === "spill" || second.slot?.kind === "spill";
    return !isPrivate && (first.slot === null || second.slot === null);
  }
  const [firstBytes, secondBytes] = [accessBytes(first), accessBytes(second)];
  if (firstBytes === 0 || secondBytes === 0 || first.operands[1] !== second.operands[1]) return true;
  return first.operands[2] < second.operands[2] + secondBytes && second.operands[2] < first.operands[2] + firstBytes;
}

function touchesMemory({ opcode }: MachineInstruction): boolean {
  return opcode.loads || opcode.stores;
}

function isVolatileStore({ isVolatile, opcode }: MachineInstruction): boolean {
  return isVolatile && opcode.stores;
}

function usesFpu(instruction: MachineInstruction): boolean {
  return ((readSet(instruction) | writeSet(instruction)) & ~CORE_REGISTERS & ~ALL_FLAGS) !== 0;
}

/** Whether two neighbours have the same effect in either order. Flags that are merely at risk are not considered. */
export function areIndependent(first: MachineInstruction, second: MachineInstruction): boolean {
  if (first.opcode.hasSideEffects || second.opcode.hasSideEffects) return false;
  if (
    (first.isVolatile && (second.isVolatile || !touchesMemory(first))) ||
    (second.isVolatile && !touchesMemory(second))
  )
    return false;
  // A volatile store may be what turns the FPU on or off.
  if ((isVolatileStore(first) && usesFpu(second)) || (isVolatileStore(second) && usesFpu(first))) return false;
  const firstWrites = writeSet(first);
  const secondWrites = writeSet(second);
  if ((firstWrites & (secondWrites | readSet(second))) !== 0 || (secondWrites & readSet(first)) !== 0) return false;
  // Any pointer may lead into the stack, and an interrupt destroys what lies below sp.
  if ((firstWrites & STACK && touchesMemory(second)) || (secondWrites & STACK && touchesMemory(first))) return false;
  const mayConflict = touchesMemory(first) && touchesMemory(second) && (first.opcode.stores || second.opcode.stores);
  return !mayConflict || !mayOverlap(first, second);
}

/** Whether it can sit where `live` flags pass by, in no more bytes than it takes now. */
export function sparesFlags(instruction: MachineInstruction, live: number, target: Target): boolean {
  const flags = live & ALL_FLAGS;
  const { opcode, source, operands } = instruction;
  if (flags === 0) return true;
  if (opcode.kind === "constant") return source?.symbol !== null || operands[0] >= 8;
  if ((flagsAtRisk(instruction) & flags) === 0) return true;
  if (opcode.alwaysWritesFlags || instruction.flags === "set") return false;
  return plainBytes(instruction, target, "keep") <= plainBytes(instruction, target);
}

/** Whether it only computes a register, so that running it needlessly does no harm. */
export function isHarmless(instruction: MachineInstruction): boolean {
  const { opcode, isVolatile, slot, name } = instruction;
  if (opcode.hasSideEffects || opcode.stores || isVolatile || name.endsWith("div")) return false;
  if (writeSet(instruction) & STACK) return false;
  // Code that does not use the FPU on some path must not start to: it may be switched off.
  return (!opcode.loads || slot?.kind === "spill") && (writeSet(instruction) | readSet(instruction)) >>> 16 === 0;
}
