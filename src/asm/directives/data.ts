/** Numbers, strings, space and alignment. */
import { RelocationType, SectionFlag } from "../../elf/constants.js";
import { type Expression, Label, type Operation } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import { encodeLeb128 } from "../../support/leb128.js";
import type { Assembler } from "../assembler.js";
import { UNKNOWN_SIZE } from "../output.js";
import { Relocated } from "../syntax.js";
import { floatBits } from "../text.js";
import {
  type Arguments,
  type Directive,
  type Directives,
  forEach,
  MAX_WORD,
  readArguments,
  taking,
  withPreparation,
} from "./arguments.js";

const MAX_ALIGNMENT_POWER = 28;

// biome-ignore format: a table
const relocationsBySuffix = new Map(Object.entries({
  target1: RelocationType.TARGET1, target2: RelocationType.TARGET2, prel31: RelocationType.PREL31,
  sbrel: RelocationType.SBREL32, got: RelocationType.GOT_BREL, gotoff: RelocationType.GOTOFF32,
  got_prel: RelocationType.GOT_PREL, tpoff: RelocationType.TLS_LE32, gottpoff: RelocationType.TLS_IE32,
  tlsgd: RelocationType.TLS_GD32, tlsldm: RelocationType.TLS_LDM32, tlsldo: RelocationType.TLS_LDO32,
}));

/** The distance to the global offset table has a relocation of its own. 0 leaves the choice to layout. */
function impliedRelocation(value: Label | Operation): number {
  const isDistance = !(value instanceof Label) && value.operator === "-" && typeof value.right !== "bigint";
  return isDistance && value.left instanceof Label && value.left.name === "_GLOBAL_OFFSET_TABLE_"
    ? RelocationType.BASE_PREL
    : 0;
}

function addValue(assembler: Assembler, datum: Expression | Relocated, sizeBytes: number): void {
  const { output } = assembler;
  if (typeof datum === "bigint") {
    if (BigInt.asIntN(sizeBytes * 8 + 1, datum) !== datum)
      assembler.warn(`${datum} does not fit in ${sizeBytes * 8} bits, and is cut short`);
    output.addInteger(datum, sizeBytes);
    return;
  }
  const isRelocated = datum instanceof Relocated;
  const relocationType = isRelocated ? relocationsBySuffix.get(datum.suffix.toLowerCase()) : impliedRelocation(datum);
  if (relocationType === undefined || (isRelocated && sizeBytes !== 4)) {
    throw new InputError(`a relocation needs \`.word\` and one of (${[...relocationsBySuffix.keys()].join("), (")})`);
  }
  output.requireContents();
  const value = isRelocated ? datum.value : datum;
  output.add({ kind: "value", value, sizeBytes, relocationType, provenance: assembler.provenance }, sizeBytes);
}

/** Adds each item before it reads the next. */
function dataList(add: (assembler: Assembler, datum: Expression | Relocated) => void): Directive {
  const readList: Directive = (assembler) => {
    for (let isFirst = true; ; isFirst = false) {
      const next = assembler.read("NextDatum");
      if (!next) return;
      if (next.isLast && isFirst) return () => add(assembler, next.datum);
      add(assembler, next.datum);
      if (next.isLast) return;
    }
  };
  return withPreparation(readList, (assembler, start) => {
    const evaluate = assembler.patterns.evaluatorOf(assembler.patterns.read("Assigned", start));
    if (!evaluate) return null;
    const adding = (value: bigint) => () => add(assembler, value);
    return () => {
      const value = evaluate();
      return typeof value === "bigint" ? adding(value) : void add(assembler, value);
    };
  });
}

function integers(sizeBytes: number): Directive {
  return dataList((assembler, datum) => addValue(assembler, datum, sizeBytes));
}

function leb128s(signed: boolean): Directive {
  return dataList(({ output, provenance }, value) => {
    if (value instanceof Relocated) throw new InputError("a LEB128 number cannot be relocated");
    output.requireContents();
    if (typeof value === "bigint") output.addBytes(Uint8Array.from(encodeLeb128(value, signed)));
    else output.add({ kind: "leb128", value, signed, provenance }, UNKNOWN_SIZE);
  });
}

