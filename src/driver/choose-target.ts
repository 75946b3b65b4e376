/** Decides the CPU, FPU and float ABI from the options, and from the IR's triple and attributes where they are silent. */
import type { IrFunction, Module } from "../ir/module.js";
import { InputError, type Place, UsageError } from "../support/errors.js";
import { Feature, type FloatAbi, knownCpus, makeTarget, type Target } from "../target/target.js";

export interface TargetRequest {
  readonly cpu?: string;
  readonly fpu?: string;
  readonly floatAbi?: FloatAbi;
}

/** A module, with the place of its triple. */
export interface PlacedModule {
  readonly module: Module;
  readonly place: Place;
}

const fpusWeakestFirst = ["none", "fpv4-sp-d16", "fpv5-sp-d16", "fpv5-d16"];
const refusedFeatures = { "+execute-only": "execute-only code", "+long-calls": "long calls (-mlong-calls)" };

/** "" if the triple names no architecture, as `arm-none-eabi` does. */
function architectureOf({ module, place }: PlacedModule): string {
  const match = module.triple.match(/^(?:(?:thumb|arm)(v[^-]+)?(?:-(?!.*(?:apple|darwin|macho|windows)).*)?)?$/);
  const version = match?.[1]?.replace("v6s", "v6");
  if (match && !version) return "";
  for (const { architecture } of knownCpus.values()) {
    if (architecture.replace("-", "") === `arm${version}`) return architecture;
  }
  throw new InputError(
    `the target triple '${module.triple}' is not Cortex-M; give clang --target=arm-none-eabi -mcpu=cortex-m...`,
    place,
  );
}

function attributeText(subject: IrFunction, name: string): string {
  const value = subject.prototype.attributes.get(name);
  return typeof value === "string" ? value : "";
}

function refuseUnsupported({ module, place }: PlacedModule): void {
  if (module.flags.get("PIC Level") || module.flags.get("PIE Level")) {
    throw new InputError("position-independent code (-fpic, -fpie) is not supported", place);
  }
  for (const subject of module.functions()) {
    for (const [feature, what] of Object.entries(refusedFeatures)) {
      if (attributeText(subject, "target-features").includes(feature)) {
        throw new InputError(`'${subject.name}' asks for ${what}, which is not supported`, subject.origin);
      }
    }
  }
}

function cpuOf(input: PlacedModule, architecture: string): string | undefined {
  const named = input.module.functions().map((subject) => attributeText(subject, "target-cpu"));
  const cpu = named.find((name) => knownCpus.has(name));
  return cpu ?? [...knownCpus].find(([, candidate]) => candidate.architecture === architecture)?.[0];
}

function fpuOf(features: ReadonlySet<string>): string {
  const names = [...features].filter((feature) => /^\+(vfp4|fp-armv8)/.test(feature));
  if (names.length === 0 || features.has("+soft-float")) return "none";
  if (!names.some((name) => name.startsWith("+fp-armv8"))) return "fpv4-sp-d16";
  return features.has("-fp64") || names.every((name) => name.endsWith("sp")) ? "fpv5-sp-d16" : "fpv5-d16";
}

/** The one value that all the inputs with an opinion have. */
function agreed<T>(inputs: readonly PlacedModule[], what: string, read: (input: PlacedModule) => T): T | undefined {
  const [first, ...others] = inputs.filter(({ module }) => module.triple !== "");
  const dissenter = others.find((input) => read(input) !== read(first));
  if (!dissenter) return first && read(first);
  throw new InputError(
    `'${dissenter.module.triple}' has another ${what} than '${first.module.triple}' in ${first.place.file}`,
    dissenter.place,
  );
}

/** `defaultCpu` is for inputs that name none. Where functions differ, the result is what all of them allow. */
export function chooseTarget(inputs: readonly PlacedModule[], request: TargetRequest, defaultCpu?: string): Target {
  const architectures = inputs.map(architectureOf);
  inputs.forEach(refuseUnsupported);
  if (!request.cpu) agreed(inputs, "architecture", architectureOf);
  const ownCpu = inputs.map((input, at) => cpuOf(input, architectures[at])).find(Boolean);
  const cpu = request.cpu ?? ownCpu ?? defaultCpu;
  if (!cpu) throw new UsageError("the input does not say which CPU it is for; give --cpu, as in --cpu cortex-m0");

  const lists = inputs.flatMap(({ module }) => module.functions().map((f) => attributeText(f, "target-features")));
  const featureSets = [...new Set(lists)].filter(Boolean).map((list) => new Set(list.split(",")));
  // What the IR says of its own CPU's options does not hold for another CPU.
  const optionSets = cpu === ownCpu ? featureSets : [];
  const ownFpu = fpusWeakestFirst.find((fpu) => optionSets.some((features) => fpuOf(features) === fpu));
  const fpu = request.fpu ?? (ownFpu === "none" ? undefined : ownFpu);
  const isHard = (): boolean => agreed(inputs, "float ABI", ({ module }) => module.triple.endsWith("hf")) ?? false;
  const floatAbi = request.floatAbi ?? (isHard() ? "hard" : fpu && fpu !== "none" ? "softfp" : "soft");

  let reservedRegisters = 0;
  for (const [, register] of lists.join().matchAll(/\+reserve-r(\d+)/g)) reservedRegisters |= 1 << Number(register);
  const strictAlign = featureSets.some((features) => features.has("+strict-align"));
  const target = makeTarget({ cpu, fpu, floatAbi, strictAlign, reservedRegisters });
  const lacksDsp = optionSets.some((features) => features.has("-dsp"));
  return lacksDsp ? { ...target, features: target.features & ~Feature.dsp } : target;
}
