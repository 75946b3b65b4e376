/** GNU's names for processors, architectures, extensions and FPUs, as options and directives give them. */
import { InputError } from "../support/errors.js";
import { Feature, knownCpus, makeTarget, type Target } from "../target/target.js";

const FLOAT_FEATURES = Feature.singleFloat | Feature.doubleFloat | Feature.fpv5;

/** Start-up files often name an A-profile unit; it stands for the M-profile one with its instructions. */
// biome-ignore format: a table
const fpuSynonyms = new Map(Object.entries({
  softvfp: "none", vfp: "fpv5-d16", vfpv2: "fpv5-d16", vfpv3: "fpv5-d16", "vfpv3-d16": "fpv5-d16", vfpv3xd: "fpv4-sp-d16",
  vfpv4: "fpv5-d16", "vfpv4-d16": "fpv5-d16", "fp-armv8": "fpv5-d16", "fp-armv8-fullfp16-d16": "fpv5-d16",
  "fp-armv8-fullfp16-sp-d16": "fpv5-sp-d16",
}));
const fpus = ["none", "fpv4-sp-d16", "fpv5-sp-d16", "fpv5-d16"];
/** They change nothing here: their instructions are either always there or, like MVE's, never. */
const inertExtensions = /^(no)?(sec|os|idiv|mve|mve\.fp|pacbti|cdecp\d|ras|lob|fp16)$/;

export function withFpu(target: Target, name: string): Target {
  const fpu = fpuSynonyms.get(name) ?? name;
  if (!fpus.includes(fpu))
    throw new InputError(`unknown FPU \`${name}\`; choose from softvfp, ${fpus.slice(1).join(", ")}`);
  const unit = makeTarget({ cpu: "cortex-m7", fpu, floatAbi: "softfp" }).features & FLOAT_FEATURES;
  return { ...target, fpu, features: (target.features & ~FLOAT_FEATURES) | unit };
}

export function withExtension(target: Target, name: string): Target {
  const { features } = target;
  const single = features & Feature.v8 ? "fpv5-sp-d16" : "fpv4-sp-d16";
  if (inertExtensions.test(name)) return target;
  if (name === "dsp") return { ...target, features: features | Feature.dsp };
  if (name === "nodsp") return { ...target, features: features & ~Feature.dsp };
  if (name === "nofp") return withFpu(target, "none");
  if (name === "fp") return features & Feature.singleFloat ? target : withFpu(target, single);
  if (name === "fpv5" || name === "nofp.dp") return withFpu(target, "fpv5-sp-d16");
  if (name === "fp.dp") return withFpu(target, "fpv5-d16");
  throw new InputError(
    `unknown extension \`${name}\`; choose from dsp, fp, fpv5, fp.dp, sec, and those with \`no\` in front`,
  );
}

/** The FPU and the float ABI stay as they were. */
function switched(old: Target | null, base: Target, extensions: readonly string[]): Target {
  const target = old ? { ...withFpu(base, old.fpu), floatAbi: old.floatAbi } : base;
  return extensions.reduce(withExtension, target);
}

/** As in `cortex-m33+nodsp`. */
export function withCpu(old: Target | null, text: string): Target {
  const [name, ...extensions] = text.split("+");
  const cpu = name.replace(/\.small-multiply$/, "");
  if (!knownCpus.has(cpu))
    throw new InputError(`unknown CPU \`${name}\`; choose from ${[...knownCpus.keys()].join(", ")}`);
  return switched(old, makeTarget({ cpu }), extensions);
}

/** As in `armv7e-m+fp`. The first CPU of that architecture stands for it, unless one is chosen already. */
export function withArchitecture(old: Target | null, text: string): Target {
  const [name, ...extensions] = text.split("+");
  const plain = (architecture: string): string => architecture.replace("-", "").replace("v6sm", "v6m");
  if (old && plain(old.architecture) === plain(name)) return extensions.reduce(withExtension, old);
  const cpu = [...knownCpus].find(([, { architecture }]) => plain(architecture) === plain(name))?.[0];
  if (!cpu) {
    const known = new Set(Array.from(knownCpus.values(), ({ architecture }) => architecture));
    throw new InputError(`\`${name}\` is not an M-profile architecture; choose from ${[...known].join(", ")}`);
  }
  const base = makeTarget({ cpu });
  return switched(old, base.features & Feature.v8 ? withExtension(base, "nodsp") : base, extensions);
}
