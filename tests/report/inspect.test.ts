import { readFileSync } from "node:fs";
import test from "ava";
import fc from "fast-check";
import { binarySubjects } from "../../src/driver/inspect-binary.js";
import { assemblyOf } from "../../src/report/inspect/assembly.js";
import { inspectAll } from "../../src/report/inspect/inspect-object.js";
import { collect } from "../../src/report/inspect/inspection.js";
import { formatListing } from "../../src/report/inspect/listing.js";
import { InputError } from "../../src/support/errors.js";
import { m0, m4 } from "../support/machines.js";
import { clangObject, gccObject } from "../support/peers.js";
import { scratchFile, thimble, tool } from "../support/tools.js";
import { mixedProgram } from "./programs.js";

const assembled = (text, machine = m4) => gccObject(`.syntax unified\n${text}\n`, machine, ["-x", "assembler"]);
const streamsOf = (path, view = {}, options = {}) =>
  inspectAll(binarySubjects(path, readFileSync(path), options), view);
const linesOf = (...parts) =>
  collect(streamsOf(...parts)).objects.flatMap(({ sections }) => sections.flatMap(({ lines }) => lines));
const summary = ({ labels, kind, text, note }) =>
  [...labels.map((label) => `${label}:`), kind, text, note].join(" ").trim();
const reasonsOf = (line) => line.whyWide.map(({ reason }) => reason).join(", ");

const sample = assembled(`
  .global first, second
  .type first, %function
  .type second, %function
first:
  ldr r1, =counter+8
  tbb [pc, r0]
1: .byte (2f-1b)/2, (3f-1b)/2, (2f-1b)/2
  .balign 2
2: movw r0, #:lower16:counter
3: b.w elsewhere
  .ltorg
  .size first, .-first
second:
  ldr r8, [r0]
  bx lr
`);

test("a listing shows code, tables, pools and relocations as what they are", (t) => {
  const { status, stdout } = thimble(["inspect", sample]);
  t.is(status, 0);
  t.is(
    stdout,
    `${sample}: cortex-m4

section .text

first:
     0  4904       T1       ldr r1, .L14                   @ = counter+8
     2  e8df f000  T1       tbb [pc, r0]                   @ wide: no narrow form
.L6:
     6  02         table    .byte (.La-.L6)/2
     7  04         table    .byte (.Le-.L6)/2
     8  02         table    .byte (.La-.L6)/2
     9  00         padding  .byte 0x00
.La:
     a  f240 0000  T3       movw r0, #:lower16:counter     @ R_ARM_THM_MOVW_ABS_NC; wide: no narrow form
.Le:
     e  f7ff bffe  T4       b.w elsewhere                  @ R_ARM_THM_JUMP24; wide: distance (unknown until link time)
    12  0000       padding  .short 0x0000
.L14:
    14  00000008   literal  .word counter+8                @ R_ARM_ABS32

second:
    18  f8d0 8000  T3       ldr.w r8, [r0]                 @ wide: high register (r8)
    1c  4770       T1       bx lr
    1e  bf00       T1       nop

Bytes: 32
      22  instructions
       4  literals
       3  jump tables
       3  padding
Instructions: 3 of 16 bits, 4 of 32, because of
       2  no narrow form
       1  distance
       1  high register
`,
  );
});

test("--function, --json and --fields", (t) => {
  const { objects, totals } = JSON.parse(
    thimble(["inspect", sample, "--function", "second", "--json", "--fields"]).stdout,
  );
  const [load] = objects[0].sections[0].lines;
  t.like(load, { address: 0x18, labels: ["second"], bytes: "f8d0 8000", encoding: "T3", text: "ldr.w r8, [r0]" });
  t.deepEqual(
    load.fields.map(({ name, bits }) => `${name}=${bits}`),
    ["=111110001101", "Rn=0000", "Rt=1000", "imm12=000000000000"],
  );
  t.deepEqual(totals.wideByReason, { "high register": 1 });
  t.is(linesOf(sample, { functionName: "first" }).at(-1).kind, "literal");
});

test("one instruction in hexadecimal", (t) => {
  const expected = `     0  f000 0003  T1       and r0, r0, #3                 @ wide: no narrow form
        |11110|0  |00000|0  |0000|0|000   |0000|00000011|
        |     |i=0|     |S=0|Rn=0| |imm3=0|Rd=0|imm8=3  |
`;
  for (const text of ["f0000003", "0xF0000003", "f000 0003"]) t.is(thimble(["inspect", "-e", text]).stdout, expected);
  t.regex(thimble(["inspect", "-e", "f0000003", "--cpu", "cortex-m0"]).stdout, /unknown +\.inst\.w 0xf0000003/);
});

test("flags count as live only if some path reads them", (t) => {
  const reasons = (after) => reasonsOf(linesOf(assembled(`add r0, r1, r2\n${after}`))[0]);
  t.is(reasons("beq 1f\n1: bx lr"), "live flags");
  t.is(reasons("movs r3, #0\nadcs r3, r3\nbx lr"), "live flags");
  t.is(reasons("cbz r0, 1f\nbx lr\n1: it eq\nmoveq r0, r1\nbx lr"), "live flags");
  t.is(reasons("bx r3"), "live flags");
  t.is(reasons("cmp r0, #1\nbeq 1f\n1: bx lr"), "narrow form fits");
  t.is(reasons("1: ldr r0, [r0]\nb 1b"), "narrow form fits");
  t.is(reasons("bx lr"), "narrow form fits");
});

