/** Operands that are written as words. Keys are lower case; where several have one value, the first is printed. */
import { registerName, SP } from "../target/registers.js";
import { Condition } from "./instruction.js";

export type Names = ReadonlyMap<string, number>;

export const conditionNames: Names = new Map([
  ...Object.entries(Condition),
  ["cs", Condition.hs],
  ["cc", Condition.lo],
]);

// biome-ignore format: a table
export const barrierOptions: Names = new Map(Object.entries({
  sy: 15, st: 14, ish: 11, ishst: 10, nsh: 7, nshst: 6, osh: 3, oshst: 2,
}));

export const interruptMasks: Names = new Map(Object.entries({ f: 1, i: 2, if: 3, fi: 3 }));

/** SYSm values, as `mrs` names them. */
// biome-ignore format: a table
export const specialRegisters: Names = new Map(Object.entries({
  apsr: 0, iapsr: 1, eapsr: 2, xpsr: 3, psr: 3, ipsr: 5, epsr: 6, iepsr: 7, msp: 8, psp: 9, msplim: 10, psplim: 11,
  primask: 16, basepri: 17, basepri_max: 18, faultmask: 19, control: 20,
  msp_ns: 0x88, psp_ns: 0x89, msplim_ns: 0x8a, psplim_ns: 0x8b,
  primask_ns: 0x90, basepri_ns: 0x91, faultmask_ns: 0x93, control_ns: 0x94, sp_ns: 0x98,
}));

/** For `msr`: SYSm, and above it how the mask field differs from its usual 0b10. */
export const writableSpecialRegisters: Names = new Map([
  ...["apsr", "iapsr", "eapsr", "xpsr"].flatMap((name, sysm): [string, number][] => [
    [`${name}_nzcvq`, sysm],
    [`${name}_nzcvqg`, 0x100 | sysm],
    [`${name}_g`, 0x300 | sysm],
  ]),
  ...specialRegisters,
]);

function numbered(prefix: string): [string, number][] {
  return Array.from({ length: 16 }, (_, number) => [`${prefix}${number}`, number]);
}

export const coprocessors: Names = new Map(numbered("p"));
export const coprocessorRegisters: Names = new Map([...numbered("c"), ...numbered("cr")]);

export function nameOf(names: Names, value: number): string | undefined {
  for (const [name, candidate] of names) if (candidate === value) return name;
  return undefined;
}

/** Runs of three or more become ranges: "r0-r3, r5, lr". */
export function coreListText(mask: number): string {
  const parts: string[] = [];
  for (let first = 0; first < 16; first++) {
    if (((mask >> first) & 1) === 0) continue;
    let last = first;
    while (last + 1 < SP && (mask >> (last + 1)) & 1) last++;
    if (last - first < 2) last = first;
    parts.push(last === first ? registerName(first) : `${registerName(first)}-${registerName(last)}`);
    first = last;
  }
  return parts.join(", ");
}