function floats(sizeBytes: number): Directive {
  return (assembler) => {
    for (const value of assembler.read("Floats")) {
      // As GNU as writes it.
      const bits = Number.isNaN(value) ? (1n << BigInt(sizeBytes * 8 - 1)) - 1n : floatBits(value, sizeBytes);
      assembler.output.addInteger(bits, sizeBytes);
    }
  };
}

function wideStrings(unitBytes: number): Directive {
  return forEach(({ output }, given, position) => {
    for (const byte of [...given.bytes(position), 0]) output.addInteger(BigInt(byte), unitBytes);
  });
}

export function addFill(assembler: Assembler, count: Expression, unitBytes: number, value: bigint): void {
  const { output } = assembler;
  const known = assembler.symbols.constantOf(count);
  if (known !== null && (known < 0n || known * BigInt(unitBytes) > MAX_WORD)) {
    throw new InputError(`the size must be from 0 to 4 GiB, not ${known * BigInt(unitBytes)} bytes`);
  }
  if (value !== 0n) output.requireContents();
  if (known === 0n || unitBytes === 0) return;
  const sizeBytes = known === null ? UNKNOWN_SIZE : Number(known) * unitBytes;
  output.add({ kind: "fill", count: known ?? count, unitBytes, value, provenance: assembler.provenance }, sizeBytes);
}

function blocks(unitBytes: number): Directive {
  return taking(2, (assembler, given) => {
    const value = given.has(1) ? BigInt.asUintN(unitBytes * 8, given.constant(1)) : 0n;
    addFill(assembler, given.expression(0), unitBytes, value);
  });
}

export function alignmentIn(given: Arguments, position: number, fallback: number): number {
  const alignBytes = given.integer(position, 0, 2 ** MAX_ALIGNMENT_POWER, fallback) || 1;
  return alignBytes & (alignBytes - 1) ? given.refuse(position, `a power of 2, not ${alignBytes}`) : alignBytes;
}

/** Layout pads with a single byte, so a longer pattern is a fill whose count it works out. */
function alignWithPattern(
  assembler: Assembler,
  alignBytes: number,
  unitBytes: number,
  pattern: bigint,
  limitBytes: number,
): void {
  const { symbols, output } = assembler;
  const { section } = output.part;
  if (assembler.dialect === "smallest") throw new InputError("inline assembly can pad only with a single byte");
  const start = output.startOf(section);
  const gap = symbols.operate("&", symbols.operate("-", start, symbols.here()), BigInt(alignBytes - 1));
  const allowed = symbols.operate("&", gap, symbols.operate("<=", gap, BigInt(limitBytes)));
  addFill(assembler, symbols.operate("%", allowed, BigInt(unitBytes)), 1, 0n);
  addFill(assembler, symbols.operate("/", allowed, BigInt(unitBytes)), unitBytes, pattern);
  section.alignBytes = Math.max(section.alignBytes, alignBytes);
}

function alignment(isPower: boolean, unitBytes: number): Directive {
  return (assembler, name) => {
    const given = readArguments(assembler, name, 3);
    const isGnu = assembler.dialect === "gnu";
    const stated = isPower ? 1 << given.integer(0, 0, MAX_ALIGNMENT_POWER, 0) : alignmentIn(given, 0, 1);
    // For Arm, `.align` alone means a word, and to GNU as so does `.align 0`.
    const alignBytes = name === ".align" && stated === 1 && (isGnu || !given.has(0)) ? 4 : stated;
    const pattern = given.has(1) ? BigInt.asUintN(unitBytes * 8, given.constant(1)) : null;
    const limitBytes = given.integer(2, 0, MAX_WORD, 0) || alignBytes;
    if (pattern && unitBytes > 1) return () => alignWithPattern(assembler, alignBytes, unitBytes, pattern, limitBytes);
    return () => assembler.output.align(alignBytes, pattern === null ? null : Number(pattern), isGnu, limitBytes);
  };
}

