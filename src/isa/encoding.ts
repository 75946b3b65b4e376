/** A row of the table, compiled into masks and shifts. */
import { fail } from "../support/errors.js";
import { Feature } from "../target/target.js";
import {
  anyShift,
  type Codec,
  doubleRegister,
  inFields,
  lowRegister,
  notSpOrPc,
  onlyZero,
  range,
  singleRegister,
  tied,
} from "./codecs.js";
import type { Form } from "./instruction.js";
import type { Operation } from "./operations.js";
import type { EncodingRow, Restriction } from "./row.js";
import type { Operand } from "./syntax.js";

/** A run of bits in an instruction. Fixed bits have no name. */
export interface Field {
  readonly name: string;
  readonly lowBit: number;
  readonly width: number;
}

/** Where part of an operand's encoded value goes. */
interface Slice {
  readonly lowBit: number;
  readonly mask: number;
  readonly valueShift: number;
}

/** A word of a row's `bits`. Rows share most of them. */
interface Token {
  readonly name: string;
  readonly width: number;
  readonly fixedBits: number;
}

const tokens = new Map<string, Token>();

function parseToken(text: string): Token {
  const colon = text.indexOf(":");
  const token =
    text[0] <= "1"
      ? { name: "", width: text.length, fixedBits: Number.parseInt(text, 2) }
      : colon < 0
        ? { name: text, width: usualWidth(text), fixedBits: 0 }
        : { name: text.slice(0, colon), width: Number(text.slice(colon + 1)), fixedBits: 0 };
  tokens.set(text, token);
  return token;
}

function parseBits(bits: string): { fields: Field[]; fixedBits: number; fixedMask: number; width: number } {
  const texts = bits.split(" ");
  const fields = new Array<Field>(texts.length);
  let lowBit = 0;
  let fixedBits = 0;
  let fixedMask = 0;
  for (let index = texts.length - 1; index >= 0; index--) {
    const token = tokens.get(texts[index]) ?? parseToken(texts[index]);
    const { name, width } = token;
    fixedBits |= token.fixedBits << lowBit;
    if (name === "") fixedMask |= (-1 >>> (32 - width)) << lowBit;
    fields[index] = { name, lowBit, width };
    lowBit += width;
  }
  return { fields, fixedBits, fixedMask, width: lowBit };
}

function usualWidth(name: string): number {
  if (name.startsWith("imm")) return Number.parseInt(name.slice(3), 10);
  return name[0] === "R" || name[0] === "V" || name.startsWith("CR") || name === "cond" ? 4 : 1;
}

/** The fields that hold an operand whose codec names none. */
function usualFields({ name, kind }: Operand, fields: readonly Field[]): Field[] {
  const own = fields.find((field) => field.name === name || (name === "Rd" && field.name.startsWith("Rd")));
  if (own) return [own];
  return kind === "core" ? [] : fields.filter((field) => field.name === "i" || field.name.startsWith("imm"));
}

function usualCodec(operand: Operand, fields: readonly Field[]): Codec {
  const letter = operand.name[1];
  if (operand.kind === "single") return inFields(`V${letter}:${letter.toUpperCase()}`, singleRegister);
  if (operand.kind === "double") return inFields(`${letter.toUpperCase()}:V${letter}`, doubleRegister);
  if (operand.kind === "shift") return fields.some((field) => field.name === "type") ? anyShift : onlyZero;
  const width = usualFields(operand, fields).reduce((sum, field) => sum + field.width, 0);
  if (operand.kind === "core") return width === 0 ? tied : width === 3 ? lowRegister : notSpOrPc;
  return width === 0 ? onlyZero : range(0, 2 ** width - 1);
}

/** A field that appears twice, as Rm does in `clz`, gets the value twice. */
function slicesOf(operand: Operand, codec: Codec, fields: readonly Field[]): Slice[] {
  if (codec.fields === "-") return [];
  const names = codec.fields ? codec.fields.split(":") : usualFields(operand, fields).map((field) => field.name);
  const slices: Slice[] = [];
  let valueShift = 0;
  for (let at = names.length - 1; at >= 0; at--) {
    let width = 0;
    for (let index = 0; index < fields.length; index++) {
      const field = fields[index];
      if (field.name !== names[at]) continue;
      width = field.width;
      slices.push({ lowBit: field.lowBit, mask: (1 << width) - 1, valueShift });
    }
    valueShift += width || fail(`no field ${names[at]}`);
  }
  return slices;
}

export class Encoding implements Form {
  /** As in the manual: "T1", or "T1 (sp)" for the variants that it lists apart. */
  readonly name: string;
  readonly mnemonic: string;
  readonly bytes: 2 | 4;
  readonly setsFlags: Form["setsFlags"];
  readonly registerMasks: readonly number[];
  readonly tiedOperand: number;
  /** `Feature` bits. */
  readonly needs: number;
  readonly outsideItOnly: boolean;
  readonly isAlias: boolean;
  readonly withoutWidthSuffix: boolean;
  readonly narrowedBy: string | null;
  readonly unpredictable: readonly Restriction[];
  /** From the top bit down. */
  readonly fields: readonly Field[];
  readonly fixedBits: number;
  readonly fixedMask: number;
  /** The S bit as a mask, or 0. */
  readonly setFlagsBit: number;
  /** Where the `cond` field starts, or -1. */
  readonly conditionLowBit: number;
  readonly codecs: readonly Codec[];
  /** Worked out on first use: most encodings are only ever priced or passed over. */
  private slices: readonly (readonly Slice[])[] | null = null;

