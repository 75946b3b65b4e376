import test from "ava";
import fc from "fast-check";
import { lowerFunction, selectFunction } from "../../src/driver/compile-function.js";
import { PassRunner } from "../../src/driver/pass-runner.js";
import { parseModule } from "../../src/ir/parse/parse.js";
import { alwaysStandard, standardConvention } from "../../src/machine/convention.js";
import { MachineInstruction } from "../../src/machine/instruction.js";
import { opcodeNamed } from "../../src/machine/opcode.js";
import { checkAllocation } from "../../src/regalloc/check.js";
import { sequenceMoves } from "../../src/regalloc/parallel-move.js";
import { Pressure } from "../../src/regalloc/pressure.js";
import { rewrite } from "../../src/regalloc/rewrite.js";
import { Spiller } from "../../src/regalloc/spill.js";
import { Webs } from "../../src/regalloc/webs.js";
import { makeTarget } from "../../src/target/target.js";
import { m0, m4, m7 } from "../support/machines.js";
import { compileText, functionCode, sameAsLlc } from "../support/programs.js";

/** Checks the allocation of `f` that gives its webs these registers, in order of appearance. */
function checkWith(text, registers) {
  const module = parseModule(text, "test.ll");
  const context = new PassRunner(module, makeTarget({ cpu: "cortex-m4" }), {});
  const { legal } = lowerFunction(module.globals.get("f"), context);
  const { separate, numbering } = selectFunction(legal, context, standardConvention(legal.signature), alwaysStandard);
  const pressure = new Pressure(separate, { allocatable: 0xff, preserved: 0xf0 });
  new Spiller(pressure).keepVariables();
  const webs = new Webs(pressure, 0xff);
  const colours = Int32Array.from({ length: webs.count }, (_, web) => (web < 64 ? web : registers[web - 64]));
  checkAllocation(numbering, rewrite(webs, colours));
}

const reused = "define i32 @f(i32 %a, i32 %b) {\n%s = add i32 %a, %b\n%p = mul i32 %s, %a\nret i32 %p\n}";
const acrossCall = "declare void @g()\ndefine i32 @f(i32 %a) {\ncall void @g()\nret i32 %a\n}";

test("the checker rejects a value that is overwritten while it lives", (t) => {
  t.notThrows(() => checkWith(reused, [0, 1, 1, 0]));
  t.throws(() => checkWith(reused, [0, 1, 0, 0]), { message: /wrong inputs/ });
});

test("the checker rejects a value that a call destroys", (t) => {
  t.notThrows(() => checkWith(acrossCall, [4]));
  t.throws(() => checkWith(acrossCall, [2]), { message: /wrong inputs/ });
});

test("simultaneous moves arrive, with or without a spare register", (t) => {
  const model = new MachineInstruction(opcodeNamed("jump"), []);
  const sources = fc.array(fc.nat(6), { minLength: 7, maxLength: 7 });
  const property = fc.property(sources, fc.constantFrom(-1, 12), (wanted, scratch) => {
    const code = [];
    sequenceMoves(
      wanted.map((from, to) => ({ to, from })),
      scratch,
      model,
      code,
    );
    const registers = Array.from({ length: 16 }, (_, register) => register);
    const stack = [];
    for (const { name, operands } of code) {
      if (name === "copy") registers[operands[0]] = registers[operands[1]];
      else if (name === "push") stack.push(registers[Math.log2(operands[0])]);
      else registers[Math.log2(operands[0])] = stack.pop();
    }
    t.deepEqual([registers.slice(0, 7), stack], [wanted, []]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

/** Functions that keep many values alive through loops, branches, swaps and calls. */
function crowdedProgram(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat(1 << 20)), { seed, numRuns: 6000 });
  const pick = (count) => numbers.pop() % count;
  const functions = Array.from({ length: 10 }, (_, index) => {
    const count = 5 + 2 * index;
    const [word, real] = [() => `v${pick(count)}`, () => `x${pick(count)}`];
    const statement = (depth) => {
      const block = () => Array.from({ length: 1 + pick(3) }, () => statement(depth + 1)).join(" ");
      const [first, second] = [word(), word()];
      return [
        () => `${first} += ${second} ^ ${pick(1 << 18)};`,
        () => `${first} = ${second} >> (${word()} & 15) | ${word()} * ${word()};`,
        () => `{ unsigned old = ${first}; ${first} = ${second}; ${second} = old; }`,
        () => `${first} ^= mix(${Array.from({ length: 6 }, word)});`,
        () => `${first} += ((unsigned long long)${second} << 32 | ${word()}) + ${word()} * 0x10001ull >> 29;`,
        () => `${real()} = ${real()} * 0.5f + (${first} & 63); y += ${second} & 7;`,
        () => `if (${first} > ${second}) { ${block()} } else { ${block()} }`,
        () => `for (unsigned i = ${first} & 3; i > 0; i--) { ${block()} }`,
      ][pick(depth < 2 ? 8 : 6)]();
    };
    const all = Array.from({ length: count }, (_, at) => at);
    return `__attribute__((noinline)) static unsigned f${index}(unsigned seed) {
      ${all.map((at) => `unsigned v${at} = input ^ seed * ${at}; float x${at} = input & ${at};`).join(" ")} double y = seed;
      ${Array.from({ length: 14 }, () => statement(0)).join("\n")}
      return ${all.map((at) => `(v${at} + (int)x${at}) * ${2 * at + 1}`).join(" ^ ")} ^ (unsigned)y;
    }`;
  });
  return `#include <stdio.h>
    volatile unsigned input = 0x9e3779b9;
    __attribute__((noinline)) static unsigned mix(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned f) {
      return (a - b) * 3 + (c ^ d << 1) + e * f;
    }
    ${functions.join("\n")}
    int main(void) {
      for (unsigned seed = 0; seed < 4; seed++) { ${functions.map((_, index) => `printf("%x\\n", f${index}(seed));`).join(" ")} }
    }`;
}

for (const [seed, machine] of [m0, m4, m7].entries()) {
  test(`crowded functions run right on ${machine.name}`, (t) => {
    sameAsLlc(t, crowdedProgram(seed), machine, { clangFlags: ["-ffp-contract=off", "-w"] });
  });
}

test("a small constant is made again after a call, not saved", (t) => {
  const source = "void g(void); void f(volatile int *p) { *p = 1; g(); *p = 1; g(); }";
  t.notRegex(functionCode(source, "f", m0).listing, /\[sp/);
});

test("a reserved register stays untouched however crowded the function", (t) => {
  const { units } = compileText(crowdedProgram(9), m4, { clangFlags: ["-ffixed-r9", "-w"] });
  const pushed = units.flatMap(({ unit }) => unit.items.filter((item) => item.instruction?.operation === "push"));
  const saved = pushed.reduce((all, { instruction }) => all | instruction.operands[0], 0);
  t.is(saved & 0xf00, 0xd00);
});

test("inline assembly that wants more registers than there are is refused", (t) => {
  const names = Array.from({ length: 9 }, (_, at) => `p[${at}]`);
  const source = `void f(int *p) { __asm__ volatile("" :: ${names.map((name) => `"r"(${name})`)}); }`;
  t.throws(() => compileText(source, m0), { message: /needs more registers/ });
});