export function advanceTo(assembler: Assembler, offset: Expression, fillByte: number): void {
  assembler.output.add({ kind: "advance", offset, fillByte, provenance: assembler.provenance }, UNKNOWN_SIZE);
}

const rawInstructions: Directive = forEach((assembler, given, position, name) => {
  const bits = given.integer(position, 0, name === ".inst.n" ? 0xffff : MAX_WORD);
  const isWide = name === ".inst.w" || bits > 0xffff;
  if (name === ".inst" && bits >= 0xe800 && bits < 0xe8000000) {
    throw new InputError(`0x${bits.toString(16)} is not a whole instruction; write \`.inst.n\` or \`.inst.w\``);
  }
  assembler.instructions.addRaw(isWide ? [bits >>> 16, bits & 0xffff] : [bits]);
});

function addRelocation(assembler: Assembler, given: Arguments): void {
  const name = given
    .name(1)
    .replace(/^BFD_RELOC_(?=NONE)/, "R_ARM_")
    .replace(/^BFD_RELOC_(?=\d)/, "R_ARM_ABS");
  const type = Object.entries(RelocationType).find(([key]) => `R_ARM_${key}` === name)?.[1];
  if (type === undefined) throw new InputError(`unknown relocation type \`${name}\``);
  const target = given.has(2) ? given.expression(2) : null;
  assembler.output.add(
    { kind: "relocation", at: given.expression(0), type, target, provenance: assembler.provenance },
    0,
  );
}

function addComment({ output, program }: Assembler, text: Buffer): void {
  const section = program.section(".comment", { flags: SectionFlag.merge | SectionFlag.strings });
  section.entryBytes = 1;
  const opening = section.items.length === 0 ? [0] : [];
  output.within(output.partOf(section, 0), () => output.addBytes(Uint8Array.from([...opening, ...text, 0])));
}

export const dataDirectives: Directives = {
  ".byte .dc.b": integers(1),
  ".short .hword .2byte .dc .dc.w": integers(2),
  ".word .long .int .4byte .dc.l .dc.a": integers(4),
  ".quad .8byte": integers(8),
  ".float .single .dc.s": floats(4),
  ".double .dc.d": floats(8),
  ".uleb128": leb128s(false),
  ".sleb128": leb128s(true),
  ".ascii .asciz .string .string8": forEach(({ output }, given, position, name) => {
    output.addText(given.characters(position) + (name === ".ascii" ? "" : "\0"));
  }),
  ".string16": wideStrings(2),
  ".string32": wideStrings(4),
  ".space .skip .zero .ds.b .dcb.b": blocks(1),
  ".ds .ds.w .dcb .dcb.w": blocks(2),
  ".ds.l .dcb.l": blocks(4),
  ".fill": taking(3, (assembler, given) => {
    const unitBytes = given.integer(1, 0, 8, 1);
    // Only the low word of the value counts.
    const value = given.has(2) ? BigInt.asUintN(Math.min(unitBytes, 4) * 8, given.constant(2)) : 0n;
    addFill(assembler, given.expression(0), unitBytes, value);
  }),
  ".align .p2align": alignment(true, 1),
  ".p2alignw": alignment(true, 2),
  ".p2alignl": alignment(true, 4),
  ".balign": alignment(false, 1),
  ".balignw": alignment(false, 2),
  ".balignl": alignment(false, 4),
  ".even": taking(0, ({ output }) => output.align(2, 0)),
  ".org": taking(2, (assembler, given) =>
    advanceTo(assembler, given.expression(0), given.integer(1, -128, 255, 0) & 0xff),
  ),
  ".ltorg .pool": taking(0, ({ output }) => output.addPool()),
  ".inst .inst.n .inst.w": rawInstructions,
  ".reloc": taking(3, addRelocation),
  ".ident": forEach((assembler, given, position) => addComment(assembler, given.bytes(position))),
};
