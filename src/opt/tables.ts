/** Read-only tables of constants in the narrowest form that holds them. */
import type { Builder } from "../ir/builder.js";
import { type Constant, type IntegerConstant, integerConstant, signedValue, wordConstant } from "../ir/constants.js";
import type { Value } from "../ir/instruction.js";
import { GlobalVariable, type IrFunction } from "../ir/module.js";
import { arrayType, i8, i16, i32, integerType, pointerType, structType, type Type } from "../ir/types.js";
import { isUndefined } from "./fold.js";

/** A value is its entry, extended, shifted left and added to `bias`. */
export interface Packing {
  readonly valueType: Type;
  readonly entryType: Type;
  readonly isSigned: boolean;
  readonly shift: bigint;
  readonly bias: bigint;
}

const SHIFT_BYTES = 2;
const BIAS_BYTES = 4;

function commonLowZeros(numbers: readonly bigint[]): bigint {
  const all = numbers.reduce((bits, number) => bits | number, 0n);
  return all === 0n ? 0n : BigInt((all & -all).toString(2).length - 1);
}

/** The smallest packing, counting the code that each of `loadCount` loads needs to undo it. */
export function choosePacking(values: readonly Constant[], loadCount: number): Packing {
  const valueType = values[0].type;
  const wholeType = valueType.kind === "integer" ? integerType(valueType.sizeBytes * 8) : valueType;
  let best: Packing = { valueType, entryType: wholeType, isSigned: false, shift: 0n, bias: 0n };
  let bestBytes = values.length * valueType.sizeBytes;
  const defined = values.filter((value) => !isUndefined(value));
  if (defined.length === 0 || !defined.every((value) => value.kind === "integer")) return best;
  const numbers = defined.map(signedValue).sort((first, second) => Number(first - second));
  const [least, most] = [numbers[0], numbers[numbers.length - 1]];
  for (const bias of [0n, least]) {
    for (const shift of [0n, commonLowZeros(numbers.map((number) => number - bias))]) {
      const isSigned = least < bias;
      const fits = ({ bits }: Type): boolean =>
        [least, most].every(
          (end) => (isSigned ? BigInt.asIntN : BigInt.asUintN)(bits, (end - bias) >> shift) === (end - bias) >> shift,
        );
      const entryType = [i8, i16, i32].find(fits) ?? wholeType;
      const codeBytes =
        ((shift > 0n ? SHIFT_BYTES : 0) + (bias === 0n ? 0 : BIAS_BYTES)) * Math.ceil(valueType.bits / 32);
      const bytes = values.length * entryType.sizeBytes + loadCount * codeBytes;
      if (bytes < bestBytes) [best, bestBytes] = [{ valueType, entryType, isSigned, shift, bias }, bytes];
    }
  }
  return best;
}

export function packedArray(values: readonly Constant[], { entryType, valueType, shift, bias }: Packing): Constant {
  const elements = values.map((value) => {
    if (valueType.kind !== "integer" || (value.kind !== "integer" && !isUndefined(value))) return value;
    return integerConstant(
      entryType,
      isUndefined(value) ? 0n : (signedValue(value as IntegerConstant) - bias) >> shift,
    );
  });
  return { kind: "aggregate", type: arrayType(entryType, values.length), elements };
}

/** Loads the entry at `address` and gives its value. */
export function loadPacked(builder: Builder, address: Value, { valueType, entryType, isSigned, shift, bias }: Packing) {
  let value = builder.load(entryType, address, Math.min(entryType.alignBytes, i32.alignBytes));
  if (entryType === valueType) return value;
  value = builder.emit(entryType.bits > valueType.bits ? "trunc" : isSigned ? "sext" : "zext", valueType, [value]);
  if (shift > 0n) value = builder.binary("shl", value, integerConstant(valueType, shift));
  return bias === 0n ? value : builder.binary("add", value, integerConstant(valueType, bias));
}

/** `base + index * sizeof(elementType)`. */
export function elementAddress(builder: Builder, base: Value, elementType: Type, index: Value): Value {
  if (index === wordConstant(0)) return base;
  const address = builder.emit("getelementptr", pointerType, [base, index]);
  address.accessType = elementType;
  return address;
}

/** In no module yet. It lies in its function's section, since a function in RAM may run while flash cannot be read. */
export function constantTable(subject: IrFunction, initializer: Constant): GlobalVariable {
  const table = new GlobalVariable(`table.${subject.name}`, initializer.type);
  table.initializer = initializer;
  table.linkage = "private";
  table.unnamedAddress = "global";
  table.isConstant = true;
  table.alignBytes = Math.min(initializer.type.alignBytes, i32.alignBytes);
  table.section = subject.section;
  return table;
}

/** Columns of constants in one object, so that one address reaches them all, the narrowest first. */
export class ColumnTable {
  readonly variable: GlobalVariable;
  private readonly packings: Packing[];
  private readonly offsetsBytes: number[];

  constructor(subject: IrFunction, columns: readonly (readonly Constant[])[]) {
    this.packings = columns.map((values) => choosePacking(values, 1));
    const widthOf = (column: number): number => this.packings[column].entryType.sizeBytes;
    const order = [...columns.keys()].sort((first, second) => widthOf(first) - widthOf(second));
    const elements = order.map((column) => packedArray(columns[column], this.packings[column]));
    const type = structType(elements.map((array) => array.type));
    this.offsetsBytes = columns.map((_, column) => type.offsetsBytes[order.indexOf(column)]);
    this.variable = constantTable(subject, { kind: "aggregate", type, elements });
  }

  load(builder: Builder, column: number, index: Value): Value {
    const packing = this.packings[column];
    const row = elementAddress(builder, this.variable, packing.entryType, index);
    return loadPacked(builder, elementAddress(builder, row, i8, wordConstant(this.offsetsBytes[column])), packing);
  }
}

/** Whether a table can hold it. */
export function isTabular(value: Value): value is Constant {
  const { kind, type } = value;
  if (kind === "address" || kind === "variable" || kind === "function" || kind === "alias") {
    const global = kind === "address" ? value.global : value;
    // Only a comdat's own members may name its interior.
    return !global.threadLocal && !(global.isLocal && global.comdat !== null);
  }
  const isScalar = type.kind === "pointer" || type.kind === "float" || (type.kind === "integer" && type.bits <= 64);
  return isScalar && (kind === "integer" || kind === "float" || kind === "zero" || isUndefined(value));
}
