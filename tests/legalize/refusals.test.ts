import test from "ava";
import { parseModule } from "../../src/ir/parse/parse.js";
import { legalize } from "../../src/legalize/legalize.js";
import { InputError } from "../../src/support/errors.js";
import { makeTarget } from "../../src/target/target.js";

const refusals = [
  ["call void @llvm.made.up()", "declare void @llvm.made.up()", /the intrinsic 'llvm.made.up'/],
  ["%r = call i32 @llvm.arm.qadd(i32 %x, i32 %x)", "declare i32 @llvm.arm.qadd(i32, i32)", /'qadd' on cortex-m0/],
  ['call void asm "", "t"(float 1.0)', "", /constraint 't'/],
  ['call void asm "", "I"(i32 256)', "", /constraint 'I'/],
  ['call void asm "", "i"(i32 %x)', "", /constraint 'i'/],
  ['call void asm "", "r"(i128 1)', "", /constraint 'r'/],
  ["%r = fadd float 1.0, 2.0", "", /needs '__aeabi_fadd', inside '__aeabi_fadd'/],
] as const;

for (const [instruction, declaration, message] of refusals) {
  test(`refuses ${instruction}`, (t) => {
    const module = parseModule(
      `define void @__aeabi_fadd(i32 %x) {\n${instruction}\nret void\n}\n${declaration}`,
      "in.ll",
    );
    const context = { module, target: makeTarget({ cpu: "cortex-m0" }), isEnabled: () => true };
    const error = t.throws(() => legalize(module.functions()[0], context), { instanceOf: InputError, message });
    t.like(error.place, { file: "in.ll", line: 2 });
  });
}
