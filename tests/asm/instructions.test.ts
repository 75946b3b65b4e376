/** Every spelling that thimble and GNU as both accept must give the same bytes. */
import { readFileSync } from "node:fs";
import test from "ava";
import { attemptTool, scratchFile, tool } from "../support/tools.js";
import { codeOf, gnuFile, gnuFlags } from "./peers.js";

const words = (text) => text.split(" ");
const registers = words("r0 r1 r8 sp");
const immediates = words("0 1 8 32 255 -1 -4 1020 4095 -4095 0xff00 0xffff 0xffffff00").map((text) => `#${text}`);
const shifts = ["lsl #0", "lsl #2", "lsr #32", "ror #8", "rrx", "lsl r1"];
const addresses = [...registers, "pc"].flatMap((base) => [
  ...["]", ", r1]", ", r1, lsl #0]", ", r8, lsl #2]"].map((rest) => `[${base}${rest}`),
  ...words("#2 #-4 #124 #1020").flatMap((offset) => [
    `[${base}, ${offset}]`,
    `[${base}, ${offset}]!`,
    `[${base}], ${offset}`,
  ]),
]);
const lists = words("{r0} {r8} {pc} {r0,r1} {r1-r3} {r1,lr} {r1,pc}");

/** `C` in a suffix stands for the condition. */
function spell(mnemonics, suffixes, ...operands) {
  const tails = operands.reduce(
    (sofar, choices) => sofar.flatMap((tail) => choices.map((choice) => [...tail, choice])),
    [[]],
  );
  return words(mnemonics).flatMap((stem) =>
    words(suffixes).flatMap((suffix) => tails.map((tail) => `${stem}${suffix} ${tail.join(", ")}`)),
  );
}

const spellings = [
  spell("add sub and adc bic rsb lsl ror mul mov mvn neg", "C sC C.w", registers, registers),
  spell("add sub orr mul", "C sC", registers, registers, registers),
  spell("add sub and adc orr lsr mov mvn", "C sC", ["r0", "r8", "sp"], immediates),
  spell("add sub rsb", "C sC", ["r0"], registers, immediates),
  spell("cmp cmn tst movw", "C", ["r0", "r8"], [...immediates, ...registers]),
  spell("mov mvn", "C sC", ["r0"], ["r0", "r8"], shifts),
  spell("ldr strh ldrsb ldrd", "C", ["r0", "r8"], addresses),
  spell("ldm ldmfd stmia stmdb", "C C.w", words("r0 r0! r8! sp"), lists),
  spell("ldmia stmfd", "C", ["sp!"], lists),
  spell("push pop", "C C.w", lists),
  spell("vmov vadd vcmp", "C.f32", ["s0"], ["s1", "#1.0", "#0.0", "#0x3f800000"]),
  spell("vldr", "C C.32", ["s0"], ["[r0]", "[pc, #8]"]),
  spell("nop dsb", "C"),
].flat();

/** GNU as takes some uses of sp and pc that the manual calls unpredictable, and drops the `s` of a divided `movs`. */
const isRightlyRefused = (line) => /\b(sp|pc)\b/.test(line) || /^movs r\d, r\d$/.test(line);
/** GNU as writes the base back although the text does not say so, or uses `movs`, which an IT block forbids. */
const isWrongInGnu = (line, syntax) =>
  (syntax === "divided" && /^(ldm|stm)\w* r0,/.test(line)) || /^(lsreq r0, #0|moveq r0, r0, lsl #0)/.test(line);

/** The bytes of each line in hexadecimal, or null if GNU as refuses it or warns. */
function gnuBytes(header, lines, cpu) {
  const slot = (line) => `${line}; .balign 16, 255\n`;
  // The `nop` ends the IT block of a line that is refused.
  const input = `${header};${lines.map((line) => `${slot(line)}nop\n`).join("")}`;
  const { stderr } = attemptTool("arm-none-eabi-as", [...gnuFlags(cpu), "-o", scratchFile("all.o")], { input });
  const refused = new Set(Array.from(stderr.matchAll(/:(\d+): /g), ([, line]) => (Number(line) - 1) / 2));
  const path = gnuFile(
    `${header};${lines.map((line, index) => slot(refused.has(index) ? ".byte 255" : line)).join("")}`,
    cpu,
  );
  tool("arm-none-eabi-objcopy", ["-O", "binary", "-j", ".text", path]);
  const hexadecimal = readFileSync(path).toString("hex");
  return lines.map((_, index) => (refused.has(index) ? null : hexadecimal.slice(index * 32, index * 32 + 32)));
}

for (const [cpu, syntax, condition] of [
  ["cortex-m7", "unified", ""],
  ["cortex-m7", "unified", "eq"],
  ["cortex-m0", "unified", ""],
  ["cortex-m0", "divided", ""],
]) {
  test(`${cpu}, ${syntax} syntax${condition && ", in an IT block"}: the encodings that GNU as picks`, (t) => {
    const header = `.syntax ${syntax}`;
    const texts = spellings.map((line) => line.replace("C", condition)).filter((line) => !isWrongInGnu(line, syntax));
    const lines = texts.map((line) => (condition ? `it ${condition}; ${line}` : line));
    const differences = [];
    let compared = 0;
    for (const [index, theirs] of gnuBytes(header, lines, cpu).entries()) {
      if (theirs === null) continue;
      try {
        const ours = codeOf(`${header}; ${lines[index]}; .balign 16, 255`, cpu);
        if (ours !== theirs) differences.push(`${texts[index]}: ${ours}, not ${theirs}`);
        compared++;
      } catch (error) {
        if (!isRightlyRefused(texts[index])) differences.push(`${texts[index]}: ${error.message}`);
      }
    }
    t.deepEqual(differences, []);
    t.true(compared > 150, `${compared} spellings were compared`);
  });
}

test("`stm sp!` counts upwards, though GNU as makes it a push", (t) => {
  t.is(codeOf(".syntax unified; stmia sp!, {r0, r1}"), "ade80300");
});

test("`blx` to a register is not taken for a call like the one before", (t) => {
  t.is(codeOf(".syntax unified\n\tblx one\n\tblx two\n\tblx r3\n\tblx r4\none: two:").slice(16), "9847a047");
});

test("`adr` gives a function's address with its Thumb bit, whatever the function is called", (t) => {
  const codeFor = (name) =>
    codeOf(`.syntax unified\n\tadr r0, ${name}\n\tadr r0, ${name}\n.type ${name}, %function\n${name}: nop`);
  for (const name of ["named", ".Lhidden"]) t.is(codeFor(name), "0ff205000ff2010000bf", name);
});
