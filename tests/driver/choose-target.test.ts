import test from "ava";
import { chooseTarget } from "../../src/driver/choose-target.js";
import { parseModule } from "../../src/ir/parse/parse.js";
import { Feature, has } from "../../src/target/target.js";
import { tool } from "../support/tools.js";

function fromClang(flags: string) {
  const words = ["--target=arm-none-eabi", ...flags.split(" "), "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"];
  return parseModule(tool("clang", words, { input: "void f(void) {}" }), flags);
}

const bare = (triple: string) => parseModule(`target triple = "${triple}"\ndefine void @f() { ret void }`, triple);

test("the CPU, FPU and float ABI are those that clang was given", (t) => {
  const cases = {
    "-mcpu=cortex-m0plus": "cortex-m0plus none soft",
    "-mcpu=cortex-m4 -mfloat-abi=soft": "cortex-m4 none soft",
    "-mcpu=cortex-m4 -mfloat-abi=softfp": "cortex-m4 fpv4-sp-d16 softfp",
    "-mcpu=cortex-m7 -mfloat-abi=hard": "cortex-m7 fpv5-d16 hard",
    "-mcpu=cortex-m7 -mfloat-abi=hard -mfpu=fpv5-sp-d16": "cortex-m7 fpv5-sp-d16 hard",
    "-march=armv8-m.base": "cortex-m23 none soft",
    "-mcpu=cortex-m35p -mfloat-abi=hard": "cortex-m33 fpv5-sp-d16 hard",
  };
  for (const [flags, expected] of Object.entries(cases)) {
    const { cpu, fpu, floatAbi } = chooseTarget([fromClang(flags)], {});
    t.is(`${cpu} ${fpu} ${floatAbi}`, expected);
  }
});

test("restrictions in any one module hold for all", (t) => {
  const restricted = fromClang("-mcpu=cortex-m33+nodsp -mfloat-abi=soft -ffixed-r9 -mno-unaligned-access");
  const target = chooseTarget([fromClang("-mcpu=cortex-m33 -mfloat-abi=softfp"), restricted], {});
  t.like(target, { fpu: "none", reservedRegisters: 1 << 9, allowsUnaligned: false });
  t.false(has(target, Feature.dsp));
});

test("options beat the triple, which beats the defaults", (t) => {
  const defaults = { cpu: "cortex-m7", floatAbi: "hard" } as const;
  t.is(chooseTarget([bare("thumbv6m-none-eabi")], { cpu: "cortex-m3" }, defaults).cpu, "cortex-m3");
  t.like(chooseTarget([bare("thumbv7em-none-eabi")], {}, defaults), { cpu: "cortex-m4", floatAbi: "soft" });
  t.like(chooseTarget([bare("")], {}, defaults), defaults);
});

test("modules for different architectures or float ABIs are refused", (t) => {
  const soft = bare("thumbv7em-none-eabi");
  t.throws(() => chooseTarget([soft, bare("thumbv6m-none-eabi")], {}), { message: /another architecture/ });
  t.throws(() => chooseTarget([soft, bare("thumbv7em-none-eabihf")], {}), { message: /another float ABI/ });
});
