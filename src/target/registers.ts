/** One numbering of registers for every stage: r0-r15 are 0-15, s0-s31 are 16-47 and d0-d15 are 48-63. */
export const IP = 12;
export const SP = 13;
export const LR = 14;
export const PC = 15;
export const S0 = 16;
export const D0 = 48;
export const REGISTER_COUNT = 64;

/** Sets of core registers are masks with bit N for rN. */
export const LOW_REGISTERS = 0xff;

const coreNames = [...Array.from({ length: SP }, (_, register) => `r${register}`), "sp", "lr", "pc"];

export function registerName(register: number): string {
  if (register >= D0) return `d${register - D0}`;
  if (register >= S0) return `s${register - S0}`;
  return coreNames[register] ?? `r${register}`;
}
