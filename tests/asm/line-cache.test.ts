/** A line must mean the same whether or not it, or its shape, came before. */
import { readFileSync } from "node:fs";
import test from "ava";
import fc from "fast-check";
import { writeElf } from "../../src/elf/write.js";
import { errorsOf, objectOf } from "./peers.js";

/** A line that starts with a comment has no shape, and one that is not indented is never looked up. */
const [CACHED, FRESH] = ["    ", "/**/"];

/** The messages, and then the object that the lines without an error give. */
function outcomeOf(lines, indentation, cpu, given) {
  const kept = [...lines];
  const text = () => kept.map((line) => `${indentation}${line}\n`).join("");
  const messages = [];
  const options = {
    ...given,
    onWarning: (message, { line, column }) => messages.push(`${line}:${column}: ${message}`),
  };
  for (let errors = errorsOf(text(), cpu, options); errors.length > 0; errors = errorsOf(text(), cpu, options)) {
    messages.push(...errors);
    const numbers = errors.map((error) => Number.parseInt(error, 10)).filter((number) => kept[number - 1]);
    if (numbers.length === 0) return { messages };
    for (const number of numbers) kept[number - 1] = "";
  }
  const object = objectOf(text(), cpu, options);
  const origins = object.sections[0].spans.map(({ provenance }) => provenance?.origin.line);
  return { messages, object: Buffer.from(writeElf(object)).toString("hex"), origins: given.keepsProvenance && origins };
}

function checkBothWays(t, lines, cpu = undefined, options = {}) {
  const fresh = outcomeOf(lines, FRESH, cpu, options);
  t.deepEqual(outcomeOf(lines, CACHED, cpu, options), fresh);
  return fresh;
}

// biome-ignore format: lists
const choicesByLetter = {
  r: ["r0", "r1", "r2", "r3", "r4", "r7", "R7", "r8", "r11", "ip", "sp", "lr", "pc", "r15"],
  s: ["s0", "s1", "s2", "s15", "s30", "s31"],
  d: ["d0", "d1", "d15"],
  "#": [0, 1, 2, 3, 4, 7, 8, 16, 31, 32, 33, 124, 255, 256, 257, 288, 1020, 4095, 65535, "010", "0xff00", -1, -4, -255],
};

