/** The entries of one compilation unit that say what the source declares: types, namespaces, functions and variables. */
import { isAbsolute } from "node:path";
import { addTo } from "../support/lists.js";
import { Attribute, Entry, Tag } from "./entries.js";
import type { SourceFile } from "./line-program.js";
import { type DebugNode, integerIn, numberedNode } from "./nodes.js";

/** By the names after `DW_ATE_`. */
// biome-ignore format: a table
const encodings: Readonly<Record<string, number | undefined>> = {
  address: 1, boolean: 2, complex_float: 3, float: 4, signed: 5, signed_char: 6, unsigned: 7, unsigned_char: 8,
  signed_fixed: 13, unsigned_fixed: 14, UTF: 16,
};
// biome-ignore format: a table
const tagsByKind: Readonly<Record<string, number | undefined>> = {
  DIBasicType: Tag.base_type, DISubroutineType: Tag.subroutine_type, DINamespace: Tag.namespace,
  DISubprogram: Tag.subprogram, DIGlobalVariable: Tag.variable, DILocalVariable: Tag.variable, DISubrange: Tag.subrange_type,
  DIEnumerator: Tag.enumerator,
};
const INLINED = 1;

function tagOf(node: DebugNode): number {
  if (node.number("arg") > 0) return Tag.formal_parameter;
  const tags: Readonly<Record<string, number | undefined>> = Tag;
  return tags[node.text("tag").slice("DW_TAG_".length)] ?? tagsByKind[node.kind] ?? Tag.unspecified_type;
}

/** Methods, static members, virtual bases and the variants of Rust's enums are left out. */
function isDescribedPart(node: DebugNode): boolean {
  const tags: readonly number[] = [Tag.member, Tag.inheritance, Tag.subrange_type, Tag.enumerator];
  return tags.includes(tagOf(node)) && !node.hasFlag("StaticMember") && !node.hasFlag("Virtual");
}

const localsByFile = new WeakMap<DebugNode["metadata"], Map<DebugNode | null, DebugNode[]>>();

/** An optimised function lists its locals. Those of any other have to be looked for. */
function localsOf(subprogram: DebugNode): DebugNode[] {
  if (subprogram.hasFlag("Optimized"))
    return subprogram.list("retainedNodes").filter(({ kind }) => kind === "DILocalVariable");
  const { metadata } = subprogram;
  let locals = localsByFile.get(metadata);
  if (!locals) {
    locals = new Map();
    for (let number = 0, node = numberedNode(metadata, 0); node; node = numberedNode(metadata, ++number))
      if (node.kind === "DILocalVariable") addTo(locals, node.subprogram, node);
    localsByFile.set(metadata, locals);
  }
  return locals.get(subprogram) ?? [];
}

export class Declarations {
  readonly root = new Entry(Tag.compile_unit);
  /** The first is the unit's own, which DWARF 4 cannot refer to; it is listed again when needed. */
  readonly files: SourceFile[];
  private readonly fileNumbers = new Map<DebugNode, number>();
  private readonly entries = new Map<DebugNode, Entry>();

  constructor(unit: DebugNode) {
    const file = unit.get("file");
    this.files = [{ directory: file?.text("directory") ?? "", name: file?.text("filename") ?? "", md5: null }];
  }

  /** The number of a node's file in the line table, or 0 if it has none. */
  fileNumber(node: DebugNode | null): number {
    const file = node?.get("file");
    if (!file) return 0;
    const name = file.text("filename") || "<unknown>";
    const directory = isAbsolute(name) ? "" : file.text("directory");
    let number = this.fileNumbers.get(file);
    number ??= this.files.findIndex((each, at) => at > 0 && each.name === name && each.directory === directory);
    if (number < 0) number = this.files.push({ directory, name, md5: null }) - 1;
    this.fileNumbers.set(file, number);
    return number;
  }

  /** Empty until `finish`, so that types that refer to each other need no recursion. */
  entryOf(node: DebugNode): Entry {
    const entry = this.entries.get(node) ?? new Entry(tagOf(node));
    this.entries.set(node, entry);
    return entry;
  }

  /** Fills in the entries that have been asked for, and those that they need. */
  finish(): void {
    for (const [node, entry] of this.entries) {
      this.describe(node, entry);
      this.parentOf(node).children.push(entry);
    }
  }

