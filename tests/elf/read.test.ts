import { readFileSync } from "node:fs";
import test from "ava";
import fc from "fast-check";
import { RelocationType } from "../../src/elf/constants.js";
import { readElf } from "../../src/elf/read.js";
import { readArchive, readObjects } from "../../src/elf/read-archive.js";
import { readAttributes, targetFromAttributes } from "../../src/elf/read-attributes.js";
import { InputError } from "../../src/support/errors.js";
import { allMachines, m4 } from "../support/machines.js";
import { clangObject, gccObject } from "../support/peers.js";
import { scratchFile, tool } from "../support/tools.js";

const source = `
  .syntax unified
  .text
  .global start
  .hidden start
  .type start, %function
  nop
start: bl elsewhere
  .size start, 4
  .weak elsewhere
  .comm shared, 12, 4
  .set answer, 42
  .section .text.once, "axG", %progbits, once, comdat
once: bx lr
  .data
  .global counter
counter: .word start
  .bss
  .zero 100
`;
const objectPath = gccObject(source, m4, ["-x", "assembler"]);
const objectBytes = readFileSync(objectPath);

function archiveOf(format, names) {
  const path = scratchFile("lib.a");
  tool("llvm-ar", [`--format=${format}`, "rcs", path, ...names.map((name) => scratchFile(name, objectBytes))]);
  return readFileSync(path);
}

test("an object's sections, symbols, relocations and groups", (t) => {
  const { sections, symbols, groups, isRelocatable } = readElf(objectBytes, "x.o");
  const section = (wanted) => sections.find(({ name }) => name === wanted);
  const symbol = (wanted) => symbols.find(({ name }) => name === wanted);
  t.true(isRelocatable);
  t.like(symbol("start"), { binding: "global", type: "function", visibility: "hidden", value: 3, sizeBytes: 4 });
  t.is(symbol("start").section, section(".text"));
  t.like(symbol("elsewhere"), { binding: "weak", section: "undefined" });
  t.like(symbol("shared"), { section: "common", sizeBytes: 12 });
  t.like(symbol("answer"), { section: "absolute", value: 42 });
  t.deepEqual(section(".text").relocations, [
    { offsetBytes: 2, type: RelocationType.THM_CALL, symbol: symbol("elsewhere") },
  ]);
  t.deepEqual([section(".bss").sizeBytes, section(".bss").bytes.length], [100, 0]);
  t.deepEqual(groups, [{ signature: symbol("once"), isComdat: true, sections: [section(".text.once")] }]);
});

test("an executable's data is stored in flash and runs in RAM", (t) => {
  const script = "SECTIONS { .text 0x8000 : { *(.text*) } .data 0x20000000 : AT(0x9000) { LONG(0) *(.data) } }";
  const path = scratchFile("x.elf");
  tool("ld.lld", ["-T", scratchFile("x.ld", script), "-e", "start", objectPath, "-o", path]);
  const { sections, symbols, entryAddress, segments } = readElf(readFileSync(path), "x.elf");
  t.like(
    sections.find(({ name }) => name === ".data"),
    { address: 0x20000000, loadAddress: 0x9000 },
  );
  t.is(symbols.find(({ name }) => name === "counter").value, 4);
  t.is(entryAddress, 0x8003);
  t.true(segments.some(({ loadAddress }) => loadAddress === 0x9000));
});

test("archives in GNU's and BSD's formats", (t) => {
  const names = ["short.o", "a-name-too-long-for-the-header.o"];
  for (const format of ["gnu", "bsd"]) {
    const objects = readObjects(archiveOf(format, names), "lib.a");
    t.deepEqual(
      objects.map(({ name }) => name),
      names.map((name) => `lib.a(${name})`),
    );
  }
});

test("the attributes of GCC's and clang's objects give their target", (t) => {
  for (const machine of allMachines) {
    for (const compiler of [gccObject, clangObject]) {
      const elf = readElf(readFileSync(compiler("float f(float x) { return x * x; }", machine)), "x.o");
      t.like(
        targetFromAttributes(readAttributes(elf, "x.o")),
        { cpu: machine.cpu, floatAbi: machine.floatAbi },
        machine.name,
      );
    }
  }
});

test("foreign and truncated files are named as such", (t) => {
  const refusal = (bytes, reader = readElf) => t.throws(() => reader(bytes, "x"), { instanceOf: InputError }).message;
  const changed = (offset, byte) => Uint8Array.from(objectBytes).with(offset, byte);
  t.is(refusal(new Uint8Array(0)), "'x' is empty");
  t.is(refusal(Buffer.from("hello")), "'x' is not an ELF file");
  t.is(refusal(changed(4, 2)), "'x' is a 64-bit ELF file, not one for 32-bit Arm");
  t.regex(refusal(changed(5, 2)), /big-endian/);
  t.is(refusal(changed(18, 243)), "'x' is an ELF file for machine 243, not for Arm");
  for (let length = 4; length < objectBytes.length; length += 7)
    t.regex(refusal(objectBytes.subarray(0, length)), /is truncated/);
  t.regex(refusal(archiveOf("gnu", ["a.o"]).subarray(0, -9), readArchive), /is truncated/);
  t.regex(refusal(Buffer.from("!<thin>\n"), readArchive), /thin archive/);
});

test("damage is an input error or goes unnoticed, and is never a crash", (t) => {
  const archive = archiveOf("gnu", ["a-name-too-long-for-the-header.o"]);
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(archive.length - 1)), fc.nat(255)), { minLength: 1, maxLength: 6 });
  let refused = 0;
  const survives = (changes) => {
    const bytes = Uint8Array.from(archive);
    for (const [offset, byte] of changes) bytes[offset] = byte;
    try {
      for (const { elf, name } of readObjects(bytes, "lib.a")) targetFromAttributes(readAttributes(elf, name));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      refused++;
    }
  };
  fc.assert(fc.property(edits, survives), { seed: 1, numRuns: 2000 });
  t.true(refused > 100);
});