test("each compiler's jump tables are recognised, and no code is unknown", (t) => {
  for (const machine of [m0, m4]) {
    for (const compiler of [gccObject, clangObject]) {
      const lines = linesOf(compiler(mixedProgram, machine));
      const labels = new Set(lines.filter(({ kind }) => kind === "instruction").flatMap((line) => line.labels));
      const destinations = lines.filter(({ kind }) => kind === "table").map(({ text }) => /\((.*)-/.exec(text)?.[1]);
      t.true(
        destinations.length >= 7 && destinations.every((label) => labels.has(label)),
        `${compiler.name} ${machine.name}`,
      );
      t.deepEqual(
        lines.filter(({ kind }) => kind === "unknown" || kind === "data"),
        [],
      );
    }
  }
});

test("an executable names what its code reaches, and its raw image gives the same kinds", (t) => {
  const object = assembled(`
    .word 0x20001000, reset
    .global reset
    .type reset, %function
  reset: ldr r0, =counter
    bl fast
    b .
    .ltorg
    .section .fast, "ax"
    .type fast, %function
  fast: bx lr
    .data
  counter: .word 1`);
  const [executable, image] = [scratchFile("x.elf"), scratchFile("x.bin")];
  const script = "SECTIONS { .text 0x8000000 : { *(.text) } .fast : { *(.fast) } .data 0x20000000 : { *(.data) } }";
  tool("ld.lld", ["-T", scratchFile("x.ld", script), "-e", "reset", object, "-o", executable]);
  tool("arm-none-eabi-objcopy", ["-O", "binary", "-j", ".text", executable, image]);
  t.deepEqual(linesOf(executable, { functionName: "reset" }).map(summary), [
    "reset: instruction ldr r0, .L8000010 = counter",
    "instruction bl .+10 to fast",
    ".L800000e: instruction b .L800000e",
    ".L8000010: literal .word 0x20000000 counter",
  ]);
  t.deepEqual(linesOf(image, {}, { address: 0x8000000 }).map(summary), [
    "data .word 0x20001000, 0x08000009",
    "instruction ldr r0, .L8000010 = 0x20000000",
    "instruction bl .+10 to 0x8000014",
    ".L800000e: instruction b .L800000e",
    ".L8000010: literal .word 0x20000000",
  ]);
});

test("an archive lists each member", (t) => {
  const archive = scratchFile("lib.a");
  tool("arm-none-eabi-ar", ["rcs", archive, ...["a.o", "b.o"].map((name) => scratchFile(name, readFileSync(sample)))]);
  const { objects, totals } = collect(streamsOf(archive));
  t.deepEqual(
    objects.map(({ name }) => name),
    [`${archive}(a.o)`, `${archive}(b.o)`],
  );
  t.is(totals.wideInstructions, 8);
});

test("colour is only for those who ask, and names cannot bring their own", (t) => {
  const bytes = Buffer.from(readFileSync(sample).toString("latin1").replace("second", "\x1b[2J\nx"), "latin1");
  const listing = (colour) => formatListing(streamsOf(scratchFile("x.o", bytes)), { colour });
  t.false(listing(false).includes("\x1b"));
  t.true(listing(true).includes("\x1b[1mfirst:"));
});

test("bad input and bad usage", (t) => {
  const failure = (...words) => {
    const { status, stdout, stderr } = thimble(["inspect", ...words]);
    return `${status} ${stdout}${stderr}`;
  };
  t.regex(failure(), /^2 .*give either files or -e/);
  t.regex(failure(sample, "--function", "third"), /^1 .*there is no function 'third'\n$/);
  t.regex(failure("-e", "f000"), /^1 .*first half of a 32-bit instruction\n$/);
  t.regex(failure("-e", "0x123"), /^1 .*not whole halfwords/);
  t.regex(failure(scratchFile("x.o", readFileSync(sample).subarray(0, 200))), /^1 .*is truncated.*\n$/);
  t.regex(failure(scratchFile("x.bin", "")), /^1 .*is empty\n$/);
  t.regex(failure(scratchFile("x.bin", new Uint8Array(17 << 20))), /^1 .*larger than the limit of 16 MiB\n$/);
  t.regex(failure(sample, sample, "--assembly"), /^2 .*lists one object/);
});

test("every byte of any image is on exactly one line", (t) => {
  const isCovered = (bytes) => {
    const { lines } = collect(inspectAll(binarySubjects("x.bin", bytes, {}), {})).objects[0].sections[0];
    t.deepEqual(
      [...lines.map(({ address }) => address), bytes.length],
      [0, ...lines.map(({ address, sizeBytes }) => address + sizeBytes)],
    );
  };
  fc.assert(fc.property(fc.noBias(fc.uint8Array({ minLength: 1, maxLength: 300, size: "max" })), isCovered), {
    seed: 1,
    numRuns: 300,
  });
});

test("a damaged object is listed or refused, and never a crash", (t) => {
  const original = readFileSync(sample);
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(original.length - 1)), fc.nat(255)), { minLength: 1, maxLength: 4 });
  let listed = 0;
  const survives = (changes) => {
    const bytes = Uint8Array.from(original);
    for (const [offset, byte] of changes) bytes[offset] = byte;
    try {
      const subjects = binarySubjects("x.o", bytes, {});
      formatListing(inspectAll(subjects, {}));
      formatListing(inspectAll(subjects, { functionName: "second" }));
      assemblyOf(subjects);
      listed++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  };
  fc.assert(fc.property(edits, survives), { seed: 1, numRuns: 2000 });
  t.true(listed > 500);
});
