/**
 * The allocation checker's other half. That one trusts what each call says of its callee; this one holds every such
 * claim against the callee's finished code: where it takes its arguments and leaves its results, and which registers
 * are the same on every path to a return, as found by following them through pushes and pops.
 */

import type { Line } from "../finish/listing.js";
import type { IrFunction } from "../ir/module.js";
import { Condition } from "../isa/instruction.js";
import { CALLER_SAVED, CALLER_SAVED_FLOATS, type Convention, NOWHERE } from "../machine/convention.js";
import type { Boundary, MachineInstruction } from "../machine/instruction.js";
import { floatUnits, writeSet } from "../machine/register-set.js";
import { lowMask, positionsOf } from "../support/bits.js";
import { fail } from "../support/errors.js";
import { PC, S0, SP } from "../target/registers.js";
import { Text } from "./repeats.js";

export interface CheckedFunction {
  readonly owner: IrFunction;
  readonly lines: readonly Line[];
  /** What it was compiled for. */
  readonly convention: Convention;
  /** Whether a stranger may call it. */
  readonly isPublic: boolean;
}

/** A register's value on entry is a multiple of this, and an address on the stack is `STACK_TOP` plus its offset. */
const ENTRY_SPACING = 2 ** 40;
const STACK_TOP = 1 << 30;
const UNKNOWN = -1;
/** These stand for a frame that is too large for an immediate, and for saved floats; the epilogue takes them off again. */
const FLOAT_AREA_BYTES = 128;
const LARGE_FRAME_BYTES = 1 << 28;

/** By register, or by address on the stack. Absent means unknown. */
type State = Map<number, number>;

type Clobbers = Pick<Convention, "clobbers" | "floatClobbers">;

const isExit = ({ opcode }: MachineInstruction): boolean => opcode.kind === "return" || opcode.kind === "tail-call";

function registersIn(core: number, floats: number): number[] {
  return [...positionsOf(core), ...positionsOf(floats).map((unit) => S0 + unit)];
}

function put(state: State, place: number, value: number): void {
  if (value === UNKNOWN) state.delete(place);
  else state.set(place, value);
}

function step(state: State, instruction: MachineInstruction): void {
  const { name, operands, opcode } = instruction;
  const valueAt = (place: number): number => state.get(place) ?? UNKNOWN;
  const sp = valueAt(SP);
  const move = (register: number, bytes: number): void =>
    put(state, register, valueAt(register) === UNKNOWN ? UNKNOWN : valueAt(register) + bytes);
  const moveStack = (bytes: number): void => move(SP, bytes);
  if (name === "push") {
    const registers = positionsOf(operands[0]);
    registers.forEach((register, at) => {
      if (sp !== UNKNOWN) put(state, sp - 4 * (registers.length - at), valueAt(register));
    });
    moveStack(-4 * registers.length);
  } else if (name === "pop" || opcode.kind === "return") {
    const registers = positionsOf(operands[name === "pop" ? 0 : operands.length - 2]);
    for (const [at, register] of registers.entries()) put(state, register, sp === UNKNOWN ? sp : valueAt(sp + 4 * at));
    moveStack(4 * registers.length);
  } else if (name === "vpush" || name === "vpop") moveStack(name === "vpush" ? -FLOAT_AREA_BYTES : FLOAT_AREA_BYTES);
  else if (name === "mov.r" && instruction.condition === Condition.al && operands[0] < S0)
    put(state, operands[0], valueAt(operands[1]));
  else if (
    operands[0] === operands[1] &&
    (name === "add.i" || name === "sub.i") &&
    instruction.condition === Condition.al
  )
    move(operands[0], name === "add.i" ? operands[2] : -operands[2]);
  else if (name === "ldm.wb" || name === "stm.wb") {
    // A base that must be kept is stepped back afterwards.
    const registers = positionsOf(operands[2]);
    move(operands[0], 4 * registers.length);
    for (const register of opcode.loads ? registers : []) state.delete(register);
  } else if (operands[0] === SP && name === "add.r" && instruction.madeBy === "frame")
    moveStack(sp > STACK_TOP - LARGE_FRAME_BYTES ? -LARGE_FRAME_BYTES : LARGE_FRAME_BYTES);
  else if (name === "ldr.i" && operands[1] === SP && instruction.madeBy === "frame")
    put(state, operands[0], sp === UNKNOWN ? sp : valueAt(sp + operands[2]));
  else {
    const results = operands.slice(0, instruction.defCount).filter((register) => register >= S0);
    const floats = results.reduce((set, each) => set | floatUnits(each), instruction.boundary?.floatClobbers ?? 0);
    for (const register of registersIn(writeSet(instruction) & lowMask(PC), floats)) state.delete(register);
  }
}