  /** Blocks are not described, so their contents belong to the function. A method is known by its linkage name. */
  private parentOf(node: DebugNode): Entry {
    const [, ...scopes] = node.chain("scope");
    const kinds = ["DINamespace"];
    if (node.kind !== "DISubprogram") kinds.push("DISubprogram");
    if (node.kind.endsWith("Type")) kinds.push("DICompositeType");
    const isCycle = scopes.at(-1)?.get("scope") === node;
    const parent = isCycle ? undefined : scopes.find(({ kind }) => kinds.includes(kind));
    return parent ? this.entryOf(parent) : this.root;
  }

  private typeEntry(node: DebugNode | null | undefined): Entry | null {
    return node ? this.entryOf(node) : null;
  }

  private describe(node: DebugNode, entry: Entry): void {
    const line = node.number("line");
    const file = line > 0 ? this.fileNumber(node) : 0;
    entry.set(Attribute.name, node.text("name")).set(Attribute.linkageName, node.text("linkageName"));
    if (file > 0) entry.set(Attribute.declaredFile, file).set(Attribute.declaredLine, line);
    entry.set(Attribute.artificial, node.hasFlag("Artificial"));
    if (entry.tag === Tag.subprogram) this.describeFunction(node, entry);
    else if (entry.tag === Tag.subroutine_type) this.describeSignature(node, entry);
    else if (entry.tag !== Tag.unspecified_type) this.describeData(node, entry);
  }

  private addPart(node: DebugNode, parent: Entry): void {
    this.describe(node, parent.add(tagOf(node)));
  }

  /** Locals have no locations. They are listed so that their names do not find globals. */
  private describeFunction(node: DebugNode, entry: Entry): void {
    entry.set(Attribute.type, this.typeEntry(node.get("type")?.tuple("types")[0]));
    entry.set(Attribute.prototyped, node.hasFlag("Prototyped")).set(Attribute.external, !node.hasFlag("LocalToUnit"));
    entry.set(Attribute.inline, INLINED);
    for (const local of localsOf(node).toSorted((left, right) => left.number("arg") - right.number("arg")))
      this.addPart(local, entry);
  }

  private describeSignature(node: DebugNode, entry: Entry): void {
    const [result, ...parameters] = node.tuple("types");
    entry.set(Attribute.type, this.typeEntry(result)).set(Attribute.prototyped, true);
    for (const type of parameters)
      entry.add(type ? Tag.formal_parameter : Tag.unspecified_parameters).set(Attribute.type, this.typeEntry(type));
  }

  private describeData(node: DebugNode, entry: Entry): void {
    const { tag } = entry;
    const [sizeBits, offsetBits] = [node.number("size"), node.number("offset")];
    const isDeclaration = node.hasFlag("FwdDecl");
    entry.set(Attribute.type, this.typeEntry(node.get("baseType") ?? node.get("type")));
    entry.set(Attribute.encoding, encodings[node.text("encoding").slice("DW_ATE_".length)] ?? null);
    entry.set(Attribute.declaration, isDeclaration).set(Attribute.enumClass, node.hasFlag("EnumClass"));
    entry.set(Attribute.exportsSymbols, node.text("exportSymbols") === "true");
    if (node.hasFlag("BitField")) entry.set(Attribute.bitSize, sizeBits).set(Attribute.bitOffset, offsetBits);
    else if (tag === Tag.member || tag === Tag.inheritance) entry.set(Attribute.memberOffset, offsetBits >>> 3);
    else if (tag === Tag.enumerator) entry.set(Attribute.constantValue, integerIn(node.text("value")));
    else if (tag === Tag.subrange_type)
      entry.set(Attribute.count, /^\d+$/.test(node.text("count")) && node.number("count"));
    else if (tag === Tag.ptr_to_member_type) entry.set(Attribute.containingType, this.typeEntry(node.get("extraData")));
    else if (node.kind === "DIBasicType" || (node.kind === "DICompositeType" && tag !== Tag.array_type)) {
      entry.set(Attribute.byteSize, !isDeclaration && Math.ceil(sizeBits / 8));
    }
    if (node.kind !== "DICompositeType") return;
    for (const part of node.list("elements"))
      if (part.kind !== node.kind && isDescribedPart(part)) this.addPart(part, entry);
  }
}