  constructor(
    readonly operation: Operation,
    { name, bits, options }: EncodingRow,
  ) {
    const { fields, fixedBits, fixedMask, width } = parseBits(bits);
    if (width !== 16 && width !== 32) fail(`${operation.name} ${name} has ${width} bits`);
    const setFlagsField = operation.branches ? undefined : fields.find((field) => field.name === "S");
    const usualFlags = operation.alwaysSetsFlags ? "always" : setFlagsField ? "optional" : "never";
    const codecs = operation.operands.map((operand) => options.operands?.[operand.name] ?? usualCodec(operand, fields));
    this.name = name;
    this.mnemonic = options.mnemonic ?? operation.mnemonic;
    this.bytes = width === 16 ? 2 : 4;
    this.setsFlags = options.setsFlags ?? usualFlags;
    this.registerMasks = codecs.map((codec) => (codec === tied ? codecs[0] : codec).registerMask);
    this.tiedOperand = codecs.indexOf(tied);
    this.needs = options.needs ?? (width === 32 ? Feature.thumb2 : 0);
    this.outsideItOnly = options.outsideItOnly ?? false;
    this.isAlias = options.aliasOf !== undefined;
    this.withoutWidthSuffix = options.withoutWidthSuffix ?? options.mnemonic !== undefined;
    this.narrowedBy = options.narrowedBy ?? null;
    this.unpredictable = options.unpredictable ?? [];
    this.fields = fields;
    this.fixedBits = fixedBits;
    this.fixedMask = fixedMask;
    this.setFlagsBit = setFlagsField ? 1 << setFlagsField.lowBit : 0;
    this.conditionLowBit = fields.find((field) => field.name === "cond")?.lowBit ?? -1;
    this.codecs = codecs;
  }

  fitsImmediates(operands: readonly number[]): boolean {
    const kinds = this.operation.operands;
    for (let position = 0; position < kinds.length; position++) {
      const { kind } = kinds[position];
      if (kind === "core" || kind === "single" || kind === "double") continue;
      if (this.codecs[position].encode(operands[position], operands) < 0) return false;
    }
    return true;
  }

  fitsOperands(operands: readonly number[]): boolean {
    const { registerMasks, codecs } = this;
    if (this.tiedOperand >= 0 && operands[this.tiedOperand] !== operands[0]) return false;
    for (let position = 0; position < codecs.length; position++) {
      const value = operands[position];
      const mask = registerMasks[position];
      if (mask === 0 ? codecs[position].encode(value, operands) < 0 : value >>> 4 !== 0 || !((mask >> value) & 1)) {
        return false;
      }
    }
    return this.isPredictable(operands);
  }

  /** The fixed bits and the operands, which must fit; the S and `cond` fields are left 0. */
  pack(operands: readonly number[]): number {
    const allSlices = this.slices ?? this.findSlices();
    const { codecs, registerMasks } = this;
    let bits = this.fixedBits;
    for (let position = 0; position < codecs.length; position++) {
      const value = operands[position];
      // A core register is stored as its number, if at all.
      const contents = registerMasks[position] !== 0 ? value : codecs[position].encode(value, operands);
      const slices = allSlices[position];
      for (let index = 0; index < slices.length; index++) {
        const { lowBit, mask, valueShift } = slices[index];
        bits |= ((contents >>> valueShift) & mask) << lowBit;
      }
    }
    return bits;
  }

  /** `bits` with the operand at `position`, which is not a register, changed; -1 if that does not fit. */
  repack(bits: number, position: number, operands: readonly number[]): number {
    const contents = this.codecs[position].encode(operands[position], operands);
    if (contents < 0 || !this.isPredictable(operands)) return -1;
    const slices = (this.slices ?? this.findSlices())[position];
    let changed = bits;
    for (let index = 0; index < slices.length; index++) {
      const { lowBit, mask, valueShift } = slices[index];
      changed = (changed & ~(mask << lowBit)) | (((contents >>> valueShift) & mask) << lowBit);
    }
    return changed >>> 0;
  }

  /** The operands in bits that match the fixed ones, or null if this encoding does not allow them. */
  unpack(bits: number): number[] | null {
    const allSlices = this.slices ?? this.findSlices();
    const operands = this.operation.zeros.slice();
    for (let position = 0; position < this.codecs.length; position++) {
      const slices = allSlices[position];
      let contents = 0;
      let filled = 0;
      for (let index = 0; index < slices.length; index++) {
        const { lowBit, mask, valueShift } = slices[index];
        const part = ((bits >>> lowBit) & mask) << valueShift;
        // The copies of a field that appears twice must agree.
        if ((part ^ contents) & filled & (mask << valueShift)) return null;
        contents |= part;
        filled |= mask << valueShift;
      }
      const value = this.codecs[position].decode(contents, operands);
      if (Number.isNaN(value)) return null;
      operands[position] = value | 0;
    }
    return this.isPredictable(operands) ? operands : null;
  }

  private findSlices(): readonly (readonly Slice[])[] {
    const { operation, codecs, fields } = this;
    this.slices = operation.operands.map((operand, position) => slicesOf(operand, codecs[position], fields));
    return this.slices;
  }

  private isPredictable(operands: readonly number[]): boolean {
    const { unpredictable } = this;
    for (let index = 0; index < unpredictable.length; index++) {
      if (unpredictable[index].isBrokenBy(operands)) return false;
    }
    return true;
  }
}
