/** Bit patterns for every row of the table, and the processors to try them on. */
import fc from "fast-check";
import { itConditions } from "../../src/isa/effects.js";
import { conditionNames, nameOf } from "../../src/isa/names.js";
import { allOperations } from "../../src/isa/operations.js";
import { printAs } from "../../src/isa/print.js";
import { makeTarget } from "../../src/target/target.js";

export const processors = [
  { cpu: "cortex-m0", triple: "thumbv6m" },
  { cpu: "cortex-m3", triple: "thumbv7m" },
  { cpu: "cortex-m4", triple: "thumbv7em", floatAbi: "hard" },
  { cpu: "cortex-m7", triple: "thumbv7em", floatAbi: "hard" },
  { cpu: "cortex-m23", triple: "thumbv8m.base" },
  { cpu: "cortex-m33", triple: "thumbv8m.main", floatAbi: "hard" },
].map((choice) => ({ ...choice, target: makeTarget(choice) }));

export const everyFeature = makeTarget({ cpu: "cortex-m33", fpu: "fpv5-d16", floatAbi: "hard" });

export const allEncodings = allOperations().flatMap((operation) => operation.encodings);

export function randomWords(count, seed) {
  return fc.sample(fc.noBias(fc.integer({ min: 0, max: 0xffffffff })), { numRuns: count, seed });
}

function boundaryValues({ name, width }) {
  const most = 2 ** width - 1;
  if (name === "SYSm") return Array.from({ length: 256 }, (_, value) => value);
  const registers = /^R/.test(name) && width === 4 ? [7, 8, 12, 13] : [];
  return [...new Set([0, 1, most >> 1, (most >> 1) + 1, most - 1, most, ...registers])];
}

const randomPool = randomWords(4000, 2);

/** Up to `count` patterns with random fields that the row allows. */
function allowedPatterns(form, count) {
  const freeMask = ~form.fixedMask & (2 ** (form.bytes * 8) - 1);
  const found = [];
  for (let index = 0; index < randomPool.length && found.length < count; index++) {
    const bits = form.fixedBits | (Math.imul(randomPool[index], form.fixedBits * 2 + 1) & freeMask);
    if (form.unpack(bits)) found.push(bits);
  }
  return found;
}

/**
 * All fields at their least and at their most, random ones, each field at its boundaries among random others, and every
 * two registers equal. Many of the patterns are unpredictable on purpose.
 */
export function patternsOf(form) {
  const fields = form.fields.filter((field) => field.name !== "");
  const allowed = allowedPatterns(form, 12);
  let used = 0;
  const background = () => allowed[used++ % allowed.length];
  const withField = (bits, name, value) =>
    fields
      .filter((field) => field.name === name)
      .reduce(
        (word, { lowBit, width }) => (word & ~((2 ** width - 1) << lowBit)) | ((value % 2 ** width) << lowBit),
        bits,
      );
  const registers = fields.filter((field) => /^R/.test(field.name));
  const patterns = [
    form.fixedBits,
    form.fixedBits | (~form.fixedMask & (2 ** (form.bytes * 8) - 1)),
    ...allowed,
    ...fields.flatMap((field) => boundaryValues(field).map((value) => withField(background(), field.name, value))),
    ...registers.flatMap((first, index) =>
      registers
        .slice(index + 1)
        .flatMap((second) =>
          [3, 13].map((value) => withField(withField(background(), first.name, value), second.name, value)),
        ),
    ),
  ];
  return [...new Set(patterns.map((bits) => bits >>> 0))];
}

export function hex(bits) {
  return bits.toString(16).padStart(4, "0");
}

/** The text of an instruction, and after an `it`, the conditional instructions that it needs. */
export function withBlockClosed({ encoding, instruction }, text = printAs(encoding, instruction)) {
  const conditions = instruction.operation === "it" ? itConditions(...instruction.operands) : [];
  return [text, ...conditions.map((condition) => `nop${nameOf(conditionNames, condition)}`)];
}
