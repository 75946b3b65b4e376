/** What `thimble inspect` finds. It is plain data: `--json` prints it as it is. */
import type { Obstacle, WideReason } from "../../isa/explain.js";

/** A run of an instruction's bits, from the top down. Fixed bits have no name. */
export interface BitField {
  readonly name: string;
  readonly bits: string;
}

export interface LineRelocation {
  /** From the start of the line. */
  readonly offsetBytes: number;
  /** Such as "R_ARM_THM_CALL". */
  readonly type: string;
  readonly symbol: string;
  /** Whether the line's text names the symbol. */
  readonly isInText: boolean;
}

/** Where compiled or assembled code came from. */
export interface LineSource {
  readonly file: string;
  /** 0 if no one line is behind it. */
  readonly line: number;
  readonly text: string;
  /** The rule or pass. */
  readonly madeBy: string;
}

/** "unknown" is code that is undefined or unpredictable, or that the CPU lacks. */
export type LineKind = "instruction" | "unknown" | "literal" | "table" | "padding" | "data";

export interface Line {
  readonly address: number;
  readonly sizeBytes: number;
  readonly kind: LineKind;
  /** The symbols and branch targets at this address. */
  readonly labels: readonly string[];
  /** Hexadecimal: an instruction's halfwords, or data in the units of its directive. */
  readonly bytes: string;
  readonly text: string;
  /** The Arm manual's name for an instruction's encoding, or empty. */
  readonly encoding: string;
  readonly fields: readonly BitField[];
  /** For a 32-bit instruction, why it is not 16 bits. The first is the one counted in the totals. */
  readonly whyWide: readonly Obstacle[];
  readonly relocations: readonly LineRelocation[];
  /** A literal's value or a far target, or empty. */
  readonly note: string;
  readonly source: LineSource | null;
}

/** Lines that are made as they are visited. A listing that keeps none of them spends little time collecting garbage. */
export interface LineStream {
  forEach(visit: (line: Line) => void): void;
}

export interface InspectedSection<Lines extends LineStream = readonly Line[]> {
  readonly name: string;
  readonly address: number;
  readonly sizeBytes: number;
  readonly lines: Lines;
}

export interface InspectedObject<Lines extends LineStream = readonly Line[]> {
  /** Empty for an instruction given on its own. */
  readonly name: string;
  /** Empty if neither the file nor the options say. */
  readonly cpu: string;
  readonly sections: readonly InspectedSection<Lines>[];
}

/** The counts by kind and by reason come largest first. */
export interface Totals {
  readonly narrowInstructions: number;
  readonly wideInstructions: number;
  readonly bytesByKind: Readonly<Partial<Record<LineKind, number>>>;
  readonly wideByReason: Readonly<Partial<Record<WideReason, number>>>;
}

export interface Inspection {
  readonly objects: readonly InspectedObject[];
  readonly totals: Totals;
}

function largestFirst<Key extends string>(counts: ReadonlyMap<Key, number>): Partial<Record<Key, number>> {
  const sorted: Partial<Record<Key, number>> = {};
  for (const [key, count] of [...counts].sort((first, second) => second[1] - first[1])) sorted[key] = count;
  return sorted;
}

export class Tally {
  private narrowInstructions = 0;
  private wideInstructions = 0;
  private readonly bytesByKind = new Map<LineKind, number>();
  private readonly wideByReason = new Map<WideReason, number>();

  add({ kind, sizeBytes, whyWide }: Line): void {
    this.bytesByKind.set(kind, (this.bytesByKind.get(kind) ?? 0) + sizeBytes);
    if (kind !== "instruction") return;
    if (sizeBytes === 2) {
      this.narrowInstructions++;
      return;
    }
    this.wideInstructions++;
    this.wideByReason.set(whyWide[0].reason, (this.wideByReason.get(whyWide[0].reason) ?? 0) + 1);
  }

  totals(): Totals {
    const { narrowInstructions, wideInstructions } = this;
    return {
      narrowInstructions,
      wideInstructions,
      bytesByKind: largestFirst(this.bytesByKind),
      wideByReason: largestFirst(this.wideByReason),
    };
  }
}

export function collect(streams: readonly InspectedObject<LineStream>[]): Inspection {
  const tally = new Tally();
  const gathered = (stream: LineStream): Line[] => {
    const lines: Line[] = [];
    stream.forEach((line) => {
      lines.push(line);
      tally.add(line);
    });
    return lines;
  };
  const objects = streams.map((object) => ({
    ...object,
    sections: object.sections.map((section) => ({ ...section, lines: gathered(section.lines) })),
  }));
  return { objects, totals: tally.totals() };
}
