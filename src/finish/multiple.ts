/**
 * Joins word loads or stores at neighbouring offsets into ldm, stm, ldrd or strd, and an access with the step of its
 * base into a write-back form, wherever that is smaller. Volatile accesses never join: `ldm` can restart.
 *
 *     ldr r1, [r0]; ldr r2, [r0, #4]; adds r0, #8   =>   ldm r0!, {r1, r2}
 */
import { areIndependent } from "../machine/dependence.js";
import type { MachineBlock, MachineFunction } from "../machine/function.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { liveAfterEach } from "../machine/liveness.js";
import { ALL_FLAGS, readSet, writeSet } from "../machine/register-set.js";
import { plainBytes } from "../machine/size.js";
import { positionsOf } from "../support/bits.js";
import { D0, LOW_REGISTERS, S0, SP } from "../target/registers.js";
import type { Target } from "../target/target.js";

const WINDOW = 10;
/** No instruction moves more registers. */
const MAX_RUN = 14;
const INDEXABLE = /^(ldr(s?[bh])?|str[bh]?)\.i$/;

function isWordAccess({ name, isVolatile, alignBytes }: MachineInstruction): boolean {
  return (name === "ldr.i" || name === "str.i") && !isVolatile && alignBytes >= 4;
}

/** What the instruction adds to the register in place, or 0. */
function stepOf({ name, operands, flags }: MachineInstruction, register: number): number {
  if (operands[0] !== register || operands[1] !== register || flags === "set") return 0;
  return name === "add.i" ? operands[2] : name === "sub.i" ? -operands[2] : 0;
}

class BlockJoiner {
  changed = false;
  private readonly instructions: MachineInstruction[];
  private readonly liveAfter: number[];

  constructor(
    block: MachineBlock,
    private readonly target: Target,
  ) {
    this.instructions = block.instructions;
    this.liveAfter = liveAfterEach(block);
  }

  run(): void {
    const { instructions } = this;
    for (let at = 0; at < instructions.length; at++) {
      const instruction = instructions[at];
      if (isWordAccess(instruction) && this.joinRun(at)) at = Math.max(-1, at - 2);
      else if (
        instruction.useCount > 0 &&
        instruction.registerCount === 2 &&
        (instruction.opcode.loads || instruction.opcode.stores)
      )
        this.joinStep(at);
    }
  }

  private bytesOf(code: readonly MachineInstruction[], live: number): number {
    return code.reduce((sum, each) => sum + plainBytes(each, this.target, live & ALL_FLAGS ? "keep" : "either"), 0);
  }

  /** Puts `code` at `place` and removes the instructions at `positions`, which include it. */
  private replace(positions: readonly number[], place: number, code: readonly MachineInstruction[]): true {
    const [first, last] = [Math.min(...positions), Math.max(...positions)];
    const span = this.instructions
      .slice(first, last + 1)
      .flatMap((each, at) => (first + at === place ? code : positions.includes(first + at) ? [] : each));
    const live = liveAfterEach({ instructions: span, liveOut: this.liveAfter[last] });
    this.instructions.splice(first, last + 1 - first, ...span);
    this.liveAfter.splice(first, last + 1 - first, ...live);
    this.changed = true;
    return true;
  }

  /** The accesses that continue the one at `start`, in order of offset. */
  private runFrom(start: number): number[] {
    const { instructions } = this;
    const { opcode, operands } = instructions[start];
    const run = [start];
    for (let at = start + 1; at < instructions.length && at < run[run.length - 1] + WINDOW; at++) {
      if (run.length === MAX_RUN) break;
      if (writeSet(instructions[at - 1]) & (1 << operands[1]) || instructions[at].opcode.hasSideEffects) break;
      const next = instructions[at];
      if (next.opcode !== opcode || next.operands[1] !== operands[1] || !isWordAccess(next)) continue;
      if (next.operands[2] === instructions[run[run.length - 1]].operands[2] + 4) run.push(at);
      else if (next.operands[2] === instructions[run[0]].operands[2] - 4) run.unshift(at);
    }
    return run;
  }

  /** The first or last of the positions, if all the others can be brought there; otherwise -1. */
  private meetingPlace(positions: readonly number[]): number {
    const { instructions } = this;
    const canReach = (from: number, to: number): boolean => {
      for (let at = Math.min(from, to) + 1; at < Math.max(from, to); at++) {
        if (!positions.includes(at) && !areIndependent(instructions[from], instructions[at])) return false;
      }
      return true;
    };
    return (
      [Math.max(...positions), Math.min(...positions)].find((place) =>
        positions.every((from) => canReach(from, place)),
      ) ?? -1
    );
  }

  private joinRun(start: number): boolean {
    const run = this.runFrom(start);
    const index = run.indexOf(start);
    for (let length = run.length; length >= 2; length--) {
      const first = Math.min(index, run.length - length);
      if (this.joinAccesses(run.slice(first, first + length))) return true;
    }
    return false;
  }

  private joinAccesses(positions: readonly number[]): boolean {
    const place = this.meetingPlace(positions);
    if (place < 0) return false;
    const accesses = positions.map((at) => this.instructions[at]);
    const [, base] = accesses[0].operands;
    const last = Math.max(...positions);
    // Wherever they meet, everything that is live anywhere along the way is left alone.
    let live = this.target.reservedRegisters;
    for (let at = Math.min(...positions); at <= last; at++) {
      if (!positions.includes(at)) live |= (this.liveAfter[at] & ~(1 << base)) | readSet(this.instructions[at]);
    }
    live |= this.liveAfter[last];
    const stepAt = place === last ? this.stepAfter(last, base) : -1;
    const stepBytes = stepAt < 0 ? 0 : stepOf(this.instructions[stepAt], base);
    let best: { code: MachineInstruction[]; takesStep: boolean } | null = null;
    let bestBytes = this.bytesOf(accesses, 0);
    for (const takesStep of stepBytes === 4 * accesses.length ? [false, true] : [false]) {
      for (const code of joinedForms(accesses, live, takesStep)) {
        const bytes = this.bytesOf(code, live) - (takesStep ? this.bytesOf([this.instructions[stepAt]], 0) : 0);
        if (bytes < bestBytes) [best, bestBytes] = [{ code, takesStep }, bytes];
      }
    }
    return best !== null && this.replace(best.takesStep ? [...positions, stepAt] : positions, place, best.code);
  }

