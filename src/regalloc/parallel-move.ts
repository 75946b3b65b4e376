/** Orders moves that are meant to happen at once. */
import type { MachineInstruction } from "../machine/instruction.js";
import { halvesOf } from "../machine/moves.js";
import { D0, S0 } from "../target/registers.js";
import { unitsOf } from "./numbering.js";

export interface Move {
  readonly to: number;
  readonly from: number;
}

export function isRealMove({ to, from }: Move): boolean {
  return to !== from;
}

function overlap(first: number, second: number): boolean {
  return first < S0 === second < S0 && (unitsOf(first) & unitsOf(second)) !== 0;
}

function saveOrRestore(model: MachineInstruction, saves: boolean, register: number): MachineInstruction {
  if (register < S0) return model.beside(saves ? "push" : "pop", [1 << register], "move");
  return model.beside(saves ? "vpush" : "vpop", [register | (1 << 8)], "move");
}

/** `scratch` is a core register that holds nothing and is in no move, or -1; without one a cycle uses the stack. */
export function sequenceMoves(
  moves: readonly Move[],
  scratch: number,
  model: MachineInstruction,
  into: MachineInstruction[],
): void {
  let pending = moves.filter(isRealMove);
  const stacked: number[] = [];
  while (pending.length > 0) {
    const ready =
      pending.length === 1 ? 0 : pending.findIndex(({ to }) => !pending.some(({ from }) => overlap(to, from)));
    if (ready >= 0) {
      const { to, from } = pending.splice(ready, 1)[0];
      into.push(model.beside("copy", [to, from], "move"));
    } else if (pending.some(({ to }) => to >= D0)) {
      pending = pending.flatMap(({ to, from }) =>
        halvesOf(to).map((half, at) => ({ to: half, from: halvesOf(from)[at] })),
      );
    } else if (scratch >= 0 && !pending.some(({ from }) => from === scratch)) {
      const [{ from: saved }] = pending;
      into.push(model.beside("copy", [scratch, saved], "move"));
      pending = pending.map(({ to, from }) => ({ to, from: from === saved ? scratch : from }));
    } else {
      const [{ to, from }] = pending.splice(0, 1);
      into.push(saveOrRestore(model, true, from));
      stacked.push(to);
    }
  }
  for (let at = stacked.length - 1; at >= 0; at--) into.push(saveOrRestore(model, false, stacked[at]));
}
