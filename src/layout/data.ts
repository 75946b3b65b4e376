/**
 * Places a module's variables. Of the local constants, those that nothing refers to are dropped, those whose addresses
 * do not matter share bytes, and small ones move into a literal pool, where they replace the word that held their address:
 *
 *     ldr r0, 1f  ...  1: .word text      =>      adr r0, text  ...  text: .asciz "hi"
 */
import { SectionFlag } from "../elf/constants.js";
import type { GlobalValue, GlobalVariable } from "../ir/module.js";
import { present } from "../support/errors.js";
import { addTo } from "../support/lists.js";
import { offsetFrom } from "./addresses.js";
import { orderData } from "./data-order.js";
import { type Contents, contentsOf, itemsOf } from "./initializers.js";
import type { ModuleLabels } from "./labels.js";
import { Blob, overlap } from "./overlap.js";
import type { Label, Lever, PooledObject, Program, Section } from "./program.js";
import type { References } from "./references.js";
import { type DataKind, dataKind, type SectionChooser } from "./sections.js";

/** A larger object pushes apart more loads that could have shared entries than its own word is worth. */
const MAX_POOLED_BYTES = 256;

interface Datum {
  readonly variable: GlobalVariable;
  readonly label: Label;
  readonly contents: Contents;
  readonly kind: DataKind;
  readonly sizeBytes: number;
  readonly alignBytes: number;
  /** Its address may be compared with others. */
  readonly isSignificant: boolean;
}

export interface DataContext {
  readonly program: Program;
  readonly labels: ModuleLabels;
  readonly sections: SectionChooser;
  readonly references: References;
  /** In `llvm.used`. */
  readonly retained: ReadonlySet<GlobalValue>;
  isEnabled(lever: Lever): boolean;
}

function datumOf(variable: GlobalVariable, labels: ModuleLabels): Datum[] {
  const { initializer, valueType } = variable;
  if (!initializer || variable.linkage === "available_externally" || variable.linkage === "appending") return [];
  if (variable.section === "llvm.metadata") return [];
  const contents = contentsOf(variable, initializer, labels);
  const kind = dataKind(variable, contents.bytes === null);
  const alignBytes = variable.alignBytes || valueType.alignBytes;
  return [
    {
      variable,
      label: labels.ofGlobal(variable),
      contents,
      kind,
      sizeBytes: valueType.sizeBytes,
      alignBytes,
      isSignificant: variable.unnamedAddress === "none",
    },
  ];
}

/** Only this object's code and data know of it. */
function isOurs({ variable, kind, label }: Datum, references: References): boolean {
  return variable.isLocal && kind.namedSection === null && !variable.comdat && !references.isPinned(label);
}

function isOurConstant(datum: Datum, references: References): boolean {
  const { variable, sizeBytes } = datum;
  const isFixed = variable.isConstant && !variable.threadLocal && !variable.externallyInitialized;
  return isFixed && isOurs(datum, references) && sizeBytes > 0;
}

function isPlainConstant(datum: Datum, references: References): boolean {
  return isOurConstant(datum, references) && datum.contents.fixups.length === 0;
}

function bytesOf({ contents }: Datum): Uint8Array {
  return contents.bytes ?? new Uint8Array(contents.sizeBytes);
}

function withoutUnused(data: readonly Datum[], references: References): Datum[] {
  const byLabel = new Map(data.map((datum) => [datum.label, datum]));
  const used = new Set(data.filter((datum) => !isOurs(datum, references) || references.has(datum.label)));
  for (const { contents } of used) {
    for (const label of contents.references) {
      references.addFromData(label);
      const referred = byLabel.get(label);
      if (referred) used.add(referred);
    }
  }
  return data.filter((datum) => used.has(datum));
}