  /** The position of the next instruction that touches the register, if it steps it; otherwise -1. */
  private stepAfter(position: number, register: number): number {
    const { instructions } = this;
    for (let at = position + 1; at < instructions.length && at < position + WINDOW && register !== SP; at++) {
      if (stepOf(instructions[at], register) !== 0) return at;
      if ((readSet(instructions[at]) | writeSet(instructions[at])) & (1 << register)) break;
    }
    return -1;
  }

  private joinStep(position: number): void {
    const access = this.instructions[position];
    const [data, base, offsetBytes] = access.operands;
    const stepAt = data === base || !INDEXABLE.test(access.name) ? -1 : this.stepAfter(position, base);
    if (stepAt < 0) return;
    const step = this.instructions[stepAt];
    const stepBytes = stepOf(step, base);
    if (offsetBytes !== 0 && offsetBytes !== stepBytes) return;
    const { loads } = access.opcode;
    const name = access.name.replace(".i", offsetBytes === 0 ? ".post" : ".pre");
    const forms = [access.become(name, loads ? [data, base, base, stepBytes] : [base, data, base, stepBytes])];
    if (offsetBytes === 0 && stepBytes === 4 && isWordAccess(access))
      forms.unshift(access.become(loads ? "ldm.wb" : "stm.wb", [base, base, 1 << data]));
    const before = this.bytesOf([access], 0) + plainBytes(step, this.target);
    const form = forms.find((each) => this.bytesOf([each], 0) < before);
    if (form) this.replace([position, stepAt], position, [form]);
  }
}

/** Every sequence that does what the accesses do, and if `takesStep` leaves their base just past them. */
function joinedForms(
  accesses: readonly MachineInstruction[],
  live: number,
  takesStep: boolean,
): MachineInstruction[][] {
  const [model] = accesses;
  const [, base, offsetBytes] = model.operands;
  const { loads } = model.opcode;
  const registers = accesses.map(({ operands }) => operands[0]);
  const list = registers.reduce((set, register) => set | (1 << register), 0);
  const forms: MachineInstruction[][] = [];
  // An interrupted ldrd whose first register is its base can go wrong on early Cortex-M3s (erratum 602117).
  if (registers.length === 2 && !takesStep && !(loads && registers[0] === base))
    forms.push([model.become(loads ? "ldrd.i" : "strd.i", [...registers, base, offsetBytes])]);
  if (!registers.every((register, at) => at === 0 || register > registers[at - 1])) return forms;
  const name = loads ? "ldm" : "stm";
  const inPlace = (from: number): MachineInstruction => model.become(name, [from, list]);
  const stepping = (from: number): MachineInstruction => model.become(`${name}.wb`, [from, from, list]);
  const isListed = (list >> base) & 1;
  if (takesStep) return offsetBytes === 0 && !isListed ? [[stepping(base)]] : [];
  if (offsetBytes === 0) {
    forms.push([inPlace(base)]);
    if (base !== SP && !isListed)
      forms.push(
        (live >> base) & 1
          ? [stepping(base), model.beside("sub.i", [base, base, 4 * registers.length])]
          : [stepping(base)],
      );
  }
  for (const scratch of positionsOf(LOW_REGISTERS & (loads ? list | (~live & (1 << base)) : ~live & ~list))) {
    const address =
      offsetBytes === 0 ? model.beside("mov.r", [scratch, base]) : model.beside("add.i", [scratch, base, offsetBytes]);
    forms.push([address, (list >> scratch) & 1 ? inPlace(scratch) : stepping(scratch)]);
  }
  return forms;
}

/** vmov s0, r0; vmov s1, r1  =>  vmov d0, r0, r1, and the same the other way. */
function joinFloatMoves({ instructions }: MachineBlock): void {
  for (let at = 0; at + 1 < instructions.length; at++) {
    const [first, second] = [instructions[at], instructions[at + 1]];
    const toCore = first.name === "vmov.to-core";
    if (first.opcode !== second.opcode || (!toCore && first.name !== "vmov.from-core")) continue;
    const pairs = [first, second]
      .map(({ operands }) => (toCore ? [operands[1], operands[0]] : operands))
      .sort((a, b) => a[0] - b[0]);
    const [[lowHalf, low], [highHalf, high]] = pairs;
    if (lowHalf % 2 !== 0 || highHalf !== lowHalf + 1 || (toCore && low === high)) continue;
    const double = D0 + (lowHalf - S0) / 2;
    instructions.splice(at, 2, first.become(`${first.name}.f64`, toCore ? [low, high, double] : [double, low, high]));
  }
}

/** Needs liveness, real instructions and resolved slots. */
export function joinAccesses({ blocks, target }: MachineFunction): boolean {
  let changed = false;
  for (const block of blocks) {
    if (block.instructions.length <= 2) continue;
    const joiner = new BlockJoiner(block, target);
    joiner.run();
    joinFloatMoves(block);
    changed ||= joiner.changed;
  }
  return changed;
}
