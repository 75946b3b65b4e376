/** Attribute lists and prototypes. Equal ones are shared, which saves most of the work on a call. */
import { type Attributes, noAttributes, type Prototype } from "../instruction.js";
import { MAX_ALIGN_BYTES } from "../limits.js";
import { functionType, pointerType, type Type } from "../types.js";
import { isSized } from "../typing.js";
import type { Reader } from "./reader.js";
import { attributeRefusal, isSupportedConvention } from "./refusals.js";
import { stringText } from "./tokens.js";
import { upgradeFunctionAttributes } from "./upgrade.js";

type Attribute = readonly [name: string, value: string | Type];

export interface Slot {
  readonly type: Type;
  readonly attributes: Attributes;
}

/** Prototypes are found by following their parts, one at a time. */
class Trie {
  prototype: Prototype | null = null;
  private readonly children = new Map<unknown, Trie>();

  child(key: unknown): Trie {
    let child = this.children.get(key);
    if (child === undefined) {
      child = new Trie();
      this.children.set(key, child);
    }
    return child;
  }
}

export class AttributeTable {
  private readonly groupStarts = new Map<number, number>();
  private readonly groups = new Map<number, readonly Attribute[]>();
  private readonly lists = new Map<string, Attributes>();
  private readonly upgraded = new Map<Attributes, Attributes>();
  private readonly prototypes = new Trie();

  constructor(private readonly reader: Reader) {}

  note(number: number, start: number): null {
    if (this.groupStarts.has(number)) this.reader.fail(`the attribute group #${number} is defined twice`, start);
    this.groupStarts.set(number, start);
    return null;
  }

  list(start: number, end: number): Attributes {
    const text = this.reader.text.slice(start, end);
    let list = this.lists.get(text);
    if (list === undefined) {
      const items = this.reader.parser.parse("AttributeList", start);
      list = new Map(items.flatMap((item) => (typeof item === "number" ? this.group(item) : [item])));
      this.lists.set(text, list);
    }
    return list;
  }

  /** `signature` is the result type, or the whole function type if the text gives it. */
  prototype(
    convention: string | null,
    resultAttributes: Attributes,
    signature: Type,
    slots: readonly Slot[],
    attributes: Attributes,
    start: number,
  ): Prototype {
    let node = this.prototypes.child(attributes).child(convention).child(resultAttributes).child(signature);
    for (let index = 0; index < slots.length; index++)
      node = node.child(slots[index].type).child(slots[index].attributes);
    if (node.prototype !== null) return node.prototype;
    if (convention !== null && !isSupportedConvention(convention)) {
      this.reader.fail(`the calling convention '${convention}' is not supported`, start);
    }
    for (const slot of slots) this.checkSlot(slot, start);
    const types = slots.map((slot) => slot.type);
    node.prototype = {
      type: signature.kind === "function" ? signature : functionType(signature, types),
      callingConvention: convention === null || convention === "ccc" ? "" : convention,
      attributes: this.functionAttributes(attributes),
      resultAttributes,
      parameterAttributes: slots.map((slot) => slot.attributes),
    };
    return node.prototype;
  }

  /** `byval(T)` and its kin say what a pointer points to. */
  private checkSlot({ type, attributes }: Slot, start: number): void {
    for (const [name, value] of attributes) {
      if (typeof value === "string" || (type === pointerType && isSized(value))) continue;
      this.reader.fail(`'${name}' needs a pointer to something with a size`, start);
    }
  }

  private functionAttributes(written: Attributes): Attributes {
    const attributes = this.upgraded.get(written) ?? upgradeFunctionAttributes(written);
    this.upgraded.set(written, attributes);
    return attributes.size > 0 ? attributes : noAttributes;
  }

  private group(number: number): readonly Attribute[] {
    // As in LLVM, a group that is never defined is empty: people paste functions without their groups.
    const start = this.groupStarts.get(number);
    if (start === undefined) return [];
    const group = this.groups.get(number) ?? this.reader.parser.parse("AttributeGroup", start);
    this.groups.set(number, group);
    return group;
  }
}

export function checkedAlignment(reader: Reader, bytes: number, start: number): number {
  if (bytes >= 1 && bytes <= MAX_ALIGN_BYTES && (bytes & (bytes - 1)) === 0) return bytes | 0;
  return reader.fail(`an alignment must be a power of two, at most ${MAX_ALIGN_BYTES}`, start);
}

export function attributeActions(reader: Reader) {
  function attribute(name: string, value: string | Type, start: number): Attribute {
    const refusal = attributeRefusal(name, value);
    return refusal === null ? [name, value] : reader.fail(refusal, start);
  }

  return {
    Attributes: (start: number, end: number): Attributes => reader.attributes.list(start, end),

    AttributeGroup: (_: number, items: readonly (Attribute | number)[], start: number): Attribute[] =>
      items.map((item) => (typeof item === "number" ? reader.fail("attribute groups cannot nest", start) : item)),

    Attribute_align: (_: boolean, bytes: number, start: number): Attribute => [
      "align",
      String(checkedAlignment(reader, bytes, start)),
    ],

    Attribute_typed: attribute,

    Attribute_keyword(name: string, argument: string | null, start: number): Attribute {
      if (name === "nocapture") return ["captures", "none"];
      const value = argument === null ? "" : argument.slice(1, argument.startsWith("=") ? undefined : -1).trim();
      if (name === "alignstack") checkedAlignment(reader, Number(value), start);
      return attribute(name, value, start);
    },

    Attribute_string: (name: string, value: string | null, start: number): Attribute =>
      attribute(stringText(name), stringText(value ?? ""), start),
  };
}