/** Makes each constant that fits in another a name for that part. */
function withoutOverlaps(data: readonly Datum[], { program, references }: DataContext): Datum[] {
  const blobs = new Map<Datum, Blob>();
  for (const datum of data) {
    if (!isPlainConstant(datum, references) || (!datum.contents.bytes && datum.sizeBytes > MAX_POOLED_BYTES)) continue;
    blobs.set(datum, new Blob(Buffer.from(bytesOf(datum)), datum.alignBytes, datum.isSignificant));
  }
  const tables = [...blobs].filter(([datum]) => !isMergeableString(datum, references)).map(([, blob]) => blob);
  overlap([...blobs.values()], tables);
  const labels = new Map(Array.from(blobs, ([{ label }, blob]) => [blob, label]));
  return data.flatMap((datum) => {
    const blob = blobs.get(datum);
    if (!blob) return [datum];
    const [root, offsetBytes] = blob.whereabouts();
    if (root === blob) {
      const { bytes, alignBytes, isSignificant } = blob;
      const sizeBytes = bytes.length;
      return [{ ...datum, contents: { ...datum.contents, bytes, sizeBytes }, sizeBytes, alignBytes, isSignificant }];
    }
    const host = present(labels.get(root));
    program.equates.set(datum.label, offsetFrom(host, offsetBytes));
    references.addFromData(host);
    return [];
  });
}

function isMergeableString(datum: Datum, references: References): boolean {
  const isAnonymous = !datum.isSignificant && datum.variable.linkage === "private";
  if (!isAnonymous || datum.alignBytes > 1 || !isPlainConstant(datum, references)) return false;
  return (datum.contents.bytes?.indexOf(0) ?? 0) === datum.sizeBytes - 1;
}

function poolingSection(datum: Datum, { references, isEnabled }: DataContext): Section | null {
  const isSmall = datum.sizeBytes <= MAX_POOLED_BYTES && datum.alignBytes <= 4;
  return isSmall && isEnabled("pool-objects") && isOurConstant(datum, references)
    ? references.homeOf(datum.label)
    : null;
}

function emit({ variable, label, contents, alignBytes }: Datum, section: Section): void {
  const provenance = { origin: variable.origin, madeBy: "data" };
  if (alignBytes > 1)
    section.items.push({ kind: "align", alignBytes, fillByte: 0, limitBytes: alignBytes, provenance });
  section.items.push({ kind: "label", label, provenance });
  for (const item of itemsOf(contents, provenance)) section.items.push(item);
}

/** Returns the objects that go into each code section's pools. */
export function placeData(variables: readonly GlobalVariable[], context: DataContext): Map<Section, PooledObject[]> {
  const { program, sections, references } = context;
  const used = withoutUnused(
    variables.flatMap((variable) => datumOf(variable, context.labels)),
    references,
  );
  for (const { label, sizeBytes } of used) program.sizes.set(label, BigInt(sizeBytes));
  const pooled = new Map<Section, PooledObject[]>();
  const placed = new Map<Section, Datum[]>();
  for (const datum of context.isEnabled("merge-constants") ? withoutOverlaps(used, context) : used) {
    const { variable, label, sizeBytes, alignBytes } = datum;
    const home = poolingSection(datum, context);
    if (home) {
      addTo(pooled, home, { label, bytes: bytesOf(datum), fixups: datum.contents.fixups });
    } else if (variable.linkage === "common" && !variable.threadLocal) {
      program.commons.set(label, { sizeBytes: Math.max(1, sizeBytes), alignBytes });
    } else {
      const section = isMergeableString(datum, references)
        ? sections.ofStrings()
        : sections.ofVariable(variable, datum.kind);
      if (context.retained.has(variable)) section.flags |= SectionFlag.retain;
      addTo(placed, section, datum);
    }
  }
  for (const [section, data] of placed) {
    // A named section may be a table that the program walks.
    const mayReorder = context.isEnabled("order-data") && data.every(({ kind }) => kind.namedSection === null);
    for (const datum of mayReorder ? orderData(data) : data) emit(datum, section);
  }
  return pooled;
}
