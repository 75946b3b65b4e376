/** A file's metadata. With `-g` it is most of the text, so a node is parsed only when somebody asks for it. */

export type MetadataValue =
  | { readonly kind: "reference"; readonly number: number }
  | { readonly kind: "string"; readonly text: string }
  /** Anything else, as written: `12`, `null`, `i32 4`, `DW_TAG_member`, `DIFlagA | DIFlagB`. */
  | { readonly kind: "other"; readonly text: string }
  | MetadataNode;

export interface MetadataNode {
  readonly kind: "node";
  /** Such as "DILocation"; "" for a tuple. */
  readonly name: string;
  /** The operands that have labels, such as `line`. */
  readonly fields: ReadonlyMap<string, MetadataValue>;
  /** The others, in order. */
  readonly items: readonly MetadataValue[];
}

export interface Metadata {
  /** The node numbers that `!llvm.dbg.cu` and its like list, by name without the `!`. */
  readonly named: ReadonlyMap<string, readonly number[]>;
  /** Null if the file has no such node. */
  node(number: number): MetadataNode | null;
}
