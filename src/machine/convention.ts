/** A calling convention is data on each function. AAPCS is one value of it. */
import type { Instruction } from "../ir/instruction.js";
import type { Location, Signature } from "../ir/legal.js";
import { IP, LR } from "../target/registers.js";

/** A parameter or result that is not passed at all, since nothing reads it. */
export const NOWHERE = 255;

export const ARGUMENT_REGISTERS = 0xf;
export const CALLER_SAVED = ARGUMENT_REGISTERS | (1 << IP) | (1 << LR);
export const CALLER_SAVED_FLOATS = 0xffff;
export const FRAME_POINTER = 7;

export interface Convention extends Signature {
  readonly parameters: readonly Location[];
  /** The core registers that it may destroy. A parameter's register that is not here still holds it afterwards. */
  readonly clobbers: number;
  /** The same for s0-s31. */
  readonly floatClobbers: number;
  /** Whether it, or anything that it calls, relies on sp being a multiple of 8. */
  readonly needsAlignedStack: boolean;
  /** Whether it returns with N and Z describing its one result, so that callers need no compare. */
  readonly testsResult: boolean;
  /** It belongs to a function of this module, and may yet be fitted to it. */
  readonly isOpen: boolean;
}

export function standardConvention({ parameters, results, stackBytes, pushedRegisters }: Signature): Convention {
  return {
    parameters,
    results,
    stackBytes,
    pushedRegisters,
    clobbers: CALLER_SAVED | coreRegistersAmong(parameters) | coreRegistersAmong(results),
    floatClobbers: CALLER_SAVED_FLOATS,
    needsAlignedStack: true,
    testsResult: false,
    isOpen: false,
  };
}

export function coreRegistersAmong(locations: readonly Location[]): number {
  let set = 0;
  for (let at = 0; at < locations.length; at++) if (locations[at] >= 0 && locations[at] < IP) set |= 1 << locations[at];
  return set;
}

/** The convention that a call in legal IR must follow. */
export type ConventionLookup = (call: Instruction, signature: Signature) => Convention;

export const alwaysStandard: ConventionLookup = (_call, signature) => standardConvention(signature);
