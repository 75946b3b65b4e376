/** Decides the CPU, FPU and float ABI from the options, and from the IR's triple and attributes where they are silent. */
import type { IrFunction, Module } from "../ir/module.js";
import { parseTriple, type Triple } from "../ir/triple.js";
import { InputError, present, UsageError } from "../support/errors.js";
import { Feature, type FloatAbi, knownCpus, makeTarget, type Target } from "../target/target.js";

export interface TargetRequest {
  readonly cpu?: string;
  readonly fpu?: string;
  readonly floatAbi?: FloatAbi;
}

const fpusWeakestFirst = ["none", "fpv4-sp-d16", "fpv5-sp-d16", "fpv5-d16"];
/** Target features and function attributes that ask the back end for something that it does not do. */
const refusedRequests = Object.entries({
  "+execute-only": "execute-only code",
  "+long-calls": "long calls (-mlong-calls)",
  "instrument-function-entry-inlined": "profiling calls (-pg)",
  "patchable-function-entry": "a patchable entry",
  "branch-target-enforcement": "branch protection",
  "sign-return-address": "branch protection",
});

/** The parser has refused other targets' triples. */
const tripleOf = ({ triple }: Module): Triple => present(parseTriple(triple), "a Cortex-M triple");
const architectureOf = (module: Module): string | null => tripleOf(module).architecture;

function attributeText(subject: IrFunction, name: string): string {
  const value = subject.prototype.attributes.get(name);
  return typeof value === "string" ? value : "";
}

function refuseUnsupported(module: Module): void {
  for (const subject of module.functions()) {
    const features = attributeText(subject, "target-features");
    for (const [name, what] of refusedRequests) {
      const isAsked = subject.hasAttribute(name) && !/^(false|none|0)$/.test(attributeText(subject, name));
      if (isAsked || features.includes(name)) {
        throw new InputError(`'${subject.name}' asks for ${what}, which is not supported`, subject.origin);
      }
    }
  }
}

function cpuOf(module: Module): string | undefined {
  const named = module.functions().map((subject) => attributeText(subject, "target-cpu"));
  const cpu = named.find((name) => knownCpus.has(name));
  return cpu ?? [...knownCpus].find(([, candidate]) => candidate.architecture === architectureOf(module))?.[0];
}

function fpuOf(features: ReadonlySet<string>): string {
  const names = [...features].filter((feature) => /^\+(vfp4|fp-armv8)/.test(feature));
  if (names.length === 0 || features.has("+soft-float")) return "none";
  if (!names.some((name) => name.startsWith("+fp-armv8"))) return "fpv4-sp-d16";
  return features.has("-fp64") || names.every((name) => name.endsWith("sp")) ? "fpv5-sp-d16" : "fpv5-d16";
}

/** The one value that all the inputs with an opinion have. */
function agreed<T>(inputs: readonly Module[], what: string, read: (input: Module) => T): T | undefined {
  const [first, ...others] = inputs.filter((module) => module.triple !== "");
  const dissenter = others.find((input) => read(input) !== read(first));
  if (!dissenter) return first && read(first);
  throw new InputError(
    `'${dissenter.triple}' has another ${what} than '${first.triple}' in ${first.targetOrigin.file}`,
    dissenter.targetOrigin,
  );
}

/** `defaults` are for inputs with no triple. Where functions differ, the result is what all of them allow. */
export function chooseTarget(inputs: readonly Module[], request: TargetRequest, defaults: TargetRequest = {}): Target {
  inputs.forEach(refuseUnsupported);
  if (!request.cpu) agreed(inputs, "architecture", architectureOf);
  const ownCpu = inputs.map(cpuOf).find(Boolean);
  const cpu = request.cpu ?? ownCpu ?? defaults.cpu;
  if (!cpu) throw new UsageError("the input does not say which CPU it is for; give --cpu, as in --cpu cortex-m0");

  const lists = inputs.flatMap((module) => module.functions().map((f) => attributeText(f, "target-features")));
  const featureSets = [...new Set(lists)].filter(Boolean).map((list) => new Set(list.split(",")));
  // What the IR says of its own CPU's options does not hold for another CPU.
  const optionSets = cpu === ownCpu ? featureSets : [];
  const ownFpu = fpusWeakestFirst.find((fpu) => optionSets.some((features) => fpuOf(features) === fpu));
  const fpu = request.fpu ?? (ownFpu === "none" ? undefined : ownFpu);
  const isHard = (input: Module): boolean => tripleOf(input).isHardFloat;
  const ownAbi = (): FloatAbi | undefined => {
    const hard = agreed(inputs, "float ABI", isHard);
    if (hard === undefined) return cpu === defaults.cpu ? defaults.floatAbi : undefined;
    return hard ? "hard" : undefined;
  };
  const floatAbi = request.floatAbi ?? ownAbi() ?? (fpu && fpu !== "none" ? "softfp" : "soft");

  let reservedRegisters = 0;
  for (const [, register] of lists.join().matchAll(/\+reserve-r(\d+)/g)) reservedRegisters |= 1 << Number(register);
  const strictAlign = featureSets.some((features) => features.has("+strict-align"));
  const target = makeTarget({ cpu, fpu, floatAbi, strictAlign, reservedRegisters });
  const lacksDsp = optionSets.some((features) => features.has("-dsp"));
  return lacksDsp ? { ...target, features: target.features & ~Feature.dsp } : target;
}

/** Modules that differ in this cannot be compiled as one. */
export function sharedSettings({ dataLayout, flags }: Module, target: Target): string {
  return JSON.stringify([target, dataLayout, flags.get("wchar_size"), flags.get("min_enum_size")]);
}
