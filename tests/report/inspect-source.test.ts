import { readFileSync } from "node:fs";
import test from "ava";
import fc from "fast-check";
import { assemble } from "../../src/asm/assemble.js";
import { SectionType } from "../../src/elf/constants.js";
import { readElf } from "../../src/elf/read.js";
import { writeElf } from "../../src/elf/write.js";
import { compile, inspect, listing } from "../../src/index.js";
import { layOut } from "../../src/layout/lay-out.js";
import { packagePath } from "../../src/support/package-files.js";
import { m0, m4, m33 } from "../support/machines.js";
import { clangIr, clangObject, gccObject } from "../support/peers.js";
import { scratchFile, thimble } from "../support/tools.js";
import { mixedProgram, templateProgram } from "./programs.js";

const linesOf = ({ objects }) => objects.flatMap(({ sections }) => sections.flatMap(({ lines }) => lines));

const ir = `define i32 @f(i32 %x, i32 %y) {
  %product = mul i32 %x, %y
  %masked = and i32 %product, 240
  ret i32 %masked
}
`;

test("from IR, each instruction has its line and its rule", (t) => {
  const lines = linesOf(inspect({ name: "f.ll", text: ir }, { cpu: "cortex-m4" }));
  const { source } = lines.find(({ text }) => text.startsWith("and"));
  t.like(source, { file: "f.ll", line: 3, text: "  %masked = and i32 %product, 240" });
  t.not(source.madeBy, "");
  const { stdout } = thimble(["inspect", "-", "--cpu", "cortex-m4"], { input: `\ufeff${ir.replaceAll("\n", "\r\n")}` });
  t.regex(stdout, /@ <stdin>:3: %masked = and i32 %product, 240\n.* and r0, r0, #240 .*; by \S+\n/);
});

test("from assembly, each instruction has its line", (t) => {
  const path = scratchFile("x.s", ".syntax unified\n.cpu cortex-m4\n.rept 2\n  adds r8, #1\n.endr\n  bx lr\n");
  const lines = linesOf(JSON.parse(thimble(["inspect", path, "--json"]).stdout)).filter(
    ({ kind }) => kind === "instruction",
  );
  t.deepEqual(
    lines.map(({ text }) => text),
    ["adds.w r8, r8, #1", "adds.w r8, r8, #1", "bx lr"],
  );
  t.like(lines[2].source, { line: 6, text: "  bx lr" });
});

test("one instruction as text", (t) => {
  const texts = (instruction) => linesOf(inspect({ instruction })).map(({ bytes, text }) => `${bytes} ${text}`);
  t.deepEqual(texts("AND R0, R0, #3"), ["f000 0003 and r0, r0, #3"]);
  t.deepEqual(texts("mov r0, #1"), ["f04f 0001 mov.w r0, #1"]);
  t.deepEqual(texts("addeq r0, r1"), ["bf08 it eq", "1840 addeq r0, r0, r1"]);
  t.is(thimble(["inspect", "-e", "and r0, r0, #3"]).stdout, thimble(["inspect", "-e", "f0000003"]).stdout);
  const { status, stderr } = thimble(["inspect", "-e", "sdiv r0, r1, r2", "--cpu", "cortex-m0"]);
  t.is(status, 1);
  t.regex(stderr, /`sdiv` needs Armv7-M.*\nsdiv r0, r1, r2\n/);
});

test("thimble's own jump tables are recognised in its objects", (t) => {
  const cases = Array.from(
    { length: 12 },
    (_, index) => `case ${index}: y = outside(y * ${index + 3}) ^ ${index}; break;`,
  );
  const functions = Array.from(
    { length: 6 },
    (_, index) => `int f${index}(int x, int y) { switch (x) { ${cases.slice(index).join(" ")} } return y; }`,
  );
  for (const machine of [m0, m4]) {
    for (const count of [1, 6]) {
      const { output } = compile(clangIr(`int outside(int); ${functions.slice(0, count).join("\n")}`, machine), {
        effort: "quick",
      });
      const lines = linesOf(inspect({ name: "x.o", bytes: output }));
      const code = new Set(lines.filter(({ kind }) => kind === "instruction").flatMap(({ labels }) => labels));
      const entries = lines.filter(({ kind }) => kind === "table" || kind === "data");
      t.true(entries.length >= 12);
      t.deepEqual(
        entries.filter(({ text }) => !code.has(/\((.*)-/.exec(text)?.[1])),
        [],
      );
    }
  }
});

const reassembled = (input, options = {}) => {
  const text = listing(input, { ...options, assembly: true });
  return readElf(writeElf(layOut(assemble(text, "listing.s", null, { leavesSectionsUnpadded: true }))), "listing.o");
};

/** All that a linker would use. The order of sections and symbols may differ. */
function contentsOf({ sections, symbols, groups }) {
  const placeOf = ({ section, name, value }) => (typeof section === "string" ? name : `${section.name}+${value}`);
  const isListed = ({ type, sizeBytes, name }) =>
    sizeBytes > 0 && type !== SectionType.armAttributes && name !== ".llvm_addrsig";
  const described = sections
    .filter(isListed)
    .map(({ name, type, flags, alignBytes, sizeBytes, bytes, relocations, linkedTo }) => [
      name,
      `${type} ${flags} ${alignBytes} ${sizeBytes} ${linkedTo?.name}`,
      Buffer.from(bytes).toString("hex"),
      relocations
        .map(({ offsetBytes, type: kind, symbol }) => `${offsetBytes} ${kind} ${symbol && placeOf(symbol)}`)
        .sort(),
    ]);
  // A symbol that only names a group has no place of its own.
  const isOnlySignature = (symbol) =>
    symbol.binding === "local" && groups.some(({ signature }) => signature === symbol);
  const named = symbols.filter(
    (symbol) => /^[^$.]/.test(symbol.name) && symbol.type !== "file" && !isOnlySignature(symbol),
  );
  return {
    sections: described.sort(),
    symbols: named.map((each) => `${each.name} ${each.binding} ${each.type} ${each.sizeBytes} ${placeOf(each)}`).sort(),
    groups: groups
      .map(({ signature, sections: members }) => `${signature.name} ${members.map(({ name }) => name).sort()}`)
      .sort(),
  };
}

function roundTrips(t, bytes, what) {
  t.deepEqual(contentsOf(reassembled({ name: "x.o", bytes })), contentsOf(readElf(bytes, "x.o")), what);
}

test("the exact listing of every row of the table assembles to the same object", (t) => {
  for (const name of ["gnu-as", "llvm-mc"])
    roundTrips(t, readFileSync(packagePath(`golden/encodings/${name}.o`)), name);
});

for (const machine of [m0, m4, m33]) {
  test(`the exact listing of each compiler's output for ${machine.name} assembles to the same object`, (t) => {
    for (const compiler of [gccObject, clangObject]) {
      roundTrips(t, readFileSync(compiler(mixedProgram, machine, ["-g"])), `${compiler.name}, C`);
      const flags = ["-x", "c++", "-O0", "-ffunction-sections", "-funwind-tables"];
      roundTrips(t, readFileSync(compiler(templateProgram, machine, flags)), `${compiler.name}, C++`);
    }
    roundTrips(t, compile(clangIr(mixedProgram, machine)).output, "thimble");
  });
}

test("the exact listing keeps every symbol of a section that has no bytes in the file", (t) => {
  const text = ".data; .word second, last; .bss; first: .space 4; second: .space 100; .global last; last:";
  roundTrips(t, readFileSync(gccObject(`${text}\n`, m4, ["-x", "assembler"])), ".bss");
});

test("the exact listing of any image assembles to the same bytes", (t) => {
  const images = fc.noBias(fc.uint8Array({ minLength: 1, maxLength: 400, size: "max" }));
  const sameBytes = (bytes, cpu) => {
    const { sections } = reassembled({ name: "x.bin", bytes }, { cpu });
    t.deepEqual([...sections.find(({ name }) => name === ".text").bytes], [...bytes]);
  };
  fc.assert(fc.property(images, fc.constantFrom("cortex-m0", "cortex-m7", "cortex-m33"), sameBytes), {
    seed: 1,
    numRuns: 300,
  });
});
