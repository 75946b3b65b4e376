/** Tells what the bytes of one claim are: code, literal pools, jump tables, padding or data. */
import { present } from "../../support/errors.js";
import type { LineKind } from "../inspect/inspection.js";
import type { SectionMap } from "../inspect/object-map.js";
import type { Cuts } from "../inspect/sweep.js";
import type { Claim } from "./claims.js";
import type { Content } from "./report.js";

export interface Stretch {
  readonly start: number;
  end: number;
  readonly content: Content;
}

const contentsByKind: Readonly<Record<LineKind, Content>> = {
  instruction: "code",
  unknown: "code",
  literal: "pool",
  table: "table",
  padding: "padding",
  data: "data",
};
const NOP = 0xbf00;
const THUMB_1_NOP = 0x46c0;
/** lld fills gaps in code with 0xd4. */
const fillBytes = [0, 0xd4];

/** A gap that only brings the next symbol to a boundary, and holds nothing. */
function isAlignment({ section, bytes }: SectionMap, start: number, end: number): boolean {
  const sizeBytes = end - start;
  if (start === 0 || sizeBytes >= section.alignBytes || (end & -end) <= sizeBytes) return false;
  const gap = bytes.subarray(start, end);
  return fillBytes.some((fill) => gap.every((byte) => byte === fill));
}

/** `cuts` is null for a section that holds no code. */
export function stretchesOf(map: SectionMap, cuts: Cuts | null, { start, end, symbol }: Claim): Stretch[] {
  if (!symbol && isAlignment(map, start, end)) return [{ start, end, content: "padding" }];
  if (!cuts || symbol?.type === "object") return [{ start, end, content: "data" }];
  const stretches: Stretch[] = [];
  for (let offset = start; offset < end; ) {
    const reading = cuts.readings[offset];
    const piece = reading ? undefined : cuts.pieces.get(offset);
    // A symbol's size can end in the middle of a piece.
    const next = Math.min(end, offset + (reading?.decoded.encoding.bytes ?? piece?.sizeBytes ?? 1));
    const isFiller = (reading?.bits === NOP || reading?.bits === THUMB_1_NOP) && (!symbol || cuts.pieces.has(next));
    const content = isFiller ? "padding" : reading ? "code" : contentsByKind[piece?.kind ?? "data"];
    if (stretches.at(-1)?.content === content) present(stretches.at(-1)).end = next;
    else stretches.push({ start: offset, end: next, content });
    offset = next;
  }
  return stretches;
}
