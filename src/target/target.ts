/** What the processor can do and how floats are passed. The CPUs themselves are data, in targets/cpus.json. */
import cpus from "../../targets/cpus.json" with { type: "json" };
import { UsageError } from "../support/errors.js";

export const Feature = {
  /** What Armv8-M baseline and Armv7-M add to Armv6-M: b.w, cbz, movw, movt, division and exclusives. */
  baseline: 1,
  thumb2: 2,
  dsp: 4,
  /** Acquire and release accesses, stack limits and the security instructions. */
  v8: 8,
  singleFloat: 16,
  doubleFloat: 32,
  fpv5: 64,
} as const;

const fpuFeatures: Readonly<Record<string, number>> = {
  none: 0,
  "fpv4-sp-d16": Feature.singleFloat,
  "fpv5-sp-d16": Feature.singleFloat | Feature.fpv5,
  "fpv5-d16": Feature.singleFloat | Feature.doubleFloat | Feature.fpv5,
};

export type FloatAbi = "soft" | "softfp" | "hard";

interface Cpu {
  readonly architecture: string;
  readonly features: readonly string[];
  /** The first is the default. */
  readonly fpus: readonly string[];
}

export interface Target {
  readonly cpu: string;
  readonly architecture: string;
  readonly fpu: string;
  readonly floatAbi: FloatAbi;
  /** A set of `Feature` bits. */
  readonly features: number;
  /** Whether plain ldr, str, ldrh and strh may be unaligned. */
  readonly allowsUnaligned: boolean;
  /** Bit N set: generated code leaves rN alone. */
  readonly reservedRegisters: number;
}

export interface TargetChoice {
  readonly cpu: string;
  readonly fpu?: string;
  readonly floatAbi?: FloatAbi;
  readonly strictAlign?: boolean;
  readonly reservedRegisters?: number;
}

export const knownCpus: ReadonlyMap<string, Cpu> = new Map(Object.entries(cpus));

export function makeTarget(choice: TargetChoice): Target {
  const cpu = knownCpus.get(choice.cpu);
  if (!cpu) throw new UsageError(`unknown CPU '${choice.cpu}'; choose from ${[...knownCpus.keys()].join(", ")}`);
  const floatAbi = choice.floatAbi ?? "soft";
  const fpu = floatAbi === "soft" ? "none" : (choice.fpu ?? cpu.fpus[0] ?? "none");
  if (!Object.hasOwn(fpuFeatures, fpu)) {
    throw new UsageError(`unknown FPU '${fpu}'; choose from ${Object.keys(fpuFeatures).join(", ")}`);
  }
  if (fpu !== "none" && cpu.fpus.length === 0) throw new UsageError(`${choice.cpu} cannot have an FPU`);
  if (floatAbi === "hard" && fpu === "none") throw new UsageError(`the hard float ABI needs an FPU on ${choice.cpu}`);
  let features = fpuFeatures[fpu];
  for (const [name, bit] of Object.entries(Feature)) if (cpu.features.includes(name)) features |= bit;
  return {
    cpu: choice.cpu,
    architecture: cpu.architecture,
    fpu,
    floatAbi,
    features,
    allowsUnaligned: (features & Feature.thumb2) !== 0 && !choice.strictAlign,
    reservedRegisters: choice.reservedRegisters ?? 0,
  };
}

export function has(target: Target, features: number): boolean {
  return (target.features & features) === features;
}
