/** Builds a debugging section as items, so that addresses and lengths are left to layout. */
import { bytesItem, type Expression, Label, type SourceItem } from "../layout/program.js";
import { encodeLeb128 } from "../support/leb128.js";

/** The bytes from one label to a later one, if that is known before layout. Knowing it gives shorter tables. */
export type Distance = (from: Label, to: Label) => number | null;

export function between(from: Label, to: Label): Expression {
  return { operator: "-", left: to, right: from };
}

export class DwarfWriter {
  private readonly items: SourceItem[] = [];
  private gathered: number[] = [];

  bytes(...bytes: number[]): void {
    this.gathered.push(...bytes);
  }

  string(text: string): void {
    for (const byte of Buffer.from(text)) this.gathered.push(byte);
    this.gathered.push(0);
  }

  /** `relocationType` is 0 for the usual one. */
  value(value: Expression | number, sizeBytes: number, relocationType = 0): void {
    if (typeof value === "object") this.add({ kind: "value", value, sizeBytes, relocationType, provenance: null });
    else
      for (let index = 0; index < sizeBytes; index++)
        this.gathered.push(Number((BigInt(value) >> BigInt(index * 8)) & 0xffn));
  }

  /** The address of code, which in DWARF never has the Thumb bit: `label` must not be a function's. */
  address(label: Label): void {
    this.value(label, 4);
  }

  unsigned(value: Expression | number): void {
    if (typeof value === "object") this.add({ kind: "leb128", value, signed: false, provenance: null });
    else this.leb128(BigInt(value), false);
  }

  signed(value: number): void {
    this.leb128(BigInt(value), true);
  }

  leb128(value: bigint, isSigned: boolean): void {
    this.bytes(...encodeLeb128(value, isSigned));
  }

  label(label = new Label()): Label {
    this.add({ kind: "label", label, provenance: null });
    return label;
  }

  align(alignBytes: number): void {
    this.add({ kind: "align", alignBytes, fillByte: 0, limitBytes: alignBytes, provenance: null });
  }

  /** What `write` writes, after its length as a word. */
  withLength(write: () => void): void {
    const start = new Label();
    const end = new Label();
    this.value(between(start, end), 4);
    this.label(start);
    write();
    this.label(end);
  }

  finish(): SourceItem[] {
    if (this.gathered.length > 0) {
      this.items.push(bytesItem(Uint8Array.from(this.gathered), false, null));
      this.gathered = [];
    }
    return this.items;
  }

  private add(item: SourceItem): void {
    this.finish().push(item);
  }
}
