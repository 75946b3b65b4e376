import test from "ava";
import fc from "fast-check";
import { decode } from "../../src/isa/decode.js";
import { flagsChangedBy, flagsReadBy, itConditions, itMask, writesPc } from "../../src/isa/effects.js";
import { encode, encodeAs, sizeBytes } from "../../src/isa/encode.js";
import { whyNoForm, whyWide } from "../../src/isa/explain.js";
import {
  expandFloatImmediate,
  expandModifiedImmediate,
  floatImmediate,
  isModifiedImmediate,
} from "../../src/isa/immediates.js";
import { Condition, ShiftKind, shiftOperand } from "../../src/isa/instruction.js";
import { formsOf, operandsOf } from "../../src/isa/operations.js";
import { Flag } from "../../src/isa/row.js";
import { D0, LOW_REGISTERS, LR, PC, S0, SP } from "../../src/target/registers.js";
import { makeTarget } from "../../src/target/target.js";
import { allEncodings, everyFeature, patternsOf } from "./samples.js";

const m0 = makeTarget({ cpu: "cortex-m0" });
const m4 = makeTarget({ cpu: "cortex-m4", floatAbi: "hard" });
const { N, Z, C, V } = Flag;
const inIt = { condition: Condition.eq, insideIt: true };

function instruction(operation, operands, rest = {}) {
  return { operation, operands, condition: Condition.al, insideIt: false, flags: "keep", widthBytes: 0, ...rest };
}

test("the form depends on the flags, the IT block and the CPU", (t) => {
  const add = (rest) => instruction("add.i", [1, 2, 3], rest);
  t.is(encode(add({ flags: "set" }), m4), 0x1cd1);
  t.is(encode(add({ flags: "either" }), m4), 0x1cd1);
  t.is(encode(add(inIt), m4), 0x1cd1);
  t.is(encode(add({ flags: "keep" }), m4), 0xf1020103);
  t.is(encode(add({ ...inIt, flags: "set" }), m4), 0xf1120103);
  t.is(encode(add({ flags: "either", widthBytes: 4 }), m4), 0xf1020103);
  t.is(sizeBytes(add({ flags: "keep" }), m0), Number.POSITIVE_INFINITY);
  t.is(sizeBytes(add({ condition: Condition.eq }), m4), Number.POSITIVE_INFINITY);
});

test("forms tell the allocator their registers and ties", (t) => {
  const [narrow, wide] = formsOf("mul", m4);
  t.deepEqual([narrow.bytes, narrow.tiedOperand, narrow.registerMasks], [2, 2, Array(3).fill(LOW_REGISTERS)]);
  t.deepEqual([wide.bytes, wide.tiedOperand, wide.setsFlags], [4, -1, "never"]);
  t.deepEqual(
    formsOf("ldr.i", m0).map((form) => form.fitsImmediates([100, 200, 128])),
    [false, true],
  );
  t.deepEqual(formsOf("sdiv", m0), []);
  t.deepEqual(
    operandsOf("ldr.post").operands.map(({ isRead, isWritten }) => [isRead, isWritten]),
    [
      [false, true],
      [true, true],
      [false, false],
    ],
  );
});

test("whatever operands a row accepts, it decodes back to them", (t) => {
  const nudges = [0, 1, -1, 2, 4, -4, 16, 32, 256, 1024, 4096, 0x10000];
  const forms = allEncodings.map((form) => ({
    form,
    samples: patternsOf(form)
      .map((bits) => form.unpack(bits))
      .filter(Boolean),
  }));
  const wrong = [];
  for (const { form, samples } of forms) {
    for (const sample of samples.slice(0, 4)) {
      for (const position of sample.keys()) {
        for (const operands of nudges.map((nudge) => sample.with(position, (sample[position] + nudge) | 0))) {
          if (form.fitsOperands(operands) && `${form.unpack(form.pack(operands))}` !== `${operands}`) {
            wrong.push(`${form.operation.name} ${form.name} ${operands}`);
          }
        }
      }
    }
  }
  t.deepEqual(wrong, []);
});

test("decoding and encoding any bits keeps their meaning", (t) => {
  const wide = fc.noBias(fc.integer({ min: 0xe8000000, max: 0xffffffff }));
  const keepsMeaning = (bits) => {
    const decoded = decode(bits, everyFeature);
    if (decoded)
      t.deepEqual(decode(encode(decoded.instruction, everyFeature), everyFeature).instruction, decoded.instruction);
    if (decoded)
      t.is(encodeAs(decoded.encoding, decoded.instruction) & decoded.encoding.fixedMask, decoded.encoding.fixedBits);
  };
  fc.assert(fc.property(wide, keepsMeaning), { seed: 1, numRuns: 3000 });
});

test("modified immediates are exactly those that the 12 bits expand to", (t) => {
  const expansions = new Set(Array.from({ length: 4096 }, (_, encoded) => expandModifiedImmediate(encoded)));
  const neighbours = [...expansions].flatMap((value) =>
    [value, value + 1, value - 1, value * 3, ~value].map((word) => word | 0),
  );
  t.deepEqual(
    neighbours.filter((word) => isModifiedImmediate(word) !== expansions.has(word)),
    [],
  );
  t.true(isModifiedImmediate(0xff000000));
});

