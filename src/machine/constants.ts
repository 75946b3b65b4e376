/** The shortest ways to put a known value in a register, minding that the narrow ones set flags. */
import { floatImmediate, isModifiedImmediate } from "../isa/immediates.js";
import { trailingZeros } from "../support/bits.js";
import { D0, S0 } from "../target/registers.js";
import { Feature, has, type Target } from "../target/target.js";
import type { MachineInstruction } from "./instruction.js";
import { ALL_FLAGS, N, Z } from "./register-set.js";
import type { Source } from "./source.js";

export const POOL_ENTRY_BYTES = 4;
export const LITERAL_BYTES = 2 + POOL_ENTRY_BYTES;

export function isByte(value: number): boolean {
  return value >>> 8 === 0;
}

/** Whether one 32-bit move makes the value. */
function fitsWideMove(value: number, target: Target): boolean {
  if (value >>> 16 === 0) return has(target, Feature.baseline);
  return has(target, Feature.thumb2) && (isModifiedImmediate(value) || isModifiedImmediate(~value));
}

/** A byte, and the operation on a register holding it that gives `value`. */
function twoStepRecipe(value: number): { byte: number; name: string; immediate: number } | null {
  const shift = trailingZeros(value);
  if (isByte(value >>> shift)) return { byte: value >>> shift, name: "lsl.i", immediate: shift };
  if (isByte(~value)) return { byte: ~value, name: "mvn.r", immediate: 0 };
  return isByte(value - 255) ? { byte: 255, name: "add.i", immediate: value - 255 } : null;
}

/** For a low register, with the flags free and no pool entry to share. */
export function numberBytes(value: number, target: Target): number {
  if (isByte(value)) return 2;
  return fitsWideMove(value, target) || twoStepRecipe(value) !== null ? 4 : LITERAL_BYTES;
}

function floatEncoding({ value, highWord }: Source, isDouble: boolean): number {
  return isDouble
    ? floatImmediate((BigInt(highWord) << 32n) | BigInt(value >>> 0), "f64")
    : floatImmediate(value, "f32");
}

/** What one more load of the source costs, given that its pool entry exists if it needs one. */
export function reloadBytes(source: Source, isFloat: boolean, target: Target): number {
  if (source.kind === "undefined") return 0;
  if (isFloat) return 4;
  if (source.kind === "slot-address") return source.value % 4 === 0 ? 2 : 4;
  return source.kind === "number" && numberBytes(source.value, target) === 4 ? 4 : 2;
}

/** The instructions for an allocated `constant` of a number or symbol, given what is `live` after it. */
export function expandConstant(
  constant: MachineInstruction,
  source: Source,
  live: number,
  target: Target,
  prefersPool: boolean,
): MachineInstruction[] {
  const [register] = constant.operands;
  const { value } = source;
  if (source.kind === "undefined") return [];
  if (source.kind === "number" && register >= S0) {
    const encoded = floatEncoding(source, register >= D0);
    if (encoded >= 0) return [constant.beside(register >= D0 ? "vmov.f64.i" : "vmov.f32.i", [register, encoded])];
  } else if (source.kind === "number") {
    if (isByte(value) && register < 8 && !(live & (N | Z))) return [constant.beside("mov.i", [register, value])];
    if (fitsWideMove(value, target)) {
      const isDirect = value >>> 16 === 0 || isModifiedImmediate(value);
      return [constant.beside(isDirect ? "mov.i" : "mvn.i", [register, isDirect ? value : ~value])];
    }
    const recipe = prefersPool || live & ALL_FLAGS ? null : twoStepRecipe(value);
    if (recipe !== null && register < 8) {
      const first = constant.beside("mov.i", [register, recipe.byte]);
      return [first, constant.beside(recipe.name, [register, register, recipe.immediate])];
    }
  }
  const literal = constant.beside("literal", [register]);
  literal.source = source;
  return [literal];
}
