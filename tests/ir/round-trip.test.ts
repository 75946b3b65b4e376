import test from "ava";
import fc from "fast-check";
import { doubleBits, narrowFromDouble, widenToDouble } from "../../src/ir/float-bits.js";
import { printModule } from "../../src/ir/print/print.js";
import { floatType, halfType } from "../../src/ir/types.js";
import { linkAndRun, m4 } from "../support/machines.js";
import { clangIr, llcObject } from "../support/peers.js";
import { cProgram, cxxProgram, everything, normalised, read } from "./samples.js";

test("LLVM sees no difference between a module and its printed form", (t) => {
  t.is(normalised(printModule(read(everything))), normalised(everything));
});

for (const [language, source, output] of [
  ["c", cProgram, "11 3 1.99999e-40 1.25 10 20 25 0 9\n"],
  ["c++", cxxProgram, "9 7\n"],
]) {
  for (const level of ["-O0", "-O2"]) {
    test(`${language} at ${level} with -g runs the same once printed`, (t) => {
      const printed = printModule(read(clangIr(source, m4, ["-x", language, level, "-g"])));
      t.is(printModule(read(printed)), printed);
      t.is(linkAndRun([llcObject(printed, m4)], m4).output, output);
    });
  }
}

test("line ends, a byte order mark, tabs, comments and a missing last newline change nothing", (t) => {
  const expected = printModule(read(everything));
  const variants = [
    everything.replaceAll("\n", "\r\n"),
    `; a comment\n${everything}`.replaceAll("\n", "\r"),
    `\ufeff${everything}`,
    everything
      .replaceAll("  ", "\t")
      .replaceAll(", ", "\t,\t")
      .replace("argmem:\t", "argmem: ")
      .replace("x\\22\t,\t", "x\\22, "),
    everything.replaceAll("\n", ' ; a "comment { é\n'),
    everything.replaceAll("\n", " /* a } comment */\n"),
    everything.replaceAll("\n", " "),
    everything.trimEnd(),
  ];
  for (const variant of variants) t.is(printModule(read(variant)), expected);
});

test("any name and any bytes survive printing", (t) => {
  const name = fc.string({ unit: "grapheme", minLength: 1 });
  const check = (text, bytes) => {
    const module = read("@g = global [0 x i8] zeroinitializer");
    const global = module.globals.get("g");
    const escaped = [...bytes].map((byte) => `\\${byte.toString(16).padStart(2, "0")}`).join("");
    const { valueType, initializer } = read(`@g = global [${bytes.length} x i8] c"${escaped}"`).globals.get("g");
    Object.assign(global, { name: text, valueType, initializer });
    t.deepEqual(read(printModule(module)).globals.get(text).initializer.bytes, bytes);
  };
  fc.assert(fc.property(name, fc.uint8Array(), check), { seed: 1, numRuns: 100 });
});

test("floats convert to doubles and back exactly", (t) => {
  const view = new DataView(new ArrayBuffer(4));
  const check = (bits) => {
    view.setUint32(0, bits);
    const wide = widenToDouble(floatType, BigInt(bits));
    if (!Number.isNaN(view.getFloat32(0))) t.is(wide, doubleBits(view.getFloat32(0)));
    t.is(narrowFromDouble(floatType, wide), BigInt(bits));
    t.is(narrowFromDouble(floatType, wide ^ 1n), null);
    t.is(narrowFromDouble(halfType, widenToDouble(halfType, BigInt(bits >>> 16))), BigInt(bits >>> 16));
  };
  const examples = [0, 1, 0x7fffff, 0x800000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x80000000].map((bits) => [bits]);
  fc.assert(fc.property(fc.nat(2 ** 32 - 1), check), { seed: 1, numRuns: 500, examples });
  t.is(narrowFromDouble(floatType, doubleBits(2 ** 128 * 1.5 * 4)), null);
  t.is(widenToDouble(halfType, 0x7bffn), doubleBits(65504));
});

test("types that double at each level are printed by name", (t) => {
  const types = Array.from({ length: 60 }, (_, level) => `%t${level + 1} = type { %t${level}, %t${level} }`);
  const printed = printModule(read(`%t0 = type {}\n${types.join("\n")}\n@g = external global %t60`));
  t.true(printed.length < 3000);
  t.notThrows(() => read(printed));
});
