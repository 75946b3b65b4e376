/** The tree of entries in `.debug_info`, and its encoding as DWARF 4 with `.debug_abbrev`. */
import { Label, type SourceItem } from "../layout/program.js";
import { between, DwarfWriter } from "./writer.js";

export const DWARF_VERSION = 4;

/** By the names that LLVM's metadata has after `DW_TAG_`. */
// biome-ignore format: a table
export const Tag = {
  array_type: 0x01, class_type: 0x02, enumeration_type: 0x04, formal_parameter: 0x05, member: 0x0d, pointer_type: 0x0f,
  reference_type: 0x10, compile_unit: 0x11, structure_type: 0x13, subroutine_type: 0x15, typedef: 0x16, union_type: 0x17,
  unspecified_parameters: 0x18, inheritance: 0x1c, inlined_subroutine: 0x1d, ptr_to_member_type: 0x1f, subrange_type: 0x21,
  base_type: 0x24, const_type: 0x26, enumerator: 0x28, subprogram: 0x2e, variable: 0x34, volatile_type: 0x35,
  restrict_type: 0x37, namespace: 0x39, unspecified_type: 0x3b, rvalue_reference_type: 0x42, atomic_type: 0x47,
} as const;

// biome-ignore format: a table
export const Attribute = {
  location: 0x02, name: 0x03, byteSize: 0x0b, bitSize: 0x0d, lineTable: 0x10, lowPc: 0x11, highPc: 0x12, language: 0x13,
  folder: 0x1b, constantValue: 0x1c, containingType: 0x1d, inline: 0x20, producer: 0x25, prototyped: 0x27,
  abstractOrigin: 0x31, artificial: 0x34, callingConvention: 0x36, count: 0x37, memberOffset: 0x38, declaredFile: 0x3a,
  declaredLine: 0x3b, declaration: 0x3c, encoding: 0x3e, external: 0x3f, type: 0x49, ranges: 0x55, callColumn: 0x57,
  callFile: 0x58, callLine: 0x59, bitOffset: 0x6b, enumClass: 0x6d, linkageName: 0x6e, exportsSymbols: 0x89,
} as const;

// biome-ignore format: a table
export const Form = {
  address: 0x01, data2: 0x05, data4: 0x06, string: 0x08, signed: 0x0d, stringOffset: 0x0e, unsigned: 0x0f, reference: 0x13,
  sectionOffset: 0x17, expression: 0x18, flag: 0x19, data16: 0x1e, lineStringOffset: 0x1f,
} as const;

/** Bytes, and labels for addresses. */
export type LocationExpression = readonly (number | Label)[];

type Value =
  | string
  | number
  | bigint
  | true
  | Entry
  | { readonly address: Label | 0 }
  | { readonly sectionOffset: Label }
  | { readonly expression: LocationExpression };

export class Entry {
  readonly label = new Label();
  readonly attributes = new Map<number, Value>();
  readonly children: Entry[] = [];

  constructor(readonly tag: number) {}

  /** Null, false and empty text leave the attribute out. */
  set(attribute: number, value: Value | null | false): this {
    if (value !== null && value !== false && value !== "") this.attributes.set(attribute, value);
    return this;
  }

  /** Returns the new child. */
  add(tag: number): Entry {
    const child = new Entry(tag);
    this.children.push(child);
    return child;
  }
}

function formOf(value: Value): number {
  if (typeof value === "string") return Form.string;
  if (value === true) return Form.flag;
  if (typeof value !== "object") return value < 0 ? Form.signed : Form.unsigned;
  if (value instanceof Entry) return Form.reference;
  return "address" in value ? Form.address : "expression" in value ? Form.expression : Form.sectionOffset;
}

function writeValue(writer: DwarfWriter, value: Value, unitStart: Label): void {
  if (value === true) return;
  if (typeof value === "string") writer.string(value);
  else if (typeof value !== "object") writer.leb128(BigInt(value), value < 0);
  else if (value instanceof Entry) writer.value(between(unitStart, value.label), 4);
  else if ("expression" in value) {
    writer.unsigned(value.expression.reduce<number>((sum, part) => sum + (part instanceof Label ? 4 : 1), 0));
    for (const part of value.expression) writer.value(part, part instanceof Label ? 4 : 1);
  } else writer.value("address" in value ? value.address : value.sectionOffset, 4);
}

/** The units share one table of abbreviations. */
export function writeUnits(roots: readonly Entry[]): {
  info: SourceItem[];
  abbreviations: SourceItem[];
  starts: Label[];
} {
  const [info, abbreviations] = [new DwarfWriter(), new DwarfWriter()];
  const abbreviationsStart = abbreviations.label();
  const codes = new Map<string, number>();
  const codeOf = ({ tag, children, attributes }: Entry): number => {
    const shape = [
      tag,
      Number(children.length > 0),
      ...[...attributes].flatMap(([name, value]) => [name, formOf(value)]),
    ];
    const key = shape.join();
    const code = codes.get(key) ?? codes.size + 1;
    if (code > codes.size) for (const number of [code, ...shape, 0, 0]) abbreviations.unsigned(number);
    codes.set(key, code);
    return code;
  };
  const starts = roots.map((root) => {
    const start = info.label();
    info.withLength(() => {
      info.value(DWARF_VERSION, 2);
      info.value(abbreviationsStart, 4);
      info.bytes(4);
      // Null ends a list of children.
      const pending: (Entry | null)[] = [root];
      for (let entry = pending.pop(); entry !== undefined; entry = pending.pop()) {
        if (entry) info.label(entry.label);
        info.unsigned(entry ? codeOf(entry) : 0);
        for (const value of entry?.attributes.values() ?? []) writeValue(info, value, start);
        if (entry?.children.length) for (const child of [null, ...entry.children.toReversed()]) pending.push(child);
      }
    });
    return start;
  });
  abbreviations.bytes(0);
  return { info: info.finish(), abbreviations: abbreviations.finish(), starts };
}
