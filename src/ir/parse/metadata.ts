/** Metadata nodes, parsed on request from the offsets that the outline found. */
import type { Metadata, MetadataNode, MetadataValue } from "../metadata.js";
import type { Reader } from "./reader.js";
import { stringText } from "./tokens.js";

type Field = readonly [label: string | null, value: MetadataValue];

export class MetadataTable implements Metadata {
  readonly named = new Map<string, readonly number[]>();
  private readonly starts = new Map<number, number>();
  private readonly nodes = new Map<number, MetadataNode>();

  constructor(private readonly reader: Reader) {}

  note(number: number, start: number): null {
    if (this.starts.has(number)) this.reader.fail(`!${number} is defined twice`, start);
    this.starts.set(number, start);
    return null;
  }

  node(number: number): MetadataNode | null {
    const start = this.starts.get(number);
    if (start === undefined) return null;
    const node = this.nodes.get(number) ?? this.reader.parser.parse("NodeDefinition", start);
    this.nodes.set(number, node);
    return node;
  }

  /** The string that an intrinsic's argument is, or holds as its first item; otherwise "". */
  stringIn(value: MetadataValue): string {
    const node = value.kind === "reference" ? this.node(value.number) : value;
    const first = node?.kind === "node" ? node.items[0] : node;
    return first?.kind === "string" ? first.text : "";
  }

  readModuleFlags(): void {
    for (const number of this.named.get("llvm.module.flags") ?? []) {
      const [, name, value] = this.node(number)?.items ?? [];
      const digits = value?.kind === "other" ? /^i\d+\s+(-?\d+)$/.exec(value.text)?.[1] : undefined;
      if (name?.kind !== "string" || digits === undefined) continue;
      if ((name.text === "PIC Level" || name.text === "PIE Level") && Number(digits) !== 0) {
        const advice = "compile without -fPIC and -fPIE";
        this.reader.fail(`position-independent code is not supported; ${advice}`, this.starts.get(number) ?? 0);
      }
      this.reader.module.flags.set(name.text, Number(digits));
    }
  }
}

export function metadataActions() {
  return {
    DebugAttachment: (number: number): number => number,
    NodeDefinition: (_: number, node: MetadataNode): MetadataNode => node,
    Field: (label: string | null, value: MetadataValue): Field => [label, value],
    MetadataValue_reference: (number: number): MetadataValue => ({ kind: "reference", number }),
    MetadataValue_string: (_: boolean, text: string): MetadataValue => ({ kind: "string", text: stringText(text) }),
    MetadataValue_other: (text: string): MetadataValue => ({ kind: "other", text: text.trim() }),

    Node(_distinct: boolean, name: string | null, _bracket: string, operands: readonly Field[]): MetadataNode {
      const fields = new Map<string, MetadataValue>();
      const items: MetadataValue[] = [];
      for (const [label, value] of operands) {
        if (label === null) items.push(value);
        else fields.set(label, value);
      }
      return { kind: "node", name: name ?? "", fields, items };
    },
  };
}