/** The line, and then others with some of its registers and numbers changed. */
function variationsOf(line, seed) {
  const picks = fc.sample(fc.nat(), { seed, numRuns: 48, unbiased: true });
  const vary = (word) => {
    const choices = choicesByLetter[word[0]];
    const pick = picks.pop() ?? 0;
    return pick % 3 === 0 ? word : (word[0] === "#" ? "#" : "") + choices[(pick >> 2) % choices.length];
  };
  return [line, ...Array.from({ length: 8 }, () => line.replace(/(?<=[ [{-])[rsd]\d+\b|#-?\d+\b/g, vary))];
}

test("every encoding's line gives the same with other registers and numbers", (t) => {
  const golden = readFileSync("golden/encodings/gnu-as.s", "utf8").match(/(?<=^\t).*[ [][rsd#]-?\d.*/gm);
  const lines = [...new Map(golden.map((line) => [line.replace(/\b([rsd]?)\d+/g, "$1"), line])).values()];
  t.true(lines.length > 300);
  for (let start = 0; start < lines.length; start += 80) {
    const varied = lines.slice(start, start + 80).flatMap((line, index) => variationsOf(line, start + index));
    t.truthy(checkBothWays(t, [".syntax unified", ".cpu cortex-m33", ".fpu fpv5-d16", ...varied]).object);
  }
});

// biome-ignore format: a list
const respelt = [
  "ldrd r2, [r0, #8]", "strd r4, [r1], #4", "mov r0, r1, lsl #3", "add r0, r1, r2, lsr #3", "adds r0, #4", "adds r0, r1",
  "ands r0, r1, r0", "muls r0, r1", "negs r0, r1", "add r0, r1, #4", "mov r0, #255", "cmp r0, #-4", "mov r0, r1",
  "pkhtb r0, r1, r2, asr #4", "ldr r0, [r1, #4]", "ldrexb r0, [r1, #0]", "tbh [r0, r1, lsl #1]", "ldm r0!, {r1}",
  "movs r0, #4 * 0x0", "movs r0, # 4", "movs r0, #4 @ r1", "movs r0, #4 // r1", "movs r0, #4 /* r1 */", "blx r3",
  "movw r0, #:lower16:70000", "ldr r0, =4", "add r0, r1; add r2, r3", "vcmp.f32 s0, #0",
  "it eq\n addeq r0, r1, #1", "ite ne\n movne r0, r1\n moveq r2, #1", "itt eq\n moveq r2, #1\n movne r0, r1",
  "it al\n mov r0, r1", "itt eq\n ldreq r0, [r1]\n ldreq r0, [r1]", "moveq r2, #1", "it eq\n it eq\n nopeq",
];

for (const [cpu, syntax, ending] of [
  ["cortex-m7", "unified", ""],
  ["cortex-m7", "unified", ".addrsig"],
  ["cortex-m0", "unified", ""],
  ["cortex-m0", "divided", ""],
]) {
  test(`other spellings give the same on ${cpu}, ${syntax}${ending && ", as clang writes"}`, (t) => {
    const varied = respelt.flatMap((line, index) =>
      [0, 1, 2].flatMap((round) => variationsOf(line, index * 3 + round)),
    );
    // Only a line of its own marks clang's text.
    const lines = [`.syntax ${syntax}`, ...varied.flatMap((line) => line.split("\n")), `\n${ending}`];
    t.truthy(checkBothWays(t, lines, cpu).object);
  });
}

// biome-ignore format: a list
const withSymbols = [
  "b S", "b S @ far", "b S+N", "b S + N", "b S-N", "b -S", "b .", "b .+N", "beq S", "bl S", "bl S(PLT)", "blx S", "blx R",
  "cbz R, S", "ldr R, S", "ldr R, S+N", "ldr R, =S", "ldrd R, R, S", "adr R, S", "adr R, #S", "movs R, #S", "movs R, S",
  ".word S", ".word N", ".word -N", ".word S+N", ".word S-S", ".word S-.", ".word S, N", ".word S(target1)", ".word R",
  ".short (S-S)/N", ".short N<<N", ".uleb128 N", ".byte N\n.align 2", ".space N*4", ".align 2", ".ascii \"S\"\n.even",
  ".type S, %function", ".type S, %object", ".type S, object", ".size S, N", ".size S, .-S", ".global S", ".weak S",
  "L:", "L: nop", "L: @ here", "1:", "b 1b", "count = count + N", "count = count + 1\n$x = count\nr3 = count\nmovs R, #S", ".set moving, .", "alias .req R", ".unreq alias",
  "it eq\nldreq R, S", "it eq\nbeq S", "itt eq\nbleq S\nnopeq", "addeq R, #N", ".byte N\nnop\nb S\n.even", ".p2align 2,,3",
  "b .req", "b S S", "b S!", ".word = N", ".word /**/ = N", ".size S", ".type S, %S",
];

const optionSets = [{}, { implicitIt: true }, { dwarfVersion: 3 }, { keepsProvenance: true }];

test("lines with symbols give the same", (t) => {
  const fillings = {
    S: ["near", "far", ".Lnear", "outside", "count", "moving", "alias", "lsl", "r3", "$x", "L"],
    N: ["0", "2", "4", "8", "0x10", "010", "300"],
    R: ["r0", "r1", "r8", "alias"],
  };
  const line = fc.tuple(fc.nat(), fc.infiniteStream(fc.nat())).map(([choice, picks]) => ({ choice, picks }));
  const shapes = fc.array(fc.constantFrom(...withSymbols), { minLength: 6, maxLength: 10 });
  const ending = [".align 2", "near:", ".Lnear:", ".space 3000", "far:"];
  let objectCount = 0;
  fc.assert(
    fc.property(
      shapes,
      fc.array(line, { minLength: 40, maxLength: 60 }),
      fc.constantFrom(...optionSets),
      (few, chosen, options) => {
        const lines = chosen.flatMap(({ choice, picks }) => {
          const fill = (letter) => fillings[letter][picks.next().value % fillings[letter].length];
          const filled = few[choice % few.length].replace(/\b[SNR]\b/g, fill);
          return filled.replace(/\bL\b/g, () => `label${picks.next().value % 20}`).split("\n");
        });
        const whole = [".syntax unified", "count = 0", "moving = 4", ...lines, ...ending];
        if (checkBothWays(t, whole, undefined, options).object) objectCount++;
      },
    ),
    { seed: 1, numRuns: 150, unbiased: true },
  );
  t.true(objectCount > 75, `${objectCount} objects`);
});

/** In each, a later line looks like an earlier one and means something else. `|` separates lines. */
// biome-ignore format: a list
const lookAlikes = [
  ".word /**/ 3|.word /**/ = 3", ".quad 5|.quad 4294967295", "a:|ldr r0, a|ldr r0, R1", "a: ; nop|b: ; nop", "a: 5|b: 5",
  "al .req r1|mov r0, al|.unreq al|mov r0, al", "x .req r1|y .req r2|movs r0, x|movs r0, y", "x .req r1|a:|blx a|blx x",
  "a:|beq a|moveq r0, r1|beq a", "k = 4|bl x-k|k = 0|bl x-k|k = 8|bl x-k", "ldr r0, =0|ldr r1, =0", ".word 1b+09",
  "$k = 1|movs r0, #$k|$k = 2|movs r1, #$k", "r3 = 1|movs r0, #r3|movs r0, #r4", "movs r0, #1|movs r0, #1|movs r0, #2",
  "a: nop|b: nop|.type q, %function|.set x, a|.type x, %function|.set x, b|.type x, %function|.global x",
  "a: nop|b: nop|.size q, 2|.set x, a|.size x, 2|.set x, b|.size x, 4|.global x",
  ".size a, b|.size c, d|.global a, b, c, d|b = 1|d = 2", "/* */ .byte 300|/* */ .byte 300", "\f.byte 300|\f.byte 300",
  "a:|bl a|bl long_r1|bl lsl|mov r0, r1|mov r0, long_r1", "add r0, r1, #4095|add r0, r1, #1|mov r0, #4095|mov r0, #1",
  '.ascii "a@b"|.ascii "a@c"', ".byte '@, 1|.byte '@, 2", ".byte 1 /* @ */, 2|.byte 1 /* @ */, 3", "nop @ a|nop @ b; nop|@ c|@ d",
  "k = 1|.space k|k = 2|.space k|.set j, k|.byte j|k = 3|.set j, k|.byte j", "k = 4|.fnstart|.pad #k|k = 8|.pad #k|.fnend",
  "a:|b a+4|b a+8|k = 8|b k+4|b k|b a", "a:|b a|b .req", "add r0, r1, r2, lsl #1|add r0, r1, r2, lsr #1",
];

test("lines that only look alike are told apart", (t) => {
  for (const lines of lookAlikes)
    for (const options of optionSets) checkBothWays(t, [".syntax unified", ...lines.split("|")], undefined, options);
});