test("float immediates are found from their IEEE bits", (t) => {
  const view = new DataView(new ArrayBuffer(8));
  const both = (value) => {
    view.setFloat32(0, value);
    const single = floatImmediate(view.getUint32(0), "f32");
    view.setFloat64(0, value);
    return [single, floatImmediate(view.getBigUint64(0), "f64")];
  };
  for (let encoded = 0; encoded < 256; encoded++) t.deepEqual(both(expandFloatImmediate(encoded)), [encoded, encoded]);
  for (const value of [0, 32, 0.1, 0.0625, 1.03125, Number.NaN, Number.POSITIVE_INFINITY])
    t.deepEqual(both(value), [-1, -1]);
  t.is(expandFloatImmediate(0x70), 1);
});

test("a logical operation changes the carry only when it shifts or rotates", (t) => {
  t.is(flagsChangedBy(instruction("and.i", [0, 0, 0xff])), N | Z);
  t.is(flagsChangedBy(instruction("and.i", [0, 0, 0x00ff00ff])), N | Z);
  t.is(flagsChangedBy(instruction("and.i", [0, 0, 0x100])), N | Z | C);
  t.is(flagsChangedBy(instruction("orr.r", [0, 0, 1, 0])), N | Z);
  t.is(flagsChangedBy(instruction("orr.r", [0, 0, 1, shiftOperand(ShiftKind.lsr, 1)])), N | Z | C);
  t.is(flagsChangedBy(instruction("lsl.r", [0, 0, 1])), N | Z | C);
  t.is(flagsChangedBy(instruction("sub.i", [0, 0, 1])), N | Z | C | V);
  t.is(flagsReadBy(instruction("eor.r", [0, 0, 1, shiftOperand(ShiftKind.rrx, 0)], inIt)), Z | C);
  t.is(flagsReadBy(instruction("b", [0], { condition: Condition.le })), N | Z | V);
});

test("IT masks and writes to pc", (t) => {
  const { eq, ne } = Condition;
  t.is(itMask([ne, eq, ne]), 0b0110);
  t.deepEqual(itConditions(ne, 0b0110), [ne, eq, ne]);
  t.true(writesPc(instruction("pop", [1 << PC])));
  t.true(writesPc(instruction("mov.r", [PC, 0])));
  t.false(writesPc(instruction("pop", [1 << LR])));
  t.false(writesPc(instruction("mov.r", [0, PC])));
});

test("a wide instruction has its reasons", (t) => {
  const reasons = (...parts) =>
    whyWide(instruction(...parts), m4).map(({ reason, operand }) => `${reason} ${operand}`.trim());
  t.deepEqual(reasons("ldr.i", [8, 0, 4]), ["high register r8"]);
  t.deepEqual(reasons("ldr.i", [0, SP, 1024]), ["immediate range 1024"]);
  t.deepEqual(reasons("movw", [9, 300]), ["immediate range 300", "high register r9", "live flags"]);
  t.deepEqual(reasons("add.r", [0, 1, 2, 0]), ["live flags"]);
  t.deepEqual(reasons("eor.r", [0, 1, 2, 0], { flags: "set" }), ["three registers r1"]);
  t.deepEqual(reasons("ldr.r", [0, 1, 2, 2]), ["shifted operand lsl #2"]);
  t.deepEqual(reasons("b", [256], { condition: Condition.eq }), ["distance 256"]);
  t.deepEqual(reasons("b", [256]), ["narrow form fits"]);
  t.deepEqual(reasons("and.i", [0, 0, 3]), ["no narrow form"]);
});

test("an instruction with no form is told the way out", (t) => {
  const why = (target, ...parts) => whyNoForm(instruction(...parts), target);
  t.is(why(m0, "ldr.i", [0, 1, 132]), "offset 132 is beyond this form's 0–124; cortex-m0 has no wider one");
  t.is(why(m0, "ldr.i", [0, 1, 2]), "offset 2 is beyond this form's 0–124 in steps of 4; cortex-m0 has no wider one");
  t.is(why(m4, "ldr.i", [0, 1, -300]), "offset -300 is beyond this form's 0–4095, or -255 to -1");
  t.is(why(m4, "ldr.i", [0, 1, 132], { widthBytes: 2 }), "offset 132 is beyond this form's 0–124; leave out `.n`");
  t.is(why(m0, "sdiv", [0, 1, 2]), "`sdiv` needs Armv7-M; the target is cortex-m0");
  t.is(why(m0, "mrs", [0, 17]), "this form of `mrs` needs Armv7-M; the target is cortex-m0");
  t.is(why(m0, "mov.i", [0, 1]), "this form sets the flags (`movs`); cortex-m0 has no wider one");
  t.is(why(m4, "ldrd.i", [0, 0, 1, 0]), "unpredictable: the two loads need different registers");
  t.is(why(m4, "mul", [SP, 0, 1]), "sp is not allowed here: this form takes r0-r12, lr");
  t.is(why(m4, "cbz", [0, 4], inIt), "it is not allowed inside an IT block");
  t.regex(why(m4, "vadd.f64", [D0, D0, D0]), /^`vadd.f64` needs a double-precision FPU/);
  t.regex(why(m0, "vadd.f32", [S0, S0, S0]), /^`vadd.f32` needs an FPU/);
});
