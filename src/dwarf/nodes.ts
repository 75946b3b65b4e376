/** LLVM's debug metadata, with its references followed. A field that is absent or of the wrong kind reads as empty. */
import type { Origin } from "../ir/instruction.js";
import type { Metadata, MetadataNode, MetadataValue } from "../ir/metadata.js";

/** One object to a node, so that they can be keys. */
const wrappers = new WeakMap<MetadataNode, DebugNode>();

export function nodeOf(metadata: Metadata, value: MetadataValue | undefined): DebugNode | null {
  const node = value?.kind === "reference" ? metadata.node(value.number) : value;
  if (node?.kind !== "node") return null;
  const wrapper = wrappers.get(node) ?? new DebugNode(metadata, node);
  wrappers.set(node, wrapper);
  return wrapper;
}

export function numberedNode(metadata: Metadata | undefined, number: number): DebugNode | null {
  return metadata ? nodeOf(metadata, { kind: "reference", number }) : null;
}

export function attachedNode(files: ReadonlyMap<string, Metadata>, { file, debugNode }: Origin): DebugNode | null {
  return numberedNode(files.get(file), debugNode);
}

const textOf = (value: MetadataValue | undefined): string => (value && "text" in value ? value.text : "");

export function integerIn(text: string): bigint | null {
  return /^-?\d+$/.test(text) ? BigInt(text) : null;
}

export class DebugNode {
  constructor(
    readonly metadata: Metadata,
    private readonly node: MetadataNode,
  ) {}

  /** Such as "DILocation". */
  get kind(): string {
    return this.node.name;
  }

  /** The operands without labels, as written. */
  get words(): string[] {
    return this.node.items.map(textOf);
  }

  get(field: string): DebugNode | null {
    return nodeOf(this.metadata, this.node.fields.get(field));
  }

  /** The tuple in a field, with its nulls. */
  tuple(field: string): (DebugNode | null)[] {
    return this.get(field)?.node.items.map((item) => nodeOf(this.metadata, item)) ?? [];
  }

  list(field: string): DebugNode[] {
    return this.tuple(field).filter((node) => node !== null);
  }

  text(field: string): string {
    return textOf(this.node.fields.get(field));
  }

  number(field: string): number {
    return Math.max(0, Number(integerIn(this.text(field))));
  }

  /** `name` is what follows DIFlag or DISPFlag. */
  hasFlag(name: string): boolean {
    return `${this.text("flags")} ${this.text("spFlags")} `.includes(`Flag${name} `);
  }

  /** This node and those that the field leads to in turn. It ends even if they form a cycle. */
  chain(field: string): DebugNode[] {
    const nodes = new Set<DebugNode>([this]);
    for (const node of nodes) nodes.add(node.get(field) ?? node);
    return [...nodes];
  }

  /** The function that this is, or is in. */
  get subprogram(): DebugNode | null {
    return this.chain("scope").find(({ kind }) => kind === "DISubprogram") ?? null;
  }
}
