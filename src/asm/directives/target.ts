/** The processor, the syntax and the build attributes. */
import { InputError } from "../../support/errors.js";
import type { Target } from "../../target/target.js";
import type { Assembler } from "../assembler.js";
import { withArchitecture, withCpu, withExtension, withFpu } from "../machine.js";
import { type Directive, type Directives, MAX_WORD, taking } from "./arguments.js";

/** From "Addenda to the ABI for the Arm Architecture", without `Tag_`, in lower case. */
// biome-ignore format: a table
const tagsByName = new Map(Object.entries({
  cpu_raw_name: 4, cpu_name: 5, cpu_arch: 6, cpu_arch_profile: 7, arm_isa_use: 8, thumb_isa_use: 9, fp_arch: 10,
  vfp_arch: 10, wmmx_arch: 11, advanced_simd_arch: 12, pcs_config: 13, abi_pcs_r9_use: 14, abi_pcs_rw_data: 15,
  abi_pcs_ro_data: 16, abi_pcs_got_use: 17, abi_pcs_wchar_t: 18, abi_fp_rounding: 19, abi_fp_denormal: 20,
  abi_fp_exceptions: 21, abi_fp_user_exceptions: 22, abi_fp_number_model: 23, abi_align_needed: 24,
  abi_align8_needed: 24, abi_align_preserved: 25, abi_align8_preserved: 25, abi_enum_size: 26, abi_hardfp_use: 27,
  abi_vfp_args: 28, abi_wmmx_args: 29, abi_optimization_goals: 30, abi_fp_optimization_goals: 31,
  cpu_unaligned_access: 34, fp_hp_extension: 36, vfp_hp_extension: 36, abi_fp_16bit_format: 38, mpextension_use: 42,
  div_use: 44, dsp_extension: 46, mve_arch: 48, pac_extension: 50, bti_extension: 52, nodefaults: 64,
  also_compatible_with: 65, t2ee_use: 66, conformance: 67, virtualization_use: 68, bti_use: 74, pacret_use: 76,
}));
const COMPATIBILITY_TAG = 32;

const setAttribute = taking(3, ({ program }, given) => {
  const named =
    given.list[0]?.kind === "word" ? tagsByName.get(given.name(0).toLowerCase().replace(/^tag_/, "")) : undefined;
  const tag = named ?? given.integer(0, 4, MAX_WORD);
  if (tag === COMPATIBILITY_TAG || given.has(2))
    throw new InputError("Tag_compatibility, with its two values, is not supported");
  const isText = tag === 4 || tag === 5 || (tag > COMPATIBILITY_TAG && tag % 2 === 1);
  program.attributes.set(tag, isText ? given.text(1) : given.integer(1, 0, MAX_WORD));
});

function retargeting(change: (assembler: Assembler, name: string) => Target): Directive {
  return (assembler) => {
    assembler.target = change(assembler, assembler.read("Choice"));
    assembler.forgetLines();
  };
}

function refuseArm(): never {
  throw new InputError("Cortex-M processors run only Thumb code, not Arm code");
}

export const targetDirectives: Directives = {
  ".cpu": retargeting(({ target }, name) => withCpu(target, name)),
  ".arch": retargeting(({ target }, name) => withArchitecture(target, name)),
  ".arch_extension": retargeting((assembler, name) => withExtension(assembler.requireTarget(), name)),
  ".fpu": retargeting((assembler, name) => withFpu(assembler.requireTarget(), name)),
  ".eabi_attribute": setAttribute,
  ".syntax": (assembler) => {
    const name = assembler.read("Choice");
    if (name !== "unified" && name !== "divided") throw new InputError("the syntax is `unified` or `divided`");
    return () => {
      if (assembler.isUnified !== (name === "unified")) assembler.forgetLines();
      assembler.isUnified = name === "unified";
    };
  },
  ".thumb .force_thumb": taking(0, () => {}),
  ".arm": refuseArm,
  ".code": taking(1, (_, given) => {
    if (given.integer(0, 16, 32) !== 16) refuseArm();
  }),
};
