/** Inspects the code of one object, executable or raw image. */
import type { ObjectFile, ObjectSymbol } from "../../elf/object.js";
import { InputError } from "../../support/errors.js";
import { makeTarget, type Target } from "../../target/target.js";
import type { InspectedObject, InspectedSection, LineStream } from "./inspection.js";
import { type LineStyle, linesOf, readableNames } from "./lines.js";
import { ObjectMap, offsetOf, type SectionMap } from "./object-map.js";
import { Reader } from "./reading.js";

export interface Subject {
  readonly name: string;
  readonly file: ObjectFile;
  /** Whether its sections have their final addresses. */
  readonly isLinked: boolean;
  /** Null if nothing says which CPU it is for. */
  readonly target: Target | null;
  /** The text of a line that provenance refers to. */
  readonly sourceText: LineStyle["sourceText"];
}

export interface View {
  readonly functionName?: string;
  readonly fields?: boolean;
}

/** Has every instruction in the table. */
export function richestTarget(): Target {
  return makeTarget({ cpu: "cortex-m33", fpu: "fpv5-d16", floatAbi: "softfp" });
}

/** A symbol with no size runs up to the next function or global symbol. */
function rangeOf(map: SectionMap, symbol: ObjectSymbol): number[] {
  const start = offsetOf(symbol);
  let end = symbol.sizeBytes > 0 ? start + symbol.sizeBytes : map.bytes.length;
  for (const [offset, others] of symbol.sizeBytes > 0 ? [] : map.symbols) {
    const startsAnother = others.some(({ type, binding }) => type === "function" || binding !== "local");
    if (offset > start && startsAnother) end = Math.min(end, offset);
  }
  return [start, end];
}

function inspectObject(
  subject: Subject,
  { functionName, fields = false }: View,
  reader: Reader,
): InspectedObject<LineStream> {
  const style = { isExact: false, withFields: fields, nameOf: readableNames, sourceText: subject.sourceText };
  const sections: InspectedSection<LineStream>[] = [];
  for (const map of new ObjectMap(subject.file, subject.isLinked).sections.values()) {
    if (!map.isExecutable || map.bytes.length === 0) continue;
    const functions = [...map.symbols.values()]
      .flat()
      .filter(({ name }) => name === functionName)
      .map((symbol) => rangeOf(map, symbol))
      .filter(([start]) => start >= 0);
    if (functionName !== undefined && functions.length === 0) continue;
    const ranges = functionName === undefined ? undefined : functions;
    const { name, sizeBytes } = map.section;
    sections.push({ name, address: map.address, sizeBytes, lines: linesOf(map, reader, style, ranges) });
  }
  return { name: subject.name, cpu: subject.target?.cpu ?? "", sections };
}

export function inspectAll(subjects: readonly Subject[], view: View): InspectedObject<LineStream>[] {
  const readers = new Map<number, Reader>();
  const count = { readings: 0 };
  const all = subjects.map((subject) => {
    const target = subject.target ?? richestTarget();
    const reader = readers.get(target.features) ?? new Reader(target, count);
    readers.set(target.features, reader);
    return inspectObject(subject, view, reader);
  });
  if (view.functionName === undefined) return all;
  const objects = all.filter(({ sections }) => sections.length > 0);
  if (objects.length === 0) throw new InputError(`there is no function '${view.functionName}'`);
  return objects;
}