/** Keeps only what `other` agrees with. Returns whether anything was lost. */
function narrow(known: State, other: State): boolean {
  const { size } = known;
  for (const [place, value] of known) if (other.get(place) !== value) known.delete(place);
  return known.size < size;
}

/** The registers that some path to a return leaves changed. */
function changedRegisters(lines: readonly Line[]): Set<number> {
  const text = new Text([lines], false);
  const entry: State = new Map(
    registersIn(lowMask(SP), CALLER_SAVED_FLOATS).map((register) => [register, (register + 1) * ENTRY_SPACING]),
  );
  const states: (State | undefined)[] = [entry.set(SP, STACK_TOP)];
  const changed = new Set<number>();
  for (const pending = lines.length > 0 ? [0] : []; pending.length > 0; ) {
    const at = pending.pop() as number;
    const state = new Map(states[at]);
    const { instruction } = lines[at];
    step(state, instruction);
    if (isExit(instruction))
      for (const [register, value] of entry) if (state.get(register) !== value) changed.add(register);
    for (const next of text.successorsOf(at)) {
      const known = states[next];
      if (known === undefined) states[next] = new Map(state);
      if (known === undefined || narrow(known, state)) pending.push(next);
    }
  }
  return changed;
}

/** The name of a changed register that was not allowed to change. */
function lostRegister(changed: ReadonlySet<number>, { clobbers, floatClobbers }: Clobbers): string | undefined {
  const allowed = registersIn(clobbers, floatClobbers);
  const lost = [...changed].find((register) => !allowed.includes(register));
  return lost === undefined ? lost : lost < S0 ? `r${lost}` : `s${lost - S0}`;
}

function faultOf(
  call: MachineInstruction,
  claim: Boundary,
  callee: CheckedFunction,
  changed: ReadonlySet<number>,
): string | null {
  const [assumed, actual] = [claim.convention, callee.convention];
  if (assumed === null || !assumed.isOpen) return null;
  if (`${assumed.parameters}:${assumed.results}` !== `${actual.parameters}:${actual.results}`)
    return "passes values in other places than it expects";
  const passed = call.operands.slice(call.defCount, call.registerCount);
  if (`${passed}` !== `${actual.parameters.filter((location) => location >= 0 && location !== NOWHERE)}`)
    return "leaves out an argument";
  if (assumed.testsResult && !actual.testsResult) return "relies on flags that it does not set";
  const lost = lostRegister(changed, claim);
  return lost === undefined ? null : `relies on ${lost}, which it changes`;
}

export function checkCalls(functions: readonly CheckedFunction[]): void {
  const isChecked = ({ owner }: CheckedFunction): boolean =>
    !owner.hasAttribute("naked") && !owner.hasAttribute("interrupt");
  const effects = new Map<string, [CheckedFunction, Set<number>]>();
  for (const each of functions.filter(isChecked)) {
    const { owner, lines, convention, isPublic } = each;
    const changed = changedRegisters(lines);
    const lost = lostRegister(changed, isPublic ? { ...convention, clobbers: CALLER_SAVED } : convention);
    if (lost !== undefined) fail(`'${owner.name}' changes ${lost}, which its convention preserves`);
    effects.set(owner.name, [each, changed]);
  }
  for (const { owner, lines } of functions) {
    for (const { instruction } of lines) {
      const { boundary } = instruction;
      const effect = effects.get(boundary?.callee?.name ?? "");
      const fault = boundary && effect && faultOf(instruction, boundary, ...effect);
      if (fault) fail(`a call from '${owner.name}' to '${effect?.[0].owner.name}' ${fault}`);
    }
  }
}
